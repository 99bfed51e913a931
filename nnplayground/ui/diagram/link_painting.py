"""Painting links: their colour and width, and in a small network their arrowheads and numbers."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from nnplayground.engine.arrays import Array
from nnplayground.explain.notation.numbers import fixed, round_up, show
from nnplayground.ui.diagram.layout import centred
from nnplayground.ui.diagram.text import legible, width_of, write
from nnplayground.ui.style import theme

WIDE_BUDGET = 30  # only this many of the strongest get a wide pen, which costs five times a hairline
FEW, CROWD = 40, 200  # links; more than these are drawn finer, and paler
SHADES = 7
NUMBER_WIDTH, NUMBER_HEIGHT = 38, 15
NUMBER_PLACES = (0.5, 0.3, 0.7, 0.2, 0.4, 0.6, 0.8, 0.13)  # along the link, the best first


def full_strength(values: Array) -> float:
    """The round number, 1, 2, 3 or 5 times a power of ten, that gets the scale's strongest colour."""
    sizes = np.fmin(np.abs(values), 1e30)
    rank = int(0.9 * len(sizes))
    return (
        round_up(0.85 * max(float(np.partition(sizes, rank)[rank]), 0.05), (1, 2, 3, 5))
        if len(sizes)
        else 1.0
    )


def as_lines(lines: Array) -> list[QLineF]:
    return [QLineF(*line) for line in lines.tolist()]


def paint_links(
    painter: QPainter, lines: list[QLineF], strengths: Array, fade: float, wide: int, arrows: bool = False
) -> None:
    """Paints links by their strengths, from −1 to 1, in one call per shade and the weakest first."""
    sizes = np.fmin(np.abs(strengths), 1)
    shades = np.copysign(np.ceil(sizes * SHADES), strengths).astype(int)
    is_wide = np.zeros(len(lines), bool)
    is_wide[np.argsort(-np.abs(strengths))[:wide]] = True
    keys = 4 * np.abs(shades) + 2 * is_wide + (shades > 0)
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1)).tolist()
    ordered = [lines[place] for place in order.tolist()]
    colours, few, crowded = theme.colours(), len(lines) <= FEW, len(lines) > CROWD
    for start, stop in pairwise([*starts, len(lines)]):
        first = order[start]
        pen = _pen(colours, int(shades[first]), bool(is_wide[first]), fade, few, crowded)
        painter.setPen(pen)
        if arrows:
            _paint_arrows(painter, ordered[start:stop], pen.color(), 6 + 1.3 * pen.widthF())
        else:
            painter.drawLines(ordered[start:stop])


@lru_cache(256)
def _pen(colours: theme.Theme, shade: int, widened: bool, fade: float, few: bool, crowded: bool) -> QPen:
    faintest, hairline = (0.08, 0.55) if crowded else (0.3, 0.8)
    size = abs(shade) / SHADES
    depth = fade * (faintest + (1 - faintest) * size) * (1 if widened else hairline)
    unlit = QColor(colours.border if few else colours.line)
    colour = colours.signed(math.copysign(depth, shade)) if shade else unlit
    return QPen(colour, 1 + size * (2.4 if few else 0.7) if widened else 0.0, c=Qt.PenCapStyle.FlatCap)


def _paint_arrows(painter: QPainter, lines: list[QLineF], colour: QColor, head: float) -> None:
    backs = [(line.p1() - line.p2()) * (head / max(line.length(), 1)) for line in lines]
    painter.drawLines(
        [QLineF(line.p1(), line.p2() + back * 0.9) for line, back in zip(lines, backs, strict=True)]
    )
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    for line, back in zip(lines, backs, strict=True):
        tip, across = line.p2(), QPointF(-back.y(), back.x()) * 0.42
        painter.drawPolygon([tip, tip + back + across, tip + back - across])


def place_numbers(lines: Array) -> list[QRectF | None]:
    """For each link a place clear of other numbers, and if possible of other links. None if it has none."""
    along = np.array(NUMBER_PLACES)[:, None, None]
    points = (lines[:, :2] + along * (lines[:, 2:] - lines[:, :2])).transpose(1, 0, 2)
    x, y = points[..., :1], points[..., 1:]
    share = (x - lines[:, 0]) / np.maximum(lines[:, 2] - lines[:, 0], 1)
    passes = np.abs(lines[:, 1] + share * (lines[:, 3] - lines[:, 1]) - y) < NUMBER_HEIGHT
    crowds = (passes & (share >= 0) & (share <= 1)).sum(axis=2)
    found: list[QRectF | None] = []
    for places, crowd in zip(points, crowds, strict=True):
        best_first = places[crowd.argsort(kind="stable")].tolist()
        boxes = (centred(x, y, NUMBER_WIDTH, NUMBER_HEIGHT) for x, y in best_first)
        free = (box for box in boxes if not any(other and box.intersects(other) for other in found))
        found.append(next(free, None))
    return found


def number_text(value: float) -> str:
    """A number short enough for a link or a neuron, such as 20, −0.53 or 1.2."""
    return (
        show(value)
        if abs(value) >= 9.95
        else show(value, 2)
        if abs(value) >= 0.1
        else fixed(value, 2)
        if value
        else "0"
    )


def paint_numbers(painter: QPainter, boxes: list[QRectF | None], texts: list[str], ink: str) -> None:
    size = legible(painter, 12)
    for box, text in zip(boxes, texts, strict=True):
        if box is not None:
            plate = centred(
                box.center().x(), box.center().y(), width_of(text, size, True) + 6, max(box.height(), size)
            )
            painter.fillRect(plate, QColor(theme.colours().card))
            write(painter, plate, text, colour=ink, size=size, strong=True)
