"""Folders of pictures in the window: opening one, adding one to the collection, and exporting that."""

from functools import partial
from pathlib import Path

from nnplayground.base.i18n import ngettext, tr
from nnplayground.data.dataset import Dataset
from nnplayground.data.images import drawings
from nnplayground.data.images.folders import holds_photos, read_folder, write_folder
from nnplayground.data.read_options import ReadOptions
from nnplayground.document.collecting import edit_collection
from nnplayground.document.waiting import Report
from nnplayground.project import recipes
from nnplayground.state.checkpoint import Checkpoint, Project
from nnplayground.ui.files.asking import ask_folder
from nnplayground.ui.files.importing import import_table, with_notes
from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.tasks.background import run_in_background

DRAWINGS = ReadOptions("drawings")


def choose_folder(file: ProjectFile) -> None:
    if folder := ask_folder(file.window, tr("Open a Folder with One Subfolder for Each Class")):
        open_folder(file, folder)


def open_folder(file: ProjectFile, folder: Path, adds: bool = False) -> None:
    """Opens a folder of drawings at once, or `adds` it to the collection. Photos go through the preview."""
    review = partial(import_table, file, folder)

    def read(report: Report) -> Checkpoint:
        return recipes.starter(read_folder(folder, report, DRAWINGS))

    def show(start: Checkpoint) -> None:
        dataset = start.require_data().dataset
        if file.replace(Project(dataset.name, start)):
            file.document.notify(with_notes("", dataset.notes).strip(), tr("Review…"), review)

    def go_on(photos: bool) -> None:
        if photos:
            review()
        elif adds:
            add_folder(file, folder)
        else:
            run_in_background(file.window, title, read, show)

    title = tr("Reading {name}").format(name=folder.name)
    run_in_background(file.window, title, lambda report: holds_photos(folder), go_on)


def choose_folder_to_add(file: ProjectFile) -> None:
    if folder := ask_folder(file.window, tr("Add a Folder with One Subfolder for Each Class")):
        add_folder(file, folder)


def add_folder(file: ProjectFile, folder: Path) -> None:
    document = file.document

    def count() -> int:
        return len(document.checkpoint.data.dataset) if document.checkpoint.data else 0

    def add(others: Dataset) -> None:
        before = count()
        if document.checkpoint.data is None or not document.checkpoint.data.schema.drawings:
            document.notify(tr("The data changed meanwhile, so the drawings were not added."))
            return
        # A refusal here ends in its own notice.
        pool = drawings.merge_collections(document.checkpoint.data, others)
        changes = pool is not document.checkpoint.data
        if changes and not edit_collection(document, tr("Add drawings"), lambda _: pool):
            return
        new = count() - before
        text = ngettext(
            "{new:,} of {count:,} drawing was new.", "{new:,} of {count:,} drawings were new.", len(others)
        )
        document.notify(with_notes(text.format(new=new, count=len(others)), others.notes[1:]))

    title = tr("Reading {name}").format(name=folder.name)
    run_in_background(file.window, title, lambda report: read_folder(folder, report, DRAWINGS, 1), add)


def export_drawings(file: ProjectFile) -> None:
    now = file.document.checkpoint
    dataset = (now.data if now.data and len(now.data.dataset) else now.require_data()).dataset
    if folder := ask_folder(file.window, tr("Export into a Folder, with One Subfolder for Each Class")):
        text = ngettext(
            "{count:,} drawing is in {folder}.", "{count:,} drawings are in {folder}.", len(dataset)
        )
        run_in_background(
            file.window,
            tr("Writing the drawings"),
            lambda report: write_folder(dataset, folder, report),
            lambda _: file.document.notify(text.format(count=len(dataset), folder=folder)),
        )
