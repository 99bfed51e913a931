"""The current input as a window on a series, and the forecast that follows from it."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QSizePolicy

from nnplayground.base.i18n import tr
from nnplayground.data.series import check_window, with_window
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.explain.evaluation.forecasts import series_of
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.painting import CENTRE
from nnplayground.ui.inputs.row.verdict import HEIGHT, TargetAnswer, Verdict
from nnplayground.ui.inputs.series.close_up import WindowChart
from nnplayground.ui.inputs.series.window import probe_at, series_in, times_at, window_of
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import STRETCH, IconButton, column, holding, label, row
from nnplayground.ui.widgets.data_gesture import DataGesture
from nnplayground.ui.widgets.number_field import NumberField
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.readout import Readout

DIGITS = 6


class WindowPanel(Panel):
    watches = Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.PROBE

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._gesture = DataGesture(document)
        tip = tr("How many of the last values the network sees. Make it at least as long as one season.")
        self.length = NumberField(tr("Window"), tip, self._set_length, whole=True)
        self.length.setObjectName("windowLength")
        earlier = IconButton("chevron-left", tr("Earlier"), tr("Move the window back."), lambda: self._go(-1))
        later = IconButton("chevron-right", tr("Later"), tr("Move the window on."), lambda: self._go(1))
        earlier.setObjectName("windowEarlier")
        later.setObjectName("windowLater")
        self.chart = WindowChart()
        heading = row(label(tr("Window"), "muted"), self.length, STRETCH, earlier, later, spacing=4)
        self.setLayout(column(heading, self.chart, spacing=4, stretch={1: 1}))

        self.verdict = Verdict()
        self.verdict.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.time, self.last, self.step = (Readout("muted", CENTRE) for _ in range(3))
        self.companion = holding(
            column(STRETCH, self.time, self.verdict, self.last, self.step, STRETCH, spacing=2)
        )

    def refresh(self, changes: Change) -> None:
        now, view = self.document.checkpoint, self.document.view
        if now.data is None or not now.schema.input.series or view.probe is None or view.trace is None:
            return
        if changes & Change.THEME:
            self.verdict.setFixedHeight(theme.px(HEIGHT))
        self.length.show_value(series_of(now).window)
        window, timeline = window_of(now.data.dataset, view.probe), series_in(now.data.dataset)[0]
        last = float(window.values[-1])
        step = float(np.nan_to_num(now.encoder.decode(view.trace.outputs)).clip(-1e290, 1e290)[0, 0])
        self.chart.window_shown, self.chart.forecast = window, last + step
        self.chart.replot()
        (time,) = timeline.texts(times_at(timeline, window.place, window.place + 1))
        remark = tr("the future")
        if window.truth is not None:
            remark = tr("target: {answer}").format(answer=show(window.truth, DIGITS))
        self.time.setText(time)
        self.verdict.present(
            [TargetAnswer(series_of(now).name, show(last + step, DIGITS), remark)], False, now.is_untrained
        )
        self.last.setText(tr("= last value {last}").format(last=show(last, DIGITS)))
        self.step.setText(tr("+ change {change}").format(change=show(step, DIGITS)))

    def _go(self, steps: int) -> None:
        data, view = self.document.checkpoint.data, self.document.view
        if data is not None and view.probe is not None:
            view.set_probe(probe_at(view, data.dataset, window_of(data.dataset, view.probe).place + steps))

    def _set_length(self, length: float) -> None:
        view, dataset = self.document.view, self.document.checkpoint.require_data().dataset
        check_window(int(length), len(series_in(dataset)[1]))  # the field shows a refusal in place
        place = 0 if view.probe is None else window_of(dataset, view.probe).place
        self._gesture.change(
            tr("Change the window"),
            lambda data: replace(data, dataset=with_window(data.dataset, int(length))),
        )
        self._gesture.finish()
        view.set_probe(probe_at(view, self.document.checkpoint.require_data().dataset, place))
