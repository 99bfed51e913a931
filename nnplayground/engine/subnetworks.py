"""The first or last layers of a network as a network of their own, and gradients by the input."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import backpropagate, trace
from nnplayground.engine.layers import Dense, Layer, dense, inputs
from nnplayground.engine.network import Network


def can_start_at(architecture: Architecture, layer: int) -> bool:
    """Whether that hidden layer's neurons alone decide the output: no skip connection passes over it."""
    passed_over = any(each.source < layer < each.target for each in architecture.connections)
    return layer in architecture.neuron_layers and not architecture.shapes[layer].is_map and not passed_over


def after(network: Network, layer: int) -> Network:
    """The network of the layers after that one, whose activations are its inputs. See `can_start_at`."""
    first, *rest = network.layers[layer:]
    return _copied(network, [replace(inputs(first.size), id=first.id), *rest], layer)


def ending_in_sum(network: Network, layer: int, unit: int = 0) -> tuple[Network, int]:
    """The layers up to that one, and the output that gives that unit's z.

    A fully connected layer's z are the outputs. Of maps, one unit is read out.
    """
    *before, last = network.layers[: layer + 1]
    layers = [*before, replace(last, activation="linear", off=())]
    if last.kind == "dense":
        return _copied(network, layers, 0), unit
    part = _copied(network, [*layers, dense(1, "linear", biases=False)], 0, new_layers=1)
    part.weights(part.architecture.incoming[-1][0])[0, unit] = 1
    return part, 0


def with_layers_of(network: Network, source: Network, layers: Iterable[int]) -> Network:
    """The network with the source's parameters in those layers, which must have the same shape in both."""
    result = network.with_parameters(network.parameters.copy())
    for layer in layers:
        _copy_layer(source, layer, result, layer)
    return result


def split_off_entry(network: Network) -> tuple[Network, Array | None]:
    """A network that takes `inputs @ entry` and answers the same, and that matrix, if it is much narrower.

    Otherwise it returns the network itself and None.
    """
    old, entering = network.architecture, network.architecture.outgoing(0)
    width = sum(each.target_shape.units for each in entering)
    if (
        2 * width > network.input_count
        or old.layers[0].off
        or not all(isinstance(each, Dense) for each in entering)
    ):
        return network, None
    new = replace(old, layers=(replace(inputs(width), id=old.layers[0].id), *old.layers[1:]))
    rest, used = Network(new, np.zeros(new.size, network.parameters.dtype)), 0
    for before, after in zip(old.blocks, new.blocks, strict=True):
        values = rest.values(after)
        if before.connection in entering:
            values[...] = np.eye(len(values), width, used)
            used += len(values)
        else:
            values[...] = network.values(before)
    return rest, np.vstack([network.weights(each) for each in entering]).T


def input_gradient(network: Network, row: Array, derivative: Callable[[Array], Array]) -> Array:
    """∂f/∂input for one row. `derivative` gives ∂f/∂outputs from the outputs."""
    outputs = trace(network, row[None]).outputs[0]
    # Squared error sends ŷ − y back through the network, so y is chosen to make that the derivative.
    found = backpropagate(network, row[None], outputs - derivative(outputs), "squared-error")
    return np.nan_to_num(found.delta[0], posinf=0, neginf=0).ravel()


def _copied(network: Network, layers: Sequence[Layer], first: int, new_layers: int = 0) -> Network:
    """A network of `layers`, which are this one's from number `first` on. New ones at the end hold zeros."""
    old, ids = network.architecture, {layer.id for layer in layers}
    new = Architecture.of(layers, (skip for skip in old.skips if {skip.source, skip.target} <= ids))
    part = Network(new, np.zeros(new.size, network.parameters.dtype))
    for layer in range(1, len(layers) - new_layers):
        _copy_layer(network, first + layer, part, layer)
    return part


def _copy_layer(source: Network, was: int, target: Network, index: int) -> None:
    for old, new in zip(
        source.architecture.blocks_of(was), target.architecture.blocks_of(index), strict=True
    ):
        target.values(new)[...] = source.values(old)
