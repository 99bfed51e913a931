"""Winograd's way to a 3×3 convolution: 36 multiplications for a tile of 4×4 results, in place of 144.

Convolving is multiplying polynomials, and that can be done point by point. So a tile's inputs and the kernel
are turned into values at 6×6 points, multiplied there, and turned back. Every step is a matrix product, and
the gradients go back through the same matrices, transposed. The result differs from the direct sum only in
rounding, by about a millionth of the largest value.
"""

from functools import partial

import numpy as np

from nnplayground.engine.arrays import Array, Op, Scratch, aligned
from nnplayground.engine.layers.sliding_window import copy_step

KERNEL, TILE = 3, 4
POINTS = KERNEL + TILE - 1
_FINITE_POINTS = 0, 0.7, -0.7, 1.5, -1.5  # close to 1 in size, which keeps the rounding small


def _powers(count: int) -> Array:
    """Takes a polynomial with that many coefficients to its values. The last point is infinity."""
    return np.vstack([np.vander(_FINITE_POINTS, count, increasing=True), np.eye(count)[-1]])


def _along_a_side(one_tile: Array, tiles: int, side: int, padding: int) -> Array:
    """The matrix for one tile, repeated along a whole side: (points·tiles, side)."""
    width = one_tile.shape[1]
    matrix = np.zeros((POINTS, tiles, tiles * TILE + POINTS + padding + side))
    for tile in range(tiles):
        matrix[:, tile, tile * TILE : tile * TILE + width] = one_tile
    return matrix[..., padding : padding + side].reshape(-1, side)


class Winograd:
    """One convolution's buffers and steps. Maps are (rows, y, x, channels)."""

    def __init__(self, source: Array, weights: Array, target: Array, padding: int, scratch: Scratch) -> None:
        self._source, self._weights, self._target = source, weights, target
        rows, side, _, channels = source.shape
        maps, dtype = len(weights), weights.dtype
        self._tiles = tiles = -(-target.shape[1] // TILE)
        self._for_source = _along_a_side(np.linalg.inv(_powers(POINTS)).T, tiles, side, padding).astype(dtype)
        self._for_target = _along_a_side(_powers(TILE), tiles, target.shape[1], 0).astype(dtype)
        self._for_kernel = np.kron(_powers(KERNEL), _powers(KERNEL)).astype(dtype)
        self._inputs = aligned((POINTS**2, tiles * tiles * rows, channels), dtype)
        self._kernels = aligned((POINTS**2, maps, channels), dtype)
        self._sums = scratch.view(1, (POINTS**2, tiles * tiles * rows, maps))
        self._scratch = scratch

    def forward(self) -> list[Op]:
        return [
            *self._to_points(self._for_source, self._source, self._inputs),
            partial(np.matmul, self._for_kernel, self._by_map(self._weights), self._kernels.swapaxes(0, 1)),
            partial(np.matmul, self._inputs, self._kernels.mT, self._sums),
            *self._from_points(self._for_target, self._sums, self._target),
        ]

    def weight_gradient(self, delta: Array, out: Array) -> list[Op]:
        at_points = np.empty_like(self._kernels)
        return [
            *self._to_points(self._for_target, delta, self._sums),
            partial(np.matmul, self._sums.mT, self._inputs, at_points),
            partial(np.matmul, self._for_kernel.T, at_points.swapaxes(0, 1), self._by_map(out)),
        ]

    def source_gradient(self, out: Array) -> list[Op]:
        """These follow the steps of `weight_gradient`, which leave δ at the points."""
        return [
            partial(np.matmul, self._sums, self._kernels, self._inputs),
            *self._from_points(self._for_source, self._inputs, out),
        ]

    def _by_map(self, weights: Array) -> Array:
        return weights.reshape(len(weights), KERNEL**2, -1)

    def _stages(self, maps: Array, points: Array) -> tuple[Array, Array, Array]:
        """Views of the maps as (y, x, rows, channels), with y at the points, and with both at the points.

        The first and the last share their memory, since the second lies between them.
        """
        rows, side, _, channels = maps.shape
        tiles = self._tiles
        turned = points.ravel()[: maps.size].reshape(side, side, rows, channels)
        half = self._scratch.view(0, (POINTS, tiles, side, rows * channels))
        return turned, half, points.reshape(POINTS, POINTS * tiles, tiles, -1).swapaxes(1, 2)

    def _to_points(self, matrix: Array, maps: Array, points: Array) -> list[Op]:
        turned, half, whole = self._stages(maps, points)
        return [
            copy_step(turned, maps.transpose(1, 2, 0, 3)),
            partial(np.matmul, matrix, _by_x(turned, maps), _by_x(half, maps)),
            partial(np.matmul, matrix, half, whole),
        ]

    def _from_points(self, matrix: Array, points: Array, maps: Array) -> list[Op]:
        turned, half, whole = self._stages(maps, points)
        return [
            partial(np.matmul, matrix.T, whole, half),
            partial(np.matmul, matrix.T, _by_x(half, maps), _by_x(turned, maps)),
            copy_step(maps.transpose(1, 2, 0, 3), turned),
        ]


def _by_x(stage: Array, maps: Array) -> Array:
    """A matrix for each x. BLAS is twice as quick at these as at one long one."""
    rows, side, _, channels = maps.shape
    return stage.reshape(-1, side, rows * channels).swapaxes(0, 1)
