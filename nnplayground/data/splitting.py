"""Splits into training, validation and test rows: seeded and stratified, or in order of time."""

import math
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Dataset, Indices
from nnplayground.data.text.corpus import Corpus
from nnplayground.data.text.windows import Windows

Part: TypeAlias = Literal["train", "validation", "test"]
PARTS: tuple[Part, ...] = ("train", "validation", "test")
SPLITS = ("random", "ordered")
USUAL_VALIDATION = 0.15
MOST_HELD_OUT = 0.95
OWN_STREAM = 0x53504C54  # any number that nobody would pick as a seed


@dataclass(frozen=True)
class Split:
    test: float = 0.2  # share of the rows; unused where the data brings its own test set
    validation: float = 0.0
    seed: int = 0
    fold: tuple[int, int] | None = None  # (k, of how many): that fold stands in for the test set
    ordered: bool = False  # the latest rows are the test rows, and those before them the validation rows
    # For users' data. A column that they made with default_rng(seed) would otherwise be the sort key.
    own_stream: bool = False

    def __post_init__(self) -> None:
        if not (self.test >= 0 and self.validation >= 0 and self.test + self.validation <= MOST_HELD_OUT):
            raise PlaygroundError(tr("Test and validation rows together can be at most 95% of the data."))
        if self.seed < 0:
            raise PlaygroundError(tr("The seed cannot be negative."))

    @property
    def name(self) -> str:
        return "ordered" if self.ordered else "random"

    def with_validation(self) -> "Split":
        """The split with the usual share of validation rows, or as much of it as the test rows leave."""
        return replace(self, validation=min(USUAL_VALIDATION, MOST_HELD_OUT - self.test))


def split_rows(dataset: Dataset, split: Split) -> dict[Part, Indices]:
    """The rows of each part, in random order, so that its first rows are a fair sample of it."""
    if dataset.windows is not None:
        return _split_text(dataset.windows, split)
    rows = np.arange(len(dataset))
    if dataset.schema.input.is_exhaustive:
        return {"train": rows, "validation": rows[:0], "test": rows[:0]}
    free = len(dataset) - dataset.test_rows
    rest, test = _shuffled(dataset, free, split), rows[free:]
    if split.ordered:
        return _split_in_order(dataset, split, rest, test)
    classes = dataset.labels if dataset.schema.classes else np.zeros_like(rows)
    share_left = 1.0
    if not dataset.test_rows:
        test, rest = _hold_out(rest, classes, split.test)
        share_left -= split.test
    if split.fold:  # the real test rows take no part, so that choosing by this score cannot wear them out
        test, rest = _hold_out_fold(rest, classes, *split.fold)
    validation, train = _hold_out(rest, classes, split.validation / share_left)
    return {"train": train, "validation": validation, "test": test}


def split_pieces(corpus: Corpus, split: Split) -> dict[Part, Indices]:
    """The lines or passages of each part, in the text's order. Equal pieces are in the same part."""
    pieces, own = np.arange(len(corpus.originals)), corpus.own_pieces
    rest = np.flatnonzero(corpus.originals[:own] == pieces[:own])
    if not split.ordered:
        rest = np.random.default_rng(split.seed).permutation(rest)
    count = len(rest)

    def last(share: float) -> tuple[Indices, Indices]:
        start = max(len(rest) - math.ceil(share * count - 1e-9), 1)
        return rest[start:], rest[:start]

    test, rest = last(split.test if own == len(pieces) else 0.0)
    if split.fold:
        test, rest = _hold_out_fold(rest, np.zeros_like(pieces), *split.fold)
    validation, train = last(split.validation)
    parts = zip(PARTS, (train, validation, test), strict=True)
    found = {part: np.flatnonzero(np.isin(corpus.originals[:own], each)) for part, each in parts}
    return found if split.fold or own == len(pieces) else found | {"test": pieces[own:]}


def _split_text(windows: Windows, split: Split) -> dict[Part, Indices]:
    rows: dict[Part, Indices] = {}
    for part, pieces in split_pieces(windows.corpus, split).items():
        chosen = np.zeros(len(windows.letter_counts), bool)
        chosen[pieces] = True
        rows[part] = np.flatnonzero(np.repeat(chosen, np.diff(windows.first_rows)))
        np.random.default_rng(split.seed).shuffle(rows[part])
    return rows


def _split_in_order(dataset: Dataset, split: Split, shuffled: Indices, test: Indices) -> dict[Part, Indices]:
    """Cuts the rows between two times. Without a timeline, the last rows count as the latest."""
    count = len(shuffled)
    known = np.arange(count) if dataset.timeline is None else dataset.timeline.times
    # Shares are of a whole series, so its test part stays where it is when the window changes.
    times = known[len(known) - count :]
    _, moments, sizes = np.unique(times, return_inverse=True, return_counts=True)
    rows_before = np.r_[0, np.cumsum(sizes)]

    def cut(end: int, held: float) -> int:
        """The moment from which about that many rows lie before `end`. Each side keeps at least one."""
        if round(held) < 1 or end < 2:
            return end
        return 1 + int(np.abs(rows_before[end] - rows_before[1:end] - round(held)).argmin())

    end = len(sizes)
    test_start = end if len(test) else cut(end, split.test * len(known))
    validation = split.validation * len(known)
    if split.fold:  # each fold is one stretch, and is learned from those before it
        fold, folds = split.fold
        if test_start <= folds:
            message = tr("In order of time, this data allows no more folds than {count:,}.")
            raise PlaygroundError(message.format(count=test_start - 1))
        whole = rows_before[test_start]
        test_start, end = (test_start * each // (folds + 1) for each in (fold + 1, fold + 2))
        validation *= rows_before[test_start] / whole
    validation_start = cut(test_start, validation)

    def between(start: int, stop: int) -> Indices:
        return shuffled[(start <= moments[shuffled]) & (moments[shuffled] < stop)]

    return {
        "train": between(0, validation_start),
        "validation": between(validation_start, test_start),
        "test": test if len(test) and not split.fold else between(test_start, end),
    }


def _shuffled(dataset: Dataset, count: int, split: Split) -> Indices:
    is_painted = dataset.schema.input.can_be_painted and not dataset.schema.input.standardise
    rng = np.random.default_rng(
        (split.seed, OWN_STREAM) if split.own_stream and not is_painted else split.seed
    )
    if not is_painted:
        return np.argsort(rng.integers(2**63, size=count, dtype=np.uint64))
    # A painted point takes its key from where it lies, so painting more leaves the others in their parts.
    with np.errstate(over="ignore"):
        bits = dataset.inputs[:count].astype(np.float32).view(np.uint32).astype(np.uint64)
    keys: NDArray[np.uint64] = bits @ (rng.integers(2**63, size=bits.shape[1], dtype=np.uint64) * 2 + 1)
    return np.argsort(keys, kind="stable")


def _hold_out(rows: Indices, classes: Indices, share: float) -> tuple[Indices, Indices]:
    """Takes that share of each class out of the rows, but never a class's last row."""
    held = np.zeros(len(rows), bool)
    of_rows = classes[rows]
    by_class = np.split(np.argsort(of_rows, kind="stable"), np.cumsum(np.bincount(of_rows))[:-1])
    for members in by_class:
        held[members[: min(round(share * len(members)), len(members) - 1)]] = True
    return rows[held], rows[~held]


def _hold_out_fold(rows: Indices, classes: Indices, fold: int, folds: int) -> tuple[Indices, Indices]:
    """Takes every k-th row in class order, which spreads even a class of two over the folds."""
    held = np.zeros(len(rows), bool)
    held[np.argsort(classes[rows], kind="stable")[fold::folds]] = True
    return rows[held], rows[~held]
