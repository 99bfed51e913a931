"""A table's thumbnail."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from nnplayground.data.dataset import Dataset
from nnplayground.ui.inputs.tiles import answer_colours, min_max_scaled, random_rows
from nnplayground.ui.style import theme


def paint_rows(painter: QPainter, dataset: Dataset) -> None:
    """Paints a few rows, shaded by their values, with the answer in colour at the end of each."""
    inputs, targets = random_rows(dataset, 6)
    shares = min_max_scaled(inputs[:, :5])
    width = 30 / shares.shape[1]
    for line, colour in enumerate(answer_colours(dataset, targets)):
        for place, share in enumerate(shares[line]):
            shade = theme.translucent(theme.colours().muted, 0.12 + 0.5 * share)
            painter.fillRect(QRectF(6 + place * width, 6 + 7 * line, width - 1, 5), shade)
        painter.fillRect(QRectF(38, 6 + 7 * line, 8, 5), colour)
