"""Curves over the epochs, with the values under the pointer and zoom along the epochs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QWheelEvent

from nnplayground.base.i18n import tr
from nnplayground.explain.notation.numbers import round_up, show
from nnplayground.ui.charts.axes import Scale
from nnplayground.ui.charts.lines import Line
from nnplayground.ui.charts.metrics import metric_scale, metric_text
from nnplayground.ui.charts.painting import dot, is_on_screen
from nnplayground.ui.charts.plot import WHEEL_NOTCH, ZOOM_STEP, Key, Plot
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px

if TYPE_CHECKING:
    from nnplayground.ui.charts.graph import Graph

EPOCH_STEPS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
ZOOM_KEYS = {"+": 1 / ZOOM_STEP, "=": 1 / ZOOM_STEP, "-": ZOOM_STEP, "0": 1e9}


class LinePlot(Plot):
    """A chart of learning curves, whose graphs all show the same epochs."""

    zoomed = Signal(bool)

    def __init__(self, name: str, object_name: str, tip: str = "") -> None:
        zoom = tr("The wheel or + and − zoom, Shift and the wheel move along, and 0 shows all epochs.")
        super().__init__(name, object_name, f"{tip}\n{zoom}".strip())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.epoch = 0.0  # what the keys zoom in on

    def add_curves_graph(
        self, box: QRectF, lines: Sequence[Line], metric: str, level: float | None = None, log: bool = False
    ) -> "Graph":
        """Adds a graph that holds the lines and the level, or what is in view of them."""
        graph = self.add_graph()
        graph.view_box.setMouseEnabled(y=False)
        if graph.is_zoomed and not self.graphs[0].is_zoomed:  # it was hidden when the others zoomed out
            graph.zoom_out()
        zoomed, seen = graph.is_zoomed, graph.visible_ranges[0]
        values = [np.array([] if level is None or zoomed else [level])]
        for line in lines:
            first, last = np.searchsorted(line.epochs, seen) if zoomed else (0, len(line.table))
            values.append(line.of(metric)[max(first - 1, 0) : last + 1])
        end = max((float(line.epochs[-1]) for line in lines), default=0.0) or 1.0
        y = metric_scale(metric, np.concatenate(values), log, zoomed)
        graph.lay_out(box, Scale(0, round_up(end, EPOCH_STEPS)), y, tr("epochs"), self.text_size)
        return graph

    def add_curves(self, graph: "Graph", lines: Sequence[Line], metric: str) -> None:
        """Adds the lines, each with a dot at its end."""
        for line in lines:
            graph.line(line.epochs, line.of(metric), line.colour, self.line_weight)
        for line in lines:
            graph.dot(line.epochs[-1], line.of(metric)[-1], line.colour, 1 + self.line_weight)

    def graph_at(self, at: QPointF | None) -> "Graph | None":
        reach = px(12)
        near = (g for g in self.graphs if at and g.area.adjusted(-reach, -reach, reach, reach).contains(at))
        return next(near, None)

    def paint_readout(self, painter: QPainter, lines: Sequence[Line], metrics: Sequence[str]) -> None:
        """Paints the measurement nearest to the pointer, for each line that was measured at that epoch."""
        graph = self.graph_at(self.pointer)
        if graph is None or self.pointer is None or not lines or not is_on_screen(painter):
            return
        metric, epochs = metrics[self.graphs.index(graph)], np.concatenate([line.epochs for line in lines])
        epoch = float(epochs[np.abs(epochs - graph.value_at(self.pointer)[0]).argmin()])
        x, keys = round(graph.point(epoch, 0).x()), []
        if not graph.area.left() - 1 <= x <= graph.area.right() + 1:
            return
        painter.fillRect(QRectF(x, graph.area.top(), 1, graph.area.height()), QColor(theme.colours().faint))
        for line in lines:
            for value in line.of(metric)[line.epochs == epoch][-1:]:
                dot(painter, graph.point(epoch, value), line.colour, 3.5)
                keys.append(Key(line.colour, line.name, metric_text(metric, value)))
        title = tr("epoch {epoch}").format(epoch=show(epoch, 5))
        self.callout(painter, QPointF(x, self.pointer.y()), title, keys)

    def zoom_out(self) -> None:
        if self.graphs and self.graphs[0].is_zoomed:
            self.graphs[0].zoom_out()
            self.share_zoom(self.graphs[0])

    def share_zoom(self, leader: "Graph") -> None:
        """Shows that graph's epochs in all. A linked axis would line up their pixels instead."""
        for graph in self.graphs:
            graph.view_box.setXRange(*leader.view_box.viewRange()[0])
        self.zoomed.emit(leader.is_zoomed)
        self.replot()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn, graph = event.angleDelta(), self.graph_at(event.position())
        if graph is None:
            return event.ignore()
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(turn.x()) > abs(turn.y()):
            graph.pan(-0.1 * (turn.x() or turn.y()) / WHEEL_NOTCH)
        else:
            self.view.wheelEvent(event)
        return self.share_zoom(graph)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ZOOM_KEYS and self.graphs:
            self.graphs[0].view_box.scaleBy(x=ZOOM_KEYS[event.text()], center=(self.epoch, 0))
            self.share_zoom(self.graphs[0])
        else:
            super().keyPressEvent(event)
