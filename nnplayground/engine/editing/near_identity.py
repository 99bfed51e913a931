"""The starting weights of an inserted layer, which pass on what the network has learned."""

import numpy as np

from nnplayground.engine.arrays import Array
from nnplayground.engine.editing.least_squares import ridge_regression
from nnplayground.engine.editing.rescaling import Rescaling, onto_straight_part
from nnplayground.engine.editing.signals import LazyForward
from nnplayground.engine.layers import Windowed

MOST_DIRECTIONS = 256
SPARE_DIRECTIONS = 8


def start_near_identity(signals: LazyForward, index: int, wanted_next: Array | None) -> Rescaling:
    """Make a new layer pass its inputs on almost unchanged, along the straight part of its activation.

    A layer too narrow for that passes on what matters most for `wanted_next`, the next layer's z.
    Neurons beyond those in the result keep their random weights.
    """
    network = signals.network
    connection = network.architecture.incoming[index][0]
    grid = network.weights(connection).reshape(connection.weight_grid)
    maps = grid.shape[1]
    if isinstance(connection, Windowed):
        used = min(maps, connection.source_shape.channels)
        centre = connection.kernel // 2 * (connection.kernel + 1)
        grid[:, :used] = 0
        grid[:, range(used), centre, range(used)] = 1
    else:
        if wanted_next is None:
            passed: Array = np.eye(min(maps, connection.fan_in), connection.fan_in, dtype=np.float32)
        else:
            passed = _telling_directions(signals.outputs(index - 1), wanted_next, maps)
        used = len(passed)
        network.weights(connection)[:used] = passed

    rescaling = onto_straight_part(network, index, signals.sums(index).reshape(-1, maps)[:, :used])
    grid[:, :used] *= rescaling.scale[:, None, None]
    if network.layers[index].biases:
        network.biases(index).reshape(-1, maps)[:, :used] = rescaling.shift
    signals.recompute()
    return rescaling


def _telling_directions(a: Array, wanted: Array, most: int) -> Array:
    """The directions in `a` that predict the most of `wanted`, as rows of length 1."""
    a, wanted = (each - each.mean(axis=0) for each in (a, wanted))
    most = min(most, len(a), MOST_DIRECTIONS)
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
