"""A window's lessons. Their column is built, and its modules imported, only when first asked for."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from nnplayground.document.document import Document
from nnplayground.ui.files.autosave import LostWork
from nnplayground.ui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from nnplayground.ui.learn.panel import LearnPanel


class Lessons(QObject):
    toggled = Signal()  # the column was shown or hidden
    admitted = Signal()  # a learner has said who they are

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
        panel.admitted.connect(self.admitted)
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

    @staticmethod
    def may_recover(work: LostWork) -> bool:
        """On a shared login, work from a lesson is only for its learner."""
        if work.learner is None:
            return True
        from nnplayground.ui.learn.learner import Learner

        present = Learner.present()
        return present is not None and present.owns(work)

    def _note_shown(self, shown: bool) -> None:
        self.shown = shown
        self.toggled.emit()
