"""Tables whose rows are pictures: finding the pixels and the label."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnplayground.data.dataset import Floats
from nnplayground.data.images.pixel_names import PIXEL_COUNTS, in_picture_order, is_pixel_name, named_pixels
from nnplayground.data.tables.column import TableColumn
from nnplayground.data.tables.names import default_name, is_class_name, is_counter_name, is_id_name
from nnplayground.data.tables.table import Table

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
