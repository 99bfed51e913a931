"""The network's answer, large, over a short remark."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from nnplayground.i18n import tr
from nnplayground.ui.charts.painting import CENTRE
from nnplayground.ui.widgets.controls import column, restyle
from nnplayground.ui.widgets.readout import Readout


class Answer(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name, self.remark = Readout("answer", CENTRE), Readout("muted", CENTRE)
        self.name.setObjectName("predictedDigit")
        self.name.setToolTip(tr("The network's answer: the class with the largest output."))
        self.remark.setObjectName("answerRemark")
        # Whatever it says, it takes the room that is left, so a new answer moves nothing.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column(self.name, self.remark, spacing=0))

    def present(self, name: str, remark: str) -> None:
        restyle(self.name, "role", "answer" if len(name) <= 3 else "title")
        self.name.setText(name)
        self.remark.setText(remark)
