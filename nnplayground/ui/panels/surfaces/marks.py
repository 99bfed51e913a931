"""What all pictures of the Surfaces panel are drawn with: lines, data points and the current input."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from nnplayground.data.dataset import Floats
from nnplayground.explain.notation.numbers import show
from nnplayground.explain.surfaces.neurons import PlottedRows
from nnplayground.ui.charts.box import write_at
from nnplayground.ui.charts.frame import FAR
from nnplayground.ui.charts.marks import TRAINING, draw_marker, draw_value_marker, sprite
from nnplayground.ui.charts.painting import polygon
from nnplayground.ui.style import theme

SHORTEST_LINE = 0.01  # pixels; in a PDF a line of no length is an empty path, which readers complain of
VALUE_COLOURS = 8  # on either side of the mean, for the points of a regression


def draw_lines(painter: QPainter, lines: Floats, colour: QColor) -> None:
    """Draws polylines, given as (lines, nodes, 2) in pixels."""
    painter.setPen(colour)
    lines = lines.clip(-FAR, FAR)
    for line in lines[np.ptp(lines, axis=1).max(axis=1) > SHORTEST_LINE]:
        painter.drawPolyline(polygon(line))


def draw_rows(
    painter: QPainter, rows: PlottedRows, pixels: Floats, size: float, opacities: Floats | None = None
) -> None:
    """Draws data points: classes by colour and shape, numbers on the diverging scale around their mean."""
    if not len(pixels):
        return
    colours, ratio = theme.colours(), painter.device().devicePixelRatioF()
    if rows.classes:
        kinds = rows.answers.astype(np.intp)
    else:
        offsets = rows.answers - rows.answers.mean()
        kinds = np.rint(VALUE_COLOURS * offsets / (np.abs(offsets).max() or 1)).astype(np.intp)
    sprites = {
        kind: _sprite(
            colours, kind, bool(rows.classes), round(size * (1.8 if rows.are_corners else 1), 1), ratio
        )
        for kind in set(kinds.tolist())
    }
    corners = pixels - next(iter(sprites.values())).width() / ratio / 2
    opacities = np.ones(len(pixels)) if opacities is None else opacities
    for opacity in np.unique(opacities):
        painter.setOpacity(opacity)
        chosen = opacities == opacity
        for (x, y), kind in zip(corners[chosen].tolist(), kinds[chosen].tolist(), strict=True):
            painter.drawImage(QPointF(x, y), sprites[kind])
    painter.setOpacity(1)


def draw_input(
    painter: QPainter, at: Floats, foot: Floats | None, size: float, rows: PlottedRows, value: float | None
) -> None:
    """Marks the current input with a ring, and its value if given.

    `size` is that of the data points. Around a gate's corner, the ring lets its marker show.
    """
    colours, centre = theme.colours(), QPointF(*at)
    radius = size * (1.45 if rows.are_corners else 0.75)
    if foot is not None and np.abs(at - foot).max() > SHORTEST_LINE:
        painter.setPen(QPen(theme.translucent(colours.text, 0.55), 1, Qt.PenStyle.DotLine))
        painter.drawLine(QPointF(*foot), centre)
    painter.setPen(QPen(QColor(colours.text), 1.5 if radius > 3 else 1))
    painter.setBrush(Qt.BrushStyle.NoBrush if rows.are_corners else QColor(colours.card))
    painter.drawEllipse(centre, radius, radius)
    if value is not None:
        text, height = show(value), theme.px(17)
        width = theme.px(7 * len(text) + 10)
        tag = QRectF(centre.x() - width / 2, centre.y() - radius - height - 3, width, height)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.translucent(colours.card, 0.85))
        painter.drawRoundedRect(tag, 4, 4)
        painter.setPen(colours.text)
        write_at(painter, text, centre.x(), tag.center().y(), 12, strong=True)


@lru_cache(maxsize=256)
def _sprite(colours: theme.Theme, kind: int, is_class: bool, size: float, ratio: float) -> QImage:
    def draw(painter: QPainter, at: QPointF) -> None:
        if is_class:
            draw_marker(painter, at, size, kind, colours.of_class(kind), TRAINING)
        else:
            draw_value_marker(painter, at, size, kind / VALUE_COLOURS, TRAINING)

    return sprite(round(1.2 * size) + 3, ratio, draw).toImage()
