"""A project together with all that belongs to it while it is open."""

from dataclasses import dataclass
from pathlib import Path

from nnplayground.data.typed import Draft
from nnplayground.document.pace import Pace
from nnplayground.document.snapshot import Probe
from nnplayground.document.view_state import Display
from nnplayground.explain.inside.selection import Spot
from nnplayground.lessons.tried import Tried
from nnplayground.project.history import History
from nnplayground.state.checkpoint import Project


@dataclass(frozen=True)
class LessonPlace:
    key: str  # the one under which the lesson's progress is stored
    page: int


@dataclass(frozen=True, eq=False)
class Sitting:
    """The undo steps, the pace and what was being looked at. No file holds these."""

    history: History
    pace: Pace
    display: Display
    probe: Probe | None
    selection: Spot | None
    tried: Tried


@dataclass(frozen=True, eq=False)
class Work:
    project: Project
    saved: Project | None = None  # as its file or its example has it; None if there is neither
    path: Path | None = None
    known_content: str | None = None  # that file's fingerprint when it was last read or written
    learner: str | None = None  # whose it is; None if anybody at this login may see it
    lesson: LessonPlace | None = None
    draft: Draft | None = None
    edited: bool = False  # the user has done more than train it
    sitting: Sitting | None = None

    @property
    def modified(self) -> bool:
        saved, project = self.saved, self.project
        return saved is None or project.current is not saved.current or project.pins != saved.pins

    @property
    def needs_keeping(self) -> bool:
        """Whether it could not be had again otherwise. A lesson does not know of the file it was saved to."""
        return self.modified or self.draft is not None or bool(self.lesson and self.path)

    @property
    def is_example(self) -> bool:
        """Whether it is an example that has at most been trained."""
        data = self.project.current.data
        has_own_rows = data is not None and data.dataset.builtin is None and len(data.dataset) > 0
        is_imported = self.project.current.schema.scaling is not None
        return not (is_imported or self.edited or self.path or self.lesson or self.draft or has_own_rows)
