"""Greys from a table or an array as drawings: which is paper, which is ink, and which digit is which."""

from collections.abc import Callable

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.data.images.rasterize import fit_image
from nnplayground.data.images.sizes import resized
from nnplayground.data.specs import DRAWING, Picture, Schema
from nnplayground.data.specs.drawing import IMAGE_SIDE

_SAMPLE_ROWS = 1_000


def pixel_range(greys: Floats, known: tuple[float, float] | None = None) -> tuple[float, float]:
    """The values of paper and of ink. A `known` range holds if the greys fit it and use most of it."""
    if np.isnan(greys).all():
        raise PlaygroundError(tr("The pixel columns hold no numbers."))
    low, high = float(np.nanmin(greys)), float(np.nanmax(greys))
    if known and min(known) <= low and high <= max(known) and high - low > abs(known[1] - known[0]) / 2:
        low, high = sorted(known)
    elif low < -0.01:
        low, high = (-1.0, 1.0) if low >= -1.01 and high <= 1.01 else (low, max(high, 0.0))
    else:
        low, high = 0.0, 1.0 if high <= 1.01 else 255.0 if 16 < high <= 255 else high
    # Most of a picture is paper, so a mostly bright one has dark ink.
    brightness = (float(np.nanmean(greys[:_SAMPLE_ROWS], dtype=np.float64)) - low) / (high - low)
    return (high, low) if brightness > 0.65 else (low, high)


def to_inputs(
    images: Floats,
    paper_and_ink: tuple[float, float],
    report: Callable[[float], object],
    spec: Picture = DRAWING,
) -> Floats:
    """Images (count, height, width) as drawings in −1…1. A missing pixel is paper."""
    paper, ink = paper_and_ink
    inputs = np.empty((len(images), spec.size), np.float32)
    for start in range(0, len(images), 200):
        report(start / len(images))
        greys = images[start : start + 200].astype(np.float64)
        greys = np.clip(np.nan_to_num((greys - paper) / (ink - paper)), 0, 1)
        if images.shape[1:] == spec.shape[:2]:
            inputs[start : start + 200] = 2 * greys.reshape(len(greys), -1).repeat(spec.channels, 1) - 1
        else:
            inputs[start : start + 200] = resized(np.array([fit_image(image) for image in greys]), spec)
    return inputs


def as_drawings(
    images: Floats, schema: Schema, report: Callable[[float], object] = lambda done: None
) -> Floats:
    """New images for a network that was trained on that schema, with its paper and ink where they fit."""
    return to_inputs(images, pixel_range(images, schema.picture.pixel_range), report, schema.picture)


def digits_from_ten_labels(inputs: Floats, labels: Floats) -> Floats:
    """The digits meant by labels from 1 to 10: either 10 stands for 0, or each is its digit plus one."""
    images = inputs.reshape(-1, IMAGE_SIDE, IMAGE_SIDE)
    ones, tens = (images[labels == label, 6:10, 7:9].mean() for label in (1, 10))
    return labels - 1 if ones < tens else labels % 10  # a nought is the one with the emptier middle


def are_digits_from_zero(inputs: Floats, codes: Floats) -> bool:
    """Whether the first of ten classes has the emptiest middle, as a 0 has, and the second is slimmest."""
    means = np.array([inputs[codes == code].mean(axis=0) for code in range(10)])
    means = means.reshape(-1, IMAGE_SIDE, IMAGE_SIDE) + 1
    middles = means[:, 6:10, 7:9].mean(axis=(1, 2))
    widths = means.sum(axis=1) @ (np.arange(IMAGE_SIDE) - 7.5) ** 2
    return bool(middles.argmin() == 0 and widths.argmin() == 1)
