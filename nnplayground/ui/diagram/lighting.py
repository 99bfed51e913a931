"""What each node shows: its light for the input, and its small picture."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from nnplayground.engine.arrays import Array
from nnplayground.engine.cost import LONGEST_PASS, rows_within, sample_rows
from nnplayground.engine.inference import trace
from nnplayground.explain.input_space.plane import Plane, encode
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.style import theme

THUMBNAIL_SIDE = 22
FEWEST_PIXELS = 9  # a network too slow for these gets plain neurons


def has_heat_maps(now: Checkpoint, plane: Plane | None) -> bool:
    return (
        plane is not None
        and now.schema.input.can_be_plotted
        and rows_within(now.network.architecture, LONGEST_PASS) >= FEWEST_PIXELS
    )


def shows_weight_pictures(now: Checkpoint, layer: int) -> bool:
    """Whether the layer's neurons have one weight for each pixel of a grey image."""
    if layer != 1:
        return False
    first = now.network.architecture.incoming[1][0]
    image = first.source_shape
    return image.is_map and first.weight_grid == (1, first.target_shape.units, image.units, 1)


def brightness(values: Array) -> Array:
    """A layer's values in −1…1: as they are if they fit, and otherwise relative to the large ones."""
    sizes = np.abs(values)
    return np.asarray(
        values / max(1.0, min(float(sizes.max()), 2.5 * float(np.sqrt(np.square(sizes).mean()))))
    )


def heat_maps(
    now: Checkpoint, plane: Plane, shown: dict[int, Sequence[int]], finest: int = THUMBNAIL_SIDE
) -> list[Array]:
    """Heat maps of those units of those layers: for each layer (units, rows, columns) in −1…1, y up."""
    side = max(math.isqrt(sample_rows(now.network.architecture, FEWEST_PIXELS, finest**2, 2)), 2)
    every = trace(now.network, encode(now, plane.grid(side))).a
    signals = [every[layer][:, list(some)] for layer, some in shown.items()]
    units = np.hstack(signals)  # all layers at once, since each call costs more than its sums
    units /= np.maximum(np.abs(units).max(axis=0), 1.0)
    pictures = units.T.reshape(units.shape[1], -1, side)[:, ::-1]
    return np.split(pictures, np.cumsum([a.shape[1] for a in signals[:-1]]))


def weight_pictures(now: Checkpoint, shown: Sequence[int]) -> Array:
    network = now.network
    weights = network.weights(network.architecture.incoming[1][0])[list(shown)]
    height, width, _ = network.architecture.shapes[0]
    reach = 2.5 * np.sqrt(np.square(weights).mean(axis=1, keepdims=True)) + 1e-12
    return np.asarray(weights / reach).reshape(-1, height, width)


def kernel_pictures(now: Checkpoint, layer: int) -> Array:
    """A convolution's weights as (maps, source maps, rows, columns) in −1…1, on one scale."""
    network, side = now.network, now.network.layers[layer].kernel
    weights = network.weights(network.architecture.incoming[layer][0])
    kernels = weights.reshape(len(weights), side, side, -1).transpose(0, 3, 1, 2)
    return np.asarray(kernels / (min(np.abs(weights).max(), 2.5 * weights.std()) + 1e-12))


def mosaic(maps: Array, rows: int, across: int) -> Array:
    """One picture of (height, width, maps), with the maps in reading order."""
    height, width, count = maps.shape
    padded = np.zeros((rows * across, height, width), maps.dtype)
    padded[:count] = maps.transpose(2, 0, 1)
    return padded.reshape(rows, across, height, width).transpose(0, 2, 1, 3).reshape(rows * height, -1)


def pixels(
    now: Checkpoint, plane: Plane | None, layer: int, units: Sequence[int], pictures: Array
) -> NDArray[np.uint32]:
    """Colours for (units, rows, columns). Outputs take their classes' colours, as in the boundary view."""
    colours, network = theme.colours(), now.network
    has_classes = now.data is not None and now.data.schema.classes
    if layer < network.architecture.output or not (has_classes and has_heat_maps(now, plane)):
        return colours.signed_pixels(pictures)
    shares = np.nan_to_num(pictures).clip(0, 1)[..., None]
    inks = np.array(
        [colours.of_class(index).getRgb() for index in (units if network.output_count > 1 else (0, 1))]
    )
    if network.output_count == 1:  # it stands for both classes
        ink, shares = inks[(shares[..., 0] > 0.5).astype(np.intp)], np.abs(2 * shares - 1)
    else:
        ink = inks[:, None, None]
    paper = np.array(QColor(colours.zero).getRgb())
    mixed = (paper + shares * (ink - paper)).astype(np.uint32)
    return np.asarray(0xFF000000 | mixed[..., 0] << 16 | mixed[..., 1] << 8 | mixed[..., 2], np.uint32)
