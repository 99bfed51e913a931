"""A view's background job that is run again and again as its subject changes."""

from collections.abc import Callable
from typing import Generic

from nnplayground.base.jobs import Job, T
from nnplayground.document.budget import Throttle
from nnplayground.document.document import Document
from nnplayground.document.worker import Ticket


class ThrottledJob(Generic[T]):
    """A background job that is run again whenever its subject changes.

    One runs at a time, so that results still arrive under a stream of changes, and the last is current. `job`
    makes the job for the present, or returns None when there is nothing to work on. A result is dropped
    if another project or another kind of data was opened meanwhile, since its view could not read it.
    """

    def __init__(
        self,
        document: Document,
        job: Callable[[], Job[T] | None],
        done: Callable[[T], object],
        least_rest: float = 0.0,
    ) -> None:
        self.step: int | None = None  # of the weights behind the last result
        self._document, self._job, self._done = document, job, done
        self._throttle = Throttle(document.budget, self._start, least_rest)
        self._ticket: Ticket | None = None
        self._again: Callable[[], object] | None = None

    @property
    def is_pending(self) -> bool:
        """Whether a newer result has been asked for."""
        under_way = self._ticket is not None and self._ticket.active
        return under_way or self._again is not None or self._throttle in self._document.budget.waiting

    def ask(self, urgent: bool = False) -> None:
        """Asks for a new result. While training, a request that is not urgent waits for the budget."""
        start = self._start if urgent else self._throttle.request
        if self._ticket is None or not self._ticket.active:
            start()
        elif urgent or self._again is None:
            self._again = start

    def restart(self) -> None:
        """Cancels the job under way and starts a new one."""
        self.cancel()
        self._start()

    def cancel(self) -> None:
        self._throttle.cancel()
        if self._ticket is not None:
            self._ticket.cancel()
        self._ticket = self._again = self.step = None

    def _context(self) -> object:
        """The open project, known by its history, and what its data's rows mean."""
        data = self._document.checkpoint.data
        return self._document.history, None if data is None else data.schema

    def _start(self) -> None:
        self._throttle.cancel()
        job, step = self._job(), self._document.checkpoint.progress.step
        context = self._context()

        def finished(result: T) -> None:
            self._document.budget.charge(self._throttle, ticket.seconds)
            if context == self._context():
                self.step = step
                self._done(result)
            if self._again is not None and self._ticket is ticket:
                again, self._again = self._again, None
                again()

        if job is not None:
            ticket = self._ticket = self._document.submit(job, finished)
