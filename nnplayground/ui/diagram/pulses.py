"""What moves along the links: the signal's comets, the error's arrows, and the beads of training."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from nnplayground.engine.arrays import Array, largest
from nnplayground.engine.inference import Trace
from nnplayground.explain.inside.selection import BIAS, Spot
from nnplayground.ui.diagram.attention_lines import focus_curves
from nnplayground.ui.diagram.decorations import skip_path
from nnplayground.ui.diagram.links import Links, links_into, plain_lines
from nnplayground.ui.diagram.scene import DiagramScene
from nnplayground.ui.diagram.strips import LetterLayout, Strip
from nnplayground.ui.style import theme

PULSES_INTO_A_LAYER, ATTENTION_PULSES = 14, 5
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
    """Pulses along the drawn links that carry most: weight × activation."""
    weights = scene.now.network.parameters
    return _strongest(
        scene, lambda some: weights[some.parameters] * some.inputs(scene.layout.architecture, trace), trace.a
    )


def error_pulses(scene: DiagramScene, errors: list[Array], reach: float) -> list[Pulse]:
    """Pulses along the drawn links that carry most of δ back: weight × δ. They shrink as it fades."""
    weights, starts = scene.now.network.parameters, np.cumsum([0, *(each.size for each in errors)])
    every = np.hstack([each.ravel() for each in errors])

    def carry(some: Links) -> Array:
        own = weights[some.parameters]
        # The error goes no further than the first layer's weights, so there their size does not matter.
        factors = np.where(some.origins == 0, own != 0, own) * (some.sources != BIAS)
        return np.asarray(factors * every[starts[some.layers] + some.targets])

    shares = [min(math.sqrt(float(np.abs(each).max()) / (reach or 1)), 1) for each in errors]
    found = _strongest(scene, carry, errors)
    return [replace(pulse, strength=abs(pulse.strength) * shares[pulse.target]) for pulse in found]


def _strongest(scene: DiagramScene, carry: Callable[[Links], Array], values: list[Array]) -> list[Pulse]:
    """The pulses along the links that carry most. Those without weights carry their layer's `values`."""
    layout, network, drawn, found = scene.layout, scene.now.network, scene.links, []
    carried = carry(drawn)
    for source, target in pairwise(layout.columns):
        layer = target.layer
        main, *skips = network.architecture.incoming[layer]
        if isinstance(layout, LetterLayout) and isinstance(target, Strip):
            found += _along_the_letter(scene, layout, target, values[layer])
            continue
        if main.weight_count:
            lines, strengths = drawn.lines[drawn.layers == layer], carried[drawn.layers == layer]
        else:
            lines, strengths = plain_lines(layout, layer), peaks(values[layer], target.channels)
        ways = [
            (_straight(lines[place]), source.layer, float(strengths[place]))
            for place in largest(np.abs(strengths), PULSES_INTO_A_LAYER)[::-1]
        ]
        for skip in skips:
            # Its one arc stands for its links into the layer's most active unit.
            into = links_into(network, layout, Spot(layer, int(np.abs(values[layer]).argmax())))
            own = carry(into.where(into.origins == skip.source)) if skip.weight_count else values[layer]
            ways.append((skip_path(layout, skip), skip.source, peaks(own, 1).item()))
        most = max((abs(strength) for *_, strength in ways), default=0)
        found += [
            Pulse(path, origin, layer, strength / most)
            for path, origin, strength in ways
            if abs(strength) > WEAKEST * most
        ]
    return found


def _along_the_letter(scene: DiagramScene, layout: LetterLayout, strip: Strip, values: Array) -> list[Pulse]:
    """Pulses into the row in focus: along its lane, or along its strongest attention."""
    layer, row = strip.layer, scene.row_in_focus(strip)
    if row is None or row >= len(strip.ys):
        return []
    if strip in layout.attending:
        curves = focus_curves(scene, layout, strip)[:ATTENTION_PULSES]
        return [Pulse(curve, layer - 1, layer, weight) for curve, _, weight in curves]
    gap, y = layout.gap_before(layer), strip.ys[row]
    sign = np.sign(peaks(values.reshape(-1, strip.channels)[row], 1).item())
    return [Pulse(_straight(np.array([gap.left(), y, gap.right(), y])), layer - 1, layer, 0.6 * float(sign))]


def _straight(line: Array) -> QPainterPath:
    path = QPainterPath(QPointF(*line[:2].tolist()))
    path.lineTo(QPointF(*line[2:].tolist()))
    return path


def peaks(values: Array, channels: int) -> Array:
    """Each map's value that is furthest from 0."""
    maps = np.nan_to_num(values).reshape(-1, channels)
    return np.asarray(maps[np.abs(maps).argmax(axis=0), np.arange(channels)])


def paint_pulses(painter: QPainter, pulses: list[Pulse], front: float, backward: bool = False) -> None:
    """Paints the pulses.

    `front` is where the heads are, counted in layers. Going `backward` they are arrows of the error.
    """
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
    """Paints a bead on each of the strongest links, in its colour. `phase` counts its trips."""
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
