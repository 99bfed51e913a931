"""The main window: it only puts the parts together."""

from functools import partial
from pathlib import Path

from PIL.Image import Image
from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QContextMenuEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from nnplayground.base import i18n
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.explain.maths.worked_step import WorkedStep
from nnplayground.project.examples import shown_title
from nnplayground.state.checkpoint import Project
from nnplayground.ui.commands.command import Context
from nnplayground.ui.commands.menus import Menus
from nnplayground.ui.desktop.language import translate_qt
from nnplayground.ui.desktop.preferences import preferences
from nnplayground.ui.files.exporting import export_sheet, offer_picture_menu
from nnplayground.ui.files.importing import choose_data_file, import_table
from nnplayground.ui.files.opening import Opener, Shown
from nnplayground.ui.files.pasting import can_receive, receive
from nnplayground.ui.files.recovery import Recovery
from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.learn.lessons import Lessons
from nnplayground.ui.style import theme
from nnplayground.ui.style.look import Look
from nnplayground.ui.tasks.background import tasks_of
from nnplayground.ui.tasks.frames import FrameClock
from nnplayground.ui.tasks.waiting import wait_for
from nnplayground.ui.widgets.table_editor import edit_table, open_editor
from nnplayground.ui.widgets.word_tips import WordTips
from nnplayground.ui.workspace.focus_order import follow_layout
from nnplayground.ui.workspace.toolbar import Toolbar
from nnplayground.ui.workspace.workspace import Workspace

DEFAULT_SIZE, MINIMUM_SIZE = (1366, 768), (900, 440)
SCREEN_SHARE, LARGEST_SIZE = 0.88, (2200, 1240)  # at the first start, on a larger screen
TITLE_BAR = 40  # its real height is known only once the window is shown


class MainWindow(QMainWindow):
    def __init__(self, project: Project, path: Path | None = None, shown: Shown = None) -> None:
        super().__init__()
        translate_qt()
        self.setAcceptDrops(True)
        # Any click ends typing, so what was typed takes effect.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

        self.look = Look(self)
        self.document = Document(project, path)
        FrameClock(self.document, self)
        WordTips(self, self.document)
        self.document.waiter.wait = partial(wait_for, self)
        self.file = ProjectFile(self.document, self)
        self.workspace = Workspace(self.document, self)
        self.setCentralWidget(self.workspace)
        self.lessons = Lessons(self.file, self.workspace, self.look)
        self.recovery = Recovery(self.file, self.lessons.ask_who)
        self.opener = Opener(self.file, self.lessons.open, self.workspace.show_picture)
        context = Context(
            self.document,
            self.workspace,
            self.look,
            self.file,
            self.opener,
            self.recovery,
            self.lessons,
            self,
        )
        self.menus = Menus(self.menuBar(), context)
        self.toolbar = Toolbar(self.document, self.menus.actions, self.workspace.data_chooser)
        self.workspace.settings.add_pace(self.document, self.menus.actions)
        self.addToolBar(self.toolbar)
        self.workspace.diagram.previewed.connect(self.toolbar.counter.preview)
        self.document.changed.connect(self._show_title)
        self.look.applied.connect(lambda: self.document.announce(Change.THEME))
        self.workspace.rearranged.connect(self.menus.refresh)
        self.workspace.strokes_changed.connect(self.menus.refresh)

        self.setMinimumSize(*MINIMUM_SIZE)
        self.resize(*DEFAULT_SIZE)
        geometry = preferences().value("geometry")
        self._is_placed = isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)
        self.document.announce(Change.ALL)
        self.workspace.diagram.setFocus()
        self.recovery.offer()
        self.lessons.admitted.connect(partial(self.recovery.offer, at_start=False))
        try:
            if isinstance(shown, Path):
                self.opener.show_first_file(shown)
            elif isinstance(shown, Image):
                self.workspace.show_picture(shown)
            elif shown is not None:
                self.opener.show_import_notes(shown)
        except PlaygroundError as error:
            self.document.refuse(error)

    def open_example(self, name: str) -> bool:
        return self.opener.open_example(name)

    def choose_data_file(self) -> None:
        choose_data_file(self.file)

    def show_panel(self, name: str) -> None:
        if self.workspace.shows(name):
            self.workspace.panel(name)

    def import_text(self, text: str | Path) -> None:
        import_table(self.file, text, as_text=True)

    def export_sheet(self, step: WorkedStep, blanks: bool) -> None:
        export_sheet(self.file, blanks, step)

    def choose_language(self, code: str) -> None:
        """Switches the language and replaces every window, since widgets get their words when made."""
        before = i18n.language().code
        try:
            i18n.choose(code)
        except PlaygroundError as error:
            return self.document.refuse(error)
        if i18n.forced():
            self.document.notify(tr("NNPLAYGROUND_LANGUAGE is set, and goes before this choice."))
        elif i18n.language().code != before:
            for window in sorted(open_windows(), key=lambda each: each is self):
                window._replace_window()
        return None

    def _replace_window(self) -> None:
        was_running = self.document.running
        self.document.train(False)
        was_typing = (editor := open_editor(self)) is not None and editor.close()
        successor = _new_window(self.document.project())
        successor.document.resume(self.document.work())
        successor.file.previous = self.file.previous
        self.file.autosaver.hand_over(successor.file.autosaver)
        successor.lessons.take_over(self.lessons)
        if successor.workspace.shows(tab := self.workspace.front_tab):
            successor.workspace.panel(tab)
        successor.restoreGeometry(self.saveGeometry())
        successor.show()
        successor.activateWindow()
        successor.document.train(was_running)
        if was_typing:
            edit_table(successor, successor.document)
        self.shut_down(keep_work=False)
        self.hide()
        self.deleteLater()

    def show_on_screen(self) -> None:
        """Shows the window. One that would not fit, title bar included, fills the screen instead."""
        room = self.screen().availableGeometry()
        if not self._is_placed:
            self.resize((room.size() * SCREEN_SHARE).expandedTo(self.size()).boundedTo(QSize(*LARGEST_SIZE)))
            self.move(room.center() - self.rect().center())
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
        self.lessons.shut_down()
        self.file.autosaver.close(keep_work)
        self.document.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if editor := open_editor(self):
            editor.close()
        if not (self.lessons.may_close() and self.file.may_close()):
            event.ignore()
            return
        preferences().setValue("geometry", self.saveGeometry())
        self.shut_down(keep_work=False)

    def focusNextPrevChild(self, next: bool) -> bool:
        follow_layout(self.toolbar, self.workspace)
        return super().focusNextPrevChild(next)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if can_receive(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source would delete its own
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        receive(self.opener, event.mimeData())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        offer_picture_menu(self.file, event.pos())

    def _show_title(self, changes: Change) -> None:
        if changes & Change.PROJECT:
            name = self.document.path.name if self.document.path else shown_title(self.document.title)
            self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – nnplayground")
            self.setWindowModified(self.document.modified)


_later_windows: list[MainWindow] = []  # a window without a parent lives only as long as it is referred to


def open_windows() -> list[MainWindow]:
    return [
        each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow) and each.isVisible()
    ]


def _new_window(project: Project) -> MainWindow:
    presenting = theme.presenting()
    window = MainWindow(project)
    window.look.choose(window.look.theme, presenting)
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    _later_windows.append(window)
    window.destroyed.connect(partial(_later_windows.remove, window))
    return window
