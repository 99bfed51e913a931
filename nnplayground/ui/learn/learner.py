"""Each learner's work, kept between starts: progress in the preferences, networks and questions in files."""

import os
import secrets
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
from nnplayground.document.work import LessonPlace
from nnplayground.lessons.course import course, released_editions
from nnplayground.lessons.editions import (
    Edition,
    carried_over,
    content_key,
    lesson_key,
    loses_nothing,
    same_pages,
    short_hash,
)
from nnplayground.lessons.lesson import Lesson
from nnplayground.lessons.progress import Progress
from nnplayground.lessons.reading import LessonFile, open_lesson
from nnplayground.project.nnp.reader import open_project
from nnplayground.project.nnp.writer import project_bytes, save_project
from nnplayground.state.checkpoint import Checkpoint, Project
from nnplayground.system.files import replacing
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

    @property
    def seed(self) -> str:
        """What the order of the learner's choices is drawn from. The nameless get this computer's."""
        if not (self.name or preferences().contains("seed")):
            preferences().setValue("seed", secrets.token_hex(8))
        return short_hash(self.name.casefold() or str(preferences().value("seed")))

    def kept(self, lesson: Lesson | Edition | None = None) -> list[KeptWork]:
        """The learner's work on the shelf, from one lesson or from anywhere, newest first."""
        return [
            work
            for work in kept_work()
            if work.is_of(self.name, None if lesson is None else lesson_key(lesson))
        ]

    def progress(self, lesson: Lesson | Edition) -> Progress:
        key = f"{self._group}/{lesson_key(lesson)}"
        with suppress(ValidationError):
            return Progress.model_validate_json(
                _unstored.get((home(), key)) or str(preferences().value(key, "{}"))
            )
        return Progress()

    def remember(self, lesson: Lesson | Edition, progress: Progress) -> bool:
        """Stores the progress, and returns whether it has reached the disk."""
        _unstored[home(), f"{self._group}/{lesson_key(lesson)}"] = progress.model_dump_json()
        return store_progress()

    def keep_edition(self, edition: Edition) -> None:
        """Stores what was asked, by which the progress can be read once the lesson has changed."""
        with suppress(OSError, PlaygroundError):  # storing the progress says what is wrong
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self._folder / f"{edition.key}.json") as file:
                file.write(edition.model_dump_json(exclude_defaults=True).encode())

    def keep_network(self, lesson: Lesson | Edition, index: int, now: Checkpoint) -> None:
        """Queues a page's network for saving. It reaches the disk with the next `write_networks`."""
        title = (lesson.lesson if isinstance(lesson, Edition) else lesson).title
        _unwritten[self._network_file(lesson, index)] = Project(title, now)

    def network(self, lesson: Lesson | Edition, index: int) -> Checkpoint:
        path = self._network_file(lesson, index)
        return (_unwritten.get(path) or open_project(path)).current

    def latest_network(self, file: LessonFile, page: int) -> Checkpoint | None:
        """The last network kept since that page's fresh start, with the set-ups since then applied."""
        lesson, kept = file.lesson, self.progress(file.lesson).windows
        for index in (at for at in range(page, lesson.last_fresh_start(page) - 1, -1) if at in kept):
            with suppress(PlaygroundError):
                return file.set_up(self.network(lesson, index), range(index + 1, page + 1))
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
        """The lessons to list, with earlier work carried over: their own that can be read, and the course."""
        self.carry_over(*(files := [*self._own_files(), *course()]))
        return files

    def _own_files(self) -> list[LessonFile]:
        files = []
        for path in self.own_lessons():
            with suppress(PlaygroundError):
                files.append(open_lesson(path))
        return files

    def earlier(self, listed: list[LessonFile]) -> list[Edition]:
        """The editions with work that cannot be seen whole in any of the listed lessons."""
        keys = {lesson_key(file.lesson) for file in listed}
        works = ((edition, self.progress(edition)) for edition in self._editions() if edition.key not in keys)
        return [edition for edition, work in works if work.worked_on and not work.carried_whole]

    def carry_over(self, *files: LessonFile) -> None:
        """Copies the work on earlier editions to the steps of those lessons that still ask the same."""
        taken = [edition for edition in self._editions() if not self.progress(edition).carried_to]
        listed = {lesson_key(file.lesson) for file in self._own_files()}
        for file in files:
            lesson = file.lesson
            older = [
                each for each in taken if each.lesson.id == lesson.id and each.comes_before(file.edition())
            ]
            # A file that is still there may be another lesson, which was written over a copy of it.
            older = [
                each
                for each in older
                if each.key not in listed
                or (each.lesson.title == lesson.title and not self.progress(lesson).worked_on)
            ]
            if lesson.id and not file.shipped:  # it may have been taken before it had ids
                plain = Edition(key=content_key(lesson), lesson=lesson)
                older += [plain] * bool((work := self.progress(plain)).worked_on and not work.carried_to)
            for edition in older:
                with suppress(OSError, PlaygroundError):  # it stays on show, and is tried again
                    self._carry(edition, file.edition())

    def _carry(self, old: Edition, new: Edition) -> None:
        before, progress = self.progress(old), self.progress(new)
        same = same_pages(old.lesson, new.lesson)
        taken = progress.merge(carried_over(before, old.lesson, new.lesson))
        write_networks()
        for at in (at for at, index in same.items() if index in taken):
            if os.access(source := self._network_file(old, at), os.F_OK):
                with replacing(self._network_file(new, same[at])) as copy:
                    copy.write(source.read_bytes())
            else:
                del progress.windows[same[at]]
                progress.checked.discard(same[at])
        for work in self.kept(old):
            if work.origin.lesson and work.origin.lesson.page in same:
                place = LessonPlace(new.key, same[work.origin.lesson.page])
                Slot(work.folder).describe(work.origin.model_copy(update={"lesson": place}))
        self.keep_edition(new)
        progress.carried_to, progress.carried_whole = "", False
        self.remember(new, progress)
        before.carried_to, before.carried_whole = new.key, loses_nothing(before, old.lesson, new.lesson)
        self.remember(old, before)

    def _editions(self) -> list[Edition]:
        """The editions for which the learner has progress."""
        keys = {
            *self._keys(),
            *(key.removeprefix(f"{self._group}/") for at, key in _unstored if at == home()),
        }
        found = {edition.key: edition for edition in released_editions() if edition.key in keys}
        for key in sorted(keys - {*found}):
            with suppress(OSError, ValidationError):
                found[key] = Edition.model_validate_json((self._folder / f"{key}.json").read_bytes())
        return list(found.values())

    def list_lesson(self, path: Path) -> None:
        paths = [path, *(each for each in self.own_lessons() if each != path)]
        preferences().setValue(f"{self._group}/files", "\n".join(map(str, paths[:MAX_OWN_LESSONS])))

    def clear(self, lesson: Lesson | None = None) -> None:
        """Delete one lesson's work, or that of all. Work on a saved file has outgrown its lesson."""
        self.forget(
            lesson, [work for work in self.kept(lesson) if work.origin.lesson and not work.origin.path]
        )

    def forget(self, lesson: Lesson | Edition | None, kept: list[KeptWork]) -> None:
        """Delete the progress and networks of one lesson or of all, and that work from the shelf."""
        key = "" if lesson is None else lesson_key(lesson)
        preferences().remove(f"{self._group}/{key}".rstrip("/"))
        for place in [each for each in _unstored if each[1].startswith(f"{self._group}/{key}")]:
            del _unstored[place]
        for work in kept:
            Slot(work.folder).discard()
        for edition in self._editions():  # a copy of what is deleted goes with it
            if (before := self.progress(edition)).carried_whole and before.carried_to == key:
                self.forget(edition, [])
        try:
            with _writing:
                for path in [*_unwritten, *self._folder.glob("*.nnp"), *self._folder.glob("*.json")]:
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
        return f"learner-{short_hash(self.name.casefold())}" if self.name else "lessons"

    @property
    def _folder(self) -> Path:
        return home() / "classwork" / self._group

    def _keys(self) -> list[str]:
        store = preferences()
        store.beginGroup(self._group)
        return store.childKeys()

    def _network_file(self, lesson: Lesson | Edition, index: int) -> Path:
        return self._folder / f"{lesson_key(lesson)}-{index}.nnp"
