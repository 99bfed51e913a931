"""The learning curves with their legend. Dragging along them rewinds."""

from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from nnplayground.explain.numbers import show
from nnplayground.i18n import tr
from nnplayground.project.marks import Mark
from nnplayground.ui import theme
from nnplayground.ui.charts.axes import Axes
from nnplayground.ui.charts.lines import Line, epoch_scale
from nnplayground.ui.charts.metrics import metric_scale, metric_text, metric_title
from nnplayground.ui.charts.painting import RIGHT, dot, say, thin_pen, write
from nnplayground.ui.theme import px
from nnplayground.ui.widgets.picture import Picture

LEGEND_WIDTH = 184
ROOMY_WIDTH = 620  # in less, ticks hardly fit, so the epoch axis's name says where it ends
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
    figure: str = "accuracy"  # what stands beside the loss
    lines: list[Line] = field(default_factory=list)  # each ends at the present
    later: list[Line] = field(default_factory=list)  # what a rewind left behind
    pins: list[Line] = field(default_factory=list)
    marks: tuple[Mark, ...] = ()
    baseline: float | None = None
    present: float = 0.0  # in epochs
    logarithmic: bool = False
    empty_text: str = ""


def crowds(places: list[float], gap: float) -> list[list[int]]:
    """Indices of rising places, grouped so that each group starts at least `gap` after the last."""
    groups: list[list[int]] = []
    for index, place in enumerate(places):
        if groups and place - places[groups[-1][0]] < gap:
            groups[-1].append(index)
        else:
            groups.append([index])
    return groups


class CurvesChart(Picture):
    scrubbed = Signal(float)  # to this many epochs
    stepped = Signal(float)  # by this many kept moments

    def __init__(self, tip: str) -> None:
        super().__init__(tr("Learning curves"), "learningCurves", tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.curves = Curves()
        self.charts: list[Axes] = []  # as last painted
        self.mark_labels: list[tuple[QRectF, list[Mark]]] = []
        self._held: Axes | None = None
        self._pointed: float | None = None
        self._rewinds = False

    def present(self, curves: Curves, rewinds: bool) -> None:
        self.curves, self._rewinds = curves, rewinds
        self.setCursor(Qt.CursorShape.SizeHorCursor if rewinds else Qt.CursorShape.ArrowCursor)
        self.update()

    def paint(self, painter: QPainter, box: QRectF) -> None:
        curves = self.curves
        roomy = box.width() >= px(ROOMY_WIDTH)
        legend = QRectF(box)
        legend.setLeft(box.right() - px(LEGEND_WIDTH))
        width = (legend.left() - box.left()) / 2
        every = [*curves.lines, *curves.later, *curves.pins]
        last = max((float(line.epochs[-1]) for line in every), default=0.0)
        x = epoch_scale(max(last, curves.present), max(2, int(width // px(64))))
        x_name = tr("epochs") if roomy else tr("epoch {}").format(show(x.high))
        self.charts, self.mark_labels = [], []
        if curves.lines:
            self._paint_legend(painter, legend, ("loss", curves.figure))
        if curves.empty_text:
            say(painter, box.adjusted(0, 0, -legend.width() * bool(curves.lines), 0), curves.empty_text)
            return
        for index, figure in enumerate(("loss", curves.figure)):
            guess = [] if figure == "loss" or curves.baseline is None else [curves.baseline]
            values = np.concatenate([guess, *(line.of(figure) for line in every)])
            y = metric_scale(figure, values, int(np.clip(box.height() // px(36), 2, 6)), curves.logarithmic)
            axes = Axes(
                painter, QRectF(box.left() + index * width, box.top(), width - px(8), box.height()), x, y
            )
            axes.paint(x_name, metric_title(figure))
            if guess:
                axes.level(guess[0], theme.colours().faint)
            self._paint_lines(painter, axes, figure)
            self._paint_marks(painter, axes, labelled=index == 0)
            self.charts.append(axes)

    def _paint_lines(self, painter: QPainter, axes: Axes, figure: str) -> None:
        curves, colours = self.curves, theme.colours()
        for line in curves.pins:
            axes.line(line.epochs, line.of(figure), line.colour, bold=False)
        for line in curves.later:
            axes.line(line.epochs, line.of(figure), theme.translucent(line.colour, 0.35), bold=False)
        if self._pointed is not None and self._rewinds and self._held is None:
            _upright(painter, axes, self._pointed, colours.border)
        if curves.later:
            foot = _upright(painter, axes, curves.present, colours.text)
            dot(painter, foot, colours.text, 4)
        for line in curves.lines:
            axes.line(line.epochs, line.of(figure), line.colour)
            dot(painter, axes.point(line.epochs[-1], line.of(figure)[-1]), line.colour)

    def _paint_marks(self, painter: QPainter, axes: Axes, labelled: bool) -> None:
        marks, colours, area = self.curves.marks, theme.colours(), axes.area
        places = axes.across([mark.epochs for mark in marks]).round().tolist()
        painter.setPen(thin_pen(theme.translucent(colours.faint, 0.7), dashed=True))
        for x in set(places):
            painter.drawLine(QPointF(x + 0.5, area.top() - px(4)), QPointF(x + 0.5, area.bottom()))
        if not labelled:
            return
        painter.setFont(theme.font(10))
        groups, free_from = crowds(places, px(MARK_GAP)), area.left() + px(4)
        for index, group in enumerate(groups):
            latest = marks[group[-1]].text
            text = latest if len(group) == 1 else f"{latest} (+{len(group) - 1})"
            end = places[groups[index + 1][0]] - px(12) if index + 1 < len(groups) else area.right() + px(8)
            wanted = painter.fontMetrics().horizontalAdvance(text) + 2
            if len(group) > 1 and wanted > end - free_from:
                text = tr("{} changes").format(len(group))
                wanted = painter.fontMetrics().horizontalAdvance(text) + 2
            left = max(free_from, min(places[group[0]] - wanted / 2, end - wanted))
            room = QRectF(left, area.top() - px(18), min(wanted, end - left), px(13))
            write(painter, room, text, colours.muted)
            self.mark_labels.append((room, [marks[member] for member in group]))
            free_from = room.right() + px(6)

    def _paint_legend(self, painter: QPainter, box: QRectF, figures: tuple[str, ...]) -> None:
        curves, colours = self.curves, theme.colours()
        height, cell = px(19), px(50)

        def entry(row: int, name: str, values: list[str], colour: str) -> QPointF:
            top, left = box.top() + row * height - px(2), box.right() - cell * len(values) - 2
            write(painter, QRectF(box.left() + px(18), top, left - box.left() - px(12), height), name, colour)
            for index, value in enumerate(values):
                write(painter, QRectF(left + index * cell, top, cell, height), value, colour, RIGHT)
            return QPointF(box.left(), round(top + height / 2) + 0.5)

        painter.setFont(theme.font(10))
        entry(0, "", [metric_title(figure) for figure in figures], colours.muted)
        painter.setFont(theme.font(11))
        pin_rows = int(box.height() // height) - len(curves.lines) - 2
        shown = [*curves.lines, *(curves.pins[-pin_rows:] if pin_rows > 0 else [])]
        for index, line in enumerate(shown):
            pinned = index >= len(curves.lines)
            values = [metric_text(figure, line.of(figure)[-1]) for figure in figures]
            at = entry(index + 1 + pinned, line.name, values, colours.muted if pinned else colours.text)
            painter.fillRect(QRectF(at.x(), at.y() - 0.5, px(12), 1 if pinned else 2), line.colour)
        if curves.baseline is not None:
            guess = [*[""] * (len(figures) - 1), metric_text(curves.figure, curves.baseline)]
            at = entry(len(curves.lines) + 1, tr("guessing"), guess, colours.muted)
            painter.setPen(thin_pen(colours.faint, dashed=True))
            painter.drawLine(at, at + QPointF(px(12), 0))

    def _chart_at(self, at: QPointF) -> Axes | None:
        reach = px(16)
        return next(
            (c for c in self.charts if c.area.left() - reach <= at.x() <= c.area.right() + reach), None
        )

    def tip_at(self, at: QPointF) -> str:
        marks = next((marks for room, marks in self.mark_labels if room.contains(at)), [])
        return "\n".join(tr("epoch {:.6g}: {}").format(round(m.epochs, 1), m.text) for m in marks[-12:])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._rewinds:
            self._held = self._chart_at(event.position())
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        axes = self._held or self._chart_at(event.position())
        self._pointed = None
        if axes is not None:
            along = axes.area.left(), axes.area.right()
            self._pointed = float(np.interp(event.position().x(), along, (0, axes.x.high)))
        if self._held is not None:
            self.scrubbed.emit(self._pointed)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held = self._pointed = None

    def leaveEvent(self, event: QEvent) -> None:
        self._pointed = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in KEY_STEPS:
            self.stepped.emit(KEY_STEPS[event.key()])
        else:
            super().keyPressEvent(event)


def _upright(painter: QPainter, axes: Axes, epochs: float, colour: str) -> QPointF:
    """A line from top to bottom. Returns its foot."""
    x = round(float(axes.across(epochs)))
    painter.fillRect(QRectF(x, axes.area.top(), 1, axes.area.height()), QColor(colour))
    return QPointF(x + 0.5, axes.area.bottom())
