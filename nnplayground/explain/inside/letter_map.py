"""An embedding's letters as places on a map."""

import unicodedata
from typing import Literal

from nnplayground.data.dataset import Floats
from nnplayground.engine.network import Network

LetterClass = Literal["vowel", "consonant", "digit", "other"]
VOWELS = "aeiouæøœıаеиоуыэюяієαεηιουω"  # without their accents
NEITHER = "yъь"  # y can be either, and the two signs have no sound


def letter_class(letter: str) -> LetterClass:
    """The letter's class. Vowels are known for the Latin, Cyrillic and Greek alphabets."""
    if letter.isdigit():
        return "digit"
    is_known = unicodedata.name(letter, "").startswith(("LATIN", "CYRILLIC", "GREEK"))
    if not (letter.isalpha() and is_known) or letter.lower() in NEITHER:
        return "other"
    base = unicodedata.normalize("NFD", letter.lower())[0]
    return "vowel" if base in VOWELS and letter not in "йЙ" else "consonant"


def embedding_of(network: Network) -> Floats | None:
    """The vector that the first layer has learned for each letter, as (letters, width), if it has any."""
    first = network.architecture.incoming[1][0]
    return network.parameters_of(first).get("vectors") if first.reads_letters else None
