from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.painting import blank_points
from nnplayground.data.prepared import PreparedData
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.editing import edits
from nnplayground.editing.adapt_to_data import input_layer, output_layer
from nnplayground.editing.architecture_edits import add_skip, switch_neuron
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import dense
from nnplayground.engine.settings import Settings
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.surfaces.raster import Camera
from nnplayground.project.recipes import blank
from nnplayground.state.checkpoint import Project
from nnplayground.ui.panels.surfaces.panel import SurfacesPanel
from nnplayground.ui.tasks.frames import FrameClock
from tests.ui.driving import click, drag, named, train_for


def surfaces(open_window, name):
    window = open_window(name)
    panel = window.workspace.panel("surfaces")
    QTest.qWait(1)
    return window, panel, panel.canvas


def middle_of(canvas, spot):
    return next(tile.room.center() for tile in canvas.arrangement.tiles if tile.picture.spot == spot)


def test_mouse_and_keys_turn_the_surfaces_without_selecting(open_window):
    window, _, canvas = surfaces(open_window, "three-neurons")
    before = canvas.grab().toImage()
    drag(canvas, [(300, 80), (320, 85), (350, 100)])
    assert canvas.camera.yaw == pytest.approx(Camera().yaw + 0.5)
    assert canvas.camera.pitch == pytest.approx(Camera().pitch + 0.2)
    assert canvas.grab().toImage() != before
    assert window.document.view.selection is None
    QTest.keyClick(canvas, Qt.Key.Key_Home)
    QTest.keyClick(canvas, Qt.Key.Key_Left)
    assert canvas.camera == Camera().turned(-0.1, 0)


def test_a_click_selects_a_neuron_and_enter_shows_it_alone(open_window):
    window, panel, canvas = surfaces(open_window, "three-neurons")
    click(canvas, middle_of(canvas, Spot(1, 1)))
    assert window.document.view.selection == Spot(1, 1)
    assert len(canvas.stages) == 5
    QTest.keyClick(canvas, Qt.Key.Key_N)
    QTest.keyClick(canvas, Qt.Key.Key_Return)
    assert [tile.picture.label for tile in canvas.arrangement.tiles] == ["z₃⁽¹⁾", "a₃⁽¹⁾"]
    QTest.keyClick(panel.signals, Qt.Key.Key_Down)
    window.document.view.set_probe(Probe(np.array([1.0, -2.0])))
    (tile,) = canvas.arrangement.tiles
    assert tile.picture.at_probe == pytest.approx(window.document.view.trace.z[1][0, 2], rel=1e-5)


def test_a_deep_network_is_walked_layer_by_layer(open_window):
    window, panel, canvas = surfaces(open_window, "vanishing-gradients")
    QTest.keyClick(panel.layers, Qt.Key.Key_Up)
    assert (canvas.stages[0].title, canvas.stages[-1].title) == ("hidden 5", "hidden 6")
    window.document.view.select(Spot(2, 6))
    assert canvas.stages[1].pictures[0].label == "z₇⁽²⁾"
    click(named(panel, "Warp"))
    assert [stage.title for stage in canvas.stages] == ["Input", "hidden 1", "hidden 2"]


def test_pausing_shows_the_last_weights(open_window, qtbot):
    window, _, canvas = surfaces(open_window, "perceptron")
    train_for(qtbot, window, 5)
    z = window.document.view.trace.z[1][0, 0]
    assert canvas.stages[0].pictures[0].at_probe == pytest.approx(z, rel=1e-5)


def odd_checkpoints():
    def on(dataset, *hidden, output=None, **data):
        data = PreparedData(load_builtin(dataset) if isinstance(dataset, str) else dataset, **data)
        plan = Architecture.of([input_layer(data), *hidden, output or output_layer(data.schema)])
        return edits.fresh(plan, Settings(), data)

    yield on("and", output=dense(1, "step"))
    yield on("plane", output=dense(1, "step"))
    yield on("xor", dense(1, "step", biases=False), output=dense(2, "logistic", biases=False))
    yield on("clusters", dense(512, "relu"), extras=("x1-x2",))
    yield on("wave", dense(2))
    yield on(blank_points(), dense(4))
    yield on(blank_points(regression=True), dense(4))
    yield blank(1, (2,), 3)
    yield blank(5, (), 1)
    table = load_builtin("protein-score")
    holes = table.inputs.copy()
    holes[::2, 0] = np.nan
    yield on(replace(table, inputs=holes), dense(5))
    now = on("moons", dense(3), dense(3))
    yield edits.with_architecture(now, switch_neuron(add_skip(now.network.architecture, 0, 3), 2, 0))
    now = on("hills", *[dense(4, "linear")] * 32)
    yield edits.with_weights(now, now.network.with_parameters(now.network.parameters * 1e20))
    yield edits.with_weights(now, now.network.with_parameters(now.network.parameters * 0))


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_mode_draws_every_kind_of_network_inside_the_canvas(open_window):
    window = open_window("xor")
    document = Document(window.document.project())
    FrameClock(document, window)
    panel = SurfacesPanel(document)
    panel.setParent(window)
    panel.resize(480, 200)
    panel.show()
    try:
        for now in odd_checkpoints():
            document.open(Project("odd", now))
            for mode in ("Walk-through", "Neuron", "Warp"):
                click(named(panel, mode))
                panel.canvas.grab()
                tiles = panel.canvas.arrangement.tiles
                assert bool(tiles) == (mode != "Warp" or len(now.network.layers) > 2)
                assert all(
                    panel.canvas.rect().contains(tile.room.toRect().adjusted(1, 1, -1, -1)) for tile in tiles
                )
    finally:
        document.close()
