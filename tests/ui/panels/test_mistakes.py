import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nnplayground import api
from nnplayground.ui.files.pictures import save_picture, widget_picture
from tests.ui.driving import click, settle, train_for


def opened(qtbot, window):
    panel = window.workspace.panel("mistakes")
    settle(qtbot, window)
    panel.grab()
    return panel


def test_a_cell_shows_its_digits_and_a_digit_becomes_the_probe(qtbot, open_window):
    window = open_window("draw")
    panel = opened(qtbot, window)
    counts, samples = panel.review.confusion, panel.samples
    assert counts.trace() / counts.sum() == window.document.scores["test"].accuracy
    assert samples.model().rowCount() == counts.sum() - counts.trace()
    actual, said = np.unravel_index((counts * (1 - np.eye(10))).argmax(), counts.shape)
    click(panel.matrix, panel.matrix.cell_box((actual, said)).center())
    assert samples.model().rowCount() == counts[actual, said]
    click(samples.viewport(), samples.visualRect(samples.model().index(0)).center())
    view = window.document.view
    assert (view.probe.answer, view.trace.outputs.argmax()) == (actual, said)


def test_it_follows_training_the_chosen_part_and_the_keyboard(qtbot, open_window):
    window = open_window("protein")
    document, panel = window.document, opened(qtbot, window)
    click(panel.parts.buttons["train"])
    train_for(qtbot, window, 5)
    counts = panel.review.confusion
    assert counts.sum() == len(document.checkpoint.data.rows["train"])
    assert counts.trace() / counts.sum() == document.scores["train"].accuracy
    QTest.keyClick(panel.matrix, Qt.Key.Key_Down)
    assert panel.samples.model().rowCount() == counts[0, 0]
    QTest.keyClick(panel.matrix, Qt.Key.Key_Escape)
    panel.samples.setFocus()
    QTest.keyClick(panel.samples, Qt.Key.Key_Home)
    QTest.keyClick(panel.samples, Qt.Key.Key_Return)
    assert document.view.probe.stored_row == panel.review.rows[panel.review.places()[0]]


def test_regression_points_are_clickable(qtbot, open_window):
    window = open_window("protein")
    opened(qtbot, window)
    window.document.open(api.load("rain").project)
    panel = opened(qtbot, window)
    assert panel.charts.isVisible()
    assert not panel.matrix.isVisible()
    plot = panel.charts.plots[1]
    plot.grab()
    row, x, y = plot.points[-1]
    click(plot, plot.graphs[0].point(x, y))
    assert window.document.view.probe.stored_row == row


def test_regression_plots_zoom_and_pan_and_their_axes_follow(qtbot, open_window):
    plot = opened(qtbot, open_window("rain")).charts.plots[0]

    def after(*keys):
        for key in keys:
            QTest.keyClick(plot, key)
        plot.grab()
        return *plot.graphs[0].bottom.range, len(plot.points)

    whole, (low, high, count) = after(), after(*[Qt.Key.Key_PageUp] * 3)
    assert whole[0] < low < high < whole[1]
    assert all(low <= value <= high for value in plot.points[:, 1])
    assert count < whole[2]
    assert after(Qt.Key.Key_Right)[0] > low
    assert after(Qt.Key.Key_Home) == pytest.approx(whole)


def test_the_regression_plots_are_exported_as_shapes(qtbot, open_window, tmp_path):
    charts = opened(qtbot, open_window("rain")).charts
    save_picture(widget_picture(charts), tmp_path / "charts.svg")
    drawing = (tmp_path / "charts.svg").read_text("utf-8")
    assert "<image" not in drawing
    assert drawing.count("<path") >= sum(len(plot.points) for plot in charts.plots)


def test_hundreds_of_classes_still_have_cells(qtbot, open_window):
    window = open_window("protein")
    rows = np.random.default_rng(0).normal(size=(1000, 3))
    window.document.open(api.build(api.table(rows, np.arange(1000) % 200)).project)
    panel = opened(qtbot, window)
    click(panel.matrix, panel.matrix.cell_box((150, 20)).center())
    assert panel.matrix.cell == (150, 20)
