"""What a column's name suggests about its role. A name counts only where the content agrees with it."""

import re

from nnplayground.data.tables.cells import name_key, name_words

_CLASS_NAMES = ("label", "labels", "class", "klasse", "classe", "digit")
# The earlier, the surer.
TARGET_NAMES = ("target", "survived", *_CLASS_NAMES, "outcome", "diagnosis", "species", "quality", "y")

_ID_WORDS = {"id", "uuid", "guid", "kennung", "identifier"}
_ID_NAME = re.compile(
    "idx|rownames?|unnamed0|#|(?:user|patient|student)id"
    "|(?:sample|serial|row|case|record|customer|order|phone|account|passenger)(?:number|no|nr|id)"
)
_COUNTER_NAMES = {"index", "row", "no", "nr"}  # or a body mass index, a row of seats, a gas
_TEXT_WORDS = {"comment", "comments", "note", "notes", "remark", "remarks", "description", "bemerkung"}
_DURATION_WORDS = {"duration", "dauer", "elapsed", "length", "lap", "pace", "split", "finish", "runtime"}
_YEAR_NAMES = {"year", "yr", "jahr", "год", "année", "año"}
_DATE_WORDS = {"date", "datum", "fecha", "timestamp", "datetime", "born", "birthday", "dob"}
_TIME_WORDS = {"day", "tag", "month", "time", "when", "created", "updated", "joined", "start", "end"}
_TIME_WORDS |= {"at", "on"}
_RECENT = 32_874  # 1990 in a spreadsheet
# A spreadsheet's day count, 202401, 20240131, and seconds or milliseconds since 1970.
_DATE_RANGES = ((10_000, 60_000), (190_001, 210_012), (19_000_101, 21_001_231), (5e8, 3e9), (5e11, 3e12))


def default_name(place: int) -> str:
    """The name of a column (from 0) that has none. It is stored and matched, so it is never translated."""
    return f"column {place + 1}"


def is_class_name(name: str) -> bool:
    return name_key(name) in _CLASS_NAMES


def is_id_name(name: str) -> bool:
    words = name_words(name)
    return bool(_ID_NAME.fullmatch(name_key(name)) or _ID_WORDS.intersection(words[:1] + words[-1:]))


def is_counter_name(name: str) -> bool:
    return name_key(name) in _COUNTER_NAMES


def is_duration_name(name: str) -> bool:
    return bool(_DURATION_WORDS.intersection(name_words(name)))


def is_text_name(name: str) -> bool:
    return bool(_TEXT_WORDS.intersection(name_words(name)))


def holds_years(name: str, low: float, high: float) -> bool:
    """Whether the numbers could be calendar years, under a name that says just that, unlike `year_built`."""
    return name_key(name) in _YEAR_NAMES and low >= 1000 and high <= 2200


def holds_date_numbers(name: str, low: float, high: float) -> bool:
    """Whether the numbers are in a range of dates, under a name that says so, unlike `start_salary`."""
    words = name_words(name)
    hinted = _TIME_WORDS.intersection(words[-1:]) and "per" not in words and low >= _RECENT
    named = _DATE_WORDS.intersection(words) or hinted
    return bool(named) and any(first <= low and high <= last for first, last in _DATE_RANGES)
