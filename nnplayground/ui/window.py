"""The main window: it only puts the parts together."""

from pathlib import Path

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCloseEvent, QContextMenuEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow

from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.project.checkpoint import Project
from nnplayground.ui import theme
from nnplayground.ui.background import tasks_of
from nnplayground.ui.commands.menus import Menus
from nnplayground.ui.files.autosave import Autosaver
from nnplayground.ui.files.exporting import offer_picture_menu
from nnplayground.ui.files.pasting import can_receive, receive
from nnplayground.ui.files.recovery import offer_recovery
from nnplayground.ui.files.saving import may_drop_work, note_file
from nnplayground.ui.frames import FrameClock
from nnplayground.ui.preferences import preferences
from nnplayground.ui.toolbar import Toolbar
from nnplayground.ui.workspace import Workspace

FIRST_SIZE, LEAST_SIZE = (1366, 768), (1000, 560)
TITLE_BAR = 40  # its real height is known only once the window is shown


class MainWindow(QMainWindow):
    document: Document
    workspace: Workspace
    menus: Menus
    toolbar: Toolbar
    autosaver: Autosaver
    file_written: float | None  # when the project's file was last written, as far as this window knows
    theme_choice: str
    presenting: bool

    def __init__(self, project: Project, path: Path | None = None) -> None:
        super().__init__()
        remembered = preferences()
        self.theme_choice = str(remembered.value("theme", "system"))
        self.presenting = False
        theme.apply_theme(self.theme_choice)
        self.setAcceptDrops(True)
        self.setFocusPolicy(
            Qt.FocusPolicy.ClickFocus
        )  # any click ends typing, so what was typed takes effect

        self.document = Document(project, path)
        FrameClock(self.document, self)
        self.autosaver = Autosaver(self.document, self)
        self.workspace = Workspace(self.document)
        self.setCentralWidget(self.workspace)
        self.menus = Menus(self)
        self.toolbar = Toolbar(self.document, self.menus.actions)
        self.addToolBar(self.toolbar)
        self.workspace.diagram.previewed.connect(self.toolbar.counter.preview)
        self.document.changed.connect(self._show_title)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_look)

        self.setMinimumSize(*LEAST_SIZE)
        self.resize(*FIRST_SIZE)
        if isinstance(geometry := remembered.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        if isinstance(layout := remembered.value("layout"), QByteArray):
            self.workspace.splitter.restoreState(layout)
        self.document.announce(Change.ALL)
        self.workspace.diagram.setFocus()
        note_file(self, path)
        offer_recovery(self)

    def set_look(self, theme_choice: str, presenting: bool) -> None:
        if presenting != self.presenting:
            self.workspace.want_settings(not presenting)  # large text leaves no room for it
        self.theme_choice, self.presenting = theme_choice, presenting
        preferences().setValue("theme", theme_choice)
        self._apply_look()

    def show_on_screen(self) -> None:
        """A window that would not fit, title bar included, fills the screen instead."""
        room = self.screen().availableGeometry()
        fits = self.width() < room.width() and self.height() + TITLE_BAR < room.height()
        if not fits:
            self.setGeometry(room)
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.show()
        self.activateWindow()  # without a window manager nothing else would, and shortcuts need it

    def shut_down(self, keep_work: bool = True) -> None:
        """End every thread, without asking anything. Work that is kept is offered at the next start."""
        self.document.train(False)
        for task in tasks_of(self):
            task.stop()
        self.autosaver.close(keep_work)
        self.document.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not may_drop_work(self):
            event.ignore()
            return
        remembered = preferences()
        remembered.setValue("geometry", self.saveGeometry())
        remembered.setValue("layout", self.workspace.splitter.saveState())
        self.shut_down(keep_work=False)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if can_receive(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source would delete its own
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        receive(self, event.mimeData())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        offer_picture_menu(self, event.pos())

    def _apply_look(self) -> None:
        theme.apply_theme(self.theme_choice, self.presenting)
        self.document.announce(Change.THEME)

    def _show_title(self, changes: Change) -> None:
        if changes & Change.PROJECT:
            name = self.document.path.name if self.document.path else self.document.title
            self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – nnplayground")
            self.setWindowModified(self.document.modified)
