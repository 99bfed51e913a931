"""The sheet that is drawn on. Qt hands pen and touch over as mouse events."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPointingDevice,
    QTabletEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnplayground.data.dataset import Floats
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.charts.painting import CENTRE, write
from nnplayground.ui.panels.canvas.strokes import Strokes, rub_out, without_strays
from nnplayground.ui.widgets.controls import explain

LEAST_SIDE = 200
UNDO_DEPTH = 200
PEN, STRIP_PEN, ERASER, ROUNDING = 0.055, 0.026, 0.06, 0.02  # shares of the height
READING_MILLISECONDS = 15  # a mouse reports far more often than a screen can show


@dataclass(frozen=True)
class Box:
    """One digit of the strip."""

    around: tuple[float, float, float, float]  # left, top, right, bottom; in a picture, shares of its sides
    text: str
    current: bool


class Pad(QWidget):
    drawn = Signal()  # the strokes have changed

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("digitCanvas")
        tip = tr("Draw a digit. Backspace takes back a stroke and Delete clears.")
        explain(self, tr("Drawing canvas"), tip)
        self.setMinimumSize(LEAST_SIDE, LEAST_SIDE)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMouseTracking(True)
        self.strokes: Strokes = ()
        self.earlier: deque[Strokes] = deque(maxlen=UNDO_DEPTH)
        self.erasing = self.is_strip = False
        self.boxes: tuple[Box, ...] = ()
        self.picture: QImage | None = None  # shown in place of strokes
        self.note = ""
        self._held = Qt.MouseButton.NoButton
        self._rubbing = self._pen_is_upside_down = False
        self._last: Floats = np.zeros(2)
        self._pointer: QPointF | None = None
        self._unread = False
        self._pause = QTimer(self, singleShot=True, interval=READING_MILLISECONDS)
        self._pause.timeout.connect(self._report)

    def sizeHint(self) -> QSize:
        return QSize(LEAST_SIDE, LEAST_SIDE)

    @property
    def frame(self) -> tuple[float, float]:
        """Width and height, in the strokes' units."""
        return self.width() / self.height(), 1.0

    def wipe(self, picture: QImage | None = None, note: str = "") -> None:
        """Put the strokes aside, where undo finds them, without telling anyone."""
        if self.strokes:
            self.earlier.append(self.strokes)
        self.strokes, self.boxes, self.picture, self.note = (), (), picture, note
        self._held, self._unread, self._pointer = Qt.MouseButton.NoButton, False, None
        self.update()

    def clear(self) -> None:
        self.wipe()
        self.drawn.emit()

    def undo(self) -> None:
        if self.earlier:
            self.strokes, self.picture, self.note = self.earlier.pop(), None, ""
            self._held = Qt.MouseButton.NoButton
            self.update()
            self.drawn.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._held & event.buttons() & ~event.button():
            return  # a second button in mid-stroke
        self._rubbing = (
            self.erasing or self._pen_is_upside_down or event.button() == Qt.MouseButton.RightButton
        )
        if not (self.strokes if self._rubbing else event.button() == Qt.MouseButton.LeftButton):
            return
        self.earlier.append(self.strokes)
        self._held, self._last = event.button(), self._place(event)
        self.picture, self.note = None, ""
        if not self._rubbing:
            self.strokes += (self._last[None],)
        self._go_to(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held != Qt.MouseButton.NoButton:
            self._go_to(event)
        elif self.erasing:
            self._pointer = event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == self._held:
            self._go_to(event)
            self._held, self._pen_is_upside_down = Qt.MouseButton.NoButton, False
            if list(map(id, self.earlier[-1])) == list(map(id, self.strokes)):
                self.earlier.pop()  # the eraser met nothing
            self._pointer = self._pointer if self.erasing else None
            self._report()
            self._pause.stop()

    def tabletEvent(self, event: QTabletEvent) -> None:
        self._pen_is_upside_down = event.pointerType() == QPointingDevice.PointerType.Eraser
        event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer, self._pen_is_upside_down = None, False
        self.update()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(self._undoes_stroke(event))  # if so, Edit ▸ Undo does not get the keys
            return True
        return super().event(event)

    def _undoes_stroke(self, event: QKeyEvent) -> bool:
        return bool(self.earlier) and event.matches(QKeySequence.StandardKey.Undo)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Backspace or self._undoes_stroke(event):
            self.undo()
        elif event.key() == Qt.Key.Key_Delete:
            self.clear()
        else:
            super().keyPressEvent(event)

    def _place(self, event: QMouseEvent) -> Floats:
        """A stroke that leaves the sheet runs along its edge, so no ink is read that cannot be seen."""
        place = np.array([event.position().x(), event.position().y()]) / self.height()
        return np.asarray(np.clip(place, 0, self.frame))

    def _go_to(self, event: QMouseEvent) -> None:
        place = self._place(event)
        if self._rubbing:
            self.strokes, self._pointer = rub_out(self.strokes, self._last, place, ERASER), event.position()
        elif (place != self._last).any():
            self.strokes = (*self.strokes[:-1], np.vstack([self.strokes[-1], place]))
        self._last, self._unread = place, True
        self.update()
        if not self._pause.isActive():
            self._report()

    def _report(self) -> None:
        if self._unread:
            self._unread = False
            self.drawn.emit()
            self._pause.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, sheet = theme.colours(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        empty = not self.strokes and self.picture is None
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(theme.translucent(colours.accent, 0.05) if empty else colours.field)
            edge = QPen(QColor(colours.accent if empty or self.hasFocus() else colours.border))
            if empty and not self.hasFocus():
                edge.setDashPattern([5, 4])
            painter.setPen(edge)
            painter.drawRoundedRect(sheet, 8, 8)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            area = QRectF(0, 0, self.height(), self.height())
            if empty:
                self._paint_invitation(painter, sheet)
            elif self.picture is not None:
                area = self._paint_picture(painter, sheet, self.picture)
            self._paint_strokes(painter)
            self._paint_boxes(painter, sheet, area)
            if self._pointer is not None:
                painter.setPen(colours.muted)
                painter.drawEllipse(self._pointer, ERASER * self.height(), ERASER * self.height())

    def _paint_invitation(self, painter: QPainter, sheet: QRectF) -> None:
        colours, side = theme.colours(), theme.px(44)
        middle = sheet.center().toPoint()
        icon = theme.icon("draw", colours.accent)
        icon.paint(painter, middle.x() - side // 2, middle.y() - side - theme.px(4), side, side)
        painter.setFont(theme.font(15, strong=True))
        painter.setPen(colours.accent)
        text = tr("Write several digits here") if self.is_strip else tr("Draw a digit here")
        painter.drawText(sheet.translated(0, theme.px(14)), CENTRE, text)
        painter.setFont(theme.font(11))
        painter.setPen(colours.muted)
        text = tr("side by side, like a postcode") if self.is_strip else tr("or paste a picture of one")
        painter.drawText(sheet.translated(0, theme.px(35)), CENTRE, text)

    def _paint_picture(self, painter: QPainter, sheet: QRectF, picture: QImage) -> QRectF:
        """Returns where the picture lies."""
        footer = theme.px(24)
        room = sheet.adjusted(12, 12, -12, -footer)
        place = QRectF(
            QPointF(), picture.size().toSizeF().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
        )
        place.moveCenter(room.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, picture.width() > place.width() / 3)
        painter.drawImage(place.toRect(), picture)
        painter.setFont(theme.font(11))
        under = QRectF(room.left(), room.bottom(), room.width(), footer)
        write(painter, under, self.note, theme.colours().muted, CENTRE)
        return place

    def _paint_strokes(self, painter: QPainter) -> None:
        colours, scale = theme.colours(), self.height()
        width = (STRIP_PEN if self.is_strip else PEN) * scale
        read = set(map(id, without_strays(self.strokes)))
        for stroke in self.strokes:
            ink = QColor(colours.text if id(stroke) in read else colours.border)
            painter.setPen(
                QPen(ink, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)
            )
            if len(stroke) == 1:
                painter.drawPoint(QPointF(*stroke[0] * scale))
            else:
                painter.drawPath(_rounded_path(stroke * scale, ROUNDING * scale))

    def _paint_boxes(self, painter: QPainter, sheet: QRectF, area: QRectF) -> None:
        colours, margin, line = theme.colours(), STRIP_PEN * area.height(), theme.px(22)
        painter.setFont(theme.font(17, strong=True))
        for box in self.boxes:
            left, right = (area.left() + x * area.width() for x in box.around[::2])
            top, bottom = (area.top() + y * area.height() for y in box.around[1::2])
            frame = QRectF(left, top, right - left, bottom - top).adjusted(-margin, -margin, margin, margin)
            painter.setPen(colours.accent if box.current else colours.faint)
            painter.drawRoundedRect(frame, 4, 4)
            y = (frame if self.picture is None else area).top() - line  # on a photo it could not be read
            y = y if y >= sheet.top() else min(frame.bottom(), sheet.bottom() - line)
            width = max(frame.width(), line)
            write(
                painter,
                QRectF(frame.center().x() - width / 2, y, width, line),
                box.text,
                colours.accent,
                CENTRE,
            )


def _rounded_path(points: Floats, radius: float) -> QPainterPath:
    """Through the points, with each corner rounded. Points closer than a few pixels only record jitter."""
    first, *middle, last = points.tolist()
    corners = [first]
    for point in middle:
        if math.dist(point, corners[-1]) >= radius:
            corners.append(point)
    corners.append(last)
    path = QPainterPath(QPointF(*first))
    for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
        path.lineTo(_towards(corner, before, 2 * radius))
        path.quadTo(QPointF(*corner), _towards(corner, after, 2 * radius))
    path.lineTo(*last)
    return path


def _towards(start: list[float], end: list[float], distance: float) -> QPointF:
    """That far from the start, but not past halfway."""
    share = min(0.5, distance / (math.dist(start, end) or 1))
    return QPointF(start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1]))
