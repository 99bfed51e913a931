"""Rows from Python for a network that already has its schema."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, tr
from nnplayground.data.columns import (
    cells_of,
    holds_numbers,
    named_columns,
    numbers_in,
    side_by_side,
    strings_in,
)
from nnplayground.data.dataset import Floats
from nnplayground.data.images.arrays import picture_rows, uneven_pictures
from nnplayground.data.images.greys import as_drawings
from nnplayground.data.images.pixel_names import (
    PIXEL_COUNTS,
    are_whole_picture,
    check_picture_size,
    named_pixels,
)
from nnplayground.data.sequences import sequence_notes
from nnplayground.data.specs import Feature, LetterSequence, Schema, Series


def rows_for(schema: Schema, rows: Any, notes: list[Text], refuse_unknown: bool = True) -> Floats:
    """The rows as `Dataset.inputs` holds them. Columns that have names are matched by them, in any order.

    Without `refuse_unknown`, a category that training never saw counts as missing.
    """
    if sequence := schema.input.sequence:
        return _sequence_rows(sequence, rows, notes)
    if schema.input.picture and (pictures := uneven_pictures(rows)):
        return np.vstack([rows_for(schema, each, notes) for each in pictures])
    columns, wanted = named_columns(rows, schema.features[0].name.isdigit()), schema.column_names
    if columns is None and not holds_numbers(rows := cells_of(rows)):
        columns = _by_position(schema, rows)
    pixels = _pixel_columns(list(columns), schema) if columns and schema.input.can_be_drawn else []
    if columns is None:
        numbers = numbers_in(rows)
        is_column = numbers.ndim == 1 and len(wanted) == 1
        numbers = _flattened(numbers[:, None] if is_column else np.atleast_2d(numbers), schema)
    elif pixels:
        numbers = side_by_side([numbers_in(columns[name], name) for name in pixels])
    elif _is_numbered(wanted) and set(map(_key, columns)).isdisjoint(map(_key, wanted)):
        numbers = side_by_side([numbers_in(values, name) for name, values in columns.items()])
    else:
        known = {_key(name): values for name, values in columns.items()} | columns
        numbers = side_by_side(
            [
                each
                for feature in schema.features
                for each in _encoded(feature, known, schema, notes, refuse_unknown)
            ]
        )
        keys = {_key(feature.name) for feature in schema.features}
        check_picture_size(
            list(columns), [at for at, name in enumerate(columns) if _key(name) in keys], schema
        )
    if schema.input.can_be_drawn and numbers.ndim == 2 and (pixels or numbers.shape[1] in PIXEL_COUNTS):
        side = math.isqrt(numbers.shape[1])
        if numbers.shape[1] != schema.input.size:
            return as_drawings(numbers.reshape(-1, side, side), schema)
    is_square = numbers.ndim == 2 and numbers.shape[0] == numbers.shape[1] != len(wanted)
    if schema.input.picture and not schema.scaling and (numbers.ndim > 2 or is_square):
        return picture_rows(numbers, schema)
    if numbers.shape[1:] != (len(wanted),):
        message = tr("Each row needs {count} numbers, but these have shape {shape}.")
        raise PlaygroundError(message.format(count=len(wanted), shape=numbers.shape))
    return schema.from_source(numbers if columns or schema.input.picture else _without_codes(numbers, schema))


def _without_codes(numbers: Floats, schema: Schema) -> Floats:
    """The rows with NaN for each number that stood for a missing value in training."""
    formats = [each.format for each in schema.features for _ in range(each.width)]
    coded = [(at, each.missing_codes) for at, each in enumerate(formats) if each and each.missing_codes]
    numbers = numbers.copy() if coded else numbers
    for at, codes in coded:
        numbers[np.isin(numbers[:, at], codes), at] = np.nan
    return numbers


def _sequence_rows(spec: LetterSequence, rows: Any, notes: list[Text]) -> Floats:
    if columns := named_columns(rows):
        named = [
            values for name, values in columns.items() if len(columns) == 1 or _key(name) == _key(spec.name)
        ]
        rows = next(iter(named), None)
    if (texts := [rows] if isinstance(rows, str) else strings_in(rows)) is None:
        message = tr("Give the sequences as a list of strings, or as a column “{name}”.")
        raise PlaygroundError(message.format(name=spec.name))
    notes += sequence_notes(spec, texts)
    return spec.rows(texts)


def _by_position(schema: Schema, cells: Any) -> dict[str, Any] | None:
    """Rows that hold text, by column: those of the network, or all that it was built from."""
    features = schema.features
    cells = cells.reshape(-1, 1) if cells.ndim == 1 and len(features) == 1 else np.atleast_2d(cells)
    if schema.source_columns is None:
        return None
    if cells.shape[1] == len(features):
        return {feature.name: cells[:, at] for at, feature in enumerate(features)}
    places = [at for at in range(schema.source_columns) if at not in schema.target_positions]
    if cells.shape[1] != len(places):
        return None
    return {each.name: cells[:, places.index(each.position)] for each in features if each.position in places}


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
    if (columns := named_columns(values)) is not None:
        values = next((each for name, each in columns.items() if _key(name) == _key(spec.name)), values)
    numbers = numbers_in(values)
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


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).split()).casefold()


def _is_numbered(names: Sequence[str]) -> bool:
    """Whether the names are such as x1, x2, …, made up for columns that had none."""
    return all(re.fullmatch(r"(x|\w+ )\d+", _key(name)) for name in names)


def _encoded(
    feature: Feature, known: Mapping[str, Any], schema: Schema, notes: list[Text], refuse_unknown: bool
) -> list[Floats]:
    def column(name: str) -> Any:
        if _key(name) not in known:
            raise PlaygroundError(tr("The rows have no column “{name}”.").format(name=name))
        return known.get(name, known[_key(name)])

    if not (feature.categories or feature.format):
        return [numbers_in(column(feature.name), feature.name)]
    one_hot = [f"{feature.name} = {value}" for value in feature.categories]
    if one_hot and _key(one_hot[0]) in known:
        return [numbers_in(column(name), name) for name in one_hot]
    from nnplayground.data.tables.frames import read_feature  # slow to import

    return read_feature(feature, column(feature.name), schema, notes, refuse_unknown)
