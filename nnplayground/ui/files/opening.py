"""Opening whatever a file holds: a project, a table or a picture."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QImage, QImageReader
from PySide6.QtWidgets import QMenu

from nnplayground.errors import PlaygroundError
from nnplayground.files import last_written, note_input
from nnplayground.i18n import tr
from nnplayground.project.checkpoint import Project
from nnplayground.project.nnp.archive import is_project
from nnplayground.project.nnp.reader import open_project
from nnplayground.ui.background import run_in_background
from nnplayground.ui.commands.learn import open_lesson
from nnplayground.ui.files.asking import DATA_FILES, ask_file_to_read
from nnplayground.ui.files.importing import import_table
from nnplayground.ui.files.recent import recent_files, set_recent_files
from nnplayground.ui.files.saving import may_drop_work, note_file
from nnplayground.ui.text import plain_menu_text, plain_tip

if TYPE_CHECKING:
    from nnplayground.ui.window import MainWindow


def choose_file(window: "MainWindow") -> None:
    if path := ask_file_to_read(window, tr("Open"), tr("Projects and data"), f"*.nnp {DATA_FILES}"):
        open_file(window, path)


def open_file(window: "MainWindow", path: Path) -> None:
    """The open project is left alone until the file has been read and found sound."""
    title = tr("Opening {}").format(path.name)
    if is_project(path):
        show = partial(_show_project, window, path, last_written(path))
        run_in_background(window, title, lambda report: open_project(path), show)
    elif path.suffix.lower() == ".toml":
        open_lesson(window, path)
    elif path.suffix.lower()[1:] in (kind.toStdString() for kind in QImageReader.supportedImageFormats()):
        run_in_background(window, title, lambda report: _read_picture(path), partial(show_picture, window))
    else:
        import_table(window, path)


def show_picture(window: "MainWindow", picture: QImage) -> None:
    if not window.workspace.shows("canvas"):
        raise PlaygroundError(
            tr("Only a network for images can read a picture. Try the example “Draw a digit”.")
        )
    window.workspace.panel("canvas").show_picture(picture)  # type: ignore[attr-defined]


def fill_recent_menu(window: "MainWindow", menu: QMenu) -> None:
    paths = [path for path in recent_files() if os.access(path, os.F_OK)]
    names = [path.name for path in paths]
    for path in paths:
        text = path.name if names.count(path.name) == 1 else f"{path.name} – {path.parent}"
        action = menu.addAction(plain_menu_text(text), partial(open_file, window, path))
        action.setToolTip(plain_tip(str(path)))
    if paths:
        menu.addSeparator()
        menu.addAction(tr("Clear List"), partial(set_recent_files, []))
    else:
        menu.addAction(tr("No recent files")).setEnabled(False)


def _show_project(window: "MainWindow", path: Path, written: float | None, project: Project) -> None:
    if not may_drop_work(window):
        return
    if last_written(path) == written:
        window.document.open(project, path)
        note_file(window, path)
    else:  # the answer was to save, and to this very file
        open_file(window, path)


def _read_picture(path: Path) -> QImage:
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)  # phones store a photograph sideways, with a note to turn it
    picture = reader.read()
    if picture.isNull():
        raise PlaygroundError(f"{path.name} cannot be read as a picture: {reader.errorString().lower()}.")
    note_input(path)
    return picture
