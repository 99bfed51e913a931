"""What the canvas shows: paper, ink or a picture, and the boxes around a postcode's digits."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QImage, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.ui.charts.painting import CENTRE, write
from nnplayground.ui.inputs.drawing.strokes import Strokes, without_stray_dots
from nnplayground.ui.style import theme

PEN, STRIP_PEN, ERASER, ROUNDING = 0.05, 0.022, 0.06, 0.02  # shares of the height
FOOTER = 26


@dataclass(frozen=True)
class DigitBox:
    """One digit of the strip."""

    around: tuple[float, float, float, float]  # left, top, right, bottom; in a picture, shares of its sides
    text: str
    current: bool


class DrawingSheet(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.strokes: Strokes = ()
        self.replaced: Strokes = ()  # the drawing before, for as long as the stroke that replaces it lasts
        self.is_stale = False  # the pen has rested, so the next stroke starts a new drawing
        self.erasing = self.is_strip = False
        self.is_normalised = self.takes_digits = self.offers_strip = True
        self.boxes: tuple[DigitBox, ...] = ()
        self.picture: QImage | None = None  # shown in place of strokes
        self.note = ""  # under the picture
        self._eraser_at: QPointF | None = None

    @property
    def caption(self) -> str:
        if self.picture is not None:
            return self.note
        if self.erasing:
            return tr("Erasing. Escape brings the pen back.")
        if self.is_stale:
            return tr("Draw again to start afresh")
        return "" if self.is_normalised else tr("Not normalised: size and place matter")

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, sheet = theme.colours(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        by_keyboard = self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(QColor(colours.field))
            painter.setPen(colours.accent if self.hasFocus() and by_keyboard else colours.border)
            painter.drawRoundedRect(sheet, 10, 10)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            area = QRectF(0, 0, self.height(), self.height())
            if self.picture is not None:
                area = self._paint_picture(painter, sheet, self.picture)
            elif not self.strokes:
                self._paint_invitation(painter, sheet)
            self._paint_strokes(painter, self.replaced, colours.line)
            self._paint_strokes(painter, self.strokes, colours.faint if self.is_stale else colours.text)
            self._paint_boxes(painter, sheet, area)
            painter.setFont(theme.font(11))
            footer = sheet.adjusted(8, sheet.height() - theme.px(FOOTER), -8, 0)
            write(painter, footer, self.caption, colours.muted, CENTRE)
            if self._eraser_at is not None:
                painter.drawEllipse(self._eraser_at, ERASER * self.height(), ERASER * self.height())

    def _paint_invitation(self, painter: QPainter, sheet: QRectF) -> None:
        colours, side, middle = theme.colours(), theme.px(52), sheet.center().toPoint()
        icon = theme.icon("draw", colours.faint)
        icon.paint(painter, middle.x() - side // 2, middle.y() - side - theme.px(4), side, side)
        if self.is_strip:
            title, hint = tr("Write several digits here"), tr("side by side, like a postcode")
        elif self.takes_digits:
            title, hint = tr("Draw a digit here"), tr("or paste a picture of one")
        else:
            title, hint = tr("Draw here"), tr("or paste a picture")
        for text, font, colour, drop in (
            (title, theme.font(17, strong=True), colours.text, 16),
            (hint, theme.font(12), colours.muted, 40),
        ):
            while QFontMetrics(font).horizontalAdvance(text) > sheet.width() - 12 and font.pixelSize() > 11:
                font.setPixelSize(font.pixelSize() - 1)
            painter.setFont(font)
            write(painter, sheet.translated(0, theme.px(drop)), text, colour, CENTRE)

    def _paint_picture(self, painter: QPainter, sheet: QRectF, picture: QImage) -> QRectF:
        """Paints the picture, and returns where it lies."""
        room = sheet.adjusted(12, theme.px(FOOTER), -12, -theme.px(FOOTER))
        size = picture.size().toSizeF().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
        place = QRectF(QPointF(), size)
        place.moveCenter(room.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, picture.width() > place.width() / 3)
        painter.drawImage(place.toRect(), picture)
        return place

    def _paint_strokes(self, painter: QPainter, strokes: Strokes, colour: str) -> None:
        scale, read = self.height(), set(map(id, without_stray_dots(strokes)))
        width = (STRIP_PEN if self.is_strip else PEN if self.takes_digits else 0.7 * PEN) * scale
        for stroke in strokes:
            ink = QColor(colour if id(stroke) in read else theme.colours().line)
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
            painter.setPen(colours.muted if box.current else colours.border)
            painter.drawRoundedRect(frame, 4, 4)
            y = (frame if self.picture is None else area).top() - line  # on a photo it could not be read
            y = y if y >= sheet.top() else min(frame.bottom(), sheet.bottom() - line)
            width = max(frame.width(), line)
            write(
                painter,
                QRectF(frame.center().x() - width / 2, y, width, line),
                box.text,
                colours.text,
                CENTRE,
            )


def _rounded_path(points: Floats, radius: float) -> QPainterPath:
    """A path through the points with rounded corners, skipping those that only record jitter."""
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
    """The point that far from the start, but not past halfway."""
    share = min(0.5, distance / (math.dist(start, end) or 1))
    return QPointF(start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1]))
