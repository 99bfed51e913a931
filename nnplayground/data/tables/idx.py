"""IDX, the format of MNIST: one file of images and one of labels."""

import math
import re
import struct
from pathlib import Path

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.data.tables.source import check_shape, read_bytes

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def is_idx(data: bytes) -> bool:
    return len(data) >= 4 and data[:2] == b"\0\0" and data[2] in _TYPES and 1 <= data[3] <= 4


def read_idx(path: Path, data: bytes) -> tuple[Floats, Floats | None]:
    """The images (count, height, width) and their labels, if those lie beside them. Either file will do."""
    first = _array(path, data)
    own, other = ("labels", "images") if first.ndim == 1 else ("images", "labels")
    partner = _partner(path, own, other)
    second = _array(partner, read_bytes(partner)) if partner else None
    images, labels = (second, first) if first.ndim == 1 else (first, second)
    if images is None:
        message = tr("{file} holds only labels. Open the file with the images.")
        raise PlaygroundError(message.format(file=path.name))
    if images.ndim != 3:
        raise PlaygroundError(tr("{file} does not hold grey images.").format(file=path.name))
    if labels is not None and labels.shape != images.shape[:1]:
        message = tr("The numbers of images and labels differ: {images:,} and {labels:,}.")
        raise PlaygroundError(message.format(images=len(images), labels=labels.size))
    return images, labels


def _partner(path: Path, own: str, other: str) -> Path | None:
    def key(name: str) -> str:
        return re.sub(r"idx\d|\.(?:gz|bz2|xz)$|[-_.]", "", name.lower())

    if own not in key(path.name):
        return None
    wanted = key(path.name).replace(own, other)
    return next((f for f in sorted(path.parent.glob("*")) if key(f.name) == wanted and f.is_file()), None)


def _array(path: Path, data: bytes) -> Floats:
    message = tr("{file} is not a whole IDX file: it is damaged or cut short.")
    damaged = PlaygroundError(message.format(file=path.name))
    if not is_idx(data) or len(data) < (start := 4 + 4 * data[3]):
        raise damaged
    shape = struct.unpack(f">{data[3]}I", data[4:start])
    check_shape(rows=shape[0])
    dtype = np.dtype(_TYPES[data[2]])
    if 0 in shape or len(data) - start != math.prod(shape) * dtype.itemsize:
        raise damaged
    values = np.frombuffer(data, dtype, offset=start).reshape(shape)
    if not -1e30 < float(values.min()) <= float(values.max()) < 1e30:
        raise damaged
    return values
