from dataclasses import astuple, replace

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.data.splitting import Split
from nnplayground.editing import edits
from nnplayground.editing.pruning import cut_links
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.trainer import DivergedError
from nnplayground.project import many_runs
from nnplayground.project.experiments import fold_data, with_seeds
from nnplayground.project.many_runs import train_many
from nnplayground.project.run import Run
from tests.projects import PROJECTS


def assert_as_if_alone(starts, stacks=1):
    assert len(many_runs._stacks(starts)) == stacks
    shares, reported = [], {}
    outcomes = finish(train_many(starts, report=reported.__setitem__), shares.append)
    assert [reported[index] for index in range(len(starts))] == outcomes
    assert shares == sorted(shares) and 0 <= shares[0] <= shares[-1] <= 1
    for start, outcome in zip(starts, outcomes, strict=True):
        run, error = Run(start), None
        try:
            finish(run.until(start.settings.epochs))
        except DivergedError as diverged:
            error = diverged
        alone, found = run.checkpoint(), outcome.checkpoint
        assert str(outcome.diverged) == str(error)
        assert (found.progress.step, found.settings) == (alone.progress.step, alone.settings)
        assert found.curve.marks == alone.curve.marks
        if error:  # running away magnifies the rounding
            continue
        np.testing.assert_allclose(found.network.parameters, alone.network.parameters, 2e-3, 2e-4)
        for ours, theirs in zip(found.curve.points, alone.curve.points, strict=True):
            for part, score in theirs.scores.items():
                for mine, expected in zip(astuple(ours.scores[part]), astuple(score), strict=True):
                    assert mine == expected or mine == pytest.approx(expected, rel=0.01, abs=1e-4)
    return outcomes


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_seeds_rates_and_decays_share_one_stack(optimizer):
    now = api.build(
        "moons", optimizer=optimizer, epochs=2, dropout=0.2, schedule="cosine", l1=1e-4
    ).checkpoint
    starts = [
        edits.with_settings(start, learning_rate=rate, weight_decay=decay)
        for start, rate, decay in zip(with_seeds(now, 3), (0.01, 0.003, 0.02), (0.1, 0.01, 0.03), strict=True)
    ]
    assert_as_if_alone(starts)


def test_normalisation_and_residuals_share_one_stack():
    now = edits.with_settings(
        PROJECTS["residual block"]().current, epochs=3, batch_size=32, learning_rate=0.01
    )
    assert_as_if_alone(with_seeds(now, 3))


def test_jittered_images_and_cut_links():
    now = api.load("net-2").change(epochs=1, learning_rate=0.001).checkpoint
    digits = now.data.dataset
    few = replace(digits, inputs=digits.inputs[:200], targets=digits.targets[:200], test_rows=0)
    now = replace(now, data=replace(now.data, split=Split(), dataset=few))
    outcomes = assert_as_if_alone(with_seeds(replace(now, network=cut_links(now.network, np.arange(9))), 2))
    assert not outcomes[1].checkpoint.network.parameters[:9].any()


def test_folds_keep_their_own_rows_and_units():
    now = api.load("rain").change(epochs=3).checkpoint
    starts = [replace(now, data=fold_data(now, fold, 4)) for fold in range(4)]
    assert_as_if_alone(starts, stacks=len({len(start.data.rows["train"]) for start in starts}))


def test_runs_that_diverge_leave_the_others_alone():
    now = api.build("plane", optimizer="sgd", epochs=4, patience=0).checkpoint
    outcomes = assert_as_if_alone(
        [edits.with_settings(now, learning_rate=rate) for rate in (99, 0.01, 9, 0.03)]
    )
    assert [bool(each.diverged) for each in outcomes] == [True, False, True, False]


def test_each_run_stops_early_in_its_own_time():
    now = api.load("overfitting").change(patience=3, epochs=60, learning_rate=0.02).checkpoint
    outcomes = assert_as_if_alone(with_seeds(now, 4))
    assert len({each.checkpoint.progress.epoch for each in outcomes}) > 1


def test_a_warm_up_and_the_optimizers_memory_carry_on():
    now = api.build("moons", patience=0).train(3).change(hidden=[8, 8, 8], epochs=5).checkpoint
    assert now.progress.rate.warm_up_end > now.progress.step
    assert_as_if_alone([replace(now, settings=replace(now.settings, seed=seed)) for seed in range(3)])


def test_large_and_unlike_networks_go_one_after_another():
    wide, small = (api.build("moons", hidden=sizes, epochs=1).checkpoint for sizes in ([300, 300], [3]))
    assert_as_if_alone([small, *with_seeds(wide, 2), edits.reset(small, 1)], stacks=3)


def test_train_runs_gives_each_seeds_scores_and_keeps_the_first():
    model = api.build("moons", epochs=3, seed=5)
    runs = model.train_runs(3)
    assert [run["seed"] for run in runs] == [5, 6, 7] and model.train_seconds > 0
    for run in runs:
        alone = api.build("moons", epochs=3, seed=run["seed"]).train().scores()
        for key, expected in alone.items():
            assert run[key] == pytest.approx(expected, rel=1e-4)
    assert model.scores().items() <= runs[0].items() and len(model.checkpoint.curve.points) == 4
    with pytest.raises(api.PlaygroundError, match="between 1 and 1,000"):
        model.train_runs(0)
    with pytest.raises(DivergedError, match="too high"):
        api.build("plane", optimizer="sgd", learning_rate=99).train_runs(2)


def test_interrupted_runs_keep_the_first_ones_progress():
    def stop_halfway(done):
        if done > 0.5:
            raise KeyboardInterrupt

    model = api.build("moons", epochs=10)
    with pytest.raises(KeyboardInterrupt):
        model.train_runs(3, report=stop_halfway)
    assert model.info()["epochs"] == 5
