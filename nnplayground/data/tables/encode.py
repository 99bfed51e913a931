"""Columns turned into a network's inputs, the same way for training and for predicting."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, joined, lazy_ngettext, lazy_tr, tr
from nnplayground.base.limits import MAX_CELLS, MAX_INPUTS
from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.specs import Schema
from nnplayground.data.tables.categories import case_variants, category_key
from nnplayground.data.tables.cells import is_missing, number_name
from nnplayground.data.tables.column import TableColumn
from nnplayground.data.tables.source import Report, listed, quoted
from nnplayground.data.tables.table import Table

MISSING, UNKNOWN = -1, -2
_MOST_FLOAT64_CELLS = 25_000_000


def check_size(rows: int, inputs: int) -> None:
    if inputs > MAX_INPUTS:
        message = tr("The columns make {inputs:,} inputs: the limit is {limit:,}.")
        raise PlaygroundError(message.format(inputs=inputs, limit=MAX_INPUTS))
    if rows * inputs > MAX_CELLS:
        message = tr("{rows:,} rows of {inputs:,} inputs are too many: the limit is {limit:,} cells.")
        raise PlaygroundError(message.format(rows=rows, inputs=inputs, limit=MAX_CELLS))


def category_codes(column: TableColumn, categories: Sequence[str]) -> Indices:
    """Each row's index among the categories, or MISSING, or UNKNOWN. Case counts if it tells them apart."""
    match_case = len(set(map(category_key, categories))) < len(categories)
    known = {category_key(name, match_case): code for code, name in enumerate(categories)}
    cells = column.cells()
    code_of = {}
    for cell, row in dict(zip(cells, range(len(cells)), strict=True)).items():
        code = known.get(category_key(cell, match_case))
        if code is None and np.isfinite(column.written[row]):  # a number may be spelled differently
            missing = column.written[row] in column.missing_codes
            code = known.get(number_name(column.written[row]), MISSING if missing else UNKNOWN)
        elif code is None:
            code = MISSING if is_missing(cell.upper(), among_numbers=column.is_numeric) else UNKNOWN
        code_of[cell] = code
    return np.fromiter(map(code_of.__getitem__, cells), np.intp, len(cells))


def encode(
    table: Table,
    places: Sequence[int],
    schema: Schema,
    notes: list[Text],
    report: Report,
    keep: NDArray[np.bool_] | None = None,
) -> Floats:
    """The inputs of the rows to `keep`, taking the schema's features from the columns at `places`."""
    rows = np.arange(len(table)) if keep is None else np.flatnonzero(keep)
    width = len(schema.column_names)
    check_size(len(rows), width)
    dtype = np.float64 if len(rows) * width <= _MOST_FLOAT64_CELLS else np.float32
    inputs = np.zeros((len(rows), width), dtype)
    for feature, span, at in zip(schema.features, schema.input.spans, places, strict=True):
        report(span.start / width)
        column = table.columns[at]
        notes += value_notes(table, column)
        if not feature.categories:
            inputs[:, span.start] = column.numbers[rows]
            notes += stray_note(table, column)
            continue
        codes = category_codes(column, feature.categories)[rows]
        found = np.flatnonzero(codes >= 0)
        inputs[found, span.start + codes[found]] = 1
        inputs[codes < 0, span] = np.nan
        if len(unseen := rows[codes == UNKNOWN]):
            message = lazy_ngettext(
                "Column {column}: {count:,} value not seen in training, so missing: {cell} in row {row}.",
                "Column {column}: {count:,} values not seen in training, so missing: {cell} in row {row}, …",
                len(unseen),
            )
            notes.append(message.format(count=len(unseen), **table.place(column, unseen[0])))
    return inputs


def stray_note(table: Table, column: TableColumn) -> list[Text]:
    """A line that says where a number column holds something else, if it does."""
    if not len(column.words):
        return []
    places = [lazy_tr("{cell} in row {row}").format_map(table.place(column, row)) for row in column.words[:4]]
    message = lazy_ngettext(
        "Column {column}: {count:,} cell is not a number, so it counts as missing: {places}.",
        "Column {column}: {count:,} cells are not numbers, so they count as missing: {places}.",
        len(column.words),
    )
    shown = listed(places, 3, quote=False)
    return [message.format(column=quoted(column.name), count=len(column.words), places=shown)]


def value_notes(table: Table, column: TableColumn) -> list[Text]:
    """A line for each code, suspected code or kind of symbol that the column holds."""
    notes: list[Text] = []
    for code in (*column.missing_codes, *column.suspects):
        count = int(np.count_nonzero(column.written == code))
        if code in column.missing_codes:
            note = lazy_ngettext(
                "Column {column}: {code} is taken as a code for a missing value, in {count:,} row.",
                "Column {column}: {code} is taken as a code for a missing value, in {count:,} rows.",
                count,
            )
        else:
            note = lazy_tr(
                "Column {column}: kept {code}, which is far from the rest. "
                "If it means “missing”, give --missing {code}."
            )
        notes += [note.format(column=quoted(column.name), code=number_name(code), count=count)] * bool(count)
    for row in column.limits[:1]:
        note = lazy_tr(
            "Column {column}: read the limit {cell} in row {row} as {number:g}, and the others like it."
        )
        notes.append(note.format(number=column.written[row], **table.place(column, row)))
    if column.tick:
        note = lazy_tr("Column {column}: read {tick} as 1, and an empty cell as 0.")
        notes.append(note.format(column=quoted(column.name), tick=quoted(column.tick)))
    return notes


def override_notes(columns: Sequence[TableColumn], guessed_codes: bool) -> list[Text]:
    """The options that overrule what was guessed about these columns' values in training."""
    notes: list[Text] = []
    if guessed_codes and any(column.missing_codes for column in columns):
        notes.append(lazy_tr("To keep such codes as numbers, give --missing none."))
    if guessed_codes and (names := [column.name for column in columns if column.keeps_na]):
        note = lazy_tr("Kept NA as a category in {columns}. If it means “missing”, give --missing NA.")
        notes.append(note.format(columns=listed(names)))
    if guessed_codes and (names := [c.name for c in columns if _drops_na(c)]):
        note = lazy_tr("Took NA as missing in {columns}. If it is a category, give --missing none.")
        notes.append(note.format(columns=listed(names)))
    if column := next((c for c in columns if c.tick == "1"), None):
        note = lazy_tr('If an empty cell beside ones means “missing”, give --role "{name}=number".')
        notes.append(note.format(name=column.name))
    changed = (c for c in columns if c.limits or (len(c.words) and c.is_numeric) or _merges_case(c))
    if column := next(changed, None):
        note = lazy_tr('To keep the values of a column as they are written, give --role "{name}=category".')
        notes.append(note.format(name=column.name))
    return notes


def _drops_na(column: TableColumn) -> bool:
    return not column.is_numeric and not column.keeps_na and "NA" in map(str.strip, column.cells())


def _merges_case(column: TableColumn) -> bool:
    return not column.is_numeric and not column.is_case_sensitive and bool(case_variants(column.spellings))


def case_note(column: TableColumn) -> list[Text]:
    """A line that says what became of categories that differ only in case, if there are any."""
    variants = {} if column.is_numeric else case_variants(column.spellings)
    if not variants:
        return []
    if column.is_case_sensitive:
        message = lazy_tr("Column {column}: kept apart values that differ only in case: {values}.")
    else:
        message = lazy_tr("Column {column}: merged values that differ only in case: {values}.")
    groups = [joined(" / ", [*map(quoted, sorted(group)[:4])]) for group in variants.values()]
    return [message.format(column=quoted(column.name), values=listed(groups, 3, quote=False))]


def missing_note(inputs: Floats, schema: Schema) -> list[Text]:
    gaps = np.isnan(inputs).sum(axis=0)
    counts = {f.name: int(gaps[at.start]) for f, at in zip(schema.features, schema.input.spans, strict=True)}
    part = lazy_tr("{count:,} in {column}")
    parts = [part.format(count=count, column=quoted(name)) for name, count in counts.items() if count]
    total = sum(counts.values())
    message = lazy_ngettext(
        "Filled in {count:,} missing value: {columns}.",
        "Filled in {count:,} missing values: {columns}.",
        total,
    )
    return [message.format(count=total, columns=listed(parts, 10, quote=False))] if total else []


def dropped_note(row_numbers: Indices) -> list[Text]:
    """A line about these rows, which have no target, if there are any."""
    message = lazy_ngettext(
        "Dropped {count:,} row without a target, first row {row}.",
        "Dropped {count:,} rows without a target, first row {row}.",
        len(row_numbers),
    )
    return [message.format(count=len(row_numbers), row=row) for row in row_numbers[:1]]
