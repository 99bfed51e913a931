"""The slider that cuts the weakest links while the score is watched."""

from PySide6.QtCore import Signal

from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.editing.pruning import prune
from nnplayground.engine.network import Network
from nnplayground.ui.charts.metrics import score_text
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import IconButton, Slider, label, row
from nnplayground.ui.widgets.panel import Panel


class PruningBar(Panel):
    watches = Change.WEIGHTS | Change.SCORES
    dismissed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._unpruned: Network | None = None  # so that sliding back restores the weights
        self._pruned: Network | None = None
        self._share, self._is_pruning = 0.0, False
        tip = tr("Cut this share of the links, the weakest of each connection first. Slide back to undo it.")
        self.slider = Slider(tr("Prune"), tip, 0, 0.99, self._prune, steps=99)
        self._result = label(role="muted")
        self._result.setMinimumWidth(theme.px(200))
        close = IconButton(
            "close", tr("Close"), tr("Put the slider away. What is cut stays cut."), self.dismissed.emit
        )
        layout = row(label(tr("Prune"), "strong"), self.slider, self._result, close)
        layout.setContentsMargins(12, 0, 12, theme.GRID // 2)
        self.setLayout(layout)

    def refresh(self, changes: Change) -> None:
        document = self.document
        if self._pruned is not document.network and not self._is_pruning:  # this is the new starting point
            self._unpruned, self._pruned, self._share = None, None, 0.0
            self.slider.show_value(0)
        text = tr("{count:,} cut").format(count=sum(count.cut for count in document.network.counts))
        data = document.checkpoint.data
        if data is not None and (score := document.scores.get(data.held_out_part)):
            scored = score_text(data.held_out_part, data.lead_metric, score)
            text += f" · {scored if document.scores_are_current or document.running else tr('measuring…')}"
        self._result.setText(text)

    def _prune(self, share: float) -> None:
        self.document.train(False)
        if self._unpruned is None:
            self.document.end_gesture()
            self._unpruned = self.document.network
        unpruned = self._unpruned
        self._is_pruning = True
        if self.document.rewire(tr("Prune"), lambda network: prune(unpruned, share), gesture=self):
            self._pruned, self._share = self.document.network, share
        self._is_pruning = False
        self.slider.show_value(self._share)
