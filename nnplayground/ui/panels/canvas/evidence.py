"""The ink that speaks for the answer, and against it."""

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QImage, QPainter

from nnplayground.data.dataset import IMAGE_SIDE, Floats
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.charts.painting import dot, write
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
            self.image = theme.colours().heat_image(scaled.reshape(IMAGE_SIDE, IMAGE_SIDE))
        self.update()

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if self.image is None:
            return
        colours, line = theme.colours(), theme.px(18)
        side = int(min(box.height(), 0.45 * box.width())) // IMAGE_SIDE * IMAGE_SIDE
        painter.drawImage(QRect(0, (self.height() - side) // 2, side, side), self.image)
        painter.setFont(theme.font(13 if side > 100 else 11))
        text = QRectF(side + 10, box.center().y() - 1.5 * line, box.width() - side - 10, line)
        write(painter, text, tr("Ink that speaks"), colours.muted)
        for words, colour in (tr("for it"), colours.positive), (tr("against it"), colours.negative):
            text.translate(0, line)
            dot(painter, QPointF(text.left() + theme.px(4), text.center().y()), colour, 4)
            write(painter, text.adjusted(theme.px(13), 0, 0, 0), words, colours.muted)
