"""Starts a second process for whatever needs Qt.

A process has one Qt application, of one binding, and a script or notebook may need it for its own windows.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO

from nnplayground.base.i18n import tr

# Set for another copy of Qt, as OpenCV does when it is imported.
FOREIGN = "QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR", "PYQTGRAPH_QT_LIB"


def start(
    *arguments: str | Path, log: IO[bytes], without: Callable[[str], bool] = FOREIGN.__contains__
) -> "subprocess.Popen[bytes]":
    """Runs `ui/for_python.py`, without those environment variables. Ctrl+C reaches only the caller."""
    environment = {name: value for name, value in os.environ.items() if not without(name)}
    environment |= {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "PYTHONIOENCODING": "utf-8",
    }
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "nnplayground.ui.for_python", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        env=environment,
        creationflags=flags,
        start_new_session=True,
    )


def last_words(process: "subprocess.Popen[bytes]", log: IO[bytes]) -> str:
    """Why that process has ended."""
    status = process.wait()
    log.seek(0)
    lines = log.read().decode(errors="replace").strip().splitlines()
    if status == 1 and lines:
        return lines[-1]
    return tr("The process that runs Qt ended with status {status}.").format(status=str(status))
