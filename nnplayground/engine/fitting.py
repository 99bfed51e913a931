"""Setting one layer's weights directly, without training. These write into a network still being built."""

import math

import numpy as np

from nnplayground.engine.arrays import Array
from nnplayground.engine.looking import trace
from nnplayground.engine.network import Network
from nnplayground.engine.windows import Windowed
from nnplayground.engine.wiring import LARGEST_WEIGHT

RIDGE = 1e-5  # of the inputs' mean variance: enough to tame twin inputs, too little to blur the fit
MAX_EQUATIONS = 8_000


def refit(network: Network, index: int, rows: Array, wanted_z: Array) -> None:
    """Least squares: make the layer's z on these rows as near to `wanted_z` as its inputs allow."""
    connection = network.architecture.incoming[index][0]
    weights, biases = network.weights(connection), network.biases(index)
    weights[...], biases[...] = 0, 0
    groups, channels = connection.weight_grid[:2]
    shared_by = connection.target_shape.positions // groups
    count = max(1, MAX_EQUATIONS // shared_by)
    signals = trace(network, rows[:count], index)
    seen = _tamed(connection.seen(signals.a[index - 1]))  # (rows, positions, fan in)
    wanted = _tamed(wanted_z[:count] - signals.z[index]).reshape(len(seen), -1, channels)  # less the skips

    over = (0, 1) if len(biases) == channels else (0,)
    seen_mean, wanted_mean = (each.mean(over, keepdims=True) * bool(len(biases)) for each in (seen, wanted))
    x, y = (
        each.swapaxes(0, 1).reshape(groups, -1, each.shape[2])
        for each in (seen - seen_mean, wanted - wanted_mean)
    )
    solution = _tamed(_ridge_regression(x, y))  # (groups, fan in, channels)
    weights[...] = solution.mT.reshape(weights.shape)
    if len(biases):
        biases[...] = _tamed(wanted_mean[0] - (seen_mean[0][:, None, :] @ solution)[:, 0]).ravel()


def start_near_identity(network: Network, index: int, rows: Array, wanted_next: Array | None) -> None:
    """Make a new layer pass its inputs on almost unchanged, along the straight part of its activation.

    A layer too narrow for that passes on what matters most for `wanted_next`, the next layer's z.
    Neurons beyond those needed keep their random weights.
    """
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
            passed: Array = np.eye(min(maps, connection.fan_in), connection.fan_in)
        else:
            passed = _telling_directions(trace(network, rows, index - 1).a[-1], wanted_next, maps)
        used = len(passed)
        network.weights(connection)[:used] = passed

    z = _tamed(trace(network, rows, index).z[index]).reshape(-1, maps)[:, :used]
    low, high = z.min(axis=0), z.max(axis=0)
    start, end = network.activation(index).straight
    has_biases = network.layers[index].biases
    if math.isinf(end):
        scale, shift = np.ones(used), start - low
    else:
        reach = (high - low) / 2 if has_biases else np.maximum(high, -low)
        scale = end / np.maximum(reach, max(0.2 * reach.mean(), 1e-3))
        shift = -scale * (low + high) / 2
    grid[:, :used] *= scale[:, None, None]
    if has_biases:
        network.biases(index).reshape(-1, maps)[:, :used] = shift


def _telling_directions(a: Array, wanted: Array, most: int) -> Array:
    """The directions in `a` that predict the most of `wanted`, as rows of length 1."""
    a, wanted = (_tamed(each - each.mean(axis=0)) for each in (a, wanted))
    solution = _ridge_regression(a[None], wanted[None])[0]
    fitted = (a @ solution).astype(np.float64)
    variances, axes = np.linalg.eigh(fitted.T @ fitted)
    telling = axes[:, variances > 1e-9 * variances[-1]][:, ::-1][:, :most]
    directions = (solution @ telling).T
    if not len(directions):
        return np.eye(most, a.shape[1])
    return np.asarray(directions / np.linalg.norm(directions, axis=1, keepdims=True))


def _ridge_regression(x: Array, y: Array) -> Array:
    """Solves x·w ≈ y for each group, through whichever of the two Gram matrices is smaller."""
    wide = x.shape[2] > x.shape[1]
    gram = (x @ x.mT if wide else x.mT @ x).astype(np.float64)
    diagonal = np.arange(gram.shape[1])
    gram[:, diagonal, diagonal] += RIDGE * gram[:, diagonal, diagonal].mean(axis=1, keepdims=True) + 1e-12
    return np.asarray(x.mT @ np.linalg.solve(gram, y) if wide else np.linalg.solve(gram, x.mT @ y))


def _tamed(values: Array) -> Array:
    """Signals of a network that has run away must not put infinities into the weights."""
    return np.clip(values, -LARGEST_WEIGHT, LARGEST_WEIGHT)
