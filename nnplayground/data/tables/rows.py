"""New rows for a network that already has its schema: to predict, or to test on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nnplayground.data.dataset import PIXELS, Dataset, Floats, Schema
from nnplayground.data.tables.cells import fold, name_key, number_name
from nnplayground.data.tables.column import JOINT, Column, read_column
from nnplayground.data.tables.encode import UNKNOWN, category_codes, check_size, encode, missing_note
from nnplayground.data.tables.idx import is_idx, read_idx
from nnplayground.data.tables.images import (
    find_image_columns,
    one_hot_codes,
    pixel_range,
    square_images,
    to_inputs,
)
from nnplayground.data.tables.names import TARGET_NAMES
from nnplayground.data.tables.source import Report, counted, quoted, read_bytes, silent, stage
from nnplayground.data.tables.table import Table, parse_table
from nnplayground.errors import PlaygroundError


@dataclass(frozen=True, eq=False)
class Rows:
    inputs: Floats  # one row for each row of the file, NaN where a value is missing
    targets: Floats | None  # None without a target column; NaN where it is missing or an unknown class
    notes: tuple[str, ...] = ()
    unknown_class: str | None = None  # a message about the first class that the schema does not have


def read_rows(path: Path | str, schema: Schema, report: Report = silent) -> Rows:
    """Encode a file as the schema's data was. Columns are found by name, or without a header by position."""
    path = Path(path)
    data = read_bytes(path)
    if is_idx(data):
        return _idx_rows(path, data, schema, report)
    values = {fold(value) for feature in schema.features for value in feature.categories}
    values -= {fold(feature.name) for feature in schema.features}
    table = parse_table(path, data, stage(report, 0.0, 0.8), values=values)
    notes = list(table.notes)
    report = stage(report, 0.8, 1.0)
    if schema.kind == "image":
        places, labels = _image_places(table, schema)
        for at in places:
            notes += table.stray_note(table.columns[at])
        inputs = _image_inputs(square_images(table, places), schema, report)
    else:
        places, labels = _by_name(table, schema) if table.has_header else _by_position(table, schema)
        for feature, at in zip(schema.features, places, strict=True):
            column = table.columns[at]
            if not feature.categories and len(column.words) > max(column.number_count, 1):
                raise PlaygroundError(
                    f"Column {quoted(column.name)} holds words, but {quoted(feature.name)} must be numbers."
                )
        inputs = encode(table, places, schema, notes, report)
        notes += missing_note(inputs, schema)

    if not labels:
        return Rows(inputs, None, tuple(notes))
    if len(labels) > 1:
        names = [table.names[at] if table.has_header else str(index) for index, at in enumerate(labels)]
        if not set(names) <= set(schema.classes) and len(names) == len(schema.classes):
            names = list(schema.classes)
        cells = ["" if np.isnan(code) else names[int(code)] for code in one_hot_codes(table, labels)]
        column = read_column(schema.target, JOINT.join(cells), ".")
    else:
        column = table.columns[labels[0]]
    if not schema.classes:
        notes += table.stray_note(column)
    return _with_targets(inputs, column, table.row_numbers.tolist(), schema, notes)


def load_test_set(path: Path | str, schema: Schema, report: Report = silent) -> Dataset:
    """The rows of a file that have a target, encoded by the schema."""
    name = Path(path).name
    rows = read_rows(path, schema, report)
    if rows.unknown_class:
        raise PlaygroundError(f"{name}: {rows.unknown_class}")
    if rows.targets is None or np.isnan(rows.targets).all():
        raise PlaygroundError(f"{name} has no values for the target {quoted(schema.target)} to test against.")
    keep = np.isfinite(rows.targets)
    dropped = () if keep.all() else (f"Dropped {counted(int((~keep).sum()), 'row')} without a target.",)
    return Dataset(name, schema, rows.inputs[keep], rows.targets[keep], notes=rows.notes + dropped)


def _with_targets(
    inputs: Floats, column: Column, row_numbers: Sequence[int], schema: Schema, notes: list[str]
) -> Rows:
    if not schema.classes:
        return Rows(inputs, column.numbers, tuple(notes))
    codes = category_codes(column, schema.classes)
    message = None
    if len(unknown := np.flatnonzero(codes == UNKNOWN)):
        first = int(unknown[0])
        classes = ", ".join(map(quoted, schema.classes[:12])) + (", …" if len(schema.classes) > 12 else ".")
        message = (
            f"row {row_numbers[first]} has the class {quoted(column.cells(first + 1)[-1])}, "
            f"which is not in the training data. The classes are {classes}"
        )
    return Rows(inputs, np.where(codes < 0, np.nan, codes), tuple(notes), message)


def _find(table: Table, names: Sequence[str]) -> list[int | None]:
    """The column for each name. Spaces and punctuation count only where they tell columns apart."""
    exact = {fold(name): at for at, name in enumerate(table.names)}
    taken = {exact.get(fold(name)) for name in names}
    loose = {name_key(name): at for at, name in enumerate(table.names) if at not in taken}
    return [exact[fold(name)] if fold(name) in exact else loose.pop(name_key(name), None) for name in names]


def _by_name(table: Table, schema: Schema) -> tuple[list[int], list[int]]:
    features = schema.features
    *found, target = _find(table, [*(feature.name for feature in features), schema.target])
    places = [at for at in found if at is not None]
    built_in = schema.source_columns is None
    if len(places) == len(features):
        if target is None and built_in:  # nobody can know what a built-in set calls its target
            others = [at for at in range(len(table.columns)) if at not in places]
            named = [at for at in others if name_key(table.names[at]) in TARGET_NAMES]
            return places, named[:1] or (others if len(others) == 1 else [])
        return places, [] if target is None else [target]
    unnamed = all(f.position is not None and f.name == f"column {f.position + 1}" for f in features)
    if unnamed or (built_in and not places and schema.kind != "table"):
        return _by_position(table, schema)
    absent = [quoted(feature.name) for feature, at in zip(features, found, strict=True) if at is None]
    raise PlaygroundError(
        f"The file has no column {', '.join(absent[:10])}{', …' if len(absent) > 10 else ''}, "
        "which the network needs."
    )


def _by_position(table: Table, schema: Schema) -> tuple[list[int], list[int]]:
    count, inputs = len(table.columns), len(schema.features)
    positions = [at if f.position is None else f.position for at, f in enumerate(schema.features)]
    target = next(iter(schema.target_positions), inputs)
    everything = list(range(schema.source_columns or inputs + 1))
    layouts = [
        everything,
        [at for at in everything if at != target],
        sorted([*positions, target]),
        sorted(positions),
    ]
    fitting = [layout for layout in layouts if len(layout) == count]
    if not fitting:
        expected = " or ".join(map(str, sorted({len(layout) for layout in layouts})))
        names = ", ".join(quoted(feature.name) for feature in schema.features[:10])
        raise PlaygroundError(
            f"The file has {counted(count, 'column')} and no names that match, but the network needs "
            f"{expected}. Its inputs are {names}{', …' if inputs > 10 else '.'}"
        )

    def misfits(layout: list[int]) -> float:
        """Cells that cannot be what this layout takes them for."""
        columns = dict(zip(layout, table.columns, strict=True))
        wanted = [(at, feature.categories) for at, feature in zip(positions, schema.features, strict=True)]
        wanted += [(target, schema.classes)] if target in columns else []
        wrong = sum(
            int((category_codes(columns[at], names) == UNKNOWN).sum()) if names else len(columns[at].words)
            for at, names in wanted
        )
        # Of two layouts that both fit, the one whose classes were recognised has more to show for it.
        return wrong - (0.5 if target in columns and schema.classes else 0)

    layout = fitting[0] if len(fitting) == 1 else min(fitting, key=misfits)
    place_of = {position: at for at, position in enumerate(layout)}
    return [place_of[at] for at in positions], [place_of[target]] if target in place_of else []


def _image_places(table: Table, schema: Schema) -> tuple[Sequence[int], Sequence[int]]:
    *found, target = _find(table, [*schema.column_names, schema.target])
    pixels = [at for at in found if at is not None]
    if len(pixels) == PIXELS and target is not None:
        return pixels, [target]
    as_trained = len(table.columns) == schema.source_columns == PIXELS + 1 and not table.has_header
    columns = find_image_columns(table, target)
    if columns and as_trained and len(table) < 20:  # too few rows to tell the label from a corner
        columns = find_image_columns(table, next(iter(schema.target_positions), None))
    if len(pixels) == PIXELS and (columns is None or set(pixels) == set(columns.pixels)):
        return pixels, columns.labels if columns else []
    if columns is None:
        raise PlaygroundError(
            "The network reads images: rows of 256 or 784 pixels, with or without a label. "
            f"The file's {counted(len(table.columns), 'column')} are not that."
        )
    return columns.pixels, columns.labels


def _image_inputs(images: Floats, schema: Schema, report: Report) -> Floats:
    check_size(len(images), PIXELS)
    if np.isnan(images).all():
        raise PlaygroundError("The pixel columns hold no numbers.")
    return to_inputs(images, pixel_range(images, schema.pixel_range), report)


def _idx_rows(path: Path, data: bytes, schema: Schema, report: Report) -> Rows:
    if schema.kind != "image":
        raise PlaygroundError(f"{path.name} holds images, but the network does not read images.")
    images, labels = read_idx(path, data)
    inputs = _image_inputs(images, schema, report)
    if labels is None:
        return Rows(inputs, None)
    column = read_column(schema.target, JOINT.join(map(number_name, labels)), ".")
    return _with_targets(inputs, column, range(1, len(labels) + 1), schema, [])
