"""A plot's rectangle: from the user's units to pixels, and back."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF

from nnplayground.data.dataset import Floats
from nnplayground.ui.charts.axes import Range

FAR = 10_000  # pixels; Qt is slow with coordinates far off the widget


@dataclass(frozen=True)
class Frame:
    """A plot's rectangle and its ranges. x runs to the right and y up."""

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
