"""Connections that slide a small window over maps: local, convolution and pooling."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnplayground.engine.arrays import Array, Indices, Op
from nnplayground.engine.connections import PADDING, Buffers, Connection
from nnplayground.engine.layers import Shape

# Orders for the axes of `Windowed._windows`: window after window, or each place in the window on its own.
BY_WINDOW = (0, 1, 2, 3, 4, 5)
BY_TAP = (3, 4, 0, 1, 2, 5)


def _maps(signal: Array, shape: Shape) -> Array:
    return signal.reshape(len(signal), shape.side, shape.side, shape.channels)


def _frame(maps: Array, padding: int, fill: float = 0.0) -> tuple[Array, Array]:
    """A buffer for `maps` with a border around each, and the view of its inside."""
    rows, side, _, channels = maps.shape
    framed = np.full((rows, side + 2 * padding, side + 2 * padding, channels), fill, maps.dtype)
    return framed, framed[:, padding : padding + side, padding : padding + side]


def _copy(target: Array, source: Array) -> Op:
    """Moves each run along the last axis as one item, which is twice as quick for short runs."""
    run = np.dtype((np.void, source.shape[-1] * source.itemsize))
    return partial(np.copyto, target.view(run), source.view(run))


def _windows_by_column(maps: Array, kernel: int, stride: int, padding: int) -> tuple[Array, list[Op]]:
    """Every window as a row of numbers, so that convolving is a matrix product, and the steps that fill them.

    The shape is (window's x, rows·window's y, kernel²·channels). Each strip of the maps, one window high,
    is stored column by column, so neighbouring windows overlap in memory and need no copies of their own.
    """
    rows, side, _, channels = maps.shape
    count = (side + 2 * padding - kernel) // stride + 1
    strips = np.zeros((rows, count, side + 2 * padding, kernel, channels), maps.dtype)
    steps = []
    for y in range(kernel):  # within the strip
        lines = np.arange(count) * stride + y - padding
        inside = np.flatnonzero((lines >= 0) & (lines < side))  # the others lie on the padding and stay 0
        if len(inside):
            first, last = inside[0], inside[-1]
            source = maps[:, lines[first] : lines[last] + 1 : stride]
            steps.append(_copy(strips[:, first : last + 1, padding : padding + side, y], source))
    column = kernel * channels
    windows = sliding_window_view(strips.reshape(rows * count, -1), kernel * column, axis=1)
    return windows[:, :: stride * column].swapaxes(0, 1), steps


def _by_column(signal: Array, shape: Shape) -> Array:
    """A view of the maps as (x, rows·y, channels)."""
    return signal.reshape(-1, shape.side, shape.channels).swapaxes(0, 1)


@dataclass(frozen=True)
class Windowed(Connection):
    kernel: int
    stride: int
    padding: int

    @property
    def fan_in(self) -> int:
        return self.kernel**2 * self.source_shape.channels

    def sources(self, unit: int) -> Indices:
        side, channels = self.source_shape
        top, left = divmod(unit // self.target_shape.channels, self.target_shape.side)
        y, x, channel = np.indices((self.kernel, self.kernel, channels))
        y += top * self.stride - self.padding
        x += left * self.stride - self.padding
        inside = (y >= 0) & (y < side) & (x >= 0) & (x < side)
        return np.where(inside, (y * side + x) * channels + channel, PADDING).ravel()

    def patches(self, a: Array) -> Array:
        patches, steps = self._unfold(np.ascontiguousarray(a))
        for step in steps:
            step()
        return patches.reshape(len(a), self.target_shape.positions, -1)

    def _windows(self, framed: Array) -> Array:
        """A view of `framed` as (rows, window's y, window's x, y within it, x within it, channels)."""
        every = sliding_window_view(framed, (self.kernel, self.kernel), axis=(1, 2), writeable=True)
        return np.moveaxis(every[:, :: self.stride, :: self.stride], 3, 5)

    def _unfold(
        self, a: Array, order: tuple[int, ...] = BY_WINDOW, fill: float = 0
    ) -> tuple[Array, list[Op]]:
        """A buffer for `_windows` with its axes in that order, and the steps that copy them into it."""
        framed = maps = _maps(a, self.source_shape)
        steps: list[Op] = []
        if self.padding:
            framed, inside = _frame(maps, self.padding, fill)
            steps.append(partial(np.copyto, inside, maps))
        windows = self._windows(framed).transpose(order)
        patches = np.empty(windows.shape, a.dtype)
        return patches, [*steps, _copy(patches, windows)]

    def _fold(self, shares: Array, out: Array) -> list[Op]:
        """Steps that add up, for each source unit, its share of the gradient in every window that covers it.

        `shares` is shaped like `_windows`.
        """
        maps = _maps(out, self.source_shape)
        if not self.padding and self.kernel == self.stride and self.source_shape.side % self.stride == 0:
            return [_copy(self._windows(maps), shares)]  # the windows are tiles: one share each
        framed, inside = _frame(maps, self.padding)
        windows = self._windows(framed)
        taps = [
            (windows[..., y, x, :], shares[..., y, x, :]) for y, x in np.ndindex(self.kernel, self.kernel)
        ]
        adds = [partial(np.add, tap, share, tap) for tap, share in taps]
        return [partial(framed.fill, 0), *adds, partial(np.copyto, maps, inside)]

    def _new_shares(self, delta: Array) -> Array:
        side, channels = self.target_shape.side, self.source_shape.channels
        return np.empty((len(delta), side, side, self.kernel, self.kernel, channels), delta.dtype)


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


class Convolution(Windowed):
    """Each unit sees one window, and all units of a map share their weights."""

    @property
    def weight_grid(self) -> tuple[int, int, int, int]:
        return 1, self.target_shape.channels, self.kernel**2, self.source_shape.channels

    def weight_row(self, unit: int) -> int:
        return unit % self.target_shape.channels

    def _kernels(self, weights: Array) -> Array:
        """A view as (x, y, channels, maps), the order in which `_windows_by_column` lists a window."""
        return weights.reshape(len(weights), self.kernel, self.kernel, -1).transpose(2, 1, 3, 0)

    def _convolve(self, windows: Array, kernels: Array, out: Array) -> list[Op]:
        matrix = np.empty((windows.shape[-1], kernels.shape[-1]), kernels.dtype)
        return [
            partial(np.copyto, matrix.reshape(kernels.shape), kernels),
            partial(np.matmul, windows, matrix, out),
        ]

    def forward(self, buffers: Buffers) -> list[Op]:
        maps = _maps(buffers.a, self.source_shape)
        windows, steps = _windows_by_column(maps, self.kernel, self.stride, self.padding)
        buffers.kept["windows"] = windows
        return steps + self._convolve(
            windows, self._kernels(buffers.w), _by_column(buffers.z, self.target_shape)
        )

    def weight_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        """A shared weight's gradient is the sum of δ·a over all the places where it is used."""
        per_column = np.empty((self.target_shape.side, *out.shape), out.dtype)
        total = np.empty_like(out)
        return [
            partial(np.matmul, _by_column(delta, self.target_shape).mT, buffers.kept["windows"], per_column),
            partial(np.add.reduce, per_column, 0, out=total),
            partial(np.copyto, self._kernels(out), self._kernels(total).swapaxes(0, 1)),
        ]

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        if self.stride > 1:
            shares, by_unit = self._new_shares(delta), delta.reshape(-1, self.target_shape.channels)
            spread = partial(np.matmul, by_unit, buffers.w, shares.reshape(len(by_unit), -1))
            return [spread, *self._fold(shares, out)]
        # At stride 1 this is itself a convolution, of δ with the kernels turned half round.
        maps = _maps(delta, self.target_shape)
        windows, steps = _windows_by_column(maps, self.kernel, 1, self.kernel - 1 - self.padding)
        turned = self._kernels(buffers.w)[::-1, ::-1].swapaxes(2, 3)
        return steps + self._convolve(windows, turned, _by_column(out, self.source_shape))


class Pool(Windowed):
    """Each unit sums up one window of one map. It has links but no weights."""

    @property
    def fan_in(self) -> int:
        return self.kernel**2

    @property
    def weight_grid(self) -> tuple[int, int, int, int]:
        return 0, 0, 0, 0

    def sources(self, unit: int) -> Indices:
        channels = self.source_shape.channels
        return super().sources(unit)[unit % channels :: channels]

    def weight_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        return []

    def _combine(self, buffers: Buffers, combine: np.ufunc, fill: float) -> list[Op]:
        patches, steps = self._unfold(buffers.a, BY_TAP, fill)
        buffers.kept["patches"] = patches
        taps = patches.reshape(self.fan_in, *buffers.z.shape)
        return [*steps, partial(combine.reduce, taps, 0, out=buffers.z)]


class MaxPool(Pool):
    def forward(self, buffers: Buffers) -> list[Op]:
        return self._combine(buffers, np.maximum, -np.inf)

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        """The largest unit takes the whole gradient. Blank paper gives many ties, which go to the first."""
        patches = buffers.kept["patches"]
        taps = patches.reshape(self.fan_in, *delta.shape)
        wins, taken, shares = np.empty(taps.shape, bool), np.empty(delta.shape, bool), np.empty_like(taps)
        steps: list[Op] = [partial(np.equal, taps, buffers.z, wins), partial(taken.fill, False)]
        for won in wins:
            steps += [partial(np.greater, won, taken, won), partial(np.logical_or, taken, won, taken)]
        steps += [partial(np.copyto, shares, wins), partial(np.multiply, shares, delta, shares)]
        return steps + self._fold(shares.reshape(patches.shape).transpose(np.argsort(BY_TAP)), out)


class AveragePool(Pool):
    def forward(self, buffers: Buffers) -> list[Op]:
        return [*self._combine(buffers, np.add, 0.0), partial(np.divide, buffers.z, self.fan_in, buffers.z)]

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        shares, by_window = self._new_shares(delta), _maps(delta, self.target_shape)[:, :, :, None, None]
        return [partial(np.divide, by_window, self.fan_in, shares), *self._fold(shares, out)]
