"""Real mouse and key events, for tests of the window."""

from PySide6.QtCore import QEvent, QEventLoop, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

LEFT, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
NO_KEYS = Qt.KeyboardModifier.NoModifier


def _send(widget, kind, point, button, held, keys):
    point = QPointF(*point) if isinstance(point, tuple) else QPointF(point)
    QApplication.sendEvent(widget, QMouseEvent(kind, point, widget.mapToGlobal(point), button, held, keys))


def press(widget, point, keys=NO_KEYS, button=LEFT):
    _send(widget, QEvent.Type.MouseButtonPress, point, button, button, keys)


def move(widget, point, keys=NO_KEYS, button=LEFT):
    _send(widget, QEvent.Type.MouseMove, point, NO_BUTTON, button, keys)


def release(widget, point, keys=NO_KEYS, button=LEFT):
    _send(widget, QEvent.Type.MouseButtonRelease, point, button, NO_BUTTON, keys)


def hover(widget, point):
    move(widget, point, button=NO_BUTTON)


def click(widget, point=None, keys=NO_KEYS):
    drag(widget, [widget.rect().center() if point is None else point], keys)


def drag(widget, points, keys=NO_KEYS, button=LEFT):
    press(widget, points[0], keys, button)
    for point in points[1:]:
        move(widget, point, keys, button)
    release(widget, points[-1], keys, button)


def type_into(field, text):
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def named(parent, name, kind=QWidget):
    """The visible control with that accessible name."""
    return next(
        each for each in parent.findChildren(kind) if each.accessibleName() == name and each.isVisible()
    )


def wait(seconds):
    """In a real event loop. QTest.qWait would keep the GIL, and with it the worker, to itself."""
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def settle(qtbot, window):
    """Wait until nothing is under way in the background."""
    qtbot.waitUntil(lambda: not window.document.is_busy, timeout=60_000)


def train_for(qtbot, window, epochs):
    """At full speed, for at least that many more epochs."""
    document = window.document
    goal = document.checkpoint.progress.epoch + epochs
    document.set_pace(float("inf"))
    document.train()
    qtbot.waitUntil(
        lambda: document.checkpoint.progress.epoch >= goal or not document.running, timeout=60_000
    )
    document.train(False)
    settle(qtbot, window)
