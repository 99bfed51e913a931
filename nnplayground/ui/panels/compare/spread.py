"""Scores of several runs, with their mean and spread."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from nnplayground.i18n import ngettext, tr
from nnplayground.project.experiments import Spread
from nnplayground.ui import theme
from nnplayground.ui.charts.axes import Scale
from nnplayground.ui.charts.metrics import metric_scale
from nnplayground.ui.charts.painting import CENTRE, is_on_screen, say, write
from nnplayground.ui.charts.plot import Key
from nnplayground.ui.panels.compare.experiment import ResultChart
from nnplayground.ui.theme import px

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
        self.places: list[float] = []  # of the columns as last painted, in pixels

    def clear(self) -> None:
        self.names = []

    def draw(self, painter: QPainter, box: QRectF) -> None:
        self.places = []
        if not self.names:
            return say(painter, box, self.empty_text)
        colours, graph, colour = theme.colours(), self.graph(), theme.colours().of_part("validation")
        scored = [(index, spread) for index, spread in enumerate(self.spreads) if spread.scores]
        xs, means, deviations = np.reshape([(x, s.mean, s.deviation) for x, s in scored], (-1, 3)).T
        runs = [(x + RUNS_ASIDE, score) for x, s in scored for score in s.scores if len(s.scores) > 1]
        # A baseline far below would squeeze the differences that are the point of the chart.
        values = [score for _, spread in scored for score in spread.scores]
        y = metric_scale(
            self.metric_name, np.array(values or ([] if self.baseline is None else [self.baseline]))
        )
        guess = [self.baseline] if self.baseline is not None and y.low <= self.baseline <= y.high else []
        box = self.heading(
            painter, box, self.title, [Key(colours.faint, tr("guessing"), "", True)] * len(guess)
        )
        x = Scale(-0.5, len(self.names) - 0.5, names=tuple(self.names))
        graph.lay_out(box, x, y, self.x_name if box.height() > px(NAMED_FROM) else "", self.text_size)
        area, width = graph.area, graph.area.width() / len(self.names)
        self.places = graph.across(range(len(self.names))).tolist()
        if self.marked is not None and is_on_screen(painter):
            band = QRectF(self.places[self.marked] - width / 2, area.top(), width, area.height())
            painter.fillRect(band, QColor(colours.hover))
        for level in guess:
            graph.level(level, colours.faint)
        half = px(3) / width
        graph.bars(
            xs - half, xs + half, means - deviations, means + deviations, theme.translucent(colour, 0.3)
        )
        if self.joined:
            graph.line(xs, means, colour, self.line_weight - 1)
        graph.dots([x for x, _ in runs], [score for _, score in runs], colours.faint, 2 + self.line_weight)
        graph.dots(xs, means, colour, 3 + 2 * self.line_weight)
        graph.render(painter)
        for middle, spread in zip(self.places, self.spreads, strict=False):
            if count := spread.diverged:
                text = ngettext("{count} diverged", "{count} diverged", count).format(count=count)
                text = text if painter.fontMetrics().horizontalAdvance(text) < width else f"{count} ✕"
                foot = QRectF(middle - width / 2, area.bottom() - self.line_height, width, self.line_height)
                write(painter, foot, text, colours.bad, CENTRE)
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.places:
            self.chosen.emit(int(np.argmin(np.abs(np.array(self.places) - event.position().x()))))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.chosen.emit((self.marked or 0) + (1 if event.key() == Qt.Key.Key_Right else -1))
        else:
            super().keyPressEvent(event)
