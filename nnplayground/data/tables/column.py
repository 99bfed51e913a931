"""One column of a table, read as numbers and as categories."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.tables.cells import fold, is_missing, number_name, read_number

JOINT = "\0"  # between a column's cells: one long string takes a tenth of the memory of many short ones
_THOUSANDS_COMMA = re.compile(r",(?=\d{3}(?!\d))(?<=\d,)(?<!\b0,)(?<!\d{4},)")
_LARGEST = float(np.finfo(np.float32).max)  # networks compute in float32


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    text: str
    numbers: Floats  # NaN where a cell is missing or is no number
    words: Indices  # the rows that are neither missing nor a number

    def cells(self, limit: int | None = None) -> list[str]:
        return self.text.split(JOINT, -1 if limit is None else limit)[:limit]

    @cached_property
    def number_count(self) -> int:
        return int(np.isfinite(self.numbers).sum())

    @cached_property
    def values(self) -> Floats:
        """The different numbers, in order."""
        return np.unique(self.numbers[np.isfinite(self.numbers)])

    @cached_property
    def is_whole(self) -> bool:
        return bool((self.values == np.round(self.values)).all())

    @cached_property
    def is_numeric(self) -> bool:
        """Whether this is a column of numbers, perhaps with a few stray words."""
        numbers, words = self.number_count, len(self.words)
        if words <= 1:
            return numbers > words
        if numbers <= words:
            return False
        if len(self.values) <= 10:  # 0, 1, 2, 3+ are categories
            return words <= max(2, numbers / 50)
        cells = self.cells()
        return numbers >= 4 * words or len({fold(cells[row]) for row in self.words}) <= 3

    @cached_property
    def categories(self) -> tuple[tuple[str, ...], Indices]:
        """The different values in order, and each row's index among them, or −1 where it is missing."""
        if self.is_numeric:
            codes = np.where(np.isnan(self.numbers), -1, np.searchsorted(self.values, self.numbers))
            return tuple(map(number_name, self.values)), codes
        cells = self.cells()
        keys: dict[str, str] = {}
        names: dict[str, str] = {}
        for cell, _ in Counter(cells).most_common():  # the commonest spelling names the category
            if not is_missing(cell):
                keys[cell] = category_key(cell)
                names.setdefault(keys[cell], " ".join(cell.split()))
        places = {key: place for place, key in enumerate(sorted(names))}
        code_of = {cell: places[key] for cell, key in keys.items()}
        return tuple(names[key] for key in places), np.array([code_of.get(cell, -1) for cell in cells])

    @property
    def distinct(self) -> int:
        return len(self.values if self.is_numeric else self.categories[0])

    @property
    def present(self) -> int:
        return self.number_count if self.is_numeric else int((self.categories[1] >= 0).sum())


def category_key(cell: str) -> str:
    """The form in which categories are compared, in which 1 and 1.0 are the same."""
    key = fold(cell)
    whole, mark, decimals = key.replace(",", ".").partition(".")
    return whole if mark and whole.lstrip("-").isdecimal() and decimals in ("0", "00", "0000") else key


def decimal_mark(text: str) -> tuple[str | None, int | None]:
    """The decimal mark that a column's cells prove, or else the first row that reads both ways (1,234)."""
    if "." not in text and "," not in text:
        return None, None
    marked = ((row, cell) for row, cell in enumerate(text.split(JOINT)) if "." in cell or "," in cell)
    votes: list[str] = []
    doubtful = None
    for row, cell in islice(marked, 500):
        number = read_number(cell)
        if number and len(number.by_mark) == 1:
            votes += number.by_mark
            if len(votes) == 5:
                break
        elif number and doubtful is None:
            doubtful = row
    return (max(".,", key=votes.count), None) if votes else (None, doubtful)


def read_column(name: str, text: str, mark: str) -> Column:
    cells = text.split(JOINT)
    unit = _usual_unit(cells)
    plain = _plain(text, mark, unit)
    plain_cells = cells if plain == text else plain.split(JOINT)
    try:
        numbers = np.fromiter(map(float, plain_cells), np.float64, len(cells))
    except ValueError:
        numbers = np.fromiter(map(_plain_number, plain_cells), np.float64, len(cells))

    # What is left is read with care, once for each different cell.
    rest = np.flatnonzero(np.isnan(numbers))
    rest_cells = [cells[row] for row in rest.tolist()]
    spelled = {cell: _spelled_number(cell, mark, unit) for cell in set(rest_cells)}
    numbers[rest] = [spelled[cell] for cell in rest_cells]
    missing = {cell for cell in spelled if is_missing(cell, among_numbers=True)}
    unusable = ~(np.abs(numbers) <= _LARGEST)
    numbers[unusable] = np.nan
    unusable[rest] &= np.array([cell not in missing for cell in rest_cells], dtype=bool)
    return Column(name, text, numbers, np.flatnonzero(unusable))


def _usual_unit(cells: list[str]) -> str:
    """The commonest unit, often none. No other is taken: 5 g is not 5 kg."""
    filled = list(filter(None, cells))
    numbers = map(read_number, filled[:: 1 + len(filled) // 40])
    units = Counter(number.unit for number in numbers if number)
    return max(sorted(units), key=units.__getitem__, default="")


def _plain(text: str, mark: str, unit: str) -> str:
    """A whole column respelled for float(), which is fast. It would also take 1_000, so that is spoilt."""
    if unit:
        text = (JOINT + text + JOINT).replace(unit + JOINT, JOINT)[:-1]
        text = (text.replace(JOINT + unit, JOINT) if unit in "$€£¥₹" else text)[1:]
    if mark == ",":
        text = text.translate(str.maketrans(".,", ",."))
    return _THOUSANDS_COMMA.sub("", text).replace("_", "!")


def _plain_number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan


def _spelled_number(cell: str, mark: str, unit: str) -> float:
    number = read_number(cell)
    if number is None or number.unit not in ("", unit):
        return np.nan
    return number.by_mark.get(mark, next(iter(number.by_mark.values())))
