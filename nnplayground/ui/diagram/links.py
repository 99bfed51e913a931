"""Which links are drawn, and drawing them."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from nnplayground.engine.arrays import Array, Flags, Indices
from nnplayground.engine.layers import Connection, Dense
from nnplayground.engine.network import Network
from nnplayground.explain.selection import Spot
from nnplayground.ui import theme
from nnplayground.ui.diagram.layout import Column, Layout

LINK_BUDGET = 520  # for the whole diagram; beyond it each connection shows only its strongest
WIDE_BUDGET = 130  # more links than this are hairlines: a wider pen costs five times as much
SHADES = 7
FAINTEST = 0.16


@dataclass(frozen=True, eq=False)
class Bundle:
    """The lines that one connection, or one layer's biases, could show."""

    layer: int
    lines: Array  # (lines, 4): x and y of the source, then of the target
    parameters: Indices  # (lines, weights behind each): a line between maps stands for a whole kernel


@dataclass(frozen=True, eq=False)
class Links:
    """The lines of one frame."""

    lines: Array
    values: Array
    parameters: Indices  # each line's strongest
    layers: Indices
    places: Indices  # each line's number, counted through all bundles

    def where(self, chosen: Flags) -> "Links":
        return Links(*(array[chosen] for array in vars(self).values()))

    def nearest(self, point: QPointF, reach: float) -> int | None:
        if not len(self.lines):
            return None
        start, along = self.lines[:, :2], self.lines[:, 2:] - self.lines[:, :2]
        offset = np.array([point.x(), point.y()]) - start
        share = ((offset * along).sum(axis=1) / np.maximum(np.square(along).sum(axis=1), 1e-9)).clip(0, 1)
        distance = np.linalg.norm(offset - share[:, None] * along, axis=1)
        return int(distance.argmin()) if distance.min() <= reach else None

    def crossed_by(self, cut: QLineF) -> Flags:
        def side(start: Array, end: Array, point: Array) -> Array:
            along, to = end - start, point - start
            return np.asarray(along[..., 0] * to[..., 1] - along[..., 1] * to[..., 0])

        a, b = self.lines[:, :2], self.lines[:, 2:]
        c, d = np.array([[cut.x1(), cut.y1()], [cut.x2(), cut.y2()]])
        return np.asarray((side(a, b, c) * side(a, b, d) < 0) & (side(c, d, a) * side(c, d, b) < 0))


def _pairs(sources: Array, targets: Array) -> Array:
    return np.hstack([np.tile(sources, (len(targets), 1)), np.repeat(targets, len(sources), axis=0)])


def _edge(column: Column, direction: int) -> Array:
    return np.column_stack([np.full(len(column.ys), column.x + direction * column.node / 2), column.ys])


def _ends(column: Column, units: Indices, direction: int) -> Array:
    """Links meet a neuron at its side, and a map at the unit itself."""
    return np.asarray(np.add(column.points(units), (direction * column.node / 2 * (column.side == 1), 0)))


def bundles_of(network: Network, layout: Layout) -> list[Bundle]:
    found = []
    for source, target in pairwise(layout.columns):
        connection = network.architecture.incoming[target.layer][0]
        if connection.weight_count:
            found.append(_weight_bundle(network, connection, source, target))
        if (bias := source.bias_rect()) is not None and network.layers[target.layer].biases:
            span = network.architecture.bias_spans[target.layer]
            places = np.arange(span.start, span.stop).reshape(-1, target.channels)[:, target.shown].T
            start = np.array([[bias.right(), bias.center().y()]])
            found.append(Bundle(target.layer, _pairs(start, _edge(target, -1)), places))
    return found


def _weight_bundle(network: Network, connection: Connection, source: Column, target: Column) -> Bundle:
    start = network.architecture.weight_spans[connection].start
    if isinstance(connection, Dense):
        units = source.shown_units()
        places = start + np.array(target.shown)[:, None] * connection.fan_in + units
        return Bundle(target.layer, _pairs(_ends(source, units, 1), _edge(target, -1)), places.reshape(-1, 1))
    positions, _, taps, _ = grid = connection.weight_grid
    channel_out, channel_in, position, tap = np.ix_(target.shown, source.shown, range(positions), range(taps))
    places = start + np.ravel_multi_index((position, channel_out, tap, channel_in), grid)
    return Bundle(
        target.layer, _pairs(_edge(source, 1), _edge(target, -1)), places.reshape(-1, positions * taps)
    )


def strongest(bundles: list[Bundle], vector: Array, budget: int = LINK_BUDGET) -> Links:
    """`vector` is laid out like the parameters: the weights themselves, or their gradient."""
    most = _fair_share([len(bundle.lines) for bundle in bundles], budget)
    parts, passed = [], 0
    for bundle in bundles:
        places, parameters = np.arange(len(bundle.lines)), bundle.parameters[:, 0]
        if bundle.parameters.shape[1] > 1:
            parameters = bundle.parameters[places, np.abs(vector[bundle.parameters]).argmax(axis=1)]
        if len(places) > most:
            count = min(most, budget // 6)  # the strongest are all dark, so fewer make a calmer picture
            places = np.argpartition(-np.abs(vector[parameters]), count)[:count]
        parts.append(
            (bundle.lines[places], parameters[places], np.full(len(places), bundle.layer), places + passed)
        )
        passed += len(bundle.lines)
    lines, parameters, layers, places = (np.concatenate(each) for each in zip(*parts, strict=True))
    return Links(lines, vector[parameters], parameters, layers, places)


def _fair_share(sizes: list[int], budget: int) -> int:
    """The most lines for one bundle, once the small bundles have had all of theirs."""
    for done, size in enumerate(sorted(sizes)):
        share = budget // (len(sizes) - done)
        if size > share:
            return max(share, 8)
        budget -= size
    return max(sizes)


def parameters_behind(bundles: list[Bundle], places: Indices) -> Indices:
    ends = np.cumsum([len(bundle.lines) for bundle in bundles])
    found = [
        bundle.parameters[places[(places >= end - len(bundle.lines)) & (places < end)] - end].ravel()
        for bundle, end in zip(bundles, ends, strict=True)
    ]
    return np.concatenate(found)


def links_into(network: Network, layout: Layout, neuron: Spot, vector: Array) -> Links:
    """Every link into one unit whose source is shown, skip connections and the bias included."""
    unit, target = np.array([neuron.unit or 0]), layout.columns[neuron.layer]
    starts: list[Array] = [np.empty((0, 2))]
    indices = [unit[:0]]
    if target.shows(unit)[0]:
        for connection in network.architecture.incoming[neuron.layer]:
            if connection.weight_count:
                sources, column = connection.sources(int(unit[0])), layout.columns[connection.source]
                shown = column.shows(sources)
                starts.append(_ends(column, sources[shown], 1))
                indices.append(network.weight_indices(connection, int(unit[0]))[shown])
        bias, node = (
            network.bias_index(neuron.layer, int(unit[0])),
            layout.columns[neuron.layer - 1].bias_rect(),
        )
        if bias is not None and node is not None:
            starts.append(np.array([[node.right(), node.center().y()]]))
            indices.append(np.array([bias]))
    parameters = np.concatenate(indices)
    lines = _pairs(np.vstack(starts), _ends(target, unit, -1)) if len(parameters) else np.empty((0, 4))
    layers = np.full(len(parameters), neuron.layer)
    return Links(lines, vector[parameters], parameters, layers, np.full(len(parameters), -1))


def full_strength(values: Array) -> float:
    """The round number, 1, 2 or 5 times a power of ten, that gets the scale's strongest colour."""
    sizes = np.abs(values)
    rank = int(0.9 * len(sizes))
    typical = max(float(np.partition(sizes, rank)[rank]), 0.05)
    power = 10.0 ** math.floor(math.log10(typical))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= 0.85 * typical)


def paint_links(
    painter: QPainter, lines: Array, strengths: Array, fade: float = 1.0, wide: int = WIDE_BUDGET
) -> None:
    """Strengths run from −1 to 1. There is one call per shade, and the weakest are drawn first."""
    order = np.argsort(np.abs(strengths))
    shades = np.ceil(np.abs(strengths[order]).clip(0, 1) * SHADES).astype(int) * np.sign(
        strengths[order]
    ).astype(int)
    groups: dict[int, list[QLineF]] = {}
    for shade, line in zip(shades.tolist(), as_lines(lines[order]), strict=True):
        groups.setdefault(shade, []).append(line)
    colours = theme.colours()
    for shade, group in groups.items():
        size = abs(shade) / SHADES
        colour = colours.signed(math.copysign(fade * (FAINTEST + (1 - FAINTEST) * size), shade))
        width = 0.8 + size * min(2.6, 2.6 * 30 / len(lines)) if len(lines) <= wide else 0.0
        painter.setPen(QPen(colour if shade else QColor(colours.line), width, c=Qt.PenCapStyle.FlatCap))
        painter.drawLines(group)


def as_lines(lines: Array) -> list[QLineF]:
    return [QLineF(*line) for line in lines.tolist()]
