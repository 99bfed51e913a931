"""Names beside their values. Only the lines in view cost anything, so 5,000 are as quick as five."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    Qt,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.data.specs import Feature
from nnplayground.explain.evaluation.mistakes import value_in_words
from nnplayground.explain.notation.numbers import parse_number
from nnplayground.ui.charts.painting import write
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip
from nnplayground.ui.widgets.controls import set_name_and_tooltip
from nnplayground.ui.widgets.picture import ENTER

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
NO_PARENT = QModelIndex()
LINE_HEIGHT, REMARKED_HEIGHT = 27, 38
LEAST_HEIGHT = 4 * LINE_HEIGHT  # it does not grow with the text, since the screen does not
DIGITS = 7


class RowModel(QAbstractTableModel):
    """One line for each feature. A category's one-hot columns appear as its name."""

    def __init__(self, typed: Callable[[Callable[[], Floats]], object] | None) -> None:
        super().__init__()
        self.typed = typed  # is handed what makes the changed row, which may refuse
        self.features: Sequence[Feature] = ()
        self.may_be_missing = False
        self.doubts: dict[int, str] = {}  # column → why its value is far-fetched
        self.remarks: Sequence[str] = ()  # one for each line, or none
        self._starts = [0]
        self._row: Floats = np.empty(0)

    def show_features(self, features: Sequence[Feature], may_be_missing: bool) -> None:
        self.beginResetModel()
        self.features, self.may_be_missing, self.remarks = features, may_be_missing, ()
        self._starts = list(accumulate((feature.width for feature in features), initial=0))
        self._row = np.zeros(self._starts[-1])
        self.endResetModel()

    def show_row(
        self, row: Floats, doubts: dict[int, str] | None = None, remarks: Sequence[str] = ()
    ) -> None:
        self._row, self.doubts, self.remarks = row, doubts or {}, remarks
        self.dataChanged.emit(self.index(0, 1), self.index(len(self.features) - 1, 1))

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.features)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return 2

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.column():
            return Qt.ItemFlag.NoItemFlags
        return Qt.ItemFlag.ItemIsEnabled | (
            Qt.ItemFlag.ItemIsEditable if self.typed else Qt.ItemFlag.NoItemFlags
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        feature, remark = self.features[index.row()], self.remark(index.row())
        if role in (Role.DisplayRole, Role.EditRole):
            return self.text(index.row()) if index.column() else feature.name
        if role == Role.AccessibleTextRole:
            return f"{feature.name}: {self.text(index.row()) or tr('missing')} {remark}".rstrip()
        if role == Role.ToolTipRole:
            missing = tr("An empty value is missing: the training rows' mean stands in for it.")
            advice = self.doubt(index.row()) or missing
            return plain_tip(feature.name + f"\n{advice}" * self.may_be_missing)
        return None

    def remark(self, line: int) -> str:
        return self.remarks[line] if self.remarks else ""

    def doubt(self, line: int) -> str:
        return self.doubts.get(self._starts[line], "")

    def text(self, line: int) -> str:
        return value_in_words(
            self.features[line], self._row[self._starts[line] : self._starts[line + 1]], DIGITS
        )

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if self.typed is None or value == self.text(index.row()):
            return False
        self.typed(partial(self._row_with, index.row(), value))
        return True

    def _row_with(self, line: int, text: str) -> Floats:
        row, span = np.array(self._row, float), slice(self._starts[line], self._starts[line + 1])
        if categories := self.features[line].categories:
            row[span] = [text == each for each in categories] if text else np.nan
        else:
            row[span] = np.nan if self.may_be_missing and not text.strip() else parse_number(text)
        return row


class _Cells(QStyledItemDelegate):
    """Paints values that can be changed to look like the fields that they turn into."""

    def __init__(self, table: "RowTable") -> None:
        super().__init__(table)
        self._model, self._table = table.lines, table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, text = theme.colours(), index.data()
        box = QRectF(option.rect).adjusted(0.5, 1.5, -2.5, -1.5)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(
            theme.font(theme.TEXT_SIZE * self._table.zoom, bool(index.column() and not self._model.typed))
        )
        focused = option.state & QStyle.StateFlag.State_HasFocus
        if index.column() and (self._model.typed or focused):
            edge = colours.accent if focused else colours.border
            painter.setPen(colours.warning if self._model.doubt(index.row()) else edge)
            painter.setBrush(QColor(colours.field))
            painter.drawRoundedRect(box, 6, 6)
        if remark := self._model.remark(index.row()):
            under = box.adjusted(8, 0.55 * box.height(), 0, 0)
            box.setHeight(0.55 * box.height())
        if not index.column():
            write(painter, box, text, colours.muted)
        else:
            arrow = theme.px(16) if self._model.features[index.row()].categories else 0
            if arrow:
                theme.icon("chevron-down").paint(
                    painter, option.rect.adjusted(int(box.width()) - arrow, 0, -5, 0)
                )
            ink = colours.text if text else colours.faint
            write(painter, box.adjusted(8, 0, -4 - arrow, 0), text or tr("missing"), ink)
            if remark:
                painter.setFont(theme.font(11 * self._table.zoom))
                write(painter, under, remark, colours.muted)
        painter.restore()

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        feature = self._model.features[index.row()]
        if not feature.categories:
            field = QLineEdit(parent, placeholderText=tr("missing") * self._model.may_be_missing)
            field.setAccessibleName(feature.name)
            field.setStyleSheet(
                f"font-size: {theme.px(theme.TEXT_SIZE * self._table.zoom)}px; padding: 0 6px;"
            )
            return field
        choice = QComboBox(parent)
        choice.setAccessibleName(feature.name)
        for name in (*feature.categories, ""):
            choice.addItem(name or tr("missing"), name)
        choice.activated.connect(lambda: self.commitData.emit(choice))
        return choice

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, QComboBox):
            editor.setCurrentIndex(editor.findData(index.data()))
        else:
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        model.setData(
            index, editor.currentData() if isinstance(editor, QComboBox) else editor.property("text")
        )


class RowTable(QTableView):
    def __init__(
        self, name: str, tip: str, typed: Callable[[Callable[[], Floats]], object] | None = None
    ) -> None:
        super().__init__()
        set_name_and_tooltip(self, name, tip)
        self.lines, self.zoom = RowModel(typed), 1.0
        self.lines.setParent(self)
        self.setModel(self.lines)
        self.setItemDelegate(_Cells(self))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setStyleSheet("QTableView { border: none; }")
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setEditTriggers(QTableView.EditTrigger.EditKeyPressed | QTableView.EditTrigger.AnyKeyPressed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizeAdjustPolicy(QTableView.SizeAdjustPolicy.AdjustIgnored)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.clicked.connect(self._open)

    def show_features(
        self, features: Sequence[Feature], may_be_missing: bool = False, zoom: float = 1.0
    ) -> None:
        self.zoom, line = zoom, theme.px((LINE_HEIGHT if self.lines.typed else REMARKED_HEIGHT) * zoom)
        self.verticalHeader().setDefaultSectionSize(line)
        self.lines.show_features(features, may_be_missing)
        self.setMinimumHeight(line * min(len(features), LEAST_HEIGHT // line if self.lines.typed else 2) + 2)
        self.setMaximumHeight(line * len(features) + 2)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and self.state() != QTableView.State.EditingState:
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _open(self, index: QModelIndex) -> None:
        if not index.isValid() or not index.flags() & Qt.ItemFlag.ItemIsEditable:
            return
        if self.state() != QTableView.State.EditingState:
            self.edit(index)
        if isinstance(choice := self.indexWidget(index), QComboBox):
            choice.showPopup()
