"""The lessons on steps, batches, gradients, dropout, rare classes, forecasts and code."""

import io
import re
import runpy
import sys

import pytest

from nnplayground.base.jobs import finish
from nnplayground.editing.architecture_edits import remove_skip
from nnplayground.explain.evaluation.roc import roc_job
from nnplayground.interchange.formats import export_network
from nnplayground.project import recipes
from nnplayground.project.nnp.reader import read_project
from nnplayground.project.nnp.writer import project_bytes
from nnplayground.project.run import Run
from nnplayground.state.checkpoint import Project
from tests.lessons.playing import play_through, reshape, shipped, train, tried, use, weights

UNSKIP = [reshape(lambda plan, at=at: remove_skip(plan, at, at + 2)) for at in (1, 3, 5)]

# For each checked step: right work, and then wrong work.
WORK = {
    "steps": {
        "a-step": ([weights(10, 1, -10)], [weights(10, 1, 10)], [weights(-10)]),
        "a-bump": ([weights(10, 10, 1, -1)], [weights(10, 10, -1, 1)], [weights(10, -1)]),
        "build-the-wave": (
            [weights(6, 6, 6, -1.6, 1.6, -1.6)],
            [weights(6, 6, 6, -0.8, 0.8, -0.8)],
            [weights(6, 6, 6, -1.6, 1.6, -1.6), train(1)],
        ),
        "let-it-learn": ([train(50), use([6]), train(300)], [train(300)], [use([6])]),
    },
    "batches": {
        "all-rows": ([train(1)], [train(2)], [use(batch_size=4), train(1)]),
        "small-batches": ([use(batch_size=4), train(1)], [train(1)], [train(1), use(batch_size=4)]),
        "one-row": ([train(5)], [train(1)], [use(batch_size=80), train(5)]),
        "calm-it": (
            [use(learning_rate=0.01), train(5)],
            [use(learning_rate=0.2), train(5)],
            [use(batch_size=80, learning_rate=0.03), train(100)],
        ),
    },
    "vanishing": {
        "six-layers": ([train(100)], [train(5)]),
        "a-steeper-slope": ([train(100)], [use(activation="logistic"), train(20)]),
        "shortcuts": ([train(150)], [train(5)]),
        "without-shortcuts": ([*UNSKIP, train(100)], UNSKIP, [*UNSKIP[:2], train(100)]),
    },
    "dropout": {
        "without": ([train(500)], [train(100)], [use(dropout=0.5), train(500)]),
        "half-missing": ([use(dropout=0.5), train(500)], [train(500), use(dropout=0.5)]),
        "too-much": ([use(dropout=0.95), train(500)], [train(500), use(dropout=0.95)]),
    },
    "rare-classes": {
        "ninety-five-percent": ([train(300)], [train(10)], [use(balance=True), train(300)]),
        "lower-the-threshold": ([tried(threshold=0.05)], [tried(threshold=0.95)], [tried(threshold=0.0)]),
        "balance": ([use(balance=True), train(300)], [train(300), use(balance=True)]),
    },
    "forecasting": {
        "two-months": ([train(50)], [train(5)], [use(window=12), train(50)]),
        "how-far-back": ([use(window=12), train(50)], [use(window=12)], [use(window=6), train(200)]),
        "a-coin": ([train(100)], [train(5)]),
    },
    "code": {"change-a-weight": ([weights(1, 1, 1, 1, 10, 0)], [weights(1, 1, 1, 1, 0, -20)])},
}


@pytest.mark.parametrize("lesson", WORK)
def test_only_right_work_meets_the_checks(lesson):
    play_through(lesson, WORK[lesson])


def test_a_low_threshold_finds_most_of_the_sick_among_more_false_alarms():
    now = finish(Run(shipped("rare-classes").start(0), curves=False).until(300))
    roc = finish(roc_job(now.network, now.data, "validation"))
    assert len(roc.positives) == 15 and roc.said_positive(0.5) == (0, 0)
    for hits, alarms in map(roc.said_positive, (0.03, 0.07)):
        assert 15 / 2 < hits < alarms


def test_a_series_is_still_the_lessons_after_a_new_window_and_a_hand_in():
    now = recipes.adjusted(shipped("forecasting").start(0), window=12)
    file = io.BytesIO(project_bytes(Project("mine", now), "mine"))
    assert read_project(file, "mine").current.data.dataset.builtin == "visitors"


@pytest.mark.parametrize("language", ["en", "de", "ru"])
def test_the_code_prints_what_the_lesson_says(language, tmp_path, monkeypatch, capsys, speak):
    speak(language)
    file = shipped("code")
    export, run, change, learn = file.lesson.step
    export_network(Project("xor", file.start(0)), tmp_path / "net.py")
    monkeypatch.syspath_prepend(tmp_path)

    def printed(text):
        (tmp_path / "play.py").write_text(re.search(r"```python\n(.*?)```", file.say(text), re.DOTALL)[1])
        runpy.run_path(str(tmp_path / "play.py"))
        del sys.modules["net"]  # as if Python had ended
        return [float(each) for each in re.findall(r"-?\d+\.\d*", capsys.readouterr().out)]

    assert export.accepts(re.search(r'W2 = .*"\S+ (\S+)"', (tmp_path / "net.py").read_text("utf-8"))[1])
    assert run.accepts(f"{printed(run.text)[1]:.3f}")
    assert printed(change.task) == [0, 1, 1, 1]
    *answers, _, weight = printed(learn.text)
    assert answers == [0, 0, 0, 1] and learn.accepts(f"{weight:.1f}")
