"""The activation curve and, given room, the five classic activations side by side."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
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
            "The dot is the current input. The grey bars show where z falls for the training data, and the "
            "arrows how many lie beyond the edge. The shaded regions have no sharp borders."
        )
        super().__init__(tr("Activation curve"), "activationCurve", tip)
        self.response: Response | None = None
        self.compared: Activation | None = None
        self.bars_name = ""
        self.is_cached = True
        self._plotted: object = None
        self._note_heights: list[float] = []  # of the shares beyond the left and the right edge
        self._regions: list[tuple[Activation | None, int]] = []  # for each graph: whose, and the text's size

    def sizeHint(self) -> QSize:
        return QSize(px(280), px(200))

    def minimumSizeHint(self) -> QSize:
        return QSize(px(200), LEAST_HEIGHT)

    @property
    def is_enlarged(self) -> bool:
        return self.width() >= ENLARGED.width() and self.height() >= ENLARGED.height()

    def present(self, response: Response) -> None:
        """Shows that response. The curve is not plotted again while only the dot and the bars move."""
        self.response = response
        plotted = response.activation, response.shift, self.bars_name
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

    def paint_underlay(self, painter: QPainter) -> None:
        """Paints the histogram."""
        assert self.response is not None
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_bar_colour())
        painter.drawRects(_bars(self.graphs[0].area.toRect(), tuple(self.response.shares.tolist())))

    def paint_marks(self, painter: QPainter) -> None:
        assert self.response is not None
        colours, graph, response = theme.colours(), self.graphs[0], self.response
        self._write_far_shares(painter, graph.area, response)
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
        keys += [Key(_bar_colour(), self.bars_name)] * (box.height() >= px(200))
        box = self.add_heading(box, "", keys, 1 + (box.height() >= px(120)))
        is_shifted = response.curve is not response.activation
        graph = self._add_axes(box, response.curve, Scale(z[0], z[-1]), self.text_size, not is_shifted)
        self._note_heights = [_clearest_height(graph, response, ends) for ends in (z[:12], z[-12:])]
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

    def _write_far_shares(self, painter: QPainter, area: QRectF, response: Response) -> None:
        """Writes the share of rows beyond each edge."""
        line, shares = self.line_height, (response.shares[0], response.shares[-1])
        notes = zip(shares, self._note_heights, ("← {}", "{} →"), (LEFT, RIGHT), strict=True)
        painter.setFont(theme.font(self.text_size))
        for share, middle, text, align in notes:
            if share:
                amount = percent(share, 0) if share >= 0.01 else "<" + percent(0.01, 0)
                place = QRectF(area.left() + 3, middle - line / 2, area.width() - 6, line)
                write(painter, place, text.format(amount), theme.colours().muted, align)

    def _mark_input(self, painter: QPainter, graph: "Graph", response: Response, z: float) -> None:
        """Paints a dot on the curve, or an arrowhead at the edge beyond which it lies."""
        colours, near = theme.colours(), float(min(max(z, response.z[0]), response.z[-1]))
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


def _bar_colour() -> QColor:
    return theme.translucent(theme.colours().faint, 0.45)


@lru_cache(maxsize=1)
def _bars(area: QRect, shares: tuple[float, ...]) -> list[QRect]:
    """The histogram's bars on whole pixels, so that their gaps are even and the least of them shows."""
    edges = [round(area.left() + index * area.width() / BINS) for index in range(BINS + 1)]
    scale, bottom = HISTOGRAM_SHARE * area.height() / (max(shares) or 1), area.top() + area.height()
    return [
        QRect(start, bottom - height, end - start - 1, height)
        for (start, end), share in zip(pairwise(edges), shares[1:-1], strict=True)
        if (height := math.ceil(scale * share))
    ]


def _clearest_height(graph: "Graph", response: Response, z: Floats) -> float:
    """The height in pixels that is furthest from the curve and its slope over those z."""
    heights = np.linspace(graph.area.top(), graph.area.bottom(), 12)[2:-2]
    taken = graph.pixels(0, np.r_[response.value(z), response.derivative(z)])[:, 1]
    return float(heights[np.abs(heights[:, None] - taken).min(axis=1).argmax()])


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
