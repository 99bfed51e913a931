"""The diagram with its strip of pieces and tools."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLayout, QSizePolicy

from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.diagram.legend import ColourScale, QuantityButton
from nnplayground.ui.diagram.palette import PIECES, PieceButton, layers_without_biases
from nnplayground.ui.diagram.pruning import PruningBar
from nnplayground.ui.diagram.scene import DiagramScene
from nnplayground.ui.diagram.widget import Diagram
from nnplayground.ui.panel import Panel
from nnplayground.ui.widgets.controls import STRETCH, IconButton, column, label, row

STRIP_HEIGHT = 30
CORNER = 32  # kept free for the button that enlarges the diagram
# What the strip gives up, in this order, until it fits. The menus still have all of it.
SAVINGS = (
    "bias_switch",
    "long_legend",
    "invitation",
    "image_names",
    "colour_scale",
    "names",
    "image_pieces",
    "tools",
)


class DiagramEditor(Panel):
    watches = Change.ARCHITECTURE | Change.DISPLAY

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.diagram = Diagram(document)
        self.pieces = [PieceButton(piece, self.diagram) for piece in PIECES]
        self.pruning = PruningBar(document)
        self.pruning.hide()
        self._invitation = label(tr("Drag in"), "caption")
        self.legend, self._scale = QuantityButton(document.view), ColourScale()
        self._bias = IconButton(
            "numeric-1-circle-outline",
            tr("Bias nodes"),
            tr("Show or hide the bias nodes. This changes only the picture, not whether biases are used."),
            lambda: document.view.set_display(bias_nodes=self._bias.isChecked()),
        )
        self._scissors = IconButton(
            "content-cut",
            tr("Cut links"),
            tr("Drag across links to cut them, or to restore cut ones. Shift+drag does the same."),
        )
        self._scissors.toggled.connect(lambda on: setattr(self.diagram, "slicing", on))
        self._prune = IconButton(
            "leaf", tr("Prune"), tr("Cut the weakest links with a slider, and watch the score.")
        )
        self._prune.toggled.connect(self.pruning.setVisible)
        tools = self._bias, self._scissors, self._prune
        for tool in tools:
            tool.setCheckable(True)
        self._fit = IconButton(
            "fit-to-screen-outline", tr("Fit"), tr("Show the whole network."), self.diagram.fit
        )
        self._strip = row(
            self._invitation, *self.pieces, STRETCH, self.legend, self._scale, *tools, self._fit, spacing=3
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
        self._bias.setChecked(self.document.view.display.bias_nodes)
        if changes & Change.THEME:
            self._strip.setContentsMargins(theme.GRID, 2, theme.px(CORNER), 0)
            for button in self.pieces:
                button.recolour()
        if not self.document.view.display.editing_aids:
            self._scissors.setChecked(False)
        self._fill_strip()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fill_strip()

    def _follow(self, scene: DiagramScene) -> None:
        self._scale.show_scene(scene)
        if scene.quantity != self.legend.quantity:
            self._fill_strip()

    def _fill_strip(self) -> None:
        for count in range(len(SAVINGS) + 1):
            if self._show_all_but(SAVINGS[:count]) <= self.width():
                break

    def _show_all_but(self, saved: tuple[str, ...]) -> int:
        """Returns the width that takes."""
        editing, images = self.document.view.display.editing_aids, self.document.network.layers[0].side > 1
        self.legend.show_quantity(self.diagram.scene.quantity, brief="long_legend" in saved)
        wanted = {
            self._invitation: editing and "invitation" not in saved,
            self.legend: True,
            self._scale: "colour_scale" not in saved,
            self._bias: editing and "bias_switch" not in saved,
            self._scissors: editing and "tools" not in saved,
            self._prune: editing and "tools" not in saved,
            self._fit: self.diagram.zoom > 1,
        }
        for button in self.pieces:
            special = button.piece.needs_images
            named = ("image_names" if special else "names") not in saved
            button.setText(tr(button.piece.text) if named else "")
            wanted[button] = editing and (not special or (images and "image_pieces" not in saved))
            if button.piece.name == "bias":
                wanted[button] &= bool(layers_without_biases(self.document.network.architecture))
        for widget, shown in wanted.items():
            widget.setVisible(shown)
        self._strip.invalidate()
        return self._strip.sizeHint().width()
