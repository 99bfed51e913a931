"""From a table and its plan, or straight from a file, to a data set."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from nnplayground.data.dataset import PIXELS, Dataset, Feature, Floats, Kind, Schema, image_schema
from nnplayground.data.tables.cells import number_name
from nnplayground.data.tables.encode import check_size, encode, missing_note
from nnplayground.data.tables.guess import guess_plan
from nnplayground.data.tables.idx import is_idx, read_idx
from nnplayground.data.tables.images import one_hot_codes, pixel_range, square_images, to_inputs
from nnplayground.data.tables.plan import Plan, describe
from nnplayground.data.tables.source import Report, counted, quoted, read_bytes, silent, stage
from nnplayground.data.tables.table import Table, parse_table
from nnplayground.errors import PlaygroundError
from nnplayground.limits import MAX_CLASSES


def load_dataset(path: Path | str, target: str | None = None, report: Report = silent) -> Dataset:
    """Read a file with every guess accepted. The data set's notes list the guesses."""
    path = Path(path)
    data = read_bytes(path)
    if is_idx(data):
        return _idx_dataset(path, data, report)
    table = parse_table(path, data, stage(report, 0.0, 0.8))
    plan = guess_plan(table, target)
    dataset = build_dataset(table, plan, stage(report, 0.8, 1.0))
    return replace(dataset, notes=(*describe(plan).split("\n"), *dataset.notes))


def build_dataset(table: Table, plan: Plan, report: Report = silent) -> Dataset:
    """Encode the table. The notes say what was filled in, dropped and left out."""
    notes = list(table.notes)
    target, classes, targets = _targets(table, plan, notes)
    keep = np.isfinite(targets)
    if not keep.all():
        first = table.row_numbers[np.argmin(keep)]
        notes.append(f"Dropped {counted(int((~keep).sum()), 'row')} without a target, first row {first}.")
    if keep.sum() < 2:
        raise PlaygroundError(f"There is too little to learn from: {counted(int(keep.sum()), 'usable row')}.")
    places = plan.places("number", "category")
    if not places:
        raise PlaygroundError(
            f"No column is left as an input for predicting {quoted(target)}. "
            "Ids, names, dates, free text and constant columns are left out."
        )
    check_size(int(keep.sum()), plan.input_count)

    if plan.images:
        schema, inputs = _images(table, places, notes, report)
        inputs = inputs[keep]
    else:
        features = tuple(_feature(table, plan, at) for at in places)
        plottable = len(features) <= 2 and not plan.places("category")
        kind: Kind = "points" if plottable else "table"
        schema = Schema(kind, features, (target,), standardise=True)
        inputs = encode(table, places, schema, notes, report, keep)
        notes += missing_note(inputs, schema)
    if ignored := [quoted(plan.columns[at].name) for at in plan.places("ignored")]:
        notes.append(f"Left out {', '.join(ignored[:20])}{', …' if len(ignored) > 20 else '.'}")
    schema = replace(
        schema,
        targets=(target,),
        classes=classes,
        source_columns=len(table.columns),
        target_positions=(plan.places("target")[0],),
    )
    report(1.0)
    return Dataset(table.name, schema, inputs, targets[keep], notes=tuple(notes))


def _feature(table: Table, plan: Plan, at: int) -> Feature:
    column = table.columns[at]
    as_category = plan.columns[at].role == "category"
    if not (column.present if as_category else column.number_count):
        raise PlaygroundError(
            f"Column {quoted(column.name)} holds no {'values' if as_category else 'numbers'}."
        )
    return Feature(column.name, column.categories[0] if as_category else (), at)


def _targets(table: Table, plan: Plan, notes: list[str]) -> tuple[str, tuple[str, ...], Floats]:
    """The target's name, its classes, and each row's answer or NaN."""
    places = plan.places("target")
    if not places:
        why = "The images have no labels" if plan.images else "No column is the target"
        raise PlaygroundError(f"{why}, so there is nothing to learn.")
    if len(places) > 1:
        if plan.task == "regression":
            raise PlaygroundError("A target with one column for each class cannot be predicted as a number.")
        names = [table.names[at] if table.has_header else str(index) for index, at in enumerate(places)]
        return "label", tuple(names), one_hot_codes(table, places)

    column = table.columns[places[0]]
    name = "label" if plan.images and not table.has_header else column.name
    if column.distinct < 2:
        raise PlaygroundError(
            f"The target {quoted(name)} {'has only one value' if column.distinct else 'is empty'} in "
            f"{counted(len(table), 'row')}, so there is nothing to learn."
        )
    if plan.task == "regression" and not column.number_count:
        raise PlaygroundError(f"The target {quoted(name)} holds no numbers, so it cannot be a regression.")
    if column.is_numeric or plan.task == "regression":
        notes += table.stray_note(column)
    if plan.task == "regression":
        return name, (), column.numbers
    _check_classes(name, column.distinct)
    classes, codes = column.categories
    return name, classes, np.where(codes < 0, np.nan, codes)


def _check_classes(target: str, count: int) -> None:
    if count > MAX_CLASSES:
        raise PlaygroundError(
            f"The target {quoted(target)} has {count:,} values: the limit is {MAX_CLASSES:,} classes."
        )


def _images(table: Table, places: list[int], notes: list[str], report: Report) -> tuple[Schema, Floats]:
    images = square_images(table, places)
    if np.isnan(images).all():
        raise PlaygroundError("The pixel columns hold no numbers.")
    for at in places:
        notes += table.stray_note(table.columns[at])
    if gaps := int(np.isnan(images).sum()):
        notes.append(f"Filled in {counted(gaps, 'missing pixel')} as paper.")
    schema, inputs = _pictures(images, notes, report)
    if len(places) == PIXELS:
        names = [table.names[at] for at in places] if table.has_header else schema.column_names
        features = tuple(Feature(name, position=at) for name, at in zip(names, places, strict=True))
        schema = replace(schema, features=features)
    return schema, inputs


def _pictures(images: Floats, notes: list[str], report: Report) -> tuple[Schema, Floats]:
    paper, ink = pixel_range(images)
    _, height, width = images.shape
    notes.append(f"Images of {width}×{height} pixels, with paper {paper:g} and ink {ink:g}.")
    return replace(image_schema(), pixel_range=(paper, ink)), to_inputs(images, (paper, ink), report)


def _idx_dataset(path: Path, data: bytes, report: Report) -> Dataset:
    images, labels = read_idx(path, data)
    if labels is None:
        raise PlaygroundError(
            f"The labels for {path.name} were not found. They belong in the same folder, "
            "named like it with “labels” in place of “images”."
        )
    values, codes = np.unique(labels, return_inverse=True)
    if len(values) < 2:
        raise PlaygroundError("All images have the same label, so there is nothing to learn.")
    _check_classes("label", len(values))
    check_size(len(images), PIXELS)
    notes: list[str] = []
    schema, inputs = _pictures(images, notes, report)
    schema = replace(schema, targets=("label",), classes=tuple(map(number_name, values)))
    return Dataset(path.name.split(".")[0], schema, inputs, codes.astype(np.float64), notes=tuple(notes))
