"""The import preview's list of columns: each one's role, the reason, what is missing, and its first cells."""

from functools import partial

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTableView

from nnplayground.base.i18n import N_, tr
from nnplayground.data.tables import Role
from nnplayground.data.tables.cells import number_name
from nnplayground.explain.notation.numbers import whole
from nnplayground.ui.files.import_reading import Reading
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip
from nnplayground.ui.widgets.controls import set_name_and_tooltip

ROLES: dict[Role, tuple[str, str, str]] = {  # title, icon, tooltip
    "number": (
        N_("Number"),
        "numeric",
        N_("One input, scaled to mean 0 and spread 1 over the training rows."),
    ),
    "category": (
        N_("Category"),
        "shape-outline",
        N_("One input for each value: 1 where a row has it, else 0."),
    ),
    "sequence": (
        N_("Sequence"),
        "dna",
        N_("Read letter by letter, like DNA or a protein. It is then the only input."),
    ),
    "target": (N_("Target"), "bullseye-arrow", N_("What the network learns to predict.")),
    "ignored": (N_("Ignored"), "eye-off-outline", N_("The network never sees it.")),
}
HEADINGS = {N_("Column"): 150, N_("Role"): 116, N_("Why"): 230, N_("Missing"): 68, N_("Missing codes"): 120}
NAME, ROLE, WHY, MISSING, CODES = range(len(HEADINGS))
CODES_TIP = N_("Numbers that stand for a missing value, such as −999. Click to change them.")
CELL_WIDTH = 92
LONGEST_TEXT = 300

Index = QModelIndex | QPersistentModelIndex
Aspect = Qt.ItemDataRole
TOP = QModelIndex()


class _Model(QAbstractTableModel):
    """A model with a row for each of the table's columns, so that thousands of them can be browsed."""

    codes_typed = Signal(int, str)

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
        return tr("Row {number}").format(number=self.reading.table.row_numbers[section - len(HEADINGS)])

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.column() == CODES and self._codes(index.row()) is not None
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag.NoItemFlags)

    def setData(self, index: Index, value: object, role: int = Aspect.EditRole) -> bool:
        if value != self._codes(index.row()):
            self.codes_typed.emit(index.row(), str(value))
        return True

    def _codes(self, at: int) -> str | None:
        """A column's missing codes as they are typed, or None if it cannot have any."""
        assert self.reading.table is not None and self.reading.plan is not None
        column = self.reading.table.columns[at]
        if self.reading.plan.images or not (column.missing_codes or column.number_count):
            return None
        return " ".join(map(number_name, column.missing_codes))

    def data(self, index: Index, role: int = Aspect.DisplayRole) -> object:
        assert self.reading.plan is not None
        column, at, colours = self.reading.plan.columns[index.row()], index.column(), theme.colours()
        title, icon, tip = ROLES[column.role]
        tint = {"target": colours.output, "ignored": colours.muted}.get(column.role, colours.input)
        codes = self._codes(index.row())
        if role in (Aspect.DisplayRole, Aspect.EditRole, Aspect.ToolTipRole):
            missing = whole(column.missing) if column.missing else ""
            facts = column.name, f"{tr(title)} ▾", str(column.reason), missing, codes or ""
            text = facts[at] if at < len(facts) else self.reading.first_rows[at - len(facts)][index.row()]
            text = text[:LONGEST_TEXT]
            if role != Aspect.ToolTipRole:
                return text
            return plain_tip(tr(tip) if at == ROLE else tr(CODES_TIP) if at == CODES else text)
        if role == Aspect.DecorationRole and at == ROLE:
            return theme.icon(icon, tint)
        if role == Aspect.DecorationRole and at == CODES and codes is not None:
            return theme.icon("pencil-outline", colours.muted)
        if role == Aspect.FontRole and at == NAME:
            return theme.font(strong=column.role != "ignored")
        if role == Aspect.ForegroundRole:
            quiet = column.role == "ignored" or at == WHY
            return QColor(
                colours.muted if quiet else colours.warning if at in (MISSING, CODES) else colours.text
            )
        return None


class ColumnList(QTableView):
    """The list of columns. Its signals carry the places of the columns to change, and the new value."""

    role_chosen = Signal(list, str)
    targets_added = Signal(list)
    codes_typed = Signal(list, str)
    case_chosen = Signal(list, bool)

    def __init__(self, reading: Reading) -> None:
        super().__init__()
        self._model = _Model(self, reading)
        self._model.codes_typed.connect(lambda at, text: self.codes_typed.emit(self._selection(at), text))
        self.setEditTriggers(QTableView.EditTrigger.EditKeyPressed | QTableView.EditTrigger.AnyKeyPressed)
        self.setModel(self._model)
        set_name_and_tooltip(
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
        self.further_action = self.role_menu.addAction(
            theme.icon("bullseye"),
            tr("Further Target"),
            lambda: self.targets_added.emit(self._selection(self.currentIndex().row())),
        )
        self.further_action.setToolTip(plain_tip(tr("Predict this number as well as the present target.")))
        self.role_menu.addSeparator()
        self.case_action = self.role_menu.addAction(tr("Tell Capitals from Small Letters"))
        self.case_action.setCheckable(True)
        self.case_action.setToolTip(
            plain_tip(tr("Keep values such as AA, Aa and aa as different categories."))
        )
        self.case_action.triggered.connect(
            lambda on: self.case_chosen.emit(self._selection(self.currentIndex().row()), on)
        )
        self.clicked.connect(self._edit_codes)
        self.pressed.connect(lambda index: self._offer_roles() if index.column() == ROLE else None)

    def show_reading(self, reading: Reading) -> None:
        if reading.first_rows is self._model.reading.first_rows:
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

    def _edit_codes(self, index: QModelIndex) -> None:
        if index.flags() & Qt.ItemFlag.ItemIsEditable:
            self.edit(index)

    def _offer_roles(self) -> None:
        assert self._model.reading.table is not None
        column = self._model.reading.table.columns[self.currentIndex().row()]
        self.further_action.setVisible(column.is_numeric)
        self.case_action.setVisible(not column.is_numeric)
        self.case_action.setChecked(column.is_case_sensitive)
        cell = self.visualRect(self.currentIndex().siblingAtColumn(ROLE))
        self.role_menu.popup(self.viewport().mapToGlobal(cell.bottomLeft()))

    def _choose(self, role: Role) -> None:
        current = self.currentIndex().row()
        self.role_chosen.emit([current] if role == "target" else self._selection(current), role)

    def _selection(self, at: int) -> list[int]:
        """The selected columns if that one is among them, or else that one alone."""
        selected = [index.row() for index in self.selectionModel().selectedRows()]
        return selected if at in selected else [at]
