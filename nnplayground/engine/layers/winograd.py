"""Winograd's way to a 3×3 convolution: 36 multiplications for a tile of 4×4 results, in place of 144.

Convolving is multiplying polynomials, and that can be done point by point. So a tile's inputs and the kernel
are turned into values at 6×6 points, multiplied there, and turned back. Every step is a matrix product, and
the gradients go back through the same matrices, transposed. The result differs from the direct sum only in
rounding, by about a millionth of the largest value.
"""

from functools import partial

import numpy as np

from nnplayground.engine.arrays import Array, Op, Scratch
from nnplayground.engine.layers.sliding_window import copy_step

KERNEL, TILE = 3, 4
POINTS = KERNEL + TILE - 1
_FINITE_POINTS = 0, 0.7, -0.7, 1.5, -1.5  # close to 1 in size, which keeps the rounding small


def _powers(count: int) -> Array:
    """The matrix from a polynomial's `count` coefficients to its values. The last point is infinity."""
    return np.vstack([np.vander(_FINITE_POINTS, count, increasing=True), np.eye(count)[-1]])


def _along_a_side(tiles: int, side: int, padding: int) -> Array:
    """The matrix from one line of the source to the points of its overlapping tiles: (points·tiles, side)."""
    matrix = np.zeros((POINTS, tiles, side + 2 * padding))
    for tile in range(tiles):
        matrix[:, tile, tile * TILE : tile * TILE + POINTS] = np.linalg.inv(_powers(POINTS)).T
    return matrix[..., padding : padding + side].reshape(-1, side)


def _by_second_axis(values: Array, first: int, second: int) -> Array:
    """A view as `second` matrices of `first` rows. BLAS is twice as quick at these as at one long one."""
    return values.reshape(first, second, -1).swapaxes(0, 1)


class Winograd:
    """One convolution's buffers and steps. Maps are (rows, y, x, channels). Whole tiles fill the target."""

    def __init__(self, source: Array, weights: Array, target: Array, padding: int, scratch: Scratch) -> None:
        self._source, self._weights, self._target, self._scratch = source, weights, target, scratch
        rows, side, _, channels = source.shape
        maps, dtype = len(weights), weights.dtype
        self._tiles = tiles = target.shape[1] // TILE
        self._for_source = _along_a_side(tiles, side, padding).astype(dtype)
        self._for_tile = np.kron(_powers(TILE), _powers(TILE)).astype(dtype)
        self._for_kernel = np.kron(_powers(KERNEL), _powers(KERNEL)).astype(dtype)
        self._inputs = np.empty((POINTS**2, tiles * tiles * rows, channels), dtype)
        self._kernels = np.empty((POINTS**2, maps, channels), dtype)
        self._sums = scratch.view(1, (POINTS**2, tiles * tiles * rows, maps))

    def forward(self) -> list[Op]:
        turned, by_x, half_by_x, half, points = self._source_stages()
        in_tiles, tiled, by_tile, sums = self._target_stages(self._target)
        return [
            copy_step(turned, self._source.transpose(1, 2, 0, 3)),
            partial(np.matmul, self._for_source, by_x, half_by_x),
            partial(np.matmul, self._for_source, half, points),
            partial(np.matmul, self._for_kernel, self._by_map(self._weights), self._kernels.swapaxes(0, 1)),
            partial(np.matmul, self._inputs, self._kernels.mT, self._sums),
            partial(np.matmul, self._for_tile.T, sums, by_tile),
            copy_step(in_tiles, tiled),
        ]

    def weight_gradient(self, delta: Array, out: Array) -> list[Op]:
        in_tiles, tiled, by_tile, sums = self._target_stages(delta)
        at_points = np.empty_like(self._kernels)
        return [
            copy_step(tiled, in_tiles),
            partial(np.matmul, self._for_tile, by_tile, sums),
            partial(np.matmul, self._sums.mT, self._inputs, at_points),
            partial(np.matmul, self._for_kernel.T, at_points.swapaxes(0, 1), self._by_map(out)),
        ]

    def source_gradient(self, out: Array) -> list[Op]:
        """Steps that write ∂E/∂a. They follow those of `weight_gradient`, which leave δ at the points."""
        turned, by_x, half_by_x, half, points = self._source_stages()
        return [
            partial(np.matmul, self._sums, self._kernels, self._inputs),
            partial(np.matmul, self._for_source.T, points, half),
            partial(np.matmul, self._for_source.T, half_by_x, by_x),
            copy_step(out.transpose(1, 2, 0, 3), turned),
        ]

    def _by_map(self, weights: Array) -> Array:
        return weights.reshape(len(weights), KERNEL**2, -1)

    def _source_stages(self) -> tuple[Array, Array, Array, Array, Array]:
        """The source as (y, x, rows, channels); with y at the points; and with both at the points.

        The first and the last share their memory, since the second lies between them.
        """
        (rows, side, _, channels), tiles = self._source.shape, self._tiles
        turned = self._inputs.ravel()[: self._source.size].reshape(side, side, rows, channels)
        half = self._scratch.view(0, (POINTS, tiles, side, rows * channels))
        points = self._inputs.reshape(POINTS, POINTS * tiles, tiles, -1).swapaxes(1, 2)
        by_x, half_by_x = _by_second_axis(turned, side, side), _by_second_axis(half, POINTS * tiles, side)
        return turned, by_x, half_by_x, half, points

    def _target_stages(self, maps: Array) -> tuple[Array, Array, Array, Array]:
        """A view of the maps by place in a tile; a buffer of that shape; it and the sums, tile by tile."""
        tiles = self._tiles
        in_tiles = maps.reshape(len(maps), tiles, TILE, tiles, TILE, -1).transpose(2, 4, 3, 1, 0, 5)
        tiled = self._scratch.view(0, in_tiles.shape)
        by_tile = _by_second_axis(tiled, TILE**2, tiles**2)
        return in_tiles, tiled, by_tile, _by_second_axis(self._sums, POINTS**2, tiles**2)
