"""How much was luck: the same network from many seeds, any of which can be taken."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from nnplayground.base.i18n import N_, ngettext, tr
from nnplayground.base.jobs import Job
from nnplayground.document.document import Document
from nnplayground.explain.evaluation.comparison import same_recipe
from nnplayground.explain.evaluation.luck import SEEDS, Luck, SeedRun, luck_job
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.charts.metrics import metric_text, part_metric_title, score_text, with_units
from nnplayground.ui.panels.compare.experiment import ExperimentPage
from nnplayground.ui.panels.compare.luck_chart import LuckChart

SMALL_NETWORK = 2000  # parameters; such runs train many at once, so each can afford to be longer
SMALL_NETWORK_SAMPLES = 1_000_000
FATES = {
    "going": N_("Seed {seed} has not finished"),
    "fine": N_("Seed {seed}"),
    "slow": N_("Seed {seed} is still catching up"),
    "stuck": N_("Seed {seed} got stuck"),
    "diverged": N_("Seed {seed} diverged"),
}


class LuckPage(ExperimentPage[LuckChart]):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "luck", LuckChart(), [])
        self._arriving: list[Luck | None] = [None]  # the worker writes here
        self.verdict.setToolTip(
            tr(
                "A run is stuck if it ends well above the best run's training loss and has stopped catching "
                "up. The test rows have no say, so the test score of the run that you take stays honest."
            )
        )
        self.chart.pointed.connect(self.show_state)
        self.chart.chosen.connect(self._take)

    def samples_per_run(self) -> int:
        is_small = self.document.network.architecture.size <= SMALL_NETWORK
        return SMALL_NETWORK_SAMPLES if is_small else super().samples_per_run()

    def begin(self, start: Checkpoint) -> tuple[Job[Any], Callable[[Any], object]]:
        arriving = self._arriving = [None]  # a list of its own, which a cancelled job cannot write to
        self.chart.marked = None

        def report(luck: Luck) -> None:
            arriving[0] = luck

        def end(luck: Luck) -> None:
            report(luck)
            self.document.view.note_tried(stuck_runs=luck.count("stuck"))

        return luck_job(start, report), end

    @property
    def is_current(self) -> bool:
        now = self.document.checkpoint
        return any(same_recipe(_with_seed(now, each.settings.seed), each) for each in self.recipes)

    def show_results(self) -> str:
        chart, now = self.chart, self.document.checkpoint
        luck = chart.luck = self._arriving[0]
        chart.title = with_units(part_metric_title("train", "loss"), now.encoder.scales_targets)
        if luck is None:
            return tr("Training…") if self.is_running else ""
        chart.epochs = self.epochs_asked
        chart.own_seed = now.settings.seed if self.is_current else None
        return self._summary(luck) if chart.marked_run is None else self._about(chart.marked_run)

    def _summary(self, luck: Luck) -> str:
        metric, ended = self.chart.metric_name, luck.ended
        stuck, slow, diverged = (luck.count(fate) for fate in ("stuck", "slow", "diverged"))
        if not ended:
            facts = [tr("Training…") if self.is_running else tr("Cancelled before any run had finished")]
        elif not luck.any_learned and ended == SEEDS > diverged:
            facts = [tr("No run did much better than guessing, so luck is not the trouble")]
        else:
            text = ngettext("{stuck} of {runs} got stuck", "{stuck} of {runs} got stuck", stuck)
            text = text if stuck else ngettext("{runs} run, not stuck", "None of {runs} got stuck", ended)
            facts = [text.format(stuck=stuck, runs=ended)] * (ended > diverged)
            if slow:
                text = ngettext("{count} is still catching up", "{count} are still catching up", slow)
                facts.append(text.format(count=slow))
        if diverged:
            facts.append(ngettext("{count} diverged", "{count} diverged", diverged).format(count=diverged))
        counted = [run for run in luck.runs if run.scores and (run.fate != "going" or not ended)]
        if scores := [getattr(run.scores["train"], metric) for run in counted]:
            low, high = metric_text(metric, min(scores)), metric_text(metric, max(scores))
            text = tr("{metric} {low} to {high}") if low != high else tr("{metric} {low} in every run")
            facts.append(text.format(metric=part_metric_title("train", metric), low=low, high=high))
        return " · ".join(facts)

    def _about(self, run: SeedRun) -> str:
        scores = [score_text(part, self.chart.metric_name, score) for part, score in run.scores.items()]
        hint = [tr("Click to take it")] * self.is_current
        return " · ".join([tr(FATES[run.fate]).format(seed=run.seed), *scores, *hint])

    def _progressed(self, share: float) -> None:
        super()._progressed(share)
        if self._arriving[0] is not self.chart.luck:
            self.show_state()

    def _take(self, run: SeedRun) -> None:
        document = self.document
        if not self.is_current:  # taking it would quietly undo that change
            document.notify(tr("These runs are from before your last change. Start them again to take one."))
            return
        document.train(False)
        if document.edit(
            tr("Take seed {seed}").format(seed=run.seed),
            lambda now: replace(run.checkpoint, settings=_with_seed(now, run.seed).settings),
        ):
            document.view.note_tried(took_seed=True)
            text = tr("Your network is now the run from seed {seed}.")
            document.notify(text.format(seed=run.seed), tr("Undo"), document.undo)
            self.show_state()


def _with_seed(now: Checkpoint, seed: int) -> Checkpoint:
    return replace(now, settings=replace(now.settings, seed=seed))
