"""A text as letters' numbers, cut into the pieces that a split keeps whole: lines, or passages of prose."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from nnplayground.base.immutable import freeze
from nnplayground.data.specs.alphabet import END, Form
from nnplayground.data.specs.outputs import Indices

Numbers: TypeAlias = NDArray[np.uint16]

PASSAGES = 32  # at least, where the text allows
PASSAGE_LENGTHS = tuple(32 << each for each in range(7))


@dataclass(frozen=True, eq=False)
class Corpus:
    """A text. It begins and ends with a line's end, and so does the part from `test_start` on."""

    alphabet: str
    letters: Numbers
    form: Form
    test_start: int  # where a test file's text begins; without one, the last letter's place

    def __post_init__(self) -> None:
        freeze(self.letters)

    @cached_property
    def bounds(self) -> Indices:
        """Piece i is the letters after `bounds[i]`, up to and including `bounds[i + 1]`."""
        if self.form == "lines":
            return np.flatnonzero(self.letters == 0)
        fitting = (each for each in PASSAGE_LENGTHS if each * PASSAGES <= self.test_start)
        step, last = max(fitting, default=PASSAGE_LENGTHS[0]), len(self.letters) - 1
        return np.array([*range(0, self.test_start, step), *range(self.test_start, last, step), last])

    @cached_property
    def own_pieces(self) -> int:
        """How many pieces come before a test file's."""
        return int(np.searchsorted(self.bounds, self.test_start))

    @cached_property
    def originals(self) -> Indices:
        """For each piece, the first piece with the same letters."""
        packed, first = self.letters.tobytes(), dict[bytes, int]()
        spans = pairwise(((self.bounds + 1) * self.letters.itemsize).tolist())
        return np.array([first.setdefault(packed[a:b], piece) for piece, (a, b) in enumerate(spans)])

    @cached_property
    def own_text(self) -> tuple[str, str, bytes]:
        """A short key that is equal for the same text, whatever its test file."""
        return self.form, self.alphabet, hashlib.sha256(self.letters[: self.test_start].data).digest()

    def text(self, start: int = 0, stop: int | None = None) -> str:
        """The letters after `start`, up to and including `stop`."""
        numbers = self.letters[start + 1 : None if stop is None else stop + 1]
        return code_points(self.alphabet)[numbers].tobytes().decode("utf-32-le")

    def texts(self, pieces: Indices) -> list[str]:
        """Those pieces as text. Lines come without their ends."""
        whole, end = self.text(), self.form == "lines"
        spans = zip(self.bounds[pieces].tolist(), (self.bounds[pieces + 1] - end).tolist(), strict=True)
        return [whole[start:stop] for start, stop in spans]

    def answer_starts(self, mark: str) -> Indices | None:
        """The place of each line's first `mark`, or None unless every line has one."""
        marks = np.flatnonzero(self.letters == self.alphabet.find(mark))
        found = np.append(marks, len(self.letters))[np.searchsorted(marks, self.bounds[:-1])]
        return found if self.form == "lines" and (found < self.bounds[1:]).all() else None


def occur_in(texts: list[str], others: list[str], form: Form) -> list[bool]:
    """For each line, whether it is among the others; for each passage, whether it stands anywhere in them."""
    known = set(others) if form == "lines" else "".join(others)
    return [text in known and (form == "lines" or len(text) >= PASSAGE_LENGTHS[0]) for text in texts]


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def alphabet_of(text: str) -> str:
    return END + "".join(sorted(set(text) - {END}))


def corpus_of(text: str, form: Form, test_text: str = "", alphabet: str = "") -> Corpus:
    """The corpus of texts that each end with a line's end."""
    alphabet = alphabet or alphabet_of(text)
    points = code_points(alphabet)
    numbers = np.zeros(points.max() + 1, np.uint16)
    numbers[points] = range(len(alphabet))
    return Corpus(alphabet, numbers[code_points(END + text + test_text)], form, len(text))
