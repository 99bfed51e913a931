"""The ink that speaks for the answer, and against it."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QImage, QPainter

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.ui.charts.painting import dot, write
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.picture import Picture


class Evidence(Picture):
    def __init__(self) -> None:
        tip = tr(
            "Each bit of ink is rubbed out in turn. Blue ink speaks for the answer: without it "
            "the network is less sure. Red ink speaks against it."
        )
        super().__init__(tr("For and against"), "evidenceImage", tip)
        self.image: QImage | None = None

    def present(self, evidence: Floats | None) -> None:
        self.image = None
        if evidence is not None:
            scaled = evidence / (np.abs(evidence).max() or 1)
            self.image = theme.colours().heat_image(scaled.reshape(math.isqrt(len(scaled)), -1))
        self.update()

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if self.image is None:
            return
        colours, line = theme.colours(), theme.px(18)
        room, pixels = int(min(box.height(), 0.45 * box.width())), self.image.width()
        side = room // pixels * pixels if room >= 2 * pixels else room
        legend = (tr("ink for"), colours.positive), (tr("ink against"), colours.negative)
        painter.setFont(theme.font(13 if side > 100 else 11))
        words_width = max(painter.fontMetrics().horizontalAdvance(words) for words, _ in legend)
        left = max(self.width() - side - words_width - theme.px(24), 0) // 2
        painter.drawImage(QRect(left, (self.height() - side) // 2, side, side), self.image)
        text = QRectF(left + side + 10, box.center().y() - 2 * line, box.width() - left - side - 10, line)
        for words, colour in legend:
            text.translate(0, line)
            dot(painter, QPointF(text.left() + theme.px(4), text.center().y()), colour, 4)
            write(painter, text.adjusted(theme.px(13), 0, 0, 0), words, colours.muted)
