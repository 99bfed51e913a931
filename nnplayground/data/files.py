"""From a file to a data set. Whatever reads as a table is one; other words are text."""

from collections.abc import Sequence
from pathlib import Path

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, tr
from nnplayground.data.dataset import Dataset
from nnplayground.data.prepared import with_test_set
from nnplayground.data.read_options import FORMS, GUESS, ReadOptions
from nnplayground.data.tables import load_dataset, load_test_set, schema_for_new_rows
from nnplayground.data.tables.source import Report, read_bytes, silent
from nnplayground.data.text.reading import dataset_of, looks_like_text, read_text, with_test_text


def load_file(
    path: Path,
    target: str | Sequence[str] | None = None,
    report: Report = silent,
    sheet: str | None = None,
    options: ReadOptions = GUESS,
    expects_text: bool = False,
) -> Dataset:
    """Reads a table or a text. With `expects_text`, what could be either is text."""
    only_form = target is None and sheet is None and options == ReadOptions(options.read_as)
    if options.read_as in FORMS:
        if not only_form:
            raise PlaygroundError(tr("Text has no columns, so leave out the options for tables."))
        return dataset_of(read_text(path), options.read_as)

    def is_text() -> bool:  # a pipe could not be read again
        return only_form and options == GUESS and path.is_file() and looks_like_text(read_bytes(path))

    if not (expects_text and is_text()):
        try:
            return load_dataset(path, target, report, sheet, options)
        except PlaygroundError:
            if not is_text():
                raise
    return dataset_of(read_text(path))


def with_test_file(
    dataset: Dataset, path: Path, report: Report = silent, options: ReadOptions = GUESS
) -> tuple[Dataset, tuple[Text, ...]]:
    """The data with that file as its test set, and the notes on reading it."""
    if dataset.schema.input.text:
        return with_test_text(dataset, path)
    test = load_test_set(path, schema_for_new_rows(dataset), report, options=options)
    return with_test_set(dataset, test), test.notes
