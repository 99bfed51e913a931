"""Whatever the Python interface takes as data, or as test rows, as a data set."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence, Set, Sized
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, tr
from nnplayground.data.arrays import answers_for, dataset_from_arrays
from nnplayground.data.columns import cells_of, is_frame, named_columns, strings_in
from nnplayground.data.dataset import Dataset
from nnplayground.data.fasta_folders import is_picture_folder
from nnplayground.data.images import drawings
from nnplayground.data.images.folders import read_test_folder
from nnplayground.data.new_rows import rows_for
from nnplayground.data.prepared import with_test_set
from nnplayground.data.read_options import FORMS, GUESS, ReadOptions
from nnplayground.data.specs import Schema
from nnplayground.editing import edits
from nnplayground.project import recipes
from nnplayground.scripting import arguments
from nnplayground.state.checkpoint import Checkpoint

Column: TypeAlias = str | int  # its name, or its number from 1
Targets: TypeAlias = Column | Sequence[Column] | None  # several must be numbers to predict

# The readers' messages name options of the command line.
KEYWORDS = {
    r"--missing (none|NA|[-+.\de]*\d)": r'missing="\1"',
    r'--role "(.*)=(\w+)"': r'roles={"\1": "\2"}',
    r"--as (\w+)": r'read_as="\1"',
    r"--keep-rows": "keep_rows=True",
    r"--image-size": "image_size=",
}


def in_python_terms(message: object) -> str:
    text = str(message)
    for option, keyword in KEYWORDS.items():
        text = re.sub(option, keyword, text)
    return text


def warn(notes: Iterable[Text]) -> None:
    for note in notes:
        logging.getLogger("nnplayground").warning("%s", in_python_terms(note))


def is_named(data: Any) -> bool:
    return isinstance(data, os.PathLike) or (isinstance(data, str) and "\n" not in data)


def open_data(
    data: Any, target: Targets, test: Any, sheet: str | None, reading: ReadOptions, expects_text: bool = False
) -> Dataset:
    """The data with its test rows. A share as `test` is left to `with_test_share`."""
    if not is_named(data) and _could_be_answers(target, data):
        names = cells_of(target).ravel().tolist()
        are_names = is_frame(data) and all(map((named_columns(data) or {}).__contains__, names))
        data, target = (data, names) if are_names else ((data, target), None)  # as in scikit-learn's fit
    columns = target if isinstance(target, list | tuple) else [target]
    for column in columns:
        arguments.check("target", column, arguments.COLUMN)
    targets = [str(column) for column in columns if column is not None]
    arguments.check("sheet", sheet, arguments.NAME)
    if is_named(data):
        name = arguments.file_name("data", data)
        dataset = recipes.open_dataset(
            name, targets or None, sheet=sheet, options=reading, expects_text=expects_text
        )
    elif sheet is not None:
        raise PlaygroundError(tr("Only a workbook has sheets, so leave the sheet out."))
    elif isinstance(data, Dataset):
        if reading != GUESS and not is_named(test):
            raise PlaygroundError(
                tr("This table has been read already. Give the options for reading to api.table.")
            )
        dataset = data
    else:
        try:
            dataset = _from_memory(data, targets, reading)
        except PlaygroundError as error:
            raise PlaygroundError(in_python_terms(error)) from None
    has_answers = isinstance(data, Dataset) or _is_pair(data)
    if has_answers and targets and set(targets) != set(dataset.schema.targets):
        raise PlaygroundError(tr("A table has its own answers, so leave the target out."))
    tested = dataset if test is None or isinstance(test, Real) else _with_test(dataset, test, reading)
    if not is_named(data):
        said = data.notes if isinstance(data, Dataset) else ()  # by `table`
        warn(tested.notes[len(said) :])
    return tested


def with_test_share(now: Checkpoint, test: Any) -> Checkpoint:
    """The run with that share of its rows held out, if `test` is a number."""
    if not isinstance(test, Real):
        return now
    if isinstance(test, bool) or test < 0 or not test < 1:
        raise PlaygroundError(
            tr("As a share of the rows, “test” must be at least 0 and below 1, not {value}.").format(
                value=test
            )
        )
    data = now.require_data()
    if data.dataset.test_rows or data.schema.input.is_exhaustive:
        message = tr("“{name}” says itself which rows are for testing, so leave the share out.")
        raise PlaygroundError(message.format(name=data.dataset.title))
    return edits.with_data(now, replace(data, split=replace(data.split, test=float(test))))


def _could_be_answers(target: Any, data: Any) -> bool:
    """Whether it is an array, or a list with one item for each row."""
    if not isinstance(target, list):
        return bool(getattr(target, "shape", ()))
    has_rows = isinstance(data, Sized) and not (isinstance(data, Dataset) or _is_pair(data))
    return has_rows and len(target) == len(data)


def _is_pair(data: Any) -> bool:
    return isinstance(data, tuple) and len(data) == 2 and not isinstance(data[0], str | Real)


def _from_memory(data: Any, targets: list[str], reading: ReadOptions) -> Dataset:
    from nnplayground.data.tables.frames import frame_dataset  # both are slow to import
    from nnplayground.data.text.reading import Source, dataset_of

    if _is_pair(data):
        return dataset_from_arrays(data[0], data[1], options=reading)
    if not (is_frame(data) or np.iterable(data)) or isinstance(data, bytes):
        arguments.check("data", data, arguments.DATA)
    if isinstance(data, Iterator | Set):
        data = sorted(data, key=str) if isinstance(data, Set) else list(data)
    if lines := [data] if isinstance(data, str) else strings_in(data):
        if targets or reading != ReadOptions(reading.read_as) or reading.read_as not in (None, *FORMS):
            raise PlaygroundError(tr("Text has no columns, so leave out the options for tables."))
        return dataset_of(
            Source("text", "\n".join(lines)), reading.read_as or ("lines" if lines[1:] else None)
        )
    if not is_frame(data) and (cells := cells_of(data)).ndim == 1 and not cells.dtype.names:
        name = str(getattr(data, "name", None) or "value")
        return frame_dataset(_dates(data) | {name: data}, [name], replace(reading, read_as="series"))
    columns = _columns(data)
    if not (targets or is_frame(data)):
        raise PlaygroundError(tr("These rows have no answers. Give (rows, answers), or the target column."))
    return frame_dataset(columns, targets, reading)


def _columns(data: Any) -> dict[str, Any]:
    if (columns := named_columns(data, numbered=True)) is not None:
        return columns | _dates(data) | columns
    if (cells := cells_of(data)).ndim != 2:
        raise PlaygroundError(tr("These rows have no answers. Give (rows, answers), or the target column."))
    return {f"x{at}": column for at, column in enumerate(cells.T, 1)}


def _dates(data: Any) -> dict[str, Any]:
    """The index of a pandas frame or series as a column, if it holds dates."""
    index: Any = getattr(data, "index", None)
    is_dated = str(getattr(index, "dtype", "")).startswith(("datetime", "period"))
    return {str(index.name or "date"): index} if is_dated else {}


def _with_test(dataset: Dataset, test: Any, reading: ReadOptions) -> Dataset:
    from nnplayground.data.files import with_test_file  # all are slow to import
    from nnplayground.data.tables import schema_for_new_rows
    from nnplayground.data.tables.frames import frame_test_set
    from nnplayground.data.text.reading import Source, with_test_text

    if is_named(test):
        path = Path(arguments.file_name("test", test))
        if is_picture_folder(path) and not dataset.schema.input.text:
            pictures = read_test_folder(path, dataset.as_labelled.schema)
            return with_test_set(dataset, drawings.noting_copies(pictures, dataset))
        return with_test_file(dataset, path, options=reading)[0]
    if dataset.schema.input.text:
        return with_test_text(dataset, Source("test", "\n".join(arguments.texts("test", test))))[0]
    schema = schema_for_new_rows(dataset)
    if schema.input.series:
        raise PlaygroundError(tr("A series is tested on its latest values, so give “test” as a share."))
    if isinstance(test, Dataset):
        return with_test_set(dataset, _in_terms_of(schema, test))
    if _is_pair(test):
        notes: list[Text] = []
        inputs, targets = rows_for(schema, test[0], notes, refuse_unknown=False), answers_for(schema, test[1])
        if not 0 < len(inputs) == len(targets):
            raise PlaygroundError(tr("Give a table of rows, and one answer per row."))
        return with_test_set(dataset, Dataset("test", schema, inputs, targets, notes=tuple(notes)))
    if not (is_frame(test) or np.iterable(test)):
        arguments.check("test", test, arguments.TEST)
    return with_test_set(dataset, frame_test_set(_columns(test), schema, reading))


def _in_terms_of(schema: Schema, test: Dataset) -> Dataset:
    """A table with the schema's numbers for its classes."""
    own, is_picture = test.schema, schema.input.picture is not None
    if not schema.input.takes_rows_of(own.input) or (is_picture and own.input != schema.input):
        raise PlaygroundError(tr("The test table was read with other inputs. Give it as (rows, answers)."))
    answers = np.array(own.classes, object)[test.labels] if own.classes else test.targets
    return Dataset("test", schema, test.inputs, answers_for(schema, answers))
