"""Holders for panels, which are built when they are first needed."""

from PySide6.QtWidgets import QWidget

from nnplayground.document.document import Document
from nnplayground.ui.panels.registry import PanelSpec
from nnplayground.ui.widgets.controls import column
from nnplayground.ui.widgets.panel import Panel


class PanelSlot(QWidget):
    """A panel, and beside it the holder of its companion, which goes elsewhere in the window."""

    def __init__(self, spec: PanelSpec, document: Document, margin: int = 0) -> None:
        super().__init__()
        self.spec, self._document = spec, document
        self.panel: Panel | None = None
        self._detailed = False
        self.companion = QWidget(self, visible=False)
        self._content, self._companion_content = column(margin=margin), column(margin=margin)
        self.setLayout(self._content)
        self.companion.setLayout(self._companion_content)

    @property
    def has_companion(self) -> bool:
        return self.panel is not None and self.panel.companion is not None

    def fill(self) -> Panel:
        if self.panel is None:
            self.panel = self.spec.build(self._document)
            self._content.addWidget(self.panel)
            if self.panel.companion is not None:
                self._companion_content.addWidget(self.panel.companion)
            self.panel.show_details(self._detailed)
            self.panel.show()
        return self.panel

    def show_details(self, on: bool) -> None:
        if on != self._detailed and self.panel is not None:
            self.panel.show_details(on)
        self._detailed = on

    def use(self, on: bool) -> None:
        if on:
            self.fill()
        self.setVisible(on)
        self.companion.setVisible(on and self.has_companion)
