"""Cells that stand for a number without being one: ticks, and limits such as <0.5 or 4+."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from nnplayground.data.tables.cells import fold, is_missing
from nnplayground.data.tables.column import JOINT, TableColumn, decimal_mark, read_column

LONGEST_TICK = 4  # x, yes, true
_LIMIT = re.compile(r"\s*(?:([<≤])=?|[>≥]=?|(?=.*\d\+\s*$))(.+?)\+?\s*")
_CODE = re.compile("[A-Z]{2}")
_FEW_VALUES = 10


def with_guessed_symbols(
    column: TableColumn, missing: Collection[str] | None, role: str | None
) -> TableColumn:
    """The column with its ticks or limits read, and with NA as a category among codes such as EU."""
    codes = not column.is_numeric and column.distinct > 1 and all(map(_CODE.fullmatch, column.spellings))
    if missing == () or (missing is None and codes and "NA" in column.cells()):
        column = replace(column, keeps_na=True)
    if column.distinct == 1 and column.present <= 0.95 * len(column.written):  # fewer blanks are gaps
        tick = column.categories[0][0]
        is_tick = tick == "1" if column.is_numeric else column.present > 1 or len(tick) <= LONGEST_TICK
        return with_ticks(column, tick) if is_tick and (tick, role) != ("1", "number") else column
    strays = column.strays if len(column.values) > 1 else {}
    if 2 * sum(1 for cell in strays if _LIMIT.fullmatch(cell)) <= len(strays):
        return column
    is_scale = column.is_whole and len(column.values) <= _FEW_VALUES
    return as_categories(column) if is_scale else with_limits(column)


def as_categories(column: TableColumn) -> TableColumn:
    """The column with every word as a category, spelled as it is written."""
    if not len(column.words) and not column.limits:
        return column
    read = read_column(column.name, column.text, column.mark)
    return replace(read, type="nominal", missing_codes=column.missing_codes, keeps_na=column.keeps_na)


def with_ticks(column: TableColumn, tick: str) -> TableColumn:
    """The column with 1 for the tick and 0 for a missing value."""
    spelled = {c: "1" if fold(c) == fold(tick) else "0" if is_missing(c) else c for c in set(column.cells())}
    read = read_column(column.name, JOINT.join(map(spelled.__getitem__, column.cells())), ".", "")
    return replace(read, text=column.text, mark="", tick=tick)


def with_limits(column: TableColumn) -> TableColumn:
    """The column with half the limit for <0.5, as laboratories do, and the limit itself for >100 or 100+."""
    cells = column.cells() if len(column.words) else []
    found = {row: limit for row in column.words.tolist() if (limit := _LIMIT.fullmatch(cells[row]))}
    if not found:
        return column
    text = JOINT.join(limit[2] for limit in found.values())
    bounds = read_column("", text, column.mark or decimal_mark(text), column.unit).written
    below = np.array([bool(limit[1]) for limit in found.values()]) & (bounds > 0)
    written = column.written.copy()
    written[list(found)] = np.where(below, bounds / 2, bounds)
    read = np.isfinite(written[column.words])
    return replace(
        column, written=written, words=column.words[~read], limits=tuple(column.words[read].tolist())
    )
