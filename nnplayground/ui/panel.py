"""The base of every view of the document."""

import time
from typing import ClassVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document


class Panel(QWidget):
    """Subclasses write `refresh`. It is called only while they can be seen, so hidden panels cost nothing."""

    watches: ClassVar[Change] = Change.ALL & ~Change.HOVER  # THEME and OPENED always count
    live_interval: ClassVar[float] = 0.0  # seconds between refreshes while training; 0 is every frame

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._pending = Change.ALL
        self._refreshed_at = 0.0
        document.changing.connect(self._note)
        document.changed.connect(self._refresh_if_due)

    def refresh(self, changes: Change) -> None:
        """Bring the panel up to date. `changes` is everything since the last call."""
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up()

    def _note(self, changes: Change) -> None:
        self._pending |= changes & (self.watches | Change.THEME | Change.OPENED)

    def _refresh_if_due(self) -> None:
        resting = self._pending in LIVE and self.document.is_recent(self._refreshed_at, self.live_interval)
        if self.isVisible() and not resting:
            self._catch_up()

    def _catch_up(self) -> None:
        if self._pending:
            changes, self._pending = self._pending, Change.NONE
            self._refreshed_at = time.perf_counter()
            self.refresh(changes)
