"""A network: an architecture and one flat vector of parameters. It never changes; edits make a new one."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nnplayground.engine.activations import Activation, activation_for
from nnplayground.engine.architecture import Architecture, ParameterBlock
from nnplayground.engine.arrays import Array, Flags, Indices
from nnplayground.engine.layers import Connection, Layer


class Count(NamedTuple):
    """One layer's share of the network. Cut links are left out of everything but `cut`."""

    weights: int  # all parameters but the biases
    biases: int
    links: int  # those from biases and those that land on padding included
    cut: int

    @property
    def parameters(self) -> int:
        return self.weights + self.biases


@dataclass(frozen=True, eq=False)
class Network:
    architecture: Architecture
    parameters: Array  # (size,); in a stack of runs, (runs, size)
    cut: Flags | None = None  # true for each weight whose link is cut; such a weight is 0

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self.architecture.layers

    @property
    def input_count(self) -> int:
        return self.architecture.shapes[0].units

    @property
    def output_count(self) -> int:
        return self.layers[-1].size

    def activation(self, layer: int) -> Activation:
        own = self.layers[layer]
        return activation_for(own.activation, own.on_at_zero, own.leak, own.exact)

    def with_parameters(self, parameters: Array) -> "Network":
        return Network(self.architecture, parameters, self.cut)

    def values(self, block: ParameterBlock) -> Array:
        """A view of that named parameter."""
        return self.parameters[..., block.span].reshape(self.parameters.shape[:-1] + block.parameter.shape)

    def parameters_of(self, connection: Connection) -> dict[str, Array]:
        """Views of the connection's parameters, by name."""
        own = self.architecture.blocks_of(connection.target)
        return {block.parameter.name: self.values(block) for block in own if block.connection == connection}

    def weights(self, connection: Connection) -> Array:
        """A view of the links' weights: row i leads into unit i (into map i, for a convolution)."""
        weights = self.parameters[..., self.architecture.weight_spans[connection]]
        return weights.reshape(weights.shape[:-1] + connection.weight_shape)

    def biases(self, layer: int) -> Array:
        """A view of the layer's biases, empty where it has none."""
        return self.parameters[..., self.architecture.bias_spans[layer]]

    def weight_indices(self, connection: Connection, unit: int | Indices, step: int = 1) -> Indices:
        """Where the weights of `connection.sources(unit)[..., ::step]` lie in the vector, if it has any."""
        (rows, width), span = connection.weight_shape, self.architecture.weight_spans[connection]
        return np.asarray(span.start + unit % max(rows, 1) * width + np.arange(0, width, step))

    def bias_index(self, layer: int, unit: int) -> int | None:
        count = self.architecture.bias_count(layer)
        return int(self.architecture.bias_spans[layer].start + unit % count) if count else None

    def is_cut(self, index: int) -> bool:
        return self.cut is not None and bool(self.cut[index])

    @cached_property
    def counts(self) -> tuple[Count, ...]:
        return count_layers(self.architecture, self.cut)

    @property
    def parameter_count(self) -> int:
        return sum(count.parameters for count in self.counts)

    @property
    def link_count(self) -> int:
        return sum(count.links for count in self.counts)

    def trainable(self) -> Flags | None:
        """Which parameters training may move, or None if all of them."""
        if self.cut is None and not any(layer.frozen or layer.fixed_biases for layer in self.layers):
            return None
        free = np.ones(self.architecture.size, bool) if self.cut is None else ~self.cut
        for block in self.architecture.blocks:
            layer = self.layers[block.layer]
            if layer.frozen or (layer.fixed_biases and block.is_bias):
                free[block.span] = False
        return free

    def tie_margin(self, layer: int) -> float:
        """How close to 0 the sum of a step unit counts as 0, for 0.3 + 0.4 − 0.7 is not 0 in float32."""
        parts = map(self.values, self.architecture.blocks_of(layer))
        return 1e-6 * max((float(np.abs(part).max()) for part in parts), default=0)

    @property
    def is_perceptron(self) -> bool:
        """Whether step outputs sit straight on the inputs, and so learn by the perceptron rule."""
        return len(self.layers) == 2 and self.layers[1].activation == "step"


def count_layers(architecture: Architecture, cut: Flags | None = None) -> tuple[Count, ...]:
    counts = []
    for index, layer in enumerate(architecture.layers):
        weights = cut_weights = 0
        links = architecture.shapes[index].units if layer.biases else 0
        links += sum(connection.links for connection in architecture.incoming[index])
        for block in architecture.blocks_of(index):
            if block.connection is not None:
                gone = 0 if cut is None else int(np.count_nonzero(cut[block.span]))
                weights += block.parameter.size - gone
                cut_weights += gone
                links -= block.is_on_links * gone * block.connection.links // block.parameter.size
        counts.append(Count(weights, architecture.bias_count(index), links, cut_weights))
    return tuple(counts)
