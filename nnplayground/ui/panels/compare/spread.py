"""Scores of several runs, with their mean and spread."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from nnplayground.project.experiments import Spread
from nnplayground.ui import theme
from nnplayground.ui.charts.axes import Axes, Scale
from nnplayground.ui.charts.figures import figure_scale
from nnplayground.ui.charts.painting import CENTRE, RIGHT, dot, say, write
from nnplayground.ui.text import tr
from nnplayground.ui.theme import px
from nnplayground.ui.widgets.picture import Picture


class SpreadChart(Picture):
    """A column of scores per name: each run faintly, their mean, and one standard deviation either way."""

    chosen = Signal(int)

    def __init__(self, name: str, object_name: str, empty_text: str) -> None:
        super().__init__(name, object_name)
        self.empty_text = empty_text
        self.title = self.x_name = ""
        self.figure = "accuracy"
        self.names: list[str] = []
        self.spreads: list[Spread] = []  # of the first names, as far as they are known
        self.baseline: float | None = None
        self.joined = False
        self.marked: int | None = None
        self.places: list[float] = []  # of the columns, as last painted

    def paint(self, painter: QPainter, box: QRectF) -> None:
        colours, count, self.places = theme.colours(), len(self.names), []
        if not count:
            say(painter, box, self.empty_text)
            return
        scored = [(index, spread) for index, spread in enumerate(self.spreads) if spread.scores]
        guess = [] if self.baseline is None else [self.baseline]
        # A baseline far below would squeeze the differences that are the point of the chart.
        values = np.array([score for _, spread in scored for score in spread.scores] or guess)
        painter.setFont(theme.font(10))
        spare = (painter.fontMetrics().horizontalAdvance(self.x_name) + px(4)) / box.width()
        x = Scale(-0.5, count * (1 + 1.2 * spare) - 0.5, tuple(enumerate(self.names)))
        axes = Axes(painter, box, x, figure_scale(self.figure, values, 4))
        area, self.places = axes.area, axes.across(range(count)).tolist()
        if self.marked is not None:
            left, right = axes.across([self.marked - 0.5, self.marked + 0.5]).tolist()
            painter.fillRect(
                QRectF(left, area.top(), right - left, area.height()), QColor(colours.accent_soft)
            )
        axes.paint(self.x_name, self.title)
        if guess and axes.y.low <= guess[0] <= axes.y.high:
            axes.level(guess[0], colours.faint)
            above = QRectF(area.left(), float(axes.up(guess[0])) - px(14), area.width(), px(14))
            write(painter, above, tr("guessing"), colours.muted, RIGHT)
        if self.joined:
            axes.line([index for index, _ in scored], [s.mean for _, s in scored], colours.accent, bold=False)
        for index, spread in enumerate(self.spreads):
            self._paint_column(painter, axes, index, spread)

    def _paint_column(self, painter: QPainter, axes: Axes, index: int, spread: Spread) -> None:
        colours, x = theme.colours(), self.places[index]
        if spread.diverged:
            foot = QRectF(x - px(32), axes.area.bottom() - px(15), px(64), px(14))
            write(painter, foot, tr("{} diverged").format(spread.diverged), colours.bad, CENTRE)
        if not spread.scores:
            return
        top, bottom = axes.up([spread.mean + spread.deviation, spread.mean - spread.deviation]).tolist()
        painter.fillRect(
            QRectF(x - px(3), top, 2 * px(3), bottom - top), theme.translucent(colours.accent, 0.3)
        )
        for score in spread.scores if len(spread.scores) > 1 else ():
            dot(painter, axes.point(index, score) + QPointF(px(8), 0), colours.faint, 1.5)
        dot(painter, axes.point(index, spread.mean), colours.accent, 3.5)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.places:
            self.chosen.emit(int(np.argmin(np.abs(np.array(self.places) - event.position().x()))))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.chosen.emit((self.marked or 0) + (1 if event.key() == Qt.Key.Key_Right else -1))
        else:
            super().keyPressEvent(event)
