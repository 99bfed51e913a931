from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.images.jitter import jitter
from nnplayground.data.painting import add_points
from nnplayground.editing import edits
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.trainer import Trainer
from nnplayground.project import recipes
from nnplayground.project.experiments import SWEEPS, Spread, cross_validate, sweep
from nnplayground.project.run import Run
from nnplayground.state.checkpoint import Project


def assert_same_weights(one, other):
    np.testing.assert_array_equal(one.network.parameters, other.network.parameters)


def reopened(now, folder):
    api.Model(Project("", now)).save(folder / "run.nnp")
    return api.load(folder / "run.nnp").checkpoint


def images(**options):
    return api.load(Path(__file__).parent / "fixtures" / "image.nnp").reset(batch_size=4, **options)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("make", [images, lambda **options: api.build("protein", **options)])
def test_saving_in_mid_epoch_and_resuming_equals_never_stopping(make, optimizer, tmp_path):
    start = make(optimizer=optimizer, dropout=0.2, schedule="cosine", schedule_epochs=5).checkpoint
    straight = finish(Run(start).until(5))
    run = Run(start)
    while run.trainer.step < 11:
        run.advance(1)
    assert run.trainer.position
    resumed = finish(Run(reopened(run.checkpoint(), tmp_path)).until(5))
    assert_same_weights(resumed, straight)
    assert [p.scores for p in resumed.curve.points] == [p.scores for p in straight.curve.points]


def test_early_stopping_restores_the_best_weights_even_across_a_save(tmp_path):
    start = api.load("overfitting").change(patience=10).checkpoint
    moments = []
    end = finish(Run(start, moments.append).until(600))
    best = min(moments, key=lambda moment: moment.curve.points[-1].scores["validation"].loss)
    assert 0 < best.progress.epoch == end.progress.epoch - 10
    assert_same_weights(end, best)
    assert end.curve.marks[-1].text == f"stopped early: back to epoch {best.progress.epoch}"
    assert_same_weights(finish(Run(reopened(moments[-4], tmp_path)).until(600)), best)


def test_the_test_rows_steer_nothing():
    dataset = replace(load_builtin("protein-score"), test_rows=60, builtin=None)
    inputs, targets = dataset.inputs.copy(), dataset.targets.copy()
    inputs[-60:], targets[-60:] = 1000, -50
    honest, wrecked = (
        api.build(each, patience=2, epochs=60)
        for each in (dataset, replace(dataset, inputs=inputs, targets=targets))
    )
    assert honest.cross_validate(2) == wrecked.cross_validate(2)
    assert finish(sweep(honest.checkpoint, "width", 1, [2])) == finish(
        sweep(wrecked.checkpoint, "width", 1, [2])
    )
    assert_same_weights(honest.train().checkpoint, wrecked.train().checkpoint)
    assert honest.info()["epochs"] < 60


def test_changing_a_setting_resets_nothing_and_is_marked_once():
    before = api.build("moons").train(3).checkpoint
    after = edits.with_settings(edits.with_settings(before, learning_rate=0.5), learning_rate=0.2, epochs=7)
    assert (after.network, after.progress.step, after.curve.points) == (
        before.network,
        before.progress.step,
        before.curve.points,
    )
    assert after.progress.moments is before.progress.moments
    assert [(mark.epochs, mark.text) for mark in after.curve.marks] == [(3, "learning rate 0.2")]


def test_reset_restores_the_seeded_start():
    model = api.build("moons")
    start = model.checkpoint
    assert_same_weights(edits.reset(model.train(2).checkpoint), start)
    assert not np.array_equal(edits.reset(start, seed=1).network.parameters, start.network.parameters)


def test_curves_thin_out_in_a_long_run():
    assert 150 < len(api.load("xor").train(3000).checkpoint.curve.points) < 260


def test_any_model_can_move_to_any_kind_of_data_and_be_saved(tmp_path):
    datasets = [
        load_builtin(name) for name in ("xor", "rain", "clusters", "protein", "protein-score", "moons")
    ]
    datasets.append(images().checkpoint.data.dataset)
    for start in [recipes.blank(), images().checkpoint, *map(recipes.starter, datasets[:4])]:
        for dataset in datasets:
            moved = api.Model(Project("", reopened(recipes.on_dataset(start, dataset), tmp_path)))
            assert moved.train(1).info()["task"] == dataset.schema.output.task


def test_an_extra_feature_or_a_painted_class_keeps_the_run():
    model = api.build("moons").train(20)
    now, rows = model.checkpoint, load_builtin("moons").inputs
    before = model.probabilities(rows)
    model.checkpoint = edits.with_data(now, replace(now.data, extras=("x1-x2",)), keep_run=True)
    np.testing.assert_allclose(model.probabilities(rows), before, atol=1e-6)
    painted = replace(now.data, dataset=add_points(now.data.dataset, [0, 0], 2))
    model.checkpoint = edits.with_data(now, painted, keep_run=True)
    assert (model.train(1).info()["epochs"], model.info()["outputs"]) == (21, 3)


def test_cross_validation_reports_progress_and_spread():
    shares = []
    spread = finish(cross_validate(api.load("protein").change(epochs=30).checkpoint, 4), shares.append)
    assert len(spread.scores) == 4 and 0.8 < spread.mean < 0.95 and spread.deviation > 0
    assert np.diff(shares).min() > -0.001 and 0 <= shares[0] < shares[-1] <= 1
    assert (Spread((1.0, 3.0)).mean, Spread((1.0, 3.0)).deviation) == (2, pytest.approx(2**0.5))


@pytest.mark.parametrize("name", SWEEPS)
@pytest.mark.parametrize("make", [lambda: images(epochs=1), lambda: api.build("rain", epochs=1)])
def test_every_sweep_scores_every_value_over_seeds(make, name):
    results = finish(sweep(make().checkpoint, name, seeds=2))
    assert tuple(results) == SWEEPS[name].values
    assert all(len(each.scores) + each.diverged == 2 for each in results.values())


def test_a_sweep_shows_what_helps_and_counts_divergence():
    depths = finish(sweep(api.build("circles", epochs=40).checkpoint, "depth", 2, [0, 1]))
    assert depths[0].mean < 0.8 < depths[1].mean
    rates = finish(
        sweep(api.build("plane", optimizer="sgd", epochs=5).checkpoint, "learning_rate", 2, [0.1, 99])
    )
    assert (rates[0.1].diverged, rates[99]) == (0, Spread((), 2))
    assert len(set(rates[0.1].scores)) == 2


@pytest.mark.parametrize("name", ["net-1", "autoencoder"])
def test_images_read_in_place_train_as_a_copy_of_the_training_rows_does(name):
    start = api.load(name).reset().checkpoint
    copied = start.data.training_set(start.network.output_count)
    trainers = (
        Run(start, curves=False).trainer,
        Trainer(start.network, start.settings, *copied, augment=jitter),
    )
    for trainer in trainers:
        trainer.advance(2)
    np.testing.assert_array_equal(*(trainer.network().parameters for trainer in trainers))


def test_a_sweep_reports_in_the_order_of_its_values_though_a_later_one_ends_first():
    start, reported = api.load("line").change(epochs=200).checkpoint, []
    results = finish(
        sweep(
            start, "learning_rate", 2, (0.001, 100.0), lambda value, spread: reported.append((value, spread))
        )
    )
    assert [spread.diverged for spread in results.values()] == [0, 2]
    assert reported == list(results.items())
