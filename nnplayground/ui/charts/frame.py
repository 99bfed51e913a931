"""A plot's rectangle and axes: from the user's units to pixels, and back."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from nnplayground.data.dataset import Floats
from nnplayground.ui import theme
from nnplayground.ui.charts.axes import Range, ticks
from nnplayground.ui.charts.painting import CENTRE, RIGHT, write, write_upright

FAR = 10_000  # pixels; Qt is slow with coordinates far off the widget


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
        _use_tick_font(painter)
        widest = max(map(painter.fontMetrics().horizontalAdvance, ticks(self.x, 10).values()), default=0)
        spacing = max(theme.px(44), widest + theme.GRID)
        for value, text in ticks(self.x, 2 if whole else box.width() / spacing).items():
            x = self.point(value, self.y[0]).x()
            painter.drawText(QRectF(x - 50, box.bottom() + 2, 100, line), CENTRE, text)
        painter.setFont(theme.font(11))
        under = QRectF(box.left(), box.bottom() + line, box.width(), line + 2)
        write(painter, under, name, theme.colours().muted, CENTRE)

    def draw_y_axis(self, painter: QPainter, name: str, left: float, whole: bool = False) -> None:
        """The name stands at `left`."""
        box, line = self.box, theme.px(13)
        _use_tick_font(painter)
        for value, text in ticks(self.y, 2 if whole else box.height() / theme.px(44)).items():
            y = min(max(self.point(self.x[0], value).y(), box.top() + 4), box.bottom() - 4)
            painter.drawText(QRectF(box.left() - 104, y - line / 2, 100, line), RIGHT, text)
        painter.setFont(theme.font(11))
        write_upright(
            painter, QRectF(left - 1, box.top(), line + 2, box.height()), name, theme.colours().muted
        )


def _use_tick_font(painter: QPainter) -> None:
    painter.setFont(theme.font(10))
    painter.setPen(theme.colours().muted)
