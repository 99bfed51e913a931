"""Sharing out the diagram's room among the layers."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QSizeF

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import Shape
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.diagram.layout import (
    BIAS_SIZE,
    CAPTION_ROW,
    FOOTER,
    HANDLE_ROW,
    HEADER,
    KERNEL_GAP,
    KERNEL_SPACING,
    LABEL_GAP,
    NUMBERED_NODE,
    VALUE_WIDTH,
    Column,
    KernelGrid,
    Layout,
    NodeGrid,
    Options,
    centred,
)
from nnplayground.ui.diagram.text import legible_at, width_of

MARGIN, SKIP_LANE = 8, 14
LOWEST = 240  # a lower widget shows the diagram smaller instead
TIGHT_PITCH, EASY_PITCH, WIDEST_PITCH = 34, 72, 340  # from one layer to the next
LARGEST_NEURON, LARGEST_MAP, WIDEST_LABEL = 56, 76, 150
LOWEST_ROW, LOWEST_MAP_ROW = 14, 24  # any closer, and the layer folds
CLOSEST_POOLING = 84  # to the layer before, so that their names stay apart
GRID_ROWS = 16
SMALLEST_WEIGHT, LARGEST_WEIGHT, SHORTEST_LINK = 3, 10, 10  # in a kernel, and before it
MOST_NUMBERED, ROOM_FOR_NUMBERS = 20, 130  # links, and the pitch


def least_size(now: Checkpoint, pitch: float = TIGHT_PITCH) -> QSizeF:
    ends = 2 * pitch + VALUE_WIDTH + min(sum(_label_widths(now, WIDEST_LABEL)), 2 * pitch)
    return QSizeF(now.network.architecture.output * pitch + ends, LOWEST)


def lay_out(now: Checkpoint, size: QSizeF, options: Options, scale: float = 1.0) -> Layout:
    """Lays the diagram out for painting at that `scale`. Names take more room where it is small."""
    architecture, width = now.network.architecture, size.width()
    top, bottom = HEADER + SKIP_LANE * bool(architecture.skips), size.height() - FOOTER - HANDLE_ROW
    labels = _label_widths(now, min(WIDEST_LABEL, width / min(len(architecture.layers) + 2, 7)), scale)
    beside = (
        labels[0] + LABEL_GAP * bool(labels[0]),
        labels[1] + LABEL_GAP + VALUE_WIDTH * options.output_values,
    )
    pictured = now.schema.redraws_in_grey
    share = (width - sum(beside := (0, 0) if pictured else beside)) / len(architecture.layers)
    first, last = (_column(architecture, end, top, bottom, share) for end in (0, architecture.output))
    if pictured:
        last = _output_image(architecture, top, bottom - top, first.node)
    left = MARGIN + max(first.width / 2 + beside[0], 22 if now.data else 36)
    right = width - MARGIN - max(last.width / 2 + beside[1], 36)
    extra = max(first.half - 0.25 * share, 0)  # a large image needs more than its share
    right -= extra * pictured
    pitch = min((right - left - extra) / architecture.output, WIDEST_PITCH)
    left += (right - left - extra - pitch * architecture.output) / 2
    hidden = (_column(architecture, index, top, bottom, pitch) for index in range(1, architecture.output))
    columns = [
        replace(
            column,
            x=round(
                left + column.layer * pitch + extra * (bool(column.layer) + (pictured and column is last))
            ),
        )
        for column in (first, *hidden, last)
    ]
    for source, target in pairwise(columns[:-1]):
        if not architecture.blocks_of(target.layer) and not (source.folded or target.folded):
            # Its plain links need little room, and the next layer's kernels need much.
            closer = round(min(max(pitch - CLOSEST_POOLING / min(scale, 1), 0), 0.25 * pitch))
            columns[target.layer] = replace(target, x=target.x - closer)
    if grids := [column.grid_rect().center().y() for column in columns[1:-1] if column.folded]:
        columns = [_aligned_with_grids(column, grids[0], top) for column in columns]
    plain = all(not column.is_map and not column.offsets.any() and not column.folded for column in columns)
    numbered = plain and architecture.size <= MOST_NUMBERED and pitch >= ROOM_FOR_NUMBERS
    for source, target in pairwise(columns):
        layer = architecture.layers[target.layer]
        has_room = target.entry - source.x - source.half >= BIAS_SIZE
        if architecture.incoming[target.layer][0].shared_kernel:
            target = columns[target.layer] = replace(target, kernels=_kernels(source, target, layer.kernel))
        if options.bias_nodes and has_room and layer.has("biases") and (layer.biases or options.editing):
            columns[target.layer] = replace(target, bias=_bias_place(source, target, bottom, numbered))
    return Layout(architecture, size, tuple(columns), pitch, labels, now.data is not None, numbered, options)


def _label_widths(now: Checkpoint, widest: float, scale: float = 1.0) -> tuple[float, float]:
    inputs = () if now.network.architecture.reads_images else now.input_names
    outputs = () if now.schema.redraws_in_grey else now.output_names
    first, second = (
        min(
            max(
                (width_of(name[:60], legible_at(scale, 12), strong=True) + 2 for name in names[:200]),
                default=0,
            ),
            widest,
        )
        for names in (inputs, outputs)
    )
    return first, second


def _aligned_with_grids(column: Column, middle: float, top: float) -> Column:
    """The column raised into line with the grids, as far as there is room."""
    shift = max(middle - (column.top + column.bottom) / 2, min(top - column.top, 0))
    return column if column.folded else replace(column, ys=column.ys + round(shift))


def _bias_place(source: Column, target: Column, bottom: float, numbered: bool) -> tuple[float, float]:
    """The bias node's place: below the links into the layer, and nearer to it than to the one before."""
    gap = target.entry - source.x - source.half
    away = 0.45 * gap if numbered else min(max(0.3 * gap, min(gap / 2, 24)), 70)
    if target.kernels is not None:  # clear of the word under them
        away = max(away, BIAS_SIZE / 2 + 4)
    last_source = float(source.heights(np.array(source.channels - 1)))
    if target.folded:
        away = max(away, min(target.width / 2 - target.half + BIAS_SIZE, gap / 2))
        y = target.grid_rect().bottom() + BIAS_SIZE
        if last_source > y:  # the links rise across the gap, from below
            return -target.half - away, min(last_source, bottom + 3)
        is_tight = away + target.half < 80  # then it stays clear of the captions
        return -target.half - away, min(y, target.caption_rect(0).top() - BIAS_SIZE / 2) if is_tight else y
    lowest = max(target.bottom, last_source)
    y = min(lowest + (44 if numbered else 26), bottom + 3)
    if source.folded and source.caption_rect(66).intersects(
        centred(target.entry - away, y, BIAS_SIZE, BIAS_SIZE)
    ):
        y = source.caption_rect(0).top() - BIAS_SIZE / 2
    return target.entry - target.x - away, y


def _kernels(source: Column, target: Column, side: int) -> KernelGrid | None:
    """The largest grid of kernels that fits before a map. None if one weight would be too small to see."""
    gap = target.entry - source.x - source.half
    width = gap - KERNEL_GAP - max(SHORTEST_LINK, 0.28 * gap)
    height = target.node + 2

    def of(rows: int) -> KernelGrid:
        across = math.ceil(source.channels / rows)
        tile = min((width + KERNEL_SPACING) / across, (height + KERNEL_SPACING) / rows) - KERNEL_SPACING
        return KernelGrid(across, rows, side * min(tile // side, LARGEST_WEIGHT))

    best = max(map(of, range(1, 4)), key=lambda grid: grid.tile)
    return None if target.folded or target.staggered or best.tile < side * SMALLEST_WEIGHT else best


def _even(length: float) -> float:
    return max(2 * (length // 2), 2)


def _column(architecture: Architecture, index: int, top: float, bottom: float, pitch: float) -> Column:
    """A layer's column: in one file if that leaves the nodes large, else staggered, else folded."""
    shape = architecture.shapes[index]
    channels = shape.channels
    room, widest = bottom - top, 0.56 * pitch
    largest = LARGEST_MAP if shape.is_map else min(LARGEST_NEURON, max(0.3 * pitch, 28))
    step = min(room / channels, 1.45 * (LARGEST_MAP if shape.is_map else LARGEST_NEURON))
    node = _even(min(step - max(2, 0.16 * step), largest, widest))
    offsets, half = np.zeros(channels), node / 2
    if shape.is_map and not index and channels == 1:
        side = max(shape.height, shape.width)
        node = min(0.5 * room, max(0.7 * pitch, 48))
        node = _even(side * (node // side) or node)
        half = node / 2
    elif channels > 1:
        close = room / (channels + 1)
        paired = _even(min(2 * close - 5, widest / 2 - 6, LARGEST_NEURON))
        lowest = LOWEST_MAP_ROW if shape.is_map else LOWEST_ROW
        if 0 < index < architecture.output and node < lowest + 12 and paired >= max(node, lowest) + 4:
            node, step, half = paired, min(close, paired / 2 + 6), paired + 8
            offsets = (np.arange(channels) % 2 - 0.5) * (node + 4)
        elif step < lowest:
            return _folded(architecture, index, top, room, pitch, index in (0, architecture.output))
    ys = np.round((top + bottom) / 2 + step * (np.arange(channels) - (channels - 1) / 2))
    return Column(index, shape, node, offsets, ys, half)


def _folded(
    architecture: Architecture, index: int, top: float, room: float, pitch: float, named: bool
) -> Column:
    """A wide layer's column, folded into a grid.

    If `named`, the magnified nodes stand in one file, with their names beside them.
    """
    shape = architecture.shapes[index]
    channels = shape.channels
    node = _even(min(max(room / 5, 32), 72) if shape.is_map else min(max(room / 9, NUMBERED_NODE), 40))
    node = 16 if named else min(node, _even(0.7 * pitch))
    step = node + 4
    across = (
        1 if named else int(np.clip((0.7 if pitch < 200 else 0.85) * pitch // step, 1, 4 + 2 * (room > 400)))
    )
    rows = max(int(room * (0.4 if named else 0.31) // step), 1)
    across = min(across, max(channels // (2 * rows), 1))
    rows = min(rows, channels - 1)
    height = room - rows * step - CAPTION_ROW - 4
    grid = _grid(shape, 0.56 * pitch, height)
    grid = replace(grid, top=round(top + (height - grid.rows * grid.cell) / 2))
    row, place = np.divmod(np.arange(across * rows), across)
    ys = round(top + room - rows * step + step / 2 + 2) + row * float(step)
    offsets = (place - (across - 1) / 2) * step
    return Column(index, shape, node, offsets, ys, grid.across * grid.cell / 2, grid)


def _output_image(architecture: Architecture, top: float, room: float, size: float) -> Column:
    """One output for each pixel, laid out as the image and as large as the input."""
    column = _folded(architecture, architecture.output, top, room, size / 0.7, False)
    height, width, _ = architecture.shapes[0]
    cell, middle = size / max(height, width), column.grid_rect().center().y()
    grid = NodeGrid(width, height, cell, round(middle - height * cell / 2))
    return replace(column, half=width * cell / 2, grid=grid)


def _grid(shape: Shape, width: float, height: float) -> NodeGrid:
    """The largest cells that fit, in full rows if possible."""
    count, largest = shape.channels, LARGEST_MAP if shape.is_map else max(height / GRID_ROWS, 8)

    def of(across: int) -> NodeGrid:
        rows = math.ceil(count / across)
        cell = min(width / across, height / rows, largest)
        return NodeGrid(across, rows, cell // 1 if cell >= 3 else cell, 0)

    choices = map(of, range(1, 2 * math.isqrt(count) + 2))
    return max(choices, key=lambda grid: grid.cell * (0.8 if count % grid.across else 1))
