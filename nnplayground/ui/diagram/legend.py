"""What the colours of the links mean."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nnplayground.explain.numbers import show
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.diagram.scene import TO_THE_RIGHT
from nnplayground.ui.widgets.controls import explain

LEGEND_SIZE = QSize(156, 20)


def paint_legend(painter: QPainter, rect: QRectF, font: QFont, full_strength: float | None) -> None:
    """Without a `full_strength` it is the scale of gradient sizes."""
    colours = theme.colours()
    low, high = tr("gradient 10⁻⁶"), "1"
    if full_strength is not None:
        size = show(full_strength) if full_strength < 1000 else f"{full_strength:.0e}".replace("+0", "")
        low, high = f"{tr('weight')} −{size}", f"+{size}"
    bar = QRectF(rect.left() + 0.5 * rect.width(), rect.center().y() - 3, 0.25 * rect.width(), 6)
    shades = QLinearGradient(bar.topLeft(), bar.topRight())
    for place, value in ((0, 0), (1, 1)) if full_strength is None else ((0, -1), (0.5, 0), (1, 1)):
        shades.setColorAt(place, colours.signed(value))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(shades)
    painter.drawRoundedRect(bar, 3, 3)
    painter.setFont(font)
    painter.setPen(QColor(colours.muted))
    painter.drawText(
        QRectF(rect.left(), rect.top(), bar.left() - rect.left() - 4, rect.height()), TO_THE_RIGHT, low
    )
    painter.drawText(
        QRectF(bar.right() + 4, rect.top(), 60, rect.height()), Qt.AlignmentFlag.AlignVCenter, high
    )


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._full_strength: float | None = 1.0
        explain(
            self,
            tr("Colour scale"),
            tr(
                "Red is negative and blue is positive, for weights and activations alike; stronger colour "
                "is larger. Where there are very many links, only the strongest are drawn. "
                "Select a neuron to see all of its own."
            ),
        )

    def sizeHint(self) -> QSize:
        return QSize(theme.px(LEGEND_SIZE.width()), theme.px(LEGEND_SIZE.height()))

    def show_scale(self, full_strength: float | None) -> None:
        if full_strength != self._full_strength:
            self._full_strength = full_strength
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.width() >= self.sizeHint().width():  # in a narrow window it gives way to the tools
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                paint_legend(painter, QRectF(self.rect()), theme.font(11), self._full_strength)
