"""The first or last layers of a network as a network of their own, and gradients by the input."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import backpropagate, trace
from nnplayground.engine.layers import Layer, dense, inputs
from nnplayground.engine.network import Network


def can_start_at(architecture: Architecture, layer: int) -> bool:
    """Whether that hidden layer's neurons alone decide the output: no skip connection passes over it."""
    passed_over = any(each.source < layer < each.target for each in architecture.connections)
    return architecture.layers[layer].is_dense and layer < architecture.output and not passed_over


def after(network: Network, layer: int) -> Network:
    """The layers after that one, whose activations become the inputs. See `can_start_at`."""
    first, *rest = network.layers[layer:]
    return _copied(network, [replace(inputs(first.size), id=first.id), *rest], layer)


def ending_in_sum(network: Network, layer: int, unit: int = 0) -> tuple[Network, int]:
    """The layers up to that one, and the output that gives that unit's z.

    A fully connected layer's z are the outputs. Of maps, one unit is read out.
    """
    *before, last = network.layers[: layer + 1]
    layers = [*before, replace(last, activation="linear", off=())]
    if last.is_dense:
        return _copied(network, layers, 0), unit
    part = _copied(network, [*layers, dense(1, "linear", biases=False)], 0, new_layers=1)
    part.weights(part.architecture.incoming[-1][0])[0, unit] = 1
    return part, 0


def with_layers_of(network: Network, source: Network, layers: Iterable[int]) -> Network:
    """With the source's weights and biases in those layers, which must have the same shape in both."""
    result = network.with_parameters(network.parameters.copy())
    for layer in layers:
        result.biases(layer)[...] = source.biases(layer)
        pairs = zip(network.architecture.incoming[layer], source.architecture.incoming[layer], strict=True)
        for connection, original in pairs:
            result.weights(connection)[...] = source.weights(original)
    return result


def input_gradient(network: Network, row: Array, derivative: Callable[[Array], Array]) -> Array:
    """∂f/∂input for one row. `derivative` gives ∂f/∂outputs from the outputs."""
    outputs = trace(network, row[None]).outputs[0]
    # Squared error sends ŷ − y back through the network, so y is chosen to make that the derivative.
    found = backpropagate(network, row[None], outputs - derivative(outputs), "squared-error")
    return np.nan_to_num(found.delta[0], posinf=0, neginf=0).ravel()


def _copied(network: Network, layers: Sequence[Layer], first: int, new_layers: int = 0) -> Network:
    """`layers` are the network's from number `first` on. Any new ones at the end get weights of 0."""
    old, ids = network.architecture, {layer.id for layer in layers}
    new = Architecture.of(layers, (skip for skip in old.skips if set(skip) <= ids))
    part = Network(new, np.zeros(new.size, network.parameters.dtype))
    for layer in range(1, len(layers) - new_layers):
        part.biases(layer)[...] = network.biases(first + layer)
        for connection, original in zip(new.incoming[layer], old.incoming[first + layer], strict=True):
            part.weights(connection)[...] = network.weights(original)
    return part
