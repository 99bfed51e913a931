"""Every kind of layer, taken from its table, from the palette into the diagram."""

import pytest

from nnplayground.api import Model
from nnplayground.engine.layers import HIDDEN_KINDS, dense
from nnplayground.ui.diagram.palette import PIECES
from tests.projects import images, make
from tests.ui.charts.reading import on_screen
from tests.ui.driving import click, settle
from tests.ui.hands import Hands


@pytest.mark.parametrize("kind", HIDDEN_KINDS, ids=lambda kind: kind.name)
def test_it_is_dragged_in_drawn_and_explained(open_window, qtbot, tmp_path, kind):
    (piece,) = (piece for piece in PIECES if piece.layer == kind.name)
    Model(make(images((-1.0, 1.0)), dense(3, "softmax"))).save(tmp_path / "start.nnp")
    h = Hands(open_window(str(tmp_path / "start.nnp")), qtbot)
    h.carry(piece.name, h.gap(1))
    settle(qtbot, h.window)
    assert [layer.kind for layer in h.document.network.layers] == ["input", kind.name, "dense"]
    h.document.view.select(None)
    before = on_screen(h.diagram)
    click(h.diagram, h.neuron(1))
    assert h.document.view.selection.layer == 1
    h.window.repaint()  # an error while painting any panel fails the test
    assert on_screen(h.diagram).differs(before, h.neuron(1))
