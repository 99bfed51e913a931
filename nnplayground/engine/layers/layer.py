"""A layer's settings, apart from its weights, and the table of all kinds."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from nnplayground import limits
from nnplayground.engine.layers.convolutional import CONVOLUTION
from nnplayground.engine.layers.fully_connected import DENSE
from nnplayground.engine.layers.kind import Kind, LayerKind
from nnplayground.engine.layers.locally_connected import LOCAL
from nnplayground.engine.layers.pooling import AVERAGE_POOL, MAX_POOL
from nnplayground.errors import PlaygroundError
from nnplayground.i18n import N_, tr

INPUT = Kind("input", title=N_("input"), layer_name="", connection=None, operator="", unit_formula="")
HIDDEN_KINDS = (DENSE, LOCAL, CONVOLUTION, MAX_POOL, AVERAGE_POOL)
KINDS = {kind.name: kind for kind in (INPUT, *HIDDEN_KINDS)}


@dataclass(frozen=True)
class Layer:
    kind: LayerKind
    neurons: tuple[int, ...] = ()  # stable ids of its neurons, or of its maps; pooling keeps its source's
    activation: str = "linear"
    biases: bool = False
    bias_per_unit: bool = False  # where weights are shared; otherwise each map shares one bias too
    kernel: int = 1
    stride: int = 1
    padding: int = 0
    height: int = 1  # of an input image, whose channels are its neurons
    width: int = 1
    frozen: bool = False
    fixed_biases: bool = False  # training moves only its weights
    on_at_zero: bool = False  # a step gives 1 at z = 0, instead of 0
    off: tuple[int, ...] = ()  # ids of neurons that are switched off and send 0
    id: int = -1  # stable across edits; the architecture gives it

    @property
    def size(self) -> int:
        return len(self.neurons)

    @property
    def spec(self) -> Kind:
        """The record of its kind."""
        return KINDS[self.kind]

    @property
    def pools(self) -> bool:
        return self.spec.pooling is not None

    @property
    def uses_window(self) -> bool:
        return self.spec.window is not None

    @property
    def is_dense(self) -> bool:
        return self.spec is DENSE

    @cached_property
    def has_distinct_ids(self) -> bool:
        """Remembered, since every new architecture asks.

        Ids usually rise. Making a set of a million would hold the GIL, and so the window, for up to 0.2 s.
        """
        return all(a < b for a, b in pairwise(self.neurons)) or len(set(self.neurons)) == self.size

    def with_neurons(self, neurons: tuple[int, ...]) -> "Layer":
        return replace(self, neurons=neurons, off=tuple(n for n in self.off if n in neurons))

    def resized(self, size: int) -> "Layer":
        """Neurons come and go at the end."""
        _check_size(size)
        first_free = max(self.neurons, default=-1) + 1 if size > self.size else 0
        return self.with_neurons(
            self.neurons[:size] + tuple(range(first_free, first_free + size - self.size))
        )


def _ids(size: int) -> tuple[int, ...]:
    _check_size(size)
    return tuple(range(size))


def _check_size(size: int) -> None:
    if size < 1:
        raise PlaygroundError(tr("A layer needs at least one neuron."))
    if size > limits.MAX_UNITS:
        raise PlaygroundError(
            tr("A layer of {size:,} neurons is past the limit of {limit:,}.").format(
                size=size, limit=limits.MAX_UNITS
            )
        )


def of_kind(name: LayerKind, size: int, activation: str) -> Layer:
    """A hidden layer with its kind's usual window. Pooling has no use for the size or the activation."""
    kernel, stride, padding = KINDS[name].window or (1, 1, 0)
    layer = Layer(name, kernel=kernel, stride=stride, padding=padding)
    return layer if layer.pools else replace(layer, neurons=_ids(size), activation=activation, biases=True)


def inputs(size: int) -> Layer:
    return Layer("input", _ids(size))


def image_input(height: int = 16, width: int | None = None, channels: int = 1) -> Layer:
    """An input of pictures, square unless a width is given."""
    return Layer("input", _ids(channels), height=height, width=height if width is None else width)


def dense(size: int, activation: str = "tanh", biases: bool = True) -> Layer:
    return Layer("dense", _ids(size), activation, biases)


def local(
    maps: int = 1, activation: str = "tanh", kernel: int = 3, stride: int = 1, padding: int = 0
) -> Layer:
    return Layer("local", _ids(maps), activation, True, kernel=kernel, stride=stride, padding=padding)


def convolution(
    maps: int,
    activation: str = "relu",
    kernel: int = 3,
    stride: int = 1,
    padding: int = 1,
    bias_per_unit: bool = False,
) -> Layer:
    return Layer("convolution", _ids(maps), activation, True, bias_per_unit, kernel, stride, padding)


def max_pool(kernel: int = 2, stride: int = 2, padding: int = 0) -> Layer:
    return Layer("max-pool", kernel=kernel, stride=stride, padding=padding)


def average_pool(kernel: int = 2, stride: int = 2, padding: int = 0) -> Layer:
    return Layer("average-pool", kernel=kernel, stride=stride, padding=padding)
