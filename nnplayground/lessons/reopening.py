"""Reading a hand-in back, for its learner to go on with."""

import io
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nnplayground.base.errors import PlaygroundError
from nnplayground.lessons.conditions import is_answered
from nnplayground.lessons.course import CourseCopies
from nnplayground.lessons.hand_in import HandIn, KeptProject, kept_name, network_name
from nnplayground.lessons.marking import Marker
from nnplayground.lessons.progress import Progress
from nnplayground.lessons.reading import STUDENT_COPY, LessonFile, open_lesson
from nnplayground.project.nnp.reader import read_project
from nnplayground.state.checkpoint import Project

KeptProjects = list[tuple[KeptProject, Project]]


@dataclass(frozen=True)
class Reopened:
    progress: Progress
    networks: dict[int, Project]  # by page
    kept: KeptProjects  # the newest first


def find_lesson(work: HandIn, known: Iterable[Path], folder: Path) -> LessonFile | None:
    """The lesson of that work: a known one, a student copy in that folder, or one of the course."""
    beside = sorted(path for path in folder.glob("*") if path.suffix.lower() == STUDENT_COPY)
    fitting = []
    for path in (*known, *beside):
        with suppress(PlaygroundError):
            fitting += [file] if work.is_for(file := open_lesson(path)) else []
    fitting += filter(None, [CourseCopies().matching(work)])
    asked = [page.question for page in work.pages]
    return max(fitting, key=lambda file: file.digests == asked, default=None)


def reopen(file: LessonFile, work: HandIn, entries: Mapping[str, bytes], name: str) -> Reopened:
    """Rebuilds a learner's progress and projects from their hand-in.

    A hand-in holds no ticks, so they are found again as marking would. Messages call the file `name`.
    """

    def project(entry: str) -> Project:
        return read_project(io.BytesIO(entries.get(entry, b"")), f"{name}: {entry}")

    lesson, row = file.lesson, Marker(file, work, entries, name, lambda: None).row()
    pairs, progress, networks = work.paired_with(file), Progress(best=row.best, seed=work.seed), {}
    for index, (page, at, mark) in enumerate(zip(lesson.pages, pairs, row.marks, strict=True)):
        if at is None:
            continue
        given, tries = work.pages[at], work.tries_at(at, page)
        progress.answers[index], progress.hints[index] = tries, min(given.hints, len(page.hints))
        progress.revealed |= {index} if given.revealed else set()
        if given.window is not None and page.check:
            progress.windows[index], networks[index] = given.window, project(network_name(at))
            progress.checked |= set() if mark.unmet else {index}
        was_read = page.asks or page.check or at <= (len(pairs) if work.page is None else work.page)
        is_met = index in progress.checked or not page.check
        if was_read and is_met and is_answered(page, tries, given.revealed):
            progress.done.add(index)

    def place(at: int) -> int:
        return pairs.index(at) if at in pairs else min(at, len(pairs) - 1)

    progress.page = None if work.page is None else place(work.page)
    kept = [
        (record.model_copy(update={"page": place(record.page)}), project(kept_name(at)))
        for at, record in enumerate(work.kept)
    ]
    return Reopened(progress, networks, kept)
