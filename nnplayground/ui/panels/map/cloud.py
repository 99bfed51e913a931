"""Painting the rows of a map: as dots, as small pictures, and with their classes' names."""

import math
from itertools import product

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QRegion

from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.specs import Picture
from nnplayground.explain.inside.layer_map import Maps
from nnplayground.ui.charts.painting import CENTRE, polygon, write
from nnplayground.ui.charts.pictures import draw_picture
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px

SHADES = 16  # of a number to predict
SHUFFLES = 4  # the classes take turns, so that the last one does not cover the others
MOST_NAMED = 26
NEAREST_FIRST = sorted(product(range(-3, 4), repeat=2), key=lambda offset: math.hypot(*offset))


def value_range(maps: Maps) -> tuple[float, float]:
    return float(maps.answers.min()), float(maps.answers.max())


def colouring(maps: Maps) -> tuple[Indices, list[QColor]]:
    """Each row's place in a list of colours: its class, or the shade of its first target."""
    colours = theme.colours()
    if classes := maps.dataset.schema.classes:
        return maps.answers.astype(np.intp), [colours.of_class(index) for index in range(len(classes))]
    low, high = value_range(maps)
    shares = (maps.answers - low) / (high - low or 1)
    # The scale's middle is the colour of paper, in which dots would vanish.
    shades = [colours.signed(np.sign(each) * max(abs(each), 0.3)) for each in np.linspace(-1, 1, SHADES)]
    return np.rint(shares * (SHADES - 1)).astype(np.intp), shades


def draw_dots(painter: QPainter, pixels: Floats, maps: Maps, size: float, opacity: float) -> None:
    """Draws a dot for each of the first rows, as many as there are `pixels`."""
    groups, colours = colouring(maps)
    for turn in range(SHUFFLES):
        some, of_group = pixels[turn::SHUFFLES], groups[: len(pixels)][turn::SHUFFLES]
        for group in np.unique(of_group):
            painter.setPen(QPen(theme.translucent(colours[group], opacity), size, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(polygon(some[of_group == group]))


def draw_glyphs(painter: QPainter, pixels: Floats, maps: Maps, area: QRectF, size: int) -> None:
    """Draws the pictures themselves: as many as fit without touching."""
    groups, colours = colouring(maps)
    corners = np.rint(pixels - size / 2 - area.topLeft().toTuple()).astype(int)
    taken = np.zeros((int(area.height()), int(area.width())), bool)
    inside = (corners >= 0).all(axis=1) & (corners + size < taken.shape[::-1]).all(axis=1)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    for index in np.flatnonzero(inside).tolist():
        x, y = corners[index].tolist()
        if not (room := taken[y : y + size + 2, x : x + size + 2]).any():
            room[...] = True
            box, row = QRectF(area.left() + x, area.top() + y, size, size), maps.rows[index]
            draw_glyph(
                painter, box, maps.dataset.schema.picture, maps.dataset.inputs[row], colours[groups[index]]
            )


def draw_glyph(painter: QPainter, box: QRectF, picture: Picture, values: Floats, ink: QColor) -> None:
    """A drawing in that colour on clear paper, or any other picture as it is."""
    if not picture.can_be_drawn:
        draw_picture(painter, box, picture, values)
        return
    opacity = (127.5 * (values.reshape(picture.height, -1).clip(-1, 1) + 1)).astype(np.uint32)
    painter.drawImage(box, theme.image_of(np.asarray(opacity << 24 | ink.rgb() & 0xFFFFFF, np.uint32)))


def name_places(pixels: Floats, maps: Maps, size: int) -> dict[int, QPointF]:
    """The middle of each class's rows, the commonest first; beside them where a name would hide them all."""
    groups, height, places = colouring(maps)[0], px(size + 5), {}
    for index in np.argsort(-np.bincount(groups), kind="stable")[:MOST_NAMED].tolist():
        if len(own := pixels[groups == index]):
            x, y = np.median(own, axis=0)
            aside = height * (1 if y < pixels[:, 1].mean() else -1) * (np.ptp(own[:, 1]) < height)
            places[index] = QPointF(x, y + aside)
    return places


def draw_names(
    painter: QPainter, places: dict[int, QPointF], maps: Maps, area: QRectF, size: int, taken: QRectF
) -> None:
    """Each class's name at its place, or as near as there is room."""
    classes, colours = maps.dataset.shown_schema.classes, colouring(maps)[1]
    painter.setFont(theme.font(size, strong=True))
    height, placed = px(size + 5), [taken]
    for index, middle in places.items():
        width = min(max(painter.fontMetrics().horizontalAdvance(classes[index]) + px(8), height), px(120))
        for across, down in NEAREST_FIRST:
            plate = QRectF(0, 0, width, height)
            plate.moveCenter(middle + QPointF(across, down) * (0.55 * height))
            if area.contains(plate) and not any(plate.intersects(each) for each in placed):
                placed.append(plate)
                painter.setPen(QPen(colours[index], 1.5))
                painter.setBrush(theme.translucent(theme.colours().card, 0.92))
                painter.drawRoundedRect(plate, height / 2, height / 2)
                write(painter, plate.adjusted(2, 0, -2, 0), classes[index], theme.colours().text, CENTRE)
                break


def draw_probe_marker(painter: QPainter, at: QPointF, area: QRectF, radius: float, spared: QRectF) -> None:
    """Marks the current input. Beyond the edge the mark stays at the edge, without its dot."""
    colours = theme.colours()
    held = QPointF(min(max(at.x(), area.left()), area.right()), min(max(at.y(), area.top()), area.bottom()))
    painter.setPen(QPen(theme.translucent(colours.accent, 0.55), 1))
    x, y = round(held.x()) + 0.5, round(held.y()) + 0.5
    painter.save()
    painter.setClipRegion(QRegion(area.toAlignedRect().adjusted(-1, -1, 1, 1)) - QRegion(spared.toRect()))
    for edge in (
        QPointF(area.left(), y),
        QPointF(area.right(), y),
        QPointF(x, area.top()),
        QPointF(x, area.bottom()),
    ):
        if (hair := QLineF(edge, QPointF(x, y))).length() > px(radius):
            hair.setLength(hair.length() - px(radius))
            painter.drawLine(hair)
    painter.restore()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for colour, width in ((colours.card, 5), (colours.accent, 2.2)):
        painter.setPen(QPen(QColor(colour), width))
        painter.drawEllipse(held, px(radius), px(radius))
    if held == at:
        painter.setPen(QPen(QColor(colours.accent), px(4), c=Qt.PenCapStyle.RoundCap))
        painter.drawPoint(at)
