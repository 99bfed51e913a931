"""Scores of several runs, with their mean and spread."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from nnplayground.base.i18n import ngettext, tr
from nnplayground.project.experiments import Spread
from nnplayground.ui.charts.axes import Scale
from nnplayground.ui.charts.metrics import metric_scale
from nnplayground.ui.charts.painting import CENTRE, is_on_screen, write
from nnplayground.ui.charts.plot import Key
from nnplayground.ui.panels.compare.experiment import ResultChart
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px

RUNS_ASIDE = 0.14  # of a column's width, so that the single runs do not hide behind their mean
NAMED_FROM = 150  # pixels of height; in a lower chart the axis needs the room of its name


class SpreadChart(ResultChart):
    """A column of scores per name: each run faintly, their mean, and one standard deviation either way."""

    chosen = Signal(int)

    def __init__(self, name: str, object_name: str, empty_text: str, tip: str) -> None:
        super().__init__(name, object_name, tip)
        self.empty_text = empty_text
        self.x_name = ""
        self.names: list[str] = []
        self.spreads: list[Spread] = []  # of the first names, as far as they are known
        self.baseline: float | None = None
        self.joined = False

    def clear(self) -> None:
        self.names = []

    def plot(self, box: QRectF) -> None:
        if not self.names:
            return
        colours, graph, colour = theme.colours(), self.add_graph(), theme.colours().of_part("validation")
        scored = [(index, spread) for index, spread in enumerate(self.spreads) if spread.scores]
        xs, means, deviations = np.reshape([(x, s.mean, s.deviation) for x, s in scored], (-1, 3)).T
        runs = [(x + RUNS_ASIDE, score) for x, s in scored for score in s.scores if len(s.scores) > 1]
        # A baseline far below would squeeze the differences that are the point of the chart.
        values = [score for _, spread in scored for score in spread.scores]
        y = metric_scale(
            self.metric_name, np.array(values or ([] if self.baseline is None else [self.baseline]))
        )
        guess = [self.baseline] if self.baseline is not None and y.low <= self.baseline <= y.high else []
        box = self.add_heading(box, self.title, [Key(colours.faint, tr("guessing"), "", True)] * len(guess))
        x = Scale(-0.5, len(self.names) - 0.5, names=tuple(self.names))
        graph.lay_out(box, x, y, self.x_name if box.height() > px(NAMED_FROM) else "", self.text_size)
        for level in guess:
            graph.level(level, colours.faint)
        half = px(3) * len(self.names) / graph.area.width()
        graph.bars(
            xs - half, xs + half, means - deviations, means + deviations, theme.translucent(colour, 0.3)
        )
        if self.joined:
            graph.line(xs, means, colour, self.line_weight - 1)
        graph.dots([x for x, _ in runs], [score for _, score in runs], colours.faint, 2 + self.line_weight)
        graph.dots(xs, means, colour, 3 + 2 * self.line_weight)

    def column(self, index: int) -> QRectF:
        """The pixels of that name's column."""
        graph = self.graphs[0]
        return QRectF(
            graph.point(index - 0.5, graph.y_scale.high), graph.point(index + 0.5, graph.y_scale.low)
        )

    def paint(self, painter: QPainter, box: QRectF) -> None:
        super().paint(painter, box)
        if self.graphs and self.marked is not None and is_on_screen(painter):
            painter.fillRect(self.column(self.marked), QColor(theme.colours().hover))

    def paint_labels(self, painter: QPainter) -> None:
        for index, spread in enumerate(self.spreads):
            if count := spread.diverged:
                foot = self.column(index)
                foot.setTop(foot.bottom() - self.line_height)
                text = ngettext("{count} diverged", "{count} diverged", count).format(count=count)
                fits = painter.fontMetrics().horizontalAdvance(text) < foot.width()
                write(painter, foot, text if fits else f"{count} ✕", theme.colours().bad, CENTRE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.graphs:
            x, _ = self.graphs[0].value_at(event.position())
            self.chosen.emit(min(max(round(x), 0), len(self.names) - 1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.chosen.emit((self.marked or 0) + (1 if event.key() == Qt.Key.Key_Right else -1))
        else:
            super().keyPressEvent(event)
