import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nnplayground.engine.inference import trace
from nnplayground.explain.inside.selection import Spot
from tests.ui.driving import click, settle


def pick(gallery, index):
    click(gallery.viewport(), gallery.place(index).center())


def test_a_picture_selects_its_neuron_and_a_sample_becomes_the_probe(qtbot, open_window):
    window = open_window("draw")
    panel, document = window.workspace.panel("features"), window.document
    settle(qtbot, window)
    pick(panel.features, 3)
    assert document.view.selection == Spot(1, 3)
    pick(panel.samples, 0)
    largest = trace(document.network, document.checkpoint.sample(2000)).z[1][:, 3].max()
    np.testing.assert_allclose(document.view.trace.z[1][0, 3], largest, 1e-4)
    QTest.keyClick(panel.features, Qt.Key.Key_Right)
    assert document.view.selection == Spot(1, 4)

    document.view.select(Spot(1, 127))
    assert panel.features.viewport().rect().contains(panel.features.place(127))
    QTest.keyClick(panel.layers, Qt.Key.Key_Down)
    settle(qtbot, window)
    assert (document.view.focus.layer, panel.features.pictures.count) == (2, 64)

    strongest = panel.samples.pictures.tip(0)
    document.reset()
    window.workspace.panel("curves")  # leaving in mid-search
    window.workspace.panel("features")
    settle(qtbot, window)
    assert panel.samples.pictures.tip(0) != strongest


def test_maps_are_one_picture_each_and_local_patches_stand_in_place(qtbot, open_window):
    window = open_window("net-4")
    panel, view = window.workspace.panel("features"), window.document.view
    settle(qtbot, window)
    assert (panel.features.pictures.count, panel.features.pictures.image(0).width()) == (2, 3)
    pick(panel.features, 1)
    assert view.selection.describe(window.document.checkpoint) == "conv 1, map 2 at row 5, column 5"
    view.select(Spot(2))
    settle(qtbot, window)
    first, below = panel.features.place(0), panel.features.place(4)
    assert first.left() == below.left()
    assert first.bottom() < below.top()
    pick(panel.features, 5)
    assert view.selection == Spot(2, 5)
    assert panel.samples.pictures.field(0)[2] == 11
    panel.grab()
