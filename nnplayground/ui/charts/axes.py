"""Axes painted directly. A live chart redrawn this way costs a fraction of a pyqtgraph plot."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget
from shiboken6 import VoidPtr

from nnplayground.data.dataset import Floats
from nnplayground.explain.numbers import show
from nnplayground.ui import theme
from nnplayground.ui.theme import px

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
TINY, HUGE = 1e-12, 1e300
LINE_WIDTH = 1.6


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


def linear_scale(
    low: float, high: float, steps: int = 4, text: Callable[[float], str] | None = None
) -> Scale:
    """Widened to round numbers, with about that many steps between ticks."""
    low, high = max(low, -HUGE), min(high, HUGE)
    span = high - low if high - low > TINY * abs(high) + 1 / HUGE else abs(high) or 1.0
    power = 10.0 ** math.floor(math.log10(span / steps))
    step = power * next(size for size in (1, 2, 2.5, 5, 10, 20) if size * power >= 0.999 * span / steps)
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    digits = 2 + len(str(max(abs(first), abs(last))))
    ticks = ((n * step, text(n * step) if text else show(n * step, digits)) for n in range(first, last + 1))
    return Scale(first * step, last * step, tuple(ticks))


def logarithmic_scale(low: float, high: float, steps: int = 4) -> Scale:
    first = math.floor(math.log10(min(max(low, TINY), HUGE)))
    last = max(math.ceil(math.log10(min(max(high, TINY), HUGE))), first + 1)
    powers = range(last, first - 1, -math.ceil((last - first) / steps))
    return Scale(10.0**first, 10.0**last, tuple((10.0**n, show(10.0**n)) for n in powers), np.log)


def write(
    painter: QPainter, box: QRectF, text: str, colour: str | QColor, align: Qt.AlignmentFlag = LEFT
) -> None:
    """One line in the painter's font, shortened to fit."""
    painter.setPen(QColor(colour))
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()) + 1)
    painter.drawText(box, align | Qt.TextFlag.TextDontClip | Qt.TextFlag.TextSingleLine, fitted)


def dot(painter: QPainter, at: QPointF, colour: str | QColor, radius: float = 3) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawEllipse(at, radius * px(10) / 10, radius * px(10) / 10)


def thin_pen(colour: str | QColor, dashed: bool = False) -> QPen:
    return QPen(QColor(colour), 1, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)


class Axes:
    """Takes its ticks' room and its names' room out of `box`; `area` is what is left for the data."""

    def __init__(self, painter: QPainter, box: QRectF, x: Scale, y: Scale) -> None:
        self._painter, self._box, self.x, self.y = painter, box, x, y
        painter.setFont(theme.font(10))
        widest = max((painter.fontMetrics().horizontalAdvance(text) for _, text in y.ticks), default=0)
        self.area = QRectF(box.adjusted(max(widest, px(24)) + px(6), px(22), -px(8), -px(17)).toRect())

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
        painter, points = self._painter, np.column_stack([self.across(xs), self.up(ys)])
        if len(points) < 2:
            return
        polygon = QPolygonF()
        polygon.resize(len(points))
        memory: Any = VoidPtr(polygon.data(), points.nbytes, True)  # type: ignore[call-arg, arg-type]
        np.frombuffer(memory)[:] = points.ravel()  # far quicker than a QPointF for each
        if painter.paintEngine().type() != QPaintEngine.Type.Raster:
            painter.setPen(QPen(QColor(colour), LINE_WIDTH if bold else 1))
            painter.drawPolyline(polygon)
            return
        # Hairlines side by side look like one wide line, and are drawn many times faster.
        painter.setPen(QPen(QColor(colour), 0))
        shifts = ((-0.3, -0.3), (0.3, 0.3), (0.3, -0.3)) if bold else ((0, 0),)
        for across, down in shifts:
            painter.drawPolyline(polygon.translated(across, down))

    def level(self, y: float, colour: str | QColor) -> None:
        """A dashed line right across."""
        height = round(float(self.up(y))) + 0.5
        self._painter.setPen(thin_pen(colour, dashed=True))
        self._painter.drawLine(QPointF(self.area.left(), height), QPointF(self.area.right(), height))


class Picture(QWidget):
    """A painted view that is offered for export, and shows a frame when the keyboard is on it."""

    def __init__(self, name: str, object_name: str) -> None:
        super().__init__()
        self.setObjectName(object_name)
        self.setAccessibleName(name)
        self.setProperty("picture", name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(px(80), px(48))
        self.empty_text = ""

    def paint(self, painter: QPainter, box: QRectF) -> None:
        raise NotImplementedError

    @property
    def has_keyboard(self) -> bool:
        return self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)

    def say(self, painter: QPainter, box: QRectF, text: str) -> None:
        """What to do, where there is nothing to show yet."""
        painter.setFont(theme.font(12))
        painter.setPen(QColor(theme.colours().muted))
        painter.drawText(box.adjusted(px(8), 0, -px(8), 0), CENTRE | Qt.TextFlag.TextWordWrap, text)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint(painter, QRectF(self.rect()))
            if self.has_keyboard:
                painter.setPen(thin_pen(theme.colours().accent))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
