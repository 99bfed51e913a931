"""The fully connected layer."""

from functools import partial

import numpy as np

from nnplayground.base.i18n import N_, localize
from nnplayground.engine.arrays import Array, Indices, Op
from nnplayground.engine.layers.connection import Buffers, Connection
from nnplayground.engine.layers.kind import NEURONS, Kind
from nnplayground.engine.layers.parameter import Values
from nnplayground.engine.layers.settings import LayerSettings
from nnplayground.engine.layers.shape import Shape
from nnplayground.engine.layers.weighted_sum import WeightedSum
from nnplayground.engine.threads import WORTH_A_THREAD, run_parallel
from nnplayground.engine.working import Working

MOST_PARTS = 4


def _product(left: Array, right: Array, out: Array) -> Op:
    if out.ndim > 2:  # `dot` is the quicker call, but only `matmul` takes a matrix per run
        return partial(np.matmul, left, right, out)
    count = min(left.size * right.shape[1] // WORTH_A_THREAD, MOST_PARTS)
    if count < 2:
        return partial(left.dot, right, out)
    parts = zip(*(np.array_split(matrix, count - count % 2, axis=1) for matrix in (right, out)), strict=True)
    return partial(run_parallel, [partial(np.matmul, left, *columns) for columns in parts])


def _by_run(signal: Array) -> Array:
    return signal.swapaxes(0, -2)


class Dense(WeightedSum):
    """A connection from every unit to every unit: zᵢ = Σⱼ wᵢⱼ·aⱼ."""

    formula = "$weights $source"

    @classmethod
    def output_shape(cls, source: Shape, layer: LayerSettings) -> Shape:
        return Shape(1, 1, layer.size)

    @property
    def stacks(self) -> bool:
        return True

    @property
    def fan_in(self) -> int:
        return self.source_shape.units

    @property
    def weight_grid(self) -> tuple[int, int, int, int]:
        source, target = self.source_shape, self.target_shape
        return target.positions, target.channels, source.positions, source.channels

    def sources(self, unit: int | Indices) -> Indices:
        return np.broadcast_to(np.arange(self.fan_in), (*np.shape(unit)[:-1], self.fan_in))

    def patches(self, a: Array) -> Array:
        return a[:, None, :]

    def forward(self, buffers: Buffers) -> list[Op]:
        w, a, z = buffers.parameters["weights"], buffers.a, buffers.z
        return [_product(_by_run(a), w.mT, _by_run(z))]  # z = W·a

    def weight_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        return [_product(_by_run(delta).mT, _by_run(buffers.a), out)]  # ∂E/∂wᵢⱼ = δᵢ·aⱼ

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        return [_product(_by_run(delta), buffers.parameters["weights"], _by_run(out))]  # ∂E/∂aⱼ = Σᵢ δᵢ·wᵢⱼ

    def explain_backward(self, unit: int, a: Array, parameters: Values, delta: Array, most: int) -> Working:
        return Working(parameters["weights"][:, unit], delta)

    def count_text(self) -> str:
        return localize(f"{self.fan_in:,} × {self.target_shape.units:,}")

    def copy_inputs(self, weights: Array) -> int:
        weights[: self.fan_in] = np.eye(self.fan_in)
        return self.fan_in

    def regridded(self, old: Connection, indices: Indices, positions: Indices) -> Indices | None:
        return indices if isinstance(old, Dense) and old.weight_grid[::2] == self.weight_grid[::2] else None


DENSE = Kind(
    "dense",
    title=N_("fully connected"),
    connection=Dense,
    layer_name=N_("hidden {number}"),
    settings=NEURONS,
    piece=N_("layer"),
    icon="dots-vertical",
    tip=N_("A fully connected layer. Drag it into a gap."),
    words=N_("fully connected, dense"),
    meaning=N_("Each neuron of the layer has a link from every neuron of the layer before."),
)

DENSE_SKIP = Kind(
    "dense",
    title=N_("skip connection"),
    connection=Dense,
    words=N_("skip connection, skip connections"),
    meaning=N_("Links that jump over one or more layers."),
)
