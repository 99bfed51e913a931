"""A text's rows. They are cut out when asked for, so memory does not grow with the window."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from nnplayground.data.specs.inputs import Floats
from nnplayground.data.specs.letters import PADDING, UNSCORED, TextWindow
from nnplayground.data.specs.outputs import Indices
from nnplayground.data.text.corpus import Corpus


@dataclass(frozen=True, eq=False)
class Windows:
    """Windows on a corpus, such that each letter is predicted once. None reaches beyond its piece."""

    corpus: Corpus
    spec: TextWindow

    @cached_property
    def _asked(self) -> Indices:
        """For each piece, the place after which its letters are predicted."""
        found = self.corpus.answer_starts(self.spec.answer_after) if self.spec.answer_after else None
        return self.corpus.bounds[:-1] if found is None else found

    @cached_property
    def letter_counts(self) -> Indices:
        """How many letters of each piece are predicted."""
        return self.corpus.bounds[1:] - self._asked

    @cached_property
    def first_rows(self) -> Indices:
        """The first row of each piece, and then the number of rows."""
        return np.append(0, np.cumsum(-(-self.letter_counts // self.spec.predictions)))

    def __len__(self) -> int:
        return int(self.first_rows[-1])

    def pieces_of(self, rows: Indices) -> Indices:
        return np.searchsorted(self.first_rows, rows, "right") - 1

    def inputs(self, rows: Indices) -> Floats:
        places, piece, _, last = self._places(rows)
        return self._letters(places, (self.corpus.bounds[piece] <= places) & (places < last), PADDING)

    def targets(self, rows: Indices) -> Floats:
        places, _, before, last = self._places(rows)
        places = places[..., -self.spec.predictions :] + 1
        return self._letters(places, (before < places) & (places <= last), UNSCORED)

    def _places(self, rows: Indices) -> tuple[Indices, Indices, Indices, Indices]:
        """Each row's places in the text, its piece, and the places after and up to which it predicts."""
        rows, bounds, spec = rows[..., None], self.corpus.bounds, self.spec
        piece = self.pieces_of(rows)
        before = self._asked[piece] + (rows - self.first_rows[piece]) * spec.predictions
        last = np.minimum(before + spec.predictions, bounds[piece + 1])
        start = np.maximum(last - spec.window, bounds[piece]) if spec.every_position else last - spec.window
        return start + np.arange(spec.window), piece, before, last

    def _letters(self, places: Indices, real: Any, otherwise: float) -> Floats:
        return np.where(real, self.corpus.letters.take(places, mode="clip"), np.float32(otherwise))


@dataclass(frozen=True, eq=False)
class LazyRows:
    """The inputs or the targets of some windows. It is indexed like an array, and gives arrays."""

    windows: Windows
    are_targets: bool
    rows: Indices | None = None  # all, in their order

    dtype = np.dtype(np.float32)
    ndim = 2

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.windows.spec.predictions if self.are_targets else self.windows.spec.window

    def __len__(self) -> int:
        return len(self.windows if self.rows is None else self.rows)

    def __getitem__(self, key: Any) -> Floats:
        if isinstance(key, tuple):
            return self[key[0]][..., key[1]]
        if self.rows is not None:
            rows = np.asarray(self.rows[key])
        elif isinstance(key, int | np.integer):
            rows = np.asarray(range(len(self))[key])
        else:
            rows = np.arange(*key.indices(len(self))) if isinstance(key, slice) else np.asarray(key)
            rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp, copy=False)
        return self.windows.targets(rows) if self.are_targets else self.windows.inputs(rows)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Floats:
        return np.asarray(self[:], dtype)

    def only(self, rows: Indices) -> "LazyRows":
        return replace(self, rows=rows if self.rows is None else self.rows[rows])
