"""The probe as a row to edit, and the answer to it: for tables, and for networks without data."""

import random
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from nnplayground.data.dataset import Feature, Floats
from nnplayground.data.encoding import LARGEST
from nnplayground.data.prepared import PreparedData
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.engine.inference import classes_of
from nnplayground.errors import PlaygroundError
from nnplayground.explain.extrapolation import Ranges
from nnplayground.explain.numbers import show
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.charts.metrics import part_name
from nnplayground.ui.panel import Panel
from nnplayground.ui.panels.row.table import RowTable
from nnplayground.ui.panels.row.verdict import Verdict
from nnplayground.ui.widgets.bars import Bars
from nnplayground.ui.widgets.controls import STRETCH, IconButton, column, explain, label, row
from nnplayground.ui.widgets.readout import Readout

BAR_HEIGHT, MOST_BAR_LINES = 18, 4


class RowPanel(Panel):
    watches = Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.PROBE

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._stored = 0  # the stored row shown last, from which Previous and Next go on
        self._ranges: Ranges | None = None
        self._source = Readout("muted")
        self._source.setObjectName("rowSource")
        self._browser = QWidget()
        self._browser.setLayout(
            row(
                IconButton(
                    "chevron-left", tr("Previous row"), tr("Try the stored row before."), lambda: self._go(-1)
                ),
                IconButton(
                    "chevron-right", tr("Next row"), tr("Try the next stored row."), lambda: self._go(1)
                ),
                IconButton("dice-5-outline", tr("Random row"), tr("Try any stored row."), self._go),
                spacing=0,
            )
        )
        self.inputs = RowTable(tr("Inputs"), tr("Change a value, and every view follows."), self._type)
        self.inputs.setObjectName("probeRow")
        self.outputs = RowTable(tr("Outputs"), tr("What the network gives for these inputs."))
        self.outputs.setObjectName("probeOutputs")
        self._outputs_title = label(tr("Outputs"), "muted")
        self.verdict, self.bars = Verdict(), Bars()
        self.bars.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)  # here they only show
        self.bars.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        explain(self.bars, tr("Outputs"), tr("The network's output for each class."))
        heading = row(self._source, self._browser, stretch={0: 1})
        parts = heading, self.inputs, self._outputs_title, self.outputs, self.verdict, self.bars
        layout = column(*parts, STRETCH, spacing=4)
        layout.setStretchFactor(self.inputs, 1000)
        layout.setStretchFactor(self.outputs, 500)
        self.setLayout(layout)

    def refresh(self, changes: Change) -> None:
        now, view = self.document.checkpoint, self.document.view
        renewed = changes & (Change.DATA | Change.ARCHITECTURE | Change.THEME | Change.OPENED)
        if renewed:
            self._arrange()
        if view.probe is None or view.trace is None:
            return
        if renewed or changes & Change.PROBE:
            self.inputs.lines.show_row(view.probe.row, self._doubts(view.probe))
            self._source.setText(self._describe(view.probe))
        if now.data is None:
            self.outputs.lines.show_row(view.trace.outputs[0])
        else:
            self._show_answer(now.data, view.probe, view.trace.outputs)

    def _arrange(self) -> None:
        now = self.document.checkpoint
        schema, has_data = now.encoder.schema, now.data is not None
        self._ranges = None if now.data is None else Ranges(now.data.dataset)
        self.inputs.show_features(schema.features, may_be_missing=has_data)
        self.outputs.show_features(() if has_data else tuple(map(Feature, now.output_names)))
        self.outputs.setVisible(not has_data)
        self._outputs_title.setVisible(not has_data)
        self._browser.setVisible(has_data)
        self.verdict.setVisible(has_data)
        self.bars.setVisible(bool(schema.classes))
        self.bars.names = schema.classes
        self.bars.values = None
        self.bars.setFixedHeight(theme.px(BAR_HEIGHT) * min(-(-len(schema.classes) // 2), MOST_BAR_LINES))

    def _doubts(self, probe: Probe) -> dict[int, str]:
        """Column → why its value is far-fetched."""
        if self._ranges is None or probe.stored_row is not None:
            return {}
        low, high = self._ranges.ends
        text = tr(
            "The data runs only from {low} to {high}. The network has learned nothing about such a value."
        )
        far = self._ranges.far_columns(probe.row).tolist()
        return {column: text.format(low=show(low[column], 5), high=show(high[column], 5)) for column in far}

    def _describe(self, probe: Probe) -> str:
        data = self.document.checkpoint.data
        if data is None:
            return tr("Inputs")
        if probe.stored_row is None:
            return tr("Your own row")
        self._stored = probe.stored_row
        part = next((part_name(name) for name, rows in data.rows.items() if probe.stored_row in rows), "")
        text = tr("Row {number:,} of {total:,}").format(number=probe.stored_row + 1, total=len(data.dataset))
        return f"{text} · {part}" if part else text

    def _show_answer(self, data: PreparedData, probe: Probe, outputs: Floats) -> None:
        values, classes = data.encoder.decode(outputs.astype(float))[0], data.schema.classes
        doubted = bool(self.inputs.lines.doubts)
        if not classes:
            remark = (
                "" if probe.answer is None else tr("really {answer}").format(answer=show(probe.answer, 5))
            )
            self.verdict.present(data.schema.target, show(values[0], 5), remark, None, doubted)
            return
        guess, truth = int(classes_of(outputs)[0]), None if probe.answer is None else int(probe.answer)
        remark = (
            ""
            if truth is None
            else tr("right")
            if guess == truth
            else tr("really {answer}").format(answer=classes[truth])
        )
        self.verdict.present(
            data.schema.target, classes[guess], remark, None if truth is None else guess == truth, doubted
        )
        self.bars.values, self.bars.truth = np.nan_to_num(values), truth
        self.bars.are_shares = bool(values.min() >= 0 and abs(values.sum() - 1) < 1e-3)
        self.bars.update()

    def _go(self, step: int | None = None) -> None:
        data, view = self.document.checkpoint.data, self.document.view
        if data is not None and (count := len(data.dataset)):
            view.set_probe(
                view.stored_probe(random.randrange(count) if step is None else (self._stored + step) % count)
            )

    def _type(self, changed_row: Callable[[], Floats]) -> None:
        try:
            values = changed_row()
            if self.document.checkpoint.data is None and np.abs(values).max() > LARGEST:
                raise PlaygroundError(
                    tr("An input must lie between −{most} and {most}.").format(most=show(LARGEST))
                )
        except PlaygroundError as error:
            self.document.refuse(error)
        else:
            self.document.view.set_probe(Probe(values))
