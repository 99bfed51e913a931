"""Three captions that say what a circle, a line and a colour are, each with a thread to one.

They stand in a band of their own below the network, so they cover nothing at any size.
"""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from nnplayground.base.i18n import N_, tr
from nnplayground.engine.arrays import Array, Flags
from nnplayground.explain.inside.selection import BIAS
from nnplayground.ui.desktop.preferences import preferences
from nnplayground.ui.diagram.layout import ROOM_FOR_BIAS_NAME, Layout, centred
from nnplayground.ui.diagram.scene import DiagramScene
from nnplayground.ui.diagram.strips import Alphabet, LetterLayout
from nnplayground.ui.diagram.text import legible, width_of, write
from nnplayground.ui.style import theme

ONE_LINE, TWO_LINES, ABOVE_WORDS = 22, 38, 5  # heights
LOWEST = 200  # pixels; a lower diagram needs all its room
ROOMY = QSize(680, 300)
MARGIN, GAP = 8, 10
IN_THE_WAY = "settings", "earlier", "later", "bias"  # the controls below the links
STRONG = 0.5  # of the strongest link there, so that its colour can be seen
# A headline, its short form, and a second line.
CIRCLE = N_("Each circle is a neuron"), N_("a neuron"), N_("It adds up what reaches it")
SQUARE = N_("Each square is a neuron"), N_("a neuron"), N_("It shows its value for every input")
TILE = *SQUARE[:2], CIRCLE[2]  # it shows its weights
MAP = N_("Each square is a map"), N_("a map"), N_("It shows where a pattern was found")
LINE = N_("Each line is a link"), N_("a link"), N_("Learning changes its weight")
COLOUR = N_("Blue is plus, red is minus"), N_("blue +, red −"), N_("Stronger colour, larger number")
ROW = N_("Each row is a letter"), N_("a letter"), N_("Its tiles hold its numbers")
ATTENTION = N_("Each line is attention"), N_("attention"), N_("A letter looks back at others")
STREAM = N_("The grey band is the stream"), N_("the stream"), N_("Each block adds to it")


@dataclass(frozen=True)
class Caption:
    texts: tuple[str, str, str]
    tip: QPointF | None  # the neuron that it points at; None for a link, which changes with the input
    thread_x: float  # where its thread comes down
    place: QRectF


def captions_wanted() -> bool:
    return bool(preferences().value("captions", True, bool))


def choose_captions(wanted: bool) -> None:
    preferences().setValue("captions", wanted)


def band_height(widget: QSize) -> int:
    if widget.height() < LOWEST:
        return 0
    return TWO_LINES if widget.width() >= ROOMY.width() and widget.height() >= ROOMY.height() else ONE_LINE


def dismiss_rect(layout: Layout) -> QRectF:
    """The button that dismisses them. It is empty while there are none."""
    band, width = layout.options.band, width_of(tr("Got it"), 12) + 24
    middle = layout.size.width() - MARGIN - width / 2, layout.size.height() + band / 2 + 1
    return centred(*middle, width, min(band - 4, 22)) if band else QRectF()


def place_captions(scene: DiagramScene) -> list[Caption]:
    """The captions from left to right. Their places do not depend on the input or the weights."""
    layout = scene.layout
    if not layout.options.band:
        return []
    width = (dismiss_rect(layout).left() - MARGIN) / 3
    places = [
        QRectF(MARGIN + n * width, layout.size.height() + ABOVE_WORDS, width - GAP, 17) for n in range(3)
    ]
    if isinstance(layout, LetterLayout) and not layout.node_columns:
        return _of_transformer(layout, places)
    texts, tip, x = _neuron(scene)
    nearest = min(range(3), key=lambda n: abs(places[n].center().x() - x))
    has_links_after = x < layout.columns[-2].x + layout.pitch / 2
    found = [Caption(texts, tip, x, places.pop(nearest if has_links_after else 2))]
    if len(xs := _among_links(scene)):
        obstruction = _obstruction(layout, xs)
        for texts, place in zip((LINE, COLOUR), places, strict=True):
            found.append(Caption(texts, None, _clearest(xs, obstruction, place, found), place))
    return sorted(found, key=lambda caption: caption.place.x())


def _of_transformer(layout: LetterLayout, places: list[QRectF]) -> list[Caption]:
    """A caption each for a letter, an attention layer and the stream, pointing at their lower ends."""
    first = layout.strips[0]
    tips = [(ROW, QPointF(first.x, first.bottom + 3))]
    if layout.attending:
        strip = min(layout.attending, key=lambda each: abs(each.entry - places[1].center().x()))
        tips.append((ATTENTION, QPointF(strip.entry - 8, strip.bottom + 3)))
    if layout.stream:
        tips.append((STREAM, QPointF(layout.stream[-1].x, layout.stream[-1].bottom + 3)))
    return [Caption(texts, tip, tip.x(), place) for (texts, tip), place in zip(tips, places, strict=False)]


def _neuron(scene: DiagramScene) -> tuple[tuple[str, str, str], QPointF, float]:
    """The last node of the most central layer, by choice one of circles. Its thread passes beside it."""
    layout = scene.layout
    column = min(
        (each for each in layout.node_columns if each.layer),
        key=lambda each: (
            scene.has_pictures(each),
            isinstance(each, Alphabet) and each is not layout.columns[-1],  # its links all lie to the right
            each is layout.columns[-1],
            abs(each.x - layout.size.width() / 2),
        ),
    )
    square = MAP if column.is_map else SQUARE if scene.plane else TILE
    texts = square if scene.has_pictures(column) else CIRCLE
    node, sign = column.rect(column.shown[-1]), -1 if column is layout.columns[-1] else 1  # away from names
    tip = node.center() + QPointF(sign * node.width() / 2, node.height() / 4)  # below its links
    ways = np.arange(4.0, layout.pitch / 2)
    xs = column.x + sign * (column.width / 2 + ways)
    return texts, tip, float(xs[(ways + layout.pitch * _obstruction(layout, xs)).argmin()])


def _obstruction(layout: Layout, xs: Array) -> Array:
    """How much a thread would cross on its way down at each x. It passes behind a button unharmed."""
    spans: list[tuple[float, float, float]] = []  # left, right and weight
    for column in layout.columns:
        controls = layout.controls(column.layer)
        spans.append((min(column.entry, column.x - column.width / 2) - 3, column.x + column.width / 2 + 3, 4))
        spans += [(rect.left() - 3, rect.right() + 3, name in IN_THE_WAY) for name, rect in controls.items()]
        if bias := controls.get("bias"):
            spans.append((bias.left() - 36 * (layout.pitch >= ROOM_FOR_BIAS_NAME), bias.right(), 6))
    left, right, weights = np.array(spans).T[:, :, None]
    return np.asarray((weights * ((left < xs) & (xs < right))).sum(axis=0))


def _crosses(lines: Array, xs: Array | float) -> Flags:
    """Whether each line passes each x, away from its ends, where a thread might mean a neuron."""
    starts, ends = lines[:, :1], lines[:, 2:3]
    return np.asarray(np.abs(xs - (starts + ends) / 2) < 0.35 * (ends - starts))


def _among_links(scene: DiagramScene) -> Array:
    """The xs at which a thread can meet a link."""
    drawn = scene.links.where(scene.links.sources != BIAS)
    one_a_layer = drawn.lines[np.diff(drawn.layers, prepend=0) != 0]  # a layer's links all span the same xs
    xs = np.arange(MARGIN, scene.layout.size.width(), 2.0)
    return xs[_crosses(one_a_layer, xs).any(axis=0)]


def _clearest(xs: Array, obstruction: Array, place: QRectF, others: list[Caption]) -> float:
    """The x near `place` at which the way down is clearest."""
    blocked = obstruction + 12 * sum(np.abs(xs - each.thread_x) < 16 for each in others)
    tangled = sum((xs < each.thread_x) != (place.x() < each.place.x()) for each in others)
    cost = np.abs(xs - place.center().x()) + place.width() * (0.5 * blocked + 2 * tangled)
    return float(xs[cost.argmin()])


def link_point(scene: DiagramScene, x: float) -> QPointF | None:
    """The point at x of the lowest strong link there."""
    drawn = scene.links
    passing = (drawn.sources != BIAS) & _crosses(drawn.lines, x)[:, 0]
    if not passing.any():
        return None
    strengths = np.abs(scene.link_strengths[passing])
    strengths = np.where(np.isnan(strengths), 0, np.minimum(strengths, 1))
    x0, y0, x1, y1 = drawn.lines[passing][strengths >= STRONG * strengths.max()].T
    return QPointF(x, float((y0 + (y1 - y0) * (x - x0) / (x1 - x0)).max()))


def paint_captions(painter: QPainter, layout: Layout, captions: list[Caption]) -> None:
    """Paints what stands still: the words, the thread to the neuron, and the button."""
    if not captions:
        return
    colours, size = theme.colours(), legible(painter, 12)
    in_full = all(width_of(tr(each.texts[0]), size, True) <= each.place.width() for each in captions)
    for caption in captions:
        headline, short, more = map(tr, caption.texts)
        write(
            painter,
            caption.place.adjusted(-GAP, 0, GAP, 0),  # the other short forms leave room
            headline if in_full else short,
            colour=colours.text,
            size=12,
            strong=True,
            elide=True,
        )
        if layout.options.band == TWO_LINES:
            write(painter, caption.place.translated(0, 15), more, colour=colours.muted)
        if caption.tip is not None:
            _paint_thread(painter, layout, caption, caption.tip)
    button = dismiss_rect(layout)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.accent_soft))
    painter.drawRoundedRect(button, button.height() / 2, button.height() / 2)
    write(painter, button, tr("Got it"), "×", colour=colours.accent, size=12)


def paint_link_threads(painter: QPainter, scene: DiagramScene, captions: list[Caption]) -> None:
    """Paints the threads that end on links, which follow the input."""
    for caption in captions:
        if caption.tip is None and (tip := link_point(scene, caption.thread_x)) is not None:
            _paint_thread(painter, scene.layout, caption, tip)


def _paint_thread(painter: QPainter, layout: Layout, caption: Caption, tip: QPointF) -> None:
    colours, place, x = theme.colours(), caption.place, caption.thread_x
    bend, end = max(layout.size.height() - 4, tip.y()), QPointF(0, place.top())
    end.setX(min(max(x, place.center().x() - 24), place.center().x() + 24))
    thread = QPainterPath(tip)
    thread.quadTo(QPointF(x, tip.y()), QPointF(x, min(tip.y() + 16, bend)))
    thread.lineTo(x, bend)
    thread.cubicTo(QPointF(x, end.y()), QPointF(end.x(), bend), end)
    painter.strokePath(thread, QPen(QColor(colours.muted), 1, Qt.PenStyle.DotLine))
    painter.setPen(QPen(QColor(colours.text), 1.2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(tip, 3, 3)
