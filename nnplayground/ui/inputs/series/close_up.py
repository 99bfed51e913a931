"""The window at close range: its values, their distances from the last, and the forecast."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from nnplayground.base.i18n import tr
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.charts.axes import Scale, linear_scale
from nnplayground.ui.charts.plot import Key, Plot
from nnplayground.ui.inputs.series.window import Window
from nnplayground.ui.style import theme

DIGITS = 7
MOST_DOTS = 100


class WindowChart(Plot):
    def __init__(self) -> None:
        tip = tr(
            "The network gets each value's distance from the last one, the dashed line, and answers with "
            "the step to the next. So it can follow a trend to heights that it has never seen."
        )
        super().__init__(tr("The window"), "windowChart", tip)
        self.window_shown: Window | None = None
        self.forecast = 0.0

    def plot(self, box: QRectF) -> None:
        if (window := self.window_shown) is None:
            return
        graph, colours, values = self.add_graph(), theme.colours(), window.values
        xs, last = np.arange(1 - len(values), 1), float(values[-1])
        truths = [] if window.truth is None else [window.truth]
        shown = np.r_[values, self.forecast, truths]
        y = linear_scale(float(shown.min()), float(shown.max()))
        graph.lay_out(box, Scale(min(xs[0], -4) - 0.5, 1.5), y, tr("steps from now"), self.text_size)
        graph.level(last, colours.faint)
        graph.bars(xs - 0.3, xs + 0.3, last, values, theme.translucent(colours.input, 0.35))
        graph.bars([0.7], [1.3], last, self.forecast, theme.translucent(colours.output, 0.35))
        graph.line(xs, values, colours.input, 1)
        if len(values) <= MOST_DOTS:
            graph.dots(xs, values, colours.input, 2 + self.line_weight)
        for truth in truths:
            graph.dot(1, truth, colours.text, self.line_weight)
        graph.dot(1, self.forecast, colours.output, 1.5 + self.line_weight)

    def paint_marks(self, painter: QPainter) -> None:
        if self.pointer is None or (window := self.window_shown) is None:
            return
        back = min(max(-round(self.graphs[0].value_at(self.pointer)[0]), 0), len(window.values) - 1)
        colours, value, last = theme.colours(), window.values[-1 - back], window.values[-1]
        keys = [
            Key(colours.input, tr("value"), show(value, DIGITS)),
            Key(colours.faint, tr("last value"), show(last, DIGITS)),
            Key(theme.translucent(colours.input, 0.35), tr("difference"), show(value - last, DIGITS)),
        ]
        self.callout(painter, self.graphs[0].point(-back, value), f"y(t−{back})" if back else "y(t)", keys)
