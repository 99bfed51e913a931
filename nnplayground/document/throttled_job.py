"""A view's background job that is run again and again as its subject changes."""

import time
from collections.abc import Callable
from typing import Generic

from nnplayground.document.document import Document
from nnplayground.document.worker import Ticket
from nnplayground.jobs import Job, T

TRAINING_SHARE = 0.05  # of the worker's time, at most


class ThrottledJob(Generic[T]):
    """One job at a time, so that results still arrive under a stream of changes, and the last is current.

    `job` makes the job for the present, or returns None when there is nothing to work on.
    """

    def __init__(
        self, document: Document, job: Callable[[], Job[T] | None], done: Callable[[T], object]
    ) -> None:
        self._document, self._job, self._done = document, job, done
        self._ticket: Ticket | None = None
        self._asked_again = False
        self._rest_until = 0.0

    def ask(self, urgent: bool = False) -> None:
        """While training, a request that is not urgent is dropped if the last job was too recent."""
        if self._ticket is not None and self._ticket.active:
            self._asked_again |= urgent or not self._document.running
        elif urgent or not self._document.running or time.perf_counter() >= self._rest_until:
            job = self._job()
            self._ticket = None if job is None else self._document.submit(self._timed(job), self._finished)

    def restart(self) -> None:
        """What is under way is of no use any more."""
        self.cancel()
        self.ask(urgent=True)

    def cancel(self) -> None:
        if self._ticket is not None:
            self._ticket.cancel()
        self._ticket, self._asked_again = None, False

    def _timed(self, job: Job[T]) -> Job[T]:
        cost = 0.0
        while True:
            began = time.perf_counter()
            try:
                share = next(job)
            except StopIteration as end:
                now = time.perf_counter()
                self._rest_until = now + (cost + now - began) / TRAINING_SHARE
                result: T = end.value
                return result
            cost += time.perf_counter() - began
            yield share

    def _finished(self, result: T) -> None:
        again, self._ticket, self._asked_again = self._asked_again, None, False
        self._done(result)
        if again:
            self.ask(urgent=True)
