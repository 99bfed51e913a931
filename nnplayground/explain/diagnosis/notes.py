"""Why training is not going well: the table of checks, the most important first."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnplayground.base.i18n import N_
from nnplayground.base.jobs import Job, part
from nnplayground.explain.diagnosis import curves, network, text
from nnplayground.explain.diagnosis.signals import Finding, Signals, measure_signals
from nnplayground.state.checkpoint import Checkpoint


@dataclass(frozen=True)
class Check:
    name: str
    title: str
    find: Callable[[Signals], Finding | None]
    reason: str  # what is going on, for the learner
    explains: tuple[str, ...] = ()  # later checks whose findings would only be its symptoms
    shows_gradients: bool = False


@dataclass(frozen=True)
class Note:
    check: Check
    finding: Finding


_STALLS = ("only-linear", "underfitting", "below-counting")
_WEAK_SIGNALS = ("vanishing-gradients", *_STALLS)

CHECKS = (
    Check(
        "step-units",
        N_("Gradient blocked"),
        network.blocked_gradient,
        N_(
            "Backpropagation multiplies by each activation's derivative. A step is flat everywhere, so "
            "its own weights and all before it get no gradient. The logistic function is a smoothed step."
        ),
        ("rate-too-high", "rate-too-low", *_WEAK_SIGNALS),
    ),
    Check(
        "divergence",
        N_("Diverging"),
        curves.divergence,
        N_("Each step overshoots further than the last, so the weights grow without end."),
        ("rate-too-high", "identical-neurons", "dead-relus", "saturated-units", *_WEAK_SIGNALS),
    ),
    Check(
        "unsuitable-loss",
        N_("Unsuitable loss"),
        network.unsuitable_loss,
        N_(
            "Loss and output work as a pair: cross-entropy with logistic or softmax for classes, and "
            "squared error with a linear output for numbers. Other pairs can leave a wrong answer without"
            " a gradient."
        ),
        ("rate-too-low", *_WEAK_SIGNALS),
    ),
    Check(
        "rate-too-high",
        N_("Rate too high"),
        curves.rate_too_high,
        N_("The steps are so long that they leap across the valley of the loss instead of going down it."),
        ("identical-neurons", "overfitting", *_WEAK_SIGNALS),
    ),
    Check(
        "strong-penalty",
        N_("Penalty too strong"),
        network.strong_penalty,
        N_(
            "Weight decay and the L1 penalty pull every weight towards 0. Here they pull harder than the "
            "data does, so the network gives nearly the same answer for every row."
        ),
        ("identical-neurons", "dead-relus", "rate-too-low", *_WEAK_SIGNALS),
    ),
    Check(
        "identical-neurons",
        N_("Identical neurons"),
        network.identical_neurons,
        N_(
            "Neurons that start with equal weights get equal gradients, so they stay copies of each "
            "other. Random starting weights break the tie."
        ),
        ("dead-relus", *_WEAK_SIGNALS),
    ),
    Check(
        "dead-relus",
        N_("Dead ReLUs"),
        network.dead_relus,
        N_(
            "A ReLU whose sum is negative for every row has derivative 0, so it never learns again. A "
            "leaky ReLU keeps a small derivative there."
        ),
        _WEAK_SIGNALS,
    ),
    Check(
        "saturated-units",
        N_("Saturated neurons"),
        network.saturated_units,
        N_("Large weights push the sums far out, where logistic and tanh are flat and stop the gradient."),
        _WEAK_SIGNALS,
    ),
    Check(
        "vanishing-gradients",
        N_("Vanishing gradients"),
        network.vanishing_gradients,
        N_(
            "On its way back from the output, the error δ is multiplied by each layer's weights and "
            "derivative. The logistic function's is ¼ at most, so little reaches the first layers. A "
            "ReLU's is 1."
        ),
        _STALLS,
        shows_gradients=True,
    ),
    Check(
        "rate-too-low",
        N_("Rate too low"),
        curves.rate_too_low,
        N_("The steps go the right way, but are so short that training would take ages."),
        _STALLS,
    ),
    Check(
        "only-linear",
        N_("Only linear"),
        curves.only_linear,
        N_(
            "Weighted sums of weighted sums are still one weighted sum, which is flat. This data is not: "
            "a row's nearest neighbours predict it much better than the network does."
        ),
    ),
    Check(
        "rare-class",
        N_("Rare class missed"),
        curves.rare_class_missed,
        N_(
            "Every row counts the same in the loss, so overlooking a rare class costs little. Balancing "
            "makes every class count the same. More of the rare one is found, with more false alarms."
        ),
    ),
    Check(
        "overfitting",
        N_("Overfitting"),
        curves.overfitting,
        N_(
            "The network gets better on its training rows and worse on others: it is learning their noise"
            " by heart. Early stopping keeps the best weights. Weight decay or more data help too."
        ),
        ("copying",),
    ),
    Check(
        "copying",
        N_("Learning by heart"),
        text.copying,
        N_(
            "The network has gone through its text so often that it repeats it, and invents little. "
            "Early stopping keeps the best weights. More text helps most."
        ),
    ),
    Check(
        "below-counting",
        N_("Underfitting"),
        text.below_counting,
        N_(
            "The network does poorly even on its training text. It is too small, too tightly held by "
            "penalties, or stuck in a local minimum."
        ),
    ),
    Check(
        "underfitting",
        N_("Underfitting"),
        curves.underfitting,
        N_(
            "The network fails even on its training rows, though a row's nearest neighbours predict it "
            "well. It is too small, too tightly held by penalties, or stuck in a local minimum."
        ),
    ),
)


def diagnose(now: Checkpoint) -> Job[list[Note]]:
    if now.data is None or not len(now.data.rows["train"]):
        return []
    signals = yield from part(measure_signals(now), 0, 2)
    notes: list[Note] = []
    for index, check in enumerate(CHECKS):
        if not any(check.name in note.check.explains for note in notes):
            with np.errstate(all="ignore"):
                finding = check.find(signals)
            if finding is not None:
                notes.append(Note(check, finding))
            yield (1 + index / len(CHECKS)) / 2
    return notes
