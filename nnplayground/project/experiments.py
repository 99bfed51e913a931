"""Experiments made of many runs: seeds, cross-validation, and sweeping one setting."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.base.jobs import Job, part
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import Part
from nnplayground.editing import edits
from nnplayground.editing.architecture_edits import with_layers
from nnplayground.engine import layers
from nnplayground.engine.inference import Score, mean_recall
from nnplayground.engine.layers import Layer
from nnplayground.engine.settings import SETTINGS
from nnplayground.engine.subnetworks import with_layers_of
from nnplayground.project.many_runs import Outcome, train_many
from nnplayground.state.checkpoint import Checkpoint

MAX_RUNS = 1000
MAX_RUNS_PARAMETERS = 40_000_000  # of all runs together, since each one's result is kept
VALUES_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Spread:
    """The accuracies, or RMSEs for regression, of several runs."""

    scores: tuple[float, ...]
    diverged: int = 0  # runs that gave no score

    @property
    def mean(self) -> float:
        """The mean score; NaN if every run diverged."""
        return float(np.mean(self.scores)) if self.scores else float("nan")

    @property
    def deviation(self) -> float:
        return float(np.std(self.scores, ddof=1)) if len(self.scores) > 1 else 0.0


@dataclass(frozen=True)
class CrossValidation(Spread):
    """The folds' accuracies or RMSEs, and for classes also their balanced accuracies and recalls."""

    balanced: Spread = Spread(())
    recall: tuple[float | None, ...] = ()  # by class, the mean over the folds that have rows of it

    @property
    def balanced_accuracy(self) -> float | None:
        """The mean of `recall`. Unlike `balanced.mean`, it is not flattered by folds that lack a class."""
        return mean_recall(self.recall)


def with_seeds(now: Checkpoint, count: int) -> list[Checkpoint]:
    """Fresh starts from consecutive seeds, beginning with its own."""
    most = max(1, min(MAX_RUNS, MAX_RUNS_PARAMETERS // now.network.architecture.size))
    if not 1 <= count <= most:
        text = tr("The number of runs must lie between 1 and {most:,} for this network, not {count}.")
        raise PlaygroundError(text.format(most=most, count=count))
    return [edits.reset(now, now.settings.seed + offset) for offset in range(count)]


def _score_each(
    start: Callable[[int], Checkpoint],
    count: int,
    values_each: int,
    on: Part,
    report: Callable[[int, Outcome], object],
) -> Job[None]:
    """Trains `count` runs, and holds only as many at a time as `VALUES_AT_ONCE` allows."""
    lots = -(-count // max(1, VALUES_AT_ONCE // values_each))
    for lot in range(lots):
        numbers, starts = range(count * lot // lots, count * (lot + 1) // lots), []
        for number in numbers:
            starts.append(start(number))
            yield lot / lots

        def ended(index: int, outcome: Outcome, first: int = numbers[0]) -> None:
            report(first + index, outcome)

        yield from part(train_many(starts, False, [on], ended), lot, lots)


def fold_data(now: Checkpoint, fold: int, folds: int) -> PreparedData:
    """The data with that fold in place of the test set."""
    data = now.require_data()
    validation = data.split.validation if now.settings.patience else 0.0
    return replace(data, split=replace(data.split, validation=validation, fold=(fold, folds)))


def cross_validate(now: Checkpoint, folds: int) -> Job[CrossValidation]:
    """Scores each fold with a fresh network that was trained, and scaled, on the others."""
    data = now.require_data()
    rows = len(data.rows["train"]) + len(data.rows["validation"])
    if data.schema.input.is_exhaustive:
        raise PlaygroundError(tr("A truth table has no rows to spare, so it cannot be cross-validated."))
    if not 2 <= folds <= rows:
        raise PlaygroundError(
            tr("The number of folds must lie between 2 and {rows:,}, the rows outside the test set.").format(
                rows=rows
            )
        )
    fresh, scores = edits.reset(now), dict[int, Score]()

    def start(fold: int) -> Checkpoint:
        return replace(fresh, data=fold_data(now, fold, folds))

    def ended(fold: int, outcome: Outcome) -> None:
        if outcome.diverged:
            raise outcome.diverged
        scores[fold] = outcome.scores["test"]

    values = rows * now.network.input_count + now.network.architecture.size  # each fold is scaled anew
    yield from _score_each(start, folds, values, "test", ended)
    each = [scores[fold] for fold in range(folds)]
    return CrossValidation(
        tuple(score.of(data.schema.metric) for score in each),
        balanced=Spread(
            tuple(score.balanced_accuracy for score in each if score.balanced_accuracy is not None)
        ),
        recall=tuple(map(mean_recall, zip(*(score.recall for score in each), strict=True))),
    )


@dataclass(frozen=True)
class Sweep:
    name: str
    title: str
    values: tuple[Any, ...]
    apply: Callable[[Checkpoint, Any], Checkpoint]
    logarithmic: bool = False

    def applies_to(self, now: Checkpoint) -> bool:
        """Whether it means anything for that network. A transformer has no place for a dense layer."""
        return self.name in SETTINGS or now.network.layers[-1].kind == "dense"

    def for_network(self, now: Checkpoint) -> "Sweep":
        """The sweep without the values that this network refuses, such as a width of 1."""
        possible = []
        for value in self.values:
            with suppress(PlaygroundError):
                self.apply(now, value)
                possible.append(value)
        return replace(self, values=tuple(possible) or self.values)


def _with_hidden(now: Checkpoint, change: Callable[[list[Layer]], list[Layer]]) -> Checkpoint:
    """A fresh run with the fully connected hidden layers changed. All other layers keep their places."""
    first, *hidden, last = now.network.layers
    changed = iter(change([layer for layer in hidden if layer.kind == "dense"] or [layers.dense(8)]))
    in_place = [next(changed, None) if layer.kind == "dense" else layer for layer in hidden]
    architecture = with_layers(now.network.architecture, [first, *filter(None, in_place), *changed, last])
    start = edits.fresh(architecture, now.settings, now.data)
    # A later reset keeps the frozen layers in front, which may be borrowed.
    kept = next((index for index, layer in enumerate(now.network.layers) if layer.kind == "dense"), 0)
    frozen = [index for index, layer in enumerate(now.network.layers[:kept]) if layer.frozen]
    return edits.reset(replace(start, network=with_layers_of(start.network, now.network, frozen)))


def _with_depth(now: Checkpoint, depth: int) -> Checkpoint:
    return _with_hidden(now, lambda dense: [*dense, *[replace(dense[-1], id=-1)] * depth][:depth])


SWEEPS = {
    sweep.name: sweep
    for sweep in (
        Sweep(
            "learning_rate",
            N_("learning rate"),
            (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0),
            lambda now, value: edits.with_settings(now, learning_rate=value),
            logarithmic=True,
        ),
        Sweep(
            "width",
            N_("width"),
            (1, 2, 4, 8, 16, 32),
            lambda now, value: _with_hidden(now, lambda dense: [layer.resized(value) for layer in dense]),
            logarithmic=True,
        ),
        Sweep("depth", N_("depth"), (0, 1, 2, 3, 4, 6), _with_depth),
        Sweep(
            "activation",
            N_("activation"),
            ("linear", "logistic", "tanh", "relu", "gelu", "sine"),
            lambda now, value: _with_hidden(now, lambda dense: [replace(d, activation=value) for d in dense]),
        ),
        Sweep(
            "weight_decay",
            N_("weight decay"),
            (0.00001, 0.0001, 0.001, 0.01, 0.1),
            lambda now, value: edits.with_settings(now, weight_decay=value),
            logarithmic=True,
        ),
    )
}


def sweep_rows(data: PreparedData) -> tuple[PreparedData, Part]:
    """The data and the part on which a sweep is scored.

    That is the validation rows, set aside for the purpose if need be: the test set never chooses.
    """
    if not len(data.rows["validation"]):
        data = replace(data, split=data.split.with_validation())
    return data, "validation" if len(data.rows["validation"]) else "train"


def sweep(
    now: Checkpoint,
    name: str,
    seeds: int = 3,
    values: Sequence[Any] | None = None,
    report: Callable[[Any, Spread], object] = lambda value, spread: None,
) -> Job[dict[Any, Spread]]:
    """Trains from several seeds for each value of a setting, and returns each value's scores.

    `report` hears of the values in their order, even where a later one's runs end first.
    """
    data, on = sweep_rows(now.require_data())
    metric = now.require_data().lead_metric
    values = values or SWEEPS[name].for_network(now).values
    scores: dict[Any, dict[int, float | None]] = {value: {} for value in values}
    results: dict[Any, Spread] = {}

    def start(number: int) -> Checkpoint:
        changed = SWEEPS[name].apply(replace(now, data=data), values[number // seeds])
        return edits.reset(changed, now.settings.seed + number % seeds)

    def ended(number: int, outcome: Outcome) -> None:
        scores[values[number // seeds]][number] = None if outcome.diverged else outcome.scores[on].of(metric)
        for value in values[len(results) :]:
            if len(scores[value]) < seeds:
                break
            sound = tuple(score for _, score in sorted(scores[value].items()) if score is not None)
            results[value] = Spread(sound, seeds - len(sound))
            report(value, results[value])

    yield from _score_each(start, len(values) * seeds, now.network.architecture.size, on, ended)
    return results
