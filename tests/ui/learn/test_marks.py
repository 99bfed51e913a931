from unittest import mock

import openpyxl
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QFileDialog, QMessageBox, QWidget

from nnplayground.base.home import home
from nnplayground.lessons.hand_in import save_hand_in
from nnplayground.lessons.judgements import judgements_folder
from nnplayground.lessons.marking import mark_folder
from nnplayground.lessons.progress import Progress
from nnplayground.lessons.reading import open_lesson
from nnplayground.ui.files.asking import Answer
from nnplayground.ui.files.shelf import kept_work
from nnplayground.ui.learn.marking_window import MarkingWindow
from nnplayground.ui.learn.marks import MarksDialog
from nnplayground.ui.tasks.background import tasks_of
from tests.lessons.homework import AND, gate, write_lesson
from tests.lessons.test_marking import hand_in
from tests.lessons.test_marking import table as marks_of
from tests.ui.driving import click, named

CONTROL = Qt.KeyboardModifier.ControlModifier


def test_a_name_without_an_ending_is_saved_as_a_workbook(qtbot, tmp_path, monkeypatch):
    def accept(parent, title, suggestion, kinds):
        return str(tmp_path / "7b"), kinds.split(";;")[0]

    file = open_lesson(write_lesson(tmp_path))
    save_hand_in(tmp_path / "a.nnwork", "Jörg", file, Progress(answers={0: ["5,5"]}), {})
    qtbot.addWidget(window := QWidget())
    dialog = MarksDialog(window, tmp_path, mark_folder(tmp_path))
    dialog.show()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", accept)
    click(named(dialog, "Save the Table…", QAbstractButton))
    sheet = openpyxl.load_workbook(tmp_path / "7b.xlsx").active
    assert (sheet["A2"].value, sheet["D1"].value, sheet["D2"].value) == ("Jörg", "score", 1)


def test_a_class_is_marked_by_keyboard_and_the_teachers_own_work_stays(qtbot, open_window, tmp_path):
    def keys(*pressed):
        for each in pressed:
            typing = QTest.keyClicks if isinstance(each, str) else QTest.keyClick
            typing(view.focusWidget(), *(each if isinstance(each, tuple) else [each]))

    def loaded():
        qtbot.waitUntil(lambda: not tasks_of(view))
        return view.document.network.parameters.tolist()

    (path := write_lesson(tmp_path)).write_text(path.read_text() + "points = 3\n")
    (folder := tmp_path / "class").mkdir()
    for name, weights, essay in ("Ann", AND, ["Shift"]), ("Ben", [1, 1, -9], []), ("Cem", [2, 2, -3], ["Hm"]):
        hand_in(open_lesson(path), folder, name, {1: ["It falls"], 3: essay}, {1: gate(weights)})
    window = open_window("xor")
    own, files = window.document.checkpoint, {each: each.read_bytes() for each in folder.iterdir()}
    dialog = MarksDialog(window, folder, mark_folder(folder))
    dialog.show()
    assert dialog.status.text() == "Still to mark: 2."
    QTest.keyClick(table := dialog.tables[0], Qt.Key.Key_Return)
    view = dialog.findChild(MarkingWindow)
    qtbot.waitUntil(view.isActiveWindow)
    assert loaded() == AND
    keys("4", Qt.Key.Key_Return)
    assert view.column.row.name == "Ann" and "from 0 to 3" in view.column.problem.text()
    keys(Qt.Key.Key_Backspace, "2,5", Qt.Key.Key_Tab, "Good", (Qt.Key.Key_Return, CONTROL))
    assert view.column.row.name == "Cem" and loaded() == [2, 2, -3]
    keys(
        "0",
        Qt.Key.Key_Tab,
        Qt.Key.Key_PageUp,
        (Qt.Key.Key_PageUp, CONTROL),
        (Qt.Key.Key_PageUp, CONTROL),
        "1",
    )
    assert loaded() == [1, 1, -9] and dialog.status.text() == "All is marked."
    stored = marks_of(folder)  # with the window still open, as after a crash
    assert [row["score"] for row in stored.values()] == ["3.5", "1", "1"]
    assert stored["Ann"]["q4_comment"] == "Good"
    click(named(view, "Take Back", QAbstractButton))
    assert marks_of(folder)["Ben"]["score"] == "0"
    view.document.reset(1)
    click(named(view, "Back to the Original", QAbstractButton))
    assert loaded() == [1, 1, -9]
    keys(Qt.Key.Key_Escape)
    assert not view.isVisible()
    qtbot.waitUntil(lambda: table.item(0, 5).text() == "✎ 2.5 ❝ · Shift")
    with mock.patch.object(QFileDialog, "getExistingDirectory", return_value=str(tmp_path)):
        click(named(dialog, "Save Feedback…", QAbstractButton))
    assert "Good" in (tmp_path / "Ann - Gates at home.html").read_text("utf-8")
    assert window.document.checkpoint is own and window.document.learner is None
    assert {each: each.read_bytes() for each in folder.iterdir()} == files
    assert not (home() / "classwork").exists() and not kept_work()


def test_marks_that_cannot_be_stored_are_not_closed_without_a_question(qtbot, tmp_path):
    save_hand_in(tmp_path / "a.nnwork", "Ann", open_lesson(write_lesson(tmp_path)), Progress(), {})
    judgements_folder().touch()
    qtbot.addWidget(window := QWidget())
    dialog = MarksDialog(window, tmp_path, mark_folder(tmp_path))
    dialog.show()
    table = dialog.tables[0]
    for gesture in QTest.mouseClick, QTest.mouseDClick, QTest.mouseRelease:
        gesture(
            table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualItemRect(table.item(0, 4)).center()
        )
    column = dialog.findChild(MarkingWindow).column
    QTest.keyClicks(column.points, "1")
    assert column.index == 2 and "cannot be stored" in column.problem.text()
    for answer, closes in (Answer.Cancel, False), (Answer.Yes, True):
        with mock.patch.object(QMessageBox, "exec", return_value=answer):
            assert dialog.close() == closes
