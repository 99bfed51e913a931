"""Which neurons, places and weights of an edited network stand for which of the old one."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Indices
from nnplayground.engine.layers import Window


class Origin(NamedTuple):
    """A layer's channels at `new` send what those of an old layer sent at `old`, once times `gain`."""

    layer: int
    old: Indices
    new: Indices
    gain: Array

    def through(self, gain: Array) -> "Origin":
        """The origin behind an inserted layer that passes on the first `len(gain)` channels."""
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


def common_places(
    origin: Origin | None, old_channels: int, channels: int, old_length: int, length: int
) -> tuple[Indices, Indices] | None:
    """The old and new places that stand for each other along an axis of channels, or of all their units.

    Without an origin, an axis of unchanged length stays as it is. None if nothing fits.
    """
    if origin is not None and old_length // old_channels == length // channels:
        positions = np.arange(length // channels)[:, None]
        return (positions * old_channels + origin.old).ravel(), (positions * channels + origin.new).ravel()
    return (np.arange(length), np.arange(length)) if old_length == length else None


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
    for main, *_ in architecture.incoming[1 : index + 1]:
        kernel, stride, padding = main.window or Window()
        first += step * ((kernel - 1) / 2 - padding)
        step *= stride
    return first, step


def matched_by_place(old: Architecture, new: Architecture) -> Architecture | None:
    """`new`, with each hidden layer named as the one of its kind that stood there. None if none differs.

    A layer that has moved up can often do more with its predecessor's neurons than with its own refitted.
    """
    if new.skips or new.letters or len(new.layers) > len(old.layers):
        return None
    layers = list(new.layers)
    for index in new.neuron_layers:
        layer, was = layers[index], old.layers[index]
        if layer.id != was.id and layer.kind == was.kind and not (layer.off or layer.frozen):
            layers[index] = replace(layer, id=was.id, neurons=was.resized(layer.size).neurons)
    if tuple(layers) == new.layers or len({layer.id for layer in layers}) < len(layers):
        return None
    return Architecture(tuple(layers))
