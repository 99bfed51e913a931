"""Starts the window for the command line. Qt is imported only once it is known to load."""

import gc
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from nnplayground.base import i18n
from nnplayground.base.errors import PlaygroundError
from nnplayground.document.changes import Notice
from nnplayground.project.loan import Loan
from nnplayground.project.nnp.reader import open_project
from nnplayground.scripting.views import View
from nnplayground.state.checkpoint import Project
from nnplayground.system.signals import on_stop_signal
from nnplayground.ui.desktop.system import check_display, check_qt_loads

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from nnplayground.explain.maths.sheet import Sheet
    from nnplayground.ui.window import MainWindow


def main() -> int:
    """Opens the window after a start by double-click, where there is no console for messages."""
    try:
        return launch(next(iter(sys.argv[1:]), None), has_console=False)
    except PlaygroundError as error:  # there is no display either
        sys.exit(str(error))


def launch(source: str | None, has_console: bool = True, loan: Loan | None = None) -> int:
    """Runs the window on that example or file, or on the project that Python lends it."""
    check_qt_loads()
    check_display()
    gc.disable()  # start-up makes next to no garbage; afterwards the window's GarbageCollector takes over
    from nnplayground.ui.desktop.application import Application
    from nnplayground.ui.desktop.crashes import ExceptionHook, run_event_loop_safely
    from nnplayground.ui.files.opening import open_source
    from nnplayground.ui.window import MainWindow, open_windows

    app = application()
    try:
        window = MainWindow(open_project(loan.given)) if loan else MainWindow(*open_source(source))
    except PlaygroundError as error:
        if has_console:
            raise
        window = MainWindow(*open_source(None))
        window.document.refuse(error)
    if isinstance(app, Application):
        app.file_opened.connect(_open_in_front_window)
    ExceptionHook(_show_in_front_window, app).install()
    # The handlers stay until every window is shut down, so that a second signal cannot cut that short.
    with _exit_on_signal(app), ExitStack() as at_end:
        window.show_on_screen()
        if loan:
            window.file.borrow(loan)
        gc.freeze()  # what start-up made lives to the end, and would slow every full collection
        try:
            return run_event_loop_safely(app.exec)
        finally:
            for each in open_windows():  # a fault in one must not cost another its work
                at_end.callback(_shut_down, each)


def _shut_down(window: "MainWindow") -> None:
    is_safe = False
    try:
        window.document.train(False)
        is_safe = window.file.give_back() and window.document.draft is None
    finally:
        window.shut_down(keep_work=not is_safe)


def export_figure(project: Project, view: View, path: Path, scale: float | None = None) -> None:
    with _without_preferences(view.language):
        _start_without_window()
        from nnplayground.ui.figures import figure
        from nnplayground.ui.files.pictures import save_picture

        with figure(project, view) as picture:
            save_picture(picture, path, scale)


@contextmanager
def _without_preferences(language: str) -> Iterator[None]:
    """Sets that language, and an empty home folder, so that nothing stored is read or changed."""
    before = {name: os.environ.get(name) for name in ("NNPLAYGROUND_LANGUAGE", "NNPLAYGROUND_HOME")}
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        try:
            os.environ["NNPLAYGROUND_LANGUAGE"] = language
            i18n.preferred.cache_clear()
            i18n.preferred()  # while the user's own catalogues can still be found
            os.environ["NNPLAYGROUND_HOME"] = home
            yield
        finally:
            for name, value in before.items():
                os.environ.pop(name, None) if value is None else os.environ.update({name: value})
            i18n.preferred.cache_clear()


def export_sheet_pdf(sheet: "Sheet", path: Path) -> None:
    _start_without_window()
    from nnplayground.ui.files.worked_sheet import write_sheet

    write_sheet(sheet, path)


def _start_without_window() -> None:
    check_qt_loads()
    from nnplayground.ui.style import theme

    # Windows always has a display, and its fonts are out of reach without it.
    application(*(() if sys.platform == "win32" else ("-platform", "offscreen")))
    theme.apply_theme("light")


def application(*options: str) -> "QApplication":
    from PySide6.QtWidgets import QApplication

    from nnplayground.ui.desktop.application import Application

    app = QApplication.instance()
    return app if isinstance(app, QApplication) else Application(*options)


def front_window() -> "MainWindow | None":
    from nnplayground.ui.window import open_windows

    return max(open_windows(), key=lambda each: each.isActiveWindow(), default=None)


def _show_in_front_window(notice: Notice) -> None:
    if window := front_window():
        window.document.noticed.emit(notice)


def _open_in_front_window(path: Path) -> None:
    if window := front_window():
        window.opener.open_file(path)


@contextmanager
def _exit_on_signal(app: "QApplication") -> Iterator[None]:
    """Ends the event loop when a stop signal arrives during the block.

    Python runs signal handlers only between its own statements, so a socket wakes the idle event loop.
    """
    from PySide6.QtCore import QSocketNotifier

    reader, writer = socket.socketpair()
    with reader, writer, on_stop_signal(lambda: None):
        writer.setblocking(False)
        notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read, app)
        notifier.activated.connect(lambda: app.exit(0))
        signal.set_wakeup_fd(writer.fileno())
        try:
            yield
        finally:
            notifier.setEnabled(False)
            signal.set_wakeup_fd(-1)
