"""An autoencoder's answer: the image that it draws."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.data.specs import DRAWING
from nnplayground.document.snapshot import Snapshot
from nnplayground.engine.inference import rmse
from nnplayground.explain.notation.numbers import fixed
from nnplayground.explain.surfaces.neurons import clip_to_finite
from nnplayground.ui.charts.painting import CENTRE, thin_pen, write, write_placeholder
from nnplayground.ui.charts.pictures import digit_image, whole_pixels
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.picture import Picture

LINE = 26


class Reconstruction(Picture):
    def __init__(self) -> None:
        tip = tr(
            "The 256 outputs as an image. The RMSE compares them with the input, where paper is −1 and ink 1."
        )
        super().__init__(tr("Reconstruction"), "reconstruction", tip)
        self.pixels: Floats | None = None
        self.remark = ""

    def present(self, snapshot: Snapshot) -> None:
        outputs = snapshot.activations[-1]
        self.pixels, self.remark = None if outputs is None else clip_to_finite(outputs), ""
        if self.pixels is not None and snapshot.probe is not None:
            error = float(rmse(np.reshape(self.pixels - snapshot.probe.row, (1, -1))))
            self.remark = tr("RMSE {error}").format(error=fixed(error, 2))
        elif self.pixels is not None:
            self.remark = tr("a place on the map")
        self.update()

    def paint(self, painter: QPainter, box: QRectF) -> None:
        colours, line = theme.colours(), px(LINE)
        side = whole_pixels(DRAWING, min(box.width() - 2, box.height() - 2 * line))
        square = QRectF(round(box.center().x() - side / 2), round(box.center().y() - side / 2), side, side)
        if self.pixels is None:
            painter.fillRect(square, QColor(colours.field))
            write_placeholder(painter, square, tr("Draw, or drag across the map."))
        else:
            painter.drawImage(square, digit_image(self.pixels))
        painter.setPen(thin_pen(colours.border))
        painter.drawRect(square.adjusted(-0.5, -0.5, 0.5, 0.5))
        above = QRectF(box.left(), square.top() - line, box.width(), line)
        painter.setFont(theme.font(strong=True))
        write(painter, above, tr("It draws"), colours.text, CENTRE)
        painter.setFont(theme.font())
        write(painter, above.translated(0, side + line), self.remark, colours.muted, CENTRE)
