"""Standing in for the user at file dialogs and message boxes."""

import warnings
from contextlib import contextmanager
from unittest.mock import patch

from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QMessageBox

from nnplayground.ui.tasks.background import tasks_of
from tests.ui.driving import LEFT, NO_KEYS, click

Answer = QMessageBox.StandardButton


@contextmanager
def answering(*answers):
    """Clicks those buttons in the message boxes that come up, and checks that there are just that many."""
    left, asked = list(answers), []

    def look():
        box = QApplication.activeModalWidget()
        if isinstance(box, QMessageBox):
            asked.append(box.text())
            click(box.button(left.pop(0) if left else Answer.Cancel))

    timer = QTimer(interval=5)
    timer.timeout.connect(look)
    timer.start()
    try:
        yield asked
    finally:
        timer.stop()
    assert len(asked) == len(answers), asked


@contextmanager
def choosing(read="", write="", kind=""):
    with (
        patch.object(QFileDialog, "getOpenFileName", return_value=(str(read), "")),
        patch.object(QFileDialog, "getSaveFileName", return_value=(str(write), kind)),
    ):
        yield


def finish_tasks(qtbot, window):
    qtbot.waitUntil(lambda: not tasks_of(window), timeout=60_000)


def run(qtbot, window, command, **files):
    with choosing(**files):
        window.menus.actions[command].trigger()
    finish_tasks(qtbot, window)


def submenu(window, title):
    """Its actions, as it is filled when it opens."""
    menu = next(
        each for each in window.menuBar().findChildren(QMenu) if each.title().replace("&", "") == title
    )
    menu.aboutToShow.emit()
    return menu.actions()


def drop(qtbot, window, *paths):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    actions, at = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction, window.rect().center()
    with warnings.catch_warnings(action="ignore"):  # newer Qt prefers a QPointF, which older Qt refuses
        QApplication.sendEvent(window, QDragEnterEvent(at, actions, content, LEFT, NO_KEYS))
    event = QDropEvent(QPointF(at), actions, content, LEFT, Qt.KeyboardModifier.ShiftModifier)
    QApplication.sendEvent(window, event)
    assert event.dropAction() == Qt.DropAction.CopyAction
    finish_tasks(qtbot, window)


def notice(window):
    notices = window.workspace.notices
    return notices.text.text() if notices.isVisible() else ""
