"""What one cell says: nothing, a number, a date or a word."""

import re
import unicodedata
from typing import NamedTuple

_MISSING = {"", "?", "na", "n/a", "n.a", "nan", "null", "<na>", "\\n", "#n/a", "#na", "#nv"}
_MISSING |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#wert!"}
_MISSING_NUMBER = _MISSING | {"-", "--", "–", "—", "none", "missing"}  # among words, these are categories

_NUMBER = re.compile(
    r"(?P<sign>[-+]?)(?P<currency>[$€£¥₹]?) ?(?P<late_sign>-?)"
    r"(?P<digits>\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|[\d.,]*\d\.?)(?P<exponent>[eE][-+]?\d+)?"
    r"(?P<minus>-?) ?(?P<unit>(?:[^\W\d_]|[%°$€£¥₹]){1,8}(?:/[^\W\d_]{1,4})?[23]?)?"
)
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


def fold(text: str) -> str:
    """The form in which spellings are compared: case, extra spaces and a closing full stop do not count."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def is_missing(cell: str, among_numbers: bool = False) -> bool:
    return fold(cell) in (_MISSING_NUMBER if among_numbers else _MISSING)


def is_date(cell: str) -> bool:
    return len(cell) < 60 and _DATE.fullmatch(fold(cell)) is not None


def read_number(cell: str) -> Number | None:
    if len(cell) > 60:
        return None
    text = unicodedata.normalize("NFKC", cell).strip().replace("−", "-").replace("–", "-")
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
    return Number(by_mark, parts["currency"] + (parts["unit"] or "")) if by_mark else None


def number_name(value: float) -> str:
    """A number as the name of a class or category: 6, not 6.0."""
    return repr(float(value) + 0.0).removesuffix(".0")


def name_words(name: str) -> list[str]:
    """The words of a column's name: `PassengerId` and `passenger_id` both give passenger, id."""
    return re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def name_key(name: str) -> str:
    """The form in which column names are compared when they differ in more than case."""
    return "".join(name_words(name)) or fold(name)
