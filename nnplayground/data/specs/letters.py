"""Letters as a network's input, and the next letter as its output."""

import math
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.specs.inputs import Feature, Floats, Input, InputKind
from nnplayground.data.specs.outputs import Indices, Output, OutputKind, Task
from nnplayground.data.specs.schema import Schema

Form: TypeAlias = Literal["lines", "prose"]

END = "\n"  # letter 0 of every alphabet
PADDING = -0.0  # letter 0 to a network; the sign tells it from a line's end that is part of the text
UNSCORED = -1.0
_SIGNS = {END: "⏎", " ": "␣", "\t": "⇥"}


def shown_letter(letter: str) -> str:
    """The letter, or a visible sign for it."""
    if unicodedata.category(letter).startswith("M"):
        return "◌" + letter
    return _SIGNS.get(letter) or (letter if letter.isprintable() else f"U+{ord(letter):04X}")


def listed(letters: str, most: int = 8) -> str:
    """Some letters, for a message."""
    return " ".join(map(shown_letter, letters[:most])) + " …" * (len(letters) > most)


@dataclass(frozen=True, kw_only=True)
class Letters(Input):
    """A sequence of letters. Each number of a row is a letter's place in the alphabet."""

    alphabet: str  # END comes first
    window: int
    features: tuple[Feature, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if not self.features:
            names = (f"letter {each + 1}" for each in range(self.window))
            object.__setattr__(self, "features", tuple(map(Feature, names)))

    @property
    def letters(self) -> "Letters":
        return self

    @cached_property
    def names(self) -> tuple[str, ...]:
        """A visible name for each letter of the alphabet."""
        return tuple(map(shown_letter, self.alphabet))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        own = {letter: number for number, letter in enumerate(self.alphabet)}
        return {letter.swapcase(): number for letter, number in own.items()} | own

    def unknown(self, text: str) -> str:
        """The text's letters that the alphabet has in neither case, each once."""
        letters = dict.fromkeys(unicodedata.normalize("NFC", text))
        return "".join(letter for letter in letters if letter not in self._numbers)

    def encode(self, text: str) -> list[int]:
        """The letters' numbers. A letter that the alphabet has only in the other case is read as that."""
        if unknown := self.unknown(text):
            message = tr("This network has never seen {letters}. It knows only the letters of its own text.")
            raise PlaygroundError(message.format(letters=listed(unknown)))
        return [self._numbers[letter] for letter in unicodedata.normalize("NFC", text)]

    def decode(self, numbers: Floats | Indices | list[int]) -> str:
        return "".join(self.alphabet[int(number)] for number in numbers)

    def row(self, text: str) -> Floats:
        """The text as a network takes it: its first letters, and then padding."""
        return self._padded(self.encode(text)[: self.window])

    def _padded(self, numbers: list[int]) -> Floats:
        return np.array(numbers + [PADDING] * (self.window - len(numbers)), np.float32)

    def is_padding(self, rows: Floats) -> np.ndarray[tuple[int, ...], np.dtype[np.bool_]]:
        return np.signbit(rows)

    def text_of(self, row: Floats) -> str:
        """The text that a row holds."""
        return self.decode(row[~self.is_padding(row)])

    def takes_rows_of(self, other: Input) -> bool:
        return self == other


@dataclass(frozen=True, kw_only=True)
class TextWindow(Letters):
    """The last letters of a text, from which the next is predicted. A text begins after a line's end."""

    form: Form = "lines"
    # A transformer predicts after each letter, and its rows are padded on the right. Other networks predict
    # after the last alone, and theirs are padded on the left.
    every_position: bool = True
    answer_after: str = ""  # in each line, only what follows this letter is predicted

    kind: ClassVar[InputKind] = "text"

    @property
    def text(self) -> "TextWindow":
        return self

    @property
    def predictions(self) -> int:
        """How many letters are predicted from one row."""
        return self.window if self.every_position else 1

    def row(self, text: str) -> Floats:
        return self.row_after(self.encode(text))

    def row_after(self, numbers: list[int]) -> Floats:
        """The row from which to predict what follows those letters."""
        seen = [0, *numbers[-self.window :]][-self.window :]
        if self.form == "lines":  # a line knows nothing of the one before it
            seen = seen[max((at for at, number in enumerate(seen) if not number), default=0) :]
        row = self._padded(seen)
        return row if self.every_position else np.roll(row, self.window - len(seen))

    def text_of(self, row: Floats) -> str:
        return super().text_of(row).removeprefix(END)

    def position(self, row: Floats) -> int:
        """The position of the row's last letter."""
        return int(np.flatnonzero(~self.is_padding(row)).max(initial=0))

    def next_of(self, row: Floats, outputs: Floats) -> Floats:
        """Of a row's outputs, or of their z, those for the letter after its last: one for each letter."""
        return np.asarray(outputs.reshape(self.predictions, -1)[self.position(row) * self.every_position])


class NextLetter(Output):
    """The letter that follows. Targets are letters' numbers, or UNSCORED; the classes are their names."""

    kind: ClassVar[OutputKind] = "letters"
    metric = "perplexity"

    @property
    def title(self) -> str:
        return "next letter"

    @property
    def task(self) -> Task:
        return "multiclass"

    def winners(self, outputs: Floats) -> Indices:
        return np.asarray(outputs.reshape(len(outputs), len(self.names), -1).argmax(axis=2))

    def confidence(self, outputs: Floats, targets: Floats) -> Floats:
        by_position = outputs.reshape(*targets.shape, -1)
        found = np.take_along_axis(by_position, targets.astype(np.intp)[..., None], axis=2)[..., 0]
        return np.where(targets == UNSCORED, math.nan, found)


def text_schema(spec: TextWindow) -> Schema:
    first = spec.window - spec.predictions + 2
    return Schema(
        spec, NextLetter(tuple(f"letter {each}" for each in range(first, spec.window + 2)), spec.names)
    )
