"""Arrays of pictures, in the layouts of NumPy, Keras and PyTorch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.limits import MAX_PHOTO_SIDE
from nnplayground.data.columns import cells_of, numbers_in
from nnplayground.data.dataset import Floats
from nnplayground.data.images.greys import as_drawings, pixel_range, to_inputs
from nnplayground.data.images.photos import as_photos, check_room
from nnplayground.data.read_options import ReadOptions
from nnplayground.data.specs import Drawing, Picture, Schema

CHANNELS = (1, 3, 4)  # the fourth is opacity, and is left out


def uneven_pictures(rows: Any) -> list[NDArray[Any]] | None:
    """Each picture as a batch of one, if the rows are arrays, tensors or Pillow images of several sizes."""
    if not isinstance(rows, list | tuple) or not all(hasattr(each, "size") for each in rows):
        return None
    if len({np.shape(each) for each in rows}) < 2 or any(np.ndim(each) not in (2, 3) for each in rows):
        return None
    return [cells_of(each)[None] for each in rows]


def read_pictures(batches: Sequence[NDArray[Any]], options: ReadOptions) -> tuple[Picture, Floats]:
    """The pictures' spec and rows. They get their median size, unless they are to be drawings."""
    batches = [_channels_last(_as_stored(each)) for each in batches]
    ends = pixel_range(
        np.concatenate([each.ravel() for each in batches])[None] if batches[1:] else batches[0]
    )
    if options.pictures == "drawings":
        drawings = [to_inputs(_grey(each), ends, lambda done: None) for each in batches]
        return Drawing(pixel_range=ends), np.vstack(drawings)
    sides = np.median([each.shape[1:3] for each in batches], axis=0).tolist()
    shrunk = min(MAX_PHOTO_SIDE / max(sides), 1)
    height, width = (options.image_size or max(round(side * shrunk), 1) for side in sides)
    channels = 3 if any(each.ndim == 4 for each in batches) else 1
    spec = Picture(height=height, width=width, channels=channels, pixel_range=(min(ends), max(ends)))
    check_room(sum(map(len, batches)), spec.size)
    return spec, np.vstack([as_photos(each, spec) for each in batches])


def picture_rows(array: NDArray[Any], schema: Schema) -> Floats:
    """One picture or many, of any size, as rows for a network that has its schema."""
    is_one = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in CHANNELS)
    images = _channels_last(array[None] if is_one else array)
    return (
        as_drawings(_grey(images), schema) if schema.input.can_be_drawn else as_photos(images, schema.picture)
    )


def _as_stored(pictures: Any) -> NDArray[Any]:
    """Bytes stay bytes, which take an eighth of the memory."""
    cells = cells_of(pictures)
    return cells if cells.dtype == np.uint8 else numbers_in(cells)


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
