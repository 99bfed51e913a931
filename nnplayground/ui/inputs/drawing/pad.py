"""Drawing on the sheet: pen, eraser, undo, and starting afresh. Qt hands pen and touch over as a mouse."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import (
    QHideEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPointingDevice,
    QShowEvent,
    QTabletEvent,
)

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.ui.inputs.drawing.history import StrokeHistory
from nnplayground.ui.inputs.drawing.sheet import ERASER, DrawingSheet
from nnplayground.ui.inputs.drawing.strokes import Strokes, erase_along, is_dot
from nnplayground.ui.widgets.controls import set_name_and_tooltip

READING_MILLISECONDS = 15  # a mouse reports far more often than a screen can show
REST_MILLISECONDS = 2000


class Pad(DrawingSheet):
    drawn = Signal()  # the strokes have changed
    pen_wanted = Signal()

    def __init__(
        self,
        history: StrokeHistory,
        may_be_finished: Callable[[], bool],
        completes: Callable[[Strokes, Floats], bool],
    ):
        """Makes the pad. The callables say whether to start afresh after a rest, and if a stroke joins on."""
        super().__init__()
        self.setObjectName("digitCanvas")
        tip = tr("Draw here. Backspace takes back a stroke and Delete clears.")
        set_name_and_tooltip(self, tr("Drawing canvas"), tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMouseTracking(True)
        self.history = history
        self._before: Strokes = ()  # the drawing when the pen came down
        self._may_be_finished, self._completes = may_be_finished, completes
        self._held = Qt.MouseButton.NoButton
        self._rubbing = self._pen_is_upside_down = self._unread = False
        self._last: Floats = np.zeros(2)
        self._reading = QTimer(self, singleShot=True, interval=READING_MILLISECONDS)
        self._reading.timeout.connect(self._report)
        self.rest = QTimer(self, singleShot=True, interval=REST_MILLISECONDS)
        self.rest.timeout.connect(self._go_stale)
        self._every_move = _EveryMove(self)

    @property
    def is_held(self) -> bool:
        return self._held != Qt.MouseButton.NoButton

    def wipe(self, picture: QImage | None = None, note: str = "") -> None:
        """Put the strokes aside, where undo finds them, without telling anyone."""
        if self.strokes:
            self.history.record(self.strokes)
        self._show(())
        self.picture, self.note = picture, note

    def forget(self) -> None:
        self.wipe()
        self.history.forget()

    def restore(self, strokes: Strokes) -> None:
        self._show(strokes)
        self.drawn.emit()

    def clear(self) -> None:
        self.wipe()
        self.drawn.emit()

    def undo(self) -> None:
        """Takes back the last stroke, or the one that is being drawn."""
        if self.is_held:
            self.restore(self._before)
        elif self.history.earlier:
            self.restore(self.history.undo(self.strokes))

    def redo(self) -> None:
        if self.history.later:
            self.restore(self.history.redo(self.strokes))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._held & event.buttons() & ~event.button():
            return  # a second button in mid-stroke
        self._rubbing = (
            self.erasing or self._pen_is_upside_down or event.button() == Qt.MouseButton.RightButton
        )
        if not (self.strokes if self._rubbing else event.button() == Qt.MouseButton.LeftButton):
            return
        replaced = self.strokes if self.is_stale and not self._rubbing else ()
        self._before = self.strokes
        self._show(() if replaced else self.strokes)
        self._held, self._last, self.replaced = event.button(), self._place(event), replaced
        if not self._rubbing:
            self.strokes += (self._last[None],)
        self._go_to(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.is_held:
            self._go_to(event)
        elif self.erasing:
            self._eraser_at = event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != self._held:
            return
        self._go_to(event)
        before, self.replaced = self.replaced, ()
        self._held, self._pen_is_upside_down = Qt.MouseButton.NoButton, False
        if before and is_dot(self.strokes):  # a tap is no reason to lose a drawing
            self.strokes, self.is_stale = before, True
        elif before and self._completes(before, self.strokes[0]):
            self.strokes = before + self.strokes
        if list(map(id, self._before)) != list(map(id, self.strokes)):
            self.history.record(self._before)
        self._eraser_at = self._eraser_at if self.erasing else None
        self._unread = True
        self._report()
        self._reading.stop()
        if not self._rubbing:
            self.rest.start()

    def tabletEvent(self, event: QTabletEvent) -> None:
        self._pen_is_upside_down = event.pointerType() == QPointingDevice.PointerType.Eraser
        event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self._eraser_at, self._pen_is_upside_down = None, False
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        if handle := self.window().windowHandle():
            handle.installEventFilter(self._every_move)
        _merge_moves(False)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.is_held:  # the project was replaced in mid-stroke
            self._show(self._before)
        _merge_moves(True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Backspace:
            self.undo()
        elif event.key() == Qt.Key.Key_Delete:
            self.clear()
        elif event.key() == Qt.Key.Key_Escape and self.erasing:
            self.pen_wanted.emit()
        else:
            super().keyPressEvent(event)

    def _show(self, strokes: Strokes) -> None:
        """Shows those strokes, and ends any stroke or pause."""
        self.strokes, self.replaced, self.boxes, self.picture, self.note = strokes, (), (), None, ""
        self._held, self._eraser_at = Qt.MouseButton.NoButton, None
        self._unread = self.is_stale = False
        self.rest.stop()
        self.update()

    def _go_stale(self) -> None:
        self.is_stale = bool(self.strokes) and not self.is_strip and self._may_be_finished()
        self.update()

    def _place(self, event: QMouseEvent) -> Floats:
        """The pointer's place on the sheet, held at its edge so that no unseen ink is read."""
        place = np.array([event.position().x(), event.position().y()]) / self.height()
        return np.asarray(np.clip(place, 0, 1))

    def _go_to(self, event: QMouseEvent) -> None:
        place = self._place(event)
        if self._rubbing:
            self.strokes, self._eraser_at = (
                erase_along(self.strokes, self._last, place, ERASER),
                event.position(),
            )
        elif (place != self._last).any():
            self.strokes = (*self.strokes[:-1], np.vstack([self.strokes[-1], place]))
        self._last, self._unread = place, True
        self.update()
        if not self._reading.isActive():
            self._report()

    def _report(self) -> None:
        if self._unread:
            self._unread = False
            self._reading.start()  # first, so that the reading's own time counts towards the pause
            self.drawn.emit()


def _merge_moves(on: bool) -> None:
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents, on)


class _EveryMove(QObject):
    """Keeps Qt from merging mouse moves, which would cut the corners off a quick stroke.

    It does so before the press is delivered, so merging is off whenever there is a canvas, except for drags
    elsewhere in the window.
    """

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() != QEvent.Type.MouseMove:
            pad = self.parent()
            if isinstance(pad, Pad) and pad.isVisible():
                on_pad = pad.rect().contains(pad.mapFromGlobal(event.globalPosition()).toPoint())
                _merge_moves(event.type() != QEvent.Type.MouseButtonRelease and not on_pad)
        return False
