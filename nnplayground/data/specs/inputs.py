"""What goes into a network: numbers, a window on a series, a picture, or letters."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.specs.alphabet import BLANK, END, PADDING, Form, listed, shown_letter

Floats: TypeAlias = NDArray[np.floating]
# The names in saved files, and the keys of the tables of starting networks and of editors.
InputKind: TypeAlias = Literal[
    "numbers", "table", "points", "gate", "series", "picture", "drawing", "text", "sequence"
]


@dataclass(frozen=True)
class NumberFormat:
    """How a column's numbers were written in the training file. New files are read by it."""

    low: float
    high: float
    decimal_mark: Literal["", ".", ","] = ""  # empty if no cell had one
    unit: str | None = ""  # such as kg, $ or %; durations are in s; None if it is not known
    missing_codes: tuple[float, ...] = ()
    stray_units: tuple[str, ...] = ()  # those of cells that counted as missing
    tick: str = ""  # in a column of ticks, the word that is 1; an empty cell is 0
    reads_limits: bool = False  # cells such as <0.5 are numbers, and not missing


@dataclass(frozen=True)
class Feature:
    """One column of the source: a number, or a category that becomes one input per value."""

    name: str
    categories: tuple[str, ...] = ()
    position: int | None = None  # its column in the source file, from 0, for files without a header
    format: NumberFormat | None = None  # None for words, and where the source is not known

    @property
    def width(self) -> int:
        return len(self.categories) or 1


@dataclass(frozen=True)
class Input:
    """One sample's inputs, which are stored as one flat row. A subclass says what can be done with them."""

    features: tuple[Feature, ...]
    standardise: bool = False  # they are in the user's units, and can be scaled for the network

    kind: ClassVar[InputKind]
    has_axes: ClassVar[bool] = False  # each number means something alone, and can be varied along an axis
    has_named_columns: ClassVar[bool] = False  # the names say what the columns are, and files must use them
    is_exhaustive: ClassVar[bool] = False  # the rows are every possible case, so none can be held out
    can_be_typed: ClassVar[bool] = False
    can_be_painted: ClassVar[bool] = False  # rows are added with a brush
    can_be_drawn: ClassVar[bool] = False  # it is ink on paper

    @property
    def can_be_plotted(self) -> bool:
        """Whether one plot shows every possible input."""
        return False

    @property
    def picture(self) -> "Picture | None":
        """How to lay a row out as a picture, if it can be shown as one."""
        return None

    @property
    def series(self) -> "Series | None":
        """The series that a row is a window on, if it is one."""
        return None

    @property
    def letters(self) -> "Letters | None":
        """The alphabet and the window, if a row is a sequence of letters."""
        return None

    @property
    def text(self) -> "TextWindow | None":
        """How a text is cut into rows, if its next letter is predicted."""
        return None

    @property
    def sequence(self) -> "LetterSequence | None":
        """The sequence that a row holds, if it has one answer as a whole."""
        return None

    @property
    def size(self) -> int:
        """How many numbers a row has."""
        return len(self.column_names)

    @cached_property
    def column_names(self) -> tuple[str, ...]:
        """One name for each number of a row."""
        return tuple(
            name
            for feature in self.features
            for name in [f"{feature.name} = {value}" for value in feature.categories] or [feature.name]
        )

    @cached_property
    def spans(self) -> tuple[slice, ...]:
        """Each feature's place in a row."""
        ends = accumulate((feature.width for feature in self.features), initial=0)
        return tuple(slice(*each) for each in pairwise(ends))

    def from_source(self, rows: Floats) -> Floats:
        """Rows in the units of the source file, as a data set stores them."""
        return rows

    def takes_rows_of(self, other: "Input") -> bool:
        """Whether a row of `other` means the same here."""
        return self.column_names == other.column_names


class Numbers(Input):
    """Numbers of which nothing more is known, as for a network that never had data."""

    kind: ClassVar[InputKind] = "numbers"
    has_axes = can_be_typed = True

    @property
    def can_be_plotted(self) -> bool:
        return self.size <= 2


class Table(Input):
    """Named columns of numbers and categories."""

    kind = "table"
    has_axes = has_named_columns = can_be_typed = True


class Points(Numbers):
    """One or two numbers: a place on a line or a plane."""

    kind = "points"
    can_be_typed, can_be_painted = False, True


class TruthTable(Numbers):
    """The two inputs of a logic gate, each 0 or 1."""

    kind = "gate"
    can_be_typed, is_exhaustive = False, True


@dataclass(frozen=True, kw_only=True)
class Series(Input):
    """The last values of a series, oldest first, each minus the very last. The output is added to that.

    So the network never sees the level, and a trend can carry the series where it has never been.
    """

    name: str  # of the column of values
    window: int
    format: NumberFormat | None = None
    standardise: bool = True
    features: tuple[Feature, ...] = field(default=(), repr=False)

    kind: ClassVar[InputKind] = "series"

    def __post_init__(self) -> None:
        if not self.features:
            names = (f"{name} − y(t)" for name in self.value_names)
            object.__setattr__(self, "features", tuple(map(Feature, names)))

    @property
    def series(self) -> "Series":
        return self

    @property
    def value_names(self) -> tuple[str, ...]:
        """The names of a window's values before the last is taken off."""
        return tuple(f"y(t−{back})" if back else "y(t)" for back in reversed(range(self.window)))

    def from_source(self, rows: Floats) -> Floats:
        return np.asarray(rows - rows[..., -1:])


@dataclass(frozen=True, kw_only=True)
class Picture(Input):
    """Pixels in −1…1, row by row from the top, with each pixel's channels side by side."""

    height: int
    width: int
    channels: int = 1  # three are red, green and blue
    pixel_range: tuple[float, float] = (-1.0, 1.0)  # the source file's values that become −1 and 1
    features: tuple[Feature, ...] = field(default=(), repr=False)  # numbered, unless the file named them

    kind: ClassVar[InputKind] = "picture"

    def __post_init__(self) -> None:
        if not self.features:
            ends = [f".{each + 1}" for each in range(self.channels)] if self.channels > 1 else [""]
            names = (f"pixel {each + 1}{end}" for each in range(self.height * self.width) for end in ends)
            object.__setattr__(self, "features", tuple(map(Feature, names)))

    @property
    def picture(self) -> "Picture":
        return self

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.height, self.width, self.channels

    def from_source(self, rows: Floats) -> Floats:
        """Rows stretched from `pixel_range` to −1…1. A missing pixel is −1."""
        low, high = self.pixel_range
        return np.nan_to_num(2 * (rows - low) / (high - low) - 1, nan=-1).clip(-1, 1)

    def takes_rows_of(self, other: Input) -> bool:
        return other.picture is not None and (self.kind, self.shape) == (other.kind, other.picture.shape)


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

    def decode(self, numbers: Iterable[float]) -> str:
        return "".join(self.alphabet[int(number)] for number in numbers)

    def row(self, text: str) -> Floats:
        """The text as a network takes it: its first letters, and then padding."""
        return self._padded(self.encode(text)[: self.window])

    def rows(self, texts: Iterable[str]) -> Floats:
        return np.array([*map(self.row, texts)], np.float32).reshape(-1, self.window)

    def _padded(self, numbers: list[int]) -> Floats:
        return np.array(numbers + [PADDING] * (self.window - len(numbers)), np.float32)

    def is_padding(self, rows: Floats) -> NDArray[np.bool_]:
        return np.signbit(rows)

    def text_of(self, row: Floats) -> str:
        """The text that a row holds."""
        return self.decode(row[~self.is_padding(row)])

    def takes_rows_of(self, other: Input) -> bool:
        return self == other


@dataclass(frozen=True, kw_only=True)
class LetterSequence(Letters):
    """The first letters of a sequence such as a protein, then padding. A letter never seen is letter 0."""

    name: str  # of its column
    position: int | None = None  # of that column in the source file, from 0

    kind: ClassVar[InputKind] = "sequence"

    @property
    def sequence(self) -> "LetterSequence":
        return self

    @cached_property
    def names(self) -> tuple[str, ...]:
        return BLANK, *map(shown_letter, self.alphabet[1:])

    @staticmethod
    def spaced(text: str) -> str:
        return " ".join(unicodedata.normalize("NFC", text).split())

    def cleaned(self, text: str) -> str:
        """The text without the white space that is no letter here."""
        return self.spaced(text) if " " in self.alphabet else self.spaced(text).replace(" ", "")

    def unknown(self, text: str) -> str:
        return super().unknown(self.cleaned(text))

    def encode(self, text: str) -> list[int]:
        numbers = self._numbers
        return [numbers.get(letter, 0) for letter in self.cleaned(text)]

    def rows(self, texts: Iterable[str]) -> Floats:
        return np.fromiter(map(self.row, texts), (np.float32, self.window))

    def text_of(self, row: Floats) -> str:
        return super().text_of(row).replace(END, BLANK)

    def takes_rows_of(self, other: Input) -> bool:
        theirs = other.sequence
        return theirs is not None and (theirs.alphabet, theirs.window) == (self.alphabet, self.window)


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
