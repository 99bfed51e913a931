"""Each example does what its description promises."""

from dataclasses import replace

import numpy as np
import pytest

from nnplayground import api
from nnplayground.editing import edits
from nnplayground.engine.inference import predict, trace
from nnplayground.project.examples import EXAMPLES
from tests.benchmarks import accuracy


def scores(name, **changes):
    return api.load(name).change(**changes).reset().train().scores()


@pytest.mark.parametrize(
    ("name", "links", "parameters"),
    [
        ("net-1", 2570, 2570),
        ("net-2", 3214, 3214),
        ("net-3", 1226, 1226),
        ("net-4", 2266, 1132),
        ("net-5", 5194, 1060),
        ("zip-code", 3214, 3214),
        ("29-parameters", 29, 29),
    ],
)
def test_published_counts(name, links, parameters):
    info = api.load(name).info()
    assert (info["links"], info["parameters"]) == (links, parameters)


def test_the_and_gate_has_its_textbook_weights():
    start = api.load("and-gate").checkpoint
    assert trace(start.network, start.data.inputs("train")).z[1].ravel().tolist() == [-30, -10, -10, 10]


@pytest.mark.parametrize(
    ("name", "figure", "least"),
    [
        ("and-gate", "train_accuracy", 1),
        ("xor", "train_accuracy", 1),
        ("perceptron", "test_accuracy", 0.98),
        ("three-neurons", "test_accuracy", 0.96),
        ("29-parameters", "test_accuracy", 0.98),
        ("spiral", "test_accuracy", 0.98),
    ],
)
def test_small_examples_learn(name, figure, least):
    assert scores(name)[figure] >= least


def test_rain_opens_with_chances_between_0_and_1():
    chances = np.asarray(api.load("rain").predict(np.linspace(0, 1, 21)[:, None]))
    assert 0 <= chances.min() < chances.max() <= 1


def test_rain_gets_down_to_its_noise():
    assert scores("rain")["test_rmse"] < 0.06


def test_protein_cross_validates():
    assert api.load("protein").cross_validate(5).mean >= 0.84


def test_overfitting_shows_and_both_remedies_help():
    model = api.load("overfitting").train()
    losses = [point.scores["validation"].loss for point in model.checkpoint.curve.points]
    assert min(losses) < losses[0] / 2 and losses[-1] > 3 * min(losses)
    overfitted = model.scores()
    assert overfitted["train_accuracy"] > 0.97
    for remedy in ({"weight_decay": 0.03}, {"patience": 30}):
        assert scores("overfitting", **remedy)["test_accuracy"] > overfitted["test_accuracy"] + 0.02


def test_a_deep_logistic_stack_learns_only_with_its_residuals():
    model = api.load("residuals")
    now = model.checkpoint
    assert min(run["test_accuracy"] for run in model.train_runs(5)) > 0.95
    model.checkpoint = edits.fresh(replace(now.network.architecture, skips=()), now.settings, now.data)
    assert min(run["train_loss"] for run in model.train_runs(5)) > np.log(2) - 0.01


def test_vanishing_gradients_stall_until_relu():
    assert scores("vanishing-gradients")["train_loss"] == pytest.approx(np.log(2), abs=0.005)
    assert scores("vanishing-gradients", activation="relu")["test_accuracy"] > 0.95


@pytest.mark.parametrize(("name", "least", "most"), [("perceptron", 0.68, 0.78), ("three-neurons", 0.9, 1)])
def test_points_that_no_line_separates(shared_data, name, least, most):
    found = api.load(name).use_data(shared_data / accuracy.POINTS).reset().train().scores()
    assert least <= found["train_accuracy"] <= most and least <= found["test_accuracy"] <= most


def test_zip_code_reads_postcodes(shared_data):
    model = accuracy.on_usps("zip-code", shared_data)
    assert model.reset().train().scores()["test_accuracy"] > 0.9


@pytest.mark.parametrize("name", [name for name, example in EXAMPLES.items() if example.ships_trained])
def test_shipped_networks_were_made_by_their_recipes(name):
    shipped, recipe = EXAMPLES[name].open().current, EXAMPLES[name].recipe()
    assert (shipped.network.architecture, shipped.settings) == (recipe.network.architecture, recipe.settings)
    assert shipped.progress.epoch == recipe.settings.epochs
    if shipped.schema.input.text:
        assert (
            shipped.curve.points[-1].scores["test"].loss < 0.8 * shipped.curve.points[0].scores["test"].loss
        )
    elif shipped.data.schema.classes:
        answers = shipped.schema.output.winners(predict(shipped.network, shipped.data.inputs("test")))[:, 0]
        least = 0.97 if name in ("small-convolution", "peptides") else 0.98
        assert np.mean(answers == shipped.data.answers("test")[:, 0]) > least


@pytest.mark.parametrize(
    ("name", "least"), [("draw", 0.975), ("convolution", 0.99), ("small-convolution", 0.97)]
)
def test_shipped_networks_read_strangers_strokes(shared_data, name, least):
    assert accuracy.on_strokes(api.load(name), shared_data) >= least


def test_training_the_shipped_draw_further_keeps_it_good():
    model = api.load("draw")
    before = model.scores()["test_accuracy"]
    assert model.train(1).scores()["test_accuracy"] > before - 0.003
