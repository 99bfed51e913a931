"""Axes painted directly. A live chart redrawn this way costs a fraction of a pyqtgraph plot."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from nnplayground.data.dataset import Floats
from nnplayground.explain.numbers import round_up, show
from nnplayground.ui import theme
from nnplayground.ui.charts.painting import CENTRE, RIGHT, draw_curve, thin_pen, write
from nnplayground.ui.theme import px

Range = tuple[float, float]
TINY, HUGE = 1e-12, 1e300


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]
    stretch: Callable[[Floats], Floats] = np.asarray  # equal steps in this get equal room

    def share(self, values: ArrayLike) -> Floats:
        """0 at the low end and 1 at the high end. What lies beyond rests on the edge."""
        low, high = self.stretch(np.array([self.low, self.high]))
        return np.asarray((self.stretch(np.clip(values, self.low, self.high)) - low) / (high - low))

    def between(self, shares: Range) -> "Scale":
        """That part of a linear scale, with ticks of its own."""
        low, high = np.interp(shares, (0, 1), (self.low, self.high)).tolist()
        return Scale(low, high, tuple(ticks((low, high), max(len(self.ticks), 5)).items()))


def ticks(ends: Range, most: float) -> dict[float, str]:
    """Round numbers between the ends, at most that many steps apart, with their texts."""
    low, high = ends
    step = round_up((high - low) / max(most, 2))
    digits = max(3, 1 + math.ceil(math.log10(max(abs(low), abs(high), step) / step)))
    return {
        n * step: show(n * step, digits) for n in range(math.ceil(low / step), math.floor(high / step) + 1)
    }


def linear_scale(
    low: float, high: float, steps: int = 4, text: Callable[[float], str] | None = None
) -> Scale:
    """Widened to round numbers, with about that many steps between ticks."""
    low, high = max(low, -HUGE), min(high, HUGE)
    span = high - low if high - low > TINY * abs(high) + 1 / HUGE else abs(high) or 1.0
    step = round_up(0.999 * span / steps, (1, 2, 2.5, 5))
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    digits = 2 + len(str(max(abs(first), abs(last))))
    marked = ((n * step, text(n * step) if text else show(n * step, digits)) for n in range(first, last + 1))
    return Scale(first * step, last * step, tuple(marked))


def logarithmic_scale(low: float, high: float, steps: int = 4) -> Scale:
    first = math.floor(math.log10(min(max(low, TINY), HUGE)))
    last = max(math.ceil(math.log10(min(max(high, TINY), HUGE))), first + 1)
    powers = range(last, first - 1, -math.ceil((last - first) / steps))
    return Scale(10.0**first, 10.0**last, tuple((10.0**n, show(10.0**n)) for n in powers), np.log)


class Axes:
    """Takes its ticks' room and its names' room out of `box`; `area` is what is left for the data."""

    def __init__(self, painter: QPainter, box: QRectF, x: Scale, y: Scale) -> None:
        self._painter, self._box, self.x, self.y = painter, box, x, y
        self.area = self.area_in(box, y)

    @staticmethod
    def area_in(box: QRectF, y: Scale) -> QRectF:
        metrics = QFontMetrics(theme.font(10))
        widest = max((metrics.horizontalAdvance(text) for _, text in y.ticks), default=0)
        return QRectF(box.adjusted(max(widest, px(24)) + px(6), px(22), -px(8), -px(17)).toRect())

    def across(self, values: ArrayLike) -> Floats:
        return self.area.left() + self.area.width() * self.x.share(values)

    def up(self, values: ArrayLike) -> Floats:
        return self.area.bottom() - self.area.height() * self.y.share(values)

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(float(self.across(x)), float(self.up(y)))

    def paint(self, x_name: str, y_name: str) -> None:
        """The y axis is named above the chart, and the x axis at the end of its ticks."""
        painter, area, box, colours = self._painter, self.area, self._box, theme.colours()
        painter.setFont(theme.font(11, strong=True))
        write(painter, QRectF(box.left(), box.top(), box.width(), px(14)), y_name, colours.text)
        painter.setFont(theme.font(10))
        heights = self.up([value for value, _ in self.y.ticks]).round().tolist()
        for y, (_, text) in zip(heights, self.y.ticks, strict=True):
            painter.fillRect(QRectF(area.left(), y, area.width(), 1), QColor(colours.line))
            beside = QRectF(box.left(), y - px(7), area.left() - box.left() - px(5), px(14))
            write(painter, beside, text, colours.muted, RIGHT)
        painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), QColor(colours.border))
        below = QRectF(area.left(), area.bottom() + px(3), box.right() - area.left(), px(14))
        write(painter, below, x_name, colours.text, RIGHT)
        metrics = painter.fontMetrics()
        end = box.right() - metrics.horizontalAdvance(x_name) - px(6)
        places = self.across([value for value, _ in self.x.ticks]).round().tolist()
        halves = [metrics.horizontalAdvance(text) / 2 + 2 for _, text in self.x.ticks]
        every = math.ceil(2 * max(halves) / max(places[1] - places[0], 1)) if len(places) > 1 else 1
        for index, (x, half, (_, text)) in enumerate(zip(places, halves, self.x.ticks, strict=True)):
            painter.fillRect(QRectF(x, area.bottom(), 1, px(3)), QColor(colours.border))
            if index % every == 0 and x + half < end:
                write(painter, QRectF(x - half, below.top(), 2 * half, px(14)), text, colours.muted, CENTRE)

    def line(self, xs: ArrayLike, ys: ArrayLike, colour: str | QColor, bold: bool = True) -> None:
        draw_curve(self._painter, np.column_stack([self.across(xs), self.up(ys)]), colour, bold)

    def level(self, y: float, colour: str | QColor) -> None:
        """A dashed line right across."""
        height = round(float(self.up(y))) + 0.5
        self._painter.setPen(thin_pen(colour, dashed=True))
        self._painter.drawLine(QPointF(self.area.left(), height), QPointF(self.area.right(), height))
