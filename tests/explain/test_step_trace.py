from dataclasses import replace

import numpy as np
import pytest

from nnplayground import api
from nnplayground.engine.settings import FULL_BATCH, Settings
from nnplayground.explain.inside.step_trace import trace_step
from nnplayground.project.run import Run


def stepped(now, steps=1):
    run = Run(now, curves=False)
    while run.trainer.step < now.progress.step + steps:
        run.advance(1)
    return run.checkpoint()


@pytest.mark.parametrize("example", ["spiral", "net-5"])
def test_the_sample_with_its_jitter_and_dropout_explains_a_step_of_one_row(example):
    start = api.load(example).project.current
    settings = Settings(
        optimizer="sgd", learning_rate=0.1, batch_size=1, dropout=0.3, loss=start.settings.loss
    )
    before = stepped(replace(start, settings=replace(settings, jitter=float(example == "net-5"))), 3)
    step = trace_step(before, after := stepped(before))
    change = after.network.parameters - before.network.parameters
    np.testing.assert_allclose(change, -0.1 * step.backprop.gradient, atol=1e-6)
    places = [spot.parameter(after.network) for spot in step.most_changed()]
    assert np.abs(change).argmax() in places and change[places].all()
    assert trace_step(before, stepped(after)) is None


def test_a_batch_worked_through_in_parts_gives_its_first_row():
    start = api.load("net-5").project.current
    before = replace(start, settings=replace(start.settings, batch_size=FULL_BATCH, jitter=0.0))
    rows = before.data.dataset.inputs[before.training_rows[:1]]
    np.testing.assert_array_equal(trace_step(before, stepped(before)).backprop.trace.a[0], rows)
