"""Permutation importance: how much worse a network does when one feature's values are shuffled."""

from dataclasses import dataclass, replace

import numpy as np

from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import Part
from nnplayground.engine import layers
from nnplayground.engine.cost import rows_within
from nnplayground.engine.inference import layer_job, rmse
from nnplayground.engine.losses import LOSSES
from nnplayground.engine.network import Network
from nnplayground.jobs import Job, part

REPEATS = 5
FEWEST_ROWS, MOST_ROWS = 50, 1000
MILLISECONDS = 1000  # for all features and repeats together


@dataclass(frozen=True, eq=False)
class Importance:
    data: PreparedData
    part: Part
    rows: int
    # (features, repeats): the rise in the loss, and the fall in accuracy or the rise in RMSE (user's units)
    loss: Floats
    score: Floats


def shuffles(rows: int) -> list[Indices]:
    """The same for every feature and every moment, so that the bars move only when the network does."""
    rng = np.random.default_rng(0)
    return [rng.permutation(rows) for _ in range(REPEATS)]


def permutation_importance(network: Network, data: PreparedData, loss: str) -> Job[Importance]:
    """On validation rows, or else on training rows: the test set must not help to choose features."""
    on: Part = "validation" if len(data.rows["validation"]) else "train"
    spans = data.schema.input.spans
    rest, entry = _split_off_entry(network)
    affordable = rows_within(rest.architecture, MILLISECONDS) // (len(spans) * REPEATS)
    rows = data.rows[on][: int(np.clip(affordable, FEWEST_ROWS, MOST_ROWS))]
    inputs = data.encoder.encode(data.dataset.inputs[rows])
    targets = data.encoder.encode_targets(data.dataset.targets[rows], network.output_count)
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
            losses = LOSSES[loss].value(network.layers[-1].activation, z, outputs, targets)
            if data.schema.classes:
                winners = data.schema.output.winners
                errors = (winners(outputs) != winners(targets)).reshape(len(orders), -1).mean(axis=1)
            else:
                errors = rmse((outputs - targets).reshape(*orders.shape, -1), data.encoder.target_spread)
            metrics = np.array([losses.reshape(orders.shape).mean(axis=1), errors])
            worse[:, index] = np.nan_to_num(metrics[:, 1:] - metrics[:, :1]).clip(-1e150, 1e150)
    return Importance(data, on, len(rows), worse[0], worse[1])


def _split_off_entry(network: Network) -> tuple[Network, Floats | None]:
    """A network that takes `inputs @ entry` and answers the same, where that is much narrower.

    Shuffling a feature then changes only its own share of that product. Otherwise each of thousands of
    features would cost a pass over all the others.
    """
    old = network.architecture
    entering = [connection for connection in old.connections if connection.source == 0]
    entry = np.vstack([network.weights(connection) for connection in entering]).T
    width = entry.shape[1]
    if 2 * width > network.input_count or old.layers[0].off:
        return network, None
    first = replace(layers.inputs(width), id=old.layers[0].id)
    new = replace(old, layers=(first, *old.layers[1:]))
    rest = Network(new, np.zeros(new.size, network.parameters.dtype))
    rest.parameters[new.weight_count :] = network.parameters[old.weight_count :]
    used = 0
    for before, after in zip(old.connections, new.connections, strict=True):
        weights = rest.weights(after)
        weights[...] = network.weights(before) if before.source else np.eye(len(weights), width, used)
        used += 0 if before.source else len(weights)
    return rest, entry
