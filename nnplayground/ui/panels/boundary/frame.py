"""A plot's rectangle and axes: from the user's units to pixels, and back."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from nnplayground.data.dataset import Floats
from nnplayground.explain.numbers import show
from nnplayground.ui import theme
from nnplayground.ui.charts.axes import CENTRE, RIGHT, write

Range = tuple[float, float]
FAR = 10_000  # pixels; Qt is slow with coordinates far off the widget


def round_up(size: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(max(size, 1e-300)))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= size * (1 - 1e-9))


def ticks(ends: Range, most: float) -> dict[float, str]:
    low, high = ends
    step = round_up((high - low) / max(most, 2))
    digits = max(3, 1 + math.ceil(math.log10(max(abs(low), abs(high), step) / step)))
    return {
        n * step: show(n * step, digits) for n in range(math.ceil(low / step), math.floor(high / step) + 1)
    }


@dataclass(frozen=True)
class Frame:
    """x runs to the right and y up."""

    box: QRectF
    x: Range
    y: Range

    def pixels(self, x: ArrayLike, y: ArrayLike) -> Floats:
        box, (left, right), (low, high) = self.box, self.x, self.y
        across = box.left() + box.width() * ((np.asarray(x) - left) / (right - left))
        down = box.bottom() - box.height() * ((np.asarray(y) - low) / (high - low))
        return np.stack([across, down], axis=-1).clip(-FAR, FAR)

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(*self.pixels(x, y))

    def place(self, pixel: QPointF) -> tuple[float, float]:
        """The nearest place inside the frame."""
        box = self.box
        return (
            float(np.interp(pixel.x(), (box.left(), box.right()), self.x)),
            float(np.interp(pixel.y(), (box.top(), box.bottom()), self.y[::-1])),
        )

    def draw_x_axis(self, painter: QPainter, name: str, whole: bool = False) -> None:
        box, line = self.box, theme.px(13)
        _use(painter, 10)
        widest = max(map(painter.fontMetrics().horizontalAdvance, ticks(self.x, 10).values()), default=0)
        spacing = max(theme.px(44), widest + theme.GRID)
        for value, text in ticks(self.x, 2 if whole else box.width() / spacing).items():
            x = self.point(value, self.y[0]).x()
            painter.drawText(QRectF(x - 50, box.bottom() + 2, 100, line), CENTRE, text)
        _use(painter, 11)
        _name(painter, QRectF(box.left(), box.bottom() + line, box.width(), line + 2), name)

    def draw_y_axis(self, painter: QPainter, name: str, left: float, whole: bool = False) -> None:
        """The name stands at `left`."""
        box, line = self.box, theme.px(13)
        _use(painter, 10)
        for value, text in ticks(self.y, 2 if whole else box.height() / theme.px(44)).items():
            y = min(max(self.point(self.x[0], value).y(), box.top() + 4), box.bottom() - 4)
            painter.drawText(QRectF(box.left() - 104, y - line / 2, 100, line), RIGHT, text)
        _use(painter, 11)
        painter.save()
        painter.translate(left, box.bottom())
        painter.rotate(-90)
        _name(painter, QRectF(0, -1, box.height(), line + 2), name)
        painter.restore()


def _use(painter: QPainter, size: int) -> None:
    painter.setFont(theme.font(size))
    painter.setPen(QColor(theme.colours().muted))


def _name(painter: QPainter, box: QRectF, name: str) -> None:
    write(painter, box, name, theme.colours().muted, CENTRE)
