"""The network's answer, as large as its room allows, over a short remark."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from nnplayground.base.i18n import tr
from nnplayground.ui.charts.painting import CENTRE, write
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip
from nnplayground.ui.widgets.controls import column
from nnplayground.ui.widgets.readout import Readout

CORNER = 28  # kept free on both sides for the enlarge button
SMALLEST = 15


class Headline(QLabel):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setObjectName(name)
        self.setToolTip(tip)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.is_doubtful = False

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, text, font = theme.colours(), self.text() or "?", theme.letter_font(strong=True)
        box = self.rect().adjusted(CORNER, 0, -CORNER, 0)
        font.setPixelSize(100)
        metrics = QFontMetrics(font)
        height = 105 if text.isdigit() else metrics.height()  # letters reach below the line
        size = min(100 * box.height() / height, 98 * box.width() / max(metrics.horizontalAdvance(text), 1))
        font.setPixelSize(max(int(size), theme.px(SMALLEST)))
        ink = colours.line if not self.text() else colours.faint if self.is_doubtful else colours.text
        with QPainter(self) as painter:
            painter.setFont(font)
            write(painter, box, text, ink, CENTRE)


class Answer(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name = Headline("predictedDigit", tr("The network's answer: the class with the largest output."))
        self.code = Headline("predictedCode", tr("The network's answer for each digit, from left to right."))
        self.code.hide()
        self.remark = Readout("muted", CENTRE)
        self.remark.setObjectName("answerRemark")
        self.remark.setToolTip(
            plain_tip(tr("How strongly the network favours this answer. It can be sure and still be wrong."))
        )
        self.setLayout(column(self.name, self.code, self.remark, spacing=0, stretch={0: 1, 1: 1}))

    def present(self, name: str, remark: str, code: str = "", doubtful: bool = False) -> None:
        """Shows the answer. A postcode takes the place of the single name."""
        for headline, text, shown in (self.name, name, not code), (self.code, code, bool(code)):
            if (text, doubtful) != (headline.text(), headline.is_doubtful):
                headline.is_doubtful = doubtful
                headline.setText(text)
                headline.update()
            headline.setVisible(shown)
        self.remark.setText(remark)
