import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.metrics import root_mean_squared_error

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.editing import edits
from nnplayground.explain.evaluation.comparison import (
    best_value,
    differences,
    folds_with_baseline,
    same_problem,
    same_recipe,
)
from nnplayground.project import recipes
from nnplayground.project.experiments import Spread, fold_data


def test_only_what_differed_is_listed():
    start = api.load("spiral").checkpoint
    faster = edits.with_settings(start, learning_rate=0.5)
    assert differences([start, start]) == {}
    assert differences([start, faster, recipes.restarted(start, [4], "relu")]) == {
        "layers": ["2-16-16-1", "2-16-16-1", "2-4-1"],
        "activation": ["tanh", "tanh", "relu"],
        "learning rate": ["0.01", "0.5", "0.01"],
    }


def test_training_keeps_the_recipe_and_a_setting_keeps_only_the_problem():
    model = api.load("spiral")
    start, trained = model.checkpoint, model.train(1).checkpoint
    changed = edits.with_settings(trained, dropout=0.1)
    assert same_recipe(start, trained)
    assert not same_recipe(start, changed)
    assert same_problem(start, changed)
    assert not same_problem(start, api.load("rain").checkpoint)


def test_the_best_value_is_one_that_never_diverged():
    results = {1: Spread((0.5, 0.7)), 2: Spread((0.8, 0.8)), 3: Spread((0.9,), 1), 4: Spread((), 2)}
    assert best_value(results, "accuracy") == 2
    assert best_value(results, "rmse") == 1
    assert best_value({4: results[4]}, "rmse") is None


def test_the_baseline_is_guessed_fold_by_fold():
    now = api.load("rain").change(epochs=1).checkpoint
    guesses = []
    for data in (fold_data(now, fold, 3) for fold in range(3)):
        dummy = DummyRegressor().fit(data.inputs("train"), data.answers("train")[:, 0])
        guesses.append(
            root_mean_squared_error(data.answers("test")[:, 0], dummy.predict(data.inputs("test")))
        )
    spread, baseline = finish(folds_with_baseline(now, 3))
    assert len(spread.scores) == 3
    assert baseline == pytest.approx(np.mean(guesses))


def test_scaling_is_a_difference():
    start = api.load("protein").checkpoint
    assert differences([start, recipes.with_scaling(start, False)]) == {"scaled input": ["yes", "no"]}
