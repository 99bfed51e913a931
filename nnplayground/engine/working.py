"""Sums written out with their numbers, so that a layer can show how it came by a value.

An expression is text that a calculator can read, in which `number` has marked the values.
`explain.maths.equation` prints those with as many digits as the result needs.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.engine.arrays import Array

MOST_TERMS = 4


class Line(NamedTuple):
    """An intermediate result: letter = expression = value."""

    letter: str
    indices: tuple[int, ...]  # counted from 0
    expression: str
    value: float


@dataclass(frozen=True, eq=False)
class Working:
    """How one value comes about. It is always Σ weight·input, though it may be written otherwise."""

    weights: Array
    inputs: Array
    expression: str = ""  # written in place of the products
    lines: tuple[Line, ...] = ()  # worked out first
    by_link: bool = True  # in the forward pass, there is one term for each of the unit's links
    # Further terms come last, and their weights are entries of one parameter: its name, and their places.
    entries: tuple[str, Sequence[int]] = ("", ())

    @staticmethod
    def of(value: float, expression: str, lines: tuple[Line, ...] = ()) -> "Working":
        """A value that is no sum over links."""
        return Working(np.ones(1), np.array([value]), expression, lines, by_link=False)


def as_typed(value: float) -> float:
    """A float32's shortest decimal, so that a weight typed as 0.3 counts as 0.3 and not 0.30000001."""
    with np.errstate(over="ignore"):
        single = np.float32(value)
    return float(str(single)) if float(single) == float(value) else float(value)


def number(value: float) -> str:
    """Marks a value in an expression."""
    return f"{{{as_typed(value)!r}}}"


def factor(value: float) -> str:
    """Marks a value, in brackets if negative, so that it can stand anywhere in a sum or a product."""
    return f"({number(value)})" if value < 0 else number(value)


def note(words: str) -> str:
    """Words in an expression that say what the number before them is. A calculator skips them."""
    return f"[{words}]"


def written_sum(values: Array, term: Callable[[int], str], most: int = MOST_TERMS) -> str:
    """The sum of the values: the largest as `term` writes them, and all the others as one number."""
    count = len(values) if len(values) <= most else most - 1
    shown = np.sort(np.argsort(-np.abs(values), kind="stable")[:count])
    terms = [term(each) for each in shown]
    if count < len(values):
        others = tr("the other {count:,}").format(count=len(values) - count)
        terms.append(f"{factor(np.delete(values, shown).sum())} {note(others)}")
    return " + ".join(terms)


def sum_of_products(left: Array, right: Array, most: int = MOST_TERMS) -> str:
    """Σ left·right, with the largest products written out."""
    written = written_sum(left * right, lambda each: f"{factor(left[each])}·{factor(right[each])}", most)
    return written or f"0 {note(tr('nothing reads it'))}"
