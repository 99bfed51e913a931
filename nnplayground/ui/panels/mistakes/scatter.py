"""For regression: predicted against actual, and the residuals."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QResizeEvent

from nnplayground.data.dataset import Floats
from nnplayground.explain.mistakes import Review
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.charts.axes import HUGE, linear_scale
from nnplayground.ui.charts.painting import say
from nnplayground.ui.charts.plot import ZoomablePlot
from nnplayground.ui.theme import px
from nnplayground.ui.widgets.controls import row
from nnplayground.ui.widgets.picture import Picture

MOST_POINTS = 500
REACH = 10  # pixels; a click this near to a point is on it


class RowPlot(ZoomablePlot):
    """A point for each row in view, or for an even selection of them, and a dashed line for perfection."""

    picked = Signal(int)  # a row of the data set

    def __init__(self, name: str, object_name: str) -> None:
        tip = tr(
            "Perfect predictions would lie on the dashed lines. A residual is the actual value minus the "
            "predicted one; a pattern in them is something the network has not learned yet. Click a point to "
            "try that row. Of more than {} rows in view, an even selection from worst to best is drawn.\n"
            "The wheel or Page Up and Down zooms, a drag or the arrows pan, and a double click or Home "
            "shows everything."
        )
        super().__init__(name, object_name, tip.format(MOST_POINTS))
        self.setProperty("picture", None)  # the two are exported together
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.points: Floats = np.empty((0, 3))  # those drawn: the row, x and y
        self.clicked.connect(self._pick)

    def show_rows(self, review: Review, xs: Floats, ys: Floats, probed_row: int | None) -> None:
        (x, y), colours = self.scales, theme.colours()
        points = np.column_stack([review.rows, xs, ys])
        if self.is_zoomed:
            points = points[(xs >= x.low) & (xs <= x.high) & (ys >= y.low) & (ys <= y.high)]
        self.points = points[
            np.linspace(0, len(points) - 1, min(len(points), MOST_POINTS)).round().astype(int)
        ]
        colour = theme.translucent(colours.of_part(review.part), 0.55)
        self.dots("rows", self.points[:, 1], self.points[:, 2], colour, 5 if len(points) < 150 else 3.5)
        probed = points[points[:, 0] == probed_row]
        self.dots("probe", probed[:, 1], probed[:, 2], colours.text, 10, hollow=True)

    def _pick(self, at: QPointF) -> None:
        distances = np.hypot(*(self.pixels(*self.points[:, 1:].T) - (at.x(), at.y())).T)
        if distances.min(initial=np.inf) <= px(REACH):
            self.picked.emit(int(self.points[distances.argmin(), 0]))


class ResidualCharts(Picture):
    picked = Signal(int)  # a row of the data set

    def __init__(self) -> None:
        super().__init__(tr("Predicted against actual"), "residualCharts")
        self.plots: list[RowPlot] = []  # made for the first regression, because pyqtgraph is slow to import
        self._review: Review | None = None
        self._probed_row: int | None = None

    def present(self, review: Review | None, probed_row: int | None) -> None:
        self._review, self._probed_row = review, probed_row
        if review is not None and not self.plots:
            self.plots = [
                RowPlot(tr("Predicted against actual"), "predictedPlot"),
                RowPlot(tr("Residuals"), "residualPlot"),
            ]
            self.setLayout(row(*self.plots, stretch={0: 1, 1: 1}))
            for plot in self.plots:
                plot.picked.connect(self.picked)
                plot.zoomed.connect(self._fill)
        for plot in self.plots:
            plot.setVisible(review is not None)
            if review is None:
                plot.zoom_out()
        self._fill()
        self.update()

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if self._review is None:
            say(painter, box, self.empty_text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fill()

    def _fill(self) -> None:
        if (review := self._review) is None:
            return
        (fit, residual), faint = self.plots, theme.colours().faint
        steps, both = 4 if self.height() < px(300) else 6, np.concatenate([review.actual, review.predicted])
        values = linear_scale(float(both.min()), float(both.max()), steps)
        largest = float(np.abs(review.residuals).max()) or 1.0
        fit.show_axes(values, values, tr("actual"), tr("Predicted {}").format(review.data.schema.target))
        fit.line("perfect", (-HUGE, HUGE), (-HUGE, HUGE), faint, dashed=True)
        fit.show_rows(review, review.actual, review.predicted, self._probed_row)
        residual.show_axes(values, linear_scale(-largest, largest, steps), tr("predicted"), tr("Residual"))
        residual.line("perfect", (-HUGE, HUGE), (0, 0), faint, dashed=True)
        residual.show_rows(review, review.predicted, review.residuals, self._probed_row)
