"""Drawings at another size than the usual 16×16, for a network that was made elsewhere.

They are laid out as MNIST's are: the ink fills a box, and its centre of mass lies in the middle of the image.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from nnplayground.data.dataset import Dataset, Floats
from nnplayground.data.specs import DRAWING, Picture, Schema
from nnplayground.data.specs.drawing import IMAGE_SIDE, PAPER, PIXELS

MNIST_BOX = 20 / 28  # the ink's share of the side
UNFRAMED_SIDES = (8, IMAGE_SIDE)  # the usual digits of these sizes fill their image
CONTRAST = 1.5  # enlarging softens the edges, and this makes them as hard as MNIST's again
# scikit-learn's digits of 8×8 are bold, and keep to the middle six columns.
NARROWING = CONTRAST * np.pad(np.eye(8).repeat(3, axis=0).reshape(6, 4, 8).mean(axis=1), ((1, 1), (0, 0))).T
MOST_CELLS = 60_000_000  # of a built-in set at another size; past that, it gives fewer rows


def ink_side(spec: Picture) -> int:
    """The side of the box that the ink is fitted into."""
    return spec.width if spec.width in UNFRAMED_SIDES else round(MNIST_BOX * spec.width)


def framed(boxes: Floats, spec: Picture) -> Floats:
    """Square images of (count, side, side) as rows of that spec, centred by their mass."""
    count, side, _ = boxes.shape
    if spec.width == len(NARROWING):
        boxes = ((boxes - PAPER) @ NARROWING + PAPER).clip(-1, 1)
    profiles = np.stack([boxes.sum(axis=2), boxes.sum(axis=1)], axis=1) - PAPER * side
    centres = profiles @ np.arange(side) / np.maximum(profiles.sum(axis=2), 1e-6)
    corners = np.rint(spec.width / 2 - centres).astype(np.intp).clip(0, spec.width - side)
    images, places = np.full((count, *spec.shape), PAPER, np.float32), corners @ (spec.width, 1)
    for place in np.unique(places).tolist():
        (top, left), chosen = divmod(place, spec.width), places == place
        images[chosen, top : top + side, left : left + side] = boxes[chosen, :, :, None]
    return images.reshape(count, spec.size)


def resized(drawings: Floats, spec: Picture) -> Floats:
    """Rows of 256 values as rows of that spec."""
    if spec.shape == DRAWING.shape:
        return drawings
    boxes = _resampled(drawings.reshape(-1, IMAGE_SIDE, IMAGE_SIDE), ink_side(spec))
    if ink_side(spec) > IMAGE_SIDE:
        boxes *= CONTRAST
    return framed(boxes.clip(-1, 1, out=boxes), spec)


def at_usual_size(rows: Floats, spec: Picture) -> Floats:
    """The middle of each drawing of that spec as 256 values, for code that compares shapes."""
    if spec.shape == DRAWING.shape:
        return rows
    margin = max((spec.width - ink_side(spec)) // 2 - 1, 0)
    middle = slice(margin, spec.width - margin)
    images = rows.reshape(-1, *spec.shape)[:, middle, middle, 0]
    return _resampled(images, IMAGE_SIDE).reshape(*rows.shape[:-1], PIXELS)


def drawn_for(schema: Schema, dataset: Dataset) -> Dataset:
    """A set of drawings with the size and greys of that schema's input."""
    if dataset.schema.input.size != schema.input.size:
        dataset = _at_size(dataset, schema.picture.shape)
    return replace(dataset, schema=replace(dataset.schema, input=schema.input, scaling=schema.scaling))


@lru_cache(maxsize=1)  # a project's pinned runs share one copy
def _at_size(dataset: Dataset, shape: tuple[int, int, int]) -> Dataset:
    spec = replace(DRAWING, height=shape[0], width=shape[1], channels=shape[2], features=())
    step = 1 + len(dataset) * spec.size // MOST_CELLS if dataset.builtin else 1
    kept = np.arange(0, len(dataset), step)
    return replace(
        dataset,
        schema=replace(dataset.schema, input=spec, drawings=False),
        inputs=resized(at_usual_size(dataset.inputs[::step], dataset.schema.picture), spec),
        targets=dataset.targets[::step],
        test_rows=int(np.sum(kept >= len(dataset) - dataset.test_rows)),
    )


def _resampled(images: Floats, side: int) -> Floats:
    """Square images at another side, by Lanczos's filter, which keeps a stroke's edges sharp."""
    count, old, _ = images.shape
    offsets = ((np.arange(side)[:, None] + 0.5) * old / side - 0.5 - np.arange(old)) / max(old / side, 1)
    weights = np.sinc(offsets) * np.sinc(offsets / 2) * (np.abs(offsets) < 2)
    weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    result: Floats = weights @ (images.reshape(-1, old) @ weights.T).reshape(count, old, side)
    return result.clip(-1, 1, out=result)
