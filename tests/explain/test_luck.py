from dataclasses import replace

import numpy as np
import pytest

from nnplayground.base.jobs import finish
from nnplayground.editing import edits
from nnplayground.explain.evaluation.luck import classify_run, guessing_loss, luck_job
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.run import Run

EPOCHS = np.arange(101.0)


def start(name, **settings):
    return edits.with_settings(EXAMPLES[name].recipe(), **settings)


def luck_of(now, count=6):
    return finish(luck_job(now, lambda luck: None, count))


@pytest.mark.parametrize(
    ("losses", "fate"),
    [
        (0.35 + 0.3 * np.exp(-EPOCHS / 5), "stuck"),
        (0.35 + 0.02 * (-1) ** EPOCHS, "stuck"),  # noise is no progress
        (0.35 + 0.001 * EPOCHS, "stuck"),
        (0.7 - 0.004 * EPOCHS, "slow"),
        (0.01 + 0.5 * (EPOCHS == 100), "fine"),
        (0.05 + 0 * EPOCHS, "fine"),  # fifty times the best loss, but as good as solved
    ],
)
def test_stuck_means_behind_and_not_catching_up(losses, fate):
    assert classify_run(np.column_stack([EPOCHS, losses]), best=0.001, guess=0.7) == fate


def test_the_loss_of_guessing_is_the_entropy_or_half_the_variance():
    protein, line = start("protein"), start("line")
    shares = np.unique(protein.data.answers("train"), return_counts=True)[1] / len(protein.data.rows["train"])
    assert guessing_loss(protein) == pytest.approx(-(shares * np.log(shares)).sum(), rel=1e-4)
    assert guessing_loss(start("xor-stuck")) == pytest.approx(np.log(2))
    assert guessing_loss(line) == pytest.approx(line.data.targets("train", 1).var() / 2, rel=1e-4)


def test_the_stuck_runs_are_those_that_fail_at_xor_and_each_is_the_run_of_its_seed():
    now = start("xor-stuck", epochs=800)
    luck = luck_of(now, 12)
    assert [run.seed for run in luck.runs] == list(range(now.settings.seed, now.settings.seed + 12))
    assert [run.fate == "fine" for run in luck.runs] == [r.scores["train"].accuracy == 1 for r in luck.runs]
    assert 0 < luck.count("stuck") < 12
    alone = finish(Run(edits.reset(now, luck.runs[5].seed)).until(800))
    np.testing.assert_allclose(
        luck.runs[5].checkpoint.network.parameters, alone.network.parameters, atol=1e-3
    )
    ends = [run.scores["train"].loss for run in luck.runs]
    np.testing.assert_allclose(luck.band[[0, 1, 3, 5], -1], [800, min(ends), np.median(ends), max(ends)])


def test_the_test_rows_have_no_say():
    now = start("three-neurons", epochs=5)
    targets = now.data.dataset.targets.copy()
    targets[now.data.rows["test"]] = 1 - targets[now.data.rows["test"]]
    flipped = replace(now.data, dataset=replace(now.data.dataset, targets=targets))
    vars(flipped)["rows"] = now.data.rows  # the split follows the classes
    one, other = luck_of(now), luck_of(replace(now, data=flipped))
    assert [(r.fate, r.scores["train"].loss) for r in one.runs] == [
        (r.fate, r.scores["train"].loss) for r in other.runs
    ]
    assert not any("test" in run.scores for run in one.runs)


def test_runs_that_diverge_or_learn_nothing_are_not_called_stuck():
    assert luck_of(start("line", learning_rate=100.0, epochs=50)).count("diverged") == 6
    idle = luck_of(start("xor-stuck", start="zero", epochs=20))
    assert not idle.any_learned and not idle.count("stuck")
