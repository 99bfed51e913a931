"""The record that describes a kind of layer. Code elsewhere asks it, and does not compare names."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from nnplayground.engine.layers.connection import Connection

# The names in saved files. The exporters match on them, so mypy reports a kind that one of them lacks.
LayerKind: TypeAlias = Literal["input", "dense", "local", "convolution", "max-pool", "average-pool"]


@dataclass(frozen=True)
class Pooling:
    """How a pooling layer is explained."""

    function: str  # its name in a worked sum and on a neuron, such as "max"
    is_weighted_sum: bool  # worked out as Σ weight·input; otherwise as function(inputs)
    counts_padding: bool  # as 0; otherwise the padding is left out
    forward_note: str  # a sentence
    backward_note: str  # a sentence


@dataclass(frozen=True)
class Kind:
    name: LayerKind
    title: str
    layer_name: str  # of a hidden layer of this kind, with its {number}
    connection: type[Connection] | None  # the mathematics; nothing feeds the input
    operator: str  # LaTeX: the sign between W and a, or the name of a pooling function
    # LaTeX for the unit of map m at row r, column c, with p and q running over its window.
    # It may use $layer, $kernel, $area (kernel²), $source (the signal read) and $place (where in it).
    unit_formula: str
    window: tuple[int, int, int] | None = None  # a new layer's kernel, stride and padding, if it has a window
    shares_weights: bool = False  # between the units of a map
    least_maps: int = 1  # of a new layer
    pooling: Pooling | None = None  # a pooling layer has no weights, biases, activation or maps of its own
