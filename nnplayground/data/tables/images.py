"""Tables whose rows are pictures: finding the pixels and the label, and bringing them to 16×16 in −1…1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnplayground.data.dataset import IMAGE_SIDE, PIXELS, Floats
from nnplayground.data.images.pixel_names import PIXEL_COUNTS, in_picture_order, is_pixel_name, named_pixels
from nnplayground.data.images.rasterize import fit_image
from nnplayground.data.tables.column import TableColumn
from nnplayground.data.tables.names import default_name, is_class_name, is_counter_name, is_id_name
from nnplayground.data.tables.source import Report
from nnplayground.data.tables.table import Table
from nnplayground.errors import PlaygroundError
from nnplayground.i18n import tr

MOST_LABELS = 62  # digits and letters of both cases
DIGITS = tuple("0123456789")
FROM_ONE = tuple(map(str, range(1, 11)))  # as LIBSVM and OpenML label the postcode digits
_SAMPLE_ROWS = 1_000


@dataclass(frozen=True)
class ImageColumns:
    pixels: tuple[int, ...]  # row by row
    labels: tuple[int, ...]  # none, one, or one per class


def find_image_columns(table: Table, target: int | None = None) -> ImageColumns | None:
    """Where pixels and labels would be, going by the number of columns. See also `look_like_images`."""
    columns = table.columns
    places = [at for at in range(len(columns)) if at != target]
    if len(places) not in PIXEL_COUNTS and places and _is_row_number(table, columns[places[0]]):
        places = places[1:]
    count = max((count for count in PIXEL_COUNTS if count <= len(places)), default=0)
    extra = len(places) - count
    if not count or extra > (MOST_LABELS if target is None else 0):
        return None
    named = set(named_pixels(table.names)) if table.has_header else set()
    others = [at for at in places if at not in named]
    if extra == 0:
        labels = [] if target is None else [target]
    elif len(others) == extra and (extra == 1 or _is_one_hot(table, others)):
        labels = others
    elif extra == 1:
        labels = [_label(table, places)]
    else:
        labels = next((ends for ends in (places[-extra:], places[:extra]) if _is_one_hot(table, ends)), [])
    pixels = tuple(in_picture_order(table.names, (at for at in places if at not in labels)))
    if len(pixels) != count or not all(columns[at].number_count for at in pixels):
        return None
    return ImageColumns(pixels, tuple(labels))


def look_like_images(table: Table, pixels: Sequence[int]) -> bool:
    """Whether the columns are greys on a grid, and not as many measurements of other kinds."""
    sample = np.nan_to_num(stack(table, pixels, slice(None, None, 1 + len(table) // _SAMPLE_ROWS)))
    low, high = float(sample.min()), float(sample.max())
    if low == high or not (-1.01 <= low < high <= 1.01 or 0 <= low < high <= 255):
        return False
    if all(is_pixel_name(table.columns[at].name) for at in pixels):
        return True
    if (low, high) == (0, 255) or ((low, high) == (-1, 1) and np.mean(sample == -1) > 0.25):
        return True
    # In a picture, a pixel is more like the one below it than like the one half a row along.
    side = math.isqrt(len(pixels))
    centred = sample - (sample.mean(axis=0) if len(sample) >= 20 else sample.mean())
    power = float(np.mean(centred**2))
    below, along = (float(np.mean(centred[:, lag:] * centred[:, :-lag])) for lag in (side, side // 2))
    return below > max(along, 0) + 0.15 * power


def stack(table: Table, places: Sequence[int], rows: slice = slice(None)) -> Floats:
    return np.array([table.columns[at].written[rows] for at in places], dtype=np.float32).T


def one_hot_codes(table: Table, places: Sequence[int]) -> Floats:
    """Which of the columns is on in each row, or NaN unless exactly one is."""
    on = stack(table, places) == 1
    return np.where(on.sum(axis=1) == 1, on.argmax(axis=1), np.nan)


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


def to_inputs(images: Floats, paper_and_ink: tuple[float, float], report: Report) -> Floats:
    """Images (count, height, width) as rows of 256 values in −1…1. A missing pixel is paper."""
    paper, ink = paper_and_ink
    inputs = np.empty((len(images), PIXELS), np.float32)
    for start in range(0, len(images), 200):
        report(start / len(images))
        greys = images[start : start + 200].astype(np.float64)
        greys = np.clip(np.nan_to_num((greys - paper) / (ink - paper)), 0, 1)
        if images.shape[1:] == (IMAGE_SIDE, IMAGE_SIDE):
            inputs[start : start + 200] = 2 * greys.reshape(-1, PIXELS) - 1
        else:
            inputs[start : start + 200] = [fit_image(image) for image in greys]
    return inputs


def digits_from_ten_labels(inputs: Floats, labels: Floats) -> Floats:
    """The digits meant by labels from 1 to 10: either 10 stands for 0, or each is its digit plus one."""
    images = inputs.reshape(-1, IMAGE_SIDE, IMAGE_SIDE)
    ones, tens = (images[labels == label, 6:10, 7:9].mean() for label in (1, 10))
    return labels - 1 if ones < tens else labels % 10  # a nought is the one with the emptier middle


def are_digits_from_nought(inputs: Floats, codes: Floats) -> bool:
    """Whether the first of ten classes has the emptiest middle, as a 0 has, and the second is slimmest."""
    means = np.array([inputs[codes == code].mean(axis=0) for code in range(10)])
    means = means.reshape(-1, IMAGE_SIDE, IMAGE_SIDE) + 1
    middles = means[:, 6:10, 7:9].mean(axis=(1, 2))
    widths = means.sum(axis=1) @ (np.arange(IMAGE_SIDE) - 7.5) ** 2
    return bool(middles.argmin() == 0 and widths.argmin() == 1)


def square_images(table: Table, pixels: Sequence[int]) -> Floats:
    side = math.isqrt(len(pixels))
    return stack(table, pixels).reshape(-1, side, side)


def _is_row_number(table: Table, column: TableColumn) -> bool:
    unnamed = table.has_header and column.name == default_name(0)
    return unnamed or is_id_name(column.name) or is_counter_name(column.name)


def _is_one_hot(table: Table, places: Sequence[int]) -> bool:
    two_valued = all(len(table.columns[at].values) <= 2 for at in places)
    return two_valued and float(np.isfinite(one_hot_codes(table, places)).mean()) > 0.9


def _label(table: Table, places: list[int]) -> int:
    """The named label, or whichever of the outer columns is less like the corner of a picture."""
    for at in places:
        if is_class_name(table.columns[at].name):
            return at
    greys = np.nan_to_num(stack(table, places[1:-1], slice(_SAMPLE_ROWS)))

    def merit(at: int) -> tuple[bool, bool, float, float]:
        column = table.columns[at]
        small_whole = column.is_whole and bool((np.abs(column.values) <= MOST_LABELS).all())
        # A corner is mostly plain paper or full ink.
        neither = float(np.mean(~np.isin(column.written, [greys.min(), greys.max()])))
        return not column.is_numeric, small_whole, neither, float(np.mean(column.written != np.median(greys)))

    return max(places[0], places[-1], key=merit)
