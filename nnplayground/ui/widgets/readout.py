"""A line of plain text that takes whatever room is left."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolTip

from nnplayground.ui.style.text import plain_tip
from nnplayground.ui.widgets.controls import Role

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
SHORTEST = 10  # letters; a shorter stump of a sentence says nothing


class Readout(QLabel):
    """A one-line label. What does not fit ends in “…”, and the tooltip has all of it."""

    def __init__(self, role: Role = "caption", align: Qt.AlignmentFlag = LEFT) -> None:
        # A label without any text keeps its height when its font changes.
        super().__init__(" ", textFormat=Qt.TextFormat.PlainText, alignment=align)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._line = self._short = ""

    def setText(self, text: str) -> None:
        """Sets the text without a new layout, which QLabel's own would cause in every frame of training."""
        if (line := " ".join(text.splitlines())) != self._line:
            self._line = line
            self.setAccessibleName(line)
            self.update()

    def set_short_text(self, text: str) -> None:
        """Sets the wording that is painted where the whole text does not fit."""
        self._short = text
        self.update()

    def text(self) -> str:
        return self._line

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.fontMetrics().horizontalAdvance(self.text()) > self.width():
            QToolTip.showText(event.globalPos(), plain_tip(self.text()), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            metrics = self.fontMetrics()
            fits = metrics.horizontalAdvance(self._line) <= self.width()
            wording = self._line if fits else self._short or self._line
            text = metrics.elidedText(wording, Qt.TextElideMode.ElideRight, self.width() + 1)
            if text == wording or len(text) >= SHORTEST:
                painter.drawText(self.rect(), self.alignment().value, text)
