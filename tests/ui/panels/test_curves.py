from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QColor, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from nnplayground import api
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.lines import Line
from nnplayground.ui.files.pictures import save_picture, widget_picture
from nnplayground.ui.panels.curves.chart import Curves, CurvesChart
from tests.ui.charts.reading import painted_words
from tests.ui.driving import click, drag, hover, named, settle


def trained(qtbot, window, epochs):
    for _ in range(epochs):
        window.document.step_epoch()
        settle(qtbot, window)
    panel = window.workspace.panel("curves")
    panel.grab()
    return panel


def test_the_lines_end_at_the_present_scores(qtbot, open_window):
    window = open_window("overfitting")
    assert "Press Train" in window.workspace.panel("curves").chart.curves.empty_text
    curves = trained(qtbot, window, 2).chart.curves
    expected = api.load("overfitting").train(2).scores()
    assert not curves.empty_text
    assert curves.baseline == expected["baseline_accuracy"]
    for line, part in zip(curves.lines, ("train", "validation"), strict=True):
        assert set(line.epochs) == {0, 1, 2}
        assert line.of("loss")[-1] == pytest.approx(expected[f"{part}_loss"])
        assert line.of("accuracy")[-1] == expected[f"{part}_accuracy"]


def test_the_lines_keep_the_last_scores_while_the_next_are_measured(qtbot, open_window):
    window = open_window("draw")
    document, panel = window.document, window.workspace.panel("curves")
    document.reset()
    window.menus.actions["step"].trigger()
    settle(qtbot, window)
    first, ends = (document.checkpoint.epochs, document.scores["test"].accuracy), []

    def note(changes):
        if document.checkpoint.progress.step == 2 and not document.scores_are_current:
            panel.refresh(changes)
            line = panel.chart.curves.lines[-1]
            ends.append((line.epochs[-1], line.of("accuracy")[-1]))

    document.changed.connect(note)
    window.menus.actions["step"].trigger()
    settle(qtbot, window)
    assert set(ends) == {first}


def test_a_drag_rewinds_without_an_edit_and_keys_walk_the_moments(qtbot, open_window):
    window = open_window("rain")
    document, panel = window.document, trained(qtbot, window, 5)
    chart, tip = panel.chart, document.checkpoint
    drag(chart, [chart.graphs[0].point(epochs, 0) for epochs in (4, 1, 2.2)])
    assert document.checkpoint.epochs == 2
    assert "epoch 2 of 5" in panel.hint.text()
    assert (chart.curves.lines[0].epochs[-1], chart.curves.later[0].epochs[-1]) == (2, 5)
    assert document.project().current is tip
    for key, epochs in ((Qt.Key.Key_Left, 1), (Qt.Key.Key_Home, 0), (Qt.Key.Key_Right, 1)):
        QTest.keyClick(chart, key)
        assert document.checkpoint.epochs == epochs
    QTest.keyClick(chart, Qt.Key.Key_End)
    assert document.checkpoint is tip
    assert not chart.curves.later
    assert not document.history.undo_steps


def test_crowded_changes_share_a_label(qtbot, open_window):
    window = open_window("rain")
    trained(qtbot, window, 1)
    window.document.change_settings(learning_rate=0.01, dropout=0.1)
    trained(qtbot, window, 1)
    window.document.change_settings(l1=0.01)
    (first, crowd), (second, single) = trained(qtbot, window, 0).chart.mark_labels
    assert [mark.text for mark in crowd + single] == ["dropout 0.1", "learning rate 0.01", "L1 penalty 0.01"]
    assert not first.intersects(second)


def test_the_log_scale_gives_each_tenfold_fall_the_same_height(qtbot, open_window):
    panel = trained(qtbot, open_window("spiral"), 1)
    for entry in ("bothCurves", "logScale"):
        panel.findChild(QAction, f"{entry}Action").trigger()
    panel.grab()
    loss, accuracy = panel.chart.graphs
    middle = np.sqrt(loss.y_scale.low * loss.y_scale.high)
    assert loss.point(0, middle).y() == pytest.approx(loss.area.center().y())
    shares = (accuracy.area.bottom() - accuracy.pixels(0, [0.9, 0.99, 1])[:, 1]) / accuracy.area.height()
    np.testing.assert_allclose(shares, [1 / 3, 2 / 3, 1], 1e-5)


def test_a_run_from_fresh_weights_loses_the_log_scale_unless_the_user_chose_it(qtbot, open_window):
    window = open_window("draw")
    scale = trained(qtbot, window, 0).findChild(QAction, "logScaleAction")

    def after(deed):
        deed()
        settle(qtbot, window)
        return scale.isChecked()

    assert scale.isChecked() and not after(window.document.reset) and after(window.document.undo)
    assert not after(scale.trigger) and after(scale.trigger) and after(window.document.reset)


def exported_texts(chart, tmp_path):
    save_picture(widget_picture(chart), tmp_path / "chart.svg")
    drawing = ElementTree.parse(tmp_path / "chart.svg")
    assert not drawing.findall(".//{*}image")
    return [each.text for each in drawing.findall(".//{*}text")]


def chart_of(qtbot, ends, size=(600, 200), **more):
    chart = CurvesChart("")
    qtbot.addWidget(chart)
    table = np.array([(0, ends[0], 0.5, ends[0]), (10, ends[1], 0.9, ends[1])], float)
    chart.present(Curves(("loss", "rmse"), [Line("<b>a</b>", QColor("black"), table)], **more), rewinds=False)
    chart.resize(*size)
    return chart


@pytest.mark.parametrize(
    "ends", [(0, 0), (0, 1e-30), (3, 3), (1e6, 1e6 + 1), (1, 1.7e308), (1, np.inf), (1, np.nan)]
)
@pytest.mark.parametrize("logarithmic", [False, True])
def test_any_range_is_drawn_with_distinct_ticks_and_names_stay_text(qtbot, tmp_path, ends, logarithmic):
    chart = chart_of(qtbot, ends, logarithmic=logarithmic)
    assert {"<b>a</b>", show(ends[1])} <= set(exported_texts(chart, tmp_path))
    for graph in chart.graphs:
        beside = graph.mapRectToScene(graph.left.geometry()).adjusted(0, -2, 0, 2)
        labels = [word for word, box in painted_words(chart) if beside.contains(box.center())]
        assert 2 <= len(set(labels)) == len(labels) <= 8


@pytest.mark.parametrize(
    ("size", "count"), [((260, 140), 1), ((480, 140), 2), ((300, 500), 2), ((1920, 1000), 2)]
)
def test_the_curves_get_most_of_the_width_at_any_size(qtbot, tmp_path, size, count):
    chart = chart_of(qtbot, (1e30, 2.34e35), size, scaled_loss=True)
    assert {"Scaled loss", "2.34e35"} <= set(exported_texts(chart, tmp_path))
    assert len(chart.graphs) == count
    assert all(each.area.width() >= 170 and each.area.height() >= 70 for each in chart.graphs)


def test_the_pointer_reads_values_and_the_wheel_zooms_while_a_drag_still_rewinds(
    qtbot, open_window, monkeypatch
):
    window = open_window("rain")
    window.findChild(QAction, "bothCurvesAction").trigger()
    panel, read = trained(qtbot, window, 6), []
    chart, graph = panel.chart, panel.chart.graphs[0]
    assert graph.view_box.viewRange()[0] == pytest.approx([0, 6], abs=1e-5)
    monkeypatch.setattr(
        chart, "callout", lambda painter, at, title, keys: read.append((title, keys[0].value))
    )
    at = QPointF(graph.point(2.2, 0).x(), graph.area.center().y())
    hover(chart, at)
    chart.grab()
    assert read[-1] == ("epoch 2", show(api.load("rain").train(2).scores()["train_loss"]))

    none = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        chart, QWheelEvent(at, chart.mapToGlobal(at), QPoint(), QPoint(0, 240), *none, False)
    )
    chart.grab()
    low, high = graph.visible_ranges[0]
    assert 2 < high - low < 4
    assert graph.value_at(at)[0] == pytest.approx(2.2, abs=0.05)
    assert chart.graphs[1].visible_ranges[0] == pytest.approx((low, high))
    drag(chart, [at, QPointF(graph.point(3, 0).x(), at.y())])
    assert window.document.checkpoint.epochs == 3
    QTest.keyClick(chart, "0")
    chart.grab()
    assert not graph.is_zoomed
    QTest.keyClick(chart, "+")
    click(named(panel, "All epochs"))
    assert not graph.is_zoomed


def test_rewinding_says_why_it_goes_no_further_back(open_window, qtbot):
    window = open_window("draw")
    panel = window.workspace.panel("curves")
    window.findChild(QAction, "stepAction").trigger()
    qtbot.waitUntil(lambda: "Drag along" in panel.hint.text(), timeout=10_000)
    QTest.keyClick(panel.chart, Qt.Key.Key_Home)
    qtbot.waitUntil(lambda: panel.hint.text().startswith("Looking at"), timeout=10_000)
    assert panel.hint.text().endswith("Earlier moments are not kept.")


def test_the_legends_numbers_stay_apart_after_a_divergence(qtbot, open_window):
    window = open_window("rain")
    window.findChild(QAction, "bothCurvesAction").trigger()
    window.document.change_settings(optimizer="sgd", learning_rate=5)
    panel = trained(qtbot, window, 4)
    assert window.document.scores["train"].loss > 1e6

    inked = [(word, box.adjusted(0, 2, 0, -2)) for word, box in painted_words(panel.chart)]
    assert show(window.document.scores["train"].loss) in dict(inked)
    assert not [(a, b) for (a, one), (b, other) in combinations(inked, 2) if one.intersects(other)]
