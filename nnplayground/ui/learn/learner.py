"""Each learner's work, kept between starts: progress in the preferences, and networks beside them."""

import hashlib
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from nnplayground.errors import PlaygroundError
from nnplayground.home import home
from nnplayground.i18n import tr
from nnplayground.lessons.lesson import Lesson
from nnplayground.lessons.progress import Progress
from nnplayground.lessons.reading import LessonFile, earlier_lessons, open_lesson, shipped_lessons
from nnplayground.project.checkpoint import Checkpoint, Project
from nnplayground.project.nnp.writer import save_project
from nnplayground.ui.files.autosave import LostWork, Slot, lost_work
from nnplayground.ui.preferences import preferences

MAX_OWN_LESSONS = 30

_unwritten: dict[Path, Project] = {}
_writing = threading.Lock()
_present: dict[Path, "Learner"] = {}  # by home folder: who has said in this run that they are there


def write_networks() -> None:
    """On any thread, since a large data set takes a while."""
    with _writing:
        while _unwritten:
            path, project = _unwritten.popitem()
            with suppress(OSError):  # saving then says what is wrong
                path.parent.mkdir(parents=True, exist_ok=True)
            try:
                save_project(project, path)
            except PlaygroundError:
                _unwritten.setdefault(path, project)  # for the next try, such as at handing in
                raise


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _key(lesson: Lesson) -> str:
    """By what it asks, so that a teacher's rewritten lesson does not start half ticked off.

    Saved progress is found by this, so it must stay the same for the same lesson.
    """
    asked: list[object] = [(page.check, page.choices, page.correct, page.answer) for page in lesson.pages]
    asked += [page.text for page in lesson.pages if page.asks and not page.graded]
    return _digest(repr((lesson.title, asked)))


@dataclass(frozen=True)
class Learner:
    """A name keeps work apart on a shared login. It is no password."""

    name: str = ""

    @staticmethod
    def last() -> "Learner":
        return Learner(str(preferences().value("learner", "")))

    @staticmethod
    def present() -> "Learner | None":
        """None while there is earlier work that nobody has claimed since the program started."""
        if home() not in _present and not (Learner.last().name or Learner().has_work):
            Learner().arrive()
        return _present.get(home())

    @staticmethod
    def leave() -> None:
        _present.pop(home(), None)
        preferences().remove("learner")

    def arrive(self) -> None:
        _present[home()] = self
        preferences().setValue("learner", self.name)

    @property
    def has_work(self) -> bool:
        return bool(self._keys())

    def owns(self, work: LostWork) -> bool:
        return work.learner is not None and work.learner.casefold() == self.name.casefold()

    def progress(self, lesson: Lesson) -> Progress:
        with suppress(ValidationError):
            return Progress.model_validate_json(
                str(preferences().value(f"{self._group}/{_key(lesson)}", "{}"))
            )
        return Progress()

    def remember(self, lesson: Lesson, progress: Progress) -> None:
        preferences().setValue(f"{self._group}/{_key(lesson)}", progress.model_dump_json())

    def keep_network(self, lesson: Lesson, index: int, now: Checkpoint) -> None:
        """It reaches the disk with the next `write_networks`."""
        _unwritten[self._folder / f"{_key(lesson)}-{index}.nnp"] = Project(lesson.title, now)

    def networks(self, lesson: Lesson) -> dict[int, bytes]:
        """By page."""
        found, paths = {}, self._files(f"{_key(lesson)}-*")
        for index in range(len(lesson.pages)):
            if (path := self._folder / f"{_key(lesson)}-{index}.nnp") in paths:
                with suppress(OSError):
                    found[index] = path.read_bytes()
        return found

    def own_lessons(self) -> list[Path]:
        """The lessons opened from files, the latest first."""
        return [Path(line) for line in str(preferences().value(f"{self._group}/files", "")).splitlines()]

    def lessons(self) -> list[LessonFile]:
        """Their own that can still be read, the shipped ones, and the earlier ones that they began."""
        files = []
        for path in (*self.own_lessons(), *shipped_lessons(), *earlier_lessons()):
            with suppress(PlaygroundError):
                files.append(open_lesson(path))
        return [file for file in files if not file.is_earlier or self.progress(file.lesson) != Progress()]

    def list_lesson(self, path: Path) -> None:
        paths = [path, *(each for each in self.own_lessons() if each != path)]
        preferences().setValue(f"{self._group}/files", "\n".join(map(str, paths[:MAX_OWN_LESSONS])))

    def clear(self, lesson: Lesson | None = None) -> None:
        """One lesson's work, or all of it."""
        preferences().remove(self._group if lesson is None else f"{self._group}/{_key(lesson)}")
        if lesson is None:
            for work in filter(self.owns, lost_work()):
                if work.path is None:  # work on a saved file has outgrown the lesson
                    Slot(work.folder).discard()
        try:
            for path in self._files("*" if lesson is None else f"{_key(lesson)}-*"):
                path.unlink(missing_ok=True)
        except OSError as error:
            text = tr("Cannot delete {path}: {reason}.")
            raise PlaygroundError(text.format(path=error.filename, reason=error.strerror)) from error

    def named(self, name: str) -> "Learner":
        """Nameless work takes its learner's name, unless there is work under that name already."""
        named = Learner(name)
        if self.name or named.has_work:
            return self
        paths = self._files("*")
        try:
            if paths:
                with suppress(FileNotFoundError):
                    named._folder.rmdir()
                self._folder.rename(named._folder)
        except OSError:
            return self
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

    def _files(self, pattern: str) -> list[Path]:
        write_networks()
        return list(self._folder.glob(f"{pattern}.nnp"))
