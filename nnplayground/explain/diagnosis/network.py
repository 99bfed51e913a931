"""Checks that look inside the network."""

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.editing.edits import Edit
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.losses import LOSSES
from nnplayground.explain.diagnosis import fixes
from nnplayground.explain.diagnosis.signals import Finding, Signals
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.notation.numbers import percent, show, whole
from nnplayground.project.recipes import targets_are_chances

FIRST_STEPS = 20  # until then a network counts as untrained
SETTLING_STEPS = 100
POOR = 0.3  # unexplained share above which a weakness is worth a word
CRUSHED = 0.25  # of the usual starting size of weights


def _sensible_start() -> tuple[str, Edit]:
    return tr("Restart from random weights"), fixes.then_reset(fixes.settings(start="default"))


def _name(signals: Signals, layer: int) -> str:
    return signals.network.architecture.layer_name(layer)


def _is_rightly_flattened(signals: Signals) -> bool:
    """Whether a penalty is at work on what seems mere noise, since nearest neighbours do no better."""
    settings = signals.now.settings
    return bool(settings.weight_decay or settings.l1) and signals.attainable >= signals.unexplained


def blocked_gradient(signals: Signals) -> Finding | None:
    network = signals.network
    steps = [index for index, layer in enumerate(network.layers) if layer.activation == "step"]
    if not steps or network.is_perceptron:
        return None
    if all(
        network.layers[each.layer].frozen for each in network.architecture.blocks if each.layer <= steps[-1]
    ):
        return None  # nothing before it is meant to learn
    if steps[-1] == network.architecture.output:
        text = tr("A step has derivative 0, so learning stops at the output.")
    else:
        text = tr("A step has derivative 0, so learning stops at {layer}.").format(
            layer=_name(signals, steps[-1])
        )
    return Finding(text, tr("Use logistic"), fixes.activation("logistic", steps), Spot(steps[-1]))


def unsuitable_loss(signals: Signals) -> Finding | None:
    network, targets, outputs = signals.network, signals.targets, signals.outputs
    output, loss = network.architecture.output, LOSSES[signals.now.settings.loss]
    activation = network.activation(output)
    restart = fixes.then_reset(fixes.usual_output)  # the huge gradients near 0 and 1 leave nothing to keep
    if not signals.now.require_data().schema.classes:
        low, high = activation.bounds
        beyond = float(np.mean((targets < low) | (targets > high)))
        if loss.needs_probabilities and not targets_are_chances(signals.now):
            answers = signals.now.require_data().answers("train")
            text = tr("Cross-entropy needs classes, not numbers from {low} to {high}.")
            text = text.format(low=show(answers.min(), 2), high=show(answers.max(), 2))
            return Finding(text, tr("Restart with squared error"), restart, Spot(output))
        if beyond > 0.05:
            text = tr("A {activation} output cannot reach {share} of the targets.")
            text = text.format(activation=tr(activation.title), share=percent(beyond, 0))
            return Finding(text, tr("Use a linear output"), fixes.usual_output, Spot(output))
    elif loss.needs_probabilities and not activation.gives_probabilities:
        text = tr("Cross-entropy needs chances; {activation} gives {low} to {high}.").format(
            activation=tr(activation.title), low=show(outputs.min(), 2), high=show(outputs.max(), 2)
        )
        label = tr("Restart with softmax") if network.output_count > 1 else tr("Restart with logistic")
        return Finding(text, label, restart, Spot(output))
    elif loss.name == "squared-error" and activation.name in ("logistic", "softmax"):
        stuck = float(np.mean(np.abs(outputs - targets).max(axis=1) > 0.999))
        if stuck > 0.2 and signals.steps >= SETTLING_STEPS:
            text = tr("{share} of rows are so wrong that squared error has no gradient.")
            text = text.format(share=percent(stuck, 0))
            return Finding(text, tr("Use cross-entropy"), fixes.settings(loss="cross-entropy"), Spot(output))
    return None


def strong_penalty(signals: Signals) -> Finding | None:
    network, settings = signals.network, signals.now.settings
    if not (settings.weight_decay or settings.l1) or settings.start in ("zero", "tiny"):
        return None
    if signals.steps < SETTLING_STEPS or signals.unexplained < 0.8 or not signals.hidden:
        return None
    if _is_rightly_flattened(signals):
        return None
    count = network.architecture.weight_count
    usual = initial_network(network.architecture, settings.seed, cut=network.cut)
    share = float(np.abs(network.parameters[:count]).sum() / np.abs(usual.parameters[:count]).sum())
    if not share < CRUSHED:
        return None
    text = tr("The weights have shrunk to {share} of their usual starting size.").format(share=percent(share))
    return Finding(text, tr("Restart without penalties"), fixes.without_penalties, Spot(signals.hidden[0]))


def identical_neurons(signals: Signals) -> Finding | None:
    if signals.now.progress.step < FIRST_STEPS:
        return None
    for layer in signals.learning:
        places, z = signals.switched_on(layer)
        # Neurons that weight decay has merely shrunk to nothing are not twins.
        from_equal_start = signals.now.settings.start in ("zero", "equal")
        if len(places) < 2 or (np.abs(z).max() < 1e-3 and not from_equal_start):
            continue
        prints = np.abs(z).mean(axis=0)
        order = np.argsort(prints, kind="stable")
        alike = np.abs(np.diff(z[:256, order], axis=1)).max(axis=0) <= 1e-4 * prints[order[1:]]
        copies = sorted(places[index] for index in order[1:][alike])
        if 2 * len(copies) >= len(places) and (from_equal_start or signals.unexplained > POOR):
            distinct = len(places) - len(copies)
            text = tr("The {count} neurons of {layer} do the work of {distinct}.")
            text = text.format(count=len(places), layer=_name(signals, layer), distinct=distinct)
            fresh = tr("Redraw the copies"), fixes.reinitialise_neurons(layer, copies)
            return Finding(text, *(_sensible_start() if from_equal_start else fresh), Spot(layer))
    return None


def dead_relus(signals: Signals) -> Finding | None:
    if signals.now.progress.step < FIRST_STEPS or signals.unexplained < POOR / 3:
        return None
    relus = [layer for layer in signals.learning if signals.network.layers[layer].activation == "relu"]
    for layer in relus:
        places, z = signals.switched_on(layer)
        dead = [place for place, top in zip(places, z.max(axis=0), strict=True) if top <= 0]
        if dead and 2 * len(dead) >= len(places):
            text = tr("{dead} of {count} in {layer} never fire.")
            text = text.format(dead=len(dead), count=len(places), layer=_name(signals, layer))
            fix = fixes.both(fixes.reinitialise_neurons(layer, dead), fixes.activation("leaky-relu", relus))
            return Finding(text, tr("Revive as leaky ReLU"), fix, Spot(layer, dead[0]))
    return None


def saturated_units(signals: Signals) -> Finding | None:
    if signals.steps < SETTLING_STEPS or signals.unexplained < POOR:
        return None
    shares, factors = {}, {}
    for layer in signals.learning:
        edge = signals.network.activation(layer).saturates_beyond
        places, z = signals.switched_on(layer)
        # A few neurons saturate by themselves when too much is asked of them, and that is underfitting.
        telling = len(places) >= (1 if signals.now.settings.start == "huge" else 4)
        if edge and telling and (share := float(np.mean(np.abs(z) > edge))) > 0.8:
            shares[layer], factors[layer] = share, edge / 2 / float(np.median(np.abs(z)))
    if not shares:
        return None
    worst = max(shares, key=lambda layer: shares[layer])
    text = tr("{share} of the sums in {layer} land where g is flat.")
    text = text.format(share=percent(shares[worst], 0), layer=_name(signals, worst))
    return Finding(text, tr("Shrink the weights"), fixes.scale_weights(factors), Spot(worst))


def vanishing_gradients(signals: Signals) -> Finding | None:
    hidden, sizes, layers = signals.hidden, signals.error_sizes, signals.network.layers
    if len(hidden) < 2 or signals.steps < SETTLING_STEPS or signals.unexplained < 0.8:
        return None
    first = hidden[0]
    # A gradient of exactly 0 is blocked, not faded; other checks say by what.
    if not 0 < 200 * sizes[first] < sizes[-1] or layers[first].frozen or _is_rightly_flattened(signals):
        return None
    ratio = float(f"{sizes[-1] / sizes[first]:.2g}")
    times = whole(round(ratio)) if ratio < 1e9 else show(ratio)
    text = tr("The error is {times} times weaker in {layer}.")
    text = text.format(times=times, layer=_name(signals, first))
    flat = [layer for layer in hidden if signals.network.activation(layer).saturates_beyond]
    # Logistic layers lose the error from any start; tanh layers only from a bad one.
    is_logistic = any(layers[layer].activation == "logistic" for layer in flat)
    if not flat or (signals.now.settings.start != "default" and not is_logistic):
        return Finding(text, *_sensible_start(), Spot(first))
    fix = fixes.then_reset(fixes.both(fixes.settings(start="default"), fixes.activation("relu", flat)))
    return Finding(text, tr("Restart with ReLU"), fix, Spot(first))
