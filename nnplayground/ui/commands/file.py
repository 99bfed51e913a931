"""The File menu."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from nnplayground.i18n import tr
from nnplayground.project import recipes
from nnplayground.project.checkpoint import Project
from nnplayground.project.examples import EXAMPLES, START_UP_EXAMPLE
from nnplayground.project.nnp.archive import is_project
from nnplayground.ui.commands.command import SEPARATOR, Command, Submenu
from nnplayground.ui.files.exporting import EXPORTS, predict_file
from nnplayground.ui.files.importing import choose_data_file, choose_test_file
from nnplayground.ui.files.opening import choose_file, fill_recent_menu
from nnplayground.ui.files.recovery import fill_recover_menu
from nnplayground.ui.files.saving import may_drop_work, replace_project, save, save_as

if TYPE_CHECKING:
    from nnplayground.ui.window import MainWindow

__all__ = ["MENU", "may_drop_work", "open_example", "open_source"]


def open_source(source: str | None) -> tuple[Project, Path | None]:
    """An example, a project with its path, or a first network for a data file."""
    source = source or START_UP_EXAMPLE
    if source in EXAMPLES or not os.access(source, os.F_OK):
        return recipes.open_model(source), None
    if is_project(Path(source)):
        return recipes.open_model(source), Path(source).absolute()
    dataset = recipes.open_dataset(source)
    return Project(dataset.name, recipes.starter(dataset)), None


def open_example(window: "MainWindow", name: str) -> bool:
    """Returns whether it was opened."""
    return replace_project(window, recipes.open_model(name))


def _takes_test_rows(window: "MainWindow") -> bool:
    data = window.document.checkpoint.data
    return data is not None and data.schema.kind != "gate"


MENU = Submenu(
    "&File",
    (
        Command(
            "new",
            "&New Network",
            "Start a small network without data: any number of inputs and outputs.",
            lambda window: replace_project(window, Project(tr("Untitled"), recipes.blank())),
            QKeySequence.StandardKey.New,
            "file-outline",
        ),
        Command(
            "open",
            "&Open…",
            "Open a saved project, or a table of your own.",
            choose_file,
            QKeySequence.StandardKey.Open,
            "folder-open-outline",
        ),
        Submenu("Open &Recent", fill=fill_recent_menu),
        Submenu("Reco&ver", fill=fill_recover_menu),
        SEPARATOR,
        Command(
            "save",
            "&Save",
            "Keep the network, its data and its run in one file.",
            save,
            QKeySequence.StandardKey.Save,
            "content-save-outline",
        ),
        Command("saveAs", "Save &As…", "Save under another name.", save_as, "Ctrl+Shift+S"),
        SEPARATOR,
        Command(
            "openData",
            "Open &Data…",
            "Learn from a table of your own: CSV, text, XLSX, ODS or IDX.",
            choose_data_file,
            icon="table",
        ),
        Command(
            "addTestFile",
            "Add &Test File…",
            "Test on the rows of another file, instead of holding some back from training.",
            choose_test_file,
            enabled=_takes_test_rows,
        ),
        Command(
            "predictFile",
            "&Predict a File…",
            "Write the network's answer for every row of a file, as CSV.",
            predict_file,
        ),
        SEPARATOR,
        *EXPORTS,
        SEPARATOR,
        Command("quit", "&Quit", "Close the playground.", lambda window: window.close(), "Ctrl+Q"),
    ),
)
