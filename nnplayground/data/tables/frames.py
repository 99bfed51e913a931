"""Columns from Python as a table, so that a data frame is read as the same file would be."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, lazy_tr, tr
from nnplayground.data.columns import LABEL_TYPES, cells_of, holds_numbers, is_categorical, is_gap, numbers_in
from nnplayground.data.dataset import Dataset, Floats, Indices
from nnplayground.data.read_options import GUESS, ReadOptions
from nnplayground.data.specs import Feature, Schema
from nnplayground.data.tables.build import build_dataset
from nnplayground.data.tables.cells import fold, number_name
from nnplayground.data.tables.column import JOINT, Mark, TableColumn, decimal_mark, read_column
from nnplayground.data.tables.encode import UNKNOWN, category_codes, stray_note
from nnplayground.data.tables.formats import read_as_trained, with_more_missing
from nnplayground.data.tables.guess import guess_plan
from nnplayground.data.tables.names import default_name
from nnplayground.data.tables.rows import as_test_set, rows_in
from nnplayground.data.tables.source import check_shape, quoted
from nnplayground.data.tables.table import Table, with_guessed_formats

NAME = "table"
_NO_ROWS = np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class _Numbers(TableColumn):
    """A column that came as numbers. Writing them out would take most of the time, so it has no `text`."""

    def cells(self, limit: int | None = None) -> list[str]:
        return ["" if np.isnan(each) else number_name(each) for each in self.written[:limit].tolist()]

    def reread(self, mark: Mark, unit: str) -> TableColumn:
        return replace(self, unit=unit)


@dataclass(frozen=True, eq=False)
class _Dates(TableColumn):
    """A column that came as dates. Each has one spelling, so none need be compared."""

    @cached_property
    def spellings(self) -> Counter[str]:
        return Counter(filter(None, self.cells()))

    @cached_property
    def categories(self) -> tuple[tuple[str, ...], Indices]:
        places = {name: at for at, name in enumerate(sorted(self.spellings))}
        return tuple(places), np.array([places.get(cell, -1) for cell in self.cells()])


def frame_dataset(
    columns: Mapping[str, Any], target: Sequence[str] = (), options: ReadOptions = GUESS
) -> Dataset:
    """The columns as a data set. Its notes say what was guessed, and its classes keep their type."""
    if not len(table := _table(columns, options)):
        raise PlaygroundError(tr("There is no data: the table is empty."))
    table = with_guessed_formats(table)
    plan = guess_plan(table, target, options)
    dataset, places = build_dataset(table, plan), plan.places("target")
    notes: list[Text] = []
    if not target and not dataset.schema.input.series:
        note = lazy_tr("Took {column} as the target. To predict another column, give target=.")
        notes.append(note.format(column=quoted(dataset.schema.target)))
    output = dataset.schema.output
    if output.classes and len(places) == 1:
        known = [
            cell for cell in cells_of([*columns.values()][places[0]])[:1000].tolist() if not is_gap(cell)
        ]
        kind = np.array(known).dtype.kind
        output = replace(output, label_type=LABEL_TYPES.get(kind, "text"))
    return replace(dataset, schema=replace(dataset.schema, output=output), notes=(*notes, *dataset.notes))


def frame_inputs(columns: Mapping[str, Any], rows: int, target: str, options: ReadOptions = GUESS) -> Dataset:
    """The columns as inputs alone. The data set's targets only number its rows."""
    name = f"{target} ({len(columns) + 1})" if fold(target) in map(fold, columns) else target
    options = replace(options, read_as=options.read_as or "table")
    dataset = frame_dataset({**columns, name: np.arange(rows) + 0.5}, [name], options)
    return replace(dataset, schema=replace(dataset.schema, target_formats=()))


def frame_test_set(columns: Mapping[str, Any], schema: Schema, options: ReadOptions = GUESS) -> Dataset:
    """The rows that have a target, encoded by the schema."""
    schema = with_more_missing(schema, options.missing)
    numeric = {fold(feature.name) for feature in schema.features if not feature.categories}
    table = _table(columns, replace(options, missing=schema.missing), numeric)
    return as_test_set("test", rows_in(table, schema, for_testing=True), schema)


def read_feature(
    feature: Feature, values: Any, schema: Schema, notes: list[Text], refuse_unknown: bool = True
) -> list[Floats]:
    """A feature's inputs from one column of new rows, read as its column was in training."""
    numeric = () if feature.categories else (fold(feature.name),)
    table = _table(
        {feature.name: np.atleast_1d(cells_of(values))}, ReadOptions(missing=schema.missing), numeric
    )
    column = table.columns[0]
    if feature.format:
        column = read_as_trained(table, column, feature.format, feature.format.missing_codes, notes)
    if not feature.categories:
        if len(column.words) > column.number_count:
            message = tr("The column “{name}” must hold numbers only: {reason}.")
            raise PlaygroundError(
                message.format(name=feature.name, reason=quoted(column.cell(column.words[0])))
            )
        notes += stray_note(table, column)
        return [column.numbers]
    codes = category_codes(column, feature.categories)
    if refuse_unknown and len(unknown := np.flatnonzero(codes == UNKNOWN)):
        message = tr("The column “{name}” has the value “{value}”, which the network has never seen.")
        raise PlaygroundError(message.format(name=feature.name, value=column.cell(unknown[0])))
    return [np.where(codes < 0, np.nan, codes == code) for code in range(len(feature.categories))]


def _table(columns: Mapping[str, Any], options: ReadOptions, numeric: Collection[str] = ()) -> Table:
    """`numeric` are the folded names of columns in which True and False count as 1 and 0."""
    check_shape(columns=len(columns))
    missing = {fold(word) for word in options.missing or ()}
    read = tuple(
        _column(" ".join(name.split()) or default_name(at), values, missing, fold(name) in numeric)
        for at, (name, values) in enumerate(columns.items())
    )
    if len({fold(column.name) for column in read}) < len(read):
        raise PlaygroundError(tr("Two columns have the same name. Give each its own."))
    if len({len(column.written) for column in read}) > 1:
        raise PlaygroundError(tr("Each column needs one value per row."))
    if not read:
        raise PlaygroundError(tr("There is no data: the table is empty."))
    return Table(NAME, read, np.arange(1, len(read[0].written) + 1), True, options=options)


def _column(name: str, values: Any, missing: Collection[str], is_numeric: bool) -> TableColumn:
    cells = cells_of(values)
    if cells.ndim != 1:
        raise PlaygroundError(tr("Each column needs one value per row."))
    check_shape(rows=len(cells))
    nominal = is_categorical(values)
    are_flags = isinstance(next((cell for cell in cells if not is_gap(cell)), None), bool | np.bool_)
    if holds_numbers(cells) and (is_numeric or not are_flags):
        return _Numbers(name, "", numbers_in(cells, name), _NO_ROWS, ".", type="nominal" if nominal else None)
    if cells.dtype.kind == "m":
        return _Numbers(name, "", cells / np.timedelta64(1, "s"), _NO_ROWS, ".")
    if cells.dtype.kind == "M":
        texts = np.where(np.isnat(cells), "", np.datetime_as_string(cells.astype("M8[ms]"))).tolist()
        words = np.flatnonzero(~np.isnat(cells))
        return _Dates(
            name, JOINT.join(texts), np.full(len(cells), np.nan), words, type="date", match_case=True
        )
    texts = [str(cell) if type(cell) in (str, bool) else _text(cell) for cell in cells.tolist()]
    cleaned = {each: each.replace(JOINT, "").encode(errors="replace").decode() for each in set(texts)}
    cleaned |= {each: "" for each in cleaned if missing and fold(each) in missing}
    text = JOINT.join(map(cleaned.__getitem__, texts))
    if nominal:  # stated categories are never numbers, however they are spelled
        words = np.flatnonzero([bool(cleaned[each]) for each in texts])
        return TableColumn(name, text, np.full(len(cells), np.nan), words, type="nominal", keeps_na=True)
    return read_column(name, text, decimal_mark(text))


def _text(cell: object) -> str:
    return cell.decode("latin-1") if isinstance(cell, bytes) else "" if is_gap(cell) else str(cell)
