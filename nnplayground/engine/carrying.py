"""Carrying what a network has learned into a changed architecture."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array
from nnplayground.engine.connections import Connection
from nnplayground.engine.fitting import refit, start_near_identity
from nnplayground.engine.initial import initial_network
from nnplayground.engine.looking import trace
from nnplayground.engine.network import Network

# Rows are few enough to keep an edit quick, and enough to pin the weights down.
FITTING_PRODUCTS = 500_000_000
FITTING_ROWS = (200, 2000)


def carry_over(
    old: Network, architecture: Architecture, rows: Array, old_rows: Array | None, seed: int
) -> Network:
    """A network of the new architecture that computes as nearly as it can what the old one did.

    `rows` are training inputs in random order, and `old_rows` the same samples as the old network
    takes them, or None where the data has changed and there is nothing to imitate.
    """
    count = int(
        np.clip(FITTING_PRODUCTS // max(architecture.products, old.architecture.products), *FITTING_ROWS)
    )
    rows, old_rows = rows[:count], None if old_rows is None else old_rows[:count]
    new = initial_network(architecture, seed)
    cut = np.zeros(architecture.size, bool)
    for index, layer in enumerate(architecture.layers):
        was = old.architecture.find(layer.id)
        if index == 0 or layer.pools:
            continue
        if was is None:
            if old_rows is not None and index < architecture.output:
                start_near_identity(new, index, rows, _wanted_next(old, new, index, old_rows))
            continue
        _carry_biases(old, was, new, index)
        main, *skips = architecture.incoming[index]
        for skip in skips:
            if not _carry_weights(old, new, cut, skip):
                new.weights(skip)[...] = 0
        same_source = old.layers[was - 1].id == architecture.layers[index - 1].id
        carried = same_source and _carry_weights(old, new, cut, main)
        same_units = old.architecture.shapes[was] == architecture.shapes[index]
        if not carried and same_units and old_rows is not None:
            refit(new, index, rows, trace(old, old_rows, was).z[was])
        elif not carried and old.architecture.incoming[was][0].weight_grid == main.weight_grid:
            new.weights(main)[...] = old.weights(old.architecture.incoming[was][0])
        elif same_units and old_rows is not None and _lost_sources(old, was, new, index):
            _keep_mean(new, index, rows, trace(old, old_rows, was).z[was])
        _wake_new_neurons(old, was, new, index, rows[: FITTING_ROWS[0]])
    return Network(architecture, new.parameters, cut if cut.any() else None)


def carry_moments(old: Architecture, new: Architecture, moments: Array | None) -> Array | None:
    """The optimizer's memory belongs to particular weights, so it survives only where none has moved."""
    ids = [[(layer.id, layer.neurons) for layer in each.layers] for each in (old, new)]
    same = ids[0] == ids[1] and old.connections == new.connections and old.bias_spans == new.bias_spans
    return moments if same else None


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


def _carry_weights(old: Network, new: Network, cut: NDArray[np.bool_], connection: Connection) -> bool:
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


def _mean_per_bias(network: Network, index: int, z: Array) -> Array:
    means: Array = z.reshape(-1, network.architecture.bias_count(index)).mean(axis=0)
    return means


def _keep_mean(new: Network, index: int, rows: Array, old_z: Array) -> None:
    """What removed neurons added on average moves into the biases."""
    if new.layers[index].biases:
        missing = _mean_per_bias(new, index, old_z - trace(new, rows, index).z[index])
        new.biases(index)[...] += np.nan_to_num(missing).clip(-1e6, 1e6)


def _wake_new_neurons(old: Network, was: int, new: Network, index: int, rows: Array) -> None:
    """Centre each new neuron's z on the data, so that it starts neither dead nor saturated."""
    layer = new.layers[index]
    added = ~np.isin(layer.neurons, old.layers[was].neurons)
    if added.any() and layer.biases and index < new.architecture.output:
        means = _mean_per_bias(new, index, trace(new, rows, index).z[index]).reshape(-1, layer.size)
        new.biases(index).reshape(-1, layer.size)[:, added] -= np.nan_to_num(means[:, added]).clip(-1e6, 1e6)


def _wanted_next(old: Network, new: Network, index: int, old_rows: Array) -> Array | None:
    """The z that the layer after a narrow new one used to have: what the new layer must let through."""
    was = old.architecture.find(new.layers[index + 1].id)
    shapes = new.architecture.shapes
    if was is None or new.layers[index].uses_window or shapes[index].units >= shapes[index - 1].units:
        return None
    return trace(old, old_rows, was).z[was]
