"""The base of the widgets that show pyqtgraph plots, with their headings, keys and zoom gestures."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter, QPen

from nnplayground.ui import theme
from nnplayground.ui.charts.painting import RIGHT, dot, is_on_screen, thin_pen, write
from nnplayground.ui.theme import px
from nnplayground.ui.widgets.picture import Picture

if TYPE_CHECKING:
    from nnplayground.ui.charts.graph import Graph

GRAPH_MODULE = "nnplayground.ui.charts.graph"
LARGE = 400  # a plot this high has larger text and heavier lines
ZOOM_STEP, WHEEL_NOTCH = 1.5, 120


class Key(NamedTuple):
    """An entry of a legend: a sample of the line, its name, and perhaps a value."""

    colour: str | QColor
    name: str
    value: str = ""
    dashed: bool = False


class Plot(Picture):
    """Subclasses write `draw`. Importing pyqtgraph is slow, so it waits until the window is on screen."""

    def __init__(self, name: str, object_name: str, tip: str = "") -> None:
        super().__init__(name, object_name, tip)
        self.setMouseTracking(True)
        self.graphs: list[Graph] = []
        self.pointer: QPointF | None = None

    def draw(self, painter: QPainter, box: QRectF) -> None:
        raise NotImplementedError

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if not is_on_screen(painter):
            pointer, self.pointer = self.pointer, None
            self.draw(painter, box)
            self.pointer = pointer
        elif GRAPH_MODULE in sys.modules:
            self.draw(painter, box)
        else:
            QTimer.singleShot(0, self, self._load)

    def graph(self, index: int = 0) -> "Graph":
        while len(self.graphs) <= index:
            self.graphs.append(import_module(GRAPH_MODULE).Graph(self))
        return self.graphs[index]

    @property
    def text_size(self) -> int:
        return 14 if self.height() >= px(LARGE) and self.width() >= px(2 * LARGE) else 11

    @property
    def line_height(self) -> int:
        return px(self.text_size + 5)

    @property
    def line_weight(self) -> int:
        return 3 if px(self.text_size) > 11 else 2

    def heading(
        self, painter: QPainter, box: QRectF, title: str, keys: Sequence[Key] = (), most_lines: int = 2
    ) -> QRectF:
        """The title and the legend flow like words along the top of `box`. Returns the room below them."""
        colours, line, sample = theme.colours(), self.line_height, px(17)
        x, y = box.left(), box.top()
        if title:
            painter.setFont(theme.font(self.text_size, strong=True))
            write(painter, QRectF(x, y, box.width(), line), title, colours.text)
            x += painter.fontMetrics().horizontalAdvance(title) + px(12)
        painter.setFont(theme.font(self.text_size))
        measure = painter.fontMetrics().horizontalAdvance
        ink = colours.muted if any(key.value for key in keys) else colours.text
        for key in keys:
            # Values get room to spare, so that the legend stands still while they change.
            value = max(measure(key.value), measure("0.0000")) + px(5) if key.value else 0
            name = min(measure(key.name) + 1, box.width() - sample - value)
            if x + sample + name + value > box.right() + 1 and x > box.left():
                if y + line >= box.top() + most_lines * line:
                    break
                x, y = box.left(), y + line
            painter.setPen(thin_pen(key.colour, True) if key.dashed else QPen(QColor(key.colour), 2))
            painter.drawLine(QPointF(x + 1, y + line // 2), QPointF(x + sample - px(6), y + line // 2))
            write(painter, QRectF(x + sample, y, name, line), key.name, ink)
            if value:
                write(painter, QRectF(x + sample + name + px(4), y, value, line), key.value, colours.text)
            x += sample + name + value + px(8)
        return box.adjusted(0, y + line - box.top(), 0, 0)

    def callout(self, painter: QPainter, at: QPointF, title: str, keys: Sequence[Key]) -> None:
        """The values under the pointer, on a plate beside it."""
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

    def _load(self) -> None:
        import_module(GRAPH_MODULE)
        self.update()
