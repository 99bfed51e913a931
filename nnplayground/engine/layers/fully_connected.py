"""The fully connected layer."""

from functools import partial

import numpy as np

from nnplayground.engine.arrays import Array, Indices, Op
from nnplayground.engine.layers.connection import Buffers, Connection
from nnplayground.engine.layers.kind import Kind
from nnplayground.engine.threads import WORTH_A_THREAD, together
from nnplayground.i18n import N_

MOST_PARTS = 4
LARGE_MATRIX = 32_768  # weights


def _product(left: Array, right: Array, out: Array) -> Op:
    if out.ndim > 2:  # `dot` is the quicker call, but only `matmul` takes a matrix per run
        return partial(np.matmul, left, right, out)
    count = min(left.size * right.shape[1] // WORTH_A_THREAD, MOST_PARTS)
    if count < 2:
        return partial(left.dot, right, out)
    parts = zip(*(np.array_split(matrix, count - count % 2, axis=1) for matrix in (right, out)), strict=True)
    return partial(together, [partial(np.matmul, left, *columns) for columns in parts])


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
        w, a, z = buffers.w, buffers.a, buffers.z
        if w.ndim == 2 and 1 < len(a) <= len(w) / 2 and LARGE_MATRIX <= w.size < WORTH_A_THREAD / len(a):
            # BLAS rearranges its right factor at a greater cost, so that should be the smaller one.
            turned = buffers.scratch.view(0, z.T.shape)
            return [_product(w, a.T, turned), partial(np.copyto, z, turned.T)]
        return [_product(_by_run(a), w.mT, _by_run(z))]  # z = W·a

    def weight_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        return [_product(_by_run(delta).mT, _by_run(buffers.a), out)]  # ∂E/∂wᵢⱼ = δᵢ·aⱼ

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        return [_product(_by_run(delta), buffers.w, _by_run(out))]  # ∂E/∂aⱼ = Σᵢ δᵢ·wᵢⱼ


DENSE = Kind(
    "dense",
    title=N_("fully connected"),
    layer_name=N_("hidden {number}"),
    connection=Dense,
    operator="",
    unit_formula="",
)
