"""Mini-batches: shuffling, augmentation and dropout masks.

All randomness is drawn from the seed and the place in the run. There is no generator state to save,
and a run is the same at any pace and across any pause.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Flags, Indices
from nnplayground.engine.settings import Settings
from nnplayground.engine.stacks import by_run

Augment: TypeAlias = Callable[[Array, float, np.random.Generator], Array]

SHUFFLING, JITTER, DROPOUT = 1, 2, 3


class Batches:
    """For a stack, give each run's seed, and rows as `stack_rows` lays them out."""

    def __init__(
        self,
        inputs: Array,
        targets: Array,
        settings: Settings,
        augment: Augment | None,
        seeds: Sequence[int] = (),
    ) -> None:
        self._inputs, self._targets = inputs, targets
        self._settings = settings
        self._seeds = seeds or (settings.seed,)
        self._augment = augment if settings.jitter else None
        self._order = np.arange(len(inputs))[:, None].repeat(len(self._seeds), axis=1)  # (rows, runs)
        self._shuffled_for: int | None = None
        self._last: tuple[tuple[int, int, int], tuple[Array, Array]] | None = None

    def block(self, epoch: int, start: int, stop: int) -> tuple[Array, Array]:
        """Rows `start` to `stop` of that epoch's order."""
        if self._last is None or self._last[0] != (epoch, start, stop):
            self._last = (epoch, start, stop), self._gather(epoch, start, stop)
        return self._last[1]

    def _gather(self, epoch: int, start: int, stop: int) -> tuple[Array, Array]:
        count = len(self._inputs)
        if (
            self._settings.shuffles
            and epoch != self._shuffled_for
            and self._settings.batch_rows(count) < count
        ):
            for run, seed in enumerate(self._seeds):
                self._order[:, run] = np.random.default_rng((seed, SHUFFLING, epoch)).permutation(count)
            self._shuffled_for = epoch
        rows = self._order[start:stop]
        inputs = _take(self._inputs, rows)
        if self._augment:
            for seed, images in zip(self._seeds, by_run(inputs), strict=True):
                rng = np.random.default_rng((seed, JITTER, epoch, start))
                images[...] = self._augment(images, self._settings.jitter, rng)
        # An autoencoder's targets are its inputs, so they are distorted with them.
        return inputs, inputs if self._targets is self._inputs else _take(self._targets, rows)


def _take(table: Array, rows: Indices) -> Array:
    if table.ndim == 2:
        return table.take(rows[:, 0], axis=0)
    _, copies, columns = table.shape
    places: Indices = rows * copies + np.arange(copies) if copies > 1 else rows
    return table.reshape(-1, columns).take(places, axis=0)


def dropping_layers(architecture: Architecture, settings: Settings) -> list[int]:
    """Dropout between maps does more harm than good, so it acts only in front of fully connected layers."""
    hidden = range(1, architecture.output) if settings.dropout else ()
    return [layer for layer in hidden if architecture.layers[layer + 1].is_dense]


def kept_units(
    settings: Settings, step: int, layer: int, shape: tuple[int, ...], micro_batch: int = 0
) -> Flags:
    """Which units survive dropout in that step, as (rows, units)."""
    rng = np.random.default_rng((settings.seed, DROPOUT, step, layer, micro_batch))
    return rng.random(shape, np.float32) >= settings.dropout
