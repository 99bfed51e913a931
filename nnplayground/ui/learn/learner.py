"""Each learner's work, kept between starts: progress in the preferences, and networks beside them."""

import hashlib
import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.home import home
from nnplayground.base.i18n import tr
from nnplayground.lessons.lesson import Lesson
from nnplayground.lessons.progress import Progress
from nnplayground.lessons.reading import LessonFile, earlier_lessons, open_lesson, shipped_lessons
from nnplayground.project.nnp.reader import open_project
from nnplayground.project.nnp.writer import project_bytes, save_project
from nnplayground.state.checkpoint import Checkpoint, Project
from nnplayground.ui.desktop.preferences import preferences
from nnplayground.ui.files.owners import present_learner, same_learner, set_present_learner
from nnplayground.ui.files.shelf import KeptWork, Slot, kept_work
from nnplayground.ui.tasks.background import run_in_background

MAX_OWN_LESSONS = 30

# What is not on the disk yet, or could not be written there. It can still be handed in.
_unwritten: dict[Path, Project] = {}
_unstored: dict[tuple[Path, str], str] = {}  # progress, by home folder and key in the preferences
_writing = threading.Lock()


def write_networks() -> None:
    """Write the networks that wait for it. On any thread, since a large data set takes a while."""
    with _writing:
        for path, project in _unwritten.copy().items():
            if path.is_relative_to(home()):
                with suppress(OSError):  # saving then says what is wrong
                    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                save_project(project, path)
                if _unwritten.get(path) is project:
                    del _unwritten[path]


def write_networks_soon(window: QWidget) -> None:
    run_in_background(window, tr("Keeping your network"), lambda _: write_networks(), lambda _: None)


def store_progress() -> bool:
    """Write the progress that waits for it. Returns whether all of it is stored."""
    store, waiting = preferences(), [place for place in _unstored if place[0] == home()]
    for place in waiting:
        store.setValue(place[1], _unstored[place])
    store.sync()
    if waiting and store.status() != QSettings.Status.NoError:
        return False
    for place in waiting:
        del _unstored[place]
    return True


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def lesson_key(lesson: Lesson) -> str:
    """A digest of what the lesson asks, so that a teacher's rewritten lesson does not start half ticked off.

    Saved progress is found by this, so it must stay the same for the same lesson.
    """
    asked: list[object] = [(page.check, page.choices, page.correct, page.answer) for page in lesson.pages]
    asked += [page.text for page in lesson.pages if page.asks and not page.graded]
    return _digest(repr((lesson.title, asked)))


@dataclass(frozen=True)
class Learner:
    """A learner, known by a name that keeps work apart on a shared login. It is no password."""

    name: str = ""

    @staticmethod
    def last() -> "Learner":
        return Learner(str(preferences().value("learner", "")))

    @staticmethod
    def present() -> "Learner | None":
        """The learner at the computer, or None while earlier work is unclaimed since the program started."""
        if present_learner() is None and not (Learner.last().name or Learner().has_work):
            Learner().arrive()
        name = present_learner()
        return None if name is None else Learner(name)

    @staticmethod
    def leave() -> None:
        """Signs the learner out after handing in and clearing, and notes that the computer is shared."""
        set_present_learner(None)
        preferences().remove("learner")
        preferences().setValue("shared", True)

    def arrive(self) -> None:
        if (last := Learner.last().name) and not same_learner(last, self.name):
            preferences().setValue("shared", True)
        set_present_learner(self.name)
        preferences().setValue("learner", self.name)

    @property
    def shares_computer(self) -> bool:
        """Whether other learners have been here."""
        store = preferences()
        others = (each for each in store.childGroups() if each != self._group)
        return store.contains("shared") or any(each.startswith(("learner-", "lessons")) for each in others)

    @property
    def has_work(self) -> bool:
        return bool(self._keys() or self.kept())

    def kept(self, lesson: Lesson | None = None) -> list[KeptWork]:
        """The learner's work on the shelf, from one lesson or from anywhere, newest first."""
        return [
            work
            for work in kept_work()
            if work.is_of(self.name, None if lesson is None else lesson_key(lesson))
        ]

    def progress(self, lesson: Lesson) -> Progress:
        key = f"{self._group}/{lesson_key(lesson)}"
        with suppress(ValidationError):
            return Progress.model_validate_json(
                _unstored.get((home(), key)) or str(preferences().value(key, "{}"))
            )
        return Progress()

    def remember(self, lesson: Lesson, progress: Progress) -> bool:
        """Stores the progress, and returns whether it has reached the disk."""
        _unstored[home(), f"{self._group}/{lesson_key(lesson)}"] = progress.model_dump_json()
        return store_progress()

    def keep_network(self, lesson: Lesson, index: int, now: Checkpoint) -> None:
        """Queues a page's network for saving. It reaches the disk with the next `write_networks`."""
        _unwritten[self._network_file(lesson, index)] = Project(lesson.title, now)

    def latest_network(self, file: LessonFile, page: int) -> Checkpoint | None:
        """The last network kept since that page's fresh start, with the set-ups since then applied."""
        lesson, kept = file.lesson, self.progress(file.lesson).windows
        for index in (at for at in range(page, lesson.last_fresh_start(page) - 1, -1) if at in kept):
            path = self._network_file(lesson, index)
            with suppress(PlaygroundError):
                own = _unwritten.get(path) or open_project(path)
                return file.set_up(own.current, range(index + 1, page + 1))
        return None

    def networks(self, lesson: Lesson) -> dict[int, bytes]:
        """The kept networks, as the bytes of their files, by page."""
        found = {}
        for index in range(len(lesson.pages)):
            path = self._network_file(lesson, index)
            waiting = _unwritten.get(path)
            with suppress(OSError):
                found[index] = project_bytes(waiting, path.name) if waiting else path.read_bytes()
        return found

    def own_lessons(self) -> list[Path]:
        """The lessons opened from files, the latest first."""
        return [Path(line) for line in str(preferences().value(f"{self._group}/files", "")).splitlines()]

    def lessons(self) -> list[LessonFile]:
        """The lessons to list: their own that can be read, the shipped, and earlier ones that they began."""
        files = []
        for path in (*self.own_lessons(), *shipped_lessons(), *earlier_lessons()):
            with suppress(PlaygroundError):
                files.append(open_lesson(path))
        return [file for file in files if not file.is_earlier or self.progress(file.lesson) != Progress()]

    def list_lesson(self, path: Path) -> None:
        paths = [path, *(each for each in self.own_lessons() if each != path)]
        preferences().setValue(f"{self._group}/files", "\n".join(map(str, paths[:MAX_OWN_LESSONS])))

    def clear(self, lesson: Lesson | None = None) -> None:
        """Delete one lesson's work, or that of all. Work on a saved file has outgrown its lesson."""
        self.forget(
            lesson, [work for work in self.kept(lesson) if work.origin.lesson and not work.origin.path]
        )

    def forget(self, lesson: Lesson | None, kept: list[KeptWork]) -> None:
        """Delete the progress and networks of one lesson or of all, and that work from the shelf."""
        key = "" if lesson is None else lesson_key(lesson)
        preferences().remove(f"{self._group}/{key}".rstrip("/"))
        for place in [each for each in _unstored if each[1].startswith(f"{self._group}/{key}")]:
            del _unstored[place]
        for work in kept:
            Slot(work.folder).discard()
        try:
            with _writing:
                for path in [*_unwritten, *self._folder.glob("*.nnp")]:
                    if path.parent == self._folder and path.name.startswith(key):
                        _unwritten.pop(path, None)
                        if os.access(path, os.F_OK):
                            path.unlink()
        except OSError as error:
            text = tr("Cannot delete {path}: {reason}.")
            raise PlaygroundError(text.format(path=error.filename, reason=error.strerror)) from error

    def named(self, name: str) -> "Learner":
        """Moves nameless work to that name, unless it has work already, and returns the work's learner."""
        named = Learner(name)
        if self.name or named.has_work:
            return self
        try:
            write_networks()
            if not store_progress():
                return self
            if self._folder.exists():
                with suppress(FileNotFoundError):
                    named._folder.rmdir()
                self._folder.rename(named._folder)
        except (OSError, PlaygroundError):
            return self
        for work in self.kept():
            with suppress(PlaygroundError):
                Slot(work.folder).describe(work.origin.model_copy(update={"learner": name}))
        store = preferences()
        for key in self._keys():
            store.setValue(f"{named._group}/{key}", store.value(f"{self._group}/{key}"))
        store.remove(self._group)
        return named

    @property
    def _group(self) -> str:
        return f"learner-{_digest(self.name.casefold())}" if self.name else "lessons"

    @property
    def _folder(self) -> Path:
        return home() / "classwork" / self._group

    def _keys(self) -> list[str]:
        store = preferences()
        store.beginGroup(self._group)
        return store.childKeys()

    def _network_file(self, lesson: Lesson, index: int) -> Path:
        return self._folder / f"{lesson_key(lesson)}-{index}.nnp"
