"""The starting weights of an inserted layer, which pass on what the network has learned."""

import math

import numpy as np

from nnplayground.engine.arrays import Array
from nnplayground.engine.editing.least_squares import refit_biases, ridge_regression
from nnplayground.engine.editing.rescaling import PASS_SCALE_ON, Rescaling, onto_straight_part
from nnplayground.engine.editing.signals import LazyForward
from nnplayground.engine.layers import Windowed

MOST_DIRECTIONS = 256
SPARE_DIRECTIONS = 8
# In a network's first hidden layer, most is still to be learned. Small weights are sooner changed.
FIRST_WINDOW_SCALE = 0.15


def start_near_identity(signals: LazyForward, index: int) -> Rescaling:
    """Makes a new layer pass its inputs on almost unchanged, along the straight part of its activation.

    Neurons beyond those in the result keep their random weights.
    """
    network = signals.network
    connection = network.architecture.incoming[index][0]
    grid = network.weights(connection).reshape(connection.weight_grid)
    if isinstance(connection, Windowed):
        used = min(grid.shape[1], connection.source_shape.channels)
        centre = connection.kernel // 2 * (connection.kernel + 1)
        grid[:, :used] = 0
        grid[:, range(used), centre, range(used)] = 1
    else:
        used = min(grid.shape[1], connection.fan_in)
        network.weights(connection)[:used] = np.eye(used, connection.fan_in)
    rescaling = _straightening(signals, index, used)
    scale_free = network.layers[index].activation in PASS_SCALE_ON
    if isinstance(connection, Windowed) and len(network.layers) == 3 and scale_free:
        scale, shift, gain = rescaling
        factor = FIRST_WINDOW_SCALE
        rescaling = Rescaling(factor * scale, factor * shift, gain / factor)
    _apply(signals, index, rescaling)
    return rescaling


def start_narrow(signals: LazyForward, index: int, wanted_next: Array, most: int = MOST_DIRECTIONS) -> None:
    """Makes a new layer pass on only what matters most for `wanted_next`, in `most` directions or fewer.

    Where that needs only some of its neurons, all of them share it. Idle ones would be slow to join in.
    """
    network = signals.network
    weights = network.weights(network.architecture.incoming[index][0])
    inputs = signals.outputs(index - 1)
    directions = _telling_directions(inputs, wanted_next, min(most, len(weights)))
    rectifies = math.isinf(network.activation(index).straight[1])
    count = len(weights) // 2 if rectifies else len(weights)
    if count >= len(directions) and len(weights) >= 2 * len(directions):
        mix = np.random.default_rng(0).standard_normal((count, len(directions)))
        directions = np.linalg.qr(mix).Q @ directions
        if rectifies:  # g(z) − g(−z) = z, so mirrored pairs lose nothing, and each bends among the data
            directions /= (inputs @ directions.T).std(axis=0)[:, None] + 1e-3
            weights[: 2 * count] = np.vstack([directions, -directions])
            refit_biases(signals, index, np.arange(len(weights)), np.zeros((1, 1, 1), np.float32))
            return
    weights[: len(directions)] = directions
    _apply(signals, index, _straightening(signals, index, len(directions)))


def _straightening(signals: LazyForward, index: int, used: int) -> Rescaling:
    z = signals.sums(index)
    return onto_straight_part(signals.network, index, z.reshape(-1, z.shape[2])[:, :used])


def _apply(signals: LazyForward, index: int, rescaling: Rescaling) -> None:
    """To the layer's first neurons or maps, whose biases are still 0."""
    network, used = signals.network, len(rescaling.scale)
    connection = network.architecture.incoming[index][0]
    grid = network.weights(connection).reshape(connection.weight_grid)
    grid[:, :used] *= rescaling.scale[:, None, None]
    if network.layers[index].biases:
        network.biases(index).reshape(-1, grid.shape[1])[:, :used] = rescaling.shift
    signals.recompute()


def _telling_directions(a: Array, wanted: Array, most: int) -> Array:
    """The directions in `a` that predict the most of `wanted`, as rows of length 1."""
    a, wanted = (each - each.mean(axis=0) for each in (a, wanted))
    most = min(most, len(a))
    if wanted.shape[1] > most + SPARE_DIRECTIONS:
        # A random sketch, sharpened once, finds its main axes far sooner than a full decomposition.
        mix = np.random.default_rng(0).standard_normal((len(wanted), most + SPARE_DIRECTIONS), np.float32)
        main_axes = np.linalg.qr(wanted.T @ mix).Q
        wanted = wanted @ np.linalg.qr(wanted.T @ (wanted @ main_axes)).Q
    solution = ridge_regression(a[None], wanted[None])[0]
    fitted = (a @ solution).astype(np.float64)
    variances, axes = np.linalg.eigh(fitted.T @ fitted)
    telling = axes[:, variances > 1e-9 * variances[-1]][:, ::-1][:, :most]
    directions = (solution @ telling).T
    if not len(directions):
        return np.eye(most, a.shape[1])
    return np.asarray(directions / np.linalg.norm(directions, axis=1, keepdims=True))
