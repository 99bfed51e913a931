"""What local, convolutional and pooling layers share: a small window that slides over maps."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnplayground.engine.arrays import Array, Indices, Op, Scratch, aligned, run_all
from nnplayground.engine.layers.connection import PADDING, Connection

# Orders for the axes of `Windowed._windows`: window after window, or each place in the window on its own.
BY_WINDOW = (0, 1, 2, 3, 4, 5)
BY_TAP = (3, 4, 0, 1, 2, 5)


def _frame(maps: Array, padding: int, fill: float = 0.0) -> tuple[Array, Array]:
    """A buffer for `maps` with a border around each, and the view of its inside."""
    rows, height, width, channels = maps.shape
    framed = np.full((rows, height + 2 * padding, width + 2 * padding, channels), fill, maps.dtype)
    return framed, framed[:, padding : padding + height, padding : padding + width]


def copy_step(target: Array, source: Array) -> Op:
    """Moves each run along the last axis as one item, which is twice as quick for short runs."""
    run = np.dtype((np.void, source.shape[-1] * source.itemsize))
    return partial(np.copyto, target.view(run), source.view(run))


@dataclass(frozen=True)
class Windowed(Connection):
    kernel: int
    stride: int
    padding: int

    @property
    def fan_in(self) -> int:
        return self.kernel**2 * self.source_shape.channels

    def sources(self, unit: int | Indices) -> Indices:
        """For a column of units, a row for each."""
        height, width, channels = self.source_shape
        top, left, _ = self.target_shape.locate(np.asarray(unit))
        y, x, channel = np.indices((self.kernel, self.kernel, channels)).reshape(3, -1)
        y, x = y + (top * self.stride - self.padding), x + (left * self.stride - self.padding)
        inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
        return np.where(inside, (y * width + x) * channels + channel, PADDING)

    def patches(self, a: Array) -> Array:
        patches, steps = self._unfold(np.ascontiguousarray(a))
        run_all(steps)
        return patches.reshape(len(a), self.target_shape.positions, -1)

    def _windows(self, framed: Array) -> Array:
        """A view of `framed` as (rows, window's y, window's x, y within it, x within it, channels)."""
        every = sliding_window_view(framed, (self.kernel, self.kernel), axis=(1, 2), writeable=True)
        return np.moveaxis(every[:, :: self.stride, :: self.stride], 3, 5)

    def _unfold(
        self, a: Array, order: tuple[int, ...] = BY_WINDOW, fill: float = 0, scratch: Scratch | None = None
    ) -> tuple[Array, list[Op]]:
        """A buffer for `_windows` with its axes in that order, and the steps that copy them into it."""
        framed = maps = self.source_shape.as_maps(a)
        steps: list[Op] = []
        if self.padding:
            framed, inside = _frame(maps, self.padding, fill)
            steps.append(partial(np.copyto, inside, maps))
        windows = self._windows(framed).transpose(order)
        patches = scratch.view(0, windows.shape) if scratch else aligned(windows.shape, a.dtype)
        return patches, [*steps, copy_step(patches, windows)]

    def _fold(self, shares: Array, out: Array) -> list[Op]:
        """Steps that add up, for each source unit, its share of the gradient in every window that covers it.

        `shares` is shaped like `_windows`.
        """
        maps = self.source_shape.as_maps(out)
        left_over = self.source_shape.height % self.stride + self.source_shape.width % self.stride
        if self.kernel == self.stride and not self.padding and not left_over:
            return [copy_step(self._windows(maps), shares)]  # the windows are tiles: one share each
        framed, inside = _frame(maps, self.padding)
        windows = self._windows(framed)
        taps = [
            (windows[..., y, x, :], shares[..., y, x, :]) for y, x in np.ndindex(self.kernel, self.kernel)
        ]
        adds = [partial(np.add, tap, share, tap) for tap, share in taps]
        return [partial(framed.fill, 0), *adds, partial(np.copyto, maps, inside)]

    def _new_shares(self, delta: Array) -> Array:
        (height, width, _), channels = self.target_shape, self.source_shape.channels
        return np.empty((len(delta), height, width, self.kernel, self.kernel, channels), delta.dtype)
