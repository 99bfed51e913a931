"""Losses: how wrong the outputs ŷ are for targets y, summed over the outputs.

Targets of an integer type are *numbered*: for each position of the output they hold the right letter's
number, or `UNSCORED`. The loss is then the mean over the scored letters.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nnplayground.base.i18n import N_
from nnplayground.engine.arrays import Array

# The PyTorch export and the worked step match on these names, so mypy reports a loss that one of them lacks.
LossName: TypeAlias = Literal["squared-error", "cross-entropy"]

# Cross-entropy takes logarithms, so outputs that are not probabilities are clipped this far inside 0…1.
MARGIN = 1e-6

Targets: TypeAlias = NDArray[Any]
UNSCORED = -1


def is_numbered(targets: Targets) -> bool:
    return targets.dtype.kind in "iu"


def scored_count(targets: Targets) -> int:
    return int(np.count_nonzero(targets != UNSCORED))


@dataclass(frozen=True)
class Loss:
    name: LossName
    title: str
    value: Callable[[str, Array, Array, Array], Array]  # (output activation, z, ŷ, y): per row, unweighted
    derivative: Callable[[Array, Array, Array], object]  # (ŷ, y, out): out = ∂E/∂ŷ
    formula: Callable[[str], str]  # LaTeX for one sample, given the output activation
    # With these output activations the chain rule cancels to ∂E/∂z = ŷ − y, which is also the stable way.
    cancels_with: tuple[str, ...]
    needs_probabilities: bool  # it is meant for classes, and for outputs in 0…1
    class_weights: tuple[float, ...] = ()  # a row's loss is multiplied by its class's; none means 1 for all
    weighs_rows: bool = False  # in training, the targets have one more column: each row's own weight

    def weighted(self, class_weights: tuple[float, ...]) -> "Loss":
        return replace(self, class_weights=class_weights)

    def row_weights(self, targets: Array) -> Array:
        """The weight of each row's class, from targets that are one-hot, or a single 0 or 1."""
        weights = np.array(self.class_weights, targets.dtype)
        if not len(weights):
            return np.ones(targets.shape[:-1], targets.dtype)
        labels = targets.argmax(axis=-1) if targets.shape[-1] > 1 else targets[..., 0] > 0.5
        return np.asarray(weights.take(labels))

    def of_letters(self, activation: str, z: Array, outputs: Array, targets: Targets) -> Array:
        """The loss at each place of numbered targets, and 0 where nothing is scored."""
        z, outputs = (each.reshape(*each.shape[:-1], targets.shape[-1], -1) for each in (z, outputs))
        one_hot = (targets[..., None] == np.arange(z.shape[-1])).astype(z.dtype)
        return np.where(targets == UNSCORED, 0, self.value(activation, z, outputs, one_hot))

    def of_rows(self, activation: str, z: Array, outputs: Array, targets: Targets) -> Array:
        """Each row's loss, times the weight of its class. Their mean is the loss of them all."""
        if is_numbered(targets):
            per_row = max(scored_count(targets), 1) / len(targets)
            return np.asarray(self.of_letters(activation, z, outputs, targets).sum(axis=-1) / per_row)
        losses = self.value(activation, z, outputs, targets)
        return losses * self.row_weights(targets) if self.class_weights else losses

    def of_guessing(self, activation: str, targets: Targets) -> float:
        """The mean loss of always answering with the mean target: for letters, with their frequencies."""
        # A softmax's loss works from z. Any name but logistic makes it work from the outputs.
        activation = "softmax" if activation == "softmax" else "linear"
        if is_numbered(targets):
            counts = np.bincount(targets[targets != UNSCORED], minlength=1)
            shares = counts / max(counts.sum(), 1)
            return float(
                shares @ self.value(activation, np.log(shares.clip(MARGIN)), shares, np.eye(len(shares)))
            )
        mean = np.broadcast_to(np.average(targets, 0, self.row_weights(targets).astype(float)), targets.shape)
        return float(self.of_rows(activation, np.log(mean.clip(MARGIN)), mean, targets).mean())


def _squared_error(activation: str, z: Array, outputs: Array, targets: Array) -> Array:
    losses: Array = 0.5 * np.square(outputs - targets).sum(axis=-1)
    return losses


def _cross_entropy(activation: str, z: Array, outputs: Array, targets: Array) -> Array:
    # Working from z keeps the loss exact where a probability has rounded to 0 or 1.
    if activation == "softmax":
        shifted = z - z.max(axis=-1, keepdims=True)
        terms = targets * (np.log(np.exp(shifted).sum(axis=-1, keepdims=True)) - shifted)
    elif activation == "logistic":
        terms = np.logaddexp(0, z) - targets * z
    else:
        probability = np.clip(outputs, MARGIN, 1 - MARGIN)
        terms = -targets * np.log(probability) - (1 - targets) * np.log1p(-probability)
    losses: Array = terms.sum(axis=-1)
    return losses


def _cross_entropy_derivative(outputs: Array, targets: Array, out: Array) -> None:
    probability = np.clip(outputs, MARGIN, 1 - MARGIN)
    np.multiply((probability - targets) / (probability * (1 - probability)), probability == outputs, out)


def _cross_entropy_formula(activation: str) -> str:
    if activation == "softmax":
        return r"-\sum_i y_i \ln \hat{y}_i"
    return r"-\sum_i \left[ y_i \ln \hat{y}_i + (1 - y_i) \ln (1 - \hat{y}_i) \right]"


LOSSES: dict[str, Loss] = {
    loss.name: loss
    for loss in (
        Loss(
            "squared-error",
            N_("squared error"),
            value=_squared_error,
            derivative=np.subtract,
            formula=lambda activation: r"\frac{1}{2} \sum_i (\hat{y}_i - y_i)^2",
            cancels_with=("linear",),
            needs_probabilities=False,
        ),
        Loss(
            "cross-entropy",
            N_("cross-entropy"),
            value=_cross_entropy,
            derivative=_cross_entropy_derivative,
            formula=_cross_entropy_formula,
            cancels_with=("softmax", "logistic"),
            needs_probabilities=True,
        ),
    )
}


def as_loss(loss: Loss | str) -> Loss:
    """The loss itself, or the unweighted one of that name."""
    return LOSSES[loss] if isinstance(loss, str) else loss
