"""The network's answer, large, over a short remark."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnplayground.ui import theme
from nnplayground.ui.text import tr
from nnplayground.ui.widgets.controls import column, label, restyle


class Answer(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name, self.remark = label(role="answer"), label(role="muted")
        self.name.setObjectName("predictedDigit")
        self.name.setToolTip(tr("The network's answer: the class with the largest output."))
        self.remark.setObjectName("answerRemark")
        for each in (self.name, self.remark):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        # Whatever it says, it takes the room that is left, so a new answer moves nothing.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self.name, self.remark, spacing=0))

    def present(self, name: str, remark: str) -> None:
        is_short = len(name) <= 3
        restyle(self.name, "role", "answer" if is_short else "title")
        self.name.setText(name if is_short else self._fitted(name, 17))
        self.remark.setText(self._fitted(remark, theme.TEXT_SIZE))

    def _fitted(self, text: str, size: int) -> str:
        metrics = QFontMetrics(theme.font(size, strong=size > theme.TEXT_SIZE))
        return metrics.elidedText(text, Qt.TextElideMode.ElideRight, self.width())
