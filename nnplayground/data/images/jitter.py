"""Small random distortions of digits, so that a network never sees quite the same image twice."""

from functools import cache

import numpy as np

from nnplayground.data.dataset import Floats
from nnplayground.data.specs import DRAWING, Picture

# The largest change of each kind at strength 1.
ROTATION = 0.17  # radians
SHEAR = 0.2
STRETCH = 0.12  # the logarithm of the scale, for each axis
SHIFT = 0.8  # pixels

_LARGEST = np.array([[ROTATION], [SHEAR], [STRETCH], [STRETCH], [SHIFT], [SHIFT]], np.float32)
_IMAGES_AT_ONCE = 48  # keeps the working arrays in the processor's cache


def jitter(images: Floats, strength: float, rng: np.random.Generator, spec: Picture = DRAWING) -> Floats:
    """Turn, shear, stretch and shift each row of images. Strength 1 is the recommended amount."""
    if strength == 0:
        return images.astype(np.float32)
    amounts = rng.uniform(-strength, strength, (len(images), len(_LARGEST))).astype(np.float32)
    maps = _affine_maps(amounts.T * _LARGEST, (spec.width - 1) / 2)
    greys = images.reshape(-1, *spec.shape)[..., 0]
    result = np.empty((len(images), spec.width**2), np.float32)
    for first in range(0, len(images), _IMAGES_AT_ONCE):
        block = slice(first, first + _IMAGES_AT_ONCE)
        _sample(greys[block], maps[:, block], result[block])
    return result if spec.channels == 1 else result.repeat(spec.channels, axis=1)


@cache
def _grid(side: int) -> Floats:
    """Each pixel's (x, y, 1), measured from the middle."""
    rows, columns = np.indices((side, side)).reshape(2, -1) - (side - 1) / 2
    return np.array([columns, rows, np.ones(side**2)], np.float32)


def _affine_maps(amounts: Floats, middle: float) -> Floats:
    """Affine maps of (2, n, 3): for x and y, where in the padded image a point (x, y, 1) comes from."""
    angle, shear, stretch_x, stretch_y, shift_x, shift_y = amounts
    cos, sin, scale_x, scale_y = np.cos(angle), np.sin(angle), np.exp(stretch_x), np.exp(stretch_y)
    maps = [
        [scale_x * cos, scale_x * (shear * cos - sin), shift_x + middle + 1],
        [scale_y * sin, scale_y * (shear * sin + cos), shift_y + middle + 1],
    ]
    return np.ascontiguousarray(np.array(maps, np.float32).transpose(0, 2, 1))


def _sample(images: Floats, maps: Floats, out: Floats) -> None:
    """Samples the images by bilinear interpolation, mostly in place, because it runs on every batch."""
    count, side, _ = images.shape
    # Paper around each image, one pixel before and two after, gives every clipped position four neighbours.
    wide = side + 3
    padded = np.full((count, wide, wide), -1, np.float32)
    padded[:, 1:-2, 1:-2] = images
    flat = padded.ravel()

    position = maps @ _grid(side)  # (2, n, pixels)
    position.clip(0, side + 1, out=position)
    corner = np.floor(position)
    position -= corner
    across, down = position
    corner[1] *= wide
    corner[1] += corner[0]
    corner[1] += np.arange(0, flat.size, wide**2, dtype=np.float32)[:, None]
    index = corner[1].astype(np.intp)

    def neighbour(offset: int) -> Floats:
        greys: Floats = np.take(flat[offset:], index, mode="wrap")  # never wraps, but is the quickest mode
        return greys

    upper = _blend(neighbour(0), neighbour(1), across)
    lower = _blend(neighbour(wide), neighbour(wide + 1), across)
    _blend(upper, lower, down).clip(-1, 1, out=out)


def _blend(start: Floats, end: Floats, share: Floats) -> Floats:
    end -= start
    end *= share
    end += start
    return end
