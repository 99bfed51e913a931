"""A class's marks in a window of their own."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QPlainTextEdit,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QWidget,
)

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.explain.notation.numbers import show
from nnplayground.lessons.feedback import out_of, save_feedback, saved_text
from nnplayground.lessons.hand_in import one_line
from nnplayground.lessons.marking import mark_folder
from nnplayground.lessons.marks import FORMATS, Marks, Row, Sheet, is_marked, mark_details, page_title
from nnplayground.ui.files.asking import ask_file_to_read, ask_file_to_write, ask_folder, confirm
from nnplayground.ui.learn.marking_column import unstored_text, waiting_text
from nnplayground.ui.learn.marking_window import MarkingWindow
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_menu_text, plain_tip
from nnplayground.ui.tasks.background import run_in_background, wait_in_background
from nnplayground.ui.widgets.controls import (
    STRETCH,
    button,
    check_box,
    column,
    label,
    row,
    set_name_and_tooltip,
    set_style_property,
)

WIDEST_COLUMN = 200
PAUSE_MILLISECONDS = 150


def mark(window: QWidget, folder: Path, lesson: Path | None = None) -> None:
    def show_marks(marks: Marks) -> None:
        MarksDialog(window, folder, marks, lesson).show()

    run_in_background(window, tr("Marking"), partial(mark_folder, folder, lesson), show_marks)


class MarksDialog(QDialog):
    def __init__(self, window: QWidget, folder: Path, marks: Marks, lesson: Path | None = None) -> None:
        super().__init__(window)
        self.setObjectName("marksDialog")
        self.setWindowTitle(tr("Marks"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._folder, self._marks = folder, marks
        self._unstored: dict[Row, str] = {}
        self.tables = [MarksTable(sheet) for sheet in marks.sheets.values()]
        sheets = self._tabs = QTabWidget(documentMode=True, tabBarAutoHide=True)
        for table in self.tables:
            sheets.addTab(table, "")
            table.chosen.connect(partial(self._look, table))
        summary = QPlainTextEdit("\n".join(marks.remarks()), readOnly=True)
        set_name_and_tooltip(
            summary, tr("Summary"), tr("Files that were skipped, and the questions that were hard.")
        )
        self.status = label(role="strong", wrap=True)
        key = tr(
            "✓ right at once   (✓) right in the end   ✗ wrong   – not tried   ? for you to mark   "
            "✎ your points   ❝ your comment. Double-click a mark, or press Enter, to see the work."
        )
        choose = button(tr("Choose the Teacher's Copy…"), tr("Mark against another file."), self._choose)
        again = button(
            tr("Mark Again"), tr("Read the folder anew. Your marks stay."), partial(self._again, lesson)
        )
        tip = tr("Put the right answers and the explanations into the feedback.")
        self._solutions = check_box(tr("With solutions"), tip, lambda on: None)
        tip = tr("A page for each learner, with their answers, their points and your comments.")
        feedback = button(tr("Save Feedback…"), tip, partial(self._saving, self._save_feedback))
        tip = tr("As a workbook, or as CSV.")
        save = button(tr("Save the Table…"), tip, partial(self._saving, self._save), primary=True)
        for each in (self._solutions, feedback, save):
            each.setEnabled(bool(marks.sheets))
        buttons = row(again, choose, STRETCH, self._solutions, feedback, save)
        key_label = label(key, "caption", wrap=True)
        self.setLayout(
            column(sheets, key_label, summary, self.status, buttons, margin=16, stretch={0: 7, 2: 2})
        )
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)
        self.resize(min(theme.px(1040), window.width()), min(theme.px(640), window.height()))
        self._show_waiting()
        for table in self.tables[:1]:
            table.setFocus()

    def reject(self) -> None:
        if not self._unstored or confirm(self, tr("Close, and lose your marks?"), unstored_text()):
            self._close_view()
            super().reject()

    def _window(self) -> QWidget:
        return cast(QWidget, self.parentWidget())

    def _close_view(self) -> None:
        for view in self.findChildren(MarkingWindow):
            view.close()

    def _look(self, table: "MarksTable", learner: Row, index: int | None) -> None:
        self._close_view()
        view = MarkingWindow(self, table.sheet, self._unstored)
        view.column.judged.connect(table.refresh)
        view.column.judged.connect(self._show_waiting)
        view.column.turned.connect(lambda: table.go_to(view.column.row, view.column.index))
        view.closed.connect(self.activateWindow)
        view.setGeometry(self._window().geometry())
        view.show()
        view.activateWindow()
        view.column.turn_to(learner, index)

    def _show_waiting(self) -> None:
        counts = [len(table.sheet.waiting()) for table in self.tables]
        for place, (file, count) in enumerate(zip(self._marks.sheets, counts, strict=True)):
            title = plain_menu_text(file.say(file.lesson.title))
            self._tabs.setTabText(place, f"{title} ({count})" if count else title)
        self._say(waiting_text(sum(counts)) if counts else "")

    def _say(self, text: str, role: str = "strong") -> None:
        self.status.setText(text)
        set_style_property(self.status, "role", role)

    def _choose(self) -> None:
        if path := ask_file_to_read(self, tr("The Teacher's Copy"), tr("Lessons"), "*.toml"):
            self._again(path)

    def _again(self, lesson: Path | None) -> None:
        if self.close():
            mark(self._window(), self._folder, lesson)

    def _saving(self, save: Callable[[], None]) -> None:
        try:
            save()
        except PlaygroundError as error:
            self._say(str(error), "problem")

    def _save(self) -> None:
        name = tr("{name} marks").format(name=self._folder.name)  # the bare name would open that folder
        if path := ask_file_to_write(self, tr("Save the Marks"), name, FORMATS):
            self._marks.save(path)
            self._say(tr("Saved {name}.").format(name=path.name))

    def _save_feedback(self) -> None:
        if folder := ask_folder(self, tr("The Folder for the Feedback")):
            work = partial(save_feedback, self._marks, folder, self._solutions.isChecked())
            wait_in_background(self, tr("Saving {name}").format(name=folder.name), work)
            self._say(saved_text(self._marks, folder))


class MarksTable(QTableWidget):
    chosen = Signal(object, object)  # a row, and a page's index or None for the whole

    def __init__(self, sheet: Sheet) -> None:
        heads = [_cell(tr("Name")), _cell(tr("Score", "of a learner"))]
        heads += [_cell(tr("Best"))] * bool(sheet.file.lesson.fewest)
        places: list[int | None] = [*[None] * len(heads), *sheet.steps, None, None]
        heads += [_cell(f"q{at + 1}", page_title(sheet.file, sheet.pages[at])) for at in sheet.steps]
        heads += [_cell(tr("Comment")), _cell(tr("Notes"))]
        super().__init__(len(sheet.rows), len(heads))
        self.sheet, self._places = sheet, places
        self.setAccessibleName(tr("Marks"))
        self.verticalHeader().hide()
        self.horizontalHeader().setDefaultAlignment(
            Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        )
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        for place, head in enumerate(heads):
            self.setHorizontalHeaderItem(place, head)
        self.horizontalHeader().setStretchLastSection(True)
        self._timer = QTimer(self, singleShot=True, interval=PAUSE_MILLISECONDS)
        self._timer.timeout.connect(self._fill)
        self._fill()
        self.cellDoubleClicked.connect(self._choose)
        self.go_to(*next(iter(sheet.waiting()), (sheet.rows[0], next(iter(sheet.steps), None))))

    def go_to(self, learner: Row, index: int | None) -> None:
        place = self.columnCount() - 2 if index is None else self._places.index(index)
        self.setCurrentCell(self.sheet.rows.index(learner), place)

    def refresh(self) -> None:
        """Fills the table anew once the typing pauses."""
        self._timer.start()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.currentRow(), self.currentColumn())
        else:
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.isVisible():
            self.refresh()
        super().changeEvent(event)

    def _choose(self, line: int, place: int) -> None:
        self.chosen.emit(self.sheet.rows[line], self._places[place])

    def _fill(self) -> None:
        sheet, most = self.sheet, self.sheet.out_of
        for line, each in enumerate(sheet.rows):
            cells = [_cell(each.name, each.file), _cell(out_of(sheet.score(each), most))]
            cells += [_cell("–" if each.best is None else show(each.best, 6))] * bool(
                sheet.file.lesson.fewest
            )
            cells += [_mark_cell(sheet, each, at) for at in sheet.steps]
            comment = whole.comment if (whole := each.judgement(None)) else ""
            cells.append(
                _waiting_cell(comment, comment) if each.has_changed(None) else _cell(comment, comment)
            )
            notes = sheet.notes(each)
            for place, cell in enumerate([*cells, _cell(" ".join(notes), "\n".join(notes))]):
                self.setItem(line, place, cell)
        for place in range(self.columnCount() - 1):
            width = max(self.sizeHintForColumn(place), self.horizontalHeader().sectionSizeHint(place))
            self.setColumnWidth(place, min(width + theme.GRID, theme.px(WIDEST_COLUMN)))


def _cell(text: str, tip: str = "", colour: str = "") -> QTableWidgetItem:
    cell = QTableWidgetItem(one_line(text))
    cell.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
    cell.setToolTip(plain_tip(tip))
    if colour:
        cell.setForeground(QColor(colour))
    return cell


def _waiting_cell(text: str, tip: str) -> QTableWidgetItem:
    return _cell(f"? {text}", tip, theme.colours().warning)


def _mark_cell(sheet: Sheet, learner: Row, index: int) -> QTableWidgetItem:
    page, mark, judgement = sheet.pages[index], learner.marks[index], learner.judgement(index)
    answer, colours = mark.answer(sheet.file, page), theme.colours()
    comment = f"❝ {judgement.comment}" if judgement and judgement.comment.strip() else ""
    tip = "\n".join(filter(None, [answer, *mark_details(sheet.file, page, mark), comment]))
    words = "" if is_marked(page) else answer
    if judgement and judgement.points is not None:
        sign, colour = f"✎ {show(sheet.points(learner, index) or 0, 6)}", colours.accent
    elif mark.right is None:
        sign, colour = "" if words else "–", ""
    else:
        sign = "✓" if mark.at_once else "(✓)" if mark.right else "✗"
        colour = colours.good if mark.right else colours.bad
    text = f"{sign} {comment[:1]} {'·' if words and sign else ''} {words}"
    return _waiting_cell(text, tip) if sheet.waits(learner, index) else _cell(text, tip, colour)
