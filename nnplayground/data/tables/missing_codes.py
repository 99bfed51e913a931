"""Numbers that stand for a missing value, such as −999, −200 or 9999."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.data.specs import NumberFormat
from nnplayground.data.tables.cells import number_name, read_number
from nnplayground.data.tables.column import TableColumn
from nnplayground.data.tables.source import quoted

_NINES = re.compile(r"-?9+(?:\.9+)?")
# −100 is left out: it is the floor of percentages.
# 1e20 and 9.969e36 fill the gaps in climate data.
_OTHER_CODES = re.compile(
    r"-?(?:9{2,}[678]|7{3,}|8{3,}|1e\+[23]\d|9\.969\d*e\+36)|-(?:[2-9]00|[1-9]0{3,}|99[.]0*9*|999[.]25|32768|1)"
)
_MOST_CODES = 4  # at either end of a column


def stated_codes(stated: Collection[str]) -> tuple[float, ...]:
    """The numbers among what a user gave as missing values."""
    return tuple(sorted({min(number.by_mark.values()) for number in map(read_number, stated) if number}))


def with_missing_codes(columns: Sequence[TableColumn], stated: Collection[str] | None) -> list[TableColumn]:
    """The columns with the stated codes, or else with those that are beyond doubt, and their suspects."""
    if stated is not None:
        codes = stated_codes(stated)
        return [replace(column, missing_codes=codes) for column in columns]
    found = [_outliers(column) for column in columns]
    known = {code for each in found for code, sure in each.items() if sure and code != -1}
    return [
        replace(
            column,
            missing_codes=tuple(code for code, sure in each.items() if sure or code in known),
            suspects=tuple(code for code, sure in each.items() if not sure and code not in known),
        )
        if each
        else column
        for column, each in zip(columns, found, strict=True)
    ]


def codes_in_new_rows(numbers: Floats, trained: NumberFormat, known: Collection[float]) -> tuple[float, ...]:
    """The column's codes from training, and those far outside its range that are `known` or unmistakable."""
    low, high = trained.low, trained.high

    def is_far(code: float) -> bool:
        if code == -1:
            return low > 1 and low + 1 > (high - low) / 4
        beyond = code > 4 * max(high, -low) if code > 0 else code < 4 * min(low, 0)
        return beyond or max(low - code, code - high) > (high - low) / 2

    outside = np.unique(numbers[(numbers < low) | (numbers > high)]).tolist()
    ends = {*outside[:_MOST_CODES], *outside[-_MOST_CODES:]}
    codes = (v for v in ends if v in known or (_is_nines(v) and not -999 < v < 9999))
    return tuple(sorted({*trained.missing_codes, *filter(is_far, codes)}))


def parse_codes(text: str) -> tuple[float, ...]:
    """Parses codes as a user types them: “-999 9999”, “-999, 9999” or “-99,9; 9999”."""
    codes = set()
    for word in re.split(r"[;\s]+|,(?=[\s−-]|$)", text):
        number = read_number(word)
        if word and (number is None or not np.isfinite([*number.by_mark.values()]).all()):
            message = tr("{text} is not a number. Type codes with spaces between them: -999 9999.")
            raise PlaygroundError(message.format(text=quoted(word)))
        codes.update([next(iter(number.by_mark.values()))] if number else [])
    return tuple(sorted(codes))


def _outliers(column: TableColumn) -> dict[float, bool]:
    """The numbers that look like codes and lie apart from the rest, each with whether it is surely one."""
    values = column.values if column.is_numeric and column.type != "nominal" else np.empty(0)
    lowest = [*takewhile(_looks_like_code, values[:_MOST_CODES].tolist())]
    highest = [*takewhile(_looks_like_code, values[: -_MOST_CODES - 1 : -1].tolist())]
    rest = values[len(lowest) : len(values) - len(highest)].tolist() if lowest or highest else []
    found = {}
    for code in sorted(lowest + highest) if len(rest) > 1 else ():
        gap, width = max(rest[0] - code, code - rest[-1]), rest[-1] - rest[0]
        # The end of a scale, as in −200, −100, 0, 100, is no further off than its other steps.
        if gap > width * max(5 / (len(rest) - 1), 0.1):
            repeats = np.count_nonzero(column.written == code) > 1
            only_negative = code <= -99 and rest[0] >= 0
            unmistakable = code <= -99 and _is_nines(code) and gap > width / 2
            found[code] = bool(unmistakable or (repeats and (only_negative or gap > 10 * width)))
    return found


def _is_nines(value: float) -> bool:
    return (value <= -9 or value >= 99) and _NINES.fullmatch(number_name(value)) is not None


def _looks_like_code(value: float) -> bool:
    return _is_nines(value) or _OTHER_CODES.fullmatch(number_name(value)) is not None
