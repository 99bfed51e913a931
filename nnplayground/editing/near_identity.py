"""The starting weights of an inserted layer, which pass on what the network has learned."""

import numpy as np

from nnplayground.editing.least_squares import ridge_regression
from nnplayground.editing.rescaling import SWING, onto_straight_part
from nnplayground.editing.signals import LazyForward, clipped
from nnplayground.engine.arrays import Array

MOST_ROWS = 512  # to find the main axes from


def start_narrow(signals: LazyForward, index: int, wanted_next: Array) -> None:
    """Makes a narrow new layer pass on what best predicts `wanted_next`, by reduced-rank regression."""
    weights = signals.network.weights(signals.network.architecture.incoming[index][0])
    a, wanted = (each - each.mean(axis=0) for each in (signals.outputs(index - 1), wanted_next))
    solution = ridge_regression(a[None], wanted[None])[0]
    axes = np.linalg.svd(clipped(a[:MOST_ROWS] @ solution), full_matrices=False).Vh[: len(weights)]
    # Where fewer neurons would do, all share the work, which keeps the weights behind them small.
    mix = np.linalg.qr(np.random.default_rng(0).standard_normal((len(weights), len(axes)))).Q
    directions = mix @ axes @ solution.T
    weights[...] = directions / (np.linalg.norm(directions, axis=1, keepdims=True) + 1e-12)
    # To make a large z, it swings as widely itself. Otherwise the weights behind it would have to.
    straighten(signals, index, len(weights), max(SWING, float(wanted.std())))


def straighten(signals: LazyForward, index: int, used: int, swing: float = SWING) -> Array:
    """Moves the first `used` neurons' z onto their activation's straight part, and returns the gains."""
    network, z = signals.network, signals.sums(index)
    scale, shift, gain = onto_straight_part(network, index, z.reshape(-1, z.shape[2])[:, :used], swing)
    connection = network.architecture.incoming[index][0]
    grid = network.weights(connection).reshape(connection.weight_grid)
    grid[:, :used] *= scale[:, None, None]
    if network.layers[index].biases:
        network.biases(index).reshape(-1, grid.shape[1])[:, :used] = shift
    signals.recompute()
    return gain
