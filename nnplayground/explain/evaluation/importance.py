"""Permutation importance: how much worse a network does when one feature's values are shuffled."""

from dataclasses import dataclass

import numpy as np

from nnplayground.base.jobs import Job, part
from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import Part
from nnplayground.engine.cost import rows_within
from nnplayground.engine.inference import layer_job, rmse
from nnplayground.engine.losses import Loss, as_loss
from nnplayground.engine.network import Network
from nnplayground.engine.subnetworks import split_off_entry

REPEATS = 5
FEWEST_ROWS, MOST_ROWS = 50, 1000
MILLISECONDS = 1000  # for all features and repeats together


@dataclass(frozen=True, eq=False)
class Importance:
    data: PreparedData
    part: Part
    rows: int
    # (features, repeats): the rise in the loss, and the change for the worse in the data's lead metric
    loss: Floats
    score: Floats


def shuffles(rows: int) -> list[Indices]:
    """Permutations of the rows, the same every time, so that the bars move only when the network does."""
    rng = np.random.default_rng(0)
    return [rng.permutation(rows) for _ in range(REPEATS)]


def permutation_importance(network: Network, data: PreparedData, loss: Loss | str) -> Job[Importance]:
    """Measures how much worse the network does when each feature is shuffled.

    It uses validation rows, or else training rows: the test set must not help to choose features.
    """
    on: Part = "validation" if len(data.rows["validation"]) else "train"
    spans = data.schema.input.spans
    # Shuffling a feature changes only its own share of the first product, which saves a pass over the others.
    rest, entry = split_off_entry(network)
    affordable = rows_within(rest.architecture, MILLISECONDS) // (len(spans) * REPEATS)
    rows = data.rows[on][: int(np.clip(affordable, FEWEST_ROWS, MOST_ROWS))]
    inputs = data.encoder.encode(data.dataset.inputs[rows])
    targets = data.encoder.encode_targets(data.dataset.targets[rows], network.output_count)
    # Weighing each row by one over its class's rows turns accuracy into balanced accuracy.
    row_weights = (
        1 / data.dataset.class_counts(rows)[data.dataset.labels[rows]] if data.rare_classes else None
    )
    yield 0.0
    unshuffled = inputs if entry is None else inputs @ entry
    # The first copy stays as it is, so that a feature the network ignores scores exactly 0.
    orders = np.array([np.arange(len(rows)), *shuffles(len(rows))])
    targets = np.tile(targets, (len(orders), 1))
    worse = np.empty((2, len(spans), REPEATS))
    for index, span in enumerate(spans):
        if entry is None:
            copies = np.tile(inputs, (len(orders), 1, 1))
            copies[..., span] = inputs[:, span][orders]
        else:
            share = inputs[:, span] @ entry[span]
            copies = unshuffled + (share[orders] - share)
        job = layer_job(rest, copies.reshape(len(targets), -1), rest.architecture.output)
        z, outputs = yield from part(job, index, len(spans))
        with np.errstate(all="ignore"):
            losses = as_loss(loss).of_rows(network.layers[-1].activation, z, outputs, targets)
            if data.schema.classes:
                winners = data.schema.output.winners
                wrong = (winners(outputs) != winners(targets)).reshape(len(orders), -1)
                errors = np.average(wrong, 1, row_weights)
            else:
                errors = rmse((outputs - targets).reshape(*orders.shape, -1), data.encoder.target_spread)
            metrics = np.array([losses.reshape(orders.shape).mean(axis=1), errors])
            worse[:, index] = np.nan_to_num(metrics[:, 1:] - metrics[:, :1]).clip(-1e150, 1e150)
    return Importance(data, on, len(rows), worse[0], worse[1])
