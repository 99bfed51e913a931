"""A data set's thumbnail: its first four pictures."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from nnplayground.data.dataset import Dataset
from nnplayground.ui.charts.pictures import draw_picture


def paint_pictures(painter: QPainter, dataset: Dataset) -> None:
    for index, pixels in enumerate(dataset.inputs[:4]):
        box = QRectF(6 + 22 * (index % 2), 6 + 22 * (index // 2), 18, 18)
        draw_picture(painter, box, dataset.schema.picture, pixels)
