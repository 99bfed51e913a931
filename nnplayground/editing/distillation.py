"""The last resort of an edit that least squares could not make good: imitating the old outputs by descent."""

import numpy as np

from nnplayground.base.jobs import allow_cancel
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import predict
from nnplayground.engine.network import Network
from nnplayground.engine.passes import UPDATE_PRODUCTS
from nnplayground.engine.settings import Settings
from nnplayground.engine.trainer import DivergedError, Trainer

PRODUCTS = 1_200_000_000  # for all steps together, which then take some 50 ms
STEPS = (50, 600)  # fewer would do no good, and more would take too long even for a tiny network
WINDOW_PRODUCTS = 50  # gathering one value into a window takes about as long as this many products
BATCH = 64
RATE = 0.05  # times the typical weight
HARMLESS = 0.03  # an edit that leaves less of the old outputs unexplained needs no more work


def unexplained(outputs: Array, wanted: Array) -> float:
    """The squared error, as a share of the variance of `wanted`."""
    return float(np.square(outputs - wanted).mean(dtype=np.float64) / (wanted.var(axis=0).mean() + 1e-12))


def _steps(plan: Architecture) -> int:
    """How many steps of descent the network can afford, or 0 if too few."""
    gathered = sum(each.target_shape.positions * each.fan_in for each in plan.connections if each.gathered)
    step = BATCH * (3 * plan.products + WINDOW_PRODUCTS * gathered) + UPDATE_PRODUCTS * plan.size
    steps = min(PRODUCTS // step, STEPS[1])
    return steps if steps >= STEPS[0] else 0


def distilled(network: Network, rows: Array, wanted: Array, loss: str) -> Network:
    """The network after some training towards `wanted` on those rows, or as it was if that is no closer."""
    plan = network.architecture
    if not (steps := _steps(plan)):
        return network
    epochs = max(1, steps * min(BATCH, len(rows)) // len(rows))
    rate = RATE * float(np.abs(network.parameters[: plan.weight_count]).mean())
    settings = Settings(
        loss, "adam", min(max(rate, 1e-4), 0.05), BATCH, schedule="cosine", schedule_epochs=epochs
    )
    trainer = Trainer(network, settings, rows, wanted)
    try:
        while trainer.epoch < epochs and trainer.step < steps:
            allow_cancel()
            trainer.advance()
    except DivergedError:
        return network
    return min(network, trainer.network(), key=lambda each: unexplained(predict(each, rows), wanted))
