"""Recording how a column's numbers were written in training, and reading a new file's column to match."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, lazy_tr, tr
from nnplayground.data.dataset import Dataset, Floats
from nnplayground.data.specs import NumberFormat, Schema
from nnplayground.data.tables.cells import read_number
from nnplayground.data.tables.column import TableColumn, doubtful_row
from nnplayground.data.tables.missing_codes import codes_in_new_rows, stated_codes
from nnplayground.data.tables.source import quoted
from nnplayground.data.tables.symbols import with_limits, with_ticks
from nnplayground.data.tables.table import Table, file_mark, with_guessed_mark
from nnplayground.data.tables.units import PERCENT, SECONDS, conversion, unit_in_name

_FAR = 10  # times larger or smaller than anything in training


def number_format(column: TableColumn) -> NumberFormat | None:
    if not column.number_count:
        return None
    low, high = float(column.values[0]), float(column.values[-1])
    strays = sorted({number.unit for number in column.strays.values() if number} - {column.unit, ""})
    return NumberFormat(
        low, high, column.mark, column.unit, column.missing_codes, tuple(strays), column.tick, True
    )


def schema_for_new_rows(dataset: Dataset) -> Schema:
    """The data set's schema. Projects of version 1 recorded no formats, but their rows give the ranges."""
    schema = dataset.as_labelled.schema
    if (
        schema.target_formats
        or schema.source_columns is None
        or schema.input.picture
        or schema.input.sequence
    ):
        return schema

    def range_of(numbers: Floats) -> NumberFormat | None:
        known = numbers[np.isfinite(numbers)]
        return NumberFormat(float(known.min()), float(known.max()), unit=None) if len(known) else None

    features = tuple(
        feature if feature.categories else replace(feature, format=range_of(dataset.inputs[:, span.start]))
        for feature, span in zip(schema.features, schema.input.spans, strict=True)
    )
    targets = () if schema.classes else tuple(map(range_of, dataset.targets.T))
    return replace(schema.with_features(features), target_formats=targets)


def with_more_missing(schema: Schema, stated: tuple[str, ...] | None) -> Schema:
    """The schema for new rows in which these are missing values too, beside those of training."""
    if stated is None or stated == schema.missing:
        return schema

    def extended(old: NumberFormat | None) -> NumberFormat | None:
        return old and replace(old, missing_codes=tuple(sorted({*old.missing_codes, *stated_codes(stated)})))

    return replace(
        schema.with_features(tuple(replace(each, format=extended(each.format)) for each in schema.features)),
        target_formats=tuple(map(extended, schema.target_formats)),
        missing=(*(schema.missing or ()), *stated),
    )


def read_as_trained(
    table: Table,
    column: TableColumn,
    trained: NumberFormat | None,
    codes: Collection[float],
    notes: list[Text],
) -> TableColumn:
    """A column of numbers on the scale of training. `codes` stood for missing values in any column."""
    if trained is None:
        return with_guessed_mark(table, column, notes)
    if trained.tick:
        return with_ticks(column, trained.tick)
    column = _in_trained_unit(table, _with_trained_mark(table, column, trained, notes), trained, notes)
    column = with_limits(column) if trained.reads_limits else column
    if table.options.missing is not None:  # stated, so none are guessed
        return replace(column, missing_codes=trained.missing_codes)
    return replace(column, missing_codes=codes_in_new_rows(column.written, trained, codes))


def _with_trained_mark(
    table: Table, column: TableColumn, trained: NumberFormat, notes: list[Text]
) -> TableColumn:
    """The column with cells such as 1,234 read by the mark of training, unless the file shows another."""
    row = None if column.mark and column.mark == trained.decimal_mark else doubtful_row(column.text)
    if row is None or (number := read_number(column.cell(row))) is None:
        return column
    shown = column.mark or file_mark(table, column.cell(row))
    scale = conversion(number.unit, trained.unit or "") or 1
    fitting = [mark for mark in (".", ",") if not _is_far(np.array([number.by_mark[mark] * scale]), trained)]
    by_size = fitting[0] if len(fitting) == 1 else ""
    mark = shown or trained.decimal_mark or by_size
    if not mark:
        return with_guessed_mark(table, column, notes)
    if by_size not in ("", mark) and not (shown and shown == trained.decimal_mark):
        message = tr(
            "{cell} in row {row} of column {column} could be {point:g} or {comma:g}: the training data ran "
            "from {low:g} to {high:g}. Save the numbers as they were written there."
        )
        readings = {"point": number.by_mark["."], "comma": number.by_mark[","]}
        raise PlaygroundError(message.format_map(readings | vars(trained) | table.place(column, row)))
    return column.reread("." if mark == "." else ",", column.unit)


def _in_trained_unit(
    table: Table, column: TableColumn, trained: NumberFormat, notes: list[Text]
) -> TableColumn:
    # Read without a unit, a column converts nothing, and so shows all the units that it has.
    strays = column.reread(column.mark, column.unit if trained.unit else "").strays
    found = [column.unit, *(number.unit for number in strays.values() if number)]
    units = [unit for unit in dict.fromkeys(found) if unit and unit not in trained.stray_units]
    # After training on bare numbers, any one unit may be the one that they were in.
    named, was_bare = unit_in_name(column.name), trained.unit == ""
    if trained.unit == "" and named and units and all(conversion(each, named) for each in units):
        trained = replace(trained, unit=named)
    unit = trained.unit or next(iter(units), "")
    facts = vars(trained) | {"column": quoted(column.name), "unit": quoted(unit)}
    if others := [each for each in units if conversion(each, unit) is None] if trained.unit else units[1:]:
        if trained.unit:
            message = tr("Column {column} has numbers in {other}, but the network was trained on {unit}.")
        else:
            message = tr("Column {column} mixes {unit} and {other}, but the training data had no unit.")
        raise PlaygroundError(message.format_map(facts | {"other": quoted(others[0])}))
    column = column.reread(column.mark, unit)

    largest = float(np.abs(column.written).max(initial=0, where=np.isfinite(column.written)))
    if unit == PERCENT and not trained.unit and _held_fractions(trained, largest, table.sheet is not None):
        note = lazy_tr("Column {column}: read percentages as fractions, which the training data held.")
        notes.append(note.format_map(facts))
        column = replace(column, written=column.written / 100)
    elif was_bare and unit:
        note = lazy_tr(
            "Column {column} has a unit, but the training data had none, which is ambiguous. Its numbers "
            "were read in {unit}. If training used another unit, write them in that one."
        )
        notes.append(note.format_map(facts))
    if unit == PERCENT and not units and 0 < largest <= min(1, trained.high / 20):
        message = tr(
            "Column {column} could hold fractions or percentages: the network was trained on {low:g}% to "
            "{high:g}%. Write the numbers with a % sign."
        )
        raise PlaygroundError(message.format_map(facts))
    # Only their size can tell that the unit is another, or that 4:45 has become hours and minutes.
    if unit and (not trained.unit or unit == SECONDS) and _is_far(column.written, trained):
        message = tr(
            "Column {column} has numbers in {unit} that are far from those of the training data, "
            "{low:g} to {high:g}. Write them as they were written there."
        )
        raise PlaygroundError(message.format_map(facts))
    return column


def _held_fractions(trained: NumberFormat, largest_percentage: float, in_workbook: bool) -> bool:
    """Whether the training data had 0.1 for 10%."""
    high = max(trained.high, -trained.low)
    if largest_percentage > _FAR * high:
        return True
    if trained.unit is None:  # version 1 read a workbook's percentages as fractions, and those in text not
        return high <= 5 if in_workbook else high <= 1.5 and largest_percentage > 2 * high
    return high <= 1.5


def _is_far(numbers: Floats, trained: NumberFormat) -> bool:
    """Whether most of the numbers are of another order of magnitude than those in training."""
    sizes = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    smallest, largest = max(trained.low, -trained.high, 0), max(trained.high, -trained.low)
    return bool(2 * np.count_nonzero((sizes > _FAR * largest) | (sizes < smallest / _FAR)) > len(sizes))
