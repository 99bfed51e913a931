"""Bringing the user's own data into the window. The table reader is slow to import, so it comes late."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from nnplayground.base.i18n import Text, ngettext, tr
from nnplayground.data.dataset import Dataset
from nnplayground.data.read_options import GUESS
from nnplayground.document.waiting import Report
from nnplayground.document.work import Work
from nnplayground.editing import edits
from nnplayground.project import recipes
from nnplayground.project.imported import options_to_fit
from nnplayground.state.checkpoint import Checkpoint, Project
from nnplayground.ui.files.asking import DATA_FILES, ask_file_to_read
from nnplayground.ui.files.recent import remember_file
from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.tasks.background import run_in_background
from nnplayground.ui.widgets.data_gesture import switch_data

if TYPE_CHECKING:
    from nnplayground.ui.files.import_reading import Reading

MOST_NOTES = 3  # in a notice


def choose_data_file(file: ProjectFile) -> None:
    if path := ask_file_to_read(file.window, tr("Open Data"), tr("Data"), DATA_FILES):
        import_table(file, path)


def import_table(file: ProjectFile, source: Path | str, as_text: bool = False) -> None:
    """Imports a file or pasted text. Nothing changes until its preview is accepted.

    With `as_text`, or beside a network for text, what could be a table or a text is text.
    """
    now = file.document.checkpoint
    expects_text = as_text or bool(now.schema.input.text)

    def read(report: Report) -> "Reading":
        from nnplayground.ui.files.import_reading import read_source

        reading = read_source(source, report, expects_text=expects_text)
        if reading.dataset is not None and (fitting := options_to_fit(now, reading.dataset.schema, GUESS)):
            return read_source(source, report, options=fitting)
        return reading

    title = (
        tr("Reading {name}").format(name=source.name) if isinstance(source, Path) else tr("Reading the table")
    )
    run_in_background(file.window, title, read, partial(_preview, file))


def choose_test_file(file: ProjectFile) -> None:
    if path := ask_file_to_read(file.window, tr("Add Test File"), tr("Data"), DATA_FILES):
        add_test_file(file, path)


def add_test_file(file: ProjectFile, path: Path) -> None:
    data = file.document.checkpoint.require_data()

    def read(report: Report) -> tuple[Dataset, tuple[Text, ...]]:
        from nnplayground.data.files import with_test_file

        return with_test_file(data.dataset, path, report)

    def add(found: tuple[Dataset, tuple[Text, ...]]) -> None:
        dataset, notes = found
        present = file.document.checkpoint.data
        if present is None or present.dataset is not data.dataset:
            file.document.notify(tr("The data changed meanwhile, so the test file was not added."))
        elif file.document.edit(
            tr("Add test file"),
            lambda now: edits.with_data(now, replace(present, dataset=dataset), keep_run=True),
        ):
            text = ngettext(
                "The test set is now {name}: {count:,} row.",
                "The test set is now {name}: {count:,} rows.",
                dataset.test_rows,
            ).format(name=path.name, count=dataset.test_rows)
            file.document.notify(with_notes(text, notes))

    run_in_background(file.window, tr("Reading {name}").format(name=path.name), read, add)


def with_notes(text: str, notes: tuple[Text, ...]) -> str:
    rest = len(notes) - MOST_NOTES
    more = [ngettext("And {count} more.", "And {count} more.", rest).format(count=rest)] if rest > 0 else []
    return " ".join([text, *map(str, notes[:MOST_NOTES]), *more])


def _preview(file: ProjectFile, reading: "Reading") -> None:
    from nnplayground.ui.files.import_preview import ImportPreview

    document = file.document

    def use(dataset: Dataset, keep_layers: bool) -> None:
        if keep_layers:
            document.train(False)
        now = document.checkpoint

        def prepare(report: Report) -> Checkpoint:
            start = recipes.switched_to(now, dataset) if keep_layers else recipes.starter(dataset)
            start.sample(1)  # splits and scales the data here, off the GUI thread
            return start

        preview.work_on(tr("Preparing the network"), prepare, partial(put_in_place, keep_layers))

    def put_in_place(keep_layers: bool, start: Checkpoint) -> None:
        if keep_layers:
            switch_data(document, lambda now: start)
        elif not file.replace(Work(Project(start.require_data().dataset.name, start))):
            return
        preview.accept()
        if isinstance(reading.source, Path):
            remember_file(reading.source)

    preview = ImportPreview(file.window, reading, document.checkpoint, use)
    preview.open()
