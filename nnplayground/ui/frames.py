"""The one timer on which views are brought up to date, and the hand-over of the processor around it."""

import gc
import threading
import time
from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer

FRAME_MILLISECONDS = 32
RETRY_MILLISECONDS = 4
EASY_FRAME_SECONDS = 0.008  # leaves three quarters of the time to training
MOST_STRAIN = 3.0
PAINTED = QEvent.Type(QEvent.registerEventType())
AFTER_PAINTING = -100  # below the priority of Qt's paint requests
COLLECT_MILLISECONDS = 1000


class FrameClock(QObject):
    def __init__(self, parent: QObject, tick: Callable[[], object], may_work: threading.Event) -> None:
        super().__init__(parent)
        self._tick, self._may_work = tick, may_work
        self.strain = 1.0  # how many times longer than an easy frame the recent ones took
        self.timer = QTimer(self, interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self._frame)
        self._retry = QTimer(
            self, interval=RETRY_MILLISECONDS, singleShot=True, timerType=self.timer.timerType()
        )
        self._retry.timeout.connect(self._frame)

    def start(self) -> None:
        if not self.timer.isActive():
            self.timer.start()

    def try_again_soon(self) -> None:
        """For a frame that had nothing new, which would otherwise leave a gap of two."""
        self._retry.start()

    def hold_worker_until_painted(self) -> None:
        if self._may_work.is_set():
            self._may_work.clear()
            QCoreApplication.postEvent(self, QEvent(PAINTED), AFTER_PAINTING)

    def customEvent(self, event: QEvent) -> None:
        self._may_work.set()

    def _frame(self) -> None:
        """Paints at once, not in a later round of events, so the worker waits no longer than it must."""
        self._retry.stop()
        self._may_work.clear()
        began = time.thread_time()
        try:
            self._tick()
            for kind in (QEvent.Type.LayoutRequest, QEvent.Type.UpdateRequest):
                QCoreApplication.sendPostedEvents(None, kind)
        finally:
            self._may_work.set()
        if not self._retry.isActive():
            strain = (time.thread_time() - began) / EASY_FRAME_SECONDS
            self.strain = min(max(0.9 * self.strain + 0.1 * strain, 1.0), MOST_STRAIN)


class GarbageCollector(QObject):
    """A collection on the worker could destroy Qt objects there, so only the GUI thread collects."""

    def __init__(self, app: QCoreApplication) -> None:
        super().__init__(app)
        gc.disable()
        self.startTimer(COLLECT_MILLISECONDS)

    @staticmethod
    def install() -> None:
        app = QCoreApplication.instance()
        if app is not None and app.findChild(GarbageCollector) is None:
            GarbageCollector(app)

    def timerEvent(self, event: QEvent) -> None:
        due = [age for age, limit in enumerate(gc.get_threshold()) if gc.get_count()[age] > limit]
        if due:
            gc.collect(due[-1])
