import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nnplayground import api
from nnplayground.explain.numbers import show
from nnplayground.ui.charts.axes import linear_scale, logarithmic_scale
from tests.ui.driving import click, drag, named, settle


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
    for line, part in zip(curves.lines, ("train", "validation", "test"), strict=True):
        assert set(line.epochs) == {0, 1, 2}
        assert line.of("loss")[-1] == pytest.approx(expected[f"{part}_loss"])
        assert line.of("accuracy")[-1] == expected[f"{part}_accuracy"]


def test_a_drag_rewinds_without_an_edit_and_keys_walk_the_moments(qtbot, open_window):
    window = open_window("rain")
    document, panel = window.document, trained(qtbot, window, 5)
    chart, tip = panel.chart, document.checkpoint
    drag(chart, [chart.charts[1].point(epochs, 0) for epochs in (4, 1, 2.2)])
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
    assert [mark.text for mark in crowd + single] == ["learning rate 0.01", "dropout 0.1", "L1 penalty 0.01"]
    assert not first.intersects(second)


def test_the_log_scale_gives_each_tenfold_fall_the_same_height(qtbot, open_window):
    panel = trained(qtbot, open_window("spiral"), 1)
    switch = named(panel, "Log scale")
    click(switch, (6, switch.height() / 2))
    panel.grab()
    loss, accuracy = (chart.y for chart in panel.chart.charts)
    assert loss.share(np.sqrt(loss.low * loss.high)) == pytest.approx(0.5)
    np.testing.assert_allclose(accuracy.share([0.9, 0.99, 1]), [1 / 3, 2 / 3, 1])


@pytest.mark.parametrize("ends", [(0, 0), (0, 1e-30), (3, 3), (-7, 0.2), (1e6, 1e6 + 1), (0, 1.7e308)])
def test_scales_cope_with_any_range(ends):
    for scale in (linear_scale(*ends), logarithmic_scale(*ends)):
        assert np.isfinite(scale.share(ends)).all()
        assert 2 <= len({text for _, text in scale.ticks}) == len(scale.ticks) <= 7


def test_a_narrow_chart_keeps_the_loss_and_says_where_its_axis_ends(qtbot, open_window, monkeypatch):
    chart, written = trained(qtbot, open_window("rain"), 2).chart, []
    for module in ("panels.curves.chart", "charts.axes"):
        monkeypatch.setattr(f"nnplayground.ui.{module}.write", lambda *given: written.append(given[2]))
    chart.setFixedWidth(460)
    chart.grab()
    assert show(chart.curves.lines[0].of("loss")[-1]) in written and "epoch 2" in written
