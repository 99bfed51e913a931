"""The Network menu."""

from nnplayground.ui.commands.command import Submenu

MENU = Submenu("&Network")
