"""Checks that read the learning curves."""

from itertools import pairwise

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.explain.diagnosis import fixes
from nnplayground.explain.diagnosis.divergence import likely_cause, safer_rate
from nnplayground.explain.diagnosis.signals import TINY, Finding, Signals
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.notation.numbers import percent, show

RECENT_POINTS = 12
STALLED = 0.03  # the loss fell by less than this share in the second half of the run
PATIENCE = 30
POOR_RECALL = 2 / 3  # of the accuracy
POOR_RECALL_IF_SCARCE = 0.85  # a few rows are soon learned by heart, so their recall flatters
SCARCE = 10  # times fewer training rows than the commonest class
WORTH_WEIGHING = 10  # training rows; a class with fewer needs more data, not more weight


def divergence(signals: Signals) -> Finding | None:
    if not signals.steps or signals.network.is_perceptron:
        return None
    best = int(signals.losses.argmin())
    if signals.loss < 100 * max(signals.losses[best], signals.guessing_loss):  # false for NaN
        return None
    if signals.now.encoder.scales_targets:
        text = tr("The scaled loss has run away, from {best} to {loss}.")
    else:
        text = tr("The loss has run away, from {best} to {loss}.")
    loss = show(signals.loss, 2) if np.isfinite(signals.loss) else "∞"
    text = text.format(best=show(signals.losses[best], 2), loss=loss)
    fix = fixes.then_reset(fixes.settings(**likely_cause(signals.now)[1]))
    return Finding(text, tr("Mend and reset"), fix, epoch=signals.points[best].epochs)


def rate_too_high(signals: Signals) -> Finding | None:
    if len(signals.points) < 8 or signals.network.is_perceptron:  # its rule is blind to the rate
        return None
    changes = np.diff(signals.losses[-RECENT_POINTS - 1 :])
    jump = float(np.median(np.abs(changes)))
    if (
        np.mean(changes > 0) >= 0.3
        and jump > 0.1 * signals.guessing_loss
        and signals.rate > signals.usual_rate
    ):
        text = tr("The loss jumps up and down by about {share} of what guessing scores.").format(
            share=percent(jump / signals.guessing_loss, 0)
        )
    elif signals.rate >= 30 * signals.usual_rate and signals.unexplained > 0.8 and signals.steps >= 100:
        text = tr("At a rate of {rate}, the network is still as bad as guessing.").format(
            rate=show(signals.rate)
        )
    else:
        return None
    rate = safer_rate(signals.now.settings)
    label, fix = tr("Lower to {rate:g}").format(rate=rate), fixes.rate(rate)
    if signals.unexplained > 0.5:  # such steps wreck the weights, so there is nothing to keep
        label, fix = tr("Restart at {rate:g}").format(rate=rate), fixes.then_reset(fix)
    return Finding(text, label, fix, epoch=signals.points[int(changes.argmax()) - len(changes)].epochs)


def rate_too_low(signals: Signals) -> Finding | None:
    if signals.rate > signals.usual_rate / 20 or signals.steps < 200 or signals.recent_fall > 0.1:
        return None
    is_warming_up = signals.now.progress.step < signals.now.progress.rate.warm_up_end
    if is_warming_up or (not _has_room_to_improve(signals) and signals.unexplained < 0.8):
        return None
    since = signals.points[signals.halfway].epochs
    text = tr("The loss has fallen by only {share} since epoch {epoch}.")
    text = text.format(share=percent(signals.recent_fall), epoch=show(since))
    fix = fixes.both(fixes.settings(schedule="constant"), fixes.rate(signals.usual_rate))
    return Finding(text, tr("Raise to {rate:g}").format(rate=signals.usual_rate), fix, epoch=since)


def only_linear(signals: Signals) -> Finding | None:
    if not _is_linear(signals) or signals.steps < 200 or signals.recent_fall > STALLED:
        return None
    if signals.now.schema.input.text or not _has_room_to_improve(signals):
        return None
    if hidden := signals.hidden:
        text = _with_shortfall(tr("Linear layers add up to one."), signals)
        return Finding(
            text, tr("Restart with tanh"), fixes.then_reset(fixes.activation("tanh", hidden)), Spot(hidden[0])
        )
    text = _with_shortfall(tr("The data needs a bend."), signals)
    return Finding(
        text, tr("Add a hidden layer"), fixes.add_hidden_layer, Spot(signals.network.architecture.output)
    )


def rare_class_missed(signals: Signals) -> Finding | None:
    now, data = signals.now, signals.now.require_data()
    if now.settings.balance or now.progress.step < 200:
        return None
    counts = data.class_counts
    poor = [POOR_RECALL_IF_SCARCE if SCARCE * count < max(counts) else POOR_RECALL for count in counts]
    recalls = [
        (recall, label, part)
        for part, score in signals.scores.items()
        for label in data.rare_classes
        if counts[label] >= WORTH_WEIGHING
        if (recall := score.recall[label]) is not None and recall < poor[label] * score.accuracy
    ]
    if not recalls:
        return None
    recall, label, part = min(recalls)
    if part == "train":
        text = tr("The network misses {share} of “{name}” in the training rows.")
    else:
        text = tr("The network misses {share} of “{name}” in the validation rows.")
    text = text.format(share=percent(1 - recall, 0), name=data.shown_schema.classes[label])
    fix, spot = fixes.settings(balance=True), Spot(now.network.architecture.output)
    if now.settings.schedule != "constant":  # its rate may be too low by now to learn anything new
        return Finding(text, tr("Balance and restart"), fixes.then_reset(fix), spot)
    return Finding(text, tr("Balance the classes"), fix, spot)


def overfitting(signals: Signals) -> Finding | None:
    points = [point for point in signals.points if "validation" in point.scores]
    if len(points) < 8 or signals.now.settings.patience:
        return None
    losses = np.array([point.scores["validation"].loss for point in points])
    best, lately = int(losses.argmin()), float(losses[-4:].min())
    rise = lately - losses[best]
    still_fitting = points[-1].scores["train"].loss < 0.8 * points[best].scores["train"].loss
    if not still_fitting or rise < 0.25 * losses[best] or rise < 0.15 * signals.guessing_loss:
        return None
    epoch = points[best].epochs
    share = percent(losses[-1] / max(losses[best], TINY) - 1, 0)
    text = tr("Validation loss is up {share} since epoch {epoch}.").format(share=share, epoch=show(epoch))
    fix = fixes.then_reset(fixes.settings(patience=PATIENCE))
    return Finding(text, tr("Restart and stop early"), fix, epoch=epoch)


def has_stalled(signals: Signals) -> bool:
    return signals.steps >= 1500 and signals.recent_fall <= STALLED and _has_room_to_improve(signals)


def penalty_finding(signals: Signals, text: str) -> Finding | None:
    """The finding for a stalled run, if penalties are strong enough to be its cause."""
    settings = signals.now.settings
    strong_decay = 0.5 if OPTIMIZERS[settings.optimizer].decays_directly else 0.005
    if settings.weight_decay > strong_decay or settings.l1 > 0.001 or settings.dropout > 0.3:
        return Finding(
            text,
            tr("Restart without penalties"),
            fixes.without_penalties,
            epoch=signals.points[signals.halfway].epochs,
        )
    return None


def underfitting(signals: Signals) -> Finding | None:
    if signals.now.schema.input.text or not has_stalled(signals):
        return None
    text = _with_shortfall(tr("Learning has stalled."), signals)
    if (finding := penalty_finding(signals, text)) or _is_linear(signals):
        return finding
    layers, architecture = signals.network.layers, signals.network.architecture
    # A new neuron's links out start at 0, and into a frozen layer they would stay there.
    fed = dict(pairwise([*signals.hidden, architecture.output]))
    roomy = [layer for layer in signals.learning if not layers[fed[layer]].frozen]
    narrowest = min(roomy or signals.hidden, key=lambda layer: architecture.shapes[layer].units)
    if not roomy or (len(signals.hidden) == 1 and layers[narrowest].size >= 2 * fixes.ADDED_WIDTH):
        return Finding(text, tr("Add a hidden layer"), fixes.add_hidden_layer, Spot(narrowest))
    return Finding(text, tr("Add neurons"), fixes.wider(roomy), Spot(narrowest))


def _is_linear(signals: Signals) -> bool:
    return all(signals.network.layers[layer].activation == "linear" for layer in signals.hidden)


def _has_room_to_improve(signals: Signals) -> bool:
    """Whether the data holds clearly more than the network has found, so that noise is not to blame."""
    return signals.unexplained > 1.5 * signals.attainable + 0.12


def _with_shortfall(cause: str, signals: Signals) -> str:
    score = signals.points[-1].scores["train"]
    if signals.now.require_data().schema.classes:
        shortfall = tr("{share} of training rows stay wrong.").format(share=percent(1 - score.accuracy, 0))
    else:
        shortfall = tr("The training RMSE stays at {rmse}.").format(rmse=show(score.rmse, 2))
    return f"{cause} {shortfall}"
