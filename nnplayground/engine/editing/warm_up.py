"""How gently training goes on after each kind of edit."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from nnplayground.engine.activations import ACTIVATIONS
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.learning_rate import RateState
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.settings import Settings

# Training errors, as shares of the error of guessing.
POORLY_TRAINED = 0.5
CONVERGED = 0.02
MUCH_LOST = 0.1  # of the variance of the old outputs


@dataclass(frozen=True)
class WarmUp:
    """The learning rate's factor grows from `first` to `last`."""

    steps: int  # or, early in a run, four times as many as have been trained
    first: float
    last: float = 1.0
    afresh: bool = False  # with the schedule from its start; otherwise no earlier warm-up is hurried either

    def started(self, state: RateState, settings: Settings, epochs: float, step: int) -> RateState:
        end, first = step + min(self.steps, 4 * step), self.first
        last = self.last if state.held or settings.schedule == "constant" else 1.0  # a schedule falls anyway
        if self.afresh:
            state = replace(state, schedule_start=epochs)
        else:
            end, first = max(end, state.warm_up_end), min(first, state.warm_up_factor(step))
            last = min(last, state.warm_up_to)
        return replace(state, warm_up_start=step, warm_up_end=end, warm_up_from=first, warm_up_to=last)


SHORT = WarmUp(50, 0.05)
AFTER_LOSS = replace(SHORT, afresh=True)  # there is much to relearn
DEEPER = WarmUp(300, 0.03)
# A layer on the straight part of a tanh sends small signals, and the next layer amplifies its every step.
# At the old rate such a network falls apart sooner or later, so one with nothing left to learn stays lower.
AMPLIFIED = WarmUp(5000, 0.01)
AMPLIFIED_FOR_GOOD = replace(AMPLIFIED, last=0.05)
GENTLE = ("logistic", "softmax")  # their slope is at most a quarter, and that of the others 1
STEEPER = replace(SHORT, last=0.25)
AT_ONCE = WarmUp(0, 1.0, afresh=True)
# Gradient descent's steps grow with the amplified gradient, and their effect with its square.
SAFETY = 0.3
DESCENT_FACTORS = (0.001, 0.25)


def _keeps_to_straight_part(was: str | None, activation: str) -> bool:
    """A new layer does, and one that was linear. So does a new sine, which would wrap round beyond it."""
    return was != activation and (was in (None, "linear") or ACTIVATIONS[activation].periodic)


def suited(
    old: Architecture,
    new: Architecture,
    error: float,
    lost: float,
    settings: Settings,
    amplification: Callable[[], float],
) -> WarmUp:
    """For a network with that training error, after an edit that lost that share of what it said.

    `amplification` measures how many times larger the edit has made the gradient's square.
    """
    was = {layer.id: layer.activation for layer in old.layers}
    straightened = [
        ACTIVATIONS[layer.activation]
        for layer in new.layers[1:-1]
        if not layer.pools and _keeps_to_straight_part(was.get(layer.id), layer.activation)
    ]
    steeper = [
        layer for layer in new.layers if was.get(layer.id) in GENTLE and layer.activation not in GENTLE
    ]
    if new.layers[-1] in steeper:
        return AMPLIFIED_FOR_GOOD
    if lost > MUCH_LOST:
        # Refitted, a linear network is near its best, and a schedule begun again would only shake it.
        bends = any(layer.activation != "linear" or layer.pools for layer in new.layers[1:-1])
        return replace(STEEPER if steeper else SHORT, afresh=bends)
    if not straightened:
        return STEEPER if steeper else SHORT
    if error > CONVERGED and old.output == 1:  # its first hidden layer: most is still to be learned
        return replace(DEEPER, afresh=True)
    if error > POORLY_TRAINED or all(each.straight[0] == 0 for each in straightened):  # ReLUs amplify nothing
        return DEEPER
    if 2 not in OPTIMIZERS[settings.optimizer].powers:
        last = min(max(SAFETY / amplification(), DESCENT_FACTORS[0]), DESCENT_FACTORS[1])
        return WarmUp(AMPLIFIED.steps, last / 5, last)
    return AMPLIFIED_FOR_GOOD if error < CONVERGED else AMPLIFIED
