"""The base of the inputs that step through the stored samples, with the answer as their companion."""

import random

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.data.specs import Feature
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.bars import Bars
from nnplayground.ui.charts.metrics import part_name
from nnplayground.ui.inputs.row.table import RowTable
from nnplayground.ui.inputs.row.verdict import MOST_READINGS, TargetAnswer, Verdict
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import STRETCH, IconButton, column, holding, row, set_name_and_tooltip
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.readout import Readout
from nnplayground.ui.widgets.zoom import zoom_for, zoom_labels

BAR_HEIGHT, MOST_BAR_LINES, BARS_WIDTH = 22, 10, 270
CORNER = 20  # below the enlarge button
DIGITS = 6


class SamplePanel(Panel):
    """A sample and its answer. Subclasses lay `heading` out over their view, and write `show_input`."""

    watches = Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.PROBE

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._stored = 0  # the stored row shown last, from which Previous and Next go on
        self._source = Readout("muted")
        self._source.setObjectName("rowSource")
        self._browser = QWidget()
        self._browser.setStyleSheet("QToolButton { padding: 3px 0; }")
        self._browser.setLayout(
            row(
                IconButton(
                    "chevron-left", tr("Previous sample"), tr("Try the sample before."), lambda: self._go(-1)
                ),
                IconButton(
                    "chevron-right", tr("Next sample"), tr("Try the next sample."), lambda: self._go(1)
                ),
                IconButton("dice-5-outline", tr("Random sample"), tr("Try any sample."), self._go),
                spacing=0,
            )
        )
        self.outputs = RowTable(tr("Outputs"), tr("What the network gives for these inputs."))
        self.outputs.setObjectName("probeOutputs")
        self.verdict, self.bars = Verdict(), Bars()
        self.bars.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)  # here they only show
        self.bars.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        set_name_and_tooltip(self.bars, tr("Outputs"), tr("The network's output for each class."))
        self.heading = row(self._source, self._browser, stretch={0: 1})
        self._listed = holding(column(self.outputs, STRETCH, stretch={0: 1000}))
        self._listed.setContentsMargins(0, theme.px(CORNER), 0, 0)
        self._shares = holding(row(STRETCH, self.bars, STRETCH, spacing=0, stretch={1: 1000}))
        self.answer_column = column(self.verdict, self._listed, self._shares, stretch={0: 1, 1: 1, 2: 2})
        self.companion = holding(self.answer_column)
        self.is_doubted = False  # the input is so far from the data that its answer means little
        self.zoom = 1.0

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (zoom := zoom_for(self, 260, 300)) != self.zoom:
            self.zoom = zoom
            self.refresh(Change.THEME)

    def refresh(self, changes: Change) -> None:
        view = self.document.view
        renewed = changes & (Change.DATA | Change.ARCHITECTURE | Change.THEME | Change.OPENED)
        if renewed:
            self.arrange()
        if view.probe is None or view.trace is None:
            return
        if renewed or changes & Change.PROBE:
            self.show_input(view.probe)
            self._name_source(view.probe)
        self.show_answer(view.probe, view.trace.outputs)

    def show_input(self, probe: Probe) -> None:
        raise NotImplementedError

    def arrange(self) -> None:
        """Suits the panel to the data, the network and the zoom."""
        now = self.document.checkpoint
        schema = now.shown_schema
        listed = not (schema.classes or schema.reconstructs) and now.network.output_count > MOST_READINGS
        self.outputs.show_features(tuple(map(Feature, now.output_names)) * listed, zoom=self.zoom)
        self._listed.setVisible(listed)
        self.verdict.setVisible(not (listed or schema.reconstructs))
        self.verdict.zoom = self.bars.zoom = self.zoom
        self.verdict.setMinimumHeight(theme.px(84 * self.zoom**2) if schema.classes else 0)
        zoom_labels(self, self.zoom)
        self._browser.setFixedWidth(theme.px(72))
        self._browser.setVisible(now.data is not None and len(now.data.dataset) > 1)
        self._shares.setVisible(bool(schema.classes))
        self.bars.names, self.bars.values = schema.classes, None
        lines = min(len(schema.classes), MOST_BAR_LINES)
        self.bars.setMaximumSize(theme.px(BARS_WIDTH * self.zoom), theme.px(BAR_HEIGHT * self.zoom) * lines)

    def _name_source(self, probe: Probe) -> None:
        self._source.setText(self._describe(probe, tr("Sample {number:,}")))
        self._source.set_short_text(self._describe(probe, tr("no. {number}")))

    def _describe(self, probe: Probe, numbered: str) -> str:
        data = self.document.checkpoint.data
        if data is None:
            return tr("Inputs")
        if probe.stored_row is None:
            return tr("Your own sample")
        self._stored = probe.stored_row
        part = next((part_name(name) for name, rows in data.rows.items() if probe.stored_row in rows), "")
        text = numbered.format(number=probe.stored_row + 1)
        return f"{text} · {part}" if part else text

    def show_answer(self, probe: Probe, outputs: Floats) -> None:
        now, target = self.document.checkpoint, tr("target: {answer}")
        doubted, guessed = self.is_doubted, now.data is not None and now.is_untrained
        values = now.encoder.decode(outputs.astype(float))[0]
        schema = now.shown_schema
        if not schema.classes:
            truths = () if probe.answers is None else probe.answers
            remarks = [target.format(answer=show(each, DIGITS)) for each in truths] or [""] * len(values)
            if len(values) > MOST_READINGS:
                self.outputs.lines.show_row(values, remarks=remarks)
            else:
                answers = (show(each, DIGITS) for each in values)
                self.verdict.present(
                    list(map(TargetAnswer, now.output_names, answers, remarks)), doubted, guessed
                )
            return
        guess, truth = schema.output.winner(outputs), None if probe.answer is None else int(probe.answer)
        caption = tr("class") if schema.input.picture else schema.target
        reading = TargetAnswer(caption, schema.classes[guess])
        if truth is not None:
            remark = tr("right") if guess == truth else target.format(answer=schema.classes[truth])
            reading = reading._replace(remark=remark, right=guess == truth)
        self.verdict.present([reading], doubted, guessed)
        self.bars.values, self.bars.truth = np.nan_to_num(values), truth
        self.bars.are_shares = bool(values.min() >= 0 and abs(values.sum() - 1) < 1e-3)
        self.bars.update()

    def _go(self, step: int | None = None) -> None:
        data, view = self.document.checkpoint.data, self.document.view
        if data is not None and (count := len(data.dataset)):
            view.set_probe(
                view.stored_probe(random.randrange(count) if step is None else (self._stored + step) % count)
            )
