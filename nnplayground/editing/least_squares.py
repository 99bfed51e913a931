"""Fitting one layer's weights directly, without training. This writes into a network still being built."""

import numpy as np

from nnplayground.editing.signals import LazyForward, clipped
from nnplayground.engine.arrays import Array, Indices
from nnplayground.engine.layers import WeightedSum

LEAST_RIDGE = 1e-5  # of the inputs' mean variance: enough to tame twin inputs, too little to blur the fit
ASSUMED_NOISE = 0.05  # where the equations are too few to measure it
MAX_EQUATIONS = 8_000
MAX_UNKNOWNS = 1_000  # past this the equations are thinned out, so that no larger system is ever solved
# Errors below these shares of the spread of z are left alone, so an exact edit disturbs no other weight.
WEIGHT_TOLERANCE = 1e-3
BIAS_TOLERANCE = 1e-5


def refit_weights(signals: LazyForward, connection: WeightedSum, channels: Indices, wanted: Array) -> None:
    """Corrects a connection's weights, to bring those channels' z near to `wanted`.

    The correction is kept small, so what the rows do not pin down stays as it was learned.
    The biases are left to `refit_biases`.
    """
    network, index = signals.network, connection.target
    groups, width = connection.weight_grid[:2]
    bias_count = network.architecture.bias_count(index)

    def centred(values: Array) -> Array:
        return (
            values - values.mean((0, 1) if bias_count == width else 0, keepdims=True)
            if bias_count
            else values
        )

    most = MAX_EQUATIONS if connection.fan_in <= MAX_UNKNOWNS else MAX_UNKNOWNS
    rows = max(8, MAX_EQUATIONS * groups // connection.target_shape.positions)
    errors = centred(wanted[:rows] - signals.sums(index)[:rows, :, channels])
    if np.square(errors).mean() <= WEIGHT_TOLERANCE**2 * wanted[:rows].var():
        return
    patches = centred(connection.patches(signals.outputs(connection.source)[:rows]))
    x, y = (each.swapaxes(0, 1).reshape(groups, -1, each.shape[2]) for each in (patches, errors))
    if x.shape[1] > most:
        chosen = np.random.default_rng(0).choice(x.shape[1], most, replace=False)
        x, y = x[:, chosen], y[:, chosen]
    change = ridge_regression(x, y)  # (groups, fan in, channels)
    span = network.architecture.weight_spans[connection]
    if network.cut is not None and network.cut[span].any():
        # Cut links stay at 0. The rest of each correction is taken as far as it helps.
        change *= ~network.cut[span].reshape(groups, width, -1)[:, channels].mT
        effect = x @ change
        change *= (effect * y).sum(axis=1, keepdims=True) / (
            np.square(effect).sum(axis=1, keepdims=True) + 1e-12
        )
    weights = network.weights(connection).reshape(groups, width, -1)
    weights[:, channels] = clipped(weights[:, channels] + change.mT)
    signals.recompute()


def refit_biases(signals: LazyForward, index: int, channels: Indices, wanted: Array) -> None:
    """Moves what those channels' z lacks on average into their biases."""
    z = signals.sums(index)
    biases = signals.network.biases(index).reshape(-1, z.shape[2])
    if not len(biases):
        return
    lack = (wanted - z[..., channels]).mean(axis=0, dtype=np.float64)
    lack = lack.mean(axis=0, keepdims=True) if len(biases) == 1 else lack
    if np.abs(lack).max() > BIAS_TOLERANCE * wanted[:8].std():
        biases[:, channels] = clipped(biases[:, channels] + lack)
        z[..., channels] += lack.astype(z.dtype)
        signals.run()


def ridge_regression(x: Array, y: Array) -> Array:
    """Solves x·w ≈ y for each group, through whichever of the two Gram matrices is smaller.

    The penalty is that of a Gaussian prior: the noise-to-signal ratio, times unknowns per equation.
    """
    equations, unknowns = x.shape[1:]
    wide = unknowns > equations
    gram = (x @ x.mT if wide else x.mT @ x).astype(np.float64)
    diagonal = np.arange(gram.shape[1])
    variances = gram[:, diagonal, diagonal].copy()
    right = y if wide else x.mT @ y

    def solve(noise: float) -> Array:
        ridge = (LEAST_RIDGE + noise * min(unknowns / equations, 1)) * variances.mean(axis=1, keepdims=True)
        gram[:, diagonal, diagonal] = variances + ridge + 1e-12
        solution = np.linalg.solve(gram, right).astype(x.dtype)
        return np.asarray(x.mT @ solution if wide else solution)

    if 2 * unknowns > equations:
        return solve(ASSUMED_NOISE)
    unexplained = float(np.square(y - x @ solve(0)).sum() / (np.square(y).sum() + 1e-12))
    return solve(unexplained)
