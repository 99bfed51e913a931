"""Matrices with their numbers, or as heat maps where they are large. A cell and its link light each other."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRect, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.document.document import Document
from nnplayground.editing.pruning import set_parameters
from nnplayground.explain.inside.selection import Spot, spot_of_parameter
from nnplayground.explain.maths.formulas import MOST_LINES, Block
from nnplayground.explain.maths.stages import EXERCISE_DIGITS
from nnplayground.explain.notation.numbers import parse_number, show, whole
from nnplayground.explain.notation.typed_numbers import matrix_of
from nnplayground.ui.charts.painting import is_on_screen, polygon
from nnplayground.ui.panels.formula.field import MatrixField, holds_several
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import set_name_and_tooltip
from nnplayground.ui.widgets.picture import ARROWS, ENTER
from nnplayground.ui.widgets.weights import set_weight

CELL_WIDTH, CELL_HEIGHT, HEAD, GAP, MARGIN = 60, 21, 20, 22, 6
WIDE_CELL = 84  # for more digits, where all matrices still fit side by side
HEAT_WIDTH, HEAT_HEIGHT, LARGEST_HEAT_CELL = 256, 128, 14


@dataclass(frozen=True)
class Placed:
    block: Block
    box: QRectF
    has_numbers: bool

    def holds(self, index: int) -> bool:
        return bool(self.block.span.start <= index < self.block.span.stop)

    def cell(self, index: int) -> QRectF:
        row, column = divmod(index - self.block.span.start, self.block.columns)
        width, height = self.box.width() / self.block.columns, self.box.height() / self.block.rows
        return QRectF(self.box.left() + column * width, self.box.top() + row * height, width, height)

    def index_at(self, point: QPointF) -> int | None:
        if not self.box.contains(point):
            return None
        block, inside = self.block, point - self.box.topLeft()
        row = min(int(inside.y() / self.box.height() * block.rows), block.rows - 1)
        column = min(int(inside.x() / self.box.width() * block.columns), block.columns - 1)
        index: int = block.span.start + row * block.columns + column
        return index if self.holds(index) else None


class Matrices(QWidget):
    pointed = Signal()  # the hovered or the chosen cell has changed
    wants_seen = Signal(QPointF)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._network = document, document.network
        self._blocks: list[Block] = []
        self._placed: list[Placed] = []
        self.chosen: int | None = None
        self.hovered: int | None = None
        self._editing: int | None = None
        self.editor = MatrixField(self._typed, self._fill)
        self._zoom, self._cell_width = 1.0, CELL_WIDTH
        self.editor.setParent(self)
        self.editor.setStyleSheet("padding: 0 2px; border-radius: 3px;")
        self.editor.hide()
        self.editor.installEventFilter(self)
        set_name_and_tooltip(
            self,
            tr("Parameters"),
            tr(
                "Click a cell or use the arrows, then type to change it. Row i leads into unit i.\n"
                "Type several numbers, row by row, or paste them, to set the whole matrix."
            ),
        )
        self.setObjectName("matrices")
        self.setProperty("picture", tr("matrices"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)

    def show_blocks(self, blocks: list[Block]) -> None:
        """Shows those blocks. A block of 0 columns is a vector, to be wrapped to the width."""
        if self._network.architecture != self._document.network.architecture:
            self._editing = self.chosen = self.hovered = None
            self.editor.hide()
        self._network = self._document.network
        if blocks != self._blocks:
            self._blocks = blocks
            self._arrange()
        self.update()

    def set_zoom(self, zoom: float) -> None:
        if zoom != self._zoom:
            self._zoom = zoom
            self._arrange()

    def follow(self, selection: Spot | None, hovered: Spot | None) -> None:
        before = self.chosen
        self.chosen = self._index_of(selection, self.chosen)
        self.hovered = self._index_of(hovered, self.hovered)
        if self.chosen is not None and self.chosen != before:
            self.wants_seen.emit(self.cell(self.chosen).center())
        self.update()

    def cell(self, index: int) -> QRectF:
        return next((each.cell(index) for each in self._placed if each.holds(index)), QRectF())

    def minimumSizeHint(self) -> QSize:
        return QSize(1, int(max((each.box.bottom() for each in self._placed), default=0)) + MARGIN)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isVisible():  # hidden in mid-drag, it may still hold another network's cells
            self._hover(self._index_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and index is not None:
            self._choose(index)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._index_at(event.position()) is not None:
            self._open_editor()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            QTimer.singleShot(0, self, self._editor_left)  # once it has taken what was typed
        return False

    def event(self, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and (_starts_number(event) or event.matches(QKeySequence.StandardKey.Paste))
        ):
            event.accept()  # a minus or a full stop is part of a number here, whatever the menus use it for
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if self.editor.isVisible():  # it passes on the keys that end its work
            if key in (Qt.Key.Key_Escape, *ENTER):
                self._close_editor()
        elif event.matches(QKeySequence.StandardKey.Paste):
            self._fill(QGuiApplication.clipboard().text())
        elif key in ARROWS:
            self._step(*ARROWS[key])
        elif key in (*ENTER, Qt.Key.Key_F2) or _starts_number(event):
            self._open_editor(event.text() if _starts_number(event) else "")
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            for placed in self._placed:
                with_heading = placed.box.adjusted(-MARGIN, -self._px(HEAD), self._px(200), MARGIN)
                if with_heading.intersects(event.rect()):
                    self._paint_block(painter, placed, event.rect())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, colour in (
                (self.hovered, colours.muted),
                (self.chosen, colours.accent if self.hasFocus() else colours.text),
            ):
                if index is not None and is_on_screen(painter):
                    cell = self.cell(index)
                    grow = max(0.0, 3 - min(cell.width(), cell.height()) / 2)
                    painter.setPen(QPen(QColor(colour), 2))
                    painter.drawRoundedRect(cell.adjusted(-grow, -grow, grow, grow), 3, 3)

    def _px(self, size: float) -> int:
        return theme.px(size * self._zoom)

    def _paint_block(self, painter: QPainter, placed: Placed, seen: QRect) -> None:
        colours, block, box = theme.colours(), placed.block, placed.box
        values = self._network.parameters[block.span]
        # A map with more cells than pixels shows every few; pointing still finds each one.
        rows, columns = (
            np.arange(0, count, max(int(count / room), 1))
            for count, room in ((block.rows, box.height()), (block.columns, box.width()))
        )
        places = rows[:, None] * block.columns + columns
        shown = np.where(places < block.count, values.take(places, mode="clip"), 0)
        reach = float(np.abs(shown).max()) or 1.0
        if not placed.has_numbers:  # a few large weights must not bleach all the others
            reach = min(reach, 3 * float(np.sqrt(np.square(shown).mean())) or reach)
        pixels = colours.signed_pixels(shown / reach * (0.45 if placed.has_numbers else 1))
        painter.drawImage(box, theme.image_of(np.where(places < block.count, pixels, 0)))

        painter.setPen(colours.text)
        painter.setFont(theme.font(13 * self._zoom, strong=True))
        corner = box.topLeft() - QPointF(0, self._px(6))
        painter.drawText(corner, block.symbol)
        corner += QPointF(painter.fontMetrics().horizontalAdvance(block.symbol) + 6, 0)
        painter.setFont(theme.font(12 * self._zoom))
        digits = 3 if self._cell_width == CELL_WIDTH else EXERCISE_DIGITS
        for index in range(block.span.start, block.span.stop) if placed.has_numbers else ():
            if (cell := placed.cell(index)).intersects(seen):
                text = (
                    tr("cut")
                    if self._network.is_cut(index)
                    else show(self._network.parameters[index], digits)
                )
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, text)
        painter.setPen(colours.muted)
        painter.setFont(theme.font(11 * self._zoom))
        if not placed.has_numbers:
            scale = f"±{show(reach, 2)}"
            shape = f"{whole(block.rows)} × {whole(block.columns)}"
            size = shape if len(self._blocks) > 1 else tr("row by row")
            is_wide = box.width() > self._px(230)
            painter.drawText(
                corner,
                tr("{size}, full colour at {scale}").format(size=size, scale=scale) if is_wide else scale,
            )
        for x, inward in ((box.left() - 3, 4), (box.right() + 2, -4)):
            xs, ys = (x + inward, x, x, x + inward), (box.top() - 1,) * 2 + (box.bottom(),) * 2
            painter.drawPolyline(polygon(np.column_stack([xs, ys])))

    def _arrange(self) -> None:
        px, room = self._px, max(self.width() - 2 * MARGIN, self._px(CELL_WIDTH))
        across = sum(px(each.columns * WIDE_CELL + GAP) for each in self._blocks)
        self._cell_width = (
            WIDE_CELL if all(each.columns for each in self._blocks) and across <= room else CELL_WIDTH
        )
        self._placed, x, y, tallest = [], 0.0, 0.0, 0.0
        for block in self._blocks:
            if block.columns == 0:
                block = _wrapped(block, room, px)
            has_numbers = block.rows <= MOST_LINES and block.columns * px(self._cell_width) <= room
            if has_numbers:
                width, height = (
                    float(block.columns * px(self._cell_width)),
                    float(block.rows * px(CELL_HEIGHT)),
                )
            else:
                width = min(
                    block.columns * px(LARGEST_HEAT_CELL),
                    room if len(self._blocks) == 1 else min(room, px(HEAT_WIDTH)),
                )
                height = min(block.rows * px(LARGEST_HEAT_CELL), px(HEAT_HEIGHT))
            if x and x + max(width, px(30)) > room:
                x, y, tallest = 0.0, y + tallest + px(HEAD + 8), 0.0
            self._placed.append(
                Placed(block, QRectF(MARGIN + x, y + px(HEAD), max(width, 1), height), has_numbers)
            )
            x += max(width, px(7 * len(block.symbol) + 24 * (not has_numbers))) + px(GAP)
            tallest = max(tallest, height)
        self.updateGeometry()

    def _index_of(self, spot: Spot | None, known: int | None) -> int | None:
        """The spot's index in the parameter vector.

        A weight that meets only padding has no link, so it is known by its neuron.
        """
        if spot is None or (known is not None and spot_of_parameter(self._network, known) == spot):
            return None if spot is None else known
        return spot.parameter(self._network)

    def _index_at(self, point: QPointF) -> int | None:
        return next((index for each in self._placed if (index := each.index_at(point)) is not None), None)

    def _hover(self, index: int | None) -> None:
        if index != self.hovered:
            self.hovered = index
            self._document.view.hover(None if index is None else spot_of_parameter(self._network, index))
            self.pointed.emit()

    def _choose(self, index: int) -> None:
        self.chosen = index
        self._document.view.select(spot_of_parameter(self._network, index))
        self.wants_seen.emit(self.cell(index).center())
        self.pointed.emit()

    def _step(self, right: int, down: int) -> None:
        """Moves the chosen cell. Past a matrix's end lies the next one."""
        if self.chosen is None:
            self._choose(self._placed[0].block.span.start)
            return
        place, placed = next(each for each in enumerate(self._placed) if each[1].holds(self.chosen))
        index = self.chosen + right + down * placed.block.columns
        if placed.holds(index):
            self._choose(index)
        elif 0 <= place + down + right < len(self._placed):
            span = self._placed[place + down + right].block.span
            self._choose(span.start if down + right > 0 else span.stop - 1)

    def _open_editor(self, typed: str = "") -> None:
        if (index := self.chosen) is None:
            return
        self._editing = index
        box = QRectF(0, 0, self._px(self._cell_width + 24), self._px(CELL_HEIGHT + 2))
        box.moveCenter(self.cell(index).center())
        box.moveLeft(max(0.0, min(box.left(), self.width() - box.width())))
        self.editor.setGeometry(box.toRect())
        self.editor.clear()
        self.editor.show_value(float(self._network.parameters[index]))
        self.editor.show()
        self.editor.setFocus()
        self.editor.selectAll()
        if typed:
            self.editor.insert(typed)

    def _typed(self, value: float) -> None:
        if self._editing is not None:
            set_weight(self._document, self._editing, value)

    def _fill(self, text: str) -> None:
        """Set the matrix of the chosen cell, and go on to the next one. A lone number sets only the cell."""
        index = self._editing if self.editor.isVisible() else self.chosen
        try:
            if index is None:
                raise PlaygroundError(tr("Click a cell of the matrix first."))
            place, block = next((at, each.block) for at, each in enumerate(self._placed) if each.holds(index))
            if not holds_several(text):
                return set_weight(self._document, index, parse_number(text.strip()))
            values = matrix_of(text, block.rows, block.columns, block.count)
        except PlaygroundError as error:
            return self._document.refuse(error)
        if self._document.rewire(tr("Weights set"), lambda old: set_parameters(old, block.span, values)):
            self.editor.setModified(False)
            self._close_editor()
            self._choose(self._placed[min(place + 1, len(self._placed) - 1)].block.span.start)
        return None

    def _editor_left(self) -> None:
        if not self.editor.hasFocus():
            self._close_editor()

    def _close_editor(self) -> None:
        if not self.editor.isModified():  # what could not be read stays, marked
            if self.editor.hasFocus():
                self.setFocus()
            self.editor.hide()


def _starts_number(event: QKeyEvent) -> bool:
    commanding = event.modifiers() & Qt.KeyboardModifier.ControlModifier
    return not commanding and bool(event.text()) and event.text() in "0123456789-+.,["


def _wrapped(vector: Block, room: int, px: Callable[[float], int]) -> Block:
    """Wraps a vector into lines of numbers while they are few, and into a heat map after that."""
    count = vector.count
    columns = min(room // px(CELL_WIDTH), count)
    if count > columns * MOST_LINES:
        columns = max(int(np.sqrt(count * room / px(HEAT_HEIGHT))), columns + 1)
    return Block(vector.symbol, vector.latex, vector.span, columns)
