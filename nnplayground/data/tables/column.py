"""One column of a table, read as numbers and as categories."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.tables.cells import fold, is_missing, number_name, read_number

JOINT = "\0"  # between a column's cells: one long string takes a tenth of the memory of many short ones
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
    # Python's float() is fast, but it takes 1_000, and it misreads 1.234 where the decimal mark is a comma.
    plain = text.replace(".", "!").replace(",", ".") if mark == "," else text
    plain = plain.replace("_", "!")
    plain_cells = cells if plain == text else plain.split(JOINT)
    try:
        numbers = np.fromiter(map(float, plain_cells), np.float64, len(cells))
    except ValueError:
        known = {cell: _plain_number(cell) for cell in set(plain_cells)}
        numbers = np.fromiter(map(known.__getitem__, plain_cells), np.float64, len(cells))

    rest = np.flatnonzero(np.isnan(numbers))
    rest_cells = [cells[row] for row in rest.tolist()]
    counts = Counter(rest_cells)
    spelled = _spelled_numbers(counts, mark, bare=len(cells) - len(rest))
    numbers[rest] = [spelled.get(cell, np.nan) for cell in rest_cells]
    missing = {cell for cell in counts if len(cell) < 20 and is_missing(cell, among_numbers=True)}
    unusable = ~(np.abs(numbers) <= _LARGEST)
    numbers[unusable] = np.nan
    unusable[rest] &= np.array([cell not in missing for cell in rest_cells], dtype=bool)
    return Column(name, text, numbers, np.flatnonzero(unusable))


def _plain_number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan


def _spelled_numbers(counts: Counter[str], mark: str, bare: int) -> dict[str, float]:
    """Numbers with separators, signs or units. Only the column's usual unit is taken: 5 kg is not 5 g."""
    numbers = {cell: number for cell in counts if (number := read_number(cell))}
    units = Counter({"": bare})
    for cell, number in numbers.items():
        units[number.unit] += counts[cell]
    usual = units.most_common(1)[0][0]
    return {
        cell: number.by_mark.get(mark, next(iter(number.by_mark.values())))
        for cell, number in numbers.items()
        if number.unit in ("", usual)
    }
