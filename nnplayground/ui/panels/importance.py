"""The What matters tab: permutation importance as sorted bars."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QSizePolicy

from nnplayground.base.i18n import N_, tr
from nnplayground.base.jobs import Job
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.explain.evaluation.importance import REPEATS, Importance, permutation_importance
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.axes import Scale, linear_scale
from nnplayground.ui.charts.metrics import metric_title, on_rows_text
from nnplayground.ui.charts.painting import write
from nnplayground.ui.charts.plot import Plot
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.controls import Segments, column, label, row, scrolling
from nnplayground.ui.widgets.panel import Panel

MOST_BARS = 60
LOWEST_BAR, HIGHEST_BAR, MARGINS = 15, 72, 44
TITLES = {
    "accuracy": N_("Accuracy lost when a feature is shuffled, in percentage points"),
    "balanced_accuracy": N_("Balanced accuracy lost when a feature is shuffled, in percentage points"),
    "rmse": N_("Rise in RMSE when a feature is shuffled"),
    "scaled": N_("Rise in scaled loss when a feature is shuffled"),
    "loss": N_("Rise in loss when a feature is shuffled"),
}


class Bar(NamedTuple):
    name: str
    mean: float
    deviation: float


class ImportanceBars(Plot):
    def __init__(self) -> None:
        tip = tr(
            "Shuffling a feature among the rows cuts its tie to the answer. The worse the network then does, "
            "the more it relies on that feature. Features that say the same can cover for each other."
        )
        super().__init__(tr("What matters"), "importanceBars", tip)
        self.title, self.empty_text = "", tr("Shuffling each feature in turn…")
        self.bars: list[Bar] = []
        self._texts: list[str] = []

    def present(self, title: str, bars: list[Bar]) -> None:
        self.title, self.bars = title, bars
        self._texts = [f"{show(bar.mean)} ± {show(bar.deviation, 2)}" for bar in bars]
        self.setMinimumHeight(px(MARGINS) + len(bars) * px(LOWEST_BAR))
        self.setAccessibleDescription("; ".join(f"{bar.name} {show(bar.mean)}" for bar in bars))
        self.replot()

    @property
    def label_size(self) -> int:
        return self.text_size if self.height() > len(self.bars) * px(28) else 11

    def plot(self, box: QRectF) -> None:
        if not self.bars:
            return
        colours, graph, bars, size = theme.colours(), self.add_graph(), self.bars[::-1], self.label_size
        means, deviations = np.array([(bar.mean, bar.deviation) for bar in bars]).T
        lows, highs, ys = means - deviations, means + deviations, np.arange(len(bars))
        box.setHeight(min(box.height(), px(MARGINS) + len(bars) * px(HIGHEST_BAR)))
        box = self.add_heading(box, self.title)
        room = max(map(QFontMetrics(theme.font(size)).horizontalAdvance, self._texts))
        y = Scale(-0.5, len(bars) - 0.5, names=tuple(bar.name for bar in bars))
        x = linear_scale(min(lows.min(), 0), max(highs.max(), 0))
        graph.lay_out(box.adjusted(0, 0, -room, 0), x, y, size=size)
        for sign in (1, -1):
            kept = sign * means > 0
            graph.bars(0, means[kept], ys[kept] - 0.32, ys[kept] + 0.32, colours.signed(0.6 * sign))
        graph.line((0, 0), (y.low, y.high), colours.border, 1)
        graph.line(np.column_stack([lows, highs]).ravel(), ys.repeat(2), colours.text, 1, connect="pairs")

    def paint_labels(self, painter: QPainter) -> None:
        painter.setFont(theme.font(self.label_size))
        bars = self.bars[::-1]
        ends = self.graphs[0].pixels([max(bar.mean + bar.deviation, 0) for bar in bars], range(len(bars)))
        for text, (x, y) in zip(self._texts[::-1], ends.tolist(), strict=True):
            place = QRectF(x + px(6), y - px(10), self.width(), px(20))
            write(painter, place, text, theme.colours().muted)


class ImportancePanel(Panel):
    watches = Change.WEIGHTS | Change.DATA | Change.SETTINGS | Change.RUNNING
    throttled = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.result: Importance | None = None
        self._job = self.background(self._start, self._show)
        self.chart = ImportanceBars()
        self.measure = Segments(
            {
                "loss": (tr("Loss"), tr("Measure the harm in the loss, which also notices lost confidence.")),
                "score": (tr("Score"), tr("Measure the harm in the score that the network is judged by.")),
            },
            lambda _: self._show(self.result),
        )
        self.caption = label(role="caption", wrap=True)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        foot = row(self.caption, self.measure, stretch={0: 1})
        area = scrolling(self.chart)
        area.setFocusPolicy(self.measure.buttons["score"].focusPolicy())  # to scroll by keyboard
        area.setAccessibleName(tr("Features, most important first"))
        self.setLayout(column(area, foot, spacing=2))

    def refresh(self, changes: Change) -> None:
        data = self.document.checkpoint.data
        if changes & Change.DATA and data is not None:
            self.measure.buttons["score"].setText(metric_title(data.lead_metric))
            self._show(None)
            self._job.restart()
        elif changes & self.watches:
            self._job.ask()
        if changes & Change.THEME:
            self._show(self.result)

    def _start(self) -> Job[Importance] | None:
        now = self.document.checkpoint
        if now.data is None or not now.schema.input.can_be_typed:
            return None
        return permutation_importance(now.network, now.data, now.loss)

    def _show(self, result: Importance | None) -> None:
        self.result = result
        if result is None:
            self.chart.present("", [])
            self.caption.clear()
            return
        metric = "loss" if self.measure.value == "loss" else result.data.lead_metric
        harm = result.loss if metric == "loss" else result.score * (1 if metric == "rmse" else 100)
        means, deviations = harm.mean(axis=1).round(12), harm.std(axis=1, ddof=1).round(12)
        features = result.data.shown_schema.features
        order = np.argsort(-means, kind="stable")[:MOST_BARS]
        title = TITLES["scaled" if metric == "loss" and result.data.encoder.scales_targets else metric]
        self.chart.present(tr(title), [Bar(features[i].name, means[i], deviations[i]) for i in order])
        text = tr("Mean ± standard deviation of {repeats} shuffles.").format(repeats=REPEATS)
        text += " " + on_rows_text(result.part, result.rows)
        if len(features) > MOST_BARS:
            text += " " + tr("Features shown: the top {shown} of {count:,}.").format(
                shown=MOST_BARS, count=len(features)
            )
        self.caption.setText(text)
