import re

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox, QLabel, QMenu

from nnplayground.base import i18n
from nnplayground.base.i18n import tr
from nnplayground.lessons.reading import shipped_lessons
from nnplayground.ui import create_window
from nnplayground.ui.commands.command import Submenu
from nnplayground.ui.commands.menus import MENUS
from nnplayground.ui.window import open_windows
from tests.ui.driving import click, settle


@pytest.mark.parametrize("code", i18n.available())
def test_no_two_entries_of_a_menu_share_a_mnemonic(code, speak):
    def check(entries):
        texts = [tr(entry.text) for entry in entries if entry is not None]
        keys = [key.lower() for text in texts for key in re.findall(r"&(\w)", text)]
        assert len(keys) == len(set(keys)), texts
        for entry in entries:
            if isinstance(entry, Submenu):
                check(entry.entries)

    speak(code)
    check(MENUS)


def test_the_window_in_german(open_window, speak, qtbot):
    speak("de")
    window = open_window("draw")
    settle(qtbot, window)
    assert window.menuBar().actions()[0].text() == "&Datei"
    assert window.findChild(
        QLabel, "parameterCount"
    ).text() == f"{window.document.network.parameter_count:,}".replace(",", "\u202f")
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    assert buttons.buttons()[0].text() == "Abbrechen"
    speak("en")
    open_window("xor")
    assert QCoreApplication.translate("QPlatformTheme", "Cancel") == "Cancel"


def choose(window, name):
    menu = next(each for each in window.findChildren(QMenu) if each.title() == tr("&Language"))
    menu.popup(window.pos())
    click(menu, menu.actionGeometry(next(each for each in menu.actions() if each.text() == name)).center())
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    (successor,) = open_windows()
    return successor


def test_the_menu_changes_the_language_at_once_and_keeps_the_work(speak, qtbot, monkeypatch):
    monkeypatch.setattr(i18n, "system_languages", lambda: ["en"])
    speak("")
    window = create_window("xor")
    window.show()
    window.lessons.open(shipped_lessons()[0])
    if window.lessons.panel.attempt is None:
        QTest.keyClicks(window.focusWidget(), "Ada")
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_Return)
    window.lessons.panel.attempt.turn_to(1)
    before = window.document.checkpoint.settings.learning_rate
    window.document.set_rate(0.125)
    work = window.document.checkpoint
    try:
        window = choose(window, "Deutsch")
        assert window.menuBar().actions()[0].text() == "&Datei" and i18n.chosen() == "de"
        assert window.document.checkpoint is work and window.document.modified
        assert window.lessons.panel.attempt.index == 1
        window.document.undo()
        assert window.document.checkpoint.settings.learning_rate == before
        window = choose(window, tr("Follow the &System"))
        assert window.menuBar().actions()[0].text() == "&File"
    finally:
        window.shut_down(keep_work=False)
        window.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
