"""What stands still while a network trains: outlines, names, headers and controls."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from nnplayground.base.i18n import tr
from nnplayground.editing.transformer_blocks import stream_layers
from nnplayground.engine.layers import Connection
from nnplayground.engine.network import Network
from nnplayground.explain.maths.formulas import scales_inputs
from nnplayground.explain.notation.numbers import whole
from nnplayground.ui.diagram.layout import (
    HEADER,
    LABEL_GAP,
    ROOM_FOR_BIAS_NAME,
    Column,
    Control,
    Layout,
    beside,
    centred,
)
from nnplayground.ui.diagram.link_painting import as_lines
from nnplayground.ui.diagram.links import plain_lines
from nnplayground.ui.diagram.scene import DiagramScene
from nnplayground.ui.diagram.strip_painting import paint_letter_control
from nnplayground.ui.diagram.strips import LetterLayout
from nnplayground.ui.diagram.text import SMALLEST, TO_THE_LEFT, TO_THE_RIGHT, legible, width_of, write
from nnplayground.ui.style import theme

SMALLEST_DOT = 6  # smaller cells of a grid are plain pixels
ROUND = Qt.PenCapStyle.RoundCap


def skip_path(layout: Layout, connection: Connection) -> QPainterPath:
    """The arc over the layers in between, from the top of one column to the top of the other."""
    source, target = (layout.columns[end] for end in (connection.source, connection.target))
    start = QPointF(source.x + source.half + 2, source.top)
    end = QPointF(target.x - target.half - 2, target.top)
    height = HEADER + 6 - 3 * min(connection.target - connection.source - 2, 2)
    path, bend = QPainterPath(start), min(44, (end.x() - start.x()) / 2)
    path.cubicTo(start + QPointF(20, 0), QPointF(start.x() + 8, height), QPointF(start.x() + bend, height))
    path.lineTo(end.x() - bend, height)
    path.cubicTo(QPointF(end.x() - 8, height), end - QPointF(20, 0), end)
    return path


def paint_skip(painter: QPainter, layout: Layout, connection: Connection, colour: str) -> None:
    """Paints an arrow along the arc. One without weights only adds, and so carries a plus."""
    path, pen = skip_path(layout, connection), QPen(QColor(colour), 1.5, c=ROUND)
    painter.strokePath(path, pen)
    painter.setPen(pen)
    tip = path.currentPosition()
    painter.drawPolyline([tip + QPointF(-6, -5), tip, tip + QPointF(-7, 3)])
    if not connection.parameters:
        centre, across, down = path.pointAtPercent(0.5), QPointF(3, 0), QPointF(0, 3)
        painter.setBrush(QColor(theme.colours().card))
        painter.drawEllipse(centre, 6, 6)
        painter.drawLines([QLineF(centre - across, centre + across), QLineF(centre - down, centre + down)])


def paint_decorations(painter: QPainter, scene: DiagramScene) -> None:
    layout = scene.layout
    _paint_weightless_links(painter, layout)
    for column in layout.node_columns:
        if column.folded:
            _paint_grid(painter, layout, column, scene.ends_in_image(column.layer))
        _paint_outlines(painter, scene, column)
        if column.kernels is not None:  # below them, and clear of the handle
            place = QRectF(column.entry - 2, column.bottom + 1, column.x - column.entry - 8, 13)
            write(painter, place, tr("kernels"), colour=theme.colours().muted, align=TO_THE_LEFT)
    for column in layout.columns:
        for name, rect in layout.controls(column.layer).items():
            _paint_control(painter, scene, column, name, rect)
    if layout.pitch >= ROOM_FOR_BIAS_NAME:
        _paint_bias_names(painter, layout)
    _paint_input_names(painter, scene)


def _paint_weightless_links(painter: QPainter, layout: Layout) -> None:
    colours = theme.colours()
    painter.setPen(QPen(QColor(colours.border), 1))
    for layer in (column.layer for column in layout.node_columns if column.layer):
        if not layout.architecture.incoming[layer][0].weight_count:
            painter.drawLines(as_lines(np.unique(plain_lines(layout, layer), axis=0)))
    stream = stream_layers(layout.architecture) if layout.columns[1].is_map else []
    for connection in layout.architecture.connections:
        if connection.skips and (connection.source, connection.target) not in pairwise(stream):
            paint_skip(painter, layout, connection, colours.muted)


def _paint_grid(painter: QPainter, layout: Layout, column: Column, is_image: bool) -> None:
    """Paints a layer's grid as one image, under a stencil that makes dots or tiles of its cells."""
    assert column.grid is not None
    colours, cell, whole = theme.colours(), column.grid.cell, column.grid_rect()
    if cell >= SMALLEST_DOT and not is_image:
        stencil, holes, inset = QPainterPath(), QPainterPath(), max(0.07 * cell * (not column.is_map), 0.75)
        corner = 1.5 if column.is_map else cell / 2
        for channel in range(column.channels):
            holes.addRoundedRect(column.cell(channel).adjusted(inset, inset, -inset, -inset), corner, corner)
        stencil.addRect(whole.adjusted(-0.5, -0.5, 0.5, 0.5))
        stencil.addPath(holes)
        painter.fillPath(stencil, QColor(colours.card))
        painter.strokePath(holes, QPen(theme.translucent(colours.faint, 0.45), 0))
    else:
        painter.setPen(QPen(QColor(colours.border), 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(whole)
    painter.setPen(QPen(QColor(colours.muted), 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    corner = cell / 2 if not column.is_map and cell >= SMALLEST_DOT else 1
    for channel in () if is_image else column.shown:  # rings would deface the answer
        painter.drawRoundedRect(column.cell(channel), corner, corner)
    shown, count = len(column.ys), column.channels
    wordings = [tr("{shown} of {count:,}").format(shown=shown, count=count), f"{shown}/{count}"]
    if column.most_active:
        wordings.insert(0, tr("most active"))
    if shown == 1:  # "1 of 24" would read as the first
        text = tr("map {number}") if column.is_map else tr("no. {number}")
        wordings = [text.format(number=column.shown[0] + 1)]
    place = column.caption_rect(66 if "later" in layout.controls(column.layer) else min(layout.pitch, 90))
    write(painter, place, *wordings, colour=colours.muted)


def _paint_outlines(painter: QPainter, scene: DiagramScene, column: Column) -> None:
    architecture, colours = scene.layout.architecture, theme.colours()
    layer, ids = architecture.layers[column.layer], architecture.channel_ids(column.layer)
    for channel in column.shown:
        rect, off = column.rect(channel), ids[channel] in layer.off
        painter.setPen(QPen(QColor(colours.faint), 1))
        if column.staggered:  # its links pass between the nodes of the other file
            y = rect.center().y()
            painter.drawLine(QLineF(column.x - column.half, y, rect.left(), y))
            painter.drawLine(QLineF(rect.right(), y, column.x + column.half, y))
        painter.setBrush(theme.translucent(colours.card, 0.85) if off else Qt.BrushStyle.NoBrush)
        if column.kernels is not None:  # an arrowhead from the kernels to their map
            tip = QPointF(rect.left() - 2, rect.center().y())
            painter.drawPolyline([tip + QPointF(-3, -3), tip, tip + QPointF(-3, 3)])
        if scene.has_pictures(column):
            painter.drawRoundedRect(rect.adjusted(-0.5, -0.5, 0.5, 0.5), 2.5, 2.5)
        else:
            painter.drawEllipse(rect)
        if off:
            inside = rect.adjusted(*(sign * column.node / 4 for sign in (1, 1, -1, -1)))
            painter.drawLine(inside.bottomLeft(), inside.topRight())


def _paint_bias_node(painter: QPainter, layout: Layout, column: Column, rect: QRectF) -> None:
    """Paints a layer's bias node. Without biases it is dotted, and a click brings them in."""
    colours, used = theme.colours(), layout.architecture.layers[column.layer].biases
    style = Qt.PenStyle.SolidLine if used else Qt.PenStyle.DotLine
    painter.setPen(QPen(QColor(colours.faint), 1, style))
    painter.setBrush(QColor(colours.hover if used else colours.card))
    painter.drawEllipse(rect)
    write(painter, rect, "1", colour=colours.text if used else colours.faint, strong=used)


def _paint_bias_names(painter: QPainter, layout: Layout) -> None:
    """Names every bias node, or none if there is no room beside one of them."""
    rooms = [
        (place, layer.biases)
        for index, layer in enumerate(layout.architecture.layers)
        if (place := layout.bias_name_room(index)) is not None
    ]
    for wording in tr("bias"), tr("bias", "abbreviated"):
        names = [(place, wording if used else tr("no bias")) for place, used in rooms]
        if all(width_of(name, legible(painter, SMALLEST)) <= place.width() for place, name in names):
            for place, name in names:
                write(painter, place, name, colour=theme.colours().muted, align=TO_THE_RIGHT)
            return


def _abbreviated(title: str) -> str:
    """A layer's name with its long words cut short and its number kept, such as "hid. 2"."""
    return " ".join(f"{word[:3]}." if len(word) > 4 else word for word in title.split())


def _settings_wordings(network: Network, index: int) -> list[str]:
    """The texts for a layer's settings button, the longest first."""
    layer = network.layers[index]
    if not layer.has("activation"):
        return [layer.kernel_size or tr(layer.spec.piece or layer.spec.title)]
    activation = network.activation(index)
    title = tr(activation.title)
    return [f"{layer.kernel_size} {title}".strip(), title, activation.short_title or title]


def _paint_control(
    painter: QPainter, scene: DiagramScene, column: Column, name: Control, rect: QRectF
) -> None:
    layout = scene.layout
    colours, layer, centre = theme.colours(), layout.architecture.layers[column.layer], rect.center()
    wide = centred(centre.x(), centre.y(), layout.room(column.layer, name), rect.height())
    if isinstance(layout, LetterLayout) and paint_letter_control(painter, scene, layout, column, name):
        return
    if name == "title":
        title = "❄ " * layer.frozen + layout.architecture.layer_name(column.layer)
        scaled = [tr("scaled input")] * (column.layer == 0 and scales_inputs(scene.now))
        bare = [title.rstrip("0123456789 ")] * bool(layout.architecture.letters)  # where the names differ
        wordings = [*scaled, title, *bare, *map(_abbreviated, [title, *bare])]
        write(painter, wide, *wordings, colour=colours.muted, elide=True)
    elif name == "size":
        is_image = column.layer == 0 and column.is_map
        count = column.shape.map_size if is_image else whole(column.channels)
        size = 13 if column.channels < 1000 else 11
        write(painter, wide, count, colour=colours.text, size=size, strong=True)
    elif name == "bias":
        _paint_bias_node(painter, layout, column, rect)
    elif name == "settings" and layout.options.editing:
        wordings = [
            text + arrow
            for text in _settings_wordings(scene.now.network, column.layer)
            for arrow in (" ▾", "")
        ]
        size = legible(painter, SMALLEST)
        text = next((each for each in wordings if width_of(each, size) <= rect.width() - 4), wordings[-1])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.hover))
        painter.drawRoundedRect(
            centred(centre.x(), centre.y(), min(width_of(text, size) + 20, rect.width()), 20), 10, 10
        )
        write(painter, rect.adjusted(1, 0, -1, 0), text, colour=colours.text, elide=True)
    elif name == "settings":
        write(painter, wide, *_settings_wordings(scene.now.network, column.layer), colour=colours.muted)
    elif name != "port":  # which appears under the pointer
        paint_grip(painter, name, centre)


def paint_grip(painter: QPainter, name: Control, centre: QPointF) -> None:
    colours = theme.colours()
    across, down = QPointF(3.5, 0), QPointF(0, 3.5)
    pen = QPen(QColor(colours.muted), 1.3, c=ROUND)
    painter.setPen(pen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if name == "handle":
        painter.setPen(QPen(QColor(colours.border), 3, c=ROUND))
        painter.drawLine(centre - across * 2.5, centre + across * 2.5)
    elif name == "port":
        painter.drawEllipse(centre, 3, 3)
    elif name in ("earlier", "later"):
        tip = across * (0.5 if name == "later" else -0.5)
        painter.drawPolyline([centre - tip - down, centre + tip, centre - tip + down])
    else:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.hover))
        painter.drawEllipse(centre, 8, 8)
        painter.setPen(pen)
        painter.drawLine(centre - across, centre + across)
        if name == "plus":
            painter.drawLine(centre - down, centre + down)


def _paint_input_names(painter: QPainter, scene: DiagramScene) -> None:
    column, width = scene.layout.columns[0], scene.layout.label_widths[0]
    for unit in column.shown if width else ():
        node, name = column.rect(unit), " ".join(scene.now.input_names[unit].split())
        place = beside(node, node.left() - LABEL_GAP - width, width + 1)
        write(painter, place, name, colour=theme.colours().text, size=12, align=TO_THE_RIGHT, elide=True)
