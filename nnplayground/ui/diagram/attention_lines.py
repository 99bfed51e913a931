"""Attention as lines between the letters, and the buttons that choose a head."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from nnplayground.base.i18n import tr
from nnplayground.engine.arrays import Array, largest
from nnplayground.explain.notation.numbers import percent
from nnplayground.ui.diagram.layout import centred
from nnplayground.ui.diagram.scene import DiagramScene
from nnplayground.ui.diagram.strip_placement import LETTER_LINE
from nnplayground.ui.diagram.strips import LetterLayout, Strip
from nnplayground.ui.diagram.text import write
from nnplayground.ui.style import theme

LETTER_ROOM, ROOM_FOR_LETTERS = 15, 76  # at each end of the lines, and in the whole gap
FAINTEST = 0.04  # weaker attention gets no line, unless all is as weak
MOST_IN_FOCUS, MOST_OTHERS = 24, 48  # lines in one layer
WIDEST = 6.0
REACH = 5  # of the pointer


class Line(NamedTuple):
    head: int
    row: int
    source: int  # the row that it attends to
    weight: float
    start: float  # the heights of its ends
    end: float


def head_colour(head: int) -> QColor:
    return theme.colours().of_class(head)


def shown_heads(scene: DiagramScene, layer: int) -> range:
    heads, chosen = scene.layout.architecture.layers[layer].heads, scene.head
    return range(heads) if chosen is None or chosen >= heads else range(chosen, chosen + 1)


def describe(scene: DiagramScene, layer: int, head: int, row: int, source: int) -> str:
    """One attention weight in words."""
    return tr(
        "Head {head}: “{letter}” at {position} gives {share} of its attention to “{other}” at {place}."
    ).format(
        head=head + 1,
        letter=scene.letters[row],
        position=row + 1,
        share=percent(scene.attention(layer)[head, row, source]),
        other=scene.letters[source],
        place=source + 1,
    )


def _lines(scene: DiagramScene, strip: Strip, in_focus: bool) -> list[Line]:
    """The strongest lines into the row in focus, or into the others."""
    heads, focus = shown_heads(scene, strip.layer), scene.row_in_focus(strip)
    weights = scene.attention(strip.layer)[heads.start : heads.stop]
    weights = weights * ((np.arange(weights.shape[1]) == focus) == in_focus)[:, None]
    # By weight alone the first rows would take all the lines, since they have few letters to choose from.
    ranks = np.where(weights > 0, weights - 1 / np.arange(1, weights.shape[1] + 1)[:, None], -1)
    found = largest(ranks.ravel(), MOST_IN_FOCUS if in_focus else MOST_OTHERS)
    found = found[weights.ravel()[found] >= min(FAINTEST, weights.max() / 2 or 1)]
    head, row, source = np.unravel_index(found, weights.shape)
    offset = (head - (len(heads) - 1) / 2) * min(3.5, 0.6 * strip.row / len(heads))  # heads lie side by side
    ends = strip.ys[source] + offset, strip.ys[row] + offset
    parts = head + heads.start, row, source, weights.ravel()[found], *ends
    return list(map(Line, *(part.tolist() for part in parts)))


def _room(layout: LetterLayout, strip: Strip) -> tuple[float, float, bool]:
    """Where the lines start and end, and whether letters stand there."""
    gap = layout.gap_before(strip.layer)
    lettered = gap.width() >= ROOM_FOR_LETTERS and strip.row >= LETTER_LINE
    return gap.left() + 1 + LETTER_ROOM * lettered, gap.right() - 3 - LETTER_ROOM * lettered, lettered


def _curve(line: Line, left: float, right: float) -> QPainterPath:
    path, middle = QPainterPath(), (left + right) / 2
    path.moveTo(left, line.start)
    path.cubicTo(middle, line.start, middle, line.end, right, line.end)
    return path


def focus_curves(
    scene: DiagramScene, layout: LetterLayout, strip: Strip
) -> list[tuple[QPainterPath, int, float]]:
    """The lines into the row in focus, the strongest first, each with its head and weight."""
    if strip.layer not in scene.focus_curves:
        (left, right, _), lines = _room(layout, strip), _lines(scene, strip, True)
        scene.focus_curves[strip.layer] = [(_curve(one, left, right), one.head, one.weight) for one in lines]
    return scene.focus_curves[strip.layer]


def paint_lines(painter: QPainter, scene: DiagramScene, layout: LetterLayout) -> None:
    colours = theme.colours()
    for strip in layout.attending if scene.trace is not None else ():
        left, right, lettered = _room(layout, strip)
        alone = len(shown_heads(scene, strip.layer)) == 1
        hairs = {head: QPen(head_colour(head), 0) for head in shown_heads(scene, strip.layer)}
        opacity = painter.opacity()
        for line in _lines(scene, strip, False):
            painter.setOpacity(opacity * (0.1 + 0.8 * line.weight) * (1 if alone else 0.5))
            painter.strokePath(_curve(line, left, right), hairs[line.head])
        painter.setOpacity(opacity)
        widest = min(WIDEST if alone else 0.7 * WIDEST, max(0.7 * strip.row, 4))
        for curve, head, weight in focus_curves(scene, layout, strip):
            colour = theme.translucent(head_colour(head), min(0.4 + weight, 0.92))
            width = 0.7 + widest * weight
            painter.strokePath(curve, QPen(colour, width * (width > 1.2), c=Qt.PenCapStyle.FlatCap))
        focus = scene.row_in_focus(strip)
        for row in range(scene.lit_rows(strip)) if lettered else ():
            for x, chosen in ((left - LETTER_ROOM / 2, False), (right + LETTER_ROOM / 2, row == focus)):
                place, ink = (
                    centred(x, strip.ys[row], LETTER_ROOM, 20),
                    colours.text if chosen else colours.muted,
                )
                write(painter, place, scene.letters[row], colour=ink, size=12, strong=chosen)


def line_at(scene: DiagramScene, layout: LetterLayout, point: QPointF) -> tuple[int, int, int, int] | None:
    """The layer, head, row and source row of the line under the pointer. Those in focus come first."""
    for strip in layout.attending if scene.trace is not None else ():
        left, right, _ = _room(layout, strip)
        if not left <= point.x() <= right:
            continue
        t = np.linspace(0, 1, 48)  # along the curve, as `_curve` bends it
        xs, rise = left + (right - left) * (1.5 * t - 1.5 * t**2 + t**3), 3 * t**2 - 2 * t**3
        for in_focus in (True, False):
            lines = _lines(scene, strip, in_focus)
            found = min(((_distance(line, xs, rise, point), line[:3]) for line in lines), default=None)
            if found is not None and found[0] <= REACH:
                return strip.layer, *found[1]
    return None


def _distance(line: Line, xs: Array, rise: Array, point: QPointF) -> float:
    return float(np.hypot(xs - point.x(), line.start + (line.end - line.start) * rise - point.y()).min())


def paint_chips(painter: QPainter, scene: DiagramScene, layout: LetterLayout, layer: int) -> None:
    """Paints the buttons that choose a head. They are the key to the lines' colours too."""
    colours, heads, chips = theme.colours(), shown_heads(scene, layer), layout.chips(layer)
    chosen = scene.head if scene.head in heads else None
    for head, rect in chips:
        painter.setPen(Qt.PenStyle.NoPen)
        if head is None:
            painter.setBrush(QColor(colours.line))
            if chosen is None or len(chips) == 1:
                painter.drawRoundedRect(rect.adjusted(0, 1, -1, -1), 8, 8)
            text = tr("all", "heads") if chosen is None or len(chips) > 1 else str(chosen + 1)
            write(
                painter,
                rect.adjusted(0, 0, -1, 0),
                text,
                "∗",
                colour=colours.text if chosen is None else colours.muted,
            )
            continue
        side, shown = min(rect.width() - 2, 15), head in heads
        dot = centred(rect.center().x(), rect.center().y(), side, side)
        painter.setBrush(theme.translucent(head_colour(head), 1 if shown else 0.22))
        painter.drawEllipse(dot)
        if side >= 12:
            write(painter, dot, str(head + 1), colour=colours.card if shown else colours.muted, strong=True)


def paint_grid_button(painter: QPainter, rect: QRectF, is_open: bool) -> None:
    """Paints the button that opens the grid: the triangle of cells that causal attention fills."""
    colours = theme.colours()
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.accent_soft if is_open else colours.line))
    painter.drawRoundedRect(rect, 4, 4)
    corner = QPointF(round(rect.center().x() - 5.5), round(rect.center().y() - 5.5))
    for row in range(3):
        for place in range(3):
            ink = theme.translucent(colours.accent if is_open else colours.muted, 1 if place <= row else 0.25)
            painter.fillRect(QRectF(corner.x() + 4 * place, corner.y() + 4 * row, 3, 3), ink)
