"""LIBSVM and SVMlight text: a label, then index:value for each value that is not zero."""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.tables.source import Declaration, Grid, Row, check_shape

_LINE = re.compile(r"\s*([^\s:]+(?!\S))?(?:\s*qid:\d+)?((?:\s*+\d{1,9}:[-+.\w?]++)*+)\s*")
_INDEX = re.compile(r"(\d+):")
_NAME = re.compile(r"feature (\d{1,4})")
# The last pixels of an image are often empty in every row, and so are never mentioned.
_IMAGE_WIDTHS = (range(240, 257), range(728, 785))


def is_libsvm(lines: list[str]) -> bool:
    """Whether the lines hold index:value pairs. Unlike durations such as 4:45, indices start low and rise."""
    sample = [_LINE.fullmatch(line) for _, line in islice(_statements(lines), 20)]
    indices = [[*map(int, _INDEX.findall(line[2]))] for line in sample if line]
    if not any(indices) or len(indices) < 0.8 * len(sample):
        return False
    values = [pair.partition(":")[2] for line in sample if line for pair in line[2].split()]
    clocks = all(re.fullmatch(r"[0-5]\d", value) for value in values)
    return not clocks or all(len(row) > 1 and row[0] <= 1 and row == sorted(set(row)) for row in indices)


def libsvm_grid(lines: list[str], wanted: Collection[str]) -> Grid:
    """The rows, under `label`, `feature 1` and so on, at least as far as the columns among `wanted`."""
    found: set[str] = set()
    size = 0
    for _, line in _statements(lines):
        found.update(_INDEX.findall(line))
        check_shape(columns=len(found))
        size += 1
    found.update(name[1] for name in map(_NAME.fullmatch, wanted) if name)
    indices = [int(index[:10]) for index in found]
    first = min(1, *indices)
    width = max(indices) + 1 - first
    width = next((widths[-1] for widths in _IMAGE_WIDTHS if width in widths), width)
    check_shape(columns=width)
    names = ["label", *(f"feature {first + at}" for at in range(width))]
    declaration = Declaration(names, ["numeric"] * len(names), target=0)
    return Grid(_rows(lines, first, width), size, declaration=declaration)


def _statements(lines: list[str]) -> Iterator[tuple[int, str]]:
    return (
        (number, text) for number, line in enumerate(lines, 1) if (text := line.partition("#")[0].strip())
    )


def _rows(lines: list[str], first: int, width: int) -> Iterator[Row]:
    for number, line in _statements(lines):
        parts = _LINE.fullmatch(line)
        if parts is None or "," in (parts[1] or ""):
            message = tr(
                "Row {row} is not one label followed by pairs such as 3:0.5, as LIBSVM data must be."
            )
            raise PlaygroundError(message.format(row=number))
        cells = [parts[1] or "", *["0"] * width]
        for pair in parts[2].split():
            index, _, value = pair.partition(":")
            cells[int(index) + 1 - first] = value
        yield number, cells
