"""Arrays of pictures, in the layouts of NumPy, Keras and PyTorch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.limits import MAX_PHOTO_SIDE
from nnplayground.data.dataset import Floats
from nnplayground.data.images.greys import as_drawings, pixel_range, to_inputs
from nnplayground.data.images.photos import as_photos
from nnplayground.data.read_options import ReadOptions
from nnplayground.data.specs import Drawing, Picture, Schema

CHANNELS = (1, 3, 4)  # the fourth is opacity, and is left out


def read_pictures(array: NDArray[Any], options: ReadOptions) -> tuple[Picture, Floats]:
    """The pictures' spec and rows. They keep their size and frame, unless they are to be drawings."""
    images = _channels_last(array)
    ends = pixel_range(images)
    if options.pictures == "drawings":
        return Drawing(pixel_range=ends), to_inputs(_grey(images), ends, lambda done: None)
    shrunk = min(MAX_PHOTO_SIDE / max(images.shape[1:3]), 1)
    height, width = (options.image_size or max(round(side * shrunk), 1) for side in images.shape[1:3])
    spec = Picture(
        height=height, width=width, channels=3 if images.ndim == 4 else 1, pixel_range=(min(ends), max(ends))
    )
    return spec, as_photos(images, spec)


def picture_rows(array: NDArray[Any], schema: Schema) -> Floats:
    """One picture or many, of any size, as rows for a network that has its schema."""
    is_one = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in CHANNELS)
    images = _channels_last(array[None] if is_one else array)
    return (
        as_drawings(_grey(images), schema) if schema.input.can_be_drawn else as_photos(images, schema.picture)
    )


def _channels_last(array: NDArray[Any]) -> NDArray[Any]:
    """Pictures as (count, height, width), with one more axis if they are in colour."""
    if array.ndim == 4 and array.shape[3] not in CHANNELS:
        array = np.moveaxis(array, 1, 3)
    if not array.size or array.shape[3:] not in ((), *((each,) for each in CHANNELS)):
        message = tr(
            "Pictures are (count, height, width), with or without an axis of 1, 3 or 4 channels, not {shape}."
        )
        raise PlaygroundError(message.format(shape=array.shape))
    return array if array.ndim == 3 else array[..., 0] if array.shape[3] == 1 else array[..., :3]


def _grey(images: NDArray[Any]) -> NDArray[Any]:
    return images if images.ndim == 3 else np.asarray(images.mean(axis=3))
