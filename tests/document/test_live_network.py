import math
import subprocess
import sys
import weakref

import numpy as np
import pytest

from nnplayground import api
from nnplayground.document.budget import Budget, Throttle
from nnplayground.document.throttled_job import ThrottledJob
from nnplayground.project import recipes
from nnplayground.project.run import Run


def test_the_document_needs_no_qt():
    code = "import sys, nnplayground.document.document; print('PySide6' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_it_trains_as_the_python_interface_does(open_document):
    expected = api.load("29-parameters").train(3)
    document = open_document()
    np.testing.assert_array_equal(
        document.train_epochs(3).network.parameters, expected.checkpoint.network.parameters
    )
    assert document.scores_are_current
    assert document.scores["test"].accuracy == expected.scores()["test_accuracy"]


@pytest.mark.parametrize("method", ["__init__", "advance", "checkpoint"])
def test_the_worker_survives_running_out_of_memory(open_document, monkeypatch, method):
    def fail(*arguments):
        raise MemoryError

    document = open_document()
    with monkeypatch.context() as patch:
        patch.setattr(Run, method, fail)
        document.train()
        document.settle()
    assert not document.running and "not enough memory" in document.notices[-1].text
    before = document.checkpoint.progress.epoch
    assert document.train_epochs(1).epochs == before + 1


def test_an_edit_without_the_memory_changes_nothing(open_document):
    def fail(now):
        raise MemoryError

    document = open_document()
    before = document.checkpoint
    assert not document.edit("Grow", fail)
    assert document.checkpoint is before and document.notices[-1].problem


def test_an_edit_frees_the_old_run_without_a_collection(open_document):
    document = open_document()
    document.change_settings(optimizer="adam", schedule="cosine")
    document.train_epochs(1)
    trainer = weakref.ref(document._worker._run.trainer)
    document.reset()
    assert trainer() is None


def test_a_stop_rule_pauses_and_says_why(open_document):
    document = open_document()
    document.set_pace(math.inf)
    document.train(until=lambda now: "Enough." if now.epochs >= 3 else None)
    document.settle()
    assert not document.running and document.checkpoint.epochs >= 3
    assert document.notices[-1].text == "Enough."


def test_large_data_brings_full_speed_and_the_watched_pace_is_remembered(open_document):
    document = open_document()
    document.set_pace(7)
    document.toggle_full_speed()
    assert document.pace == math.inf
    document.toggle_full_speed()
    assert document.pace == 7
    document.edit("Data", lambda now: recipes.on_dataset(now, recipes.open_dataset("digits")))
    assert document.pace == math.inf


def test_a_throttled_job_ends_on_the_last_weights(open_document):
    def job():
        step = document.checkpoint.progress.step
        yield 0.5
        return step

    document, results = open_document(), []
    throttled = ThrottledJob(document, job, results.append, least_rest=1000)
    document.changed.connect(lambda changes: throttled.ask())
    document.train(until=lambda now: "Enough." if now.epochs >= 2 else None)
    document.settle()
    assert results[-1] == throttled.step == document.checkpoint.progress.step


@pytest.mark.parametrize("costs", [[0.004], [0.002, 0.01, 0.03]])
def test_costly_views_share_one_budget(costs):
    clock, spent = [0.0], dict.fromkeys(costs, 0.0)

    def throttle(cost):
        def refresh():
            clock[0] += cost
            spent[cost] += cost

        return Throttle(budget, refresh)

    budget = Budget(lambda: clock[0])
    budget.set_share(0.1)
    throttles = [throttle(cost) for cost in costs]
    while clock[0] < 60:
        clock[0] += 0.005
        for each in throttles:
            each.request()
        budget.serve()
        budget.painted(0)
    assert 0.07 < sum(spent.values()) / 60 <= 0.1
    assert max(spent.values()) < 1.3 * min(spent.values())


def test_no_view_rests_for_longer_than_the_run_has_lasted():
    clock = [100.0]
    budget = Budget(lambda: clock[0])
    throttle = Throttle(budget, list)
    budget.set_share(0.05)
    for now, due in ((100.1, 100.2), (110.0, 111.0)):
        clock[0] = now
        budget.charge(throttle, 0.05)
        assert throttle.due_at == pytest.approx(due)


@pytest.mark.parametrize(("change", "delivered"), [("weights", 1), ("data", 0), ("project", 0)])
def test_a_throttled_job_drops_a_result_about_what_is_no_longer_open(open_document, change, delivered):
    document, results = open_document(), []
    ThrottledJob(document, lambda: (share for share in [0.5]), results.append).ask()
    if change == "weights":
        document.reset(seed=5)
    elif change == "data":
        document.edit("Data", lambda now: recipes.on_dataset(now, recipes.open_dataset("xor")))
    else:
        document.open(document.project())
    document.settle()
    assert len(results) == delivered
