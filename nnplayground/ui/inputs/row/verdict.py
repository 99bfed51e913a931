"""The network's answers for one row, large, each over its target."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnplayground.base.i18n import tr
from nnplayground.ui.charts.painting import CENTRE, write
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip

MOST_READINGS = 4
HEIGHT, CORNER = 104, 20  # of one reading; and the room that the enlarge button takes


class TargetAnswer(NamedTuple):
    target: str
    answer: str
    remark: str = ""
    right: bool | None = None


class Verdict(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("rowAnswer")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.readings: list[TargetAnswer] = []
        self.zoom = 1.0
        self._doubted = self._guessed = False

    def minimumSizeHint(self) -> QSize:
        return QSize(1, theme.px(64))

    def present(self, readings: list[TargetAnswer], doubted: bool, guessed: bool) -> None:
        """Shows the answers, muted if the input is far from the data or the network is untrained."""
        if guessed:
            guess = tr("only a guess at {target}") if len(readings) > 1 else tr("only a guess")
            readings = [each._replace(target=guess.format(target=each.target)) for each in readings]
        if doubted:
            readings = [each._replace(remark=tr("far outside the data")) for each in readings]
        if readings != self.readings:
            self.readings, self._doubted, self._guessed = readings, doubted, guessed
            self.setAccessibleName("\n".join(f"{r.target}: {r.answer}. {r.remark}" for r in readings))
            self.setToolTip(plain_tip(self.accessibleName()))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, width, count = theme.colours(), self.width(), max(len(self.readings), 1)
        height = min(self.height() / count, theme.px(HEIGHT * self.zoom**2))
        small = (13 if height >= theme.px(70) else 11) * self.zoom
        line, corner = theme.px(1.35 * small), theme.px(CORNER)
        size = self._fitting_size(min(0.62 * (height - 2 * line) / theme.px(10) * 10, 34 * self.zoom**2))
        tall = theme.px(1.3 * size)
        top = (self.height() - count * height + height - 2 * line - tall) / 2
        marks = {True: ("✓ ", colours.good), False: ("✗ ", colours.bad), None: ("", colours.muted)}
        with QPainter(self) as painter:
            for each in self.readings:
                painter.setFont(theme.font(small))
                ink = colours.warning if self._guessed else colours.muted
                write(painter, QRectF(corner, top, width - 2 * corner, line), each.target, ink, CENTRE)
                mark, colour = marks[each.right]
                colour = colours.warning if self._doubted else colour
                write(painter, QRectF(0, top + line + tall, width, line), mark + each.remark, colour, CENTRE)
                painter.setFont(theme.font(size, strong=True))
                ink = colours.faint if self._doubted or self._guessed else colours.text
                write(painter, QRectF(0, top + line, width, tall), each.answer, ink, CENTRE)
                top += height

    def _fitting_size(self, wanted: float) -> float:
        """The type size that fits. Digits are counted, not measured, so that it does not flicker."""
        metrics = QFontMetrics(theme.font(100, strong=True))
        widest = max(
            (
                metrics.horizontalAdvance(
                    "0" * 9 if each.answer[-1:].isdigit() and 3 < len(each.answer) < 9 else each.answer
                )
                for each in self.readings
            ),
            default=1,
        )
        return max(13.0, min(wanted, 90 * self.width() / max(widest, 1)))
