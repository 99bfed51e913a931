"""Three things to try on the first screen, ticked off as they are done."""

from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.i18n import tr
from nnplayground.ui.panel import Panel
from nnplayground.ui.widgets.controls import Form, label, restyle

STEPS = (
    "Draw a digit on the right.",
    "Drag a neuron or a layer into the diagram.",
    "Press Train, and draw again.",
)


class FirstStepsPanel(Panel):
    watches = Change.PROBE | Change.ARCHITECTURE | Change.RUNNING

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.marks = [label(str(number), "strong") for number in range(1, len(STEPS) + 1)]
        form = Form()
        for mark, step in zip(self.marks, STEPS, strict=True):
            form.addRow(mark, label(tr(step), "muted", wrap=True))
        self.setLayout(form)

    def refresh(self, changes: Change) -> None:
        probe = self.document.view.probe
        drawn = probe is not None and probe.stored_row is None
        built = Change.ARCHITECTURE in changes and Change.OPENED not in changes
        for mark, done in zip(self.marks, (drawn, built, self.document.running), strict=True):
            if done:
                mark.setText("✓")
                restyle(mark, "role", "success")
