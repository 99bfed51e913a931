"""Which spellings are the same category."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from nnplayground.data.tables.cells import tidy

# Ticks, yes, no, true, false, male and female, as people shorten them.
_ANSWERS = {"x", "y", "n", "j", "t", "f", "m", "w", "no", "ja", "si", "ok", "on", "да", "д", "н", "м", "ж"}


def category_key(cell: str, match_case: bool = False) -> str:
    """The form in which categories are compared, in which 1 and 1.0 are the same."""
    key = tidy(cell) if match_case else tidy(cell).casefold()
    whole, mark, decimals = key.replace(",", ".").partition(".")
    return whole if mark and whole.lstrip("-").isdecimal() and decimals in ("0", "00", "0000") else key


def case_variants(spellings: Mapping[str, int]) -> dict[str, Counter[str]]:
    """The values that are written in more than one case, with how often each spelling occurs."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, count in spellings.items():
        key = category_key(cell, match_case=True)
        groups[key.casefold()][key] += count
    return {key: group for key, group in groups.items() if len(group) > 1}


def case_matters(spellings: Mapping[str, int]) -> bool:
    """Whether case tells values apart: in symbols such as Aa or NpK, unless all but one spelling are rare."""
    variants = case_variants(spellings)
    rows = sum(group.total() for group in variants.values())
    usual = sum(max(group.values()) for group in variants.values())
    irregular = any(
        len(cell) <= 6 and cell not in (cell.lower(), cell.upper(), cell.title(), cell.capitalize())
        for group in variants.values()
        for cell in group
    )
    symbols = irregular or (max(map(len, variants), default=0) <= 2 and not set(variants) <= _ANSWERS)
    return symbols and (usual <= 0.8 * rows or (len(variants) == 1 and rows == sum(spellings.values())))
