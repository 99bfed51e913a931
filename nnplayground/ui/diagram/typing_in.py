"""Typing a weight, a bias or a layer's size in place."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent

from nnplayground.base.i18n import tr
from nnplayground.editing.architecture_edits import size_of
from nnplayground.editing.pruning import set_parameter
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.notation.numbers import parse_number, parse_whole, show
from nnplayground.ui.diagram import drops
from nnplayground.ui.diagram.links import line_of
from nnplayground.ui.diagram.viewer import DiagramViewer
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.number_field import NumberField


class ValueEditor(NumberField):
    def __init__(self, diagram: DiagramViewer, apply: Callable[[drops.Drop], object]) -> None:
        super().__init__(
            tr("Value"), tr("Type a number and press Enter, or Escape to leave it."), self._enter
        )
        self.setParent(diagram)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._diagram, self._apply_drop = diagram, apply
        self._spot: Spot | None = None
        self.hide()

    def open_on(self, spot: Spot) -> None:
        """Opens the editor on a layer's size, a neuron's bias or a link's weight."""
        diagram, network = self._diagram, self._diagram.document.network
        if spot.is_neuron and spot.unit is not None:
            spot = Spot.bias_of(spot.layer, spot.unit)
        index = spot.parameter(network)
        if spot.unit is not None and index is None:
            return
        diagram.document.view.select(spot)
        layout = diagram.scene.layout
        centre = layout.controls(spot.layer).get("size", layout.lane(spot.layer)).center()
        if index is None:
            self.setText(str(size_of(network.architecture, spot.layer)))
        else:
            self.setText(show(network.parameters[index], 6))
            if (line := line_of(network, layout, spot)) is not None:
                centre = line.center()
        self._spot = spot
        self.setAccessibleName(spot.describe(diagram.document.checkpoint))
        box = QRectF(QPointF(), QSizeF(theme.px(88), self.sizeHint().height()))
        box.moveCenter(diagram.transform.map(centre))
        box.moveTo(
            min(max(box.x(), 0), diagram.width() - box.width()),
            min(max(box.y(), 0), diagram.height() - box.height()),
        )
        self.setGeometry(box.toRect())
        self.show()
        self.setFocus()
        self.selectAll()

    def dismiss(self) -> None:
        self._spot = None
        self.setModified(False)
        if self.hasFocus():
            self._diagram.setFocus()
        self.hide()

    def parse(self) -> float:
        is_size = self._spot is not None and self._spot.unit is None
        return parse_whole(self.text()) if is_size else parse_number(self.text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        entered = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if event.key() == Qt.Key.Key_Escape or (entered and not self.isModified()):
            self.dismiss()
        else:
            super().keyPressEvent(event)
        event.accept()  # or the diagram would take the same Enter and open the editor again

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.dismiss()

    def _enter(self, value: float) -> None:
        spot, document = self._spot, self._diagram.document
        self.dismiss()
        if spot is None:
            return
        if (index := spot.parameter(document.network)) is None:
            self._apply_drop(drops.resizing(spot.layer, int(value)))
        else:
            label = tr("Set bias") if spot.is_bias else tr("Set weight")
            document.rewire(label, lambda network: set_parameter(network, index, value))
