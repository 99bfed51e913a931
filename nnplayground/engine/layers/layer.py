"""The table of all kinds, a layer of any of them, and a skip connection."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias, cast

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.engine.layers.along_sequence import (
    GLOBAL_AVERAGE_POOL,
    GLOBAL_MAX_POOL,
    SEQUENCE_CONVOLUTION,
    SEQUENCE_MAX_POOL,
)
from nnplayground.engine.layers.attention import ATTENTION
from nnplayground.engine.layers.convolutional import CONVOLUTION
from nnplayground.engine.layers.embedding import EMBEDDING, ONE_HOT, POSITION
from nnplayground.engine.layers.fully_connected import DENSE, DENSE_SKIP
from nnplayground.engine.layers.kind import Kind
from nnplayground.engine.layers.locally_connected import LOCAL
from nnplayground.engine.layers.normalisation import LAYER_NORM
from nnplayground.engine.layers.per_position import PER_POSITION
from nnplayground.engine.layers.pooling import AVERAGE_POOL, MAX_POOL
from nnplayground.engine.layers.residual import RESIDUAL
from nnplayground.engine.layers.settings import LayerSettings
from nnplayground.engine.layers.shape import Shape

# The exporters match on these names, so mypy reports a kind that one of them lacks.
LayerKind: TypeAlias = Literal[
    "input",
    "dense",
    "local",
    "convolution",
    "max-pool",
    "average-pool",
    "layer-norm",
    "one-hot",
    "embedding",
    "position",
    "attention",
    "per-position",
    "sequence-convolution",
    "sequence-max-pool",
    "global-max-pool",
    "global-average-pool",
]
SkipKind: TypeAlias = Literal["dense", "residual"]

INPUT = Kind("input", title=N_("input"), connection=None, settings=("neurons",))
HIDDEN_KINDS = (DENSE, LOCAL, CONVOLUTION, MAX_POOL, AVERAGE_POOL, LAYER_NORM)
SEQUENCE_KINDS = (SEQUENCE_CONVOLUTION, SEQUENCE_MAX_POOL, GLOBAL_MAX_POOL, GLOBAL_AVERAGE_POOL)
# These are only for networks that read letters, which in turn take none with a square window.
LETTER_KINDS = (ONE_HOT, EMBEDDING, POSITION, ATTENTION, PER_POSITION, *SEQUENCE_KINDS)
KINDS = {kind.name: kind for kind in (INPUT, *HIDDEN_KINDS, *LETTER_KINDS)}
SKIP_KINDS = {kind.name: kind for kind in (DENSE_SKIP, RESIDUAL)}


class Skip(NamedTuple):
    """A connection that adds to the z of a layer at least two further on."""

    source: int  # a layer's id
    target: int
    kind: SkipKind = "dense"


@dataclass(frozen=True)
class Layer(LayerSettings):
    kind: LayerKind

    @property
    def spec(self) -> Kind:
        """The record of its kind."""
        return KINDS[self.kind]

    def has(self, setting: str) -> bool:
        """Whether that field of `LayerSettings` is the user's to set in this kind of layer."""
        return setting in self.spec.settings

    def output_shape(self, source: Shape | None = None) -> Shape:
        """Its shape behind that source; the input has none. Raises PlaygroundError if it does not fit."""
        if self.spec.connection is None or source is None:
            return Shape(self.height, self.width, self.size)
        shape = self.spec.connection.output_shape(source, self)
        if shape.units > limits.MAX_UNITS:
            raise PlaygroundError(
                tr("A layer of {count:,} units is past the limit of {limit:,}.").format(
                    count=shape.units, limit=limits.MAX_UNITS
                )
            )
        return shape

    @property
    def kernel_size(self) -> str:
        """The size of its window as text, such as 3×3, or 15 along a sequence. Empty if it has none."""
        if self.has("kernel") and self.spec in SEQUENCE_KINDS:
            return str(self.kernel)
        return f"{self.kernel}×{self.kernel}" if self.has("kernel") else ""

    @cached_property
    def has_distinct_ids(self) -> bool:
        """Whether no two neurons share an id. It is cached, since every new architecture asks.

        Ids usually rise. Making a set of a million would hold the GIL, and so the window, for up to 0.2 s.
        """
        return all(a < b for a, b in pairwise(self.neurons)) or len(set(self.neurons)) == self.size

    def with_neurons(self, neurons: tuple[int, ...]) -> "Layer":
        return replace(self, neurons=neurons, off=tuple(n for n in self.off if n in neurons))

    def resized(self, size: int) -> "Layer":
        """The layer with that many neurons, added or removed at the end."""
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


def of_kind(name: str, size: int, activation: str, biases: bool = True) -> Layer:
    """A hidden layer with its kind's defaults, and those of the other arguments that its kind has."""
    kind, given = KINDS[name], {"neurons": _ids(size), "activation": activation, "biases": biases}
    settings = {key: value for key, value in given.items() if key in kind.settings}
    return Layer(cast(LayerKind, name), **{**settings, **kind.defaults})


def inputs(size: int) -> Layer:
    return Layer("input", _ids(size))


def image_input(height: int = 16, width: int | None = None, channels: int = 1) -> Layer:
    """An input of pictures, square unless a width is given."""
    return Layer("input", _ids(channels), height=height, width=height if width is None else width)


def letter_input(window: int, letters: int) -> Layer:
    """An input of `window` letters, each as its number in an alphabet of `letters`."""
    return Layer("input", _ids(1), width=window, letters=letters)


def one_hot(letters: int) -> Layer:
    return Layer("one-hot", _ids(letters))


def embedding(width: int) -> Layer:
    return Layer("embedding", _ids(width))


def position() -> Layer:
    return Layer("position")


def attention(width: int, heads: int = 4, head_size: int = 0, slopes: bool = False) -> Layer:
    """Causal attention. By default the heads share out the width."""
    head_size = head_size or max(width // heads, 1)
    return Layer("attention", _ids(width), biases=True, heads=heads, head_size=head_size, slopes=slopes)


def per_position(size: int, activation: str = "relu", biases: bool = True) -> Layer:
    return Layer("per-position", _ids(size), activation, biases)


def layer_norm() -> Layer:
    return Layer("layer-norm", biases=True)


def sequence_convolution(filters: int, activation: str = "relu", kernel: int = 5) -> Layer:
    """A convolution along a sequence. With an odd kernel it keeps the length."""
    return Layer("sequence-convolution", _ids(filters), activation, True, kernel=kernel, padding=kernel // 2)


def sequence_max_pool(kernel: int = 2) -> Layer:
    return Layer("sequence-max-pool", kernel=kernel, stride=kernel)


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
