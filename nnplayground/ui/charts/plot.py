"""The base of the charts: a widget that a pyqtgraph view fills, once pyqtgraph is loaded."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QFocusEvent, QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from nnplayground.ui.charts.painting import RIGHT, dot, is_on_screen, write, write_placeholder
from nnplayground.ui.charts.painting import Key as Key
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.picture import Picture

if TYPE_CHECKING:
    from nnplayground.ui.charts.graph import Graph
    from nnplayground.ui.charts.view import PlotView

VIEW_MODULE = "nnplayground.ui.charts.view"
LARGE = 400  # a plot this high has larger text and heavier lines
ZOOM_STEP, WHEEL_NOTCH = 1.5, 120


class Plot(Picture):
    """A chart. Subclasses add their items in `plot`, and `replot` runs it when the data has changed.

    From back to front it shows `paint_underlay`, `paint`, the items, `paint_labels` and `paint_marks`. It
    takes the mouse and the keys itself. Importing pyqtgraph is slow, so that waits until it is on screen.
    """

    def __init__(self, name: str, object_name: str, tip: str = "") -> None:
        super().__init__(name, object_name, tip)
        self.setMouseTracking(True)
        self.view: PlotView = None  # type: ignore[assignment]  # there by the time that `plot` runs
        self.graphs: list[Graph] = []  # those that `plot` has added
        self.pointer: QPointF | None = None
        self.is_cached = False  # for a chart whose marks move far more often than its items change

    def plot(self, box: QRectF) -> None:
        """Adds the graphs, their items and the headings."""
        raise NotImplementedError

    def paint(self, painter: QPainter, box: QRectF) -> None:
        """Paints what lies behind the items."""
        if not self.graphs:
            write_placeholder(painter, box, self.empty_text)

    def paint_underlay(self, painter: QPainter) -> None:
        """Paints what `update` alone may change behind everything else. Only with graphs."""

    def paint_labels(self, painter: QPainter) -> None:
        """Paints what lies over the items and changes with them. It is called only if there are graphs."""

    def paint_marks(self, painter: QPainter) -> None:
        """Paints what `update` alone may move, such as the pointer's readout. Also only with graphs."""

    def replot(self) -> None:
        if VIEW_MODULE in sys.modules:
            self.view = self.view or sys.modules[VIEW_MODULE].PlotView(self)
            self.view.rebuild()

    def update(self, *area: Any) -> None:
        """Repaints without replotting. Qt would leave out the view, which is opaque."""
        QWidget.update(self.view.viewport() if self.view else self, *area)

    def add_graph(self) -> "Graph":
        self.graphs.append(self.view.next_graph())
        return self.graphs[-1]

    def add_heading(self, box: QRectF, title: str, keys: Sequence[Key] = (), most_lines: int = 2) -> QRectF:
        """Puts a title and a legend along the top of `box`, and returns the room below them."""
        height = self.view.next_legend().lay_out(box, title, keys, self.text_size, most_lines)
        return box.adjusted(0, height, 0, 0)

    @property
    def text_size(self) -> int:
        return 14 if self.height() >= px(LARGE) and self.width() >= px(2 * LARGE) else 11

    @property
    def line_height(self) -> int:
        return px(self.text_size + 5)

    @property
    def line_weight(self) -> int:
        return 3 if px(self.text_size) > 11 else 2

    def callout(self, painter: QPainter, at: QPointF, title: str, keys: Sequence[Key]) -> None:
        """Paints the values under the pointer on a plate beside it."""
        colours, line, font = theme.colours(), self.line_height, theme.font(self.text_size)
        keys, measure = keys[: max(self.height() // line - 2, 1)], QFontMetrics(font).horizontalAdvance
        names = min(max((measure(key.name) for key in keys), default=0), px(120)) + px(20)
        width = max(measure(title), names + max((measure(key.value) for key in keys), default=0)) + px(16)
        plate = QRectF(at.x() + px(12), 0, width, line * (1 + len(keys)) + px(8))
        if plate.right() > self.width():
            plate.moveLeft(max(at.x() - px(12) - width, 0))
        plate.moveTop(max(min(at.y() - plate.height() / 2, self.height() - plate.height() - 1), 0))
        plate = QRectF(plate.toRect()).translated(0.5, 0.5)
        painter.setPen(colours.border)
        painter.setBrush(QColor(colours.card))
        painter.drawRoundedRect(plate, 5, 5)
        painter.setFont(font)
        row = QRectF(plate.left() + px(8), plate.top() + px(4), width - px(16), line)
        write(painter, row, title, colours.muted)
        for key in keys:
            row.translate(0, line)
            dot(painter, QPointF(row.left() + px(3), row.center().y()), key.colour)
            write(
                painter, QRectF(row.left() + px(11), row.top(), names - px(18), line), key.name, colours.text
            )
            write(painter, row, key.value, colours.text, RIGHT)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = event.position() if event.buttons() == Qt.MouseButton.NoButton else None
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.replot()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.view is None:
            with QPainter(self) as painter:
                can_wait = is_on_screen(painter)
            QTimer.singleShot(0, self, self._load) if can_wait else self._load()

    def _load(self) -> None:
        import_module(VIEW_MODULE)
        self.replot()
