"""The neuron view of a layer of maps: patch × kernel = output."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from nnplayground.explain.selection import Spot
from tests.ui.driving import click, hover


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
        box = grids.boxes(grids.patch)[part]
        hover(grids, box.topLeft() + QPointF(column + 0.5, row + 0.5) * (box.width() / 16))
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
    workspace = open_window("net-5").workspace
    shown = workspace.panel("neuron").grids.patch
    assert shown.position == (4, 4)
    assert "row 5, column 5" in workspace.panel("activation").title.text()
