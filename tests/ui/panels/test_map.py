"""The Map tab, and an autoencoder in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.notation.numbers import parse_number
from nnplayground.project import recipes
from nnplayground.ui.panels.worked_step.sample import sample_to_work
from tests.ui.driving import click, drag, settle, train_for, wait


def map_of(qtbot, window):
    panel = window.workspace.panel("map")
    settle(qtbot, window)
    panel.repaint()
    return panel


def decoded_by_hand(network, code):
    for layer in range(4, 7):
        z = network.weights(network.architecture.incoming[layer][0]) @ code + network.biases(layer)
        code = network.activation(layer)(z)
    return code


def test_dragging_across_an_autoencoders_map_draws_each_place(qtbot, open_window):
    window = open_window("autoencoder")
    assert window.workspace.front_tab == "map" and not window.workspace.shows("fool")
    panel, document, diagram = map_of(qtbot, window), window.document, window.workspace.diagram
    before, drawn = document.checkpoint, []
    for view, digit in (panel.plot, 0), (panel.decoded, 1):
        labels = panel.maps.dataset.labels[panel.maps.rows]
        place = np.median(panel.maps.layers[3].places[labels == digit], axis=0)
        drag(view, [view.graphs[0].area.center(), view.graphs[0].point(*place)])
        drawn.append(diagram.scene.lights(6))
        np.testing.assert_allclose(drawn[-1], decoded_by_hand(document.network, place), atol=1e-3)
        np.testing.assert_allclose([panel.plot.here, diagram.scene.lights(3)], [place, place], atol=1e-4)
        assert diagram.scene.lights(2) is None
        np.testing.assert_array_equal(window.findChild(QWidget, "reconstruction").pixels, drawn[-1])
        means = [panel.maps.dataset.inputs[panel.maps.rows[labels == n]].mean(axis=0) for n in range(10)]
        assert np.linalg.norm(means - drawn[-1], axis=1).argmin() == digit
    assert document.view.tried.map_dragged and document.checkpoint is before

    diagram.setFocus()
    window.workspace.enlarge(True)  # beside the map, a pixel of the output is hardly two of the screen
    wait(0.05)
    picture, column = diagram.grab().toImage(), diagram.scene.layout.columns[-1]
    cells = (diagram.transform.map(column.cell(unit).center()).toPoint() for unit in range(256))
    assert np.corrcoef([QColor(picture.pixel(at)).lightness() for at in cells], drawn[-1])[0, 1] < -0.99


def test_a_place_on_the_map_can_be_checked_in_the_neuron_and_activation_panels(qtbot, open_window):
    window = open_window("autoencoder")
    plot, diagram = map_of(qtbot, window).plot, window.workspace.diagram
    click(plot, plot.graphs[0].area.center())
    unit = int(diagram.scene.lights(4).argmax())
    window.document.view.select(Spot(4, unit))
    neuron = window.workspace.panel("neuron")
    network = window.document.network
    z = network.weights(network.architecture.incoming[4][0]) @ diagram.scene.lights(3) + network.biases(4)
    assert parse_number(neuron.picture.result.z.split("=")[1]) == pytest.approx(z[unit], rel=1e-3)
    assert "training row" not in neuron.caption.text()
    chart = window.workspace.panel("activation").chart
    assert chart.response.probe == pytest.approx(z[unit], abs=1e-5)


def test_a_drawing_is_reconstructed_and_marked_on_the_map(qtbot, open_window):
    window = open_window("autoencoder")
    panel, canvas = map_of(qtbot, window), window.findChild(QWidget, "digitCanvas")
    drag(canvas, [(canvas.width() / 2, canvas.height() * share) for share in (0.2, 0.5, 0.8)])
    answer, view = window.findChild(QWidget, "reconstruction"), window.document.view
    error = np.sqrt(np.mean(np.square(answer.pixels - view.probe.row)))
    assert answer.isVisible() and answer.remark == f"RMSE {error:.2f}" and error < 0.4
    nearest = np.linalg.norm(panel.maps.layers[3].places - panel.plot.here, axis=1).argmin()
    assert panel.maps.dataset.labels[panel.maps.rows[nearest]] == 1


def test_a_wider_middle_shows_principal_components_and_undo_brings_the_map_back(qtbot, open_window):
    window = open_window("autoencoder")
    panel, diagram = map_of(qtbot, window), window.workspace.diagram
    places = panel.maps.layers[3].places
    click(panel.plot, panel.plot.graphs[0].area.center())
    handle = diagram.transform.map(diagram.scene.layout.controls(3)["handle"].center())
    drag(diagram, [handle, handle + QPointF(0, 30), handle + QPointF(0, 90)])
    width = window.document.network.layers[3].size
    assert width > 2 and f"2 of {width} principal components" in map_of(qtbot, window).caption.text()
    QTest.keyClick(panel.plot, Qt.Key.Key_Left)
    assert len(diagram.scene.lights(3)) == width
    window.document.undo()
    np.testing.assert_array_equal(map_of(qtbot, window).maps.layers[3].places, places)


def test_a_table_is_mapped_layer_by_layer_and_the_map_follows_training(qtbot, open_window):
    window = open_window("protein")
    panel, view = map_of(qtbot, window), window.document.view
    fresh = panel.maps
    train_for(qtbot, window, 3)
    assert panel.maps.now.network is window.document.network and panel.maps.layers[0] is fresh.layers[0]
    assert not np.allclose(panel.maps.layers[1].places, fresh.layers[1].places)
    click(panel.strip, panel.strip.tiles(QRectF(panel.strip.rect()))[0].center())
    assert map_of(qtbot, window).layers.currentText() == "Input"
    place = panel.maps.layers[0].places[5]
    click(panel.plot, panel.plot.graphs[0].point(*place))
    assert view.probe.stored_row == panel.maps.rows[5] and not view.tried.map_dragged
    assert panel.plot.here == pytest.approx(place, abs=1e-5)

    window.document.edit("data", lambda now: recipes.on_dataset(now, load_builtin("protein-score")))
    assert not map_of(qtbot, window).maps.dataset.schema.classes


def test_mistakes_lead_to_the_worst_image_and_one_step_aims_at_the_image_itself(qtbot, open_window):
    window = open_window("autoencoder")
    panel, view = window.workspace.panel("mistakes"), window.document.view
    settle(qtbot, window)
    click(panel.worst, next(iter(panel.worst.places().values())).center())
    error = np.sqrt(np.mean(np.square(view.trace.outputs - view.probe.row)))
    assert (
        error == pytest.approx(panel.worst.found.errors.max(), abs=1e-4) and "3,000" in panel.caption.text()
    )
    assert not panel.charts.isVisible() and not panel.target.isVisible()
    data = window.document.checkpoint.data
    np.testing.assert_array_equal(sample_to_work(data, view.probe, None).answers, view.probe.row)
