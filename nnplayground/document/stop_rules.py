"""Rules that end a stretch of training. Each returns what to tell the user, or None to go on."""

from collections.abc import Callable
from typing import TypeAlias

from nnplayground.base.i18n import ngettext, tr
from nnplayground.engine.inference import predict
from nnplayground.state.checkpoint import Checkpoint

StopRule: TypeAlias = Callable[[Checkpoint], str | None]

LEARNED = 0.7  # the output for a sample's label
MOST_EPOCHS = 20


def own_samples_learned(start: Checkpoint) -> StopRule:
    """A rule that stops once the user's own samples are read rightly, or gives up after a while."""

    def rule(now: Checkpoint) -> str | None:
        if now.data is None or (own := now.data.own) is None:
            return None
        output, outputs = now.schema.output, predict(now.network, own.inputs)
        learned = (output.winners(outputs) == own.targets) & (
            output.confidence(outputs, own.targets) >= LEARNED
        )
        if learned.all():
            return tr("The network now reads your own samples rightly.")
        if now.epochs < start.epochs + MOST_EPOCHS:
            return None
        return ngettext(
            "After {epochs} epochs it is not sure of your sample. Train on, or check its label.",
            "After {epochs} epochs it is sure of {learned} of your {count} samples. "
            "Train on, or check their labels.",
            len(own),
        ).format(epochs=MOST_EPOCHS, learned=learned.sum(), count=len(own))

    return rule
