"""Parsing one cell: a missing value, a number, a duration, a date or a word."""

import re
import unicodedata
from typing import NamedTuple

from nnplayground.data.tables.units import CURRENCY, SECONDS, TIME, UNIT, unit_key

_MISSING = {"", "?", "na", "n/a", "n.a", "nan", "null", "<na>", "<null>", "\\n", "#n/a", "#na", "#nv"}
_MISSING |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#wert!"}
_MISSING_NUMBER = _MISSING | {"-", "--", "–", "—", "none", "missing"}  # among words, these are categories

_NUMBER = re.compile(
    rf"(?P<sign>[-+]?)(?P<currency>{CURRENCY})? ?(?P<late_sign>-?)"
    r"(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|[\d.,]*\d\.?)(?P<exponent>[eE][-+]?\d+)?"
    rf"(?:[,./]-|(?<=\.)-|(?P<minus>-))?(?:(?(minus) | ?)(?P<unit>{UNIT}))?"  # 5,- is 5, but 5- is −5
)
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):(?=\d\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)(?: ?(?:h|min))?")
_FEET = re.compile(r"([1-8]) ?(?:['’′]|ft) ?(\d\d?(?:\.\d)?) ?(?:[\"”]|''|′′|in)?|([1-8])['’′]")
_TIME_PART = re.compile(rf"(\d+(?:[.,]\d+)?) ?({'|'.join(sorted(TIME, key=len, reverse=True))})s?\.?,? ?")
_SPELLINGS = {  # by decimal mark; groups of two are Indian
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?"),
}
_MONTH = (
    r"(?:jan|feb|fév|m[aä]r|a[pvb]r|ma[yi]|jun|jul|jui|aug|aoû|ago|sep|o[ck]t|nov|d[eéi][cz]|ene)[^\W\d]*\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_TIME = (
    r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[a-z]{1,3}t)? ?(?:[-+]\d\d:?(?:\d\d)?)?"
)
_DATE = re.compile(
    r"(?:[^\W\d]{2,10}\.?,? )?"
    r"(?:\d{4}[-/.年] ?\d{1,2}[-/.月] ?\d{1,2}日?|\d{1,2}[-/.] ?\d{1,2}[-/.] ?(?:\d{4}|\d\d)"
    rf"|{_DAY}[- /]?{_MONTH}[- /,]*\d{{2,4}}|{_MONTH}[- ](?:{_DAY},? )?\d{{2,4}}|\d{{4}}[- ]{_MONTH}[- ]\d\d?"
    rf"|(?:19|20)\d\d-[01]\d)(?:(?:t|,? | at ){_TIME})?|{_TIME}"
)


class Number(NamedTuple):
    """A cell's value under each decimal mark that it can be read with, and its unit."""

    by_mark: dict[str, float]
    unit: str


def tidy(text: str) -> str:
    """The text without extra spaces and a closing full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).removesuffix(".")


def fold(text: str) -> str:
    """The form in which spellings are compared: tidy, and in one case."""
    return tidy(text).casefold()


def is_missing(cell: str, among_numbers: bool = False) -> bool:
    """Whether a cell marks a missing value. Among words, Na is sodium and Nan a name."""
    if among_numbers:
        return fold(cell) in _MISSING_NUMBER
    return fold(cell) in _MISSING and tidy(cell) not in ("Na", "Nan", "Null")


def is_date(cell: str) -> bool:
    return len(cell) < 60 and _DATE.fullmatch(fold(cell)) is not None


def read_number(cell: str) -> Number | None:
    if len(cell) > 60:
        return None
    text = unicodedata.normalize("NFKC", cell).strip().replace("−", "-").replace("–", "-")
    if (seconds := _duration(text.lower())) is not None:
        return Number({".": seconds, ",": seconds}, SECONDS)
    if feet := _FEET.fullmatch(text):
        return Number(dict.fromkeys(".,", 12 * int(feet[1] or feet[3]) + float(feet[2] or 0)), "in")
    if text.startswith("(") and text.endswith(")"):  # a negative amount, as accountants write it
        text = "-" + text[1:-1]
    parts = _NUMBER.fullmatch(text)
    if parts is None:
        return None
    sign = "-" if "-" in (parts["sign"], parts["late_sign"], parts["minus"]) else ""
    digits = re.sub("[ '’]", "", parts["digits"])
    by_mark = {
        mark: float(sign + digits.replace(grouping, "").replace(mark, ".") + (parts["exponent"] or ""))
        for mark, grouping in (".,", ",.")
        if _SPELLINGS[mark].fullmatch(digits)
    }
    unit = "".join(map(unit_key, filter(None, parts.group("currency", "unit"))))
    return Number(by_mark, unit) if by_mark else None


def _duration(text: str) -> float | None:
    """The seconds in 4:45 (minutes and seconds), 1:14:36, 2 days 1:14:36, 1h 14min or PT1H14M."""
    if text[-1:].isdigit() and ":" not in text:  # most cells, at a glance
        return None
    if re.fullmatch(r"pt(?:\d+(?:\.\d+)?[hms])+", text):
        text = "0h" + text[2:]
    if clock := _CLOCK.fullmatch(text):
        parts = list(zip(clock.groups("0"), ("d", "h", "min", "s"), strict=True))
        if text.endswith("h") and not clock[2]:
            parts = [(clock[3], "h"), (clock[4], "min")]
    elif len(parts := _TIME_PART.findall(text)) < 2 or _TIME_PART.sub("", text):
        return None
    return sum(float(amount.replace(",", ".")) * TIME[unit] for amount, unit in parts)


def number_name(value: float) -> str:
    """A number as the name of a class or category: 6, not 6.0."""
    return repr(float(value) + 0.0).removesuffix(".0")


def number_cell(digits: str) -> str:
    """A stored number as a cell that reads only one way: 6.0030, since the text 6.003 could be 6003."""
    return digits + "0" if digits[-4:-3] == "." else digits


def name_words(name: str) -> list[str]:
    """The words of a column's name: `PassengerId` and `passenger_id` both give passenger, id."""
    return re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def name_key(name: str) -> str:
    """The form in which column names are compared when they differ in more than case."""
    return "".join(name_words(name)) or fold(name)
