"""The Network menu: the diagram's edits, for whatever is selected."""

from PySide6.QtWidgets import QMenu

from nnplayground.base.i18n import N_, tr
from nnplayground.explain.inside.selection import Spot
from nnplayground.project.imported import has_unstated_greys
from nnplayground.ui.commands.command import Context, Submenu
from nnplayground.ui.diagram.menu import EditMenu
from nnplayground.ui.files.models import greys_menu
from nnplayground.ui.style.text import capitalised, plain_menu_text


def _fill(context: Context, menu: QMenu) -> None:
    for submenu in menu.findChildren(QMenu):
        submenu.deleteLater()
    spot = context.document.view.selection or Spot(1)
    menu.addAction(plain_menu_text(capitalised(spot.describe(context.document.checkpoint)))).setEnabled(False)
    menu.addSeparator()
    EditMenu(context.workspace.diagram, menu).add_all(spot)
    if has_unstated_greys(context.document.checkpoint):
        menu.addSeparator()
        greys_menu(context.document, menu.addMenu(tr("Greys of the Input")))


MENU = Submenu(N_("&Network"), fill=_fill)
