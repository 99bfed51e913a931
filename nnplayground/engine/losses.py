"""Losses: how wrong the outputs ŷ are for targets y, summed over the outputs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnplayground.engine.arrays import Array

# Cross-entropy takes logarithms, so outputs that are not probabilities are clipped this far inside 0…1.
MARGIN = 1e-6


@dataclass(frozen=True)
class Loss:
    name: str
    title: str
    value: Callable[[str, Array, Array, Array], Array]  # (output activation, z, ŷ, y): one loss per row
    derivative: Callable[[Array, Array, Array], object]  # (ŷ, y, out): out = ∂E/∂ŷ
    formula: Callable[[str], str]  # LaTeX for one sample, given the output activation
    # With these output activations the chain rule cancels to ∂E/∂z = ŷ − y, which is also the stable way.
    cancels_with: tuple[str, ...]


def _squared_error(activation: str, z: Array, outputs: Array, targets: Array) -> Array:
    losses: Array = 0.5 * np.square(outputs - targets).sum(axis=1)
    return losses


def _cross_entropy(activation: str, z: Array, outputs: Array, targets: Array) -> Array:
    # Working from z keeps the loss exact where a probability has rounded to 0 or 1.
    if activation == "softmax":
        shifted = z - z.max(axis=1, keepdims=True)
        terms = targets * (np.log(np.exp(shifted).sum(axis=1, keepdims=True)) - shifted)
    elif activation == "logistic":
        terms = np.logaddexp(0, z) - targets * z
    else:
        chance = np.clip(outputs, MARGIN, 1 - MARGIN)
        terms = -targets * np.log(chance) - (1 - targets) * np.log1p(-chance)
    losses: Array = terms.sum(axis=1)
    return losses


def _cross_entropy_derivative(outputs: Array, targets: Array, out: Array) -> None:
    chance = np.clip(outputs, MARGIN, 1 - MARGIN)
    np.multiply((chance - targets) / (chance * (1 - chance)), chance == outputs, out)


def _cross_entropy_formula(activation: str) -> str:
    if activation == "softmax":
        return r"-\sum_i y_i \ln \hat{y}_i"
    return r"-\sum_i \left[ y_i \ln \hat{y}_i + (1 - y_i) \ln (1 - \hat{y}_i) \right]"


LOSSES = {
    loss.name: loss
    for loss in (
        Loss(
            "squared-error",
            "squared error",
            value=_squared_error,
            derivative=np.subtract,
            formula=lambda activation: r"\frac{1}{2} \sum_i (\hat{y}_i - y_i)^2",
            cancels_with=("linear",),
        ),
        Loss(
            "cross-entropy",
            "cross-entropy",
            value=_cross_entropy,
            derivative=_cross_entropy_derivative,
            formula=_cross_entropy_formula,
            cancels_with=("softmax", "logistic"),
        ),
    )
}
