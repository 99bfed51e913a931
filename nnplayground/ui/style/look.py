"""A window's theme, and whether it is in presentation mode."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from nnplayground.ui.desktop.preferences import preferences
from nnplayground.ui.style import theme


class Look(QObject):
    applied = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.theme = str(preferences().value("theme", "system"))
        self.presenting = False
        self._apply()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)

    def choose(self, theme_name: str, presenting: bool) -> None:
        self.theme, self.presenting = theme_name, presenting
        preferences().setValue("theme", theme_name)
        self._apply()

    def _apply(self) -> None:
        theme.apply_theme(self.theme, self.presenting)
        self.applied.emit()
