"""A ring around the control that a lesson's step means."""

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from nnplayground.ui import theme
from nnplayground.ui.panel import Panel
from nnplayground.ui.panels.registry import PANELS

# A lesson's name for a control, and its object name.
CONTROLS = {
    **{place.name: f"{place.name}Panel" for place in PANELS},
    "diagram": "networkDiagram",
    "tabs": "lowerTabs",
    "counter": "parameterCounter",
    "train": "trainButton",
    "step-button": "stepButton",
    "reset": "resetButton",
    "full-speed": "fullSpeedButton",
    "neuron-piece": "neuronPiece",
    "layer-piece": "layerPiece",
    "learning-rate": "learningRate",
    "batch-size": "batchSize",
    "optimizer": "optimizer",
    "more-settings": "moreSettings",
    "choose-data": "chooseData",
}
RING = 4
MOVEMENTS = QEvent.Type.Move, QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.Hide


class Pointer(QWidget):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.target: QWidget | None = None
        self._watched: list[QWidget] = []
        self.hide()

    def point_at(self, control: str | None) -> None:
        for widget in self._watched:
            widget.removeEventFilter(self)
        self.target = None if control is None else self.window().findChild(QWidget, CONTROLS[control])
        self._watched, above = [], self.target
        while above is not None:  # it moves when any of its parents does
            self._watched.append(above)
            above.installEventFilter(self)
            above = above.parentWidget()
        self._follow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # A window that is being destroyed still hides its children, one by one.
        if event.type() in MOVEMENTS and all(map(isValid, self._watched)):
            self._follow()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.colours().hidden), 2.5))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5), 8, 8)

    def _follow(self) -> None:
        target = self.target
        self.setVisible(target is not None and target.isVisibleTo(self.window()))
        if target is None:
            return
        seen = QRect(target.mapTo(self.window(), QPoint()), target.size())
        for parent in self._watched[1:]:
            seen &= QRect(parent.mapTo(self.window(), QPoint()), parent.size())
        gap = RING + 3 * isinstance(target, Panel)  # a panel's text starts at its very edge
        self.setGeometry(seen.adjusted(-gap, -gap, gap, gap))
        # Only the ring belongs to this widget, so a live view inside it does not repaint it.
        self.setMask(
            QRegion(self.rect()) - QRegion(self.rect().adjusted(RING + 1, RING + 1, -RING - 1, -RING - 1))
        )
        self.raise_()
