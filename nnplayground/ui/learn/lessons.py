"""A window's lessons. Their column is built, and its modules imported, only when first asked for."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from nnplayground.document.document import Document
from nnplayground.ui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from nnplayground.ui.learn.panel import LearnPanel


class Lessons(QObject):
    toggled = Signal()  # the column was shown or hidden

    def __init__(
        self,
        document: Document,
        workspace: Workspace,
        open_in_new_window: Callable[[Path], object],
    ) -> None:
        super().__init__(workspace)
        self._for_panel = document, workspace, open_in_new_window
        self.shown = False

    @cached_property
    def panel(self) -> "LearnPanel":
        from nnplayground.ui.learn.panel import LearnPanel

        panel = LearnPanel(*self._for_panel)
        panel.shown_changed.connect(self._note_shown)
        return panel

    @property
    def under_way(self) -> bool:
        return self.shown and self.panel.attempt is not None

    def toggle(self) -> None:
        if self.shown:
            self.panel.dismiss()
        else:
            self.panel.show_list()

    def open(self, path: Path) -> None:
        self.panel.start(path)

    def _note_shown(self, shown: bool) -> None:
        self.shown = shown
        self.toggled.emit()
