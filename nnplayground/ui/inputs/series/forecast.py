"""The Forecast tab."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.explain.evaluation.forecasts import Forecasts, forecasts
from nnplayground.ui.inputs.series.chart import ForecastChart
from nnplayground.ui.inputs.series.window import FutureProbe, probe_at, window_of
from nnplayground.ui.widgets.controls import holding, label, row
from nnplayground.ui.widgets.number_field import NumberField
from nnplayground.ui.widgets.panel import Panel

MOST_STEPS = 1000


class ForecastPanel(Panel):
    watches = Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.PROBE | Change.RUNNING

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.chart = ForecastChart()
        self.chart.moved.connect(self._move)
        tip = tr("How far the network runs on into the future.")
        self.steps = NumberField(tr("Steps ahead"), tip, self._set_steps, whole=True)
        self.steps.setObjectName("stepsAhead")
        self._chosen_steps: int | None = None
        self._job = self.background(self._work, self._show)
        self._corner = holding(row(label(tr("Steps ahead"), "caption"), self.steps, spacing=4))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.chart, 0, 0)
        grid.addWidget(self._corner, 0, 0, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight)

    def refresh(self, changes: Change) -> None:
        if changes & Change.THEME:
            self.chart.corner = self._corner.sizeHint()
            self.chart.replot()
        if changes & Change.OPENED:
            self._chosen_steps = None
        if changes & (Change.DATA | Change.OPENED):
            self.chart.present(None)
            self._job.restart()
        elif changes & (Change.WEIGHTS | Change.ARCHITECTURE | Change.RUNNING):
            self._job.ask()
        now, view = self.document.checkpoint, self.document.view
        if now.data is not None and now.schema.input.series and view.probe and view.trace is not None:
            self.chart.window_shown = window = window_of(now.data.dataset, view.probe)
            step = np.nan_to_num(now.encoder.decode(view.trace.outputs))[0, 0]
            self.chart.answer = float(window.values[-1] + step)
            self.chart.update()

    def _work(self) -> Job[Forecasts] | None:
        now = self.document.checkpoint
        if now.data is None or (series := now.schema.input.series) is None:
            return None
        steps = self._chosen_steps or min(series.window, MOST_STEPS)
        self.steps.show_value(steps)
        return forecasts(now, steps)

    def _show(self, result: Forecasts) -> None:
        self.chart.present(result)
        view = self.document.view
        if isinstance(view.probe, FutureProbe):  # it holds forecasts, which have just changed
            self._move(view.probe.window.place, view.dragging)

    def _move(self, place: int, dragging: bool) -> None:
        view, shown, data = self.document.view, self.chart.forecasts, self.document.checkpoint.data
        if shown is not None and data is not None and shown.data.dataset is data.dataset:
            view.set_probe(probe_at(view, data.dataset, place, shown.future), dragging=dragging)

    def _set_steps(self, steps: float) -> None:
        if not 1 <= steps <= MOST_STEPS:
            message = tr("The number of steps must lie between 1 and {limit:,}.")
            raise PlaygroundError(message.format(limit=MOST_STEPS))
        self._chosen_steps = int(steps)
        self._job.restart()
