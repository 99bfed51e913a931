"""The diagram with its strip of pieces and tools."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.diagram.legend import Legend
from nnplayground.ui.diagram.palette import PIECES, PieceButton
from nnplayground.ui.diagram.pruning import PruningBar
from nnplayground.ui.diagram.widget import Diagram
from nnplayground.ui.panel import Panel
from nnplayground.ui.widgets.controls import STRETCH, IconButton, column, label, row

ROOM_FOR_ALL_NAMES, ROOM_FOR_INVITATION = 760, 480


class DiagramEditor(Panel):
    watches = Change.ARCHITECTURE | Change.DISPLAY

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.diagram = Diagram(document)
        self.pieces = [PieceButton(piece, self.diagram) for piece in PIECES]
        self.pruning = PruningBar(document)
        self.pruning.hide()
        self._invitation, legend = label(tr("Drag in"), "muted"), Legend()
        self.diagram.scale_changed.connect(legend.show_scale)

        self._bias = IconButton(
            "numeric-1-circle-outline",
            tr("Bias nodes"),
            tr("Show or hide the bias nodes. This changes only the picture, not whether biases are used."),
            lambda: document.view.set_display(bias_nodes=self._bias.isChecked()),
        )
        scissors = IconButton(
            "content-cut",
            tr("Cut links"),
            tr("Drag across links to cut them, or to restore cut ones. Shift+drag does the same."),
        )
        scissors.toggled.connect(lambda on: setattr(self.diagram, "slicing", on))
        prune = IconButton(
            "leaf", tr("Prune"), tr("Cut the weakest links with a slider, and watch the score.")
        )
        prune.toggled.connect(self.pruning.setVisible)
        for tool in (self._bias, scissors, prune):
            tool.setCheckable(True)
        fit = IconButton(
            "fit-to-screen-outline",
            tr("Fit"),
            tr("Show the whole network. Scroll to zoom; drag to pan."),
            self.diagram.fit,
        )
        strip = row(
            self._invitation,
            *self.pieces,
            STRETCH,
            legend,
            self._bias,
            scissors,
            prune,
            fit,
            spacing=4,
        )
        strip.setContentsMargins(12, 6, 6, 2)
        layout = column(strip, self.pruning, self.diagram, spacing=0)
        layout.setStretch(2, 1)
        layout.setContentsMargins(0, 0, 0, 3)  # clear of the card's round corners
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)

    def refresh(self, changes: Change) -> None:
        self._bias.setChecked(self.document.view.display.bias_nodes)
        for button in self.pieces:
            button.setVisible(not button.piece.needs_images or self.document.network.layers[0].side > 1)
            if changes & Change.THEME:
                button.recolour()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._invitation.setVisible(self.width() >= theme.px(ROOM_FOR_INVITATION))
        roomy = self.width() >= theme.px(ROOM_FOR_ALL_NAMES)
        for button in self.pieces:
            button.setText(tr(button.piece.text) if roomy or not button.piece.needs_images else "")
