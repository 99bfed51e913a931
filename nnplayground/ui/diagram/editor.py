"""The diagram with its strip of pieces and tools."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLayout, QSizePolicy

from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.ui.diagram.legend import ColourScale, QuantityButton
from nnplayground.ui.diagram.palette import (
    LAYER_PIECE,
    PIECES,
    LayerPiece,
    PieceButton,
)
from nnplayground.ui.diagram.pruning import PruningBar
from nnplayground.ui.diagram.scene import DiagramScene
from nnplayground.ui.diagram.widget import Diagram
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import (
    STRETCH,
    IconButton,
    column,
    label,
    left_unfolded,
    menu_entry,
    remember_unfolded,
    row,
)
from nnplayground.ui.widgets.panel import Panel

STRIP_HEIGHT = 30
CORNER = 32  # kept free for the button that enlarges the diagram
# What the strip gives up, in this order, until it fits.
SAVINGS = ("long_legend", "invitation", "colour_scale", "kind_names", "names")


class DiagramEditor(Panel):
    watches = Change.ARCHITECTURE | Change.DISPLAY

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.diagram = Diagram(document)
        self.layer_piece = LayerPiece(LAYER_PIECE, self.diagram)
        self.layer_piece.arrow_pressed.connect(self._fold_kinds)
        self._shows_kinds = left_unfolded("layerKinds")
        self.pieces = [
            self.layer_piece if piece is self.layer_piece.piece else PieceButton(piece, self.diagram)
            for piece in PIECES
        ]
        self.pruning = PruningBar(document)
        self.pruning.hide()
        self._invitation = label(tr("Drag in"), "caption")
        self.legend, self._scale = QuantityButton(document.view), ColourScale()
        menu = self.legend.menu()
        menu.setToolTipsVisible(True)
        menu.addSeparator()
        tip = tr("Drag across links to cut them, or to restore cut ones. Shift+drag does the same.")
        self._cut = menu_entry(menu, "cutLinks", tr("Cut Links"), tip, checkable=True)
        self._cut.toggled.connect(self._take_scissors)
        self._scissors = IconButton("content-cut", tr("Stop cutting"), tip, self._cut.toggle, named=True)
        self._scissors.setCheckable(True)
        tip = tr("Cut the weakest links with a slider, and watch the score.")
        prune = menu_entry(menu, "prune", tr("Prune"), tip, checkable=True)
        prune.toggled.connect(self.pruning.setVisible)
        self.pruning.dismissed.connect(prune.toggle)
        self._fit = IconButton(
            "fit-to-screen-outline", tr("Fit"), tr("Show the whole network."), self.diagram.fit
        )
        self._strip = row(
            self._invitation,
            *self.pieces,
            STRETCH,
            self._scissors,
            self._fit,
            self.legend,
            self._scale,
            spacing=4,
        )
        self._strip.addStrut(STRIP_HEIGHT)  # so that the diagram stays put when a tool comes or goes
        layout = column(self._strip, self.pruning, self.diagram, spacing=0, stretch={2: 1})
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.diagram.composed.connect(self._follow)
        self.diagram.zoomed.connect(self._fill_strip)
        self._follow(self.diagram.scene)

    def refresh(self, changes: Change) -> None:
        if changes & Change.THEME:
            self._strip.setContentsMargins(theme.GRID, 2, theme.px(CORNER), 0)
            for button in self.pieces:
                button.recolour()
        if not self.document.view.display.editing_aids:
            self._cut.setChecked(False)
        self._fill_strip()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fill_strip()

    def _fold_kinds(self) -> None:
        self._shows_kinds = not self._shows_kinds
        remember_unfolded("layerKinds", self._shows_kinds)
        self._fill_strip()

    def _take_scissors(self, on: bool) -> None:
        self.diagram.slicing = on
        self._scissors.setChecked(on)
        self._fill_strip()

    def _follow(self, scene: DiagramScene) -> None:
        self._scale.show_scene(scene)
        if scene.quantity != self.legend.quantity:
            self._fill_strip()

    def _fill_strip(self) -> None:
        for count in range(len(SAVINGS) + 1):
            if self._show_parts_except(SAVINGS[:count]) <= self.width():
                break

    def _show_parts_except(self, saved: tuple[str, ...]) -> int:
        """Shows all of the strip but the parts named in `saved`, and returns the width that takes."""
        display, plan = self.document.view.display, self.document.network.architecture
        layers = display.editing_aids and display.offers("layer-piece")
        neurons = display.editing_aids and display.offers("neuron-piece")
        self.legend.show_quantity(self.diagram.scene.quantity, brief="long_legend" in saved)
        wanted = {
            self._invitation: (layers or neurons) and "invitation" not in saved,
            self.legend: True,
            self._scale: "colour_scale" not in saved,
            self._scissors: self._cut.isChecked(),
            self._fit: self.diagram.zoom > 1,
        }
        self._cut.setVisible(bool(self.diagram.scene.layout.node_columns))
        self.layer_piece.show_arrow(True, self._shows_kinds)
        for button in self.pieces:
            special = button.piece.is_folded_away
            named = ("kind_names" if special else "names") not in saved
            button.setText(tr(button.piece.text) if named else "")
            offered = neurons if button.piece.name == "neuron" else layers
            wanted[button] = offered and (not special or self._shows_kinds) and button.piece.applies_to(plan)
        for widget, shown in wanted.items():
            widget.setVisible(shown)
        self._strip.invalidate()
        return self._strip.sizeHint().width()
