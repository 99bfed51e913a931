"""A network's answers for the rows of a file, as CSV."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

from nnplayground.data.dataset import Floats
from nnplayground.data.tables import read_rows
from nnplayground.engine.inference import classes_of, predict
from nnplayground.export.spreadsheet import text_cell, write_rows
from nnplayground.project.checkpoint import Checkpoint

DIGITS = 7  # as many as float32 holds
BLOCK_ROWS = 2048


def write_predictions(
    checkpoint: Checkpoint, path: Path, out: TextIO, report: Callable[[float], object] = lambda done: None
) -> tuple[str, ...]:
    """One row for each row of the file. Returns notes on what reading filled in or skipped."""
    encoder = checkpoint.encoder
    rows = read_rows(path, encoder.schema, lambda done: report(done / 2))
    # A network without data has no classes: of several outputs, the largest is its answer.
    several = checkpoint.output_names if checkpoint.network.output_count > len(encoder.schema.targets) else ()
    names = [text_cell(name) for name in encoder.schema.classes or several]
    heads = ["prediction", *("P(prediction)" if name == "prediction" else name for name in names)]
    write_rows(
        out, [list(map(text_cell, encoder.schema.targets)) if len(encoder.schema.targets) > 1 else heads]
    )
    # A target such as 1,000,000 ± 1 spends its first digits on the offset.
    digits = DIGITS + math.ceil(math.log10(1 + (abs(encoder.target_centre) / encoder.target_spread).max()))
    for start in range(0, len(rows.inputs), BLOCK_ROWS):
        report(0.5 + start / len(rows.inputs) / 2)
        outputs = predict(checkpoint.network, encoder.encode(rows.inputs[start : start + BLOCK_ROWS]))
        cells = _cells(encoder.decode(outputs), digits)
        if names:
            cells = [[names[won], *row] for won, row in zip(classes_of(outputs), cells, strict=True)]
        write_rows(out, cells)
    return rows.notes


def _cells(numbers: Floats, digits: int) -> list[list[str]]:
    return [[f"{number:#.{digits}g}".rstrip(".") for number in row] for row in numbers.tolist()]
