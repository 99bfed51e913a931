"""The legend of the colours that the δs of a worked step share."""

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnplayground.base.i18n import tr
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.painting import LEFT, RIGHT, write
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.controls import set_name_and_tooltip

BEFORE, BAR, AFTER = 42, 56, 52  # widths


class ErrorScale(QWidget):
    def __init__(self) -> None:
        super().__init__()
        tip = tr("The size of the error δ. All layers share this scale, here and in the diagram.")
        set_name_and_tooltip(self, tr("Scale of the errors"), tip)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.reach = 0.0

    def show_reach(self, reach: float) -> None:
        """Sets the scale's end to the largest |δ|. With 0, the scale is hidden."""
        self.reach = reach
        self.setVisible(reach > 0)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(px(BEFORE + BAR + AFTER), px(16))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, height = theme.colours(), self.height()
        bar = QRectF(px(BEFORE), height / 2 - px(4), px(BAR), px(8))
        with QPainter(self) as painter:
            painter.drawImage(bar, theme.image_of(colours.error_pixels(np.linspace(0, 1, BAR)[None])))
            painter.setFont(theme.font(11))
            write(painter, QRectF(0, 0, bar.left() - 4, height), "|δ|  0", colours.muted, RIGHT)
            after = QRectF(bar.right() + 4, 0, px(AFTER) - 4, height)
            write(painter, after, show(self.reach, 2), colours.muted, LEFT)
