"""What stands still in the boundary view while the network trains: the axes, the points and the legend."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.data.splitting import PARTS
from nnplayground.explain.input_space.boundary import Points, class_names
from nnplayground.explain.input_space.plane import MARGIN, Plane
from nnplayground.explain.notation.numbers import round_up, show
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.charts import marks
from nnplayground.ui.charts.axes import Range, Scale, ticks
from nnplayground.ui.charts.frame import Frame
from nnplayground.ui.charts.metrics import part_name
from nnplayground.ui.charts.painting import CENTRE, Swatch, write, write_upright
from nnplayground.ui.charts.plot import Key, Plot
from nnplayground.ui.style import theme

LEGEND_WIDTH, NARROWEST_LEGEND, WIDEST_LEGEND = 150, 84, 190
CONTRIBUTION_SHARE = 0.36
SHADES = 16  # of the points' colours, on either side of the scale


def answer_range(now: Checkpoint, flat: bool, output: int = 0) -> Range:
    """What the colours span or, with one input, the vertical axis."""
    if class_names(now):
        return -MARGIN, 1 + MARGIN
    if now.data is None or not len(now.data.dataset):
        return -1.0, 1.0
    targets = now.data.dataset.targets[:, output]
    low, high = float(targets.min()), float(targets.max())
    if not flat and (low == high or not now.data.schema.input.standardise):
        reach = max(1.0, float(np.ceil(2 * max(-low, high))) / 2)
        return -reach, reach
    margin = flat * 2 * MARGIN * (high - low) if high > low else max(abs(high), 1.0)
    return low - margin, high + margin


class BoundaryScene:
    def __init__(self, now: Checkpoint, plane: Plane, points: Points, answers: Range, output: int) -> None:
        self.plane, self.points, self.answers, self.output = plane, points, answers, output
        self.classes = class_names(now)
        self.flat = len(plane.columns) == 1
        self.input, self.has_data = now.schema.input, now.data is not None
        self.total = 0 if now.data is None else len(now.data.dataset)
        self.target = now.shown_schema.target if now.data and self.classes else now.target_names[output]
        self.has_contributions = self.flat and len(now.network.layers) > 2
        self.contribution_reach = 1.0
        self.lay_out(QSize(300, 300))

    @property
    def marker_size(self) -> float:
        if self.input.is_exhaustive:
            return theme.px(16)
        return min(max(0.5 * self.frame.box.height() / math.sqrt(len(self.points) + 1), 4.5), theme.px(8))

    @property
    def strip(self) -> Frame:
        """Where the hidden neurons' contributions go."""
        return Frame(self._strip_box, self.frame.x, (-self.contribution_reach, self.contribution_reach))

    def lay_out(self, size: QSize) -> None:
        x, y = self.plane.ranges[0], self.answers if self.flat else self.plane.ranges[1]
        square = not self.flat and self.has_data and self.input.can_be_plotted
        metrics = QFontMetrics(theme.font(11))
        labels = [*ticks(y, max(size.height() / theme.px(30), 7)).values(), *["−0.5"] * self.flat]
        labels = ["0"] if self.input.is_exhaustive else labels
        left = theme.px(22) + max(map(metrics.horizontalAdvance, labels), default=0)
        top, below, gap, legend = theme.px(4), theme.px(32), theme.px(14), theme.px(34)
        width: float = max(size.width() - left - gap, 20)
        height: float = max(size.height() - top - below, 20)
        beside = width - theme.px(NARROWEST_LEGEND) > (height - legend) * (1 if square else 1.6)
        if beside:
            width -= theme.px(NARROWEST_LEGEND if square else LEGEND_WIDTH)
        else:
            height -= legend
        width, height = max(width, 20), max(height, 20)
        if square:
            width = height = min(width, height)
        else:
            width, height = (
                min(width, 2.2 * height),
                min(height, (1.5 if self.has_contributions else 1.25) * width),
            )
        self._margin = max(size.width() - left - width - gap - beside * theme.px(LEGEND_WIDTH), 0) // 2
        box = QRectF(self._margin + left, top, int(width), int(height))
        if beside:
            start = box.right() + gap
            self._legend = QRectF(
                start, top, min(size.width() - start, theme.px(WIDEST_LEGEND)), height + below
            )
        else:
            self._legend = QRectF(self._margin, box.bottom() + below, size.width() - self._margin, legend)
        self._strip_box = QRectF(box)
        if self.has_contributions:
            self._strip_box.setTop(int(box.bottom() - CONTRIBUTION_SHARE * height))
            box.setBottom(self._strip_box.top() - theme.GRID)
        self.frame = Frame(box, x, y)
        inputs = self.points.inputs
        heights = self.heights(self.points.answers) if self.flat else inputs[:, self.plane.columns[1]]
        self.pixels = self.frame.pixels(inputs[:, self.plane.columns[0]], heights)

    def heights(self, answers: Floats) -> Floats:
        """The heights of those classes in a plot of one input, as levels from 0 to 1."""
        return answers / max(len(self.classes) - 1, 1)

    def shade(self, values: Floats) -> Floats:
        """Values as places on the diverging scale."""
        low, high = self.answers
        return 2 * (values - low) / (high - low) - 1

    def point_at(self, pixel: QPointF, reach: float) -> int | None:
        """The nearest shown point's place in `points`."""
        distances = np.nan_to_num(np.hypot(*(self.pixels - (pixel.x(), pixel.y())).T), nan=np.inf)
        return int(distances.argmin()) if distances.min(initial=np.inf) <= reach else None

    def fit_contributions(self, largest: float) -> bool:
        """Fits the strip's axis to the largest contribution, and returns whether it has changed."""
        old, self.contribution_reach = self.contribution_reach, round_up(max(largest, 0.5))
        return old != self.contribution_reach

    @property
    def _frames(self) -> list[Frame]:
        return [self.frame, *[self.strip] * self.has_contributions]

    def add_axes(self, plot: Plot) -> None:
        levels = ("0", "1") if self.input.is_exhaustive else ()
        for frame in self._frames:
            x, y = Scale(*frame.x, names=levels), Scale(*frame.y, names=levels)
            sides = ("left", "bottom") if frame == self._frames[-1] else ("left",)
            plot.add_graph().lay_out(frame.box, x, y, outside=sides)

    def paint_labels(self, painter: QPainter) -> None:
        """Paints the frames, the axes' names and the colour bar."""
        line, colours = theme.px(14), theme.colours()
        vertical = self.plane.names[1] if not self.flat else tr("chance") if self.classes else self.target
        painter.setFont(theme.font(11))
        for frame, name in zip(self._frames, (vertical, "w·a"), strict=False):
            painter.setPen(colours.border)
            painter.drawRect((box := frame.box).adjusted(-0.5, -0.5, 0.5, 0.5))
            write_upright(painter, QRectF(self._margin, box.top(), line, box.height()), name, colours.muted)
        under = QRectF(box.left(), box.bottom() + line + 4, box.width(), line)
        write(painter, under, self.plane.names[0], colours.muted, CENTRE)
        if not self.classes and not self.flat:
            bar, (low, high) = QRectF(self._legend), map(show, self.answers)
            bar.setHeight(theme.px(16))
            if self._legend_is_tall:
                write(painter, bar, self.target, colours.muted)
                bar.translate(0, bar.height())
            marks.draw_scale(painter, bar, (low if self._legend_is_tall else f"{self.target}: {low}", high))

    def markers(self) -> list[tuple[Swatch, Floats]]:
        """Each kind of marker, with the pixels it stands at. Held-out points come last, and so on top."""
        answers, size = self.points.answers, self.marker_size
        if self.classes:
            answers = answers % len(theme.CLASS_MARKERS)  # further classes look the same again
        else:
            answers = np.zeros_like(answers) if self.flat else np.round(SHADES * self.shade(answers)) / SHADES
        return [
            (self._marker(answer, part, size), self.pixels[(answers == answer) & (self.points.parts == part)])
            for part, answer in sorted({*zip(self.points.parts.tolist(), answers.tolist(), strict=True)})
        ]

    def _marker(self, answer: float, part: int, size: float) -> Swatch:
        if not self.classes and not self.flat:
            return partial(marks.draw_value_marker, size=size, value=answer, part=part)
        colour = theme.colours().of_class(int(answer)) if self.classes else QColor(theme.colours().muted)
        return partial(marks.draw_marker, size=size, shape=int(answer), colour=colour, part=part)

    @property
    def _legend_is_tall(self) -> bool:
        return self._legend.height() > 4 * theme.px(16)

    def add_legend(self, plot: Plot) -> None:
        """Adds the keys of the classes or curves, and under them those of the markers."""
        box, line, size, tall = self._legend, theme.px(16), theme.px(8), self._legend_is_tall
        colours = theme.colours()
        if self.classes:
            keys = [
                Key(colours.muted, name, swatch=marks.class_swatch(i))
                for i, name in enumerate(self.classes[:40])
            ]
            box = plot.add_heading(box, "", keys, int(box.height() // line) - 2 if tall else 1)
        elif self.flat:
            curves = (colours.output, tr("network")), (colours.hidden, tr("hidden neurons"))
            keys = [Key(ink, name, swatch=partial(_draw_line, colour=ink)) for ink, name in curves]
            box = plot.add_heading(box, "", keys[: 1 + self.has_contributions], 1 + tall)
        else:
            box = box.adjusted(0, line * (1 + tall), 0, 0)  # under the colour bar
        keys, box = [], box.adjusted(0, 8 if tall else 2, 0, 0)
        for part in np.unique(self.points.parts).tolist() if not self.input.is_exhaustive else ():
            grey = partial(marks.draw_marker, size=size, shape=0, colour=QColor(colours.muted), part=part)
            swatch = grey if self.classes else self._marker(0, part, size)
            keys.append(Key(colours.muted, part_name(PARTS[part]), swatch=swatch))
        if self.classes and len(self.points):
            keys.append(Key(colours.muted, tr("wrong"), swatch=partial(marks.draw_mistake, size=size - 1)))
        plot.add_heading(box, "", keys, int(box.height() // line))


def _draw_line(painter: QPainter, at: QPointF, colour: str) -> None:
    painter.setPen(QPen(QColor(colour), 2))
    painter.drawLine(at - QPointF(4, 0), at + QPointF(4, 0))
