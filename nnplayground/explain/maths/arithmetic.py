"""Sums written out with their numbers, so that each can be typed into a calculator."""

from dataclasses import dataclass

import numpy as np

from nnplayground.data.dataset import Floats
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import Trace
from nnplayground.engine.network import Network
from nnplayground.explain.maths.formulas import digits_for, scales_inputs, scales_target
from nnplayground.explain.maths.terms import is_off
from nnplayground.explain.numbers import show
from nnplayground.explain.selection import Spot
from nnplayground.project.checkpoint import Checkpoint, subscript

DIGITS = 4
MOST_TERMS = 4


@dataclass(frozen=True)
class Equation:
    """symbol = working = value. Words in square brackets say what the number before them is."""

    symbol: str
    working: str
    value: float
    digits: int = DIGITS

    @property
    def result(self) -> str:
        return show(self.value, self.digits)

    def __str__(self) -> str:
        return " = ".join(filter(None, (self.symbol, self.working, self.result)))


def factor(value: float, digits: int = DIGITS) -> str:
    """A number that can stand anywhere in a sum or a product."""
    return f"({show(value, digits)})" if value < 0 else show(value, digits)


def sum_of_products(left: Array, right: Array) -> str:
    """The largest products written out, and all the others as one number."""
    products = left * right
    count = len(products) if len(products) <= MOST_TERMS else MOST_TERMS - 1
    shown = np.sort(np.argsort(-np.abs(products), kind="stable")[:count])
    terms = [f"{factor(left[each])}·{factor(right[each])}" for each in shown]
    if count < len(products):
        terms.append(f"{factor(np.delete(products, shown).sum())} [the other {len(products) - count:,}]")
    return " + ".join(terms) or "0 [nothing reads it]"


def renamed(neuron: Spot, letter: str) -> str:
    """Such as z₂⁽¹⁾ or δ₂⁽¹⁾."""
    return letter + neuron.symbol[1:]


def input_equation(now: Checkpoint, row: Floats, trace: Trace, unit: int) -> Equation:
    """From the user's own number to the network's input."""
    inputs, working = trace.z[0][0], ""
    if unit >= len(row):
        columns = now.encoder.extras[unit - len(row)].columns
        factors = "·".join(factor(inputs[column]) for column in columns)
        working = factors if len(columns) == 2 else f"sin({show(inputs[columns[0]], DIGITS)})"
    elif now.data is not None and now.data.schema.kind != "image":
        encoder, missing = now.encoder, np.isnan(row[unit])
        centre, spread = encoder.centre[unit], encoder.spread[unit]
        digits = digits_for(centre, spread)
        given = f"{show(encoder.fill[unit], digits)} [filled in]" if missing else show(row[unit], digits)
        if scales_inputs(now) and (centre, spread) != (0, 1):
            working = f"({given} − {factor(centre, digits)}) / {show(spread, 5)}"
        elif missing:
            working = given
    if is_off(now.network, Spot(0, unit)):
        working = "0 [switched off]"
    return Equation(Spot(0, unit).symbol, working, float(trace.a[0][0, unit]))


def activation_equation(network: Network, trace: Trace, neuron: Spot) -> Equation:
    activation, z, unit = network.activation(neuron.layer), trace.z[neuron.layer][0], neuron.unit or 0
    if is_off(network, neuron):
        working = "0 [switched off]"
    elif activation.elementwise:
        working = "" if activation.name == "linear" else f"{activation.title}({show(z[unit], DIGITS)})"
    else:
        top = float(z.max()) if abs(z.max()) > 30 else 0.0  # which cancels, and keeps exp within range
        total = np.exp(z.astype(np.float64) - top).sum()
        power = f"{show(z[unit], 7)} − {factor(top, 7)}" if top else show(z[unit], DIGITS)
        working = f"exp({power}) / {show(total, DIGITS)} [sum of all {len(z)}]"
    return Equation(neuron.symbol, working, float(trace.a[neuron.layer][0, unit]))


def target_index(now: Checkpoint, unit: int) -> str:
    """A subscript that tells several targets apart."""
    return subscript(unit + 1) if len(now.encoder.schema.targets) > 1 else ""


def answer_equation(now: Checkpoint, output: float, unit: int = 0) -> Equation | None:
    """From the network's output back to the target's own units, where they differ."""
    if not scales_target(now):
        return None
    spread, centre = float(now.encoder.target_spread[unit]), float(now.encoder.target_centre[unit])
    digits = digits_for(centre, spread)
    working = f"{factor(output, 6)}·{show(spread, 6)} + {factor(centre, digits)}"
    return Equation("t̂" + target_index(now, unit), working, output * spread + centre, digits - 1)
