"""Photos: a picture's whole frame, in its own colours, at the size that a network takes."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, lazy_tr, tr
from nnplayground.data.dataset import Floats
from nnplayground.data.specs import Picture

USUAL_SIDE = 32
# The largest change of each kind at a jitter of 1.
SHIFT = 1 / 16  # of the side
EXPOSURE = 0.1  # the logarithm of the brightness

_PHOTOS_AT_ONCE = 200


def photo_spec(side: int, channels: int) -> Picture:
    return Picture(height=side, width=side, channels=channels, pixel_range=(0.0, 255.0))


def from_bytes(values: NDArray[np.uint8]) -> Floats:
    """Values in 0…255 as −1…1."""
    rows = values.astype(np.float32)
    rows -= 127.5
    rows /= 127.5
    return rows


def exact_bytes(rows: Floats) -> NDArray[np.uint8] | None:
    """The bytes from which `from_bytes` gives exactly these rows, if there are such."""
    values = np.empty(rows.shape, np.uint8)
    for start in range(0, len(rows), _PHOTOS_AT_ONCE):
        block = slice(start, start + _PHOTOS_AT_ONCE)
        values[block] = _as_bytes(rows[block])
        if not np.array_equal(from_bytes(values[block]), rows[block]):
            return None
    return values


def photo_bytes(image: Image.Image, spec: Picture) -> NDArray[np.uint8]:
    """An RGB picture's whole frame, stretched to the spec's shape. Any but three channels get its grey."""
    small = image.resize((spec.width, spec.height), Image.Resampling.BILINEAR)
    if spec.channels == 3:
        return np.asarray(small)
    return np.asarray(small.convert("L"))[:, :, None].repeat(spec.channels, axis=2)


def read_photo(image: Image.Image, spec: Picture) -> Floats:
    """An RGB picture as a row for that input."""
    return from_bytes(photo_bytes(image, spec).ravel())


def as_photos(images: Floats, spec: Picture, report: Callable[[float], object] = lambda done: None) -> Floats:
    """Images (count, height, width), with or without an axis of RGB, in the source's units, as rows."""
    check_room(len(images), spec.size)
    fits = (*images.shape[1:], 1)[:3] == spec.shape
    rows = np.empty((len(images), spec.size), np.float32)
    for start in range(0, len(images), _PHOTOS_AT_ONCE):
        report(start / len(images))
        block = spec.from_source(images[start : start + _PHOTOS_AT_ONCE].astype(np.float64))
        rows[start : start + _PHOTOS_AT_ONCE] = (
            block.reshape(len(block), -1)
            if fits
            else [read_photo(Image.fromarray(each).convert("RGB"), spec) for each in _as_bytes(block)]
        )
    return rows


def check_room(count: int, size: int) -> None:
    """Refuses more photos of `size` numbers each than the limit of memory allows."""
    if count * size > limits.MAX_CELLS:
        message = tr(
            "{count:,} photos are too many: at this size the limit is {limit:,}. "
            "Use fewer, or a smaller size (--image-size)."
        )
        raise PlaygroundError(message.format(count=count, limit=limits.MAX_CELLS // size))


def reading_note(spec: Picture, guessed: bool) -> Text:
    """Says whether pictures became drawings or photos and, after a guess, how to get the other."""
    if spec.can_be_drawn:
        note = lazy_tr("Read as drawings: only the ink, cropped, at {width}×{height}.")
        other = lazy_tr("{note} To keep colour and the whole frame, read them as photos (--as photos).")
    else:
        note = (
            lazy_tr("Read as photos: the whole frame, in colour, at {width}×{height}.")
            if spec.channels == 3
            else lazy_tr("Read as photos: the whole frame, in grey, at {width}×{height}.")
        )
        other = lazy_tr("{note} If they are ink on paper, read them as drawings (--as drawings).")
    said = note.format(width=spec.width, height=spec.height)
    return other.format(note=said) if guessed else said


def jitter_photos(spec: Picture, rows: Floats, strength: float, rng: np.random.Generator) -> Floats:
    """Shifts each photo by whole pixels, repeating its edge, and makes it lighter or darker.

    Turning or stretching would blur so few pixels, and mirroring would spoil arrows and letters.
    """
    down, across, light = rng.uniform(-strength, strength, (3, len(rows), 1))
    y, x = (
        (np.arange(side) + np.rint(SHIFT * side * amount).astype(np.intp)).clip(0, side - 1)
        for side, amount in ((spec.height, down), (spec.width, across))
    )
    y += spec.height * np.arange(len(rows))[:, None]
    moved = rows.reshape(-1, spec.channels).take(spec.width * y[:, :, None] + x[:, None], axis=0)
    gain = np.exp(EXPOSURE * light, dtype=np.float32)
    return np.asarray(np.minimum((moved.reshape(rows.shape) + 1) * gain - 1, 1), np.float32)


def _as_bytes(values: Floats) -> NDArray[np.uint8]:
    return np.asarray(np.rint(127.5 * (values.clip(-1, 1) + 1)), np.uint8)
