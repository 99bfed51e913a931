"""Checks that look inside the network."""

import numpy as np

from nnplayground.engine.losses import LOSSES
from nnplayground.explain.diagnosis import fixes
from nnplayground.explain.diagnosis.signals import Finding, Signals
from nnplayground.explain.numbers import percent, show
from nnplayground.explain.selection import Spot

FIRST_STEPS = 20  # until then a network counts as untrained
SETTLING_STEPS = 100
POOR = 0.3  # unexplained share above which a weakness is worth a word
SENSIBLE_START = "Restart from random weights", fixes.then_reset(fixes.settings(start="default"))


def _name(signals: Signals, layer: int) -> str:
    return "the output" if layer == signals.network.architecture.output else f"hidden layer {layer}"


def blocked_gradient(signals: Signals) -> Finding | None:
    network = signals.network
    steps = [index for index, layer in enumerate(network.layers) if layer.activation == "step"]
    if not steps or network.is_perceptron:
        return None
    text = f"A step has slope 0, so learning stops at {_name(signals, steps[-1])}."
    return Finding(text, "Use logistic", fixes.activation("logistic", steps), Spot(steps[-1]))


def unsuitable_loss(signals: Signals) -> Finding | None:
    network, targets, outputs = signals.network, signals.targets, signals.outputs
    output, loss = network.architecture.output, LOSSES[signals.now.settings.loss]
    activation = network.activation(output)
    restart = fixes.then_reset(fixes.usual_output)  # the huge gradients near 0 and 1 leave nothing to keep
    if not signals.now.require_data().schema.classes:
        low, high = activation.bounds
        beyond = float(np.mean((targets < low) | (targets > high)))
        if loss.needs_probabilities:
            span = f"{show(targets.min(), 2)} to {show(targets.max(), 2)}"
            text = f"Cross-entropy needs classes, not numbers from {span}."
            return Finding(text, "Restart with squared error", restart, Spot(output))
        if beyond > 0.05:
            text = f"A {activation.title} output cannot reach {percent(beyond, 0)} of the targets."
            return Finding(text, "Use a linear output", fixes.usual_output, Spot(output))
    elif loss.needs_probabilities and not activation.gives_probabilities:
        span = f"{show(outputs.min(), 2)} to {show(outputs.max(), 2)}"
        text = f"Cross-entropy needs chances; {activation.title} gives {span}."
        label = "Restart with softmax" if network.output_count > 1 else "Restart with logistic"
        return Finding(text, label, restart, Spot(output))
    elif loss.name == "squared-error" and activation.name in ("logistic", "softmax"):
        stuck = float(np.mean(np.abs(outputs - targets).max(axis=1) > 0.999))
        if stuck > 0.2 and signals.steps >= SETTLING_STEPS:
            text = f"{percent(stuck, 0)} of rows are so wrong that squared error has no slope."
            return Finding(text, "Use cross-entropy", fixes.settings(loss="cross-entropy"), Spot(output))
    return None


def identical_neurons(signals: Signals) -> Finding | None:
    if signals.now.progress.step < FIRST_STEPS:
        return None
    for layer in signals.hidden:
        places, z = signals.working(layer)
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
            text = f"The {len(places)} neurons of {_name(signals, layer)} do the work of {distinct}."
            fresh = "Redraw the copies", fixes.fresh_neurons(layer, copies)
            return Finding(text, *(SENSIBLE_START if from_equal_start else fresh), Spot(layer))
    return None


def dead_relus(signals: Signals) -> Finding | None:
    if signals.now.progress.step < FIRST_STEPS or signals.unexplained < POOR / 3:
        return None
    for layer in signals.hidden:
        if signals.network.layers[layer].activation == "relu":
            places, z = signals.working(layer)
            dead = [place for place, top in zip(places, z.max(axis=0), strict=True) if top <= 0]
            if dead and 2 * len(dead) >= len(places):
                text = f"{len(dead)} of {len(places)} in {_name(signals, layer)} never fire."
                fix = fixes.both(fixes.fresh_neurons(layer, dead), fixes.activation("leaky-relu", [layer]))
                return Finding(text, "Revive as leaky ReLU", fix, Spot(layer, dead[0]))
    return None


def saturated_units(signals: Signals) -> Finding | None:
    if signals.steps < SETTLING_STEPS or signals.unexplained < POOR:
        return None
    shares, factors = {}, {}
    for layer in signals.hidden:
        edge = signals.network.activation(layer).saturates_beyond
        places, z = signals.working(layer)
        # A few neurons saturate by themselves when too much is asked of them, and that is underfitting.
        telling = len(places) >= (1 if signals.now.settings.start == "huge" else 4)
        if edge and telling and (share := float(np.mean(np.abs(z) > edge))) > 0.8:
            shares[layer], factors[layer] = share, edge / 2 / float(np.median(np.abs(z)))
    if not shares:
        return None
    worst = max(shares, key=lambda layer: shares[layer])
    text = f"{percent(shares[worst], 0)} of the sums in {_name(signals, worst)} land where g is flat."
    return Finding(text, "Shrink the weights", fixes.shrunk(factors), Spot(worst))


def vanishing_gradients(signals: Signals) -> Finding | None:
    hidden, sizes, layers = signals.hidden, signals.error_sizes, signals.network.layers
    if len(hidden) < 2 or signals.steps < SETTLING_STEPS or signals.unexplained < 0.8:
        return None
    first = hidden[0]
    # A gradient of exactly 0 is blocked, not faded; other checks say by what.
    if not 0 < 200 * sizes[first] < sizes[-1] or layers[first].frozen:
        return None
    ratio = float(f"{sizes[-1] / sizes[first]:.2g}")
    times = f"{ratio:,.0f}" if ratio < 1e9 else show(ratio)
    text = f"The error is {times} times weaker in {_name(signals, first)}."
    flat = [layer for layer in hidden if signals.network.activation(layer).saturates_beyond]
    if not flat or signals.now.settings.start != "default":
        return Finding(text, *SENSIBLE_START, Spot(first))
    return Finding(text, "Restart with ReLU", fixes.then_reset(fixes.activation("relu", flat)), Spot(first))
