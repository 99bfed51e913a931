"""The columns of data frames, dictionaries and arrays. No library of data frames is imported."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.data.specs import LabelType

GAPS = {"", "nan", "NaN", "<NA>", "NaT"}  # how NumPy and pandas print one
LABEL_TYPES: dict[str, LabelType] = {
    "i": "integer",
    "u": "integer",
    "f": "float",
    "b": "boolean",
    "S": "bytes",
}


def is_frame(rows: Any) -> bool:
    return (
        hasattr(type(rows), "collect")
        or hasattr(rows, "columns")
        or isinstance(rows, Mapping)
        or _are_records(rows)
    )


def named_columns(rows: Any, numbered: bool = False) -> dict[str, Any] | None:
    """The columns of a data frame, a row of one, a dictionary, a list of those or a structured array.

    Anything else gives None. So does a frame whose columns are just numbered, unless those are wanted.
    """
    if hasattr(type(rows), "collect"):
        raise PlaygroundError(tr("A lazy data frame holds no rows yet. Call its collect() first."))
    if isinstance(rows, type):
        return None
    if _are_records(rows):
        keys = dict.fromkeys(key for record in rows for key in record)
        rows = {key: [record.get(key) for record in rows] for key in keys}
    if isinstance(rows, np.ndarray):
        names = list(rows.dtype.names or ())
    elif hasattr(rows, "columns"):
        names = list(rows.column_names if hasattr(type(rows), "column_names") else rows.columns)
    else:
        names = list(rows.keys() if hasattr(rows, "keys") else ())
    are_numbered = all(isinstance(name, Integral) for name in names) and not isinstance(rows, Mapping)
    if are_numbered and not (numbered and hasattr(rows, "columns")):
        return None
    if len(set(map(str, names))) < len(names):
        raise PlaygroundError(tr("Two columns have the same name. Give each its own."))
    return {str(name): rows[name] for name in names}


def _are_records(rows: Any) -> bool:
    return isinstance(rows, list) and bool(rows) and all(isinstance(row, Mapping) for row in rows)


def is_categorical(column: Any) -> bool:
    return str(getattr(column, "dtype", "")).lower().startswith(("categor", "enum"))


def is_gap(cell: object) -> bool:
    return cell is None or str(cell).strip() in GAPS


def cells_of(values: Any) -> NDArray[Any]:
    """Values as an array. Text stays objects, because NumPy would turn the numbers among it into text."""
    if np.ma.isMaskedArray(values):
        values = values.tolist()
    elif hasattr(type(values), "detach"):  # a PyTorch tensor
        values = values.detach().cpu()
    elif hasattr(type(values), "toarray"):  # a sparse matrix
        values = values.toarray()
    is_pandas_or_polars = hasattr(type(values), "to_numpy") and not hasattr(type(values), "to_pylist")
    try:
        cells = np.asarray(values.to_numpy() if is_pandas_or_polars else values)
    except (TypeError, ValueError) as error:
        message = tr("Rows must all be equally long: {reason}.")
        raise PlaygroundError(message.format(reason=str(error).rstrip("."))) from error
    return np.array(values, object) if cells.dtype.kind == "U" else cells


def holds_numbers(cells: NDArray[Any]) -> bool:
    """Whether nothing but numbers and gaps is among the cells."""
    if cells.dtype != object:
        return cells.dtype.kind in "biuf"
    return all(
        isinstance(cell, np.bool_) or hasattr(cell, "__float__") or is_gap(cell) for cell in cells.flat
    )


def strings_in(rows: Any) -> list[str] | None:
    """The rows, if each is one string, with empty ones for gaps."""
    if (
        isinstance(rows, str)
        or is_frame(rows)
        or (cells := cells_of(rows)).ndim != 1
        or cells.dtype != object
    ):
        return None
    if not all(isinstance(cell, str) or is_gap(cell) for cell in cells):
        return None
    return [cell if isinstance(cell, str) else "" for cell in cells]


def numbers_in(values: Any, column: str | None = None) -> Floats:
    """A copy of the values as floats, with NaN for gaps."""
    cells = cells_of(values)
    try:
        if cells.dtype == object:
            cells = np.where(np.vectorize(is_gap, [bool])(cells), np.nan, cells)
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
        if column is None:
            raise PlaygroundError(tr("Rows cannot hold infinite numbers."))
        raise PlaygroundError(tr("The column “{name}” holds an infinite number.").format(name=column))
    return numbers


def side_by_side(columns: list[Floats]) -> Floats:
    if len({each.shape for each in columns}) != 1 or columns[0].ndim > 1:
        raise PlaygroundError(tr("Each column needs one value per row."))
    return np.column_stack(columns)
