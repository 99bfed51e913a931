"""Help ▸ Manual."""

import numpy as np
import pytest
from PySide6.QtCore import QCoreApplication, QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from nnplayground.lessons.manual import Manual, manual_folder
from nnplayground.ui import create_window
from nnplayground.ui.learn.manual import ManualWindow
from tests.ui.driving import click


def open_manual(window):
    window.menus.actions["manual"].trigger()
    (manual,) = (each for each in QApplication.topLevelWidgets() if isinstance(each, ManualWindow))
    return manual


def turn_to(manual, row):
    click(manual.contents.viewport(), manual.contents.visualItemRect(manual.contents.item(row)).center())


def follow(view, words):
    cursor = view.document().find(words)
    cursor.setPosition(cursor.selectionStart() + 1)
    view.setTextCursor(cursor)
    QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.cursorRect().center())


def first_line(view):
    return view.cursorForPosition(QPoint(10, 10)).block().text()


def pixels(manual):
    image = manual.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(-1, 4)[:, :3].astype(int)


@pytest.mark.parametrize(
    ("code", "link", "page", "heading"),
    [
        ("en", "the other settings", "Training", "Settings"),
        ("de", "Wie das Training", "Trainieren", "Zusehen und zurückspulen"),
        ("ru", "Как идёт обучение", "Обучите её", "Наблюдайте и перематывайте"),
    ],
)
def test_a_link_leads_to_its_heading_and_back(open_window, speak, code, link, page, heading):
    speak(code)
    manual = open_manual(open_window("xor"))
    manual.resize(900, 260 if code != "en" else 500)
    start, goal = (4, manual.contents.count() - 1) if code == "en" else (2, 4)
    turn_to(manual, start)
    follow(manual.view, link)
    assert manual.view.toPlainText().startswith(page) and manual.contents.currentRow() == goal
    assert first_line(manual.view) == heading
    click(manual.back)
    assert link in manual.view.toPlainText() and manual.contents.currentRow() == start


def test_pictures_fit_the_page_and_it_follows_the_theme(open_window):
    window = open_window("xor")
    window.look.choose("light", presenting=False)
    manual = open_manual(window)
    turn_to(manual, manual.contents.count() - 1)
    follow(manual.view, "the guide")  # from another folder
    manual.resize(700, 600)
    QCoreApplication.processEvents()
    red, green, _ = pixels(manual).T
    assert np.count_nonzero(green - red > 40) > 1000  # the teal of the gallery's boundaries
    assert manual.view.horizontalScrollBar().maximum() == 0
    turn_to(manual, manual.contents.count() - 1)
    assert np.median(pixels(manual)) > 200
    window.look.choose("dark", presenting=False)
    assert np.median(pixels(manual)) < 60 and "Reference" in manual.view.toPlainText()


def test_it_keeps_its_page_when_it_is_closed(open_window):
    window = open_window("xor")
    manual = open_manual(window)
    turn_to(manual, 1)
    QTest.keyClick(manual, Qt.Key.Key_Escape)
    assert not manual.isVisible()
    assert open_manual(window) is manual and first_line(manual.view) == "The first ten minutes"


def test_it_goes_with_its_window(qtbot):
    window = create_window("xor")
    manual = open_manual(window)
    window.shut_down(keep_work=False)
    window.deleteLater()
    qtbot.waitUntil(lambda: not isValid(manual))


def test_a_language_without_a_translated_guide_gets_the_english_one():
    page = manual_folder() / "guide" / "tutorial.md"
    assert Manual("fr").html(page) == Manual("en").html(page) != Manual("de").html(page)
