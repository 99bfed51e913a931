"""Each loss and its derivative, written out with the numbers of one sample."""

from typing import assert_never

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.engine.arrays import Array
from nnplayground.engine.losses import MARGIN, Loss
from nnplayground.engine.working import factor, note, number


def loss_expression(loss: Loss, activation: str, z: Array, outputs: Array, targets: Array) -> str:
    """The loss E written out, given the output layer's activation and one value per output."""
    match loss.name:
        case "squared-error":
            terms = [f"({number(a)} − {factor(y)})²" for a, y in zip(outputs, targets, strict=True)]
            return f"½·({' + '.join(terms)})" if len(terms) > 1 else f"½·{terms[0]}"
        case "cross-entropy":
            if activation == "softmax" and (targets.max() != 1 or targets.sum() != 1):  # typed shares
                pairs = zip(outputs, targets, strict=True)
                return "−" + " − ".join(f"{factor(y)}·ln({number(a)})" for a, y in pairs)
            if activation == "softmax":
                return _softmax_entropy(z, outputs, int(targets.argmax()))
            terms = [_binary_entropy(activation, *each) for each in zip(z, outputs, targets, strict=True)]
            return " + ".join(terms).replace("+ −ln", "− ln")
        case _:
            assert_never(loss.name)


def derivative_expression(loss: Loss, output: float, target: float) -> str:
    """The derivative ∂E/∂ŷ of one output, written out."""
    shown = number(output)
    difference = f"{shown} − {factor(target)}"
    match loss.name:
        case "squared-error":
            return difference
        case "cross-entropy":
            clipped = not MARGIN <= output <= 1 - MARGIN
            return f"0 {note(tr('clipped'))}" if clipped else f"({difference}) / ({shown}·(1 − {shown}))"
        case _:
            assert_never(loss.name)


def _softmax_entropy(z: Array, outputs: Array, right: int) -> str:
    if outputs[right] > 1e-30:
        return f"−ln({number(outputs[right])})"
    # Where the probability has rounded to 0, the same loss is written in z.
    return f"{number(np.logaddexp.reduce(z))} [ln Σ exp z] − {factor(z[right])}"


def _binary_entropy(activation: str, z: float, output: float, target: float) -> str:
    if activation == "logistic" and not 0.01 < output < 0.99:  # too near 0 or 1 to be checked from ŷ
        # Written so that exp cannot overflow.
        tail, share = f"ln(1 + exp({number(-abs(z))}))", (1 - target if z > 0 else target)
        return f"{factor(share)}·{number(abs(z))} + {tail}" if share else tail
    chance = number(np.clip(output, MARGIN, 1 - MARGIN))
    if target in (0, 1):
        return f"−ln({chance})" if target else f"−ln(1 − {chance})"
    return f"(−{factor(target)}·ln({chance}) − (1 − {factor(target)})·ln(1 − {chance}))"
