"""What a layer is, apart from its weights."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from nnplayground import limits
from nnplayground.errors import PlaygroundError

LayerKind: TypeAlias = Literal["input", "dense", "local", "convolution", "max-pool", "average-pool"]

KIND_TITLES: dict[LayerKind, str] = {
    "input": "input",
    "dense": "fully connected",
    "local": "locally connected",
    "convolution": "convolution",
    "max-pool": "max pooling",
    "average-pool": "average pooling",
}


class Shape(NamedTuple):
    """`channels` square maps; a row of plain neurons is that many maps of side 1.

    Units are numbered (y·side + x)·channels + channel.
    """

    side: int
    channels: int

    @property
    def positions(self) -> int:
        return self.side * self.side

    @property
    def units(self) -> int:
        return self.positions * self.channels


@dataclass(frozen=True)
class Layer:
    kind: LayerKind
    neurons: tuple[int, ...] = ()  # stable ids of its neurons, or of its maps; pooling keeps its source's
    activation: str = "linear"
    biases: bool = False
    bias_per_unit: bool = False  # for a convolution; otherwise each map shares one
    kernel: int = 1
    stride: int = 1
    padding: int = 0
    side: int = 1  # of an input image
    frozen: bool = False
    off: tuple[int, ...] = ()  # ids of neurons that are switched off and send 0
    id: int = -1  # stable across edits; the architecture gives it

    @property
    def size(self) -> int:
        return len(self.neurons)

    @property
    def pools(self) -> bool:
        return self.kind in ("max-pool", "average-pool")

    @property
    def uses_window(self) -> bool:
        return self.kind not in ("input", "dense")

    def with_neurons(self, neurons: tuple[int, ...]) -> "Layer":
        return replace(self, neurons=neurons, off=tuple(n for n in self.off if n in neurons))

    def resized(self, size: int) -> "Layer":
        """Neurons come and go at the end."""
        first_free = max(self.neurons, default=-1) + 1
        added = (first_free + n for n in _ids(size)[: max(0, size - self.size)])
        return self.with_neurons((*self.neurons[:size], *added))


def _ids(size: int) -> tuple[int, ...]:
    if size < 1:
        raise PlaygroundError("A layer needs at least one neuron.")
    if size > limits.MAX_UNITS:
        raise PlaygroundError(f"A layer of {size:,} neurons is past the limit of {limits.MAX_UNITS:,}.")
    return tuple(range(size))


def inputs(size: int) -> Layer:
    return Layer("input", _ids(size))


def image_input(side: int = 16) -> Layer:
    return Layer("input", (0,), side=side)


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
