"""The window: the only package that imports Qt."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PySide6.QtWidgets import QMainWindow


def create_window(model: str | None = None) -> "QMainWindow":
    """Build the window, inside an existing QApplication, on an example, a model's file or a data file."""
    # Imported here, so that `launch` can name a missing system library before Qt fails to load it.
    from nnplayground.base import i18n
    from nnplayground.ui.files.opening import open_source
    from nnplayground.ui.window import MainWindow

    i18n.preferred.cache_clear()  # a script may have set NNPLAYGROUND_LANGUAGE since
    return MainWindow(*open_source(model))
