"""The Neuron and Mathematics tabs for text: what is shown holds by hand, and agrees with the reference."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from nnplayground.base.jobs import finish
from nnplayground.data.prepared import PreparedData
from nnplayground.data.text.corpus import corpus_of
from nnplayground.data.text.datasets import recut, text_dataset
from nnplayground.editing import edits
from nnplayground.engine import reference
from nnplayground.engine.inference import trace
from nnplayground.engine.settings import Settings
from nnplayground.engine.transformer import transformer
from nnplayground.explain.inside.response import response
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.maths.counting import count_lines
from nnplayground.explain.maths.stages import StepStage, page_of
from nnplayground.explain.maths.tables import WorkedHead, softmax_table
from nnplayground.explain.maths.terms import terms_of
from nnplayground.explain.maths.worked_step import work_step
from nnplayground.project.examples import EXAMPLES
from nnplayground.ui.diagram import attention_lines
from tests.explain.calculator import calculate, rounds_to
from tests.ui.diagram.test_letters import typed
from tests.ui.driving import click
from tests.ui.workspace.test_workspace import find


def textbook(network, signals, layer):
    """The attention layer's input and its heads, as `reference` takes them."""
    main = network.architecture.incoming[layer][0]
    own = {name: each.astype(float) for name, each in network.parameters_of(main).items()}
    parts = (np.split(own[name], main.heads) for name in ("queries", "keys", "values"))
    slopes = own["slopes"][:, 0] if main.slopes else [0] * main.heads
    x = signals.a[layer - 1][0].reshape(main.source_shape.positions, -1).astype(float)
    return x, [reference.Head(*each) for each in zip(*parts, slopes, strict=True)], own["output"]


def by_hand(table, most):
    """Every cell, as a calculator gives it from the cell's printed equation."""
    rows = []
    for row, line in enumerate(table.lines):
        equations = [table.equation((row, at), most) for at in range(len(line.values) + bool(line.total))]
        rows.append([calculate(each.arithmetic) for each in equations])
        assert all(rounds_to(value, each.result, 4) for value, each in zip(rows[-1], equations, strict=True))
    return rows


@pytest.mark.parametrize(("slopes", "scale", "most"), [(False, 0.6, 99), (True, 0.6, 3), (True, 2, 3)])
def test_every_cell_holds_by_hand_and_is_what_the_reference_gives(slopes, scale, most):
    text = text_dataset("", corpus_of("".join(f"{a}{b}na\n" for a in "abcdef" for b in "aeiou"), "lines"))
    data = PreparedData(recut(text, window=6, every_position=True))
    spec = data.schema.input.text
    now = edits.fresh(transformer(len(spec.alphabet), 6, 6, 1, 2, slopes), Settings("cross-entropy"), data)
    weights = scale * np.random.default_rng(0).standard_normal(now.network.architecture.size)
    now = replace(now, network=now.network.with_parameters(weights.astype(np.float32)))
    network, signals = now.network, trace(now.network, spec.row("bana")[None])
    x, heads, w_o = textbook(network, signals, 4)
    results = reference.attention(x, heads, np.eye(6))

    def close(wanted):
        return pytest.approx(wanted, rel=1e-3, abs=1e-9)

    for t, head, part in (0, 0, 0), (4, 1, 2), (5, 0, 1):
        worked, own = WorkedHead(now, signals, Spot(4, 6 * t + 1), head, None, part), heads[head]
        q, k, v = own.w_q @ x[t], x[: t + 1] @ own.w_k.T, x[: t + 1] @ own.w_v.T
        query, *keys = by_hand(worked.keys(), most)
        assert (query, np.array(keys)) == (close(q), close(np.column_stack([k, k @ q])))
        _, scores, _, shares = by_hand(worked.softmax(), most)
        assert scores == close(k @ q / 3**0.5 - own.slope * (t - np.arange(t + 1)))
        _, values, products = by_hand(worked.mix(), most)
        assert (values, products[:-1]) == (close(v[:, part]), close(shares[:-1] * v[:, part]))
        assert products[-1] == close(results[t, 3 * head + part])
        added = signals.a[2][0, 6 * t + 1] + network.parameters[network.bias_index(4, 1)]
        terms = terms_of(network, signals, Spot(4, 6 * t + 1))
        assert terms.products.sum() == close(reference.attention(x, heads, w_o)[t, 1] + added)

    size, output = len(spec.alphabet), network.architecture.output
    z, _, chances = by_hand(softmax_table(now, signals, Spot(output, 4 * size + 2)), most)
    assert z == close(signals.z[-1][0, 4 * size : 5 * size])
    assert chances[:-1] == close(reference.softmax(signals.z[-1].reshape(6, -1).astype(float))[4])

    curve = response(network, output, 4 * size + 2, signals, signals)
    assert calculate(curve.reading[1]) == pytest.approx(chances[2], rel=1e-2)

    for layer in range(1, output + 1):  # each field edits the weight that it shows
        terms = terms_of(network, signals, Spot(layer, 3 * network.architecture.shapes[layer].channels + 2))
        assert terms.products.sum() == pytest.approx(terms.z, abs=1e-3)
        for term in np.flatnonzero(terms.parameters >= 0):
            assert terms.link(term).parameter(network) == terms.parameters[term]
            assert network.parameters[terms.parameters[term]] == terms.weights[term]

    step = finish(work_step(now, spec.row("ba"), spec.encode("n")[0]))
    loss = page_of(step, StepStage("loss")).rows[-1][0]
    wanted = -np.log(reference.softmax(signals.z[-1].reshape(6, -1).astype(float))[2, spec.encode("n")[0]])
    assert (calculate(loss.arithmetic), step.backprop.loss) == (close(wanted), close(wanted))
    for layer, entry in (
        (1, ("vectors", 6 * spec.encode("b")[0] + 3)),
        (2, ("vectors", 8)),
        (4, ("output", 16)),
    ):
        gradient = page_of(step, StepStage("chain"), Spot(layer, entry=entry)).rows[-1][0]
        assert gradient.value and calculate(gradient.arithmetic) == close(gradient.value)


@pytest.mark.parametrize("name", ["bigram", "next-letter", "transformer"])
def test_the_parameter_count_adds_up(name):
    network = EXAMPLES[name].open().current.network
    sums = (re.sub(r"[a-z, ]", "", line.sum).replace("×", "·") for line in count_lines(network))
    assert sum(calculate(each) or 0 for each in sums) == len(network.parameters)


def shown(picture):
    """The table's rows of numbers, read from its text."""
    QApplication.processEvents()  # which lay it out
    return [[calculate(cell) for cell in row[1:]] for row in picture.texts(picture.grid())[1:]]


def press(window, name):
    QTest.mouseClick(find(window, name), Qt.MouseButton.LeftButton)


def test_a_line_of_attention_is_worked_out_and_a_letter_is_followed_back(open_window, qtbot):
    h = typed(open_window, qtbot, "sums", "17+25=0")
    view, diagram = h.document.view, h.diagram
    h.window.resize(1366, 768)
    press(h.window, "whyButton")
    panel = find(h.window, "neuronPanel")
    assert "[sum of all 13]" in panel.caption.text() and panel.picture.result.a.startswith("ŷ₈,₇ = 0.99")

    click(diagram, diagram.transform.map(h.layout.chips(4)[2][1].center()))
    curve, _, share = attention_lines.focus_curves(diagram.scene, h.layout, h.layout.columns[4])[1]
    click(diagram, diagram.transform.map(curve.pointAtPercent(0.1)))
    table, (x, heads, _) = find(h.window, "softmaxTable"), textbook(h.document.network, view.trace, 4)
    dots, scores, _, shares = shown(table)
    wanted = (x[:8] @ heads[1].w_k.T) @ (heads[1].w_q @ x[7])
    assert table.isVisible() and dots[:8] == pytest.approx(wanted, abs=6e-4)
    assert scores[:8] == pytest.approx(np.array(dots[:8]) / 8**0.5, abs=1e-3)
    assert shares[:8] == pytest.approx(reference.softmax(np.array(scores[:8])), abs=1e-3)
    assert shares[table.cell[1]] == pytest.approx(share, abs=1e-3)

    click(table, table.grid().box(1, 2).center())
    QTest.keyClick(table, Qt.Key.Key_Right)
    assert table.arithmetic().startswith("e₈,₄ = ") and "/ √(8) = " in table.arithmetic()
    QTest.keyClick(panel.head_tables.heads, Qt.Key.Key_Down)
    assert diagram.scene.head == panel.head_tables.worked.head == 2

    QTest.mouseClick(panel.head_tables.steps.buttons["sum"], Qt.MouseButton.LeftButton)
    row, line = next(each for each in enumerate(panel.picture.lines) if each[1].name.startswith("h"))
    click(panel.picture, panel.picture.columns.cell(row, 0, 40).toRectF().center())
    press(h.window, "followBackButton")
    mix = find(h.window, "mixTable")
    assert mix.isVisible() and mix.arithmetic().startswith(line.name)
    assert shown(mix)[-1][-1] == pytest.approx(calculate(line.input), abs=1e-3)
    click(mix, mix.grid().box(1, 4).center())
    visited = []
    while panel.back.isEnabled():
        press(h.window, "followBackButton")
        visited.append(view.focus)
    assert [each.layer for each in visited] == [3, 2, 1, 0] and visited[-1] == Spot(0, 4)


@pytest.mark.parametrize("name", ["bigram", "transformer"])
def test_a_worked_step_makes_the_chosen_letter_likelier(open_window, qtbot, name):
    h = typed(open_window, qtbot, name, "lon")
    h.window.show_panel("step")
    panel, spec = find(h.window, "stepPanel"), h.document.checkpoint.schema.input.text
    view, letter = h.document.view, spec.encode("a")[0]
    before = spec.next_of(view.probe.row, view.trace.outputs[0])[letter]
    QTest.keyClick(panel._answer._choice, Qt.Key.Key_A)
    qtbot.waitUntil(find(h.window, "applyStepButton").isEnabled)
    while not panel.page.title.startswith("Loss"):
        press(h.window, "nextStageButton")
    assert calculate(panel.page.rows[-1][0].arithmetic) == pytest.approx(-np.log(before), rel=1e-3)
    press(h.window, "applyStepButton")
    assert spec.next_of(view.probe.row, view.trace.outputs[0])[letter] > before
