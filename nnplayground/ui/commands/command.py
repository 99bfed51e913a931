"""A menu command as a record, and the context that it runs in."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from nnplayground.document.document import Document
from nnplayground.ui.files.opening import Opener
from nnplayground.ui.files.recovery import Recovery
from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.learn.lessons import Lessons
from nnplayground.ui.style.look import Look
from nnplayground.ui.workspace.workspace import Workspace


@dataclass(frozen=True)
class Context:
    """All that a command can reach."""

    document: Document
    workspace: Workspace
    look: Look
    file: ProjectFile
    opener: Opener
    recovery: Recovery
    lessons: Lessons
    window: QWidget  # as a plain widget: to close, to enlarge, and as the parent of dialogs


@dataclass(frozen=True)
class Command:
    """A menu command. If `run` raises PlaygroundError, its message is shown."""

    name: str  # the action's object name, less "Action"
    text: str
    tip: str
    run: Callable[[Context], object]
    shortcut: str | QKeySequence.StandardKey = ""
    icon: str = ""
    enabled: Callable[[Context], object] | None = None
    checked: Callable[[Context], bool] | None = None  # makes it checkable
    retitle: Callable[[Context], str] | None = None


@dataclass(frozen=True)
class Submenu:
    """A submenu of fixed commands, or one that `fill` fills each time it opens."""

    text: str
    entries: "tuple[Entry, ...]" = ()
    fill: Callable[[Context, QMenu], object] | None = None


SEPARATOR = None
Entry = Command | Submenu | None
