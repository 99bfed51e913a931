"""A window's lessons. Their column is built, and its modules imported, only when first asked for."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from nnplayground.ui.learn.panel import LearnPanel


class Lessons(QObject):
    toggled = Signal()  # the column was shown or hidden
    admitted = Signal()  # a learner has said who they are

    def __init__(self, file: ProjectFile, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._for_panel = file, workspace
        self.shown = self._is_used = False

    @cached_property
    def panel(self) -> "LearnPanel":
        from nnplayground.ui.learn.panel import LearnPanel

        panel, self._is_used = LearnPanel(*self._for_panel), True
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
        """Opens a lesson, or the hand-in of one."""
        self.panel.open(path)

    def ask_who(self) -> None:
        self.panel.change_learner()

    def take_over(self, other: "Lessons") -> None:
        if other._is_used:
            self.panel.take_over(other.panel)

    def may_close(self) -> bool:
        return not self._is_used or self.panel.may_close()

    def shut_down(self) -> None:
        if self._is_used:
            self.panel.shut_down()

    def _note_shown(self, shown: bool) -> None:
        self.shown = shown
        self.toggled.emit()
