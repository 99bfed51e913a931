"""How one layer feeds another: the interface that the passes, the edits and all views use."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from functools import cached_property
from math import prod
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from nnplayground.base.i18n import localize, tr
from nnplayground.engine.arrays import Array, Indices, Op, Scratch, run_all
from nnplayground.engine.layers.parameter import Parameter, Values
from nnplayground.engine.layers.settings import LayerSettings
from nnplayground.engine.layers.shape import Shape
from nnplayground.engine.working import Working, factor, note

PADDING = -1  # stands for the source of a link that lands outside the image


class Window(NamedTuple):
    """The square of its source's maps that a unit can see. The default is its own position alone."""

    kernel: int = 1
    stride: int = 1
    padding: int = 0


class Heads(NamedTuple):
    """What the heads work out for one input. In the grids, row t is the position that looks."""

    queries: Array  # (heads, positions, head size), as are keys, values and mixed
    keys: Array
    values: Array
    scores: Array  # (heads, positions, positions): q·k / √size − slope·distance; −∞ for later positions
    weights: Array  # the softmax of each row of scores
    mixed: Array  # weights · values


@dataclass
class Buffers:
    """What one connection reads and writes in one pass.

    Signals are (rows, units). In a stack they are (rows, runs, units), and parameters have the runs in front.
    """

    parameters: Values
    a: Array  # the source's activations
    z: Array  # this connection's share of the target's z
    scratch: Scratch  # slots 0 and 1 are its own while its forward steps run, and through its two gradients
    training: bool = False  # the gradients follow, and values may be overwritten before that
    shown: bool = True  # if not, a quicker way that rounds differently will do
    kept: dict[str, Any] = field(default_factory=dict)  # left by forward for backward


@dataclass(frozen=True)
class Connection(ABC):
    """A share of a layer's z, as a function of an earlier layer's activations.

    The passes add the biases and apply the activation. A subclass must write `forward` and
    `source_gradient`; all else has a fallback.
    """

    source: int  # layer numbers, 0 being the input
    target: int
    source_shape: Shape
    target_shape: Shape

    @classmethod
    def between(cls, source: int, target: int, shapes: tuple[Shape, Shape], layer: LayerSettings) -> Self:
        """The connection into that layer. Fields that a subclass adds are read from the layer's settings."""
        options = {each.name: getattr(layer, each.name) for each in fields(cls)[4:]}
        return cls(source, target, *shapes, **options)

    @property
    def skips(self) -> bool:
        return self.target > self.source + 1

    # The mathematics

    reads_letters: ClassVar[bool] = False  # its source's units hold letters' numbers

    @classmethod
    def output_shape(cls, source: Shape, layer: LayerSettings) -> Shape:
        """The layer's shape behind that source. Raises PlaygroundError if it does not fit there."""
        return source

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return ()

    @abstractmethod
    def forward(self, buffers: Buffers) -> list[Op]:
        """Steps that fill `buffers.z`."""

    def parameter_gradients(self, buffers: Buffers, delta: Array, out: Values) -> list[Op]:
        """Steps that write each parameter's gradient into `out`, given δ = ∂E/∂z."""
        return []

    @abstractmethod
    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        """Steps that write ∂E/∂a into `out`, given δ = ∂E/∂z. They follow `parameter_gradients`."""

    @property
    def stacks(self) -> bool:
        """Whether its steps can take a stack of runs. If not, runs go one at a time."""
        return False

    @property
    def products(self) -> int:
        """Roughly, the multiplications for one row."""
        uses = sum(each.size for each in self.parameters) * self.target_shape.positions
        return max(self.links, uses, self.target_shape.units)

    @property
    def gathered(self) -> int:
        """How many values one row needs besides its signals, such as copies of windows."""
        return 0

    @property
    def distinct_units(self) -> int:
        """How many units compute different functions, each with a bias: `unit % distinct_units` is which."""
        return self.target_shape.channels

    # Links. Without them, the diagram joins the two layers with plain lines.

    mixes_maps: ClassVar[bool] = True  # a unit depends on other source maps than its own
    shared_kernel: ClassVar[bool] = False  # its weights are kernels that all positions share

    @property
    def window(self) -> Window | None:
        """What a unit can see of its source. None is all of it."""
        return None

    @property
    def is_causal(self) -> bool:
        """Whether each position of a sequence stays in its place, and sees none that is later."""
        return self.window == Window()

    @property
    def takes_dropout(self) -> bool:
        """Whether dropout acts on its source. Between maps it does not."""
        return self.window is None

    @property
    def fan_in(self) -> int:
        """The number of links into each target unit."""
        return 0

    @property
    def links(self) -> int:
        return self.target_shape.units * self.fan_in

    @property
    def taps(self) -> int:
        """How many links lead from one source map into one unit. The diagram draws them as one line."""
        return 1

    def sources(self, unit: int | Indices) -> Indices:
        """The source units that feed `unit`, in the order of its weights. A column of units gives a table."""
        return np.empty((*np.shape(unit)[:-1], 0), np.intp)

    @property
    def weight_grid(self) -> tuple[int, int, int, int]:
        """The layout of the links' weights, which are the first parameter. All 0 if links have none.

        It is (target positions with own weights, target channels, source positions, source channels).
        """
        return 0, 0, 0, 0

    @cached_property
    def weight_shape(self) -> tuple[int, int]:
        """The links' weights as a matrix. A unit uses row `unit % rows`."""
        grid = self.weight_grid
        return grid[0] * grid[1], grid[2] * grid[3]

    @cached_property
    def weight_count(self) -> int:
        return prod(self.weight_grid)

    def link_inputs(self, a: Array) -> Array:
        """What the links carry from each source unit, which their weights multiply."""
        return a

    # Explaining one unit. Here `a` and `delta` are one row each, and `most` terms may be written out.

    function: ClassVar[str] = "Σ"  # the sign on the node where a unit's terms meet
    input_letter: ClassVar[str] = ""  # the letter for `link_inputs`, if those are not the activations
    input_latex: ClassVar[str] = "a_j"
    forward_note: ClassVar[str] = ""  # a sentence for the Neuron tab and the worked step
    backward_note: ClassVar[str] = ""
    # LaTeX templates. They may use $layer, $source, $name (the kind's) and each parameter's name. Where a
    # formula is for one position t, $at is that subscript, and $earlier is the source up to there.
    formula: ClassVar[str] = r"\operatorname{$name}($source)"
    backward_formula: ClassVar[str] = r"\partial E / \partial a_j"  # its share of that

    def fixed_weights(self, unit: int, parameters: Values) -> Array | None:
        """The weights of the unit's links, if its share of z is simply Σ weight·activation."""
        return None

    def explain_forward(self, unit: int, a: Array, parameters: Values, most: int) -> Working:
        """How this connection's share of the unit's z comes about. The fallback gives only the number."""
        if (weights := self.fixed_weights(unit, parameters)) is not None:
            return Working(weights, self._entering(unit, a))
        return _unexplained(float(self._run(a, parameters).z[0, unit]))

    def explain_backward(self, unit: int, a: Array, parameters: Values, delta: Array, most: int) -> Working:
        """How its share of ∂E/∂a of a source unit comes about. The fallback gives only the number."""
        buffers, delta = self._run(a, parameters), delta[None].astype(a.dtype)
        out, gradients = (
            np.empty_like(buffers.a),
            {n: np.empty_like(v) for n, v in buffers.parameters.items()},
        )
        run_all(self.parameter_gradients(buffers, delta, gradients))
        run_all(self.source_gradient(buffers, delta, out))
        return _unexplained(float(out[0, unit]))

    def uses(self, name: str, place: int, a: Array, parameters: Values) -> tuple[Indices, Array] | None:
        """The units whose sums hold that one of `Working.entries`, and what it multiplies in each."""
        return None

    def attend(self, a: Array, parameters: Values) -> Heads | None:
        """What its heads work out for that one row, if it has any."""
        return None

    def definitions(self) -> list[tuple[str, str]]:
        """What the signs in `formula` mean: captions that may name the {layer}, with LaTeX templates."""
        return []

    def count_text(self) -> str:
        """The number of its parameters as a sum to check by hand, such as 256 × 12."""
        shapes = (each.shape[: 1 + (each.shape[1] > 1)] for each in self.parameters)
        return " + ".join(" × ".join(localize(f"{length:,}") for length in shape) for shape in shapes)

    # Edits. By default, parameters are carried over by name, and the next layer makes up for the rest.

    ties_channels: ClassVar[bool] = False  # its two layers gain and lose neurons together
    grows_exactly: ClassVar[bool] = False  # a new source neuron need change none of the old target units

    def start_near_identity(self, parameters: Values, biases: Array, a: Array) -> None:  # noqa: B027
        """Sets a layer that was inserted in mid-run to pass on rows like `a` as well as it can."""

    def _entering(self, unit: int, a: Array) -> Array:
        """The activations that enter the unit's links, with 0 for padding."""
        sources = self.sources(unit)
        return np.where(sources == PADDING, 0, a[sources])

    def _run(self, a: Array, parameters: Values) -> Buffers:
        z, own = np.empty((1, self.target_shape.units), a.dtype), parameters.items()
        buffers = Buffers({name: each.astype(a.dtype) for name, each in own}, a[None], z, Scratch(a.dtype))
        run_all(self.forward(buffers))
        return buffers


def _unexplained(value: float) -> Working:
    return Working.of(value, f"{factor(value)} {note(tr('worked out by the layer'))}")


class SingleLink(Connection):
    """A connection with one link into each unit, from the same place in its source."""

    @property
    def window(self) -> Window:
        return Window()

    @property
    def fan_in(self) -> int:
        return 1

    def sources(self, unit: int | Indices) -> Indices:
        return np.atleast_1d(unit)
