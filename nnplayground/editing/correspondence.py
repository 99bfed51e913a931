"""Which neurons, places and weights of an edited network stand for which of the old one."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Indices
from nnplayground.engine.layers import Connection, Windowed

NEW = -1  # in place of an old parameter's index


class Origin(NamedTuple):
    """A layer's channels at `new` send what those of an old layer sent at `old`, once times `gain`."""

    layer: int
    old: Indices
    new: Indices
    gain: Array

    def through(self, gain: Array) -> "Origin":
        """Behind an inserted layer that passes on the first `len(gain)` channels."""
        passed = self.new < len(gain)
        return Origin(
            self.layer, self.old[passed], self.new[passed], self.gain[passed] * gain[self.new[passed]]
        )


def common_channels(old: Architecture, was: int, new: Architecture, index: int) -> Origin:
    """The neurons or maps that a layer had before the edit and still has."""
    had, has = old.channel_ids(was), new.channel_ids(index)
    shared = min(len(had), len(has))
    if had[:shared] == has[:shared]:  # the usual case, and quick even for a huge layer
        before = after = np.arange(shared)
    else:
        _, before, after = np.intersect1d(had, has, True, True)
    return Origin(was, before, after, np.ones(len(before), np.float32))


def behind_pooling(architecture: Architecture, index: int) -> int:
    """The layer whose maps this one sends on: itself, unless it pools."""
    while architecture.layers[index].pools:
        index -= 1
    return index


def nearest_positions(old: Architecture, was: int, new: Architecture, index: int) -> Indices:
    """For each position of a layer's maps, the old one that looked at the nearest part of the image."""
    had, has = old.shapes[was], new.shapes[index]
    if (had.height, had.width) == (has.height, has.width):
        return np.arange(had.positions)
    (old_first, old_step), (first, step) = _centres(old, was), _centres(new, index)

    def nearest(count: int, old_count: int) -> Indices:
        centres = first + step * np.arange(count)
        return np.floor((centres - old_first) / old_step + 0.5).clip(0, old_count - 1).astype(np.intp)

    return np.add.outer(nearest(has.height, had.height) * had.width, nearest(has.width, had.width)).ravel()


def _centres(architecture: Architecture, index: int) -> tuple[float, int]:
    """Where the first window of a layer is centred, and how far apart its windows are, in pixels."""
    first, step = 0.0, 1
    for layer in architecture.layers[1 : index + 1]:
        first += step * ((layer.kernel - 1) / 2 - layer.padding)
        step *= layer.stride
    return first, step


def weight_indices(
    old: Architecture, before: Connection, after: Connection, positions: Indices
) -> Indices | None:
    """The old connection's parameter indices, on a grid with the new one's positions and the old channels.

    A kernel that has grown is surrounded by NEW, and one that has shrunk is cropped. None if nothing fits.
    """
    span = old.weight_spans[before]
    grid = np.arange(span.start, span.stop, dtype=np.int32).reshape(before.weight_grid)
    if not (isinstance(before, Windowed) and isinstance(after, Windowed)):
        alike = type(before) is type(after) and before.weight_grid[::2] == after.weight_grid[::2]
        return grid if alike else None
    if after.weight_grid[0] > 1:
        grid = grid[positions % len(grid)]
    elif len(grid) > 1:
        return None
    growth = after.kernel - before.kernel
    offset = np.clip(after.padding - before.padding, min(growth, 0), max(growth, 0))
    y, x = np.indices((after.kernel, after.kernel)).reshape(2, -1) - offset
    inside = (y >= 0) & (y < before.kernel) & (x >= 0) & (x < before.kernel)
    return np.where(inside[:, None], grid[:, :, np.where(inside, y * before.kernel + x, 0)], NEW)


def matched_by_place(old: Architecture, new: Architecture) -> Architecture | None:
    """`new`, with each hidden layer named as the one of its kind that stood there. None if none differs.

    A layer that has moved up can often do more with its predecessor's neurons than with its own refitted.
    """
    if new.skips or len(new.layers) > len(old.layers):
        return None
    layers = list(new.layers)
    for index in range(1, new.output):
        layer, was = layers[index], old.layers[index]
        if layer.id != was.id and layer.kind == was.kind and not (layer.pools or layer.off or layer.frozen):
            layers[index] = replace(layer, id=was.id, neurons=was.resized(layer.size).neurons)
    if tuple(layers) == new.layers or len({layer.id for layer in layers}) < len(layers):
        return None
    return Architecture(tuple(layers))
