"""Work that cannot be cut into slices, such as reading or writing a file, on a thread of its own."""

import time
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from typing import Any

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, QTimer, Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import T
from nnplayground.document.document import Document
from nnplayground.document.waiting import PATIENCE, Report, TaskThread
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import button, column, label, row

POLL_MILLISECONDS = 20
PROGRESS_DELAY = 0.4  # seconds; quicker work shows no progress
DISPLAY_WIDTH = 360


class ProgressCard(QFrame):
    """A progress card that floats over the window while a thread works."""

    def __init__(self, over: QWidget, title: str, thread: TaskThread) -> None:
        super().__init__(over)
        self.setObjectName("backgroundTask")
        self.setAccessibleName(title)
        self.setProperty("card", True)
        self._over, self._thread = over, thread
        self.bar = QProgressBar(textVisible=False, maximum=0)
        self.bar.setFixedHeight(theme.px(6))
        self.cancel_button = button(tr("Cancel"), tr("Stop this. Nothing is changed."), self.cancel)
        progress = column(label(title, wrap=True), self.bar)
        self.setLayout(row(progress, self.cancel_button, spacing=2 * theme.GRID, margin=12))
        self.hide()

    def cancel(self) -> None:
        """Cancels the work: it ends at its next report, and its result is dropped."""
        self._thread.cancelled = True
        self.hide()

    def show_progress(self) -> None:
        share = self._thread.share_done
        self.bar.setMaximum(1000 if share else 0)
        self.bar.setValue(round(1000 * share))
        width, top = theme.px(DISPLAY_WIDTH), self._over.height() // 4
        for earlier in takewhile(lambda task: task is not self, tasks_of(self._over)):
            top += earlier.height() + theme.GRID if earlier.isVisible() else 0
        self.setGeometry((self._over.width() - width) // 2, top, width, self.heightForWidth(width))
        if self.isHidden() and not self._thread.cancelled:
            self.show()
            self.raise_()


class Task(ProgressCard):
    """A piece of background work, whose progress card appears once it has taken more than a moment."""

    ended = Signal()  # just before `done` or `failed`

    def __init__(
        self,
        over: QWidget,
        title: str,
        work: Callable[[Report], object],
        done: Callable[[Any], object],
        failed: Callable[[Exception], object],
    ) -> None:
        super().__init__(over, title, TaskThread(work))
        self._done, self._failed = done, failed
        self.destroyed.connect(partial(TaskThread.stop, self._thread))
        self._started = time.monotonic()
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()
        self._thread.start()

    @property
    def active(self) -> bool:
        return self._timer.isActive()

    def wait(self) -> None:
        """Blocks until a callback has run. Meanwhile the window paints, and clicks and keys wait."""
        self.cancel_button.hide()
        self._timer.stop()
        self._thread.join(PATIENCE)
        while self._thread.is_alive():
            if time.monotonic() - self._started > PROGRESS_DELAY:
                self.show_progress()
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            self._thread.join(POLL_MILLISECONDS / 1000)
        self._poll()

    def stop(self) -> None:
        self._thread.stop()
        self._timer.stop()
        self.hide()

    def _poll(self) -> None:
        thread = self._thread
        if thread.is_alive():
            if time.monotonic() - self._started > PROGRESS_DELAY:
                self.show_progress()
            return
        self._timer.stop()
        self.hide()
        try:
            if thread.cancelled:
                return
            self.ended.emit()
            if isinstance(thread.error, MemoryError):
                self._failed(PlaygroundError(tr("There is not enough memory for that.")))
            elif thread.error is not None:
                self._failed(thread.error)
            else:
                self._done(thread.result)
        except PlaygroundError as error:
            self._failed(error)
        finally:
            thread.result = None
            self.deleteLater()


def run_in_background(
    parent: QWidget,
    title: str,
    work: Callable[[Report], T],
    done: Callable[[T], object],
    failed: Callable[[Exception], object] | None = None,
) -> Task:
    """Runs `work` on a thread, and then `done` or `failed` on the GUI thread.

    `work` must not touch any widget. The window stays usable meanwhile. Without `failed`, a PlaygroundError
    from `work` or `done` is a notice.
    """
    return Task(parent.window(), title, work, done, failed or partial(_refuse, parent.window()))


def wait_in_background(parent: QWidget, title: str, work: Callable[[Report], T]) -> T:
    """Return what `work` returns, or raise what it raises. Meanwhile the window paints, and input waits."""
    results: list[T] = []
    errors: list[Exception] = []
    run_in_background(parent, title, work, results.append, errors.append).wait()
    if errors:
        raise errors[0]
    return results[0]


def tasks_of(window: QWidget) -> list[Task]:
    """The tasks still under way in this window and its dialogs."""
    return [task for task in window.findChildren(Task) if task.active]


def _refuse(window: QWidget, error: Exception) -> None:
    owner: QObject | None = window
    while owner is not None:
        if isinstance(document := getattr(owner, "document", None), Document):
            document.refuse(error)
            return
        owner = owner.parent()
    raise error
