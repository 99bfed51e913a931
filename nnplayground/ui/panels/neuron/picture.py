"""A neuron as a picture: inputs times weights, flowing into the sum and through the activation."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPen

from nnplayground.base.i18n import tr
from nnplayground.engine.arrays import Array
from nnplayground.explain.inside.selection import Spot
from nnplayground.ui.charts.frame import Frame
from nnplayground.ui.charts.painting import CENTRE, LEFT, RIGHT, dot, polygon, write
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.zoom import MOST_ZOOM

LOWEST_ROW, HIGHEST_ROW, HEAD = 21, 32, 16
NEEDED_WIDTH = 480  # in less, everything shrinks, text included
AMPLE_WIDTH = 820  # in more, everything grows, if the height allows


@dataclass(frozen=True)
class TermRow:
    """One row: a term, or all the terms that are not shown."""

    name: str
    input: str
    weight_symbol: str
    fixed_weight: str  # where there is nothing to edit
    product: str
    share: float  # −1…1, of the largest product shown
    link: Spot | None = None


@dataclass(frozen=True)
class Result:
    sign: str  # in the node where the terms meet
    z: str
    function: str
    curve: Array  # (points, 2), each within 0…1 from the lower left
    dot: tuple[float, float]
    a: str


class Columns:
    """Where everything lies, for a picture of that size."""

    def __init__(self, width: int, height: int, rows: int) -> None:
        ample = min(width / theme.px(AMPLE_WIDTH), height / theme.px(max(HEAD + rows * 26, 200)), MOST_ZOOM)
        self._fit = max(min(max(width / theme.px(NEEDED_WIDTH), 0.6), 1.0), ample if ample >= 1.2 else 0)
        self.zoom = max(self._fit, 1.0)
        px = self.px
        self.width, self.height, self.top = width, height, px(HEAD)
        self.pitch = max(min((height - self.top) // max(rows, 1), theme.px(HIGHEST_ROW * self.zoom**2)), 1)
        self.middle = self.top + max(rows * self.pitch, height - self.top - px(24)) / 2
        self.first = round(self.middle - rows * self.pitch / 2)
        spare = max(width - px(NEEDED_WIDTH), 0)
        self.input = px(66) + min(round(0.24 * spare), px(130))
        self.times = self.input + px(58)
        self.symbol = self.times + px(18)
        self.slider = self.symbol + px(76) * (spare > px(220))
        self.field = self.slider + px(40) + min(round(0.14 * spare), px(160))
        self.equals = self.field + px(82)
        self.end = self.equals + px(86)
        self.node = self.end + px(28) + min(0.12 * spare, px(110))
        below = height - self.middle - px(36)  # the result is written under the curve
        self.side = max(min(px(52) + 0.11 * spare, px(96), below / 0.4), px(36))
        self.box = self.node + px(24) + min(0.12 * spare, px(70))

    def px(self, size: float) -> int:
        return theme.px(size * self._fit)

    def font(self, size: float, strong: bool = False) -> QFont:
        return theme.font(size * self._fit, strong)

    @staticmethod
    def rows_that_fit(height: int) -> int:
        return max((height - theme.px(HEAD)) // theme.px(LOWEST_ROW), 4)

    def cell(self, row: int, left: int, right: int) -> QRect:
        return QRect(left, self.first + row * self.pitch, right - left, self.pitch)

    def control(self, row: int, left: int, right: int) -> QRect:
        inset = max((self.pitch - theme.px(22 * self.zoom)) // 2, 1)
        return self.cell(row, left, right).adjusted(0, inset, 0, -inset)


def paint_terms(
    painter: QPainter, at: Columns, lines: list[TermRow], selected: Spot | None, hovered: Spot | None
) -> None:
    colours, px = theme.colours(), at.px
    painter.setFont(at.font(11))
    painter.setPen(colours.muted)
    for text, left, right in (
        (tr("input"), at.input, at.times),
        (tr("product"), at.equals, at.end - px(4)),
    ):
        painter.drawText(QRect(left, at.first - at.top, right - left, at.top), RIGHT, text)
    painter.drawText(QRect(at.field + px(5), at.first - at.top, px(80), at.top), LEFT, tr("weight"))
    painter.setFont(at.font(12))
    for row, line in enumerate(lines):
        band, y = at.cell(row, 0, at.end), at.first + (row + 0.5) * at.pitch
        is_selected = line.link is not None and line.link == selected
        if is_selected or (line.link is not None and line.link == hovered):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.accent_soft if is_selected else colours.hover))
            painter.drawRoundedRect(band, 4, 4)
        if line.link is not None:
            dot(painter, QPointF(px(9), y), colours.faint, 4)
        wire, bend = QPainterPath(QPointF(at.end + 2, y)), (at.end + at.node - px(16)) / 2
        wire.cubicTo(bend, y, bend, at.middle, at.node - px(16), at.middle)
        strength = float(np.sign(line.share)) * (0.35 + 0.65 * abs(line.share))
        colour = colours.signed(strength) if line.share else QColor(colours.border)
        painter.strokePath(
            wire, QPen(colour, at.zoom * (1 + 2.5 * abs(line.share)), c=Qt.PenCapStyle.FlatCap)
        )

        write(painter, at.cell(row, px(18), at.input if line.input else at.equals), line.name, colours.muted)
        if line.input:
            painter.drawText(at.cell(row, at.times, at.symbol), CENTRE, "×")
            if at.slider > at.symbol:
                painter.drawText(at.cell(row, at.symbol, at.slider), LEFT, line.weight_symbol)
            painter.drawText(at.cell(row, at.equals, at.equals + px(16)), CENTRE, "=")
        painter.setPen(colours.text)
        painter.drawText(at.cell(row, at.input - px(8), at.times), RIGHT, line.input)
        painter.drawText(at.cell(row, at.slider, at.equals - px(8)), RIGHT, line.fixed_weight)
        painter.drawText(at.cell(row, at.equals, at.end - px(4)), RIGHT, line.product)


def paint_result(painter: QPainter, at: Columns, result: Result) -> None:
    colours, px = theme.colours(), at.px
    node, radius, own = QPointF(at.node, at.middle), px(16), QColor(colours.muted)
    box = QRectF(at.box, at.middle - 0.4 * at.side, at.side, 0.8 * at.side)
    painter.setPen(QPen(QColor(colours.faint), 1))
    painter.drawLine(QLineF(at.node + radius, at.middle, box.left(), at.middle))
    painter.setPen(QPen(own, 1.5))
    painter.setBrush(theme.translucent(own, 0.12))
    painter.drawEllipse(node, radius, radius)
    painter.setBrush(QColor(colours.field))
    painter.drawRoundedRect(box, 6, 6)

    inner = Frame(box.adjusted(px(7), px(7), -px(7), -px(7)), (0, 1), (0, 1))
    painter.setPen(QPen(QColor(colours.muted), 1.2))
    painter.drawPolyline(polygon(inner.pixels(*result.curve.T)))
    dot(painter, inner.point(*result.dot), own, 4)

    def caption(text: str, x: float, y: float, size: int, strong: bool, colour: str) -> None:
        painter.setFont(at.font(size, strong))
        painter.setPen(QColor(colour))
        half = painter.fontMetrics().horizontalAdvance(text) / 2 + 2
        painter.drawText(QRectF(min(x, at.width - half) - half, y - px(10), 2 * half, px(20)), CENTRE, text)

    caption(result.sign, at.node, at.middle, 15 if len(result.sign) == 1 else 10, False, colours.text)
    named = box.bottom() + px(34) <= at.height  # in a low picture, the output takes the name's place
    if named:
        caption(result.function, box.center().x(), box.bottom() + px(10), 11, False, colours.muted)
    caption(result.z, at.node + px(34), max(box.top() - px(12), px(8)), 13, True, colours.text)
    if box.bottom() + px(20) <= at.height:
        caption(result.a, box.center().x(), box.bottom() + px(27 if named else 12), 13, True, colours.text)
    else:
        caption(result.a, box.right() + px(70), at.middle, 13, True, colours.text)
