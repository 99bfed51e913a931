"""Reading a column of dates or times as seconds since 1970."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from itertools import product
from typing import NamedTuple

import numpy as np

from nnplayground.base.i18n import Text, lazy_tr
from nnplayground.data.dataset import Floats
from nnplayground.data.tables.cells import fold
from nnplayground.data.tables.column import TableColumn
from nnplayground.data.tables.source import quoted
from nnplayground.data.tables.units import SECONDS
from nnplayground.data.timeline import DAY, is_monotonic

_MONTHS = [
    re.compile(rf"(?<![^\W\d])(?:{each})[^\W\d]*")
    for each in [
        "jan|ene",
        "f[eé][bv]",
        "m[aä]r",
        "a[pvb]r",
        "ma[yi]",
        "jun|juin",
        "jul|juil",
        "aug|aoû|ago",
        "sep",
        "o[ck]t",
        "nov",
        "d[eéi][cz]",
    ]
]
_CLOCK = re.compile(
    r"(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)? ?[a-z]{0,4} ?(?:([-+])(\d\d):?(\d\d)?)?$"
)
_QUARTER = re.compile(r"(\d{4})[- ]?q([1-4])|q([1-4])[- /]?(\d{4})")
_EPOCH = date(1970, 1, 1)
_SPREADSHEET_EPOCH = 25_569  # the number that spreadsheets give to 1 January 1970
_CENTURY_STARTS = (1969, 1930, 1900, 2000)  # where a year of two digits may lie, likeliest first


class Dates(NamedTuple):
    times: Floats  # NaN where a cell holds none
    are_dates: bool  # or else plain numbers, such as years
    notes: tuple[Text, ...] = ()


def read_dates(column: TableColumn) -> Dates:
    """The column's times. Whether the day or the month comes first is settled by all its cells together."""
    if column.is_numeric and column.unit != SECONDS:
        return _from_numbers(column.numbers)
    cells = column.cells()
    with suppress(ValueError):  # the commonest spelling, at speed
        moments = map(datetime.fromisoformat, cells)
        return Dates(
            np.array([each.replace(tzinfo=each.tzinfo or UTC).timestamp() for each in moments]), True
        )
    days, clocks = zip(*map(_day_and_clock, cells), strict=True)
    different = {day: at for at, day in enumerate(dict.fromkeys(days))}
    places, seconds = np.array([different[day] for day in days]), np.array(clocks)
    parts = [_day_parts(day) for day in different]
    orders = ("mdy", "dmy", "ymd") if "/" in max(different, key=len) else ("dmy", "mdy", "ymd")
    readings = {
        way: np.array([_midnight(*each, *way) for each in parts])[places] + seconds
        for way in product(orders, _CENTURY_STARTS)
    }
    best = min(readings, key=lambda way: _misfit(readings[way]))
    times, other = readings[best], readings["mdy" if best[0] == "dmy" else "dmy", best[1]]
    differs = np.flatnonzero(np.abs(times - other) > 0)
    if not len(differs) or np.isnan(other).sum() > np.isnan(times).sum():
        return Dates(times, True)
    note = lazy_tr(
        "Column {column} could have the day or the month first: {cell} was read as {date}. "
        "Dates written like 2024-12-31 leave no doubt."
    )
    read = str(np.datetime64(int(times[differs[0]] // DAY), "D"))
    return Dates(
        times, True, (note.format(column=quoted(column.name), cell=quoted(cells[differs[0]]), date=read),)
    )


def _misfit(times: Floats) -> tuple[int, bool, float]:
    """How unlikely a reading is: by its impossible dates, then its disorder, then its longest step."""
    known = times[~np.isnan(times)]
    return len(times) - len(known), not is_monotonic(known), np.diff(np.sort(known)).max(initial=0)


def _from_numbers(numbers: Floats) -> Dates:
    """Reads 20241231, 202412, spreadsheets' day numbers and Unix times as dates, and no other numbers."""
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    if low >= 190_001 and high <= 210_012 and np.isin(numbers[~np.isnan(numbers)] % 100, range(1, 13)).all():
        return _from_numbers(numbers * 100 + 1)
    if low >= 19_000_101 and high <= 21_001_231:
        days = (_day_parts(re.sub(r"(....)(..)(..)", r"\1-\2-\3", f"{each:.0f}")) for each in numbers)
        return Dates(np.array([_midnight(*each, "ymd", 0) for each in days]), True)
    if low >= 20_000 and high <= 60_000:
        return Dates(np.round((numbers - _SPREADSHEET_EPOCH) * DAY), True)
    for per_second in (1, 1000):
        if low >= 5e8 * per_second and high <= 3e9 * per_second:
            return Dates(numbers / per_second, True)
    return Dates(numbers, False)


def _day_and_clock(cell: str) -> tuple[str, float]:
    """A cell without its time of day, and that time in seconds."""
    text = fold(cell[:60])
    if not (clock := _CLOCK.search(text)):
        return text, 0.0
    hour, minute, second, half, sign, zone_hours, zone_minutes = clock.groups("")
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    zone = int(sign + "1") * (60 * int(zone_hours or 0) + int(zone_minutes or 0))
    seconds = 60 * (60 * hours + int(minute) - zone) + float(second.replace(",", ".") or 0)
    return text[: clock.start()] or str(_EPOCH), seconds


def _day_parts(text: str) -> tuple[tuple[str, ...], int]:
    """The runs of digits in a date, and its month if that is named, or else 0."""
    if quarter := _QUARTER.fullmatch(text):
        return (quarter[1] or quarter[4],), 3 * int(quarter[2] or quarter[3]) - 2
    named = [(found.start(), at + 1) for at, month in enumerate(_MONTHS) for found in month.finditer(text)]
    # The last one, since a weekday such as “mardi” may come before it.
    return tuple(re.findall(r"\d+", text)), max(named, default=(0, 0))[1]


def _midnight(numbers: tuple[str, ...], month: int, order: str, century_start: int) -> float:
    """When the day begins, or NaN if there is no such day."""
    order = "ymd" if numbers and len(numbers[0]) == 4 else order
    order = order.replace("m", "") if month else order
    order = order.replace("d", "") if len(numbers) < len(order) else order
    if len(numbers) != len(order) or len(dict(zip(order, numbers, strict=True))["y"]) not in (2, 4):
        return np.nan
    parts = {"m": month, "d": 1} | dict(zip(order, map(int, numbers), strict=True))
    year = parts["y"] if parts["y"] >= 100 else century_start + (parts["y"] - century_start) % 100
    try:
        return float((date(year, parts["m"], parts["d"]) - _EPOCH).days * DAY)
    except (ValueError, OverflowError):
        return np.nan
