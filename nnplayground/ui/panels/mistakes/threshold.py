"""The Threshold tab: what a network for two classes would answer if it had to be more or less sure."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.explain.evaluation.mistakes import Review
from nnplayground.explain.evaluation.roc import OWN_THRESHOLD, Roc, roc_job
from nnplayground.explain.notation.numbers import percent, whole
from nnplayground.ui.panels.mistakes.matrix import Cell, ConfusionMatrix
from nnplayground.ui.panels.mistakes.roc_chart import STEPS, RocChart
from nnplayground.ui.widgets.controls import (
    STRETCH,
    Slider,
    column,
    label,
    row,
    set_name_and_tooltip,
)
from nnplayground.ui.widgets.panel import Panel


class ThresholdMatrix(ConfusionMatrix):
    """The confusion matrix at the threshold. Its cells list no samples, so they cannot be chosen."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("thresholdMatrix")
        set_name_and_tooltip(self, tr("Confusion matrix"), tr("The answers that this threshold would give."))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.unsetCursor()

    def choose(self, cell: Cell | None) -> None:
        pass


class ThresholdPanel(Panel):
    """Explores other thresholds. The network's answers, in every other view and in `predict`, stay at ½."""

    watches = Change.WEIGHTS | Change.DATA | Change.RUNNING
    throttled = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._job = self.background(self._start, self._take)
        self.matrix, self.chart = ThresholdMatrix(), RocChart()
        tip = tr("A lower threshold finds more rows of the class, and raises more false alarms.")
        self.slider = Slider(tr("Threshold"), tip, 0, 1, self._move, STEPS)
        self.slider.setObjectName("thresholdSlider")
        self.slider.setSingleStep(STEPS // 100)
        self.slider.setPageStep(STEPS // 10)
        self.slider.show_value(OWN_THRESHOLD)
        self.chart.dragged.connect(self._move)
        self.rule, self.sums = label(role="strong", wrap=True), label(wrap=True)
        text = tr("This only explores. The network still answers at {share}.")
        note = label(text.format(share=percent(OWN_THRESHOLD, 0)), role="caption", wrap=True)
        for each in (self.rule, self.sums, note):
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        words = column(self.rule, self.slider, self.sums, note, STRETCH, spacing=4)
        self.setLayout(row(self.matrix, self.chart, words, spacing=16, stretch={0: 7, 1: 9, 2: 8}))

    def refresh(self, changes: Change) -> None:
        if changes & Change.OPENED:
            self._move(OWN_THRESHOLD)
        if changes & Change.DATA:
            self._take(None)
            self._job.restart()
        elif changes & (Change.WEIGHTS | Change.RUNNING):
            self._job.ask()
        if changes & Change.THEME:
            self.chart.replot()

    def _start(self) -> Job[Roc] | None:
        now = self.document.checkpoint
        if now.data is None or len(now.schema.classes) != 2 or not len(now.data.dataset):
            return None
        return roc_job(now.network, now.data, now.data.held_out_part)

    def _take(self, roc: Roc | None) -> None:
        self.chart.roc = roc
        self._show()

    def _move(self, threshold: float) -> None:
        self.chart.threshold = threshold
        self.document.view.note_tried(threshold=threshold)
        self.slider.show_value(threshold)
        self._show()

    def _show(self) -> None:
        roc, threshold, data = self.chart.roc, self.chart.threshold, self.document.checkpoint.data
        if roc is None:
            waiting = tr("Checking the samples…") if data and len(data.dataset) else ""
            self.matrix.review, self.matrix.empty_text, self.chart.empty_text = None, waiting, ""
            self.rule.clear()
            self.sums.clear()
        else:
            counts, no_rows, none = roc.confusion(threshold), np.empty(0, np.intp), np.empty(0)
            self.matrix.review = Review(roc.data, roc.part, no_rows, none, none, none, counts)
            self.chart.empty_text = tr("The ROC curve needs rows of both classes.")
            name = roc.data.shown_schema.classes[roc.positive]
            text = tr("Say “{name}” when more than {share} sure")
            self.rule.setText(text.format(name=name[:40], share=percent(threshold)))
            self.sums.setText(_sums(roc, threshold))
        self.matrix.update()
        self.chart.replot()


def _sums(roc: Roc, threshold: float) -> str:
    """Recall, precision and the false alarms, as fractions of the matrix's counts."""
    hits, alarms = map(int, roc.said_positive(threshold))
    fractions = (
        (tr("Recall"), hits, len(roc.positives)),
        (tr("Precision"), hits, hits + alarms),
        (tr("False alarms"), alarms, len(roc.negatives)),
    )
    return "\n".join(
        f"{name}: {whole(count)} / {whole(total)}" + (f" = {percent(count / total)}" if total else "")
        for name, count, total in fractions
    )
