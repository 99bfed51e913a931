"""Rows and answers from Python as a data set."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.columns import (
    LABEL_TYPES,
    cells_of,
    holds_numbers,
    is_categorical,
    is_frame,
    is_gap,
    named_columns,
    numbers_in,
    side_by_side,
    strings_in,
)
from nnplayground.data.dataset import Dataset, Floats
from nnplayground.data.images.arrays import read_pictures, uneven_pictures
from nnplayground.data.read_options import GUESS, ReadOptions
from nnplayground.data.specs import Classes, Feature, Output, Points, Schema, Table, Values

FEW_CLASSES, MANY_CLASSES = 20, 100
ROWS_PER_CLASS = 10  # of many classes that are not simply numbered


def dataset_from_arrays(
    rows: Any, answers: Any, names: Iterable[object] | None = None, options: ReadOptions = GUESS
) -> Dataset:
    return labelled(rows, *read_answers(answers), names, options)


def labelled(
    rows: Any,
    output: Output,
    targets: Floats,
    names: Iterable[object] | None = None,
    options: ReadOptions = GUESS,
) -> Dataset:
    """The rows with those targets. Plain numbers are taken as they are; others are read as in a file."""
    if isinstance(names, str | bytes) or not (names is None or np.iterable(names)):
        raise PlaygroundError(tr("Give the names as a list, one for each column."))
    titles = None if names is None else list(map(str, names))
    if pictures := uneven_pictures(rows):
        return _of_pictures(pictures, output, targets, options)
    if (columns := named_columns(rows)) is None:
        cells = cells_of(rows)
        _check_rows(len(cells) if cells.ndim and cells.size else 0, targets)
        if cells.ndim > 2:
            return _of_pictures([cells], output, targets, options)
        cells = cells.reshape(len(cells), -1)
        are_sequences = (
            not (options.roles or is_categorical(rows))
            and bool(strings_in(rows))
            and not _are_numerals(cells)
        )
        if are_sequences:
            titles, options = titles or ["sequence"], replace(options, roles={"1": "sequence"})
        titles = _titles(titles, cells.shape[1])
        if options == GUESS and holds_numbers(cells):
            return _of_numbers(numbers_in(cells), titles, output, targets)
        columns = dict(zip(titles, cells.T, strict=True))
    elif titles is not None and set(titles) == set(columns):  # the frame's own say which column is which
        columns = {title: columns[title] for title in titles}
    elif titles is not None:
        columns = dict(zip(_titles(titles, len(columns)), columns.values(), strict=True))
    if options == GUESS and are_plain_numbers(columns):
        inputs = side_by_side([numbers_in(values, name) for name, values in columns.items()])
        return _of_numbers(inputs, list(columns), output, targets)
    from nnplayground.data.tables.frames import frame_inputs  # slow to import

    _check_rows(min((cells_of(values).size for values in columns.values()), default=0), targets)
    read = frame_inputs(columns, len(targets), output.title, options)
    return replace(read, schema=replace(read.schema, output=output), targets=targets)


def are_plain_numbers(columns: Mapping[str, Any]) -> bool:
    return all(not is_categorical(values) and holds_numbers(cells_of(values)) for values in columns.values())


def _check_rows(count: int, targets: Floats) -> None:
    if not count or count != len(targets):
        message = tr("Give a table of rows, and one answer per row (rows: {rows:,}, answers: {answers:,}).")
        raise PlaygroundError(message.format(rows=count, answers=len(targets)))


def _are_numerals(strings: NDArray[Any]) -> bool:
    return not any(re.search(r"[^\d\s.,eE+-]", each) for each in strings.flat if isinstance(each, str))


def _titles(titles: list[str] | None, width: int) -> list[str]:
    if titles is None:
        return [f"x{column + 1}" for column in range(width)]
    if len(titles) != width:
        raise PlaygroundError(
            tr("There are {columns} columns but {names} names.").format(columns=width, names=len(titles))
        )
    return titles


def _of_pictures(
    batches: list[NDArray[Any]], output: Output, targets: Floats, options: ReadOptions
) -> Dataset:
    _check_rows(sum(map(len, batches)), targets)
    spec, pixels = read_pictures(batches, options)
    return Dataset("pictures", Schema(spec, output), pixels, targets)


def _of_numbers(inputs: Floats, titles: list[str], output: Output, targets: Floats) -> Dataset:
    count, width = inputs.shape
    _check_rows(count, targets)
    if count > limits.MAX_ROWS or width > limits.MAX_INPUTS or inputs.size > limits.MAX_CELLS:
        message = tr("The limits are {rows:,} rows, {columns:,} columns and {cells:,} cells.")
        raise PlaygroundError(
            message.format(rows=limits.MAX_ROWS, columns=limits.MAX_INPUTS, cells=limits.MAX_CELLS)
        )
    spec = (Points if width <= 2 else Table)(tuple(map(Feature, titles)), standardise=True)
    return Dataset("table", Schema(spec, output), inputs, targets)


def read_answers(answers: Any) -> tuple[Output, Floats]:
    """What is to be predicted, and each row's targets."""
    if (several := _several_targets(answers)) is not None:
        return Values(tuple(several)), side_by_side(list(several.values()))
    if is_frame(answers) and (columns := named_columns(answers)):
        (answers,) = columns.values()
    given = _answers(answers)
    targets, classes = _targets(given, is_categorical(answers))
    heads = (name if isinstance(name := getattr(answers, "name", None), str) and name else "answer",)
    return Classes(heads, classes, LABEL_TYPES.get(given.dtype.kind, "text")) if classes else Values(
        heads
    ), targets


def answers_for(schema: Schema, answers: Any) -> Floats:
    """The targets of new rows, as a data set with that schema holds them."""
    if not schema.classes:
        several = _several_targets(answers) or {"": numbers_in(_answers(answers))}
        if len(several) != len(schema.targets):
            raise PlaygroundError(tr("Give a table of rows, and one answer per row."))
        return side_by_side(
            [several[name] for name in (schema.targets if {*schema.targets} == {*several} else several)]
        )
    places = {
        label: at for each in (schema.classes, schema.output.typed_classes) for at, label in enumerate(each)
    }
    values, indices = np.unique(_answers(answers), return_inverse=True)
    found = [places.get(value, places.get(str(value))) for value in values.tolist()]
    if None in found:
        message = tr("The test rows have the class “{name}”, which is not in the training data.")
        raise PlaygroundError(message.format(name=values[found.index(None)]))
    return np.array(found, float)[indices]


def _several_targets(answers: Any) -> dict[str, Floats] | None:
    """Each target's name and numbers, if the answers have more than one column."""
    columns = (
        named_columns(answers)
        if getattr(answers, "ndim", 2) == 2 or isinstance(answers, np.ndarray)
        else None
    )
    if columns is None:
        cells = _answer_cells(answers)
        columns = {f"y{at}": each for at, each in enumerate(cells.T, 1)} if cells.ndim == 2 else {}
    if len(columns) < 2:
        return None
    if len(columns) > limits.MAX_UNITS:
        raise PlaygroundError(tr("There can be at most {most:,} targets.").format(most=limits.MAX_UNITS))
    return {name: numbers_in(_answers(values), name) for name, values in columns.items()}


def _answer_cells(answers: Any) -> NDArray[Any]:
    try:
        return cells_of(answers)
    except PlaygroundError:
        raise PlaygroundError(tr("Give a table of rows, and one answer per row.")) from None


def _answers(answers: Any) -> NDArray[Any]:
    """The answers as a checked 1-D array."""
    cells = _answer_cells(answers)
    if cells.ndim == 2 and cells.shape[1] == 1:
        cells = cells[:, 0]
    if cells.ndim == 1 and cells.dtype.kind in "biuf" and not np.isnan(cells).any():
        return cells
    if cells.ndim != 1 or any(np.iterable(cell) and not isinstance(cell, str | bytes) for cell in cells):
        raise PlaygroundError(tr("Give a table of rows, and one answer per row."))
    if gaps := [row for row, cell in enumerate(cells) if is_gap(cell)]:
        message = tr("Every row needs an answer, but the one at index {index} is missing ({count:,} in all).")
        raise PlaygroundError(message.format(index=gaps[0], count=len(gaps)))
    given = np.array(cells.tolist())
    if given.dtype == object:
        return given.astype(float if all(isinstance(cell, Real | Decimal) for cell in cells) else str)
    if given.dtype.kind == "c":
        raise PlaygroundError(tr("The answers cannot be complex numbers."))
    return given


def _targets(answers: NDArray[Any], categorical: bool) -> tuple[Floats, tuple[str, ...]]:
    """The values to predict and no classes, or each row's class index and the classes."""
    values, indices = np.unique(answers, return_inverse=True)
    kind = answers.dtype.kind
    are_classes = categorical or (_look_like_classes(values, len(answers)) if kind in "iu" else kind != "f")
    names = (value.decode("latin-1") if kind == "S" else str(value) for value in values)
    classes = tuple(names) if are_classes else ()
    targets = (indices if are_classes else answers).astype(np.float64)
    if len(classes) == 1 or len(classes) > limits.MAX_CLASSES or not np.isfinite(targets).all():
        message = tr("The answers must be finite numbers, or from 2 to {most:,} classes.")
        raise PlaygroundError(message.format(most=limits.MAX_CLASSES))
    return targets, classes


def _look_like_classes(values: NDArray[np.integer], rows: int) -> bool:
    """Whether integers look like classes, which come up again and again, unlike prices and counts."""
    count = len(values)
    numbered = values[0] in (0, 1) and int(values[-1]) - int(values[0]) == count - 1
    if count <= 2 or (numbered and count <= FEW_CLASSES):
        return True
    if count <= FEW_CLASSES or (numbered and count <= limits.MAX_CLASSES):
        return rows >= 2 * count
    return count <= MANY_CLASSES and rows >= ROWS_PER_CLASS * count
