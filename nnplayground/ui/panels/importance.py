"""The What matters tab: permutation importance as sorted bars."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QSizePolicy

from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.throttled_job import ThrottledJob
from nnplayground.explain.importance import REPEATS, Importance, permutation_importance
from nnplayground.explain.numbers import show
from nnplayground.i18n import tr
from nnplayground.jobs import Job
from nnplayground.ui import theme
from nnplayground.ui.charts.metrics import metric_title, part_name
from nnplayground.ui.charts.painting import RIGHT, say, write
from nnplayground.ui.panel import Panel
from nnplayground.ui.theme import px
from nnplayground.ui.widgets.controls import Segments, column, label, row, scrolling
from nnplayground.ui.widgets.picture import Picture

MOST_BARS = 60
LOWEST_BAR, HIGHEST_BAR, TITLE_HEIGHT = 18, 32, 20
TITLES = {
    "accuracy": "Accuracy lost when a feature is shuffled, in percentage points",
    "rmse": "Rise in RMSE when a feature is shuffled",
    "loss": "Rise in loss when a feature is shuffled",
}


class Bar(NamedTuple):
    name: str
    mean: float
    deviation: float


class ImportanceBars(Picture):
    def __init__(self) -> None:
        tip = tr(
            "Shuffling a feature among the rows cuts its tie to the answer. The worse the network then does, "
            "the more it relies on that feature. Features that say the same can cover for each other."
        )
        super().__init__(tr("What matters"), "importanceBars", tip)
        self.title = ""
        self.bars: list[Bar] = []

    def present(self, title: str, bars: list[Bar]) -> None:
        self.title, self.bars = title, bars
        self.setMinimumHeight(px(TITLE_HEIGHT) + len(bars) * px(LOWEST_BAR))
        self.setAccessibleDescription("; ".join(f"{bar.name} {show(bar.mean)}" for bar in bars))
        self.update()

    def paint(self, painter: QPainter, box: QRectF) -> None:
        colours, bars = theme.colours(), self.bars
        if not bars:
            say(painter, box, tr("Shuffling each feature in turn…"))
            return
        painter.setFont(theme.font(11, strong=True))
        write(painter, QRectF(box.left(), box.top(), box.width(), px(14)), self.title, colours.text)
        painter.setFont(theme.font(11))
        widest = max(painter.fontMetrics().horizontalAdvance(bar.name) for bar in bars)
        names = min(widest + 2, 0.35 * box.width())
        area = box.adjusted(names + px(8), px(TITLE_HEIGHT), -px(112), 0)
        height = min(area.height() // len(bars), px(HIGHEST_BAR))
        low = min(0.0, *(bar.mean - bar.deviation for bar in bars))
        high = max(0.0, *(bar.mean + bar.deviation for bar in bars))
        unit = area.width() / ((high - low) or 1)
        zero = round(area.left() - low * unit)
        for index, (name, mean, deviation) in enumerate(bars):
            top = area.top() + index * height
            middle, end = top + height // 2, zero + mean * unit
            write(painter, QRectF(box.left(), top, names, height), name, colours.text, RIGHT)
            bar = QRectF(zero, middle - height // 3, mean * unit, 2 * (height // 3) + 1).normalized()
            painter.fillRect(bar, colours.signed(0.7 if mean > 0 else -0.7))
            painter.fillRect(
                QRectF(end - deviation * unit, middle, 2 * deviation * unit, 1), QColor(colours.text)
            )
            after = QRectF(max(end + deviation * unit, zero) + px(6), top, px(106), height)
            write(painter, after, f"{show(mean)} ± {show(deviation, 2)}", colours.muted)
        painter.fillRect(QRectF(zero, area.top(), 1, height * len(bars)), QColor(colours.border))


class ImportancePanel(Panel):
    watches = Change.WEIGHTS | Change.DATA | Change.SETTINGS | Change.RUNNING
    throttled = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.result: Importance | None = None
        self._job = ThrottledJob(document, self._start, self._show)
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
            self.measure.buttons["score"].setText(metric_title(data.schema.metric))
            self._show(None)
            self._job.restart()
        elif changes & self.watches:
            self._job.ask()
        if changes & Change.THEME:
            self._show(self.result)

    def _start(self) -> Job[Importance] | None:
        now = self.document.checkpoint
        if now.data is None or now.data.schema.kind != "table":
            return None
        return permutation_importance(now.network, now.data, now.settings.loss)

    def _show(self, result: Importance | None) -> None:
        self.result = result
        if result is None:
            self.chart.present("", [])
            self.caption.clear()
            return
        figure = "loss" if self.measure.value == "loss" else result.data.schema.metric
        harm = result.loss if figure == "loss" else result.score * (100 if figure == "accuracy" else 1)
        means, deviations = harm.mean(axis=1).round(12), harm.std(axis=1, ddof=1).round(12)
        features = result.data.schema.features
        order = np.argsort(-means, kind="stable")[:MOST_BARS]
        self.chart.present(
            tr(TITLES[figure]), [Bar(features[i].name, means[i], deviations[i]) for i in order]
        )
        text = tr("Mean ± standard deviation of {} shuffles of {:,} {} rows.")
        text = text.format(REPEATS, result.rows, part_name(result.part))
        if len(features) > MOST_BARS:
            text = tr("The top {} of {:,} features.").format(MOST_BARS, len(features)) + " " + text
        self.caption.setText(text)
