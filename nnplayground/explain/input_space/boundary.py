"""What a network answers all over a plane: its values, the boundary between classes, and its mistakes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.splitting import PARTS
from nnplayground.engine.cost import rows_within
from nnplayground.engine.inference import Trace, trace
from nnplayground.engine.network import Network
from nnplayground.explain.input_space.plane import Plane, encode
from nnplayground.state.checkpoint import Checkpoint

MOST_POINTS = 1000  # shown; a larger set is represented by a fair sample
MOST_POINT_CELLS = 500_000
MOST_CONTRIBUTIONS = 32
ROUNDED_SIDE = 200
NOISE = 1e-5  # scores that differ by less than this all over the plane differ only by rounding


def class_names(now: Checkpoint) -> tuple[str, ...]:
    """The classes' names, or none if the outputs are values. Without data, the last activation decides."""
    if now.data is not None:
        return now.data.shown_schema.classes
    activation = now.network.layers[-1].activation
    if activation == "softmax":
        return now.output_names
    return ("0", "1") if now.network.output_count == 1 and activation in ("logistic", "step") else ()


@dataclass(frozen=True, eq=False)
class Points:
    """The stored rows that are shown."""

    rows: Indices
    parts: Indices  # places in PARTS
    inputs: Floats  # in the user's units
    answers: Floats
    encoded: Floats

    def __len__(self) -> int:
        return len(self.rows)


def shown_points(now: Checkpoint, output: int = 0) -> Points:
    """A fair sample of each part's rows. Of several targets, it holds the answers for `output`."""
    data = now.data
    if data is None:
        nothing = np.empty((0, now.network.input_count))
        return Points(np.empty(0, np.intp), np.empty(0, np.intp), nothing, np.empty(0), nothing)
    most = min(MOST_POINTS, MOST_POINT_CELLS // now.network.input_count)
    share = min(1, most / max(len(data.dataset), 1))
    taken = [data.rows[part][: round(share * len(data.rows[part]))] for part in PARTS]
    rows, parts = np.concatenate(taken), np.repeat(np.arange(len(PARTS)), [len(each) for each in taken])
    inputs = data.dataset.inputs[rows]
    return Points(
        rows,
        parts,
        inputs,
        data.dataset.targets[rows, 0 if data.schema.classes else output],
        encode(now, inputs),
    )


@dataclass(frozen=True, eq=False)
class Lattice:
    """A grid of `side` nodes along each axis of a plane, edge to edge. x runs fastest, and y upwards."""

    now: Checkpoint  # for its encoding
    plane: Plane
    side: int

    def __len__(self) -> int:
        return int(self.side ** len(self.plane.columns))

    def encoded(self, start: int, stop: int) -> Floats:
        return (
            self._whole if stop - start >= len(self) else self._encode(np.arange(start, min(stop, len(self))))
        )

    @cached_property
    def _whole(self) -> Floats:
        return self._encode(np.arange(len(self)))

    def _encode(self, nodes: Indices) -> Floats:
        steps = nodes[:, None] // self.side ** np.arange(len(self.plane.columns)) % self.side
        return encode(self.now, self.plane.rows_at(steps / (self.side - 1)))


@dataclass(frozen=True, eq=False)
class Field:
    """A network's answers at a lattice's nodes, as arrays of (y, x, …), or (x, …) for one input."""

    values: Floats  # one chance per class, or the outputs in the user's units
    scores: Floats | None = None  # per class; the largest wins
    boundary: Floats | None = None  # (segments, 2 ends, x and y), in shares of the plane
    wrong: Indices | None = None  # places in `Points`
    contributions: dict[int, Floats] | None = None  # last hidden layer's unit → its w·a


def field_job(now: Checkpoint, lattice: Lattice, points: Points, output: int = 0) -> Job[Field]:
    """Evaluates the network on the lattice and at the points.

    `output` is the neuron whose z is taken apart into contributions.
    """
    network, classes, flat = now.network, class_names(now), len(lattice.plane.columns) == 1
    micro_batch = max(8, rows_within(network.architecture, 2))
    outputs, scores, terms = [], [], []
    for start in range(0, len(lattice), micro_batch):
        signals = trace(network, lattice.encoded(start, start + micro_batch))
        outputs.append(signals.outputs)
        if classes:
            scores.append(_scores(network, signals))
        if flat and len(network.layers) > 2:
            terms.append(signals.a[-2] * network.weights(network.architecture.incoming[-1][0])[output])
        yield start / (len(lattice) + len(points))
    shape = (*[lattice.side] * len(lattice.plane.columns), -1)
    values = _clip_to_finite(np.concatenate(outputs))
    if now.is_described:
        values = now.encoder.decode(values if classes else values.astype(np.float64))
    elif classes and values.shape[1] == 1:
        values = np.hstack([1 - values, values])
    field = Field(values.reshape(shape), contributions=_strongest(np.concatenate(terms)) if terms else None)
    if not classes:
        return field
    guesses = [np.empty(0, np.intp)]
    for start in range(0, len(points), micro_batch):
        signals = trace(network, points.encoded[start : start + micro_batch])
        guesses.append(now.schema.output.winners(signals.outputs).ravel())
        yield (len(lattice) + start) / (len(lattice) + len(points))
    deciding = _clip_to_finite(np.concatenate(scores)).reshape(shape)
    return replace(
        field,
        scores=deciding,
        boundary=None if flat else boundary_of(deciding),
        wrong=np.flatnonzero(np.concatenate(guesses) != points.answers),
    )


def winners(scores: Floats) -> Indices:
    if scores.shape[-1] == 2:  # many times quicker
        return (scores[..., 1] > scores[..., 0]).astype(np.intp)
    best: Indices = scores.argmax(axis=-1)
    return best


def boundary_of(scores: Floats) -> Floats:
    """The line segments of the boundary between classes, by marching squares for any number of classes.

    Two neighbours' classes meet where their scores tie.
    """
    side, best = len(scores), winners(scores)
    if np.ptp(scores[0, 0]) < NOISE and np.ptp(scores, axis=-1).max() < NOISE:  # the corner is a quick no
        return np.empty((0, 2, 2))
    corner = best[:-1, :-1]
    cell_y, cell_x = np.nonzero(
        (corner != best[1:, :-1]) | (corner != best[:-1, 1:]) | (corner != best[1:, 1:])
    )
    # Each cell's four edges, going round it.
    x: Indices = np.add.outer(cell_x, [0, 1, 1, 0, 0])
    y: Indices = np.add.outer(cell_y, [0, 0, 1, 1, 0])
    classes = best[y, x]
    crossed = classes[:, :-1] != classes[:, 1:]
    cell, edge = np.nonzero(crossed)
    x0, y0, x1, y1 = x[cell, edge], y[cell, edge], x[cell, edge + 1], y[cell, edge + 1]
    here, there = classes[cell, edge], classes[cell, edge + 1]
    lead, lag = scores[y0, x0, here] - scores[y0, x0, there], scores[y1, x1, there] - scores[y1, x1, here]
    along = lead / (lead + lag)
    crossings = np.column_stack([x0 + along * (x1 - x0), y0 + along * (y1 - y0)]) / (side - 1)
    counts = crossed.sum(axis=1)
    simple = counts[cell] == 2
    # Where three or four lines enter a cell, they meet in its middle.
    middles = np.column_stack([np.bincount(cell, axis, len(counts)) / counts for axis in crossings.T])
    forks = np.stack([crossings[~simple], middles[cell[~simple]]], axis=1)
    return np.concatenate([crossings[simple].reshape(-1, 2, 2), forks])


def upsampled_classes(scores: Floats) -> Indices:
    """The winning class on a finer grid, with scores interpolated as for the boundary, so that both agree."""
    side = len(scores)
    fine = np.linspace(0, side - 1, ROUNDED_SIDE, dtype=np.float32)
    stretch = np.maximum(0, 1 - np.abs(fine[:, None] - np.arange(side, dtype=np.float32)))
    first, *others = np.flatnonzero(np.bincount(winners(scores).ravel()))
    best, lead = np.full((ROUNDED_SIDE,) * 2, first), np.zeros((ROUNDED_SIDE,) * 2, np.float32)
    for index in others:
        margin = stretch @ (scores[..., index] - scores[..., first]) @ stretch.T
        np.putmask(best, margin > lead, index)
        lead = np.maximum(lead, margin)
    return best


def _scores(network: Network, signals: Trace) -> Floats:
    """Each class's score, for tracing the boundary.

    It is z where that picks the same class as the output, because z is smooth where the output jumps.
    """
    last, single = network.layers[-1], network.output_count == 1
    by_z = not last.off and last.activation in ("logistic", "step" if single else "softmax")
    scores = signals.z[-1] if by_z else signals.outputs
    return np.hstack([np.full_like(scores, 0 if by_z else 0.5), scores]) if single else scores


def _clip_to_finite(values: Floats) -> Floats:
    """The values clipped so that they are finite, even after subtracting one from another."""
    return values.clip(-1e30, 1e30) if np.isfinite(values).all() else np.nan_to_num(values).clip(-1e30, 1e30)


def _strongest(terms: Floats) -> dict[int, Floats]:
    terms = _clip_to_finite(terms)
    units = np.argsort(-np.ptp(terms, axis=0), kind="stable")[:MOST_CONTRIBUTIONS]
    return {int(unit): terms[:, unit] for unit in units}
