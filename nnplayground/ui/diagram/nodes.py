"""Painting what changes in the nodes: their pictures, their lights and the outputs' numbers."""

from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from nnplayground.base.i18n import tr
from nnplayground.data.specs import Picture
from nnplayground.engine.arrays import Array
from nnplayground.engine.layers import Shape
from nnplayground.explain.maths.formulas import scales_target
from nnplayground.explain.notation.numbers import fixed, show
from nnplayground.ui.charts.pictures import channel_image, picture_image
from nnplayground.ui.diagram import lighting
from nnplayground.ui.diagram.layout import LABEL_GAP, NUMBERED_NODE, VALUE_WIDTH, Column, beside, centred
from nnplayground.ui.diagram.link_painting import number_text
from nnplayground.ui.diagram.scene import DiagramScene
from nnplayground.ui.diagram.strip_painting import paint_alphabet, paint_strips
from nnplayground.ui.diagram.strips import Alphabet, LetterLayout, Strip
from nnplayground.ui.diagram.text import TO_THE_LEFT, TO_THE_RIGHT, width_of, write
from nnplayground.ui.style import theme

LAMP_NUMBER_WIDTH = 60  # from the node's edge
Hint = QPainter.RenderHint


def paint_nodes(painter: QPainter, scene: DiagramScene) -> None:
    if isinstance(scene.layout, LetterLayout):
        paint_strips(painter, scene, scene.layout)
    for column in scene.layout.node_columns:
        if isinstance(column, Alphabet):
            paint_alphabet(painter, scene, column)
            continue
        if not column.is_map and column.grid is None and scene.has_pictures(column):
            continue
        values = scene.lights(column.layer)
        lit = None if values is None else np.fmax(np.fmin(scene.brightness(values), 1), -1)
        painter.setRenderHint(Hint.Antialiasing, False)
        if scene.ends_in_image(column.layer) and scene.emphasis is None:
            _paint_output_image(painter, scene.now.schema.picture, column, values)
        elif column.grid is not None:
            maps = np.zeros(column.shape) if lit is None else lit.reshape(column.shape)
            painter.setRenderHint(Hint.SmoothPixmapTransform, column.shape.width > column.grid.cell)
            image = theme.image_of(scene.pixels(lighting.mosaic(maps, column.grid.rows, column.grid.across)))
            painter.drawImage(column.grid_rect(), image)
        if column.is_map:
            _paint_maps(painter, scene, column, lit)
        painter.setRenderHint(Hint.Antialiasing)
        if not scene.has_pictures(column):
            _paint_neurons(painter, scene, column, values, lit)


def paint_tiles(painter: QPainter, scene: DiagramScene) -> None:
    """Paints the neurons' small pictures and the kernels, which do not depend on the input."""
    painter.setRenderHint(Hint.Antialiasing, False)
    for column in scene.layout.node_columns:
        painter.setRenderHint(Hint.SmoothPixmapTransform, column.kernels is None)
        if column.kernels is not None:
            _paint_kernels(painter, scene, column)
        if not column.is_map and scene.has_pictures(column):
            tiles = scene.keep(("tiles", column.layer), partial(_tiles, scene, column))
            for channel, tile in zip(column.shown, tiles, strict=True):
                painter.drawImage(column.rect(channel), tile)
    painter.setRenderHint(Hint.Antialiasing)


def paint_lamps_and_outputs(painter: QPainter, scene: DiagramScene) -> None:
    """Paints the lamps and the outputs, which lie over the nodes' outlines."""
    for column in scene.layout.node_columns:
        values = scene.lights(column.layer)
        if values is not None and not column.is_map and scene.has_pictures(column):
            _paint_lamps(painter, scene, column, values)
        if scene.layout.options.thresholds and not column.is_map and column.node >= NUMBERED_NODE:
            _paint_thresholds(painter, scene, column)
    last = scene.layout.columns[-1]
    if not (isinstance(last, Strip | Alphabet) or scene.ends_in_image(last.layer)):
        _paint_outputs(painter, scene)


def _paint_thresholds(painter: QPainter, scene: DiagramScene, column: Column) -> None:
    """Writes each neuron's threshold on a plate across its lower edge."""
    network, colours = scene.now.network, theme.colours()
    for unit in column.shown if column.layer else ():
        if (index := network.bias_index(column.layer, unit)) is not None:
            text, node = f"θ = {show(0 - network.parameters[index], 2)}", column.rect(unit)
            plate = centred(node.center().x(), node.bottom(), width_of(text, 12, strong=True) + 10, 17)
            painter.setPen(QPen(QColor(colours.line)))
            painter.setBrush(QColor(colours.card))
            painter.drawRoundedRect(plate, 5, 5)
            write(painter, plate, text, colour=colours.text, size=12, strong=True)


def _paint_output_image(painter: QPainter, picture: Picture, column: Column, values: Array | None) -> None:
    if values is None:
        _paint_blank_map(painter, column.grid_rect(), Shape(*picture.shape))
    else:
        painter.setRenderHint(Hint.SmoothPixmapTransform, False)
        painter.drawImage(column.grid_rect(), picture_image(picture, values))


def _paint_maps(painter: QPainter, scene: DiagramScene, column: Column, lit: Array | None) -> None:
    if lit is None:
        for channel in column.shown:
            _paint_blank_map(painter, column.rect(channel), column.shape)
        return
    if not column.layer and scene.trace is not None:
        lit = scene.now.encoder.pixels(scene.trace.a[0])
    maps = lit.reshape(column.shape)
    painter.setRenderHint(Hint.SmoothPixmapTransform, False)
    for channel in column.shown:
        own = maps[:, :, channel]
        if column.layer:
            image = theme.image_of(scene.pixels(own))
        else:  # one channel by itself
            image = channel_image(scene.now.schema.picture, channel, own)
        painter.drawImage(column.rect(channel), image)


def _paint_kernels(painter: QPainter, scene: DiagramScene, column: Column) -> None:
    colours = theme.colours()
    painter.setPen(QPen(QColor(colours.faint), 0))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for channel, kernels in enumerate(lighting.kernel_pictures(scene.now, column.layer)):
        for source, kernel in enumerate(kernels):
            rect = column.kernel_rect(channel, source)
            painter.drawImage(rect, colours.heat_image(kernel))
            painter.drawRect(rect.adjusted(-0.5, -0.5, -0.5, -0.5))


def _tiles(scene: DiagramScene, column: Column) -> list[QImage]:
    now, plane, shown = scene.now, scene.plane, column.shown
    if plane is None:
        pictures = lighting.weight_pictures(now, shown)
    else:
        every = {each.layer: each.shown for each in scene.layout.columns}
        pictures = scene.keep("heat_maps", lambda: lighting.heat_maps(now, plane, every))[column.layer]
    pixels = lighting.pixels(now, plane, column.layer, shown, pictures)
    return [theme.image_of(each) for each in pixels]


def _paint_blank_map(painter: QPainter, rect: QRectF, shape: Shape) -> None:
    """Paints a map that has no input, with a grid of its units where they are large enough to be seen."""
    painter.fillRect(rect, QColor(theme.colours().field))
    cell = rect.width() / shape.width
    across, down = QLineF(rect.topLeft(), rect.topRight()), QLineF(rect.topLeft(), rect.bottomLeft())
    painter.setPen(QPen(QColor(theme.colours().line), 0))
    if cell >= 5:
        painter.drawLines([across.translated(0, step * cell) for step in range(1, shape.height)])
        painter.drawLines([down.translated(step * cell, 0) for step in range(1, shape.width)])


def _paint_neurons(
    painter: QPainter, scene: DiagramScene, column: Column, values: Array | None, lit: Array | None
) -> None:
    colours = theme.colours()
    dark = 0.4 if scene.shows_errors else 0.65
    numbered = column.node >= NUMBERED_NODE and (
        column.layer < scene.layout.architecture.output or scene.ends_in_image(column.layer)
    )
    lights = np.zeros(len(column.ys)) if lit is None else lit[list(column.shown)]
    for channel, fill, light in zip(
        column.shown, scene.pixels(lights).tolist(), lights.tolist(), strict=True
    ):
        rect = column.rect(channel)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor.fromRgb(fill))
        painter.drawEllipse(rect)
        if values is not None and numbered:
            value, ink = float(values[channel]), colours.card if abs(light) > dark else colours.text
            write(painter, rect.adjusted(1, 0, -1, 0), *_wordings(value), colour=ink)


def _wordings(value: float) -> tuple[str, ...]:
    """The ways to write a node's value, the longest first.

    It is never “0.00”, which would pass for a neuron that is off or an error that is nil.
    """
    if not abs(value) >= 0.05:
        return show(value, 1), "≈0"
    if 0.995 <= abs(value) < 9.95 and value % 1:  # “1” would claim to be exact
        return (fixed(value, 1),)
    return number_text(value), fixed(value, 1 if abs(value) < 9.95 else 0)


def _paint_lamps(painter: QPainter, scene: DiagramScene, column: Column, values: Array) -> None:
    """Paints the lamps in which nodes with a picture show their activation, where their links leave."""
    colours, shown = theme.colours(), column.shown
    lit = scene.brightness(values)[list(shown)]
    if scene.shows_errors:
        fills = scene.pixels(lit).tolist()
    else:
        fills = (
            lighting.pixels(scene.now, scene.plane, column.layer, shown, lit[:, None, None]).ravel().tolist()
        )
    size = min(max(0.28 * column.node, 8), 12)
    has_room = not column.folded and not column.staggered and column.node >= NUMBERED_NODE
    edge = QPen(QColor(colours.faint), 0)
    painter.setPen(edge)
    for channel, fill, y in zip(shown, fills, column.ys.tolist(), strict=True):
        x = column.x + column.half + 1
        if column.folded:
            x, y = column.rect(channel).right() - 3, y + column.node / 2 - 3
        painter.setBrush(QColor.fromRgb(fill))
        painter.drawEllipse(centred(x, y, size, size))
        if scene.emphasis is not None and has_room and column.layer < scene.layout.architecture.output:
            place = QRectF(x + 3, y - column.node / 2 - 2, LAMP_NUMBER_WIDTH - 4, 14)
            write(
                painter, place, show(values[channel], 2), colour=colours.text, strong=True, align=TO_THE_LEFT
            )
            painter.setPen(edge)


def name_rect(scene: DiagramScene, unit: int) -> QRectF:
    """The place of an output neuron's name, beside it."""
    column = scene.layout.columns[-1]
    node = column.rect(unit)
    return beside(node, node.right() + LABEL_GAP, scene.layout.label_widths[1] + 1)


def _paint_outputs(painter: QPainter, scene: DiagramScene) -> None:
    column, colours = scene.layout.columns[-1], theme.colours()
    values = scene.lights(column.layer)
    classes = bool(scene.now.schema.classes)
    scaled = values if scales_target(scene.now) and scene.emphasis is None else None
    if values is not None and not classes and scene.emphasis is None:
        values = scene.now.encoder.decode(values[None])[0]
    winner = None
    if values is not None and classes and len(values) > 1 and scene.emphasis is None:
        winner = (
            int(values.argmax()) if scene.now.schema.input.text else scene.now.schema.output.winner(values)
        )
    names = scene.now.output_names
    for unit in column.shown:
        place, strong = name_rect(scene, unit), unit == winner
        ink = colours.text if winner in (None, unit) else colours.muted
        name = " ".join(names[unit].split())
        write(painter, place, name, colour=ink, size=12, strong=strong, align=TO_THE_LEFT, elide=True)
        if values is not None and scene.layout.options.output_values:
            value = float(values[unit])
            texts = [fixed(value, 2)] if classes else [show(value), show(value, 2)]
            if scene.shows_errors:
                texts = [f"δ {fixed(value, 2) if abs(value) >= 0.01 else show(value, 1)}", show(value, 1)]
            if scaled is not None and column.node >= 2 * place.height() - 8:  # what the weights add up to
                text = tr("scaled {value}").format(value=show(scaled[unit], 2))
                under = place.adjusted(0, 0, VALUE_WIDTH + 14, 0).translated(0, place.height() - 4)
                write(painter, under, text, "", colour=colours.muted, align=TO_THE_LEFT)
            place = QRectF(place.right(), place.top(), VALUE_WIDTH, place.height())
            write(painter, place, *texts, f"{value:.0e}", colour=ink, strong=strong, align=TO_THE_RIGHT)
