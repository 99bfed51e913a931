"""A calculator for what the window prints. It shares no code with the program."""

import math
import re
from fractions import Fraction

ACTIVATIONS = {
    "linear": lambda z: z,
    "step": lambda z: int(z > 0),
    "logistic": lambda z: math.exp(min(z, 0)) / (1 + math.exp(-abs(z))),
    "tanh": math.tanh,
    "ReLU": lambda z: max(z, 0),
    "leakyReLU": lambda z: max(z, z / 100),
    "GELU": lambda z: z / 2 * (1 + math.tanh(math.sqrt(2 / math.pi) * (z + 0.044715 * z**3))),
    "sine": math.sin,
}
FUNCTIONS = {
    **ACTIVATIONS,
    "ln": lambda x: math.log1p(x - 1) if abs(x - 1) < 0.5 else math.log(x),
    "exp": lambda x: Fraction(math.exp(x)),
    "sqrt": math.sqrt,
    "sin": math.sin,
    "max": max,
    "F": Fraction,
}


def calculate(arithmetic):
    text = re.sub(r"\[.*?]", "", arithmetic).replace(" ", "")
    for sign, python in {"−": "-", "·": "*", "²": "**2", "^": "**", "½": "0.5", "√": "sqrt"}.items():
        text = text.replace(sign, python)
    return float(eval(re.sub(r"[\d.]+(e-?\d+)?", r"F('\g<0>')", text), dict(FUNCTIONS))) if text else None


def rounds_to(value, printed, digits=None):
    """Within half a unit of the last digit. With `digits`, trailing zeros that are not printed count too."""
    result = calculate(printed)
    if not result:
        return abs(value) < 1e-25
    digits = digits or len(re.sub(r"e.*|\D", "", printed).lstrip("0"))
    return abs(value - result) <= 0.500001 * 10.0 ** (math.floor(math.log10(abs(result))) + 1 - digits)
