"""Exporting networks, pictures, curves and predictions."""

import io
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.data.images.picture_files import PATTERNS
from nnplayground.document.waiting import Report
from nnplayground.explain.maths.worked_step import WorkedStep
from nnplayground.interchange.formats import Format, export_network
from nnplayground.project.nnp.archive import is_project
from nnplayground.system.files import note_input, replacing
from nnplayground.ui.diagram.viewer import DiagramViewer
from nnplayground.ui.files import pictures
from nnplayground.ui.files.asking import DATA_FILES, ask_file_to_read, ask_file_to_write, ask_folder
from nnplayground.ui.files.importing import with_notes
from nnplayground.ui.files.recent import recent_files
from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.style.text import capitalised, plain_menu_text
from nnplayground.ui.tasks.background import run_in_background

# Written with a byte-order mark, without which Excel misreads UTF-8.
CSV = {".csv": N_("CSV table")}
SHEETS = {".pdf": N_("PDF document"), ".tex": N_("LaTeX document")}

PictureUse = Callable[[ProjectFile, pictures.Drawable], None]


def predict_file(file: ProjectFile) -> None:
    kind, patterns = tr("Data and pictures"), f"{DATA_FILES} {PATTERNS}"
    if source := ask_file_to_read(file.window, tr("Predict a File"), kind, patterns):
        _predict(file, source)


def predict_folder(file: ProjectFile) -> None:
    if source := ask_folder(file.window, tr("Predict a Folder of Pictures")):
        _predict(file, source)


def _predict(file: ProjectFile, source: Path) -> None:
    from nnplayground.interchange.predictions import write_predictions

    if not (
        path := ask_file_to_write(
            file.window, tr("Save Predictions"), tr("{name} predictions").format(name=source.stem), CSV
        )
    ):
        return
    note_input(source)
    now = file.document.shown_project().current

    def write(report: Report) -> tuple[str, ...]:
        with replacing(path) as output:
            text = io.TextIOWrapper(output, "utf-8-sig", "replace", newline="")
            notes = write_predictions(now, source, text, report)
            text.detach()
        return notes

    _write_in_background(file, path, write)


def offer_picture_menu(file: ProjectFile, at: QPoint) -> None:
    """Opens the menu to copy or save the plot under that point of the window, if there is one."""
    widget = file.window.childAt(at)
    while widget is not None and not widget.property("picture"):
        widget = widget.parentWidget()
    if widget is not None:
        menu = QMenu(file.window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(tr("Copy Picture"), partial(_use_picture, file, copy_picture, widget))
        menu.addAction(tr("Save Picture…"), partial(_use_picture, file, save_picture, widget))
        menu.popup(file.window.mapToGlobal(at))


def _ask_file(file: ProjectFile, what: str, kinds: Mapping[str, str]) -> Path | None:
    if data := file.document.checkpoint.data:
        for path in recent_files():  # the data may have been read before this start of the program
            if data.dataset.name in (path.name, path.stem) and not is_project(path):
                note_input(path)
    return ask_file_to_write(file.window, tr("Export"), f"{file.name} {what}", kinds)


def _write_in_background(
    file: ProjectFile, path: Path, write: Callable[[Report], tuple[str, ...] | None]
) -> None:
    run_in_background(
        file.window, tr("Writing {name}").format(name=path.name), write, partial(_written, file, path)
    )


def _written(file: ProjectFile, path: Path, notes: tuple[str, ...] | None = None) -> None:
    file.document.notify(with_notes(tr("Wrote {name}.").format(name=path.name), notes or ()))


def export_as(file: ProjectFile, kind: Format) -> None:
    if path := _ask_file(file, "torch" if kind.torch else "", {kind.ending: kind.title}):
        project = file.document.shown_project()
        title = tr("Writing {name}").format(name=path.name)
        run_in_background(
            file.window,
            title,
            lambda report: export_network(project, path, kind.torch),
            partial(_written, file, path),
        ).wait()


def export_sheet(file: ProjectFile, blanks: bool, step: WorkedStep | None = None) -> None:
    """Saves a worked step as a sheet.

    Without a step, it is for the stored row that is being looked at, or else the first training row.
    """
    from nnplayground.explain.maths.sheet import sheet_of, step_on_row
    from nnplayground.ui.files.worked_sheet import write_sheet

    document, probe = file.document, file.document.view.probe
    try:
        step = step or step_on_row(document.checkpoint, None if probe is None else probe.stored_row)
        sheet = sheet_of(file.name, step, blanks)
        if path := _ask_file(file, tr("exercise") if blanks else tr("solution"), SHEETS):
            write_sheet(sheet, path)
            _written(file, path)
    except PlaygroundError as error:
        document.refuse(error)


def export_curves(file: ProjectFile) -> None:
    from nnplayground.interchange.curves import curves_csv

    if path := _ask_file(file, tr("curves"), CSV):
        with replacing(path) as output:
            output.write(curves_csv(file.document.checkpoint).encode("utf-8-sig", "replace"))
        _written(file, path)


def export_animation(file: ProjectFile) -> None:
    from nnplayground.ui.files.animation import Animation

    animation = Animation(file.document, file.window)
    if path := _ask_file(file, tr("training"), {".gif": N_("Animated GIF")}):
        _write_in_background(file, path, partial(animation.write, path))
    else:
        animation.deleteLater()


def fill_picture_menu(file: ProjectFile, use: PictureUse, menu: QMenu) -> None:
    """Adds an entry for the diagram, and one for every plot that can be seen."""
    menu.addAction(tr("Diagram"), partial(_use_picture, file, use, None))
    for widget in file.window.findChildren(QWidget):
        name = widget.property("picture")
        if name and widget.isVisible() and not isinstance(widget, DiagramViewer):
            menu.addAction(plain_menu_text(capitalised(name)), partial(_use_picture, file, use, widget))


def _use_picture(file: ProjectFile, use: PictureUse, widget: QWidget | None) -> None:
    document = file.document
    try:
        if widget is None or isinstance(widget, DiagramViewer):
            view, diagram = document.view, file.window.findChild(DiagramViewer)
            head = None if diagram is None else diagram.head
            use(file, pictures.diagram_picture(document.checkpoint, view.trace, view.display.signals, head))
        else:
            use(file, pictures.widget_picture(widget))
    except PlaygroundError as error:
        document.refuse(error)


def save_picture(file: ProjectFile, picture: pictures.Drawable) -> None:
    if path := _ask_file(file, picture.name, {ending: kind[0] for ending, kind in pictures.KINDS.items()}):
        pictures.save_picture(picture, path)
        _written(file, path)


def copy_picture(file: ProjectFile, picture: pictures.Drawable) -> None:
    pictures.copy_picture(picture)
    file.document.notify(tr("The picture is on the clipboard."))
