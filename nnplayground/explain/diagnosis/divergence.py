"""Why training diverged."""

from nnplayground.base.i18n import tr
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.settings import Settings
from nnplayground.engine.trainer import DivergedError
from nnplayground.state.checkpoint import Checkpoint


def safer_rate(settings: Settings) -> float:
    """A lower, round learning rate: a tenth of the present one, and at most the optimizer's usual one."""
    lower = min(settings.learning_rate / 10, OPTIMIZERS[settings.optimizer].usual_rate)
    return max(float(f"{lower:.1g}"), 1e-9)


def likely_cause(now: Checkpoint) -> tuple[str, dict[str, float | str]]:
    """The cause as a sentence, and the settings that should mend it."""
    settings = now.settings
    rate, decay = settings.learning_rate, settings.weight_decay
    usual_rate = OPTIMIZERS[settings.optimizer].usual_rate
    if rate * decay >= 1:
        cause = tr(
            "Most likely the weight decay {decay:g} is too high for the learning rate {rate:g}: "
            "each step throws the weights past zero instead of shrinking them."
        ).format(decay=decay, rate=rate)
        return cause, {"weight_decay": 0.001, "learning_rate": min(rate, usual_rate)}
    if settings.start == "huge":
        cause = tr("Most likely the starting weights are huge, so the first gradients are too.")
        return cause, {"start": "default", "learning_rate": min(rate, usual_rate)}
    cause = tr(
        "Most likely the learning rate {rate:g} is too high: each step overshoots further than the last."
    )
    return cause.format(rate=rate), {"learning_rate": safer_rate(settings)}


def divergence_message(error: DivergedError, now: Checkpoint) -> str:
    return f"{error} {likely_cause(now)[0]}"
