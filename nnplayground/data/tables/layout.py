"""Where the table is among a file's rows: below titles and the header, and above totals and footnotes."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import filterfalse

from nnplayground.data.sequences import look_like_sequences
from nnplayground.data.tables.cells import fold, is_missing, read_number
from nnplayground.data.tables.source import Row
from nnplayground.data.tables.summaries import TOTAL_WORDS

_JUDGED_COLUMNS = 40  # enough to tell a header from data
_LONGEST_UNIT = 5
# Labels of summaries among the last rows, whose figures need not add up.
_SUMMARY = re.compile(rf"(?:(?:grand )?(?:{TOTAL_WORDS})|mean|average|median|mittelwert|ø|среднее|медиана):?")
# These are also names of people and states, so they count only beside another label.
_STATISTIC = re.compile(
    r"(?:s\.?[de]|σ|st(?:d|andard)?\.? ?(?:dev\w*|abw\w*)?|m(?:in|ax)(?:imum)?|n|count):?"
)
_LIMIT = re.compile(r"[<>≤≥][= ]*\d")  # below the first row, <0.5 is a measurement
_YEAR = re.compile(r"(?:19|20)\d\d")
_RULE = re.compile(r"[-=_:+ ]*[-=_]{3}[-=_:+ ]*")


@dataclass(frozen=True)
class TableLayout:
    header: Row | None
    start: int  # the first row of data, as an index into the rows that were looked at
    width: int
    numeric: frozenset[int]  # columns that hold numbers
    values: frozenset[str]  # folded words known to be data: “average” can be a rating

    def footer(self, last: list[Row], keep_totals: bool) -> list[Row]:
        """The remarks that end the last rows, and the labelled summaries unless they are to be kept."""
        remarks, summaries, labels = [], [], []
        for row in last[:0:-1]:
            label = fold(first := next((cell for cell in row[1] if cell.strip()), ""))
            if not first or label in self.values:
                break
            if self._is_remark(row[1]):
                remarks.append(row)
            elif _SUMMARY.fullmatch(label) or _STATISTIC.fullmatch(label):
                summaries.append(row)
                labels.append(label)
            else:
                break
        proven = len(set(labels)) > 1 or any(map(_SUMMARY.fullmatch, labels))
        return remarks + summaries if proven and not keep_totals else remarks

    def _is_remark(self, cells: list[str]) -> bool:
        filled = [(at, cell.strip()) for at, cell in enumerate(cells) if cell.strip()]
        at, first = filled[0]
        only_words = all(_is_word(cell) for _, cell in filled)
        if len(cells) != self.width:
            return only_words or (_is_word(first) and (at in self.numeric or first.endswith(":")))
        return only_words and len(filled) == 1 < self.width and (at in self.numeric or " " in first)


def is_filler(cells: list[str]) -> bool:
    """Whether a row is empty, or a ruled line."""
    if cells and cells[0][-1:].isalnum():  # most rows, at a glance
        return False
    line = "".join(cells).strip()
    return not line or (
        line[0] in "-=_:+" and "---" in line.replace("=", "-") and bool(_RULE.fullmatch(line))
    )


def _lacks_only_first(cells: list[str]) -> bool:
    """Whether only the first cell is empty, as in the headers of R and pandas."""
    return not cells[0] and all(cells[1:])


def _is_sequence_like(cell: str, column: list[str]) -> bool:
    """Whether the cell is a sequence like those in its column, and so not the column's name."""
    return look_like_sequences([cell]) and {*cell} <= {*"".join(column)} and look_like_sequences(column)


def trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def find_layout(head: list[Row], header: bool | None, values: Collection[str]) -> TableLayout:
    """The layout, judged from the first rows. `values` are folded words known to be data, not names."""
    body = [cells for _, cells in head[len(head) // 2 :]]
    width = Counter(len(cells) for cells in body).most_common(1)[0][0]
    body = [cells for cells in body if len(cells) == width]
    used = [at for at in range(width) if any(cells[at].strip() for cells in body)]
    judged = used if len(used) <= _JUDGED_COLUMNS else used[: _JUDGED_COLUMNS - 1] + used[-1:]
    numeric = frozenset(at for at in judged if _mostly_numbers([cells[at] for cells in body]))

    seen = Counter(fold(cell) for _, cells in head for cell in cells[:_JUDGED_COLUMNS] if cell.isalpha())
    known = frozenset(values).union(word for word, count in seen.items() if count > 1)
    row_names = len({cells[0] for cells in body if "." not in cells[0]}) == len(body)

    def is_names(index: int) -> bool:
        cells = head[index][1]
        if len(cells) != width:
            return all(_is_word(cell) for cell in cells if cell.strip())
        if any(
            _is_sequence_like(cells[at], [each[at] for each in body]) for at in judged if at not in numeric
        ):
            return False
        if index == 0 and _are_years(cells, body, numeric):
            return True
        if index == 0 and _counts_up(cells) and not any(map(_counts_up, body)):
            # Among small whole numbers, 0, 1, 2 is a likely row of data.
            return width > 4 or not all(cell.isdecimal() for other in body for cell in other)
        words = sum(_is_word(cells[at]) and not (index and _LIMIT.match(cells[at])) for at in numeric)
        if words > 1 and not any(_is_number(cells[at]) for at in numeric):
            return True
        later = [other for _, other in head[index + 1 :] if len(other) == width and other != cells]
        texts = [(at, fold(cells[at])) for at in judged if at not in numeric and cells[at].strip()]
        repeats = sum(text in values or any(fold(other[at]) == text for other in later) for at, text in texts)
        if numeric:
            words += words > 0 and not repeats and _lacks_only_first(cells)
            return words > 0 and 2 * (words + len(texts) - repeats) > len(numeric) + len(texts)
        return 2 * repeats < len(texts)

    def is_full(index: int) -> bool:
        cells = head[index][1]
        spoken = sum(bool(cell.strip()) for cell in cells)
        spoken += _lacks_only_first(cells)
        return 2 * spoken > len(used) and not cells[0].rstrip().endswith(":")

    def is_data(index: int) -> bool:
        cells = head[index][1]
        if len(cells) != width or cells[0].rstrip().endswith(":") or is_names(index):
            return False
        return is_full(index) or any(_is_number(cells[at]) for at in numeric)

    first_data = next((index for index in range(len(head)) if is_data(index)), len(head))
    above = [index for index in range(first_data) if is_full(index) and is_names(index)]
    if header is False:
        start = next((i for i in range(first_data) if is_full(i) and len(head[i][1]) == width), first_data)
        return TableLayout(None, start, width, numeric, known)
    if not above and not header:
        # A first row that is merely sparse is data. A title has words where numbers belong, or few cells.
        start = first_data
        while start and numeric and len(row := head[start - 1][1]) == width and not any(map(_is_word, row)):
            start -= 1
        return TableLayout(None, start, width, numeric, known)

    def merit(index: int) -> tuple[bool, int, bool]:
        number, cells = head[index]
        set_apart = index + 1 in above and head[index + 1][0] > number + 1
        fits = len(_names(cells, width, row_names)) == width
        return fits, min(len({fold(cell) for cell in cells} - {""}), len(used)), not set_apart

    chosen = max(above, key=merit) if above else min(first_data, len(head) - 1)
    number, cells = head[chosen]
    if len(cells) < width and len(trimmed(cells)) >= max(used, default=0) + 1:
        cells = cells + [""] * (width - len(cells))  # only the data rows end in a separator
    names = _names(cells, width, row_names)
    start = chosen + 1
    # Units, or a second line of names.
    if numeric and start < first_data and _is_subheading(head[start][1], numeric, known):
        start += 1
    return TableLayout((number, names), start, max(width, len(names)), numeric, known)


def _names(cells: list[str], width: int, row_names: bool) -> list[str]:
    if len(cells) == width + 1 and cells[0] == "#":  # as NumPy writes it
        return cells[1:]
    if len(cells) == width - 1 and row_names:  # as R writes it, with no name above the rows' names
        return ["", *cells]
    return cells if len(cells) <= width else cells[: max(width, len(trimmed(cells)))]


def _is_number(cell: str) -> bool:
    """Whether the cell is a number, unlike “2019 population”, which could pass for one with a unit."""
    number = read_number(cell)
    return number is not None and len(number.unit) <= _LONGEST_UNIT


def _is_word(cell: str) -> bool:
    return not is_missing(cell, among_numbers=True) and not _is_number(cell)


def _mostly_numbers(cells: list[str]) -> bool:
    others = [*filterfalse(_is_number, cells)]
    return len(cells) - len(others) > sum(map(_is_word, others))


def _counts_up(cells: list[str]) -> bool:
    """Whether a row is 0, 1, 2, … as pandas names columns, perhaps among names."""
    run = [cell for cell in cells if cell.strip() and not _is_word(cell)]
    return len(run) >= max(3, len(cells) - 2) and run == [*map(str, range(len(run)))]


def _are_years(cells: list[str], body: list[list[str]], numeric: frozenset[int]) -> bool:
    """Whether a row's numbers are years in order, above columns that hold no such years."""
    places = [at for at in sorted(numeric) if _is_number(cells[at])]
    years = [cells[at] for at in places]
    in_order = sorted(set(years)) in (years, years[::-1])
    itself, *below = (all(_YEAR.fullmatch(row[at]) for at in places) for row in (cells, *body))
    if not itself or any(below) or not in_order:
        return False
    return len(years) > 2 or (len(cells) > len(years) == 2 and abs(int(years[0]) - int(years[1])) <= 10)


def _is_subheading(cells: list[str], numeric: frozenset[int], known: frozenset[str]) -> bool:
    """Whether this is a row of units or a second header."""
    figures = [cell for at, cell in enumerate(cells) if at in numeric]
    is_data = not any(map(_is_word, figures)) and any(fold(cell) in known for cell in cells)
    return any(cells) and not is_data and not any(map(_is_number, figures))
