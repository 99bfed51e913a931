"""A menu command as a record."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

if TYPE_CHECKING:
    from nnplayground.ui.window import MainWindow


@dataclass(frozen=True)
class Command:
    """`run` may raise PlaygroundError; its message is shown."""

    name: str  # the action's object name, less "Action"
    text: str
    tip: str
    run: "Callable[[MainWindow], object]"
    shortcut: str | QKeySequence.StandardKey = ""
    icon: str = ""
    enabled: "Callable[[MainWindow], object] | None" = None
    checked: "Callable[[MainWindow], bool] | None" = None  # makes it checkable
    retitle: "Callable[[MainWindow], str] | None" = None


@dataclass(frozen=True)
class Submenu:
    """Fixed commands, or filled by `fill` each time it opens."""

    text: str
    entries: "tuple[Entry, ...]" = ()
    fill: "Callable[[MainWindow, QMenu], object] | None" = None


SEPARATOR = None
Entry = Command | Submenu | None
