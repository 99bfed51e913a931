"""Pooling layers: max and average."""

from abc import abstractmethod
from dataclasses import replace
from functools import partial

import numpy as np

from nnplayground.base.i18n import N_
from nnplayground.engine.arrays import Array, Flags, Indices, Op
from nnplayground.engine.layers.connection import PADDING, Buffers
from nnplayground.engine.layers.kind import WINDOW, Kind
from nnplayground.engine.layers.parameter import Values
from nnplayground.engine.layers.settings import LayerSettings
from nnplayground.engine.layers.shape import Shape
from nnplayground.engine.layers.sliding_window import BY_TAP, Windowed
from nnplayground.engine.working import Working, number


class Pool(Windowed):
    """A connection in which each unit summarises one window of one map. It has links but no weights."""

    backward_formula = r"\sum_i w_{ij}\,\delta_i"
    mixes_maps = False
    grows_exactly = True

    @staticmethod
    def _most_padding(kernel: int) -> int:
        return kernel // 2

    @staticmethod
    def _maps(source: Shape, layer: LayerSettings) -> int:
        return source.channels

    @property
    def fan_in(self) -> int:
        return self.taps

    def sources(self, unit: int | Indices) -> Indices:
        channels = self.source_shape.channels
        in_own_map = unit % channels + channels * np.arange(self.fan_in)
        return np.take_along_axis(super().sources(unit), in_own_map, -1)

    def explain_forward(self, unit: int, a: Array, parameters: Values, most: int) -> Working:
        """The unit's working, with ∂z/∂input in place of the weights that pooling lacks."""
        values = self._entering(unit, a)
        return Working(self.derivatives(values, self.sources(unit) != PADDING), values)

    def explain_backward(self, unit: int, a: Array, parameters: Values, delta: Array, most: int) -> Working:
        positions, taps = self._covering(unit)
        readers = positions * self.source_shape.channels + unit % self.source_shape.channels
        workings = (self.explain_forward(reader, a, parameters, most) for reader in readers)
        shares = [each.weights[tap] for each, tap in zip(workings, taps, strict=True)]
        return Working(np.array(shares), delta[readers])

    @abstractmethod
    def derivatives(self, values: Array, inside: Flags) -> Array:
        """∂z/∂value for the values of one window, for display. On the padding, `inside` is false."""

    def _combine(self, buffers: Buffers, combine: np.ufunc, fill: float) -> list[Op]:
        """Steps that reduce each window with `combine`. The padding holds `fill`."""
        patches, steps = self._unfold(buffers.a, BY_TAP, fill, buffers.scratch)
        buffers.kept["taps"] = taps = patches.reshape(self.fan_in, *buffers.z.shape)
        return [*steps, partial(combine.reduce, taps, 0, out=buffers.z)]


class MaxPool(Pool):
    function = "max"
    counts_padding = False
    forward_note = N_("Passes on its window's largest.")
    backward_note = N_("A maximum gives weight 1 to its largest input and 0 to the others.")
    formula = r"\operatorname{maxpool}($source)"
    unit_formula = r"a^{($layer)}_{m,r,c} = \max_{p,q \le $kernel} ${a}_{m,\,$place}"

    @classmethod
    def output_shape(cls, source: Shape, layer: LayerSettings) -> Shape:
        shape = super().output_shape(source, layer)

        def rounded_up(side: int, count: int) -> int:
            start = count * layer.stride - layer.padding  # of one more window
            return count + (start < side and start - layer.stride + layer.kernel < side + layer.padding)

        height, width = map(rounded_up, source[:2], shape[:2])
        return Shape(height, width, shape.channels) if layer.rounds_up else shape

    def explain_forward(self, unit: int, a: Array, parameters: Values, most: int) -> Working:
        working = super().explain_forward(unit, a, parameters, most)
        inside = working.inputs[self.sources(unit) != PADDING]
        return replace(working, expression=f"max({', '.join(map(number, inside))})")

    def derivatives(self, values: Array, inside: Flags) -> Array:
        winner = np.where(inside, values, -np.inf).argmax()
        return np.asarray(np.arange(len(values)) == winner, np.float64)

    def forward(self, buffers: Buffers) -> list[Op]:
        steps = self._combine(buffers, np.maximum, -np.inf)
        return steps + self._find_winners(buffers) if buffers.training else steps

    def _find_winners(self, buffers: Buffers) -> list[Op]:
        """Steps that note the rank of each window's largest. Blank paper gives many ties: the first wins."""
        taps = buffers.kept["taps"]
        ranks = np.arange(len(taps), 0, -1, dtype=np.min_scalar_type(len(taps)))[:, None]
        wins, ranked = np.empty(taps.shape, bool), np.empty((len(taps), buffers.z.size), ranks.dtype)
        winners = np.empty(buffers.z.size, ranks.dtype)
        buffers.kept["winners"] = winners, ranks
        return [
            partial(np.equal, taps, buffers.z, wins),
            partial(np.multiply, wins.view(np.uint8).reshape(ranked.shape), ranks, ranked),
            partial(np.maximum.reduce, ranked, 0, out=winners),
        ]

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        """Steps that give each window's whole gradient to its largest unit."""
        steps = [] if buffers.training else self.forward(buffers) + self._find_winners(buffers)
        by_tap = buffers.scratch.view(0, (*self.kernel_shape, len(delta), *self.target_shape))
        shares = by_tap.reshape(self.fan_in, -1)
        steps += [
            partial(np.equal, *buffers.kept["winners"], shares),
            partial(np.multiply, shares, delta.ravel(), shares),
        ]
        return steps + self._fold(by_tap.transpose(np.argsort(BY_TAP)), out)


class AveragePool(Pool):
    function = "mean"
    forward_note = N_("Passes on its window's mean.")
    backward_note = N_("An average gives every input the same weight.")
    formula = r"\operatorname{averagepool}($source)"
    unit_formula = r"a^{($layer)}_{m,r,c} = \frac{1}{$area} \sum_{p,q=1}^{$kernel} ${a}_{m,\,$place}"

    def derivatives(self, values: Array, inside: Flags) -> Array:
        return np.full(len(values), 1 / len(values))

    def forward(self, buffers: Buffers) -> list[Op]:
        return [*self._combine(buffers, np.add, 0.0), partial(np.divide, buffers.z, self.fan_in, buffers.z)]

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        shares, by_window = self._new_shares(delta), self.target_shape.as_maps(delta)[:, :, :, None, None]
        return [partial(np.divide, by_window, self.fan_in, shares), *self._fold(shares, out)]


MAX_POOL = Kind(
    "max-pool",
    title=N_("max pooling"),
    connection=MaxPool,
    layer_name=N_("max pool {number}"),
    settings=WINDOW,
    defaults={"kernel": 2, "stride": 2},
    piece=N_("max"),
    icon="arrow-collapse-all",
    tip=N_("Max pooling: keeps the largest value of each patch."),
    words=N_("pooling, pool, max pool, max pooling, avg pool, average pooling"),
    meaning=N_(
        "A layer that shrinks a picture, by keeping only the largest value or the mean of each small patch."
    ),
)

AVERAGE_POOL = replace(
    MAX_POOL,
    name="average-pool",
    title=N_("average pooling"),
    connection=AveragePool,
    layer_name=N_("avg pool {number}"),
    piece=N_("avg"),
    icon="blur",
    tip=N_("Average pooling: keeps the mean of each patch."),
)
