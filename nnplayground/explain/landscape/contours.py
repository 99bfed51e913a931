"""Contour lines of a mesh, as many short straight segments."""

import numpy as np

from nnplayground.data.dataset import Floats


def depths(heights: Floats) -> Floats:
    """The heights as 0 (lowest) to 1 (highest), by the square root: a bowl gets evenly spaced rings."""
    return np.asarray(np.sqrt((heights - heights.min()) / (np.ptp(heights) or 1)))


def contour_segments(values: Floats, levels: Floats) -> Floats:
    """The contour lines at all levels, by marching squares, as (segments, 2 ends, x and y) in 0…1."""
    corners = np.stack([values[:-1, :-1], values[:-1, 1:], values[1:, 1:], values[1:, :-1]], axis=-1)
    offsets = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    low, high, level = corners.min(axis=-1), corners.max(axis=-1), levels[:, None, None]
    which, y, x = np.nonzero((low <= level) & (level < high))
    start = corners[y, x] - levels[which, None]
    end = np.roll(start, -1, axis=1)
    cell, edge = np.nonzero((start > 0) != (end > 0))  # two or four for each cell, so they pair up
    along = start[cell, edge] / (start[cell, edge] - end[cell, edge])
    within = offsets[edge] + along[:, None] * (offsets[(edge + 1) % 4] - offsets[edge])
    return np.asarray((np.column_stack([x, y])[cell] + within) / (len(values) - 1)).reshape(-1, 2, 2)
