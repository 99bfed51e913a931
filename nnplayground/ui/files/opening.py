"""Opening whatever a file holds: a project, a model, a lesson, a picture or a table."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

from PIL import Image
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMenu

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import interruption
from nnplayground.data.fasta_folders import is_picture_folder
from nnplayground.data.images.picture_files import PATTERNS, is_picture, open_photo, open_picture
from nnplayground.document.waiting import Report
from nnplayground.document.work import Work
from nnplayground.interchange.models import is_foreign_model, open_model
from nnplayground.project import recipes
from nnplayground.project.examples import EXAMPLES, START_UP_EXAMPLE
from nnplayground.project.imported import Opened
from nnplayground.project.nnp.archive import fingerprint, is_project
from nnplayground.project.nnp.reader import open_project
from nnplayground.state.checkpoint import Project
from nnplayground.ui.files.asking import DATA_FILES, ask_file_to_read
from nnplayground.ui.files.drawing_folders import open_folder
from nnplayground.ui.files.importing import import_table, with_notes
from nnplayground.ui.files.models import show_import_notes
from nnplayground.ui.files.recent import recent_files, remember_file, set_recent_files
from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.style.text import plain_menu_text, plain_tip
from nnplayground.ui.tasks.background import run_in_background

LESSON_ENDINGS = (".toml", ".nnlesson", ".nnwork")
Shown: TypeAlias = (
    Image.Image | Path | Opened | None
)  # a picture, a lesson or data file, or an import's notes


def open_source(source: str | None) -> tuple[Project, Path | None, Shown]:
    """What a new window starts with: a project, its path if it has one, and what it is to show first."""
    source = source or START_UP_EXAMPLE
    if source in EXAMPLES or not os.access(source, os.F_OK):
        return recipes.open_model(source), None, None
    if Path(source).is_file() and Path(source).suffix.lower() in LESSON_ENDINGS:
        return recipes.open_model(START_UP_EXAMPLE), None, Path(source)
    if is_foreign_model(Path(source)):
        opened = open_model(source)
        remember_file(Path(source).absolute())
        return opened.project, None, opened
    if not Path(source).is_dir() and is_project(Path(source)):
        return recipes.open_model(source), Path(source).absolute(), None
    if is_picture(Path(source)):
        return recipes.open_model(START_UP_EXAMPLE), None, open_picture(Path(source))
    if is_picture_folder(Path(source)):
        dataset = recipes.open_dataset(source)
        return Project(dataset.name, recipes.starter(dataset)), None, Path(source)
    from nnplayground.ui.files.import_reading import read_source  # slow to import

    reading = read_source(Path(source), lambda done: None)
    if reading.dataset is None:
        raise PlaygroundError(reading.problem)
    return Project(reading.dataset.name, recipes.starter(reading.dataset)), None, Path(source)


def _imported(path: Path, report: Report) -> Opened:
    interruption.set(lambda: report(0.0))  # which raises once the user has cancelled
    return open_model(str(path))


@dataclass(frozen=True)
class Opener:
    file: ProjectFile
    open_lesson: Callable[[Path], object]
    show_picture: Callable[[QImage | Image.Image], object]

    def open_example(self, name: str) -> bool:
        """Opens an example, and returns whether it did."""
        return self.file.replace(recipes.open_model(name))

    def show_first_file(self, path: Path) -> None:
        """Opens the lesson that the window was started with, or shows the notes on its data file."""
        document = self.file.document
        if path.is_file() and path.suffix.lower() in LESSON_ENDINGS:
            self.open_lesson(path)
        elif notes := document.checkpoint.require_data().dataset.notes:
            review = partial(import_table, self.file, path.absolute())
            document.notify(with_notes("", notes).strip(), tr("Review…"), review)

    def choose_file(self) -> None:
        patterns = f"*.nnp *.onnx *.nnlesson *.nnwork {DATA_FILES} {PATTERNS}"
        if path := ask_file_to_read(self.file.window, tr("Open"), tr("Projects and data"), patterns):
            self.open_file(path)

    def open_file(self, path: Path) -> None:
        """Opens a file or folder. The open project is left alone until that has been read and found sound."""
        window, title = self.file.window, tr("Opening {name}").format(name=path.name)
        if is_picture_folder(path):
            open_folder(self.file, path, adds=self.file.document.checkpoint.schema.drawings)
        elif path.is_dir():
            import_table(self.file, path)
        elif is_foreign_model(path):
            run_in_background(window, title, partial(_imported, path), partial(self._show_import, path))
        elif is_project(path):
            show = partial(self._show_project, path, fingerprint(path))
            run_in_background(window, title, lambda report: open_project(path), show)
        elif path.suffix.lower() in LESSON_ENDINGS:
            self.open_lesson(path)
        elif is_picture(path):
            read = open_picture if self.file.document.checkpoint.schema.input.can_be_drawn else open_photo
            run_in_background(window, title, lambda report: read(path), self.show_picture)
        else:
            import_table(self.file, path)

    def fill_recent_menu(self, menu: QMenu) -> None:
        paths = [path for path in recent_files() if os.access(path, os.F_OK)]
        names = [path.name for path in paths]
        for path in paths:
            text = path.name if names.count(path.name) == 1 else f"{path.name} – {path.parent}"
            action = menu.addAction(plain_menu_text(text), partial(self.open_file, path))
            action.setToolTip(plain_tip(str(path)))
        if paths:
            menu.addSeparator()
            menu.addAction(tr("Clear List"), partial(set_recent_files, []))
        else:
            menu.addAction(tr("No recent files")).setEnabled(False)

    def show_import_notes(self, opened: Opened) -> None:
        show_import_notes(self.file, opened.notes)

    def _show_import(self, path: Path, opened: Opened) -> None:
        # It gets no path, so that saving asks for a .nnp file.
        if self.file.replace(opened.project):
            remember_file(path)
            self.show_import_notes(opened)

    def _show_project(self, path: Path, content: str | None, project: Project) -> None:
        self.file.replace(Work(project, project, path, content))
