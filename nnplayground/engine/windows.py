"""Connections that slide a small window over maps: local, convolution and pooling."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import as_strided

from nnplayground.engine.arrays import Array, Indices, Op
from nnplayground.engine.connections import PADDING, Buffers, Connection
from nnplayground.engine.layers import Shape


def _maps(signal: Array, shape: Shape) -> Array:
    return signal.reshape(len(signal), shape.side, shape.side, shape.channels)


def _frame(maps: Array, padding: int, fill: float = 0.0) -> tuple[Array, Array]:
    """A buffer for `maps` with a border around each, and the view of its inside."""
    rows, side, _, channels = maps.shape
    framed = np.full((rows, side + 2 * padding, side + 2 * padding, channels), fill, maps.dtype)
    return framed, framed[:, padding : padding + side, padding : padding + side]


def _unfold(maps: Array, kernel: int, stride: int, padding: int) -> tuple[Array, list[Op]]:
    """A buffer (rows, positions, kernel²·channels) and the steps that copy each window into it.

    With the windows laid out as rows, a convolution is one matrix product.
    """
    framed, inside = _frame(maps, padding)
    rows, framed_side, _, channels = framed.shape
    side = (framed_side - kernel) // stride + 1
    by_row, by_y, by_x, by_channel = framed.strides
    shape = (rows, side, side, kernel, kernel * channels)
    windows = as_strided(framed, shape, (by_row, by_y * stride, by_x * stride, by_y, by_channel))
    patches = np.empty(shape, maps.dtype)
    steps: list[Op] = [partial(np.copyto, inside, maps), partial(np.copyto, patches, windows)]
    return patches.reshape(rows, side * side, -1), steps


def _flat(patches: Array) -> Array:
    return patches.reshape(-1, patches.shape[-1])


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

    def seen(self, a: Array) -> Array:
        patches, steps = self._unfold(Buffers(a, a, a))
        for step in steps:
            step()
        return patches

    def _unfold(self, buffers: Buffers) -> tuple[Array, list[Op]]:
        patches, steps = _unfold(_maps(buffers.a, self.source_shape), self.kernel, self.stride, self.padding)
        buffers.kept["patches"] = patches
        return patches, steps

    def _taps(self, framed: Array) -> list[Array]:
        """For each place in the window, the view of `framed` that it passes over."""
        reach = self.stride * (self.target_shape.side - 1) + 1
        return [
            framed[:, y : y + reach : self.stride, x : x + reach : self.stride]
            for y, x in np.ndindex(self.kernel, self.kernel)
        ]

    def _fold(self, shares: list[Array], out: Array) -> list[Op]:
        """Steps that add up, for each source unit, the gradient of every window that covered it."""
        maps = _maps(out, self.source_shape)
        framed, inside = _frame(maps, self.padding)
        adds = [
            partial(np.add, tap, share, tap) for tap, share in zip(self._taps(framed), shares, strict=True)
        ]
        return [partial(framed.fill, 0), *adds, partial(np.copyto, maps, inside)]

    def _shares(self, patches: Array) -> list[Array]:
        side = self.target_shape.side
        by_tap = patches.reshape(len(patches), side, side, self.kernel**2, -1)
        return [by_tap[:, :, :, tap] for tap in range(self.kernel**2)]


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
        patches, steps = self._unfold(buffers)
        weights = self._per_position(buffers.w).mT
        return [*steps, partial(np.matmul, self._by_position(patches), weights, self._by_position(buffers.z))]

    def weight_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        patches = self._by_position(buffers.kept["patches"])
        return [partial(np.matmul, self._by_position(delta).mT, patches, self._per_position(out))]

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        patches = np.empty_like(buffers.kept["patches"])
        weights = self._per_position(buffers.w)
        spread = partial(np.matmul, self._by_position(delta), weights, self._by_position(patches))
        return [spread, *self._fold(self._shares(patches), out)]


class Convolution(Windowed):
    """Each unit sees one window, and all units of a map share their weights."""

    @property
    def weight_grid(self) -> tuple[int, int, int, int]:
        return 1, self.target_shape.channels, self.kernel**2, self.source_shape.channels

    def weight_row(self, unit: int) -> int:
        return unit % self.target_shape.channels

    def _by_unit(self, signal: Array) -> Array:
        return signal.reshape(-1, self.target_shape.channels)

    def forward(self, buffers: Buffers) -> list[Op]:
        patches, steps = self._unfold(buffers)
        return [*steps, partial(np.matmul, _flat(patches), buffers.w.T, self._by_unit(buffers.z))]

    def weight_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        return [partial(np.matmul, self._by_unit(delta).T, _flat(buffers.kept["patches"]), out)]

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        if self.stride > 1:
            patches = np.empty_like(buffers.kept["patches"])
            spread = partial(np.matmul, self._by_unit(delta), buffers.w, _flat(patches))
            return [spread, *self._fold(self._shares(patches), out)]
        # At stride 1 this is itself a convolution, of δ with the kernels turned half round.
        _, maps, taps, channels = self.weight_grid
        patches, steps = _unfold(
            _maps(delta, self.target_shape), self.kernel, 1, self.kernel - 1 - self.padding
        )
        turned = np.empty((taps, maps, channels), out.dtype)
        turn = partial(np.copyto, turned, buffers.w.reshape(maps, taps, channels)[:, ::-1].swapaxes(0, 1))
        return [*steps, turn, partial(np.matmul, _flat(patches), _flat(turned), out.reshape(-1, channels))]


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
        maps, z = _maps(buffers.a, self.source_shape), _maps(buffers.z, self.target_shape)
        steps: list[Op] = []
        framed = maps
        if self.padding:
            framed, inside = _frame(maps, self.padding, fill)
            steps.append(partial(np.copyto, inside, maps))
        buffers.kept["framed"] = framed
        first, *others = self._taps(framed)
        return [*steps, partial(np.copyto, z, first), *(partial(combine, z, tap, out=z) for tap in others)]


class MaxPool(Pool):
    def forward(self, buffers: Buffers) -> list[Op]:
        return self._combine(buffers, np.maximum, -np.inf)

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        z = _maps(buffers.z, self.target_shape)
        unclaimed = np.empty_like(z)
        steps: list[Op] = [partial(np.copyto, unclaimed, _maps(delta, self.target_shape))]
        shares = []
        # Blank paper gives many ties. The first of the largest takes the whole gradient.
        for tap in self._taps(buffers.kept["framed"]):
            share = np.empty_like(z)
            shares.append(share)
            steps += [
                partial(np.equal, tap, z, share),
                partial(np.multiply, share, unclaimed, share),
                partial(np.subtract, unclaimed, share, unclaimed),
            ]
        return [*steps, *self._fold(shares, out)]


class AveragePool(Pool):
    def forward(self, buffers: Buffers) -> list[Op]:
        return [*self._combine(buffers, np.add, 0.0), partial(np.divide, buffers.z, self.fan_in, buffers.z)]

    def source_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        shares = [_maps(delta, self.target_shape)] * self.fan_in
        return [*self._fold(shares, out), partial(np.divide, out, self.fan_in, out)]
