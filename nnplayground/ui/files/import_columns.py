"""The import preview's list of columns: each one's role, the reason, and its first cells."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTableView

from nnplayground.data.tables import Role
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.files.import_reading import Reading
from nnplayground.ui.text import plain_tip
from nnplayground.ui.widgets.controls import explain

ROLES: dict[Role, tuple[str, str, str]] = {  # title, icon, tooltip
    "number": ("Number", "numeric", "One input, scaled to mean 0 and spread 1 over the training rows."),
    "category": ("Category", "shape-outline", "One input for each value: 1 where a row has it, else 0."),
    "target": ("Target", "bullseye-arrow", "What the network learns to predict."),
    "ignored": ("Ignored", "eye-off-outline", "The network never sees it."),
}
HEADINGS = {"Column": 150, "Role": 116, "Why": 250, "Missing": 68}  # and their widths
NAME, ROLE, WHY, MISSING = range(len(HEADINGS))
CELL_WIDTH = 92
LONGEST_TEXT = 300

Index = QModelIndex | QPersistentModelIndex
Aspect = Qt.ItemDataRole
TOP = QModelIndex()


class _Model(QAbstractTableModel):
    """Lies on its side, a line for each of the table's columns, so that thousands of them can be browsed."""

    def __init__(self, parent: QTableView, reading: Reading) -> None:
        super().__init__(parent)
        self.reading = reading

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.reading.plan.columns) if self.reading.plan else 0

    def columnCount(self, parent: Index = TOP) -> int:
        return len(HEADINGS) + len(self.reading.first_rows)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Aspect.DisplayRole) -> object:
        if role != Aspect.DisplayRole or orientation == Qt.Orientation.Vertical or not self.reading.table:
            return None
        if section < len(HEADINGS):
            return tr(list(HEADINGS)[section])
        return tr("Row {}").format(self.reading.table.row_numbers[section - len(HEADINGS)])

    def data(self, index: Index, role: int = Aspect.DisplayRole) -> object:
        assert self.reading.plan is not None
        column, at, colours = self.reading.plan.columns[index.row()], index.column(), theme.colours()
        title, icon, tip = ROLES[column.role]
        tint = {"target": colours.output, "ignored": colours.muted}.get(column.role, colours.input)
        if role in (Aspect.DisplayRole, Aspect.ToolTipRole):
            facts = (
                column.name,
                f"{tr(title)} ▾",
                column.reason,
                f"{column.missing:,}" if column.missing else "",
            )
            text = facts[at] if at <= MISSING else self.reading.first_rows[at - len(facts)][index.row()]
            text = text[:LONGEST_TEXT]
            return text if role == Aspect.DisplayRole else plain_tip(tr(tip) if at == ROLE else text)
        if role == Aspect.DecorationRole and at == ROLE:
            return theme.icon(icon, tint)
        if role == Aspect.FontRole and at == NAME:
            return theme.font(strong=column.role != "ignored")
        if role == Aspect.ForegroundRole:
            quiet = column.role == "ignored" or at == WHY
            return QColor(colours.muted if quiet else colours.warning if at == MISSING else colours.text)
        return None


class ColumnList(QTableView):
    def __init__(self, reading: Reading, chosen: Callable[[list[int], Role], object]) -> None:
        super().__init__()
        self._chosen = chosen
        self._model = _Model(self, reading)
        self.setModel(self._model)
        explain(
            self, tr("Columns"), tr("Click a role, or press Space, to change it for the selected columns.")
        )
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(theme.px(28))
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setDefaultSectionSize(theme.px(CELL_WIDTH))
        for at, width in enumerate(HEADINGS.values()):
            header.resizeSection(at, theme.px(width))
        self.role_menu = QMenu(self, toolTipsVisible=True)
        for role, (title, icon, tip) in ROLES.items():
            action = self.role_menu.addAction(theme.icon(icon), tr(title), partial(self._choose, role))
            action.setToolTip(plain_tip(tr(tip)))
        self.pressed.connect(lambda index: self._offer_roles() if index.column() == ROLE else None)

    def show_reading(self, reading: Reading) -> None:
        if reading.table is self._model.reading.table:
            self._model.reading = reading
            self._model.dataChanged.emit(
                self._model.index(0, NAME), self._model.index(self._model.rowCount() - 1, MISSING)
            )
            self.viewport().update()
        else:
            self._model.beginResetModel()
            self._model.reading = reading
            self._model.endResetModel()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._offer_roles()
        else:
            super().keyPressEvent(event)

    def _offer_roles(self) -> None:
        cell = self.visualRect(self.currentIndex().siblingAtColumn(ROLE))
        self.role_menu.popup(self.viewport().mapToGlobal(cell.bottomLeft()))

    def _choose(self, role: Role) -> None:
        selected = [index.row() for index in self.selectionModel().selectedRows()]
        self._chosen(selected if selected and role != "target" else [self.currentIndex().row()], role)
