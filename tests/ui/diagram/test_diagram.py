"""The diagram editor, through real mouse and key events."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMenu

from nnplayground.explain.inside.selection import Spot
from nnplayground.project import recipes
from nnplayground.state.checkpoint import Project
from nnplayground.ui.diagram.overlay import dropped_units
from tests.ui.charts.reading import on_screen
from tests.ui.driving import click, drag, hover, named, release, settle, train_for
from tests.ui.hands import Hands

Key = Qt.Key
SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def hands(open_window, qtbot):
    return lambda model="29-parameters": Hands(open_window(model), qtbot)


def test_a_dragged_neuron_is_previewed_and_changes_no_output(hands):
    h = hands()
    count = h.window.findChild(QLabel, "parameterCount")
    before = h.outputs()
    assert count.text() == "29"
    button, there = h.carry("neuron", h.neuron(1), let_go=False)
    assert h.window.toolbar.counter.change.text() == "+6"
    assert h.outline == "2-3-3-2"
    release(button, there)
    assert (h.outline, count.text(), h.window.toolbar.counter.change.text()) == ("2-4-3-2", "35", "")
    np.testing.assert_allclose(h.outputs(), before, atol=1e-6)


def test_a_layer_dropped_into_a_gap_keeps_the_accuracy(hands, qtbot):
    h = hands()
    train_for(qtbot, h.window, 100)
    before = h.document.scores["train"].accuracy
    h.carry("layer", h.gap(2))
    assert h.outline == "2-3-3-3-2"
    assert h.document.scores["train"].accuracy > before - 0.01


def test_neurons_move_between_layers_and_off_the_diagram(hands):
    h = hands()
    drag(h.diagram, [h.neuron(1), h.neuron(2)])
    assert h.outline == "2-2-4-2"
    drag(h.diagram, [h.neuron(2, 1), QPointF(200, -30)])
    assert h.outline == "2-2-3-2"
    h.window.menus.actions["undo"].trigger()
    h.window.menus.actions["undo"].trigger()
    assert h.outline == "2-3-3-2"


def test_handle_buttons_and_typing_resize_and_the_header_reorders(hands):
    h = hands()
    drag(h.diagram, [h.control(1, "handle"), h.control(1, "handle") + QPointF(0, 30)])
    assert h.outline == "2-5-3-2"
    click(h.diagram, h.control(2, "plus"))
    click(h.diagram, h.control(1, "minus"))
    click(h.diagram, h.control(2, "size"))
    h.type("12")
    assert h.outline == "2-4-12-2"
    drag(h.diagram, [h.control(1, "title"), h.gap(3)])
    assert h.outline == "2-12-4-2"


def test_escape_gives_up_a_drag(hands):
    h = hands()
    button, there = h.carry("layer", h.gap(1), let_go=False)
    h.keys(Key.Key_Escape)
    release(button, there)
    assert h.outline == "2-3-3-2"


def test_data_fixes_the_ends_but_a_new_network_does_not(hands):
    h = hands()
    h.carry("neuron", h.neuron(0))
    assert "data fixes the input layer" in h.notice
    h.document.open(Project("blank", recipes.blank()))
    h.carry("neuron", h.neuron(0))
    h.carry("neuron", h.neuron(2))
    assert h.outline == "3-3-2"


@pytest.mark.parametrize(("size", "has_heat_maps"), [(500, True), (300_000, False)])
def test_a_network_too_slow_for_heat_maps_gets_plain_neurons(hands, size, has_heat_maps):
    h = hands()
    h.document.open(Project("wide", recipes.restarted(h.document.checkpoint, [size, 2])))
    assert h.diagram.scene.has_pictures(h.diagram.scene.layout.columns[2]) == has_heat_maps


def test_a_size_past_the_limit_is_refused(hands):
    h = hands()
    click(h.diagram, h.control(1, "size"))
    h.type("1e12")
    assert "limit" in h.notice
    assert h.outline == "2-3-3-2"


def test_a_link_is_hovered_selected_typed_cut_and_restored(hands):
    h = hands()
    link = Spot(1, 0, (0, 0))
    index = link.parameter(h.document.network)
    hover(h.diagram, h.link(1, 0, 0))
    assert h.document.view.hovered == link
    click(h.diagram, h.link(1, 0, 0))
    h.keys(Key.Key_Return)
    h.type("-1/2")
    assert h.document.network.parameters[index] == -0.5
    h.keys(Key.Key_Delete)
    assert (h.document.network.parameters[index], h.document.network.parameter_count) == (0, 28)
    h.keys(Key.Key_Delete)
    assert h.document.network.parameter_count == 29


def test_slicing_cuts_what_it_crosses_and_again_restores(hands):
    h = hands()
    stroke = [h.gap(2) - QPointF(0, 140), h.gap(2) + QPointF(0, 200)]
    drag(h.diagram, stroke, SHIFT)
    assert h.document.network.parameter_count == 29 - 9
    drag(h.diagram, stroke, SHIFT)
    assert h.document.network.parameter_count == 29


def test_a_skip_connection_changes_no_output_and_a_loop_is_refused(hands):
    h = hands()
    before = h.outputs()
    drag(h.diagram, [h.control(0, "port"), h.neuron(3)])
    assert h.document.network.parameter_count == 29 + 4
    np.testing.assert_allclose(h.outputs(), before, atol=1e-6)
    drag(h.diagram, [h.control(2, "port"), h.neuron(1)])
    assert "loop" in h.notice


def test_the_keyboard_alone_edits(hands):
    h = hands()
    h.keys(Key.Key_Right, Key.Key_Plus, Key.Key_L)
    assert h.outline == "2-4-4-3-2"
    h.keys(Key.Key_Down, Key.Key_Down, Key.Key_Space)
    assert h.document.network.layers[1].off == (1,)
    assert h.document.view.trace.a[1][0, 1] == 0
    h.keys(Key.Key_Delete)
    h.keys(Key.Key_Right, held=SHIFT)
    assert h.outline == "2-4-3-3-2"
    h.keys(Key.Key_Down, Key.Key_Comma, Key.Key_Return)
    h.type("2,5")
    assert h.document.network.biases(2)[0] == 2.5


def test_the_context_menu_edits(hands):
    h = hands()
    h.choose(h.neuron(1), "Activation", "ReLU")
    h.choose(h.neuron(1), "Use Biases")
    h.choose(h.neuron(2), "Freeze")
    first, second = h.document.network.layers[1:3]
    assert (first.activation, first.biases, second.frozen) == ("relu", False, True)
    h.choose(h.neuron(2), "Remove Layer")
    assert h.outline == "2-3-2"


def test_hiding_bias_nodes_changes_only_the_picture(hands):
    h = hands()
    assert [column.bias_rect() is not None for column in h.layout.columns] == [False, True, True, True]
    network = h.document.network
    h.window.menus.actions["biasNodes"].trigger()
    assert all(column.bias_rect() is None for column in h.layout.columns)
    assert h.document.network is network


def test_wide_layers_fold_and_can_be_browsed_and_zoomed(hands):
    h = hands("draw")
    assert h.layout.columns[1].folded and not h.layout.columns[3].folded
    shown = len(h.layout.columns[1].ys)
    click(h.diagram, h.control(1, "later"))
    click(h.diagram, h.neuron(1, shown))
    assert h.document.view.selection == Spot(1, shown)
    at, keys = h.gap(2), Qt.KeyboardModifier.NoModifier
    turn = QPoint(), QPoint(0, 480), Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(h.diagram, QWheelEvent(at, h.diagram.mapToGlobal(at), *turn))
    assert h.diagram.zoom > 1.5
    assert (h.diagram.to_diagram(at) - QPointF(h.layout.gap_x(2), 150)).manhattanLength() < 1
    click(named(h.window, "Fit"))
    assert h.diagram.zoom == 1


def test_a_shape_that_cannot_work_is_explained_before_the_drop(hands):
    h = hands("net-2")
    button, there = h.carry("convolution", h.gap(2), let_go=False)
    assert h.diagram.gesture.refused and "must follow an image" in h.diagram.gesture.words
    release(button, there)
    h.carry("convolution", h.gap(1))
    h.carry("maxPool", h.gap(2))
    assert h.outline == "256-8×16×16-8×8×8-12-10"
    h.choose(h.neuron(1), "Stride", "2")
    assert h.outline == "256-8×8×8-8×4×4-12-10"
    h.document.view.set_probe(h.document.view.stored_probe(0))
    before = on_screen(h.diagram)
    hover(h.diagram, h.neuron(2))
    assert h.document.view.hovered.layer == 2
    assert on_screen(h.diagram).differs(before, h.neuron(2))


def test_pruning_follows_the_slider_both_ways_as_one_undo_step(hands, qtbot):
    h = hands()
    weights = h.document.network.parameters
    h.window.findChild(QAction, "pruneAction").trigger()
    slider = h.window.workspace.editor.pruning.slider
    QTest.keyClick(slider, Key.Key_End)
    assert h.document.network.parameter_count == 8
    QTest.keyClick(slider, Key.Key_Home)
    np.testing.assert_array_equal(h.document.network.parameters, weights)
    assert len(h.document.history.undo_steps) == 1
    settle(qtbot, h.window)


def test_the_counter_shows_its_sums(hands):
    h = hands("zip-code")
    counter = h.window.toolbar.counter
    counter.findChild(QMenu).aboutToShow.emit()
    assert counter.total.text() == "3,214"
    assert "256 × 12 + 12" in counter.sums.text() and "12 × 10 + 10" in counter.sums.text()


def test_dropped_neurons_blink_out_only_at_a_slow_pace(hands, qtbot):
    h = hands("spiral")
    h.document.change_settings(dropout=0.5, batch_size=1, optimizer="sgd")
    before = h.document.network
    h.document.step()
    settle(qtbot, h.window)
    dropped = dropped_units(h.document.checkpoint)[2]
    unmoved = np.flatnonzero(h.document.network.biases(2) == before.biases(2))
    np.testing.assert_array_equal(dropped, unmoved)

    def is_blank():
        now = h.document.checkpoint
        centre, picture = h.neuron(2, int(dropped_units(now)[2][0])).toPoint(), h.diagram.grab().toImage()
        corners = [centre + QPoint(x, y) for x in (-9, 9) for y in (-9, 9)]
        return max(picture.pixelColor(corner).saturation() for corner in corners) < 20

    h.diagram.animator.stop()
    assert not is_blank()
    h.document.set_pace(1)
    h.document.train()
    assert is_blank()


@pytest.mark.parametrize(("width", "presenting"), [(1000, False), (1024, True), (1366, True)])
def test_the_counter_stays_in_view_in_a_narrow_window(hands, qtbot, width, presenting):
    window = hands("xor").window
    window.look.choose("light", presenting)
    window.resize(width, 600)
    qtbot.wait(20)
    assert window.width() == width and window.toolbar.counter.isVisible()


@pytest.mark.parametrize("name", ["spiral", "draw"])
def test_the_kept_picture_is_what_a_fresh_painting_gives(open_window, name):
    window = open_window(name)
    diagram, document = window.workspace.diagram, window.document
    seen = []
    for change in (document.reset, lambda: diagram.zoom_by(1.5), lambda: document.view.select(Spot(1, 0))):
        change()
        fresh, kept = diagram.grab().toImage(), diagram.grab().toImage()
        pixels = [np.frombuffer(each.constBits(), np.uint8).astype(int) for each in (fresh, kept)]
        assert np.abs(pixels[0] - pixels[1]).mean() < 0.2
        assert kept not in seen
        seen.append(kept)
