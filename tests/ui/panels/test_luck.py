import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from tests.ui.driving import click, hover, type_into


def begun(window, epochs):
    page = window.workspace.panel("compare").luck
    click(window.findChild(QWidget, "luckPage"))
    type_into(window.findChild(QWidget, "luckEpochs"), str(epochs))
    click(window.findChild(QWidget, "luckStart"))
    return page


def finished(qtbot, window, epochs):
    page = begun(window, epochs)
    qtbot.waitUntil(lambda: not page.is_running, timeout=30_000)
    page.grab()
    return page


def test_a_click_takes_a_run_and_undo_takes_it_back(qtbot, open_window):
    window = open_window("xor-stuck")
    document, before = window.document, window.document.checkpoint
    page = finished(qtbot, window, 600)
    chart, runs = page.chart, page.chart.luck.runs
    stuck = [index for index, run in enumerate(runs) if run.fate == "stuck"]
    assert document.checkpoint is before and document.view.tried.stuck_runs == len(stuck) > 0
    assert page.verdict.text().startswith(f"{len(stuck)} of 24 got stuck")
    hover(chart, chart.tiles[stuck[-1]].center())
    assert page.verdict.text().startswith(f"Seed {runs[stuck[-1]].seed} got stuck · Training accuracy")

    click(chart, chart.tiles[7].center())
    assert document.network is runs[7].checkpoint.network and document.view.tried.took_seed
    settings = document.checkpoint.settings
    assert (settings.seed, settings.epochs) == (runs[7].seed, before.settings.epochs)
    QTest.keyClick(chart, Qt.Key.Key_Right)
    QTest.keyClick(chart, Qt.Key.Key_Return)
    assert document.network is runs[8].checkpoint.network
    document.undo()
    document.undo()
    assert document.checkpoint is before

    document.change_settings(learning_rate=0.1)
    changed = document.checkpoint
    click(chart, chart.tiles[7].center())
    assert document.checkpoint is changed and page.verdict.text().startswith("Out of date")


def test_it_fills_in_live_and_can_be_cancelled(qtbot, open_window):
    window = open_window("rain")
    page = begun(window, 1_000_000)
    qtbot.waitUntil(lambda: bool(page.chart.luck) and page.chart.luck.band.shape[1] > 2, timeout=30_000)
    click(page.start)
    page.grab()
    assert not page.is_running and page.verdict.text().startswith("Cancelled")
    assert window.document.view.tried.stuck_runs is None
    window.open_example("xor")
    assert page.chart.luck is None


@pytest.mark.parametrize(("example", "rate"), [("protein", 0.01), ("line", 1000.0), ("perceptron", 0.1)])
def test_every_run_gets_a_tile_and_no_test_score(qtbot, open_window, example, rate):
    window = open_window(example)
    window.document.change_settings(learning_rate=rate)
    page = finished(qtbot, window, 12)
    assert page.chart.luck.ended == len(page.chart.tiles) == 24
    hover(page.chart, page.chart.tiles[3].center())
    page.grab()
    assert page.verdict.text().startswith("Seed") and "Test" not in page.verdict.text()


@pytest.mark.parametrize(("example", "units"), [("line", " · in scaled units"), ("rain", "")])
def test_a_loss_in_scaled_units_is_called_so(qtbot, open_window, example, units):
    assert finished(qtbot, open_window(example), 1).chart.title == "Training loss" + units
