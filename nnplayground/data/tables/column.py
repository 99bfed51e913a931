"""One column of a table, read as numbers and as categories."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, filterfalse, islice
from typing import Literal, TypeAlias

import numpy as np

from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.tables.categories import case_matters, category_key
from nnplayground.data.tables.cells import Number, fold, is_missing, number_name, read_number
from nnplayground.data.tables.source import ColumnType
from nnplayground.data.tables.units import conversion

Mark: TypeAlias = Literal["", ".", ","]

JOINT = "\0"  # between a column's cells: one long string takes a tenth of the memory of many short ones
_THOUSANDS_COMMA = re.compile(r",(?=\d{3}(?!\d))(?<=\d,)(?<!\b0,)(?<!\d{4},)")
_FILLED_CELL = re.compile(r"(?<![^\0])[^\0]+")
_FROM_MARK = re.compile(r"[.,][^\0]*")
_THREE_DECIMALS = re.compile(r"[.,]\d{3}(?!\d)(?<!(?<!\d)0.\d{3})[^\0]*")
_AROUND_DIGITS = re.compile(r"([^\d+-]*)([-+]?\d(?:[\d.,]*\d)?)(\D*)")
# -19, 20-, 30-: among other numbers, 20- is −20.
_BANDS = re.compile(r"(?:\0*+-\d++(?![^\0]))*+(?=\0*+\d)(?:\0*+(?:\d++[-+]|-\d++)(?![^\0]))++\0*")
_LARGEST = float(np.finfo(np.float32).max)  # networks compute in float32


@dataclass(frozen=True, eq=False)
class TableColumn:
    name: str
    text: str  # the cells, joined
    written: Floats  # each cell's number, codes for missing values included; NaN if it has none
    words: Indices  # the rows that are neither missing nor a number
    mark: Mark = ""
    unit: str = ""
    type: ColumnType | None = None  # if the file declares it
    missing_codes: tuple[float, ...] = ()
    match_case: bool | None = None  # whether case tells categories apart; None leaves it to be guessed
    keeps_na: bool = False  # among words, NA and the like are categories too
    tick: str = ""  # the one value of a column of ticks, which is read as 1, and an empty cell as 0
    limits: tuple[int, ...] = ()  # the rows such as <0.5, which were given a number
    suspects: tuple[float, ...] = ()  # numbers that may be codes for missing values, and were kept

    def cells(self, limit: int | None = None) -> list[str]:
        return self.text.split(JOINT, -1 if limit is None else limit)[:limit]

    def sequences(self) -> list[str]:
        """The cells as sequences of letters. Those that are missing are empty."""
        return ["" if len(cell) < 8 and is_missing(cell) else cell for cell in self.cells()]

    def cell(self, row: int) -> str:
        return self.cells(int(row) + 1)[-1]

    def reread(self, mark: Mark, unit: str) -> "TableColumn":
        if (mark or ".", unit) == (self.mark or ".", self.unit):
            return replace(self, mark=mark)
        return replace(read_column(self.name, self.text, mark, unit), type=self.type, keeps_na=self.keeps_na)

    def without(self, rows: list[int]) -> "TableColumn":
        kept = np.ones(len(self.written), bool)
        kept[rows] = False
        text = JOINT.join(compress(self.cells(), kept.tolist()))
        words = (kept.cumsum() - 1)[self.words[kept[self.words]]]
        return replace(self, text=text, written=self.written[kept], words=words)

    @cached_property
    def numbers(self) -> Floats:
        """Each row's number, or NaN where a cell is missing or is a word."""
        if not self.missing_codes:
            return self.written
        return np.where(np.isin(self.written, self.missing_codes), np.nan, self.written)

    @cached_property
    def number_count(self) -> int:
        return int(np.count_nonzero(np.isfinite(self.numbers)))

    @cached_property
    def values(self) -> Floats:
        """The different numbers, in order."""
        ordered = np.sort(self.numbers)[: self.number_count]  # NaN comes last
        return ordered.compress(np.diff(ordered, prepend=-np.inf) > 0)  # twice as quick as np.unique

    @cached_property
    def is_whole(self) -> bool:
        return bool((self.values == np.round(self.values)).all())

    @cached_property
    def strays(self) -> dict[str, Number | None]:
        """The different cells among `words`, each with the number that it would be in its own unit."""
        cells = self.cells() if len(self.words) else []
        return {cell: read_number(cell) for cell in dict.fromkeys(cells[row] for row in self.words.tolist())}

    @cached_property
    def is_numeric(self) -> bool:
        """Whether this is a column of numbers, perhaps with a few stray words."""
        numbers, words = self.number_count, len(self.words)
        if (self.type == "nominal" and (words or self.unit)) or _BANDS.fullmatch(self.text):
            return False
        if words <= 1 or numbers <= words:
            return numbers > words
        if len(self.values) <= 10:  # 0, 1, 2, 3+ are categories
            return words <= max(2, numbers / 50)
        return numbers >= 4 * words or len(set(map(fold, self.strays))) <= 3

    @cached_property
    def spellings(self) -> Counter[str]:
        """How often each cell occurs that is not missing."""
        counts = Counter(self.cells())
        present = filter(fold, counts) if self.keeps_na else filterfalse(is_missing, counts)
        return Counter({cell: counts[cell] for cell in present})

    @cached_property
    def is_case_sensitive(self) -> bool:
        if self.match_case is not None:
            return self.match_case
        return not self.is_numeric and (self.type == "nominal" or case_matters(self.spellings))

    @cached_property
    def categories(self) -> tuple[tuple[str, ...], Indices]:
        """The different values in order, and each row's index among them, or −1 where it is missing."""
        if self.is_numeric:
            codes = np.where(np.isnan(self.numbers), -1, np.searchsorted(self.values, self.numbers))
            return tuple(map(number_name, self.values)), codes
        # The commonest spelling names the category.
        keys = {cell: category_key(cell, self.is_case_sensitive) for cell, _ in self.spellings.most_common()}
        names = {key: " ".join(cell.split()) for cell, key in reversed(keys.items())}
        places = {key: at for at, key in enumerate(sorted(names, key=lambda key: (key.casefold(), key)))}
        code_of = {cell: places[key] for cell, key in keys.items()}
        codes = np.array([code_of.get(cell, -1) for cell in self.cells()])
        codes[np.isin(self.written, self.missing_codes)] = -1
        return tuple(names[key] for key in places), codes

    @property
    def distinct(self) -> int:
        return len(self.values if self.is_numeric else self.categories[0])

    @property
    def present(self) -> int:
        return self.number_count if self.is_numeric else int((self.categories[1] >= 0).sum())


def decimal_mark(text: str) -> Mark:
    """The decimal mark that a column's cells prove, if they do."""
    readings = (number.by_mark for _, number in islice(_numbers_at(_FROM_MARK, text), 500) if number)
    votes = [mark for marks in islice((each for each in readings if len(each) == 1), 5) for mark in marks]
    return "" if not votes else "." if votes.count(".") >= votes.count(",") else ","


def doubtful_row(text: str) -> int | None:
    """The first row that reads both ways, such as 1,234."""
    for start, number in islice(_numbers_at(_THREE_DECIMALS, text), 500):
        if number and len(set(number.by_mark.values())) > 1:
            return text.count(JOINT, 0, start)
    return None


def _numbers_at(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, Number | None]]:
    """The start and the number of each cell whose end matches a pattern that begins with a mark."""
    for found in pattern.finditer(text) if "." in text or "," in text else ():
        start = text.rfind(JOINT, 0, found.start()) + 1
        yield start, read_number(text[start : found.end()])


def read_column(name: str, text: str, mark: Mark, unit: str | None = None) -> TableColumn:
    """Parses a column. `mark` settles cells that read both ways, and `unit` defaults to the commonest."""
    sample = {cell: read_number(cell) for cell in _sample(text)}
    if unit is None:  # no other is taken unless it converts: 5 lb is not 5 kg
        units = Counter(number.unit for number in map(sample.get, _sample(text)) if number)
        unit = max(sorted(units), key=units.__getitem__, default="")
    plain = _respelled(text, mark, unit, sample)
    try:
        numbers = np.loadtxt([plain], delimiter=JOINT, comments=None, ndmin=1)
    except ValueError:
        cells = text.split(JOINT)
        respelled = dict(zip(cells, plain.split(JOINT), strict=True))
        read = {cell: _read_cell(cell, simple, mark, unit) for cell, simple in respelled.items()}
        numbers = np.fromiter(map(read.__getitem__, cells), np.float64, len(cells))
    words = np.abs(numbers) > _LARGEST
    numbers[words] = np.nan
    return TableColumn(name, text, numbers, np.flatnonzero(words), mark, unit)


def _sample(text: str) -> Iterator[str]:
    """Filled cells from all along the column."""
    for start in range(0, len(text), max(len(text) // 5, 200)):
        yield from (found[0] for found in islice(_FILLED_CELL.finditer(text, start), 12))


def _respelled(text: str, mark: Mark, unit: str, sample: dict[str, Number | None]) -> str:
    """A whole column as NumPy reads it at speed: without its usual unit, and with nan in the usual gaps."""
    text = JOINT + text + JOINT
    cell, usual = next(((c, n) for c, n in sample.items() if n and unit and n.unit == unit), ("", None))
    parts = _AROUND_DIGITS.fullmatch(cell)
    bare = parts and read_number(parts[2])
    # Unless what stands around the digits is part of the value, as in ($5), or a zero hides that.
    if parts and bare and usual and bare.by_mark == usual.by_mark and any(bare.by_mark.values()):
        text = text.replace(JOINT + parts[1], JOINT).replace(parts[3] + JOINT, JOINT)
    gaps = [cell for cell in sample if not sample[cell] and is_missing(cell, among_numbers=True)]
    joints = np.frombuffer(text.encode(errors="replace"), np.uint8) == 0  # 20 times as quick as `in`
    for gap in ["", *gaps] if (joints[1:] & joints[:-1]).any() else gaps:
        text = re.sub(f"{JOINT}{re.escape(gap)}(?={JOINT})", f"{JOINT}nan", text)
    if mark == ",":
        text = text.translate(str.maketrans(".,", ",."))
    if "," in text:
        text = _THOUSANDS_COMMA.sub("", text)
    return text[1:-1].replace("\n", " ").replace("_", "!")  # float() would take 1_000


def _read_cell(cell: str, respelled: str, mark: Mark, unit: str) -> float:
    """The cell's number in the unit; NaN if it is missing, and infinity if it is a word."""
    try:
        return float(respelled)
    except ValueError:
        number = read_number(cell)
    if number is None or (factor := conversion(number.unit, unit)) is None:
        return np.nan if is_missing(cell, among_numbers=True) else np.inf
    return factor * number.by_mark.get(mark, next(iter(number.by_mark.values())))
