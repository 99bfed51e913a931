"""Sharing out the diagram's room among the layers."""

from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import QSizeF

from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.diagram import strip_placement
from nnplayground.ui.diagram.columns import (
    WIDEST_LABEL,
    aligned_with_grids,
    bias_place,
    kernel_grid,
    label_widths,
    node_column,
    output_image,
)
from nnplayground.ui.diagram.layout import (
    BIAS_SIZE,
    FOOTER,
    HANDLE_ROW,
    HEADER,
    LABEL_GAP,
    MARGIN,
    VALUE_WIDTH,
    Layout,
    Options,
)

SKIP_LANE = 14
LOWEST = 240  # a lower widget shows the diagram smaller instead
TIGHT_PITCH, EASY_PITCH, WIDEST_PITCH = 34, 72, 340  # from one layer to the next
CLOSEST_POOLING = 84  # to the layer before, so that their names stay apart
MOST_NUMBERED, ROOM_FOR_NUMBERS = 20, 130  # links, and the pitch


def least_size(now: Checkpoint, pitch: float = TIGHT_PITCH) -> QSizeF:
    if now.schema.input.letters:
        return QSizeF(strip_placement.least_width(now, pitch / EASY_PITCH), LOWEST)
    ends = 2 * pitch + VALUE_WIDTH + min(sum(label_widths(now, WIDEST_LABEL)), 2 * pitch)
    return QSizeF(now.network.architecture.output * pitch + ends, LOWEST)


def lay_out(now: Checkpoint, size: QSizeF, options: Options, scale: float = 1.0) -> Layout:
    """Lays the diagram out for painting at that `scale`. Names take more room where it is small."""
    if now.schema.input.letters:
        return strip_placement.lay_out(now, size, options, scale)
    architecture, width = now.network.architecture, size.width()
    top, bottom = HEADER + SKIP_LANE * bool(architecture.skips), size.height() - FOOTER - HANDLE_ROW
    labels = label_widths(now, min(WIDEST_LABEL, width / min(len(architecture.layers) + 2, 7)), scale)
    beside = (
        labels[0] + LABEL_GAP * bool(labels[0]),
        labels[1] + LABEL_GAP + VALUE_WIDTH * options.output_values,
    )
    pictured = now.schema.redraws_in_grey
    share = (width - sum(beside := (0, 0) if pictured else beside)) / len(architecture.layers)
    first, last = (node_column(architecture, end, top, bottom, share) for end in (0, architecture.output))
    if pictured:
        last = output_image(architecture, top, bottom - top, first.node)
    left = MARGIN + max(first.width / 2 + beside[0], 22 if now.data else 36)
    right = width - MARGIN - max(last.width / 2 + beside[1], 36)
    extra = max(first.half - 0.25 * share, 0)  # a large image needs more than its share
    right -= extra * pictured
    pitch = min((right - left - extra) / architecture.output, WIDEST_PITCH)
    left += (right - left - extra - pitch * architecture.output) / 2
    hidden = (node_column(architecture, index, top, bottom, pitch) for index in range(1, architecture.output))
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
        columns = [aligned_with_grids(column, grids[0], top) for column in columns]
    plain = all(not column.is_map and not column.offsets.any() and not column.folded for column in columns)
    numbered = plain and architecture.size <= MOST_NUMBERED and pitch >= ROOM_FOR_NUMBERS
    for source, target in pairwise(columns):
        layer = architecture.layers[target.layer]
        has_room = target.entry - source.x - source.half >= BIAS_SIZE
        if architecture.incoming[target.layer][0].shared_kernel:
            target = columns[target.layer] = replace(
                target, kernels=kernel_grid(source, target, layer.kernel)
            )
        if options.bias_nodes and has_room and layer.has("biases") and (layer.biases or options.editing):
            columns[target.layer] = replace(target, bias=bias_place(source, target, bottom, numbered))
    return Layout(architecture, size, tuple(columns), pitch, labels, now.data is not None, numbered, options)
