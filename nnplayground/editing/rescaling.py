"""Scaling and shifting a layer's z, so that another activation gives nearly the same signals."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from nnplayground.engine.activations import Activation
from nnplayground.engine.arrays import Array
from nnplayground.engine.network import Network

# tanh z = 2·logistic(2z) − 1. For (old, new), the factor for z and for the outgoing weights alike.
EXACT = {("tanh", "logistic"): 2.0, ("logistic", "tanh"): 0.5}

SCALES = (1.0, 0.7, 1.5, 0.5, 2.0, 0.35, 3.0, 0.25, 5.0)
SHIFTS = (0.0, -0.5, 0.5, -1.0, 1.0, -1.5, 1.5, -2.0, 2.0, 3.0)
QUANTILES = 48
MOST_SEARCHES = 512  # in a wider layer, all neurons share one scale and shift
MOST_VALUES = 2000  # per neuron, to take the quantiles from
STEEPNESS_COST = 0.003  # against the share of variance lost: steep slopes and large weights train badly
# Times the straight part. It bends a little, which least squares makes good. Smaller signals would need
# large weights behind them, and those amplify every step of training until the network falls apart.
SWING = 2.5


class Rescaling(NamedTuple):
    """A scale and shift of a layer's z, and the gain that makes up for them.

    Per neuron or map: new z = scale·z + shift, and then old output ≈ gain·new output + a constant.
    """

    scale: Array
    shift: Array
    gain: Array

    @staticmethod
    def uniform(count: int, scale: float = 1.0, shift: float = 0.0, gain: float = 1.0) -> "Rescaling":
        return Rescaling(*(np.full(count, each, np.float32) for each in (scale, shift, gain)))


def rescaling_for(old: Activation, network: Network, index: int, z: Array) -> Rescaling:
    """The rescaling for a hidden layer whose activation was `old`. `z` is its old (samples, neurons)."""
    new, count = network.activation(index), z.shape[1]
    shifts = SHIFTS if network.layers[index].biases else (0.0,)
    if factor := EXACT.get((old.name, new.name)):
        return Rescaling.uniform(count, scale=factor, gain=factor)
    if old.name == "linear":
        return onto_straight_part(network, index, z)
    z = z[:: math.ceil(len(z) / MOST_VALUES)]
    if count > MOST_SEARCHES:
        z = z[:, :MOST_SEARCHES].reshape(-1, 1)
    quantiles = np.sort(z, axis=0)[((np.arange(QUANTILES) + 0.5) * len(z) / QUANTILES).astype(int)]
    return Rescaling(*(np.broadcast_to(each, count) for each in _closest_curve(old, new, quantiles, shifts)))


def onto_straight_part(network: Network, index: int, z: Array, swing: float = SWING) -> Rescaling:
    """Moves each column of z to where the layer's activation is nearly a straight line."""
    activation, has_biases = network.activation(index), network.layers[index].biases
    low, high = z.min(axis=0), z.max(axis=0)
    start, end = activation.straight
    if math.isinf(end):  # a rectifier: it is enough to lift z over the bend
        ones = np.ones_like(low)
        return Rescaling(ones, (start - np.minimum(low, 0)) * has_biases, ones)
    if not has_biases:
        high = np.maximum(high, -low)
        low = -high
    start, end, span = swing * start, swing * end, high - low
    scale = (end - start) / np.maximum(span, max(0.2 * span.mean(), 2e-3))
    slope = np.ptp(activation(np.array([start, end]))) / (end - start)
    return Rescaling(scale, (start + end - scale * (low + high)) / 2, 1 / (scale * slope))


def _closest_curve(old: Activation, new: Activation, z: Array, shifts: tuple[float, ...]) -> Rescaling:
    """Tries a grid of scales and shifts, and gives each neuron the pair that loses the least variance."""
    wanted = old(z) - old(z).mean(axis=0)
    variance = np.square(wanted).mean(axis=0)
    # A ReLU or a step looks the same at every scale, so there the size of z means nothing.
    scale_free = math.isinf(old.straight[1]) or old.name == "step"
    unit = np.sqrt(np.square(z).mean(axis=0)) + 1e-6 if scale_free else np.ones(z.shape[1], z.dtype)
    scale, shift = np.array(list(product(SCALES, shifts)), z.dtype).T
    tried = new(scale[:, None, None] * (z / unit) + shift[:, None, None])
    tried -= tried.mean(axis=1, keepdims=True)
    covariance = np.maximum((tried * wanted).mean(axis=1), 0)
    gain = covariance / (np.square(tried).mean(axis=1) + 1e-12)
    lost = 1 - gain * covariance / (variance + 1e-12)
    lost += STEEPNESS_COST * (np.log(gain + 1e-6) ** 2 + np.log(scale[:, None] / unit) ** 2)
    best, silent = lost.argmin(axis=0), variance < 1e-12
    return Rescaling(
        np.where(silent, 1, scale[best] / unit),
        np.where(silent, 0, shift[best]),
        gain[best, range(len(best))],
    )
