"""A table of worked numbers, with the arithmetic of the chosen cell under it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPen

from nnplayground.base.i18n import tr
from nnplayground.engine.arrays import Array
from nnplayground.explain.maths.tables import DECIMALS, Cell, Table
from nnplayground.explain.notation.numbers import fixed
from nnplayground.ui.charts.painting import RIGHT, is_on_screen, write
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.picture import ARROWS, Picture
from nnplayground.ui.widgets.zoom import zoom_for

LOWEST_ROW, HIGHEST_ROW, NARROWEST, WIDEST, TERM_WIDTH = 18, 26, 60, 92, 112  # pixels
OTHERS = -1  # the column for all those that do not fit


class Grid(NamedTuple):
    """The rows and columns that fit, and their size."""

    rows: list[int]
    columns: list[int]
    left: float
    width: float
    pitch: float

    def box(self, row: int, column: int) -> QRectF:
        """The box at that place on screen. Row −1 holds the columns' heads."""
        return QRectF(self.left + column * self.width, (row + 1) * self.pitch, self.width, self.pitch)


class TablePicture(Picture):
    covers_card = True

    def __init__(self, name: str, object_name: str, chosen: Callable[[Cell], object]) -> None:
        tip = tr("Click a number, or use the arrow keys, to see how it is worked out.")
        super().__init__(name, object_name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.table: Table | None = None
        self.cell: Cell = 0, 0
        self._kept = 0  # a column that is shown whatever its rank
        self._colour = QColor()
        self._chosen = chosen

    def show_table(self, table: Table, cell: Cell, kept: int, colour: QColor) -> None:
        self.table, self.cell, self._kept, self._colour = table, cell, kept, colour
        self.setAccessibleDescription(self.arithmetic() if self.isVisible() else "")
        self.update()

    @property
    def _zoom(self) -> float:
        return zoom_for(self, 860, 140)

    def arithmetic(self) -> str:
        """The chosen cell's equation, with as many terms as fit."""
        assert self.table is not None
        metrics, text = QFontMetrics(theme.font(12 * self._zoom)), ""
        for most in range(max(self.width() // theme.px(TERM_WIDTH * self._zoom), 2), 1, -1):
            text = str(self.table.equation(self.cell, most) or "")
            if metrics.horizontalAdvance(text) <= self.width() - theme.GRID:
                break
        return text

    def grid(self) -> Grid:
        assert self.table is not None
        table, zoom = self.table, self._zoom
        metrics = QFontMetrics(theme.font(12 * zoom, True))
        labels = table.title + " (10/10)", *(line.label for line in table.lines[:4])
        left = max(theme.px(150 * zoom), *(metrics.horizontalAdvance(each) + theme.px(20) for each in labels))
        count, room = len(table.ranks), max((self.width() - left) // theme.px(NARROWEST * zoom) - 1, 2)
        columns = _highest(table.ranks, self._kept, count if count <= room else room - 1)
        columns += [OTHERS] * (len(columns) < count) + [count]
        ranks = np.array([line.rank for line in table.lines])
        rows = _highest(ranks, self.cell[0], max(self.height() // theme.px(LOWEST_ROW * zoom) - 2, 4))
        width = min((self.width() - left - 2) / len(columns), theme.px(WIDEST * zoom))
        pitch = min(self.height() / (len(rows) + 2), theme.px(HIGHEST_ROW * zoom))
        return Grid(rows, columns, left, width, pitch)

    def texts(self, grid: Grid) -> list[list[str]]:
        """What is written, row by row, beginning with the heads and each row with its label."""
        assert self.table is not None
        table, count = self.table, len(self.table.ranks)
        hidden = np.setdiff1d(np.arange(count), grid.columns)
        others = tr("{count:,} more").format(count=len(hidden))
        cut = f" ({len(grid.rows) - 1}/{len(table.lines) - 1})" * (len(grid.rows) < len(table.lines))
        found = [[table.title + cut, *(others if at == OTHERS else table.heads[at] for at in grid.columns)]]
        for line in (table.lines[row] for row in grid.rows):
            special = {
                OTHERS: fixed(line.values[hidden].sum(), DECIMALS) if line.adds_up else "…",
                count: "" if line.total is None else fixed(line.total[0], DECIMALS),
            }
            cells = (
                special[at] if at in special else fixed(line.values[at], DECIMALS) for at in grid.columns
            )
            found.append([line.label, *cells])
        return found

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if self.table is None:
            return
        colours, grid, zoom = theme.colours(), self.grid(), self._zoom
        plain, strong, last = theme.font(12 * zoom), theme.font(12 * zoom, True), len(grid.columns) - 1
        self._paint_marks(painter, grid)
        for row, (label, *cells) in enumerate(self.texts(grid), -1):
            painter.setFont(plain)
            head = QRectF(theme.GRID, grid.box(row, 0).top(), grid.left - theme.GRID, grid.pitch)
            write(painter, head, label, colours.muted)
            for column, text in enumerate(cells):
                painter.setFont(strong if column == last or row < 0 else plain)
                colour = colours.muted if grid.columns[column] == OTHERS else colours.text
                write(painter, grid.box(row, column).adjusted(0, 0, -theme.px(6), 0), text, colour, RIGHT)
        painter.setFont(plain)
        foot = QRectF(theme.GRID, grid.box(len(grid.rows), 0).top(), box.width() - theme.GRID, grid.pitch)
        write(painter, foot, self.arithmetic(), colours.accent, keep_end=True)

    def _paint_marks(self, painter: QPainter, grid: Grid) -> None:
        """Paints the rules, a shade behind each share, and a frame around the chosen cell."""
        assert self.table is not None
        colours, corner = theme.colours(), grid.box(len(grid.rows), len(grid.columns) - 1)
        for row, line in enumerate(self.table.lines[each] for each in grid.rows):
            for column, at in enumerate(grid.columns[:-1] if line.are_shares else ()):
                share = 0.0 if at == OTHERS else float(np.nan_to_num(line.values[at]))
                tile = grid.box(row, column).adjusted(2, 2, -1, -2)
                painter.fillRect(tile, theme.translucent(self._colour, 0.55 * share**0.5))
        painter.setPen(QPen(QColor(colours.border), 1))
        for y in round(grid.pitch) - 0.5, round(corner.top()) + 0.5:
            painter.drawLine(QPointF(theme.GRID, y), QPointF(corner.right(), y))
        painter.drawLine(
            QPointF(round(corner.left()) + 0.5, 2), QPointF(round(corner.left()) + 0.5, corner.top())
        )
        if is_on_screen(painter) and self.cell[1] in grid.columns:
            painter.setPen(QPen(QColor(colours.accent), 1.5))
            chosen = grid.box(grid.rows.index(self.cell[0]), grid.columns.index(self.cell[1]))
            painter.drawRoundedRect(chosen.adjusted(2, 1, -1, -1), 3, 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.table is not None:
            grid, at = self.grid(), event.position()
            row, column = int(at.y() // grid.pitch) - 1, int((at.x() - grid.left) // grid.width)
            if row < len(grid.rows) and column < len(grid.columns):
                down = self.cell[0] if row < 0 else grid.rows[row]
                self._choose(down, self.cell[1] if column < 0 else grid.columns[column])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            across, down = ARROWS[event.key()]
            self._choose(self.cell[0] + down, self.cell[1] + across)
        else:
            super().keyPressEvent(event)

    def _choose(self, row: int, column: int) -> None:
        if self.table is not None and 0 <= row < len(self.table.lines) and column >= 0:
            line = self.table.lines[row]
            self._chosen((row, min(column, len(line.values) - (line.total is None))))


def _highest(ranks: Array, kept: int, count: int) -> list[int]:
    """That many places of the highest ranks, `kept` among them, in their own order."""
    order = np.argsort(-np.where(np.arange(len(ranks)) == kept, np.inf, ranks), kind="stable")
    return sorted(order[:count].tolist())
