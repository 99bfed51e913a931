"""What local, convolutional and pooling layers share: a small window that slides over maps."""

from dataclasses import dataclass
from functools import partial
from math import prod
from string import Template
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import localize, tr
from nnplayground.engine.arrays import Array, Indices, Op, Scratch, run_all
from nnplayground.engine.layers.connection import PADDING, Connection, Window
from nnplayground.engine.layers.parameter import Values
from nnplayground.engine.layers.settings import LayerSettings
from nnplayground.engine.layers.shape import Shape
from nnplayground.engine.layers.weighted_sum import NEW, WeightedSum
from nnplayground.engine.working import Working

# Orders for the axes of `Windowed._windows`: window after window, or each place in the window on its own.
BY_WINDOW = (0, 1, 2, 3, 4, 5)
BY_TAP = (3, 4, 0, 1, 2, 5)


def copy_step(target: Array, source: Array) -> Op:
    """A step that copies each run along the last axis as one item: twice as quick for short runs."""
    run = np.dtype((np.void, source.shape[-1] * source.itemsize))
    return partial(np.copyto, target.view(run), source.view(run))


@dataclass(frozen=True)
class Windowed(Connection):
    """A connection in which each unit sees one square window of its source's maps."""

    kernel: int
    stride: int
    padding: int

    counts_padding: ClassVar[bool] = True  # as 0; otherwise the padding is left out
    # LaTeX for the unit of map m at row r, column c, with p and q running over its window.
    # Besides what `formula` may use, it has $kernel, $area (kernel²), $a (the signal read) and $place in it.
    unit_formula: ClassVar[str]

    @classmethod
    def output_shape(cls, source: Shape, layer: LayerSettings) -> Shape:
        kernel, padding, side = layer.kernel, layer.padding, min(source.height, source.width)
        if not source.is_map:
            raise PlaygroundError(
                tr(
                    "This kind of layer slides a window over an image, "
                    "so it must follow an image input or a layer of maps."
                )
            )
        if kernel < 1 or layer.stride < 1 or padding < 0:
            raise PlaygroundError(tr("Kernel and stride must be at least 1, and padding at least 0."))
        if layer.stride > side + 2 * padding:
            raise PlaygroundError(
                tr("A stride of {stride} steps right off maps of {size}.").format(
                    stride=layer.stride, size=source.map_size
                )
            )
        most_padding = min(cls._most_padding(kernel), side)
        if padding > most_padding:
            raise PlaygroundError(
                tr("A {kernel}×{kernel} window takes a padding of at most {padding} here.").format(
                    kernel=kernel, padding=most_padding
                )
            )
        if kernel > side + 2 * padding:
            raise PlaygroundError(
                tr(
                    "A {kernel}×{kernel} window does not fit into maps of {size}. "
                    "Use a smaller kernel, more padding or less pooling."
                ).format(kernel=kernel, size=source.map_size)
            )
        height, width = ((length + 2 * padding - kernel) // layer.stride + 1 for length in source[:2])
        return Shape(height, width, cls._maps(source, layer))

    @staticmethod
    def _most_padding(kernel: int) -> int:
        return kernel - 1

    @staticmethod
    def _maps(source: Shape, layer: LayerSettings) -> int:
        return layer.size

    @property
    def kernel_shape(self) -> tuple[int, int]:
        """The height and width of a window."""
        return self.kernel, self.kernel

    @property
    def border(self) -> tuple[int, int]:
        """The padding above and below, and that to the left and right."""
        return self.padding, self.padding

    @property
    def window(self) -> Window:
        return Window(self.kernel, self.stride, self.padding)

    @property
    def taps(self) -> int:
        return prod(self.kernel_shape)

    @property
    def gathered(self) -> int:
        return self.target_shape.positions * self.taps * self.source_shape.channels

    @property
    def fan_in(self) -> int:
        return self.taps * self.source_shape.channels

    def sources(self, unit: int | Indices) -> Indices:
        height, width, channels = self.source_shape
        top, left, _ = self.target_shape.locate(np.asarray(unit))
        y, x, channel = np.indices((*self.kernel_shape, channels)).reshape(3, -1)
        y, x = y + (top * self.stride - self.border[0]), x + (left * self.stride - self.border[1])
        inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
        return np.where(inside, (y * width + x) * channels + channel, PADDING)

    def _place(self, at: str, tap: str) -> str:
        """LaTeX for the source's index along one axis."""
        return f"{self.stride if self.stride > 1 else ''}{at} + {tap} - {self.stride + self.padding}"

    def _caption_and_place(self) -> tuple[str, str]:
        if not self.padding:
            caption = tr("{layer}, for map m at row r, column c")
        elif self.counts_padding:
            caption = tr("{layer}, for map m at row r, column c; padding counts as 0")
        else:
            caption = tr("{layer}, for map m at row r, column c; padding is left out")
        return caption, rf"{self._place('r', 'p')},\,{self._place('c', 'q')}"

    def definitions(self) -> list[tuple[str, str]]:
        caption, place = self._caption_and_place()
        read = f"a^{{({self.source})}}" if self.source else "x"
        latex = Template(self.unit_formula).safe_substitute(
            kernel=self.kernel, area=self.taps, a=read, place=place
        )
        return [(caption, latex)]

    def _covering(self, unit: int) -> tuple[Indices, Indices]:
        """The target positions whose windows cover a source unit, and its place within each."""
        (row, column, _), (height, width, _) = self.source_shape.locate(unit), self.target_shape
        y = row + self.border[0] - np.arange(height) * self.stride
        x = column + self.border[1] - np.arange(width) * self.stride
        high, wide = self.kernel_shape
        tops, lefts = np.nonzero(np.outer((y >= 0) & (y < high), (x >= 0) & (x < wide)))
        return tops * width + lefts, y[tops] * wide + x[lefts]

    @property
    def framed_size(self) -> tuple[int, int]:
        """The height and width of the source's maps with their padding, and whatever hangs over that."""
        axes = zip(self.source_shape[:2], self.target_shape[:2], self.border, self.kernel_shape, strict=True)
        height, width = (
            max(side + 2 * edge, (count - 1) * self.stride + taps) for side, count, edge, taps in axes
        )
        return height, width

    def _frame(self, maps: Array, fill: float = 0.0) -> tuple[Array, Array]:
        """A buffer for `maps` with a border around each, and the view of its inside."""
        (rows, height, width, channels), (top, left) = maps.shape, self.border
        framed = np.full((rows, *self.framed_size, channels), fill, maps.dtype)
        return framed, framed[:, top : top + height, left : left + width]

    def _windows(self, framed: Array) -> Array:
        """A view of `framed` as (rows, window's y, window's x, y within it, x within it, channels)."""
        every = sliding_window_view(framed, self.kernel_shape, axis=(1, 2), writeable=True)
        return np.moveaxis(every[:, :: self.stride, :: self.stride], 3, 5)

    def _unfold(
        self, a: Array, order: tuple[int, ...] = BY_WINDOW, fill: float = 0, scratch: Scratch | None = None
    ) -> tuple[Array, list[Op]]:
        """A buffer for `_windows` with its axes in that order, and the steps that copy them into it."""
        framed = maps = self.source_shape.as_maps(a)
        steps: list[Op] = []
        if self.framed_size != self.source_shape[:2]:
            framed, inside = self._frame(maps, fill)
            steps.append(partial(np.copyto, inside, maps))
        windows = self._windows(framed).transpose(order)
        patches = scratch.view(0, windows.shape) if scratch else np.empty(windows.shape, a.dtype)
        return patches, [*steps, copy_step(patches, windows)]

    def _fold(self, shares: Array, out: Array) -> list[Op]:
        """Steps that add up, for each source unit, its share of the gradient in every window that covers it.

        `shares` is shaped like `_windows`.
        """
        maps = self.source_shape.as_maps(out)
        left_over = self.source_shape.height % self.kernel_shape[0] + self.source_shape.width % self.stride
        if self.kernel == self.stride and not self.padding and not left_over:
            return [copy_step(self._windows(maps), shares)]  # the windows are tiles: one share each
        framed, inside = self._frame(maps)
        windows = self._windows(framed)
        taps = [(windows[..., y, x, :], shares[..., y, x, :]) for y, x in np.ndindex(self.kernel_shape)]
        adds = [partial(np.add, tap, share, tap) for tap, share in taps]
        return [partial(framed.fill, 0), *adds, partial(np.copyto, maps, inside)]

    def _new_shares(self, delta: Array) -> Array:
        (height, width, _), channels = self.target_shape, self.source_shape.channels
        return np.empty((len(delta), height, width, *self.kernel_shape, channels), delta.dtype)


class WeightedWindow(Windowed, WeightedSum):
    """A connection in which each unit is a weighted sum over one window of all its source's maps."""

    def patches(self, a: Array) -> Array:
        patches, steps = self._unfold(np.ascontiguousarray(a))
        run_all(steps)
        return patches.reshape(len(a), self.target_shape.positions, -1)

    def explain_backward(self, unit: int, a: Array, parameters: Values, delta: Array, most: int) -> Working:
        channels, maps, weights = (
            self.source_shape.channels,
            self.target_shape.channels,
            parameters["weights"],
        )
        positions, taps = self._covering(unit)
        readers = (positions[:, None] * maps + np.arange(maps)).ravel()
        columns = np.repeat(taps * channels + unit % channels, maps)
        return Working(weights[readers % len(weights), columns], delta[readers])

    def count_text(self) -> str:
        sides = self.kernel_shape if self.taps > self.kernel or self.kernel == 1 else (self.kernel,)
        window = "·".join(map(str, (*sides, self.source_shape.channels)))
        return f"({window}) × {localize(f'{self.weight_shape[0]:,}')}"

    def copy_inputs(self, weights: Array) -> int:
        grid = weights.reshape(self.weight_grid)
        used = min(self.target_shape.channels, self.source_shape.channels)
        grid[:, :used] = 0
        grid[:, range(used), self.kernel_shape[0] // 2 * self.kernel + self.kernel // 2, range(used)] = 1
        return used

    def regridded(self, old: Connection, indices: Indices, positions: Indices) -> Indices | None:
        """The old indices, laid out on this connection's grid.

        A kernel that has grown is surrounded by NEW, and one that has shrunk is cropped.
        """
        if not isinstance(old, WeightedWindow):
            return None
        if self.weight_grid[0] > 1:
            indices = indices[positions % len(indices)]
        elif len(indices) > 1:
            return None
        growth = np.subtract(self.kernel_shape, old.kernel_shape)
        offset = np.clip(np.subtract(self.border, old.border), growth.clip(max=0), growth.clip(min=0))
        y, x = np.indices(self.kernel_shape).reshape(2, -1) - offset[:, None]
        inside = (y >= 0) & (y < old.kernel_shape[0]) & (x >= 0) & (x < old.kernel)
        return np.where(inside[:, None], indices[:, :, np.where(inside, y * old.kernel + x, 0)], NEW)
