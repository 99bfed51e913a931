"""The Edit menu."""

from PySide6.QtGui import QKeySequence

from nnplayground.i18n import N_, tr
from nnplayground.ui.commands.command import SEPARATOR, Command, Submenu
from nnplayground.ui.files.pasting import paste
from nnplayground.ui.text import plain_menu_text


def _naming(plain: str, named: str, edit: str | None) -> str:
    return plain if edit is None else named.format(edit=plain_menu_text(edit))


MENU = Submenu(
    N_("&Edit"),
    (
        Command(
            "undo",
            N_("&Undo"),
            N_("Take back the last edit, weights included."),
            lambda context: context.document.undo(),
            QKeySequence.StandardKey.Undo,
            "undo",
            enabled=lambda context: context.document.undo_label,
            retitle=lambda context: _naming(tr("&Undo"), tr("&Undo {edit}"), context.document.undo_label),
        ),
        Command(
            "redo",
            N_("&Redo"),
            N_("Bring back what was undone, and whatever had been trained since."),
            lambda context: context.document.redo(),
            "Ctrl+Shift+Z; Ctrl+Y",
            "redo",
            enabled=lambda context: context.document.redo_label,
            retitle=lambda context: _naming(tr("&Redo"), tr("&Redo {edit}"), context.document.redo_label),
        ),
        SEPARATOR,
        Command(
            "paste",
            N_("&Paste"),
            N_("Paste a table as data, or a picture of a digit for the network to read."),
            lambda context: paste(context.opener),
            QKeySequence.StandardKey.Paste,
            "content-paste",
        ),
        Command(
            "clearCanvas",
            N_("&Clear Canvas"),
            N_("Wipe the drawing."),
            lambda context: context.document.view.set_probe(None),
            "Ctrl+L",
            "broom",
            enabled=lambda context: context.workspace.shows("canvas"),
        ),
    ),
)
