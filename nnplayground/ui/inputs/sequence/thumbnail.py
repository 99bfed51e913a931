"""The thumbnail of a set of sequences."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from nnplayground.data.dataset import Dataset
from nnplayground.ui.charts.painting import CENTRE
from nnplayground.ui.inputs.tiles import random_rows
from nnplayground.ui.style import theme

LINES, LETTERS, PITCH = 3, 5, 9


def paint_sequences(painter: QPainter, dataset: Dataset) -> None:
    """Paints the beginnings of a few sequences."""
    font = theme.font(strong=True)
    font.setPixelSize(10)
    painter.setFont(font)
    painter.setPen(theme.colours().input)
    for line, row in enumerate(random_rows(dataset, LINES)[0]):
        for place, letter in enumerate(dataset.schema.sequence.text_of(row[:LETTERS])):
            painter.drawText(QRectF(2 + PITCH * place, 6 + 13 * line, PITCH + 3, 13), CENTRE, letter)
