"""The network itself: links and nodes, as they are at one moment."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from nnplayground.document.view_state import Emphasis
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import Trace, classes_of
from nnplayground.explain.numbers import show
from nnplayground.explain.plane import Plane
from nnplayground.explain.selection import Spot
from nnplayground.project.checkpoint import Checkpoint
from nnplayground.ui import theme
from nnplayground.ui.diagram import lighting, links
from nnplayground.ui.diagram.layout import LABEL_GAP, VALUE_WIDTH, Column, Layout, diagram_font
from nnplayground.ui.diagram.links import Bundle, Links

GRADIENT_DECADES = 6  # gradient sizes from 10⁻⁶ to 1 span the scale
FADED = 0.3
NUMBERED_NODE = 30  # a node this large has room for its number
CENTRED = Qt.AlignmentFlag.AlignCenter
TO_THE_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def has_pictures(now: Checkpoint, plane: Plane | None, column: Column) -> bool:
    return (
        column.side > 1
        or lighting.has_heat_maps(now, plane)
        or lighting.shows_weight_pictures(now, column.layer)
    )


def lamp_of(rect: QRectF) -> QRectF:
    """Where a node that shows a picture shows its activation."""
    size = min(max(0.42 * rect.width(), 8), 14)
    return QRectF(rect.right() - size / 3, rect.center().y() - size / 2, size, size)


def _paint_blank_map(painter: QPainter, rect: QRectF, side: int) -> None:
    """Without a probe. A grid shows that it is made of units, where they are large enough to be seen."""
    painter.fillRect(rect, QColor(theme.colours().field))
    cell = rect.width() / side
    across, down = QLineF(rect.topLeft(), rect.topRight()), QLineF(rect.topLeft(), rect.bottomLeft())
    painter.setPen(QPen(QColor(theme.colours().line), 0.75))
    for step in range(1, side) if cell >= 6 else ():
        painter.drawLines([across.translated(0, step * cell), down.translated(step * cell, 0)])


@dataclass(eq=False)
class DiagramScene:
    now: Checkpoint
    layout: Layout
    bundles: list[Bundle]
    trace: Trace | None = None
    plane: Plane | None = None
    selection: Spot | None = None
    emphasis: Emphasis | None = None
    gradient: Array | None = None  # shown instead of the weights
    link_budget: int = links.LINK_BUDGET
    wide_links: int = links.WIDE_BUDGET
    strips: dict[int, lighting.Strip | None] = field(default_factory=dict)  # by layer, once they are made

    @property
    def vector(self) -> Array:
        return self.now.network.parameters if self.gradient is None else self.gradient

    @property
    def shows_errors(self) -> bool:
        """The nodes are lit by δ instead of by their activation."""
        return self.emphasis is not None and self.emphasis.stage in ("backward", "chain", "update")

    @cached_property
    def links(self) -> Links:
        return links.strongest(self.bundles, self.vector, self.link_budget)

    @cached_property
    def selected_links(self) -> Links | None:
        spot = self.selection
        if spot is None or spot.unit is None or not spot.layer:
            return None
        return links.links_into(self.now.network, self.layout, spot, self.vector)

    @cached_property
    def full_strength(self) -> float:
        return links.full_strength(self.links.values)

    def strengths(self, values: Array) -> Array:
        if self.gradient is None:
            return values / self.full_strength
        return np.asarray((1 + np.log10(np.abs(values) + 1e-30) / GRADIENT_DECADES).clip(0, 1))

    def lights(self, layer: int) -> Array | None:
        """One number per unit, or None where the layer is dark."""
        if self.emphasis is not None:
            return self.emphasis.values[layer] if layer < len(self.emphasis.values) else None
        return None if self.trace is None else self.trace.a[layer][0]

    @cached_property
    def emphasised_links(self) -> Links:
        """The links whose weights the worked step's stage multiplies or changes."""
        drawn, emphasis, architecture = self.links, self.emphasis, self.now.network.architecture
        chosen = np.zeros(len(drawn.lines), bool)
        if emphasis is not None and emphasis.stage == "backward":
            for connection in architecture.connections:
                if connection.source == emphasis.layer:
                    span = architecture.weight_spans[connection]
                    own = (span.start <= drawn.parameters) & (drawn.parameters < span.stop)
                    chosen |= own if connection.weight_count else drawn.layers == connection.target
        elif emphasis is not None and emphasis.stage != "loss":
            chosen = drawn.layers == emphasis.layer
        return drawn.where(chosen)

    def paint_links(self, painter: QPainter) -> None:
        drawn, front = self.links, self.selected_links
        if self.emphasis is not None and front is None:
            front = self.emphasised_links
        behind = front is not None and (len(front.lines) > 0 or self.emphasis is not None)
        self._paint_bundle(painter, drawn, FADED if behind else 1.0, 0 if behind else self.wide_links)
        if front is not None and behind:
            self._paint_bundle(painter, front, 1.0, self.wide_links)

    def paint_nodes(self, painter: QPainter) -> None:
        painter.setFont(diagram_font(10))
        for column in self.layout.columns:
            if has_pictures(self.now, self.plane, column):
                self._paint_pictures(painter, column)
            else:
                self._paint_lights(painter, column, self.lights(column.layer), pictured=False)

    def paint_lamps_and_outputs(self, painter: QPainter) -> None:
        """These lie over the nodes' outlines."""
        for column in self.layout.columns:
            if column.side == 1 and has_pictures(self.now, self.plane, column):
                self._paint_lights(painter, column, self.lights(column.layer), pictured=True)
        column = self.layout.columns[-1]
        values = self.lights(column.layer)
        if values is None:
            return
        data, colours = self.now.data, theme.colours()
        if data is not None and not data.schema.classes and self.emphasis is None:
            values = data.encoder.decode(values)
        winner = int(classes_of(values[None])[0]) if len(values) > 1 and self.emphasis is None else 0
        left = column.x + column.node / 2 + LABEL_GAP + self.layout.label_widths[1]
        for unit, y in zip(column.shown, column.ys.tolist(), strict=True):
            painter.setFont(diagram_font(11, strong=unit == winner))
            painter.setPen(QColor(colours.text if unit == winner else colours.muted))
            value = float(values[unit])
            text = f"{value:.2f}" if 0 <= value <= 1 and data and data.schema.classes else show(value)
            if self.shows_errors:
                text = f"δ {round(value, 2) + 0.0:.2f}".replace("-", "−")
            elif len(text) > 7:
                text = show(value, 1) if abs(value) < 1 else f"{value:.0e}".replace("-", "−").replace("+", "")
            painter.drawText(QRectF(left - 12, y - 8, VALUE_WIDTH + 16, 16), TO_THE_RIGHT, text)

    def _paint_bundle(self, painter: QPainter, drawn: Links, fade: float, wide: int) -> None:
        if (cut := self.now.network.cut) is not None:
            gone = cut[drawn.parameters]
            painter.setPen(QPen(QColor(theme.colours().border), 0, Qt.PenStyle.DotLine))
            painter.drawLines(links.as_lines(drawn.lines[gone]))
            drawn = drawn.where(~gone)
        links.paint_links(painter, drawn.lines, self.strengths(drawn.values), fade, wide)

    @cached_property
    def _heat_maps(self) -> list[Array]:
        assert self.plane is not None
        return lighting.heat_maps(self.now, self.plane)

    def _strip(self, column: Column) -> lighting.Strip | None:
        shown = column.shown
        if column.side > 1:
            values = self.lights(column.layer)
            is_ink = column.layer == 0
            return (
                None if values is None else lighting.strip_of(lighting.feature_maps(column, values), is_ink)
            )
        if lighting.shows_weight_pictures(self.now, column.layer):
            return lighting.strip_of(lighting.weight_pictures(self.now, shown))
        return lighting.strip_of(self._heat_maps[column.layer][shown.start : shown.stop])

    def _paint_pictures(self, painter: QPainter, column: Column) -> None:
        if column.layer not in self.strips:
            self.strips[column.layer] = self._strip(column)
        strip = self.strips[column.layer]
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, column.side == 1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for place, channel in enumerate(column.shown):
            if strip is None:
                _paint_blank_map(painter, column.rect(channel), column.side)
            else:
                # A copy, because Qt's SVG writer ignores a source rectangle.
                tile = strip.image.copy(0, place * strip.height, strip.image.width(), strip.height)
                painter.drawImage(column.rect(channel), tile)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _paint_lights(self, painter: QPainter, column: Column, values: Array | None, pictured: bool) -> None:
        colours = theme.colours()
        role = colours.of_layer(column.layer, self.layout.architecture.output)
        if values is None and pictured:
            return
        lit = (
            None
            if values is None
            else self._brightness(values)[column.shown.start : column.shown.stop].tolist()
        )
        painter.setPen(QPen(role, 0) if pictured else Qt.PenStyle.NoPen)
        for place, channel in enumerate(column.shown):
            painter.setBrush(QColor(colours.field) if lit is None else colours.signed(lit[place]))
            painter.drawEllipse(lamp_of(column.rect(channel)) if pictured else column.rect(channel))
        is_output = column.layer == self.layout.architecture.output
        if values is None or lit is None or is_output:
            return
        if not pictured and column.node >= NUMBERED_NODE:
            for place, channel in enumerate(column.shown):
                painter.setPen(QColor("white" if abs(lit[place]) > 0.6 else colours.text))
                painter.drawText(column.rect(channel), CENTRED, show(values[channel], 2))
        elif self.emphasis is not None and column.node >= NUMBERED_NODE:
            painter.setFont(diagram_font(10, strong=True))
            painter.setPen(QColor(colours.text))
            for channel in column.shown:
                painter.drawText(column.rect(channel).topRight() + QPointF(4, 8), show(values[channel], 2))

    def _brightness(self, values: Array) -> Array:
        # Errors are tiny in deep layers, and would not be seen unless each layer used the whole scale.
        if self.shows_errors:
            return np.asarray(values / (np.abs(values).max() + 1e-30))
        return lighting.brightness(values)
