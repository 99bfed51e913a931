"""Where everything in the diagram lies, in the diagram's own coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Literal, TypeAlias

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Flags, Indices
from nnplayground.engine.layers import Shape

Control: TypeAlias = Literal[
    "title",
    "port",
    "minus",
    "size",
    "plus",
    "earlier",
    "later",
    "handle",
    "settings",
    "bias",
    "block",
    "heads",
    "grid",
]

HEADER, FOOTER, CAPTION_ROW, HANDLE_ROW = 46, 26, 18, 14
MARGIN, BIAS_SIZE = 8, 18
NUMBERED_NODE = 26  # a node this large has room for its number
KERNEL_GAP, KERNEL_SPACING = 7, 2  # before the map, and between kernels
LABEL_GAP, VALUE_WIDTH = 10, 46
ROOM_FOR_BUTTONS = 76  # a narrower layer has no − and +
ROOM_FOR_ARROWS = 112  # nor arrows beside "8 of 128"
ROOM_FOR_BIAS_NAME = 130


def centred(x: float, y: float, width: float, height: float) -> QRectF:
    return QRectF(x - width / 2, y - height / 2, width, height)


def beside(node: QRectF, left: float, width: float) -> QRectF:
    """The place of a node's name. A large node leaves it height for the larger type of a small diagram."""
    return centred(left + width / 2, node.center().y(), width, min(max(node.height(), 16), 20))


@dataclass(frozen=True)
class Options:
    bias_nodes: bool = True
    editing: bool = True  # with buttons and handles
    output_values: bool = True
    band: int = 0  # the height of the captions below the layout; 0 once they are dismissed
    rows: int | None = None  # of a network that reads letters, how many positions are shown; None is all
    thresholds: bool = False  # each neuron shows θ = −b, in place of its link from the bias node


@dataclass(frozen=True)
class NodeGrid:
    """All nodes of a wide layer, small, in reading order."""

    across: int
    rows: int
    cell: float
    top: float


@dataclass(frozen=True)
class KernelGrid:
    """A map's kernels, one for each map that it reads, in reading order to the left of it."""

    across: int
    rows: int
    tile: float

    @property
    def width(self) -> float:
        return self.across * (self.tile + KERNEL_SPACING) - KERNEL_SPACING


@dataclass(frozen=True, eq=False)
class Column:
    """One layer. A node is a neuron or a whole map.

    A wide layer is folded into a grid, which the links meet. A few of its nodes, those `shown`,
    are magnified below that.
    """

    layer: int
    shape: Shape
    node: float  # the longer of a node's width and height
    offsets: Array  # of the shown nodes, from x
    ys: Array
    half: float  # links end this far from x
    grid: NodeGrid | None = None
    magnified: tuple[int, ...] = ()  # of a folded layer; if empty, the first few
    most_active: bool = False  # those are its most active nodes
    kernels: KernelGrid | None = None
    x: float = 0.0
    bias: tuple[float, float] | None = None  # the node that feeds this layer's biases: offset from x, and y

    @property
    def channels(self) -> int:
        return self.shape.channels

    @property
    def is_map(self) -> bool:
        return self.shape.is_map

    @property
    def shown(self) -> Sequence[int]:
        return self.magnified or range(len(self.ys))

    @property
    def entry(self) -> float:
        """The x at which links arrive: at the kernels, where those are shown."""
        return self.x - self.half - (self.kernels.width + KERNEL_GAP if self.kernels else 0)

    @property
    def folded(self) -> bool:
        return self.grid is not None

    @property
    def staggered(self) -> bool:
        """Whether the nodes alternate between two files, which makes them twice as large."""
        return self.grid is None and bool(self.offsets.any())

    @property
    def top(self) -> float:
        return self.grid.top if self.grid else float(self.ys[0]) - self.node / 2

    @property
    def bottom(self) -> float:
        return float(self.ys[-1]) + self.node / 2

    @property
    def width(self) -> float:
        return max(2 * self.half, 2 * float(self.offsets.max()) + self.node)

    def rect(self, channel: int) -> QRectF:
        return QRectF(self._rects[self.shown.index(channel)])

    @cached_property
    def _rects(self) -> list[QRectF]:
        height, width, _ = self.shape
        longer = max(height, width)
        size = self.node * (width / longer), self.node * (height / longer)
        places = zip(self.offsets.tolist(), self.ys.tolist(), strict=True)
        return [centred(self.x + offset, y, *size) for offset, y in places]

    def kernel_rect(self, channel: int, source: int) -> QRectF:
        assert self.kernels is not None
        (row, place), tile = divmod(source, self.kernels.across), self.kernels.tile
        step = tile + KERNEL_SPACING
        top = round(self.ys[channel] - (self.kernels.rows * step - KERNEL_SPACING) / 2)
        return QRectF(self.entry + place * step, top + row * step, tile, tile)

    def kernel_at(self, point: QPointF, sources: int) -> tuple[int, int] | None:
        """The map and the source map whose kernel lies there."""
        pairs = product(range(self.channels), range(sources)) if self.kernels else ()
        return next((pair for pair in pairs if self.kernel_rect(*pair).contains(point)), None)

    def grid_rect(self) -> QRectF:
        assert self.grid is not None
        return QRectF(self.x - self.half, self.grid.top, 2 * self.half, self.grid.rows * self.grid.cell)

    def cell(self, channel: int) -> QRectF:
        assert self.grid is not None
        (row, place), size = divmod(channel, self.grid.across), self.grid.cell
        return QRectF(self.x - self.half + place * size, self.grid.top + row * size, size, size)

    def rects(self, channel: int) -> list[QRectF]:
        """The rectangles in which a node is seen: in the grid, magnified, or both."""
        found = [self.cell(channel)] if self.grid else []
        return [*found, self.rect(channel)] if channel in self.shown else found

    def caption_rect(self, width: float) -> QRectF:
        return centred(self.x, float(self.ys[0]) - (self.node + CAPTION_ROW) / 2 - 1, width, CAPTION_ROW)

    def bias_rect(self) -> QRectF | None:
        return self.bias and centred(self.x + self.bias[0], self.bias[1], BIAS_SIZE, BIAS_SIZE)

    def shows(self, units: Indices) -> Flags:
        return np.isin(units % self.channels, self.shown)

    def heights(self, channels: Indices) -> Array:
        """The y at which links meet these nodes."""
        if self.grid is None:
            return np.asarray(self.ys[channels])
        return np.asarray(self.grid.top + (channels // self.grid.across + 0.5) * self.grid.cell)

    def unit_heights(self, units: Indices) -> Array:
        """The y at which links meet single units: in a large map, the unit's own row."""
        (row, _, channel), (height, width, _) = self.shape.locate(units), self.shape
        within = 0 if self.grid else self.node * (row + 0.5 - height / 2) / max(height, width)
        return np.asarray(self.heights(channel) + within)

    def unit_rect(self, unit: int, node: QRectF) -> QRectF:
        """A unit's part of its node."""
        row, place, _ = self.shape.locate(unit)
        width, height = node.width() / self.shape.width, node.height() / self.shape.height
        return QRectF(node.left() + place * width, node.top() + row * height, width, height)

    def unit_box(self, unit: int) -> QRectF:
        """The first place in which a unit is seen."""
        return self.unit_rect(unit, self.rects(unit % self.channels)[0])

    def unit_at(self, point: QPointF) -> int | None:
        distances = np.maximum(np.abs(self.ys - point.y()), np.abs(self.x + self.offsets - point.x()))
        channel = self.shown[int(distances.argmin())]
        rect = self.rect(channel)
        if self.grid is not None and self.grid_rect().contains(point):
            inside = (point - self.grid_rect().topLeft()) / self.grid.cell
            channel = int(inside.y()) * self.grid.across + min(int(inside.x()), self.grid.across - 1)
            rect = self.cell(channel)
        if channel >= self.channels or not rect.adjusted(-2, -1, 5, 1).contains(point):
            return None
        offset, (height, width, _) = point - rect.topLeft(), self.shape
        row = min(max(int(offset.y() * height / rect.height()), 0), height - 1)
        place = min(max(int(offset.x() * width / rect.width()), 0), width - 1)
        return self.shape.unit_at(row, place, channel)


@dataclass(frozen=True, eq=False)
class Layout:
    architecture: Architecture
    size: QSizeF
    columns: tuple[Column, ...]
    pitch: float  # the width that each layer has to itself
    label_widths: tuple[float, float]  # of the inputs' and the outputs' names
    fixed_ends: bool  # data sets the sizes of the input and output layers
    numbered: bool  # the links are few enough to be arrows with their numbers on them
    options: Options

    @property
    def node_columns(self) -> Sequence[Column]:
        """The columns of neurons or maps, which links lead into."""
        return self.columns

    def room(self, layer: int, name: Control) -> float:
        """The width that a layer's title, size or settings may take."""
        x = self.columns[layer].x
        return min(self.pitch - 3, 2 * x, 2 * (self.size.width() - x))

    def lane(self, layer: int) -> QRectF:
        """The whole height of a layer."""
        column, height = self.columns[layer], self.size.height()
        return centred(column.x, height / 2, max(column.width + 14, min(76, 0.7 * self.pitch)), height - 4)

    def controls(self, index: int) -> dict[Control, QRectF]:
        column, layer, output = self.columns[index], self.architecture.layers[index], self.architecture.output
        x, editing, roomy = column.x, self.options.editing, self.pitch >= ROOM_FOR_BUTTONS
        found: dict[Control, QRectF] = {
            "title": centred(x, 12, min(self.pitch - 2, 60), 18),
            "size": centred(x, 30, min(self.pitch - 2, 34), 18),
        }
        if index < output and editing and roomy:
            found["port"] = centred(x + 37, 12, 14, 14)
        if editing and layer.neurons and (0 < index < output or not self.fixed_ends):
            found["handle"] = centred(x, column.bottom + HANDLE_ROW / 2 + 2, 30, HANDLE_ROW - 2)
            if roomy:
                found["minus"], found["plus"] = centred(x - 26, 30, 18, 18), centred(x + 26, 30, 18, 18)
        if column.folded and editing and self.pitch >= ROOM_FOR_ARROWS:
            y = column.caption_rect(0).center().y()
            found["earlier"], found["later"] = (centred(x + each, y, 16, CAPTION_ROW) for each in (-40, 40))
        if index:
            found["settings"] = centred(x, self.size.height() - FOOTER / 2, min(self.pitch - 4, 80), 20)
        if (bias := column.bias_rect()) is not None:
            found["bias"] = bias
        return found

    def bias_name_room(self, index: int) -> QRectF | None:
        """The free room to the left of a layer's bias node, as far as the layer before it."""
        node, before = self.columns[index].bias_rect(), self.columns[index - 1]
        if node is None:
            return None
        taken = [*map(before.rect, before.shown), *self.controls(index - 1).values()]
        if before.folded:
            taken += before.grid_rect(), before.caption_rect(90)
        middle = node.center().y()
        beside = (each.right() + 4 for each in taken if each.top() - 6 < middle < each.bottom() + 6)
        left = max([before.x, *beside])
        return QRectF(left, node.top(), node.left() - 4 - left, node.height())

    def control_at(self, point: QPointF) -> tuple[int, Control] | None:
        layers = self.nearest_layer(point), self.gap_at(point)  # a bias node lies in the gap before its layer
        found = ((layer, *each) for layer in layers for each in self.controls(layer).items())
        return next(((layer, name) for layer, name, rect in found if rect.contains(point)), None)

    def nearest_layer(self, point: QPointF) -> int:
        return min(self.columns, key=lambda column: abs(column.x - point.x()) - column.half).layer

    def layer_at(self, point: QPointF) -> int | None:
        layer = self.nearest_layer(point)
        return layer if self.lane(layer).contains(point) else None

    def gap_at(self, point: QPointF) -> int:
        """The number that a layer dropped here would get."""
        return min(max(sum(column.x < point.x() for column in self.columns), 1), self.architecture.output)

    def gap_x(self, gap: int) -> float:
        left, right = self.columns[gap - 1 : gap + 1]
        return (left.x + left.half + right.entry) / 2

    def lines(self, layer: int, x: float, starts: Array, ends: Array) -> Array:
        """Links into a layer from the heights `starts` at x, as (…, 4): x and y of both ends."""
        target = self.columns[layer]
        end_x = target.entry
        if self.numbered:  # arrows aim at the neuron's middle, which keeps their heads apart
            slope = (starts - ends) / max(target.x - x, 1)
            ends = ends + np.clip(1.6 * slope, -0.8, 0.8) * target.half
        lines = np.empty((*np.broadcast(starts, ends).shape, 4))
        lines[..., 0], lines[..., 1], lines[..., 2], lines[..., 3] = x, starts, end_x, ends
        return lines

    def moving_from(self, old: "Layout", done: float) -> "Layout":
        """The layout part of the way from an earlier one to this. Nodes are matched by their stable ids."""
        columns = []
        for column in self.columns:
            was = old.architecture.find(self.architecture.layers[column.layer].id)
            before = replace(column, node=1.0) if was is None else old.columns[was]
            old_ids = () if was is None or column.folded else old.architecture.channel_ids(was)
            old_ys = {old_ids[c]: y for c, y in zip(before.shown, before.ys, strict=True) if old_ids}
            ids = self.architecture.channel_ids(column.layer)
            ys = np.array([old_ys.get(ids[c], y) for c, y in zip(column.shown, column.ys, strict=True)])
            x, node = (a + done * (b - a) for a, b in ((before.x, column.x), (before.node, column.node)))
            columns.append(replace(column, x=x, node=node, ys=ys + done * (column.ys - ys)))
        return replace(self, columns=tuple(columns))
