"""From a table and its plan, or straight from a file, to a data set."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, lazy_ngettext, lazy_tr, tr
from nnplayground.base.limits import MAX_CLASSES, MAX_PHOTO_SIDE
from nnplayground.data import specs
from nnplayground.data.dataset import Dataset, Floats
from nnplayground.data.images.greys import are_digits_from_zero, pixel_range, to_inputs
from nnplayground.data.images.photos import as_photos, reading_note
from nnplayground.data.images.pixel_names import in_picture_order
from nnplayground.data.read_options import GUESS, ReadOptions
from nnplayground.data.sequences import repeats_note, sequence_notes, sequence_spec
from nnplayground.data.specs import (
    DRAWING,
    Classes,
    Drawing,
    Feature,
    NumberFormat,
    Output,
    Picture,
    Points,
    Schema,
    Values,
)
from nnplayground.data.tables.cells import number_name
from nnplayground.data.tables.column import TableColumn
from nnplayground.data.tables.encode import (
    case_note,
    check_size,
    dropped_note,
    encode,
    missing_note,
    override_notes,
    stray_note,
    value_notes,
)
from nnplayground.data.tables.formats import number_format
from nnplayground.data.tables.guess import guess_plan, target_names
from nnplayground.data.tables.idx import is_idx, read_idx
from nnplayground.data.tables.images import DIGITS, FROM_ONE, one_hot_codes, square_images
from nnplayground.data.tables.plan import Plan, notes_on
from nnplayground.data.tables.series import build_series, is_series, timeline_of
from nnplayground.data.tables.source import Report, listed, quoted, read_bytes, silent, stage
from nnplayground.data.tables.table import Table, parse_table, with_guessed_formats


def load_dataset(
    path: Path | str,
    target: str | Sequence[str] | None = None,
    report: Report = silent,
    sheet: str | None = None,
    options: ReadOptions = GUESS,
) -> Dataset:
    """Read a file, guessing what the options leave open. The data set's notes list the guesses."""
    path = Path(path)
    data = read_bytes(path)
    if is_idx(data):
        return _idx_dataset(path, data, report, options)
    table = parse_table(
        path, data, stage(report, 0.0, 0.8), sheet=sheet, wanted=target_names(target), options=options
    )
    table = with_guessed_formats(table)
    plan = guess_plan(table, target, options)
    dataset = build_dataset(table, plan, stage(report, 0.8, 1.0))
    described = () if dataset.schema.input.series else notes_on(plan, dataset.schema.input.picture or DRAWING)
    return replace(dataset, notes=(*described, *dataset.notes))


def build_dataset(table: Table, plan: Plan, report: Report = silent) -> Dataset:
    """Encode the table. The notes say what was filled in, dropped and left out."""
    if is_series(table, plan):
        return build_series(table, plan)
    notes = list(table.notes)
    if table.is_fasta and not any(table.columns[at].distinct > 1 for at in plan.places("target")):
        message = tr(
            "The FASTA headers name no classes. Write them as “>name|class”, or open a folder "
            "with one FASTA file for each class."
        )
        raise PlaygroundError(message)
    output, formats, targets = _targets(table, plan, notes)
    keep = np.isfinite(targets.sum(axis=1))
    notes += dropped_note(table.row_numbers[~keep])
    if keep.sum() < 2:
        raise PlaygroundError(tr("There is too little to learn from: fewer than two rows can be used."))
    places = plan.places("number", "category", "sequence")
    if not places:
        message = tr(
            "No column is left as an input for predicting {target}. "
            "Ids, names, dates, free text and constant columns are left out."
        )
        hint = [] if output.classes else [tr("To forecast it from its own past, give --as series.")]
        raise PlaygroundError(" ".join([message.format(target=listed(output.names)), *hint]))
    check_size(int(keep.sum()), plan.input_count)

    if plan.images:
        picture, inputs = _images(table, in_picture_order(table.names, places), notes, report)
        inputs = inputs[keep]
        if (
            picture.can_be_drawn
            and output.classes == FROM_ONE
            and are_digits_from_zero(inputs, targets[keep, 0])
        ):
            output = replace(output, classes=DIGITS)
            notes.append(lazy_tr("The labels run from 1 to 10, and were matched to the digits 0 to 9."))
        schema = Schema(picture, output)
    elif plan.places("sequence"):
        column = table.columns[places[0]]
        texts = list(compress(column.sequences(), keep))
        spec = sequence_spec(column.name, texts, places[0])
        schema, inputs = Schema(spec, output), spec.rows(texts)
        notes += sequence_notes(spec, texts) + repeats_note(inputs)
    else:
        features = tuple(_feature(table, plan, at, notes) for at in places)
        plottable = len(features) <= 2 and not plan.places("category")
        schema = Schema((Points if plottable else specs.Table)(features, standardise=True), output)
        inputs = encode(table, places, schema, notes, report, keep)
        notes += missing_note(inputs, schema)
    used = [table.columns[at] for at in plan.places("number", "category", "target")]
    notes += override_notes(used, guessed_codes=table.options.missing is None)
    if ignored := [plan.columns[at].name for at in plan.places("ignored")]:
        notes.append(lazy_tr("Left out {columns}.").format(columns=listed(ignored, 20)))
    schema = replace(
        schema,
        source_columns=len(table.columns),
        target_positions=tuple(plan.places("target")[: len(output.names)]),
        target_formats=formats,
        missing=table.options.missing,
    )
    timeline = timeline_of(table, plan, keep, notes)
    report(1.0)
    return Dataset(table.name, schema, inputs, targets[keep], notes=tuple(notes), timeline=timeline)


def _feature(table: Table, plan: Plan, at: int, notes: list[Text]) -> Feature:
    column = table.columns[at]
    if plan.columns[at].role == "number":
        if not column.number_count:
            raise PlaygroundError(tr("Column {column} holds no numbers.").format(column=quoted(column.name)))
        return Feature(column.name, (), at, number_format(column))
    if not column.present:
        raise PlaygroundError(tr("Column {column} holds no values.").format(column=quoted(column.name)))
    notes += case_note(column)
    return Feature(
        column.name, column.categories[0], at, number_format(column) if column.is_numeric else None
    )


def _targets(
    table: Table, plan: Plan, notes: list[Text]
) -> tuple[Output, tuple[NumberFormat | None, ...], Floats]:
    """What is to be predicted, how its columns were written, and its values (rows, targets) or NaN."""
    places = plan.places("target")
    if not places and plan.images:
        raise PlaygroundError(tr("The images have no labels, so there is nothing to learn."))
    if not places:
        raise PlaygroundError(tr("No column is the target, so there is nothing to learn."))
    if len(places) > 1 and plan.task != "regression":
        classes = tuple(table.names[at] if table.has_header else str(i) for i, at in enumerate(places))
        return Classes(("label",), classes), (), one_hot_codes(table, places)[:, None]

    columns = [table.columns[at] for at in places]
    unnamed = plan.images and not table.has_header and len(columns) == 1
    names = ("label",) if unnamed else tuple(column.name for column in columns)
    for name, column in zip(names, columns, strict=True):
        _check_target(name, column, plan.task == "regression", len(columns) > 1)
        numbers = column.is_numeric or plan.task == "regression"
        notes += value_notes(table, column) + (stray_note(table, column) if numbers else case_note(column))
    formats = tuple(number_format(c) if c.is_numeric or plan.task == "regression" else None for c in columns)
    if plan.task == "regression":
        return Values(names), formats, np.column_stack([column.numbers for column in columns])
    _check_classes(names[0], columns[0].distinct)
    classes, codes = columns[0].categories
    return Classes(names, classes), formats, np.where(codes < 0, np.nan, codes)[:, None]


def _check_target(name: str, column: TableColumn, regression: bool, several: bool) -> None:
    if not column.distinct:
        message = tr("The target {target} is empty, so there is nothing to learn.")
    elif column.distinct == 1:
        message = tr("The target {target} has only one value, so there is nothing to learn.")
    elif several and not column.is_numeric:
        message = tr("The target {target} holds words. Several targets must all be numbers.")
    elif regression and not column.number_count:
        message = tr("The target {target} holds no numbers, so it cannot be a regression.")
    else:
        return
    raise PlaygroundError(message.format(target=quoted(name)))


def _check_classes(target: str, count: int) -> None:
    if count > MAX_CLASSES:
        message = tr("The target {target} has {count:,} values: the limit is {limit:,} classes.")
        raise PlaygroundError(message.format(target=quoted(target), count=count, limit=MAX_CLASSES))


def _images(table: Table, places: list[int], notes: list[Text], report: Report) -> tuple[Picture, Floats]:
    images = square_images(table, places)
    for at in places:
        notes += stray_note(table, table.columns[at])
    if gaps := int(np.isnan(images).sum()):
        message = lazy_ngettext(
            "Filled in {count:,} missing pixel as paper.",
            "Filled in {count:,} missing pixels as paper.",
            gaps,
        )
        notes.append(message.format(count=gaps))
    picture, inputs = _pictures(images, table.options, notes, report)
    if len(places) == picture.size:
        names = [table.names[at] for at in places] if table.has_header else picture.column_names
        features = tuple(Feature(name, position=at) for name, at in zip(names, places, strict=True))
        picture = replace(picture, features=features)
    return picture, inputs


def _pictures(
    images: Floats, options: ReadOptions, notes: list[Text], report: Report
) -> tuple[Picture, Floats]:
    paper, ink = pixel_range(images)
    _, height, width = images.shape
    if options.pictures == "photos":
        side = options.image_size or min(max(height, width), MAX_PHOTO_SIDE)
        photo = Picture(height=side, width=side, pixel_range=(min(paper, ink), max(paper, ink)))
        notes.append(reading_note(photo, guessed=False))
        return photo, as_photos(images, photo, report)
    check_size(len(images), DRAWING.size)
    message = lazy_tr("Images of {width}×{height} pixels, with paper {paper:g} and ink {ink:g}.")
    notes.append(message.format(width=width, height=height, paper=paper, ink=ink))
    if (height, width) != DRAWING.shape[:2]:
        notes.append(reading_note(DRAWING, not options.pictures))
    return Drawing(pixel_range=(paper, ink)), to_inputs(images, (paper, ink), report)


def _idx_dataset(path: Path, data: bytes, report: Report, options: ReadOptions) -> Dataset:
    images, labels = read_idx(path, data)
    if labels is None:
        message = tr(
            "The labels for {file} were not found. They belong in the same folder, "
            "named like it with “labels” in place of “images”."
        )
        raise PlaygroundError(message.format(file=path.name))
    values, codes = np.unique(labels, return_inverse=True)
    if len(values) < 2:
        raise PlaygroundError(tr("All images have the same label, so there is nothing to learn."))
    _check_classes("label", len(values))
    notes: list[Text] = []
    picture, inputs = _pictures(images, options, notes, report)
    schema = Schema(picture, Classes(("label",), tuple(map(number_name, values))))
    return Dataset(path.name.split(".")[0], schema, inputs, codes.astype(np.float64), notes=tuple(notes))
