"""Data from Python: lists, arrays and data frames. Frames are recognized without importing pandas."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Dataset, Floats
from nnplayground.data.images.greys import as_drawings
from nnplayground.data.images.photos import as_photos
from nnplayground.data.images.pixel_names import (
    PIXEL_COUNTS,
    are_whole_picture,
    check_picture_size,
    named_pixels,
)
from nnplayground.data.specs import Classes, Feature, LabelType, Points, Schema, Series, Table, Values

NO_ANSWER = {"", "nan", "NaN", "<NA>", "NaT"}  # how NumPy and pandas print a gap
LABEL_TYPES: dict[str, LabelType] = {
    "i": "integer",
    "u": "integer",
    "f": "float",
    "b": "boolean",
    "S": "bytes",
}
FEW_CLASSES, MANY_CLASSES = 20, 100
ROWS_PER_CLASS = 10  # of many classes that are not simply numbered


def dataset_from_arrays(rows: Any, answers: Any, names: Iterable[object] | None = None) -> Dataset:
    columns = _named_columns(rows)
    if names is None:
        titles = None if columns is None else list(columns)
    elif isinstance(names, str | bytes) or not np.iterable(names):
        raise PlaygroundError(tr("Give the names as a list, one for each column."))
    else:
        titles = list(map(str, names))
    if columns is None:
        inputs = _numbers(rows)
    else:  # names that are the frame's own say which column is which; any others rename them
        order = titles if titles and set(titles) == set(columns) else list(columns)
        inputs = _side_by_side([_numbers(columns[name], name) for name in order])
    several = _several_targets(answers)
    given = _answers(answers) if several is None else _side_by_side(list(several.values()))
    if inputs.ndim != 2 or not inputs.size or len(given) != len(inputs):
        raise PlaygroundError(tr("Give a table of rows, and one answer per row."))
    count, width = inputs.shape
    if count > limits.MAX_ROWS or width > limits.MAX_INPUTS or inputs.size > limits.MAX_CELLS:
        message = tr("The limits are {rows:,} rows, {columns:,} columns and {cells:,} cells.")
        raise PlaygroundError(
            message.format(rows=limits.MAX_ROWS, columns=limits.MAX_INPUTS, cells=limits.MAX_CELLS)
        )
    titles = [f"x{column + 1}" for column in range(width)] if titles is None else titles
    if len(titles) != width:
        raise PlaygroundError(
            tr("There are {columns} columns but {names} names.").format(columns=width, names=len(titles))
        )
    if several is None:
        targets, classes = _targets(given, categorical=str(getattr(answers, "dtype", "")) == "category")
        heads = [name if isinstance(name := getattr(answers, "name", None), str) and name else "answer"]
    else:
        targets, classes, heads = given, (), list(several)
    features = tuple(map(Feature, titles))
    output = (
        Classes(tuple(heads), classes, LABEL_TYPES.get(given.dtype.kind, "text"))
        if classes
        else Values(tuple(heads))
    )
    schema = Schema((Points if width <= 2 else Table)(features, standardise=True), output)
    return Dataset("table", schema, inputs, targets)


def rows_for(schema: Schema, rows: Any) -> Floats:
    """The rows as `Dataset.inputs` holds them. Columns that have names are matched by them, in any order."""
    columns, wanted = _named_columns(rows), schema.column_names
    pixels = _pixel_columns(list(columns), schema) if columns and schema.input.can_be_drawn else []
    if columns is None:
        numbers = _flattened(np.atleast_2d(_numbers(rows)), schema)
    elif pixels:
        numbers = _side_by_side([_numbers(columns[name], name) for name in pixels])
    elif _is_numbered(wanted) and set(map(_key, columns)).isdisjoint(map(_key, wanted)):
        numbers = _side_by_side([_numbers(values, name) for name, values in columns.items()])
    else:
        known = {_key(name): values for name, values in columns.items()}
        numbers = _side_by_side(
            [each for feature in schema.features for each in _encoded(feature, columns, known)]
        )
        keys = {_key(feature.name) for feature in schema.features}
        check_picture_size(
            list(columns), [at for at, name in enumerate(columns) if _key(name) in keys], schema
        )
    if schema.input.can_be_drawn and numbers.ndim == 2 and (pixels or numbers.shape[1] in PIXEL_COUNTS):
        side = math.isqrt(numbers.shape[1])
        if numbers.shape[1] != schema.input.size:
            return as_drawings(numbers.reshape(-1, side, side), schema)
    if (photo := schema.input.picture) and not (photo.can_be_drawn or schema.scaling) and numbers.ndim > 2:
        is_one = numbers.ndim == 3 and numbers.shape[2] == 3
        if is_one or numbers.shape[3:] in ((), (3,)):
            return as_photos(numbers[None] if is_one else numbers, photo)
    if numbers.shape[1:] != (len(wanted),):
        message = tr("Each row needs {count} numbers, but these have shape {shape}.")
        raise PlaygroundError(message.format(count=len(wanted), shape=numbers.shape))
    return schema.from_source(numbers)


def _flattened(numbers: Floats, schema: Schema) -> Floats:
    """Samples of any shape as rows. A picture's channels may come first or last."""
    picture, size = schema.input.picture, schema.input.size
    if picture and numbers.size == size:
        numbers = numbers.reshape(1, *(side for side in numbers.shape if side > 1))
    if math.prod(numbers.shape[1:]) != size or not (picture or schema.scaling):
        return numbers
    if picture and numbers.ndim == 4 and picture.channels > 1:
        planes = picture.channels, picture.height, picture.width
        if schema.scaling and schema.scaling.planar:
            numbers = numbers if numbers.shape[1:] == planes else np.moveaxis(numbers, 3, 1)
        elif numbers.shape[1:] != picture.shape:
            numbers = np.moveaxis(numbers, 1, 3)
    return numbers.reshape(len(numbers), size)


def series_values(spec: Series, values: Any) -> Floats:
    """One series as a vector, or windows on it as rows. Of named columns, the series' own is taken."""
    if (columns := _named_columns(values)) is not None:
        values = next((each for name, each in columns.items() if _key(name) == _key(spec.name)), values)
    numbers = _numbers(values)
    if numbers.ndim != 1 and numbers.shape[1:] != (spec.window,):
        message = tr("Each row needs {count} numbers, but these have shape {shape}.")
        raise PlaygroundError(message.format(count=spec.window, shape=numbers.shape))
    if np.isnan(numbers[..., -spec.window :]).any():
        raise PlaygroundError(tr("A value in the window is missing, so there can be no forecast."))
    return numbers


def _pixel_columns(names: list[str], schema: Schema) -> list[str]:
    """The columns that hold a picture, row by row. Empty if the network's own names are the ones to go by."""
    wanted = set(map(_key, schema.column_names))
    matched = [at for at, name in enumerate(names) if _key(name) in wanted]
    unlabelled = ["" if _key(name) == _key(schema.target) else name for name in names]
    if len(matched) == schema.input.size and are_whole_picture(unlabelled, matched):
        return []
    if not (pixels := named_pixels(names) or named_pixels(unlabelled)) and len(matched) == schema.input.size:
        message = tr("Each row needs {count} numbers, but these have shape {shape}.")
        raise PlaygroundError(message.format(count=schema.input.size, shape=(len(names),)))
    return [names[at] for at in pixels]


def _named_columns(rows: Any) -> dict[str, Any] | None:
    """The named columns of a data frame, a row of one, a dictionary or a structured array, or None."""
    if isinstance(rows, np.ndarray):
        names = list(rows.dtype.names or ())
    else:
        names = list(
            rows.columns if hasattr(rows, "columns") else rows.keys() if hasattr(rows, "keys") else ()
        )
    if all(isinstance(name, Integral) for name in names) and not isinstance(rows, Mapping):
        return None  # pandas numbers the columns that have no names
    if len(set(map(str, names))) < len(names):
        raise PlaygroundError(tr("Two columns have the same name. Give each its own."))
    return {str(name): rows[name] for name in names}


def _key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _is_numbered(names: Sequence[str]) -> bool:
    """Whether the names are such as x1, x2, …, made up for columns that had none."""
    return all(re.fullmatch(r"(x|\w+ )\d+", _key(name)) for name in names)


def _encoded(feature: Feature, exact: Mapping[str, Any], loose: Mapping[str, Any]) -> list[Floats]:
    def column(name: str) -> Any:
        if _key(name) not in loose:
            raise PlaygroundError(tr("The rows have no column “{name}”.").format(name=name))
        return exact.get(name, loose[_key(name)])

    if not feature.categories:
        return [_numbers(column(feature.name), feature.name)]
    one_hot = [f"{feature.name} = {value}" for value in feature.categories]
    if _key(one_hot[0]) in loose:
        return [_numbers(column(name), name) for name in one_hot]
    cells = np.atleast_1d(np.array(column(feature.name), object))
    texts = np.array([_class_name(cell) for cell in cells], str)
    missing = np.array([_is_missing(cell) for cell in cells], bool)
    if unknown := sorted(set(texts[~missing]) - set(feature.categories)):
        message = tr("The column “{name}” has the value “{value}”, which the network has never seen.")
        raise PlaygroundError(message.format(name=feature.name, value=unknown[0]))
    return [np.where(missing, np.nan, texts == value) for value in feature.categories]


def _class_name(cell: object) -> str:
    """A cell as a class's name. Whole floats lose their ".0", since a gap turns integers into floats."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _side_by_side(columns: list[Floats]) -> Floats:
    if len({each.shape for each in columns}) != 1 or columns[0].ndim > 1:
        raise PlaygroundError(tr("Each column needs one value per row."))
    return np.column_stack(columns)


def _is_missing(cell: object) -> bool:
    return cell is None or str(cell).strip() in NO_ANSWER


def _numbers(values: Any, column: str | None = None) -> Floats:
    try:
        cells = np.asarray(
            np.ma.filled(values.astype(float), np.nan) if np.ma.isMaskedArray(values) else values
        )
        if cells.dtype == object:
            cells = np.where(np.vectorize(_is_missing, [bool])(cells), np.nan, cells)
        if cells.dtype.kind in "cmM":  # which NumPy would turn into some number
            raise TypeError(cells.dtype)
        numbers = cells.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        message = (
            tr("Rows must hold numbers only, and all be equally long: {reason}.")
            if column is None
            else tr("The column “{name}” must hold numbers only: {reason}.")
        )
        raise PlaygroundError(message.format(name=column, reason=str(error).rstrip("."))) from error
    if np.isinf(numbers).any():
        raise PlaygroundError(tr("Rows cannot hold infinite numbers."))
    return numbers


def _several_targets(answers: Any) -> dict[str, Floats] | None:
    """Each target's name and numbers, if the answers have more than one column."""
    columns = (
        _named_columns(answers)
        if getattr(answers, "ndim", 2) == 2 or isinstance(answers, np.ndarray)
        else None
    )
    if columns is None:
        try:
            cells = np.array(answers.tolist() if np.ma.isMaskedArray(answers) else answers, object)
        except ValueError:
            return None
        columns = {f"y{at}": each for at, each in enumerate(cells.T, 1)} if cells.ndim == 2 else {}
    if len(columns) < 2:
        return None
    if len(columns) > limits.MAX_UNITS:
        raise PlaygroundError(tr("There can be at most {most:,} targets.").format(most=limits.MAX_UNITS))
    return {name: _numbers(_answers(values), name) for name, values in columns.items()}


def _answers(answers: Any) -> NDArray[Any]:
    """The answers as a checked 1-D array.

    They pass through objects, because NumPy would turn a NaN among texts into the text “nan”.
    """
    try:
        cells = np.array(answers.tolist() if np.ma.isMaskedArray(answers) else answers, object)
    except ValueError:
        cells = np.array(None)
    if cells.ndim == 2 and cells.shape[1] == 1:
        cells = cells[:, 0]
    if cells.ndim != 1 or any(np.iterable(cell) and not isinstance(cell, str | bytes) for cell in cells):
        raise PlaygroundError(tr("Give a table of rows, and one answer per row."))
    if gaps := [row for row, cell in enumerate(cells) if _is_missing(cell)]:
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
