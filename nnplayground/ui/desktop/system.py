"""What Qt needs from the machine. Where something is missing Qt would abort, so this looks first."""

import ctypes
import os
import re
import sys
from importlib import import_module
from pathlib import Path

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr


def check_qt_loads() -> None:
    try:
        import_module("PySide6.QtWidgets")
    except ImportError as error:
        raise _unloadable(error) from error


def check_display() -> None:
    """Raises PlaygroundError if there is no display, or no libraries to reach it with.

    That can happen only on systems such as Linux.
    """
    if sys.platform in ("win32", "darwin"):
        return
    chosen = os.environ.get("QT_QPA_PLATFORM", "")
    wayland = Path(os.environ.get("XDG_RUNTIME_DIR", ""), os.environ.get("WAYLAND_DISPLAY", ""))
    if chosen not in ("", "xcb") or (not chosen and wayland.is_socket()):
        return
    if not os.environ.get("DISPLAY"):
        raise PlaygroundError(
            tr(
                "There is no display to open the window on: DISPLAY is not set. "
                "The commands listed by nnplayground --help work without one."
            )
        )
    from PySide6.QtCore import QLibraryInfo

    plugin = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms", "libqxcb.so")
    try:
        xcb = ctypes.CDLL(str(plugin))
    except OSError as error:
        raise _unloadable(error) from error
    xcb.xcb_connect.restype = ctypes.c_void_p
    # The connection stays open: an X server restarts when its last client leaves, and would turn Qt away.
    if xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None))):
        message = tr("Cannot open the window: the display {display} does not answer.")
        raise PlaygroundError(message.format(display=os.environ["DISPLAY"]))


def _unloadable(error: Exception) -> PlaygroundError:
    if missing := re.match(r"(lib[\w+.-]+): cannot open", str(error)):
        return PlaygroundError(
            tr(
                "Qt needs the system library {name}, which is missing. Install it with the system's "
                "package manager; on Debian and Ubuntu, python run.py in the source folder does that."
            ).format(name=missing[1])
        )
    return PlaygroundError(tr("Qt cannot be loaded: {reason}").format(reason=error))
