"""New rows for a network that already has its schema: to predict, or to test on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from pathlib import Path

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, lazy_tr, tr
from nnplayground.data.dataset import Dataset, Floats, Indices
from nnplayground.data.images.greys import as_drawings, digits_from_ten_labels
from nnplayground.data.images.photos import as_photos
from nnplayground.data.read_options import GUESS, ReadOptions
from nnplayground.data.sequences import sequence_notes
from nnplayground.data.specs import NumberFormat, Schema
from nnplayground.data.tables.cells import fold, number_name
from nnplayground.data.tables.column import JOINT, TableColumn, read_column
from nnplayground.data.tables.encode import (
    UNKNOWN,
    category_codes,
    check_size,
    dropped_note,
    encode,
    missing_note,
    stray_note,
    value_notes,
)
from nnplayground.data.tables.formats import read_as_trained, with_more_missing
from nnplayground.data.tables.idx import is_idx, read_idx
from nnplayground.data.tables.images import DIGITS, one_hot_codes, square_images
from nnplayground.data.tables.matching import begins_with_sequence, holds_images_for, match_columns
from nnplayground.data.tables.source import Report, listed, quoted, read_bytes, silent, stage
from nnplayground.data.tables.table import Table, parse_table, with_guessed_mark


@dataclass(frozen=True, eq=False)
class Rows:
    inputs: Floats  # one row for each row of the file, NaN where a value is missing
    row_numbers: Indices
    targets: Floats | None = None  # (rows, targets), NaN where missing; None if the file has none to use
    notes: tuple[Text, ...] = ()
    target_problem: str | None = None  # why the targets cannot be used, which only matters for a test


def read_rows(
    path: Path | str,
    schema: Schema,
    report: Report = silent,
    sheet: str | None = None,
    for_testing: bool = False,
    options: ReadOptions = GUESS,
) -> Rows:
    """Encodes a file as the schema's data was. Totals are left out only `for_testing`."""
    path = Path(path)
    data = read_bytes(path)
    if is_idx(data):
        return _idx_rows(path, data, schema, report)
    names = [feature.name for feature in schema.features]
    values = {fold(value) for feature in schema.features for value in feature.categories}
    if sequence := schema.input.sequence:
        names, values = [sequence.name], set(map(fold, schema.classes))
    values -= set(map(fold, names))
    schema = with_more_missing(schema, options.missing)
    options = replace(options, missing=schema.missing)
    parse = partial(parse_table, path, data, stage(report, 0.0, 0.8), sheet=sheet, wanted=names)
    parse = partial(parse, values=values, for_testing=for_testing, keep_totals=not for_testing)
    table = parse(options=options)
    # Names such as 400, 410, 420 pass for data. But 0, 1, 2 is too likely to be data.
    if options.header is None and not table.has_header and "0" not in names:
        table = parse(options=replace(options, header=True)) if {*names} <= {*table.preview(1)[0]} else table
    if options.header is None and sequence and begins_with_sequence(table, sequence):
        table = parse(options=replace(options, header=False))
    return rows_in(table, schema, stage(report, 0.8, 1.0), for_testing)


def rows_in(table: Table, schema: Schema, report: Report = silent, for_testing: bool = False) -> Rows:
    """Encodes a table as the schema's data was."""
    notes = list(table.notes)
    places, labels = match_columns(table, schema)
    if sequence := schema.input.sequence:
        texts = table.columns[places[0]].sequences()
        check_size(len(texts), sequence.window)
        inputs = sequence.rows(texts)
        notes += sequence_notes(sequence, texts)
    elif holds_images_for(table, schema):
        read = table.with_columns({at: with_guessed_mark(table, table.columns[at], notes) for at in places})
        for at in places:
            notes += stray_note(read, read.columns[at])
        images = square_images(read, places)
        if schema.scaling and len(places) == schema.input.size and not for_testing:
            inputs = schema.from_source(images.reshape(len(images), -1).astype(np.float64))
            notes += _other_greys_note(images, schema)
        else:
            inputs = _image_inputs(images, schema, report)
    else:
        columns = {
            at: _as_trained(table, at, feature.format, bool(feature.categories), schema, notes)
            for feature, at in zip(schema.features, places, strict=True)
        }
        for feature, column in zip(schema.features, columns.values(), strict=True):
            if not feature.categories and len(column.words) > max(column.number_count, 1):
                message = tr("Column {column} holds words, but {feature} must be numbers.")
                raise PlaygroundError(
                    message.format(column=quoted(column.name), feature=quoted(feature.name))
                )
        inputs = encode(table.with_columns(columns), places, schema, notes, report)
        notes += missing_note(inputs, schema)
        inputs = schema.from_source(inputs)
    return _with_targets(Rows(inputs, table.row_numbers, notes=tuple(notes)), table, labels, schema)


def load_test_set(
    path: Path | str, schema: Schema, report: Report = silent, options: ReadOptions = GUESS
) -> Dataset:
    """The rows of a file that have a target, encoded by the schema."""
    if schema.input.series:
        raise PlaygroundError(tr("A series is tested on its latest values, so keep them all in one file."))
    rows = read_rows(path, schema, report, for_testing=True, options=options)
    return as_test_set(Path(path).name, rows, schema)


def as_test_set(name: str, rows: Rows, schema: Schema) -> Dataset:
    """Those of the rows that have a target."""
    if rows.target_problem:
        raise PlaygroundError(f"{name}: {rows.target_problem}")
    if rows.targets is None or not (keep := np.isfinite(rows.targets).all(axis=1)).any():
        message = tr("{file} has no values for the target {target} to test against.")
        raise PlaygroundError(message.format(file=name, target=listed(schema.targets)))
    notes = (*rows.notes, *dropped_note(rows.row_numbers[~keep]))
    return Dataset(name, schema, rows.inputs[keep], rows.targets[keep], notes=notes)


def _as_trained(
    table: Table, at: int, trained: NumberFormat | None, categories: bool, schema: Schema, notes: list[Text]
) -> TableColumn:
    column = table.columns[at]
    if categories and trained is None:
        return column
    formats = (*(feature.format for feature in schema.features), *schema.target_formats)
    codes = {code for each in formats if each for code in each.missing_codes}
    return read_as_trained(table, column, trained, codes, notes)


def _with_targets(rows: Rows, table: Table, places: Sequence[int], schema: Schema) -> Rows:
    notes = list(rows.notes)
    try:
        targets = _targets(table, places, rows.inputs, schema, notes) if places else None
    except PlaygroundError as error:
        return replace(rows, target_problem=str(error))
    return replace(rows, targets=targets, notes=tuple(notes))


def _targets(
    table: Table, places: Sequence[int], inputs: Floats, schema: Schema, notes: list[Text]
) -> Floats:
    if len(places) > len(schema.targets):  # one column for each class
        names = [table.names[at] if table.has_header else str(index) for index, at in enumerate(places)]
        if not set(names) <= set(schema.classes) and len(names) == len(schema.classes):
            names = list(schema.classes)
        cells = ["" if np.isnan(code) else names[int(code)] for code in one_hot_codes(table, places)]
        columns = [read_column(schema.target, JOINT.join(cells), ".")]
    else:
        pairs = zip_longest(places, schema.target_formats[: len(places)])
        columns = [_as_trained(table, at, each, bool(schema.classes), schema, notes) for at, each in pairs]
    if schema.classes:
        return _classes(columns[0], table.row_numbers, inputs, schema, notes)
    for column in columns:
        notes += value_notes(table, column) + stray_note(table, column)
    return np.column_stack([column.numbers for column in columns])


def _classes(
    column: TableColumn, row_numbers: Indices, inputs: Floats, schema: Schema, notes: list[Text]
) -> Floats:
    labels, from_one = set(column.values.tolist()), set(range(1, 11))
    as_trained = any(each and each.high == 10 for each in schema.target_formats) and labels <= from_one
    are_digits = schema.input.can_be_drawn and schema.classes == DIGITS
    if are_digits and labels and (labels == from_one or as_trained):
        notes.append(lazy_tr("The labels run from 1 to 10, and were matched to the digits 0 to 9."))
        digits = digits_from_ten_labels(inputs, column.numbers) if labels == from_one else column.numbers - 1
        return digits[:, None]
    codes = category_codes(column, schema.classes)
    if len(unknown := np.flatnonzero(codes == UNKNOWN)):
        message = tr(
            "Row {row} has the class {cell}, which is not in the training data. The classes are {names}."
        )
        cell, names = quoted(column.cell(unknown[0])), listed(schema.classes, 12)
        raise PlaygroundError(message.format(row=row_numbers[unknown[0]], cell=cell, names=names))
    return np.where(codes < 0, np.nan, codes)[:, None]


def _other_greys_note(images: Floats, schema: Schema) -> list[Text]:
    """A warning if pixels that an imported network takes as they are seem to be in other greys than its."""
    (low, high), (least, most) = sorted(schema.picture.pixel_range), (np.nanmin(images), np.nanmax(images))
    if 0.5 < (most - least) / (high - low) < 2:
        return []
    text = lazy_tr(
        "The pixels run from {least:g} to {most:g}, but the network seems to expect "
        "{low:.3g} to {high:.3g}. It gets them as they are."
    )
    return [text.format(least=least, most=most, low=low, high=high)]


def _image_inputs(images: Floats, schema: Schema, report: Report) -> Floats:
    if not schema.input.can_be_drawn:
        return as_photos(images, schema.picture, report)
    check_size(len(images), schema.input.size)
    return as_drawings(images, schema, report)


def _idx_rows(path: Path, data: bytes, schema: Schema, report: Report) -> Rows:
    if not schema.input.picture:
        message = tr("{file} holds images, but the network does not read images.")
        raise PlaygroundError(message.format(file=path.name))
    images, labels = read_idx(path, data)
    rows = Rows(_image_inputs(images, schema, report), np.arange(1, len(images) + 1))
    if labels is None:
        return rows
    column = read_column(schema.target, JOINT.join(map(number_name, labels)), ".")
    return _with_targets(rows, Table(path.name, (column,), rows.row_numbers, False), [0], schema)
