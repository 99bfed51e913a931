"""Which letter follows which: as counted in the text, and as a network that sees one letter has learned."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats, Indices
from nnplayground.engine.inference import layer_job
from nnplayground.explain.inside.selection import Spot
from nnplayground.state.checkpoint import Checkpoint

MOST_LETTERS = 48  # of a larger alphabet, the commonest are shown


@dataclass(frozen=True, eq=False)
class PairTables:
    """Tables with a row for each letter, and a column for each letter that may follow it."""

    now: Checkpoint
    counts: Indices  # in the training text
    z: Floats
    learned: Floats

    @cached_property
    def counted(self) -> Floats:
        """The counts as shares of their row."""
        return np.asarray(self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1))

    @cached_property
    def shown(self) -> list[int]:
        return sorted(np.argsort(-self.counts.sum(axis=1), kind="stable")[:MOST_LETTERS].tolist())

    @property
    def agreement(self) -> float:
        """The share that the two tables have in common, with each row counting as often as its letter."""
        overlaps = np.minimum(self.counted, self.learned).sum(axis=1)
        return float(overlaps @ self.counts.sum(axis=1) / max(self.counts.sum(), 1))

    def weight_of(self, letter: int, following: int) -> Spot | None:
        """The one weight that decides that pair's chance, if the network is a plain table of weights."""
        network = self.now.network
        spot = Spot(network.architecture.output, following, (1, letter))
        is_table = network.parameter_count == self.counts.size and network.layers[-1].activation == "softmax"
        return spot if is_table and spot.parameter(network) is not None else None


def pair_tables_job(now: Checkpoint, counts: Indices) -> Job[PairTables]:
    rows = np.arange(len(counts), dtype=np.float32)[:, None]
    z, learned = yield from layer_job(now.network, rows, now.network.architecture.output)
    return PairTables(now, counts, z, np.nan_to_num(learned))
