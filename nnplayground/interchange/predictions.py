"""A network's answers for the rows of a file, or for pictures, as CSV."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import finish
from nnplayground.data.dataset import Floats
from nnplayground.data.images.photos import read_photo
from nnplayground.data.images.picture_files import is_picture, open_photo, open_picture, pictures_in
from nnplayground.data.images.pictures import read_for
from nnplayground.data.tables import read_rows, schema_for_new_rows
from nnplayground.data.tables.series import read_series
from nnplayground.data.timeline import Timeline
from nnplayground.engine.inference import predict
from nnplayground.explain.evaluation.forecasts import run_on, series_of
from nnplayground.interchange.spreadsheet import csv_text, text_cell, write_rows
from nnplayground.state.checkpoint import Checkpoint

DIGITS = 7  # as many as float32 holds
BLOCK_ROWS = 2048


def write_predictions(
    checkpoint: Checkpoint,
    path: Path,
    out: TextIO,
    report: Callable[[float], object] = lambda done: None,
    sheet: str | None = None,
    steps: int | None = None,
) -> tuple[str, ...]:
    """Writes a row for each table row or picture, and returns notes on what was filled or skipped.

    A series is continued instead, by that many steps.
    """
    if steps is not None:
        series_of(checkpoint)
    if path.is_dir() or is_picture(path):
        return _write_for_pictures(checkpoint, path, out, report)
    if checkpoint.schema.input.series:
        timeline, notes = read_series(path, checkpoint.schema, lambda done: report(done / 2), sheet)
        _write_future(checkpoint, timeline, steps, out, lambda done: report(0.5 + done / 2))
        return tuple(map(str, notes))
    schema = schema_for_new_rows(checkpoint.data.dataset) if checkpoint.data else checkpoint.schema
    rows = read_rows(path, schema, lambda done: report(done / 2), sheet)
    write_rows(out, [_heads(checkpoint)])
    starts = [csv_text([[text_cell(name), ""]]).removesuffix("\n") for name in checkpoint.answer_names]
    for start in range(0, len(rows.inputs), BLOCK_ROWS):
        report(0.5 + start / len(rows.inputs) / 2)
        winners, lines = _answers(checkpoint, rows.inputs[start : start + BLOCK_ROWS])
        if starts:
            lines = [starts[won] + line for won, line in zip(winners, lines, strict=True)]
        out.write("".join(lines))
    return tuple(map(str, rows.notes))


def _write_future(
    checkpoint: Checkpoint,
    timeline: Timeline,
    steps: int | None,
    out: TextIO,
    report: Callable[[float], object],
) -> None:
    assert timeline.values is not None
    future = finish(run_on(checkpoint, timeline.values, steps), report)
    times = timeline.texts(timeline.future(len(future)))
    rows = [[time, f"{value:.12g}"] for time, value in zip(times, future, strict=True)]
    write_rows(out, [[text_cell(timeline.name or "step"), "prediction"], *rows])


def _write_for_pictures(
    checkpoint: Checkpoint, path: Path, out: TextIO, report: Callable[[float], object]
) -> tuple[str, ...]:
    """Writes a row for each picture. One that cannot be read gets no answer, unless none can be read."""
    if not checkpoint.schema.input.picture:
        raise PlaygroundError(tr("Only a network for images can read pictures. This one needs a table."))
    folder, paths = (path, pictures_in(path)) if path.is_dir() else (path.parent, [path])
    if not paths:
        raise PlaygroundError(tr("There are no pictures in {folder}.").format(folder=path))
    heads, rows, notes = _heads(checkpoint), [], []
    for done, each in enumerate(paths):
        report(done / len(paths))
        name, cells = each.relative_to(folder).as_posix(), []
        try:
            cells = _picture_cells(checkpoint, each, name)
        except PlaygroundError as error:
            notes.append(str(error))
        rows.append([text_cell(name), *cells, *[""] * (len(heads) - len(cells))])
    if len(notes) == len(paths):
        raise PlaygroundError("\n".join(notes[:10]))
    write_rows(out, [["file", *("P(file)" if head == "file" else head for head in heads)], *rows])
    return tuple(notes)


def _picture_cells(checkpoint: Checkpoint, path: Path, name: str) -> list[str]:
    """One picture's answer. Several digits give the whole code, and no probabilities."""
    schema = checkpoint.schema
    if schema.input.can_be_drawn:
        digits = [digit.pixels for digit in read_for(schema, np.asarray(open_picture(path, name)))]
    else:
        digits = [read_photo(open_photo(path, name), schema.picture)]
    if not digits:
        raise PlaygroundError(tr("No ink was found in {name}.").format(name=name))
    winners, lines = _answers(checkpoint, np.array(digits))
    numbers, classes = [line.strip().split(",") for line in lines], checkpoint.answer_names
    if not classes:
        return [text_cell(" ".join(values)) for values in zip(*numbers, strict=True)]
    code = ("" if max(map(len, classes)) == 1 else " ").join(classes[won] for won in winners)
    return [text_cell(code), *(numbers[0] if len(digits) == 1 else ())]


def _heads(checkpoint: Checkpoint) -> list[str]:
    if len(targets := checkpoint.schema.targets) > 1:
        return [text_cell(name) for name in targets]
    names = map(text_cell, checkpoint.answer_names)
    return ["prediction", *("P(prediction)" if name == "prediction" else name for name in names)]


def _answers(checkpoint: Checkpoint, inputs: Floats) -> tuple[list[int], list[str]]:
    """Each row's class, and its numbers as a line of CSV."""
    encoder = checkpoint.encoder
    outputs = predict(checkpoint.network, encoder.encode(inputs))
    # A target such as 1,000,000 ± 1 spends its first digits on the offset.
    digits = DIGITS + math.ceil(math.log10(1 + (abs(encoder.target_centre) / encoder.target_spread).max()))
    return encoder.schema.output.winners(outputs).ravel().tolist(), _lines(encoder.decode(outputs), digits)


def _lines(numbers: Floats, digits: int) -> list[str]:
    """A line of CSV for each row, formatted in one call, which is several times quicker than cell by cell."""
    line = ",".join([f"%#.{digits}g"] * numbers.shape[1]) + "\n"
    text = (line * len(numbers)) % tuple(numbers.ravel().tolist())
    return text.replace(".,", ",").replace(".\n", "\n").splitlines(keepends=True)
