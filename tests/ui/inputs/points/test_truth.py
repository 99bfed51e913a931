from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from nnplayground.project import recipes
from tests.ui.driving import click, drag, settle, train_for, type_into


def test_the_truth_table_follows_weights_set_by_hand(open_window):
    window = open_window("and-gate")
    document, panel = window.document, window.workspace.panel("truth")
    table = panel.table
    assert [case.numbers[2] for case in table.cases] == ["−30.000", "−10.000", "−10.000", "10.000"]
    assert all(case.right for case in table.cases)
    type_into(panel.weights.controls[2].field, "-10")
    assert [case.right for case in table.cases] == [True, False, False, True]
    slider = panel.weights.controls[0].slider
    drag(slider, [(share * slider.width(), slider.height() / 2) for share in (0.69, 0.5, 0.3, 0)])
    assert document.network.parameters.tolist() == [-50, 20, -10]
    document.undo()
    assert panel.weights.controls[0].field.text() == "20"
    click(table, table.line(2).center())
    assert document.view.probe.row.tolist() == [1, 0]
    QTest.keyClick(table, Qt.Key.Key_Down)
    assert table.current == document.view.probe.stored_row == 3
    document.edit("Step", lambda now: recipes.adjusted(now, activation="step"))
    assert "perceptron rule" in panel.note.text()


def test_the_truth_table_follows_training(open_window, qtbot):
    window = open_window("xor")
    panel = window.workspace.panel("truth")
    assert panel.weights is None and not all(case.right for case in panel.table.cases)
    train_for(qtbot, window, 600)
    assert all(case.right for case in panel.table.cases)


def test_rounding_noise_reads_as_nothing_and_undecided(open_window):
    panel = open_window("and-gate").workspace.panel("truth")
    assert [case.numbers[3] for case in panel.table.cases] == ["0.00000", "0.00005", "0.00005", "0.99995"]
    for controls, text in zip(panel.weights.controls, ("1.1e-7", "1.1e-7", "-1e-7"), strict=True):
        type_into(controls.field, text)
    assert {case.cells[2:4] for case in panel.table.cases} == {("0.000", "0.50000")}
    assert {case.cells[-1] for case in panel.table.cases} == {
        "✓ right *",
        "✗ wrong *",
    } and panel.footnote.isVisible()
    assert [controls.field.text() for controls in panel.weights.controls] == ["0"] * 3


def test_the_table_and_the_score_count_a_tie_alike(qtbot, open_window):
    window = open_window("xor")
    settle(qtbot, window)
    verdicts = [case.cells[-1] for case in window.workspace.panel("truth").table.cases]
    assert verdicts == ["✓ right *", "✓ right", "✗ wrong", "✓ right"]  # with no biases, (0, 0) gives 0.5
    assert window.findChild(QLabel, "score").text() == "75.0%"
