"""What the window's benchmarks share: a window to measure, and tables as the manual shows them."""

import os
import sys
import tempfile
import time
from contextlib import contextmanager

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from nnplayground.project import recipes
from nnplayground.state.checkpoint import Project
from nnplayground.ui import create_window
from nnplayground.ui.panels.registry import PANELS
from tests.ui.driving import wait

# Beside the examples: (example, hidden layers).
SHAPES = {
    "2-8-8-2": ("29-parameters", [8, 8]),
    "256-512-512-10": ("draw", [512, 512]),
    "256-4000-4000-10": ("draw", [4000, 4000]),
    "2-900000-8-2": ("29-parameters", [900_000, 8]),
}


@contextmanager
def opened(name):
    example, hidden = SHAPES.get(name, (name, None))
    window = create_window(example)
    document = window.document
    if hidden:
        document.open(Project(name, recipes.restarted(document.checkpoint, hidden)))
    window.resize(1366, 768)
    window.show()
    wait(0.3)
    if document.view.probe is None:
        document.view.set_probe(document.view.stored_probe(0))
    yield window
    window.shut_down(keep_work=False)
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def tabs_of(window):
    return [each for each in PANELS if each.area == "tabs" and window.workspace.shows(each.name)]


def settle(window, longest=30):
    """Until nothing is under way in the background."""
    end = time.perf_counter() + longest
    wait(0.02)
    while window.document.is_busy and time.perf_counter() < end:
        wait(0.01)


def titled(name):
    return name if name in SHAPES else f"`{name}`"


def heading(*names, words=1):
    """The first `words` columns hold text, and the others numbers."""
    print()
    line(*names)
    print("|" + "---|" * words + "---:|" * (len(names) - words))


def line(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def run_parts(*parts):
    """Those named on the command line, or else all."""
    by_name = {part.__name__: part for part in parts}
    with tempfile.TemporaryDirectory() as home:
        os.environ["NNPLAYGROUND_HOME"] = home
        _app = QApplication([])
        for name in sys.argv[1:] or by_name:
            by_name[name]()
