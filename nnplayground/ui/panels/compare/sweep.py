"""A sweep: the validation score for several values of one setting."""

from collections.abc import Callable
from typing import Any

from nnplayground.base.i18n import ngettext, tr
from nnplayground.base.jobs import Job
from nnplayground.data.splitting import Part
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.editing import edits
from nnplayground.explain.evaluation.comparison import best_value
from nnplayground.explain.notation.numbers import show
from nnplayground.project.experiments import SWEEPS, Spread, Sweep, sweep, sweep_rows
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.charts.metrics import part_metric_title
from nnplayground.ui.panels.compare.experiment import CountField, ExperimentPage
from nnplayground.ui.panels.compare.spread import SpreadChart
from nnplayground.ui.widgets.controls import Choice, button

MOST_SEEDS = 20


class SweepPage(ExperimentPage[SpreadChart]):
    def __init__(self, document: Document) -> None:
        empty = tr(
            "Which value suits this problem? A sweep trains fresh networks for each and scores them on "
            "validation rows, so that the test set has no say."
        )
        tip = tr(
            "Small dots are single runs; bands reach one standard deviation from the mean. Click a value."
        )
        chart = SpreadChart(tr("Sweep"), "sweepChart", empty, tip)
        setting = Choice(tr("Vary"), tr("The one thing that differs between the runs."), {}, lambda _: None)
        seeds = CountField(
            tr("Seeds"),
            tr("Runs per value, from different starting weights, to show luck."),
            3,
            1,
            MOST_SEEDS,
        )
        adopt = button(tr("Use it"), tr("Give your network the marked value."), lambda: self._adopt())
        super().__init__(document, "sweep", chart, [setting, seeds], adopt)
        self.setting, self.seeds, self.adopt = setting, seeds, adopt
        for control, name in ((setting, "sweepSetting"), (seeds, "sweepSeeds"), (adopt, "sweepUse")):
            control.setObjectName(name)
        setting.setSizeAdjustPolicy(setting.SizeAdjustPolicy.AdjustToContents)
        self.results: dict[Any, Spread] = {}
        self._arriving: dict[Any, Spread] = {}  # the worker writes here
        self._sweep = next(iter(SWEEPS.values()))
        self._part: Part = "validation"
        self._picked: Any = None
        chart.chosen.connect(self._pick)

    def refresh(self, changes: Change) -> None:
        if changes & (Change.ARCHITECTURE | Change.OPENED):
            now, chosen = self.document.checkpoint, self.setting.currentData()
            options = {name: tr(each.title) for name, each in SWEEPS.items() if each.applies_to(now)}
            self.setting.set_options(options)
            self.setting.show_value(chosen if chosen in options else next(iter(options)))
        super().refresh(changes)

    def begin(self, start: Checkpoint) -> tuple[Job[Any], Callable[[Any], object]]:
        seeds = self.seeds.read()
        self._sweep = SWEEPS[self.setting.currentData()].for_network(start)
        data, self._part = sweep_rows(start.require_data())
        self.chart.baseline = data.lead_baseline(self._part, start.require_data().lead_metric)
        self._arriving, self._picked = {}, None
        job = sweep(start, self._sweep.name, seeds, self._sweep.values, self._arriving.__setitem__)
        return job, lambda results: None

    def show_state(self) -> None:
        self.results = self._arriving.copy() if self.recipes else {}
        super().show_state()
        self.adopt.setVisible(self._marked is not None)

    def show_results(self) -> str:
        chart, values, marked = self.chart, self._sweep.values, self._marked
        title = ngettext(
            "{metric} after {count:,} epoch", "{metric} after {count:,} epochs", self.epochs_asked
        )
        chart.title = title.format(
            metric=part_metric_title(self._part, chart.metric_name), count=self.epochs_asked
        )
        chart.x_name, chart.names = tr(self._sweep.title), list(map(_value_text, values))
        chart.spreads, chart.joined = list(self.results.values()), not isinstance(values[0], str)
        chart.marked = None if marked is None else values.index(marked)
        if marked is None:
            return tr("Training…") if self.is_running else tr("No run gave a score.")
        spread = self.results[marked]
        text = (
            tr("{setting} {value}: {score}") if spread.scores else tr("{setting} {value}: every run diverged")
        )
        text = text.format(setting=chart.x_name, value=_value_text(marked), score=self.spread_text(spread))
        if marked != best_value(self.results, chart.metric_name):
            return text
        return (
            tr("Best: {result}") if len(self.results) == len(values) else tr("Best so far: {result}")
        ).format(result=text)

    @property
    def _marked(self) -> Any:
        return (
            self._picked if self._picked in self.results else best_value(self.results, self.chart.metric_name)
        )

    def _progressed(self, share: float) -> None:
        super()._progressed(share)
        if len(self._arriving) > len(self.results):
            self.show_state()

    def _pick(self, index: int) -> None:
        if 0 <= index < len(self.results):
            self._picked = self._sweep.values[index]
            self.show_state()

    def _adopt(self) -> None:
        document, was_current, value = self.document, self.is_current, self._marked
        label = tr("Use the sweep's value ({setting} {value})").format(
            setting=tr(self._sweep.title), value=_value_text(value)
        )
        adjusted = False

        def adopt(now: Checkpoint) -> Checkpoint:
            nonlocal adjusted
            adopted = _with_swept_value(now, self._sweep, value)
            adjusted = adopted.unadjusted is not None
            return adopted

        if document.edit(label, adopt):
            if was_current:  # only the swept setting has changed, so the sweep still holds
                self.recipes.append(document.checkpoint)
                self.show_state()
            if not adjusted:  # or this would hide the notice that says so
                document.notify(tr("The sweep's runs began from fresh weights."), tr("Reset"), document.reset)


def _with_swept_value(now: Checkpoint, swept: Sweep, value: object) -> Checkpoint:
    """The checkpoint with that swept value. Like any other edit, this keeps what was learned."""
    tried = swept.apply(now, value)
    if tried.settings != now.settings:
        return tried
    architecture = tried.network.architecture
    return now if architecture == now.network.architecture else edits.with_architecture(now, architecture)


def _value_text(value: object) -> str:
    return show(value) if isinstance(value, float) else str(value)
