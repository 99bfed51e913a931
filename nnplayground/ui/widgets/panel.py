"""The base of every view of the document."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from nnplayground.base.jobs import Job, T
from nnplayground.document.budget import Throttle
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.document.throttled_job import ThrottledJob


class Panel(QWidget):
    """The base class of the document's views.

    Subclasses write `refresh`. It is called only while they can be seen, so hidden panels cost nothing.
    """

    watches: ClassVar[Change] = Change.ALL & ~Change.HOVER  # THEME and OPENED always count
    # While training it refreshes only as the budget allows. Not for a view of the current input, since
    # those must agree with each other in every frame.
    throttled: ClassVar[bool] = False

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        # A second part, which the workspace puts elsewhere: an input's answer, or further settings.
        self.companion: QWidget | None = None
        self._pending = Change.ALL
        self._watched = self.watches | Change.THEME | Change.OPENED
        self._refreshed_step = 0
        self._jobs: list[ThrottledJob[Any]] = []
        self._throttle = Throttle(document.budget, self._catch_up)
        for event, listener in ((document.changing, self._note), (document.changed, self._refresh_if_due)):
            event.connect(listener)
            self.destroyed.connect(partial(_call, event.disconnect, listener))
        self.destroyed.connect(partial(_call, Throttle.cancel, self._throttle))

    def refresh(self, changes: Change) -> None:
        """Bring the panel up to date. `changes` is everything since the last call."""
        raise NotImplementedError

    def show_details(self, on: bool) -> None:
        """Unfold what the panel usually keeps folded: in a lesson, and while it has a large place."""

    @property
    def shown_step(self) -> int | None:
        """The step whose weights it shows, if it can lag behind the training."""
        if not (self.throttled and self.document.running):
            return None
        return min([self._refreshed_step, *(job.step for job in self._jobs if job.step is not None)])

    def background(
        self, job: Callable[[], Job[T] | None], done: Callable[[T], object], least_rest: float = 0.0
    ) -> ThrottledJob[T]:
        """Makes a throttled background job, for anything that takes more than about a millisecond."""
        self._jobs.append(ThrottledJob(self.document, job, done, least_rest))
        return self._jobs[-1]

    def drop_jobs(self) -> None:
        """Cancels the jobs of a panel that is being hidden. They are asked for again when it comes back."""
        for job in self._jobs:
            job.cancel()
        self._pending |= Change.WEIGHTS

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up()

    def _note(self, changes: Change) -> None:
        self._pending |= changes & self._watched

    def _refresh_if_due(self, changes: Change) -> None:
        if self._pending and self.isVisible():
            self._throttle.request() if self.throttled and self._pending in LIVE else self._catch_up()

    def _catch_up(self) -> None:
        self._throttle.cancel()
        if self._pending and self.isVisible():
            changes, self._pending = self._pending, Change.NONE
            self._refreshed_step = self.document.checkpoint.progress.step
            self.refresh(changes)


def _call(function: Callable[[T], object], argument: T, *ignored: object) -> None:
    function(argument)
