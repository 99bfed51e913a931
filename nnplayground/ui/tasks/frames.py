"""The one timer on which views are brought up to date, and the hand-over of the processor around it."""

import gc
import linecache
import math
import time

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QWidget

from nnplayground.document.changes import Change
from nnplayground.document.document import Document

FRAME_MILLISECONDS, FULL_SPEED_MILLISECONDS = 15, 33
MOST_PAINTING = 0.9  # of the time; on a slow computer frames grow rarer, so that training goes on
RETRY_MILLISECONDS = 4
PAINTED, FRAME = (QEvent.Type(QEvent.registerEventType()) for _ in range(2))
REPAINT, SHOW = QEvent.Type.UpdateRequest, QEvent.Type.Show
URGENT = {
    REPAINT,
    QEvent.Type.KeyPress,
    QEvent.Type.MouseMove,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseButtonRelease,
}
BEFORE_PAINTING, AFTER_PAINTING = 100, -100  # above and below the priority of Qt's paint requests
COLLECT_MILLISECONDS = 1000


class FrameClock(QObject):
    """Ticks the document for as long as it is busy, and closes it when the parent is destroyed."""

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        GarbageCollector.install()
        self._document = document
        self._usual_seconds = 0.0  # that a frame takes
        precise = Qt.TimerType.PreciseTimer
        self._timer = QTimer(self, interval=FRAME_MILLISECONDS, timerType=precise)
        self._retry = QTimer(self, interval=RETRY_MILLISECONDS, singleShot=True, timerType=precise)
        for timer in (self._timer, self._retry):
            timer.timeout.connect(self._frame)
        document.woken.connect(self._start)
        document.changed.connect(self._join_next_frame)
        document.changing.connect(self._hold_worker_until_painted)
        parent.installEventFilter(self)
        self.destroyed.connect(document.close)
        self._start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Holds the worker still for urgent events.

        A drag's handler or a paint would lose the GIL to the worker at each of its NumPy calls.
        """
        kind = event.type()
        if kind in URGENT:
            self._document.hold_worker()
        elif kind == SHOW and isinstance(watched, QWidget) and watched.isWindow():
            watched.windowHandle().installEventFilter(self)  # all input passes there first
        return False

    def customEvent(self, event: QEvent) -> None:
        if event.type() == PAINTED:
            self._document.may_work.set()
        elif self._is_frame_near:
            self._timer.start()
            self._frame()

    @property
    def _is_frame_near(self) -> bool:
        """Whether the next frame would fall due during a paint that began now."""
        return self._timer.isActive() and self._timer.remainingTime() <= 1000 * self._usual_seconds

    def _join_next_frame(self, changes: Change) -> None:
        """Brings a near frame forward, so that a new input and new weights are painted in one go."""
        if changes & Change.PROBE and self._is_frame_near:
            QCoreApplication.postEvent(self, QEvent(FRAME), BEFORE_PAINTING)

    def _start(self, _: None = None) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _hold_worker_until_painted(self, changes: Change) -> None:
        if self._document.may_work.is_set():
            self._document.may_work.clear()
            QCoreApplication.postEvent(self, QEvent(PAINTED), AFTER_PAINTING)

    def _frame(self) -> None:
        """Ticks the document and paints at once, so that the worker waits no longer than it must."""
        document = self._document
        self._retry.stop()
        if not document.is_busy:
            self._timer.stop()
            return
        if document.waiter.is_waiting:
            return
        document.may_work.clear()
        started = time.perf_counter()
        try:
            moved = document.tick()
            began = time.perf_counter()
            for kind in (QEvent.Type.LayoutRequest, REPAINT):
                QCoreApplication.sendPostedEvents(None, kind)
            document.budget.painted(time.perf_counter() - began)
        finally:
            document.may_work.set()
        racing = document.running and math.isinf(document.pace)
        if moved:
            self._usual_seconds += 0.1 * (min(time.perf_counter() - started, 0.1) - self._usual_seconds)
        elif racing:
            self._retry.start()  # or there would be a gap of two frames
        interval = FULL_SPEED_MILLISECONDS if racing else FRAME_MILLISECONDS
        interval = max(interval, 2 * math.ceil(500 * self._usual_seconds / MOST_PAINTING))
        if interval != self._timer.interval():  # setting it starts the timer anew
            self._timer.setInterval(interval)


class GarbageCollector(QObject):
    """Runs Python's garbage collection on the GUI thread only.

    A collection on the worker could destroy Qt objects there.
    """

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
        linecache.clearcache()  # PySide reads the source of each module imported, which would stay: 10 MB
        due = [age for age, limit in enumerate(gc.get_threshold()) if gc.get_count()[age] > limit]
        if due:
            gc.collect(due[-1])
