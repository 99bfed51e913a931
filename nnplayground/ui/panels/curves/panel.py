"""The Curves tab: loss and accuracy as training goes on, and the way back to any kept moment."""

import math

from PySide6.QtGui import QActionGroup, QResizeEvent

from nnplayground.base.i18n import N_, tr
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import PARTS, Part
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.explain.notation.numbers import show
from nnplayground.project.run import TRAINING_SAMPLE
from nnplayground.state.checkpoint import Checkpoint, Scores
from nnplayground.ui.charts.lines import Line, curve_metric, curve_table, pin_lines
from nnplayground.ui.charts.metrics import guessing_score, metric_title, part_name
from nnplayground.ui.desktop.preferences import preferences
from nnplayground.ui.panels.curves.chart import Curves, CurvesChart
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import STRETCH, MenuButton, button, column, menu_entry, row
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.pinning import PIN_TIP, pin_present
from nnplayground.ui.widgets.readout import Readout

DEEP_FALL = 50
CHARTS = {
    "score": (N_("Accuracy"), N_("How good the answers are.")),
    "loss": (N_("Loss"), N_("The number that training makes smaller.")),
    "both": (N_("Both"), N_("Two charts, where there is room for them.")),
}


class CurvesPanel(Panel):
    watches = LIVE | Change.DATA | Change.RUNNING | Change.PROJECT
    throttled = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._baseline: float | None = None
        self._metric = ""
        self._logarithmic_from = math.inf  # the length of run, in epochs, that gets the log scale
        tip = tr(
            "How well the network does as training goes on. If it gets better on the training samples but "
            "worse on the others, it is learning by heart. The training curve is measured on at most "
            "{count:,} samples. To rewind, drag along the curves or use the arrow keys."
        )
        self.chart = CurvesChart(tip.format(count=TRAINING_SAMPLE))
        self.chart.scrubbed.connect(self._scrub)
        self.chart.stepped.connect(self._step)
        self.hint = Readout()
        self._keep = button(
            tr("Keep this moment"),
            tr("Go on from the moment on screen. Undo returns to the later run."),
            document.keep_rewound,
        )
        self._keep.setObjectName("keepMomentButton")
        self._all = button(tr("All epochs"), tr("Zoom out to the whole run."), self.chart.zoom_out)
        self._all.hide()
        self.chart.zoomed.connect(self._all.setVisible)
        foot = row(self.hint, self._all, self._keep, stretch={0: 1})

        self.more = MenuButton(
            tr("More about the curves"), tr("The loss, a log scale, and pinning this run.")
        )
        self.more.setObjectName("curvesMenu")
        menu, group = self.more.menu(), QActionGroup(self)
        self._charts = {
            key: group.addAction(menu_entry(menu, f"{key}Curves", tr(text), tr(tip), checkable=True))
            for key, (text, tip) in CHARTS.items()
        }
        group.triggered.connect(lambda: preferences().setValue("curves", self._chosen))
        menu.addSeparator()
        tip = tr("Give each tenfold fall in loss or mistakes the same height, so that late progress shows.")
        self._logarithmic = menu_entry(menu, "logScale", tr("Log scale"), tip, checkable=True)
        self._logarithmic.triggered.connect(self._choose_scale)
        tip = tr("Make your choices by the validation score, and look at the test score once, at the end.")
        self._test = menu_entry(menu, "testCurve", tr("Test curve"), tip, checkable=True)
        self._test.triggered.connect(lambda: self.refresh(Change.NONE))
        menu_entry(menu, "pin", tr("Pin this run"), tr(PIN_TIP)).triggered.connect(
            lambda: pin_present(document)
        )
        self.show_details(False)
        for action in self._charts.values():
            action.toggled.connect(self._change_charts)
        charts = column(self.chart, foot, spacing=2, stretch={0: 1})
        self.setLayout(row(charts, column(self.more, STRETCH), spacing=0, stretch={0: 1}))

    def show_details(self, on: bool) -> None:
        chosen = "both" if on else str(preferences().value("curves"))
        self._charts.get(chosen, self._charts["score"]).setChecked(True)

    def refresh(self, changes: Change) -> None:
        document = self.document
        now, tip, data = document.checkpoint, document.rewound_from, document.checkpoint.data
        if data is None:
            return
        metric = curve_metric(tip or now, document.history.pins)
        if changes & Change.DATA or metric != self._metric:
            can_guess, self._metric = len(data.rows["train"]) > 1, metric
            self._baseline = guessing_score(data, metric) if can_guess else None
            self._charts["score"].setText(metric_title(metric))
        if changes & Change.OPENED or not (tip or now).epochs:
            self.chart.zoom_out()
        if changes & Change.OPENED:  # a well trained network's curves would lie flat along the axes
            losses = curve_table(now, "train")[:, 1]
            fell_far = len(losses) and losses[0] > DEEP_FALL * losses[-1]
            self._logarithmic_from = now.epochs if fell_far else math.inf
        # After a reset, that scale would flatten the first and largest gains.
        self._logarithmic.setChecked((tip or now).epochs >= self._logarithmic_from)
        validates = data.held_out_part != data.final_part
        self._test.setVisible(validates)
        self._test.setChecked(self._test.isChecked() and not changes & Change.OPENED)
        shown = [part for part in PARTS if part != "test" or self._test.isChecked() or not validates]
        pins = pin_lines(document.history.pins, now)
        rewinds = len(self.document.snapshots()) > 1
        trained = any(each.epochs for each in (now, tip or now)) or any(line.epochs[-1] for line in pins)
        metrics = {"score": (metric,), "loss": ("loss",), "both": ("loss", metric)}
        at, last = document.scores_measured_at, now.curve.points[-1].epochs if now.curve.points else 0
        is_newest = document.scores_are_current or last < at <= now.epochs
        curves = Curves(
            metrics[self._chosen],
            _lines(now, data, shown, document.scores if is_newest else None, at),
            _lines(tip, data, shown) if tip else [],
            pins,
            (tip or now).curve.marks,
            self._baseline,
            now.epochs,
            self._logarithmic.isChecked(),
            "" if trained else _empty_text(data),
            data.encoder.scales_targets,
        )
        self.chart.present(curves, rewinds)
        self._keep.setVisible(tip is not None)
        if tip is not None:
            text = tr("Looking at epoch {shown} of {last}.")
            if 0 < now.epochs <= document.snapshots()[0].epochs:
                text = tr("Looking at epoch {shown} of {last}. Earlier moments are not kept.")
            self.hint.setText(text.format(shown=show(now.epochs), last=show(tip.epochs)))
        else:
            notes = [_scale_note(curves), tr("Drag along the curves to rewind.") if rewinds else ""]
            self.hint.setText(" ".join(filter(None, notes)))
        self.hint.setVisible(bool(self.hint.text()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.chart.zoom_out()  # a chart that appears now would not share the zoom

    @property
    def _chosen(self) -> str:
        return next(key for key, action in self._charts.items() if action.isChecked())

    def _change_charts(self, chosen: bool) -> None:
        if chosen:
            self.chart.zoom_out()
            self.refresh(Change.NONE)

    def _choose_scale(self, logarithmic: bool) -> None:
        self._logarithmic_from = 0 if logarithmic else math.inf
        self.refresh(Change.NONE)

    def _scrub(self, epochs: float) -> None:
        self.document.train(False)
        self.document.rewind(
            min(reversed(self.document.snapshots()), key=lambda snapshot: abs(snapshot.epochs - epochs))
        )

    def _step(self, by: float) -> None:
        self.document.train(False)
        moments, now = self.document.snapshots(), self.document.checkpoint
        here = moments.index(now) if now in moments else sum(each.epochs < now.epochs for each in moments)
        self.document.rewind(moments[int(min(max(here + by, 0), len(moments) - 1))])


def _lines(
    now: Checkpoint,
    data: PreparedData,
    shown: list[Part],
    present: Scores | None = None,
    at: float | None = None,
) -> list[Line]:
    parts = (part for part in shown if len(data.rows[part]))
    tables = {part: curve_table(now, part, present, at) for part in parts}
    colours = theme.colours()
    return [Line(part_name(p), colours.of_part(p), table) for p, table in tables.items() if len(table)]


def _scale_note(curves: Curves) -> str:
    """A sentence that explains a logarithmic axis, or the perplexity."""
    if curves.empty_text:
        return ""
    if not curves.logarithmic:
        meaning = tr("A perplexity of 8 is as unsure as a guess among 8 letters.")
        return meaning if "perplexity" in curves.metrics else ""
    if curves.metrics == ("accuracy",):
        return tr("The scale is stretched near 100%: each line higher means ten times fewer mistakes.")
    return tr("Log scale: each tenfold fall in loss or mistakes has the same height.")


def _empty_text(data: PreparedData) -> str:
    if not len(data.rows["train"]):
        return tr("Paint some points, then press Train.")
    return tr("Press Train, and the learning curves grow here.")
