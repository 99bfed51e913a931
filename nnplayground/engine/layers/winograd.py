"""Winograd's way to a 3×3 convolution: 81 multiplications for a tile of 7×7 results, in place of 441.

Convolving is multiplying polynomials, and that can be done point by point. So a tile's inputs and the kernel
are turned into values at a grid of points, multiplied there, and turned back. Every step is a matrix product,
and the gradients go back through the same matrices, transposed. The result differs from the direct sum only
in rounding, by up to a few hundred-thousandths of the largest value.
"""

from collections.abc import Iterator
from functools import partial
from math import ceil

import numpy as np

from nnplayground.engine.arrays import Array, Op, Scratch
from nnplayground.engine.layers.sliding_window import copy_step

KERNEL = 3
TILES = range(4, 9)  # a larger tile needs fewer multiplications, but rounds worse
_KERNEL_COST = 30  # at each point, turning the kernels takes as long as multiplying this many tiles


def _powers(count: int, points: int) -> Array:
    """The matrix from a polynomial's `count` coefficients to its values at the points.

    A point is the tangent of an angle, and its row is scaled so that infinity can be one. The angles crowd
    round ±45°, since points close to 1 in size keep the rounding small.
    """
    even = np.pi * np.arange(points)[:, None] / points
    angles, exponents = even + np.sin(4 * even) / 10, np.arange(count)
    return np.asarray(np.sin(angles) ** exponents * np.cos(angles) ** exponents[::-1])


def _quickest_tile(rows: int, side: int) -> int:
    return min(TILES, key=lambda tile: (tile + 2) ** 2 * (ceil(side / tile) ** 2 * rows + _KERNEL_COST))


class _Transform:
    """Steps between square maps and the points of their tiles, along y and then along x.

    `matrix` takes a tile's lines to its points. Tiles start `tile` lines apart, the first on the padding.
    """

    def __init__(self, matrix: Array, tile: int, padding: int, values: Array, scratch: Scratch) -> None:
        self._matrix, self._tile, self._padding = matrix, tile, padding
        self._values, self._scratch = values, scratch

    def to_points(self, maps: Array) -> list[Op]:
        turned, passes = self._stages(maps)
        steps = [copy_step(turned, maps.transpose(2, 1, 0, 3))]
        for lines, points in passes:
            for matrix, span, own in self._by_tile(lines, points):
                steps.append(partial(np.matmul, matrix, lines[:, span], own))
        return steps

    def to_maps(self, maps: Array) -> list[Op]:
        """The transpose of `to_points`, so that where two tiles share lines, their results add up."""
        turned, passes = self._stages(maps)
        steps: list[Op] = []
        for lines, points in reversed(passes):
            written, earlier = 0, np.empty_like(lines[:, : KERNEL - 1])
            for matrix, span, own in self._by_tile(lines, points):
                product = partial(np.matmul, matrix.T, own, lines[:, span])
                shared = lines[:, span.start : written]
                kept, written = earlier[:, : shared.shape[1]], span.stop
                keep, add = partial(np.copyto, kept, shared), partial(np.add, shared, kept, shared)
                steps += [keep, product, add] if shared.size else [product]
        return [*steps, copy_step(maps.transpose(2, 1, 0, 3), turned)]

    def _by_tile(self, lines: Array, points: Array) -> Iterator[tuple[Array, slice, Array]]:
        """For each tile: the matrix without what lies off the maps, the tile's lines, and its points."""
        for index in range(points.shape[2]):
            start = index * self._tile - self._padding
            first, last = max(start, 0), min(start + self._matrix.shape[1], lines.shape[1])
            yield self._matrix[:, first - start : last - start], slice(first, last), points[:, :, index]

    def _stages(self, maps: Array) -> tuple[Array, list[tuple[Array, Array]]]:
        """A buffer for the maps as (x, y, rows, channels), and the lines and points of both passes.

        That buffer shares its memory with the values at the points, since the first pass lies between them.
        """
        (rows, side, _, channels), (count, _, tiles) = maps.shape, self._values.shape[:3]
        turned = self._values.ravel()[: maps.size].reshape(side, side, rows, channels)
        half = self._scratch.view(0, (side, count, tiles, rows * channels))
        along_y = turned.reshape(side, side, -1), half
        along_x = half.reshape(side, count, -1).swapaxes(0, 1), self._values.reshape(count, count, tiles, -1)
        return turned, [along_y, along_x]


class Winograd:
    """One convolution's buffers and steps. Maps are square, as (rows, y, x, channels)."""

    def __init__(self, source: Array, weights: Array, target: Array, padding: int, scratch: Scratch) -> None:
        self._source, self._weights, self._target = source, weights, target
        (rows, side, _, maps), channels, dtype = target.shape, source.shape[-1], weights.dtype
        tile = _quickest_tile(rows, side)
        count, tiles = tile + KERNEL - 1, ceil(side / tile)
        grid = count, count, tiles, tiles * rows
        inputs, sums = np.empty((*grid, channels), dtype), scratch.view(1, (*grid, maps))
        for_source = np.linalg.inv(_powers(count, count)).T.astype(dtype, order="C")
        self._for_source = _Transform(for_source, tile, padding, inputs, scratch)
        self._for_target = _Transform(_powers(tile, count).astype(dtype), tile, 0, sums, scratch)
        self._for_kernel = np.kron(_powers(KERNEL, count), _powers(KERNEL, count)).astype(dtype)
        self._inputs, self._sums = inputs.reshape(count**2, -1, channels), sums.reshape(count**2, -1, maps)
        self._kernels = np.empty((count**2, maps, channels), dtype)

    def forward(self) -> list[Op]:
        return [
            *self._for_source.to_points(self._source),
            partial(np.matmul, self._for_kernel, self._by_map(self._weights), self._kernels.swapaxes(0, 1)),
            partial(np.matmul, self._inputs, self._kernels.mT, self._sums),
            *self._for_target.to_maps(self._target),
        ]

    def weight_gradient(self, delta: Array, out: Array) -> list[Op]:
        at_points = np.empty_like(self._kernels)
        return [
            *self._for_target.to_points(delta),
            partial(np.matmul, self._sums.mT, self._inputs, at_points),
            partial(np.matmul, self._for_kernel.T, at_points.swapaxes(0, 1), self._by_map(out)),
        ]

    def source_gradient(self, out: Array) -> list[Op]:
        """Steps that write ∂E/∂a. They follow those of `weight_gradient`, which leave δ at the points."""
        return [partial(np.matmul, self._sums, self._kernels, self._inputs), *self._for_source.to_maps(out)]

    def _by_map(self, weights: Array) -> Array:
        return weights.reshape(len(weights), KERNEL**2, -1)
