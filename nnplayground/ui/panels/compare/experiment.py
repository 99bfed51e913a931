"""What the experiments share: a button, progress, and results that can go out of date."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.worker import Ticket
from nnplayground.engine.trainer import DivergedError
from nnplayground.explain.diagnosis.divergence import divergence_message
from nnplayground.explain.evaluation.comparison import same_problem, same_recipe
from nnplayground.project.experiments import Spread
from nnplayground.project.recipes import within_samples
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.charts.metrics import metric_text
from nnplayground.ui.charts.plot import Plot
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.controls import button, column, label, row
from nnplayground.ui.widgets.number_field import NumberField
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.readout import Readout

SAMPLES_PER_RUN = 200_000  # on large data fewer epochs are suggested, so that a run takes seconds
MOST_EPOCHS = 1_000_000
FIELD_WIDTH, PROGRESS_WIDTH = 60, 96


class CountField(NumberField):
    def __init__(self, name: str, tip: str, count: int, low: int, high: int) -> None:
        super().__init__(name, tip, self._take, whole=True)
        self._range = low, high
        self.set_count(count)

    def set_count(self, count: int) -> None:
        self.count = count
        self.show_value(count)

    def read(self) -> int:
        """What stands in the field, even if Enter was not pressed."""
        self.editingFinished.emit()
        if self.property("invalid"):
            raise self._refusal()
        return self.count

    def _take(self, value: float) -> None:
        if not self._range[0] <= value <= self._range[1]:
            raise self._refusal()
        self.set_count(int(value))

    def _refusal(self) -> PlaygroundError:
        text = tr("{field} must be a whole number from {low:,} to {high:,}.")
        return PlaygroundError(
            text.format(field=self.accessibleName(), low=self._range[0], high=self._range[1])
        )


class ResultChart(Plot):
    def __init__(self, name: str, object_name: str, tip: str) -> None:
        super().__init__(name, object_name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.title, self.metric_name = "", "accuracy"
        self.marked: int | None = None

    def clear(self) -> None:
        """Show `empty_text` instead of results."""
        raise NotImplementedError


Chart = TypeVar("Chart", bound=ResultChart)


class ExperimentPage(Panel, Generic[Chart]):
    """The base of the experiments' pages.

    Subclasses write `begin` and `show_results`. Their runs start afresh and leave the user's alone.
    """

    watches = Change.DATA | Change.ARCHITECTURE | Change.SETTINGS | Change.PROJECT

    def __init__(
        self, document: Document, name: str, chart: Chart, fields: list[QWidget], *beside_verdict: QWidget
    ) -> None:
        super().__init__(document)
        self.chart = chart
        self.recipes: list[Checkpoint] = []  # those that the results hold for, the tried one first
        self._ticket: Ticket | None = None
        self._suggested = self.epochs_asked = 0
        self.epochs = CountField(tr("Epochs"), tr("How long each run is trained."), 1, 1, MOST_EPOCHS)
        self.start = button(
            tr("Start"),
            tr("Train fresh networks in the background. Yours is left as it is."),
            self._toggle,
            True,
        )
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.progress.setAccessibleName(tr("Progress"))
        self.verdict = Readout("")
        for control, role in ((self.epochs, "Epochs"), (self.start, "Start"), (self.verdict, "Verdict")):
            control.setObjectName(name + role)
        # The panel's top row has room for two fields. Of three, the last two stand in the foot.
        self._all_fields = [*fields, self.epochs]
        self.fields, others = self._all_fields[:1], self._all_fields[1:]
        if len(others) == 1:
            self.fields, others = self._all_fields, []
        named = [each for field in others for each in (label(field.accessibleName(), "muted"), field)]
        foot = row(self.verdict, self.progress, *beside_verdict, *named, stretch={0: 1})
        self.setLayout(column(chart, foot, spacing=2))
        document.changed.connect(self._drop_if_foreign)  # also while hidden, so that no time is wasted

    def begin(self, start: Checkpoint) -> tuple[Job[Any], Callable[[Any], object]]:
        """The job, and what takes its result."""
        raise NotImplementedError

    def show_results(self) -> str:
        """Fill the chart from what is known so far, and sum it up."""
        raise NotImplementedError

    @property
    def is_running(self) -> bool:
        return self._ticket is not None and self._ticket.active

    @property
    def is_current(self) -> bool:
        return any(same_recipe(each, self.document.checkpoint) for each in self.recipes)

    def samples_per_run(self) -> int:
        return SAMPLES_PER_RUN

    def spread_text(self, spread: Spread) -> str:
        return " ± ".join(
            metric_text(self.chart.metric_name, each) for each in (spread.mean, spread.deviation)
        )

    def refresh(self, changes: Change) -> None:
        self.progress.setFixedWidth(px(PROGRESS_WIDTH))
        for field in self._all_fields:
            if isinstance(field, CountField):
                field.setFixedWidth(px(FIELD_WIDTH if field is self.epochs else 0.65 * FIELD_WIDTH))
        suggested = within_samples(self.document.checkpoint, self.samples_per_run()).settings.epochs
        if suggested != self._suggested:
            self._suggested = suggested
            self.epochs.set_count(min(max(suggested, 1), MOST_EPOCHS))
        self.show_state()

    def show_state(self) -> None:
        self.start.setText(tr("Cancel") if self.is_running else tr("Start"))
        self.start.setAccessibleName(self.start.text())
        self.progress.setVisible(self.is_running)
        self.chart.clear()
        text = self.show_results() if self.recipes else ""
        if self.recipes and not self.is_current:
            title = tr("{title} (for an earlier network, data or settings)")
            self.chart.title = title.format(title=self.chart.title)
            text = tr("Out of date. {result}").format(result=text)
        self.verdict.setText(text)
        self.chart.replot()

    def _toggle(self) -> None:
        now = self.document.checkpoint
        if self._ticket is not None and self.is_running:
            self._ticket.cancel()
        else:
            try:
                metric = now.require_data().lead_metric
                epochs = self.epochs.read()
                job, take = self.begin(replace(now, settings=replace(now.settings, epochs=epochs)))
            except PlaygroundError as error:
                self.document.refuse(error)
                return
            self.recipes, self.chart.metric_name, self.epochs_asked = [now], metric, epochs
            self.progress.setValue(0)
            self._ticket = self.document.submit(
                job, lambda r: self._end(take, r), self._progressed, self._fail
            )
        self.show_state()

    def _progressed(self, share: float) -> None:
        self.progress.setValue(round(share * self.progress.maximum()))

    def _end(self, take: Callable[[Any], object], result: object) -> None:
        take(result)
        self.show_state()

    def _fail(self, error: Exception) -> None:
        if isinstance(error, DivergedError):
            error = PlaygroundError(divergence_message(error, self.recipes[0]))
        self.recipes = []
        self.show_state()
        self.document.refuse(error)

    def _drop_if_foreign(self, changes: Change) -> None:
        if not self.recipes or not changes & Change.DATA:
            return
        if changes & Change.OPENED or not same_problem(self.recipes[0], self.document.checkpoint):
            if self._ticket is not None:
                self._ticket.cancel()
            self.recipes = []
            self.show_state()
