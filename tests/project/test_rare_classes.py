"""Recall, balanced accuracy, class weights and the ROC curve, against scikit-learn and finite differences."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.utils.class_weight import compute_class_weight, compute_sample_weight

from nnplayground import api
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.jobs import finish
from nnplayground.cli import main
from nnplayground.editing import edits
from nnplayground.editing.adapt_to_data import input_layer
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import backpropagate
from nnplayground.engine.layers import dense
from nnplayground.engine.settings import Settings
from nnplayground.explain.diagnosis.curves import rare_class_missed
from nnplayground.explain.diagnosis.network import strong_penalty
from nnplayground.explain.diagnosis.signals import measure_signals
from nnplayground.explain.evaluation.importance import permutation_importance, shuffles
from nnplayground.explain.evaluation.roc import roc_job
from nnplayground.explain.landscape.slices import Sample, Slice
from nnplayground.interchange.curves import curves_csv
from nnplayground.project.experiments import fold_data
from nnplayground.project.many_runs import train_many
from nnplayground.project.run import Run
from nnplayground.state.checkpoint import Project
from tests.explain.test_equations import check as check_worked_step
from tests.interchange.test_networks import run_source
from tests.projects import lopsided

OUTPUTS = [
    ((90, 10), 1, "logistic", "cross-entropy"),
    ((10, 90), 1, "logistic", "squared-error"),
    ((60, 30, 10), 3, "softmax", "cross-entropy"),
    ((60, 30, 10), 3, "softmax", "squared-error"),
    ((60, 30, 10), 3, "logistic", "cross-entropy"),
]


def balanced(counts, units, output, loss):
    data = api.build(lopsided(*counts)).checkpoint.data
    architecture = Architecture.of([input_layer(data), dense(3), dense(units, output)])
    return edits.fresh(architecture, Settings(loss, "sgd", 0.1, batch_size=0, epochs=3, balance=True), data)


def part(model, name):
    data = model.checkpoint.data
    return data.dataset.inputs[data.rows[name]], data.dataset.labels[data.rows[name]]


@pytest.mark.parametrize("counts", [(300, 30), (200, 100, 20)])
@pytest.mark.parametrize("balance", [False, True])
def test_scores_are_scikit_learns(counts, balance):
    model = api.build(lopsided(*counts), balance=balance).train(10)
    scores, (rows, labels) = model.scores(), part(model, "test")
    said = model.predict(rows)
    assert scores["test_recall"] == pytest.approx(metrics.recall_score(labels, said, average=None))
    assert scores["test_balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(labels, said))
    assert scores["baseline_balanced_accuracy"] == 1 / len(counts)
    weights = compute_class_weight("balanced", classes=np.arange(len(counts)), y=part(model, "train")[1])
    chances = model.probabilities(rows)[np.arange(len(rows)), labels]
    assert scores["test_loss"] == pytest.approx(np.mean(-np.log(chances) * weights[labels] ** balance), 1e-4)


@pytest.mark.parametrize(("counts", "rare"), [((100, 100), ()), ((160, 50), ()), ((200, 30, 15), (2, 1))])
def test_summaries_lead_with_balanced_accuracy_where_a_class_is_rare(counts, rare):
    model = api.build(lopsided(*counts))
    assert model.checkpoint.data.rare_classes == rare
    assert next(iter(model.scores())) == ("baseline_balanced_accuracy" if rare else "baseline_accuracy")


@pytest.mark.parametrize("case", OUTPUTS)
def test_the_gradient_the_step_the_landscape_and_the_worked_step_share_one_weighted_loss(case):
    now = balanced(*case)
    network = now.network.with_parameters(now.network.parameters.astype(float))
    inputs, targets = now.data.training_set(network.output_count)
    weights = compute_sample_weight("balanced", now.data.answers("train")[:, 0])

    def loss(parameters):
        signals = backpropagate(network.with_parameters(parameters), inputs, targets, case[3]).trace
        return np.mean(weights * now.loss.value(case[2], signals.z[-1], signals.a[-1], targets))

    start = network.parameters
    slopes = np.array([(loss(start + h) - loss(start - h)) / 2e-6 for h in 1e-6 * np.eye(len(start))])
    np.testing.assert_allclose(backpropagate(network, inputs, targets, now.loss).gradient, slopes, atol=1e-6)
    np.testing.assert_allclose(finish(Run(now).until(1)).network.parameters, start - 0.1 * slopes, atol=1e-6)
    height, gradient = Slice.along(now.network, (0, 1), Sample.of(now)).loss_and_gradient(start[:2])
    np.testing.assert_allclose([height, *gradient], [loss(start), *slopes[:2]], atol=1e-5)
    for row in (0, len(now.data.dataset) - 1):
        step = check_worked_step(now, row, np.random.default_rng(0))
        assert step.class_weight == now.data.class_weights[now.data.dataset.labels[row]] != 1
        moved = step.after.network.parameters - start
        np.testing.assert_allclose(moved, -0.1 * step.backprop.gradient, atol=1e-6)


@pytest.mark.parametrize("case", OUTPUTS)
def test_the_torch_file_weighs_the_classes_too(case, tmp_path):
    model = api.Model(Project("rare", balanced(*case)))
    module, (rows, labels) = run_source(model.project, tmp_path, torch=True), part(model, "train")
    first = model.scores()["train_loss"]
    assert module["train"](rows, labels, epochs=3)[0] == pytest.approx(first, 1e-5)
    np.testing.assert_allclose(module["predict"](rows), model.train(3).probabilities(rows), atol=1e-5)


def test_stacked_runs_and_folds_train_as_they_do_alone():
    now = balanced(*OUTPUTS[2])
    starts = [edits.reset(now, 1), now, *(replace(now, data=fold_data(now, fold, 3)) for fold in range(3))]
    for start, outcome in zip(starts, finish(train_many(starts)), strict=True):
        alone = api.Model(Project("", start)).train()
        np.testing.assert_allclose(
            outcome.checkpoint.network.parameters, alone.checkpoint.network.parameters, atol=1e-6
        )
        assert list(outcome.scores["test"].recall) == alone.scores()["test_recall"]


def test_balancing_is_marked_and_saved(tmp_path):
    model = api.build(lopsided(90, 10)).train(2).change(balance=np.True_).train(1)
    model.save(tmp_path / "rare.nnp")
    now = api.load(tmp_path / "rare.nnp").checkpoint
    assert now.settings.balance is True
    assert [mark.text for mark in now.curve.marks] == ["classes balanced"]
    assert now.curve.points[-1].scores == model.checkpoint.curve.points[-1].scores


def test_balancing_is_refused_where_it_means_nothing():
    with pytest.raises(PlaygroundError, match="is a number to predict"):
        api.build("plane", balance=True)
    for value in ("yes", 2, 0.5):
        with pytest.raises(PlaygroundError, match="must be True or False"):
            api.build("moons", balance=value)


def test_the_command_line_is_honest_about_a_class_without_test_rows(tmp_path, capsys):
    (tmp_path / "a.csv").write_text(
        "x,kind\n" + "".join(f"{x / 7},{'abc'[(x > 50) + (x > 90)]}\n" for x in range(100))
    )
    (tmp_path / "b.csv").write_text("x,kind\n0.1,a\n0.2,a\n10,b\n")
    command = ["train", "--data", str(tmp_path / "a.csv"), "--test", str(tmp_path / "b.csv"), "--epochs", "3"]
    assert main([*command, "--runs", "2", "--folds", "3", "--balance", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    for each in (facts, *facts["runs"]):
        assert each["test_recall"][2] is None
        assert each["test_balanced_accuracy"] == sum(each["test_recall"][:2]) / 2
    assert facts["cv_balanced_accuracy"] == pytest.approx(np.mean(facts["cv_recall"]))
    assert main([*command, "--runs", "2"]) == 0
    out, err = capsys.readouterr()
    assert out.index("test balanced accuracy") < out.index("c: no rows") < out.index("test accuracy")
    assert "test recall, mean" in out
    assert "--balance" in err


@pytest.mark.parametrize(("counts", "units"), [((200, 30), 1), ((30, 200), 1), ((30, 200), 2)])
def test_the_roc_curve_is_scikit_learns(counts, units):
    now = balanced(counts, units, "logistic" if units == 1 else "softmax", "cross-entropy")
    model = api.Model(Project("", now)).train(3)
    roc, (rows, labels) = finish(roc_job(model.checkpoint.network, now.data, "train")), part(model, "train")
    assert roc.positive == np.argmin(counts)
    chances, truth = model.probabilities(rows)[:, roc.positive], labels == roc.positive
    assert roc.area == pytest.approx(metrics.roc_auc_score(truth, chances))
    assert (roc.confusion(0.5) == metrics.confusion_matrix(labels, model.predict(rows))).all()
    said = np.where(chances > 0.4, roc.positive, 1 - roc.positive)
    assert (roc.confusion(0.4) == metrics.confusion_matrix(labels, said)).all()
    tied = replace(roc, positives=roc.positives.round(1), negatives=roc.negatives.round(1))
    assert tied.area == pytest.approx(metrics.roc_auc_score(truth, chances.round(1)))


def test_what_matters_and_the_curves_file_go_by_balanced_accuracy():
    model = api.build(lopsided(300, 40), balance=True).train(5)
    now = model.checkpoint
    found = finish(permutation_importance(now.network, now.data, now.loss))
    rows, labels = part(model, found.part)
    shuffled = np.column_stack([rows[shuffles(len(rows))[0], 0], rows[:, 1]])
    before, after = (
        metrics.balanced_accuracy_score(labels, model.predict(each)) for each in (rows, shuffled)
    )
    assert found.score[0, 0] == pytest.approx(before - after)
    assert before != after
    last = list(csv.DictReader(curves_csv(now).lstrip("\ufeff").splitlines()))[-1]
    assert float(last["test_balanced_accuracy"]) == pytest.approx(model.scores()["test_balanced_accuracy"])


@pytest.mark.parametrize(("rows", "rare", "shift"), [(3000, 60, 1.0), (10_000, 20, 0.7)])
def test_the_default_run_is_offered_balancing_by_all_rows_of_a_scarce_class(rows, rare, shift):
    labels = (np.arange(rows) < rare).astype(int)
    inputs = np.random.default_rng(0).normal(shift * labels[:, None], 1, (rows, 10))
    model = api.build(api.table(inputs, labels)).train()
    scores, finding = model.scores(), rare_class_missed(finish(measure_signals(model.checkpoint)))
    assert scores["test_recall"][1] < 0.7
    assert f"misses {1 - scores['train_recall'][1]:.0%}" in finding.text
    assert finding.fix(model.checkpoint).settings.balance


def test_a_balanced_run_is_judged_by_its_weighted_error():
    labels = (np.arange(3000) < 60).astype(int)
    inputs = np.random.default_rng(0).normal(1.3 * labels[:, None], 1, (3000, 3))
    now = api.build(api.table(inputs, labels), balance=True).train().checkpoint
    signals = finish(measure_signals(now))
    weights = np.take(now.data.class_weights, signals.targets[:, 0].astype(int))
    explained = metrics.r2_score(signals.targets, signals.outputs, sample_weight=weights)
    assert signals.unexplained == pytest.approx(1 - explained)
    assert strong_penalty(signals) is None


def test_a_class_that_only_the_latest_rows_have_is_named_as_untrained(tmp_path, capsys):
    path = tmp_path / "a.csv"
    rows = (f"{n % 7},{'new' if n > 90 else 'ab'[n % 2]}" for n in range(100))
    path.write_text("\n".join(["x,class", *rows]))
    main(["train", "--data", str(path), "--split", "ordered", "--epochs", "20"])
    assert "new: 0.0% (no training rows)" in capsys.readouterr().out
