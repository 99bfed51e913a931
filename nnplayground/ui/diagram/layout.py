"""Where everything in the diagram lies, in the diagram's own coordinates."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QFont, QFontMetricsF

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Indices
from nnplayground.project.checkpoint import Checkpoint
from nnplayground.ui import theme

Control: TypeAlias = Literal[
    "title", "port", "minus", "size", "plus", "earlier", "later", "handle", "settings"
]

MARGIN = 16
HEADER, FOOTER, SKIP_LANE, FOLD_ROW, HANDLE_ROW, BIAS_ROW = 42, 28, 14, 15, 12, 28
BIAS_SIZE = 20
NARROWEST_COLUMN, WIDEST_GAP = 84, 240
LOWEST = 320  # a lower widget shows the diagram smaller instead
LABEL_GAP, WIDEST_LABEL, VALUE_WIDTH = 8, 150, 46
# Distance between nodes: the least before a layer folds, when it is folded, and the most.
NEURON_PITCH, MAP_PITCH, IMAGE_PITCH = (15, 25, 60), (30, 36, 84), (120, 120, 120)
LARGEST_NEURON = 42


def diagram_font(size: int = 12, strong: bool = False) -> QFont:
    """The diagram is scaled as a whole, so its text does not grow a second time in presentation mode."""
    font = theme.font(strong=strong)
    font.setPixelSize(size)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _centred(x: float, y: float, width: float, height: float) -> QRectF:
    return QRectF(x - width / 2, y - height / 2, width, height)


@dataclass(frozen=True, eq=False)
class Column:
    """One layer. A node is a neuron or a whole map; a folded layer shows `first` and the next few."""

    layer: int
    x: float
    ys: Array
    node: float  # width and height
    first: int
    channels: int
    side: int
    bias_y: float | None

    @property
    def shown(self) -> range:
        return range(self.first, self.first + len(self.ys))

    @property
    def folded(self) -> bool:
        return len(self.ys) < self.channels

    @property
    def top(self) -> float:
        return float(self.ys[0]) - self.node / 2

    @property
    def bottom(self) -> float:
        return float(self.ys[-1]) + self.node / 2

    def rect(self, channel: int) -> QRectF:
        return _centred(self.x, float(self.ys[channel - self.first]), self.node, self.node)

    def bias_rect(self) -> QRectF | None:
        return None if self.bias_y is None else _centred(self.x, self.bias_y, BIAS_SIZE, BIAS_SIZE)

    def shows(self, units: Indices) -> np.ndarray:
        channel = units % self.channels
        return np.asarray((units >= 0) & (channel >= self.first) & (channel < self.shown.stop))

    def shown_units(self) -> Indices:
        units: Indices = np.arange(self.side**2)[:, None] * self.channels + np.array(self.shown)
        return units.ravel()

    def points(self, units: Indices) -> Array:
        """The centres of units that are shown, as (units, 2)."""
        position, channel = np.divmod(units, self.channels)
        offsets = [(each + 0.5) / self.side - 0.5 for each in np.divmod(position, self.side)]
        return np.column_stack(
            [self.x + self.node * offsets[1], self.ys[channel - self.first] + self.node * offsets[0]]
        )

    def unit_at(self, point: QPointF) -> int | None:
        place = int(np.abs(self.ys - point.y()).argmin())
        rect = self.rect(self.first + place)
        if not rect.adjusted(-2, -1, 5, 1).contains(point):
            return None
        offset = (point - rect.topLeft()) * (self.side / self.node)
        x, y = (min(max(int(each), 0), self.side - 1) for each in (offset.x(), offset.y()))
        return (y * self.side + x) * self.channels + self.first + place


@dataclass(frozen=True, eq=False)
class Layout:
    architecture: Architecture
    size: QSizeF
    columns: tuple[Column, ...]
    label_widths: tuple[float, float]  # of the inputs' and the outputs' names
    fixed_ends: bool  # data sets the sizes of the input and output layers

    def lane(self, layer: int) -> QRectF:
        """The whole height of a layer."""
        column = self.columns[layer]
        return _centred(column.x, self.size.height() / 2, max(column.node + 16, 72), self.size.height() - 4)

    def controls(self, index: int) -> dict[Control, QRectF]:
        column, layer, output = self.columns[index], self.architecture.layers[index], self.architecture.output
        x = column.x
        found: dict[Control, QRectF] = {"title": _centred(x, 12, 60, 16), "size": _centred(x, 30, 34, 18)}
        if index < output:
            found["port"] = _centred(x + 36, 12, 14, 14)
        if not layer.pools and (0 < index < output or not self.fixed_ends):
            found["minus"], found["plus"] = _centred(x - 26, 30, 18, 18), _centred(x + 26, 30, 18, 18)
            found["handle"] = _centred(
                x, column.bottom + FOLD_ROW * column.folded + HANDLE_ROW / 2 + 1, 36, HANDLE_ROW
            )
        if column.folded:
            found["earlier"] = _centred(x, column.top - FOLD_ROW / 2, 44, FOLD_ROW)
            found["later"] = _centred(x, column.bottom + FOLD_ROW / 2 + 1, 44, FOLD_ROW)
        if index:
            found["settings"] = _centred(x, self.size.height() - FOOTER / 2 - 1, NARROWEST_COLUMN - 6, 20)
        return found

    def control_at(self, point: QPointF) -> tuple[int, Control] | None:
        layer = self.nearest_layer(point)
        return next(
            ((layer, name) for name, rect in self.controls(layer).items() if rect.contains(point)), None
        )

    def nearest_layer(self, point: QPointF) -> int:
        return min(self.columns, key=lambda column: abs(column.x - point.x())).layer

    def layer_at(self, point: QPointF) -> int | None:
        layer = self.nearest_layer(point)
        return layer if self.lane(layer).contains(point) else None

    def gap_at(self, point: QPointF) -> int:
        """The number that a layer dropped here would get."""
        return min(max(sum(column.x < point.x() for column in self.columns), 1), self.architecture.output)

    def gap_x(self, gap: int) -> float:
        left, right = self.columns[gap - 1 : gap + 1]
        return (left.x + left.node / 2 + right.x - right.node / 2) / 2

    def moving_from(self, old: "Layout", done: float) -> "Layout":
        """Part of the way from an earlier layout to this one. Nodes are matched by their stable ids."""
        columns = []
        for column in self.columns:
            was = old.architecture.find(self.architecture.layers[column.layer].id)
            before = replace(column, node=1.0) if was is None else old.columns[was]
            old_ids = () if was is None else old.architecture.channel_ids(was)
            old_ys = dict(zip(old_ids[before.first :], before.ys, strict=False))
            ids = self.architecture.channel_ids(column.layer)
            ys = np.array([old_ys.get(ids[c], y) for c, y in zip(column.shown, column.ys, strict=True)])
            x, node = (a + done * (b - a) for a, b in ((before.x, column.x), (before.node, column.node)))
            columns.append(replace(column, x=x, node=node, ys=ys + done * (column.ys - ys)))
        return replace(self, columns=tuple(columns))


def least_size(now: Checkpoint) -> QSizeF:
    widths = sum(max(NARROWEST_COLUMN, 128 * (layer.side > 1)) for layer in now.network.layers)
    inputs, outputs = _label_widths(now)
    return QSizeF(widths + max(inputs - 16, 0) + outputs + VALUE_WIDTH, LOWEST)


def lay_out(now: Checkpoint, size: QSizeF, firsts: Mapping[int, int], bias_nodes: bool) -> Layout:
    """`firsts` holds, by layer id, the first node that a folded layer shows."""
    architecture = now.network.architecture
    top = HEADER + SKIP_LANE * bool(architecture.skips)
    columns = [
        _column(
            architecture,
            index,
            top,
            size.height() - FOOTER,
            firsts,
            bias_nodes and index < architecture.output,
        )
        for index in range(len(architecture.layers))
    ]
    labels = _label_widths(now)
    left = MARGIN + max(columns[0].node / 2 + labels[0] + LABEL_GAP * bool(labels[0]), 32)
    right = size.width() - MARGIN - columns[-1].node / 2 - LABEL_GAP - labels[1] - VALUE_WIDTH
    extra = max(columns[0].node / 2 - 20, 0)  # an image needs more room than a neuron
    gap = min((right - left - extra) / architecture.output, WIDEST_GAP)
    left += (right - left - extra - gap * architecture.output) / 2
    placed = (replace(c, x=round(left + c.layer * gap + extra * bool(c.layer))) for c in columns)
    return Layout(architecture, size, tuple(placed), labels, now.data is not None)


def _label_widths(now: Checkpoint) -> tuple[float, float]:
    metrics = QFontMetricsF(diagram_font())
    inputs = () if now.network.layers[0].side > 1 else now.input_names
    first, second = (
        min(max((metrics.horizontalAdvance(name[:60]) + 2 for name in names[:200]), default=0), WIDEST_LABEL)
        for names in (inputs, now.output_names)
    )
    return first, second


def _column(
    architecture: Architecture, index: int, top: float, bottom: float, firsts: Mapping[int, int], bias: bool
) -> Column:
    side, channels = architecture.shapes[index]
    least, folded, most = NEURON_PITCH if side == 1 else MAP_PITCH if index else IMAGE_PITCH
    below = HANDLE_ROW + BIAS_ROW * bias
    room = bottom - top - below
    count = channels if channels * least <= room else max(1, int((room - 2 * FOLD_ROW) // folded))
    folds = FOLD_ROW * (count < channels)
    pitch = min((room - 2 * folds) / count, most)
    node = pitch - max(2, 0.14 * pitch) if side > 1 else min(pitch - max(2, 0.16 * pitch), LARGEST_NEURON)
    if side > 1 and not index:
        node = 7 * side
    # Centred on the whole height where there is room, so that neighbours line up with or without a bias.
    middle = min((top + bottom - HANDLE_ROW) / 2, bottom - below - folds - count * pitch / 2)
    ys = np.round(middle + pitch * (np.arange(count) - (count - 1) / 2))
    first = min(firsts.get(architecture.layers[index].id, 0), channels - count)
    node = 2 * (node // 2)
    bias_y = float(ys[-1]) + node / 2 + folds + HANDLE_ROW + BIAS_ROW / 2 + 1 if bias else None
    return Column(index, 0.0, ys, node, first, channels, side, bias_y)
