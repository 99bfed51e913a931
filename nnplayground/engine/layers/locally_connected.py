"""The locally connected layer."""

from functools import partial

import numpy as np

from nnplayground.base.i18n import N_
from nnplayground.engine.arrays import Array, Op
from nnplayground.engine.layers.connection import Buffers
from nnplayground.engine.layers.kind import NEURONS, WINDOW, Kind
from nnplayground.engine.layers.sliding_window import WeightedWindow


class Local(WeightedWindow):
    """A connection in which each unit sees one window, through weights of its own."""

    formula = r"$weights \diamond $source"
    unit_formula = (
        r"($weights \diamond $source)_{m,r,c} = "
        r"\sum_n \sum_{p,q=1}^{$kernel} w^{($layer)}_{m,r,c,p,q,n}\,${a}_{n,\,$place}"
    )

    @property
    def distinct_units(self) -> int:
        return self.target_shape.units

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
        weights = self._per_position(buffers.parameters["weights"]).mT
        return [*steps, partial(np.matmul, self._by_position(patches), weights, self._by_position(buffers.z))]

    def weight_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        patches = self._by_position(buffers.kept["patches"])
        return [partial(np.matmul, self._by_position(delta).mT, patches, self._per_position(out))]

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        shares, weights = self._new_shares(delta), self._per_position(buffers.parameters["weights"])
        scatter = partial(np.matmul, self._by_position(delta), weights, self._by_position(shares))
        return [scatter, *self._fold(shares, out)]


LOCAL = Kind(
    "local",
    title=N_("locally connected"),
    connection=Local,
    layer_name=N_("local {number}"),
    settings=(*NEURONS, *WINDOW),
    defaults={"kernel": 3, "padding": 1},
    least_maps=1,
    piece=N_("local"),
    icon="grid",
    tip=N_("A local layer: each unit sees one small patch, with weights of its own."),
    words=N_("locally connected, local"),
    meaning=N_("Each neuron sees only one small patch of the picture, with weights of its own."),
)
