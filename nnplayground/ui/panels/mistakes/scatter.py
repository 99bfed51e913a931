"""For regression: predicted against actual, and the residuals."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QWheelEvent

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.explain.evaluation.mistakes import Review
from nnplayground.ui.charts.axes import linear_scale
from nnplayground.ui.charts.painting import is_on_screen, write_placeholder
from nnplayground.ui.charts.plot import ZOOM_STEP, Plot
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.controls import row
from nnplayground.ui.widgets.picture import ARROWS, Picture

MOST_POINTS = 500
REACH = 10  # pixels; a click this near to a point is on it
ZOOM_KEYS: dict[int, float] = {
    Qt.Key.Key_PageUp: 1 / ZOOM_STEP,
    Qt.Key.Key_PageDown: ZOOM_STEP,
    Qt.Key.Key_Home: 1e9,
}


class RowPlot(Plot):
    """A point for each row in view, or for an even selection of them, and a dashed line for perfection."""

    picked = Signal(int)  # a row of the data set

    def __init__(self, name: str, object_name: str, residuals: bool) -> None:
        tip = tr(
            "Perfect predictions would lie on the dashed lines. A residual is the target minus the "
            "prediction; a pattern in them is something the network has not learned yet. Click a point to "
            "try that sample. Of more than {count} in view, an even selection from worst to best is "
            "drawn.\n"
            "The wheel or Page Up and Down zooms, a drag or the arrows pan, and a double click or Home "
            "shows everything."
        )
        super().__init__(name, object_name, tip.format(count=MOST_POINTS))
        self.setProperty("picture", None)  # the two are exported together
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.review: Review | None = None
        self.probed_row: int | None = None
        self.points: Floats = np.empty((0, 3))  # those drawn: the row, x and y
        self._residuals = residuals
        self._probed: Floats = np.empty((0, 2))  # the current input's point, if it is in view
        self._pressed = self._dragged = QPointF()

    def plot(self, box: QRectF) -> None:
        if (review := self.review) is None:
            return
        graph, colours = self.add_graph(), theme.colours()
        both = np.concatenate([review.actual, review.predicted])
        x = y = linear_scale(float(both.min()), float(both.max()))
        if self._residuals:
            largest = float(np.abs(review.residuals).max()) or 1.0
            xs, ys, y = review.predicted, review.residuals, linear_scale(-largest, largest)
            title, x_name = tr("Residual"), tr("predicted")
        else:
            xs, ys = review.actual, review.predicted
            title, x_name = (
                tr("Predicted {target}").format(target=review.data.shown_schema.targets[review.target]),
                tr("target"),
            )
        graph.lay_out(self.add_heading(box, title), x, y, x_name, self.text_size)
        (left, right), (low, high) = graph.visible_ranges
        points = np.column_stack([review.rows, xs, ys])[
            (xs >= left) & (xs <= right) & (ys >= low) & (ys <= high)
        ]
        self._probed = points[points[:, 0] == self.probed_row, 1:]
        self.points = points[
            np.linspace(0, len(points) - 1, min(len(points), MOST_POINTS)).round().astype(int)
        ]
        graph.line((left, right), (0, 0) if self._residuals else (left, right), colours.faint, 1, dashed=True)
        size = (5 if len(points) < 150 else 3.5) * (1.5 if box.height() > px(400) else 1)
        opacity = 0.9 if len(self.points) <= 100 else 0.55  # many must show through each other
        graph.dots(
            self.points[:, 1],
            self.points[:, 2],
            theme.translucent(colours.of_part(review.part), opacity),
            size,
        )

    def paint_marks(self, painter: QPainter) -> None:
        painter.setPen(QPen(QColor(theme.colours().text), 1.5))
        for x, y in self._probed if is_on_screen(painter) else ():
            painter.drawEllipse(self.graphs[0].point(x, y), px(5), px(5))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._dragged = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton and self.graphs:
            box, start, self._dragged = self.graphs[0].view_box, self._dragged, event.position()
            box.translateBy(box.mapSceneToView(start) - box.mapSceneToView(self._dragged))
            self.replot()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        clicked = event.button() == Qt.MouseButton.LeftButton and (at - self._pressed).manhattanLength() < 5
        if clicked and self.graphs:
            distances = np.hypot(*(self.graphs[0].pixels(*self.points[:, 1:].T) - at.toTuple()).T)
            if distances.min(initial=np.inf) <= px(REACH):
                self.picked.emit(int(self.points[distances.argmin(), 0]))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._pressed = QPointF()
        for graph in self.graphs:
            graph.zoom_out()
        self.replot()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.graphs:
            self.view.wheelEvent(event)
            self.replot()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ZOOM_KEYS and self.graphs:
            self.graphs[0].view_box.scaleBy((ZOOM_KEYS[event.key()],) * 2)
        elif event.key() in ARROWS and self.graphs:
            across, down = ARROWS[event.key()]
            self.graphs[0].pan(0.1 * across, -0.1 * down)
        else:
            super().keyPressEvent(event)
        self.replot()


class ResidualCharts(Picture):
    picked = Signal(int)  # a row of the data set

    def __init__(self) -> None:
        super().__init__(tr("Prediction against target"), "residualCharts")
        self.plots = [
            RowPlot(tr("Prediction against target"), "predictedPlot", residuals=False),
            RowPlot(tr("Residuals"), "residualPlot", residuals=True),
        ]
        self.setLayout(row(*self.plots, stretch={0: 1, 1: 1}))
        for plot in self.plots:
            plot.picked.connect(self.picked)

    def present(self, review: Review | None, probed_row: int | None) -> None:
        for plot in self.plots:
            plot.review, plot.probed_row = review, probed_row
            for graph in plot.graphs if review is None else ():
                graph.zoom_out()
            plot.setVisible(review is not None)
            plot.replot()
        self.update()

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if self.plots[0].review is None:
            write_placeholder(painter, box, self.empty_text)
