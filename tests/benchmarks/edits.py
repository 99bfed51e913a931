"""Every kind of edit on every trained example: python -m tests.benchmarks.edits [EXAMPLE…]

Each row gives the test score before the edit, straight after it, an epoch later, and an epoch after a Reset
of the edited network, with the edit's processor time. It fails if an edit ends up behind Reset.
"""

import sys
import time
from dataclasses import replace

import numpy as np

from nnplayground.engine.activations import HIDDEN_ACTIVATIONS
from nnplayground.engine.editing import architecture_edits as change
from nnplayground.engine.layers import HIDDEN_KINDS, convolution, dense
from nnplayground.engine.trainer import DivergedError
from nnplayground.errors import PlaygroundError
from nnplayground.jobs import finish
from nnplayground.project import edits
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.run import Run, measure
from nnplayground.ui.diagram.drops import new_layer


def trained(name):
    example = EXAMPLES[name]
    start = example.open().current
    return start if example.ships_trained else train(start, start.settings.epochs)


def train(now, epochs=1):
    return finish(Run(now, curves=False).until(now.progress.epoch + epochs))


def score(now):
    """Higher is better: accuracy in percent, or for regression the percentage of guessing's RMSE saved."""
    part = now.data.held_out_part
    result = finish(measure(now.network, now.data, now.settings.loss, [part]))[part]
    guessing = now.data.baseline(part) or 1  # on a single row, guessing is exact
    return 100 * (result.accuracy if now.data.schema.classes else 1 - result.rmse / guessing)


def an_epoch_later(now):
    try:
        return score(train(now))
    except DivergedError:
        return -np.inf


def changed(plan, index, **fields):
    return change.replace_layer(plan, index, replace(plan.layers[index], **fields))


def everywhere(plan, activation):
    for index in range(1, plan.output):
        plan = plan if plan.layers[index].pools else changed(plan, index, activation=activation)
    return plan


def proposals(plan):
    """(title, function, its arguments after the architecture, its keywords)"""
    for name in HIDDEN_ACTIVATIONS:
        yield f"{name} everywhere", everywhere, (name,), {}
    for name in ("linear", "logistic", "tanh", "softmax"):
        yield f"{name} output", changed, (plan.output,), {"activation": name}
    for index, layer in enumerate(plan.layers[1:-1], 1):
        yield f"{index}: remove", change.remove_layer, (index,), {}
        yield f"{index}: move right", change.move_layer, (index, index + 1), {}
        yield f"{index}: skip it", change.add_skip, (index - 1, index + 1), {}
        for name in ("kernel", "stride", "padding") if layer.uses_window else ():
            for step in (-2, -1, 1, 2) if name == "kernel" else (-1, 1):
                value = getattr(layer, name) + step
                yield f"{index}: {name} {value}", changed, (index,), {name: value}
        if layer.pools:
            continue
        for size in sorted({1, layer.size // 2, layer.size - 1, layer.size + 1, 2 * layer.size}):
            yield f"{index}: resize to {size}", change.resize_layer, (index, size), {}
        yield f"{index}: move a neuron", change.move_neuron, (index, layer.neurons[0], index + 1), {}
        yield f"{index}: switch a neuron off", change.switch_neuron, (index, layer.neurons[0]), {}
        yield f"{index}: no biases", changed, (index,), {"biases": False}
        yield f"{index}: freeze", changed, (index,), {"frozen": True}
        if layer.spec.shares_weights:
            yield f"{index}: other biases", changed, (index,), {"bias_per_unit": not layer.bias_per_unit}
    for gap in range(1, plan.output + 1):
        for kind in HIDDEN_KINDS:
            yield (
                f"{gap}: insert {kind.name}",
                change.insert_layer,
                (gap, new_layer(plan, gap, kind.name)),
                {},
            )
        if plan.layers[gap].padding:
            layer = convolution(plan.shapes[gap - 1].channels, "logistic")
            yield f"{gap}: insert logistic convolution", change.insert_layer, (gap, layer), {}
    for name in ("tanh", "logistic") if plan.layers[0].side > 1 else ():
        yield f"1: insert 256 {name}", change.insert_layer, (1, dense(256, name)), {}


def possible_edits(now):
    """Each distinct architecture that the window would accept, with its title."""
    plan = now.network.architecture
    seen = {plan}
    for title, function, arguments, keywords in proposals(plan):
        try:
            architecture = function(plan, *arguments, **keywords)
            edits.check_ends(now, architecture)
        except PlaygroundError:
            continue
        if architecture not in seen:
            seen.add(architecture)
            yield title, architecture


def noise(now, percent):
    """Two standard errors of the difference between two such scores. Within this, neither is ahead."""
    share = np.clip(percent / 100, 0.01, 0.99)
    return 200 * np.sqrt(2 * share * (1 - share) / len(now.data.rows[now.data.held_out_part]))


def sweep(name, now):
    """Prints a row per edit, and returns how many there were and which fell behind Reset."""
    before, count, behind = score(now), 0, []
    for title, architecture in possible_edits(now):
        began = time.process_time()
        after = edits.with_architecture(now, architecture)
        seconds = time.process_time() - began
        later, reset = an_epoch_later(after), an_epoch_later(edits.reset(after))
        count += 1
        verdict = "" if later >= reset else "level" if later >= reset - noise(now, reset) else "BEHIND RESET"
        figures = "".join(f"{each:8.1f}" for each in (before, score(after), later, reset))
        print(f"{name:20}{title:32}{figures}{seconds:8.3f}  {verdict}", flush=True)
        if verdict == "BEHIND RESET":
            behind.append(f"{name}, {title}")
    return count, behind


def main(names):
    print(f"{'':52}  before at once   later   reset seconds")
    results = [sweep(name, trained(name)) for name in names or EXAMPLES if not EXAMPLES[name].collects]
    behind = [title for _, titles in results for title in titles]
    print(f"{sum(count for count, _ in results)} edits, {len(behind)} behind Reset", *behind, sep="\n")
    return bool(behind)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
