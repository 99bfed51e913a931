"""The learning curves, each under its legend. Dragging along them rewinds."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from nnplayground.base.i18n import ngettext, tr
from nnplayground.explain.notation.numbers import show
from nnplayground.state.marks import Mark
from nnplayground.ui.charts.line_plot import LinePlot
from nnplayground.ui.charts.lines import Line
from nnplayground.ui.charts.metrics import metric_text, metric_title
from nnplayground.ui.charts.painting import write, write_placeholder
from nnplayground.ui.charts.plot import Key
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px

if TYPE_CHECKING:
    from nnplayground.ui.charts.graph import Graph

SIDE_BY_SIDE, STACKED = 480, 280  # the width, or else the height, that two charts need
MARK_GAP = 70  # changes closer than this share one label
KEY_STEPS: dict[int, float] = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_PageUp: -10,
    Qt.Key.Key_PageDown: 10,
    Qt.Key.Key_Home: -np.inf,
    Qt.Key.Key_End: np.inf,
}


@dataclass(frozen=True, eq=False)
class Curves:
    metrics: tuple[str, ...] = ("loss",)  # one for each chart; without room for both, the first is shown
    lines: list[Line] = field(default_factory=list)  # each ends at the present
    later: list[Line] = field(default_factory=list)  # what a rewind left behind
    pins: list[Line] = field(default_factory=list)
    marks: tuple[Mark, ...] = ()
    baseline: float | None = None
    present: float = 0.0  # in epochs
    logarithmic: bool = False
    empty_text: str = ""
    scaled_loss: bool = False  # the loss is measured on standardised targets


def group_nearby(places: list[float], gap: float) -> list[list[int]]:
    """Indices of rising places, grouped so that each group starts at least `gap` after the last."""
    groups: list[list[int]] = []
    for index, place in enumerate(places):
        if groups and place - places[groups[-1][0]] < gap:
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


class CurvesChart(LinePlot):
    scrubbed = Signal(float)  # to this many epochs
    stepped = Signal(float)  # by this many snapshots

    def __init__(self, tip: str) -> None:
        super().__init__(tr("Learning curves"), "learningCurves", tip)
        self.curves = Curves()
        self.mark_labels: list[tuple[QRectF, list[Mark]]] = []
        self._held: Graph | None = None
        self._rewinds = self._labels_marks = False
        self._below_legend = QRectF()

    @property
    def holds_both(self) -> bool:
        return self.width() >= px(SIDE_BY_SIDE) or self.height() >= px(STACKED)

    def present(self, curves: Curves, rewinds: bool) -> None:
        self.curves, self._rewinds, self.epoch = curves, rewinds, curves.present
        self.setCursor(Qt.CursorShape.SizeHorCursor if rewinds else Qt.CursorShape.ArrowCursor)
        self.replot()

    def plot(self, box: QRectF) -> None:
        curves, metrics, boxes = self.curves, list(self.curves.metrics), [QRectF(box), QRectF(box)]
        self.mark_labels = []
        if len(metrics) == 1 or not self.holds_both:
            del metrics[1:], boxes[1:]
        elif box.width() >= px(SIDE_BY_SIDE) and box.width() > box.height():
            boxes[0].setRight(box.center().x() - px(8))
            boxes[1].setLeft(box.center().x() + px(8))
        else:
            boxes[0].setBottom(box.center().y() - px(4))
            boxes[1].setTop(box.center().y() + px(4))
        used = max(self._add_legend(*each) for each in zip(boxes, metrics, strict=True))
        self._below_legend = QRectF(box.left(), box.top() + used, box.width(), boxes[0].height() - used)
        self._labels_marks = bool(curves.marks) and self._below_legend.height() >= px(100)
        for each, metric in zip(boxes, metrics, strict=True) if not curves.empty_text else ():
            self._add_chart(each.adjusted(0, used + self._labels_marks * px(self.text_size), 0, 0), metric)

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if self.curves.empty_text:
            write_placeholder(painter, self._below_legend, self.curves.empty_text)

    def paint_marks(self, painter: QPainter) -> None:
        curves = self.curves
        self.paint_readout(painter, [*(curves.later or curves.lines), *curves.pins], curves.metrics)

    def _add_legend(self, box: QRectF, metric: str) -> float:
        """Adds a chart's title and legend, and returns their height."""
        curves = self.curves
        title = metric_title(metric, curves.scaled_loss)
        keys = [
            Key(each.colour, each.name, metric_text(metric, each.of(metric)[-1])) for each in curves.lines
        ]
        if metric != "loss" and curves.baseline is not None:
            value = show(curves.baseline) if metric == "perplexity" else ""
            keys.append(Key(theme.colours().faint, tr("guessing"), value, dashed=True))
        keys += [
            Key(each.colour, each.name, metric_text(metric, each.of(metric)[-1])) for each in curves.pins
        ]
        lines = max(2, int(box.height() / 3 / self.line_height))
        return self.add_heading(box, title, keys, lines).top() - box.top()

    def _add_chart(self, box: QRectF, metric: str) -> None:
        curves, colours = self.curves, theme.colours()
        guess = None if metric == "loss" else curves.baseline
        graph = self.add_curves_graph(
            box, [*curves.lines, *curves.later, *curves.pins], metric, guess, curves.logarithmic
        )
        low, high = graph.y_scale.low, graph.y_scale.high
        if guess is not None and low <= guess <= high:
            graph.level(guess, colours.faint)
        for line in curves.pins:
            graph.line(line.epochs, line.of(metric), line.colour, self.line_weight - 1)
        for line in curves.later:
            graph.line(line.epochs, line.of(metric), theme.translucent(line.colour, 0.4), 1)
        if changes := np.unique([mark.epochs for mark in curves.marks]).tolist():
            xs, ys = np.repeat(changes, 2), (low, high) * len(changes)
            graph.line(xs, ys, theme.translucent(colours.faint, 0.7), 1, dashed=True, connect="pairs")
        if curves.later:
            graph.line((curves.present,) * 2, (low, high), colours.text, 1)
            graph.dot(curves.present, low, colours.text, 4)
        self.add_curves(graph, curves.lines, metric)

    def paint_labels(self, painter: QPainter) -> None:
        """Names the changes that are in view, above the first chart."""
        self.mark_labels = []
        if not self._labels_marks:
            return
        area, line, changes = self.graphs[0].area, self.line_height, self.curves.marks
        xs = self.graphs[0].pixels([mark.epochs for mark in changes], 0)[:, 0].round().tolist()
        marks = [(x, mark) for x, mark in zip(xs, changes, strict=True) if area.left() <= x <= area.right()]
        groups, free_from = group_nearby([x for x, _ in marks], px(MARK_GAP)), area.left()
        for index, group in enumerate(groups):
            latest = marks[group[-1]][1].text
            text = latest if len(group) == 1 else f"{latest} (+{len(group) - 1})"
            end = marks[groups[index + 1][0]][0] - px(12) if index + 1 < len(groups) else area.right() + px(8)
            wanted = painter.fontMetrics().horizontalAdvance(text) + 2
            if len(group) > 1 and wanted > end - free_from:
                text = ngettext("{count} change", "{count} changes", len(group)).format(count=len(group))
                wanted = painter.fontMetrics().horizontalAdvance(text) + 2
            left = max(free_from, min(marks[group[0]][0] - wanted / 2, end - wanted))
            room = QRectF(left, area.top() - line - 1, min(wanted, end - left), line)
            write(painter, room, text, theme.colours().muted)
            self.mark_labels.append((room, [marks[member][1] for member in group]))
            free_from = room.right() + px(6)

    def tip_at(self, at: QPointF) -> str:
        marks = next((marks for room, marks in self.mark_labels if room.contains(at)), [])
        if not marks and self.curves.scaled_loss and at.y() < self.line_height:
            return tr("The loss is measured on the standardised target; RMSE is in the data’s own units.")
        text = tr("epoch {epoch}: {change}")
        return "\n".join(text.format(epoch=show(round(m.epochs, 1), 6), change=m.text) for m in marks[-12:])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._rewinds:
            self._held = self.graph_at(event.position())
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self._held is not None:
            self.scrubbed.emit(self._held.value_at(event.position())[0])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in KEY_STEPS:
            return super().keyPressEvent(event)
        self.stepped.emit(KEY_STEPS[event.key()])
        for graph in self.graphs[:1]:  # a zoomed view follows
            low, high = graph.visible_ranges[0]
            if not low <= self.epoch <= high:
                graph.pan((self.epoch - low) / (high - low) - 0.5)
                self.share_zoom(graph)
        return None
