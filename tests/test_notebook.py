"""The shipped notebook in a real kernel, with a real window in a second process."""

import os
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from nnplayground import api

NOTEBOOK = Path(__file__).parents[1] / "docs" / "notebook.ipynb"

# Stands in for the user in the window's process: it resets to the next seed, and ends as ENDING says.
USER = """
import os, signal, sys
if "show" in sys.orig_argv:
    from PySide6.QtCore import QTimer
    from nnplayground.ui.window import MainWindow

    def use(window):
        window.document.reset(seed=window.document.checkpoint.settings.seed + 1)
        if os.environ["ENDING"] == "close":
            window.menus.actions["quit"].trigger()
        else:
            os.kill(os.getppid(), signal.SIGINT)

    show = MainWindow.show_on_screen
    MainWindow.show_on_screen = lambda window: (show(window), QTimer.singleShot(0, lambda: use(window)))
"""
BEFORE = """
import os, sys
from nnplayground.scripting import progress
sys.path.insert(0, os.getcwd())
os.environ["ENDING"], progress.DELAY = "close", 0
"""
AFTER = """
seeds = [model.checkpoint.settings.seed]
os.environ["ENDING"] = "close" if sys.platform == "win32" else "interrupt"
try:
    model.show()
except KeyboardInterrupt:
    seeds.append("interrupted")
print(*seeds, model.checkpoint.settings.seed, "PySide6" in sys.modules)
"""


def test_the_notebook_goes_from_a_frame_to_figures_and_to_the_window_and_back(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(USER)
    for name in "IPYTHONDIR", "JUPYTER_DATA_DIR":
        monkeypatch.setenv(name, str(tmp_path / name))
    notebook, cell = nbformat.read(NOTEBOOK, 4), nbformat.v4.new_code_cell
    notebook.cells = [cell(BEFORE), *notebook.cells, cell(AFTER)]
    shown = []

    class Client(NotebookClient):
        def process_message(self, message, *place):
            shown.append(message["content"].get("data", {}))
            return super().process_message(message, *place)

    Client(
        notebook, timeout=300, shutdown_kernel="immediate", resources={"metadata": {"path": tmp_path}}
    ).execute()
    pages = [each.get("text/html", "") for each in shown]
    assert sum("image/png" in each for each in shown) == sum("<img" in page for page in pages) == 2
    assert any("<progress" in page for page in pages) and any("The window is open" in page for page in pages)
    assert (tmp_path / "travel.pdf").read_bytes().startswith(b"%PDF")
    ending = "1 2 False\n" if sys.platform == "win32" else "1 interrupted 2 False\n"
    assert notebook.cells[-1].outputs[-1].text == ending


@pytest.mark.skipif(sys.platform in ("win32", "darwin"), reason="there is always a display")
def test_without_a_display_show_says_what_works(monkeypatch):
    for name in {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & os.environ.keys():
        monkeypatch.delenv(name)
    with pytest.raises(api.PlaygroundError, match=r"no display.*model\.figure"):
        api.load("xor").show()
