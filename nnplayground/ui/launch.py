"""Starts the window for the command line. Qt is imported only once it is known to load."""

import gc
import signal
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from nnplayground.document.changes import Notice
from nnplayground.project.checkpoint import Project
from nnplayground.signals import on_stop_signal
from nnplayground.ui.system import check_display, check_qt_loads

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from nnplayground.explain.maths.sheet import Sheet
    from nnplayground.ui.window import MainWindow


def launch(source: str | None) -> int:
    check_qt_loads()
    check_display()
    from nnplayground.ui.crashes import ExceptionHook
    from nnplayground.ui.files.opening import open_source
    from nnplayground.ui.window import MainWindow

    app = _application()
    window = MainWindow(*open_source(source))
    ExceptionHook(_show_in_front_window, app).install()
    # The handlers stay until every window is shut down, so that a second signal cannot cut that short.
    with _exit_on_signal(app), ExitStack() as at_end:
        window.show_on_screen()
        gc.freeze()  # what start-up made lives to the end, and would slow every full collection
        try:
            return app.exec()
        finally:
            for each in _open_windows():  # a fault in one must not cost another its work
                at_end.callback(each.shut_down)


def export_diagram(project: Project, path: Path) -> None:
    check_qt_loads()
    from nnplayground.ui import theme
    from nnplayground.ui.files import pictures

    _application("-platform", "offscreen")
    theme.apply_theme("light")
    pictures.save_picture(pictures.diagram_picture(project.current), path)


def export_sheet_pdf(sheet: "Sheet", path: Path) -> None:
    check_qt_loads()
    from nnplayground.ui import theme
    from nnplayground.ui.files.worked_sheet import write_sheet

    _application("-platform", "offscreen")
    theme.apply_theme("light")
    write_sheet(sheet, path)


def _application(*options: str) -> "QApplication":
    from PySide6.QtWidgets import QApplication

    app = QApplication.instance()
    return app if isinstance(app, QApplication) else QApplication(["nnplayground", *options])


def _open_windows() -> list["MainWindow"]:
    from nnplayground.ui.window import MainWindow

    return [
        each for each in _application().topLevelWidgets() if isinstance(each, MainWindow) and each.isVisible()
    ]


def _show_in_front_window(notice: Notice) -> None:
    for window in sorted(_open_windows(), key=lambda each: each.isActiveWindow())[-1:]:
        window.document.noticed.emit(notice)


@contextmanager
def _exit_on_signal(app: "QApplication") -> Iterator[None]:
    """Python runs signal handlers only between its own statements, so a socket wakes the idle event loop."""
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
