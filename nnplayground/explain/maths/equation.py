"""Equations that hold on a calculator to the digits shown.

An expression is text in which `engine.working.number` has marked the values. They are printed with as few
digits as make the printed expression give the printed result.
"""

import ast
import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial
from typing import Any

import numpy as np

from nnplayground.engine.activations import ACTIVATIONS, HEAVISIDE, Activation
from nnplayground.explain.notation.numbers import localize_formula, show

DIGITS = 4
MOST_DIGITS = 17
_MARKED = re.compile(r"\{(.*?)}")
_NOTE = re.compile(r"\[.*?]")
_DECIMAL_COMMA = re.compile(r",(?=\d)")
_AS_PYTHON = str.maketrans(
    {"−": "-", "·": "*", "²": "**2", "^": "**", "½": "0.5", "√": "sqrt", " ": "", ";": ","}
)


@dataclass(frozen=True)
class Equation:
    """An equation that prints as symbol = arithmetic = result."""

    symbol: str
    expression: str
    value: float  # the engine's
    digits: int = DIGITS  # of the result

    @property
    def arithmetic(self) -> str:
        return self._printed[0]

    @property
    def result(self) -> str:
        return self._printed[1]

    def __str__(self) -> str:
        return " = ".join(filter(None, (self.symbol, self.arithmetic, self.result)))

    @cached_property
    def _printed(self) -> tuple[str, str]:
        wanted, tried = show(self.value, self.digits), {}
        for digits in range(self.digits, MOST_DIGITS + 1):
            text = self._with_digits(digits)
            if text not in tried:
                tried[text] = show(calculate(text), self.digits)
            if tried[text] == wanted:
                return text, wanted
        # float32 has rounded on the way, as it does where terms cancel. The calculator is right.
        exact = tried[text]
        if exact == "nan":
            return self._with_digits(self.digits), wanted
        return next(each for each in tried.items() if each[1] == exact)

    def _with_digits(self, digits: int) -> str:
        def printed(marked: re.Match[str]) -> str:
            significant = len(Decimal(marked[1]).as_tuple().digits)
            return show(float(marked[1]), min(digits, max(significant, DIGITS)))

        return localize_formula(_MARKED.sub(printed, self.expression))


def calculate(arithmetic: str) -> float:
    """What a decimal calculator makes of printed arithmetic. NaN if it gives no number."""
    source = _DECIMAL_COMMA.sub(".", _NOTE.sub("", arithmetic)).translate(_AS_PYTHON)
    try:
        return float(_evaluate(ast.parse(source, mode="eval").body))
    except (SyntaxError, ArithmeticError, ValueError, KeyError):
        return float("nan")


def _activated(activation: Activation, z: Decimal) -> Decimal:
    return Decimal(float(activation(np.array([float(z)]))[0]))


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ln": Decimal.ln,
    "exp": Decimal.exp,
    "sqrt": Decimal.sqrt,
    "sin": partial(_activated, ACTIVATIONS["sine"]),
    "Φ": lambda z: Decimal(math.erfc(-float(z) / math.sqrt(2)) / 2),
    "max": lambda *values: max(values),
    **{each.title.replace(" ", ""): partial(_activated, each) for each in (*ACTIVATIONS.values(), HEAVISIDE)},
}


def _evaluate(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value):
            return Decimal(repr(value))
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](_evaluate(operand))
        case ast.BinOp(left, sign, right):
            return _OPERATORS[type(sign)](_evaluate(left), _evaluate(right))
        case ast.Call(ast.Name(name), arguments):
            return _FUNCTIONS[name](*map(_evaluate, arguments))
    raise ValueError(node)
