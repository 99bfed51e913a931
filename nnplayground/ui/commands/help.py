"""The Help menu."""

from nnplayground.ui.commands.command import Submenu

MENU = Submenu("&Help")
