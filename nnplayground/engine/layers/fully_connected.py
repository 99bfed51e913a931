"""The fully connected layer."""

from functools import partial

import numpy as np

from nnplayground.engine.arrays import Array, Indices, Op
from nnplayground.engine.layers.connection import Buffers, Connection
from nnplayground.engine.layers.kind import Kind
from nnplayground.i18n import N_


def _product(left: Array, right: Array, out: Array) -> Op:
    """`dot` is the quicker call, but only `matmul` takes a matrix per run."""
    return partial(left.dot, right, out) if out.ndim == 2 else partial(np.matmul, left, right, out)


def _by_run(signal: Array) -> Array:
    return signal.swapaxes(0, -2)


class Dense(Connection):
    """Every unit to every unit: zᵢ = Σⱼ wᵢⱼ·aⱼ."""

    @property
    def fan_in(self) -> int:
        return self.source_shape.units

    @property
    def weight_grid(self) -> tuple[int, int, int, int]:
        source, target = self.source_shape, self.target_shape
        return target.positions, target.channels, source.positions, source.channels

    def sources(self, unit: int) -> Indices:
        return np.arange(self.fan_in)

    def patches(self, a: Array) -> Array:
        return a[:, None, :]

    def forward(self, buffers: Buffers) -> list[Op]:
        return [_product(_by_run(buffers.a), buffers.w.mT, _by_run(buffers.z))]  # z = W·a

    def weight_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        return [_product(_by_run(delta).mT, _by_run(buffers.a), out)]  # ∂E/∂wᵢⱼ = δᵢ·aⱼ

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        return [_product(_by_run(delta), buffers.w, _by_run(out))]  # ∂E/∂aⱼ = Σᵢ δᵢ·wᵢⱼ


DENSE = Kind(
    "dense",
    title=N_("fully connected"),
    short_title="",
    connection=Dense,
    operator="",
    unit_formula="",
)
