"""The loss as a curve over one weight, or as a contour map over a plane. The ball can be dragged."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent

from nnplayground.base.i18n import tr
from nnplayground.explain.landscape.contours import contour_segments, depths
from nnplayground.explain.landscape.survey import Landscape
from nnplayground.explain.notation.numbers import show, show_apart
from nnplayground.ui.charts.axes import Scale, linear_scale
from nnplayground.ui.charts.painting import (
    CENTRE,
    RIGHT,
    dot,
    draw_curve,
    is_on_screen,
    thin_pen,
    write,
)
from nnplayground.ui.charts.plot import LARGE, WHEEL_NOTCH, Key, Plot
from nnplayground.ui.panels.landscape.look import (
    CONTOUR,
    Trail,
    draw_arrow,
    draw_ball,
    draw_trails,
    ground_pixels,
    racer_colour,
)
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.picture import ARROWS


class LandscapePlot(Plot):
    dragged = Signal(object)  # to a place
    dropped = Signal()
    stepped = Signal(int, int)  # by an arrow key: right and up
    zoomed = Signal(float)  # by this factor on the reach
    resized = Signal()

    def __init__(self) -> None:
        tip = tr(
            "The loss that the network would have with other weights. Drag the ball, or move it with the "
            "arrow keys. The wheel, + and − zoom."
        )
        super().__init__(tr("Loss landscape"), "landscapePlot", tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.land: Landscape | None = None
        self.names: list[str] = []  # of the axes
        self.trails: list[Trail] = []
        self.dragging = False
        self._wheel = 0

    @property
    def text_size(self) -> int:
        return 13 if self.height() >= px(LARGE) else 11

    @property
    def map_area(self) -> QRectF:
        left, below = px(3.4 * self.text_size), self.line_height + 2
        return QRectF(
            left, px(6), max(self.width() - left - px(10), 8), max(self.height() - below - px(6), 8)
        )

    def present(self, land: Landscape | None, names: list[str], empty_text: str) -> None:
        """Shows that landscape. While only the ball moves over a map, the ground is not plotted again."""
        self.is_cached = land is not None and land.heights.ndim == 2
        same_ground = land and self.land and land.heights is self.land.heights and names == self.names
        self.land, self.names, self.empty_text = land, names, empty_text
        self.update() if self.is_cached and same_ground else self.replot()

    def plot(self, box: QRectF) -> None:
        if self.land is not None:
            self._plot_curve(box, self.land) if self.land.heights.ndim == 1 else self._plot_map(self.land)

    def paint(self, painter: QPainter, box: QRectF) -> None:
        super().paint(painter, box)
        if self.land is not None and self.land.heights.ndim == 2:
            image = theme.image_of(ground_pixels(depths(self.land.heights)[::-1]))
            nodes = QRectF(image.rect()).adjusted(0.5, 0.5, -0.5, -0.5)  # they are the pixels' centres
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.map_area, image, nodes)

    def paint_labels(self, painter: QPainter) -> None:
        if self.land is not None and self.land.heights.ndim == 2:
            area = self.map_area
            self._tag(painter, f"↑ {self.names[1]}", area.topLeft())
            self._tag(painter, f"{self.names[0]} →", area.bottomRight())
            if area.width() >= px(300):
                self._draw_key(painter, self.land, area)

    def paint_marks(self, painter: QPainter) -> None:
        assert self.land is not None
        (self._draw_descent if self.land.heights.ndim == 1 else self._draw_paths)(painter, self.land)

    @property
    def _ball_radius(self) -> float:
        return self.text_size - 6

    def _plot_curve(self, box: QRectF, land: Landscape) -> None:
        colours, graph, (span,) = theme.colours(), self.add_graph(), land.extent.spans
        keys = [
            Key(colours.muted, tr("tangent"), dashed=True),
            Key(racer_colour("sgd"), tr("the next steps")),
        ]
        room = self.add_heading(box, tr("Loss"), keys, most_lines=1)
        heights = np.append(land.heights, [land.loss] * land.extent.holds(land.ball))
        low, high = heights.min(), heights.max()
        scale = linear_scale(max(low - (high - low) / 20, 0), high)
        graph.lay_out(room, Scale(*span), scale, self.names[0], self.text_size)
        graph.line(np.linspace(*span, len(land.heights)), land.heights, colours.text, self.line_weight)

    def _plot_map(self, land: Landscape) -> None:
        graph, area, (x, y) = self.add_graph(), self.map_area, land.extent.spans
        graph.lay_out(area, Scale(*x), Scale(*y), size=self.text_size, outside=("left", "bottom"))
        count = 16 if area.height() >= px(300) else 10
        levels = np.square((np.arange(count) + 0.5) / count)
        across, up = contour_segments(np.square(depths(land.heights)), levels).reshape(-1, 2).T
        xs, ys = np.interp(across, (0, 1), x), np.interp(up, (0, 1), y)
        graph.line(xs, ys, CONTOUR[theme.colours().name], 1, connect="pairs")

    def _draw_descent(self, painter: QPainter, land: Landscape) -> None:
        """Paints the ball on the curve, its tangent and its next steps."""
        assert land.steps is not None
        colours, graph, descent = theme.colours(), self.graphs[0], racer_colour("sgd")
        (ball,), (derivative,), steps = land.ball, land.gradient, land.steps
        at, hops = graph.point(ball, land.loss), graph.pixels(np.ravel(steps.places), steps.losses)
        painter.save()
        painter.setClipRect(graph.area.adjusted(-4, -4, 4, 4))
        nudge = land.extent.reach / 100
        tangent = QLineF(at, graph.point(ball + nudge, land.loss + nudge * derivative))
        tangent.setLength(graph.area.width() / 4)
        painter.setPen(thin_pen(colours.muted, dashed=True))
        painter.drawLine(tangent.pointAt(-1), tangent.p2())
        draw_curve(painter, hops[1:], theme.translucent(descent, 0.6), bold=False)
        for hop in hops[1:]:
            dot(painter, QPointF(*hop), descent, self._ball_radius / 2)
        if len(hops) > 1:
            draw_arrow(painter, QLineF(at, QPointF(*hops[1])), descent)
        painter.restore()
        if land.extent.holds(land.ball):
            draw_ball(painter, at, self._ball_radius)

    def _draw_paths(self, painter: QPainter, land: Landscape) -> None:
        """Paints the ball on the map, the paths that lead to it, and the loss under the pointer."""
        colours, graph, area, radius = theme.colours(), self.graphs[0], self.map_area, self._ball_radius
        painter.save()
        painter.setClipRect(area)
        at, whole_run = graph.point(*land.ball), not land.request.indices
        if not land.request.racing:
            path = graph.pixels(*land.path.places.T)
            draw_curve(painter, path, colours.text, bold=whole_run)
            for place in path[:: 1 + len(path) // 50] if whole_run else ():
                dot(painter, QPointF(*place), colours.text, radius / 2.5)
            if whole_run:
                self._tag(painter, tr("start"), QPointF(*path[0]) + QPointF(0, self.line_height))
        draw_trails(painter, self.trails, lambda places: graph.pixels(*places.T), radius)
        if land.gradient.any() and not (whole_run or self.trails):
            right, up = -land.gradient / np.abs(land.gradient).max()
            arrow = QLineF(at, at + QPointF(right, -up))
            # It ends where the ground rises again, or from a valley's floor it would point up the far side.
            lengths = np.linspace(px(3.5 * radius), px(7 * radius), 10) / arrow.length()
            heights = land.heights_at(np.array([graph.value_at(arrow.pointAt(each)) for each in lengths]))
            rises = np.append(np.diff(heights) > 0, True)
            arrow.setP2(arrow.pointAt(lengths[rises.argmax()]))
            draw_arrow(painter, arrow, colours.text)
        painter.restore()
        if area.adjusted(-2, -2, 2, 2).contains(at):
            draw_ball(painter, at, radius - 2 * bool(self.trails))
        if self.pointer is not None and area.contains(self.pointer) and is_on_screen(painter):
            (height,) = land.heights_at(np.array([graph.value_at(self.pointer)]))
            text = tr("loss ≈ {loss}").format(loss=show(height))
            self._tag(painter, text, self.pointer - QPointF(0, self.line_height))

    def _draw_key(self, painter: QPainter, land: Landscape, area: QRectF) -> None:
        low, high = show_apart(land.heights.min(), land.heights.max())
        low = tr("loss {loss}").format(loss=low)
        measure, gap, colours = painter.fontMetrics().horizontalAdvance, px(4), theme.colours()
        plate = self._draw_plate(painter, measure(low + high) + px(48) + 4 * gap, area.topRight())
        words = plate.adjusted(gap, 0, -gap, 0)
        write(painter, words, low, colours.text)
        write(painter, words, high, colours.text, RIGHT)
        bar = QRectF(words.left() + measure(low) + gap, plate.center().y() - gap, px(48), 2 * gap)
        painter.drawImage(bar, theme.image_of(ground_pixels(np.linspace(0, 1, 48)[None])))

    def _tag(self, painter: QPainter, text: str, at: QPointF) -> None:
        painter.setFont(theme.font(self.text_size))
        plate = self._draw_plate(painter, painter.fontMetrics().horizontalAdvance(text) + px(8), at)
        write(painter, plate, text, theme.colours().text, CENTRE)

    def _draw_plate(self, painter: QPainter, width: float, at: QPointF) -> QRectF:
        """Paints and returns a plate, as nearly centred on that point as the map's edges allow."""
        inside, height = self.map_area.adjusted(3, 3, -3, -3), self.line_height
        x = max(min(at.x() - width / 2, inside.right() - width), inside.left())
        y = max(min(at.y() - height / 2, inside.bottom() - height), inside.top())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.translucent(theme.colours().card, 0.85))
        painter.drawRoundedRect(plate := QRectF(x, y, width, height), 4, 4)
        return plate

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        inside = any(each.area.adjusted(-6, -6, 6, 6).contains(event.position()) for each in self.graphs)
        self.dragging = inside and event.button() == Qt.MouseButton.LeftButton
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self.dragging and self.graphs and self.land is not None:
            self.dragged.emit(np.array(self.graphs[0].value_at(event.position())[: self.land.heights.ndim]))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.dragging:
            self.dragging = False
            self.dropped.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel += event.angleDelta().y()
        if abs(self._wheel) >= WHEEL_NOTCH:
            self.zoomed.emit(0.5 if self._wheel > 0 else 2.0)
            self._wheel = 0

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            right, down = ARROWS[event.key()]
            self.stepped.emit(right, -down)
        elif event.key() in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoomed.emit(2.0 if event.key() == Qt.Key.Key_Minus else 0.5)
        else:
            super().keyPressEvent(event)
