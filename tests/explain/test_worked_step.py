"""The worked step's update is compared with real training."""

from dataclasses import replace

import numpy as np
import pytest

from nnplayground.base.jobs import finish
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import Split
from nnplayground.engine.inference import trace
from nnplayground.engine.optimizers import OPTIMIZERS, SCHEDULES
from nnplayground.explain.inside.selection import Spot, spot_of_parameter
from nnplayground.explain.maths.stages import StepStage, page_of
from nnplayground.explain.maths.terms import terms_of
from nnplayground.explain.maths.worked_step import work_step
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.run import Run
from tests.projects import EVERY_KIND, PROJECTS

CASES = {name: build for name, build in PROJECTS.items() if name != "no data"} | {
    **EVERY_KIND,
    "saturated": lambda: EXAMPLES["and-gate"].open(),
}


def step_on(now, row=1):
    dataset = now.data.dataset
    return finish(work_step(now, dataset.inputs[row], dataset.targets[row]))


def some_parameters(network):
    spans = [*network.architecture.weight_spans.values(), *network.architecture.bias_spans]
    rng = np.random.default_rng(0)
    return [
        int(i) for span in spans if span.stop > span.start for i in rng.integers(span.start, span.stop, 3)
    ]


@pytest.mark.parametrize("case", CASES)
def test_shown_terms_and_the_rest_add_up_to_z(case):
    now = CASES[case]().current
    signals = trace(now.network, now.sample(1))
    for layer, shape in enumerate(now.network.architecture.shapes[1:], 1):
        for unit in (0, shape.units // 2, shape.units - 1):
            terms = terms_of(now.network, signals, Spot(layer, unit))
            shown = terms.largest(3)
            assert terms.products[shown].sum() + terms.rest(shown) == pytest.approx(
                signals.z[layer][0, unit], abs=1e-5
            )
            assert {term for skip in range(len(terms)) for term in terms.largest(3, skip)} == set(
                range(len(terms))
            )


def alone_with_one_row(now, **settings):
    """The same network, three real steps into training on a single row."""
    dataset = now.data.dataset
    one = replace(dataset, inputs=dataset.inputs[1:2], targets=dataset.targets[1:2], test_rows=0)
    data = PreparedData(one, Split(test=0, validation=0), now.data.extras)
    return finish(Run(replace(now, data=data, settings=replace(now.settings, **settings))).until(3))


@pytest.mark.parametrize(
    ("case", "optimizer", "schedule"),
    [(case, name, "cosine") for case in ("extras", "convolution", "perceptron") for name in OPTIMIZERS]
    + [("extras", "sgd", name) for name in SCHEDULES],
)
def test_the_displayed_update_is_a_real_training_step(case, optimizer, schedule):
    now = alone_with_one_row(
        CASES[case]().current,
        optimizer=optimizer,
        learning_rate=0.01,
        weight_decay=0.3,
        l1=0.02,
        schedule=schedule,
        schedule_epochs=6,
    )
    trained, step = finish(Run(now).until(4)), step_on(now, 0)
    np.testing.assert_array_equal(step.after.network.parameters, trained.network.parameters)
    np.testing.assert_array_equal(step.after.progress.moments, trained.progress.moments)
    assert (step.after.progress.step, step.after.progress.updates) == (4, trained.progress.updates)
    for index in some_parameters(now.network):
        spot = spot_of_parameter(now.network, index)
        if spot.source is not None:
            *_, (change,), (new,) = page_of(step, StepStage("update"), spot).rows
            real = trained.network.parameters[index]
            assert new.value == real
            assert change.value == pytest.approx(real - now.network.parameters[index], rel=1e-4, abs=2e-7)


def test_the_perceptron_rule_moves_the_weights_by_error_times_input():
    now = CASES["perceptron"]().current
    now = replace(now, network=now.network.with_parameters(np.array([0, 0, -1], np.float32)))
    step = finish(work_step(now, np.array([1.0, 0.0]), 1.0))
    rate = now.settings.learning_rate
    np.testing.assert_allclose(step.after.network.parameters, [rate, 0, rate - 1], rtol=1e-6)
    assert "perceptron rule" in page_of(step, StepStage("backward", 1)).note


def test_a_step_that_runs_away_is_not_offered():
    now = CASES["regression"]().current
    huge = now.network.with_parameters(now.network.parameters * 1e5)
    step = step_on(replace(now, network=huge, settings=replace(now.settings, learning_rate=1e6)))
    assert step.after is None
    assert "run away" in page_of(step, StepStage("update")).note


@pytest.mark.parametrize(("kind", "letter"), [("forward", "z"), ("backward", "δ")])
def test_output_rows_name_their_class(kind, letter):
    now = EXAMPLES["net-1"].open().current
    rows = page_of(step_on(now), StepStage(kind, 1)).rows
    assert rows[0][0].symbol.startswith("Class 0: ") and rows[9][0].symbol.startswith("Class 9: ")
    assert any(f"{letter}₁" in each.symbol for each in rows[0])
