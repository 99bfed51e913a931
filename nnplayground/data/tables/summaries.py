"""Finding rows of totals: exact sums in several columns, or in one column beside a label."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nnplayground.data.dataset import Floats
from nnplayground.data.tables.column import JOINT, TableColumn

TOTAL_WORDS = r"(?:sub)?totals?|sum|(?:zwischen|gesamt)?summe|(?:ins)?gesamt|(?:gesamt)?ergebnis|итого?|всего"
_LABEL = re.compile(rf"\b(?:{TOTAL_WORDS})\b", re.IGNORECASE)
_MOST_COLUMNS = 8
_LAST_ROWS = 8
_LONGEST_GROUP = 2_000  # rows above a subtotal
_FEWEST_TERMS = 3  # with fewer, ordinary rows add up by chance


def find_totals(columns: Sequence[TableColumn]) -> tuple[list[int], list[int]]:
    """The rows that are surely subtotals or totals, and those that may be."""
    amounts = [c.written for c in columns[:50] if 2 * c.number_count > len(c.written)][:_MOST_COLUMNS]
    if not amounts:
        return [], []
    numbers, labelled = np.array(amounts).T, _labelled(columns)
    numbers[np.isnan(numbers)] = 0
    totals: list[int] = []
    while True:
        start = totals[-1] + 1 if totals else 0
        group = slice(start, start + _LONGEST_GROUP)
        if not (found := _sums(numbers[group], labelled[group], 1 if totals else _FEWEST_TERMS)):
            break
        totals.append(start + found[0])
    numbers[totals] = 0
    last = len(numbers) - 1
    totals += _sums(numbers, labelled, _FEWEST_TERMS, max(last - _LAST_ROWS, 0))
    totals += [0] * len(_sums(numbers[::-1], labelled[::-1], _FEWEST_TERMS, last))
    others = numbers[:-1].sum(axis=0)
    nearly = np.isclose(numbers[-1], others, rtol=0.01) & (others > 2 * numbers[:-1].max(axis=0, initial=0))
    doubtful = {*np.flatnonzero(labelled).tolist(), *[last] * bool(nearly.any())}.difference(totals)
    return sorted(set(totals)), sorted(doubtful) if len(doubtful) <= _LAST_ROWS else []


def _labelled(columns: Sequence[TableColumn]) -> NDArray[np.bool_]:
    """Whether each row has a word such as “total” in its first cells."""
    labelled = np.zeros(len(columns[0].written), bool)
    for column in columns[:2]:
        if labels := set(filter(_LABEL.search, column.strays if column.is_numeric else column.spellings)):
            labelled |= [cell in labels for cell in column.text.split(JOINT)]
    return labelled


def _sums(numbers: Floats, labelled: NDArray[np.bool_], fewest_terms: int, first: int = 0) -> list[int]:
    """The rows from `first` on that sum all rows above: in most columns and two or more, or under a label."""
    above, rows = numbers[:first], numbers[first:]
    filled = rows != 0
    sums = above.sum(axis=0) + rows.cumsum(axis=0) - rows
    if not (exact := filled & (np.abs(rows - sums) <= 1e-9 * np.abs(rows))).any():
        return []
    terms = np.count_nonzero(above, axis=0) + filled.cumsum(axis=0) - filled
    # Terms of both signs cancel, and then reach an ordinary value by chance.
    telling = 1.2 * np.abs(rows) > np.abs(above).sum(axis=0) + np.abs(rows).cumsum(axis=0) - np.abs(rows)
    several = (exact & telling & (terms >= fewest_terms)).sum(axis=1) > np.maximum(filled.sum(axis=1) / 2, 1)
    by_label = labelled[first:] & (exact & (terms >= min(fewest_terms, 2))).any(axis=1)
    return [first + int(row) for row in np.flatnonzero(several | by_label)]
