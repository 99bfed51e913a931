"""For regression: predicted against actual, and the residuals."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from nnplayground.data.dataset import Floats
from nnplayground.explain.mistakes import Review
from nnplayground.ui import theme
from nnplayground.ui.charts.axes import Axes, linear_scale
from nnplayground.ui.charts.painting import say, thin_pen
from nnplayground.ui.text import tr
from nnplayground.ui.theme import px
from nnplayground.ui.widgets.picture import Picture

MOST_POINTS = 500
REACH = 10


class ResidualCharts(Picture):
    picked = Signal(int)  # a row of the data set

    def __init__(self) -> None:
        tip = tr(
            "Perfect predictions would lie on the dashed lines. A residual is the actual value minus the "
            "predicted one; a pattern in them is something the network has not learned yet. Click a point to "
            "try that row. Of more than {} rows, an even selection from worst to best is drawn."
        )
        super().__init__(tr("Predicted against actual"), "residualCharts", tip.format(MOST_POINTS))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.review: Review | None = None
        self.probed_row: int | None = None
        self.points: list[tuple[int, QPointF]] = []  # each row's places, as last painted

    def paint(self, painter: QPainter, box: QRectF) -> None:
        review, self.points = self.review, []
        if review is None:
            say(painter, box, self.empty_text)
            return
        width, steps = box.width() / 2, 3 if box.height() < px(300) else 5
        both, residuals = np.concatenate([review.actual, review.predicted]), review.residuals
        values = linear_scale(float(both.min()), float(both.max()), steps + 1)
        largest = float(np.abs(residuals).max()) or 1.0
        faint = theme.colours().faint

        axes = Axes(painter, QRectF(box.left(), box.top(), width - px(8), box.height()), values, values)
        axes.paint(tr("actual"), tr("Predicted {}").format(review.data.schema.target))
        painter.setPen(thin_pen(faint, dashed=True))
        painter.drawLine(axes.area.bottomLeft(), axes.area.topRight())
        self._scatter(painter, axes, review, review.actual, review.predicted)

        around_zero = linear_scale(-largest, largest, steps + 1)
        axes = Axes(
            painter, QRectF(box.left() + width, box.top(), width - px(8), box.height()), values, around_zero
        )
        axes.paint(tr("predicted"), tr("Residual"))
        axes.level(0, faint)
        self._scatter(painter, axes, review, review.predicted, residuals)

    def _scatter(self, painter: QPainter, axes: Axes, review: Review, xs: Floats, ys: Floats) -> None:
        colours = theme.colours()
        drawn = np.linspace(0, len(xs) - 1, min(len(xs), MOST_POINTS)).round().astype(np.intp)
        points = list(map(QPointF, axes.across(xs[drawn]).tolist(), axes.up(ys[drawn]).tolist()))
        self.points += zip(review.rows[drawn].tolist(), points, strict=True)
        colour = theme.translucent(colours.of_part(review.part), 0.55)
        painter.setPen(QPen(colour, px(5 if len(points) < 150 else 3.5), c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(points)
        painter.setPen(QPen(QColor(colours.text), 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for place in np.flatnonzero(review.rows == self.probed_row):
            painter.drawEllipse(axes.point(xs[place], ys[place]), px(5), px(5))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        distances = [((point - event.position()).manhattanLength(), row) for row, point in self.points]
        if distances and min(distances)[0] <= px(REACH):
            self.picked.emit(min(distances)[1])
