"""What is drawn over the network: the selection, the hovered thing's values, and the worked step's pulses."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen

from nnplayground.engine.arrays import Indices
from nnplayground.engine.batches import dropping_layers, kept_units
from nnplayground.explain.features import receptive_field
from nnplayground.explain.numbers import show
from nnplayground.explain.selection import Spot
from nnplayground.i18n import tr
from nnplayground.project.checkpoint import Checkpoint
from nnplayground.ui import theme
from nnplayground.ui.diagram import lighting
from nnplayground.ui.diagram.layout import FOOTER, diagram_font
from nnplayground.ui.diagram.links import links_into
from nnplayground.ui.diagram.scene import CENTRED, DiagramScene, has_pictures
from nnplayground.ui.text import sentence

ENLARGED = 132
ENLARGED_SIDE = 44
WIDEST_BUBBLE = 300
MOST_PULSES = 80


def paint_lane(painter: QPainter, scene: DiagramScene, layer: int, colour: str, opacity: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.translucent(colour, opacity))
    painter.drawRoundedRect(scene.layout.lane(layer), 8, 8)


def paint_spot(painter: QPainter, scene: DiagramScene, spot: Spot, colour: str) -> None:
    """Ring a neuron or thicken a link."""
    column = scene.layout.columns[spot.layer]
    if spot.unit is None:
        paint_lane(painter, scene, spot.layer, colour, 0.08)
        return
    if spot.source is not None:
        _paint_link(painter, scene, spot, colour)
    elif column.shows(np.array([spot.unit]))[0]:
        painter.setPen(QPen(QColor(colour), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        ring = column.rect(spot.unit % column.channels).adjusted(-3, -3, 3, 3)
        corner = 4 if has_pictures(scene.now, scene.plane, column) else ring.width() / 2
        painter.drawRoundedRect(ring, corner, corner)
        if column.side > 1:
            _paint_receptive_field(painter, scene, spot, colour)


def _paint_link(painter: QPainter, scene: DiagramScene, spot: Spot, colour: str) -> None:
    found = links_into(scene.now.network, scene.layout, spot, scene.vector)
    for place in np.flatnonzero(found.parameters == spot.parameter(scene.now.network)):
        line, strength = QLineF(*found.lines[place].tolist()), float(scene.strengths(found.values)[place])
        for shade, width in ((QColor(colour), 6), (theme.colours().signed(strength), 3.5)):
            painter.setPen(QPen(shade, width, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(line)


def _paint_receptive_field(painter: QPainter, scene: DiagramScene, spot: Spot, colour: str) -> None:
    """The unit, and the patch of each earlier layer that can reach it."""
    assert spot.unit is not None
    own = scene.layout.columns[spot.layer]
    y, x = divmod(spot.unit // own.channels, own.side)
    later: QRectF | None = None
    for layer in range(spot.layer, -1, -1):
        column = scene.layout.columns[layer]
        start, step, size = receptive_field(scene.layout.architecture, spot.layer, layer)
        cell = column.node / column.side
        patch = QRectF(*(cell * each for each in (start + step * x, start + step * y, size, size)))
        patch &= QRectF(0, 0, column.node, column.node)
        channels = [spot.unit % column.channels] if layer == spot.layer else column.shown
        patches = [patch.translated(column.rect(channel).topLeft()) for channel in channels]
        painter.setPen(QPen(QColor(colour), 1.2))
        painter.setBrush(theme.translucent(colour, 0.15))
        painter.drawRects(patches)
        nearest = min(patches, key=lambda each: abs(each.center().y() - (later or each).center().y()))
        if later is not None:
            painter.setPen(QPen(theme.translucent(colour, 0.7), 1))
            painter.drawLines(
                [
                    QLineF(nearest.topRight(), later.topLeft()),
                    QLineF(nearest.bottomRight(), later.bottomLeft()),
                ]
            )
        later = nearest


def paint_pulses(painter: QPainter, scene: DiagramScene, phase: float) -> None:
    """Dots run along the links that carry the worked step's stage: forward, or back for the error."""
    emphasis = scene.emphasis
    if emphasis is None or not 0 <= emphasis.layer < len(scene.layout.columns):
        return
    colours = theme.colours()
    paint_lane(painter, scene, emphasis.layer, colours.accent, 0.08)
    if phase >= 1 or emphasis.stage == "loss":
        return
    everywhere = emphasis.stage == "update"
    lines = (scene.links if everywhere else scene.emphasised_links).lines
    lines = lines[:: len(lines) // MOST_PULSES + 1]
    along = 0.5 if everywhere else phase if emphasis.stage == "forward" else 1 - phase
    radius = 4 * float(np.sin(np.pi * phase)) if everywhere else 3.0
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.accent if emphasis.stage == "forward" else colours.hidden))
    for x, y in (lines[:, :2] + along * (lines[:, 2:] - lines[:, :2])).tolist():
        painter.drawEllipse(QPointF(x, y), radius, radius)


def dropped_units(now: Checkpoint) -> dict[int, Indices]:
    """Per layer, the units that dropout left out of the latest step, for the first row of its batch."""
    architecture, step = now.network.architecture, now.progress.step - 1
    return {
        layer: np.flatnonzero(~kept_units(now.settings, step, layer, (architecture.shapes[layer].units,)))
        for layer in dropping_layers(architecture, now.settings)
        if step >= 0
    }


def paint_dropout(painter: QPainter, scene: DiagramScene) -> None:
    colours = theme.colours()
    painter.setBrush(theme.translucent(colours.card, 0.92))
    for layer, units in dropped_units(scene.now).items():
        column = scene.layout.columns[layer]
        half = column.node / column.side / 2 + (column.side == 1) * 2
        painter.setPen(
            QPen(QColor(colours.faint), 1, Qt.PenStyle.DotLine) if column.side == 1 else Qt.PenStyle.NoPen
        )
        corner = 2 if has_pictures(scene.now, scene.plane, column) else half
        for x, y in column.points(units[column.shows(units)]).tolist():
            painter.drawRoundedRect(QRectF(x - half, y - half, 2 * half, 2 * half), corner, corner)


def paint_gradient_sizes(painter: QPainter, scene: DiagramScene) -> None:
    """Under each connection, the root mean square of its gradient."""
    assert scene.gradient is not None
    layout = scene.layout
    painter.setFont(diagram_font(10, strong=True))
    painter.setPen(QColor(theme.colours().text))
    for connection, span in layout.architecture.weight_spans.items():
        if connection.weight_count and not connection.skips:
            size = np.sqrt(np.square(scene.gradient[span], dtype=np.float64).mean())
            place = QRectF(layout.gap_x(connection.target) - 40, layout.size.height() - FOOTER - 14, 80, 14)
            painter.drawText(place, CENTRED, show(size, 2))


def values_at(scene: DiagramScene, spot: Spot) -> str:
    """A line of words, then the live numbers."""
    network = scene.now.network
    lines = [sentence(spot.describe(scene.now))]
    if (index := spot.parameter(network)) is not None:
        lines.append(
            f"{spot.symbol} = {show(network.parameters[index], 4)}" + tr(" (cut)") * network.is_cut(index)
        )
        if scene.gradient is not None:
            lines.append(f"∂E/∂{spot.symbol} = {show(scene.gradient[index], 3)}")
    elif spot.is_neuron and scene.trace is not None:
        z, a = (
            show(signals[spot.layer].item(spot.unit or 0), 4) for signals in (scene.trace.z, scene.trace.a)
        )
        lines.append(f"z = {z}    {spot.symbol} = {a}" if spot.layer else f"{spot.symbol} = {a}")
    return "\n".join(lines)


def enlarged_picture(scene: DiagramScene, spot: Spot) -> QImage | None:
    now = scene.now
    if not spot.is_neuron or spot.unit is None:
        return None
    column, lights = scene.layout.columns[spot.layer], scene.lights(spot.layer)
    if lighting.shows_weight_pictures(now, spot.layer):
        values = lighting.weight_pictures(now, range(spot.unit, spot.unit + 1))[0]
    elif scene.plane is not None and lighting.has_heat_maps(now, scene.plane):
        values = lighting.heat_maps(now, scene.plane, ENLARGED_SIDE)[spot.layer][spot.unit]
    elif column.side > 1 and spot.layer and lights is not None:
        values = lighting.brightness(lights)[spot.unit % column.channels :: column.channels].reshape(
            column.side, -1
        )
    else:
        return None
    return theme.colours().heat_image(values)


def paint_bubble(
    painter: QPainter,
    at: QPointF,
    within: QRectF,
    text: str,
    picture: QImage | None = None,
    problem: bool = False,
) -> None:
    """Beside the pointer, in the widget's own coordinates."""
    colours, font, pad = theme.colours(), theme.font(12), theme.GRID
    wrap = Qt.TextFlag.TextWordWrap
    words = QFontMetricsF(font).boundingRect(QRectF(0, 0, theme.px(WIDEST_BUBBLE), 1000), wrap, text).size()
    side = 0 if picture is None else theme.px(ENLARGED)
    box = QRectF(
        at + QPointF(18, 14), QSizeF(max(words.width() + 1, side) + 2 * pad, words.height() + 2 * pad)
    )
    box.setHeight(box.height() + (side and side + pad / 2))
    if box.right() > within.right() - 4:
        box.moveRight(max(at.x() - 18, box.width() + 4))
    box.moveBottom(max(min(box.bottom(), within.bottom() - 4), box.height()))
    painter.setPen(QPen(QColor(colours.bad if problem else colours.border), 1))
    painter.setBrush(QColor(colours.raised))
    painter.drawRoundedRect(box, 6, 6)
    inside = box.adjusted(pad, pad, -pad, -pad)
    painter.setFont(font)
    painter.setPen(QColor(colours.text))
    painter.drawText(inside, wrap, text)
    if picture is not None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, picture.width() > 16)
        painter.drawImage(QRectF(inside.center().x() - side / 2, inside.bottom() - side, side, side), picture)
