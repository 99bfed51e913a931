"""From typed cells to a data set or a weight matrix, and back."""

import math
import re
from collections.abc import Sequence

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, in_english, lazy_tr, localize, tr
from nnplayground.data.dataset import Dataset, Floats
from nnplayground.data.encoding import LARGEST
from nnplayground.data.specs import Feature, Schema, Table
from nnplayground.data.specs.outputs import classes_or_values
from nnplayground.data.typed import LONGEST_TEXT, Cells, matrix_readings
from nnplayground.explain.notation.numbers import parse_number, show

EXACT_DIGITS = 15


class CellError(PlaygroundError):
    """A fault in one cell. Row 0 holds the names."""

    def __init__(self, message: str, row: int, column: int) -> None:
        super().__init__(message)
        self.row, self.column = row, column


def is_number(text: str) -> bool:
    """Whether that is a number in a typed field, such as 0,5 or 1/2."""
    try:
        parse_number(text)
    except PlaygroundError:
        return False
    return True


def cells_of(dataset: Dataset) -> Cells:
    """The data set as cells: the names, then a line for each row with its inputs and its targets."""
    schema = dataset.schema
    lines = [[*schema.column_names, *schema.targets]]
    for inputs, targets in zip(dataset.inputs, dataset.targets, strict=True):
        answers = [schema.classes[int(targets[0])]] if schema.classes else map(_as_cell, targets)
        lines.append([*map(_as_cell, inputs), *answers])
    return lines


def _written(value: float) -> str:
    return "" if math.isnan(value) else show(value, EXACT_DIGITS)


def _as_cell(value: float) -> str:
    """The number with a fourth decimal where three could be read back as a group of thousands."""
    return re.sub(r"^−?[1-9]\d{0,2}[.,]\d{3}$", r"\g<0>0", _written(value))


def dataset_of(name: str, cells: Cells, is_target: Sequence[bool], as_classes: bool) -> Dataset:
    """The typed table as data. Empty lines are left out, and its notes name numbers that read two ways."""
    names = [each.strip() for each in cells[0]]
    inputs = [at for at, target in enumerate(is_target) if not target]
    targets = [at for at, target in enumerate(is_target) if target]
    rows = [at for at, line in enumerate(cells) if at and "".join(line).strip()]
    if not inputs or not targets:
        raise PlaygroundError(tr("The table needs at least one input and one target."))
    if not rows:
        raise CellError(tr("Type at least one row."), 1, 0)
    for at, each in enumerate(names):
        if not each or each in names[:at]:
            raise CellError(tr("Each column needs a name of its own."), 0, at)

    values, notes = _read_as_in_a_file(names, cells[1:])

    def text(row: int, column: int) -> str:
        if not (found := cells[row][column].strip()):
            message = tr("Row {row} has no value for {name}.")
            raise CellError(message.format(row=row, name=names[column]), row, column)
        return found

    def number(row: int, column: int) -> float:
        typed = text(row, column)
        try:
            value = float(values[column][row - 1])
            if abs(value := parse_number(typed) if math.isnan(value) else value) > LARGEST:
                raise PlaygroundError(
                    tr("A value must lie between −{most} and {most}.").format(most=show(LARGEST))
                )
        except PlaygroundError as error:
            message = tr("Row {row}, {name}: {fault}").format(row=row, name=names[column], fault=error)
            raise CellError(message, row, column) from None
        return value

    given = np.array([[number(row, at) for at in inputs] for row in rows])
    classes: tuple[str, ...] = ()
    if as_classes and len(targets) == 1:
        labels = [text(row, targets[0]) for row in rows]
        if all(map(is_number, labels)):
            with in_english():  # they are saved, and head the columns of predictions
                labels = [_written(number(row, targets[0])) for row in rows]
        classes, answers = _classes(labels)
    else:
        answers = np.array([[number(row, at) for at in targets] for row in rows])
    features = tuple(Feature(names[at]) for at in inputs)
    schema = Schema(
        Table(features, standardise=True), classes_or_values(tuple(names[at] for at in targets), classes)
    )
    return Dataset(name, schema, given, answers, notes=tuple(notes))


def _read_as_in_a_file(names: list[str], lines: Cells) -> tuple[list[Floats], list[Text]]:
    """Each column's numbers, NaN where a cell has none, as in a CSV file of the user's language."""
    from nnplayground.data.tables import column, table  # slow to import

    texts = (
        column.JOINT.join(cell.replace(column.JOINT, " ") for cell in each)
        for each in zip(*lines, strict=True)
    )
    read = (
        column.read_column(n, text, column.decimal_mark(text)) for n, text in zip(names, texts, strict=True)
    )
    separator = ";" if localize(".") == "," else ","
    typed = table.Table("", tuple(read), np.arange(len(lines)) + 1, True, separator=separator)
    settled = [table.with_guessed_mark(typed, each, []) for each in typed.columns]
    notes: list[Text] = []
    for each in settled:  # in a few typed cells, one other cell is too little proof to go without a word
        row = column.doubtful_row(each.text)
        if row is not None and each.mark not in each.cell(row):
            message = lazy_tr(
                "Read {cell} in row {row} of column {column} as {number:g}, and the others like it."
            )
            notes.append(message.format(number=each.written[row], **typed.place(each, row)))
    return [each.written for each in settled], notes


def _classes(labels: list[str]) -> tuple[tuple[str, ...], Floats]:
    if all(map(is_number, labels)):
        classes = ["0", "1"] if set(labels) <= {"0", "1"} else sorted(set(labels), key=parse_number)
    else:
        classes = sorted(set(labels))
    if len(classes) < 2:
        raise PlaygroundError(tr("All rows have the same class. Add a row of another, or use 0 and 1."))
    return tuple(classes), np.array([classes.index(each) for each in labels], float)


def matrix_of(text: str, rows: int, columns: int, count: int) -> Floats:
    """Reads a typed matrix's `count` numbers, row by row. They may also come in one line or column."""
    if len(text) > max(LONGEST_TEXT, 30 * count):
        raise PlaygroundError(tr("That text is too long for this matrix."))
    readings = matrix_readings(text)
    for cells in readings:
        flat = [cell for line in cells for cell in line]
        shaped = len(cells) in (1, count) or all(len(line) == columns for line in cells[:-1])
        if shaped and len(flat) == count and all(map(is_number, flat)):
            return np.array([parse_number(cell) for cell in flat])
    cells = next((each for each in readings if all(is_number(c) for line in each for c in line)), readings[0])
    found = [[parse_number(cell) for cell in line] for line in cells]
    if (len(found), *{len(line) for line in found}) == (columns, rows):
        message = tr("This matrix is {rows} × {columns}, with a row for each neuron. Yours is transposed.")
    else:
        message = tr("This matrix is {rows} × {columns}, and that does not fit (numbers found: {found:,}).")
    raise PlaygroundError(message.format(rows=rows, columns=columns, found=sum(map(len, found))))
