"""Which links are drawn, and where."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Flags, Indices, largest
from nnplayground.engine.inference import Trace
from nnplayground.engine.layers import Connection
from nnplayground.engine.network import Network
from nnplayground.explain.inside.selection import BIAS, Spot
from nnplayground.ui.diagram.layout import BIAS_SIZE, Layout

LINK_BUDGET = 520  # for the whole diagram; a connection with more than its share shows a selection
SELECTED, SELECTED_BIASES = 48, 4  # links in such a selection
ACTIVE_TARGETS = 10  # signals are followed into this many of a layer's most active nodes
MOST_INTO_ONE = 160
CANDIDATES = 8192  # links into one node; of more, an evenly spread share is looked through


@dataclass(frozen=True, eq=False)
class Links:
    """Drawn links, with one entry for each in every array."""

    lines: Array  # (links, 4): x and y of the source, then of the target
    parameters: Indices
    layers: Indices
    targets: Indices
    origins: Indices  # the sources' layers
    sources: Indices  # units, or BIAS

    @staticmethod
    def joined(parts: "list[Links]") -> "Links":
        if not parts:
            return Links(np.empty((0, 4)), *np.empty((5, 0), np.intp))
        return Links(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def where(self, chosen: Flags | Indices) -> "Links":
        return Links(*(array[chosen] for array in vars(self).values()))

    def spot(self, place: int) -> Spot:
        source = int(self.origins[place]), int(self.sources[place])
        return Spot(int(self.layers[place]), int(self.targets[place]), source)

    def inputs(self, plan: Architecture, trace: Trace) -> Array:
        """What each link's weight multiplies."""
        starts = np.cumsum([0, *(a.shape[1] for a in trace.a)])
        found = np.hstack(trace.a)[0].take(starts[self.origins] + self.sources, mode="clip")
        for each in plan.connections:
            if each.input_letter:
                own = (self.layers == each.target) & (self.origins == each.source)
                found[own] = each.link_inputs(trace.a[each.source][0]).take(self.sources[own], mode="clip")
        return np.where(self.sources == BIAS, 1.0, found)

    def nearest(self, point: QPointF, reach: float) -> int | None:
        if not len(self.lines):
            return None
        start, along = self.lines[:, :2], self.lines[:, 2:] - self.lines[:, :2]
        offset = np.array([point.x(), point.y()]) - start
        share = ((offset * along).sum(axis=1) / np.maximum(np.square(along).sum(axis=1), 1e-9)).clip(0, 1)
        distance = np.linalg.norm(offset - share[:, None] * along, axis=1)
        return int(distance.argmin()) if distance.min() <= reach else None


def choose_links(
    network: Network, layout: Layout, vector: Array, signals: Trace | None, budget: int
) -> Links:
    """Chooses the links to draw, within the budget.

    `vector` is laid out like the parameters: the weights, or their gradient. With `signals`, a selection
    follows the input through the most active nodes; without, it is spread evenly over the layer.
    """
    mains = (network.architecture.incoming[each.layer][0] for each in layout.node_columns if each.layer)
    connections = [each for each in mains if each.weight_count]
    sizes = [each.target_shape.channels * each.fan_in // each.taps for each in connections]
    share, parts = _fair_share(sizes, budget), []
    for connection, size in zip(connections, sizes, strict=True):
        source, target = layout.columns[connection.source], layout.columns[connection.target]
        whole = size <= (share if signals is None else SELECTED) and not (target.folded or source.folded)
        count = size if whole else min(share, SELECTED)
        units, interest = _targets(network, connection.target, signals, None if whole else count)
        parts.append(_strongest(network, layout, connection, vector, signals, units, interest, count))
        if signals is not None and not whole:
            units = units[interest > 0.1][:SELECTED_BIASES]
        elif target.folded:
            units = units[:: -(-len(units) // SELECTED_BIASES)]
        parts.append(_bias_links(network, layout, connection.target, units))
    return Links.joined(parts)


def _fair_share(sizes: list[int], budget: int) -> int:
    """The most lines for one connection, once the small ones have had all of theirs."""
    for done, size in enumerate(sorted(sizes)):
        share = budget // (len(sizes) - done)
        if size > share:
            return max(share, 8)
        budget -= size
    return max(sizes, default=0)


def _finite(values: Array) -> Array:
    """The values made finite. Checking first is several times quicker, and each frame does every layer."""
    return values if np.isfinite(values).all() else np.nan_to_num(values)


def _targets(network: Network, layer: int, signals: Trace | None, most: int | None) -> tuple[Indices, Array]:
    """The units whose links may be drawn, and how much each matters. Of a map, its middle or its peak."""
    shape = network.architecture.shapes[layer]
    channels = shape.channels
    if signals is None:
        nodes = np.linspace(0, channels - 1, min(most or channels, channels)).round().astype(np.intp)
        return shape.middle_unit + nodes, np.ones(len(nodes))
    activity = _finite(signals.a[layer][0]).reshape(-1, channels)
    if layer < network.architecture.output:
        activity = np.abs(activity)
    else:  # a strong "no" is not the answer
        activity = activity - activity.min() * (channels > 1)
    peaks = np.abs(activity).max(axis=0)
    nodes = np.arange(channels) if most is None else largest(peaks, ACTIVE_TARGETS)
    return activity[:, nodes].argmax(axis=0) * channels + nodes, peaks[nodes] / (peaks.max() or 1) + 0.003


def _strongest(
    network: Network,
    layout: Layout,
    connection: Connection,
    vector: Array,
    signals: Trace | None,
    units: Indices,
    interest: Array,
    count: int,
) -> Links:
    step = -(-connection.fan_in // CANDIDATES) if connection.taps == 1 else 1
    sources = connection.sources(units[:, None])[:, ::step]
    parameters = network.weight_indices(connection, units[:, None], step)
    scores = np.abs(vector[parameters])
    if signals is None:  # the largest are often all of one sign, which would give a false picture
        favoured = (vector[parameters] < 0) == np.arange(len(units))[:, None] % 2
        scores = scores * np.where(favoured, 1, 0.4 if len(units) > 1 else 1)
    else:
        inputs = connection.link_inputs(signals.a[connection.source][0])
        is_image = not connection.source and connection.source_shape.is_map
        scores = scores * np.abs(inputs[sources] - inputs.min() * is_image)  # ink rather than paper
    scores = np.where(sources < 0, -1, _finite(scores))
    if connection.taps > 1:  # the strongest stands for the whole kernel
        shape = len(units), connection.taps, -1
        tap = scores.reshape(shape).argmax(axis=1, keepdims=True)
        sources, parameters, scores = (
            np.take_along_axis(each.reshape(shape), tap, 1)[:, 0] for each in (sources, parameters, scores)
        )
    rows, places = np.divmod(np.arange(scores.size), scores.shape[1])
    if count < connection.target_shape.channels * scores.shape[1]:
        each = min(-(-count // len(units)) if signals is None else count // 2, scores.shape[1])
        places = np.argpartition(-scores, each - 1, axis=1)[:, :each].ravel()
        rows = np.arange(len(units)).repeat(each)
        ranks = scores[rows, places] * interest[rows]
        best = np.argsort(-ranks, kind="stable")[:count]
        best = best if signals is None else best[ranks[best] >= 0.05 * ranks.max()]
        rows, places = rows[best], places[best]
    return _weight_links(layout, connection, parameters[rows, places], units[rows], sources[rows, places])


def _source_heights(layout: Layout, connection: Connection, units: Indices) -> Array:
    column = layout.columns[connection.source]
    return (
        column.heights(units % column.channels)
        if connection.window and not layout.architecture.letters
        else column.unit_heights(units)
    )


def _weight_links(
    layout: Layout, connection: Connection, parameters: Indices, targets: Indices, sources: Indices
) -> Links:
    source, target = layout.columns[connection.source], layout.columns[connection.target]
    starts, ends = _source_heights(layout, connection, sources), target.heights(targets % target.channels)
    lines = layout.lines(target.layer, source.x + source.half, starts, ends)
    layers, origins = np.full(len(targets), target.layer), np.full(len(targets), source.layer)
    return Links(lines, parameters, layers, targets, origins, sources).where(sources >= 0)


def _bias_links(network: Network, layout: Layout, layer: int, units: Indices) -> Links:
    column = layout.columns[layer]
    node = column.bias_rect()
    units = units if node is not None and network.layers[layer].biases else units[:0]
    x, y = (0.0, 0.0) if node is None else (node.center().x(), node.center().y())
    lines = layout.lines(layer, x, np.full(len(units), y), column.heights(units % column.channels))
    along = lines[:, 2:] - lines[:, :2]  # they begin at the node's rim
    lines[:, :2] += along * (BIAS_SIZE / 2 / np.linalg.norm(along, axis=1, keepdims=True).clip(BIAS_SIZE))
    parameters = np.array([network.bias_index(layer, unit) for unit in units.tolist()], np.intp)
    layers = np.full(len(units), layer)
    return Links(lines, parameters, layers, units, layers - 1, np.full(len(units), BIAS))


def links_into(network: Network, layout: Layout, spot: Spot) -> Links:
    """The links into one unit, skip connections and the bias included; for a link's spot, that link alone."""
    unit, only = spot.unit or 0, spot.parameter(network)
    parts = [_bias_links(network, layout, spot.layer, np.array([unit]))]
    for connection in network.architecture.incoming[spot.layer]:
        if connection.weight_count:
            sources, parameters = connection.sources(unit), network.weight_indices(connection, unit)
            if only is not None:
                sources, parameters = sources[parameters == only], parameters[parameters == only]
            elif len(sources) > CANDIDATES:
                kept = np.sort(largest(np.abs(network.parameters[parameters]), MOST_INTO_ONE))
                sources, parameters = sources[kept], parameters[kept]
            parts.append(_weight_links(layout, connection, parameters, np.full(len(sources), unit), sources))
    found = Links.joined(parts)
    return found if only is None else found.where(found.parameters == only)


def plain_lines(layout: Layout, layer: int) -> Array:
    """The lines into a layer whose links have no weights: one into each node, from the nearest before it."""
    source, target = layout.columns[layer - 1 : layer + 1]
    nodes = np.arange(target.channels)
    starts = source.heights(nodes * source.channels // target.channels)
    if source.is_map and layout.architecture.letters:  # pooling gathers from all rows
        starts = source.ys[nodes * len(source.ys) // target.channels]
    return layout.lines(layer, source.x + source.half, starts, target.heights(nodes))


def line_of(network: Network, layout: Layout, link: Spot) -> QLineF | None:
    """The line of one link. In a grid or a map it runs to the very unit."""
    if link.source is None or link.parameter(network) is None:
        return None
    if not len(lines := links_into(network, layout, link).lines):
        return None
    points = [QPointF(*lines[0, :2].tolist()), QPointF(*lines[0, 2:].tolist())]
    for end, (layer, unit) in enumerate((link.source, (link.layer, link.unit or 0))):
        column = layout.columns[layer]
        if unit >= 0 and (column.folded or column.is_map):
            points[end] = column.unit_box(unit).center()
    return QLineF(points[0], points[1])


def crosses(lines: Array, cut: QLineF) -> Flags:
    def side(start: Array, end: Array, point: Array) -> Array:
        along, to = end - start, point - start
        return np.asarray(along[..., 0] * to[..., 1] - along[..., 1] * to[..., 0])

    a, b = lines[..., :2], lines[..., 2:]
    c, d = np.array([[cut.x1(), cut.y1()], [cut.x2(), cut.y2()]])
    return np.asarray((side(a, b, c) * side(a, b, d) < 0) & (side(c, d, a) * side(c, d, b) < 0))


def weights_crossed(layout: Layout, cut: QLineF) -> Indices:
    """The parameters of all links between neighbouring layers that a line crosses, drawn or not."""
    found = [np.empty(0, np.intp)]
    for connection, span in layout.architecture.weight_spans.items():
        if connection.skips or not 0 < span.stop <= layout.architecture.weight_count:
            continue
        source, target = layout.columns[connection.source], layout.columns[connection.target]
        if target not in layout.node_columns:
            continue
        _, maps, _, per_position = connection.weight_grid
        reads = np.arange(source.channels if connection.window else connection.fan_in)
        starts, of_source = np.unique(_source_heights(layout, connection, reads), return_inverse=True)
        ends, of_target = np.unique(target.heights(np.arange(maps)), return_inverse=True)
        hit = crosses(layout.lines(target.layer, source.x + source.half, starts, ends[:, None]), cut)
        if hit.any():  # a row of a grid shares one line
            hit = hit[np.ix_(of_target, of_source)]
            hit = hit if per_position == source.channels else hit.diagonal()  # each reads its own map alone
            hit = hit.reshape(1, maps, -1, per_position)
            found.append(span.start + np.flatnonzero(np.broadcast_to(hit, connection.weight_grid)))
    return np.concatenate(found)
