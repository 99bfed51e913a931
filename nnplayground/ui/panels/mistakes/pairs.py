"""An autoencoder's worst images, each over its reconstruction."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from nnplayground.base.i18n import tr
from nnplayground.explain.evaluation.reconstructions import Reconstructions
from nnplayground.explain.notation.numbers import fixed
from nnplayground.ui.charts.painting import CENTRE, is_on_screen, thin_pen, write, write_placeholder
from nnplayground.ui.charts.pictures import draw_picture, whole_pixels
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.picture import ARROWS, Picture

GAP, CAPTION = 6, 20


class WorstImages(Picture):
    picked = Signal(int)  # a row of the data set

    def __init__(self) -> None:
        tip = tr("Each image over its reconstruction and their RMSE, the worst first. Click one to try it.")
        super().__init__(tr("Worst reconstructions"), "worstImages", tip)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.found: Reconstructions | None = None
        self.probed_row: int | None = None

    def places(self) -> dict[int, QRectF]:
        """The upper image of each pair that fits, by its row."""
        if self.found is None:
            return {}
        fitting = (self.height() - px(CAPTION) - 4) // 2
        side = whole_pixels(self.found.data.schema.picture, min(fitting, max(px(64), self.height() // 7)))
        width, height = side + px(GAP), 2 * side + 2 + px(CAPTION)
        across, down = max(self.width() // width, 1), max(self.height() // height, 1)
        rows = self.found.rows[: across * down].tolist()
        top = max(self.height() - down * height, 2) // 2
        return {
            row: QRectF(1 + n % across * width, top + n // across * height, side, side)
            for n, row in enumerate(rows)
        }

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if (found := self.found) is None:
            write_placeholder(painter, box, self.empty_text)
            return
        colours = theme.colours()
        painter.setFont(theme.font(11))
        for index, (row, upper) in enumerate(self.places().items()):
            lower = upper.translated(0, upper.height() + 1)
            draw_picture(painter, upper, found.data.schema.picture, found.data.dataset.inputs[row])
            draw_picture(painter, lower, found.data.schema.picture, found.images[index])
            chosen = row == self.probed_row and is_on_screen(painter)
            painter.setPen(thin_pen(colours.accent if chosen else colours.line))
            painter.drawRect(upper.united(lower).adjusted(-0.5, -0.5, 0.5, 0.5))
            under = QRectF(lower.left(), lower.bottom(), lower.width(), px(CAPTION))
            write(painter, under, fixed(found.errors[index], 2), colours.muted, CENTRE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for row, upper in self.places().items():
            if upper.adjusted(0, 0, 0, upper.height()).contains(event.position()):
                self.picked.emit(row)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS and (rows := list(self.places())):
            place = rows.index(self.probed_row) + sum(ARROWS[event.key()]) if self.probed_row in rows else 0
            self.picked.emit(rows[place % len(rows)])
        else:
            super().keyPressEvent(event)
