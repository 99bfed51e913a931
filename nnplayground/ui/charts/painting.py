"""Text, dots and lines, as every painted view draws them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen, QPixmap, QPolygonF
from shiboken6 import VoidPtr

from nnplayground.data.dataset import Floats
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.picture import is_on_screen as is_on_screen

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
ONE_LINE = (Qt.TextFlag.TextDontClip | Qt.TextFlag.TextSingleLine).value  # joining flags is slow
Swatch = Callable[[QPainter, QPointF], object]  # paints a small mark at a point
THICK = 1.6
# Hairlines shifted by these look like one thick line, and are drawn many times faster.
THICKENING = (QPointF(-0.35, -0.2), QPointF(0.35, -0.2), QPointF(0, 0.4))


class Key(NamedTuple):
    """An entry of a legend: a sample of the line, or another swatch, its name, and perhaps a value."""

    colour: str | QColor
    name: str
    value: str = ""
    dashed: bool = False
    swatch: Swatch | None = None


def write(
    painter: QPainter,
    box: QRectF | QRect,
    text: str,
    colour: str | QColor,
    align: Qt.AlignmentFlag = LEFT,
    keep_end: bool = False,
) -> None:
    """Writes one line in the painter's font, shortened to fit."""
    painter.setPen(colour)
    where = Qt.TextElideMode.ElideMiddle if keep_end else Qt.TextElideMode.ElideRight
    fitted = painter.fontMetrics().elidedText(" ".join(text.splitlines()), where, int(box.width()) + 1)
    painter.drawText(box, align.value | ONE_LINE, fitted)


def elided(text: str, font: QFont, width: float) -> str:
    """The text on one line, shortened to fit that width."""
    return QFontMetrics(font).elidedText(
        " ".join(text.splitlines()), Qt.TextElideMode.ElideRight, int(width) + 1
    )


def write_upright(painter: QPainter, box: QRectF, text: str, colour: str) -> None:
    painter.save()
    painter.translate(box.bottomLeft())
    painter.rotate(-90)
    write(painter, QRectF(0, 0, box.height(), box.width()), text, colour, CENTRE)
    painter.restore()


def write_placeholder(painter: QPainter, box: QRectF, text: str) -> None:
    """Writes a hint on what to do, where there is nothing to show yet."""
    painter.setFont(theme.font())
    painter.setPen(theme.colours().muted)
    margin = max(px(8), (box.width() - px(560)) / 2)  # a longer line is hard to read
    painter.drawText(box.adjusted(margin, 0, -margin, 0), CENTRE | Qt.TextFlag.TextWordWrap, text)


def dot(painter: QPainter, at: QPointF, colour: str | QColor, radius: float = 3) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawEllipse(at, radius * px(10) / 10, radius * px(10) / 10)


def thin_pen(colour: str | QColor, dashed: bool = False) -> QPen:
    return QPen(QColor(colour), 1, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)


def polygon(pixels: Floats) -> QPolygonF:
    """A polygon from (points, 2). Filling its memory is far quicker than making a QPointF for each."""
    made = QPolygonF()
    if len(pixels):
        made.resize(len(pixels))
        memory: Any = VoidPtr(made.data(), 8 * pixels.size, True)  # type: ignore[call-arg, arg-type]
        np.frombuffer(memory)[:] = pixels.ravel()
    return made


def draw_curve(painter: QPainter, pixels: Floats, colour: str | QColor, bold: bool = True) -> None:
    if len(pixels) > 1:
        line = polygon(pixels)
        if bold:
            draw_thick(painter, lambda: painter.drawPolyline(line), colour)
        else:
            painter.setPen(QPen(QColor(colour), 0 if is_on_screen(painter) else 1))
            painter.drawPolyline(line)


def draw_thick(
    painter: QPainter, draw: Callable[[], object], colour: str | QColor, heavy: bool = False
) -> None:
    if not is_on_screen(painter):
        painter.setPen(QPen(QColor(colour), THICK + heavy, c=Qt.PenCapStyle.RoundCap))
        draw()
        return
    painter.setPen(QPen(QColor(colour), 0))
    for each in (*THICKENING, *(shift * -2 for shift in THICKENING if heavy)):
        shift = each / painter.device().devicePixelRatioF() ** 0.5  # or finer hairlines leave a gap
        painter.translate(shift)
        draw()
        painter.translate(-shift)


def render_pixmap(size: QSize, ratio: float, draw: Callable[[QPainter], object]) -> QPixmap:
    """A pixmap of what `draw` paints: transparent elsewhere, and sharp at that pixel ratio."""
    pixmap = QPixmap(size * ratio)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw(painter)
    return pixmap
