"""What each node shows: its light for the probe, and its small picture."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QImage

from nnplayground.engine.arrays import Array
from nnplayground.engine.cost import rows_within
from nnplayground.engine.inference import trace
from nnplayground.explain.plane import Plane, encode
from nnplayground.project.checkpoint import Checkpoint
from nnplayground.ui import theme
from nnplayground.ui.diagram.layout import Column

THUMBNAIL_SIDE = 18


@dataclass(frozen=True, eq=False)
class Strip:
    """The pictures of a column's shown nodes, one under the other in a single image."""

    image: QImage
    height: int  # of one picture


def has_heat_maps(now: Checkpoint, plane: Plane | None) -> bool:
    return (
        plane is not None
        and len(plane.through) <= 2
        and (now.data is None or now.data.schema.kind != "table")
    )


def shows_weight_pictures(now: Checkpoint, layer: int) -> bool:
    """A fully connected neuron that looks straight at an image has one weight per pixel."""
    layers = now.network.layers
    return layer == 1 and layers[0].side > 1 and layers[1].is_dense


def brightness(values: Array) -> Array:
    """A layer's values in −1…1: as they are if they fit, and otherwise relative to the large ones."""
    sizes = np.abs(values)
    return np.asarray(
        values / max(1.0, min(float(sizes.max()), 2.5 * float(np.sqrt(np.square(sizes).mean()))))
    )


def heat_maps(now: Checkpoint, plane: Plane, finest: int = THUMBNAIL_SIDE) -> list[Array]:
    """Per layer, (units, rows, columns) in −1…1, with y up like the large boundary view."""
    affordable = rows_within(now.network.architecture, 2) ** 0.5
    side = int(np.clip(affordable, 3, finest))
    signals = trace(now.network, encode(now, plane.grid(side))).a
    if now.data is not None and now.data.schema.classes and now.network.output_count == 1:
        signals[-1] = 2 * signals[-1] - 1  # the two classes take the two ends of the scale
    units = np.vstack([a.T for a in signals])  # all layers at once, since each call costs more than its sums
    units /= np.maximum(np.abs(units).max(axis=1, keepdims=True), 1.0)
    pictures = units.reshape(len(units), -1, side)[:, ::-1]
    return np.split(pictures, np.cumsum([a.shape[1] for a in signals[:-1]]))


def weight_pictures(now: Checkpoint, shown: range) -> Array:
    network = now.network
    weights = network.weights(network.architecture.incoming[1][0])[shown.start : shown.stop]
    side = network.layers[0].side
    reach = 2.5 * np.sqrt(np.square(weights).mean(axis=1, keepdims=True)) + 1e-12
    return np.asarray(weights / reach).reshape(-1, side, side)


def feature_maps(column: Column, values: Array) -> Array:
    maps = brightness(values).reshape(column.side, column.side, column.channels)
    return maps[:, :, column.shown.start : column.shown.stop].transpose(2, 0, 1)


def strip_of(pictures: Array, ink: bool = False) -> Strip:
    stacked = pictures.reshape(-1, pictures.shape[2])
    colours = theme.colours()
    return Strip(colours.ink_image(stacked) if ink else colours.heat_image(stacked), pictures.shape[1])
