import numpy as np
import pytest
from sklearn import metrics

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.data.dataset import Dataset
from nnplayground.data.specs import Feature, Schema, Table
from nnplayground.data.specs.outputs import classes_or_values
from nnplayground.editing import edits
from nnplayground.engine.architecture import Architecture
from nnplayground.explain.evaluation.importance import MOST_ROWS, permutation_importance, shuffles


def importance_of(model):
    now = model.checkpoint
    return finish(permutation_importance(now.network, now.data, now.settings.loss))


def table_with_a_category(numbers, classes=(), rows=400):
    rng = np.random.default_rng(1)
    values, colour = rng.normal(size=(rows, numbers)), rng.integers(3, size=rows)
    answers = 100 * values[:, 0] + 300 * (colour == 1)
    features = (*(Feature(f"n{index}") for index in range(numbers)), Feature("colour", ("r", "g", "b")))
    schema = Schema(Table(features, standardise=True), classes_or_values(("y",), classes))
    targets = (answers > 100).astype(float) if classes else answers
    return Dataset("made up", schema, np.hstack([values, np.eye(3)[colour]]), targets)


@pytest.mark.parametrize("classes", [(), ("low", "high")])
@pytest.mark.parametrize(("numbers", "skip"), [(2, False), (30, False), (30, True)])
def test_it_matches_shuffling_the_users_own_table(numbers, skip, classes):
    dataset = table_with_a_category(numbers, classes)
    model = api.build(dataset, hidden=[5, 4], learning_rate=0.03, patience=30)
    if skip:
        plan = model.checkpoint.network.architecture
        skipping = Architecture.of(plan.layers, [(plan.layers[0].id, plan.layers[2].id)])
        model.checkpoint = edits.with_architecture(model.checkpoint, skipping)
    found = importance_of(model.train(15))
    rows = model.checkpoint.data.rows["validation"]
    table, answers = dataset.inputs[rows], dataset.targets[rows, 0]

    def error(table):
        outputs = model.probabilities(table)
        if classes:
            return 1 - metrics.accuracy_score(answers, outputs.argmax(axis=1))
        return metrics.root_mean_squared_error(answers, outputs[:, 0])

    assert (found.part, found.rows) == ("validation", len(rows))
    for feature, span in enumerate(dataset.schema.input.spans):
        for repeat, order in enumerate(shuffles(len(rows))):
            shuffled = table.copy()
            shuffled[:, span] = table[order][:, span]
            assert found.score[feature, repeat] == pytest.approx(error(shuffled) - error(table), abs=1e-3)
    assert set(np.argsort(-found.loss.mean(axis=1))[:2]) == {0, numbers}


def test_without_validation_rows_it_takes_some_training_rows_and_never_the_test_set():
    model = api.build(table_with_a_category(2, rows=3000))
    found = importance_of(model)
    assert (found.part, found.rows) == ("train", MOST_ROWS)
