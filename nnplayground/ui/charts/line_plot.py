"""Curves over the epochs, with the values under the pointer and zoom along the epochs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QWheelEvent

from nnplayground.explain.numbers import round_up, show
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.charts.axes import Scale
from nnplayground.ui.charts.lines import Line
from nnplayground.ui.charts.metrics import metric_scale, metric_text
from nnplayground.ui.charts.painting import dot
from nnplayground.ui.charts.plot import WHEEL_NOTCH, ZOOM_STEP, Key, Plot
from nnplayground.ui.theme import px

if TYPE_CHECKING:
    from nnplayground.ui.charts.graph import Graph

EPOCH_STEPS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
ZOOM_KEYS = {"+": 1 / ZOOM_STEP, "=": 1 / ZOOM_STEP, "-": ZOOM_STEP, "0": 1e9}


class LinePlot(Plot):
    """All of its graphs show the same epochs."""

    zoomed = Signal(bool)

    def __init__(self, name: str, object_name: str, tip: str = "") -> None:
        zoom = tr("The wheel or + and − zoom, Shift and the wheel move along, and 0 shows all epochs.")
        super().__init__(name, object_name, f"{tip}\n{zoom}".strip())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.charts: list[Graph] = []  # as last painted
        self.epoch = 0.0  # what the keys zoom in on

    def chart(
        self, box: QRectF, lines: Sequence[Line], metric: str, level: float | None = None, log: bool = False
    ) -> "Graph":
        """The next graph, laid out to hold the lines and the level, or what is in view of them."""
        graph = self.graph(len(self.charts))
        graph.zooms_y = False
        self.charts.append(graph)
        values = [np.array([] if level is None or graph.is_zoomed else [level])]
        for line in lines:
            first, last = (
                np.searchsorted(line.epochs, graph.visible_ranges[0])
                if graph.is_zoomed
                else (0, len(line.table))
            )
            values.append(line.of(metric)[max(first - 1, 0) : last + 1])
        end = max((float(line.epochs[-1]) for line in lines), default=0.0) or 1.0
        y = metric_scale(metric, np.concatenate(values), log, graph.is_zoomed)
        graph.lay_out(box, Scale(0, round_up(end, EPOCH_STEPS)), y, tr("epochs"), self.text_size)
        return graph

    def chart_at(self, at: QPointF | None) -> "Graph | None":
        reach = px(12)
        near = (c for c in self.charts if at and c.area.adjusted(-reach, -reach, reach, reach).contains(at))
        return next(near, None)

    def mark_ends(self, painter: QPainter, graph: "Graph", lines: Sequence[Line], metric: str) -> None:
        for line in lines:
            end = graph.point(line.epochs[-1], line.of(metric)[-1])
            if graph.area.adjusted(-1, -1, 1, 1).contains(end):
                dot(painter, end, line.colour, 1 + self.line_weight)

    def read_off(self, painter: QPainter, lines: Sequence[Line], metrics: Sequence[str]) -> None:
        """The measurement nearest to the pointer. A line that was not measured at that epoch is left out."""
        graph = self.chart_at(self.pointer)
        if graph is None or self.pointer is None or not lines:
            return
        metric, epochs = metrics[self.charts.index(graph)], np.concatenate([line.epochs for line in lines])
        epoch = float(epochs[np.abs(epochs - graph.x_at(self.pointer)).argmin()])
        x, keys = round(float(graph.across(epoch))), []
        if not graph.area.left() - 1 <= x <= graph.area.right() + 1:
            return
        painter.fillRect(QRectF(x, graph.area.top(), 1, graph.area.height()), QColor(theme.colours().faint))
        for line in lines:
            for value in line.of(metric)[line.epochs == epoch][-1:]:
                dot(painter, graph.point(epoch, value), line.colour, 3.5)
                keys.append(Key(line.colour, line.name, metric_text(metric, value)))
        title = tr("epoch {epoch}").format(epoch=show(epoch, 5))
        self.callout(painter, QPointF(x, self.pointer.y()), title, keys)

    def zoom(self, factor: float, epoch: float) -> None:
        for graph in self.charts:
            graph.zoom(factor, epoch)
        self.zoomed.emit(any(graph.is_zoomed for graph in self.charts))
        self.update()

    def zoom_out(self) -> None:
        for graph in self.graphs:
            graph.is_zoomed = False
        self.zoomed.emit(False)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn, graph = event.angleDelta(), self.chart_at(event.position())
        if graph is None:
            event.ignore()
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(turn.x()) > abs(turn.y()):
            for each in self.charts:
                each.pan(-0.1 * (turn.x() or turn.y()) / WHEEL_NOTCH, 0)
            self.update()
        else:
            self.zoom(ZOOM_STEP ** (-turn.y() / WHEEL_NOTCH), graph.x_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ZOOM_KEYS:
            self.zoom(ZOOM_KEYS[event.text()], self.epoch)
        else:
            super().keyPressEvent(event)
