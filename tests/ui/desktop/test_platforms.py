"""What Windows and macOS need. `sys.platform` is changed, so these show our part, not the system's."""

import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPlainTextEdit, QPushButton

from nnplayground import api
from nnplayground.explain.inside.selection import Spot
from nnplayground.ui import launch
from tests.ui.driving import click, named
from tests.ui.files.answering import notice, submenu
from tests.ui.hands import Hands


def test_no_menu_is_empty_and_none_is_moved_by_guessing(open_window):
    window = open_window("xor")
    assert not any(menu.title() for menu in window.menuBar().findChildren(QMenu) if menu.isEmpty())
    actions = window.menus.actions.items()
    assert {name for name, each in actions if each.menuRole() != QAction.MenuRole.NoRole} == {"about", "quit"}


def test_on_macos_key_hints_do_not_become_shortcuts(open_window, monkeypatch):
    window = open_window("xor")
    window.document.view.select(Spot(1, 0))
    monkeypatch.setattr(sys, "platform", "darwin")
    texts = [action.text() for action in submenu(window, "Network")]
    monkeypatch.undo()
    assert "Switch Off  (Space)" in texts
    assert not [each.text() for each in window.menuBar().findChildren(QAction) if "\t" in each.text()]


@pytest.mark.parametrize("key", [Qt.Key.Key_Delete, Qt.Key.Key_Backspace])
def test_shift_with_either_delete_key_removes_the_layer(open_window, qtbot, key):
    hands = Hands(open_window("xor"), qtbot)
    click(hands.diagram, hands.neuron(1))
    hands.keys(key, held=Qt.KeyboardModifier.ShiftModifier)
    assert len(hands.document.network.layers) == 2


def test_a_double_clicked_file_that_is_damaged_is_named_in_the_window(qapp, monkeypatch, tmp_path):
    (tmp_path / "broken.nnp").write_text("no project")
    monkeypatch.setattr(sys, "argv", ["nnplayground-window", str(tmp_path / "broken.nnp")])
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setattr("nnplayground.ui.desktop.crashes.ExceptionHook.install", lambda hook: None)
    monkeypatch.setattr(qapp, "exec", lambda: 0)
    assert launch.main() == 0
    window = launch.front_window()
    assert "broken.nnp" in notice(window)
    window.hide()
    window.deleteLater()


OPENS_BY_EVENT = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from nnplayground.ui import launch

def look():
    if path := launch.front_window().document.path:
        timer.stop()
        print(path.name)
        app.exit(0)

app = launch.application()
QTimer.singleShot(0, lambda: app.sendEvent(app, QFileOpenEvent(sys.argv[1])))
timer = QTimer(interval=10, timeout=look)
timer.start()
launch.launch("and-gate")
"""


def test_a_file_that_macos_sends_as_an_event_is_opened(tmp_path):
    api.load("xor").save(tmp_path / "sent.nnp")
    command = [sys.executable, "-c", OPENS_BY_EVENT, tmp_path / "sent.nnp"]
    assert subprocess.check_output(command, text=True, timeout=60).strip() == "sent.nnp"


def test_the_about_box_leads_to_the_licences(open_window):
    window = open_window("xor")
    window.menus.actions["about"].trigger()
    click(named(window, "Licences…", QPushButton))
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in named(window, "Licences", QPlainTextEdit).toPlainText()
