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


def with_missing_codes(columns: Sequence[TableColumn], stated: Collection[str] | None) -> list[TableColumn]:
    """The columns with their codes. A code that is plain in one column needs less proof in the others."""
    if stated is not None:
        codes = tuple(sorted({min(number.by_mark.values()) for number in map(read_number, stated) if number}))
        return [replace(column, missing_codes=codes) for column in columns]
    known = {code for column in columns for code in _codes(column, ())} - {-1}
    found = [_codes(column, known) for column in columns]
    return [replace(c, missing_codes=codes) if codes else c for c, codes in zip(columns, found, strict=True)]


def codes_in_new_rows(numbers: Floats, trained: NumberFormat, known: Collection[float]) -> tuple[float, ...]:
    """The column's codes from training, and those far outside its range that are `known` or unmistakable."""
    outside = np.unique(numbers[(numbers < trained.low) | (numbers > trained.high)]).tolist()
    ends = {*outside[:_MOST_CODES], *outside[-_MOST_CODES:]}
    codes = (v for v in ends if v in known or (_is_nines(v) and not -999 < v < 9999))
    far = (v for v in codes if _is_far(v, trained.low, trained.high, sure=True))
    return tuple(sorted({*trained.missing_codes, *far}))


def parse_codes(text: str) -> tuple[float, ...]:
    """Codes as a user types them: “-999 9999”, “-999, 9999” or “-99,9; 9999”."""
    codes = set()
    for word in re.split(r"[;\s]+|,(?=[\s−-]|$)", text):
        number = read_number(word)
        if word and (number is None or not np.isfinite([*number.by_mark.values()]).all()):
            message = tr("{text} is not a number. Type codes with spaces between them: -999 9999.")
            raise PlaygroundError(message.format(text=quoted(word)))
        codes.update([next(iter(number.by_mark.values()))] if number else [])
    return tuple(sorted(codes))


def _codes(column: TableColumn, known: Collection[float]) -> tuple[float, ...]:
    if not column.is_numeric or column.type == "nominal":
        return ()
    values = column.values
    lowest = [*takewhile(_looks_like_code, values[:_MOST_CODES].tolist())]
    highest = [*takewhile(_looks_like_code, values[: -_MOST_CODES - 1 : -1].tolist())]
    rest = values[len(lowest) : len(values) - len(highest)]
    if len(rest) < 2:
        return ()
    low, high = float(rest[0]), float(rest[-1])
    # Among prices such as 4.99 and 19.99, 99.99 is one more.
    if highest and np.mean([number_name(value).endswith("9") for value in rest[-20:]]) > 0.7:
        highest = []

    def is_code(value: float) -> bool:
        repeated = np.count_nonzero(column.written == value) > 1
        sure = value in known or (value <= -99 and _is_nines(value))
        # The end of a scale, as in −200, −100, 0, 100, is no further off than its other steps.
        apart = max(low - value, value - high) > 5 * (high - low) / (len(rest) - 1)
        return bool(repeated or sure) and apart and _is_far(value, low, high, sure)

    return tuple(sorted(filter(is_code, lowest + highest)))


def _is_nines(value: float) -> bool:
    return (value <= -9 or value >= 99) and _NINES.fullmatch(number_name(value)) is not None


def _looks_like_code(value: float) -> bool:
    return _is_nines(value) or _OTHER_CODES.fullmatch(number_name(value)) is not None


def _is_far(code: float, low: float, high: float, sure: bool) -> bool:
    gap, width = max(low - code, code - high), high - low
    if code == -1:
        return low > 1 and gap > width / 4
    if sure and gap > width / 2:
        return True
    if code > 0:  # a cap is nearer
        return code > 4 * max(high, -low)
    # Where other values are negative too, as in a bank balance, a round one must be further off.
    return code < 4 * min(low, 0) and (sure or _is_nines(code) or gap > width / (2 if low < 0 else 10))
