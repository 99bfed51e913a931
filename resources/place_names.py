"""Lists of place names, from GeoNames' places with at least 1,000 inhabitants."""

import json
import re
from difflib import SequenceMatcher
from typing import Any

# A language, its country, and its letters.
COUNTRIES = {"en": ("GB", "a-z"), "de": ("DE", "a-zäöüß"), "ru": ("RU", "а-яё")}
_LATIN = (*"abvgde", "zh", *"ziyklmnoprstuf", "kh", "ts", "ch", "sh", "shch", *"”y’e", "yu", "ya", "ë")
_ROMANISED = str.maketrans(dict(zip("абвгдежзийклмнопрстуфхцчшщъыьэюяё", _LATIN, strict=True)))
LEAST_LIKENESS = 0.8


def place_names(cities: bytes, language: str) -> list[str]:
    """The country's names in lower case, sorted, each once."""
    country, letters = COUNTRIES[language]
    is_plain = re.compile(f"[{letters}]+([ -][{letters}]+)*").fullmatch
    places = [place for place in json.loads(cities).values() if place["countrycode"] == country]
    names = {_in_cyrillic(place) if language == "ru" else place["name"].lower() for place in places}
    return sorted(filter(is_plain, names))


def _in_cyrillic(place: dict[str, Any]) -> str:
    """The spelling that is most like the romanised name. Others are earlier names, or other languages'."""

    def likeness(name: str) -> float:
        return SequenceMatcher(None, name.translate(_ROMANISED), place["name"].lower()).ratio()

    spellings = sorted(name.lower() for name in place["alternatenames"])
    best: str = max(filter(re.compile("[а-яё -]+").fullmatch, spellings), key=likeness, default="")
    return best if likeness(best) >= LEAST_LIKENESS else ""
