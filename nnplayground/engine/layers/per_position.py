"""The fully connected layer that is applied at each position of a sequence."""

from functools import partial

import numpy as np

from nnplayground.base.i18n import N_, localize, tr
from nnplayground.engine.arrays import Array, Indices, Op
from nnplayground.engine.layers.connection import Buffers, Connection, Window
from nnplayground.engine.layers.kind import NEURONS, Kind
from nnplayground.engine.layers.parameter import Values
from nnplayground.engine.layers.settings import LayerSettings
from nnplayground.engine.layers.shape import Shape
from nnplayground.engine.layers.weighted_sum import WeightedSum
from nnplayground.engine.working import Working


class PerPosition(WeightedSum):
    """zᵢ = Σⱼ wᵢⱼ·aⱼ over the channels of one position. All positions share the weights."""

    formula = "$weights $source"
    forward_note = N_("All positions share these weights.")

    @classmethod
    def output_shape(cls, source: Shape, layer: LayerSettings) -> Shape:
        return source._replace(channels=layer.size)

    def forward(self, buffers: Buffers) -> list[Op]:
        a, z = self.source_shape.by_position(buffers.a), self.target_shape.by_position(buffers.z)
        return [partial(np.matmul, a, buffers.parameters["weights"].T, z)]

    def weight_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        a, delta = self.source_shape.by_position(buffers.a), self.target_shape.by_position(delta)
        return [partial(np.matmul, delta.T, a, out)]

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        out, delta = self.source_shape.by_position(out), self.target_shape.by_position(delta)
        return [partial(np.matmul, delta, buffers.parameters["weights"], out)]

    @property
    def window(self) -> Window:
        return Window()

    @property
    def takes_dropout(self) -> bool:
        return True

    @property
    def fan_in(self) -> int:
        return self.source_shape.channels

    @property
    def weight_grid(self) -> tuple[int, int, int, int]:
        return 1, self.target_shape.channels, 1, self.source_shape.channels

    def sources(self, unit: int | Indices) -> Indices:
        return np.asarray(unit // self.target_shape.channels * self.fan_in + np.arange(self.fan_in))

    def patches(self, a: Array) -> Array:
        return a.reshape(len(a), -1, self.fan_in)

    def explain_backward(self, unit: int, a: Array, parameters: Values, delta: Array, most: int) -> Working:
        position, channel = divmod(unit, self.fan_in)
        return Working(parameters["weights"][:, channel], self.target_shape.by_position(delta)[position])

    def count_text(self) -> str:
        product = localize(f"{self.fan_in:,} × {self.target_shape.channels:,}")
        return tr("{product} shared").format(product=product)

    def copy_inputs(self, weights: Array) -> int:
        used = min(self.weight_shape)
        weights[:used] = np.eye(used, self.fan_in)
        return used

    def regridded(self, old: Connection, indices: Indices, positions: Indices) -> Indices | None:
        return indices if isinstance(old, PerPosition) else None


PER_POSITION = Kind(
    "per-position",
    title=N_("layer at each position"),
    connection=PerPosition,
    layer_name=N_("hidden {number}"),
    settings=NEURONS,
    least_maps=8,
    piece=N_("per letter"),
    icon="dots-vertical",
    tip=N_("A layer at each position: the same neurons work on every letter, one letter at a time."),
)
