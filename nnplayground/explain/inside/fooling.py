"""Gradient steps on the pixels instead of the weights: to fool a classifier, or to excite one neuron.

A change's size is the root mean square of its pixels' differences, which run over −1…1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from nnplayground.base.jobs import Job
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import classes_of, layer_job, predict_job, trace
from nnplayground.engine.network import Network
from nnplayground.engine.subnetworks import ending_in_sum, input_gradient

Gradient: TypeAlias = Callable[[Array], Array]  # from pixels to ∂f/∂pixels
Encode: TypeAlias = Callable[[Array], Array]  # from rows of pixels to the network's inputs, along a line

FIRST_STEP, GROWTH = 0.004, 0.03  # the size grows by the first or by that share, whichever is more
LARGEST_CHANGE = 1.0  # about the distance between two digits, or from a digit to blank paper
MAXIMISING_STEP = 0.02
ROUNDS = 3  # gradient steps at each size


@dataclass(frozen=True, eq=False)
class GradientAscent:
    """An image at each step of gradient ascent. Row 0 is the original."""

    images: Array  # (steps, pixels)

    @property
    def sizes(self) -> Array:
        return size_of(self.images - self.images[0])


@dataclass(frozen=True, eq=False)
class Attack(GradientAscent):
    target: int
    outputs: Array  # (steps, outputs)
    noisy: Array  # the original with random noise as large as each step's change
    noisy_outputs: Array

    @property
    def fooled(self) -> bool:
        """Whether the network gives the chosen answer at the end, and did not at the start."""
        first, last = classes_of(self.outputs[[0, -1]])
        return bool(first != self.target == last)


@dataclass(frozen=True, eq=False)
class Maximisation(GradientAscent):
    layer: int
    unit: int
    z: Array  # (steps,)


def size_of(change: Array) -> Array:
    return np.asarray(np.sqrt(np.square(change).mean(axis=-1)))


def lead_gradient(network: Network, target: int) -> Gradient:
    """The gradient of the answer's `saliency.lead`, which still moves where outputs level off."""
    sums, _ = ending_in_sum(network, network.architecture.output)

    def derivative(z: Array) -> Array:
        if len(z) == 1:
            return np.array([1.0 if target else -1.0])
        chosen = np.arange(len(z)) == target
        rivals = np.where(chosen, -np.inf, z)
        return np.asarray(chosen - np.exp(rivals - np.logaddexp.reduce(rivals)))

    return lambda pixels: input_gradient(sums, pixels, derivative)


def sum_gradient(network: Network, layer: int, unit: int) -> Gradient:
    """The gradient of one unit's z. Its activation would give none while a ReLU is off."""
    part, output = ending_in_sum(network, layer, unit)
    return lambda pixels: input_gradient(part, pixels, lambda z: np.eye(1, len(z), output)[0])


def attack_job(
    network: Network, original: Array, target: int, seed: int = 0, encode: Encode = np.asarray
) -> Job[Attack]:
    """Changes the picture a little more at each step, until the network gives the chosen answer."""

    def is_fooled(pixels: Array) -> bool:
        return bool(classes_of(trace(network, encode(pixels[None])).outputs)[0] == target)

    images = yield from _gradient_ascent(
        original, lead_gradient(network, target), encode, FIRST_STEP, is_fooled
    )
    noisy = with_noise(images[0], size_of(images - images[0]), np.random.default_rng(seed))
    outputs = yield from predict_job(network, encode(images))
    noisy_outputs = yield from predict_job(network, encode(noisy))
    return Attack(images, target, np.nan_to_num(outputs), noisy, np.nan_to_num(noisy_outputs))


def maximise_activation_job(
    network: Network, layer: int, unit: int, encode: Encode = np.asarray, blank: float = -1.0
) -> Job[Maximisation]:
    """The picture that raises that unit's z most, starting from one whose pixels are all `blank`."""
    start = np.full(network.input_count, blank)
    images = yield from _gradient_ascent(
        start, sum_gradient(network, layer, unit), encode, MAXIMISING_STEP, lambda pixels: False
    )
    z, _ = yield from layer_job(network, encode(images), layer, slice(unit, unit + 1))
    z = np.nan_to_num(z[:, 0])
    best = int(z.argmax()) + 1
    return Maximisation(images[:best], layer, unit, z[:best])


def with_noise(original: Array, sizes: Array, rng: np.random.Generator) -> Array:
    """One pattern of Gaussian noise, scaled so that what is left of it within −1…1 has each of the sizes."""
    noise = rng.standard_normal(len(original))
    low, high = np.zeros(len(sizes)), np.full(len(sizes), 1e3)
    for _ in range(40):
        middle = (low + high) / 2
        small = size_of((original + middle[:, None] * noise).clip(-1, 1) - original) < sizes
        low, high = np.where(small, middle, low), np.where(small, high, middle)
    return np.asarray((original + low[:, None] * noise).clip(-1, 1), np.float32)


def _gradient_ascent(
    start: Array, gradient: Gradient, encode: Encode, step: float, is_done: Callable[[Array], bool]
) -> Job[Array]:
    """Projected gradient ascent within a growing distance of the start, and within −1…1."""
    start = pixels = np.asarray(start, np.float32)
    images, allowed = [start], 0.0
    slopes = np.diff(encode(np.outer([0, 1], np.ones_like(start))), axis=0)[0]
    while allowed < LARGEST_CHANGE and not is_done(pixels):
        stride = max(step, GROWTH * allowed)
        allowed = min(allowed + stride, LARGEST_CHANGE)
        for _ in range(ROUNDS):
            uphill = gradient(encode(pixels[None])[0]).astype(np.float64) * slopes
            uphill[(np.abs(pixels) >= 1) & (uphill * pixels > 0)] = 0  # those can go no further
            if not uphill.any():
                break
            change = (pixels + uphill * (stride / size_of(uphill))).clip(-1, 1) - start
            change *= allowed / max(float(size_of(change)), allowed)
            pixels = (start + change).clip(-1, 1).astype(np.float32)
            yield allowed / LARGEST_CHANGE
        if np.array_equal(pixels, images[-1]):
            break
        images.append(pixels)
    return np.array(images)
