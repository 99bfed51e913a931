"""Sharing out the diagram's room among the layers of a network that reads letters."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QSizeF

from nnplayground.editing.transformer_blocks import blocks_in, stream_layers
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import Trace
from nnplayground.engine.layers import Shape
from nnplayground.explain.inside.selection import Spot
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.diagram.columns import (
    WIDEST_LABEL,
    aligned_with_grids,
    bias_place,
    label_widths,
    node_column,
)
from nnplayground.ui.diagram.layout import (
    BIAS_SIZE,
    FOOTER,
    HANDLE_ROW,
    HEADER,
    LABEL_GAP,
    MARGIN,
    VALUE_WIDTH,
    Column,
    Options,
)
from nnplayground.ui.diagram.strips import BLOCK_TITLE, STREAM_LANE, Alphabet, LetterLayout, Strip, is_slim

# At ease, before all are stretched or squeezed alike: widths of strips, and of the gaps before layers.
SLIM, USUAL, WIDE, NODES = 8, 32, 48, 70
CLOSE, BETWEEN_BLOCKS, FOR_TITLE, FOR_WINDOWS, FOR_ATTENTION, FOR_LINKS = 12, 24, 36, 60, 124, 110
LETTER, LETTER_LINE = 22, 11  # the input's width, and the least height of a line of its letters
IN_A_LINE = 9  # the width of a letter where several share a line
LEFT, GUESSES = 12, 52  # kept free before the input, and for the likeliest letters after the output
NAMED, ABBREVIATED = 68, 33  # between the first layers, for their names and buttons, or for short names
SMALLEST_LETTER, LARGEST_LETTER = 15, 26  # of the nodes of a whole alphabet
MOST_STRETCH, LEAST_STRETCH = 1.7, 0.72
TALLEST_ROW, TALLEST_TILE, LARGEST_CELL = 44, 26, 16
ROW_COUNTS = (8, 12, 16, 24, 32, 48, 64, 96, 128)


def rows_for(now: Checkpoint, trace: Trace | None, spot: Spot | None = None) -> int | None:
    """How many rows show those letters and that spot. Padding is left out where no answer depends on it."""
    text = now.schema.input.text
    if not (text and text.every_position):
        return None
    needed = 1 if trace is None else text.position(trace.a[0][0]) + 1
    if spot is not None and spot.unit is not None:
        needed = max(needed, spot.unit // now.network.architecture.shapes[spot.layer].channels + 1)
    return next((count for count in ROW_COUNTS if needed <= count < text.window), None)


def letters_in_a_line(row: float) -> int:
    """How many letters share a line where rows are that low. Two or three would read as columns."""
    return 1 if row >= LETTER_LINE else max(math.ceil(LETTER_LINE / max(row, 1)), 4)


def least_width(now: Checkpoint, ease: float) -> float:
    """The width at which layers have that share of their ease."""
    gaps, widths = _at_ease(now.network.architecture)
    return LEAST_STRETCH * ease * (sum(gaps) + sum(widths)) + 2 * MARGIN + LEFT + LETTER + GUESSES


def lay_out(now: Checkpoint, size: QSizeF, options: Options, scale: float) -> LetterLayout:
    plan = now.network.architecture
    strips = _strip_count(plan)
    top = HEADER + BLOCK_TITLE * bool(blocks_in(plan)) + STREAM_LANE * bool(plan.skips)
    bottom = size.height() - FOOTER - 4
    rows = min(options.rows or plan.shapes[0].positions, plan.shapes[0].positions)
    height = min(bottom - top, TALLEST_ROW * rows)
    labels = 0.0, label_widths(now, min(WIDEST_LABEL, size.width() / 7), scale)[1]
    right = labels[1] + LABEL_GAP + VALUE_WIDTH if strips <= plan.output else GUESSES
    letters = max(LETTER, IN_A_LINE * letters_in_a_line(height / rows) + 4) if rows > 1 else 2 * LETTER
    gaps, widths = _at_ease(plan)
    room = size.width() - 2 * MARGIN - LEFT - letters - right
    stretch = min(max(room, 1) / (sum(gaps) + sum(widths)), MOST_STRETCH)
    middle, pitch = (top + bottom) / 2, stretch * (NODES + FOR_LINKS)

    columns: list[Column] = []
    for index, shape in enumerate(plan.shapes):
        if index >= strips:
            is_alphabet = plan.layers[index].kind == "one-hot" or (
                index == plan.output and now.schema.input.text
            )
            alphabet = _alphabet(index, shape, top, bottom, 0.6 * pitch) if is_alphabet else None
            columns.append(alphabet or node_column(plan, index, top, bottom - HANDLE_ROW + 4, pitch))
            continue
        count = rows if shape.positions == plan.shapes[0].positions else shape.positions
        row = height / count if height < 8 * count else height // count
        ys = round(middle - row * count / 2) + row * (np.arange(count) + 0.5)
        columns.append(
            _strip(index, shape, ys, row, stretch * widths[index])
            if index
            else _letters(shape, ys, row, letters)
        )
    if grids := [column.grid_rect().center().y() for column in columns[strips:] if column.folded]:
        columns[strips:] = [aligned_with_grids(column, grids[0], top) for column in columns[strips:]]

    # What the tiles leave over goes to the gaps.
    spare = room - sum(column.width for column in columns[1:])
    if isinstance(columns[-1], Alphabet):
        spare += right - LEFT
    fixed = [0.0] * len(gaps)
    for index in (1, 2) if strips > 2 else ():
        wanted = NAMED if stretch > 0.6 else ABBREVIATED
        fixed[index] = max(wanted - (columns[index - 1].width + columns[index].width) / 2, CLOSE / 2)
        gaps[index], spare = max(gaps[index] - FOR_TITLE, 0), spare - fixed[index]
    stretch = min(max(spare, 1) / max(sum(gaps), 1), MOST_STRETCH)
    x = MARGIN + LEFT + max(spare - stretch * sum(gaps), 0) / 2
    for index, column in enumerate(columns):
        x += fixed[index] + stretch * gaps[index]
        columns[index] = replace(column, x=round(x) + column.width / 2)
        x += column.width
    for source, target in pairwise(columns[strips - 1 :]):
        layer = plan.layers[target.layer]
        if options.bias_nodes and layer.has("biases") and (layer.biases or options.editing):
            columns[target.layer] = replace(
                target, bias=bias_place(source, target, bottom - HANDLE_ROW + 4, False)
            )
    return LetterLayout(
        plan,
        size,
        tuple(columns),
        pitch,
        labels,
        True,
        False,
        options,
        top,
        bottom,
        not now.schema.input.text,
    )


def _strip_count(plan: Architecture) -> int:
    """How many layers, from the input on, keep the letters apart."""
    return next(
        (index for index, shape in enumerate(plan.shapes) if index and not shape.is_map), len(plan.shapes)
    )


def _at_ease(plan: Architecture) -> tuple[list[float], list[float]]:
    """For each layer the gap before it, and its width. The input's width is left out, since it is fixed."""
    strips, blocks, stream = _strip_count(plan), blocks_in(plan), stream_layers(plan)
    borders = {end for block in blocks for end in (block.start, block.stop)}
    gaps, widths = [0.0], [0.0]
    for index, (main, *_) in enumerate(plan.incoming[1:], 1):
        if index >= strips:
            gap, width = FOR_LINKS, NODES
        elif is_slim(plan, index):
            gap, width = CLOSE, SLIM
        else:
            inside = any(index in block for block in blocks)
            gap = (
                FOR_ATTENTION
                if plan.layers[index].has("heads")
                else FOR_WINDOWS
                if plan.layers[index].has("kernel")
                else CLOSE
                if inside
                else FOR_TITLE
            )
            width = (
                WIDE
                if not stream or main.target_shape.channels > 1.5 * plan.shapes[stream[0]].channels
                else USUAL
            )
        gaps.append(max(gap, BETWEEN_BLOCKS * (index in borders)))
        widths.append(width)
    return gaps, widths


def _alphabet(index: int, shape: Shape, top: float, bottom: float, width: float) -> Alphabet | None:
    """A node for each letter, in as few files as leave room to write it. None if they do not fit."""
    for files in range(1, int(width // SMALLEST_LETTER) + 1):
        rows = math.ceil(shape.channels / files)
        step = min((bottom - top - BIAS_SIZE) // rows, width // files, LARGEST_LETTER)
        if step >= SMALLEST_LETTER + 2:
            row, place = np.divmod(np.arange(shape.channels), files)
            ys = round((top + bottom - BIAS_SIZE - step * (rows - 1)) / 2) + step * row
            return Alphabet(index, shape, step - 2, (place - (files - 1) / 2) * step, ys, files * step / 2)
    return None


def _letters(shape: Shape, ys: Array, row: float, width: float) -> Strip:
    node = min(row - 2 * (row >= LETTER_LINE + 2), width)
    return Strip(0, shape, node, np.zeros(1), ys, width / 2, row=row)


def _strip(index: int, shape: Shape, ys: Array, row: float, width: float) -> Strip:
    """The strip whose cells are largest. They lie on whole pixels where they are large enough for that."""
    height = min(row - max(round(0.26 * row), 2), TALLEST_TILE) if row >= 8 else row

    def cell(lines: int) -> tuple[float, float]:
        across, down = width / math.ceil(shape.channels / lines), height / lines
        across, down = min(across, 1.5 * down, LARGEST_CELL), min(down, max(2 * across, 3), LARGEST_CELL)
        return across // 1 if across >= 2 else across, down // 1 if down >= 2 else down

    def merit(lines: int) -> float:
        return min(cell(lines)) * math.prod(cell(lines)) * (0.3 if shape.channels % lines else 1)

    if row < 8:  # the tiles touch, and make one picture
        return Strip(
            index,
            shape,
            row,
            np.zeros(1),
            ys,
            min(width, shape.channels * 8) / 2,
            row=row,
            across=shape.channels,
        )
    lines = max(range(1, min(shape.channels, 32) + 1), key=merit)
    across, (cell_width, cell_height) = math.ceil(shape.channels / lines), cell(lines)
    node = math.ceil(shape.channels / across) * cell_height
    return Strip(index, shape, node, np.zeros(1), ys, across * cell_width / 2, row=row, across=across)
