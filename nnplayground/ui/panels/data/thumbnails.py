"""Small pictures of data sets, drawn from their real rows."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap

from nnplayground.data.builtin import digits
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.dataset import Dataset, Floats
from nnplayground.data.specs import drawing_schema
from nnplayground.ui import theme
from nnplayground.ui.charts.marks import digit_image
from nnplayground.ui.charts.painting import painted

SIDE = 52
MOST_POINTS = 400
# Archive parts for the sets that are too large to load for a picture.
STORED_DIGITS = {"digits": ("pen_test", "mnist_test_shared"), "mnist": ("mnist_test_shared",)}


def builtin_thumbnail(name: str, ratio: float) -> QPixmap:
    if name == "usps":  # its rows are not here until it is asked for
        return icon_thumbnail("email-outline", ratio)
    return thumbnail(_stored_digits(name) if name in STORED_DIGITS else load_builtin(name), ratio)


def thumbnail(dataset: Dataset, ratio: float) -> QPixmap:
    if not len(dataset):
        return icon_thumbnail("brush", ratio)
    draw = {"points": _points, "gate": _gate, "image": _images, "table": _table}[dataset.schema.kind]
    return _tile(ratio, lambda painter: draw(painter, dataset))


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

    return painted(QSize(side, side), ratio, on_tile)


@cache
def _stored_digits(name: str) -> Dataset:
    parts = STORED_DIGITS[name]
    source = files("nnplayground.resources") / "data" / digits.ARCHIVE
    with source.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        greys = np.concatenate([archive[f"{part}_images"][: 4 // len(parts)] for part in parts])
    return Dataset(name, drawing_schema(), greys / (digits.FULL_INK / 2) - 1, np.zeros(len(greys)))


def _spread_rows(dataset: Dataset, count: int) -> tuple[Floats, Floats]:
    rows = np.random.default_rng(0).choice(len(dataset), min(count, len(dataset)), replace=False)
    return dataset.inputs[rows], dataset.targets[rows, 0]


def _shares(values: Floats) -> Floats:
    """Each column stretched to 0…1."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    with np.errstate(all="ignore"):
        shares: Floats = np.nan_to_num((values - low) / (high - low), nan=0.5)
    return shares


def _answer_colours(dataset: Dataset, targets: Floats) -> list[QColor]:
    colours = theme.colours()
    if dataset.schema.classes:
        return [colours.of_class(int(target)) for target in targets]
    return [colours.signed(3 * share - 1.5) for share in _shares(targets)]


def _points(painter: QPainter, dataset: Dataset) -> None:
    inputs, targets = _spread_rows(dataset, MOST_POINTS)
    places = _shares(np.column_stack([inputs, targets])[:, :2]) * (SIDE - 10) + 5
    plain = inputs.shape[1] == 1 and not dataset.schema.classes
    radius = 1.1 if dataset.schema.classes or plain else 1.7
    for (x, y), colour in zip(places.tolist(), _answer_colours(dataset, targets), strict=True):
        painter.setBrush(QColor(theme.colours().muted) if plain else colour)
        painter.drawEllipse(QPointF(x, SIDE - y), radius, radius)


def _gate(painter: QPainter, dataset: Dataset) -> None:
    for (x, y), target in zip(dataset.inputs.tolist(), dataset.labels.tolist(), strict=True):
        painter.setBrush(theme.colours().of_class(int(target)))
        corner = QRectF(10 + 20 * x, 30 - 20 * y, 12, 12)
        painter.drawRoundedRect(corner, *((2, 2) if target else (6, 6)))


def _images(painter: QPainter, dataset: Dataset) -> None:
    for index, pixels in enumerate(dataset.inputs[:4]):
        image = digit_image(pixels)
        painter.drawImage(QRectF(6 + 22 * (index % 2), 6 + 22 * (index // 2), 18, 18), image)


def _table(painter: QPainter, dataset: Dataset) -> None:
    """A few rows, shaded by their values, with the answer in colour at the end of each."""
    inputs, targets = _spread_rows(dataset, 6)
    shares = _shares(inputs[:, :5])
    width = 30 / shares.shape[1]
    for line, colour in enumerate(_answer_colours(dataset, targets)):
        for place, share in enumerate(shares[line]):
            shade = theme.translucent(theme.colours().muted, 0.12 + 0.5 * share)
            painter.fillRect(QRectF(6 + place * width, 6 + 7 * line, width - 1, 5), shade)
        painter.fillRect(QRectF(38, 6 + 7 * line, 8, 5), colour)
