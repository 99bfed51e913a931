"""Small pictures of data sets, drawn from their real rows."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap

from nnplayground.data.builtin import digits
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.dataset import Dataset
from nnplayground.data.specs import drawing_schema
from nnplayground.ui.charts.painting import render_pixmap
from nnplayground.ui.inputs.registry import paint_thumbnail
from nnplayground.ui.inputs.tiles import SIDE
from nnplayground.ui.style import theme

# Archive parts for the sets that are too large to load for a picture.
STORED_DIGITS = {"digits": ("pen_test", "mnist_test_shared"), "mnist": ("mnist_test_shared",)}


def builtin_thumbnail(name: str, ratio: float) -> QPixmap:
    if name == "usps":  # its rows are not here until it is asked for
        return icon_thumbnail("email-outline", ratio)
    return thumbnail(_stored_digits(name) if name in STORED_DIGITS else load_builtin(name), ratio)


def thumbnail(dataset: Dataset, ratio: float) -> QPixmap:
    if not len(dataset):
        return icon_thumbnail("brush", ratio)
    return _tile(ratio, lambda painter: paint_thumbnail(painter, dataset))


def icon_thumbnail(name: str, ratio: float) -> QPixmap:
    return _tile(ratio, lambda painter: theme.icon(name).paint(painter, 13, 13, SIDE - 26, SIDE - 26))


def _tile(ratio: float, draw: Callable[[QPainter], object]) -> QPixmap:
    side = theme.px(SIDE)

    def on_tile(painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.scale(side / SIDE, side / SIDE)
        painter.setPen(theme.colours().line)
        painter.setBrush(QColor(theme.colours().field))
        painter.drawRoundedRect(QRectF(0.5, 0.5, SIDE - 1, SIDE - 1), 6, 6)
        painter.setPen(Qt.PenStyle.NoPen)
        draw(painter)

    return render_pixmap(QSize(side, side), ratio, on_tile)


@cache
def _stored_digits(name: str) -> Dataset:
    parts = STORED_DIGITS[name]
    source = files("nnplayground.resources") / "data" / digits.ARCHIVE
    with source.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        greys = np.concatenate([archive[f"{part}_images"][: 4 // len(parts)] for part in parts])
    return Dataset(name, drawing_schema(), greys / (digits.FULL_INK / 2) - 1, np.zeros(len(greys)))
