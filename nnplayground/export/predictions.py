"""A network's answers for the rows of a file, as CSV."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

from nnplayground.data.dataset import Floats
from nnplayground.data.tables import read_rows, schema_for_new_rows
from nnplayground.engine.inference import classes_of, predict
from nnplayground.export.spreadsheet import csv_text, text_cell, write_rows
from nnplayground.project.checkpoint import Checkpoint

DIGITS = 7  # as many as float32 holds
BLOCK_ROWS = 2048


def write_predictions(
    checkpoint: Checkpoint,
    path: Path,
    out: TextIO,
    report: Callable[[float], object] = lambda done: None,
    sheet: str | None = None,
) -> tuple[str, ...]:
    """One row for each row of the file. Returns notes on what reading filled in or skipped."""
    encoder = checkpoint.encoder
    schema = schema_for_new_rows(checkpoint.data.dataset) if checkpoint.data else encoder.schema
    rows = read_rows(path, schema, lambda done: report(done / 2), sheet)
    # A network without data has no classes: of several outputs, the largest is its answer.
    several = checkpoint.output_names if checkpoint.network.output_count > len(schema.targets) else ()
    names = [text_cell(name) for name in schema.classes or several]
    heads = ["prediction", *("P(prediction)" if name == "prediction" else name for name in names)]
    write_rows(out, [map(text_cell, schema.targets) if len(schema.targets) > 1 else heads])
    starts = [csv_text([[name, ""]]).removesuffix("\n") for name in names]
    # A target such as 1,000,000 ± 1 spends its first digits on the offset.
    digits = DIGITS + math.ceil(math.log10(1 + (abs(encoder.target_centre) / encoder.target_spread).max()))
    for start in range(0, len(rows.inputs), BLOCK_ROWS):
        report(0.5 + start / len(rows.inputs) / 2)
        outputs = predict(checkpoint.network, encoder.encode(rows.inputs[start : start + BLOCK_ROWS]))
        lines = _lines(encoder.decode(outputs), digits)
        if names:
            lines = [
                starts[won] + line for won, line in zip(classes_of(outputs).tolist(), lines, strict=True)
            ]
        out.write("".join(lines))
    return rows.notes


def _lines(numbers: Floats, digits: int) -> list[str]:
    """A line of CSV for each row, formatted in one call, which is several times quicker than cell by cell."""
    line = ",".join([f"%#.{digits}g"] * numbers.shape[1]) + "\n"
    text = (line * len(numbers)) % tuple(numbers.ravel().tolist())
    return text.replace(".,", ",").replace(".\n", "\n").splitlines(keepends=True)
