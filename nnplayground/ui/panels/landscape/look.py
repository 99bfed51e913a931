"""The colours and marks that the landscape's pictures share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from nnplayground.data.dataset import Floats
from nnplayground.explain.landscape.race import RACERS
from nnplayground.ui.charts.painting import dot, draw_curve
from nnplayground.ui.style import theme

# From the lowest loss to the highest. Neither red nor blue, which mean a sign; lighter is lower.
GROUND = {"light": ("#fffbe8", "#e4e0d2", "#9b9ea8"), "dark": ("#857e5c", "#4b4c4b", "#272c36")}
CONTOUR = {"light": "#87857d", "dark": "#9c9886"}
LANE = 2.5  # pixels
RACER_COLOURS = {
    "light": ("#7a4a21", "#7c3aed", "#2f8a1f", "#d6249f"),
    "dark": ("#f0c79a", "#b79cff", "#9be05a", "#ff8adf"),
}


@dataclass(frozen=True, eq=False)
class Trail:
    places: Floats
    colour: str


def racer_colour(name: str) -> str:
    return RACER_COLOURS[theme.colours().name][RACERS.index(name)]


def ground_pixels(depths: Floats) -> NDArray[np.uint32]:
    return _ground_scale(theme.colours().name).take((255 * depths).astype(np.intp), mode="clip")


@cache
def _ground_scale(name: str) -> NDArray[np.uint32]:
    stops = np.array([QColor(each).getRgb() for each in GROUND[name]])
    red, green, blue = (np.interp(range(256), (0, 100, 255), stops[:, c]).astype(np.uint32) for c in range(3))
    return np.asarray(0xFF000000 | red << 16 | green << 8 | blue, np.uint32)


def draw_ball(painter: QPainter, at: QPointF, radius: float) -> None:
    dot(painter, at, theme.colours().card, radius + 1.5)
    dot(painter, at, theme.colours().text, radius)


def draw_trails(
    painter: QPainter, trails: list[Trail], to_pixels: Callable[[Floats], Floats], radius: float
) -> None:
    """Draws the racers' trails.

    Racers often share a path, so each has a lane, and a head smaller than the one beneath it.
    """
    lines = [to_pixels(trail.places) for trail in trails]
    for lane, (trail, pixels) in enumerate(zip(trails, lines, strict=True)):
        draw_curve(painter, pixels + np.array([0, LANE * (lane % 2 - 0.5)]), trail.colour)
    for lane, (trail, pixels) in enumerate(zip(trails, lines, strict=True)):
        dot(painter, QPointF(*pixels[-1]), trail.colour, radius * (1.3 - lane / 4))


def draw_arrow(painter: QPainter, line: QLineF, colour: str) -> None:
    if line.length() < 2:
        return
    painter.setPen(QPen(QColor(colour), theme.px(2), c=Qt.PenCapStyle.RoundCap))
    painter.drawLine(line)
    for turn in (150, -150):
        painter.drawLine(
            QLineF.fromPolar(min(theme.px(8), line.length()), line.angle() + turn).translated(line.p2())
        )
