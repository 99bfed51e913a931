"""Pen strokes and pictures of a digit, turned into the 16×16 image that a network reads.

Every route crops to the ink and scales it to fill the image with its aspect kept, so that the canvas,
a photo and the training data look alike.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from nnplayground.data.dataset import Floats
from nnplayground.data.images.sizes import framed, ink_side
from nnplayground.data.specs import DRAWING, Picture
from nnplayground.data.specs.drawing import IMAGE_SIDE

PEN_SHARE = 0.13  # the pen's width as a share of the digit's longer side

_SEGMENTS_AT_ONCE = 96  # keeps the working arrays in the processor's cache, however long the drawing
_FAINTEST_INK = 0.15  # of the darkest pixel: a halo fainter than this does not widen the crop
_THICKENING_SIDE = 96  # six cells to a pixel, for a smooth edge


def ink_strokes(
    strokes: Sequence[ArrayLike], frame: tuple[float, float] | None = None, spec: Picture = DRAWING
) -> Floats | None:
    """Rasterises strokes, each (points, 2) with y down, as a row in −1…1. None if there are none.

    Position and size do not matter, unless `frame` gives the canvas's width and height: then the whole
    canvas is mapped to the image.
    """
    paths = _as_paths(strokes)
    if not paths:
        return None
    # Each path's last point pairs with itself, so a lone dot is a segment too.
    starts = np.concatenate(paths)
    ends = np.concatenate([np.concatenate([path[1:], path[-1:]]) for path in paths])
    pen, side = PEN_SHARE * ink_side(spec), ink_side(spec) if frame is None else spec.width
    if frame is None:
        low, high = starts.min(axis=0), starts.max(axis=0)
        centre, scale = (low + high) / 2, np.full(2, (side - pen) / ((high - low).max() or 1.0))
    else:
        centre, scale = np.divide(frame, 2), side / np.maximum(frame, 1e-9)
    starts, ends = ((np.array([starts, ends]) - centre) * scale + side / 2).astype(np.float32)
    coverage = np.clip(pen / 2 + 0.5 - _distance_to_segments(starts, ends, side), 0, 1)
    return framed((2 * coverage - 1).reshape(1, side, side), spec).ravel()


def _as_paths(strokes: Sequence[ArrayLike]) -> list[Floats]:
    """The strokes that have any points, as (points, 2) arrays."""
    paths = (np.asarray(stroke, np.float64).reshape(-1, 2) for stroke in strokes)
    return [path for path in paths if len(path)]


def fit_image(image: Floats) -> Floats:
    """Crop an image (0 is paper, 1 is ink) to its ink and average it into 256 values in −1…1."""
    fitted = _fit(np.asarray(image, np.float32), IMAGE_SIDE)
    return np.clip(2 * fitted - 1, -1, 1).astype(np.float32).ravel()


def fit_ink(ink: Floats) -> Floats:
    """As `fit_image`, after thickening a fine pen's lines to those of the training images."""
    missing = (PEN_SHARE - _pen_share(ink)) / (1 - PEN_SHARE)  # a wider pen makes the digit larger too
    radius = missing * _THICKENING_SIDE / 2
    return fit_image(_thicken(_fit(ink, _THICKENING_SIDE), radius) if radius >= 1 else ink)


def _distance_to_segments(starts: Floats, ends: Floats, side: int) -> Floats:
    """The distance from each pixel's centre to the nearest segment."""
    pixel_y, pixel_x = np.indices((side, side), np.float32).reshape(2, -1) + np.float32(0.5)
    nearest = np.full(side**2, np.inf, np.float32)
    for first in range(0, len(starts), _SEGMENTS_AT_ONCE):
        start = starts[first : first + _SEGMENTS_AT_ONCE]
        step = ends[first : first + _SEGMENTS_AT_ONCE] - start
        step_x, step_y = step[:, :1], step[:, 1:]
        x, y = pixel_x - start[:, :1], pixel_y - start[:, 1:]  # (segments, pixels)
        along = np.clip((x * step_x + y * step_y) / (step_x**2 + step_y**2 + 1e-12), 0, 1)
        squared = (x - along * step_x) ** 2 + (y - along * step_y) ** 2
        np.minimum(nearest, squared.min(axis=0), out=nearest)
    return np.sqrt(nearest)


def _fit(image: Floats, side: int) -> Floats:
    """The square around the ink, averaged by area into side × side cells."""
    darkest = image.max(initial=0)
    if darkest <= 0:
        return np.zeros((side, side), np.float32)
    top, bottom = _extent(image.max(axis=1) / darkest)
    left, right = _extent(image.max(axis=0) / darkest)
    size = max(bottom - top, right - left)
    rows = _area_weights((top + bottom - size) / 2, size, side, image.shape[0])
    columns = _area_weights((left + right - size) / 2, size, side, image.shape[1])
    return rows @ image @ columns.T


def _extent(profile: Floats) -> tuple[float, float]:
    """Where the ink starts and stops. A grey edge pixel counts as partly covered."""
    first, last = np.flatnonzero(profile >= _FAINTEST_INK)[[0, -1]]
    return float(first + 1 - profile[first]), float(last + profile[last])


def _area_weights(start: float, size: float, cells: int, pixels: int) -> Floats:
    """The share of each cell that each pixel covers, as (cells, pixels)."""
    edges = start + np.arange(cells + 1)[:, None] * (size / cells)
    covered = np.clip(edges - np.arange(pixels), 0, 1)
    return (np.diff(covered, axis=0) * (cells / size)).astype(np.float32)


def _pen_share(ink: Floats) -> float:
    """The lines' width as a share of the digit's size. A line's area is its width times half its outline."""
    outline = np.sqrt(sum(slope * slope for slope in np.gradient(np.pad(ink, 2)))).sum()
    size = max(stop - start for start, stop in (_extent(ink.max(axis=axis)) for axis in (0, 1)))
    return float(2 * ink.sum() / outline / size)


def _thicken(image: Floats, radius: float) -> Floats:
    """Go over the ink of a square image again with a round pen."""
    reach, side = int(radius + 0.5), len(image)
    solid = np.clip(1.5 * image / image.max(), 0, 1)
    wide = np.zeros((side + 2 * reach, side + 2 * reach), np.float32)
    for row, column in np.ndindex(2 * reach + 1, 2 * reach + 1):
        if (row - reach) ** 2 + (column - reach) ** 2 <= radius**2:
            window = wide[row : row + side, column : column + side]
            np.maximum(window, solid, out=window)
    return wide
