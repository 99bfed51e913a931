"""The input for sequences: a stored one or a typed one, with the stretches that speak for the answer."""

import numpy as np
from PySide6.QtGui import QGuiApplication, QHideEvent, QKeyEvent
from PySide6.QtWidgets import QSizePolicy

from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats
from nnplayground.data.specs.alphabet import listed
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.inside.sequences import FILTER_LAYER, filters_of, stretch_evidence_job
from nnplayground.ui.inputs.row.sample import SamplePanel
from nnplayground.ui.inputs.sequence.evidence import EvidenceView
from nnplayground.ui.inputs.text.line import Keys, TextLine
from nnplayground.ui.widgets.controls import column, label, set_name_and_tooltip

LEAST_WRAP = 50  # letters in a line of a wrapped sequence; shorter lines are a list
LEAST_EVIDENCE = 0.5  # in the answer's lead, or in spreads of a number to predict


class SequenceLine(TextLine):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("sequenceInput")
        set_name_and_tooltip(self, tr("Sequence"), tr("Type or paste a sequence, and every view follows."))
        self.setPlaceholderText(tr("Type a sequence"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Takes one sequence as the input, even if it is wrapped under a FASTA header. More are data."""
        pasted = QGuiApplication.clipboard().text() if event.matches(Keys.Paste) else ""
        lines = pasted.strip().splitlines()
        letters = "".join("".join(lines[lines[0].startswith(">") :]).split()) if lines else ""
        widths = set(map(len, lines[:-1])) or {LEAST_WRAP}
        is_wrapped = (len(widths) == 1 and min(widths) >= LEAST_WRAP) or lines[0].startswith(">")
        if is_wrapped and letters.replace("*", "").replace("-", "").isalpha():
            self.insert(letters)
        else:
            super().keyPressEvent(event)


class SequencePanel(SamplePanel):
    watches = SamplePanel.watches | Change.SELECTION | Change.RUNNING

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._weighing = self.background(self._weigh, self._show_evidence)
        self.line, self.view, self.note = SequenceLine(), EvidenceView(), label(role="caption", wrap=True)
        self.note.setObjectName("sequenceNote")
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.line.textEdited.connect(self._type)
        self.view.picked.connect(self._select_at)
        self.setLayout(column(self.heading, self.line, self.note, self.view, spacing=6, stretch={3: 1}))

    def refresh(self, changes: Change) -> None:
        if not self.document.checkpoint.schema.input.sequence:
            return
        super().refresh(changes)
        self.view.framed = self._stretch_of(self.document.view.selection)
        self.view.update()
        if changes != Change.SELECTION:
            self._weighing.ask(urgent=changes not in LIVE)

    def hideEvent(self, event: QHideEvent) -> None:
        self.drop_jobs()

    def show_input(self, probe: Probe) -> None:
        spec = self.document.checkpoint.schema.sequence
        self.view.text = spec.text_of(probe.row)
        typed = self.view.text if probe.text is None else probe.text
        if typed != self.line.text():
            self.line.show_text("", typed)
        if probe.text is None:
            self.view.evidence = np.zeros(0)
        notes = []
        if unknown := spec.unknown(probe.text or ""):
            text = tr("The network has never seen {letters}, and reads a blank in their place.")
            notes.append(text.format(letters=listed(unknown)))
        if len(spec.cleaned(typed)) > spec.window:
            notes.append(tr("It reads only as far as letter {count:,}.").format(count=spec.window))
        self.note.setText(" ".join(notes))
        self.note.setVisible(bool(notes))

    def _type(self, text: str) -> None:
        self.document.view.set_probe(Probe(self.document.checkpoint.schema.sequence.row(text), text=text))

    def _weigh(self) -> Job[tuple[int, Floats]] | None:
        now, probe = self.document.checkpoint, self.document.view.probe
        return stretch_evidence_job(now, probe.row) if probe and now.schema.input.sequence else None

    def _show_evidence(self, found: tuple[int, Floats]) -> None:
        now, (answer, self.view.evidence) = self.document.checkpoint, found
        schema = now.shown_schema
        self.view.least = LEAST_EVIDENCE * float(now.encoder.target_spread[0])
        if answer < len(schema.classes):
            self.view.keys = (
                tr("speaks for “{name}”").format(name=schema.classes[answer]),
                tr("speaks against it"),
            )
        else:
            self.view.keys = tr("raises “{name}”").format(name=schema.targets[0]), tr("lowers it")
        self.view.update()

    def _stretch_of(self, spot: Spot | None) -> range:
        """The letters that a filter reads at the selected position."""
        filters = filters_of(self.document.network)
        if filters is None or spot is None or spot.unit is None or spot.layer != FILTER_LAYER:
            return range(0)
        start = spot.unit // filters.target_shape.channels * filters.stride - filters.padding
        return range(start, start + filters.kernel)

    def _select_at(self, letter: int) -> None:
        """Selects the filter that responds most to the stretch around that letter."""
        filters, trace = filters_of(self.document.network), self.document.view.trace
        if filters is not None and trace is not None:
            _, length, count = filters.target_shape
            place = min(
                max((letter + filters.padding - filters.kernel // 2) // filters.stride, 0), length - 1
            )
            strongest = int(trace.a[FILTER_LAYER].reshape(length, count)[place].argmax())
            self.document.view.select(Spot(FILTER_LAYER, place * count + strongest))
