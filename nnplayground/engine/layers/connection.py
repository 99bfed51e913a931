"""How one layer feeds another: the interface that the passes and all views use."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from math import prod
from typing import Any

from nnplayground.engine.arrays import Array, Indices, Op, Scratch
from nnplayground.engine.layers.shape import Shape

PADDING = -1  # stands for the source of a link that lands outside the image


@dataclass
class Buffers:
    """What one connection reads and writes in one pass. Signals are (rows, units), or (rows, runs, units)."""

    w: Array
    a: Array  # the source's activations
    z: Array  # this connection's share of the target's z
    scratch: Scratch  # slots 0 and 1 are its own while its forward steps run, and through its two gradients
    training: bool = False  # nothing is shown, so a quicker way that rounds differently will do
    kept: dict[str, Any] = field(default_factory=dict)  # left by forward for backward


@dataclass(frozen=True)
class Connection(ABC):
    source: int  # layer numbers, 0 being the input
    target: int
    source_shape: Shape
    target_shape: Shape

    @property
    def skips(self) -> bool:
        return self.target > self.source + 1

    @property
    @abstractmethod
    def fan_in(self) -> int:
        """Links into each target unit."""

    @property
    @abstractmethod
    def weight_grid(self) -> tuple[int, int, int, int]:
        """(target positions with own weights, target channels, source positions, source channels)."""

    @property
    def weight_shape(self) -> tuple[int, int]:
        """The weights as a matrix: one row per set of incoming weights."""
        grid = self.weight_grid
        return grid[0] * grid[1], grid[2] * grid[3]

    @property
    def weight_count(self) -> int:
        return prod(self.weight_grid)

    @property
    def links(self) -> int:
        return self.target_shape.units * self.fan_in

    @abstractmethod
    def sources(self, unit: int) -> Indices:
        """The source units that feed `unit`, in the order of its row of weights."""

    def weight_row(self, unit: int) -> int:
        """Which row of the weight matrix `unit` uses."""
        return unit

    @abstractmethod
    def patches(self, a: Array) -> Array:
        """What each target position reads: (rows, positions, source values)."""

    @abstractmethod
    def forward(self, buffers: Buffers) -> list[Op]:
        """Steps that fill `buffers.z`."""

    @abstractmethod
    def weight_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        """Steps that write ∂E/∂w into `out`, given δ = ∂E/∂z."""

    @abstractmethod
    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        """Steps that write ∂E/∂a into `out`, given δ = ∂E/∂z."""
