"""Starts the window for the command line. Qt is imported only once it is known to load."""

import gc
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from nnplayground.base.errors import PlaygroundError
from nnplayground.document.changes import Notice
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


def launch(source: str | None, has_console: bool = True) -> int:
    check_qt_loads()
    check_display()
    gc.disable()  # start-up makes next to no garbage; afterwards the window's GarbageCollector takes over
    from nnplayground.ui.desktop.application import Application
    from nnplayground.ui.desktop.crashes import ExceptionHook, run_event_loop_safely
    from nnplayground.ui.files.opening import open_source
    from nnplayground.ui.window import MainWindow, open_windows

    app = application()
    try:
        window = MainWindow(*open_source(source))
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
        gc.freeze()  # what start-up made lives to the end, and would slow every full collection
        try:
            return run_event_loop_safely(app.exec)
        finally:
            for each in open_windows():  # a fault in one must not cost another its work
                at_end.callback(each.shut_down)


def export_diagram(project: Project, path: Path) -> None:
    _start_without_window()
    from nnplayground.ui.files import pictures

    pictures.save_picture(pictures.diagram_picture(project.current), path)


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
