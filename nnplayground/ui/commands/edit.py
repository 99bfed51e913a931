"""The Edit menu."""

from PySide6.QtGui import QKeySequence

from nnplayground.base.i18n import N_, tr
from nnplayground.ui.commands.command import SEPARATOR, Command, Context, Submenu
from nnplayground.ui.files.pasting import paste
from nnplayground.ui.style.text import plain_menu_text


def _naming(plain: str, named: str, edit: str | None) -> str:
    return plain if edit is None else named.format(edit=plain_menu_text(edit))


def _undo_label(context: Context) -> str | None:
    pad = context.workspace.pad
    return tr("Drawing", "what is undone") if pad and pad.history.undoes_next else context.document.undo_label


def _redo_label(context: Context) -> str | None:
    pad = context.workspace.pad
    return tr("Drawing", "what is undone") if pad and pad.history.redoes_next else context.document.redo_label


def _undo(context: Context) -> None:
    pad = context.workspace.pad
    (pad if pad and pad.history.undoes_next else context.document).undo()


def _redo(context: Context) -> None:
    pad = context.workspace.pad
    (pad if pad and pad.history.redoes_next else context.document).redo()


MENU = Submenu(
    N_("&Edit"),
    (
        Command(
            "undo",
            N_("&Undo"),
            N_("Take back the last stroke or edit, weights included."),
            _undo,
            QKeySequence.StandardKey.Undo,
            "undo",
            enabled=_undo_label,
            retitle=lambda context: _naming(tr("&Undo"), tr("&Undo {edit}"), _undo_label(context)),
        ),
        Command(
            "redo",
            N_("&Redo"),
            N_("Bring back what was undone, and whatever had been trained since."),
            _redo,
            "Ctrl+Shift+Z; Ctrl+Y",
            "redo",
            enabled=_redo_label,
            retitle=lambda context: _naming(tr("&Redo"), tr("&Redo {edit}"), _redo_label(context)),
        ),
        SEPARATOR,
        Command(
            "paste",
            N_("&Paste"),
            N_("Paste a table or a text as data, or a picture of a digit for the network to read."),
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
