"""The diagram of networks that read letters, worked with real events."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtTest import QTest

from nnplayground.data.text.corpus import corpus_of
from nnplayground.data.text.datasets import text_dataset
from nnplayground.engine.inference import trace
from nnplayground.explain.inside.selection import Spot
from nnplayground.project import text_recipes
from nnplayground.project.examples import EXAMPLES
from nnplayground.ui.diagram import attention_lines
from nnplayground.ui.diagram.attention_grid import AttentionGrid
from nnplayground.ui.diagram.palette import PieceButton
from nnplayground.ui.files.pictures import diagram_picture
from tests.ui.charts.reading import on_screen
from tests.ui.driving import click, drag
from tests.ui.hands import Hands
from tests.ui.workspace.test_workspace import find

Key = Qt.Key
OUTSIDE = QPointF(300, -40)


def typed(open_window, qtbot, example, text):
    h = Hands(open_window(example), qtbot)
    field = find(h.window, "textInput")
    field.selectAll()
    QTest.keyClicks(field, text)
    return h


def pieces(h):
    return [each.piece.name for each in h.window.findChildren(PieceButton) if each.isVisible()]


def test_blocks_heads_width_and_window_change_by_mouse_and_each_is_one_undo(open_window, qtbot):
    h = typed(open_window, qtbot, "sums", "17+25=")
    assert sorted(pieces(h)) == ["attention", "block", "layer", "neuron"]
    start, outputs, outlines = h.document.network, h.outputs(), [h.outline]

    def changed_to(outline):
        assert h.outline == outline
        assert find(h.window, "parameterCount").text() == f"{len(h.document.network.parameters):,}"
        outlines.append(outline)

    click(h.diagram, h.control(4, "plus"))
    changed_to("10-32-5h-128-32-4h-128-32-13")
    click(h.diagram, h.control(1, "plus"))
    changed_to("10-33-5h-128-33-4h-128-33-13")
    h.carry("block", h.gap(7))  # inside the first block, so it goes to the nearest end
    changed_to("10-33-5h-128-33-5h-132-33-4h-128-33-13")
    np.testing.assert_allclose(h.outputs(), outputs, atol=1e-3)
    drag(h.diagram, [h.control(8, "block"), h.gap(18)])
    changed_to("10-33-5h-128-33-4h-128-33-5h-132-33-13")
    drag(h.diagram, [h.control(13, "block"), OUTSIDE])
    changed_to("10-33-5h-128-33-4h-128-33-13")
    h.carry("attention", h.gap(13))
    changed_to("10-33-5h-128-33-4h-128-33-5h-13")
    drag(h.diagram, [h.control(14, "title"), OUTSIDE])
    changed_to("10-33-5h-128-33-4h-128-33-13")
    click(h.diagram, h.control(0, "plus"))
    changed_to("11-33-5h-128-33-4h-128-33-13")
    assert "".join(h.diagram.scene.letters) == "⏎17+25="
    drag(h.diagram, [h.control(1, "title"), OUTSIDE])
    assert "Remove the blocks first" in h.notice
    for outline in outlines[-2::-1]:
        h.document.undo()
        assert h.outline == outline
    np.testing.assert_array_equal(h.document.network.parameters, start.parameters)


def test_attention_is_drawn_with_its_real_weights_and_any_unit_is_selected(open_window, qtbot):
    h = typed(open_window, qtbot, "sums", "17+25=04")
    diagram, layout, network = h.diagram, h.layout, h.document.network
    a, own = (
        h.document.view.trace.a[3][0].reshape(10, 32)[:9],
        network.parameters_of(layout.architecture.incoming[4][0]),
    )
    scores = (a @ own["keys"][8:16].T) @ (own["queries"][8:16] @ a[8]) / 8**0.5
    weights = np.exp(scores) / np.exp(scores).sum()

    before = on_screen(diagram)
    click(diagram, diagram.transform.map(layout.chips(4)[2][1].center()))
    curves = attention_lines.focus_curves(diagram.scene, layout, layout.columns[4])
    assert {head for _, head, _ in curves} == {1}
    assert [weight for *_, weight in curves] == pytest.approx(
        sorted(weights[weights >= 0.04])[::-1], abs=1e-4
    )
    assert curves[0][0].pointAtPercent(0).y() == layout.columns[4].ys[weights.argmax()]
    assert on_screen(diagram).differs(before, diagram.transform.map(layout.chips(4)[1][1].center()))
    click(diagram, diagram.transform.map(curves[0][0].pointAtPercent(0.5)))
    assert h.document.view.selection == Spot(4, 8 * 32)

    for layer, unit in (0, 3), (3, 2 * 32 + 9), (4, 5 * 32 + 31), (6, 7 * 128 + 77), (14, 8 * 13 + 4):
        centre = diagram.transform.map(layout.columns[layer].unit_box(unit).center())
        assert diagram.spot_at(diagram.to_diagram(centre)) == Spot(layer, unit)
    click(diagram, diagram.transform.map(layout.columns[4].unit_box(5 * 32 + 10).center()))
    h.keys(Key.Key_Down, Key.Key_Down, Key.Key_Down)
    h.keys(Key.Key_Up, held=Qt.KeyboardModifier.ShiftModifier)
    assert h.document.view.selection == Spot(4, 8 * 32 + 9)
    assert "Attention 4, neuron 10 at letter 9" in diagram.accessibleDescription()

    click(diagram, h.control(4, "grid"))
    grid, source = AttentionGrid.of(diagram.scene), int(weights.argmax())
    assert grid.cell_at(grid.cell(1, 8, source).center()) == (1, 8, source)
    assert f"{100 * weights.max():.1f}%" in attention_lines.describe(diagram.scene, 4, 1, 8, source)
    h.keys(Key.Key_H, Key.Key_H, Key.Key_H)
    assert list(AttentionGrid.of(diagram.scene).grids) == [0, 1, 2, 3]
    diagram.repaint()
    h.keys(Key.Key_Escape)
    assert AttentionGrid.of(diagram.scene) is None and h.document.view.selection is not None


def test_an_embedding_is_dragged_in_and_out(open_window, qtbot):
    h = typed(open_window, qtbot, "bigram", "o")
    assert "embedding" in pieces(h) and "block" not in pieces(h)
    h.carry("embedding", h.gap(2))
    assert h.document.network.layers[1].kind == "embedding" and "embedding" not in pieces(h)
    drag(h.diagram, [h.control(1, "title"), OUTSIDE])
    assert h.outline == "1-29-29"
    click(h.diagram, h.neuron(2, 5))
    assert h.document.view.selection == Spot(2, 5)
    other = EXAMPLES["xor"].recipe()  # the diagram moves from rows of letters to plain neurons
    h.document.edit("other", lambda now: other)
    assert h.layout.architecture == other.network.architecture


def test_a_skip_that_goes_with_a_layer_is_reported(open_window, qtbot):
    h = Hands(open_window("29-parameters"), qtbot)
    h.choose(h.neuron(1), "Skip connection to", "Output")
    drag(h.diagram, [h.control(2, "title"), OUTSIDE])
    assert "The skip hidden 1 → output was removed too" in h.notice
    h.document.undo()
    assert len(h.document.network.architecture.skips) == 1


def test_letters_stay_text_in_the_exported_picture(qtbot, tmp_path):
    now = text_recipes.transformer(
        text_dataset("marks", corpus_of("".join(f"<&{n}>\n" for n in range(40)), "lines"))
    )
    signals = trace(now.network, now.schema.input.text.row("<&")[None])
    svg = QSvgGenerator()
    svg.setFileName(str(tmp_path / "diagram.svg"))
    with QPainter(svg) as painter:
        diagram_picture(now, signals).paint(painter)
    texts = [each.text for each in ElementTree.parse(tmp_path / "diagram.svg").findall(".//{*}text")]
    assert (
        texts.count("<") >= 5 and "&" in texts and "block 2" in texts
    )  # the input, and both ends of the lines
