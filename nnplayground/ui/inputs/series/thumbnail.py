"""A series' thumbnail."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen

from nnplayground.data.dataset import Dataset
from nnplayground.ui.charts.painting import polygon
from nnplayground.ui.inputs.series.window import series_in
from nnplayground.ui.inputs.tiles import SIDE, min_max_scaled
from nnplayground.ui.style import theme

MOST_VALUES = 48


def paint_series(painter: QPainter, dataset: Dataset) -> None:
    """Paints the latest values as a line."""
    heights = min_max_scaled(series_in(dataset)[1][-MOST_VALUES:])
    points = np.column_stack([np.linspace(6, SIDE - 6, len(heights)), SIDE - 10 - heights * (SIDE - 20)])
    painter.setPen(QPen(QColor(theme.colours().input), 2.5, j=Qt.PenJoinStyle.RoundJoin))
    painter.drawPolyline(polygon(points))
