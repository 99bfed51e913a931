"""The learning curves, each under its legend. Dragging along them rewinds."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from nnplayground.explain.numbers import show
from nnplayground.i18n import ngettext, tr
from nnplayground.state.marks import Mark
from nnplayground.ui import theme
from nnplayground.ui.charts.line_plot import LinePlot
from nnplayground.ui.charts.lines import Line
from nnplayground.ui.charts.metrics import metric_text, metric_title
from nnplayground.ui.charts.painting import dot, say, thin_pen, write
from nnplayground.ui.charts.plot import Key
from nnplayground.ui.theme import px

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


def crowds(places: list[float], gap: float) -> list[list[int]]:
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
        self._rewinds = False

    @property
    def holds_both(self) -> bool:
        return self.width() >= px(SIDE_BY_SIDE) or self.height() >= px(STACKED)

    def present(self, curves: Curves, rewinds: bool) -> None:
        self.curves, self._rewinds, self.epoch = curves, rewinds, curves.present
        self.setCursor(Qt.CursorShape.SizeHorCursor if rewinds else Qt.CursorShape.ArrowCursor)
        self.update()

    def draw(self, painter: QPainter, box: QRectF) -> None:
        curves, metrics, boxes = self.curves, list(self.curves.metrics), [QRectF(box), QRectF(box)]
        self.charts, self.mark_labels = [], []
        if len(metrics) == 1 or not self.holds_both:
            del metrics[1:], boxes[1:]
        elif box.width() >= px(SIDE_BY_SIDE) and box.width() > box.height():
            boxes[0].setRight(box.center().x() - px(8))
            boxes[1].setLeft(box.center().x() + px(8))
        else:
            boxes[0].setBottom(box.center().y() - px(4))
            boxes[1].setTop(box.center().y() + px(4))
        used = max(self._draw_legend(painter, *each) for each in zip(boxes, metrics, strict=True))
        if curves.empty_text:
            below_legend = QRectF(box.left(), box.top() + used, box.width(), boxes[0].height() - used)
            return say(painter, below_legend, curves.empty_text)
        labelled = bool(curves.marks) and boxes[0].height() - used >= px(100)
        for each, metric in zip(boxes, metrics, strict=True):
            self._draw_chart(painter, each.adjusted(0, used + labelled * px(self.text_size), 0, 0), metric)
        if labelled:
            self._label_marks(painter, self.charts[0])
        return self.read_off(painter, [*(curves.later or curves.lines), *curves.pins], metrics)

    def _draw_legend(self, painter: QPainter, box: QRectF, metric: str) -> float:
        """Returns its height."""
        curves = self.curves
        title = metric_title(metric, curves.scaled_loss)
        keys = [
            Key(each.colour, each.name, metric_text(metric, each.of(metric)[-1])) for each in curves.lines
        ]
        if metric != "loss" and curves.baseline is not None:
            keys.append(Key(theme.colours().faint, tr("guessing"), dashed=True))
        keys += [
            Key(each.colour, each.name, metric_text(metric, each.of(metric)[-1])) for each in curves.pins
        ]
        lines = max(2, int(box.height() / 3 / self.line_height))
        return self.heading(painter, box, title, keys, lines).top() - box.top()

    def _draw_chart(self, painter: QPainter, box: QRectF, metric: str) -> None:
        curves, colours = self.curves, theme.colours()
        guess = None if metric == "loss" else curves.baseline
        graph = self.chart(
            box, [*curves.lines, *curves.later, *curves.pins], metric, guess, curves.logarithmic
        )
        if guess is not None and graph.y.low <= guess <= graph.y.high:
            graph.level(guess, colours.faint)
        for line in curves.pins:
            graph.line(line.epochs, line.of(metric), line.colour, self.line_weight - 1)
        for line in curves.later:
            graph.line(line.epochs, line.of(metric), theme.translucent(line.colour, 0.4), 1)
        for line in curves.lines:
            graph.line(line.epochs, line.of(metric), line.colour, self.line_weight)
        graph.render(painter)
        area = graph.area
        painter.setPen(thin_pen(theme.translucent(colours.faint, 0.7), dashed=True))
        for x in {x for x, _ in self._marks_in(graph)}:
            painter.drawLine(QPointF(x + 0.5, area.top() - px(2)), QPointF(x + 0.5, area.bottom()))
        if curves.later and area.left() <= (x := round(float(graph.across(curves.present)))) <= area.right():
            painter.fillRect(QRectF(x, area.top(), 1, area.height()), QColor(colours.text))
            dot(painter, QPointF(x + 0.5, area.bottom()), colours.text, 4)
        self.mark_ends(painter, graph, curves.lines, metric)

    def _marks_in(self, graph: "Graph") -> list[tuple[float, Mark]]:
        """The marks in view, each with its x in pixels."""
        marks = self.curves.marks
        places = zip(graph.across([mark.epochs for mark in marks]).round().tolist(), marks, strict=True)
        return [(x, mark) for x, mark in places if graph.area.left() <= x <= graph.area.right()]

    def _label_marks(self, painter: QPainter, graph: "Graph") -> None:
        marks, area, line = self._marks_in(graph), graph.area, self.line_height
        painter.setFont(theme.font(self.text_size))
        groups, free_from = crowds([x for x, _ in marks], px(MARK_GAP)), area.left()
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
            self._held = self.chart_at(event.position())
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self._held is not None:
            self.scrubbed.emit(self._held.x_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in KEY_STEPS:
            return super().keyPressEvent(event)
        self.stepped.emit(KEY_STEPS[event.key()])
        for graph in self.charts:  # a zoomed view follows
            low, high = graph.visible_ranges[0]
            if not low <= self.epoch <= high:
                graph.pan((self.epoch - low) / (high - low) - 0.5, 0)
        return None
