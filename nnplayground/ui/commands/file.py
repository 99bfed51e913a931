"""The File menu."""

from pathlib import Path
from typing import TYPE_CHECKING

from nnplayground.project.checkpoint import Project
from nnplayground.project.examples import START_UP_EXAMPLE
from nnplayground.project.recipes import open_model
from nnplayground.ui.commands.command import Submenu

if TYPE_CHECKING:
    from nnplayground.ui.window import MainWindow


def open_source(source: str | None) -> tuple[Project, Path | None]:
    return open_model(source or START_UP_EXAMPLE), None


def may_drop_work(window: "MainWindow") -> bool:
    return True


def open_example(window: "MainWindow", name: str) -> None:
    if may_drop_work(window):
        window.document.open(open_model(name))


MENU = Submenu("&File")
