"""The Fool it tab."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nnplayground.explain.inside.selection import Spot
from tests.ui.driving import click, settle, wait


def test_the_change_grows_until_it_fools_and_goes_onto_the_canvas(qtbot, open_window):
    window = open_window("draw")
    document, panel = window.document, window.workspace.panel("fool")
    view, before = document.view, document.checkpoint
    weights = before.network.parameters.copy()
    view.set_probe(view.stored_probe(int(before.data.rows["test"][3])))
    original, said = view.probe.row, view.trace.outputs.argmax()
    assert panel.target.currentIndex() != said and not panel.place.isVisible()
    QTest.keyClick(panel.target, str((said + 4) % 10))
    click(panel.start)
    qtbot.waitUntil(lambda: panel.result is not None and panel.step > 0)
    assert panel.step < panel.steps.maximum() and view.tried.fooled_by is None
    QTest.keyClick(panel.steps, Qt.Key.Key_End)
    attack = panel.result
    first, change, result, noise = panel.picture.tiles
    assert first.remark[0] == noise.remark[0] == str(said) and result.remark[0] == str((said + 4) % 10)

    click(panel.place)
    settle(qtbot, window)
    size = np.sqrt(np.mean(np.square(view.probe.row - original)))
    assert view.trace.outputs.argmax() == (said + 4) % 10 and panel.result is attack
    assert view.tried.fooled_by == pytest.approx(size) and change.remark == f"size {size:.3f}"
    assert document.checkpoint is before and not document.undo_label
    np.testing.assert_array_equal(document.network.parameters, weights)

    QTest.keyClick(panel.target, Qt.Key.Key_Home)
    for _ in range(said):
        QTest.keyClick(panel.target, Qt.Key.Key_Down)
    view.set_probe(view.stored_probe(int(before.data.rows["test"][3])))
    settle(qtbot, window)
    assert "already" in panel.picture.empty_text and not panel.place.isVisible()


def test_it_shows_what_the_selected_neuron_wants_to_see(qtbot, open_window):
    window = open_window("net-4")
    document, panel = window.document, window.workspace.panel("fool")
    before = document.checkpoint
    click(panel.mode.buttons["neuron"])
    QTest.keyClick(panel.layers, Qt.Key.Key_Home)
    QTest.keyClick(panel.neurons, Qt.Key.Key_Down)
    settle(qtbot, window)
    assert document.view.selection == Spot(1, panel.result.unit) and panel.result.unit % 2 == 1
    assert 0 < (panel.result.images[-1] > -1).sum() <= 9  # its window

    document.view.select(Spot(3, 7))
    settle(qtbot, window)
    QTest.keyClick(panel.steps, Qt.Key.Key_End)
    click(panel.place)
    wait(0)
    assert panel.neurons.currentText() == "7" and document.view.tried.favourite_shown
    assert document.view.trace.z[3][0, 7] == pytest.approx(panel.result.z[-1], abs=1e-4)
    assert document.view.trace.outputs.argmax() == 7 and document.checkpoint is before
