import csv
import struct

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from nnplayground.base.home import home
from nnplayground.data.tables import load_dataset
from nnplayground.project.nnp.reader import open_project
from nnplayground.ui.files.import_columns import CODES, MISSING, ROLE
from nnplayground.ui.files.import_preview import ImportPreview
from nnplayground.ui.files.shelf import Slot, kept_work
from nnplayground.ui.widgets.notice_bar import NoticeBar
from tests.ui.driving import click
from tests.ui.files.answering import Answer, answering, drop, finish_tasks, notice, run

ROWS = [
    ["id", "<b>size</b>", "grade", "colour", "label"],
    *([n, "NA" if n == 3 else n * 1.5, n % 3, "rgb"[n % 3], "no" if n % 2 else "yes"] for n in range(1, 31)),
]
TEXT = "\n".join("\t".join(map(str, row)) for row in ROWS)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "shop.tsv").write_text(TEXT)
    return tmp_path / "shop.tsv"


def preview_of(window):
    return next(each for each in window.findChildren(ImportPreview) if each.isVisible())


def press(qtbot, window, button):
    QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=QPoint(8, button.height() // 2))
    finish_tasks(qtbot, window)


def give_role(qtbot, window, line, role):
    columns = preview_of(window).columns
    click(columns.viewport(), columns.visualRect(columns.model().index(line, ROLE)).center())
    menu = columns.role_menu
    assert menu.isVisible()
    menu.setActiveAction(next(action for action in menu.actions() if action.text() == role))
    QTest.keyClick(menu, Qt.Key.Key_Return)
    finish_tasks(qtbot, window)


def test_the_preview_makes_the_command_lines_guesses_and_starts_a_network(qtbot, open_window, table):
    window = open_window("xor")
    drop(qtbot, window, table)
    preview = preview_of(window)
    model = preview.columns.model()
    assert [model.index(line, ROLE).data().split()[0] for line in range(5)] == [
        *("Ignored", "Number", "Number", "Category", "Target")
    ]
    assert model.index(1, MISSING).data() == "1" and "30 rows and 5 inputs" in preview.summary.text()
    assert window.document.title == "xor"

    QTest.keyClick(preview.columns, Qt.Key.Key_Return)
    finish_tasks(qtbot, window)
    assert window.document.title == "shop" and window.document.modified
    assert window.document.checkpoint.data.schema == load_dataset(table).schema


def test_every_guess_can_be_overridden(qtbot, open_window, table):
    window = open_window("xor")
    run(qtbot, window, "openData", read=table)
    preview = preview_of(window)
    give_role(qtbot, window, 2, "Category")
    assert "7 inputs" in preview.summary.text()
    press(qtbot, window, preview.task.buttons["number"])
    assert "holds no numbers" in preview.summary.text() and not preview.use_button.isEnabled()
    give_role(qtbot, window, 1, "Target")
    assert "without a target" in preview.notes.toPlainText()
    press(qtbot, window, preview.use_button)
    data = window.document.checkpoint.data
    assert (data.schema.target, data.schema.output.task, len(data.dataset)) == (
        "<b>size</b>",
        "regression",
        29,
    )
    assert window.document.network.input_count == 8


def type_codes(qtbot, window, line, text):
    columns = preview_of(window).columns
    click(columns.viewport(), columns.visualRect(columns.model().index(line, CODES)).center())
    editor = columns.indexWidget(columns.model().index(line, CODES))
    QTest.keyClick(editor, Qt.Key.Key_Delete)
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    QApplication.processEvents()  # the editor commits in a queued call
    finish_tasks(qtbot, window)


def test_missing_codes_and_merged_case_can_be_overridden(qtbot, open_window, tmp_path):
    rows = [
        f"{-999 if n < 2 else n + 0.5},{n % 5},{['Tin', 'tin', 'zinc'][n % 3]},{n % 2}" for n in range(30)
    ]
    (tmp_path / "ore.csv").write_text("\n".join(["depth,grade,metal,label", *rows]))
    window = open_window("xor")
    drop(qtbot, window, tmp_path / "ore.csv")
    preview = preview_of(window)
    model = preview.columns.model()
    assert [model.index(0, at).data() for at in (MISSING, CODES)] == ["2", "-999"]
    assert "-999 is taken as a code" in preview.notes.toPlainText()

    type_codes(qtbot, window, 0, "")
    type_codes(qtbot, window, 1, "lots")
    assert "“lots” is not a number" in preview.summary.text()
    type_codes(qtbot, window, 1, "0, 4")
    assert [model.index(line, MISSING).data() for line in (0, 1)] == ["", "12"]
    give_role(qtbot, window, 2, preview.columns.case_action.text())
    press(qtbot, window, preview.use_button)
    dataset = window.document.checkpoint.data.dataset
    depth, grade, metal = dataset.schema.features
    assert (depth.format.missing_codes, grade.format.missing_codes) == ((), (0, 4))
    assert metal.categories == ("Tin", "tin", "zinc")
    np.testing.assert_array_equal(dataset.inputs[:2, :2], [[-999, np.nan], [-999, 1]])


def test_sheet_and_header_can_be_chosen(qtbot, open_window, tmp_path):
    book = openpyxl.Workbook()
    for sheet, rows in ((book.active, ROWS), (book.create_sheet("few"), ROWS[:7])):
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    window = open_window("xor")
    before = window.document.checkpoint
    run(qtbot, window, "open", read=tmp_path / "book.xlsx")
    preview = preview_of(window)
    QTest.keyClick(preview.sheet, Qt.Key.Key_Down)
    finish_tasks(qtbot, window)
    assert (preview.reading.table.sheet, len(preview.reading.table)) == ("few", 6)
    press(qtbot, window, preview.header)
    assert (preview.reading.table.sheet, preview.reading.table.has_header) == ("few", False)
    QTest.keyClick(preview, Qt.Key.Key_Escape)
    assert window.document.checkpoint is before


def test_a_network_without_data_keeps_its_layers_for_a_pasted_table(qtbot, open_window):
    window = open_window("xor")
    run(qtbot, window, "new")
    blank = window.document.checkpoint
    cells = QMimeData()
    cells.setText(TEXT)
    cells.setImageData(QImage(4, 4, QImage.Format.Format_RGB32))  # as spreadsheets do
    QApplication.clipboard().setMimeData(cells)
    run(qtbot, window, "paste")
    QApplication.clipboard().clear()
    press(qtbot, window, preview_of(window).use_button)
    assert [layer.size for layer in window.document.network.layers] == [5, 3, 1]
    window.document.undo()
    assert window.document.checkpoint is blank


def test_the_preview_stays_if_unsaved_work_cannot_be_kept(qtbot, open_window, table):
    window = open_window("xor")
    (home() / "autosave").write_text("in the way")
    window.document.change_settings(learning_rate=0.123)
    drop(qtbot, window, table)
    with answering(Answer.Cancel):
        press(qtbot, window, preview_of(window).use_button)
    assert window.document.title == "xor" and preview_of(window).use_button.isEnabled()
    preview_of(window).reject()


def test_test_files_and_predictions(qtbot, open_window, table, tmp_path):
    window, other = open_window(str(table)), tmp_path / "other.csv"
    other.write_text("label,colour,grade,<b>size</b>\nyes,r,0,4\nno,g,1,\n")
    run(qtbot, window, "addTestFile", read=other)
    assert window.document.checkpoint.data.answers("test")[:, 0].tolist() == [1, 0]
    assert "2 rows" in notice(window)

    run(qtbot, window, "predictFile", read=other, write=tmp_path / "out.csv")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert header == ["prediction", "no", "yes"] and len(rows) == 2
    run(qtbot, window, "predictFile", read=other, write=other)
    assert "input files" in notice(window)
    other.write_text("colour,grade\nr,0\n")
    run(qtbot, window, "predictFile", read=other, write=tmp_path / "out.csv")
    assert "no column “<b>size</b>”" in notice(window) and (tmp_path / "out.csv").read_text().count("\n") == 3


def test_pictures_and_images(qtbot, open_window, tmp_path):
    picture = QImage(60, 60, QImage.Format.Format_Grayscale8)
    np.frombuffer(picture.bits(), np.uint8).reshape(60, 60)[...] = 255
    np.frombuffer(picture.bits(), np.uint8).reshape(60, 60)[8:52, 28:33] = 0
    picture.save(str(tmp_path / "one.PNG"))
    window = open_window("xor")
    drop(qtbot, window, tmp_path / "one.PNG")
    assert "network for images" in notice(window)
    drop(qtbot, window, tmp_path / "one.PNG", tmp_path / "two.png")
    assert "One file at a time" in notice(window)

    pixels = np.random.default_rng(0).integers(0, 256, (12, 16, 16), np.uint8)
    (tmp_path / "a-images").write_bytes(struct.pack(">4I", 0x803, *pixels.shape) + pixels.tobytes())
    (tmp_path / "a-labels").write_bytes(struct.pack(">2I", 0x801, 12) + bytes([0, 1, 2] * 4))
    drop(qtbot, window, tmp_path / "a-images")
    assert "12 pictures and 256 inputs" in preview_of(window).summary.text()
    press(qtbot, window, preview_of(window).use_button)
    drop(qtbot, window, tmp_path / "one.PNG")
    ink = window.document.view.probe.row.reshape(16, 16)
    assert ink[2:14, 7:9].min() > 0 > ink[:, :4].max()


def test_a_further_target_is_predicted_too(qtbot, open_window, table):
    window = open_window("xor")
    run(qtbot, window, "openData", read=table)
    give_role(qtbot, window, 1, "Target")
    give_role(qtbot, window, 2, "Further Target")
    preview = preview_of(window)
    assert preview.target.currentText() == "2 targets"
    press(qtbot, window, preview.use_button)
    assert window.document.checkpoint.output_names == ("<b>size</b>", "grade")


def test_a_first_files_notes_lead_to_the_preview_where_totals_and_codes_are_overruled(
    qtbot, open_window, tmp_path
):
    rows = [f"{n * 3 % 7},{n + 2},{n * n}" for n in range(10)]
    (tmp_path / "t.csv").write_text("\n".join(["a,b,c", *rows, "Total,65,285"]))
    window = open_window(str(tmp_path / "t.csv"))
    bar = window.findChild(NoticeBar)
    assert "Left out row 12" in bar.text.text()
    press(qtbot, window, bar.fix_button)
    preview = preview_of(window)
    assert preview.notes.toPlainText() == bar.text.text()
    give_role(qtbot, window, 1, "Ignored")
    press(qtbot, window, preview.keep_rows)
    assert "11 rows and 1 input" in preview.summary.text()
    QTest.keyClicks(preview.missing, "81")
    QTest.keyClick(preview.missing, Qt.Key.Key_Return)
    finish_tasks(qtbot, window)
    assert "10 rows and 1 input" in preview_of(window).summary.text()


def test_pasted_names_and_dropped_prose_are_previewed_and_the_names_are_kept(qtbot, open_window, tmp_path):
    window = open_window("xor")
    names = [f"{start}{end}" for start in ("Al", "Ed", "Jü", "Os") for end in ("ma", "win", "rgen")]
    QApplication.clipboard().setText("\r\n".join(names))
    run(qtbot, window, "paste")
    preview = preview_of(window)
    assert preview.form.value == "lines" and preview.summary.text().startswith("12 lines")
    press(qtbot, window, preview.form.buttons["prose"])
    assert "too little text" in preview.summary.text() and not preview.use_button.isEnabled()
    press(qtbot, window, preview.form.buttons["lines"])
    press(qtbot, window, preview.use_button)
    assert window.document.checkpoint.data.dataset.windows.corpus.text().split() == names

    (tmp_path / "tale.txt").write_text(" and then ".join(names * 4))
    drop(qtbot, window, tmp_path / "tale.txt")
    preview = preview_of(window)
    press(qtbot, window, preview.network.buttons["keep"])
    press(qtbot, window, preview.use_button)
    assert window.document.checkpoint.schema.input.form == "prose"
    window.file.autosaver.wait()
    kept = (open_project(Slot(work.folder).project_file).current.data for work in kept_work())
    assert names in [data.dataset.windows.corpus.text().split() for data in kept if data.dataset.windows]
