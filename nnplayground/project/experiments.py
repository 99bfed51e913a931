"""Experiments made of many runs: seeds, cross-validation, and sweeping one setting."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import USUAL_VALIDATION, Part
from nnplayground.engine import layers
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.editing.architecture_edits import with_layers
from nnplayground.engine.layers import Layer
from nnplayground.errors import PlaygroundError
from nnplayground.i18n import N_, tr
from nnplayground.jobs import Job
from nnplayground.project import edits
from nnplayground.project.checkpoint import Checkpoint
from nnplayground.project.many_runs import Outcome, train_many


@dataclass(frozen=True)
class Spread:
    """Accuracies, or RMSEs for regression, of several runs."""

    scores: tuple[float, ...]
    diverged: int = 0  # runs that gave no score

    @property
    def mean(self) -> float:
        """NaN if every run diverged."""
        return float(np.mean(self.scores)) if self.scores else float("nan")

    @property
    def deviation(self) -> float:
        return float(np.std(self.scores, ddof=1)) if len(self.scores) > 1 else 0.0


def spread_of(outcomes: Sequence[Outcome], on: Part) -> Spread:
    scores = [
        getattr(each.scores[on], each.checkpoint.require_data().schema.metric)
        for each in outcomes
        if not each.diverged
    ]
    return Spread(tuple(scores), len(outcomes) - len(scores))


def with_seeds(now: Checkpoint, count: int) -> list[Checkpoint]:
    """Fresh starts from consecutive seeds, beginning with its own."""
    return [edits.reset(now, now.settings.seed + offset) for offset in range(count)]


def fold_data(now: Checkpoint, fold: int, folds: int) -> PreparedData:
    """That fold stands in for the test set."""
    data = now.require_data()
    validation = data.split.validation if now.settings.patience else 0.0
    return replace(data, split=replace(data.split, validation=validation, fold=(fold, folds)))


def cross_validate(now: Checkpoint, folds: int) -> Job[Spread]:
    """Each fold is scored by a fresh network that was trained, and scaled, on the others."""
    data = now.require_data()
    rows = len(data.rows["train"]) + len(data.rows["validation"])
    if data.schema.kind == "gate":
        raise PlaygroundError(tr("A truth table has no rows to spare, so it cannot be cross-validated."))
    if not 2 <= folds <= rows:
        raise PlaygroundError(
            tr("The number of folds must lie between 2 and {rows:,}, the rows outside the test set.").format(
                rows=rows
            )
        )

    def fold_ended(fold: int, outcome: Outcome) -> None:
        if outcome.diverged:
            raise outcome.diverged
        outcome.checkpoint.require_data().release()

    fresh = edits.reset(now)
    starts = [replace(fresh, data=fold_data(now, fold, folds)) for fold in range(folds)]
    return spread_of((yield from train_many(starts, False, ["test"], fold_ended)), "test")


@dataclass(frozen=True)
class Sweep:
    name: str
    title: str
    values: tuple[Any, ...]
    apply: Callable[[Checkpoint, Any], Checkpoint]
    logarithmic: bool = False


def _with_hidden(now: Checkpoint, change: Callable[[list[Layer]], list[Layer]]) -> Checkpoint:
    """Changes the fully connected hidden layers and leaves any image layers in front of them."""
    first, *hidden, last = now.network.layers
    dense = [layer for layer in hidden if layer.is_dense] or [layers.dense(8)]
    fixed = [layer for layer in hidden if not layer.is_dense]
    architecture: Architecture = with_layers(now.network.architecture, [first, *fixed, *change(dense), last])
    return edits.fresh(architecture, now.settings, now.data)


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
    """Validation rows, set aside for the purpose if need be: the test set never chooses."""
    if not len(data.rows["validation"]):
        share = min(USUAL_VALIDATION, 0.95 - data.split.test)
        data = replace(data, split=replace(data.split, validation=share))
    return data, "validation" if len(data.rows["validation"]) else "train"


def sweep(
    now: Checkpoint,
    name: str,
    seeds: int = 3,
    values: Sequence[Any] | None = None,
    report: Callable[[Any, Spread], object] = lambda value, spread: None,
) -> Job[dict[Any, Spread]]:
    data, on = sweep_rows(now.require_data())
    values = values or SWEEPS[name].values
    starts = []
    for value in values:
        starts += with_seeds(SWEEPS[name].apply(replace(now, data=data), value), seeds)
        yield 0.0
    ended: dict[int, Outcome] = {}
    results = {}

    def run_ended(index: int, outcome: Outcome) -> None:
        ended[index] = outcome
        value, siblings = values[index // seeds], range(index - index % seeds, len(starts))[:seeds]
        if all(each in ended for each in siblings):
            results[value] = spread_of([ended[each] for each in siblings], on)
            report(value, results[value])

    yield from train_many(starts, False, [on], run_ended)
    return {value: results[value] for value in values}
