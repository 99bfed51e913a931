"""Scores of several runs, with their mean and spread."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QResizeEvent

from nnplayground.i18n import tr
from nnplayground.project.experiments import Spread
from nnplayground.ui import theme
from nnplayground.ui.charts.axes import Axes, Scale
from nnplayground.ui.charts.metrics import metric_scale
from nnplayground.ui.charts.painting import CENTRE, RIGHT, write
from nnplayground.ui.charts.plot import Plot
from nnplayground.ui.theme import px

RUNS_ASIDE = 0.14  # of a column's width, so that the single runs do not hide behind their mean


class SpreadChart(Plot):
    """A column of scores per name: each run faintly, their mean, and one standard deviation either way."""

    chosen = Signal(int)

    def __init__(self, name: str, object_name: str, empty_text: str, tip: str) -> None:
        super().__init__(name, object_name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.empty_text = empty_text
        self.title = self.x_name = ""
        self.figure = "accuracy"
        self.names: list[str] = []
        self.spreads: list[Spread] = []  # of the first names, as far as they are known
        self.baseline: float | None = None
        self.joined = False
        self.marked: int | None = None

    @property
    def places(self) -> list[float]:
        """Of the columns, in pixels."""
        if self.whole is None:
            return []
        shares = self.whole[0].share(range(len(self.names)))
        return list(self.area.left() + self.area.width() * shares)

    def present(self) -> None:
        if not self.names:
            self.show_nothing()
            return
        colours, count = theme.colours(), len(self.names)
        scored = [(index, spread) for index, spread in enumerate(self.spreads) if spread.scores]
        xs, means, deviations = np.reshape([(x, s.mean, s.deviation) for x, s in scored], (-1, 3)).T
        runs = [(x + RUNS_ASIDE, score) for x, s in scored for score in s.scores if len(s.scores) > 1]
        # A baseline far below would squeeze the differences that are the point of the chart.
        values = [score for _, spread in scored for score in spread.scores]
        values = values or ([] if self.baseline is None else [self.baseline])
        spare = (QFontMetrics(theme.font(10)).horizontalAdvance(self.x_name) + px(4)) / self.width()
        x = Scale(-0.5, count * (1 + 1.2 * spare) - 0.5, tuple(enumerate(self.names)))
        self.show_axes(x, metric_scale(self.figure, np.array(values), 4), self.x_name, self.title)
        joined = slice(None if self.joined else 0)
        self.line("trend", xs[joined], means[joined], colours.accent)
        self.error_bars(
            "spread", xs, means - deviations, means + deviations, theme.translucent(colours.accent, 0.3)
        )
        self.dots("runs", [x for x, _ in runs], [score for _, score in runs], colours.faint, 3)
        self.dots("means", xs, means, colours.accent, 7)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.present()

    def paint_axes(self, painter: QPainter, axes: Axes) -> None:
        colours, area = theme.colours(), axes.area
        if self.marked is not None:
            left, right = axes.across([self.marked - 0.5, self.marked + 0.5]).tolist()
            painter.fillRect(QRectF(left, area.top(), right - left, area.height()), colours.accent_soft)
        super().paint_axes(painter, axes)
        if self.baseline is not None and axes.y.low <= self.baseline <= axes.y.high:
            axes.level(self.baseline, colours.faint)
            above = QRectF(area.left(), float(axes.up(self.baseline)) - px(14), area.width(), px(14))
            write(painter, above, tr("guessing"), colours.muted, RIGHT)
        for x, spread in zip(self.places, self.spreads, strict=False):
            if spread.diverged:
                foot = QRectF(x - px(32), area.bottom() - px(15), px(64), px(14))
                write(painter, foot, tr("{} diverged").format(spread.diverged), colours.bad, CENTRE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.places:
            self.chosen.emit(int(np.argmin(np.abs(np.array(self.places) - event.position().x()))))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.chosen.emit((self.marked or 0) + (1 if event.key() == Qt.Key.Key_Right else -1))
        else:
            super().keyPressEvent(event)
