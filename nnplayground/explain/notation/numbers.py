"""Numbers as people read and type them, with the separators of their language."""

import math
import re
from collections.abc import Iterable

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import localize, tr

# LaTeX's words, which are passed over; a decimal point; a comma between two numbers, or before max's last z.
_FORMULA_SIGNS = re.compile(r"\\text\{[^{}]*\}|(?<=\d)\.(?=\d)|(?<=[\d}]),(?= [-−]?\d)|,(?= z\))")


def show(value: float, digits: int = 3) -> str:
    """The number with that many significant digits, a real minus sign, and exponents only if needed."""
    value = float(value) + 0.0  # turns −0 into 0
    text = f"{value:.0f}" if 10**digits - 0.5 <= abs(value) < 1e7 else f"{value:.{digits}g}"
    return localize(text.replace("e-0", "e-").replace("e+0", "e").replace("e+", "e").replace("-", "−"))


def show_apart(low: float, high: float) -> tuple[str, str]:
    """The ends of a range, with as many more digits as it takes to tell them apart."""
    digits = next((count for count in range(3, 8) if show(low, count) != show(high, count)), 3)
    return show(low, digits), show(high, digits)


def fixed(value: float, decimals: int) -> str:
    """The number with that many decimals, for a column in which tiny numbers should read as 0."""
    if not abs(value) < 1e7:
        return show(value)
    return localize(f"{round(float(value), decimals) + 0.0:.{decimals}f}").replace("-", "−")


def whole(count: int) -> str:
    """A whole number as text, with the thousands set apart."""
    return localize(f"{count:,}").replace("-", "−")


def brief(value: float) -> str:
    """The number as short text: the more leading zeros, the fewer significant digits."""
    return show(value, 3 if abs(value) >= 0.01 else 2 if abs(value) >= 0.001 else 1)


def percent(share: float, decimals: int = 1) -> str:
    return with_percent_sign(localize(f"{100 * share:.{decimals}f}"))


def with_percent_sign(number: str) -> str:
    return tr("{number}%").format(number=number)


def chance(share: float) -> str:
    """A probability in whole percent, but never 100%, which a rounded output would claim too soon."""
    return ">" + percent(0.99, 0) if share >= 0.995 else percent(share, 0)


def listed(numbers: Iterable[str]) -> str:
    """The numbers joined by commas, or by semicolons where the comma is the decimal mark."""
    return ("; " if localize(".") == "," else ", ").join(numbers)


def localize_formula(formula: str, latex: bool = False) -> str:
    """Rewrites the numbers of a formula that is written in English. Words in it stay as they are."""
    if localize(".") != ",":
        return formula
    signs = {".": "{,}" if latex else ",", ",": ";"}
    return _FORMULA_SIGNS.sub(lambda match: signs.get(match[0], match[0]), formula)


def round_up(size: float, steps: tuple[float, ...] = (1, 2, 5)) -> float:
    """Rounds up to one of the steps times a power of ten. A float32's rounding error does not count."""
    power = 10.0 ** math.floor(math.log10(max(size, 1e-300)))
    return next(power * step for step in (*steps, 10) if power * step >= size * (1 - 1e-6))


def parse_number(text: str) -> float:
    """Reads a typed number, such as 0.5, 0,5, 1/2 or 1e-3."""
    top, slash, bottom = "".join(text.split()).replace("−", "-").replace(",", ".").partition("/")
    try:
        value = float(top) / float(bottom if slash else 1)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not math.isfinite(value):
        raise PlaygroundError(tr("“{text}” is not a number. Try 0.5, 1/2 or 1e-3.").format(text=text))
    return value


def parse_whole(text: str) -> int:
    """Reads a typed whole number, such as 1000, 1,000, 1.000 or 1e3."""
    first, *groups = re.split(r"[.,\s]", text.strip())
    grouped = first.strip("0") and all(len(group) == 3 and group.isdigit() for group in groups)
    value = parse_number("".join((first, *groups)) if grouped else text)
    if not value.is_integer():
        raise PlaygroundError(tr("“{text}” is not a whole number.").format(text=text))
    return int(value)
