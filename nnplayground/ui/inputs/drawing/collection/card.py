"""One class of the collection: its name, the button that adds to it, and its drawings."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QLineEdit,
    QListView,
    QMenu,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from nnplayground.base.i18n import ngettext, tr
from nnplayground.data.dataset import Indices
from nnplayground.data.images import drawings
from nnplayground.data.prepared import PreparedData
from nnplayground.document.collecting import edit_collection, move_to_class, put_in_class
from nnplayground.document.document import Document
from nnplayground.explain.notation.numbers import whole
from nnplayground.project import own_drawings
from nnplayground.ui.charts.pictures import digit_image
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_menu_text, plain_tip
from nnplayground.ui.widgets.controls import IconButton, button, column, label, row, set_name_and_tooltip

Index = QModelIndex | QPersistentModelIndex
LEAST_WIDTH, MARGIN = 150, 4
NAME_STYLE = (
    "QLineEdit { font-weight: 600; }"
    "QLineEdit:!focus:!hover { border-color: transparent; background: transparent; }"
)


class _Rows(QAbstractListModel):
    """The list model of one class's drawings. None is drawn until it is seen, as there may be thousands."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: Indices = np.zeros(0, np.intp)
        self.tested: set[int] = set()
        self.prepared: PreparedData

    def show(self, data: PreparedData, label: int) -> None:
        self.beginResetModel()
        self.prepared, self.tested = data, set(data.rows["test"].tolist())
        self.rows = np.flatnonzero(data.dataset.has_class(label))
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        if self.rows[index.row()] in self.tested:
            return tr("A test drawing: training never sees it. Right-click to move or remove it.")
        return tr("A training drawing. Right-click to move or remove it.")


class _Tile(QStyledItemDelegate):
    def __init__(self, model: _Rows) -> None:
        super().__init__(model)
        self._model, self.side = model, 32

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(self.side + 2 * MARGIN, self.side + 2 * MARGIN)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        colours, stored = theme.colours(), self._model.rows[index.row()]
        box: QRect = option.rect.adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, colours.border)
        painter.drawImage(box, digit_image(self._model.prepared.dataset.inputs[stored]))
        if stored in self._model.tested:
            painter.setPen(colours.test)
            painter.drawRect(box.adjusted(-2, -2, 1, 1))


class Drawings(QListView):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("classDrawings")
        self._document, self.rows = document, _Rows()
        self.tile = _Tile(self.rows)
        self.setModel(self.rows)
        self.setItemDelegate(self.tile)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setStyleSheet("QListView { border: none; background: transparent; padding: 0; }")
        self.selectionModel().selectionChanged.connect(self._show_on_canvas)

    @property
    def chosen(self) -> list[int]:
        return [int(self.rows.rows[index.row()]) for index in self.selectedIndexes()]

    def remove_chosen(self) -> None:
        rows = self.chosen
        edit_collection(self._document, tr("Remove drawing"), lambda data: drawings.without(data, rows))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self.chosen:
            self.remove_chosen()
        elif event.text().isdecimal():
            event.ignore()  # for the panel, where it names a class
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.chosen:
            return
        menu, rows = QMenu(self), self.chosen
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for place, name in enumerate(self.rows.prepared.schema.classes):
            if place != self.rows.prepared.dataset.labels[rows[0]]:
                text = plain_menu_text(tr("Move to “{name}”").format(name=name))
                menu.addAction(text, partial(move_to_class, self._document, rows, place))
        menu.addSeparator()
        menu.addAction(tr("Remove"), self.remove_chosen)
        menu.popup(event.globalPos())

    def _show_on_canvas(self) -> None:
        if self.chosen:
            self._document.view.set_probe(self._document.view.stored_probe(self.chosen[-1]))


class ClassCard(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setProperty("card", True)
        self._document, self._place, self._name = document, 0, ""
        self.name = QLineEdit()
        self.name.setObjectName("className")
        self.name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.name.setStyleSheet(NAME_STYLE)
        set_name_and_tooltip(self.name, tr("Class name"), tr("Click to rename this class."))
        self.name.editingFinished.connect(self._rename)
        self._count = label(role="caption")
        tip = tr("Remove this class and its drawings. Undo brings them back.")
        self.remove = IconButton("close", tr("Remove class"), tip, self._remove)
        self.remove.show_icon("close", 12)
        self.add = button(tr("Add drawing"), "", lambda: put_in_class(document, self._place))
        self.add.setObjectName("addDrawing")
        self.add.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.drawings = Drawings(document)
        head = row(self.name, self._count, self.remove, spacing=2, stretch={0: 1})
        self.setLayout(column(head, self.drawings, self.add, spacing=2, margin=4, stretch={1: 1}))

    def show_class(self, data: PreparedData, place: int) -> None:
        self._place = place
        longest = self.add.fontMetrics().horizontalAdvance(tr("Add drawing")) + theme.px(40)
        self.setMinimumWidth(max(theme.px(LEAST_WIDTH), longest))
        self._name = data.schema.classes[self._place]
        self.name.setMaxLength(max(drawings.LONGEST_NAME, len(self._name)))
        self.name.setText(self._name)
        self.name.setCursorPosition(0)
        self.drawings.rows.show(data, self._place)
        self.drawings.setAccessibleName(self._name)
        self.drawings.scrollToBottom()
        count = len(self.drawings.rows.rows)
        self._count.setText(whole(count))
        counted = ngettext("{count:,} drawing", "{count:,} drawings", count).format(count=count)
        self._count.setToolTip(plain_tip(counted))
        self.remove.setVisible(len(data.schema.classes) > 2 and self._document.view.display.editing_aids)

    def show_input(self) -> None:
        shown = self._document.view.probe
        stored = None if shown is None else shown.stored_row
        if stored not in self.drawings.chosen:
            self.drawings.clearSelection()
        self.add.setText(tr("Add drawing") if stored is None else tr("Move here"))
        self.add.setEnabled(shown is not None and (stored is None or shown.answer != self._place))
        tip = tr("Put the drawing on the canvas into “{name}”.").format(name=self._name)
        if self._place < 10:
            tip += " " + tr("Or press {key}.").format(key=(self._place + 1) % 10)
        set_name_and_tooltip(self.add, tr("Add to {name}").format(name=self._name), tip)

    def _rename(self) -> None:
        typed = self.name.text()
        self.name.setText(self._name)  # until the edit is accepted
        if typed.split() != self._name.split():
            change = partial(drawings.renamed, label=self._place, name=typed)
            edit_collection(self._document, tr("Rename class"), change)

    def _remove(self) -> None:
        if self._document.edit(tr("Remove class"), partial(own_drawings.without_class, label=self._place)):
            self._document.notify(tr("The class is removed."), tr("Undo"), self._document.undo)
