"""Training on all rows at once, and predicting, with as little overhead as scikit-learn's loops call for."""

from dataclasses import replace
from typing import Any

import numpy as np

from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Dataset, Floats
from nnplayground.engine.arrays import run_all
from nnplayground.engine.layers import Dense
from nnplayground.engine.trainer import DivergedError
from nnplayground.explain.diagnosis.divergence import divergence_message
from nnplayground.project import recipes
from nnplayground.project.run import Run, measure
from nnplayground.scripting import arguments
from nnplayground.scripting.building import built
from nnplayground.state.checkpoint import Checkpoint, Point

LEAST_STEPS = 50  # between two points of the curves, each of which costs as much as a few steps
MOST_REPEATS = 10  # of a row, on average
BLOCK_VALUES = 65_536  # the signals of so many rows stay in the processor's cache


def fit_job(
    dataset: Dataset, weights: Floats | None, scale: bool, options: dict[str, Any]
) -> Job[Checkpoint]:
    """Trains a fresh network with no test rows. The order of the rows makes no difference.

    Small whole weights are copies of their rows, as scikit-learn defines them. Others weigh the loss.
    """
    blend = np.random.default_rng(0).random(dataset.inputs.shape[1])
    keys = dataset.inputs @ blend
    gaps = np.isnan(keys)
    keys[gaps] = np.nan_to_num(dataset.inputs[gaps]) @ blend
    order = np.argsort(keys + dataset.targets[:, 0])
    if weights is not None and weights.mean() <= MOST_REPEATS and not (weights % 1).any():
        order, weights = order.repeat(weights[order].astype(np.intp)), None
    elif weights is not None:
        order = order[weights[order] > 0]
        weights = weights[order] / weights[order].mean()
    dataset = replace(
        dataset, inputs=dataset.inputs.take(order, 0), targets=dataset.targets[order], timeline=None
    )
    arguments.check("scale", scale, arguments.FLAG)
    start = recipes.with_scaling(built(dataset, options, test=0.0), bool(scale))
    recipes.check_trainable(start)
    data = start.require_data()
    run = Run(
        start, least_steps=LEAST_STEPS, row_weights=None if weights is None else weights[data.rows["train"]]
    )
    try:
        end = yield from run.until(start.settings.epochs)
    except DivergedError as error:
        raise DivergedError(divergence_message(error, start)) from None
    if run.stopped or end.curve.points[-1].step == end.progress.step:
        return end
    last = Point(end.epochs, end.progress.step, (yield from measure(end.network, data, end.loss)))
    return replace(end, curve=replace(end.curve, points=(*end.curve.points, last)))


class DensePass:
    """A plain dense network for rows in the user's units: the scaling is folded into its first layer."""

    def __init__(self, now: Checkpoint) -> None:
        network, encoder = now.network, now.encoder
        self.checkpoint = now
        self._weights = [
            network.weights(each).T.astype(float, order="C") for each in network.architecture.connections
        ]
        self._biases = [network.biases(layer).astype(float) for layer in range(1, len(network.layers))]
        self._weights[0] /= encoder.spread[:, None]
        self._biases[0] -= encoder.centre @ self._weights[0]

    @staticmethod
    def suits(now: Checkpoint) -> bool:
        plain = all(type(each) is Dense and not each.skips for each in now.network.architecture.connections)
        return plain and all(layer.biases for layer in now.network.layers[1:])

    def __call__(self, rows: Floats) -> Floats | None:
        """The decoded outputs, or None if a value is missing or too large. It computes in the rows' type."""
        network, outputs = self.checkpoint.network, []
        weights = [each.astype(rows.dtype, copy=False) for each in self._weights]
        block = max(BLOCK_VALUES // max(map(len, self._biases)), 1024)
        with np.errstate(all="ignore"):
            for start in range(0, len(rows), block):
                a = rows[start : start + block]
                for layer, (w, b) in enumerate(zip(weights, self._biases, strict=True), 1):
                    z = a @ w
                    if layer == 1 and not np.isfinite(z[:, 0]).all():  # every input goes into that sum
                        return None
                    z += b.astype(z.dtype, copy=False)
                    activation = network.activation(layer)
                    a = z if activation.in_place else np.empty_like(z)
                    run_all(activation.steps(z, a))
                outputs.append(a)
        return self.checkpoint.encoder.decode(np.concatenate(outputs))
