"""Which rows a network gets wrong, and how."""

from dataclasses import dataclass

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import Feature, Schema
from nnplayground.data.splitting import Part
from nnplayground.engine.inference import predict_job
from nnplayground.engine.network import Network
from nnplayground.explain.notation.numbers import show
from nnplayground.project.run import TRAINING_SAMPLE

LETTERS_LISTED = 80


@dataclass(frozen=True, eq=False)
class Review:
    """One part's rows, worst first, in the user's units."""

    data: PreparedData
    part: Part
    rows: Indices  # in the data set
    actual: Floats
    predicted: Floats  # the class's index, or the value
    sureness: Floats  # the output for the class that was predicted; empty for regression
    confusion: Indices  # [actual, predicted]; empty for regression
    target: int = 0  # which of several

    @property
    def recall(self) -> Floats:
        """Per class: the share of its rows that were found. NaN where it has none."""
        return _share(self.confusion.diagonal(), self.confusion.sum(axis=1))

    @property
    def precision(self) -> Floats:
        """Per class: how often that answer was right. NaN where it was never given."""
        return _share(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def residuals(self) -> Floats:
        return self.actual - self.predicted

    def places(self, cell: tuple[int, int] | None = None) -> Indices:
        """The indices, in the arrays here, of that confusion cell's rows or else of all mistakes."""
        if cell is None:
            return np.flatnonzero(self.actual != self.predicted)
        return np.flatnonzero((self.actual == cell[0]) & (self.predicted == cell[1]))


def review(network: Network, data: PreparedData, part: Part, target: int = 0) -> Job[Review]:
    """Checks one part's rows. Of the training rows, it takes the training curve's sample."""
    rows = data.rows[part][: TRAINING_SAMPLE if part == "train" else None]
    inputs = data.sample(TRAINING_SAMPLE) if part == "train" else data.inputs(part)
    outputs = yield from predict_job(network, inputs)
    classes, actual = len(data.schema.classes), data.dataset.targets[rows, target]
    with np.errstate(all="ignore"):
        answers = np.nan_to_num(data.encoder.decode(outputs)).clip(-1e300, 1e300)
    if not classes:
        order = np.argsort(-np.abs(actual - answers[:, target]), kind="stable")
        return Review(
            data, part, rows[order], actual[order], answers[order, target], np.empty(0), rows[:0], target
        )
    each, truth = np.arange(len(rows)), actual.astype(np.intp)
    predicted = data.schema.output.winners(outputs)[:, target]
    # The worst row is the mistake that the network is surest of. Right answers follow, the least sure first.
    sureness, right = answers[each, predicted], predicted == truth
    order = np.lexsort((np.where(right, sureness, -sureness), right))
    confusion = np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)
    sureness = sureness[order]
    return Review(data, part, rows[order], actual[order], predicted[order].astype(float), sureness, confusion)


def row_in_words(schema: Schema, row: Floats, most: int) -> list[str]:
    """The first features with their values, such as "length 4.2" or "colour red"."""
    if sequence := schema.input.sequence:
        return [sequence.text_of(row[:LETTERS_LISTED]) + "…" * (len(sequence.text_of(row)) > LETTERS_LISTED)]
    pairs = zip(schema.features[:most], schema.input.spans, strict=False)
    return [f"{each.name} {value_in_words(each, row[span], 4) or tr('missing')}" for each, span in pairs]


def value_in_words(feature: Feature, values: Floats, digits: int) -> str:
    """A feature's value as text, from its columns of a row. Empty for a missing value."""
    if np.isnan(values).any() or (feature.categories and not values.any()):
        return ""
    return feature.categories[int(values.argmax())] if feature.categories else show(values[0], digits)


def _share(hits: Indices, counts: Indices) -> Floats:
    shares: Floats = np.divide(hits, counts, out=np.full(len(hits), np.nan), where=counts > 0)
    return shares
