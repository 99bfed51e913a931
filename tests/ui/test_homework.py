"""Working a textbook exercise in the window, through real events."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog, QWidget

from nnplayground import api
from nnplayground.explain.inside.selection import Spot
from nnplayground.project.nnp.reader import open_project
from nnplayground.project.nnp.writer import save_project
from nnplayground.ui.widgets.table_editor import TableEditor, edit_table
from tests.ui.driving import click, named, settle, wait
from tests.ui.files.answering import notice, run
from tests.ui.hands import Hands

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def keys(text):
    """To whatever has the focus, key by key."""
    for letter in text:
        QTest.keyClick(
            QApplication.focusWidget(), {"\t": Key.Key_Tab, "\n": Key.Key_Return}.get(letter, letter)
        )
        QApplication.processEvents()


def paste(text):
    QApplication.clipboard().setText(text)
    QTest.keyClick(QApplication.focusWidget(), Key.Key_V, CONTROL)


def editor_of(qtbot, window):
    editor = next(each for each in window.findChildren(TableEditor) if each.isVisible())
    qtbot.waitUntil(editor.isActiveWindow)
    return editor


def use(qtbot, window, editor):
    click(named(editor, "Use the table"))
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)


def test_by_hand_is_entered_from_file_new(open_window, qtbot):
    window = open_window("and-gate")
    document, hands, counts = window.document, Hands(window, qtbot), {"clicks": 0, "keys": 0}

    def typed(text):
        counts["keys"] += len(text)
        keys(text)

    def clicked(widget, point=None):
        counts["clicks"] += 1
        click(widget, point)
        wait(0.01)

    def chosen(point, *entries):
        counts["clicks"] += 1 + len(entries)
        hands.choose(point, *entries)

    counts["keys"] += 1
    QTest.keyClick(window, Key.Key_N, CONTROL)
    wait(0.01)
    chosen(hands.neuron(1), "Remove This Neuron")
    chosen(hands.neuron(1), "Activation", "logistic")
    clicked(window.findChild(QWidget, "editTable"))
    editor = editor_of(qtbot, window)
    clicked(named(editor, "Add a target"))
    typed("0,05\t0.1\t.01\t.99\n")
    counts["clicks"] += 1
    use(qtbot, window, editor)

    counts["clicks"] += 1
    formula = window.workspace.panel("formula")
    clicked(formula.pages.buttons["matrices"])
    clicked(formula.matrices, formula.matrices.cell(0).center())
    formula.matrices.setFocus()
    typed(".15 .2; .25 .3\n.35 .35\n.4 .45 .5 .55\n.6 .6\n")

    example = api.load("by-hand").checkpoint
    assert document.network.parameters.tolist() == example.network.parameters.tolist()
    verdict = window.workspace.panel("row").verdict
    assert [each[1:3] for each in verdict.readings] == [
        ("0.751365", "target: 0.01"),
        ("0.772928", "target: 0.99"),
    ]
    counts["keys"] += 1
    QTest.keyClick(window, Key.Key_F6)
    settle(qtbot, window)
    assert document.network.parameters[[0, 4]] == pytest.approx([0.149781, 0.358916], abs=1e-6)
    assert counts["clicks"] <= 11 and counts["keys"] <= 65, counts  # at 3 s and 1 s each, 98 s


def test_one_step_shows_the_published_digits_and_writes_sheets(open_window, qtbot, tmp_path):
    window = open_window("by-hand")
    panel = window.workspace.panel("step")
    settle(qtbot, window)
    for _ in range(3):
        click(named(panel, "Next"))
    assert panel.page.rows[-1][0].result == "0.298371"
    run(qtbot, window, "exportSolution", write=tmp_path / "solution.pdf")
    assert (tmp_path / "solution.pdf").read_bytes().startswith(b"%PDF") and "Wrote" in notice(window)
    window.document.open(api.load("spiral").project)
    run(qtbot, window, "exportExercise", write=tmp_path / "large.pdf")
    assert "at most 120 parameters" in notice(window) and not (tmp_path / "large.pdf").exists()


def test_a_pasted_row_becomes_a_table_that_is_saved_and_edited(open_window, qtbot, tmp_path):
    window = open_window("xor")
    document = window.document
    QApplication.clipboard().setText("1,5\t2\t0,25\t0,75")
    window.menus.actions["paste"].trigger()
    editor = editor_of(qtbot, window)
    heading = editor.grid.horizontalHeader()
    click(heading.viewport(), (heading.sectionViewportPosition(2) + 30, 8))
    use(qtbot, window, editor)
    save_project(document.project(), tmp_path / "typed.nnp")
    document.open(open_project(tmp_path / "typed.nnp"))
    data, weights = document.checkpoint.data, document.network.parameters
    assert data.schema.targets == ("y₁", "y₂") and data.sample(1).tolist() == [[1.5, 2]]

    click(window.findChild(QWidget, "editTable"))
    editor = editor_of(qtbot, window)
    editor.grid.setCurrentCell(2, 0)
    paste("3 x 0 1")
    click(named(editor, "Use the table"))
    assert "Row 2, x₂" in editor.problem.text() and document.checkpoint.data is data
    keys("1/2\n")
    use(qtbot, window, editor)
    assert document.checkpoint.data.dataset.inputs.tolist() == [[1.5, 2], [3, 0.5]]
    assert document.network.parameters.tolist() == weights.tolist()
    document.undo()
    assert document.checkpoint.data is data


def test_a_pasted_matrix_is_one_edit_and_a_wrong_one_is_none(open_window):
    window = open_window("by-hand")
    document, formula = window.document, window.workspace.panel("formula")
    click(formula.pages.buttons["matrices"])
    wait(0.01)
    click(formula.matrices, formula.matrices.cell(6).center())
    formula.matrices.setFocus()
    paste("1 2 3")
    assert "does not fit" in notice(window) and document.undo_label is None
    paste("1\t2,5\n3\t4\n")
    assert document.network.parameters[4:8].tolist() == [1, 2.5, 3, 4]
    document.undo()
    assert document.undo_label is None


def test_training_stops_after_the_epochs_asked_for(open_window, qtbot):
    window = open_window("xor")
    document = window.document
    document.set_pace(100)
    window.menus.actions["trainFor"].trigger()
    qtbot.waitUntil(window.findChild(QInputDialog).isActiveWindow)
    keys("17\n")
    assert document.running
    qtbot.waitUntil(lambda: not document.running)
    assert document.checkpoint.epochs == 17 and not notice(window)
    assert (
        document.network.parameters.tolist()
        == api.load("xor").train(17).checkpoint.network.parameters.tolist()
    )


def test_scaling_order_and_fixed_biases_are_switches(open_window, qtbot):
    window = open_window("protein")
    document, hands = window.document, Hands(window, qtbot)
    click(window.findChild(QWidget, "settingsRowButton"))
    click(window.findChild(QWidget, "dataOptions"))
    for name in ("scaleNumbers", "rowsInOrder"):
        click(window.findChild(QWidget, name), (8, 8))
    np.testing.assert_allclose(document.view.trace.a[0][0], document.view.probe.row, rtol=1e-6)
    assert "unscaled" in window.findChild(QWidget, "dataOptions").text()
    before = document.network
    hands.choose(hands.neuron(1), "Hold the Biases Fixed")
    document.step()
    settle(qtbot, window)
    assert document.checkpoint.settings.row_order == "as-given"
    assert (document.network.biases(1) == before.biases(1)).all()
    assert (document.network.biases(2) != before.biases(2)).all()


def test_the_views_show_any_of_several_targets(open_window, qtbot):
    rows = np.random.default_rng(0).uniform(size=(40, 3))
    targets = {"small": rows[:, 0], "large": 1000 + rows[:, 1]}
    window = open_window("protein")
    window.document.open(api.build(api.table(rows, targets)).project)
    mistakes = window.workspace.panel("mistakes")
    QTest.keyClick(mistakes.target, Key.Key_Down)
    settle(qtbot, window)
    assert mistakes.review.actual.min() > 1000 and mistakes.review.predicted.min() > 990
    window.document.view.select(Spot(window.document.checkpoint.network.architecture.output, 1))
    scene = window.workspace.panel("slice").plot.scene
    assert scene.target == "large" and scene.answers[0] > 990 and scene.points.answers.min() > 1000


def test_a_cell_typed_into_the_empty_row_is_read_and_deleted(open_window, qtbot):
    window = open_window("xor")
    edit_table(window, window.document)
    grid = editor_of(qtbot, window).grid
    last, model = grid.rowCount() - 1, grid.model()
    cell = grid.visualRect(model.index(last, 0)).center()
    click(grid.viewport(), cell)
    keys("7\t")
    assert grid.cells()[last:] == [["7", "", ""], ["", "", ""]]
    click(grid.viewport(), cell)
    QTest.keyClick(grid, Key.Key_Delete)
    assert grid.cells()[last] == ["", "", ""]
    fonts = [model.headerData(at, Qt.Orientation.Horizontal, Qt.ItemDataRole.FontRole) for at in range(3)]
    assert fonts[0].weight() == fonts[1].weight() < fonts[2].weight()
