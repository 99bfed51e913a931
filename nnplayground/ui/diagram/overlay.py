"""What is drawn over the network: the selection, marks on new neurons, dropout and gradient sizes."""

from collections.abc import Mapping
from itertools import filterfalse

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from nnplayground.base.i18n import tr
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Indices
from nnplayground.engine.batches import Dropout, dropout_layers
from nnplayground.explain.inside.features import receptive_field
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.notation.numbers import show
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.diagram.layout import FOOTER, HEADER, Column, centred
from nnplayground.ui.diagram.links import line_of, links_into
from nnplayground.ui.diagram.scene import DiagramScene
from nnplayground.ui.diagram.strip_painting import rows_read
from nnplayground.ui.diagram.strips import LetterLayout, Strip
from nnplayground.ui.diagram.text import width_of, write
from nnplayground.ui.style import theme

MOST_MARKS = 300


def paint_lane(painter: QPainter, scene: DiagramScene, layer: int, colour: str, opacity: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.translucent(colour, opacity))
    painter.drawRoundedRect(scene.layout.lane(layer), 8, 8)


def paint_spot(painter: QPainter, scene: DiagramScene, spot: Spot, colour: str) -> None:
    """Ring a neuron or thicken a link."""
    column = scene.layout.columns[spot.layer]
    if spot.unit is None:
        paint_lane(painter, scene, spot.layer, colour, 0.05)
        return
    if spot.source is not None:
        _paint_link(painter, scene, spot, colour)
        return
    if isinstance(scene.layout, LetterLayout) and isinstance(column, Strip):
        _paint_cell(painter, scene.layout, column, spot.unit, colour)
        return
    channel = spot.unit % column.channels
    painter.strokePath(rings(scene, column, channel), QPen(QColor(colour), 1.8))
    if column.is_map:
        _paint_receptive_field(painter, scene, spot, colour)


def _paint_cell(painter: QPainter, layout: LetterLayout, strip: Strip, unit: int, colour: str) -> None:
    """Frames a unit and its tile, and in the layers before it the letters within its window."""
    first = last = unit // strip.channels
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for shade, width in ((theme.colours().card, 3.2), (colour, 1.4)) if strip.layer else ():
        painter.setPen(QPen(QColor(shade), width))
        painter.drawRect(strip.unit_box(unit).adjusted(-1, -1, 1, 1))
    painter.setPen(QPen(QColor(colour), 1))
    painter.drawRoundedRect(strip.span(first, last).adjusted(-2.5, -2.5, 2.5, 2.5), 3, 3)
    for later in layout.strips[strip.layer : 0 : -1] if layout.node_columns else ():
        first, last = rows_read(layout, later.layer, first, last)
        if last > first:
            painter.drawRoundedRect(
                layout.strips[later.layer - 1].span(first, last).adjusted(-2, -1, 2, 1), 3, 3
            )


def rings(scene: DiagramScene, column: Column, channel: int) -> QPainterPath:
    path = QPainterPath()
    for place, rect in enumerate(column.rects(channel)):
        in_grid = column.folded and not place
        margin = 0.5 if in_grid else 2.5
        is_square = column.is_map or (scene.has_pictures(column) and not in_grid)
        corner = 4 if is_square else rect.width() / 2 + margin
        path.addRoundedRect(rect.adjusted(-margin, -margin, margin, margin), corner, corner)
    return path


def _paint_link(painter: QPainter, scene: DiagramScene, spot: Spot, colour: str) -> None:
    network = scene.now.network
    if (line := line_of(network, scene.layout, spot)) is not None:
        strength = scene.strengths(links_into(network, scene.layout, spot))[0]
        for shade, width in (
            (QColor(colour), 5),
            (theme.colours().signed(float(np.nan_to_num(strength))), 3),
        ):
            painter.setPen(QPen(shade, width, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(line)


def new_nodes(old: Architecture, new: Architecture) -> dict[int, tuple[int, ...]]:
    """By layer id, the ids of the neurons and maps that an edit added."""
    before, added = {layer.id: layer.neurons for layer in old.layers}, {}
    for layer in new.layers:
        had = before.get(layer.id, ())
        shared = min(len(had), len(layer.neurons))
        if layer.neurons[:shared] == had[:shared]:  # the usual case, and quick even for a huge layer
            added[layer.id] = layer.neurons[shared:]
        else:
            added[layer.id] = tuple(filterfalse(set(had).__contains__, layer.neurons))
    return {layer: ids for layer, ids in added.items() if ids}


def places_of(architecture: Architecture, marked: Mapping[int, tuple[int, ...]]) -> dict[int, Indices]:
    """By layer id, where those of `new_nodes` stand that still exist."""
    places = {}
    for layer in architecture.layers:
        if (ids := marked.get(layer.id)) and layer.neurons[-len(ids) :] == ids:
            places[layer.id] = np.arange(len(layer.neurons) - len(ids), len(layer.neurons))
        elif ids:
            places[layer.id] = np.flatnonzero(np.isin(layer.neurons, ids))
    return places


def paint_new_marks(painter: QPainter, scene: DiagramScene, places: Mapping[int, Indices]) -> None:
    """Marks new nodes with a ring round each, and one tag per layer."""
    colours = theme.colours()
    for column, layer in zip(scene.layout.columns, scene.layout.architecture.layers, strict=True):
        found = places.get(layer.id)
        if found is None or not len(found):
            continue
        if isinstance(scene.layout, LetterLayout) and isinstance(column, Strip):
            if column.layer and len(found) == column.channels:  # single cells are too small for a ring
                block = scene.layout.block_of(column.layer)
                with_block = block and scene.layout.architecture.layers[block[-1]].id in places
                painter.setPen(QPen(QColor(colours.good), 1.5))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                ring = (
                    scene.layout.frame(block)
                    if block and with_block
                    else column.span().adjusted(-3, -3, 3, 3)
                )
                painter.drawRoundedRect(ring, 8, 8)
            continue
        whole = len(found) == column.channels > 1
        channels = (found[:1] if whole else found[-MOST_MARKS:]).tolist()
        for channel in () if whole else channels:
            painter.strokePath(rings(scene, column, channel), QPen(QColor(colours.good), 1.5))
        text, node = tr("new"), column.rects(channels[0 if whole else -1])[0 if whole else -1]
        tag = centred(0, 0, width_of(text, strong=True) + 10, 15)
        if whole:
            tag.moveCenter(QPointF(column.x - column.half - tag.width() / 2 - 4, node.top() + 4))
        else:
            tag.moveCenter(QPointF(node.right() + tag.width() / 2 + 1, node.top()))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.good))
        painter.drawRoundedRect(tag, 7.5, 7.5)
        write(painter, tag, text, colour=colours.card, strong=True)


def _paint_receptive_field(painter: QPainter, scene: DiagramScene, spot: Spot, colour: str) -> None:
    """Outlines the unit, and the patch of each earlier layer that can reach it.

    Pooling reads only its own map.
    """
    assert spot.unit is not None
    own = scene.layout.columns[spot.layer]
    y, x, channel = own.shape.locate(spot.unit)
    later: QRectF | None = None
    for layer in range(spot.layer, -1, -1):
        column = scene.layout.columns[layer]
        start, step, size = receptive_field(scene.layout.architecture, spot.layer, layer)
        between = scene.layout.architecture.incoming[layer + 1 : spot.layer + 1]
        same_maps = not any(each.mixes_maps for group in between for each in group)
        maps = column.rects(channel)[-1:] if same_maps else [*map(column.rect, column.shown)]
        cell = maps[0].width() / column.shape.width
        patch = QRectF(*(cell * each for each in (start + step * x, start + step * y, size, size)))
        patch &= QRectF(QPointF(), maps[0].size())
        patches = [patch.translated(each.topLeft()) for each in maps]
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for shade, width in ((theme.colours().card, 3.2), (colour, 1.2)):  # so that it shows on ink too
            painter.setPen(QPen(QColor(shade), width))
            painter.drawRects(patches)
        nearest = min(patches, key=lambda each: abs(each.center().y() - (later or each).center().y()))
        if later is not None:
            painter.setPen(QPen(theme.translucent(colour, 0.45), 1))
            painter.drawLines(
                [
                    QLineF(nearest.topRight(), later.topLeft()),
                    QLineF(nearest.bottomRight(), later.bottomLeft()),
                ]
            )
        later = nearest


def dropped_units(now: Checkpoint) -> dict[int, Indices]:
    """Per layer, the units that dropout left out of the latest step, for the first row of its batch."""
    architecture, step = now.network.architecture, now.progress.step - 1
    return {
        layer: np.flatnonzero(~Dropout(now.settings, layer, architecture.shapes[layer].units).kept(step))
        for layer in dropout_layers(architecture, now.settings)
        if step >= 0
    }


def paint_dropout(painter: QPainter, scene: DiagramScene, dropped: Mapping[int, Indices]) -> None:
    colours = theme.colours()
    painter.setBrush(theme.translucent(colours.card, 0.92))
    for layer, units in dropped.items():
        column = scene.layout.columns[layer]
        is_map = column.is_map
        painter.setPen(Qt.PenStyle.NoPen if is_map else QPen(QColor(colours.faint), 1, Qt.PenStyle.DotLine))
        for unit in (units[column.shows(units)] if is_map else units).tolist():
            nodes = column.rects(unit % column.channels)
            for rect in [column.unit_rect(unit, nodes[-1])] if is_map else nodes:
                corner = 2 if scene.has_pictures(column) and rect.width() > 16 else rect.width() / 2
                painter.drawRoundedRect(rect, corner * (not is_map), corner * (not is_map))


def paint_gradient_sizes(painter: QPainter, scene: DiagramScene) -> None:
    """Writes under each connection the root mean square of its gradient."""
    assert scene.gradient is not None
    layout = scene.layout
    for connection, span in layout.architecture.weight_spans.items():
        if (
            connection.weight_count
            and not connection.skips
            and layout.columns[connection.target] in layout.node_columns
        ):
            size = np.sqrt(np.square(scene.gradient[span], dtype=np.float64).mean())
            y = layout.size.height() - FOOTER / 2 if layout.pitch > 140 else HEADER + 2
            place = centred(layout.gap_x(connection.target), y, min(56, 0.6 * layout.pitch), 14)
            painter.fillRect(place, QColor(theme.colours().card))
            write(painter, place, show(size, 2), show(size, 1), colour=theme.colours().text, strong=True)
