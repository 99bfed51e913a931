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
_CHANCE = {False: 1e-4, True: 0.05}


def count_summary_rows(columns: Sequence[Column]) -> int:
    """How many rows at the end summarise those above them."""
    rows = len(columns[0].written)
    first = max(rows - _MOST_ROWS, 3)
    numeric = [column for column in columns if 2 * column.number_count > rows][:_MOST_COLUMNS]
    if first >= rows or not numeric:
        return 0
    odd = np.any([_odd_cells(column, rows - first) for column in columns[:_MOST_COLUMNS]], axis=0)
    numbers = np.array([column.written for column in numeric]).T
    # The moments of all rows but the last few, which are added one by one. Centring keeps them precise.
    centre = np.array([row[np.isfinite(row)][0] for row in numbers.T])
    moments = _moments(numbers[:first] - centre)
    for end in range(first, rows):
        tail = list(zip(numbers[end:], odd[end - first :].tolist(), strict=True))
        sample = numbers[: end : 1 + end // _SAMPLE_ROWS]
        if moments[0].min() > 1 and (end >= 5 or tail[0][1]):
            statistics = _statistics(moments, centre)
            others = _other_statistics(numbers[:end]) if tail[0][1] and end <= 50_000 else []

            def fits(row: Floats, stands_out: bool, candidates: Sequence[Floats]) -> bool:
                chance = min(_chance(row, each, sample, end, stands_out) for each in candidates)  # noqa: B023
                return chance < _CHANCE[stands_out]

            opens = fits(*tail[0], statistics + others)
            if opens and any(fits(*each, statistics) for each in tail):
                others = others or _other_statistics(numbers[:end])
                if all(stands_out or fits(row, True, statistics + others) for row, stands_out in tail):
                    return rows - end
        moments += _moments(numbers[end : end + 1] - centre)
    return 0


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


def _moments(centred: Floats) -> Floats:
    known = np.isfinite(centred)
    centred = np.where(known, centred, 0)
    return np.array([known.sum(axis=0), centred.sum(axis=0), np.square(centred).sum(axis=0)])


def _statistics(moments: Floats, centre: Floats) -> list[Floats]:
    """Each column's sum and mean; its variances and deviations; and the standard error."""
    count, total, squares = moments
    spread = np.maximum(squares - total**2 / count, 0)
    variances = np.array([spread / (count - 1), spread / count])
    sum_and_mean = np.array([total + centre * count, total / count + centre])
    return [sum_and_mean, *np.vstack([variances, variances**0.5, [(variances[0] / count) ** 0.5]])[:, None]]


def _other_statistics(numbers: Floats) -> list[Floats]:
    """Those that an ordinary row can equal: the extremes, the quartiles and the count."""
    quantiles = np.nanquantile(numbers, [0, 0.25, 0.5, 0.75, 1], axis=0)
    return [*np.vstack([quantiles, np.isfinite(numbers).sum(axis=0)])[:, None]]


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
