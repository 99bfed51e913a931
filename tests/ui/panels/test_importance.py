import numpy as np

from nnplayground import api
from nnplayground.ui.widgets.painted_text import PaintedText
from tests.ui.driving import click, settle, train_for


def test_the_bars_follow_training_and_the_data(qtbot, open_window):
    window = open_window("protein")
    panel = window.workspace.panel("importance")
    settle(qtbot, window)
    assert len(panel.chart.bars) == 7
    rows = np.random.default_rng(0).normal(size=(300, 3))
    table = api.table(rows, 5 * rows[:, 2] + rows[:, 0], ["slight", "idle", "<b>key</b>"])
    window.document.open(api.build(table, patience=30).project)
    window.workspace.panel("importance")
    train_for(qtbot, window, 30)
    assert [bar.name for bar in panel.chart.bars] == ["<b>key</b>", "slight", "idle"]
    assert "loss" in panel.chart.title
    assert "validation rows" in panel.caption.text()
    click(panel.measure.buttons["score"])
    assert "RMSE" in panel.chart.title
    assert {"RMSE", "<b>key</b>", "idle"} <= set(PaintedText(panel.chart).text.split())


def test_in_training_it_names_the_step_of_its_bars(qtbot, open_window):
    window = open_window("protein")
    document, panel = window.document, window.workspace.panel("importance")
    train_for(qtbot, window, 2)
    measured = document.checkpoint.progress.step
    document.train()
    panel._refreshed_step += 1000  # it has heard of later weights, but not measured them yet
    assert panel.shown_step == measured
    document.train(False)
