"""The activation curve and, given room, the five classic activations side by side."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from nnplayground.engine.activations import ACTIVATIONS, Activation
from nnplayground.explain.numbers import fixed, localize_formula, percent, show
from nnplayground.explain.response import BINS, REACH, SHIFT_DECIMALS, Response, Z
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.charts.axes import Scale
from nnplayground.ui.charts.painting import (
    CENTRE,
    LEFT,
    RIGHT,
    is_on_screen,
    painted,
    polygon,
    thin_pen,
    write,
)
from nnplayground.ui.charts.plot import Key, Plot
from nnplayground.ui.theme import px

if TYPE_CHECKING:
    from nnplayground.ui.charts.graph import Graph

CLASSICS = ("linear", "step", "logistic", "tanh", "relu")
ENLARGED = QSize(820, 400)  # from this size on, the classics are shown too
LEAST_HEIGHT = 96  # it does not grow with the text, since the screen does not
HISTOGRAM_SHARE = 0.35  # of the plot's height, for the tallest bar


class ActivationChart(Plot):
    covers_card = True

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
        self._still = self._with_data = QPixmap()
        self._with_data_shows = b""
        self._still_shows: object = None

    def sizeHint(self) -> QSize:
        return QSize(px(280), px(200))

    def minimumSizeHint(self) -> QSize:
        return QSize(px(200), LEAST_HEIGHT)

    @property
    def is_enlarged(self) -> bool:
        return self.width() >= ENLARGED.width() and self.height() >= ENLARGED.height()

    def draw(self, painter: QPainter, box: QRectF) -> None:
        if (response := self.response) is None:
            return
        if is_on_screen(painter):
            ratio = self.devicePixelRatioF()
            look = self.size(), ratio, theme.colours().name, px(100), self.bars_name
            wanted = look, response.activation, response.shift, self.compared
            if wanted != self._still_shows:
                self._still_shows = wanted
                self._still = painted(self.size(), ratio, lambda each: self._draw_still(each, box, response))
                self._with_data_shows = b""
            if (shares := response.shares.tobytes()) != self._with_data_shows:
                self._with_data_shows = shares
                self._with_data = painted(self.size(), ratio, lambda each: self._draw_data(each, response))
            painter.drawPixmap(0, 0, self._with_data)
        else:
            self._still_shows = None
            self._draw_still(painter, box, response)
            self._draw_histogram(painter, self.graph(), response)
            self._mark_far_rows(painter, self.graph(), response)
        self._draw_marks(painter, self.graph(), response)

    def _draw_data(self, painter: QPainter, response: Response) -> None:
        """For a second pixmap, which is renewed with the histogram."""
        self._draw_histogram(painter, self.graph(), response)
        painter.drawPixmap(0, 0, self._still)
        self._mark_far_rows(painter, self.graph(), response)

    def _draw_still(self, painter: QPainter, box: QRectF, response: Response) -> None:
        """What training leaves alone. The screen keeps it as a pixmap, since it repaints in every frame."""
        if self.is_enlarged:
            width, top = (box.width() + px(12)) / len(CLASSICS), round(0.62 * box.height())
            for index, name in enumerate(CLASSICS):
                cell = QRectF(index * width, top, width - px(12), box.height() - top)
                self._draw_classic(painter, self.graph(1 + index), cell, ACTIVATIONS[name])
            box = QRectF(0, 0, box.width(), top - px(16))
        self._draw_neuron(painter, self.graph(), box, response)

    def _draw_neuron(self, painter: QPainter, graph: "Graph", box: QRectF, response: Response) -> None:
        colours, z, compared = theme.colours(), response.z, self.compared
        formula, derivative = (localize_formula(tr(each)) for each in response.activation.in_text)
        if not response.activation.elementwise:
            formula = f"g(z) = eᶻ / (eᶻ + exp {fixed(response.shift, SHIFT_DECIMALS)})"
        keys = [Key(colours.text, formula), Key(colours.muted, derivative, dashed=True)]
        if compared is not None:
            keys[1] = Key(colours.accent, tr(compared.title))
        grey = theme.translucent(colours.faint, 0.45)
        keys += [Key(grey, self.bars_name)] * (box.height() >= px(200))
        box = self.heading(painter, box, "", keys, 1 + (box.height() >= px(120)))
        self._lay_out(painter, graph, box, response.curve, Scale(z[0], z[-1]), self.text_size)
        if compared is None:
            graph.line(z, response.derivative(z), colours.muted, 1, dashed=True)
        else:
            graph.line(z, compared(z), colours.accent, 1)
        graph.line(z, response.value(z), colours.text, self.line_weight)
        graph.render(painter)

    def _draw_histogram(self, painter: QPainter, graph: "Graph", response: Response) -> None:
        area, grey = graph.area, theme.translucent(theme.colours().faint, 0.45)
        heights = response.shares[1:-1] * (HISTOGRAM_SHARE * area.height() / (response.shares.max() or 1))
        width, left, bottom = area.width() / BINS, area.left(), area.bottom()
        for index, height in enumerate(np.ceil(heights).tolist()):
            painter.fillRect(
                round(left + index * width), int(bottom - height), int(width) - 1, int(height), grey
            )

    def _draw_marks(self, painter: QPainter, graph: "Graph", response: Response) -> None:
        colours = theme.colours()
        if response.probe is not None:
            self._mark_input(painter, graph, response, response.probe)
        if self.pointer is not None and graph.area.contains(self.pointer):
            z = round(graph.x_at(self.pointer), 1)
            value, derivative = response.results(z)
            keys = Key(colours.text, "g(z)", value), Key(colours.muted, "g′", derivative)
            self.callout(painter, self.pointer, f"z = {show(z, 8)}", keys)

    def _draw_classic(self, painter: QPainter, graph: "Graph", box: QRectF, activation: Activation) -> None:
        assert self.response is not None
        colours, size = theme.colours(), self.text_size if box.width() > px(240) else 11
        box = self.heading(painter, box, tr(activation.title))
        painter.setFont(theme.font(size))
        under = QRectF(box.left(), box.top(), box.width(), self.line_height)
        write(painter, under, localize_formula(tr(activation.in_text[0])), colours.muted)
        self._lay_out(
            painter, graph, box.adjusted(0, self.line_height, 0, 0), activation, Scale(-REACH, REACH), size
        )
        graph.line(Z, activation.derivative(Z), colours.muted, 1, dashed=True)
        graph.line(
            Z, activation(Z), colours.text if activation is self.response.activation else colours.train
        )
        graph.render(painter)

    def _lay_out(
        self, painter: QPainter, graph: "Graph", box: QRectF, activation: Activation, x: Scale, size: int
    ) -> None:
        """With the regions shaded and named."""
        low, high = np.clip(activation.bounds, -REACH, REACH).tolist()
        if activation.regions and low == -REACH:  # leaky ReLU is unbounded, but hardly falls
            low = 0.0
        y, line = Scale(low - 0.07 * (high - low), high + 0.07 * (high - low)), px(size + 4)
        shifted = (
            graph is self.graph() and self.response is not None and self.response.activation is not activation
        )
        regions = () if shifted else activation.regions
        graph.lay_out(box.adjusted(0, bool(regions) * (line - px(5)), 0, 0), x, y, "z", size)
        colours, area = theme.colours(), graph.area
        tints = {
            "off": theme.translucent(colours.faint, 0.13),
            "on": theme.translucent(colours.positive, 0.13),
        }
        painter.setFont(theme.font(size))
        for region in regions:
            left, right = graph.across([max(region.start, x.low), min(region.end, x.high)]).round().tolist()
            if region.state in tints:
                painter.fillRect(
                    QRectF(left, area.top() - line, right - left, area.height() + line), tints[region.state]
                )
            width = max(right - left, painter.fontMetrics().horizontalAdvance(tr(region.label)) + 2)
            if (
                region.state in tints
                or painter.fontMetrics().horizontalAdvance(tr(region.label)) + px(16) < width
            ):
                place = QRectF((left + right - width) / 2, area.top() - line, width, line)
                write(painter, place, tr(region.label), colours.muted, CENTRE)

    def _mark_far_rows(self, painter: QPainter, graph: "Graph", response: Response) -> None:
        """The share of rows beyond each edge, at a height that the curve leaves free."""
        painter.setFont(theme.font(self.text_size))
        area, ends = graph.area, graph.up(response.value(response.z[[0, -1]]))
        for end, text, align in ((0, "← {}", LEFT), (-1, "{} →", RIGHT)):
            if share := response.shares[end]:
                middle = area.center().y() + area.height() / 4 * (abs(ends[end] - area.center().y()) < px(16))
                place = QRectF(area.left() + 3, middle - self.line_height, area.width() - 6, self.line_height)
                amount = percent(share, 0) if share >= 0.01 else "<" + percent(0.01, 0)
                write(painter, place, text.format(amount), theme.colours().muted, align)

    def _mark_input(self, painter: QPainter, graph: "Graph", response: Response, z: float) -> None:
        """A dot on the curve, or an arrowhead at the edge beyond which it lies."""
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
