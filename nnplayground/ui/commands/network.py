"""The Network menu: the diagram's edits, for whatever is selected."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from nnplayground.explain.selection import Spot
from nnplayground.ui.commands.command import Submenu
from nnplayground.ui.diagram.menu import EditMenu
from nnplayground.ui.text import plain_menu_text, sentence

if TYPE_CHECKING:
    from nnplayground.ui.window import MainWindow


def _fill(window: "MainWindow", menu: QMenu) -> None:
    for submenu in menu.findChildren(QMenu):
        submenu.deleteLater()
    spot = window.document.view.selection or Spot(1)
    menu.addAction(plain_menu_text(sentence(spot.describe(window.document.checkpoint)))).setEnabled(False)
    menu.addSeparator()
    EditMenu(window.workspace.diagram, menu).add_all(spot)


MENU = Submenu("&Network", fill=_fill)
