"""Markers, the heat map's colours, and its colour bar."""

from functools import cache, partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPixmap

from nnplayground.data.dataset import Floats
from nnplayground.explain.input_space.boundary import Field, upsampled_classes
from nnplayground.ui.charts.painting import LEFT, RIGHT, Swatch, polygon, render_pixmap
from nnplayground.ui.style import theme

TINT = 0.42  # the strongest colour behind classes, so that their points stand out
TRAINING, VALIDATION, TEST = range(3)
# Each of the theme's markers as a polygon: its corners' distances from the centre, clockwise, and the first
# one's angle from straight up.
OUTLINES: dict[str, tuple[tuple[float, ...], float]] = {
    "o": ((1.0,) * 32, 0),
    "s": ((1.25,) * 4, 45),
    "t1": ((1.4,) * 3, 0),
    "d": ((1.35, 1.05) * 2, 0),
    "p": ((1.15,) * 5, 0),
    "star": ((1.45, 0.7) * 5, 0),
    "t": ((1.4,) * 3, 180),
    "h": ((1.1,) * 6, 0),
    "+": ((1.25, 0.6, 1.25) * 4, 15),
    "x": ((1.25, 0.6, 1.25) * 4, 60),
}


@cache
def _corners(shape: int) -> Floats:
    """The corners of that class's marker with a radius of 1, as (corners, 2)."""
    distances, turn = OUTLINES[theme.CLASS_MARKERS[shape]]
    angles = np.radians(turn + np.linspace(0, 360, len(distances), endpoint=False))
    return np.asarray((np.array(distances) * [np.sin(angles), -np.cos(angles)]).T)


def draw_marker(painter: QPainter, at: QPointF, size: float, shape: int, colour: QColor, part: int) -> None:
    """Draws a class's marker: solid for training, hollow for test, hollow with a dot for validation."""
    card = QColor(theme.colours().card)
    corners = _corners(shape % len(theme.CLASS_MARKERS)) * (size / 2 * (1 if part == TRAINING else 0.9))
    painter.setPen(QPen(card, 0.7) if part == TRAINING else QPen(colour, 1.3))
    painter.setBrush(colour if part == TRAINING else card)
    painter.drawPolygon(polygon(corners).translated(at))
    if part == VALIDATION:
        painter.drawPoint(at)


def draw_value_marker(painter: QPainter, at: QPointF, size: float, value: float, part: int) -> None:
    """Draws a marker in the value's colour, with the part's outline. A good fit makes the fill vanish."""
    colours = theme.colours()
    outline = theme.translucent(colours.text, 0.3 if part == TRAINING else 0.9)
    painter.setPen(QPen(outline, 1, Qt.PenStyle.DotLine if part == VALIDATION else Qt.PenStyle.SolidLine))
    painter.setBrush(colours.signed(value))
    painter.drawEllipse(at, size / 2, size / 2)


def draw_mistake(painter: QPainter, at: QPointF, size: float, count: int = 1) -> None:
    """Draws a cross, as in the truth table. Many are fainter, or untrained data would clot."""
    opacity, reach = min(max(40 / max(count, 1), 0.3), 0.9), size / 2
    painter.setPen(QPen(theme.translucent(theme.colours().text, opacity), max(size / 9, 1)))
    for arm in (QPointF(reach, reach), QPointF(reach, -reach)):
        painter.drawLine(at - arm, at + arm)


def sprite(side: int, ratio: float, draw: Swatch) -> QPixmap:
    return render_pixmap(QSize(side, side), ratio, lambda painter: draw(painter, QPointF(side / 2, side / 2)))


def class_swatch(index: int, size: float = 9) -> Swatch:
    colour = theme.colours().of_class(index)
    return partial(draw_marker, size=theme.px(size), shape=index, colour=colour, part=TRAINING)


def class_image(field: Field, sharp: bool) -> QImage:
    """The leading class's colour, the stronger the further it leads."""
    assert field.scores is not None
    colours, count = theme.colours(), field.values.shape[-1]
    sharp |= bool(((field.values == 0) | (field.values == 1)).all())  # a step's output is rounded already
    paper = _channels(colours.zero)
    inks = TINT * (np.array([_channels(each) for each in colours.classes]) - paper)
    inks = inks[np.arange(count) % len(inks)]
    if sharp:
        return theme.image_of(_packed(paper + inks)[upsampled_classes(field.scores)[::-1]])
    if count == 2:  # paper where the network is undecided
        lead = np.clip(field.values[::-1, :, 1] - field.values[::-1, :, 0], -1, 1)
        steps = np.linspace(-1, 1, 255)[:, None]
        shades = _packed(paper + np.abs(steps) * np.where(steps < 0, inks[0], inks[1]))
        return theme.image_of(shades.take((127.5 + 127 * lead).astype(np.intp), mode="clip"))
    chances = field.values[::-1].clip(0, 1)
    shares = chances * chances / np.maximum(chances @ np.ones(count), 1)[..., None]
    return theme.image_of(_packed(paper + shares @ inks))


def _channels(colour: str) -> Floats:
    parsed = QColor(colour)
    return np.array([parsed.red(), parsed.green(), parsed.blue()], np.float32)


def _packed(rgb: Floats) -> NDArray[np.uint32]:
    channels = rgb.clip(0, 255).astype(np.uint32)
    return np.asarray(
        0xFF000000 | channels[..., 0] << 16 | channels[..., 1] << 8 | channels[..., 2], np.uint32
    )


def draw_scale(painter: QPainter, box: QRectF, ends: tuple[str, str]) -> None:
    """Draws the colour bar between the names of its ends."""
    painter.setFont(theme.font(11))
    painter.setPen(theme.colours().muted)
    metrics = painter.fontMetrics()
    low, high = (
        metrics.elidedText(each, Qt.TextElideMode.ElideRight, int(box.width() * 0.4)) for each in ends
    )
    left, right = metrics.horizontalAdvance(low) + 5, metrics.horizontalAdvance(high) + 5
    painter.drawText(box, LEFT | Qt.TextFlag.TextSingleLine, low)
    painter.drawText(box, RIGHT | Qt.TextFlag.TextSingleLine, high)
    bar = QRectF(box.left() + left, box.center().y() - 4, box.width() - left - right, 8)
    painter.drawImage(bar, theme.colours().heat_image(np.linspace(-1, 1, 64)[None]))


def stamp(painter: QPainter, swatch: Swatch, pixels: Floats, size: float, ratio: float | None) -> None:
    """Draws the swatch at each known place. Given the pixel ratio it copies a sprite, which is quicker."""
    pixels = pixels[~np.isnan(pixels).any(axis=1)]
    if ratio is None:
        for x, y in pixels.tolist():
            swatch(painter, QPointF(x, y))
    elif len(pixels):
        half = round(0.65 * size + 3)
        picture = sprite(2 * half, ratio, swatch)
        for x, y in np.rint(pixels - half).astype(int).tolist():
            painter.drawPixmap(x, y, picture)
