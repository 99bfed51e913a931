"""Fitting one layer's nodes, kernels and bias node into the room that it is given."""

import math
from dataclasses import replace

import numpy as np

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import Shape
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.diagram.layout import (
    BIAS_SIZE,
    CAPTION_ROW,
    KERNEL_GAP,
    KERNEL_SPACING,
    NUMBERED_NODE,
    Column,
    KernelGrid,
    NodeGrid,
    centred,
)
from nnplayground.ui.diagram.text import legible_at, width_of

LARGEST_NEURON, LARGEST_MAP, WIDEST_LABEL = 56, 76, 150
LOWEST_ROW, LOWEST_MAP_ROW = 14, 24  # any closer, and the layer folds
GRID_ROWS = 16
SMALLEST_WEIGHT, LARGEST_WEIGHT, SHORTEST_LINK = 3, 10, 10  # in a kernel, and before it


def label_widths(now: Checkpoint, widest: float, scale: float = 1.0) -> tuple[float, float]:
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


def aligned_with_grids(column: Column, middle: float, top: float) -> Column:
    """The column raised into line with the grids, as far as there is room."""
    shift = max(middle - (column.top + column.bottom) / 2, min(top - column.top, 0))
    return column if column.folded else replace(column, ys=column.ys + round(shift))


def bias_place(source: Column, target: Column, bottom: float, numbered: bool) -> tuple[float, float]:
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


def kernel_grid(source: Column, target: Column, side: int) -> KernelGrid | None:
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


def node_column(architecture: Architecture, index: int, top: float, bottom: float, pitch: float) -> Column:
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


def output_image(architecture: Architecture, top: float, room: float, size: float) -> Column:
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
