"""Typing a small table of inputs and targets."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QBoxLayout,
    QDialog,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.typed import (
    LONGEST_TEXT,
    MOST_COLUMNS,
    MOST_ROWS,
    Cells,
    Draft,
    can_be_typed,
    split_cells,
)
from nnplayground.document.changes import Change, Notice
from nnplayground.document.document import Document
from nnplayground.explain.notation.typed_numbers import CellError, cells_of, dataset_of, is_number
from nnplayground.project.exercise import with_edited_table, with_typed_table
from nnplayground.state.checkpoint import subscript
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import (
    STRETCH,
    IconButton,
    button,
    check_box,
    column,
    label,
    row,
    set_name_and_tooltip,
)
from nnplayground.ui.widgets.picture import ENTER

USUAL_COLUMNS = 10  # a network with more inputs or outputs was not made for typing


def open_editor(window: QWidget) -> "TableEditor | None":
    return next((each for each in window.findChildren(TableEditor) if each.isVisible()), None)


def edit_table(parent: QWidget, document: Document, pasted: str = "") -> None:
    """Open the cells that were typed and not used, or else the present table, or else an empty one."""
    editor = open_editor(parent.window()) or TableEditor(parent.window(), document)
    editor.show()
    editor.activateWindow()
    if pasted:
        editor.grid.setCurrentCell(editor.grid.rowCount() - 1, 0)
        editor.grid.paste(pasted)


def usual_names(is_target: list[bool]) -> list[str]:
    return ["xy"[role] + subscript(is_target[: at + 1].count(role)) for at, role in enumerate(is_target)]


class CellGrid(QTableWidget):
    """The editable grid. Row 0 holds the names, and there is always an empty row at the end."""

    changed = Signal()

    def __init__(self, editor: "TableEditor", cells: Cells, is_target: list[bool]) -> None:
        super().__init__(len(cells), len(is_target))
        self._editor, self.is_target = editor, is_target
        self.setObjectName("typedCells")
        set_name_and_tooltip(self, tr("Table"), tr("Type or paste. Tab and Enter go to the next cell."))
        self.horizontalHeader().setDefaultSectionSize(theme.px(96))
        self.horizontalHeader().sectionClicked.connect(self._switch_role)
        self.verticalHeader().setDefaultSectionSize(theme.px(28))
        self.setCornerButtonEnabled(False)
        self.setStyleSheet(
            f"QTableView {{ gridline-color: {theme.colours().line}; }} QLineEdit {{ border-radius: 0; }}"
        )
        self._put(cells, 0, 0)
        self.itemChanged.connect(lambda: self._tidy())
        self.setCurrentCell(1, 0)

    def cells(self) -> Cells:
        return [[self._text(r, c) for c in range(self.columnCount())] for r in range(self.rowCount())]

    def set_count(self, target: bool, count: int) -> None:
        """Sets the number of target or input columns. They come and go behind the last of that role."""
        while (have := self.is_target.count(target)) != count:
            last = max((at for at, role in enumerate(self.is_target) if role == target), default=-1)
            if have > count:
                del self.is_target[last]
                self.removeColumn(last)
            else:
                self.is_target.insert(last + 1, target)
                self.insertColumn(last + 1)
                self._put([[self._free_name(target)]], 0, last + 1)
        self._tidy()

    def paste(self, text: str) -> None:
        """Pastes text from the current cell on. A first line without numbers gives the names."""
        top, left = max(self.currentRow(), 0), max(self.currentColumn(), 0)
        cells = split_cells(text[:LONGEST_TEXT])
        named = top > 0 and len(cells) > 1 and len(cells[0]) > 1 and not any(map(is_number, cells[0]))
        width = left + max(map(len, cells), default=0)
        if len(text) > LONGEST_TEXT or top + len(cells) - named > MOST_ROWS + 1 or width > MOST_COLUMNS:
            message = tr(
                "A typed table has at most {rows} rows and {columns} columns. Open a larger one as a file."
            )
            self._editor.say(message.format(rows=MOST_ROWS, columns=MOST_COLUMNS))
            return
        self.set_count(False, self.is_target.count(False) + max(width - self.columnCount(), 0))
        self._put(cells[:named], 0, left)
        self._put(cells[named:], top, left)
        self._editor.columns_changed()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste(QGuiApplication.clipboard().text())
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            for item in self.selectedItems():
                item.setText("")
        elif event.key() in ENTER and self.state() == QTableWidget.State.EditingState:
            event.accept()  # the cell's field has taken it, and it must not close the dialog
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Ends the edit without opening the next cell, so that a paste there spreads over the cells."""
        hints, moves = QAbstractItemDelegate.EndEditHint, QTableWidget.CursorAction
        super().closeEditor(editor, hints.NoHint)
        if hint in (hints.SubmitModelCache, hints.EditNextItem, hints.EditPreviousItem):
            way = moves.MovePrevious if hint == hints.EditPreviousItem else moves.MoveNext
            self.setCurrentIndex(self.moveCursor(way, Qt.KeyboardModifier.NoModifier))

    def _text(self, line: int, place: int) -> str:
        item = self.item(line, place)
        return "" if item is None else item.text()

    def _free_name(self, target: bool) -> str:
        names = (f"{'xy'[target]}{subscript(number)}" for number in range(1, MOST_COLUMNS + 2))
        taken = self.cells()[0]
        return next(name for name in names if name not in taken)

    def _put(self, cells: Cells, top: int, left: int) -> None:
        self.blockSignals(True)
        self.setRowCount(max(self.rowCount(), top + len(cells)))
        for line, texts in enumerate(cells, top):
            for place, text in enumerate(texts, left):
                item = QTableWidgetItem(text)
                item.setFont(theme.font(strong=line == 0))
                self.setItem(line, place, item)
        self.blockSignals(False)
        self._tidy()

    def _switch_role(self, place: int) -> None:
        unnamed = self.cells()[0] == usual_names(self.is_target)
        self.is_target[place] = not self.is_target[place]
        if unnamed:
            self._put([usual_names(self.is_target)], 0, 0)
        self._tidy()
        self._editor.columns_changed()

    def _tidy(self) -> None:
        last = self.rowCount() - 1
        if last < MOST_ROWS and any(self._text(last, at) for at in range(self.columnCount())):
            self.setRowCount(last + 2)
        self.setVerticalHeaderLabels([tr("name"), *map(str, range(1, self.rowCount()))])
        self.setHorizontalHeaderLabels([tr("target") if each else tr("input") for each in self.is_target])
        for at, target in enumerate(self.is_target):
            if heading := self.horizontalHeaderItem(at):
                heading.setFont(theme.font(12, strong=target))
        self.changed.emit()


class TableEditor(QDialog):
    """The table editor. The data stays until the table is used; till then the cells are a draft."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setObjectName("tableEditor")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._document = document
        data, network = document.checkpoint.data, document.network
        self._edited = data.dataset if data is not None and can_be_typed(data.dataset) else None
        if self._edited is not None:
            schema, cells = self._edited.schema, cells_of(self._edited)
            counts = len(schema.features), len(schema.targets)
        else:
            counts = network.input_count, network.output_count if data is None else 1
            counts = counts if max(counts) <= USUAL_COLUMNS else (2, 1)
            cells = [usual_names([False] * counts[0] + [True] * counts[1])]
        self.setWindowTitle(tr("Edit the Table") if self._edited else tr("Type a Table"))
        is_target = [False] * counts[0] + [True] * counts[1]
        self._untouched = Draft(cells, is_target, bool(self._edited and self._edited.schema.classes), True)
        draft = document.draft or self._untouched
        self.grid = CellGrid(self, draft.cells, list(draft.is_target))
        self._counts = label(role="strong"), label(role="strong")
        self.classes = check_box(
            tr("The target is a class"),
            tr("Its values name classes, such as 0 and 1, instead of being numbers to predict."),
            lambda on: self._keep(),
            draft.as_classes,
        )
        self.textbook = check_box(
            tr("As in a textbook: all rows train, in order and unscaled"),
            tr("One row at a time, by plain gradient descent. Each of these can be changed afterwards."),
            lambda on: self._keep(),
            draft.as_textbook,
        )
        self.problem = label(role="problem", wrap=True)
        hint = label(
            tr("Type or paste. Click a heading to make its column an input or a target."), "caption", True
        )
        use = button(tr("Use the table"), tr("Train on these rows. Undo takes it back."), self.accept, True)
        use.setDefault(True)
        close = button(tr("Close"), tr("Leave the data as it is. What you have typed is kept."), self.reject)
        self.discard = button(tr("Discard"), tr("Throw away what you have typed."), self._discard)
        self.discard.setVisible(document.draft is not None)
        counters = (
            self._counter(tr("Inputs"), False, tr("Remove an input"), tr("Add an input")),
            self._counter(tr("Targets"), True, tr("Remove a target"), tr("Add a target")),
        )
        self.setLayout(
            column(
                row(*counters, self.classes, STRETCH, spacing=3 * theme.GRID),
                self.grid,
                hint,
                self.textbook,
                row(self.problem, self.discard, close, use, stretch={0: 1}),
                margin=12,
            )
        )
        self.textbook.setVisible(self._edited is None)
        self.columns_changed()
        self.resize(theme.px(600), theme.px(380))
        self.grid.setFocus()
        self.grid.changed.connect(self._keep)
        document.changed.connect(self._on_change)

    def say(self, problem: str) -> None:
        self.problem.setText(problem)

    def columns_changed(self) -> None:
        for target, counter in enumerate(self._counts):
            counter.setText(str(self.grid.is_target.count(bool(target))))
        self.classes.setVisible(self.grid.is_target.count(True) == 1)

    def accept(self) -> None:
        self.setFocus()  # which ends the typing in a cell
        edited, present = self._edited, self._document.checkpoint.data
        name = edited.title if edited else tr("Typed table")
        try:
            dataset = dataset_of(name, self.grid.cells(), self.grid.is_target, self.classes.isChecked())
        except PlaygroundError as error:
            self.say(str(error))
            if isinstance(error, CellError):
                self.grid.setCurrentCell(error.row, error.column)
            self.grid.setFocus()
            return
        if present is not None and present.dataset is edited:
            done = self._document.edit(tr("Edit table"), partial(with_edited_table, dataset=dataset))
        else:
            change = partial(with_typed_table, dataset=dataset, as_textbook=self.textbook.isChecked())
            done = self._document.edit(tr("Type table"), change)
        if done:
            super().accept()
            self._document.set_draft(None)
            if dataset.notes:
                self._document.notify(" ".join(map(str, dataset.notes[:2])), tr("Undo"), self._document.undo)

    def reject(self) -> None:
        self.setFocus()  # which ends the typing in a cell
        super().reject()
        if self._document.draft is not None:
            self._offer(tr("What you typed is kept, but not yet used."), tr("Go on typing"), None)

    def done(self, result: int) -> None:
        self._document.changed.disconnect(self._on_change)
        self.grid.blockSignals(True)
        super().done(result)

    def _draft(self) -> Draft:
        cells = self.grid.cells()
        while len(cells) > 1 and not "".join(cells[-1]):
            cells.pop()
        return Draft(cells, list(self.grid.is_target), self.classes.isChecked(), self.textbook.isChecked())

    def _keep(self) -> None:
        draft = self._draft()
        is_typed = draft.cells != self._untouched.cells and (
            len(draft.cells) > 1 or draft.cells[0] != usual_names(draft.is_target)
        )
        self._document.set_draft(draft if is_typed else None)
        self.discard.setVisible(is_typed)

    def _discard(self) -> None:
        self.setFocus()
        draft = self._draft()
        self.done(QDialog.DialogCode.Rejected)
        self._document.set_draft(None)
        self._offer(tr("What you typed is discarded."), tr("Undo"), draft)

    def _offer(self, text: str, words: str, draft: Draft | None) -> None:
        """Shows a notice whose button opens the editor again."""
        window, document = self.parentWidget(), self._document
        assert window is not None

        def reopen() -> None:
            document.set_draft(document.draft or draft)
            edit_table(window, document)

        document.noticed.emit(Notice(text, False, words, reopen, passing=True))

    def _on_change(self, changes: Change) -> None:
        if changes & Change.OPENED:  # the cells have been kept with the project that they belong to
            self.done(QDialog.DialogCode.Rejected)

    def _counter(self, name: str, target: bool, fewer: str, more: str) -> QBoxLayout:
        def change(by: int) -> None:
            count = self.grid.is_target.count(target) + by
            if count >= 1 and self.grid.columnCount() + by <= MOST_COLUMNS:
                self.grid.set_count(target, count)
                self.columns_changed()

        tip = tr("The network's first and last layers follow the table.")
        return row(
            label(name, "muted"),
            IconButton("minus", fewer, tip, lambda: change(-1)),
            self._counts[target],
            IconButton("plus", more, tip, lambda: change(1)),
            spacing=2,
        )
