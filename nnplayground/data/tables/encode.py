"""Columns turned into a network's inputs, the same way for training and for predicting."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nnplayground.data.dataset import Floats, Indices, Schema
from nnplayground.data.tables.cells import number_name
from nnplayground.data.tables.column import Column, category_key
from nnplayground.data.tables.source import Report, counted, quoted
from nnplayground.data.tables.table import Table
from nnplayground.errors import PlaygroundError
from nnplayground.limits import MAX_CELLS, MAX_INPUTS

MISSING, UNKNOWN = -1, -2
_MOST_FLOAT64_CELLS = 25_000_000


def check_size(rows: int, inputs: int) -> None:
    if inputs > MAX_INPUTS:
        raise PlaygroundError(f"The columns make {inputs:,} inputs: the limit is {MAX_INPUTS:,}.")
    if rows * inputs > MAX_CELLS:
        raise PlaygroundError(
            f"{rows:,} rows of {inputs:,} inputs are too many: the limit is {MAX_CELLS:,} cells."
        )


def category_codes(column: Column, categories: Sequence[str]) -> Indices:
    """Each row's index among the categories, or MISSING, or UNKNOWN."""
    known = {category_key(name): code for code, name in enumerate(categories)}
    names, own = column.categories
    codes = np.array([known.get(category_key(name), UNKNOWN) for name in names] + [MISSING])[own]
    # What this column takes for a stray word may be a category, and a number may be spelled differently.
    doubtful = np.union1d(np.flatnonzero(codes == UNKNOWN), column.words if column.is_numeric else [])
    cells = column.cells() if len(doubtful) else []
    for row in doubtful.astype(int).tolist():
        as_number = known.get(number_name(column.numbers[row])) if np.isfinite(column.numbers[row]) else None
        codes[row] = known.get(category_key(cells[row]), UNKNOWN if as_number is None else as_number)
    return codes


def encode(
    table: Table,
    places: Sequence[int],
    schema: Schema,
    notes: list[str],
    report: Report,
    keep: NDArray[np.bool_] | None = None,
) -> Floats:
    """The inputs of the rows to `keep`, taking the schema's features from the columns at `places`."""
    rows = np.arange(len(table)) if keep is None else np.flatnonzero(keep)
    width = len(schema.column_names)
    check_size(len(rows), width)
    inputs = np.zeros(
        (len(rows), width), np.float64 if len(rows) * width <= _MOST_FLOAT64_CELLS else np.float32
    )
    for feature, span, at in zip(schema.features, schema.spans, places, strict=True):
        report(span.start / width)
        column = table.columns[at]
        if not feature.categories:
            inputs[:, span.start] = column.numbers[rows]
            notes += table.stray_note(column)
            continue
        codes = category_codes(column, feature.categories)[rows]
        found = np.flatnonzero(codes >= 0)
        inputs[found, span.start + codes[found]] = 1
        inputs[codes < 0, span] = np.nan
        if len(unseen := rows[codes == UNKNOWN]):
            first = int(unseen[0])
            notes.append(
                f"Column {quoted(column.name)}: {counted(len(unseen), 'value')} not seen in training, so "
                f"missing, first {quoted(column.cells(first + 1)[-1])} in row {table.row_numbers[first]}."
            )
    return inputs


def missing_note(inputs: Floats, schema: Schema) -> list[str]:
    gaps = np.isnan(inputs).sum(axis=0)
    counts = {f.name: int(gaps[span.start]) for f, span in zip(schema.features, schema.spans, strict=True)}
    parts = [f"{count:,} in {quoted(name)}" for name, count in counts.items() if count]
    if not parts:
        return []
    listed = ", ".join(parts[:10]) + (", …" if len(parts) > 10 else ".")
    return [f"Filled in {counted(sum(counts.values()), 'missing value')}: {listed}"]
