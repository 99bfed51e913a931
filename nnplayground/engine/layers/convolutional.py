"""The convolutional layer."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnplayground.base.i18n import N_, tr
from nnplayground.engine.arrays import Array, Op
from nnplayground.engine.layers.connection import Buffers
from nnplayground.engine.layers.kind import NEURONS, WINDOW, Kind
from nnplayground.engine.layers.shape import Shape
from nnplayground.engine.layers.sliding_window import WeightedWindow, copy_step
from nnplayground.engine.layers.winograd import KERNEL, Winograd


def _windows_by_column(
    maps: Array, kernel: tuple[int, int], stride: int, border: tuple[int, int]
) -> tuple[Array, list[Op]]:
    """Every window as a row of numbers, so that convolving is a matrix product, and the steps that fill them.

    The shape is (window's x, rows·window's y, kernel²·channels). Each strip of the maps, one window high,
    is stored column by column, so neighbouring windows overlap in memory and need no copies of their own.
    """
    (rows, height, width, channels), (high, wide), (top, left) = maps.shape, kernel, border
    count = (height + 2 * top - high) // stride + 1
    strips = np.zeros((rows, count, width + 2 * left, high, channels), maps.dtype)
    steps = []
    for y in range(high):  # within the strip
        lines = np.arange(count) * stride + y - top
        inside = np.flatnonzero((lines >= 0) & (lines < height))  # the others lie on the padding and stay 0
        if len(inside):
            first, last = inside[0], inside[-1]
            source = maps[:, lines[first] : lines[last] + 1 : stride]
            steps.append(copy_step(strips[:, first : last + 1, left : left + width, y], source))
    column = high * channels
    windows = sliding_window_view(strips.reshape(rows * count, -1), wide * column, axis=1)
    return windows[:, :: stride * column].swapaxes(0, 1), steps


def _by_column(signal: Array, shape: Shape) -> Array:
    """A view of the maps as (x, rows·y, channels)."""
    return signal.reshape(-1, shape.width, shape.channels).swapaxes(0, 1)


class Convolution(WeightedWindow):
    """A connection in which each unit sees one window, and all units of a map share their weights."""

    shared_kernel = True
    forward_note = N_("The whole map shares these weights.")
    formula = r"$weights \ast $source"
    unit_formula = (
        r"($weights \ast $source)_{m,r,c} = "
        r"\sum_n \sum_{p,q=1}^{$kernel} w^{($layer)}_{m,p,q,n}\,${a}_{n,\,$place}"
    )

    @property
    def weight_grid(self) -> tuple[int, int, int, int]:
        return 1, self.target_shape.channels, self.taps, self.source_shape.channels

    def count_text(self) -> str:
        return tr("{product} shared").format(product=super().count_text())

    def _kernels(self, weights: Array) -> Array:
        """A view as (x, y, channels, maps), the order in which `_windows_by_column` lists a window."""
        return weights.reshape(len(weights), *self.kernel_shape, -1).transpose(2, 1, 3, 0)

    def _convolve(self, windows: Array, kernels: Array, out: Array) -> list[Op]:
        matrix = np.empty((windows.shape[-1], kernels.shape[-1]), kernels.dtype)
        return [
            partial(np.copyto, matrix.reshape(kernels.shape), kernels),
            partial(np.matmul, windows, matrix, out),
        ]

    def _suits_winograd(self, rows: int) -> bool:
        """Whether Winograd's method applies, and the layer is large enough for it to pay."""
        source, target = self.source_shape, self.target_shape
        wide = min(source.channels, target.channels) >= 16 and rows * target.positions >= 512
        return (self.kernel, self.stride) == (KERNEL, 1) and wide and target.height == target.width >= 4

    def forward(self, buffers: Buffers) -> list[Op]:
        maps = self.source_shape.as_maps(buffers.a)
        if not buffers.shown and self._suits_winograd(len(maps)):
            plan = Winograd(
                maps,
                buffers.parameters["weights"],
                self.target_shape.as_maps(buffers.z),
                self.padding,
                buffers.scratch,
            )
            buffers.kept["winograd"] = plan
            return plan.forward()
        windows, steps = _windows_by_column(maps, self.kernel_shape, self.stride, self.border)
        buffers.kept["windows"] = windows
        return steps + self._convolve(
            windows, self._kernels(buffers.parameters["weights"]), _by_column(buffers.z, self.target_shape)
        )

    def weight_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        """Steps that write ∂E/∂w: for a shared weight, the sum of δ·a over all places where it is used."""
        if isinstance(plan := buffers.kept.get("winograd"), Winograd):
            return plan.weight_gradient(self.target_shape.as_maps(delta), out)
        per_column = np.empty((self.target_shape.width, *out.shape), out.dtype)
        total = np.empty_like(out)
        by_column = total.reshape(len(out), *self.kernel_shape[::-1], -1).transpose(1, 2, 3, 0)
        return [
            partial(np.matmul, _by_column(delta, self.target_shape).mT, buffers.kept["windows"], per_column),
            partial(np.add.reduce, per_column, 0, out=total),
            partial(np.copyto, self._kernels(out), by_column),
        ]

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        if isinstance(plan := buffers.kept.get("winograd"), Winograd):
            return plan.source_gradient(self.source_shape.as_maps(out))
        if self.stride > 1:
            shares, by_unit = self._new_shares(delta), delta.reshape(-1, self.target_shape.channels)
            scatter = partial(
                np.matmul, by_unit, buffers.parameters["weights"], shares.reshape(len(by_unit), -1)
            )
            return [scatter, *self._fold(shares, out)]
        # At stride 1 this is itself a convolution, of δ with the kernels turned half round.
        maps = self.target_shape.as_maps(delta)
        (high, wide), (top, left) = self.kernel_shape, self.border
        windows, steps = _windows_by_column(maps, self.kernel_shape, 1, (high - 1 - top, wide - 1 - left))
        turned = self._kernels(buffers.parameters["weights"])[::-1, ::-1].swapaxes(2, 3)
        return steps + self._convolve(windows, turned, _by_column(out, self.source_shape))


CONVOLUTION = Kind(
    "convolution",
    title=N_("convolution"),
    connection=Convolution,
    layer_name=N_("conv {number}"),
    settings=(*NEURONS, *WINDOW, "bias_per_unit"),
    defaults={"kernel": 3, "padding": 1},
    least_maps=8,
    piece=N_("conv"),
    icon="checkbox-multiple-blank-outline",
    tip=N_("A convolution: the same small set of weights slides over the whole image."),
    words=N_("convolution, convolutions, convolutional, conv"),
    meaning=N_(
        "A layer that slides a few small patterns of weights over a picture, and notes where each one fits."
    ),
)
