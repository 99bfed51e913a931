"""Which pixels speak for an answer and which against it, found by rubbing out a little ink at a time."""

from collections.abc import Callable

import numpy as np

from nnplayground.base.jobs import Job
from nnplayground.data.specs.drawing import PAPER
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import layer_job
from nnplayground.engine.network import Network


def lead(z: Array, answer: int) -> Array:
    """How far the answer's z is ahead of all the others. Under softmax this is log(p / (1 − p)).

    Unlike p itself, it still moves when the network is sure.
    """
    if z.shape[1] == 1:
        return z[:, 0] if answer else -z[:, 0]
    return np.asarray(z[:, answer] - np.logaddexp.reduce(np.delete(z, answer, axis=1), axis=1))


def evidence_job(
    network: Network, pixels: Array, answer: int, encode: Callable[[Array], Array] = np.asarray
) -> Job[Array]:
    """For each pixel, how much of the answer's lead is lost when the 3×3 pixels around it are paper.

    That is about the pen's width: one pixel alone leaves the line unbroken, and shows mostly noise.
    The loss is weighed by the pixel's own ink, from 0 to 1. `encode` turns pixels into inputs.
    """
    _, side, channels = network.architecture.shapes[0]
    pixels = pixels.reshape(-1, channels).mean(axis=1)
    inked = np.flatnonzero(pixels > PAPER)
    rows = np.tile(pixels, (len(inked) + 1, 1))  # the last stays whole
    places = np.column_stack(np.divmod(np.arange(len(pixels)), side))
    rows[:-1][np.abs(places - places[inked, None]).max(axis=2) <= 1] = PAPER
    z, _ = yield from layer_job(network, encode(rows.repeat(channels, axis=1)), network.architecture.output)
    evidence = np.zeros(len(pixels))
    with np.errstate(all="ignore"):
        leads = lead(z, answer)
        evidence[inked] = (leads[-1] - leads[:-1]) * (pixels[inked] - PAPER) / 2
    return np.nan_to_num(evidence, posinf=0, neginf=0)
