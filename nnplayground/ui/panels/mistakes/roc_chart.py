"""The ROC curve, with a dot for the threshold that can be dragged along it."""

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from nnplayground.base.i18n import tr
from nnplayground.explain.evaluation.roc import OWN_THRESHOLD, Roc
from nnplayground.explain.notation.numbers import fixed
from nnplayground.ui.charts.axes import Scale
from nnplayground.ui.charts.metrics import part_name
from nnplayground.ui.charts.plot import Key, Plot
from nnplayground.ui.style import theme

STEPS = 1000  # of the threshold, from 0 to 1


class RocChart(Plot):
    dragged = Signal(float)  # to this threshold

    def __init__(self) -> None:
        tip = tr(
            "Each threshold finds a share of one class, and raises false alarms on a share of the other. "
            "The area under the curve is 1 for a perfect network, and 0.5 for guessing. Drag the dot."
        )
        super().__init__(tr("ROC curve"), "rocCurve", tip)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.roc: Roc | None = None
        self.threshold = OWN_THRESHOLD

    def plot(self, box: QRectF) -> None:
        if (roc := self.roc) is None or not roc.has_both_classes:
            return
        graph, colours, shares = self.add_graph(), theme.colours(), Scale(0, 1, "percent")
        colour = colours.of_part(roc.part)
        keys = [
            Key(colour, tr("recall on {part}").format(part=part_name(roc.part))),
            Key(colours.faint, tr("guessing"), dashed=True),
        ]
        room = self.add_heading(box, tr("ROC curve · area {area}").format(area=fixed(roc.area, 3)), keys)
        graph.lay_out(room, shares, shares, tr("false alarms"), self.text_size)
        graph.line((0, 1), (0, 1), colours.faint, 1, dashed=True)
        graph.line(*roc.curve, colour, self.line_weight)
        alarms, recall = map(float, roc.rates(self.threshold))
        graph.dot(alarms, recall, colours.text, 4)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton and self.graphs and self.roc is not None:
            thresholds = np.arange(STEPS + 1) / STEPS
            offsets = self.graphs[0].pixels(*self.roc.rates(thresholds)) - event.position().toTuple()
            # Of the thresholds that share the nearest point, the one closest to the network's own.
            nearest = np.lexsort((np.abs(thresholds - OWN_THRESHOLD), np.hypot(*offsets.T)))[0]
            self.dragged.emit(float(thresholds[nearest]))
