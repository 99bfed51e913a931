"""Finding the pixels among named columns, such as pixel0…pixel783 or 1x1…28x28, and their order."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.specs import Schema
from nnplayground.data.specs.drawing import PIXELS

PIXEL_COUNTS = (PIXELS, 28 * 28)
LEAST_SIDE = 8
_NUMBER = re.compile(r"\d{1,9}")


def is_pixel_name(name: str) -> bool:
    return bool(re.match(r"pix|px|\d+x\d+$", name.strip().lower()))


def numbered_series(names: Sequence[str]) -> list[int]:
    """The places of the most names that differ only in their numbers."""
    series = defaultdict(list)
    for at, name in enumerate(names):
        if _NUMBER.search(name):
            series[_NUMBER.sub("0", name.strip().lower())].append(at)
    return max(series.values(), key=len, default=[])


def in_picture_order(names: Sequence[str], places: Iterable[int]) -> list[int]:
    """Sorts columns by the numbers in their names, if they are one series."""
    places = list(places)
    if len(numbered_series([names[at] for at in places])) < len(places):
        return places
    numbers = {at: [int(each) for each in _NUMBER.findall(names[at])] for at in places}
    if places == sorted(places, key=lambda at: numbers[at][::-1]):  # x0y0, x1y0, … is row by row too
        return places
    return sorted(places, key=numbers.__getitem__)


def named_pixels(names: Sequence[str]) -> list[int]:
    """The places of a square picture's pixels, row by row. Empty if the names do not show one."""
    series = numbered_series(names)
    side = math.isqrt(len(series))
    is_square = side >= LEAST_SIDE and side**2 == len(series) and is_pixel_name(names[series[0]])
    return in_picture_order(names, series) if is_square or len(series) in PIXEL_COUNTS else []


def are_whole_picture(names: Sequence[str], places: Sequence[int]) -> bool:
    """Whether these columns are a whole series, unlike pixel1…pixel256 of a 28×28 picture."""
    return not set(places) < set(numbered_series(names))


def check_picture_size(names: Sequence[str], places: Sequence[int], schema: Schema) -> None:
    """Refuses larger pictures for a network that took its pixels as a table, though their names match."""
    pixels = named_pixels(names)
    larger = len(pixels) > (schema.source_columns or len(schema.features))
    if larger and set(places) < set(pixels) and is_pixel_name(names[pixels[0]]):
        message = tr("These pictures have {count:,} pixels, but the network was trained on smaller ones.")
        raise PlaygroundError(message.format(count=len(pixels)))
