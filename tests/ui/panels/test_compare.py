import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.project.experiments import sweep
from nnplayground.project.run import measure
from nnplayground.ui.panels.compare.runs import DIFFERED, NAME, RENAME
from nnplayground.ui.style import theme
from tests.ui.charts.reading import Axes, on_screen
from tests.ui.driving import click, named, settle, train_for, type_into


def compare(window, page):
    panel = window.workspace.panel("compare")
    click(panel.kinds.buttons[page])
    return getattr(panel, page)


def click_cell(table, line, place):
    click(table.viewport(), table.visualItemRect(table.item(line, place)).center())


def test_pin_rename_restore_and_unpin(qtbot, open_window):
    window = open_window("rain")
    document, page = window.document, compare(window, "runs")
    train_for(qtbot, window, 2)
    pinned = document.checkpoint
    click(named(window, "Pin"))
    document.change_settings(learning_rate=0.5)
    document.reset()
    changed, table = document.checkpoint, page.table
    page.grab()
    assert [table.item(line, DIFFERED).text() for line in (0, 1)] == [
        "learning rate 0.5",
        "learning rate 0.03",
    ]
    assert len(page.chart.lines) == 2

    click_cell(table, 1, RENAME)
    type_into(table.findChild(QLineEdit), "<b>slow</b>")
    qtbot.waitUntil(lambda: document.history.pins[0].name == "<b>slow</b>")
    assert document.checkpoint is changed
    click_cell(table, 1, NAME)
    assert document.checkpoint is pinned
    document.undo()
    assert document.checkpoint is changed

    QTest.keyClick(table, Qt.Key.Key_Delete)
    assert not document.history.pins
    click(window.workspace.notices.fix_button)
    assert document.history.pins[0].checkpoint is pinned
    assert [line.name for line in window.workspace.panel("curves").chart.curves.pins] == ["<b>slow</b>"]


def test_a_pin_taken_in_mid_training_has_the_scores_of_its_own_weights(qtbot, open_window):
    window = open_window("zip-code")
    document = window.document
    document.train()
    qtbot.waitUntil(lambda: document.checkpoint.progress.step > 300, timeout=60_000)
    window.findChild(QAction, "pinAction").trigger()
    qtbot.waitUntil(lambda: bool(document.history.pins), timeout=60_000)
    document.train(False)
    (pin,) = document.history.pins
    then = pin.checkpoint
    assert pin.scores == finish(measure(then.network, then.data, then.settings.loss))


def test_a_sweep_is_plotted_and_a_value_adopted(qtbot, open_window):
    window = open_window("spiral")
    document, page, start = window.document, compare(window, "sweep"), window.document.checkpoint
    QTest.keyClick(page.setting, Qt.Key.Key_Down)
    type_into(page.seeds, "2")
    type_into(page.epochs, "2")
    click(page.start)
    settle(qtbot, window)
    assert document.checkpoint is start
    assert page.results == finish(sweep(api.load("spiral").change(epochs=2).checkpoint, "width", 2))
    page.grab()
    page.chart.grab()
    click(page.chart, page.chart.column(2).center())
    click(page.adopt)
    assert document.network.architecture.outline() == "2-4-4-1"
    assert "Out of date" not in page.verdict.text()
    document.change_settings(dropout=0.2)
    assert "Out of date" in page.verdict.text()


def test_cross_validation_agrees_with_the_python_interface(qtbot, open_window):
    window = open_window("protein")
    page = compare(window, "folds")
    type_into(page.epochs, "3")
    click(page.start)
    settle(qtbot, window)
    expected = api.load("protein").change(epochs=3).cross_validate(5)
    assert page.result == expected
    assert page.verdict.text().endswith(f"over all classes {expected.balanced_accuracy:.1%}")
    expected = expected.balanced  # two of its classes have only two rows
    assert page.verdict.text().startswith(f"{expected.mean:.1%} ± {expected.deviation:.1%}")
    assert "guessing" in page.verdict.text()
    mean = Axes(page.chart, names={"all": 6}).point(6, expected.mean)
    assert on_screen(page.chart).has(theme.colours().of_part("validation"), mean)


@pytest.mark.parametrize("kind", ["sweep", "folds"])
def test_cancelling_or_opening_something_else_stops_the_work(qtbot, open_window, kind):
    window = open_window("protein")
    page = compare(window, kind)
    type_into(page.epochs, "100000")
    click(page.start)
    assert page.progress.isVisible()
    click(named(window, "Cancel"))
    settle(qtbot, window)
    click(page.start)
    window.document.open(api.load("rain").project)
    settle(qtbot, window)
    assert compare(window, kind).verdict.text() == ""


def test_divergence_in_a_fold_is_explained(qtbot, open_window):
    window = open_window("rain")
    window.document.change_settings(optimizer="sgd", learning_rate=50)
    click(compare(window, "folds").start)
    settle(qtbot, window)
    assert "learning rate 50 is too high" in window.workspace.notices.text.text()
