"""A network's answers for the rows of a file, or for pictures, as CSV."""

import math
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import finish
from nnplayground.data.dataset import Floats
from nnplayground.data.fasta_folders import is_picture_folder
from nnplayground.data.images.photos import read_photo
from nnplayground.data.images.picture_files import is_picture, open_photo, open_picture, pictures_in
from nnplayground.data.images.pictures import read_for
from nnplayground.data.specs import Schema
from nnplayground.data.specs.alphabet import listed
from nnplayground.data.tables import read_rows, schema_for_new_rows
from nnplayground.data.tables.series import read_series
from nnplayground.data.text.reading import lines_in
from nnplayground.data.timeline import Timeline
from nnplayground.engine.inference import predict
from nnplayground.explain.evaluation.forecasts import run_on, series_of
from nnplayground.interchange.spreadsheet import csv_text, text_cell, write_rows
from nnplayground.project.writing import chances_job, text_spec
from nnplayground.state.checkpoint import Checkpoint

DIGITS = 7  # as many as float32 holds
BLOCK_ROWS, BLOCK_PICTURES = 2048, 32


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
    if checkpoint.schema.input.text:
        return _write_next_letters(checkpoint, path, out, report)
    if is_picture_folder(path) or is_picture(path):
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


def _write_next_letters(
    checkpoint: Checkpoint, path: Path, out: TextIO, report: Callable[[float], object]
) -> tuple[str, ...]:
    """Writes a row for each line, with the letter after it. A line with an unknown letter gets no answer."""
    spec, (lines, notes) = text_spec(checkpoint), lines_in(path)
    names = [text_cell(name) for name in spec.names]
    write_rows(out, [["text", "prediction", *names]])
    for start in range(0, len(lines), BLOCK_ROWS):
        report(start / len(lines))
        block = lines[start : start + BLOCK_ROWS]
        known = [line for line in block if not spec.unknown(line)]
        chances = finish(chances_job(checkpoint, spec.rows(known)))
        cells = zip(known, chances.argmax(axis=1), _lines(chances, DIGITS), strict=True)
        answers = {line: [names[won], *numbers.strip().split(",")] for line, won, numbers in cells}
        write_rows(out, [[text_cell(line), *answers.get(line, [""] * (len(names) + 1))] for line in block])
    if unknown := spec.unknown("".join(lines)):
        note = tr("Lines with {letters} get no answer: the network has never seen these letters.")
        notes = *notes, note.format(letters=listed(unknown))
    return tuple(map(str, notes))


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
    for start in range(0, len(paths), BLOCK_PICTURES):
        found: dict[str, list[Floats]] = {}
        for done, each in enumerate(paths[start : start + BLOCK_PICTURES], start):
            report(done / len(paths))
            name = each.relative_to(folder).as_posix()
            try:
                found[name] = _picture_inputs(checkpoint.schema, each, name)
            except PlaygroundError as error:
                found[name] = []
                notes.append(str(error))
        inputs = [row for each in found.values() for row in each]
        # Rounding depends on the batch's size, and a picture should get the same numbers in any folder.
        inputs += [np.zeros(checkpoint.schema.input.size, np.float32)] * (BLOCK_PICTURES - len(inputs))
        answers = zip(*_answers(checkpoint, np.array(inputs)), strict=True)
        for name, own in found.items():
            cells = _picture_cells(checkpoint, list(islice(answers, len(own)))) if own else []
            rows.append([text_cell(name), *cells, *[""] * (len(heads) - len(cells))])
    if len(notes) == len(paths):
        raise PlaygroundError("\n".join(notes[:10]))
    write_rows(out, [["file", *("P(file)" if head == "file" else head for head in heads)], *rows])
    return tuple(notes)


def _picture_inputs(schema: Schema, path: Path, name: str) -> list[Floats]:
    """A picture as the network takes it: one photo or drawing, or a row for each digit."""
    if not schema.input.can_be_drawn:
        return [read_photo(open_photo(path, name), schema.picture)]
    if not (digits := read_for(schema, np.asarray(open_picture(path, name)))):
        raise PlaygroundError(tr("No ink was found in {name}.").format(name=name))
    return [digit.pixels for digit in digits]


def _picture_cells(checkpoint: Checkpoint, answers: list[tuple[int, str]]) -> list[str]:
    """One picture's answer. Several digits give the whole code, and no probabilities."""
    numbers, classes = [line.strip().split(",") for _, line in answers], checkpoint.answer_names
    if not classes:
        return [text_cell(" ".join(values)) for values in zip(*numbers, strict=True)]
    code = ("" if max(map(len, classes)) == 1 else " ").join(classes[won] for won, _ in answers)
    return [text_cell(code), *(numbers[0] if len(answers) == 1 else ())]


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
