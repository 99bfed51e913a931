from dataclasses import replace

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.explain.diagnosis.notes import diagnose
from nnplayground.project import recipes

EARLIER = {"hidden": [32], "activation": "tanh", "learning_rate": 0.005, "batch_size": 32, "epochs": 300}
EARLIER |= {"patience": 30, "schedule": "constant"}


def table(rows, answer=lambda x, noise: x[:, 0] + noise, columns=20):
    x = np.random.default_rng(0).normal(size=(rows, columns + 1))
    return api.table(x[:, 1:], answer(x[:, 1:], x[:, 0]))


def complaints(model):
    return [note.check.name for note in finish(diagnose(model.checkpoint))]


def test_it_finds_two_columns_that_matter_among_twenty():
    classes = api.build(table(500, lambda x, _: x[:, 0] * x[:, 1] > 0)).train()
    numbers = api.build(table(500, lambda x, noise: x[:, 0] * x[:, 1] + 0.3 * noise)).train()
    assert classes.scores()["test_accuracy"] > 0.9
    assert numbers.scores()["test_rmse"] < 0.45  # the noise alone gives 0.3, and guessing 1.04
    assert complaints(classes) == complaints(numbers) == []


def test_the_penalty_is_not_blamed_where_there_is_only_noise():
    assert complaints(api.build(table(1000, lambda _, noise: noise > 0, columns=3)).train()) == []


@pytest.mark.parametrize(
    ("rows", "batch", "epochs", "l1"),
    [(20, 16, 50, 0.0063), (1000, 50, 50, 0.0018), (125_000, 128, 20, 2e-5)],
)
def test_it_follows_the_size_of_the_table(rows, batch, epochs, l1):
    start = recipes.starter(table(rows, columns=3))
    settings = start.settings
    assert (settings.batch_size, settings.epochs, settings.l1) == (batch, epochs, l1)
    assert settings.schedule_epochs == epochs and not len(start.data.rows["validation"])


def test_options_combine_with_it():
    data = table(100)
    assert api.build(data, epochs=7).train().checkpoint.rate == pytest.approx(0.0002)
    assert api.build(data, epochs=7, schedule_epochs=9).checkpoint.settings.schedule_epochs == 9
    assert api.build(data, epochs=0).train().info()["epochs"] == 0
    assert api.build(data, learning_rate=0.1).train().checkpoint.rate == pytest.approx(0.001)
    assert api.build(data, patience=5).info()["validation_rows"] == 15
    assert api.build(data, activation="logistic").checkpoint.settings.l1 == 0
    assert api.build(data, hidden=[]).checkpoint.settings.l1 == 0
    assert api.build(data, activation="logistic", l1=0.1).checkpoint.settings.l1 == 0.1
    assert api.build(data, activation="leaky-relu", hidden=[8]).checkpoint.settings.l1 == 0.0053


def test_built_in_tables_have_the_recipe_that_the_changelog_gives_as_the_earlier_one():
    built_in = api.build("protein-score")
    dataset = built_in.checkpoint.data.dataset
    own = api.build(api.table(dataset.inputs, dataset.targets), **EARLIER)
    now, split = own.checkpoint, built_in.checkpoint.data.split
    assert now.data.split == replace(split, own_stream=True)
    own.checkpoint = replace(now, data=replace(now.data, split=split))
    np.testing.assert_array_equal(*(each.train().checkpoint.network.parameters for each in (own, built_in)))
