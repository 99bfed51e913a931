"""The activation curve, painted by hand because it is on the first screen and moves with every stroke."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QSizePolicy

from nnplayground.engine.activations import Activation
from nnplayground.engine.arrays import Array
from nnplayground.explain.numbers import show
from nnplayground.explain.response import Response
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.charts.frame import Frame
from nnplayground.ui.charts.painting import CENTRE, LEFT, RIGHT, polygon
from nnplayground.ui.widgets.picture import Picture

LINE = 15
LEAST_HEIGHT = 106  # it does not grow with the text, since the screen does not
FOOTED_HEIGHT = 120  # in less, the plot needs the footnotes' room
HISTOGRAM_SHARE = 0.4  # of the plot's height, for the tallest bar
SOLID, DASHED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine


class ActivationChart(Picture):
    def __init__(self) -> None:
        super().__init__(
            tr("Activation curve"),
            "activationCurve",
            tr(
                "The neuron turns its sum z into g(z). The dashed slope g′ says how readily it learns "
                "there. The dot is the probe, and the grey bars show where z lands on training rows. "
                "The shaded regions are rules of thumb, not sharp borders."
            ),
        )
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.response: Response | None = None
        self.compared: Activation | None = None
        self.colour = QColor()
        self.bars_name = ""
        self._frame = Frame(QRectF(), (-1, 1), (0, 1))

    def sizeHint(self) -> QSize:
        return QSize(theme.px(280), theme.px(220))

    def minimumSizeHint(self) -> QSize:
        return QSize(theme.px(200), LEAST_HEIGHT)

    def point(self, z: float, value: float) -> QPointF:
        return self._frame.point(z, value)

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if (response := self.response) is None:
            return
        colours = theme.colours()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setFont(theme.font(11))
        top = self._paint_key(painter, response)
        painter.setFont(theme.font(10))
        ticks = self._fit(painter, response, top)
        self._paint_regions(painter, response)
        self._paint_histogram(painter, response.counts)
        self._paint_axes(painter, ticks)
        if self._has_foot:
            self._paint_foot(painter, response)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(self._frame.box.adjusted(0, -2, 0, 2))
        curves = [
            (response.derivative, _pen(colours.muted, 1, DASHED)),
            (response.value, _pen(self.colour, 2)),
        ]
        if self.compared is not None:
            curves.insert(0, (self.compared(response.z), _pen(colours.bias, 1)))
        for values, pen in curves:
            painter.setPen(pen)
            painter.drawPolyline(polygon(self._frame.pixels(response.z, values)))
        painter.setClipping(False)
        if response.probe is not None:
            dot = self.point(*response.probe[:2])
            painter.setPen(_pen(colours.text, 1, Qt.PenStyle.DotLine))
            painter.drawLine(dot, QPointF(dot.x(), self._frame.box.bottom()))
            painter.setPen(_pen(colours.card, 1.5))
            painter.setBrush(QColor(colours.text))
            painter.drawEllipse(dot, theme.px(5), theme.px(5))

    @property
    def _has_foot(self) -> bool:
        return self.height() >= theme.px(FOOTED_HEIGHT)

    def _paint_foot(self, painter: QPainter, response: Response) -> None:
        line, grey = theme.px(LINE), theme.translucent(theme.colours().faint, 0.45)
        foot = QRectF(0, self.height() - line, self.width(), line)
        painter.fillRect(QRectF(1, foot.center().y() - 4, 8, 8), grey)
        painter.drawText(foot.adjusted(13, 0, 0, 0), LEFT, self.bars_name)
        if response.activation.regions:
            painter.drawText(foot, RIGHT, tr("regions: rules of thumb"))

    def _paint_key(self, painter: QPainter, response: Response) -> float:
        """The formulas, each beside a sample of its line. Returns where they end."""
        colours, line, swatch = theme.colours(), theme.px(LINE + 1), theme.px(12)
        formula, slope = map(tr, response.activation.in_text)
        entries = [(formula, _pen(self.colour, 2)), (slope, _pen(colours.muted, 1, DASHED))]
        if self.compared is not None:
            text = tr(self.compared.in_text[0]).replace("g(z)", tr(self.compared.title))
            entries.append((text, _pen(colours.bias, 1)))
        x = y = 0
        for text, pen in entries:
            width = swatch + 5 + painter.fontMetrics().horizontalAdvance(text)
            if x + width > self.width():
                x, y = 0, y + line
            painter.setPen(pen)
            painter.drawLine(x + 1, y + line // 2, x + swatch, y + line // 2)
            painter.setPen(colours.text)
            painter.drawText(QRectF(x + swatch + 5, y, width, line), LEFT, text)
            x += width + theme.px(12)
        return y + line + theme.GRID / 2

    def _fit(self, painter: QPainter, response: Response, top: float) -> list[float]:
        """Choose the plot's place and range. Returns the values to mark on the upright axis."""
        curves = [response.value, response.derivative, np.array([0.0, 1.0])]
        if self.compared is not None:
            curves.append(self.compared(response.z).clip(-1, 1))
        low, high = min(each.min() for each in curves), max(each.max() for each in curves)
        ticks = [0.0, float(f"{high:.1g}")] + [float(f"{low:.1g}")] * int(low < -0.3 * high)
        margin = 0.05 * (high - low)
        reach = float(response.z[-1])
        left = max(theme.px(14), *(painter.fontMetrics().horizontalAdvance(show(each)) for each in ticks)) + 5
        top += theme.px(LINE) * bool(response.activation.regions)
        below = (1 + self._has_foot) * theme.px(LINE)
        plot = QRectF(left, top, self.width() - left - 1, self.height() - top - below)
        self._frame = Frame(plot, (-reach, reach), (float(low - margin), float(high + margin)))
        return ticks

    def _paint_regions(self, painter: QPainter, response: Response) -> None:
        colours, plot, line = theme.colours(), self._frame.box, theme.px(LINE)
        tints = {
            "off": theme.translucent(colours.faint, 0.13),
            "between": theme.translucent(colours.faint, 0),
            "on": theme.translucent(self.colour, 0.11),
        }
        painter.setPen(colours.muted)
        for region in response.activation.regions:
            edges = np.clip([region.start, region.end], *self._frame.x)
            left, right = self._frame.pixels(edges, [0, 0])[:, 0]
            band = QRectF(left, plot.top() - line, right - left, plot.height() + line)
            painter.fillRect(band, tints[region.state])
            text = tr(region.label)
            width = painter.fontMetrics().horizontalAdvance(text)
            place = QRectF(left, band.top(), max(band.width(), width + 4), line)
            if width < band.width() or region.state == "off":
                painter.drawText(place, CENTRE, text)

    def _paint_histogram(self, painter: QPainter, counts: Array) -> None:
        plot, grey = self._frame.box, theme.translucent(theme.colours().faint, 0.45)
        width, scale = plot.width() / len(counts), HISTOGRAM_SHARE * plot.height() / (counts.max() or 1)
        for index in np.flatnonzero(counts).tolist():
            height = max(counts[index] * scale, 1)
            painter.fillRect(
                QRectF(plot.left() + index * width, plot.bottom() - height, width - 1, height), grey
            )

    def _paint_axes(self, painter: QPainter, ticks: list[float]) -> None:
        colours, plot, line = theme.colours(), self._frame.box, theme.px(LINE)
        origin = self.point(0, 0)
        painter.setPen(colours.border)
        painter.drawLine(QLineF(plot.left(), origin.y(), plot.right(), origin.y()))
        painter.drawLine(QLineF(origin.x(), plot.top(), origin.x(), plot.bottom()))
        painter.setPen(colours.muted)
        for value in ticks:
            middle = self.point(0, value).y()
            painter.drawText(QRectF(0, middle - line / 2, plot.left() - 4, line), RIGHT, show(value))
        under, reach = QRectF(plot.left(), plot.bottom(), plot.width(), line), self._frame.x[1]
        painter.drawText(under, LEFT, show(-reach))
        painter.drawText(under, RIGHT, show(reach))
        painter.drawText(under, CENTRE, "z = 0")
        for side in (-1, 1):
            painter.drawText(under.translated(side * plot.width() / 4, 0), CENTRE, show(side * reach / 2))


def _pen(colour: str | QColor, width: float, style: Qt.PenStyle = SOLID) -> QPen:
    return QPen(QColor(colour), width, style)
