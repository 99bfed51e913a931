"""A unit as grids: its patch, times the kernel, gives one cell of its map.

For a fully connected neuron, the patch is the whole image.
"""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from nnplayground.base.i18n import tr
from nnplayground.document.document import Document
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.maths.patch import DECIMALS, Patch, sum_equation, sum_lines
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.painting import is_on_screen
from nnplayground.ui.panels.neuron import grid_painting
from nnplayground.ui.panels.neuron.grid_layout import Boxes, Part, caption_box, cell_at, lay_out, thumbnails
from nnplayground.ui.style.text import plain_tip
from nnplayground.ui.widgets.picture import ARROWS, Picture

TURNS: dict[int, int] = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}
GRIDS = "patch", "kernel", "products"


class PatchPicture(Picture):
    covers_card = True
    turned = Signal(int)  # on or back by that many source maps
    pointed = Signal()  # the pointer has taken the window
    stepped = Signal(Spot)  # an arrow key takes the window there

    def __init__(self, document: Document) -> None:
        self._sliding_tip = tip = tr("Point at either map, or use the arrow keys, to slide the window.")
        super().__init__(tr("patch and kernel"), "neuronPatch", tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self._document = document
        self.patch: Patch | None = None
        self.is_filling = False  # its map is shown only as far as this unit
        self._lag = 0.0
        self.lines: list[tuple[str, str]] = []  # of the sum

    def show_patch(self, patch: Patch, is_filling: bool, lag: float | None) -> None:
        """Shows that patch and its sum.

        `lag` is None unless the window slides, when numbers that changed their length would jump about.
        """
        self.patch, self.is_filling, self._lag = patch, is_filling, lag or 0.0
        self.lines = sum_lines(patch) if lag is None else sum_lines(patch, DECIMALS)
        tip = tr("One neuron's sum, with the real numbers.") if patch.is_whole else self._sliding_tip
        self.setToolTip(plain_tip(tip))
        self.setAccessibleDescription(", ".join(map(" ".join, self.lines)))
        self.update()

    def show_lag(self, lag: float) -> None:
        """Shows the window that share of a cell short of its unit."""
        self._lag = lag
        self.update()

    def boxes(self, patch: Patch) -> Boxes:
        return lay_out(patch, self.size())

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if (patch := self.patch) is None:
            return
        boxes, (row, column) = self.boxes(patch), patch.position
        link = self._document.view.selection if is_on_screen(painter) else None
        schema = self._document.checkpoint.schema  # an imported network's inputs are not pixels in −1…1
        picture = None if patch.window.source or schema.scaling else schema.input.picture
        grid_painting.paint_grids(painter, boxes, patch, patch.terms.term_of(link), picture)
        result = grid_painting.paint_sum(painter, boxes["sum"], self.lines)
        if not patch.is_whole:
            place = QPointF(max(column - self._lag, 0), row)
            grid_painting.paint_sources(painter, boxes, patch, place, picture)
            grid_painting.paint_target(painter, boxes["target"], patch, place, result, self.is_filling)
        grid_painting.paint_captions(painter, boxes, patch)

    def tip_at(self, at: QPointF) -> str:
        part, row, column = self._cell_at(at)
        if self._turn_at(at) is not None:
            return tr(
                "The unit reads all these maps, each with a kernel of its own. Page Down shows the next."
            )
        if self.patch is not None and part == "sum" and self.patch.window.weight_count:
            return str(sum_equation(self.patch))
        if self.patch is None or part not in GRIDS:
            return ""
        if part == "patch" and self.patch.on_padding[row, column]:
            return tr("Padding: a border round the map, so that the window can reach its edge.")
        terms, term = self.patch.terms, self.patch.places[row, column]
        x, w, product = (show(each[term], 4) for each in (terms.inputs, terms.weights, terms.products))
        return f"{x} × {w} ≈ {product}" if self.patch.window.weight_count else x

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        turns = self._turn_at(event.position()) is not None
        self.setCursor(Qt.CursorShape.PointingHandCursor if turns else Qt.CursorShape.ArrowCursor)
        if (unit := self._unit_at(event.position())) is not None:
            self.pointed.emit()
        self._document.view.hover(unit)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        part, row, column = self._cell_at(event.position())
        if (turn := self._turn_at(event.position())) is not None:
            self.turned.emit(turn)
        elif self.patch is not None and part in GRIDS:
            terms = self.patch.terms
            self._document.view.select(terms.link(int(self.patch.places[row, column])) or terms.neuron)
        elif (unit := self._unit_at(event.position())) is not None:
            self.pointed.emit()
            self._document.view.select(unit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.patch is not None and not self.patch.is_whole and event.key() in ARROWS:
            (row, column), (across, down) = self.patch.position, ARROWS[event.key()]
            height, width = self.patch.target_map.shape
            cell = (row + down) * width + column + across  # rows follow on, as in reading
            if 0 <= cell < height * width:
                row, column = divmod(cell, width)
            self.stepped.emit(self.patch.unit_at(row, column))
        elif event.key() in TURNS:
            self.turned.emit(TURNS[event.key()])
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._document.view.hover(None)

    def _cell_at(self, at: QPointF) -> tuple[Part | None, int, int]:
        """The part, row and column at that point. In the source map, rows and columns count the padding."""
        if (patch := self.patch) is not None:
            window = patch.window
            sides = {"source": patch.source_span, "target": patch.target_span}
            for part, box in self.boxes(patch).items():
                if box.contains(at):
                    return part, *cell_at(box, sides.get(part, window.kernel), at)
        return None, 0, 0

    def _unit_at(self, at: QPointF) -> Spot | None:
        """The unit at that point; in the source map, the one whose window is centred there."""
        part, row, column = self._cell_at(at)
        if self.patch is None or part not in ("source", "target"):
            return None
        if part == "source":
            window = self.patch.window
            shift = (window.kernel - window.stride) // 2
            row, column = ((each - shift) // window.stride for each in (row, column))
        return self.patch.unit_at(row, column)

    def _turn_at(self, at: QPointF) -> int | None:
        """By how many source maps a click there turns: on a thumbnail, or on an arrow of the caption."""
        if (patch := self.patch) is None or patch.maps_read == 1:
            return None
        boxes = self.boxes(patch)
        if caption_box(boxes["source"]).contains(at):
            return 1 if at.x() > boxes["source"].center().x() else -1
        small = thumbnails(patch, boxes["sources"]) if "sources" in boxes else {}
        return next((channel - patch.channel for channel, box in small.items() if box.contains(at)), None)
