"""The pieces that can be dragged into the diagram."""

from dataclasses import dataclass, replace
from functools import lru_cache

from PySide6.QtCore import QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QPushButton

from nnplayground.base.i18n import N_, tr
from nnplayground.editing.architecture_edits import ADDED_KINDS, gaps_for, kinds_for
from nnplayground.editing.transformer_blocks import block_gaps
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import SKIP_KINDS, Kind
from nnplayground.ui.diagram import drops
from nnplayground.ui.diagram.gestures import Drag
from nnplayground.ui.diagram.widget import Diagram
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import set_name_and_tooltip, set_style_property

ARROW = 20  # the width of the layer piece's right end, which unfolds the other kinds


@dataclass(frozen=True)
class Piece:
    name: str
    text: str
    icon: str
    tip: str
    layer: str = ""  # the kind of layer that it is
    skip: str = ""  # or the kind of skip connection

    @staticmethod
    def of(kind: Kind, **role: str) -> "Piece":
        first, *rest = kind.name.split("-")
        name = first + "".join(word.capitalize() for word in rest)  # as in object names
        return Piece(name, kind.piece or kind.title, kind.icon, kind.tip, **role)

    @property
    def is_folded_away(self) -> bool:
        """Whether it lies behind the layer piece's arrow."""
        return self not in FIRST_PIECES and self.layer not in (drops.BLOCK, "attention", "embedding")

    def kind_in(self, plan: Architecture) -> str:
        return drops.usual_kind(plan) if self is LAYER_PIECE else self.layer

    def gaps_in(self, plan: Architecture) -> list[int]:
        return block_gaps(plan) if self.layer == drops.BLOCK else gaps_for(plan, self.kind_in(plan))

    def applies_to(self, plan: Architecture) -> bool:
        if self.layer:
            return self is LAYER_PIECE or (
                self.layer != drops.usual_kind(plan) and self.layer in _offered(plan)
            )
        if self.skip:
            return plan.output > 1
        return self.name != "bias" or bool(layers_without_biases(plan))


@lru_cache(1)
def _offered(plan: Architecture) -> set[str]:
    """What can be added. The strip asks again and again while it tries what fits."""
    return {kind.name for kind in kinds_for(plan)} | ({drops.BLOCK} if block_gaps(plan) else set())


_DENSE, *_OTHER_LAYERS = (Piece.of(kind, layer=kind.name) for kind in ADDED_KINDS)
LAYER_PIECE = replace(_DENSE, name="layer")
FIRST_PIECES = (
    Piece("neuron", N_("neuron"), "circle-outline", N_("One more neuron. Drag it onto a layer.")),
    LAYER_PIECE,
    Piece(
        "bias",
        N_("bias"),
        "numeric-1-circle-outline",
        N_("A bias for each neuron. Drag it onto a layer that has none."),
    ),
)
PIECES = (
    Piece(
        drops.BLOCK,
        N_("block"),
        "view-column-outline",
        N_(
            "A transformer block: attention, then a small network at each position. "
            "It changes no output until it learns."
        ),
        drops.BLOCK,
    ),
    *(piece for piece in _OTHER_LAYERS if not piece.is_folded_away),
    *FIRST_PIECES,
    *(piece for piece in _OTHER_LAYERS if piece.is_folded_away),
    *(Piece.of(kind, skip=kind.name) for kind in SKIP_KINDS.values() if kind.piece),
)


def layers_without_biases(plan: Architecture) -> list[int]:
    return [index for index, layer in enumerate(plan.layers) if layer.has("biases") and not layer.biases]


class PieceButton(QPushButton):
    """A piece to drag in, or to press to add it at the selected layer."""

    def __init__(self, piece: Piece, diagram: Diagram) -> None:
        super().__init__(tr(piece.text))
        self.setObjectName(f"{piece.name}Piece")
        self.setProperty("piece", True)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        set_name_and_tooltip(self, tr("Add: {piece}").format(piece=tr(piece.text)), tr(piece.tip))
        self.piece, self._diagram = piece, diagram
        self._pressed_at = QPointF()
        self._dragged = False
        self.clicked.connect(self._add_at_selection)

    def recolour(self) -> None:
        self.setIcon(theme.icon(self.piece.icon))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, self._dragged = event.position(), False
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons() & Qt.MouseButton.LeftButton:
            return
        diagram, piece = self._diagram, self.piece
        moved = (event.position() - self._pressed_at).manhattanLength()
        if not self._dragged and moved >= QApplication.startDragDistance():
            self._dragged = True
            self.setDown(False)
            diagram.setFocus()  # so that Escape reaches it
            if self.piece.name == "bias":
                diagram.gesture = Drag(diagram, QPointF(), drops.aim_new_bias, "bias")
            elif piece.layer:
                diagram.gesture = Drag(
                    diagram,
                    QPointF(),
                    drops.aim_new_layer(piece.kind_in(diagram.document.network.architecture)),
                    "layer",
                )
            elif piece.skip:
                diagram.gesture = Drag(diagram, QPointF(), drops.aim_new_skip(piece.skip), "skip")
            else:
                diagram.gesture = Drag(diagram, QPointF(), drops.aim_new_neuron, "neuron")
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
        drop: drops.Drop | None
        if self.piece.name == "bias":
            lacking = layers_without_biases(plan)
            chosen = selection.layer if selection and selection.layer in lacking else min(lacking, default=1)
            drop = drops.using_biases(chosen, True)
        elif self.piece.skip:
            drop = drops.skipping_into(
                plan, selection.layer if selection else plan.output - 1, self.piece.skip
            )
        elif not self.piece.layer:
            column = self._diagram.scene.layout.columns[
                selection.layer
                if selection
                else max(plan.neuron_layers if plan.letters else (plan.output - 1, 1))
            ]
            beside = 60 * (selection is None and plan.output == 1)  # no hidden layer yet: start one
            drop = drops.aim_new_neuron(self._diagram.scene.layout, QPointF(column.x - beside, column.top))
        else:
            gap = selection.layer + 1 if selection else max(self.piece.gaps_in(plan), default=1)
            drop = drops.inserting_near(plan, min(gap, plan.output), self.piece.kind_in(plan))
        if drop is not None:
            self._diagram.apply(drop)


class LayerPiece(PieceButton):
    """The fully connected layer. Where other kinds apply, its arrow unfolds their pieces."""

    arrow_pressed = Signal()

    def __init__(self, piece: Piece, diagram: Diagram) -> None:
        super().__init__(piece, diagram)
        self._arrow = ""  # an icon's name, or none

    @property
    def arrow_box(self) -> QRect:
        return self.rect().adjusted(self.width() - theme.px(ARROW), 0, 0, 0) if self._arrow else QRect()

    def show_arrow(self, offered: bool, unfolded: bool) -> None:
        self._arrow = "" if not offered else "chevron-left" if unfolded else "chevron-down"
        more = [tr("Its arrow, or the Down key, shows the other kinds of layer.")] * offered
        set_name_and_tooltip(self, self.accessibleName(), " ".join([tr(self.piece.tip), *more]))
        set_style_property(self, "arrow", offered)
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(theme.px(ARROW) * bool(self._arrow), 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._arrow:
            with QPainter(self) as painter:
                box = self.arrow_box
                painter.fillRect(box.left(), 4, 1, box.height() - 8, theme.colours().border)
                theme.icon(self._arrow).paint(painter, box.adjusted(1, 3, -3, -3))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._arrow and event.key() == Qt.Key.Key_Down:
            self.arrow_pressed.emit()
        else:
            super().keyPressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.isDown() and self.arrow_box.contains(event.position().toPoint()):
            self.setDown(False)  # so that it is no click on the piece
            self.arrow_pressed.emit()
        super().mouseReleaseEvent(event)
