"""What moves along the links: the signal's comets, the error's arrows, and the beads of training."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from nnplayground.engine.arrays import Array, largest
from nnplayground.engine.inference import Trace
from nnplayground.explain.selection import BIAS
from nnplayground.ui import theme
from nnplayground.ui.diagram.decorations import skip_path
from nnplayground.ui.diagram.layout import Layout
from nnplayground.ui.diagram.links import Links
from nnplayground.ui.diagram.scene import DiagramScene

PULSES_INTO_A_LAYER = 14
WEAKEST = 0.08  # of the strongest into a layer
TAIL = 0.45  # of the way from one layer to the next
LAG = 0.2  # the most by which one pulse trails another, so that they do not move as a wall
BEADS = 48
ROUND = Qt.PenCapStyle.RoundCap


@dataclass(frozen=True)
class Pulse:
    path: QPainterPath  # from left to right
    source: int  # layers
    target: int
    strength: float  # from −1 to 1


def signal_pulses(scene: DiagramScene, trace: Trace) -> list[Pulse]:
    """Along the drawn links that carry most: weight × activation."""
    drawn = scene.links
    carried = scene.now.network.parameters[drawn.parameters] * drawn.inputs(trace)
    return _strongest(scene.layout, drawn, carried, trace.a)


def error_pulses(scene: DiagramScene, errors: list[Array], reach: float) -> list[Pulse]:
    """Along the drawn links that carry most of δ back: weight × δ. They shrink as the error fades."""
    drawn, weights = scene.links, scene.now.network.parameters
    starts = np.cumsum([0, *(each.size for each in errors)])
    arriving = np.hstack([each.ravel() for each in errors])[starts[drawn.layers] + drawn.targets]
    # The error goes no further than the first layer's weights, so there their size does not matter.
    carried = np.where(drawn.origins == 0, 1, weights[drawn.parameters]) * arriving * (drawn.sources != BIAS)
    if scene.now.network.cut is not None:
        carried[scene.now.network.cut[drawn.parameters]] = 0
    shares = [math.sqrt(float(np.abs(each).max()) / (reach or 1)) for each in errors]
    return [
        Pulse(pulse.path, pulse.source, pulse.target, abs(pulse.strength) * min(shares[pulse.target], 1))
        for pulse in _strongest(scene.layout, drawn, carried, errors)
    ]


def _strongest(layout: Layout, drawn: Links, carried: Array, values: list[Array]) -> list[Pulse]:
    """Pooling and skips have no drawn weights, so their pulses go by the `values` of the layers."""
    found = []
    for source, target in pairwise(layout.columns):
        if layout.architecture.layers[target.layer].pools:
            tops, channels = peaks(values[target.layer], target.channels), np.arange(target.channels)
            ends = source.heights(channels), target.heights(channels)
            lines, strengths = layout.lines(target.layer, source.x + source.half, *ends), tops
        else:
            own = drawn.layers == target.layer
            lines, strengths = drawn.lines[own], np.nan_to_num(carried[own])
        sizes = np.abs(strengths)
        for place in largest(sizes, PULSES_INTO_A_LAYER)[::-1]:
            if sizes[place] > WEAKEST * sizes.max():
                path = QPainterPath(QPointF(*lines[place, :2].tolist()))
                path.lineTo(QPointF(*lines[place, 2:].tolist()))
                found.append(Pulse(path, source.layer, target.layer, float(strengths[place] / sizes.max())))
    for skip in layout.architecture.connections:
        if skip.skips and (peak := peaks(values[skip.source], 1).item()):
            found.append(Pulse(skip_path(layout, skip), skip.source, skip.target, math.copysign(1, peak)))
    return found


def peaks(values: Array, channels: int) -> Array:
    """Each map's value that is furthest from 0."""
    maps = np.nan_to_num(values).reshape(-1, channels)
    return np.asarray(maps[np.abs(maps).argmax(axis=0), np.arange(channels)])


def paint_pulses(painter: QPainter, pulses: list[Pulse], front: float, backward: bool = False) -> None:
    """`front` is where the heads are, counted in layers. Going `backward` they are arrows of the error."""
    colours = theme.colours()
    way = -1 if backward else 1
    for number, pulse in enumerate(pulses):
        own = front - way * LAG * (number * 0.618 % 1)
        head, tail = (
            (place - pulse.source) / (pulse.target - pulse.source) for place in (own, own - way * TAIL)
        )
        if max(head, tail) <= 0 or min(head, tail) >= 1:
            continue
        tip, end = (pulse.path.pointAtPercent(min(max(each, 0.0), 1.0)) for each in (head, tail))
        length, size = QLineF(tip, end).length(), abs(pulse.strength)
        if length < 1:
            continue
        back = (end - tip) / length
        across = QPointF(-back.y(), back.x())
        # It grows out of the node that it leaves, and shrinks into the one that it reaches.
        radius = (1.5 + 2.1 * size) * min(1.0, length / 14)
        colour = QColor(colours.error) if backward else colours.signed(math.copysign(1, pulse.strength))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.translucent(colour, 0.3 + 0.3 * size))
        neck = tip + back * min(2.4 * radius, length) if backward else tip
        painter.drawConvexPolygon([neck + across * radius * 0.7, end, neck - across * radius * 0.7])
        if backward:
            painter.setBrush(colour)
            base = tip + back * 3.4 * radius
            painter.drawPolygon([tip, base + across * 1.7 * radius, neck, base - across * 1.7 * radius])
        else:
            painter.setBrush(theme.translucent(colour, 0.16))
            painter.drawEllipse(tip, 2 * radius, 2 * radius)
            painter.setBrush(colour)
            painter.drawEllipse(tip, radius, radius)
            painter.setBrush(theme.translucent("white", 0.85))  # a spark, which shows on a link of its colour
            painter.drawEllipse(tip, 0.45 * radius, 0.45 * radius)


def paint_flow(painter: QPainter, scene: DiagramScene, phase: float) -> None:
    """A bead on each of the strongest links, in its colour. `phase` counts its trips."""
    for colour, starts, alongs, offsets in scene.keep("flow", lambda: _beads(scene)):
        x, y = starts + (offsets + phase) % 1 * alongs
        painter.setPen(QPen(colour, 4, c=ROUND))
        painter.drawPointsNp(x, y)


def _beads(scene: DiagramScene) -> list[tuple[QColor, Array, Array, Array]]:
    """For each sign: the colour, the links' starts and spans as (2, links), and where each bead begins."""
    drawn, strengths = scene.links, np.nan_to_num(scene.strengths(scene.links))
    count = max(BEADS // scene.layout.architecture.output, 2)
    by_layer = (
        np.flatnonzero((drawn.layers == layer) & (strengths != 0)) for layer in np.unique(drawn.layers)
    )
    chosen = np.concatenate(
        [drawn.layers[:0], *(own[largest(np.abs(strengths[own]), count)] for own in by_layer)]
    )
    found = []
    for sign in (-1, 1):
        if len(own := chosen[sign * strengths[chosen] > 0]):
            lines = drawn.lines[own].T.astype(np.float64, order="C")
            offsets = drawn.parameters[own] * 0.618  # a link keeps its bead when the others are chosen anew
            found.append(
                (
                    theme.translucent(theme.colours().signed(sign), 0.85),
                    lines[:2],
                    lines[2:] - lines[:2],
                    offsets,
                )
            )
    return found
