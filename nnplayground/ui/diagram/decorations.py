"""What stands still while a network trains: outlines, names, headers and controls."""

from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen

from nnplayground.engine.activations import ACTIVATIONS
from nnplayground.engine.layers import Connection, Layer
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.diagram.layout import HEADER, LABEL_GAP, Column, Control, Layout, diagram_font
from nnplayground.ui.diagram.scene import CENTRED, TO_THE_RIGHT, DiagramScene, has_pictures

TO_THE_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
ROUND = Qt.PenCapStyle.RoundCap


def skip_path(layout: Layout, connection: Connection) -> QPainterPath:
    """Over the layers in between, from the top of one column to the top of the other."""
    source, target = (layout.columns[end] for end in (connection.source, connection.target))
    start = QPointF(source.x + source.node / 2 + 2, source.top)
    end = QPointF(target.x - target.node / 2 - 2, target.top)
    height = HEADER + 8 - 3 * min(connection.target - connection.source - 2, 2)
    path = QPainterPath(start)
    path.cubicTo(start + QPointF(20, 0), QPointF(start.x() + 8, height), QPointF(start.x() + 44, height))
    path.lineTo(end.x() - 44, height)
    path.cubicTo(QPointF(end.x() - 8, height), end - QPointF(20, 0), end)
    return path


def paint_decorations(painter: QPainter, scene: DiagramScene, controls: bool = True) -> None:
    """Without `controls` it is a figure for a paper."""
    layout = scene.layout
    _paint_weightless_links(painter, layout)
    for column in layout.columns:
        _paint_outlines(painter, scene, column)
        _paint_bias_node(painter, layout, column)
        for name, rect in layout.controls(column.layer).items():
            _paint_control(painter, layout, column, name, rect, controls)
    _paint_names(painter, scene)


def _text(
    painter: QPainter, rect: QRectF, text: str, colour: str | QColor, size: int, strong: bool = False
) -> None:
    painter.setFont(diagram_font(size, strong))
    painter.setPen(QColor(colour))
    painter.drawText(rect.adjusted(-40, -2, 40, 2), CENTRED, text)


def _paint_weightless_links(painter: QPainter, layout: Layout) -> None:
    colours = theme.colours()
    painter.setPen(QPen(QColor(colours.faint), 1))
    for source, target in pairwise(layout.columns):
        if layout.architecture.layers[target.layer].pools:
            for channel in set(source.shown) & set(target.shown):
                start, end = source.rect(channel), target.rect(channel)
                painter.drawLine(QLineF(start.right(), start.center().y(), end.left(), end.center().y()))
    for connection in layout.architecture.connections:
        if connection.skips:
            path = skip_path(layout, connection)
            painter.strokePath(path, QPen(QColor(colours.muted), 1.5, c=ROUND))
            tip = path.currentPosition()
            painter.setPen(QPen(QColor(colours.muted), 1.5, c=ROUND))
            painter.drawPolyline([tip + QPointF(-6, -5), tip, tip + QPointF(-7, 3)])


def _paint_outlines(painter: QPainter, scene: DiagramScene, column: Column) -> None:
    architecture, colours = scene.layout.architecture, theme.colours()
    layer, ids = architecture.layers[column.layer], architecture.channel_ids(column.layer)
    role = colours.of_layer(column.layer, architecture.output)
    pictured = has_pictures(scene.now, scene.plane, column)
    for channel in column.shown:
        rect, off = column.rect(channel), ids[channel] in layer.off
        if column.side > 1 and column.folded:  # more maps lie behind these
            painter.setPen(QPen(theme.translucent(role, 0.4), 1))
            behind = rect.translated(3, -3)
            painter.drawPolyline([behind.topLeft(), behind.topRight(), behind.bottomRight()])
        painter.setPen(
            QPen(QColor(colours.faint) if off else role, 1.5 if column.node < 30 or pictured else 2)
        )
        painter.setBrush(theme.translucent(colours.card, 0.85) if off else Qt.BrushStyle.NoBrush)
        if pictured:
            painter.drawRoundedRect(rect, 2, 2)
        else:
            painter.drawEllipse(rect)
        if off:
            inside = rect.adjusted(*(sign * column.node / 4 for sign in (1, 1, -1, -1)))
            painter.drawLine(inside.bottomLeft(), inside.topRight())


def _paint_bias_node(painter: QPainter, layout: Layout, column: Column) -> None:
    rect, colours = column.bias_rect(), theme.colours()
    if rect is None:
        return
    used = layout.architecture.layers[column.layer + 1].biases
    colour = theme.translucent(colours.bias, 1.0 if used else 0.4)
    painter.setPen(QPen(colour, 1.5, Qt.PenStyle.SolidLine if used else Qt.PenStyle.DotLine))
    painter.setBrush(theme.translucent(colours.bias, 0.14 * used))
    painter.drawEllipse(rect)
    _text(painter, rect, "1", colour, 11, strong=True)


def _title(layout: Layout, index: int) -> str:
    layer = layout.architecture.layers[index]
    return tr(layer.spec.short_title or layout.architecture.layer_name(index))


def _settings_text(layer: Layer) -> str:
    window = f"{layer.kernel}×{layer.kernel}" if layer.uses_window else ""
    activation = "" if layer.pools else tr(ACTIVATIONS[layer.activation].title)
    return " ".join(filter(None, (window, activation)))


def _paint_control(
    painter: QPainter, layout: Layout, column: Column, name: Control, rect: QRectF, live: bool
) -> None:
    colours, layer, centre = theme.colours(), layout.architecture.layers[column.layer], rect.center()
    if name == "title":
        frozen = "❄ " if layer.frozen else ""
        role = colours.of_layer(column.layer, layout.architecture.output)
        _text(painter, rect, frozen + _title(layout, column.layer), role, 11, strong=True)
    elif name == "size":
        count = (
            f"{column.side}×{column.side}"
            if column.layer == 0 and column.side > 1
            else f"{column.channels:,}"
        )
        _text(painter, rect, count, colours.text, 13 if column.channels < 1000 else 11, strong=True)
    elif name in ("earlier", "later"):
        hidden = column.first if name == "earlier" else column.channels - column.shown.stop
        if hidden:
            _text(painter, rect, f"⋮ {hidden:,}", colours.muted, 10)
    elif name == "settings":
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.hover) if live else Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(rect, 10, 10)
        text = _settings_text(layer) + " ▾" * live
        fits = QFontMetricsF(diagram_font(11)).horizontalAdvance(text) < rect.width() - 6
        _text(painter, rect, text, colours.text, 11 if fits else 9)
    elif live:
        _paint_grip(painter, name, centre)


def _paint_grip(painter: QPainter, name: Control, centre: QPointF) -> None:
    colours = theme.colours()
    across, down = QPointF(3.5, 0), QPointF(0, 3.5)
    if name == "handle":
        painter.setPen(QPen(QColor(colours.border), 3.5, c=ROUND))
        painter.drawLine(centre - across * 2.5, centre + across * 2.5)
    elif name == "port":
        painter.setPen(QPen(QColor(colours.border), 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(centre, 3, 3)
    else:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.translucent(colours.faint, 0.2))
        painter.drawEllipse(centre, 8, 8)
        painter.setPen(QPen(QColor(colours.muted), 1.4, c=ROUND))
        painter.drawLine(centre - across, centre + across)
        if name == "plus":
            painter.drawLine(centre - down, centre + down)


def _paint_names(painter: QPainter, scene: DiagramScene) -> None:
    layout = scene.layout
    painter.setFont(diagram_font())
    painter.setPen(QColor(theme.colours().text))
    metrics = QFontMetricsF(diagram_font())
    inputs, outputs = layout.columns[0], layout.columns[-1]
    input_width, output_width = layout.label_widths
    ends = [
        (
            outputs,
            scene.now.output_names,
            outputs.x + outputs.node / 2 + LABEL_GAP + 4,
            output_width,
            TO_THE_LEFT,
        )
    ]
    if input_width:
        left = inputs.x - inputs.node / 2 - LABEL_GAP - input_width
        ends.append((inputs, scene.now.input_names, left, input_width, TO_THE_RIGHT))
    for column, names, left, width, alignment in ends:
        for unit, y in zip(column.shown, column.ys.tolist(), strict=True):
            name = metrics.elidedText(" ".join(names[unit].split()), Qt.TextElideMode.ElideMiddle, width + 1)
            painter.drawText(QRectF(left, y - 9, width + 1, 18), alignment, name)
