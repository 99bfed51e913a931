"""The one timer on which views are brought up to date, and the hand-over of the processor around it."""

import gc
import threading
from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer

FRAME_MILLISECONDS = 32
PAINTED = QEvent.Type(QEvent.registerEventType())
AFTER_PAINTING = -100  # below the priority of Qt's paint requests
ROUNDS_TO_PAINT = 3  # a plot's repaint is requested by an event that is itself posted
COLLECT_MILLISECONDS = 1000


class FrameClock(QObject):
    def __init__(self, parent: QObject, tick: Callable[[], object], may_work: threading.Event) -> None:
        super().__init__(parent)
        self._may_work = may_work
        self._rounds_left = 0
        self.timer = QTimer(self, interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        # Queued, because Qt holds a timer back while its handler runs, and a tick may open a dialog.
        self.timer.timeout.connect(tick, Qt.ConnectionType.QueuedConnection)

    def start(self) -> None:
        if not self.timer.isActive():
            self.timer.start()

    def hold_worker_until_painted(self) -> None:
        self._may_work.clear()
        if not self._rounds_left:
            QCoreApplication.postEvent(self, QEvent(PAINTED), AFTER_PAINTING)
        self._rounds_left = ROUNDS_TO_PAINT

    def customEvent(self, event: QEvent) -> None:
        self._rounds_left -= 1
        if self._rounds_left:
            QCoreApplication.postEvent(self, QEvent(PAINTED), AFTER_PAINTING)
        else:
            self._may_work.set()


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
