"""Recognising an activation or a normalisation by its values, however many nodes it is spelt with."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from nnplayground.engine.activations import HIDDEN_ACTIVATIONS, activation_for
from nnplayground.interchange.onnx_import.graph import Graph, Node, Tensor, ancestors

ARITHMETIC = {"Add", "Sub", "Mul", "Div", "Neg", "Sum"}
ELEMENTWISE = ARITHMETIC | {
    *("Relu", "LeakyRelu", "PRelu", "Sigmoid", "Tanh", "Gelu", "Sin", "Erf", "Erfc", "Exp", "Pow", "Sqrt"),
    *("Reciprocal", "Max", "Min", "Clip", "Sign", "Greater", "GreaterOrEqual", "Less", "Where", "Cast"),
}
MOST_NODES = 20  # of one function
# Far points tell a ReLU from one that is capped.
_GRID = np.array([0, 1, -1, *np.linspace(-4, 4, 20), -1e-3, 1e-3, -7, 7, -1000, 1000])


class Curve(NamedTuple):
    """Nodes that together give scale · g(z) + shift."""

    nodes: list[Node]
    settings: dict[str, Any]  # of a layer with that g
    scale: Tensor
    shift: Tensor


class Norm(NamedTuple):
    """Nodes that together give gains · (a − μ) / √(σ² + ε) + biases."""

    nodes: list[Node]
    epsilon: float
    gains: Tensor
    biases: Tensor


def find_curve(graph: Graph, first: Node, root: str, rank: int) -> Curve | None:
    """The longest activation that starts with that node, and reads only `root` and constants."""
    several = len(graph.readers[root]) > 1
    if first.op_type not in ELEMENTWISE or (first.op_type in ARITHMETIC and not several):
        return None
    found = None
    for nodes, values in _closed_runs(graph, first, root, _GRID.reshape(-1, *[1] * rank), ELEMENTWISE):
        # What only scales a finished activation is left to be folded like any other scale.
        reads_more = found is None or _reads(nodes)[root] > _reads(found.nodes)[root]
        if reads_more and (match := _match(values)):
            found = Curve(nodes, *match)
            if not several:
                break
    return found


def find_norm(graph: Graph, first: Node, root: str, shape: tuple[int, ...]) -> Norm | None:
    """The layer normalisation along the last axis of `root` that starts with that mean."""
    if first.op_type != "ReduceMean" or len(graph.readers[root]) < 2 or len(shape) < 2:
        return None
    # The row of zeros shows the biases, and the small rows show ε.
    rows = np.random.default_rng(0).normal(1, 1, (4, shape[-1])) * [[0], [1], [1e-2], [1e-4]]
    probe = rows.reshape(4, *[1] * (len(shape) - 2), -1)
    for nodes, values in _closed_runs(graph, first, root, probe, {*ELEMENTWISE, "ReduceMean"}):
        added = (graph.constants.get(name) for each in nodes if each.op_type == "Add" for name in each.input)
        epsilon = next((each.item() for each in added if each is not None and each.size == 1), 0)
        if epsilon > 0 and values.shape == probe.shape:
            table = values.reshape(rows.shape)
            own = (rows - rows.mean(1, keepdims=True)) / np.sqrt(rows.var(1, keepdims=True) + epsilon)
            gains = ((table[1] - table[0]) / own[1]).round(9)
            if np.allclose(gains * own + table[0], table, 1e-6):
                return Norm(nodes, epsilon, gains, table[0])
    return None


def _closed_runs(
    graph: Graph, first: Node, root: str, probe: Tensor, operators: Collection[str]
) -> Iterator[tuple[list[Node], Tensor]]:
    """Runs of nodes from `first` of which only the last is read by others, with its values for the probe."""
    values, run = {root: probe}, []
    for node in graph.nodes[graph.nodes.index(first) :]:
        known = all(name in values or name in graph.constants or not name for name in node.input)
        if node.op_type not in operators or not known or values.keys().isdisjoint(node.input):
            continue
        inputs = [values.get(name, graph.constants.get(name)) for name in node.input]
        values[node.output[0]] = graph.evaluate_within_limits(node, inputs)
        run.append(node)
        nodes = ancestors(run, node.output)
        reads = _reads(nodes)
        is_closed = all(reads[each.output[0]] == len(graph.readers[each.output[0]]) for each in nodes[:-1])
        if nodes[0] is first and is_closed:
            yield nodes, values[node.output[0]]
        if len(run) == MOST_NODES:
            return


def _reads(nodes: list[Node]) -> Counter[str]:
    return Counter(name for each in nodes for name in each.input)


def _match(values: Tensor) -> tuple[dict[str, Any], Tensor, Tensor] | None:
    """The activation that has those values on the grid, give or take each unit's scale and shift."""
    table = values.reshape(len(_GRID), -1).astype(np.float64)
    if not np.isfinite(table).all():
        return None
    zero, above, below = table[:3, np.ptp(table, axis=0).argmax()]
    slope = float(f"{(zero - below) / (above - zero):.6g}") if above != zero else 0
    choices: list[dict[str, Any]] = [{"activation": name} for name in HIDDEN_ACTIVATIONS if name != "linear"]
    choices += [{"activation": "gelu", "exact": True}, {"activation": "step", "on_at_zero": True}]
    choices += [{"activation": "leaky-relu", "leak": slope}] * (0 < slope < 1)
    for settings in choices:
        own = activation_for(**settings)(_GRID)[:, None]
        scale = ((table[1] - table[2]) / (own[1] - own[2])).round(12)
        shift = (table[0] - scale * own[0]).round(12)
        if (np.abs(scale * own + shift - table) <= 5e-6 * np.abs(scale) * (1 + np.abs(own)) + 1e-11).all():
            scale[np.abs(scale - 1) < 5e-6], shift[np.abs(shift) < 1e-7] = 1, 0
            return settings, scale.reshape(values.shape[1:]), shift.reshape(values.shape[1:])
    return None
