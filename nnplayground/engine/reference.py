"""A fully connected network, and attention, as a textbook writes them. Start reading here.

The program runs the same mathematics through faster code, and the tests hold that code to this file.
Signals have one row per sample, and w[i, j] is the weight from unit j to unit i.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nnplayground.engine.arrays import Array


class DenseLayer(NamedTuple):
    w: Array
    b: Array
    g: Callable[[Array], Array]  # the activation function
    g_prime: Callable[[Array], Array]  # its derivative


def forward(layers: list[DenseLayer], inputs: Array) -> tuple[list[Array], list[Array]]:
    """Every layer's weighted sums z and activations a. Layer 0 is the input, and a[-1] is the output ŷ."""
    z, a = [inputs], [inputs]
    for w, b, g, _ in layers:
        z.append(a[-1] @ w.T + b)
        a.append(g(z[-1]))
    return z, a


def backward(
    layers: list[DenseLayer], z: list[Array], a: list[Array], error: Array
) -> list[tuple[Array, Array]]:
    """Every layer's ∂E/∂w and ∂E/∂b, averaged over the rows. `error` is ∂E/∂ŷ: ŷ − y for squared error."""
    gradients: list[tuple[Array, Array]] = []
    for n in range(len(layers), 0, -1):
        w, _, _, g_prime = layers[n - 1]
        delta = error * g_prime(z[n])  # δ = ∂E/∂z, by the chain rule
        gradients.append((delta.T @ a[n - 1] / len(delta), delta.mean(axis=0)))
        error = delta @ w  # ∂E/∂a of the layer before
    return gradients[::-1]


def softmax(z: Array) -> Array:
    """The softmax of each row."""
    e = np.exp(z - z.max(axis=-1, keepdims=True))
    shares: Array = e / e.sum(axis=-1, keepdims=True)
    return shares


class Head(NamedTuple):
    w_q: Array  # (head size, width), as are the next two
    w_k: Array
    w_v: Array
    slope: float = 0.0  # how much it favours near positions


def attention(x: Array, heads: list[Head], w_o: Array) -> Array:
    """Causal self-attention over one text. Here x has a row for each position."""
    t, s = np.indices((len(x), len(x)))  # position t looks at position s
    mixed = []
    for w_q, w_k, w_v, slope in heads:
        q, k, v = x @ w_q.T, x @ w_k.T, x @ w_v.T
        scores = q @ k.T / np.sqrt(len(w_q)) - slope * (t - s)
        scores[s > t] = -np.inf  # nothing sees what comes later
        mixed.append(softmax(scores) @ v)
    return np.hstack(mixed) @ w_o.T


# An optimizer takes the gradient g in step t = 1, 2, … and gives a direction: then w ← w − rate·direction.
# It also hands on its running values m and v, which start as zeros.


def sgd(g: Array, m: Array, v: Array, t: int) -> tuple[Array, Array, Array]:
    return g, m, v


def momentum(g: Array, m: Array, v: Array, t: int) -> tuple[Array, Array, Array]:
    v = 0.9 * v + g  # a velocity
    return v, m, v


def rmsprop(g: Array, m: Array, v: Array, t: int) -> tuple[Array, Array, Array]:
    v = 0.9 * v + 0.1 * g**2  # the recent mean of g²
    return g / (np.sqrt(v) + 1e-8), m, v


def adam(g: Array, m: Array, v: Array, t: int) -> tuple[Array, Array, Array]:
    m = 0.9 * m + 0.1 * g  # the recent mean of g
    v = 0.999 * v + 0.001 * g**2
    m_hat, v_hat = m / (1 - 0.9**t), v / (1 - 0.999**t)  # corrects for having started at 0
    return m_hat / (np.sqrt(v_hat) + 1e-8), m, v


# Weight decay λ adds λ·w to g. AdamW is Adam that adds it to the direction instead.
OPTIMIZERS = {"sgd": sgd, "momentum": momentum, "rmsprop": rmsprop, "adam": adam, "adamw": adam}
