from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.painting import blank_points
from nnplayground.data.specs import Classes
from nnplayground.engine.inference import classes_of, predict
from nnplayground.project import recipes
from nnplayground.state.checkpoint import Project
from nnplayground.ui.charts.marks import OUTLINES, class_image
from nnplayground.ui.style import theme
from tests.ui.charts.reading import on_screen
from tests.ui.driving import click, drag, hover, move, named, press, release, settle, train_for


def find(window, name):
    return window.findChild(QWidget, name)


def use(window, dataset):
    window.document.edit("Change data", lambda now: recipes.on_dataset(now, dataset))
    QApplication.processEvents()


def at(plot, x, y):
    return plot.scene.frame.point(x, y)


def colour_at(plot, x, y):
    return QColor(plot.grab().toImage().pixel(at(plot, x, y).toPoint()))


def test_every_marker_has_an_outline():
    assert set(OUTLINES) == set(theme.CLASS_MARKERS)


def test_the_map_has_x_to_the_right_and_y_up(open_window):
    window = open_window("and-gate")
    window.document.rewire("Set", lambda network: network.with_parameters(np.float32([4, -4, 0])))
    plot = find(window, "boundaryView")
    assert at(plot, 1, 1).x() > at(plot, 0, 0).x() and at(plot, 1, 1).y() < at(plot, 0, 0).y()
    one, unsure, zero = (colour_at(plot, x, y) for x, y in ((0.8, 0.2), (0.6, 0.45), (0.2, 0.8)))
    assert one.blue() > one.red() and zero.red() > zero.blue() and unsure != one
    before = window.document.checkpoint
    QTest.keyClick(find(window, "roundedOutput"), Qt.Key.Key_Space)
    assert colour_at(plot, 0.6, 0.45) == colour_at(plot, 0.8, 0.2)
    assert window.document.view.display.rounded and window.document.checkpoint is before


def test_the_pointer_is_the_probe_and_a_click_keeps_it(open_window):
    window = open_window("and-gate")
    plot, view = find(window, "boundaryView"), window.document.view
    hover(plot, at(plot, 0.5, 1))
    assert view.probe.row == pytest.approx([0.5, 1])
    assert float(find(window, "probeReadout").answer) == pytest.approx(0.5, abs=1e-4)
    click(plot, at(plot, 1.02, 0.98))
    hover(plot, at(plot, 0.3, 0.3))
    QApplication.sendEvent(plot, QEvent(QEvent.Type.Leave))
    assert (view.probe.stored_row, view.probe.answer) == (3, 1)
    QTest.keyClick(plot, Qt.Key.Key_Left)
    QTest.keyClick(plot, Qt.Key.Key_Up)
    assert view.probe.row == pytest.approx([1 - 1.5 / 40, 1 + 1.5 / 40])


def test_painting_moving_and_erasing_are_one_undo_step_each_in_mid_training(open_window, qtbot):
    window = open_window("29-parameters")
    document, plot = window.document, find(window, "boundaryView")
    use(window, blank_points())
    click(plot, at(plot, -2, -2))
    document.train()
    click(find(window, "paintClass6"))
    drag(plot, [at(plot, x, 2) for x in np.linspace(-2, 2, 9)])
    painted = document.checkpoint.data.dataset
    assert len(painted) > 8 and set(painted.targets[:, 0]) == {0, 5} and document.network.output_count == 6
    assert painted.inputs[1:, 1] == pytest.approx(2)
    click(find(window, "moveTool"))
    drag(plot, [at(plot, -2, -2), at(plot, 0, 0), at(plot, 1, -1)])
    assert document.checkpoint.data.dataset.inputs[0] == pytest.approx([1, -1])
    click(find(window, "eraseTool"))
    drag(plot, [at(plot, -2.5, 2), at(plot, 2.5, 2)])
    assert len(document.checkpoint.data.dataset) == 1 and document.running
    train_for(qtbot, window, 2)
    document.undo()
    document.undo()
    assert document.checkpoint.data.dataset is painted
    document.undo()
    assert len(document.checkpoint.data.dataset) == 1 and document.network.output_count == 2


def test_points_are_painted_moved_and_erased_by_keyboard(open_window):
    window = open_window("perceptron")
    document, plot = window.document, find(window, "boundaryView")
    use(window, blank_points(regression=True))
    QTest.keyClick(plot, Qt.Key.Key_Return)
    click(find(window, "moveTool"))
    QTest.keyClick(plot, Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    dataset = document.checkpoint.data.dataset
    assert dataset.inputs[0] == pytest.approx([2 * 3.48 / 40, 0]) and dataset.targets[:, 0].tolist() == [1]
    click(find(window, "eraseTool"))
    QTest.keyClick(plot, Qt.Key.Key_Return)
    assert not len(document.checkpoint.data.dataset)


def test_a_stroke_ends_when_other_data_arrives(open_window):
    window = open_window("perceptron")
    plot = find(window, "boundaryView")
    click(find(window, "paintTool"))
    press(plot, at(plot, 0, 0))
    use(window, load_builtin("wave"))
    move(plot, at(plot, 2, 0))
    release(plot, at(plot, 2, 0))
    assert window.document.checkpoint.data.dataset.builtin == "wave"


def test_with_one_input_a_points_height_is_its_value(open_window):
    window = open_window("rain")
    plot = find(window, "boundaryView")
    assert set(plot.field.contributions) == {0, 1, 2}
    click(find(window, "paintTool"))
    click(plot, at(plot, 0.2, 0.9))
    dataset = window.document.checkpoint.data.dataset
    assert (dataset.inputs[-1, 0], dataset.targets[-1, 0]) == pytest.approx((0.2, 0.9))
    use(
        window,
        replace(
            dataset,
            schema=replace(dataset.schema, output=Classes(dataset.schema.targets, ("dry", "wet"))),
            targets=dataset.targets.round(),
        ),
    )
    assert plot.field.values.shape[1] == 2
    middle = at(plot, np.mean(plot.scene.plane.ranges[0]), plot.field.values[len(plot.field.values) // 2, 1])
    assert on_screen(plot).has(theme.colours().of_class(1), middle)


def test_a_large_network_is_mapped_in_the_background(open_window, qtbot):
    window = open_window("spiral")
    document, plot = window.document, find(window, "boundaryView")
    document.edit("Grow", lambda now: recipes.restarted(now, [200, 200]))
    assert plot.field.wrong is None  # still the old picture
    train_for(qtbot, window, 1)
    points = plot.scene.points
    wrong = classes_of(predict(document.network, points.inputs)) != points.answers
    assert plot.field.wrong.tolist() == np.flatnonzero(wrong).tolist()


def test_a_slice_passes_through_the_probe_along_the_chosen_features(open_window, qtbot):
    window = open_window("protein")
    view, panel = window.document.view, window.workspace.panel("slice")
    QTest.keyClick(named(panel, "Up"), Qt.Key.Key_End)
    assert panel.plot.scene.flat
    QTest.keyClick(named(panel, "Up"), Qt.Key.Key_Up)
    assert view.display.slice_columns == (0, 6)
    row, scene = view.probe.row.copy(), panel.plot.scene
    click(panel.plot, at(panel.plot, *(low for low, _ in scene.plane.ranges)))
    assert np.flatnonzero(view.probe.row != row).tolist() == [0, 6] and panel.plot.scene is scene
    settle(qtbot, window)
    assert panel.plot.field.values[0, 0] == pytest.approx(view.trace.outputs[0], abs=1e-5)
    view.set_probe(view.stored_probe(3))
    assert panel.plot.scene is not scene


@pytest.mark.parametrize(("inputs", "outputs"), [(1, 1), (1, 3), (3, 1), (3, 3)])
def test_a_network_without_data_can_be_sliced(open_window, qtbot, inputs, outputs):
    window = open_window("xor")
    window.document.open(Project("new", recipes.blank(inputs, (3,), outputs)))
    plot = window.workspace.panel("slice").plot
    settle(qtbot, window)
    corner = np.float32([[-3, -3, 1][:inputs]])
    values = plot.field.values.reshape(-1, plot.field.values.shape[-1])
    assert values[0, -1] == pytest.approx(predict(window.document.network, corner)[0, -1], abs=1e-6)
    assert on_screen(plot).has_ink(plot.scene.frame.box.adjusted(2, 2, -2, -2))


def test_the_points_belong_to_whichever_example_is_opened(open_window):
    window = open_window("draw")  # so that the plot is built after the toolbar, and hears after it
    for name in ("rain", "spiral", "rain", "and-gate", "spiral"):
        window.open_example(name)
        points, dataset = find(window, "boundaryView").scene.points, window.document.checkpoint.data.dataset
        np.testing.assert_array_equal(points.inputs, dataset.inputs[points.rows])


def test_regions_have_their_class_colour_and_test_points_can_be_hidden(qtbot, open_window):
    window = open_window("overfitting")
    train_for(qtbot, window, 20)
    panel = window.workspace.panel("boundary")
    image, field = class_image(panel.plot.field, sharp=False), panel.plot.field
    for index in (0, 1):
        y, x = np.unravel_index(field.values[::-1, :, index].argmax(), field.values.shape[:2])
        assert image.pixelColor(x, y).hue() == pytest.approx(theme.colours().of_class(index).hue(), abs=8)
    everything, switch = len(panel.plot.scene.points), named(panel, "Test points")
    click(switch, (6, switch.height() / 2))
    settle(qtbot, window)
    assert len(panel.plot.scene.points) == everything - len(window.document.checkpoint.data.rows["test"])
    panel.grab()
    click(panel.tools.buttons["erase"])
    assert len(panel.plot.scene.points) == everything
