"""The neuron view of a layer of maps: patch × kernel = output, and the window that slides."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from nnplayground.editing import edits
from nnplayground.editing.architecture_edits import resize_layer
from nnplayground.explain.inside.selection import Spot
from nnplayground.ui.panels.neuron.grid_layout import thumbnails
from nnplayground.ui.style import theme
from nnplayground.ui.style.motion import choose_motion
from tests.explain.calculator import calculate, rounds_to
from tests.projects import PROJECTS
from tests.ui.driving import click, hover, move, press, release, wait


def middle_of(grids, part, side, row, column):
    box = grids.boxes(grids.patch)[part]
    return box.topLeft() + QPointF(column + 0.5, row + 0.5) * (box.width() / side)


def frames(panel, milliseconds=16):
    """Plays the slide to its end by a clock of our own, and yields the patch of each frame."""
    animation = panel.player.slide.animation
    while animation.playing:
        yield panel.grids.patch
        animation.setCurrentTime(animation.currentTime() + milliseconds)


def slide_to(panel, row, column):
    return next(patch for patch in frames(panel) if patch.position == (row, column))


@pytest.fixture
def sliding(open_window):
    window = open_window("small-convolution")
    return window, window.document.view, window.workspace.panel("neuron")


def test_the_grids_follow_the_pointer_and_agree_with_a_plain_convolution(open_window, qtbot):
    window = open_window("convolution")
    document, panel = window.document, window.workspace.panel("neuron")
    view, network, grids = document.view, document.network, panel.grids
    view.set_probe(view.stored_probe(7))
    view.select(Spot(2, 5))
    qtbot.waitUntil(lambda: "source" in grids.boxes(grids.patch))
    before = np.pad(view.trace.a[1].reshape(16, 16, 24), ((1, 1), (1, 1), (0, 0)))
    kernel = network.weights(network.architecture.incoming[2][0])[5].reshape(3, 3, 24)
    for part, row, column in (("target", 9, 6), ("source", 0, 15), ("source", 4, 7)):
        padding = part == "source"
        hover(grids, middle_of(grids, part, 16 + 2 * padding, row + padding, column + padding))
        patch, seen = grids.patch, before[row : row + 3, column : column + 3]
        assert view.hovered == Spot(2, (row * 16 + column) * 24 + 5)
        np.testing.assert_array_equal(patch.terms.inputs[patch.places], seen[:, :, patch.channel])
        np.testing.assert_array_equal(patch.terms.weights[patch.places], kernel[:, :, patch.channel])
        z = (seen * kernel).sum() + network.biases(2)[5]
        assert patch.total + patch.rest + patch.bias == pytest.approx(z, abs=1e-5)
        assert patch.target_map[row, column] == pytest.approx(max(z, 0), abs=1e-5)

    channel = grids.patch.channel
    for key in (Qt.Key.Key_Down, Qt.Key.Key_PageDown):
        QTest.keyClick(grids, key)
    assert (grids.patch.position, grids.patch.channel) == ((5, 7), (channel + 1) % 24)
    click(grids, grids.boxes(grids.patch)["kernel"].center())
    assert network.parameters[view.selection.parameter(network)] == kernel[1, 1, grids.patch.channel]
    click(panel.form.buttons["list"])
    assert not grids.isVisible() and view.selection in [line.link for line in panel.picture.lines]

    click(panel.form.buttons["grids"])
    choose_motion(False)
    view.select(Spot(3, (4 * 8 + 3) * 24 + 5))
    pooled = view.trace.a[2].reshape(16, 16, 24)[8:10, 6:8, 5]
    np.testing.assert_array_equal(grids.patch.terms.inputs[grids.patch.places], pooled)
    assert grids.patch.a == pooled.max()


def test_a_fully_connected_neuron_shows_the_image_times_its_weights(open_window):
    window = open_window("draw")
    document, grids = window.document, window.workspace.panel("neuron").grids
    view, network = document.view, document.network
    view.set_probe(view.stored_probe(7))
    view.select(Spot(1, 5))
    image = view.probe.row.reshape(16, 16)
    weights = network.weights(network.architecture.incoming[1][0])[5].reshape(16, 16)
    np.testing.assert_allclose(grids.patch.terms.products[grids.patch.places], image * weights, atol=1e-6)
    assert grids.patch.total + grids.patch.bias == pytest.approx(view.trace.z[1][0, 5], abs=1e-4)
    box = grids.boxes(grids.patch)["kernel"]
    click(grids, box.topLeft() + QPointF(3.5, 9.5) * (box.width() / 16))
    assert network.parameters[view.selection.parameter(network)] == weights[9, 3]
    view.select(Spot(2, 0))
    assert not grids.isVisible()


def test_with_nothing_selected_the_activation_is_of_the_unit_in_the_grids(open_window):
    choose_motion(False)
    workspace = open_window("net-5").workspace
    shown = workspace.panel("neuron").grids.patch
    assert shown.position == (4, 4)
    assert "row 5, column 5" in workspace.panel("activation").title.text()


def test_when_the_pen_lifts_the_kernel_slides_over_the_drawing_once(sliding, qtbot):
    window, view, panel = sliding
    canvas, grids, network = window.findChild(QWidget, "digitCanvas"), panel.grids, window.document.network
    press(canvas, (40, 40))
    for point in ((140, 40), (80, 170)):
        move(canvas, point)
    qtbot.waitUntil(lambda: view.probe is not None)
    assert not panel.player.is_playing and not grids.is_filling
    release(canvas, (80, 170))
    image, own = np.pad(view.probe.row.reshape(16, 16), 1), view.focus.unit % 4
    kernel = network.weights(network.architecture.incoming[1][0])[own].reshape(3, 3)
    visited = {patch.position: patch for patch in frames(panel)}
    assert list(visited) == list(np.ndindex(16, 16))
    for (row, column), patch in visited.items():
        products = image[row : row + 3, column : column + 3] * kernel
        np.testing.assert_allclose(patch.terms.products[patch.places], products, atol=1e-6)
        assert patch.a == pytest.approx(max(products.sum() + network.biases(1)[own], 0), abs=1e-5)
    assert grids.patch.terms.neuron == view.focus and not grids.is_filling
    assert panel.player.button.text() == "Replay"
    click(panel.player.button)
    assert grids.patch.position == (0, 0) and panel.player.is_playing


def test_a_paused_slide_fills_the_map_as_far_as_the_arrow_keys_go(sliding):
    _, view, panel = sliding
    grids, button = panel.grids, panel.player.button
    strongest = divmod(int(grids.patch.target_map[1:].argmax()) + 16, 16)

    def shows_strongest():
        share = grids.patch.target_map[strongest] / grids.patch.target_map.max()
        colour = grids.grab().toImage().pixelColor(middle_of(grids, "target", 16, *strongest).toPoint())
        return colour == theme.colours().heat_image([[share]]).pixelColor(0, 0)

    slide_to(panel, 0, 15)
    click(button)
    assert not panel.player.is_playing and view.selection == grids.patch.terms.neuron
    assert grids.patch.position == (0, 15) and not shows_strongest()
    QTest.keyClick(grids, Qt.Key.Key_Right)
    assert grids.patch.position == (1, 0) and grids.is_filling
    click(button)
    assert next(frames(panel)).position == (1, 0)
    hover(grids, middle_of(grids, "target", 16, 15, 15))
    assert not panel.player.is_playing and grids.patch.position == (15, 15) and shows_strongest()


def test_where_the_window_rests_its_sum_holds_on_a_calculator(sliding):
    _, view, panel = sliding
    grids = panel.grids
    view.select(Spot(3, 2))
    for place in range(8):
        hover(grids, middle_of(grids, "target", 8, place, place))
        *addends, z, _ = (number for _, number in grids.lines)
        assert len(addends) == 3 and rounds_to(sum(map(calculate, addends)), z)
        _, arithmetic, total = grids.tip_at(grids.boxes(grids.patch)["sum"].center()).split(" = ")
        assert rounds_to(calculate(arithmetic), total)


def test_a_deeper_kernel_slides_over_the_source_map_that_is_clicked(sliding):
    window, view, panel = sliding
    grids, network = panel.grids, window.document.network
    view.set_probe(view.stored_probe(7))
    view.select(Spot(3, 2))
    kernels = network.weights(network.architecture.incoming[3][0])[2].reshape(3, 3, 4)
    seen = view.trace.a[2].reshape(8, 8, 4)[2:5, 3:6]
    slide_to(panel, 3, 4)
    for channel, box in thumbnails(grids.patch, grids.boxes(grids.patch)["sources"]).items():
        click(grids, box.center())
        shares = (seen * kernels).sum(axis=(0, 1))
        assert grids.patch.total == pytest.approx(shares[channel], abs=1e-5)
        assert grids.patch.rest == pytest.approx(shares.sum() - shares[channel], abs=1e-5)
    assert {patch.channel for patch in frames(panel, 200)} == {3}


@pytest.mark.parametrize("name", ["convolution", "local"])
def test_every_kind_of_window_slides_with_its_stride_and_padding(sliding, name):
    window, view, panel = sliding
    window.document.open(PROJECTS[name]())
    window.workspace.panel("neuron")
    view.set_probe(view.stored_probe(0))
    for index, layer in enumerate(window.document.network.layers):
        if window.document.network.architecture.shapes[index].is_map and index:
            view.select(Spot(index, 1))
            assert panel.player.is_playing
            panel.grids.grab()
            for patch in frames(panel, 400):
                top, left = (each * layer.stride for each in patch.position)
                source = np.pad(patch.source_map, layer.padding, constant_values=np.nan)
                seen = source[top : top + layer.kernel, left : left + layer.kernel]
                np.testing.assert_array_equal(patch.terms.inputs[patch.places], np.nan_to_num(seen))
                np.testing.assert_array_equal(patch.on_padding, np.isnan(seen))


def test_with_motion_off_or_in_fast_training_it_slides_only_when_asked(sliding, qtbot):
    window, view, panel = sliding
    document = window.document
    assert panel.player.is_playing and "training sample" in panel.caption.text()
    choose_motion(False)
    view.set_display()
    assert not panel.player.is_playing
    view.select(Spot(2, 1))
    assert not panel.player.is_playing
    choose_motion(True)
    document.train()
    view.select(Spot(1, 2))
    assert not panel.player.is_playing
    click(panel.player.button)
    before = panel.grids.patch.terms.weights
    qtbot.waitUntil(lambda: (panel.grids.patch.terms.weights != before).any())
    assert panel.player.slide.is_asked_for
    window.workspace.panel("curves")
    assert not panel.player.is_playing


def test_a_click_on_a_map_in_the_diagram_leads_to_its_slide(sliding):
    window, _, panel = sliding
    diagram = window.workspace.diagram
    for _ in range(2):  # the second time, that map is selected already
        window.workspace.panel("curves")
        wait(0.01)
        place = diagram.transform.map(diagram.scene.layout.columns[2].rect(1).center())
        hover(diagram, place)
        click(diagram, place)
        hover(diagram, place + QPointF(3, 3))
        assert panel.player.is_playing and panel.grids.patch.terms.neuron == Spot(2, 1)


def test_an_edit_ends_the_slide(sliding):
    window, view, panel = sliding
    view.select(Spot(3, 5))
    slide_to(panel, 7, 0)
    smaller = resize_layer(window.document.network.architecture, 3, 2)
    window.document.edit("", lambda now: edits.with_architecture(now, smaller))
    assert not panel.player.is_playing and not panel.grids.is_filling
