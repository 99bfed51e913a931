"""Every kind of layer, taken from its table, from the palette into the diagram."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nnplayground.api import Model
from nnplayground.engine.layers import HIDDEN_KINDS, convolution, dense
from nnplayground.explain.inside.selection import Spot
from nnplayground.ui.diagram import drops
from nnplayground.ui.diagram.palette import PIECES
from nnplayground.ui.panels.registry import PANELS
from tests.projects import images, make
from tests.ui.charts.reading import on_screen
from tests.ui.driving import click, settle
from tests.ui.hands import Hands
from tests.ui.workspace.test_workspace import find


@pytest.mark.parametrize("kind", HIDDEN_KINDS, ids=lambda kind: kind.name)
def test_it_is_dragged_in_drawn_and_explained(open_window, qtbot, tmp_path, kind):
    (piece,) = (piece for piece in PIECES if piece.layer == kind.name)
    Model(make(images((-1.0, 1.0)), convolution(2, stride=2), dense(3, "softmax"))).save(
        tmp_path / "start.nnp"
    )
    h = Hands(open_window(str(tmp_path / "start.nnp")), qtbot)
    h.carry(piece.name, h.gap(2))
    settle(qtbot, h.window)
    assert [layer.kind for layer in h.document.network.layers] == ["input", "convolution", kind.name, "dense"]
    h.document.view.select(None)
    before = on_screen(h.diagram)
    click(h.diagram, h.neuron(2))
    assert h.document.view.selection.layer == 2
    h.window.repaint()  # an error while painting any panel fails the test
    assert on_screen(h.diagram).differs(before, h.neuron(2))
    show_in(qtbot, h, ("neuron", "formula", "step"), [Spot(2, 0)])


def show_in(qtbot, h, panels, spots):
    """An error while painting fails the test."""
    for name in filter(h.window.workspace.shows, panels):
        h.window.workspace.panel(name)
        for spot in spots:
            h.document.view.select(spot)
            settle(qtbot, h.window)
            h.window.repaint()


def test_a_residual_is_dragged_in_refused_and_undone(open_window, qtbot):
    h = Hands(open_window("vanishing-gradients"), qtbot)
    before = h.document.network
    QTest.keyClick(find(h.window, "layerPiece"), Qt.Key.Key_Down)
    assert find(h.window, "layerNormPiece").isVisible() and not find(h.window, "maxPoolPiece").isVisible()
    h.carry("residual", h.neuron(2))
    assert "would be 2 and 8" in h.notice and h.document.network is before
    h.carry("residual", h.neuron(4))
    h.choose(h.neuron(1), "Residual connection to", "Hidden 6")
    assert h.document.network.architecture.skips == ((2, 4, "residual"), (1, 6, "residual"))
    assert h.document.network.parameter_count == before.parameter_count
    h.document.undo()
    h.document.undo()
    assert h.document.network.architecture == before.architecture


def test_a_gain_is_typed_in_the_neuron_tab_under_its_mean_and_spread(open_window, qtbot):
    h = Hands(open_window("29-parameters"), qtbot)
    h.carry("layerNorm", h.gap(2))
    show_in(qtbot, h, ["neuron"], [Spot(2, 1)])
    panel = find(h.window, "neuronPanel")
    assert [line.text().split()[0] for line in panel.step_lines] == ["μ⁽²⁾", "σ⁽²⁾", "x̂₂⁽²⁾"]
    assert (panel.picture.lines[1].name, panel.picture.lines[1].weight_symbol) == ("x̂₂⁽²⁾", "γ₂⁽²⁾")
    field = panel.picture.controls[1].field
    field.selectAll()
    QTest.keyClicks(field, "2.5")
    QTest.keyClick(field, Qt.Key.Key_Return)
    network = h.document.network
    assert network.weights(network.architecture.incoming[2][0]).ravel().tolist() == [1, 2.5, 1]


def test_every_panel_takes_normalisation_a_residual_and_a_layer_that_offers_nothing(
    open_window, qtbot, bare_kind
):
    h = Hands(open_window("29-parameters"), qtbot)
    for drop in (
        drops.inserting(2, bare_kind),
        drops.inserting(3, "layer-norm"),
        drops.skipping(1, 4, "residual"),
    ):
        h.diagram.apply(drop)
    assert find(h.window, "parameterCount").text() == str(29 + (9 + 9 + 3) + (3 + 3))
    spots = [Spot(2, entry=("down", 4)), Spot(2, 0), Spot(3, 1, (2, 1)), Spot(4, 0)]
    show_in(qtbot, h, [place.name for place in PANELS], spots)
