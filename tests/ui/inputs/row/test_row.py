import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from nnplayground.data.dataset import Dataset
from nnplayground.data.specs import Feature, Schema, Table, Values
from nnplayground.project import recipes
from nnplayground.state.checkpoint import Project
from tests.ui.driving import click, named, type_into


def open_cell(table, line):
    index = table.model().index(line, 1)
    table.scrollTo(index)
    click(table.viewport(), table.visualRect(index).center())
    return table.indexWidget(index)


def type_cell(table, line, text):
    field = open_cell(table, line)
    if not text:
        QTest.keyClick(field, Qt.Key.Key_Delete)
    type_into(field, text)
    QApplication.processEvents()


@pytest.mark.qt_log_ignore("This plugin does not support", extend=True)
def test_categories_missing_values_and_bad_numbers(open_window):
    features = Feature("<b>size</b>"), Feature("colour", ("red", "green", "blue"))
    inputs = np.column_stack([np.arange(30.0) * 100, np.eye(3)[np.arange(30) % 3]])
    dataset = Dataset(
        "mine", Schema(Table(features, standardise=True), Values(("price",))), inputs, 5000 + inputs[:, 0]
    )
    window = open_window("protein")
    window.document.open(Project("mine", recipes.starter(dataset)))
    view, panel = window.document.view, window.workspace.panel("row")
    view.set_probe(view.stored_probe(3))
    prices = window.document.checkpoint.data.answers("train")[:, 0]
    expected = view.trace.outputs[0, 0] * prices.std() + prices.mean()
    assert float(panel.verdict.readings[0].answer) == pytest.approx(expected, rel=1e-4)
    assert panel.verdict.readings[0].remark == "target: 5300"
    type_cell(panel.inputs, 0, "big")
    assert "not a number" in window.workspace.notices.notice.text and view.probe.row[0] == 300
    type_cell(panel.inputs, 0, "")
    choice = open_cell(panel.inputs, 1)
    QTest.keyClick(choice.view(), Qt.Key.Key_Down)
    QTest.keyClick(choice.view(), Qt.Key.Key_Return)
    np.testing.assert_array_equal(view.probe.row, [np.nan, 0, 1, 0])


def test_without_data_any_of_thousands_of_inputs_can_be_typed(open_window):
    window = open_window("protein")
    window.document.open(Project("wide", recipes.blank(5000, (), 5)))
    panel, network = window.workspace.panel("row"), window.document.network
    type_cell(panel.inputs, 4999, "-30")
    weights = network.parameters[:5000].astype(float)
    z = weights.sum() - 31 * weights[-1]
    assert float(panel.outputs.lines.text(0)) == pytest.approx(1 / (1 + np.exp(-z)), rel=1e-4)


def test_a_value_far_outside_the_data_is_remarked_on(open_window):
    panel = open_window("protein").workspace.panel("row")  # the first column runs from 0 to 0.89
    for text, far in (("500", True), ("0.95", False), ("-3", True), ("", False)):
        type_cell(panel.inputs, 0, text)
        assert panel.verdict.readings[0].remark == "far outside the data" * far
        assert ("from 0 to 0.89" in panel.inputs.lines.doubt(0)) == far
        assert not panel.inputs.lines.doubt(1)


def test_a_table_opens_on_a_row_of_its_commonest_class(open_window):
    document = open_window("protein").document
    data, row = document.checkpoint.data, document.view.probe.stored_row
    assert data.schema.classes[int(data.dataset.targets[row, 0])] == "cytoplasm"


def test_stored_rows_come_with_their_true_answer(open_window):
    window = open_window("protein")
    view, panel = window.document.view, window.workspace.panel("row")
    dataset, first = window.document.checkpoint.data.dataset, view.probe.stored_row
    click(named(panel, "Next sample"))
    assert view.probe.stored_row == first + 1 and panel.bars.truth == dataset.targets[first + 1, 0]
    assert float(panel.inputs.lines.text(0)) == dataset.inputs[first + 1, 0]
    assert panel.verdict.readings[0].answer == dataset.schema.classes[view.trace.outputs.argmax()]
    type_cell(panel.inputs, 1, "0,25")
    assert view.probe.row[1] == 0.25 and panel.bars.truth is None
    click(named(panel, "Previous sample"))
    assert view.probe.stored_row == first
