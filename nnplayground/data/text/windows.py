"""A text's rows. They are cut out when asked for, so memory does not grow with the window."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from nnplayground.data.specs.alphabet import PADDING, UNSCORED
from nnplayground.data.specs.inputs import Floats, TextWindow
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
        is_text = (self.corpus.bounds[piece] <= places) & (places < last)
        return np.where(is_text, self.corpus.letters.take(places, mode="clip"), np.float32(PADDING))

    def targets(self, rows: Indices) -> NDArray[np.int16]:
        places, _, before, last = self._places(rows)
        places = places[..., -self.spec.predictions :] + 1
        letters = self.corpus.letters.take(places, mode="clip").view(np.int16)
        return np.where((before < places) & (places <= last), letters, UNSCORED)

    def _places(self, rows: Indices) -> tuple[Indices, Indices, Indices, Indices]:
        """Each row's places in the text, its piece, and the places after and up to which it predicts."""
        rows, bounds, spec = rows[..., None], self.corpus.bounds, self.spec
        piece = self.pieces_of(rows)
        before = self._asked[piece] + (rows - self.first_rows[piece]) * spec.predictions
        last = np.minimum(before + spec.predictions, bounds[piece + 1])
        start = np.maximum(last - spec.window, bounds[piece]) if spec.every_position else last - spec.window
        return start + np.arange(spec.window), piece, before, last


@dataclass(frozen=True, eq=False)
class LazyRows:
    """The inputs or the targets of some windows. It is indexed like an array, and gives arrays."""

    windows: Windows
    are_targets: bool
    rows: Indices | None = None  # all, in their order

    ndim = 2

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(np.int16 if self.are_targets else np.float32)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.windows.spec.predictions if self.are_targets else self.windows.spec.window

    def __len__(self) -> int:
        return len(self.windows if self.rows is None else self.rows)

    def __getitem__(self, key: Any) -> NDArray[Any]:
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

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype)

    def only(self, rows: Indices) -> "LazyRows":
        """Those of its rows, which are still not cut out."""
        return replace(self, rows=rows if self.rows is None else self.rows[rows])
