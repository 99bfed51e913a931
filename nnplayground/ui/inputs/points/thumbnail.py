"""The thumbnails of points and of truth tables."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from nnplayground.data.dataset import Dataset
from nnplayground.ui.inputs.tiles import SIDE, answer_colours, min_max_scaled, random_rows
from nnplayground.ui.style import theme

MOST_POINTS = 400


def paint_points(painter: QPainter, dataset: Dataset) -> None:
    inputs, targets = random_rows(dataset, MOST_POINTS)
    places = min_max_scaled(np.column_stack([inputs, targets])[:, :2]) * (SIDE - 10) + 5
    plain = inputs.shape[1] == 1 and not dataset.schema.classes
    radius = 1.1 if dataset.schema.classes or plain else 1.7
    for (x, y), colour in zip(places.tolist(), answer_colours(dataset, targets), strict=True):
        painter.setBrush(QColor(theme.colours().muted) if plain else colour)
        painter.drawEllipse(QPointF(x, SIDE - y), radius, radius)


def paint_gate(painter: QPainter, dataset: Dataset) -> None:
    for (x, y), target in zip(dataset.inputs.tolist(), dataset.labels.tolist(), strict=True):
        painter.setBrush(theme.colours().of_class(int(target)))
        corner = QRectF(10 + 20 * x, 30 - 20 * y, 12, 12)
        painter.drawRoundedRect(corner, *((2, 2) if target else (6, 6)))
