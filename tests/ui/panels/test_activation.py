import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from nnplayground.engine.activations import HIDDEN_ACTIVATIONS
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.notation.numbers import brief
from tests.ui.driving import click, named, settle, wait
from tests.ui.panels.test_curves import exported_texts


def test_the_dot_is_where_the_probe_lands(qtbot, open_window):
    window = open_window("zip-code")
    panel, view, network = (
        window.findChild(QWidget, "activationPanel"),
        window.document.view,
        window.document.network,
    )
    assert panel.chart.response.probe is None
    assert "Draw, and a dot" in panel.reading.text()
    view.set_probe(view.stored_probe(0))
    view.select(Spot(1, 4))
    z = network.weights(network.architecture.connections[0])[4] @ view.probe.row + network.biases(1)[4]
    value = 1 / (1 + np.exp(-z))
    assert panel.title.text() == "Hidden 1, neuron 5"
    assert float(panel.reading.text().split()[2].replace("−", "-")) == pytest.approx(z, 5e-3)
    assert f"g(z) = {brief(value)} " in panel.reading.text()
    qtbot.waitUntil(lambda: bool(panel.chart.graphs))
    picture = panel.chart.grab().toImage()
    near = np.clip(z, -6, 6)
    dot = panel.chart.graphs[0].point(near, 1 / (1 + np.exp(-near))) * picture.devicePixelRatio()
    assert picture.pixelColor(dot.toPoint()) == panel.palette().text().color()


def test_pointing_at_an_icon_compares_and_a_click_sets_the_activation(open_window):
    window = open_window("spiral")
    panel, document = window.workspace.panel("activation"), window.document
    document.view.select(Spot(1, 0))
    network = document.network
    click(panel.fold)
    QApplication.sendEvent(named(panel, "ReLU"), QEvent(QEvent.Type.Enter))
    assert panel.chart.compared.name == "relu"
    assert document.network is network
    for name in HIDDEN_ACTIVATIONS:
        click(panel.picker.buttons[name])
        panel.grab()
        assert document.network.layers[1].activation == panel.chart.response.activation.name == name
        assert [key for key, button in panel.picker.buttons.items() if button.isChecked()] == [name]
    assert not panel.picker.buttons["softmax"].isVisible()
    QTest.keyClick(named(panel, "tanh"), Qt.Key.Key_Space)
    document.undo()
    assert panel.picker.buttons["sine"].isChecked()


def test_enlarged_it_shows_the_five_classics(open_window, tmp_path):
    chart = open_window("spiral").workspace.panel("activation").chart
    assert "logistic" not in exported_texts(chart, tmp_path)
    chart.setFixedSize(1000, 600)
    assert {"linear", "step", "logistic", "tanh", "ReLU", "off", "on"} <= set(exported_texts(chart, tmp_path))


def test_inputs_pooling_and_softmax_even_with_huge_weights(open_window):
    window = open_window("convolution")
    panel, document = window.workspace.panel("activation"), window.document
    document.view.set_probe(document.view.stored_probe(0))
    kinds = [layer.kind for layer in document.network.layers]
    for layer, words in (0, "unchanged"), (kinds.index("max-pool"), "largest"), (len(kinds) - 1, "g(z)"):
        document.view.select(Spot(layer, 3))
        assert words in panel.reading.text()
        panel.grab()
    document.rewire("Huge", lambda network: network.with_parameters(network.parameters * np.float32(1e20)))
    panel.grab()
    assert np.isfinite(panel.chart.response.probe).all()


def test_the_histogram_is_that_of_the_weights_at_which_training_paused(qtbot, open_window):
    window = open_window("spiral")
    panel, document = window.workspace.panel("activation"), window.document
    document.train()
    qtbot.waitUntil(lambda: document.checkpoint.progress.epoch > 5)
    document.train(False)
    settle(qtbot, window)
    network, rows = document.network, document.checkpoint.sample(300)
    z = rows @ network.weights(network.architecture.connections[0])[0] + network.biases(1)[0]
    counts, _ = np.histogram(z, [-np.inf, *np.linspace(-6, 6, 37), np.inf])
    np.testing.assert_allclose(panel.chart.response.shares, counts / 300, atol=1.01 / 300)


def test_a_new_reading_does_not_lay_the_window_out_again(qtbot, open_window):
    window, requests = open_window("spiral"), []

    class Spy(QObject):
        def eventFilter(self, watched, event):
            requests.extend([watched] * (event.type() == QEvent.Type.LayoutRequest))
            return False

    panel, view, spy = window.workspace.panel("activation"), window.document.view, Spy()
    settle(qtbot, window)
    wait(0.05)
    before = panel.reading.text()
    panel.installEventFilter(spy)
    view.set_probe(view.stored_probe(7))
    wait(0.05)
    assert before != panel.reading.text() == panel.reading.accessibleName() and not requests
