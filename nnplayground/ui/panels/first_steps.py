"""Three things to try, ticked off as they are done."""

from PySide6.QtWidgets import QSizePolicy

from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.i18n import N_, tr
from nnplayground.ui.panel import Panel
from nnplayground.ui.widgets.controls import STRETCH, label, restyle, row

STEPS = {
    "draw": N_("Draw a digit on the left."),
    "collect": N_("Draw on the left, and add each drawing to its class."),
    "again": N_("Draw again, and see if it is recognised."),
    "data": N_("Choose data at the top left."),
    "build": N_("Drag a neuron or a layer into the diagram."),
    "train": N_("Press Train."),
    "select": N_("Click a neuron to look inside it."),
}
FOR_KIND = {"image": ("draw", "build", "train"), None: ("build", "select", "data")}
OTHERWISE = "train", "build", "select"


class FirstStepsPanel(Panel):
    watches = Change.PROBE | Change.ARCHITECTURE | Change.RUNNING | Change.SELECTION | Change.DATA

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._done: set[str] = set()
        self.marks = [label(role="strong") for _ in OTHERWISE]
        self._texts = [label(role="muted") for _ in OTHERWISE]
        steps = (row(mark, text, spacing=6) for mark, text in zip(self.marks, self._texts, strict=True))
        layout = row(*steps, STRETCH, spacing=24)
        layout.setContentsMargins(12, 0, 0, 0)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)

    def refresh(self, changes: Change) -> None:
        data, view = self.document.checkpoint.data, self.document.view
        kind = None if data is None else data.schema.kind
        done = {
            "draw": kind == "image" and view.probe is not None and view.probe.stored_row is None,
            "build": Change.ARCHITECTURE in changes and not changes & (Change.OPENED | Change.DATA),
            "train": self.document.running,
            "select": view.selection is not None,
        }
        collects = data is not None and data.schema.drawings
        if data is not None and collects:
            if Change.OPENED in changes:
                self._done -= {"collect", "train", "again"}
            done["collect"] = len(set(data.dataset.labels)) > 1
            done["again"] = done["draw"] and self.document.checkpoint.progress.step > 0
        self._done |= {step for step, now in done.items() if now}
        steps = ("collect", "train", "again") if collects else FOR_KIND.get(kind, OTHERWISE)
        for number, (step, mark, text) in enumerate(zip(steps, self.marks, self._texts, strict=True), 1):
            mark.setText("✓" if step in self._done else str(number))
            restyle(mark, "role", "success" if step in self._done else "strong")
            text.setText(tr(STEPS[step]))
            for each in (mark, text):
                each.setVisible(not self._done.issuperset(steps))
