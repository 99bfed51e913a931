"""What the neurons of an image network look for: their weights, and the samples that excite them most.

A feature is one neuron or, where all units of a map do the same thing in different places, one map.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnplayground.base.jobs import Job
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Indices
from nnplayground.engine.inference import trace
from nnplayground.engine.layers import Window
from nnplayground.engine.network import Network
from nnplayground.engine.passes import micro_batch_rows

STRONGEST = 18
AVERAGED_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Favourites:
    """The samples that excite each feature most, strongest first, as arrays of (features, samples)."""

    rows: Indices  # places in the images that were searched
    z: Array
    corners: Indices  # top and left of the receptive field that was excited; may lie on the padding
    size: int  # of that field
    averages: Array  # (features, size, size, channels): the mean of what lies in those fields


def feature_count(architecture: Architecture, layer: int) -> int:
    """How many features the layer has. `unit % feature_count` is a unit's feature."""
    return architecture.incoming[layer][0].distinct_units if layer else architecture.shapes[0].channels


def unit_of_feature(architecture: Architecture, layer: int, feature: int) -> int:
    """The unit that stands for a feature: of a map, the middle one."""
    shape = architecture.shapes[layer]
    is_map = feature_count(architecture, layer) < shape.units
    return feature + is_map * shape.middle_unit


def weight_pictures(network: Network) -> Array | None:
    """The first layer's weights as (features, height, width), and an axis of RGB if it reads colour.

    None if it has no weights, or reads other channels.
    """
    first, image = network.architecture.incoming[1][0], network.architecture.shapes[0]
    height, width = (first.window.kernel,) * 2 if first.window else image[:2]
    if image.channels not in (1, 3) or first.weight_shape[1] != height * width * image.channels:
        return None
    return network.weights(first).reshape(-1, height, width, *[3] * (image.channels == 3))


def receptive_field(architecture: Architecture, layer: int, down_to: int = 0) -> tuple[int, int, int]:
    """The first unit's first pixel, the pixels from one unit to the next, and the field's side."""
    start, step, size, side = 0, 1, 1, max(architecture.shapes[down_to][:2])
    for incoming in architecture.incoming[down_to + 1 : layer + 1]:
        kernel, stride, padding = incoming[0].window or Window()
        start -= padding * step
        size += (kernel - 1) * step
        step *= stride
        if size >= side or not all(each.window for each in incoming):
            return 0, 0, side
    return start, step, size


def favourites_job(
    network: Network, images: Array, layer: int, encode: Callable[[Array], Array] = np.asarray
) -> Job[Favourites]:
    """Each feature's strongest samples, ranked by z, which tells them apart where g has levelled off."""
    architecture = network.architecture
    features, micro_batch = feature_count(architecture, layer), micro_batch_rows(architecture)
    best = np.empty((4, 0, features))  # excitement, z, row and unit
    for first in range(0, len(images), micro_batch):
        signals = trace(network, encode(images[first : first + micro_batch]), last=layer)
        z = np.nan_to_num(signals.z[layer]).reshape(len(signals.z[layer]), -1, features)
        excitement = activation(z) if (activation := network.activation(layer)).periodic else z
        place = excitement.argmax(axis=1, keepdims=True)
        found = np.broadcast_arrays(
            np.take_along_axis(excitement, place, 1)[:, 0],
            np.take_along_axis(z, place, 1)[:, 0],
            first + np.arange(len(z))[:, None],
            place[:, 0] * features + np.arange(features),
        )
        best = np.concatenate([best, np.array(found)], axis=1)
        order = np.argsort(-best[0], axis=0, kind="stable")[:STRONGEST]
        best = np.take_along_axis(best, order[None], 1)
        yield first / len(images)
    rows, units = best[2:].astype(np.intp).swapaxes(1, 2)
    image = architecture.shapes[0]
    start, step, size = receptive_field(architecture, layer)
    corners = start + step * np.stack(architecture.shapes[layer].locate(units)[:2], axis=-1)
    averages = np.empty((features, size, size, image.channels), np.float32)
    for first in range(0, features, AVERAGED_AT_ONCE):
        some = slice(first, first + AVERAGED_AT_ONCE)
        averages[some] = _crops(image.as_maps(images), rows[some], corners[some], size).mean(axis=1)
        yield 1.0
    return Favourites(rows, best[1].T, corners, size, averages)


def _crops(images: Array, rows: Indices, corners: Indices, size: int) -> Array:
    """Squares cut from (rows, height, width, channels). Whatever lies outside an image is −1."""
    y, x = (corners[..., axis, None] + np.arange(size) for axis in (0, 1))
    y, x = y[..., :, None], x[..., None, :]
    inside = (y >= 0) & (y < images.shape[1]) & (x >= 0) & (x < images.shape[2])
    return np.where(inside[..., None], images[rows[..., None, None], y * inside, x * inside], -1)
