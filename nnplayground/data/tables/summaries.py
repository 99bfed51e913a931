"""Rows of sums, means and deviations at the end of a table, recognised by their arithmetic."""

import re
from collections.abc import Sequence

import numpy as np

from nnplayground.data.dataset import Floats
from nnplayground.data.tables.cells import fold
from nnplayground.data.tables.column import JOINT, Column

_MOST_ROWS = 8
_MOST_COLUMNS = 12
_SAMPLE_ROWS = 2_000
# The highest chance that an ordinary row would fit as well: for a row that looks like the others, and for
# one that stands out by a label or a gap.
_CHANCE = {False: 1e-4, True: 5e-3}
_CHANCE_BESIDE_SUMMARY = 0.1


def count_summary_rows(columns: Sequence[Column]) -> int:
    """How many rows at the end summarise those above them."""
    rows = len(columns[0].written)
    first = max(rows - _MOST_ROWS, 3)
    numeric = [column for column in columns[: 5 * _MOST_COLUMNS] if _holds_amounts(column)][:_MOST_COLUMNS]
    if first >= rows or not numeric:
        return 0
    odd = np.any([_odd_cells(column, rows - first) for column in columns[:_MOST_COLUMNS]], axis=0)
    numbers = np.array([column.written for column in numeric]).T
    # The moments of all rows but the last few, which are added one by one. Centring keeps them precise.
    centre = np.array([column[np.isfinite(column).argmax()] for column in numbers.T])
    moments = _moments(numbers[:first], centre)
    for end in range(first, rows):
        stand_out = odd[end - first :].tolist()
        enough = moments[0].min() > 1 and (end >= 5 or stand_out[0])
        if enough and _are_summaries(numbers[end:], stand_out, numbers[:end], _statistics(moments, centre)):
            return rows - end
        moments += _moments(numbers[end : end + 1], centre)
    return 0


def _holds_amounts(column: Column) -> bool:
    """Unlike a column of words, or one that counts the rows to the very end."""
    counts_rows = (np.diff(column.written[-2 * _MOST_ROWS :]) == 1).all()
    return 2 * column.number_count > len(column.written) and not counts_rows


def _are_summaries(tail: Floats, stand_out: list[bool], above: Floats, statistics: list[Floats]) -> bool:
    """Whether one of the rows is a sum, mean or deviation of those above, and none of them is data."""
    sample = above[:: 1 + len(above) // _SAMPLE_ROWS]

    def chance(at: int, candidates: list[Floats]) -> float:
        return min(_chance(tail[at], each, sample, len(above), stand_out[at]) for each in candidates)

    rows = range(len(tail))
    proofs = (chance(at, statistics) < _CHANCE[stand_out[at]] for at in (rows if stand_out[0] else [0]))
    if not any(proofs):
        return False
    # An ordinary row can equal the extremes or the quartiles, so these alone prove nothing.
    others = [*np.nanquantile(above, [0, 0.25, 0.5, 0.75, 1], axis=0), np.isfinite(above).sum(axis=0)]
    every = [*statistics, *np.array(others)[:, None]]
    return all((at and stand_out[at]) or chance(at, every) < _CHANCE_BESIDE_SUMMARY for at in rows)


def _odd_cells(column: Column, count: int) -> list[bool]:
    """Which of the last cells break the pattern of those above, as a gap or a word among numbers does."""
    cells = column.text.rsplit(JOINT, count + 50)[-count - 50 :]
    is_number = np.isfinite(column.written[-len(cells) :])
    shapes = [
        "0" if ok else re.sub(r"\d+", "0", fold(cell)) for cell, ok in zip(cells, is_number, strict=True)
    ]
    usual = shapes[: -count if len(shapes) > 2 * count else len(shapes) // 2]
    regular = 2 * len(set(usual)) <= len(usual)
    return [shape not in usual and (regular or not shape) for shape in shapes[-count:]]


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
    for at in np.flatnonzero(np.isfinite(row)):
        value, others = row[at], sample[np.isfinite(sample[:, at]), at]
        step = 10.0 ** -len(np.format_float_positional(value, 10, trim="-").partition(".")[2])
        beyond = abs(value) > np.abs(others).max(initial=0)
        # A sum may come from figures that were rounded afterwards.
        tolerance = step * (0.5 + 0.25 * rows**0.5 * (beyond and stands_out)) + 1e-9 * abs(value)
        if not len(others) or np.abs(statistic[:, at] - value).min() > tolerance:
            chance, lead = chance * 10, lead - 1
            continue
        width = abs(value) * rows if beyond else np.ptp(others)
        share = max(np.mean(np.abs(others - value) <= tolerance), 2 * tolerance / max(width, 2 * tolerance))
        chance, lead = chance * share, lead + (share < 0.5)
    return chance if lead > 0 else 1.0
