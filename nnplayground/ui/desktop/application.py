"""The application object."""

from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class Application(QApplication):
    file_opened = Signal(Path)  # macOS passes double-clicked and dropped files as events, not as arguments

    def __init__(self, *options: str) -> None:
        super().__init__(["nnplayground", *options])
        self.setDesktopFileName("nnplayground")  # Wayland's app id, by which a desktop finds the icon

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)
