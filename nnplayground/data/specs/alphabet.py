"""Letters with a special meaning, and visible signs for those that cannot be seen."""

import unicodedata
from typing import Literal, TypeAlias

Form: TypeAlias = Literal["lines", "prose"]

END = "\n"  # letter 0 of every alphabet
PADDING = -0.0  # letter 0 to a network; the sign tells it from a line's end that is part of the text
UNSCORED = -1
AMINO_ACIDS, NUCLEOTIDES = "ACDEFGHIKLMNPQRSTVWY", "ACGTU"
BLANK = "?"  # how letter 0 is shown within a sequence, where it stands for a letter never seen
_SIGNS = {END: "⏎", " ": "␣", "\t": "⇥"}


def shown_letter(letter: str) -> str:
    """The letter, or a visible sign for it."""
    if unicodedata.category(letter).startswith("M"):
        return "◌" + letter
    return _SIGNS.get(letter) or (letter if letter.isprintable() else f"U+{ord(letter):04X}")


def listed(letters: str, most: int = 8) -> str:
    """Some letters, for a message."""
    return " ".join(map(shown_letter, letters[:most])) + " …" * (len(letters) > most)
