"""The pieces that can be dragged into the diagram."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QPushButton

from nnplayground.engine.layers import KINDS, LayerKind
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.diagram import drops
from nnplayground.ui.diagram.gestures import Drag
from nnplayground.ui.diagram.widget import Diagram
from nnplayground.ui.widgets.controls import explain


@dataclass(frozen=True)
class Piece:
    name: str
    text: str
    icon: str
    tip: str
    kind: LayerKind | None = None  # None is a single neuron

    @property
    def needs_images(self) -> bool:
        return self.kind is not None and KINDS[self.kind].window is not None


PIECES = (
    Piece("neuron", "neuron", "circle-outline", "One more neuron. Drag it onto a layer."),
    Piece("layer", "layer", "dots-vertical", "A fully connected layer. Drag it into a gap.", "dense"),
    Piece(
        "local",
        "local",
        "grid",
        "A local layer: each unit sees one small patch, with weights of its own.",
        "local",
    ),
    Piece(
        "convolution",
        "conv",
        "checkbox-multiple-blank-outline",
        "A convolution: the same small set of weights slides over the whole image.",
        "convolution",
    ),
    Piece(
        "maxPool",
        "max",
        "arrow-collapse-all",
        "Max pooling: keeps the largest value of each patch.",
        "max-pool",
    ),
    Piece("averagePool", "avg", "blur", "Average pooling: keeps the mean of each patch.", "average-pool"),
)


class PieceButton(QPushButton):
    """Drag it in, or press it to add the piece at the selected layer."""

    def __init__(self, piece: Piece, diagram: Diagram) -> None:
        super().__init__(tr(piece.text))
        self.setObjectName(f"{piece.name}Piece")
        self.setProperty("piece", True)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        explain(self, tr("Add {}").format(tr(piece.text)), tr(piece.tip))
        self.piece, self._diagram = piece, diagram
        self._pressed_at = QPointF()
        self._dragged = False
        self.clicked.connect(self._add_at_selection)

    def recolour(self) -> None:
        self.setIcon(theme.icon(self.piece.icon, theme.colours().hidden))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, self._dragged = event.position(), False
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons() & Qt.MouseButton.LeftButton:
            return
        diagram, kind = self._diagram, self.piece.kind
        moved = (event.position() - self._pressed_at).manhattanLength()
        if not self._dragged and moved >= QApplication.startDragDistance():
            self._dragged = True
            self.setDown(False)
            diagram.setFocus()  # so that Escape reaches it
            aim = drops.aim_new_neuron if kind is None else drops.aim_new_layer(kind)
            diagram.gesture = Drag(diagram, QPointF(), aim, "neuron" if kind is None else "layer")
        diagram.continue_gesture(diagram.mapFromGlobal(event.globalPosition()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragged:
            self._diagram.finish_gesture()
        super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def _add_at_selection(self) -> None:
        plan, selection = self._diagram.document.network.architecture, self._diagram.document.view.selection
        if self.piece.kind is None:
            column = self._diagram.scene.layout.columns[
                selection.layer if selection else max(plan.output - 1, 1)
            ]
            beside = 60 * (selection is None and plan.output == 1)  # no hidden layer yet: start one
            drop = drops.aim_new_neuron(self._diagram.scene.layout, QPointF(column.x - beside, column.top))
        else:
            last_maps = max(index for index, shape in enumerate(plan.shapes) if shape.side > 1 or not index)
            after = selection.layer if selection else last_maps if self.piece.needs_images else plan.output
            drop = drops.inserting(min(after + 1, plan.output), self.piece.kind)
        if drop is not None:
            self._diagram.apply(drop)
