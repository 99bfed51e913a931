"""The field over a matrix's cell. It takes one number, or all of the matrix."""

import re
from collections.abc import Callable

from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence

from nnplayground.base.i18n import tr
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.number_field import NumberField


def holds_several(text: str) -> bool:
    return bool(re.search(r"[\[;]|\d[,\s]*\s[^\s/]|,.*,|\..*,|,.*\.", text.strip()))


class MatrixField(NumberField):
    def __init__(self, one: Callable[[float], object], several: Callable[[str], object]) -> None:
        tip = tr("Type a number, such as 0.5 or 1/2, or the whole matrix, such as 1 2; 3 4.")
        super().__init__(tr("Weight"), tip, one)
        self._several = several
        self.textEdited.connect(self._widen)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        pasted = QGuiApplication.clipboard().text() if event.matches(QKeySequence.StandardKey.Paste) else ""
        if holds_several(pasted):
            self._several(pasted)
        else:
            super().keyPressEvent(event)

    def _commit(self) -> None:
        if self.isModified() and holds_several(self.text()):
            self._several(self.text())
        else:
            super()._commit()

    def _widen(self, text: str) -> None:
        if parent := self.parentWidget():
            wanted = self.fontMetrics().horizontalAdvance(text) + theme.px(24)
            self.resize(max(self.width(), min(wanted, parent.width() - self.x())), self.height())
