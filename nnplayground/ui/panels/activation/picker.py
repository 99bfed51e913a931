"""A row of small curves, one for each activation."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPen
from PySide6.QtWidgets import QToolButton, QWidget

from nnplayground.base.i18n import tr
from nnplayground.engine.activations import ACTIVATIONS, Activation
from nnplayground.explain.inside.response import Z
from nnplayground.ui.charts.frame import Frame
from nnplayground.ui.charts.painting import polygon, render_pixmap
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.controls import row, set_name_and_tooltip


class ActivationPicker(QWidget):
    chosen = Signal(str)
    previewed = Signal(str)  # the one under the pointer or with the focus, or ""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("activationPicker")
        self.buttons = {name: QToolButton() for name in ACTIVATIONS}
        for name, button in self.buttons.items():
            title = tr(ACTIVATIONS[name].title)
            set_name_and_tooltip(
                button, title, tr("Give this layer the {activation} activation.").format(activation=title)
            )
            button.setObjectName(name)
            button.setCheckable(True)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(partial(self._choose, name))
            button.installEventFilter(self)
        self.setLayout(row(*self.buttons.values(), spacing=0))

    def show_value(self, chosen: str, is_output: bool) -> None:
        for name, button in self.buttons.items():
            button.setChecked(name == chosen)
            button.setVisible(ACTIVATIONS[name].elementwise or is_output)

    def draw_icons(self) -> None:
        size = QSize(px(18), px(16))
        for name, button in self.buttons.items():
            draw = partial(_draw_icon, QRectF(1, 2, size.width() - 2, size.height() - 4), ACTIVATIONS[name])
            button.setIcon(QIcon(render_pixmap(size, max(self.devicePixelRatioF(), 2), draw)))
            button.setIconSize(size)
            button.setFixedSize(px(26), px(24))

    def eventFilter(self, button: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.FocusIn):
            self.previewed.emit(button.objectName())
        elif event.type() in (QEvent.Type.Leave, QEvent.Type.FocusOut):
            self.previewed.emit("")
        return False

    def _choose(self, name: str, *_: object) -> None:
        self.chosen.emit(name)


def _draw_icon(box: QRectF, activation: Activation, painter: QPainter) -> None:
    """Draws an activation's curve over a line at 0, which tells tanh from logistic. Softmax is 3 bars."""
    colours = theme.colours()
    painter.setPen(QPen(QColor(colours.text), 1.4, c=Qt.PenCapStyle.RoundCap))
    if not activation.elementwise:
        frame = Frame(box, (0, 4), (0, 1))
        for x, height in enumerate((0.25, 1, 0.45), 1):
            painter.drawLine(frame.point(x, 0), frame.point(x, height))
        return
    z = Z * (0.5 if activation.periodic or not activation.finite_bounds else 1)
    values = activation(z)
    if not activation.finite_bounds and activation.regions:  # or the three rectifiers would look the same
        values = np.where(values < 0, values * (0.7 / max(-values.min(), 1e-9)), values)
    frame = Frame(box, (z[0], z[-1]), (values.min(), values.max()))
    painter.drawPolyline(polygon(frame.pixels(z, values)))
    painter.setPen(QPen(theme.translucent(colours.faint, 0.6), 1))
    painter.drawLine(frame.point(z[0], 0), frame.point(z[-1], 0))
