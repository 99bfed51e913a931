"""A unit as grids: its patch, times the kernel, gives one cell of its map.

For a fully connected neuron, the patch is the whole image.
"""

from typing import Literal, TypeAlias

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from nnplayground.document.document import Document
from nnplayground.engine.arrays import Array
from nnplayground.explain.maths.patch import Patch
from nnplayground.explain.numbers import fixed, show
from nnplayground.explain.selection import Spot
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.charts.number_grid import paint_numbers
from nnplayground.ui.charts.painting import CENTRE, RIGHT, write
from nnplayground.ui.text import plain_tip
from nnplayground.ui.theme import px
from nnplayground.ui.widgets.picture import ARROWS, Picture

Part: TypeAlias = Literal["source", "patch", "kernel", "products", "sum", "target"]

SUM_WIDTH, GAP, CAPTION = 132, 22, 20
EASY_SIDE, LARGEST_SIDE = 104, 480
TURNS: dict[int, int] = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}


class PatchPicture(Picture):
    turned = Signal(int)  # to the next or the previous source map

    def __init__(self, document: Document) -> None:
        self._sliding_tip = tip = tr(
            "Point at either map, or use the arrow keys, to slide the window. "
            "Click the patch, or press Page Down, for the next map that it reads."
        )
        super().__init__(tr("patch and kernel"), "neuronPatch", tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self._document = document
        self.patch: Patch | None = None
        self._function = ""

    def show_patch(self, patch: Patch, function: str) -> None:
        """`function` names what gives the unit's output: its activation, or its kind of pooling."""
        self.patch, self._function = patch, function
        tip = tr("One neuron's sum, with the real numbers.") if patch.is_whole else self._sliding_tip
        self.setToolTip(plain_tip(tip))
        self.setAccessibleDescription(", ".join(f"{name} {number}" for name, number in self.sum_lines(patch)))
        self.update()

    def boxes(self, patch: Patch) -> dict[Part, QRectF]:
        """From left to right. Where room is short, the products go first, then the source map."""
        parts: list[Part] = ["source", "patch", "kernel", "products", "sum", "target"]
        if not patch.window.weight_count:
            parts = ["source", "patch", "sum", "target"]
        elif patch.is_whole:
            parts = ["patch", "kernel", "products", "sum"]

        def widest() -> float:
            return (self.width() - px(SUM_WIDTH) - px(GAP) * len(parts)) / (len(parts) - 1)

        tall = min(self.width() // 4 - px(GAP), self.height() // 2 - 2 * px(CAPTION), px(LARGEST_SIDE))
        if "products" in parts and "source" in parts and tall > max(widest(), px(EASY_SIDE)):
            return self._in_two_rows(tall)
        for spare in ("products", "source"):
            if widest() < px(EASY_SIDE) and not patch.is_whole:
                parts = [part for part in parts if part != spare]
        side = int(max(min(widest(), self.height() - px(CAPTION) - 6, px(LARGEST_SIDE)), 8))
        widths = [px(SUM_WIDTH) if part == "sum" else side for part in parts]
        left = (self.width() - sum(widths) - px(GAP) * (len(parts) - 1)) // 2
        top, found = (self.height() - side + px(CAPTION)) // 2, {}
        for part, width in zip(parts, widths, strict=True):
            found[part] = QRectF(left, top, width, side)
            left += width + px(GAP)
        return found

    def _in_two_rows(self, side: int) -> dict[Part, QRectF]:
        """The two maps above, and below them the arithmetic that leads from one to the other."""
        across, down = side + px(GAP), side + 2 * px(CAPTION)
        left, top = (self.width() + px(GAP)) // 2 - 2 * across, self.height() // 2 - down + px(CAPTION)
        rows: dict[Part, tuple[int, int]] = {"source": (0, 0), "patch": (0, 1), "kernel": (1, 1)}
        rows |= {"products": (2, 1), "sum": (3, 1), "target": (3, 0)}
        return {part: QRectF(left + x * across, top + y * down, side, side) for part, (x, y) in rows.items()}

    def sum_lines(self, patch: Patch) -> list[tuple[str, str]]:
        if not patch.window.weight_count:
            return [(self._function, fixed(patch.a, 3))]
        addends = (tr("sum"), patch.total), (tr("+ other maps"), patch.rest), (tr("+ bias"), patch.bias)
        lines = [(name, fixed(value, 3)) for name, value in addends if value is not None]
        output = show(patch.a, 1) if abs(patch.a) < 0.0005 else fixed(patch.a, 3)
        return [*lines, ("z", fixed(patch.terms.z, 3)), (f"{self._function}(z)", output)]

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if (patch := self.patch) is None:
            return
        colours, boxes, terms, window = theme.colours(), self.boxes(patch), patch.terms, patch.window
        count = window.source_shape.channels
        source = tr("map {number} of {count}").format(number=patch.channel + 1, count=count)
        captions: dict[Part, str] = {
            "source": source if window.source else tr("the input"),
            "patch": tr("patch") if "source" in boxes or count == 1 else source,
            "kernel": tr("kernel"),
            "products": tr("products"),
            "target": tr("output map"),
        }
        signs: dict[Part, str] = {"kernel": "×", "products": "=", "sum": "→", "target": "→"}
        is_stacked = "target" in boxes and boxes["target"].top() < boxes["sum"].top()
        if is_stacked:
            del signs["target"]
            captions["sum"] = "↑"
        if patch.is_whole:
            captions |= {"patch": tr("the input"), "kernel": tr("weights")}
        is_large = boxes["patch"].height() > px(180)
        grids: dict[Part, Array] = {
            "patch": terms.inputs,
            "kernel": terms.weights,
            "products": terms.products,
        }
        for part, place in boxes.items():
            painter.setFont(theme.font(14 if is_large else 11))
            above = QRectF(
                place.left() - px(10), place.top() - px(CAPTION), place.width() + px(20), px(CAPTION)
            )
            write(painter, above, captions.get(part, ""), colours.muted, CENTRE)
            painter.setFont(theme.font(15))
            before = QRectF(place.left() - px(GAP), place.top(), px(GAP), place.height())
            write(painter, before, signs.get(part, ""), colours.muted, CENTRE)
            if part in grids:
                reach = np.abs(patch.source_map if part == "patch" else grids[part]).max()
                is_ink = part == "patch" and not window.source
                paint_numbers(painter, place, grids[part][patch.places], float(reach) or 1.0, is_ink)
        self._mark_selected_link(painter, boxes, patch)
        self._paint_sum(painter, boxes["sum"], patch, 14 if is_large else 12)
        row, column = patch.position
        if "target" in boxes:
            _paint_map(painter, boxes["target"], patch.target_map, QRectF(column, row, 1, 1), is_ink=False)
        if "source" in boxes:
            x, y = (each * window.stride - window.padding for each in (column, row))
            seen = QRectF(x, y, window.kernel, window.kernel)
            seen = _paint_map(painter, boxes["source"], patch.source_map, seen, is_ink=not window.source)
            painter.setPen(QPen(QColor(colours.faint), 1))
            to = boxes["patch"]
            painter.drawLine(QLineF(seen.bottomLeft() if is_stacked else seen.topRight(), to.topLeft()))
            painter.drawLine(QLineF(seen.bottomRight(), to.topRight() if is_stacked else to.bottomLeft()))

    def tip_at(self, at: QPointF) -> str:
        part, row, column = self._cell_at(at)
        if self.patch is None or part not in ("patch", "kernel", "products"):
            return ""
        terms, term = self.patch.terms, self.patch.places[row, column]
        x, w, product = (show(each[term], 4) for each in (terms.inputs, terms.weights, terms.products))
        return f"{x} × {w} ≈ {product}" if self.patch.window.weight_count else x

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._document.view.hover(self._unit_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        part, row, column = self._cell_at(event.position())
        if self.patch is None or part is None:
            return
        if part == "patch" and not self.patch.is_whole:
            self.turned.emit(1)
        elif part in ("patch", "kernel", "products"):
            terms = self.patch.terms
            self._document.view.select(terms.link(int(self.patch.places[row, column])) or terms.neuron)
        else:
            self._document.view.select(self._unit_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.patch is not None and not self.patch.is_whole and event.key() in ARROWS:
            (row, column), (across, down) = self.patch.position, ARROWS[event.key()]
            unit = self.patch.unit_at(row + down, column + across)
            self._document.view.hover(None)
            self._document.view.select(unit)
        elif event.key() in TURNS:
            self.turned.emit(TURNS[event.key()])
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._document.view.hover(None)

    def _cell_at(self, at: QPointF) -> tuple[Part | None, int, int]:
        if (patch := self.patch) is not None:
            sides = {"source": len(patch.source_map), "target": len(patch.target_map)}
            for part, box in self.boxes(patch).items():
                if part != "sum" and box.contains(at):
                    side = sides.get(part, patch.window.kernel)
                    inside = (at - box.topLeft()) * (side / box.width())
                    return part, min(int(inside.y()), side - 1), min(int(inside.x()), side - 1)
        return None, 0, 0

    def _unit_at(self, at: QPointF) -> Spot | None:
        """In the source map, the unit whose window is centred there."""
        part, row, column = self._cell_at(at)
        if self.patch is None or part not in ("source", "target"):
            return None
        if part == "source":
            window = self.patch.window
            shift = window.padding - (window.kernel - window.stride) // 2
            row, column = ((each + shift) // window.stride for each in (row, column))
        return self.patch.unit_at(row, column)

    def _mark_selected_link(self, painter: QPainter, boxes: dict[Part, QRectF], patch: Patch) -> None:
        cells = np.argwhere(patch.places == patch.terms.term_of(self._document.view.selection)).tolist()
        for box in (box for part, box in boxes.items() if part in ("patch", "kernel", "products")):
            for row, column in cells:
                _paint_frame(painter, box, len(patch.places), QRectF(column, row, 1, 1))

    def _paint_sum(self, painter: QPainter, box: QRectF, patch: Patch, size: int) -> None:
        colours, lines = theme.colours(), self.sum_lines(patch)
        height = max(min(px(2 * size - 2), box.height() / len(lines)), px(14))
        for place, (name, number) in enumerate(lines):
            line = QRectF(
                box.left(), box.center().y() + (place - len(lines) / 2) * height, box.width(), height
            )
            painter.setFont(theme.font(size, strong=place == len(lines) - 1))
            room = line.adjusted(0, 0, -painter.fontMetrics().horizontalAdvance(number) - 4, 0)
            write(painter, room, name, colours.muted)
            write(painter, line, number, colours.text, RIGHT)
            if place == len(lines) - 2:
                painter.setPen(QColor(colours.border))
                painter.drawLine(QLineF(line.topLeft(), line.topRight()))


def _paint_map(painter: QPainter, box: QRectF, values: Array, marked: QRectF, is_ink: bool) -> QRectF:
    """`marked` is in cells. Returns where it was painted."""
    colours = theme.colours()
    scaled = values / (np.abs(values).max() or 1)
    painter.drawImage(box, colours.ink_image(scaled) if is_ink else colours.heat_image(scaled))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(colours.border), 1))
    painter.drawRect(box)
    return _paint_frame(painter, box, len(values), marked)


def _paint_frame(painter: QPainter, box: QRectF, side: int, marked: QRectF) -> QRectF:
    colours, cell = theme.colours(), box.width() / side
    painter.setBrush(Qt.BrushStyle.NoBrush)
    frame = QRectF(box.topLeft() + marked.topLeft() * cell, marked.size() * cell) & box
    for colour, width in ((colours.card, 4), (colours.text, 2)):
        painter.setPen(QPen(QColor(colour), width, j=Qt.PenJoinStyle.MiterJoin))
        painter.drawRect(frame)
    return frame
