"""Checks for a network that predicts text."""

from nnplayground.base.i18n import tr
from nnplayground.explain.diagnosis import fixes
from nnplayground.explain.diagnosis.curves import has_stalled, penalty_finding
from nnplayground.explain.diagnosis.signals import Finding, Signals
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.notation.numbers import percent, show

MOSTLY = 0.7
PATIENCE = 5


def copying(signals: Signals) -> Finding | None:
    if signals.copied < MOSTLY or signals.now.settings.patience:
        return None
    text = tr("{share} of what it writes is copied from the training text.")
    fix = fixes.then_reset(fixes.settings(patience=PATIENCE))
    return Finding(
        text.format(share=percent(signals.copied, 0)),
        tr("Restart and stop early"),
        fix,
        epoch=signals.points[0].epochs,
    )


def below_counting(signals: Signals) -> Finding | None:
    spec, network = signals.now.schema.input.text, signals.network
    if spec is None or not has_stalled(signals):
        return None
    if spec.answer_after:
        text = tr("Learning has stalled at a loss of {loss}, where right answers would give 0.")
    else:
        text = tr("Learning has stalled at a loss of {loss}. Counting pairs of letters gives {counting}.")
    text = text.format(loss=show(signals.loss), counting=show(signals.counting_loss or 0))
    learning = [layer for layer in signals.learning if network.architecture.incoming[layer][0].parameters]
    if (finding := penalty_finding(signals, text)) or not learning:
        return finding
    narrowest = min(learning, key=lambda layer: network.layers[layer].size)
    return Finding(text, tr("Add neurons"), fixes.wider([narrowest]), Spot(narrowest))
