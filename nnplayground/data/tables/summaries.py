"""Rows of sums, means, deviations and extremes, recognised by their arithmetic."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from nnplayground.data.dataset import Floats
from nnplayground.data.tables.cells import fold, name_words
from nnplayground.data.tables.column import JOINT, TableColumn

_MOST_ROWS = 8
_MOST_COLUMNS = 12
_SAMPLE_ROWS = 2_000
# The highest chance that an ordinary row would fit as well: for a row that looks like the others, and for
# one that stands out by a label or a gap.
_CHANCE = {False: 1e-4, True: 5e-3}
_CHANCE_BESIDE_SUMMARY = 0.1
_LONGEST_GROUP = 2_000  # rows above a subtotal


def subtotals(columns: Sequence[TableColumn]) -> list[int]:
    """Two or more rows that each sum the rows since the one before, and that share a label or a gap."""
    numbers = _amounts(columns)
    for rows in sorted(map(_running_sums, numbers.T), key=len, reverse=True)[:3]:
        if len(rows) < 2:
            break
        sample = _sample(np.delete(numbers, rows, axis=0))
        groups = [numbers[start + 1 : end] for start, end in zip([-1, *rows], rows[:20], strict=False)]
        chances = [
            _chance(numbers[row], np.nansum(group, axis=0)[None], sample, len(group), True)
            for row, group in zip(rows, groups, strict=False)
            if len(group) > 1
        ]
        if np.prod(chances) < _CHANCE[False] and any(_marks(each, rows) for each in columns[:_MOST_COLUMNS]):
            return rows
    return []


def leading_total(columns: Sequence[TableColumn]) -> list[int]:
    """The first row if it sums all others, as a country does above its regions."""
    numbers = _amounts(columns)
    if len(numbers) < 6:
        return []
    sums, sample = np.nansum(numbers[1:], axis=0), _sample(numbers[1:])
    return [0] if _chance(numbers[0], sums[None], sample, len(numbers), False) < _CHANCE[False] / 10 else []


def final_summaries(columns: Sequence[TableColumn]) -> list[int]:
    """The rows at the end that summarise those above them."""
    rows, numbers = len(columns[0].written), _amounts(columns)
    first = max(rows - _MOST_ROWS, 3)
    if first >= rows or not numbers.size:
        return []
    odd = np.any([_odd_cells(column, rows - first) for column in columns[:_MOST_COLUMNS]], axis=0)
    # The moments of all rows but the last few, which are added one by one. Centring keeps them precise.
    centre = np.array([column[np.isfinite(column).argmax()] for column in numbers.T])
    moments = _moments(numbers[:first], centre)
    for end in range(first, rows):
        stand_out = odd[end - first :].tolist()
        enough = moments[0].min() > 1 and (end >= 5 or stand_out[0])
        if enough and _are_summaries(numbers[end:], stand_out, numbers[:end], _statistics(moments, centre)):
            return list(range(end, rows))
        moments += _moments(numbers[end : end + 1], centre)
    return []


def _amounts(columns: Sequence[TableColumn]) -> Floats:
    """(rows, columns) of the first columns that could be summed."""
    found = [column.written for column in columns[: 5 * _MOST_COLUMNS] if _holds_amounts(column)]
    return np.array(found[:_MOST_COLUMNS]).T


def _sample(numbers: Floats) -> Floats:
    return numbers[:: 1 + len(numbers) // _SAMPLE_ROWS]


def _running_sums(numbers: Floats) -> list[int]:
    """Each row that equals the sum of those since the last one. The first group has two rows or more."""
    rows: list[int] = []
    single = start = 0
    while single <= len(rows) / 2 + 1:  # repeated values are no subtotals
        ahead = np.nan_to_num(numbers[start : start + _LONGEST_GROUP])
        fits = (np.abs(ahead.cumsum() - 2 * ahead) <= 1e-9 * np.abs(ahead)) & (ahead != 0)
        fits[: 1 if rows else 2] = False
        if not fits.any():
            break
        rows.append(start + int(fits.argmax()))
        single += int(np.count_nonzero(ahead[: fits.argmax()]) < 2)
        start = rows[-1] + 1
    return rows


def _marks(column: TableColumn, rows: list[int]) -> bool:
    """Whether the rows share a word, or a gap, that the rows among them lack."""
    words = [set(name_words(cell)) or {cell.strip()} for cell in column.cells(rows[-1] + 1)]
    shared = {word for word in set.intersection(*(words[row] for row in rows)) if not word.isdecimal()}
    return any(sum(word in each for each in words) == len(rows) for word in shared)


def _holds_amounts(column: TableColumn) -> bool:
    """Whether the column could be summed, unlike one of words or one that counts the rows."""
    counts_rows = (np.diff(column.written[-2 * _MOST_ROWS :]) == 1).all()
    return 2 * column.number_count > len(column.written) and not counts_rows


def _are_summaries(tail: Floats, stand_out: list[bool], above: Floats, statistics: list[Floats]) -> bool:
    """Whether one of the rows is surely a summary of those above, and none of them is data."""
    sample, rows = _sample(above), range(len(tail))

    def chance(at: int, candidates: Iterable[Floats]) -> float:
        return min(_chance(tail[at], each, sample, len(above), stand_out[at]) for each in candidates)

    ends = [np.fmin.reduce(above)[None], np.fmax.reduce(above)[None]]

    @cache  # quartiles are slow, and seldom needed
    def every() -> list[Floats]:
        quartiles = np.nanquantile(above, [0.25, 0.5, 0.75], axis=0)[:, None]
        return [*statistics, *ends, *quartiles, np.isfinite(above).sum(axis=0)[None]]

    # An ordinary row can equal an extreme or a quartile. So these need both extremes, or a label and more.
    extremes = math.prod(min(chance(at, [end]) for at in rows) for end in ends)
    both_ends = all(any(chance(at, [end]) < _CHANCE_BESIDE_SUMMARY for at in rows) for end in ends)
    is_repeat = (np.equal(sample, tail[0]) | np.isnan(tail[0])).all(axis=1).any()
    proven = (
        any(chance(at, statistics) < _CHANCE[stand_out[at]] for at in (rows if stand_out[0] else [0]))
        or (both_ends and extremes < _CHANCE[False])
        or (stand_out[0] and not is_repeat and chance(0, every()) < _CHANCE[True] / 5)
    )
    return proven and all(
        (at and stand_out[at]) or chance(at, every()) < _CHANCE_BESIDE_SUMMARY for at in rows
    )


def _odd_cells(column: TableColumn, count: int) -> list[bool]:
    """Which of the last cells break the pattern of those above, as a gap or a word among numbers does."""
    cells = column.text.rsplit(JOINT, count + 50)[-count - 50 :]
    is_number = np.isfinite(column.written[-len(cells) :])
    shapes = [
        "0" if ok else re.sub(r"\d+", "0", fold(cell)) for cell, ok in zip(cells, is_number, strict=True)
    ]
    usual = shapes[: -count if len(shapes) > 2 * count else len(shapes) // 2]
    regular = 2 * len(set(usual)) <= len(usual)
    # A word that recurs is the last group of a sorted table.
    return [s not in usual and (not s or (regular and shapes.count(s) == 1)) for s in shapes[-count:]]


def _moments(numbers: Floats, centre: Floats) -> Floats:
    """Each column's count, sum and sum of squares about the centre."""
    known = (column[np.isfinite(column)] - middle for column, middle in zip(numbers.T, centre, strict=True))
    return np.array([(len(column), column.sum(), column @ column) for column in known]).T


def _statistics(moments: Floats, centre: Floats) -> list[Floats]:
    """Each column's sum and mean; its deviations and variance; and the standard error."""
    count, total, squares = moments
    spread = np.maximum(squares - total**2 / count, 0)
    variances = np.array([spread / (count - 1), spread / count])
    sum_and_mean = np.array([total + centre * count, total / count + centre])
    return [sum_and_mean, *np.vstack([variances**0.5, variances[0], (variances[0] / count) ** 0.5])[:, None]]


def _chance(row: Floats, statistic: Floats, sample: Floats, rows: int, stands_out: bool) -> float:
    """The chance that an ordinary row agrees this well with a statistic, which has a line for each choice."""
    chance, lead = 1.0, 0
    largest, gaps = np.fmax.reduce(np.abs(sample), initial=0), np.abs(statistic - row).min(axis=0)
    for at in np.flatnonzero(np.isfinite(row)):
        value = row[at]
        step = 10.0 ** -len(np.format_float_positional(value, 10, trim="-").partition(".")[2])
        beyond = abs(value) > largest[at]
        # A sum may come from figures that were rounded afterwards.
        tolerance = step * (0.5 + 0.25 * rows**0.5 * (beyond and stands_out)) + 1e-9 * abs(value)
        if gaps[at] > tolerance or not len(others := sample[np.isfinite(sample[:, at]), at]):
            chance, lead = chance * 10, lead - 1
            continue
        width = abs(value) * rows if beyond else np.ptp(others)
        share = max(np.mean(np.abs(others - value) <= tolerance), 2 * tolerance / max(width, 2 * tolerance))
        if not stands_out and 2 * value == others.min() + others.max() and len(np.unique(others)) <= 5:
            share = 1.0  # a designed experiment ends with a run midway between its levels
        chance, lead = chance * share, lead + (share < 0.5)
    return chance if lead > 0 else 1.0
