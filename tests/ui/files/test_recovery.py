import os
import subprocess
import sys

import pytest

from nnplayground.document.changes import Change
from nnplayground.errors import PlaygroundError
from nnplayground.project.nnp.reader import open_project
from nnplayground.ui.files import autosave
from nnplayground.ui.files.autosave import Slot, lost_work
from nnplayground.ui.preferences import home
from tests.ui.driving import click
from tests.ui.files.answering import Answer, answering, notice, run, submenu

# The real program, which makes one edit as soon as its event loop runs.
EDITING_CHILD = """
import sys
from PySide6.QtCore import QTimer
from nnplayground.cli import main
from nnplayground.ui.files import autosave
from nnplayground.ui.window import MainWindow

def show_and_edit(window, show=MainWindow.show_on_screen):
    show(window)
    edit = lambda: print(window.document.change_settings(learning_rate=0.321), flush=True)
    QTimer.singleShot(0, edit)

autosave.DELAY, MainWindow.show_on_screen = float(sys.argv[1]), show_and_edit
sys.exit(main(["xor"]))
"""


@pytest.fixture(autouse=True)
def no_delay(monkeypatch):
    monkeypatch.setattr(autosave, "DELAY", 0)
    monkeypatch.setattr(autosave, "MOST_TIME_SHARE", 1)


@pytest.fixture
def start_child():
    children = []

    def start(delay):
        command = [sys.executable, "-c", EDITING_CHILD, str(delay)]
        children.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        assert children[-1].stdout.readline() == "True\n"
        return children[-1]

    yield start
    for child in children:
        child.kill()
        child.communicate()


def autosaved_rates():
    try:
        copies = [open_project(path) for path in home().glob("autosave/*/project.nnp")]
    except PlaygroundError:  # removed meanwhile
        return None
    return sorted(copy.current.settings.learning_rate for copy in copies)


def test_work_outlives_a_kill(qtbot, open_window, start_child, tmp_path):
    child = start_child(delay=0)
    qtbot.waitUntil(lambda: autosaved_rates() == [0.321], timeout=30_000)
    assert lost_work() == []  # it is not lost while its window lives
    child.kill()
    child.wait()

    ignoring = open_window("and-gate")
    assert "“xor”" in notice(ignoring)
    bar = ignoring.workspace.notices
    assert abs(bar.geometry().center().x() - bar.parentWidget().rect().center().x()) <= 1
    assert bar.parentWidget().rect().contains(bar.geometry()) and bar.width() > 300
    ignoring.close()
    window, late = open_window("and-gate"), open_window("and-gate")
    click(window.workspace.notices.fix_button)
    assert window.document.checkpoint.settings.learning_rate == 0.321 and window.isWindowModified()
    click(late.workspace.notices.fix_button)
    assert "already been recovered" in notice(late)

    assert autosaved_rates() == [0.321]
    run(qtbot, window, "save", write=tmp_path / "kept.nnp")
    qtbot.waitUntil(lambda: not list((home() / "autosave").iterdir()))


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without a signal")
def test_a_signal_ends_the_program_cleanly_and_keeps_the_work(start_child):
    child = start_child(delay=1000)
    child.terminate()
    assert child.wait(30) == 0 and "Traceback" not in child.stderr.read()
    assert [work.name for work in lost_work()] == ["xor"] and autosaved_rates() == [0.321]


def test_two_windows_keep_to_their_own_files(qtbot, open_window):
    first, second = open_window("xor"), open_window("xor")
    assert not (home() / "autosave").exists() and not first.autosaver.timer.isActive()
    first.document.change_settings(learning_rate=0.1)
    second.document.change_settings(learning_rate=0.2)
    qtbot.waitUntil(lambda: autosaved_rates() == [0.1, 0.2])
    second.document.change_settings(learning_rate=0.3)
    qtbot.waitUntil(lambda: autosaved_rates() == [0.1, 0.3])
    with answering(Answer.Discard):
        first.close()
    assert autosaved_rates() == [0.3] and lost_work() == []
    second.document.announce(Change.ALL)
    assert not second.autosaver.timer.isActive()


def test_recovered_work_does_not_go_over_a_newer_file(qtbot, open_window, tmp_path):
    window, path = open_window("xor"), tmp_path / "a.nnp"
    run(qtbot, window, "save", write=path)
    for name, age in (("older", 1), ("newer", path.stat().st_mtime + 10), ("broken", 0)):
        slot = Slot(home() / "autosave" / name)
        slot.write(window.document.project(), path)
        if name == "broken":
            slot.project_file.write_bytes(b"PK")
        os.utime(slot.project_file, (age, age))
        slot.release()
    submenu(window, "Recover")[0].trigger()
    assert window.document.path == path
    with answering(Answer.Discard):
        submenu(window, "Recover")[0].trigger()
    assert window.document.path is None
    qtbot.waitUntil(lambda: len(lost_work()) == 1)
    submenu(window, "Recover")[0].trigger()
    assert "damaged" in notice(window)
    with answering(Answer.Yes):
        submenu(window, "Recover")[-1].trigger()
    assert lost_work() == []


def test_a_failing_autosave_says_so(qtbot, open_window):
    window = open_window("xor")
    (home() / "autosave").write_text("in the way")
    window.document.change_settings(learning_rate=0.1)
    qtbot.waitUntil(lambda: "Autosave is not working" in notice(window))
