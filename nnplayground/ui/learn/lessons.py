"""A window's lessons. Their column is built, and its modules imported, only when first asked for."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.style.look import Look
from nnplayground.ui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from nnplayground.ui.learn.composer import Composer
    from nnplayground.ui.learn.panel import LearnPanel
    from nnplayground.ui.learn.scenes import Scenes


class Lessons(QObject):
    toggled = Signal()  # the column was shown or hidden
    admitted = Signal()  # a learner has said who they are

    def __init__(self, file: ProjectFile, workspace: Workspace, look: Look) -> None:
        super().__init__(workspace)
        self._for_panel = file, workspace
        self._look = look
        self.shown = self._is_used = self._has_composer = False

    @cached_property
    def panel(self) -> "LearnPanel":
        from nnplayground.ui.learn.panel import LearnPanel

        panel, self._is_used = LearnPanel(*self._for_panel), True
        panel.shown_changed.connect(self._note_shown)
        panel.admitted.connect(self.admitted)
        return panel

    @cached_property
    def scenes(self) -> "Scenes":
        from nnplayground.ui.learn.scenes import Scenes

        return Scenes(*self._for_panel, self._look)

    @cached_property
    def composer(self) -> "Composer":
        from nnplayground.ui.learn.composer import Composer

        composer, self._has_composer = Composer(*self._for_panel, self.scenes, self.open), True
        composer.shown_changed.connect(self._note_composing)
        return composer

    @property
    def composing(self) -> bool:
        return self._has_composer and not self.composer.isHidden()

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
        if other.composing:
            self.composer.take_over(other.composer)

    def may_close(self) -> bool:
        if self._has_composer and not self.composer.may_close():
            return False
        return not self._is_used or self.panel.may_close()

    def shut_down(self) -> None:
        if self._is_used:
            self.panel.shut_down()

    def _note_shown(self, shown: bool) -> None:
        self.shown = shown
        if shown and self.composing:
            self.composer.dismiss()
        self.scenes.follow(self.panel.attempt)
        self.toggled.emit()

    def _note_composing(self, shown: bool) -> None:
        if shown and self.shown:
            self.panel.dismiss()
        self.toggled.emit()
