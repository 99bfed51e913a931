"""Carrying what a network has learned into a changed architecture."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Flags
from nnplayground.engine.editing.least_squares import Signals, refit, start_near_identity
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.layers import Connection
from nnplayground.engine.network import Network

# Rows are few enough to keep an edit quick, and enough to pin the weights down.
FITTING_PRODUCTS = 400_000_000
MEAN_PRODUCTS = 100_000_000  # where nothing is refitted, and only means are needed
FITTING_ROWS = (200, 2000)
FITTING_VALUES = 20_000_000  # in one signal, so that a very wide layer does not fill the memory


def carry_over(
    old: Network, architecture: Architecture, rows: Array, old_rows: Array | None, seed: int
) -> Network:
    """A network of the new architecture that computes as nearly as it can what the old one did.

    `rows` are training inputs in random order, and `old_rows` the same samples as the old network
    takes them, or None where the data has changed and there is nothing to imitate.
    """
    only_sizes = [replace(layer, neurons=()) for layer in old.layers] == [
        replace(layer, neurons=()) for layer in architecture.layers
    ]
    products = MEAN_PRODUCTS if only_sizes else FITTING_PRODUCTS
    count = min(_fitting_rows(each, products) for each in (architecture, old.architecture))
    new = initial_network(architecture, seed)
    cut = np.zeros(architecture.size, bool)
    before = None if old_rows is None else Signals(old, old_rows[:count])
    shared = _unchanged_layers(old.architecture, architecture) if rows is old_rows else 0
    after = Signals(new, rows[:count], before, shared)
    with np.errstate(all="ignore"):
        for index, layer in enumerate(architecture.layers):
            if index == 0 or layer.pools:
                continue
            if (was := old.architecture.find(layer.id)) is not None:
                _carry_layer(old, was, before, index, after, cut)
                _wake_new_neurons(old, was, after, index)
                if layer.activation == "softmax":
                    _keep_new_classes_behind(old.layers[was].neurons, new)
            elif before is not None and index < architecture.output:
                start_near_identity(after, index, _wanted_next(before, architecture, index))
    return Network(architecture, new.parameters, cut if cut.any() else None)


def carry_moments(old: Architecture, new: Architecture, moments: Array | None) -> Array | None:
    """The optimizer's memory belongs to particular weights, so it survives only where none has moved."""
    ids = [[(layer.id, layer.neurons) for layer in each.layers] for each in (old, new)]
    same = ids[0] == ids[1] and old.connections == new.connections and old.bias_spans == new.bias_spans
    return moments if same else None


def _fitting_rows(architecture: Architecture, products: int) -> int:
    widest = max(
        max(each.target_shape.units, each.target_shape.positions * each.fan_in)
        for each in architecture.connections
    )
    rows = int(np.clip(products // architecture.products, *FITTING_ROWS))
    return max(2, min(rows, FITTING_VALUES // widest))


def _unchanged_layers(old: Architecture, new: Architecture) -> int:
    """How many, counted from the input."""
    pairs = zip(
        zip(old.layers, old.incoming, strict=True), zip(new.layers, new.incoming, strict=True), strict=False
    )
    return next((index for index, (before, after) in enumerate(pairs) if before != after), len(new.layers))


def _feeders(architecture: Architecture, index: int) -> list[int]:
    """The ids of the layer before and, as pooling only passes signals on, of those before that."""
    source = architecture.layers[index - 1]
    return [source.id, *(_feeders(architecture, index - 1) if source.pools else ())]


def _carry_layer(
    old: Network, was: int, before: Signals | None, index: int, after: Signals, cut: Flags
) -> None:
    new = after.network
    _carry_biases(old, was, new, index)
    main, *skips = new.architecture.incoming[index]
    for skip in skips:
        if not _carry_weights(old, new, cut, skip):
            new.weights(skip)[...] = 0
    same_source = _feeders(old.architecture, was) == _feeders(new.architecture, index)
    carried = same_source and _carry_weights(old, new, cut, main)
    old_main = old.architecture.incoming[was][0]
    if before is not None and old.architecture.shapes[was] == new.architecture.shapes[index]:
        alike = (
            replace(old_main, source=main.source, target=index) == main
            and len(old.architecture.incoming[was]) == 1
        )
        if not carried and alike and np.array_equal(before.a(was - 1), after.a(index - 1)):
            new.weights(main)[...] = old.weights(old_main)  # as behind a new ReLU layer: nothing to fit
        elif not carried:
            refit(after, index, before.z(was))
        elif new.layers[index].biases and (
            _lost_sources(old, was, new, index)
            or _behind_refitted_padding(old.architecture, new.architecture, index)
        ):
            # What is now missing from z on average moves into the biases.
            new.biases(index)[...] += _mean_per_bias(new, index, before.z(was) - after.z(index))
    elif not carried and old_main.weight_grid == main.weight_grid:
        new.weights(main)[...] = old.weights(old_main)


def _keep_new_classes_behind(old_neurons: tuple[int, ...], new: Network) -> None:
    """A new class starts as the average of the others, which never wins, so no answer changes."""
    kept = np.isin(new.layers[-1].neurons, old_neurons)
    arrays = [new.biases(-1), *map(new.weights, new.architecture.incoming[-1])]
    for values in arrays if kept.any() and not kept.all() else ():
        if len(values):
            values[~kept] = values[kept].mean(axis=0)


def _common_channels(old: Network, was: int, new: Network, index: int) -> tuple[list[int], list[int]]:
    """Where the neurons that both layers have stand in the old one and in the new one."""
    before = {neuron: place for place, neuron in enumerate(old.architecture.channel_ids(was))}
    after = new.architecture.channel_ids(index)
    kept = [place for place, neuron in enumerate(after) if neuron in before]
    return [before[after[place]] for place in kept], kept


def _carry_biases(old: Network, was: int, new: Network, index: int) -> None:
    if not (old.layers[was].biases and new.layers[index].biases):
        return
    from_places, to_places = _common_channels(old, was, new, index)
    before = old.biases(was).reshape(-1, old.layers[was].size)[:, from_places]
    after = new.biases(index).reshape(-1, new.layers[index].size)
    after[:, to_places] = before if len(before) == len(after) else before.mean(axis=0)


def _carry_weights(old: Network, new: Network, cut: Flags, connection: Connection) -> bool:
    """Copy the weights that both have. Links out of new neurons start at 0, so no output changes."""
    source, target = (
        old.architecture.find(new.layers[end].id) for end in (connection.source, connection.target)
    )
    if source is None or target is None:
        return False
    before = old.architecture.connection(source, target)
    if before is None or type(before) is not type(connection):
        return False
    if before.weight_grid[::2] != connection.weight_grid[::2]:
        return False
    from_rows, to_rows = _common_channels(old, target, new, connection.target)
    from_columns, to_columns = _common_channels(old, source, new, connection.source)

    def copy(old_vector: NDArray[Any], new_vector: NDArray[Any]) -> None:
        old_grid = old_vector[old.architecture.weight_spans[before]].reshape(before.weight_grid)
        new_grid = new_vector[new.architecture.weight_spans[connection]].reshape(connection.weight_grid)
        kept_rows = np.zeros_like(new_grid[:, to_rows])
        kept_rows[..., to_columns] = old_grid[:, from_rows][..., from_columns]
        new_grid[:, to_rows] = kept_rows

    copy(old.parameters, new.parameters)
    if old.cut is not None:
        copy(old.cut, cut)
    return True


def _lost_sources(old: Network, was: int, new: Network, index: int) -> bool:
    def sources(network: Network, layer: int) -> set[tuple[int, int]]:
        return {
            (network.layers[connection.source].id, neuron)
            for connection in network.architecture.incoming[layer]
            for neuron in network.architecture.channel_ids(connection.source)
        }

    return not sources(old, was) <= sources(new, index)


def _behind_refitted_padding(old: Architecture, new: Architecture, index: int) -> bool:
    """Shared weights cannot fit a padded edge exactly. The first fully connected layer makes up for it."""
    if new.layers[index].uses_window or not new.layers[index - 1].uses_window:
        return False
    return any(
        layer.padding and (was := old.find(layer.id)) is not None and _feeders(old, was) != _feeders(new, at)
        for at, layer in enumerate(new.layers[:index])
    )


def _mean_per_bias(network: Network, index: int, z: Array) -> Array:
    means: Array = z.reshape(-1, network.architecture.bias_count(index)).mean(axis=0)
    return means


def _wake_new_neurons(old: Network, was: int, after: Signals, index: int) -> None:
    """Centre each new neuron's z on the data, so that it starts neither dead nor saturated."""
    new = after.network
    layer = new.layers[index]
    added = ~np.isin(layer.neurons, old.layers[was].neurons)
    if added.any() and layer.biases and index < new.architecture.output:
        means = _mean_per_bias(new, index, after.z(index)).reshape(-1, layer.size)
        new.biases(index).reshape(-1, layer.size)[:, added] -= means[:, added]


def _wanted_next(before: Signals, new: Architecture, index: int) -> Array | None:
    """The z that the layer after a narrow new one used to have: what the new layer must let through."""
    was = before.network.architecture.find(new.layers[index + 1].id)
    if was is None or new.layers[index].uses_window or new.shapes[index].units >= new.shapes[index - 1].units:
        return None
    return before.z(was)
