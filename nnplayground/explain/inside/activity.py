"""Which neurons and maps respond most to an input."""

import numpy as np

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, largest

STILL_ON = 0.25  # of the layer's largest activation
MOST_SORTED = 1000  # neurons; sorting a huge layer would hold up a frame


def most_active(architecture: Architecture, layer: int, activations: Array, count: int) -> list[int]:
    """Up to `count` neurons or maps, the most active first."""
    shape = architecture.shapes[layer]
    if shape.is_map:  # a map that is evenly lit has found nothing
        maps = np.abs(np.nan_to_num(activations)).reshape(-1, shape.channels)
        activity = maps.max(axis=0) - maps.mean(axis=0, dtype=np.float64)
    else:  # among outputs, a strong "no" or blank paper is not the answer
        activity = activations if layer == architecture.output else np.abs(activations)
    return [int(channel) for channel in largest(activity, count)]


def active_unit(architecture: Architecture, layer: int, activations: Array, preferred: int) -> int:
    """The unit to show: `preferred` if it is on, else a typical active neuron or the top map's peak."""
    sizes, shape = np.abs(activations), architecture.shapes[layer]
    if preferred < len(sizes) and not sizes[preferred] < STILL_ON * sizes.max():
        return preferred
    if not shape.is_map and len(on := np.flatnonzero(sizes >= STILL_ON * sizes.max())[:MOST_SORTED]):
        return int(on[sizes[on].argsort()[len(on) // 2]])  # the most active often lies beyond the chart
    (channel,) = most_active(architecture, layer, activations, 1)
    return int(sizes[channel :: shape.channels].argmax()) * shape.channels + channel
