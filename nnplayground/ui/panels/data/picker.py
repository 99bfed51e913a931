"""The popup that offers every built-in data set, a blank plane to paint on, and files."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPixmap
from PySide6.QtWidgets import QBoxLayout, QFrame, QGridLayout, QToolButton, QWidget

from nnplayground.base.i18n import N_, tr
from nnplayground.data.builtin.catalogue import CATALOGUE
from nnplayground.data.specs import InputKind
from nnplayground.ui.inputs.tiles import SIDE
from nnplayground.ui.panels.data.thumbnails import builtin_thumbnail, icon_thumbnail
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import STRETCH, column, label, row, set_name_and_tooltip
from nnplayground.ui.widgets.picture import ARROWS, ENTER

PAINT_CLASSES, PAINT_VALUES, OPEN_FILE = "paint-classes", "paint-values", "open-file"
TYPE_TABLE, PASTE_TEXT = "type-table", "paste-text"
OWN = {
    PAINT_CLASSES: (
        "brush",
        N_("Paint your own"),
        N_("An empty plane, for your own points in up to six classes."),
    ),
    PAINT_VALUES: (
        "gradient-horizontal",
        N_("Paint values"),
        N_("An empty plane, for points with a number each."),
    ),
    TYPE_TABLE: (
        "table-edit",
        N_("Type a table…"),
        N_("A few rows of inputs and targets, as in a textbook exercise."),
    ),
    PASTE_TEXT: (
        "content-paste",
        N_("Paste text…"),
        N_("A list of names or a story, for a network that learns to write."),
    ),
    OPEN_FILE: (
        "folder-open-outline",
        N_("Open a file…"),
        N_("A table, a workbook, points or images of your own."),
    ),
}
GROUPS: dict[InputKind, str] = {
    "points": N_("Points"),
    "gate": N_("Logic gates"),
    "drawing": N_("Digits"),
    "table": N_("Tables"),
    "text": N_("Text"),
    "sequence": N_("Sequences"),
    "series": N_("Time series"),
}
TILE_WIDTH, TILES_ACROSS = 100, 8


class _DataTile(QToolButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self.click()
        elif event.key() in ARROWS:
            event.ignore()  # the picker knows the neighbours
        else:
            super().keyPressEvent(event)


class DataPicker(QFrame):
    """The popup of data sets. `chosen` hears a name in the catalogue, or a key of OWN."""

    def __init__(self, parent: QWidget, chosen: Callable[[str], object]) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("dataPicker")
        self.setAccessibleName(tr("Data sets"))
        self.setProperty("card", True)
        self.setStyleSheet(f"#dataPicker {{ border: 1px solid {theme.colours().faint}; border-radius: 0; }}")
        self._chosen = chosen
        self.tiles: dict[str, QToolButton] = {}
        ratio = parent.devicePixelRatioF()
        groups = {
            kind: _group(
                title,
                [
                    self._tile(each.name, each.title, each.description, builtin_thumbnail(each.name, ratio))
                    for each in CATALOGUE.values()
                    if each.kind == kind
                    and each.name != "by-hand"  # one row is of no use without its network
                ],
            )
            for kind, title in GROUPS.items()
        }
        own = [
            self._tile(key, title, tip, icon_thumbnail(icon, ratio))
            for key, (icon, title, tip) in OWN.items()
        ]
        self.setLayout(
            column(
                groups["points"],
                groups["gate"],
                row(groups["drawing"], groups["table"], spacing=0),
                row(groups["text"], groups["sequence"], groups["series"], spacing=0),
                _group(N_("Your own"), own),
                margin=12,
            )
        )

    def pop_up(self, beside: QWidget, current: str | None) -> None:
        for key, tile in self.tiles.items():
            tile.setChecked(key == current)
        self.adjustSize()
        place, room = beside.mapToGlobal(beside.rect().bottomLeft()), beside.screen().availableGeometry()
        self.move(
            max(room.left(), min(place.x(), room.right() - self.width())),
            max(room.top(), min(place.y() + 4, room.bottom() - self.height())),
        )
        self.show()
        self.tiles.get(current or "", next(iter(self.tiles.values()))).setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        way, here = ARROWS.get(event.key()), self.focusWidget()
        if way is None or here is None:
            super().keyPressEvent(event)
            return
        offsets = {tile: tile.pos() - here.pos() for tile in self.tiles.values()}
        ahead = [tile for tile, offset in offsets.items() if QPoint.dotProduct(offset, QPoint(*way)) > 0]
        if ahead:
            min(ahead, key=lambda tile: offsets[tile].manhattanLength()).setFocus()

    def _tile(self, key: str, title: str, description: str, picture: QPixmap) -> QToolButton:
        tile = self.tiles[key] = _DataTile()
        tile.setCheckable(True)
        tile.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        tile.setStyleSheet(f"QToolButton {{ font-size: {theme.px(11)}px; padding: 3px 0 0; }}")
        tile.setText(tr(title) if len(title) < 17 else "\n".join(tr(title).rsplit(" ", 1)))
        tile.setIcon(picture)
        tile.setIconSize(QSize(theme.px(SIDE), theme.px(SIDE)))
        tile.setFixedWidth(theme.px(TILE_WIDTH))
        set_name_and_tooltip(tile, tr(title), tr(description))
        tile.clicked.connect(partial(self._choose, key))
        return tile

    def _choose(self, key: str) -> None:
        self.hide()
        self._chosen(key)


def _group(title: str, tiles: list[QToolButton]) -> QBoxLayout:
    grid = QGridLayout()
    grid.setSpacing(0)
    for index, tile in enumerate(tiles):
        grid.addWidget(tile, *divmod(index, TILES_ACROSS), Qt.AlignmentFlag.AlignTop)
    return column(label(tr(title), "heading"), row(grid, STRETCH, spacing=0), STRETCH, spacing=4)
