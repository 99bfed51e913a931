"""A square of numbers, each on its colour: a kernel, a patch or their products."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, qGray

from nnplayground.engine.arrays import Array
from nnplayground.explain.notation.numbers import fixed
from nnplayground.ui.charts.painting import CENTRE, write
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px

SMALLEST_CELL, MOST_NUMBERS = 16, 144  # past these, only colours can be read


def paint_numbers(painter: QPainter, box: QRectF, values: Array, image: QImage) -> None:
    """Paints a square of numbers on their image. Cells too small for a number show only its colour."""
    colours, size = theme.colours(), box.width() / len(values)
    if size < px(SMALLEST_CELL) or values.size > MOST_NUMBERS:
        painter.drawImage(box, image)
        painter.setPen(QPen(QColor(colours.border), 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(box)
        return
    painter.setFont(theme.font(min(max(size * 9 / px(40), 11), 16)))
    metrics = painter.fontMetrics()
    for row, column in np.ndindex(values.shape):
        value = float(values[row, column])
        cell, fill = (
            QRectF(box.x() + column * size, box.y() + row * size, size, size),
            image.pixelColor(column, row),
        )
        painter.setPen(QPen(QColor(colours.border), 1))
        painter.setBrush(fill)
        painter.drawRect(cell)
        usual = fixed(value, 3 if size >= px(48) else 2) if value else "0"
        texts = (
            usual,
            usual.replace("0", "", 1) if 0 < abs(value) < 0.99 else usual,
            fixed(value, 1),
        )
        text = next((each for each in texts if metrics.horizontalAdvance(each) <= size - 3), "")
        write(painter, cell, text, "white" if qGray(fill.rgb()) < 135 else "black", CENTRE)
