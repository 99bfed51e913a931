"""What the window does while an edit takes long: it paints, shows progress, and hears only Cancel."""

import time

from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QObject, Qt
from PySide6.QtGui import QCloseEvent, QDropEvent, QFileOpenEvent, QInputEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from nnplayground.base.i18n import tr
from nnplayground.document.waiting import TaskThread
from nnplayground.ui.tasks.background import ProgressCard, Task

SHOW_AFTER = 0.1  # seconds; until then clicks and keys are only put off
POLL_SECONDS = 0.01


def wait_for(window: QMainWindow, thread: TaskThread, title: str | None) -> None:
    """Waits for the thread while the window paints and shows progress. This serves as `Waiter.wait`."""
    app, began = QCoreApplication.instance(), time.monotonic()
    assert app is not None
    card = ProgressCard(window, title or tr("Finishing a training step"), thread)
    card.cancel_button.setVisible(title is not None)
    gate = _InputGate(card)
    app.installEventFilter(gate)
    try:
        while thread.is_alive() and not thread.cancelled:
            if title is None or time.monotonic() - began < SHOW_AFTER:
                app.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            else:
                window.menuBar().setEnabled(False)  # on macOS its clicks do not pass the gate
                app.processEvents()
            thread.join(POLL_SECONDS)
            if thread.is_alive() and time.monotonic() - began >= SHOW_AFTER * (1 if title else 4):
                card.show_progress()
    finally:
        app.removeEventFilter(gate)
        window.menuBar().setEnabled(True)
        gate.pass_on_releases()
        card.hide()
        card.deleteLater()


class _InputGate(QObject):
    """An event filter that holds back input which could change the document in the middle of a change."""

    def __init__(self, card: ProgressCard) -> None:
        super().__init__(card)
        self._card = card
        self._releases: list[tuple[QWidget, QMouseEvent]] = []

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind, card = event.type(), self._card
        if kind == QEvent.Type.Timer:  # another task would deliver its result
            return isinstance(watched.parent(), Task)
        if isinstance(event, QCloseEvent | QDropEvent | QFileOpenEvent):
            event.ignore()
            return True
        if not isinstance(event, QInputEvent) or not isinstance(watched, QWidget):
            return False
        if isinstance(event, QMouseEvent):
            if watched is card.cancel_button:
                return False
            if kind == QEvent.Type.MouseButtonRelease:
                self._releases.append((watched, QMouseEvent(event)))
        escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if escape and kind == QEvent.Type.KeyPress and card.cancel_button.isVisible():
            card.cancel()
        event.accept()  # which also keeps a key from being taken as a shortcut
        return True

    def pass_on_releases(self) -> None:
        """Delivers the held-back mouse releases, so that a slider that began the edit lets go."""
        for widget, event in self._releases:
            QCoreApplication.postEvent(widget, event)
