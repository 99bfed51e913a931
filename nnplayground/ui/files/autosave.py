"""Writing to the shelf in the background: a copy of the open project, and whatever is replaced."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change, Notice
from nnplayground.document.document import Document
from nnplayground.document.work import Work
from nnplayground.project.examples import shown_title
from nnplayground.state.checkpoint import Project
from nnplayground.ui.files import shelf
from nnplayground.ui.files.borrowing import Borrowed
from nnplayground.ui.files.shelf import KeptWork, Origin, Slot
from nnplayground.ui.tasks.background import wait_in_background

DELAY = 3.0  # seconds from a change to its autosave
TRAINING_DELAY = 10.0
BORROWED_HASTE = 0.1  # of those delays, for a model from Python, which has no Save to press
MOST_TIME_SHARE = 0.05  # a project that is slow to write is written less often
WORK = Change.WEIGHTS | Change.SETTINGS | Change.CURVE | Change.PROJECT | Change.ASIDE
MOST_NAMED = 3  # in the warning that the shelf is full


class Autosaver(QObject):
    """Copies unsaved work to the shelf. It runs no timer and holds no slot while there is none."""

    _written = Signal(float, str)  # the seconds it took, and why it failed
    _filled = Signal(list)  # the shelf's surplus

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window = document, window
        self._slot: Slot | None = None
        self._examples: list[Path] = []  # folders that go when the window closes
        self._named: set[Path] = set()  # folders that the user has been told go next
        self.borrowed: Borrowed | None = None  # Python falls back on its copy if the window crashes
        self._copied: object = None
        self._writing = self._warned = self._closed = self._putting_away = False
        self._write_seconds = 0.0
        # One thread, so that writing and discarding happen in the order in which they were asked for.
        self._thread = ThreadPoolExecutor(1, "nnplayground autosave")
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._copy)
        self._heartbeat = QTimer(self, interval=1000 * shelf.STALE_SECONDS // 4)
        self._heartbeat.timeout.connect(self._renew)
        self._written.connect(self._finished, Qt.ConnectionType.QueuedConnection)
        self._filled.connect(self.warn_of_surplus, Qt.ConnectionType.QueuedConnection)
        document.changed.connect(self._on_change)

    def put_away(self, work: Work) -> tuple[Path, list[KeptWork]]:
        """Leave the open project on the shelf, up to date. Returns its folder, and the shelf's surplus."""
        slot, origin = self._slot or Slot(), Origin.of(work, "example" if work.is_example else "kept")
        self._hold(None)
        self._putting_away = True
        shelved = self._thread.submit(self._shelve, slot, work.project, origin)
        try:
            title = tr("Keeping “{name}”").format(name=shown_title(work.project.title))
            surplus = wait_in_background(self._window, title, lambda report: shelved.result())
        except PlaygroundError:
            self._hold(slot)
            raise
        finally:
            self._putting_away = False
        self._examples += [slot.folder] * work.is_example
        return slot.folder, surplus

    def put_copy(self, work: Work, slot: Slot | None = None) -> None:
        """Put that on the shelf beside the open project."""
        shelve = partial(self._shelve, slot or Slot(), work.project, Origin.of(work, "kept"))
        self._submit(lambda: self._filled.emit(shelve()))

    def adopt(self, folder: Path | None) -> None:
        """Go on in that slot, so that work from the shelf is at no moment only in memory."""
        self.discard()
        self._hold(None if folder is None else Slot(folder).take())

    def discard(self) -> None:
        if self._slot is not None:
            self._thread.submit(self._slot.discard)
        self._hold(None)

    def wait(self) -> None:
        """Return once all that was asked for is on the disk."""
        self._thread.submit(int).result()

    def hand_over(self, successor: "Autosaver") -> None:
        """Passes the slot to the autosaver of a window that replaces this one on the same work."""
        self.wait()
        successor._hold(self._slot)
        successor.borrowed = self.borrowed
        successor._examples, self._examples = self._examples, []
        successor._on_change(WORK)
        self._hold(None)

    def close(self, keep_work: bool) -> None:
        """Stops autosaving. With `keep_work`, unsaved work is offered at the next start."""
        if self._closed:
            return
        self._closed = True
        if keep_work and self._document.work().needs_keeping:
            self._copy()
        else:
            self.discard()
        self._thread.shutdown()
        for folder in self._examples:
            Slot(folder).discard()
        if self._slot is not None:
            self._slot.release()
        self._hold(None)

    def warn_of_surplus(self, surplus: list[KeptWork]) -> None:
        if named := surplus[-MOST_NAMED:]:
            self._named = {work.folder for work in named}
            text = tr("File ▸ Recover is full, so “{name}” goes next. Open and save what you still need.")
            self._document.noticed.emit(Notice(text.format(name=", ".join(w.name for w in named)), True))

    def _hold(self, slot: Slot | None) -> None:
        self.timer.stop()
        self._slot, self._copied, self._write_seconds = slot, None, 0.0
        self._heartbeat.stop() if slot is None else self._heartbeat.start()

    def _renew(self) -> None:
        if self._slot is not None:
            self._thread.submit(self._slot.renew)
            if not (self._writing or os.access(self._slot.project_file, os.F_OK)):  # taken as lost
                self._copy()

    def _state(self) -> object:
        work = self._document.work()
        return work.project.current, work.project.pins, work.path, work.learner, work.lesson, work.draft

    def _on_change(self, changes: Change) -> None:
        awaited = Change.PROJECT | Change.ASIDE if self.timer.isActive() else WORK
        if self._closed or self._putting_away or not changes & awaited:
            return
        if not self._document.work().needs_keeping:
            self.discard()
        elif not (self.timer.isActive() or self._writing or self._state() == self._copied):
            delay = TRAINING_DELAY if self._document.running else DELAY
            delay *= BORROWED_HASTE if self.borrowed else 1
            self.timer.start(round(1000 * max(delay, self._write_seconds / MOST_TIME_SHARE)))

    def _copy(self) -> None:
        work, slot = self._document.work(), self._slot or Slot()
        self._hold(slot)
        self._copied, self._writing = self._state(), True
        self._submit(partial(slot.write, work.project, Origin.of(work, "open")))
        if self.borrowed and self.borrowed.is_open_in(self._document):
            self._thread.submit(self.borrowed.loan.note_autosave, slot.project_file)

    def _shelve(self, slot: Slot, project: Project, origin: Origin) -> list[KeptWork]:
        """Writes the project to the slot, trims the shelf, and returns the surplus that is left.

        It deletes only what the user has been told of, or examples.
        """
        slot.write(project, origin)
        slot.release()
        surplus = shelf.surplus(origin, shelf.kept_work())
        going = [work for work in surplus if work.folder in self._named or origin.state == "example"]
        for work in going:
            Slot(work.folder).discard()
        return [work for work in surplus if work not in going]

    def _submit(self, write: Callable[[], object]) -> None:
        def timed() -> None:
            started, fault = time.monotonic(), ""
            try:
                write()
            except Exception as error:
                fault = str(error) or type(error).__name__
            self._written.emit(time.monotonic() - started, fault)

        self._thread.submit(timed)

    def _finished(self, seconds: float, fault: str) -> None:
        self._writing, self._write_seconds = False, seconds
        if fault and not self._warned:
            text = tr("Autosave is not working, so save your work yourself. {reason}").format(reason=fault)
            self._document.noticed.emit(Notice(text, problem=True))
        self._warned = bool(fault)
        self._on_change(WORK)
