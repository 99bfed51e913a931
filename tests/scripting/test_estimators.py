import doctest
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from nnplayground import api
from nnplayground.estimators import Classifier, Regressor

X, Y = load_iris(return_X_y=True)


@pytest.mark.parametrize("kind", [Classifier, Regressor])
def test_scikit_learns_own_checks_pass(kind):
    estimator = kind([16], epochs=10, learning_rate=0.05)
    assert len(check_estimator(estimator, on_skip=None)) > 50
    check_dataframe_column_names_consistency(kind.__name__, estimator)


def test_the_manuals_example_runs_as_printed():
    manual = Path(__file__).parents[2] / "docs" / "reference" / "scikit-learn.md"
    assert doctest.testfile(str(manual), module_relative=False, encoding="utf-8") == (0, 6)


def test_a_search_over_a_pipeline_is_the_same_with_several_jobs():
    pipeline = make_pipeline(StandardScaler(), Classifier(epochs=10))
    grid = {"classifier__hidden": [[], [api.layer("dense", 8), "layer-norm"]]}
    alone = GridSearchCV(pipeline, grid, cv=2).fit(X, Y)
    with parallel_config("threading"):  # processes would take seconds to start; pickling stands for them
        shared = GridSearchCV(pickle.loads(pickle.dumps(pipeline)), grid, cv=2, n_jobs=2).fit(X, Y)
    np.testing.assert_array_equal(*(each.cv_results_["mean_test_score"] for each in (alone, shared)))
    assert alone.best_score_ > 0.8


@pytest.mark.parametrize("activation", ["relu", "leaky-relu", "gelu"])
def test_it_answers_as_its_model_does_also_once_that_is_changed(activation, tmp_path):
    fitted, gaps = (
        Classifier([8], activation, epochs=5).fit(X * 100 + 5000, Y),
        np.where(X > 7, np.nan, X * 100 + 5000),
    )
    fitted.model_.save(tmp_path / "iris.nnp")
    assert fitted.model_.info()["train_rows"] == 150 and fitted.model_.history["epoch"][-1] == 5
    for rows in gaps, gaps[:100], gaps[:100].astype(np.float32):
        np.testing.assert_allclose(
            fitted.predict_proba(rows), api.load(tmp_path / "iris.nnp").probabilities(rows), atol=1e-4
        )
    fitted.model_.biases[-1] = [0, 0, 1000]
    assert set(fitted.predict(gaps[:100])) == {2} == set(api.load(fitted).predict(gaps[:100]))


def test_weights_give_the_weighted_mean_and_the_weighted_shares():
    rows, answers, exact = (
        np.zeros((40, 3)),
        np.arange(40) < 10,
        {"hidden": [], "batch_size": 0, "epochs": 200},
    )
    for weight in 9, 9.5, 9000:
        weights, share = np.where(answers, weight, 1), weight / (weight + 3)
        mean = Regressor(**exact, learning_rate=0.1).fit(rows, answers * 1.0, weights).predict(rows[:1])
        assert mean == pytest.approx([share], abs=0.01)
    for class_weight, share in ("balanced", 0.5), ({True: 0.75, False: 1}, 0.2):
        fitted = Classifier(**exact, learning_rate=0.1, class_weight=class_weight).fit(rows, answers)
        assert fitted.predict_proba(rows)[0, 1] == pytest.approx(share, abs=0.01)


def test_a_frame_may_hold_categories_even_some_that_a_fold_never_saw():
    frame = pd.DataFrame({"width": X[:, 1], "colour": np.array(["red", "blue", "white"])[Y]})
    frame.loc[0, "colour"] = "green"
    assert cross_val_score(Classifier(epochs=10), frame, Y, cv=2).min() > 0.95


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (Classifier(activation="swish"), "no activation called"),
        (Classifier(epochs=2.5), "whole number"),
        (Regressor(optimizer="sgd", learning_rate=100), "learning rate 100 is too high"),
    ],
)
def test_a_wrong_parameter_is_a_value_error_with_its_cause(estimator, cause):
    with pytest.raises(ValueError, match=cause):
        estimator.fit(X, Y)


def test_a_code_for_a_missing_value_is_one_in_new_arrays_too():
    coded = np.where(X > 7, -999, X)
    fitted = Classifier([4], epochs=2, missing=-999).fit(coded, Y)
    for answer in fitted.predict_proba, fitted.model_.probabilities:
        np.testing.assert_allclose(answer(coded), answer(np.where(X > 7, np.nan, X)), atol=1e-6)
    assert coded.min() == -999
