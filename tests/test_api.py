import doctest
import json
from pathlib import Path

import numpy as np
import pytest

from nnplayground import api

MANUAL = Path(__file__).parents[1] / "docs" / "python.md"
ROWS = np.random.default_rng(0).normal(size=(80, 3))


def test_the_manuals_examples_run_as_printed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = MANUAL.read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, MANUAL.name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert failed == 0 < attempted


def test_values_come_back_in_the_users_units():
    answers = 5000 + 100 * ROWS[:, 0]
    model = api.build(api.table(ROWS, answers), hidden=[], learning_rate=0.05).train(100)
    np.testing.assert_allclose(model.predict(ROWS), answers, atol=1)
    test = model.checkpoint.data.rows["test"]
    by_hand = np.sqrt(np.mean((np.array(model.predict(ROWS[test])) - answers[test]) ** 2))
    assert model.scores()["test_rmse"] == pytest.approx(by_hand, abs=1e-4)


@pytest.mark.parametrize("kind", [bool, int, str, object])
def test_answers_that_are_not_floats_are_classes(kind):
    answers = (ROWS[:, 1] > 0).astype(kind)
    model = api.build(api.table(ROWS, answers, np.array(["a", "b", "c"]))).train(40)
    assert np.mean(np.array(model.predict(ROWS)) == answers.astype(str)) > 0.9


def test_numpy_numbers_serve_as_settings(tmp_path):
    model = api.build("xor", hidden=[np.int64(3)], learning_rate=np.float32(0.5), seed=np.int64(2))
    model.train(np.int64(2)).save(tmp_path / "xor.nnp")
    assert api.load(tmp_path / "xor.nnp").checkpoint.settings == model.checkpoint.settings
    assert json.loads(json.dumps(model.info()))["epochs"] == 2


def test_divergence_leaves_the_model_as_it_was():
    model = api.build("plane").train(1).change(optimizer="sgd", learning_rate=50)
    before = model.checkpoint
    with pytest.raises(api.PlaygroundError, match=r"diverged.*learning rate 50 is too high"):
        model.train()
    assert model.checkpoint is before


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: api.build("xor", rate=1), "no setting “rate”"),
        (lambda: api.build("xor", hidden=8), "list of sizes"),
        (lambda: api.build("xor", batch_size=2.5), "whole number"),
        (lambda: api.build("xor", learning_rate="fast"), "must be a number"),
        (lambda: api.build("xor").train(-1), "epochs"),
        (lambda: api.build("xor").predict([1, 2, 3]), "needs 2 numbers"),
        (lambda: api.build("xor").predict([["a", "b"]]), "numbers only"),
        (lambda: api.table(ROWS, [1, 2]), "one answer per row"),
        (lambda: api.table(np.empty((0, 2)), []), "one answer per row"),
        (lambda: api.table(ROWS[:2], [1, 2], ["a"]), "3 columns but 1 names"),
        (lambda: api.table(ROWS[:2], ["a", None]), "needs an answer"),
        (lambda: api.table(ROWS[:2], ["a", "a"]), "from 2 to"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(api.PlaygroundError, match=cause):
        call()
