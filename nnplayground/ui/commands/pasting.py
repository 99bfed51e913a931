"""Pasting and dropping."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData

if TYPE_CHECKING:
    from nnplayground.ui.window import MainWindow


def paste(window: "MainWindow") -> None:
    """To be written."""


def receive(window: "MainWindow", content: QMimeData) -> None:
    """To be written."""
