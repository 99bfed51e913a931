"""One line that says where the probe is and what the network answers there."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnplayground.base.i18n import tr
from nnplayground.ui.charts.painting import write
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip


class ProbeReadout(QWidget):
    """The probe's place and answer. It is painted, since a label's changes lay the window out again."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("probeReadout")
        self.setToolTip(plain_tip(tr("The input being tried, and the network's answer to it.")))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.place = self.answer = ""

    def sizeHint(self) -> QSize:
        return QSize(theme.px(120), theme.px(20))

    def show_reading(self, place: str, answer: str) -> None:
        if (place, answer) != (self.place, self.answer):
            self.place, self.answer = place, answer
            self.setAccessibleName(f"{place} → {answer}")
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, strong, plain = theme.colours(), theme.font(12, strong=True), theme.font(12)
        place = f"{self.place}  →  "
        indent = QFontMetrics(plain).horizontalAdvance(place)
        indent *= indent + QFontMetrics(strong).horizontalAdvance(self.answer) <= self.width()
        with QPainter(self) as painter:
            if indent:
                painter.setFont(plain)
                write(painter, self.rect(), place, colours.muted)
            painter.setFont(strong)
            write(painter, self.rect().adjusted(indent, 0, 0, 0), self.answer, colours.text, keep_end=True)
