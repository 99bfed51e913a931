import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from nnplayground.engine.activations import HIDDEN_ACTIVATIONS
from nnplayground.explain.numbers import show
from nnplayground.explain.selection import Spot
from tests.ui.driving import named


def test_the_dot_is_where_the_probe_lands(open_window):
    window = open_window("zip-code")
    panel, view, network = (
        window.findChild(QWidget, "activationPanel"),
        window.document.view,
        window.document.network,
    )
    assert panel.chart.response.probe is None
    assert "Draw a digit" in panel.reading.text()
    view.set_probe(view.stored_probe(0))
    view.select(Spot(1, 4))
    z = network.weights(network.architecture.connections[0])[4] @ view.probe.row + network.biases(1)[4]
    value = 1 / (1 + np.exp(-z))
    assert panel.title.text() == "Hidden 1, neuron 5"
    assert f"z = {show(z)} " in panel.reading.text()
    assert f"g(z) = {show(value)} " in panel.reading.text()
    picture = panel.chart.grab().toImage()
    dot = panel.chart.point(float(z), float(value)) * picture.devicePixelRatio()
    assert picture.pixelColor(dot.toPoint()) == panel.palette().text().color()

    for name in HIDDEN_ACTIVATIONS:
        QTest.keyClick(named(panel, "Compare with"), Qt.Key.Key_Down)
        assert panel.chart.compared.name == name
        assert panel.chart.grab().toImage() != picture
    assert window.document.network is network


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
