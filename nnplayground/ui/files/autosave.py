"""A copy of unsaved work, kept up to date in the background, that outlives a crash."""

import json
import secrets
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, Qt, QTimer, Signal

from nnplayground.document.changes import Change, Notice
from nnplayground.errors import PlaygroundError
from nnplayground.files import replacing
from nnplayground.home import home
from nnplayground.i18n import tr
from nnplayground.project.checkpoint import Project
from nnplayground.project.nnp.writer import save_project
from nnplayground.ui.files.saving import ProjectFile

DELAY = 3.0  # seconds from a change to its autosave
TRAINING_DELAY = 10.0
MOST_TIME_SHARE = 0.05  # a project that is slow to write is written less often
WORK = Change.WEIGHTS | Change.SETTINGS | Change.CURVE | Change.PROJECT


class Slot:
    """One window's folder. Only who holds its lock touches it; the lock of a dead process is free."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.project_file, self.origin_file = folder / "project.nnp", folder / "origin.json"
        self._lock = QLockFile(f"{folder}.lock")
        self._lock.setStaleLockTime(0)  # never by age alone

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def write(
        self, project: Project, path: Path | None, known_content: str | None, learner: str | None
    ) -> None:
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the user's data
        if not self.claim():
            raise PlaygroundError(tr("Cannot write in {folder}.").format(folder=self.folder.parent))
        self.folder.mkdir(exist_ok=True)
        save_project(project, self.project_file)
        # Last, so that a crash in between never pairs older work with a newer state of its file.
        with replacing(self.origin_file) as file:
            origin = [project.title, str(path or ""), known_content or ""]
            file.write(json.dumps(origin if learner is None else [*origin, learner]).encode())

    def discard(self) -> None:
        if self.claim():
            shutil.rmtree(self.folder, ignore_errors=True)
            self.release()


@dataclass(frozen=True)
class LostWork:
    """What a window that is gone left behind."""

    folder: Path
    name: str
    path: Path | None  # the file it had been opened from or saved to
    known_content: str | None  # that file's fingerprint then; version 1.0.0 did not record it
    written: float
    learner: str | None  # whose work on a lesson it is


def lost_work() -> list[LostWork]:
    """Newest first. Looking takes nothing away."""
    found = []
    for folder in (home() / "autosave").glob("*/"):
        slot = Slot(folder)
        if not folder.is_dir() or not slot.claim():
            continue
        with suppress(OSError):
            if slot.project_file.exists():
                found.append(_describe(slot))
            else:  # killed during its first write
                slot.discard()
        slot.release()
    return sorted(found, key=lambda work: -work.written)


def _describe(slot: Slot) -> LostWork:
    title, origin, rest = tr("Untitled"), "", list[str]()
    with suppress(OSError, TypeError, ValueError):
        title, origin, *rest = map(str, json.loads(slot.origin_file.read_bytes()))
    path = Path(origin) if origin else None
    name = path.name if path else title
    content, learner, *_ = *rest, None, None
    return LostWork(slot.folder, name, path, content, slot.project_file.stat().st_mtime, learner)


class Autosaver(QObject):
    """Runs no timer and keeps no file unless there is unsaved work."""

    _written = Signal(float, str)  # the seconds it took, and why it failed

    def __init__(self, file: ProjectFile) -> None:
        super().__init__(file.window)
        self._file, self._document = file, file.document
        self._slot: Slot | None = None
        self._copied: object = None
        self._writing = self._warned = False
        self._write_seconds = 0.0
        # One thread, so that writing and discarding happen in the order in which they were asked for.
        self._thread = ThreadPoolExecutor(1, "nnplayground autosave")
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._copy)
        self._written.connect(self._finished, Qt.ConnectionType.QueuedConnection)
        self._closed = False
        file.document.changed.connect(self._on_change)

    def adopt(self, slot: Slot) -> None:
        """Recovered work stays in its slot, so that at no moment is it only in memory."""
        self._discard()
        self._slot = slot

    def close(self, keep_work: bool) -> None:
        if self._closed:
            return
        self._closed = True
        self.timer.stop()
        if keep_work and self._document.modified:
            self._copy()
        else:
            self._discard()
        self._thread.shutdown()
        if self._slot is not None:
            self._slot.release()

    def _state(self) -> object:
        return (
            self._document.present,
            self._document.history.pins,
            self._document.path,
            self._document.learner,
        )

    def _on_change(self, changes: Change) -> None:
        if self._closed or not changes & WORK:
            return
        if not self._document.modified:
            self._discard()
        elif not (self.timer.isActive() or self._writing or self._state() == self._copied):
            delay = TRAINING_DELAY if self._document.running else DELAY
            self.timer.start(round(1000 * max(delay, self._write_seconds / MOST_TIME_SHARE)))

    def _copy(self) -> None:
        document = self._document
        self._slot = self._slot or Slot(home() / "autosave" / secrets.token_hex(8))
        self._copied, self._writing = self._state(), True
        project = Project(document.title, document.present, document.history.pins)
        origin = document.path, self._file.known_content, document.learner
        self._thread.submit(self._write, partial(self._slot.write, project, *origin))

    def _write(self, write: Callable[[], None]) -> None:
        started, fault = time.monotonic(), ""
        try:
            write()
        except Exception as error:
            fault = str(error) or type(error).__name__
        self._written.emit(time.monotonic() - started, fault)

    def _finished(self, seconds: float, fault: str) -> None:
        self._writing, self._write_seconds = False, seconds
        if fault and not self._warned:
            text = tr("Autosave is not working, so save your work yourself. {reason}").format(reason=fault)
            self._document.noticed.emit(Notice(text, problem=True))
        self._warned = bool(fault)
        self._on_change(WORK)

    def _discard(self) -> None:
        self.timer.stop()
        if self._slot is not None:
            self._thread.submit(self._slot.discard)
        self._slot, self._copied, self._write_seconds = None, None, 0.0
