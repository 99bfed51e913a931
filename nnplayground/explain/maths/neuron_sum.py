"""The numbers of a neuron's sum as a table, rounded so that its rows and its column hold by hand."""

from dataclasses import dataclass

from nnplayground.engine.activations import Activation
from nnplayground.engine.working import as_typed
from nnplayground.explain.maths.equation import DIGITS, calculate
from nnplayground.explain.maths.terms import Terms
from nnplayground.explain.notation.numbers import show

MOST_DIGITS = 6
CELL_LENGTH = 9  # characters


@dataclass(frozen=True)
class NeuronSum:
    inputs: list[str]
    weights: list[str]
    weight_digits: list[int]
    products: list[str]  # and last the sum of the terms that are not shown
    z: str
    a: str


def neuron_sum(terms: Terms, shown: list[int], activation: Activation | None, a: float) -> NeuronSum:
    """The table of a neuron's sum. `activation` is None where a does not follow from this z alone.

    The cells gain digits as far as they have room. If that is not enough, z and a lose some.
    """
    for digits in range(DIGITS, MOST_DIGITS + 1):
        inputs = [_cell(terms.inputs[term], digits) for term in shown]
        weight_digits = [_cell_digits(terms.weights[term], digits) for term in shown]
        weights = [_cell(terms.weights[term], digits) for term in shown]
        products = [_cell(calculate(f"{x}·{w}"), digits) for x, w in zip(inputs, weights, strict=True)]
        products.append(_cell(terms.rest(shown), digits))
        total = calculate(" + ".join(products))
        for z_digits in range(DIGITS, digits + 1):
            z = _agreed(total, terms.z, z_digits)
            by_hand = a if activation is None else calculate(activation.at(z))
            if z == show(terms.z, z_digits) and show(by_hand, DIGITS) == show(a, DIGITS):
                return NeuronSum(inputs, weights, weight_digits, products, z, show(a, DIGITS))
    return NeuronSum(inputs, weights, weight_digits, products, z, _agreed(by_hand, a, DIGITS))


def _cell_digits(value: float, most: int) -> int:
    fitting = (each for each in range(most, DIGITS, -1) if len(show(as_typed(value), each)) <= CELL_LENGTH)
    return next(fitting, DIGITS)


def _cell(value: float, digits: int) -> str:
    return show(as_typed(value), _cell_digits(value, digits))


def _agreed(by_hand: float, value: float, most: int) -> str:
    """The result with as many digits as the two share, or the result by hand if they share under three."""
    common = (each for each in range(most, 2, -1) if show(by_hand, each) == show(value, each))
    return show(by_hand, next(common, DIGITS))
