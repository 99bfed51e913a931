"""A field for one number."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QToolTip

from nnplayground.base.errors import PlaygroundError
from nnplayground.explain.notation.numbers import parse_number, parse_whole, show
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip
from nnplayground.ui.widgets.controls import set_name_and_tooltip, set_style_property


class NumberField(QLineEdit):
    """A field that reads 0.5, 0,5, 1/2 or 1e-3 on Enter or loss of focus. Bad text stays, marked."""

    def __init__(self, name: str, tip: str, entered: Callable[[float], object], whole: bool = False) -> None:
        super().__init__()
        set_name_and_tooltip(self, name, tip)
        self._entered, self._whole = entered, whole
        self._value: float | None = None
        self.usual_width = 48 if whole else 72
        self.editingFinished.connect(self._commit)

    def sizeHint(self) -> QSize:
        return QSize(theme.px(self.usual_width), super().sizeHint().height())

    def show_value(self, value: float | None, digits: int = 6) -> None:
        """Shows a value, but leaves alone what is being typed, and the user's spelling of the same number."""
        self._value = value
        if (self.hasFocus() and self.isModified()) or (value is not None and self._typed() == value):
            return
        self.setText("" if value is None else str(int(value)) if self._whole else show(value, digits))
        self.setCursorPosition(0)
        set_style_property(self, "invalid", False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.isModified():
            self.setText("")
            self.show_value(self._value)
        super().keyPressEvent(event)

    def parse(self) -> float:
        return parse_whole(self.text()) if self._whole else parse_number(self.text())

    def _typed(self) -> float | None:
        try:
            return self.parse()
        except PlaygroundError:
            return None

    def _commit(self) -> None:
        if not self.isModified():
            return
        try:
            value = self.parse()
            self.setModified(False)
            set_style_property(self, "invalid", False)
            self._entered(value)
        except PlaygroundError as error:
            set_style_property(self, "invalid", True)
            QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), plain_tip(str(error)), self)
