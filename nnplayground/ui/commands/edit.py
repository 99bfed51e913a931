"""The Edit menu."""

from PySide6.QtGui import QKeySequence

from nnplayground.i18n import tr
from nnplayground.ui.commands.command import SEPARATOR, Command, Submenu
from nnplayground.ui.files.pasting import paste
from nnplayground.ui.text import plain_menu_text


def _naming(plain: str, named: str, edit: str | None) -> str:
    return plain if edit is None else named.format(edit=plain_menu_text(edit))


MENU = Submenu(
    "&Edit",
    (
        Command(
            "undo",
            "&Undo",
            "Take back the last edit, weights included.",
            lambda window: window.document.undo(),
            QKeySequence.StandardKey.Undo,
            "undo",
            enabled=lambda window: window.document.undo_label,
            retitle=lambda window: _naming(tr("&Undo"), tr("&Undo {edit}"), window.document.undo_label),
        ),
        Command(
            "redo",
            "&Redo",
            "Bring back what was undone, and whatever had been trained since.",
            lambda window: window.document.redo(),
            "Ctrl+Shift+Z; Ctrl+Y",
            "redo",
            enabled=lambda window: window.document.redo_label,
            retitle=lambda window: _naming(tr("&Redo"), tr("&Redo {edit}"), window.document.redo_label),
        ),
        SEPARATOR,
        Command(
            "paste",
            "&Paste",
            "Paste a table as data, or a picture of a digit for the network to read.",
            paste,
            QKeySequence.StandardKey.Paste,
            "content-paste",
        ),
        Command(
            "clearCanvas",
            "&Clear Canvas",
            "Wipe the drawing.",
            lambda window: window.document.view.set_probe(None),
            "Ctrl+L",
            "broom",
            enabled=lambda window: window.workspace.shows("canvas"),
        ),
    ),
)
