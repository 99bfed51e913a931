"""Every printed equation holds on a calculator to the digits shown, and agrees with the engine."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from nnplayground.base.jobs import finish
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.prepared import PreparedData
from nnplayground.editing import edits
from nnplayground.editing.adapt_to_data import input_layer
from nnplayground.engine.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import predict, trace
from nnplayground.engine.layers import dense, of_kind
from nnplayground.engine.losses import LOSSES
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.settings import Settings
from nnplayground.explain.inside.response import response
from nnplayground.explain.inside.selection import Spot, spot_of_parameter
from nnplayground.explain.maths.arithmetic import cost_equation
from nnplayground.explain.maths.counting import count_lines
from nnplayground.explain.maths.neuron_sum import neuron_sum
from nnplayground.explain.maths.patch import patch_of
from nnplayground.explain.maths.sheet import sheet_of, step_on_row
from nnplayground.explain.maths.stages import StepStage, page_of, stages_of
from nnplayground.explain.maths.terms import terms_of
from nnplayground.explain.maths.worked_step import work_step
from nnplayground.project.examples import EXAMPLES
from tests.explain import calculator
from tests.explain.calculator import calculate, rounds_to
from tests.projects import EVERY_KIND, PROJECTS, make

CASES = {name: build for name, build in PROJECTS.items() if name != "no data"} | EVERY_KIND
CASES |= {f"example {name}": example.open for name, example in EXAMPLES.items() if not example.collects}


def check_equation(equation):
    if (by_hand := calculate(equation.arithmetic)) is None:
        return
    assert rounds_to(by_hand, equation.result, equation.digits), str(equation)
    # Where float32 has rounded, the calculator's result is printed. That must not hide a wrong formula.
    terms = [each for each in equation.arithmetic.split(" + ") if each.count("(") == each.count(")")]
    noise = 2e-6 * max(1, *(abs(calculate(each)) for each in terms)) if terms else 2e-6
    assert by_hand == pytest.approx(equation.value, rel=1e-3, abs=noise), str(equation)


def check_neuron(network, signals, neuron):
    terms, g = terms_of(network, signals, neuron), network.activation(neuron.layer)
    a = signals.a[neuron.layer][0, neuron.unit]
    plain = g.elementwise and not network.layers[neuron.layer].off
    table = neuron_sum(terms, terms.largest(6), g if plain else None, float(a))
    for x, w, printed in zip(table.inputs, table.weights, table.products, strict=False):
        assert rounds_to(calculate(f"{x}·{w}"), printed, 4), table
    assert rounds_to(calculate(" + ".join(table.products)), table.z), table
    assert calculate(table.z) == pytest.approx(terms.z, abs=3e-3 * np.abs(terms.products).sum())
    if plain:
        function = calculator.ACTIVATIONS[g.title.replace(" ", "")]
        assert rounds_to(function(calculate(table.z)), table.a), table
        z, value, derivative = response(network, neuron.layer, neuron.unit, signals, signals).reading
        z = calculate(z)
        assert rounds_to(function(z), value), (z, value)
        if abs(z) > 1e-4:
            by_hand = (function(z + 1e-6) - function(z - 1e-6)) / 2e-6
            assert rounds_to(by_hand, derivative) or abs(by_hand - calculate(derivative)) < 1e-6


def check(now, row, rng):
    dataset, network = now.data.dataset, now.network
    step = finish(work_step(now, dataset.inputs[row], dataset.targets[row]))
    pages = [page_of(step, stage) for stage in stages_of(network)]
    for index in rng.integers(network.architecture.size, size=3):
        spot = spot_of_parameter(network, int(index))
        pages += [page_of(step, StepStage(kind), spot) for kind in ("chain", "update")]
    for equation in (each for page in pages for row in page.rows for each in row):
        check_equation(equation)
    check_equation(cost_equation(now, step.backprop.loss))
    for layer, shape in enumerate(network.architecture.shapes[1:], 1):
        check_neuron(network, step.backprop.trace, Spot(layer, int(rng.integers(shape.units))))
    return step


@pytest.mark.parametrize("case", CASES)
def test_examples_and_every_kind_of_layer(case):
    check(CASES[case]().current, 0, np.random.default_rng(0))  # a table's first row has missing values


def test_digits_that_are_read_with_certainty():
    now, rng = EXAMPLES["draw"].open().current, np.random.default_rng(1)
    steps = [check(now, row, rng) for row in now.data.rows["test"][:8]]
    assert any(1 - 1e-5 < step.backprop.trace.outputs.max() < 1 for step in steps)


@pytest.mark.parametrize(("output", "loss"), list(product(ACTIVATIONS, LOSSES)))
def test_every_activation_loss_and_optimizer_from_small_weights_to_saturated(output, loss):
    data, rng = PreparedData(load_builtin("circles")), np.random.default_rng(list((output + loss).encode()))
    for optimizer, scale in zip(OPTIMIZERS, rng.permutation([0.01, 1, 3, 10, 40]), strict=True):
        hidden = dense(5, str(rng.choice(HIDDEN_ACTIVATIONS)))
        layers = [input_layer(data), hidden, dense(2 if output == "softmax" else 1, output)]
        settings = Settings(loss, optimizer, weight_decay=0.02, l1=0.003, schedule="cosine")
        now = edits.fresh(Architecture.of(layers), settings, data)
        weights = (scale * rng.standard_normal(now.network.architecture.size)).astype(np.float32)
        now = check(replace(now, network=now.network.with_parameters(weights)), 0, rng).after
        if now is not None:  # now the optimizer has a state
            check(now, 1, rng)


@pytest.mark.parametrize("scale", [1e-4, 0.1, 1, 1001])
def test_a_step_unit_is_off_at_every_tie_and_on_just_above(scale):
    network = PROJECTS["perceptron"]().current.network
    for first, second in product(range(1, 10), repeat=2):
        tie = np.array([first, second, -first - second]) * scale / 10
        signals = trace(network.with_parameters(tie.astype(np.float32)), np.ones((1, 2)))
        assert (signals.z[1].item(), signals.a[1].item()) == (0, 0)
        above = (tie + np.array([0, 0, 1e-4 * scale])).astype(np.float32)
        assert predict(network.with_parameters(above), np.ones((1, 2))) == 1


def test_a_layer_that_explains_nothing_still_gives_true_lines(bare_kind):
    layers = dense(3), of_kind(bare_kind, 4, "tanh"), dense(2, "softmax")
    now = make(PreparedData(load_builtin("moons")), *layers, skips=[(1, 3)]).current
    step = check(now, 0, np.random.default_rng(0))
    assert [line.sum for line in count_lines(now.network)][1] == "3 × 3 + 4 × 3 + 4"
    for index in range(now.network.architecture.size):
        assert spot_of_parameter(now.network, index).parameter(now.network) == index
    assert "v₂₃⁽²⁾" in " ".join(sheet_of("", step, blanks=False).given)


def test_every_line_of_a_sheet_with_normalisation_and_residuals():
    sheet = sheet_of("", step_on_row(PROJECTS["residual block"]().current), blanks=False)
    lines = {line.symbol: line for section in sheet.sections for line in section.lines}
    assert {"μ⁽²⁾", "σ⁽²⁾", "x̂₁⁽²⁾", "p⁽⁵⁾", "q⁽⁵⁾", "∂E/∂γ₁⁽²⁾", "new γ₄⁽⁵⁾"} <= lines.keys()
    for line in lines.values():
        by_hand = calculate(line.arithmetic)
        assert by_hand is None or rounds_to(by_hand, line.result, 6), line
    assert "decay" in lines["∇ (w₁₁⁽¹⁾)"].arithmetic and "∇ (γ₁⁽²⁾)" not in lines


def test_a_patch_lists_its_residual_apart_from_the_other_maps():
    now = PROJECTS["residual maps"]().current
    signals = trace(now.network, now.sample(1))
    patch = patch_of(now.network, signals, Spot(3, 70))
    assert patch.skipped_in == signals.a[1][0, 70]
    assert patch.total + patch.rest + patch.skipped_in + patch.bias == pytest.approx(
        signals.z[3][0, 70], abs=1e-5
    )
