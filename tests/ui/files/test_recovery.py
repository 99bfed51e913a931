import json
import os
import signal
import subprocess
import sys
import time

import pytest

from nnplayground import api
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.home import home
from nnplayground.document.changes import Change
from nnplayground.project.nnp.reader import open_project
from nnplayground.ui.files import autosave
from nnplayground.ui.files.shelf import Origin, Slot, kept_work
from tests.ui.driving import click
from tests.ui.files.answering import Answer, answering, notice, run, submenu

# The real program, which sets each rate in a window of its own as soon as its event loop runs.
EDITING_CHILD = """
import sys
from PySide6.QtCore import QTimer
from nnplayground.cli import main
from nnplayground.ui import create_window
from nnplayground.ui.files import autosave
from nnplayground.ui.window import MainWindow

def show_and_edit(window, show=MainWindow.show_on_screen):
    show(window)
    QTimer.singleShot(0, lambda: edit(window))

def edit(window):
    window.document.change_settings(learning_rate=rates.pop(0))
    if rates:
        others.append(create_window("xor"))
        others[-1].show_on_screen()
    else:
        print(True, flush=True)

rates, others = [float(rate) for rate in sys.argv[2:]], []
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

    def start(delay, rates=("0.321",)):
        command = [sys.executable, "-c", EDITING_CHILD, str(delay), *rates]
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
    assert kept_work() == []  # it is not lost while its window lives
    child.kill()
    child.wait()

    ignoring = open_window("and-gate")
    assert "“XOR”" in notice(ignoring)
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
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_the_program_cleanly_and_keeps_every_windows_work(start_child, name):
    child = start_child(delay=1000, rates=("0.321", "0.654"))
    for _ in range(2):  # as an impatient user would
        child.send_signal(getattr(signal, name))
        time.sleep(0.005)
    assert child.wait(30) == 0 and "Traceback" not in child.stderr.read()
    assert len(kept_work()) == 2 and autosaved_rates() == [0.321, 0.654]


def test_two_windows_keep_to_their_own_files(qtbot, open_window):
    first, second = open_window("xor"), open_window("xor")
    assert not (home() / "autosave").exists() and not first.file.autosaver.timer.isActive()
    first.document.change_settings(learning_rate=0.1)
    second.document.change_settings(learning_rate=0.2)
    qtbot.waitUntil(lambda: autosaved_rates() == [0.1, 0.2])
    second.document.change_settings(learning_rate=0.3)
    qtbot.waitUntil(lambda: autosaved_rates() == [0.1, 0.3])
    with answering(Answer.Discard):
        first.close()
    assert autosaved_rates() == [0.3] and kept_work() == []
    second.document.announce(Change.ALL)
    assert not second.file.autosaver.timer.isActive()


@pytest.fixture
def shared_file(tmp_path):
    api.load("xor").save(tmp_path / "shared.nnp")
    return tmp_path / "shared.nnp"


def crash(window):
    """Leaves an up-to-date autosave behind, as a kill does a few seconds after the last edit."""
    window.file.autosaver.close(keep_work=True)


@pytest.mark.parametrize("saved_before_the_crash", [True, False])
def test_recovered_work_does_not_go_over_another_windows_save(
    qtbot, open_window, shared_file, saved_before_the_crash
):
    saving, crashing = open_window(str(shared_file)), open_window(str(shared_file))
    saving.document.change_settings(learning_rate=0.1)
    if saved_before_the_crash:
        run(qtbot, saving, "save")
    crashing.document.change_settings(learning_rate=0.2)
    crash(crashing)
    if not saved_before_the_crash:
        run(qtbot, saving, "save")
    window = open_window("xor")
    click(window.workspace.notices.fix_button)
    assert "shared.nnp has been saved since" in notice(window)
    run(qtbot, window, "save", write=shared_file.with_stem("mine"))
    rates = [
        open_project(path).current.settings.learning_rate for path in (shared_file, window.document.path)
    ]
    assert rates == [0.1, 0.2]


@pytest.mark.parametrize("from_version_1", [False, True])
def test_recovered_work_belongs_to_its_unchanged_file(qtbot, open_window, shared_file, from_version_1):
    crashing = open_window(str(shared_file))
    crashing.document.change_settings(learning_rate=0.2)
    crash(crashing)
    if from_version_1:  # which did not record the state of the file, so Save has to ask
        next(home().glob("autosave/*/origin.json")).write_text(json.dumps(["xor", str(shared_file)]))
    window = open_window("xor")
    click(window.workspace.notices.fix_button)
    with answering(*[Answer.Yes] * from_version_1):
        run(qtbot, window, "save")
    assert open_project(shared_file).current.settings.learning_rate == 0.2


def test_a_damaged_autosave_is_reported_and_can_be_discarded(open_window):
    window, slot = open_window("xor"), Slot(home() / "autosave" / "broken")
    slot.write(window.document.project(), Origin())
    slot.project_file.write_bytes(b"PK")
    slot.release()
    submenu(window, "Recover")[0].trigger()
    assert "damaged" in notice(window)
    with answering(Answer.Yes):
        submenu(window, "Recover")[-1].trigger()
    assert kept_work() == []


def test_a_failing_autosave_says_so(qtbot, open_window):
    window = open_window("xor")
    (home() / "autosave").write_text("in the way")
    window.document.change_settings(learning_rate=0.1)
    qtbot.waitUntil(lambda: "Autosave is not working" in notice(window))
