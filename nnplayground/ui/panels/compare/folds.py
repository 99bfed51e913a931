"""K-fold cross-validation."""

from collections.abc import Callable
from typing import Any

from nnplayground.base.i18n import ngettext, tr
from nnplayground.base.jobs import Job
from nnplayground.document.document import Document
from nnplayground.explain.evaluation.comparison import folds_with_baseline
from nnplayground.project.experiments import CrossValidation, Spread
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.charts.metrics import metric_text, metric_title
from nnplayground.ui.panels.compare.experiment import CountField, ExperimentPage
from nnplayground.ui.panels.compare.spread import SpreadChart

MOST_FOLDS = 50


class FoldsPage(ExperimentPage[SpreadChart]):
    def __init__(self, document: Document) -> None:
        empty = tr(
            "One split can be lucky. Cross-validation deals the rows outside the test set into folds, and "
            "scores each fold with a fresh network that was trained on the others."
        )
        tip = tr("How many parts the rows are dealt into. Each needs a run of its own.")
        folds = CountField(tr("Folds"), tip, 5, 2, MOST_FOLDS)
        legend = tr("Each fold's score while it was held out; then their mean and standard deviation.")
        super().__init__(
            document, "folds", SpreadChart(tr("Cross-validation"), "foldsChart", empty, legend), [folds]
        )
        self.folds = folds
        self.result: CrossValidation | None = None
        folds.setObjectName("foldsCount")

    def begin(self, start: Checkpoint) -> tuple[Job[Any], Callable[[Any], object]]:
        job = folds_with_baseline(start, self.folds.read())
        self.result = None
        return job, self._take

    def _take(self, outcome: tuple[CrossValidation, float]) -> None:
        self.result, self.chart.baseline = outcome

    def show_results(self) -> str:
        chart, found = self.chart, self.result
        if found is None or chart.baseline is None:
            return tr("Training…") if self.is_running else ""
        result = found.balanced if chart.metric_name == "balanced_accuracy" else found
        title = ngettext(
            "{metric} on each fold after {count:,} epoch",
            "{metric} on each fold after {count:,} epochs",
            self.epochs_asked,
        )
        chart.title = title.format(metric=metric_title(chart.metric_name), count=self.epochs_asked)
        chart.names = [*(str(fold + 1) for fold in range(len(result.scores))), tr("all")]
        chart.spreads = [*(Spread((score,)) for score in result.scores), result]
        chart.x_name, chart.marked = tr("fold"), len(result.scores)
        guess = metric_text(chart.metric_name, chart.baseline)
        count = len(result.scores)
        text = ngettext(
            "{score} over {count} fold · guessing {guess}",
            "{score} over {count} folds · guessing {guess}",
            count,
        )
        text = text.format(score=self.spread_text(result), count=count, guess=guess)
        overall = metric_text(chart.metric_name, found.balanced_accuracy or 0)
        if result is not found and overall != metric_text(chart.metric_name, result.mean):
            text += " · " + tr("some folds lack a class; over all classes {score}").format(score=overall)
        return text
