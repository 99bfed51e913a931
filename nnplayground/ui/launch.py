"""The command line's ways into Qt. Qt is imported only once it is known to load."""

import gc
import signal
import socket
from pathlib import Path
from typing import TYPE_CHECKING

from nnplayground.project.checkpoint import Project
from nnplayground.ui.system import check_display, check_qt_loads

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from nnplayground.ui.window import MainWindow


def launch(source: str | None) -> int:
    check_qt_loads()
    check_display()
    from nnplayground.ui.commands.file import open_source
    from nnplayground.ui.crashes import ExceptionHook
    from nnplayground.ui.window import MainWindow

    app = _application()
    window = MainWindow(*open_source(source))
    ExceptionHook(window.document, window).install()
    window.show_on_screen()
    gc.freeze()  # what start-up made lives to the end, and would slow every full collection
    try:
        return _run_until_closed_or_signalled(app, window)
    finally:
        window.shut_down()


def export_diagram(project: Project, path: Path) -> None:
    check_qt_loads()
    from nnplayground.ui import theme
    from nnplayground.ui.files import pictures

    _application("-platform", "offscreen")
    theme.apply_theme("light")
    pictures.save_picture(pictures.diagram_picture(project.current), path)


def _application(*options: str) -> "QApplication":
    from PySide6.QtWidgets import QApplication

    app = QApplication.instance()
    return app if isinstance(app, QApplication) else QApplication(["nnplayground", *options])


def _run_until_closed_or_signalled(app: "QApplication", window: "MainWindow") -> int:
    """Python runs signal handlers only between its own statements, so a socket wakes the idle event loop."""
    from PySide6.QtCore import QSocketNotifier

    heard, told = socket.socketpair()
    with heard, told:
        told.setblocking(False)
        notifier = QSocketNotifier(heard.fileno(), QSocketNotifier.Type.Read, window)
        notifier.activated.connect(lambda: app.exit(0))
        signal.set_wakeup_fd(told.fileno())
        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, lambda number, frame: None)
        try:
            return app.exec()
        finally:
            notifier.setEnabled(False)
            signal.set_wakeup_fd(-1)
