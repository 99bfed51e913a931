"""The Letter map tab: each letter at the place that the embedding has learned for it."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from nnplayground.base.i18n import N_, tr
from nnplayground.data.dataset import Floats
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.explain.inside.layer_map import LayerMap, layer_map
from nnplayground.explain.inside.letter_map import LetterClass, embedding_of, letter_class
from nnplayground.explain.notation.numbers import listed, percent, show
from nnplayground.explain.surfaces.neurons import clip_to_finite
from nnplayground.ui.charts.axes import Scale
from nnplayground.ui.charts.painting import CENTRE, ONE_LINE, dot, is_on_screen
from nnplayground.ui.charts.plot import Key, Plot
from nnplayground.ui.inputs.text.bars import letter_words
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.controls import column
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.readout import Readout

# Each class's name, and its place among the theme's class colours.
CLASSES: dict[LetterClass, tuple[str, int]] = {
    "vowel": (N_("vowels"), 0),
    "consonant": (N_("consonants"), 1),
    "digit": (N_("digits"), 2),
    "other": (N_("others"), 7),
}
MOST_NUMBERS = 8  # of a letter's vector, in its tooltip
MOST_PARTED, PARTING_ROUNDS = 128, 30  # more letters than that have no room to step aside


def parted(points: Floats, distance: float, box: QRectF) -> Floats:
    """The points, with those that are closer than `distance` pushed apart within the box."""
    turns = 2.4 * np.arange(len(points))  # so that points in the very same place part as well
    points = points + 0.01 * np.column_stack([np.cos(turns), np.sin(turns)])
    for _ in range(PARTING_ROUNDS if len(points) <= MOST_PARTED else 0):
        ways = points[:, None] - points
        lengths = np.hypot(ways[..., :1], ways[..., 1:]).clip(1e-9)
        pushes = (ways / lengths * (distance - lengths).clip(0)).sum(axis=1) / 2
        if np.abs(pushes).max() < 0.1:
            break
        points = (points + pushes).clip((box.left(), box.top()), (box.right(), box.bottom()))
    return np.asarray(points)


class LetterPlot(Plot):
    picked = Signal(int)

    def __init__(self) -> None:
        tip = tr(
            "Each letter stands where its embedding puts it. Letters that can take each other's place drift "
            "together. The colours are only for you: nobody tells the network what a vowel is."
        )
        super().__init__(tr("Letter map"), "letterMap", tip)
        self.is_cached = True  # a key moves only the ring
        self.chart: LayerMap | None = None
        self.vectors: Floats | None = None
        self.alphabet, self.names = "", tuple[str, ...]()
        self.classes: list[LetterClass] = []
        self.ringed: int | None = None  # the last letter typed
        self.discs: list[QPointF] = []  # where each letter is written
        self._places: list[QPointF] = []  # where its embedding puts it

    @property
    def radius(self) -> int:
        return px(self.text_size + 1 if self.height() > px(300) else 8)

    def plot(self, box: QRectF) -> None:
        if self.chart is None:
            return
        colours = theme.colours()
        keys = [
            Key(
                colours.of_class(colour),
                tr(name),
                swatch=partial(dot, colour=colours.of_class(colour), radius=4.5),
            )
            for key, (name, colour) in CLASSES.items()
            if key in self.classes
        ]
        room = self.add_heading(box, tr("Embedding"), keys)
        x, y = (Scale(*ends) for ends in self.chart.ranges)
        y = Scale(y.low, y.high, names=("",)) if self.chart.units == 1 else y
        self.add_graph().lay_out(room, x, y, "", self.text_size)
        points = self.graphs[0].pixels(*self.chart.places.T)
        self._places = [QPointF(*each) for each in points.tolist()]
        inside = room.adjusted(self.radius, self.radius, -self.radius, -self.radius)
        self.discs = [QPointF(*each) for each in parted(points, 1.7 * self.radius, inside).tolist()]

    def place_of(self, letter: int) -> QPointF:
        return self._places[letter]

    def paint_labels(self, painter: QPainter) -> None:
        colours, radius, font = theme.colours(), self.radius, theme.letter_font(strong=True)
        font.setPixelSize(round(1.25 * radius))
        painter.setFont(font)
        for letter in sorted(range(len(self.classes)), key=lambda each: self.classes[each] == "vowel"):
            at, colour = self.discs[letter], colours.of_class(CLASSES[self.classes[letter]][1])
            if (self.place_of(letter) - at).manhattanLength() > radius:  # it has stepped off its own place
                painter.setPen(theme.translucent(colour, 0.6))
                painter.drawLine(at, self.place_of(letter))
                dot(painter, self.place_of(letter), colour, 1.5)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.translucent(colour, 0.5 if self.classes[letter] == "vowel" else 0.22))
            painter.drawEllipse(at, radius, radius)
            painter.setPen(colours.text)
            painter.drawText(QRectF(at, at), CENTRE.value | ONE_LINE, self.names[letter])

    def paint_marks(self, painter: QPainter) -> None:
        if self.ringed is not None and is_on_screen(painter):
            painter.setPen(QPen(QColor(theme.colours().accent), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(self.discs[self.ringed], self.radius + 1, self.radius + 1)

    def _letter_at(self, at: QPointF) -> int | None:
        letters = range(len(self.classes)) if self.graphs else ()
        distances = {letter: (self.discs[letter] - at).manhattanLength() for letter in letters}
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest is not None and distances[nearest] <= 1.5 * self.radius else None

    def tip_at(self, at: QPointF) -> str:
        if (letter := self._letter_at(at)) is None or self.vectors is None:
            return ""
        numbers = [
            *map(show, self.vectors[letter, :MOST_NUMBERS]),
            *["…"] * (self.vectors.shape[1] > MOST_NUMBERS),
        ]
        return (
            f"{letter_words(self.alphabet[letter])}: {listed(numbers)}\n{tr('Click to add it to the line.')}"
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (letter := self._letter_at(event.position())) is not None:
            self.picked.emit(letter)


class LetterMapPanel(Panel):
    watches = Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.PROBE
    throttled = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot, self.caption = LetterPlot(), Readout()
        self.caption.setObjectName("letterMapCaption")
        self.plot.picked.connect(self._add)
        self.setLayout(column(self.plot, self.caption, spacing=2, stretch={0: 1}))

    def refresh(self, changes: Change) -> None:
        now, probe, plot = self.document.checkpoint, self.document.view.probe, self.plot
        spec, vectors = now.schema.input.text, embedding_of(now.network)
        if spec is None or vectors is None:
            return None
        if changes & (Change.DATA | Change.OPENED):
            plot.alphabet, plot.names, plot.chart = spec.alphabet, spec.names, None
            plot.classes = list(map(letter_class, spec.alphabet))
        plot.ringed = None if probe is None else int(probe.row[spec.position(probe.row)])
        if changes == Change.PROBE:
            return plot.update()
        plot.vectors = clip_to_finite(vectors)
        chart = plot.chart = layer_map(1, plot.vectors, plot.chart)
        if chart.units > 2:
            text = tr("2 of {count:,} principal components: {share} of the variance")
        else:
            text = tr("The two values are the axes") if chart.units == 2 else tr("One value, along the axis")
        self.caption.setText(text.format(count=chart.units, share=percent(chart.share, 0)))
        return plot.replot()

    def _add(self, letter: int) -> None:
        view, spec = self.document.view, self.document.checkpoint.schema.input.text
        if spec is not None:
            text = ((view.probe and view.probe.text) or "") + spec.alphabet[letter]
            view.set_probe(Probe(spec.row(text), text=text))
