"""Pasting and dropping."""

from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.typed import LONGEST_TEXT, split_cells
from nnplayground.explain.notation.typed_numbers import is_number
from nnplayground.ui.files.importing import import_table
from nnplayground.ui.files.opening import Opener
from nnplayground.ui.widgets.table_editor import edit_table

LONG_LINE = 100  # letters; one line of fewer is no prose


def paste(opener: Opener) -> None:
    receive(opener, QGuiApplication.clipboard().mimeData() or QMimeData())


def can_receive(content: QMimeData) -> bool:
    return content.hasUrls() or content.hasText() or content.hasImage()


def receive(opener: Opener, content: QMimeData) -> None:
    try:
        _receive(opener, content)
    except PlaygroundError as error:
        opener.file.document.refuse(error)


def _receive(opener: Opener, content: QMimeData) -> None:
    files = [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]
    text = "" if content.hasUrls() else content.text()
    if len(files) > 1:
        raise PlaygroundError(
            tr("One file at a time, please. File ▸ Your Own Data ▸ Add Test File takes a second one.")
        )
    if files:
        opener.open_file(files[0])
    elif _is_one_row(text):
        edit_table(opener.file.window, opener.file.document, text)
    elif (
        "\n" in text.strip() or len(text) >= LONG_LINE
    ):  # before pictures, because spreadsheets offer their cells as both
        import_table(opener.file, text)
    elif content.hasImage():
        opener.show_picture(QImage(content.imageData()))
    elif content.hasUrls():
        raise PlaygroundError(tr("That is a link. Download the file first, then drop it here."))
    else:
        raise PlaygroundError(tr("That is not a file, a picture, a table or a text."))


def _is_one_row(text: str) -> bool:
    """Whether it is one row of numbers, perhaps under names: too little for the table reader."""
    lines = split_cells(text) if len(text) <= LONGEST_TEXT else []
    rows = lines[1:] if lines and not any(map(is_number, lines[0])) else lines
    return len(rows) == 1 and len(rows[0]) > 1 and all(map(is_number, rows[0]))
