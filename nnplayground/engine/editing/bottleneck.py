"""An autoencoder's narrow middle, and a start for one that has lost it."""

import numpy as np

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array
from nnplayground.engine.editing.least_squares import refit_biases, refit_weights
from nnplayground.engine.editing.near_identity import start_narrow
from nnplayground.engine.editing.signals import LazyForward
from nnplayground.engine.network import Network

MOST_COMPONENTS = 32
FULL_INK = 1.5  # the z at which an output that saturates is near enough to its end


def narrowest(architecture: Architecture) -> int:
    """The fewest numbers that the whole signal has to pass through, skip connections included."""
    return min(
        shape.units
        + sum(each.fan_in for each in architecture.connections if each.source < index < each.target)
        for index, shape in enumerate(architecture.shapes)
    )


def drawing_again(fresh: Network, images: Array) -> Network:
    """Fits a network that is still being built, so that it passes on the images' main components."""
    plan, signals = fresh.architecture, LazyForward(fresh, images)
    for index in range(1, plan.output):
        if plan.layers[index].is_dense and len(plan.incoming[index]) == 1:
            start_narrow(signals, index, images, min(narrowest(plan), MOST_COMPONENTS))
    for connection in plan.incoming[-1]:
        fresh.weights(connection)[...] = 0
    wanted = images[:, None] * np.float32(FULL_INK if fresh.activation(-1).finite_bounds else 1)
    outputs = np.arange(fresh.output_count)
    for connection in plan.incoming[-1]:
        refit_weights(signals, connection, outputs, wanted)
    refit_biases(signals, plan.output, outputs, wanted)
    return fresh
