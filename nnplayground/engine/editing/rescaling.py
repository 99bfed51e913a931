"""Scaling and shifting a layer's z, so that another activation gives nearly the same signals."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from nnplayground.engine.activations import Activation
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import classes_of
from nnplayground.engine.network import Network

# tanh z = 2·logistic(2z) − 1. For (old, new), the factor for z and for the outgoing weights alike.
EXACT = {("tanh", "logistic"): 2.0, ("logistic", "tanh"): 0.5}
PASS_SCALE_ON = ("linear", "relu", "leaky-relu")  # g(c·z) = c·g(z) for any c > 0

SCALES = (1.0, 0.7, 1.5, 0.5, 2.0, 0.35, 3.0, 0.25, 5.0)
SHIFTS = (0.0, -0.5, 0.5, -1.0, 1.0, -1.5, 1.5, -2.0, 2.0, 3.0)
OUTPUT_SCALES = tuple(0.7**power for power in range(-6, 16))
QUANTILES = 48
MOST_SEARCHES = 512  # in a wider layer, all neurons share one scale and shift
MOST_VALUES = 2000  # per neuron, to take the quantiles from
STEEPNESS_COST = 0.003  # against the share of variance lost: steep slopes and large weights train badly
NARROW_FAN_IN = 24
MOST_SWING = 3.0
GOOD_ENOUGH = 0.02


class Rescaling(NamedTuple):
    """Per neuron or map: new z = scale·z + shift, and then old output ≈ gain·new output + a constant."""

    scale: Array
    shift: Array
    gain: Array

    @staticmethod
    def uniform(count: int, scale: float = 1.0, shift: float = 0.0, gain: float = 1.0) -> "Rescaling":
        return Rescaling(*(np.full(count, each, np.float32) for each in (scale, shift, gain)))


def converted(old: Activation, network: Network, index: int, z: Array) -> Rescaling:
    """For a layer of `network` that had the activation `old`, and then had z as (samples, neurons)."""
    new, count = network.activation(index), z.shape[1]
    shifts = SHIFTS if network.layers[index].biases else (0.0,)
    if index == network.architecture.output:
        return Rescaling.uniform(count, *_same_answers(old, new, z, shifts))
    if factor := EXACT.get((old.name, new.name)):
        return Rescaling.uniform(count, scale=factor, gain=factor)
    if old.name == "linear":
        return onto_straight_part(network, index, z)
    z = z[:: math.ceil(len(z) / MOST_VALUES)]
    if count > MOST_SEARCHES:
        z = z[:, :MOST_SEARCHES].reshape(-1, 1)
    quantiles = np.sort(z, axis=0)[((np.arange(QUANTILES) + 0.5) * len(z) / QUANTILES).astype(int)]
    return Rescaling(*(np.broadcast_to(each, count) for each in _closest_curve(old, new, quantiles, shifts)))


def onto_straight_part(network: Network, index: int, z: Array) -> Rescaling:
    """Moves each column of z to where the layer's activation is nearly a straight line.

    A padded window that comes next sees 0 beyond the edge, and one shared bias cannot make up
    for a shift there. Then 0 should stay as near to 0 as the activation allows.
    """
    activation, has_biases = network.activation(index), network.layers[index].biases
    padded = network.layers[index + 1].uses_window and network.layers[index + 1].padding > 0
    low, high = z.min(axis=0), z.max(axis=0)
    start, end = activation.straight
    if math.isinf(end):
        # Lifting signals over a soft bend, as GELU's, adds a constant to each, and many such constants
        # upset the training that follows. So a wide layer lifts less, and the bend is made narrow instead.
        lift = 0.0 if padded else start * np.clip(3 / math.sqrt(len(low)), 1 / 3, 1)
        stretch = 2 * start / max((high - low).mean(), 0.1)
        scale = np.full(len(low), max(1.0, stretch))
        return Rescaling(
            scale, (lift - scale * (low if lift else np.minimum(low, 0))) * has_biases, 1 / scale
        )
    keeps_zero = not activation(np.zeros(1))[0]
    if not has_biases or (padded and keeps_zero):
        high = np.maximum(high, -low)
        low = -high
    # A larger swing bends more, which refitting mostly makes good. It is needed where the steps of many
    # weights add up and would drown a small signal, and to make the logistic's offset at an edge matter less.
    swing = np.clip(math.sqrt(network.architecture.incoming[index][0].fan_in / NARROW_FAN_IN), 1, MOST_SWING)
    if padded and has_biases and not keeps_zero:
        swing = MOST_SWING
    start, end = swing * start, swing * end
    span = high - low
    scale = (end - start) / np.maximum(span, max(0.2 * span.mean(), 2e-3))
    slope = np.ptp(activation(np.array([start, end]))) / (end - start)
    return Rescaling(scale, (start + end - scale * (low + high)) / 2, 1 / (scale * slope))


def with_starting_gains(network: Network, was: Network) -> Network:
    """For a network that has learned nothing: its weights, at the size that suits its new activations."""
    scaled = network.with_parameters(network.parameters.copy())
    for each in network.architecture.connections:
        scaled.weights(each)[...] *= math.sqrt(
            network.activation(each.target).gain / was.activation(each.target).gain
        )
    return scaled


def softened(network: Network) -> Network:
    """The same likeliest classes with less confidence, from last layers whose weights are of starting size.

    A poor fit has large weights, which relearn more slowly than fresh ones. ReLUs pass a change of scale on.
    """
    plan = network.architecture
    if plan.skips or network.layers[-1].activation not in ("softmax", "logistic"):
        return network
    first = plan.output
    while (
        first > 1 and plan.layers[first - 1].activation in PASS_SCALE_ON and not plan.layers[first - 1].frozen
    ):
        first -= 1
    soft, total = network.with_parameters(network.parameters.copy()), 1.0
    for (connection,) in plan.incoming[first:]:
        if connection.weight_count:
            weights = soft.weights(connection)
            usual = math.sqrt(network.activation(connection.target).gain / connection.fan_in)
            factor = min(1.0, usual / (math.sqrt(np.square(weights).mean()) + 1e-12))
            total *= factor
            weights *= factor
            soft.biases(connection.target)[...] *= total
    return soft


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


def _same_answers(
    old: Activation, new: Activation, z: Array, shifts: tuple[float, ...]
) -> tuple[float, float]:
    """One scale and shift for all outputs, which keeps their order. No later layer can undo a change here."""
    z = z[: max(2, 4000 // z.shape[1])]
    wanted = old(z)

    def error(pair: tuple[float, float]) -> float:
        outputs = new(pair[0] * z + pair[1])
        other_class = np.mean(classes_of(outputs) != classes_of(wanted))
        return float(other_class + np.square(outputs - wanted).mean())

    best = min(product(OUTPUT_SCALES, shifts), key=error)
    return best if error(best) < error((1.0, 0.0)) - GOOD_ENOUGH else (1.0, 0.0)
