"""What a panel can ask of the window around it."""

from pathlib import Path
from typing import Protocol, cast

from PySide6.QtWidgets import QWidget

from nnplayground.explain.maths.worked_step import WorkedStep


class Host(Protocol):
    def open_example(self, name: str) -> bool:
        """Opens an example, keeping what it replaces, and returns whether it did."""

    def choose_data_file(self) -> None: ...

    def show_panel(self, name: str) -> None:
        """Brings that panel into view, unless a lesson hides it."""

    def import_text(self, text: str | Path) -> None:
        """Reads pasted text or a file as text to learn from, after a preview."""

    def export_sheet(self, step: WorkedStep, blanks: bool) -> None: ...

    def choose_language(self, code: str) -> None: ...


def host_of(widget: QWidget) -> Host:
    return cast(Host, widget.window())
