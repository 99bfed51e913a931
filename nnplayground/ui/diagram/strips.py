"""Where everything lies in the diagram of a network that reads letters.

Each letter has a row. A layer that keeps the letters apart is a strip, with a tile of numbers in each row.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from nnplayground.editing.architecture_edits import is_resizable, size_of
from nnplayground.editing.transformer_blocks import blocks_in, stream_layers
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Flags, Indices
from nnplayground.ui.diagram.layout import FOOTER, Column, Control, Layout, centred

BLOCK_TITLE, STREAM_LANE = 15, 16  # heights above the titles, and below the sizes
BLOCK_PADDING = 7
UPRIGHT = 7  # half the width of a name that is written upwards
BUTTON, ROOM_FOR_BUTTONS, ROOM_FOR_WORD = 16, 58, 96  # − and +, and “heads” between them
CHIP, SMALLEST_CHIP = 19, 9  # the width of a head's button


@dataclass(frozen=True, eq=False)
class Strip(Column):
    """A layer with a row for each position. `node` is a tile's height, and `ys` are the rows' middles."""

    row: float = 0.0  # from one row to the next
    across: int = 1  # cells in one line of a tile; the channels follow in reading order

    @cached_property
    def lines(self) -> int:
        return math.ceil(self.channels / self.across)

    @property
    def shown(self) -> Sequence[int]:
        return ()

    @property
    def width(self) -> float:
        return 2 * self.half

    @cached_property
    def tiles(self) -> list[QRectF]:
        return [centred(self.x, y, self.width, self.node) for y in self.ys.tolist()]

    def span(self, first: int = 0, last: int = -1) -> QRectF:
        """The rectangle around the tiles of those rows."""
        return self.tiles[min(first, len(self.ys) - 1)].united(self.tiles[min(last, len(self.ys) - 1)])

    def rects(self, channel: int) -> list[QRectF]:
        return [self.span()]

    def shows(self, units: Indices) -> Flags:
        return units // self.channels < len(self.ys)

    def heights(self, channels: Indices) -> Array:
        return np.full(np.shape(channels), self.ys[-1])

    def unit_heights(self, units: Indices) -> Array:
        return np.asarray(self.ys.take(units // self.channels, mode="clip"))

    def unit_rect(self, unit: int, node: QRectF) -> QRectF:
        return self.unit_box(unit)

    def unit_box(self, unit: int) -> QRectF:
        position, channel = divmod(unit, self.channels)
        (line, place), tile = divmod(channel, self.across), self.span(position, position)
        width, height = self.width / self.across, self.node / self.lines
        return QRectF(tile.left() + place * width, tile.top() + line * height, width, height)

    def row_at(self, y: float) -> int | None:
        position = math.floor((y - self.ys[0]) / self.row + 0.5)
        return position if 0 <= position < len(self.ys) else None

    def unit_at(self, point: QPointF) -> int | None:
        if (position := self.row_at(point.y())) is None or abs(point.x() - self.x) > self.half + 2:
            return None
        inside = point - self.tiles[position].topLeft()
        line = min(max(int(inside.y() * self.lines / self.node), 0), self.lines - 1)
        place = min(max(int(inside.x() * self.across / self.width), 0), self.across - 1)
        return position * self.channels + min(line * self.across + place, self.channels - 1)


class Alphabet(Column):
    """A layer with a neuron for each letter, which is written in it. They stand in reading order."""

    @property
    def staggered(self) -> bool:
        return False


@dataclass(frozen=True, eq=False)
class LetterLayout(Layout):
    top: float = 0.0  # of the rows
    bottom: float = 0.0
    fixed_window: bool = False  # only a text can be cut anew

    @cached_property
    def strips(self) -> list[Strip]:
        return [column for column in self.columns if isinstance(column, Strip)]

    @cached_property
    def node_columns(self) -> Sequence[Column]:
        return self.columns[len(self.strips) :]

    @cached_property
    def attending(self) -> list[Strip]:
        """The attention layers."""
        return [each for each in self.strips[1:] if self.architecture.layers[each.layer].has("heads")]

    @cached_property
    def blocks(self) -> list[range]:
        return [block for block in blocks_in(self.architecture) if block[-1] < len(self.strips)]

    @cached_property
    def stream(self) -> list[Strip]:
        return [self.strips[each] for each in stream_layers(self.architecture) if each < len(self.strips)]

    def gap_before(self, layer: int) -> QRectF:
        """The room between a layer and the one before it, as high as the rows."""
        source, target = self.columns[layer - 1 : layer + 1]
        return QRectF(QPointF(source.x + source.half, self.top), QPointF(target.entry, self.bottom))

    def frame(self, block: range) -> QRectF:
        first, last = self.columns[block[0]], self.columns[block[-1]]
        padding = min(BLOCK_PADDING, self.gap_before(block[0]).width() / 2 - 1.5)
        left, right = first.entry - padding, last.x + last.half + padding
        return QRectF(left, 2, right - left, self.size.height() - 3)

    def block_of(self, layer: int) -> range | None:
        return next((block for block in self.blocks if layer in block), None)

    def lane(self, layer: int) -> QRectF:
        column = self.columns[layer]
        left = (
            self.gap_before(layer).left() + 2 if column in self.attending else column.x - column.width / 2 - 4
        )
        return QRectF(
            QPointF(left, self._header), QPointF(column.x + column.width / 2 + 4, self.size.height() - 2)
        )

    def nearest_layer(self, point: QPointF) -> int:
        def distance(layer: int) -> float:
            lane = self.lane(layer)
            return abs(lane.center().x() - point.x()) - lane.width() / 2

        return min(range(len(self.columns)), key=distance)

    def room(self, layer: int, name: Control) -> float:
        return (self._footers if name == "settings" else self._headers).get(layer, (0, 0))[1]

    def controls(self, index: int) -> dict[Control, QRectF]:
        return self._controls[index]

    def control_at(self, point: QPointF) -> tuple[int, Control] | None:
        found = ((layer, *each) for layer, controls in enumerate(self._controls) for each in controls.items())
        return next(((layer, name) for layer, name, rect in found if rect.contains(point)), None)

    def chips(self, layer: int) -> list[tuple[int | None, QRectF]]:
        """The buttons for all heads, which is None, and for each. With little room, only the first."""
        rect, heads = self.controls(layer)["heads"], self.architecture.layers[layer].heads
        first = min(1.5 * CHIP, rect.width())
        width = (rect.width() - first) / heads
        if width < SMALLEST_CHIP:
            return [(None, rect)]
        own = (
            QRectF(rect.left() + first + n * width, rect.top(), width, rect.height()) for n in range(heads)
        )
        return [(None, QRectF(rect.left(), rect.top(), first, rect.height())), *enumerate(own)]

    def moving_from(self, old: Layout, done: float) -> Layout:
        def moved(column: Column) -> Column:
            was = old.architecture.find(self.architecture.layers[column.layer].id)
            if was is None:
                return replace(column, half=max(column.half * done, 0.5)) if column in self.strips else column
            return replace(column, x=old.columns[was].x + done * (column.x - old.columns[was].x))

        return replace(self, columns=tuple(map(moved, self.columns)))

    @property
    def _header(self) -> float:
        return 2 + BLOCK_TITLE * bool(self.blocks)

    def _middle(self, column: Column) -> float:
        return self.lane(column.layer).center().x() if column in self.attending else column.x

    def _shared_out(self, columns: list[Column], middles: list[float]) -> dict[int, tuple[float, float]]:
        """By layer, the middle and the width of its words, which reach half way to the nearer neighbour's."""
        stops = [-middles[0], *middles, 2 * self.size.width() - middles[-1]] if middles else []
        return {
            column.layer: (x, min(x - before, after - x) - 3)
            for column, before, x, after in zip(columns, stops, middles, stops[2:], strict=False)
        }

    def is_slim(self, column: Column) -> bool:
        """Whether it only rescales its source, as normalisation does. Its name then stands below it."""
        return column.layer > 0 and column in self.strips and is_slim(self.architecture, column.layer)

    @cached_property
    def _headers(self) -> dict[int, tuple[float, float]]:
        """Layers that only add to the stream are left unnamed, since their size is the stream's."""
        added_to = [each for each in self.stream[1:] if each not in self.attending]
        named = [each for each in self.columns if not self.is_slim(each) and each not in added_to]
        return self._shared_out(named, [*map(self._middle, named)])

    @cached_property
    def _footers(self) -> dict[int, tuple[float, float]]:
        """By layer, the middle and the width of its footer, within its block and clear of the others."""
        layers, found = self.architecture.layers, {}
        worded = [
            each
            for each in self.columns[1:]
            if (self.is_slim(each) and self.gap_before(each.layer).width() > UPRIGHT + 1)
            or each in self.attending
            or layers[each.layer].activation != "linear"
            or layers[each.layer].has("kernel")
        ]
        for before, column, after in zip([None, *worded], worded, [*worded[1:], None], strict=False):
            x, block = self._middle(column), self.block_of(column.layer)
            left = 2 if before is None else self._border(x, before)
            right = self.size.width() - 2 if after is None else self._border(x, after)
            right = min(right, self.frame(block).right() - 2) if block else right
            wanted = CHIP * (layers[column.layer].heads + 2.5) + 3 if column in self.attending else 72
            width = max(min(wanted, right - left), 1)
            placed = min(max(x, left + width / 2), right - width / 2), width
            found[column.layer] = (x, 2 * UPRIGHT) if self.is_slim(column) else placed
        return found

    def _border(self, x: float, other: Column) -> float:
        """How far a footer at x may reach towards that of another layer."""
        away = math.copysign(1, x - other.x)
        return other.x + away * UPRIGHT if self.is_slim(other) else (x + self._middle(other)) / 2 + away

    @cached_property
    def _controls(self) -> list[dict[Control, QRectF]]:
        return [{**self._header_controls(each), **self._footer_controls(each)} for each in self.columns]

    def _header_controls(self, column: Column) -> dict[Control, QRectF]:
        index, found = column.layer, dict[Control, QRectF]()
        if (block := self.block_of(index)) and block[0] == index:
            frame = self.frame(block)
            found["block"] = QRectF(frame.left(), frame.top(), frame.width(), BLOCK_TITLE)
        if index not in self._headers:
            return found
        (x, room), top = self._headers[index], self._header
        found["title"] = centred(x, top + 10, min(room, 60), 18)
        is_fixed = index == self.architecture.output or (not index and self.fixed_window)
        resizable = is_resizable(self.architecture, index) and not is_fixed
        if self.architecture.layers[index].has("neurons"):
            has_buttons = resizable and self.options.editing and room >= ROOM_FOR_BUTTONS
            widest = (
                ROOM_FOR_WORD + 8
                if column in self.attending and room >= ROOM_FOR_WORD
                else 60 + 6 * (size_of(self.architecture, index) > 99)
            )
            width = min(room, widest) - 2 * BUTTON * has_buttons
            found["size"] = centred(x, top + 28, width, 18)
            if has_buttons:
                away = (width + BUTTON) / 2
                found["minus"], found["plus"] = (
                    centred(x + by, top + 28, BUTTON, 18) for by in (-away, away)
                )
        return found

    def _footer_controls(self, column: Column) -> dict[Control, QRectF]:
        index, y, found = column.layer, self.size.height() - FOOTER / 2 - 1, dict[Control, QRectF]()
        if column in self.attending:
            (x, width), grid = self._footers[index], (CHIP + 2) * self.options.editing
            found["heads"] = QRectF(x - width / 2, y - 9, width - grid, 18)
            if grid:
                found["grid"] = QRectF(x + width / 2 - CHIP, y - 9, CHIP, 18)
        elif index in self._footers:
            x, room = self._footers[index]
            found["settings"] = centred(x, y, room, 20)
        if column not in self.strips:
            usual = super().controls(index)
            found |= {
                name: rect for name, rect in usual.items() if name in ("earlier", "later", "handle", "bias")
            }
            if not is_resizable(self.architecture, index):
                found.pop("handle", None)
        return found


def is_slim(architecture: Architecture, index: int) -> bool:
    """Whether each unit is its own source unit, rescaled: normalisation."""
    main = architecture.incoming[index][0]
    return bool(main.input_letter) and not architecture.layers[index].has("neurons")
