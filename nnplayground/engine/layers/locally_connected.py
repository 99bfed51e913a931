"""The locally connected layer."""

from functools import partial

import numpy as np

from nnplayground.engine.arrays import Array, Op
from nnplayground.engine.layers.connection import Buffers
from nnplayground.engine.layers.kind import Kind
from nnplayground.engine.layers.sliding_window import Windowed
from nnplayground.i18n import N_


class Local(Windowed):
    """Each unit sees one window, through weights of its own."""

    @property
    def weight_grid(self) -> tuple[int, int, int, int]:
        target = self.target_shape
        return target.positions, target.channels, self.kernel**2, self.source_shape.channels

    def _by_position(self, signal: Array) -> Array:
        return signal.reshape(len(signal), self.target_shape.positions, -1).swapaxes(0, 1)

    def _per_position(self, weights: Array) -> Array:
        return weights.reshape(self.target_shape.positions, self.target_shape.channels, -1)

    def forward(self, buffers: Buffers) -> list[Op]:
        patches, steps = self._unfold(buffers.a)
        buffers.kept["patches"] = patches
        weights = self._per_position(buffers.w).mT
        return [*steps, partial(np.matmul, self._by_position(patches), weights, self._by_position(buffers.z))]

    def weight_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        patches = self._by_position(buffers.kept["patches"])
        return [partial(np.matmul, self._by_position(delta).mT, patches, self._per_position(out))]

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        shares, weights = self._new_shares(delta), self._per_position(buffers.w)
        spread = partial(np.matmul, self._by_position(delta), weights, self._by_position(shares))
        return [spread, *self._fold(shares, out)]


LOCAL = Kind(
    "local",
    title=N_("locally connected"),
    layer_name=N_("local {number}"),
    connection=Local,
    operator=r"\diamond",
    unit_formula=r"\sum_n \sum_{p,q=1}^{$kernel} w^{($layer)}_{m,r,c,p,q,n}\,${source}_{n,\,$place}",
    window=(3, 1, 1),
)
