from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.painting import blank_points
from nnplayground.data.prepared import PreparedData
from nnplayground.data.text.corpus import corpus_of
from nnplayground.data.text.datasets import text_dataset
from nnplayground.editing import edits
from nnplayground.editing.adapt_to_data import input_layer
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import predict
from nnplayground.engine.layers import dense, embedding
from nnplayground.engine.settings import Settings
from nnplayground.engine.trainer import DivergedError
from nnplayground.explain.diagnosis.notes import CHECKS, diagnose
from nnplayground.explain.diagnosis.signals import measure_signals
from nnplayground.explain.inside.selection import Spot
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.run import Run
from tests.projects import lopsided


def start(data, *hidden, output="logistic", **settings):
    data = PreparedData(load_builtin(data) if isinstance(data, str) else data)
    architecture = Architecture.of([input_layer(data), *hidden, dense(1, output)])
    now = edits.fresh(architecture, Settings(**{"learning_rate": 0.01, "batch_size": 20, **settings}), data)
    now.network.parameters.setflags(write=True)  # for spoiling; nothing shares them yet
    return now


def trained(now, epochs, keep=None):
    run = Run(now, keep)
    try:
        return finish(run.until(now.progress.epoch + epochs))
    except DivergedError:
        return run.checkpoint()


def notes(now):
    return {note.check.name: note.finding for note in finish(diagnose(now))}


def error(now, part="train"):
    """Squared error, whatever loss the run uses."""
    return np.square(predict(now.network, now.data.inputs(part)) - now.data.targets(part, 1)).mean()


def with_dead_layer():
    now = start("circles", dense(8, "relu"), optimizer="sgd", learning_rate=0.1)
    now.network.biases(1)[1:] = -20
    return now


def with_twins():
    now = start("circles", dense(6))
    for connection, axis in zip(now.network.architecture.connections, (0, 1), strict=True):
        weights = now.network.weights(connection)
        weights[...] = weights.take([0], axis)
    return now


def confidently_wrong():
    now = start("blobs", loss="squared-error", optimizer="sgd", learning_rate=0.1)
    now.network.biases(1)[...] = 14
    return now


def on_places(count, width, window, **settings):
    lines = load_builtin("places-en").windows.corpus.text().splitlines(keepends=True)[::9][:count]
    data = PreparedData(text_dataset("places", corpus_of("".join(lines), "lines"), window, False))
    plan = [input_layer(data), embedding(width), dense(len(data.schema.classes), "softmax")]
    return edits.fresh(Architecture.of(plan), Settings(learning_rate=0.03, **settings), data)


SGD = {"optimizer": "sgd", "learning_rate": 0.1}
VALUES = {"output": "linear", "loss": "squared-error"}
# The check, a way to provoke it, and the epochs that takes.
CASES = {
    "hidden steps": ("step-units", lambda: start("circles", dense(8, "step")), 60),
    "step output": ("step-units", lambda: start("circles", dense(8), output="step"), 30),
    "runaway": (
        "divergence",
        lambda: start("plane", dense(8), **VALUES, optimizer="sgd", learning_rate=10),
        30,
    ),
    "decay": (
        "divergence",
        lambda: start("circles", dense(8), optimizer="sgd", learning_rate=0.3, weight_decay=10),
        100,
    ),
    "entropy of numbers": ("unsuitable-loss", lambda: start("plane", dense(8), output="linear"), 30),
    "entropy of no chances": ("unsuitable-loss", lambda: start("circles", dense(8), output="linear"), 30),
    "bounded output": ("unsuitable-loss", lambda: start("plane", dense(8), loss="squared-error"), 30),
    "confidently wrong": ("unsuitable-loss", confidently_wrong, 30),
    "Adam at 10": ("rate-too-high", lambda: start("circles", dense(8), learning_rate=10), 100),
    "descent at 10": (
        "rate-too-high",
        lambda: start("circles", dense(8), dense(8), optimizer="sgd", learning_rate=10),
        60,
    ),
    "zero start": ("identical-neurons", lambda: start("circles", dense(8), start="zero"), 40),
    "equal start": ("identical-neurons", lambda: start("circles", dense(8), start="equal", **SGD), 60),
    "twins": ("identical-neurons", with_twins, 40),
    "dead": ("dead-relus", with_dead_layer, 40),
    "huge start": (
        "saturated-units",
        lambda: start("spiral", dense(16), dense(16), start="huge", learning_rate=0.005),
        150,
    ),
    "deep logistic": ("vanishing-gradients", EXAMPLES["vanishing-gradients"].recipe, 60),
    "tiny start": (
        "vanishing-gradients",
        lambda: start("circles", dense(8), dense(8), start="tiny", **SGD),
        60,
    ),
    "crawl": ("rate-too-low", lambda: start("circles", dense(8), learning_rate=1e-5), 100),
    "linear layers": ("only-linear", lambda: start("circles", dense(8, "linear"), dense(8, "linear")), 40),
    "no hidden layer": ("only-linear", lambda: start("circles"), 60),
    "lone step on XOR": ("only-linear", lambda: start("xor", output="step", **SGD), 600),
    "one in twenty": ("rare-class", lambda: start(lopsided(570, 30), dense(4)), 20),
    "noise by heart": ("overfitting", EXAMPLES["overfitting"].recipe, 600),
    "one neuron": ("underfitting", lambda: start("circles", dense(1)), 250),
    "heavy decay": ("strong-penalty", lambda: start("circles", dense(8), weight_decay=0.3), 150),
    "heavy decay in a deep network": (
        "strong-penalty",
        lambda: edits.with_settings(EXAMPLES["overfitting"].recipe(), weight_decay=0.3),
        600,
    ),
    "twelve names": ("copying", lambda: on_places(12, 16, 8), 80),
    "one number a letter": ("below-counting", lambda: on_places(100, 1, 1, batch_size=16), 32),
    "heavy L1": ("strong-penalty", lambda: start("circles", dense(8), dense(8), l1=0.1), 60),
}


@cache
def provoked(case):
    _, make, epochs = CASES[case]
    return trained(make(), epochs)


def test_every_check_has_a_case():
    assert {name for name, *_ in CASES.values()} == {check.name for check in CHECKS}


@pytest.mark.parametrize("case", CASES)
def test_the_cause_comes_first_with_a_figure_and_a_place(case):
    found = notes(provoked(case))
    assert next(iter(found), None) == CASES[case][0]
    finding = found[CASES[case][0]]
    assert any(letter.isdigit() for letter in finding.text)
    assert "nan" not in finding.text
    assert (finding.spot is None) != (finding.epoch is None)


@pytest.mark.parametrize("case", CASES)
def test_the_fix_beats_training_on_without_it(case):
    name, _, epochs = CASES[case]
    now = provoked(case)
    fixed, unfixed = trained(notes(now)[name].fix(now), epochs), trained(now, epochs)
    part, share = ("test", 0.95) if name == "overfitting" else ("train", 0.7)
    if name == "rare-class":
        found, missed = (each.curve.points[-1].scores[part].balanced_accuracy for each in (fixed, unfixed))
        assert found > missed + 0.1
    elif now.schema.input.text:
        part = "test" if name == "copying" else "train"
        better, worse = (each.curve.points[-1].scores[part].loss for each in (fixed, unfixed))
        assert better < worse - 0.2
    else:
        assert error(fixed, part) < share * error(unfixed, part)
    assert name not in notes(fixed)


@pytest.mark.parametrize(
    "name", ["and-gate", "xor", "perceptron", "three-neurons", "29-parameters", "spiral", "rain", "protein"]
)
def test_healthy_examples_raise_nothing_at_any_point(name):
    recipe, found = EXAMPLES[name].recipe(), {}
    trained(recipe, 2 * recipe.settings.epochs, lambda moment: found.update(notes(moment)))
    assert not found


@pytest.mark.parametrize("name", EXAMPLES)
def test_no_example_raises_anything_as_it_opens(name):
    assert not notes(EXAMPLES[name].open().current)


def test_step_units_are_named_before_any_training_but_a_lone_one_is_fine():
    assert notes(start("xor", dense(2, "step")))["step-units"].spot == Spot(1)
    lone = start("and", output="step", **SGD)
    assert not notes(lone)
    assert not notes(trained(lone, 500))


def test_the_dead_are_counted_and_those_switched_off_are_not():
    now = provoked("dead")
    assert notes(now)["dead-relus"].text.startswith("7 of 8")
    first, hidden, last = now.network.layers
    architecture = Architecture((first, replace(hidden, off=hidden.neurons[1:]), last))
    assert "dead-relus" not in notes(replace(now, network=replace(now.network, architecture=architecture)))


def test_the_test_set_steers_nothing():
    recipe = EXAMPLES["overfitting"].recipe()
    unwatched = replace(recipe, data=replace(recipe.data, split=replace(recipe.data.split, validation=0)))
    now = trained(unwatched, 600)
    test_losses = [point.scores["test"].loss for point in now.curve.points]
    assert test_losses[-1] > 1.5 * min(test_losses)
    assert not notes(now)


def test_the_error_sizes_are_those_of_the_chain_rule():
    now = start("circles", dense(3))
    signals = finish(measure_signals(now))
    into_hidden, into_output = map(now.network.weights, now.network.architecture.connections)
    hidden = np.tanh(now.data.inputs("train") @ into_hidden.T)
    at_output = 1 / (1 + np.exp(-hidden @ into_output.T)) - now.data.targets("train", 1)
    at_hidden = at_output @ into_output * (1 - hidden**2)
    expected = [np.sqrt(np.mean(each**2)) for each in (at_hidden, at_output)]
    assert signals.error_sizes[1:] == pytest.approx(expected, rel=1e-4)


def test_without_rows_there_is_nothing_to_say():
    now = start("circles", dense(3, "step"))
    assert not notes(replace(now, data=None))
    assert not notes(replace(now, data=PreparedData(blank_points())))


def test_several_numbers_get_a_linear_output_and_not_a_softmax():
    rows = np.random.default_rng(0).normal(size=(40, 2))
    now = api.build(api.table(rows, 3 * rows), hidden=[3]).checkpoint
    *rest, last = now.network.layers
    bounded = edits.fresh(Architecture.of([*rest, replace(last, activation="tanh")]), now.settings, now.data)
    fixed = notes(bounded)["unsuitable-loss"].fix(bounded)
    assert fixed.network.layers[-1].activation == "linear"
    assert "unsuitable-loss" not in notes(fixed)


def test_cross_entropy_suits_an_exercise_whose_targets_are_chances():
    now = edits.with_settings(EXAMPLES["by-hand"].open().current, loss="cross-entropy")
    assert "unsuitable-loss" not in notes(now)


def held(now, layer, **flags):
    plan = now.network.architecture
    layers = [replace(each, **flags) if at == layer else each for at, each in enumerate(plan.layers)]
    return replace(now, network=replace(now.network, architecture=replace(plan, layers=tuple(layers))))


def with_huge_weights():
    now = start("circles", dense(8, "tanh"), learning_rate=0.001)
    now.network.parameters[...] *= 100
    now.network.biases(1)[...] = 0.35
    return now


def with_steps():
    return start("circles", dense(8, "step"))


@pytest.mark.parametrize("make", [with_dead_layer, with_twins, with_huge_weights, with_steps])
@pytest.mark.parametrize("flag", ["frozen", "fixed_biases"])
def test_no_fix_moves_what_the_user_holds(make, flag):
    now = make()
    now.network.biases(1)[...] += 0.25
    now = trained(held(now, 1, **{flag: True}), 30)
    found = notes(now)
    assert found or flag == "frozen"
    for finding in found.values():
        after = finding.fix(now)
        if after.progress.step:  # a restart says what it does
            np.testing.assert_array_equal(after.network.biases(1), now.network.biases(1))
            assert flag != "frozen" or after.network.layers[1] == now.network.layers[1]


@pytest.mark.parametrize(("frozen", "sizes"), [(1, [2, 1, 8, 1]), (3, [2, 8, 1, 1]), (2, [2, 1, 1, 8, 1])])
def test_neurons_are_added_only_where_they_can_learn(frozen, sizes):
    now = held(start("circles", dense(1), dense(1), batch_size=4), frozen, frozen=True)
    now = trained(now, 80)
    assert [layer.size for layer in notes(now)["underfitting"].fix(now).network.layers] == sizes
