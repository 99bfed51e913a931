"""Mini-batches: shuffling, augmentation and dropout masks.

All randomness is drawn from the seed and the place in the run. There is no generator state to save,
and a run is the same at any pace and across any pause.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Flags, Indices
from nnplayground.engine.losses import Targets, is_numbered
from nnplayground.engine.settings import Settings
from nnplayground.engine.stacks import by_run

Augment: TypeAlias = Callable[[Array, float, np.random.Generator], Array]

SHUFFLING, JITTER, DROPOUT = 1, 2, 3
WORDS_PER_STEP = 0x9E3779B97F4A7C15  # more than any batch needs. A power of two would correlate the steps


class BatchRows(NamedTuple):
    """Some training rows, not yet copied out of their tables."""

    inputs: Array
    targets: Targets
    order: Indices  # which rows of both: (rows,), or in a stack (rows, runs)

    def gathered(self) -> tuple[Array, Targets]:
        return self.inputs[self.order], self.targets[self.order]  # `take` would first copy a strided table


class Batches:
    """The source of mini-batches. For a stack, give each run's seed, and rows as from `stack_rows`."""

    def __init__(
        self,
        inputs: Array,
        targets: Targets,
        settings: Settings,
        augment: Augment | None,
        seeds: Sequence[int] = (),
        rows: Indices | None = None,
        dtype: DTypeLike = np.float32,
    ) -> None:
        self._inputs, self._targets = (
            table.reshape(-1, table.shape[-1]) if table.ndim > 2 else table for table in (inputs, targets)
        )
        self._dtypes = dtype, np.dtype(np.intp) if is_numbered(targets) else dtype
        # Other tables are converted a block at a time: windows on a text would be many times its size.
        self._are_ready = all(
            isinstance(table, np.ndarray) and table.flags.c_contiguous and table.dtype == wanted
            for table, wanted in zip((self._inputs, self._targets), self._dtypes, strict=True)
        )
        self._reconstructs = targets is inputs
        self._settings = settings
        self._seeds = seeds or (settings.seed,)
        self._augment = augment if settings.jitter else None
        places = np.arange(len(self._inputs)).reshape(len(inputs), -1)
        places = places if rows is None else places[rows]
        self._places = np.broadcast_to(places, (len(places), len(self._seeds))).T  # of each run's rows
        self._order = self._places.T.copy()
        self._shuffled_for: int | None = None
        self._last: tuple[tuple[int, int, int], BatchRows] | None = None

    def block(self, epoch: int, start: int, stop: int) -> BatchRows:
        """Rows `start` to `stop` of that epoch's order."""
        if self._last is None or self._last[0] != (epoch, start, stop):
            self._shuffle(epoch)
            order = self._order[start:stop] if len(self._seeds) > 1 else self._order[start:stop, 0]
            rows = BatchRows(self._inputs, self._targets, order)
            self._last = (epoch, start, stop), self._prepared(rows, epoch, start)
        return self._last[1]

    def _shuffle(self, epoch: int) -> None:
        count, settings = len(self._order), self._settings
        if settings.shuffles and epoch != self._shuffled_for and settings.batch_rows(count) < count:
            for run, seed in enumerate(self._seeds):
                rng = np.random.default_rng((seed, SHUFFLING, epoch))
                self._order[:, run] = rng.permutation(self._places[run])
            self._shuffled_for = epoch

    def _prepared(self, rows: BatchRows, epoch: int, start: int) -> BatchRows:
        if self._are_ready and not self._augment:
            return rows
        inputs, targets = map(np.ascontiguousarray, rows.gathered(), self._dtypes)
        if self._augment:
            for seed, images in zip(self._seeds, by_run(inputs), strict=True):
                rng = np.random.default_rng((seed, JITTER, epoch, start))
                images[...] = self._augment(images, self._settings.jitter, rng)
        if self._reconstructs:  # an autoencoder's targets are its inputs, so they are distorted with them
            targets = inputs
        count = rows.order.size
        return BatchRows(
            inputs.reshape(count, -1), targets.reshape(count, -1), np.arange(count).reshape(rows.order.shape)
        )


def dropout_layers(architecture: Architecture, settings: Settings) -> list[int]:
    """The layers that dropout acts on: those before one that reads all their units, so none between maps."""
    hidden = range(1, architecture.output) if settings.dropout else ()
    return [layer for layer in hidden if architecture.incoming[layer + 1][0].takes_dropout]


class Dropout:
    """Which units of one layer survive. Every row of every step has its own place in one random stream."""

    def __init__(self, settings: Settings, layer: int, units: int) -> None:
        self._bits = np.random.PCG64DXSM((settings.seed, DROPOUT, layer))
        self._place = 0
        self._units, self._words = units, math.ceil(units / 4)  # a word holds four draws of 16 bits
        self._threshold = np.array(round(settings.dropout * 2**16), np.uint16)

    def kept(self, step: int, rows: int = 1, first_row: int = 0) -> Flags:
        """Which units survive in those rows of that step, as (rows, units)."""
        start = step * WORDS_PER_STEP + first_row * self._words
        self._bits.advance(start - self._place)  # far quicker than seeding anew
        self._place = start + rows * self._words
        draws = self._bits.random_raw((rows, self._words)).view(np.uint16)
        return np.greater_equal(draws[:, : self._units], self._threshold)
