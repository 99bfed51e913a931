"""A text's thumbnail."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from nnplayground.data.dataset import Dataset
from nnplayground.ui.charts.painting import LEFT
from nnplayground.ui.inputs.tiles import SIDE
from nnplayground.ui.style import theme

LINES, LETTERS = 3, 12


def paint_text(painter: QPainter, dataset: Dataset) -> None:
    """Paints the beginnings of a few lines or passages."""
    corpus, font = dataset.require_windows().corpus, theme.font(strong=True)
    font.setPixelSize(10)
    painter.setFont(font)
    painter.setPen(theme.colours().input)
    for line in range(LINES):
        start = int(corpus.bounds[(2 * line + 1) * len(corpus.bounds) // (2 * LINES + 1)])
        text = corpus.text(start, start + LETTERS).strip().partition("\n")[0]
        while painter.fontMetrics().horizontalAdvance(text) > SIDE - 4:
            text = text[:-1]
        painter.drawText(QRectF(3, 6 + 13 * line, SIDE - 3, 13), LEFT, text)
