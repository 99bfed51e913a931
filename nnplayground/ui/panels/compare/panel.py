"""The Compare tab: pinned runs, many seeds, sweeps of one setting, and cross-validation."""

from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QStackedWidget, QWidget

from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.ui.panels.compare.experiment import ExperimentPage
from nnplayground.ui.panels.compare.folds import FoldsPage
from nnplayground.ui.panels.compare.luck import LuckPage
from nnplayground.ui.panels.compare.runs import RunsPage
from nnplayground.ui.panels.compare.sweep import SweepPage
from nnplayground.ui.widgets.controls import Segments, column
from nnplayground.ui.widgets.flow import Flow
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.pinning import pin_button


class ComparePanel(Panel):
    """A stack of pages. Each is a panel itself, so only the one in front is refreshed."""

    watches = Change.DATA

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.runs, self.sweep, self.folds = RunsPage(document), SweepPage(document), FoldsPage(document)
        self.luck = LuckPage(document)
        self._pages: dict[str, Panel] = {
            "runs": self.runs,
            "luck": self.luck,
            "sweep": self.sweep,
            "folds": self.folds,
        }
        self._stack = QStackedWidget()
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for page in self._pages.values():
            self._stack.addWidget(page)
        self.kinds = Segments(
            {
                "runs": (tr("Pinned runs"), tr("The runs you have kept, side by side.")),
                "luck": (tr("Luck"), tr("How much was luck? Train the same network from many seeds.")),
                "sweep": (tr("Sweep"), tr("Try several values of one setting, each with several seeds.")),
                "folds": (tr("Cross-validation"), tr("A score that does not hang on one lucky split.")),
            },
            self.turn_to,
        )
        for kind, segment in self.kinds.buttons.items():
            segment.setObjectName(f"{kind}Page")
        self._top = Flow()
        self._top.add(self.kinds, "")
        self._controls: dict[str, list[QWidget]] = {"runs": [pin_button(document)]}
        for kind, page in self._pages.items():
            if isinstance(page, ExperimentPage):
                self._controls[kind] = [*page.fields, page.start]
            for control in self._controls[kind]:
                self._top.add(control, "" if isinstance(control, QAbstractButton) else None)
        self.setLayout(column(self._top, self._stack, spacing=4))
        self.turn_to("runs")

    def turn_to(self, kind: str) -> None:
        self.kinds.show_value(kind)
        self._stack.setCurrentWidget(self._pages[kind])
        for page, controls in self._controls.items():
            for control in controls:
                self._top.show_item(control, page == kind)

    def refresh(self, changes: Change) -> None:
        data = self.document.checkpoint.data
        has_rows_to_spare = data is not None and not data.schema.input.is_exhaustive
        self.kinds.buttons["folds"].setVisible(has_rows_to_spare)
        if self.kinds.value == "folds" and not has_rows_to_spare:
            self.turn_to("runs")
