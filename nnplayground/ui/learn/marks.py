"""A class's marks in a window of their own."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QTableWidget, QTableWidgetItem, QTabWidget, QWidget

from nnplayground.base.i18n import tr
from nnplayground.explain.notation.numbers import show
from nnplayground.lessons.lesson import Step
from nnplayground.lessons.marking import mark_folder
from nnplayground.lessons.marks import FORMATS, Marks, PageMark, Row, is_marked, page_title
from nnplayground.lessons.reading import LessonFile
from nnplayground.ui.files.asking import ask_file_to_read, ask_file_to_write
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_menu_text, plain_tip
from nnplayground.ui.tasks.background import run_in_background
from nnplayground.ui.widgets.controls import STRETCH, button, column, label, row, set_name_and_tooltip

WIDEST_COLUMN = 200


def mark(window: QWidget, folder: Path, lesson: Path | None = None) -> None:
    work = partial(mark_folder, folder, lesson)
    run_in_background(window, tr("Marking"), work, lambda marks: MarksDialog(window, folder, marks).show())


class MarksDialog(QDialog):
    def __init__(self, window: QWidget, folder: Path, marks: Marks) -> None:
        super().__init__(window)
        self.setObjectName("marksDialog")
        self.setWindowTitle(tr("Marks"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window, self._folder, self._marks = window, folder, marks
        sheets = QTabWidget(documentMode=True, tabBarAutoHide=True)
        for file, rows in marks.sheets.items():
            sheets.addTab(_table(file, rows), plain_menu_text(file.say(file.lesson.title)))
        summary = QPlainTextEdit("\n".join(marks.remarks()), readOnly=True)
        set_name_and_tooltip(
            summary, tr("Summary"), tr("Files that were skipped, and the questions that were hard.")
        )
        key = tr("✓ right at once   (✓) right in the end   ✗ wrong   – not tried. Point at a mark for more.")
        choose = button(tr("Choose the Teacher's Copy…"), tr("Mark against another file."), self._choose)
        save = button(tr("Save the Table…"), tr("As a workbook, or as CSV."), self._save, primary=True)
        save.setEnabled(bool(marks.sheets))
        buttons = row(choose, STRETCH, button(tr("Close"), tr("Close the marks."), self.close), save)
        self.setLayout(
            column(
                sheets, label(key, "caption", wrap=True), summary, buttons, margin=16, stretch={0: 5, 2: 2}
            )
        )
        self.resize(min(theme.px(920), window.width()), min(theme.px(600), window.height()))

    def _choose(self) -> None:
        if path := ask_file_to_read(self, tr("The Teacher's Copy"), tr("Lessons"), "*.toml"):
            mark(self._window, self._folder, path)
            self.close()

    def _save(self) -> None:
        name = tr("{name} marks").format(name=self._folder.name)  # the bare name would open that folder
        if path := ask_file_to_write(self, tr("Save the Marks"), name, FORMATS):
            self._marks.save(path)


def _table(file: LessonFile, rows: list[Row]) -> QTableWidget:
    pages = {at: page for at, page in enumerate(file.lesson.pages) if page.asks or page.check}
    best = bool(file.lesson.fewest)
    heads = [_cell(tr("Name")), _cell(tr("Score", "of a learner")), *[_cell(tr("Best"))] * best]
    heads += [
        *(_cell(f"q{at + 1}", page_title(file, page)) for at, page in pages.items()),
        _cell(tr("Notes")),
    ]
    table = QTableWidget(len(rows), len(heads))
    table.setAccessibleName(tr("Marks"))
    table.verticalHeader().hide()
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    for place, head in enumerate(heads):
        table.setHorizontalHeaderItem(place, head)
    for line, each in enumerate(rows):
        cells = [_cell(each.name, each.file), _cell(f"{show(each.score, 6)} / {show(file.lesson.worth, 6)}")]
        cells += [_cell("–" if each.best is None else show(each.best, 6))] * best
        cells += [_mark_cell(file, page, each.marks[at]) for at, page in pages.items()]
        for place, cell in enumerate([*cells, _cell(" ".join(each.notes), "\n".join(each.notes))]):
            table.setItem(line, place, cell)
    for place in range(len(heads)):
        table.resizeColumnToContents(place)
        table.setColumnWidth(place, min(table.columnWidth(place) + theme.GRID, theme.px(WIDEST_COLUMN)))
    table.horizontalHeader().setStretchLastSection(True)
    return table


def _cell(text: str, tip: str = "") -> QTableWidgetItem:
    cell = QTableWidgetItem(text)
    cell.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
    cell.setToolTip(plain_tip(tip) if tip else "")
    return cell


def _mark_cell(file: LessonFile, page: Step, mark: PageMark) -> QTableWidgetItem:
    tries = [file.say_answer(page, each) for each in mark.tries]
    lines = [*(tries[-1:] if page.kind == "words" else tries), *mark.unmet]
    lines += [tr("Hints shown: {count}").format(count=mark.hints)] * bool(mark.hints)
    lines += [tr("The solution was shown.")] * mark.revealed
    if not is_marked(page):
        return _cell("".join(tries[-1:]) or "–", "\n".join(lines))
    cell = _cell(
        "–" if mark.right is None else "✓" if mark.at_once else "(✓)" if mark.right else "✗", "\n".join(lines)
    )
    if mark.right is not None:
        cell.setForeground(QColor(theme.colours().good if mark.right else theme.colours().bad))
    return cell
