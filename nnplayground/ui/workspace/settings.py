"""The settings, which unfold below the toolbar."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QGridLayout

from nnplayground.document.document import Document
from nnplayground.ui.widgets.controls import column
from nnplayground.ui.workspace.pace import PaceControls
from nnplayground.ui.workspace.slot import PanelSlot


class SettingsRow(QFrame):
    """The pace and the data's options on one line, and the training settings below them."""

    def __init__(self, data: PanelSlot, training: PanelSlot) -> None:
        super().__init__()
        self.setObjectName("settingsRow")
        self._first_line = QGridLayout()
        self._first_line.addWidget(data.companion, 0, 0)
        lines = column(self._first_line, training, training.companion, spacing=0)
        lines.setContentsMargins(12, 3, 12, 2)
        self.setLayout(lines)

    def add_pace(self, document: Document, actions: Mapping[str, QAction]) -> None:
        """Adds the pace controls. They come later, since their buttons are made of the menus' actions."""
        # It shares the cell of the data's options, whose fold keeps to the right and unfolds below both.
        corner = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop
        self._first_line.addWidget(PaceControls(document, actions), 0, 0, corner)
