import numpy as np
import pytest
from sklearn import metrics

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.data.specs import Feature, Schema, Table, Values
from nnplayground.explain.evaluation.mistakes import review, row_in_words


def reviewed(model, part="test"):
    return finish(review(model.checkpoint.network, model.checkpoint.data, part))


@pytest.mark.parametrize("name", ["protein", "spiral", "29-parameters"])
def test_confusion_precision_and_recall_match_scikit_learn(name):
    model = api.load(name).train(3)
    found, data = reviewed(model), model.checkpoint.data
    labels = list(data.schema.classes)
    said = model.predict(data.dataset.inputs[data.rows["test"]])
    actual = [labels[int(index)] for index in data.answers("test")[:, 0]]
    assert (found.confusion == metrics.confusion_matrix(actual, said, labels=labels)).all()
    precision, recall, *_ = metrics.precision_recall_fscore_support(
        actual, said, labels=labels, zero_division=np.nan
    )
    np.testing.assert_allclose(found.precision, precision)
    np.testing.assert_allclose(found.recall, recall)


def test_a_cell_lists_its_own_rows_worst_first():
    model = api.load("protein").train(3)
    found, dataset = reviewed(model, "train"), model.checkpoint.data.dataset
    for cell in map(tuple, np.argwhere(found.confusion)):
        rows = found.rows[found.places(cell)]
        chances = model.probabilities(dataset.inputs[rows])
        assert len(rows) == found.confusion[cell]
        assert (dataset.targets[rows, 0] == cell[0]).all()
        assert (chances.argmax(axis=1) == cell[1]).all()
        rising = np.diff(chances[:, cell[1]]) * (1 if cell[0] == cell[1] else -1)
        assert (rising > -1e-6).all()
    assert len(found.places()) == found.confusion.sum() - found.confusion.trace()


def test_regression_is_reviewed_in_the_users_units():
    rows = np.random.default_rng(0).normal(size=(200, 3))
    model = api.build(api.table(rows, 5000 + 300 * rows[:, 0])).train(5)
    found = reviewed(model)
    np.testing.assert_allclose(found.predicted, model.predict(rows[found.rows]), rtol=1e-5)
    assert np.sqrt(np.mean(found.residuals**2)) == pytest.approx(model.scores()["test_rmse"], rel=1e-4)
    assert (np.diff(np.abs(found.residuals)) <= 0).all()


def test_a_row_is_told_by_its_source_features():
    schema = Schema(
        Table((Feature("size"), Feature("colour", ("red", "blue")), Feature("age"))), Values(("y",))
    )
    words = row_in_words(schema, np.array([-1.5, 0, 1, np.nan]), 9)
    assert words == ["size −1.5", "colour blue", "age missing"]
