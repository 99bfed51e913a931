"""The whole series, with the window, the forecasts of the held-out part, and the run into the future."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats, Indices
from nnplayground.explain.evaluation.forecasts import Forecasts
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.axes import Range, linear_scale
from nnplayground.ui.charts.metrics import part_name
from nnplayground.ui.charts.painting import CENTRE, dot, draw_curve, thin_pen, write
from nnplayground.ui.charts.plot import WHEEL_NOTCH, ZOOM_STEP, Key, Plot
from nnplayground.ui.inputs.series.time_axis import TimeScale
from nnplayground.ui.inputs.series.window import Window, series_in
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px

DIGITS = 7
MOST_POINTS = 1200  # of one line
LEAST_STEPS = 12  # in view
MOVES: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
ZOOMS: dict[int, float] = {
    Qt.Key.Key_PageUp: 1 / ZOOM_STEP,
    Qt.Key.Key_PageDown: ZOOM_STEP,
    Qt.Key.Key_Home: 1e9,
}


class ForecastChart(Plot):
    moved = Signal(int, bool)  # the place to forecast, and whether it is still being dragged

    def __init__(self) -> None:
        tip = tr(
            "Each forecast of a known value is made from the true values before it. In the future there are "
            "none, so the network is fed its own answers, and errors add up.\n"
            "A click, a drag or the arrows move the window. The wheel or Page Up and Down zooms, and Home "
            "shows everything."
        )
        super().__init__(tr("Forecast"), "forecastChart", tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.is_cached = True
        self.forecasts: Forecasts | None = None
        self.window_shown: Window | None = None
        self.answer = 0.0  # to the window
        self.corner = QSize(0, 0)  # at the top right, which is kept free for a control
        self._zoomed: Range | None = None
        self._times = self._xs = np.empty(0)  # of the series and its future; xs are about one for each step
        self._stretches: list[tuple[str, int, int]] = []  # a name, and its first and last place

    def present(self, forecasts: Forecasts | None) -> None:
        old, self.forecasts = self.forecasts, forecasts
        if forecasts is not None and (
            old is None or old.data is not forecasts.data or len(old.future) != len(forecasts.future)
        ):
            self._measure_out(forecasts)
        self.replot()

    def _measure_out(self, forecasts: Forecasts) -> None:
        data = forecasts.data
        timeline, values = series_in(data.dataset)
        times = np.r_[timeline.times, timeline.future(len(forecasts.future))]
        if not np.array_equal(times, self._times):
            self._zoomed = None
        self._times, self._xs = times, (times - times[0]) / self._stride(times)
        window, parts = data.schema.input.size, data.rows.items() if data.split.ordered else ()
        self._stretches = [
            (name, 0 if name == "train" else int(rows.min()) + window - 1, int(rows.max()) + window)
            for name, rows in parts
            if len(rows)
        ]
        self._stretches.append(("future", len(values) - 1, len(times) - 1))

    @staticmethod
    def _stride(times: Floats) -> float:
        return float(times[-1] - times[0]) / (len(times) - 1) or 1.0

    def plot(self, box: QRectF) -> None:
        if (forecasts := self.forecasts) is None:
            return
        graph, colours, xs, data = self.add_graph(), theme.colours(), self._xs, forecasts.data
        timeline, values = series_in(data.dataset)
        known = self._in_view(np.arange(len(values)), values)
        held_out = self._in_view(forecasts.places, forecasts.held_out)
        future = self._in_view(np.arange(len(values) - 1, len(xs)), np.r_[values[-1], forecasts.future])
        heights = np.r_[known[1], held_out[1], future[1]]
        # There is room for a trend to go on, but a future that explodes runs off the chart.
        reach = np.ptp(values) * (0.25 + 2 * len(forecasts.future) / len(values))
        low, high = np.clip([heights.min(), heights.max()], values.min() - reach, values.max() + reach)
        keys = [
            Key(colours.faint, data.schema.input.series.name if data.schema.input.series else ""),
            Key(colours.input, tr("window")),
            Key(colours.of_part(data.held_out_part), tr("one step ahead")),
            Key(colours.output, tr("fed its own answers")),
        ]
        x = TimeScale(
            *self._span,
            origin=float(self._times[0]),
            stride=self._stride(self._times),
            are_dates=timeline.are_dates,
        )
        below = self.add_heading(box.adjusted(0, px(5), -self.corner.width(), 0), "", keys)
        below.setRight(box.right())
        below.setTop(max(below.top(), self.corner.height()) + self.line_height / 2)
        graph.lay_out(below, x, linear_scale(float(low), float(high)), "", self.text_size)
        weight = self.line_weight if len(known[0]) < box.width() / 2 else 1
        graph.line(*known, colours.faint, weight)
        if data.split.ordered:
            graph.line(*held_out, keys[2].colour, weight)
        else:
            graph.dots(*held_out, keys[2].colour, 2 + self.line_weight)
        graph.line(*future, colours.output, self.line_weight)

    @property
    def _span(self) -> Range:
        return self._zoomed or (0.0, float(self._xs[-1]))

    def _in_view(self, places: Indices, heights: Floats) -> tuple[Floats, Floats]:
        """The part of a line that is in view. Of a long one, the lowest and highest point of each stretch."""
        first, last = np.searchsorted(places, np.searchsorted(self._xs, self._span))
        seen = slice(max(first - 1, 0), last + 1)
        places, heights = places[seen], np.nan_to_num(heights[seen]).clip(-1e290, 1e290)
        if (size := 2 * len(places) // MOST_POINTS) > 2:
            starts = np.arange(0, len(places) - size + 1, size)
            stretches = heights[: len(starts) * size].reshape(-1, size)
            kept = np.unique(
                np.r_[starts + stretches.argmin(1), starts + stretches.argmax(1), len(places) - 1]
            )
            places, heights = places[kept], heights[kept]
        return self._xs[places], heights

    def _column(self, first: int, last: int) -> QRectF:
        """The graph's full height between two places."""
        graph = self.graphs[0]
        left, right = (graph.point(self._xs[min(each, len(self._xs) - 1)], 0).x() for each in (first, last))
        return QRectF(left, graph.area.top(), right - left, graph.area.height()).intersected(graph.area)

    def paint(self, painter: QPainter, box: QRectF) -> None:
        super().paint(painter, box)
        colours = theme.colours()
        painter.setFont(theme.font(self.text_size))
        for name, first, last in self._stretches if self.graphs else ():
            colour = colours.output if name == "future" else colours.of_part(name)
            column = self._column(first, last)
            if name != "train":
                painter.fillRect(column, theme.translucent(colour, 0.07))
            title = tr("future") if name == "future" else part_name(name)
            if painter.fontMetrics().horizontalAdvance(title) <= column.width():
                above = QRectF(
                    column.left(), column.top() - self.line_height, column.width(), self.line_height
                )
                write(painter, above, title, colours.muted, CENTRE)

    def paint_marks(self, painter: QPainter) -> None:
        graph, colours, window = self.graphs[0], theme.colours(), self.window_shown
        if window is not None and window.place < len(self._xs):
            first = window.place - len(window.values)
            painter.save()
            painter.setClipRect(graph.area.adjusted(-px(5), -px(5), px(5), px(5)))
            painter.fillRect(self._column(first, window.place - 1), theme.translucent(colours.input, 0.12))
            pixels = graph.pixels(self._xs[first : window.place + 1], np.r_[window.values, self.answer])
            draw_curve(painter, pixels[:-1], colours.input)
            painter.setPen(thin_pen(colours.output, dashed=True))
            painter.drawLine(QPointF(*pixels[-2]), QPointF(*pixels[-1]))
            dot(painter, QPointF(*pixels[-1]), colours.card, 3 + self.line_weight)
            dot(painter, QPointF(*pixels[-1]), colours.output, 1.5 + self.line_weight)
            painter.restore()
        if self.pointer is not None and graph.area.contains(self.pointer):
            self._paint_readout(painter, self._place_at(self.pointer))

    def _paint_readout(self, painter: QPainter, place: int) -> None:
        assert self.forecasts is not None
        colours, forecasts = theme.colours(), self.forecasts
        timeline, values = series_in(forecasts.data.dataset)
        if place >= len(values):
            found = [(colours.output, tr("forecast"), forecasts.future[place - len(values)])]
        else:
            found = [(colours.faint, tr("value"), values[place])]
        ink = colours.of_part(forecasts.data.held_out_part).name()
        found += [(ink, tr("forecast"), each) for each in forecasts.held_out[forecasts.places == place]]
        points = [self.graphs[0].point(self._xs[place], height) for _, _, height in found]
        for (colour, _, _), point in zip(found, points, strict=True):
            dot(painter, point, colour)
        keys = [Key(colour, name, show(height, DIGITS)) for colour, name, height in found]
        self.callout(painter, points[0], timeline.texts(self._times[place])[0], keys)

    def _place_at(self, pixel: QPointF) -> int:
        return int(np.abs(self._xs - self.graphs[0].value_at(pixel)[0]).argmin())

    def _zoom(self, factor: float, about: float) -> None:
        (low, high), whole = self._span, float(self._xs[-1])
        length = min(max((high - low) * factor, LEAST_STEPS), whole)
        start = min(max(about - length * min(max((about - low) / (high - low), 0.1), 0.9), 0), whole - length)
        self._zoomed = None if length == whole else (start, start + length)
        self.replot()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if event.buttons() & Qt.MouseButton.LeftButton and self.graphs:
            self.moved.emit(self._place_at(event.position()), True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.graphs:
            self.moved.emit(self._place_at(event.position()), False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.graphs:
            about = self.graphs[0].value_at(event.position())[0]
            self._zoom(ZOOM_STEP ** (-event.angleDelta().y() / WHEEL_NOTCH), about)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.graphs or self.window_shown is None or event.key() not in MOVES | ZOOMS:
            return super().keyPressEvent(event)
        place = min(max(self.window_shown.place + MOVES.get(event.key(), 0), 0), len(self._xs) - 1)
        self.moved.emit(place, False)
        return self._zoom(ZOOMS.get(event.key(), 1), float(self._xs[place]))  # the view follows the window
