"""Many seeds in one picture: their curves as a band, their answers over one another, and a tile for each."""

import math
from itertools import zip_longest
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPen

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.explain.evaluation.luck import SEEDS, Luck, SeedRun
from nnplayground.explain.input_space.boundary import Field
from nnplayground.explain.notation.numbers import round_up
from nnplayground.ui.charts.axes import Scale, linear_scale
from nnplayground.ui.charts.line_plot import EPOCH_STEPS
from nnplayground.ui.charts.marks import class_image
from nnplayground.ui.charts.metrics import metric_text
from nnplayground.ui.charts.painting import CENTRE, dot, draw_curve, write
from nnplayground.ui.charts.plot import Key
from nnplayground.ui.panels.compare.experiment import ResultChart
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.picture import ARROWS, ENTER

if TYPE_CHECKING:
    from nnplayground.ui.charts.graph import Graph

GAP = 14
REACH = 6  # pixels from a line within which the pointer is on it
MOST_DOTS = 300
NARROWEST_WITH_OVERLAY = 400


class LuckChart(ResultChart):
    pointed = Signal()
    chosen = Signal(object)

    def __init__(self) -> None:
        tip = tr(
            "The pale band holds every run, the darker one the middle half, and the line is the median. "
            "Point at a run, or use the arrow keys, to pick it out. A click or Enter takes it."
        )
        super().__init__(tr("Luck"), "luckChart", tip)
        self.empty_text = tr(
            "How much was luck? Start trains this network from {count} seeds, each with other starting "
            "weights, and shows how differently they end. Yours is left as it is."
        ).format(count=SEEDS)
        self.luck: Luck | None = None
        self.epochs = 1
        self.own_seed: int | None = None
        self.tiles: list[QRectF] = []  # as last plotted, like the next two
        self._columns = 1
        self._traces: list[tuple[int, Floats]] = []  # a run, and the pixels along one of its lines
        self._images: WeakKeyDictionary[Field, tuple[str, QImage]] = WeakKeyDictionary()

    def clear(self) -> None:
        self.luck = None

    @property
    def marked_run(self) -> SeedRun | None:
        runs = self.luck.runs if self.luck else ()
        return runs[self.marked] if self.marked is not None and self.marked < len(runs) else None

    @property
    def _highlighted(self) -> SeedRun | None:
        return None if self.view.is_exporting else self.marked_run

    def plot(self, box: QRectF) -> None:
        self.tiles, self._traces = [], []
        if (luck := self.luck) is None:
            return
        curves, overlay, tiles = self._divide(box, luck)
        self._add_curves(curves, luck)
        if overlay is not None:
            self._add_overlay(overlay, luck)
        self._place_tiles(tiles, luck)

    def paint_labels(self, painter: QPainter) -> None:
        assert self.luck is not None
        for tile, run in zip_longest(self.tiles, self.luck.runs):
            self._draw_tile(painter, tile, run)
        if len(self.graphs) > 1 and self.luck.plane and len(self.luck.plane.columns) == 2:
            painter.setPen(theme.colours().border)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(self.graphs[1].area.adjusted(-0.5, -0.5, 0.5, 0.5))

    def _divide(self, box: QRectF, luck: Luck) -> tuple[QRectF, QRectF | None, QRectF]:
        """The boxes of the curves, the overlay and the tiles, which go right or, in a tall room, below."""
        gap, rest, tiles = px(GAP), QRectF(box), QRectF(box)
        if box.height() > max(0.36 * box.width(), px(260)):
            tiles.setTop(box.bottom() - min(box.width() / 6 + self.line_height, 0.46 * box.height()))
            rest.setBottom(tiles.top() - gap)
        else:
            wanted = 1.5 * (box.height() - self.line_height) if luck.plane else px(330)
            tiles.setLeft(box.right() - min(wanted, (0.32 if luck.plane else 0.45) * box.width()))
            rest.setRight(tiles.left() - gap)
        if luck.plane is None or box.width() < px(NARROWEST_WITH_OVERLAY):
            return rest, None, tiles
        square = rest.height() - self.line_height if len(luck.plane.columns) == 2 else math.inf
        overlay = rest.adjusted(rest.width() - min(square, 0.46 * rest.width()), 0, 0, 0)
        rest.setRight(overlay.left() - gap)
        return rest, overlay, tiles

    def _add_curves(self, box: QRectF, luck: Luck) -> None:
        colours, graph, colour = theme.colours(), self.add_graph(), theme.colours().muted
        epochs, lowest, lower, median, upper, highest = luck.band
        keys = [Key(colours.bad, tr("stuck"))] * bool(luck.count("stuck"))
        keys += [Key(colour, tr("median")), Key(colours.faint, tr("guessing"), dashed=True)]
        box = self.add_heading(box, self.title, keys, most_lines=1)
        # A wild start must not flatten the ends, which are the point.
        top = max([1.1 * luck.guess, *upper[-1:], *highest[-1:].clip(max=3 * luck.guess)])
        x = Scale(0, round_up(self.epochs, EPOCH_STEPS))
        graph.lay_out(box, x, linear_scale(0, top), tr("epochs"), self.text_size)
        graph.level(luck.guess, colours.faint)
        graph.band(epochs, lowest, highest, theme.translucent(colour, 0.13))
        graph.band(epochs, lower, upper, theme.translucent(colour, 0.27))
        for index, run in enumerate(luck.runs):
            if len(run.curve) and run.fate in ("stuck", "diverged"):
                graph.line(run.curve[:, 0], run.curve[:, 1], self._ink(run), 1)
            if len(run.curve):
                xs = np.linspace(0, run.curve[-1, 0], int(graph.area.width()) // REACH + 2)
                self._trace(index, graph, xs, np.interp(xs, *run.curve.T))
        graph.line(epochs, median, colour, self.line_weight)
        if marked := self._highlighted:
            graph.line(marked.curve[:, 0], marked.curve[:, 1], colours.text, self.line_weight)

    def _add_overlay(self, box: QRectF, luck: Luck) -> None:
        assert luck.plane is not None and luck.points is not None
        colours, graph, plane = theme.colours(), self.add_graph(), luck.plane
        training = np.flatnonzero(luck.points.parts == 0)[:MOST_DOTS]
        inputs, answers = luck.points.inputs[training], luck.points.answers[training]
        size = (2 if len(training) > 20 else 5) + box.height() / px(110)
        is_map, classes = len(plane.columns) == 2, luck.runs[0].checkpoint.require_data().schema.classes
        box = self.add_heading(box, tr("Boundaries") if is_map else tr("Answers"))
        if is_map:
            box = QRectF(box.left(), box.top() + 2, *[min(box.width(), box.height()) - 3] * 2)
            graph.lay_out(box, Scale(0, 1), Scale(0, 1), outside=())
            places = plane.places_of(inputs)
        else:
            heights = answers == len(classes) - 1 if classes else answers  # the last class's chance is drawn
            low, high = float(heights.min()), float(heights.max())
            y = linear_scale(low - (high - low) / 8, high + (high - low) / 8)
            graph.lay_out(box, Scale(*plane.ranges[0]), y, plane.names[0], self.text_size)
            places = np.column_stack([inputs[:, 0], heights])
        for answer in range(len(classes) or 1):
            own = places[answers == answer] if classes else places
            graph.dots(own[:, 0], own[:, 1], colours.of_class(answer) if classes else colours.faint, size)
        marked = self._highlighted
        for index, run in sorted(enumerate(luck.runs), key=lambda each: each[1] is marked):
            if run.field is not None:
                xs, ys = _line_of(run.field, plane.ranges[0])
                ink, weight = (
                    (QColor(colours.text), self.line_weight) if run is marked else (self._ink(run), 1)
                )
                graph.line(xs, ys, ink, weight, connect="pairs" if is_map else "all")
                self._trace(index, graph, xs, ys)

    def _ink(self, run: SeedRun) -> QColor:
        colours, strength = theme.colours(), 1 if self._highlighted is None else 0.5
        if run.fate == "stuck":
            return theme.translucent(colours.bad, 0.7 * strength)
        return theme.translucent(colours.muted, 0.5 * strength)

    def _trace(self, index: int, graph: "Graph", xs: Floats, ys: Floats) -> None:
        """Notes the pixels of a run's line, for the pointer to find."""
        seen = (ys >= graph.y_scale.low) & (ys <= graph.y_scale.high)
        self._traces.append((index, graph.pixels(xs[seen], ys[seen])))

    def _place_tiles(self, box: QRectF, luck: Luck) -> None:
        box = self.add_heading(box, tr("Take a seed")).adjusted(0, 1, 0, 0)
        wide = 1 if luck.plane else 1.8  # a picture, or a number
        self._columns = max(
            (4, 6, 8, 12), key=lambda n: min(box.width() / n, wide * box.height() * n / SEEDS)
        )
        width, height = box.width() // self._columns, box.height() * self._columns // SEEDS
        if luck.plane:
            width = height = min(width, height)
        gap = px(3 if height < px(50) else 6)
        for index in range(SEEDS):
            line, place = divmod(index, self._columns)
            left, top = round(box.left()) + place * width, round(box.top()) + line * height
            self.tiles.append(QRectF(left + 1, top + 1, width - gap, height - gap))

    def _draw_tile(self, painter: QPainter, tile: QRectF, run: SeedRun | None) -> None:
        colours, shape = theme.colours(), QPainterPath()
        shape.addRoundedRect(tile, px(4), px(4))
        failed = run is not None and run.fate in ("stuck", "diverged")
        painter.fillPath(shape, QColor(colours.bad_soft if failed else colours.hover))
        if run is None:
            return
        painter.save()
        painter.setClipPath(shape, Qt.ClipOperation.IntersectClip)
        if run.field is not None and run.field.boundary is not None:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(tile, self._image(run.field))
        elif run.field is not None and len(self.graphs) > 1:
            (xs, ys), y = _line_of(run.field, (tile.left(), tile.right())), self.graphs[1].y_scale
            ys = tile.bottom() - ((ys - y.low) / (y.high - y.low)).clip(-1, 2) * tile.height()
            draw_curve(painter, np.column_stack([xs, ys]), colours.muted)
        else:
            self._write_on_tile(painter, tile, run)
        painter.restore()
        if run is self._highlighted or failed:
            painter.strokePath(
                shape, QPen(QColor(colours.text if run is self._highlighted else colours.bad), 2)
            )
        if run.seed == self.own_seed:
            corner = tile.topRight() + QPointF(-px(3), px(3))
            dot(painter, corner, colours.card, 4.5)
            dot(painter, corner, colours.text, 3)

    def _write_on_tile(self, painter: QPainter, tile: QRectF, run: SeedRun) -> None:
        colours = theme.colours()
        if not run.scores:
            return write(painter, tile, "✕", colours.bad, CENTRE)
        score = metric_text(self.metric_name, getattr(run.scores["train"], self.metric_name))
        if painter.fontMetrics().horizontalAdvance(score) > tile.width() - px(6):
            return write(painter, tile, str(run.seed), colours.muted, CENTRE)
        if tile.height() >= 2.2 * self.line_height:
            seed = tr("Seed {seed}").format(seed=run.seed)
            write(painter, tile.adjusted(0, 0, 0, -self.line_height), seed, colours.muted, CENTRE)
            tile = tile.adjusted(0, self.line_height, 0, 0)
        return write(painter, tile, score, colours.muted if run.fate == "going" else colours.text, CENTRE)

    def _image(self, field: Field) -> QImage:
        name = theme.colours().name
        if field not in self._images or self._images[field][0] != name:
            self._images[field] = name, class_image(field, sharp=False)
        return self._images[field][1]

    def run_at(self, at: QPointF) -> int | None:
        for index, tile in enumerate(self.tiles):
            if tile.adjusted(-2, -2, 2, 2).contains(at):
                return index
        near = [(np.hypot(*(line - (at.x(), at.y())).T).min(initial=np.inf), i) for i, line in self._traces]
        distance, index = min(near, default=(np.inf, 0))
        return index if distance <= px(REACH) else None

    def _mark(self, index: int | None) -> None:
        if index != self.marked:
            self.marked = index
            self.setCursor(Qt.CursorShape.PointingHandCursor) if self.marked_run else self.unsetCursor()
            self.pointed.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._mark(self.run_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._mark(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._mark(self.run_at(event.position()))
        if event.button() == Qt.MouseButton.LeftButton and self.marked_run:
            self.chosen.emit(self.marked_run)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS and self.luck:
            across, down = ARROWS[event.key()]
            step = 0 if self.marked is None else self.marked + across + down * self._columns
            self._mark(step % len(self.luck.runs))
        elif event.key() in ENTER and self.marked_run:
            self.chosen.emit(self.marked_run)
        else:
            super().keyPressEvent(event)


def _line_of(field: Field, ends: tuple[float, float]) -> tuple[Floats, Floats]:
    """A boundary's pieces in shares of the plane, or one input's answers from end to end."""
    if field.boundary is not None:
        return field.boundary[..., 0].ravel(), field.boundary[..., 1].ravel()
    return np.linspace(*ends, len(field.values)), field.values[:, 0 if field.scores is None else -1]
