"""The shelf: the folder in which work that is in no file of the user's outlives its window."""

import json
import os
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, model_validator
from PySide6.QtCore import QLockFile

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.home import home
from nnplayground.base.i18n import tr
from nnplayground.data.typed import Draft
from nnplayground.document.work import LessonPlace, Work
from nnplayground.project.examples import shown_title
from nnplayground.project.made_data import made_sets
from nnplayground.project.nnp.archive import fingerprint
from nnplayground.project.nnp.reader import open_project
from nnplayground.project.nnp.writer import save_project
from nnplayground.state.checkpoint import Project
from nnplayground.system.files import replacing
from nnplayground.ui.files.owners import owner_of, same_learner

MOST_WORKS, MOST_BYTES = 100, 1_000_000_000  # of one learner and one kind
STALE_SECONDS = 120  # another computer's processes cannot be seen, so its locks are judged by their age

# "open": its window still has it, or was cut off. "example": only trained, and goes with its window.
State = Literal["open", "kept", "example"]


class Origin(BaseModel):
    """What is stored beside a project on the shelf."""

    title: str = ""
    path: str = ""  # the file it had been opened from or saved to
    known_content: str | None = None  # that file's fingerprint then
    learner: str | None = None
    lesson: LessonPlace | None = None
    draft: Draft | None = None
    state: State = "open"
    outline: str = ""
    made_rows: int = 0

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, stored: Any) -> Any:
        """Converts an origin that was stored as a list.

        Versions 1 and 2 stored the first fields as a list, with a learner only for a lesson's work.
        """
        if not isinstance(stored, list):
            return stored
        fields = dict(zip(("title", "path", "known_content", "learner"), stored, strict=False))
        return fields | {"lesson": LessonPlace("", 0) if "learner" in fields else None}

    @staticmethod
    def of(work: Work, state: State) -> "Origin":
        now = work.project.current
        return Origin(
            title=work.project.title,
            path=str(work.path or ""),
            known_content=work.known_content,
            learner=owner_of(work.learner),
            lesson=work.lesson,
            draft=work.draft,
            state=state,
            outline=now.network.architecture.outline(),
            made_rows=sum(
                each.windows.corpus.own_pieces if each.windows else len(each) for each in made_sets(now.data)
            ),
        )


class Slot:
    """One project's folder. Only who holds its lock changes it."""

    def __init__(self, folder: Path | str | None = None) -> None:
        self.folder = home() / "autosave" / (folder or secrets.token_hex(8))
        self.project_file, self.origin_file = self.folder / "project.nnp", self.folder / "origin.json"
        self._lock_file = Path(f"{self.folder}.lock")
        self._lock = QLockFile(str(self._lock_file))
        self._lock.setStaleLockTime(1000 * STALE_SECONDS)

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def is_free(self) -> bool:
        if not os.access(self._lock_file, os.F_OK):
            return True
        free = self.claim()
        self.release()
        return free

    def renew(self) -> None:
        """Keeps the lock from going stale, or takes it again if it did while this computer slept."""
        try:
            os.utime(self._lock_file)
        except OSError:
            self.release()
            self.claim()

    def write(self, project: Project, origin: Origin) -> None:
        try:
            self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the user's data
            if not self.claim():
                raise PermissionError
            self.folder.mkdir(exist_ok=True)
        except OSError as error:
            raise PlaygroundError(
                tr("Cannot write in {folder}.").format(folder=self.folder.parent)
            ) from error
        if not self.origin_file.exists():  # or a kill in between would leave it without its learner
            self.describe(origin)
        save_project(project, self.project_file)
        self.describe(origin)  # last, so that a crash never pairs older work with a newer state of its file

    def describe(self, origin: Origin) -> None:
        with replacing(self.origin_file) as file:
            file.write(json.dumps(origin.model_dump()).encode())

    def take(self) -> "Slot | None":
        """Lock it under a new name, so that no window that still knows the old one writes here."""
        taken = Slot()
        try:
            if self.claim() and taken.claim():
                self.folder.rename(taken.folder)
                return taken
        except OSError:
            taken.release()
        finally:
            self.release()
        return None

    def discard(self) -> None:
        if self.claim():
            shutil.rmtree(self.folder, ignore_errors=True)
            self.release()


@dataclass(frozen=True)
class KeptWork:
    """A project on the shelf that no window has open."""

    folder: Path
    origin: Origin
    written: float
    size: int

    @property
    def name(self) -> str:
        return Path(self.origin.path).name or shown_title(self.origin.title) or tr("Untitled")

    def is_of(self, learner: str | None, lesson: str | None = None) -> bool:
        """Whether it is that learner's, and with a key, from that lesson."""
        place = self.origin.lesson
        return same_learner(self.origin.learner, learner) and lesson in (None, place and place.key)

    def read(self) -> Work:
        """Opens the kept work.

        It belongs to its earlier file again, unless Save would then go over what was saved there since.
        """
        origin = self.origin
        path, known = Path(origin.path) if origin.path else None, origin.known_content
        if path and known and fingerprint(path) not in (None, known):
            path = None
        return Work(
            open_project(Slot(self.folder).project_file),
            path=path,
            known_content=known,
            learner=origin.learner,
            lesson=origin.lesson,
            draft=origin.draft,
            edited=origin.state != "example",
        )


def kept_work() -> list[KeptWork]:
    """Everybody's work on the shelf, newest first. Listing it takes nothing away."""
    found = []
    for slot in filter(Slot.is_free, slots()):
        try:
            facts = slot.project_file.stat()
        except OSError as error:
            if isinstance(error, FileNotFoundError):  # killed during its first write
                slot.discard()
            continue
        origin = Origin()
        with suppress(OSError, ValueError):
            origin = Origin.model_validate(json.loads(slot.origin_file.read_bytes()))
        found.append(KeptWork(slot.folder, origin, facts.st_mtime, facts.st_size))
    return sorted(found, key=lambda work: -work.written)


def slots() -> list[Slot]:
    with suppress(OSError):
        return [Slot(folder) for folder in (home() / "autosave").iterdir() if folder.is_dir()]
    return []


def quota_group(origin: Origin) -> tuple[object, ...]:
    """The group whose limits apply: one for each learner, and apart for lessons, examples and the rest."""
    return origin.learner and origin.learner.casefold(), origin.lesson is None, origin.state == "example"


def surplus(like: Origin, found: list[KeptWork]) -> list[KeptWork]:
    """The work of that kind beyond the limits: the oldest, and last of all data that a user made."""
    works = [each for each in found if quota_group(each.origin) == quota_group(like)]
    works.sort(key=lambda work: not work.origin.made_rows)
    totals = accumulate(work.size for work in works)
    return [
        work
        for count, (work, total) in enumerate(zip(works, totals, strict=True))
        if count >= MOST_WORKS or (count and total > MOST_BYTES)
    ]
