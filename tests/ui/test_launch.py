import ctypes
import os
import subprocess
import sys

import pytest
from PIL import Image
from PySide6.QtCore import QTimer

from nnplayground.cli import main
from nnplayground.ui.desktop import system
from nnplayground.ui.desktop.crashes import ExceptionHook, log_path
from tests.ui.files.answering import notice, run

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
DISPLAY_SETTINGS = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"


@pytest.fixture
def no_display(monkeypatch):
    for name in DISPLAY_SETTINGS:
        monkeypatch.delenv(name, raising=False)


def lacking(library, kind):
    def load(name):
        raise kind(f"{library}: cannot open shared object file: No such file or directory")

    return load


@on_linux
def test_what_qt_lacks_is_named(no_display, monkeypatch, capsys):
    assert main([]) == 1 and "no display" in capsys.readouterr().err
    monkeypatch.setenv("DISPLAY", "not a display")
    assert main([]) == 1 and "does not answer" in capsys.readouterr().err
    monkeypatch.setattr(ctypes, "CDLL", lacking("libxcb-cursor.so.0", OSError))
    assert main([]) == 1 and "system library libxcb-cursor.so.0," in capsys.readouterr().err
    monkeypatch.setattr(system, "import_module", lacking("libEGL.so.1", ImportError))
    assert main([]) == 1 and "system library libEGL.so.1," in capsys.readouterr().err


def test_the_diagram_is_exported_without_a_display(no_display, tmp_path):
    command = [sys.executable, "-m", "nnplayground", "export", "xor", tmp_path / "xor.PNG"]
    done = subprocess.run(command, capture_output=True, env=os.environ, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    assert len(Image.open(tmp_path / "xor.PNG").getcolors(1 << 24)) > 100


def test_the_window_stays_within_a_small_screen(open_window):
    window = open_window("xor")
    window.hide()
    window.resize(window.screen().size() * 2)
    window.show_on_screen()
    assert window.isMaximized()


@pytest.mark.qt_no_exception_capture
def test_a_repeating_fault_is_reported_once_and_the_work_stays_savable(
    qtbot, open_window, monkeypatch, tmp_path
):
    window, heard, faults = open_window("xor"), [], []
    window.document.noticed.connect(heard.append)
    monkeypatch.setattr(sys, "excepthook", ExceptionHook(window.document.noticed.emit, window).report)
    timer = QTimer(window, interval=0)
    timer.timeout.connect(lambda: faults.append(None) or 1 / 0)
    timer.start()
    qtbot.waitUntil(lambda: len(faults) > 20)
    timer.stop()
    assert len(heard) == 1 and "ZeroDivisionError" in notice(window)
    assert log_path().read_text().count("Traceback") == 1
    run(qtbot, window, "save", write=tmp_path / "a.nnp")
    assert window.document.path.exists()


FAULTY_CHILD = """
import sys
from PySide6.QtCore import QTimer
from nnplayground.cli import main
from nnplayground.ui.window import MainWindow

def show_with_a_fault(window, show=MainWindow.show_on_screen):
    show(window)
    window.document.noticed.connect(lambda notice: (print(notice.text), window.close()))
    window.workspace.diagram.resizeEvent = lambda event: 1 / 0
    QTimer.singleShot(0, lambda: window.workspace.diagram.resize(300, 300))

MainWindow.show_on_screen = show_with_a_fault
sys.exit(main(["xor"]))
"""


def test_a_fault_in_an_event_handler_is_a_notice_and_not_a_crash():
    child = subprocess.run([sys.executable, "-c", FAULTY_CHILD], capture_output=True, text=True, timeout=120)
    assert child.returncode == 0 and "ZeroDivisionError" in child.stdout
