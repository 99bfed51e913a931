import threading
from functools import partialmethod

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QLayout, QLayoutItem
from pytestqt.qtbot import QtBot
from shiboken6 import getAllValidWrappers

import nnplayground.ui.charts.view  # noqa: F401  (or the first test's plots would be empty for a moment)
from nnplayground.explain.landscape import survey
from nnplayground.ui import create_window


@pytest.fixture(autouse=True)
def patient_waiting(monkeypatch):
    """No test is timed, so a busy machine must not fail one."""
    monkeypatch.setattr(QtBot, "waitUntil", partialmethod(QtBot.waitUntil, timeout=60_000))


@pytest.fixture(autouse=True)
def coarse_landscapes(monkeypatch):
    """A landscape would go on growing sharper for seconds, and every test that opens one would wait."""
    monkeypatch.setattr(survey, "LAST_MILLISECONDS", 100)


def wrapped_layout_items():
    """PySide is not told when Qt deletes these, and their stale wrappers later corrupt the heap."""
    return sum(
        isinstance(each, QLayoutItem) and not isinstance(each, QLayout) for each in getAllValidWrappers()
    )


@pytest.fixture
def open_window(qtbot):
    """Opens real windows. Afterwards it drops their work, closes them, and checks that no thread is left."""
    windows = []
    threads = set(threading.enumerate())

    def open_one(model=None):
        window = create_window(model)
        windows.append(window)
        window.resize(1366, 768)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return window

    yield open_one
    hazards = wrapped_layout_items()
    for window in windows:
        window.document.train(False)
        window.document.mark_saved(window.document.project(), window.document.path)
        assert window.close()
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert set(threading.enumerate()) <= threads
    assert not hazards
