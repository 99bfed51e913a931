"""Targets are a matrix: each column is scaled on its own, and scores are in the data's units."""

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.metrics import mean_squared_error

from nnplayground import api
from nnplayground.data.dataset import Dataset
from nnplayground.data.specs import DRAWING, Feature, Reconstruction, Schema, Table, Values

INPUTS = np.random.default_rng(0).uniform(-1, 1, (120, 3))
TARGETS = INPUTS @ [[300, 0], [-100, 0.02], [0, 0.01]] + [5000, -1]
SCHEMA = Schema(Table(tuple(map(Feature, "abc")), standardise=True), Values(("rent", "share")))


@pytest.fixture
def model():
    return api.build(Dataset("two", SCHEMA, INPUTS, TARGETS), hidden=[], learning_rate=0.05)


def test_targets_of_very_different_sizes_are_both_learned(model):
    assert model.checkpoint.output_names == ("rent", "share")
    errors = np.array(model.train(60).predict(INPUTS)) - TARGETS
    assert (np.abs(errors).max(axis=0) < 0.01 * TARGETS.std(axis=0)).all()


def test_the_rmse_and_its_baseline_are_scikit_learns(model):
    data, scores = model.checkpoint.data, model.scores()
    train, test = data.rows["train"], data.rows["test"]
    squared = mean_squared_error(TARGETS[test], model.probabilities(INPUTS[test]))
    assert scores["test_rmse"] == pytest.approx(squared**0.5, rel=1e-5)
    guesses = DummyRegressor().fit(INPUTS[train], TARGETS[train]).predict(INPUTS[test])
    assert data.baseline("test") == pytest.approx(mean_squared_error(TARGETS[test], guesses) ** 0.5)


def test_they_are_saved(model, tmp_path):
    model.save(tmp_path / "two.nnp")
    loaded = api.load(tmp_path / "two.nnp")
    assert loaded.checkpoint.data.schema == SCHEMA
    np.testing.assert_array_equal(loaded.checkpoint.data.dataset.targets, TARGETS)
    np.testing.assert_array_equal(loaded.probabilities(INPUTS), model.probabilities(INPUTS))


def test_images_can_be_their_own_targets(tmp_path):
    rng = np.random.default_rng(1)
    images = np.tanh(rng.normal(size=(80, 2)) @ rng.normal(0, 0.3, (2, 256))).astype(np.float32)
    schema = Schema(DRAWING, Reconstruction(DRAWING.column_names))
    model = api.build(Dataset("own", schema, images, images), hidden=[16], learning_rate=0.01).train(40)
    model.save(tmp_path / "own.nnp")
    assert api.load(tmp_path / "own.nnp").scores()["test_rmse"] < 0.4 * model.checkpoint.data.baseline("test")
