"""The network's answer for one row, beside the true one."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.charts.painting import RIGHT, write
from nnplayground.ui.text import plain_tip


class Verdict(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("rowAnswer")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.target = self.answer = self.remark = ""
        self._right: bool | None = None
        self._doubted = False

    def sizeHint(self) -> QSize:
        return QSize(theme.px(120), theme.px(44))

    def present(self, target: str, answer: str, remark: str, right: bool | None, doubted: bool) -> None:
        remark, self._doubted = tr("far outside the data") if doubted else remark, doubted
        if (target, answer, remark) != (self.target, self.answer, self.remark):
            self.target, self.answer, self.remark, self._right = target, answer, remark, right
            self.setAccessibleName(f"{target}: {answer}. {remark}")
            self.setToolTip(plain_tip(self.accessibleName()))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, width = theme.colours(), self.width()
        with QPainter(self) as painter:
            painter.fillRect(0, 2, width, 1, QColor(colours.line))
            painter.setFont(theme.font(11))
            remark = {True: "✓ ", False: "✗ ", None: ""}[self._right] + self.remark
            taken = min(painter.fontMetrics().horizontalAdvance(remark) + theme.GRID, 0.6 * width)
            line = QRectF(0, theme.px(8), width, theme.px(14))
            write(
                painter,
                line.adjusted(0, 0, -taken, 0),
                tr("Predicted {target}").format(target=self.target),
                colours.muted,
            )
            colour = {True: colours.good, False: colours.bad, None: colours.text}[self._right]
            colour = colours.warning if self._doubted else colour
            write(painter, line.adjusted(width - taken, 0, 0, 0), remark, colour, RIGHT)
            ink = colours.muted if self._doubted else colours.accent
            painter.setFont(theme.font(17, strong=True))
            write(painter, QRectF(0, line.bottom(), width, theme.px(23)), self.answer, ink)
