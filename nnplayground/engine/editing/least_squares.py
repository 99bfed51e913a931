"""Setting one layer's weights directly, without training. These write into a network still being built."""

import math

import numpy as np

from nnplayground.engine.activations import Activation
from nnplayground.engine.arrays import Array
from nnplayground.engine.editing.pruning import LARGEST_WEIGHT
from nnplayground.engine.layers import Buffers, Windowed
from nnplayground.engine.network import Network

RIDGE = 1e-5  # of the inputs' mean variance: enough to tame twin inputs, too little to blur the fit
MAX_EQUATIONS = 8_000
SPARE_DIRECTIONS = 8


class Signals:
    """A network's signals on some rows, each layer's worked out once and only when asked for.

    Ask for a layer's activations only once its weights are final.
    """

    def __init__(self, network: Network, rows: Array, twin: "Signals | None" = None, shared: int = 0) -> None:
        """The first `shared` layers are the same as the twin's, and are not worked out twice."""
        self.network = network
        self._rows, self._twin, self._shared = rows, twin, shared
        self._a: dict[int, Array] = {}

    def z(self, index: int) -> Array:
        network, dtype = self.network, self.network.parameters.dtype
        if index == 0:
            return self._rows.astype(dtype, copy=False)
        z = np.zeros((len(self._rows), network.architecture.shapes[index].units), dtype)
        share = np.empty_like(z)
        for connection in network.architecture.incoming[index]:
            for step in connection.forward(
                Buffers(network.weights(connection), self.a(connection.source), share)
            ):
                step()
            z += share
        if len(biases := network.biases(index)):
            z.reshape(-1, len(biases))[...] += biases
        return _tamed(z)

    def a(self, index: int) -> Array:
        if self._twin is not None and index < self._shared:
            return self._twin.a(index)
        if index not in self._a:
            architecture = self.network.architecture
            a = self.network.activation(index)(self.z(index))
            off = np.isin(architecture.channel_ids(index), architecture.layers[index].off)
            a.reshape(-1, len(off))[:, off] = 0
            self._a[index] = a
        return self._a[index]


def refit(signals: Signals, index: int, wanted_z: Array) -> None:
    """Least squares: make the layer's z as near to `wanted_z` as its inputs allow."""
    network = signals.network
    connection = network.architecture.incoming[index][0]
    weights, biases = network.weights(connection), network.biases(index)
    weights[...], biases[...] = 0, 0
    groups, channels = connection.weight_grid[:2]
    shared_by = connection.target_shape.positions // groups
    count = max(1, MAX_EQUATIONS // shared_by)
    if len(network.architecture.incoming[index]) > 1:
        wanted_z = wanted_z - signals.z(index)  # what the skip connections leave to do
    patches = connection.patches(signals.a(index - 1)[:count])  # (rows, positions, fan in)
    wanted = wanted_z[:count].reshape(len(patches), -1, channels)

    over = (0, 1) if len(biases) == channels else (0,)
    patches_mean, wanted_mean = (
        each.mean(over, keepdims=True) * bool(len(biases)) for each in (patches, wanted)
    )
    x, y = (
        each.swapaxes(0, 1).reshape(groups, -1, each.shape[2])
        for each in (patches - patches_mean, wanted - wanted_mean)
    )
    solution = _tamed(_ridge_regression(x, y))  # (groups, fan in, channels)
    weights[...] = solution.mT.reshape(weights.shape)
    if len(biases):
        biases[...] = _tamed(wanted_mean[0] - (patches_mean[0][:, None, :] @ solution)[:, 0]).ravel()


def start_near_identity(signals: Signals, index: int, wanted_next: Array | None) -> None:
    """Make a new layer pass its inputs on almost unchanged, along the straight part of its activation.

    A layer too narrow for that passes on what matters most for `wanted_next`, the next layer's z.
    Neurons beyond those needed keep their random weights.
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
            passed: Array = np.eye(min(maps, connection.fan_in), connection.fan_in)
        else:
            passed = _telling_directions(signals.a(index - 1), wanted_next, maps)
        used = len(passed)
        network.weights(connection)[:used] = passed

    z = signals.z(index).reshape(-1, maps)[:, :used]
    has_biases = network.layers[index].biases
    padded = network.layers[index + 1].uses_window and network.layers[index + 1].padding > 0
    scale, shift = _onto_straight_part(network.activation(index), z, has_biases, padded)
    grid[:, :used] *= scale[:, None, None]
    if has_biases:
        network.biases(index).reshape(-1, maps)[:, :used] = shift


def _onto_straight_part(
    activation: Activation, z: Array, has_biases: bool, padded: bool
) -> tuple[Array, Array]:
    """The scale and shift for each column of z.

    A `padded` window that comes next sees 0 beyond the edge, and one shared bias cannot make up
    for a shift there. Then 0 should stay as near to 0 as the activation allows.
    """
    low, high = z.min(axis=0), z.max(axis=0)
    start, end = activation.straight
    if math.isinf(end):
        # Lifting signals over a soft bend, as GELU's, adds a constant to each, and many such constants
        # upset the training that follows. So a wide layer lifts less, and the bend is made narrow instead.
        lift = 0.0 if padded else start * np.clip(3 / math.sqrt(len(low)), 1 / 3, 1)
        stretch = 2 * start / max((high - low).mean(), 0.1)
        scale = np.full(len(low), max(1.0, stretch))
        return scale, lift - scale * (low if lift else np.minimum(low, 0))
    keeps_zero = not activation(np.zeros(1))[0]
    if not has_biases or (padded and keeps_zero):
        high = np.maximum(high, -low)
        low = -high
    elif padded:
        start, end = 3 * start, 3 * end  # the logistic: a larger swing makes its offset matter less
    span = high - low
    scale = (end - start) / np.maximum(span, max(0.2 * span.mean(), 2e-3))
    return scale, (start + end - scale * (low + high)) / 2


def _telling_directions(a: Array, wanted: Array, most: int) -> Array:
    """The directions in `a` that predict the most of `wanted`, as rows of length 1."""
    a, wanted = (each - each.mean(axis=0) for each in (a, wanted))
    if wanted.shape[1] > most + SPARE_DIRECTIONS:
        # A random sketch, sharpened once, finds its main axes far sooner than a full decomposition.
        mix = np.random.default_rng(0).standard_normal((len(wanted), most + SPARE_DIRECTIONS), np.float32)
        main_axes = np.linalg.qr(wanted.T @ mix).Q
        wanted = wanted @ np.linalg.qr(wanted.T @ (wanted @ main_axes)).Q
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
    """Signals of a network that has run away must not put infinities or NaN into the weights."""
    if values.min() >= -LARGEST_WEIGHT and values.max() <= LARGEST_WEIGHT:  # false for NaN
        return values
    return np.fmax(np.fmin(values, LARGEST_WEIGHT), -LARGEST_WEIGHT)
