"""Predictions, scores and traces, for display. Nothing here shares a buffer with training."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from math import exp, nan, prod
from typing import Any

import numpy as np

from nnplayground.base.jobs import Job, finish
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Flags, Indices
from nnplayground.engine.losses import LOSSES, UNSCORED, Loss, Targets, as_loss, is_numbered
from nnplayground.engine.network import Network
from nnplayground.engine.passes import Backward, Forward, micro_batch_rows, micro_batches_at_once
from nnplayground.engine.threads import cores, run_parallel, thread_pool

REPLAYED_VALUES = 150_000  # parameters and signals; a larger pass is not kept for next time
PER_THREAD = 3  # micro-batches between two yields, to be worth starting it


@dataclass(frozen=True, eq=False)
class Trace:
    """Every z and activation, per layer, as (rows, units). Layer 0 holds the inputs."""

    z: list[Array]
    a: list[Array]

    @property
    def outputs(self) -> Array:
        return self.a[-1]


@dataclass(frozen=True, eq=False)
class Backprop:
    trace: Trace
    loss: float  # averaged over the rows, without weight decay
    delta: list[Array]  # ∂loss/∂z per layer; for layer 0, ∂loss/∂input
    gradient: Array  # ∂loss/∂parameters


@dataclass(frozen=True)
class Score:
    loss: float
    accuracy: float  # the share of rows put in the right class
    rmse: float  # over all outputs
    balanced_accuracy: float | None = None  # the mean recall of the classes that have rows
    # By class, the share of its rows that are put in it; None for one without rows. It is not saved.
    recall: tuple[float | None, ...] = field(default=(), compare=False)
    rows_right: float | None = None  # of numbered targets: the share of rows with every scored letter right

    @property
    def perplexity(self) -> float:
        """The number of equally likely letters among which guessing would have this cross-entropy."""
        return exp(min(self.loss, 700))  # more would overflow

    def of(self, metric: str) -> float:
        """The metric of that name, or NaN if it was not measured."""
        value = getattr(self, metric)
        return nan if value is None else float(value)


def _forward(forward: Forward, inputs: Array) -> Forward:
    """Runs the pass; where float32 overflows, as with huge weights, answers in float64 instead."""
    with np.errstate(all="ignore"):
        forward.z[0][...] = inputs
        forward.run()
    network = forward.network
    if network.parameters.dtype == np.float64 or all(np.isfinite(z).all() for z in forward.z):
        return forward
    wide = network.with_parameters(network.parameters.astype(np.float64))
    return _forward(Forward(wide, forward.rows, last=len(forward.z) - 1), inputs)


def trace(network: Network, inputs: Array, last: int | None = None) -> Trace:
    """All signals up to layer `last`, for as many rows as fit in memory at once."""
    plan, parameters = network.architecture, network.parameters
    if parameters.size + len(inputs) * sum(shape.units for shape in plan.shapes) > REPLAYED_VALUES:
        done = _forward(Forward(network, len(inputs), last=last), inputs)
        return Trace(done.z, done.a)
    # Views ask for the same few passes in every frame, and planning one takes longer than running it.
    forward = _planned(threading.get_ident(), plan, parameters.dtype, len(inputs), last)
    forward.network.parameters[...] = parameters
    done = _forward(forward, inputs)
    z = [each.copy() for each in done.z]
    return Trace(z, [own if a is sums else a.copy() for own, sums, a in zip(z, done.z, done.a, strict=True)])


@lru_cache(8)
def _planned(thread: int, plan: Architecture, dtype: np.dtype[Any], rows: int, last: int | None) -> Forward:
    return Forward(Network(plan, np.empty(plan.size, dtype)), rows, last=last)


def _micro_batches_job(
    network: Network,
    inputs: Array,
    layer: int,
    use: Callable[[slice, Array, Array], None],
    shown: bool = True,
) -> Job[None]:
    """Hands `use` each micro-batch's rows, with that layer's z and activations, on any thread."""
    runs = network.parameters.shape[:-1]
    batch = max(1, min(micro_batch_rows(network.architecture) // prod(runs), len(inputs)))
    lanes = min(cores(), micro_batches_at_once(network.architecture))
    planned = cache(lambda lane, rows: Forward(network, rows, last=layer, shown=shown))

    def work(lane: int, starts: range) -> None:
        for start in starts[lane::lanes]:
            rows = inputs[start : start + batch]
            done = _forward(planned(lane, len(rows)), rows)
            use(slice(start, start + batch), done.z[layer], done.a[layer])

    at_once = batch * (lanes * PER_THREAD if lanes > 1 else 1)
    for first in range(0, len(inputs), at_once):
        starts = range(first, min(first + at_once, len(inputs)), batch)
        with thread_pool(min(at_once, len(inputs)) * network.architecture.products):
            run_parallel([partial(work, lane, starts) for lane in range(min(lanes, len(starts)))])
        yield first / len(inputs)


def layer_job(
    network: Network, inputs: Array, layer: int, units: slice = slice(None), shown: bool = True
) -> Job[tuple[Array, Array]]:
    """One layer's z and activations for any number of rows."""
    count = len(range(network.architecture.shapes[layer].units)[units])
    z = np.empty((len(inputs), *network.parameters.shape[:-1], count))
    a = np.empty_like(z)

    def keep(rows: slice, own_z: Array, own_a: Array) -> None:
        z[rows], a[rows] = own_z[..., units], own_a[..., units]

    yield from _micro_batches_job(network, inputs, layer, keep, shown)
    return z, a


def predict_job(network: Network, inputs: Array) -> Job[Array]:
    _, outputs = yield from layer_job(network, inputs, network.architecture.output)
    return outputs


def predict(network: Network, inputs: Array) -> Array:
    return finish(predict_job(network, inputs))


def classes_of(outputs: Array) -> Indices:
    """The largest output wins. A single output means class 1 above 0.5."""
    if outputs.shape[-1] == 1:
        return (outputs[..., 0] > 0.5).astype(np.intp)
    winners: Indices = outputs.argmax(axis=-1)
    return winners


def rmse(errors: Array, units: Array | float = 1.0) -> Array:
    """The root mean square of (…, rows, outputs), with each output's errors multiplied by its unit."""
    per_output = np.sqrt(np.square(errors).mean(axis=-2) / errors.shape[-1]) * units
    return np.asarray(np.hypot.reduce(per_output, axis=-1))  # which cannot overflow on the way


def _letter_score_job(network: Network, inputs: Array, targets: Targets, loss: Loss) -> Job[Score]:
    """The score for numbered targets. Only sums are kept, so a long text needs little memory."""
    sums: dict[int, list[float]] = {}  # by first row, to be added up in order whichever thread found them

    def add_up(rows: slice, z: Array, outputs: Array) -> None:
        own = targets[rows]
        wrong = (outputs.reshape(*own.shape, -1).argmax(axis=-1) != own) & (own != UNSCORED)
        with np.errstate(all="ignore"):
            losses = loss.of_letters(network.layers[-1].activation, z, outputs, own)
            squares = 2 * LOSSES["squared-error"].of_letters("linear", z, outputs, own)
            terms = own != UNSCORED, losses, squares, wrong, wrong.any(axis=1)
            sums[rows.start] = [float(each.sum(dtype=float)) for each in terms]

    yield from _micro_batches_job(network, inputs, network.architecture.output, add_up)
    totals = np.sum([sums[start] for start in sorted(sums)], axis=0)
    scored, losses, squares, wrong, wrong_rows = np.nan_to_num(totals, nan=np.finfo(float).max).tolist()
    scored = max(scored, 1)
    error = (squares / scored / network.output_count) ** 0.5
    return Score(losses / scored, 1 - wrong / scored, error, rows_right=1 - wrong_rows / len(inputs))


def stack_scores_job(
    network: Network, inputs: Array, targets: Targets, loss: Loss, units: Array | float, classes: int = 0
) -> Job[list[Score]]:
    """A score for each run of a stack. `units` is what a difference of 1 in each output is in the data."""
    if is_numbered(targets):
        return [(yield from _letter_score_job(network, inputs, targets, loss))]
    z, outputs = yield from layer_job(network, inputs, network.architecture.output, shown=False)
    actual = classes_of(targets)
    right = classes_of(outputs) == actual
    z, outputs, targets = map(np.asfortranarray, (z, outputs, targets))  # NumPy is slow along short rows
    with np.errstate(all="ignore"):
        losses = loss.of_rows(network.layers[-1].activation, z, outputs, targets)
        errors = (outputs - targets).swapaxes(0, -2)
        metrics = np.array([losses.mean(axis=0), right.mean(axis=0), rmse(errors, units)])
    if not np.isfinite(metrics).all():
        metrics = np.nan_to_num(metrics, nan=np.finfo(float).max)
    by_run = metrics.reshape(3, -1).T.tolist()
    if not classes:
        return [Score(*each) for each in by_run]
    return [
        Score(loss, accuracy, error, mean_recall(recall), recall)
        for (loss, accuracy, error), recall in zip(by_run, _recalls(actual, right, classes), strict=True)
    ]


def _recalls(actual: Indices, right: Flags, classes: int) -> list[tuple[float | None, ...]]:
    """Each run's recall by class, from (rows, runs) or just (rows,)."""
    runs = right.size // len(right)
    cells = 2 * (actual + classes * np.arange(runs)) + right
    counts = np.bincount(cells.ravel(), minlength=2 * classes * runs).reshape(runs, classes, 2).tolist()
    return [
        tuple(found / (found + missed) if found or missed else None for missed, found in run)
        for run in counts
    ]


def mean_recall(recall: Iterable[float | None]) -> float | None:
    """The mean of the recalls that are known, or None if none is."""
    known = [each for each in recall if each is not None]
    return sum(known) / len(known) if known else None


def backpropagate(
    network: Network,
    inputs: Array,
    targets: Targets,
    loss: Loss | str,
    dropout: Mapping[int, Array] | None = None,
) -> Backprop:
    """The same passes that training runs, on a few rows, with everything kept.

    `dropout` holds, by layer, the factor for each activation.
    """
    forward = Forward(network, len(inputs), list(dropout or {}))
    for layer, factors in (dropout or {}).items():
        forward.dropout[layer][...] = factors
    forward = _forward(forward, inputs)
    gradient = np.zeros_like(forward.network.parameters)
    backward = Backward(
        forward, as_loss(loss), gradient, len(inputs), to_input=True, numbered=is_numbered(targets)
    )
    backward.targets[...] = targets
    with np.errstate(all="ignore"):
        backward.run()
        losses = as_loss(loss).of_rows(network.layers[-1].activation, forward.z[-1], forward.a[-1], targets)
    return Backprop(Trace(forward.z, forward.a), float(losses.mean()), backward.delta, gradient)
