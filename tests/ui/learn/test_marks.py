import openpyxl
from PySide6.QtWidgets import QAbstractButton, QFileDialog, QWidget

from nnplayground.lessons.hand_in import save_hand_in
from nnplayground.lessons.marking import mark_folder
from nnplayground.lessons.progress import Progress
from nnplayground.lessons.reading import open_lesson
from nnplayground.ui.learn.marks import MarksDialog
from tests.lessons.homework import write_lesson
from tests.ui.driving import click, named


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
