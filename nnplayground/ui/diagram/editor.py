from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from nnplayground.ui.document import Document


class DiagramEditor(QWidget):
    previewed = Signal(object)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.diagram = self
