"""The activation curve and, given room, the five classic activations side by side."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QPen

from nnplayground.base.i18n import tr
from nnplayground.engine.activations import ACTIVATIONS, Activation
from nnplayground.explain.inside.response import BINS, REACH, SHIFT_DECIMALS, Response, Z
from nnplayground.explain.notation.numbers import fixed, localize_formula, percent, show
from nnplayground.ui.charts.axes import Scale
from nnplayground.ui.charts.painting import (
    CENTRE,
    LEFT,
    RIGHT,
    is_on_screen,
    polygon,
    thin_pen,
    write,
)
from nnplayground.ui.charts.plot import Key, Plot
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px

if TYPE_CHECKING:
    from nnplayground.ui.charts.graph import Graph

CLASSICS = ("linear", "step", "logistic", "tanh", "relu")
ENLARGED = QSize(820, 400)  # from this size on, the classics are shown too
LEAST_HEIGHT = 96  # it does not grow with the text, since the screen does not
HISTOGRAM_SHARE = 0.35  # of the plot's height, for the tallest bar


class ActivationChart(Plot):
    def __init__(self) -> None:
        tip = tr(
            "The neuron turns its sum z into g(z). The dashed slope g′ says how readily it learns there. "
            "The dot is the current input. The grey bars show where z falls for the training rows, and the "
            "arrows how many lie beyond the edge. The shaded regions have no sharp borders."
        )
        super().__init__(tr("Activation curve"), "activationCurve", tip)
        self.response: Response | None = None
        self.compared: Activation | None = None
        self.bars_name = ""
        self.is_cached = True
        self._plotted: object = None
        self._regions: list[tuple[Activation | None, int]] = []  # for each graph: whose, and the text's size

    def sizeHint(self) -> QSize:
        return QSize(px(280), px(200))

    def minimumSizeHint(self) -> QSize:
        return QSize(px(200), LEAST_HEIGHT)

    @property
    def is_enlarged(self) -> bool:
        return self.width() >= ENLARGED.width() and self.height() >= ENLARGED.height()

    def present(self, response: Response) -> None:
        """Shows that response. While only the input's dot moves, the rest is not plotted again."""
        self.response = response
        plotted = response.activation, response.shift, response.shares.tobytes(), self.bars_name
        self.update() if plotted == self._plotted else self.replot()
        self._plotted = plotted

    def plot(self, box: QRectF) -> None:
        self._regions = []
        if self.response is None:
            return
        top = round(0.62 * box.height())
        self._add_neuron(QRectF(0, 0, box.width(), top - px(16)) if self.is_enlarged else box, self.response)
        width = (box.width() + px(12)) / len(CLASSICS)
        for index, name in enumerate(CLASSICS) if self.is_enlarged else ():
            self._add_classic(
                QRectF(index * width, top, width - px(12), box.height() - top), ACTIVATIONS[name]
            )

    def paint(self, painter: QPainter, box: QRectF) -> None:
        for graph, (activation, size) in zip(self.graphs, self._regions, strict=True):
            if activation is not None:
                _draw_regions(painter, graph, activation, size)

    def paint_marks(self, painter: QPainter) -> None:
        assert self.response is not None
        colours, graph, response = theme.colours(), self.graphs[0], self.response
        if response.probe is not None:
            self._mark_input(painter, graph, response, response.probe)
        if self.pointer is not None and graph.area.contains(self.pointer) and is_on_screen(painter):
            z = round(graph.value_at(self.pointer)[0], 1)
            value, derivative = response.results(z)
            keys = Key(colours.text, "g(z)", value), Key(colours.muted, "g′", derivative)
            self.callout(painter, self.pointer, f"z = {show(z, 8)}", keys)

    def _add_neuron(self, box: QRectF, response: Response) -> None:
        colours, z, compared = theme.colours(), response.z, self.compared
        formula, derivative = (localize_formula(tr(each)) for each in response.activation.in_text)
        if not response.activation.elementwise:
            formula = f"g(z) = eᶻ / (eᶻ + exp {fixed(response.shift, SHIFT_DECIMALS)})"
        keys = [Key(colours.text, formula), Key(colours.muted, derivative, dashed=True)]
        if compared is not None:
            keys[1] = Key(colours.accent, tr(compared.title))
        grey = theme.translucent(colours.faint, 0.45)
        keys += [Key(grey, self.bars_name)] * (box.height() >= px(200))
        box = self.add_heading(box, "", keys, 1 + (box.height() >= px(120)))
        is_shifted = response.curve is not response.activation
        graph = self._add_axes(box, response.curve, Scale(z[0], z[-1]), self.text_size, not is_shifted)
        low, high, edges = graph.y_scale.low, graph.y_scale.high, np.linspace(z[0], z[-1], BINS + 1)
        heights = response.shares[1:-1] * (HISTOGRAM_SHARE * (high - low) / (response.shares.max() or 1))
        heights = np.maximum(heights, (heights > 0) * (high - low) / graph.area.height())  # a pixel at least
        graph.bars(
            edges[:-1], edges[1:] - 1.5 * (z[-1] - z[0]) / graph.area.width(), low, low + heights, grey
        )
        if compared is None:
            graph.line(z, response.derivative(z), colours.muted, 1, dashed=True)
        else:
            graph.line(z, compared(z), colours.accent, 1)
        graph.line(z, response.value(z), colours.text, self.line_weight)

    def _add_classic(self, box: QRectF, activation: Activation) -> None:
        assert self.response is not None
        colours, size = theme.colours(), self.text_size if box.width() > px(240) else 11
        box = self.add_heading(box, tr(activation.title))
        self.view.next_legend().lay_out(
            box, "", [Key("", localize_formula(tr(activation.in_text[0])))], size, 1
        )
        graph = self._add_axes(
            box.adjusted(0, self.line_height, 0, 0), activation, Scale(-REACH, REACH), size
        )
        graph.line(Z, activation.derivative(Z), colours.muted, 1, dashed=True)
        graph.line(
            Z, activation(Z), colours.text if activation is self.response.activation else colours.train
        )

    def _add_axes(
        self, box: QRectF, activation: Activation, x: Scale, size: int, with_regions: bool = True
    ) -> "Graph":
        """Adds a graph that holds the activation, with room above it for the names of its regions."""
        low, high = np.clip(activation.bounds, -REACH, REACH).tolist()
        if activation.regions and low == -REACH:  # leaky ReLU is unbounded, but hardly falls
            low = 0.0
        graph, y = self.add_graph(), Scale(low - 0.07 * (high - low), high + 0.07 * (high - low))
        with_regions &= bool(activation.regions)
        graph.lay_out(box.adjusted(0, with_regions * px(size - 1), 0, 0), x, y, "z", size)
        self._regions.append((activation if with_regions else None, size))
        return graph

    def paint_labels(self, painter: QPainter) -> None:
        """Writes the share of rows beyond each edge, as far as it can from the curve and its slope."""
        assert self.response is not None
        response, graph, area = self.response, self.graphs[0], self.graphs[0].area
        heights = np.linspace(area.top(), area.bottom(), 12)[2:-2]
        for end, z, text, align in (
            (0, response.z[:12], "← {}", LEFT),
            (-1, response.z[-12:], "{} →", RIGHT),
        ):
            if share := response.shares[end]:
                taken = graph.pixels(0, np.r_[response.value(z), response.derivative(z)])[:, 1]
                middle = heights[np.abs(heights[:, None] - taken).min(axis=1).argmax()]
                place = QRectF(
                    area.left() + 3, middle - self.line_height / 2, area.width() - 6, self.line_height
                )
                amount = percent(share, 0) if share >= 0.01 else "<" + percent(0.01, 0)
                write(painter, place, text.format(amount), theme.colours().muted, align)

    def _mark_input(self, painter: QPainter, graph: "Graph", response: Response, z: float) -> None:
        """Paints a dot on the curve, or an arrowhead at the edge beyond which it lies."""
        colours, near = theme.colours(), float(np.clip(z, response.z[0], response.z[-1]))
        at, size = graph.point(near, response.value(np.array([near]))[0]), px(3 + self.line_weight)
        if near == z:
            painter.setPen(thin_pen(theme.translucent(colours.text, 0.35)))
            painter.drawLine(at, QPointF(at.x(), graph.area.bottom()))
        painter.setPen(QPen(QColor(colours.card), 1.5))
        painter.setBrush(QColor(colours.text))
        if near == z:
            painter.drawEllipse(at, size, size)
        else:
            corners = np.array([(1, 0), (-1.2, 1.3), (-1.2, -1.3)]) * (np.sign(z - near) * size, size)
            painter.drawPolygon(polygon(corners).translated(at))


def _draw_regions(painter: QPainter, graph: "Graph", activation: Activation, size: int) -> None:
    """Shades and names the ranges of z in which the neuron is off, on or in between."""
    colours, area, x, line = theme.colours(), graph.area, graph.x_scale, px(size + 4)
    tints = {"off": colours.faint, "on": colours.positive}
    painter.setFont(theme.font(size))
    for region in activation.regions:
        left, right = (
            round(graph.point(z, 0).x()) for z in (max(region.start, x.low), min(region.end, x.high))
        )
        if tint := tints.get(region.state):
            shaded = QRectF(left, area.top() - line, right - left, area.height() + line)
            painter.fillRect(shaded, theme.translucent(tint, 0.13))
        needed = painter.fontMetrics().horizontalAdvance(tr(region.label))
        if tint or needed + px(16) < right - left:
            width = max(right - left, needed + 2)
            place = QRectF((left + right - width) / 2, area.top() - line, width, line)
            write(painter, place, tr(region.label), colours.muted, CENTRE)
