"""The current input as a row to edit, and the answer to it: for tables, and for networks without data."""

import random
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from nnplayground.data.dataset import Floats
from nnplayground.data.encoding import LARGEST
from nnplayground.data.specs import Feature
from nnplayground.data.typed import can_be_typed
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.engine.inference import classes_of
from nnplayground.errors import PlaygroundError
from nnplayground.explain.extrapolation import Ranges
from nnplayground.explain.numbers import show
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.charts.bars import Bars
from nnplayground.ui.charts.metrics import part_name
from nnplayground.ui.panel import Panel
from nnplayground.ui.panels.row.table import RowTable
from nnplayground.ui.panels.row.verdict import MOST_READINGS, TargetAnswer, Verdict
from nnplayground.ui.widgets.controls import STRETCH, IconButton, column, explain, holding, row
from nnplayground.ui.widgets.readout import Readout
from nnplayground.ui.widgets.table_editor import edit_table
from nnplayground.ui.widgets.zoom import zoom_for, zoom_labels

BAR_HEIGHT, MOST_BAR_LINES, BARS_WIDTH = 22, 10, 270
CORNER = 20  # below the enlarge button
DIGITS = 6


class RowPanel(Panel):
    watches = Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.PROBE

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._stored = 0  # the stored row shown last, from which Previous and Next go on
        self._ranges: Ranges | None = None
        self._source = Readout("muted")
        self._source.setObjectName("rowSource")
        self._browser = QWidget()
        self._browser.setStyleSheet("QToolButton { padding: 3px 0; }")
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
        self._edit = IconButton("table-edit", "", "", lambda: edit_table(self, document), named=True)
        self._edit.setObjectName("editTable")
        self.verdict, self.bars = Verdict(), Bars()
        self.bars.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)  # here they only show
        self.bars.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        explain(self.bars, tr("Outputs"), tr("The network's output for each class."))
        heading = row(self._source, self._browser, stretch={0: 1})
        self.setLayout(
            column(heading, self.inputs, row(self._edit, STRETCH), STRETCH, spacing=4, stretch={1: 1000})
        )
        self._listed = holding(column(self.outputs, STRETCH, stretch={0: 1000}))
        self._listed.setContentsMargins(0, theme.px(CORNER), 0, 0)
        self._shares = holding(row(STRETCH, self.bars, STRETCH, spacing=0, stretch={1: 1000}))
        self.companion = holding(column(self.verdict, self._listed, self._shares, stretch={0: 1, 1: 1, 2: 2}))
        self._zoom = 1.0

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (zoom := zoom_for(self, 260, 300)) != self._zoom:
            self._zoom = zoom
            self.refresh(Change.THEME)

    def refresh(self, changes: Change) -> None:
        view = self.document.view
        renewed = changes & (Change.DATA | Change.ARCHITECTURE | Change.THEME | Change.OPENED)
        if renewed:
            self._arrange()
        if view.probe is None or view.trace is None:
            return
        if renewed or changes & Change.PROBE:
            self.inputs.lines.show_row(view.probe.row, self._doubts(view.probe))
            self._source.setText(self._describe(view.probe))
        self._show_answer(view.probe, view.trace.outputs)

    def _arrange(self) -> None:
        now = self.document.checkpoint
        schema, has_data = now.shown_schema, now.data is not None
        self._ranges = None if now.data is None else Ranges(now.data.dataset)
        listed = not schema.classes and now.network.output_count > MOST_READINGS
        self.inputs.show_features(schema.features, has_data, self._zoom)
        self.outputs.show_features(tuple(map(Feature, now.output_names)) * listed, zoom=self._zoom)
        self._listed.setVisible(listed)
        self.verdict.setVisible(not listed)
        self.verdict.zoom = self.bars.zoom = self._zoom
        self.verdict.setMinimumHeight(theme.px(84 * self._zoom**2) if schema.classes else 0)
        zoom_labels(self, self._zoom)
        self._browser.setFixedWidth(theme.px(72))
        self._browser.setVisible(now.data is not None and len(now.data.dataset) > 1)
        self._edit.setVisible(now.data is None or can_be_typed(now.data.dataset))
        self._edit.setText(tr("Edit the table…") if has_data else tr("Type a table…"))
        explain(self._edit, self._edit.text(), tr("Type or paste rows of inputs and targets to train on."))
        self._shares.setVisible(bool(schema.classes))
        self.bars.names, self.bars.values = schema.classes, None
        lines = min(len(schema.classes), MOST_BAR_LINES)
        self.bars.setMaximumSize(theme.px(BARS_WIDTH * self._zoom), theme.px(BAR_HEIGHT * self._zoom) * lines)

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
        text = tr("Row {number:,}").format(number=probe.stored_row + 1)
        return f"{text} · {part}" if part else text

    def _show_answer(self, probe: Probe, outputs: Floats) -> None:
        now, doubted, really = self.document.checkpoint, bool(self.inputs.lines.doubts), tr("really {answer}")
        values = outputs[0] if now.data is None else now.encoder.decode(outputs.astype(float))[0]
        schema = now.shown_schema
        if not schema.classes:
            truths = () if probe.answers is None else probe.answers
            remarks = [really.format(answer=show(each, DIGITS)) for each in truths] or [""] * len(values)
            if len(values) > MOST_READINGS:
                self.outputs.lines.show_row(values, remarks=remarks)
            else:
                answers = (show(each, DIGITS) for each in values)
                self.verdict.present(list(map(TargetAnswer, now.output_names, answers, remarks)), doubted)
            return
        guess, truth = int(classes_of(outputs)[0]), None if probe.answer is None else int(probe.answer)
        reading = TargetAnswer(schema.target, schema.classes[guess])
        if truth is not None:
            remark = tr("right") if guess == truth else really.format(answer=schema.classes[truth])
            reading = reading._replace(remark=remark, right=guess == truth)
        self.verdict.present([reading], doubted)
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
