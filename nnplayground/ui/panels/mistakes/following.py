"""Keeps the result of a long job up to date with the weights."""

import time
from collections.abc import Callable
from typing import Generic

from nnplayground.jobs import Job, T
from nnplayground.ui.document import Document
from nnplayground.ui.worker import Ticket

REST_PER_WORK = 10  # so the job takes less than a tenth of training's time


class FollowingJob(Generic[T]):
    """`start` makes the job for the present, or returns None when there is nothing to work on."""

    def __init__(
        self, document: Document, start: Callable[[], Job[T] | None], done: Callable[[T], object]
    ) -> None:
        self._document, self._start, self._done = document, start, done
        self._ticket: Ticket | None = None
        self._behind = False
        self._rest_until = 0.0

    def restart(self) -> None:
        """What is under way is of no use any more."""
        if self._ticket:
            self._ticket.cancel()
        job, self._behind = self._start(), False
        self._ticket = None if job is None else self._document.submit(_timed(job), self._finished)

    def follow(self, moved: bool = True) -> None:
        """Call when the weights have moved, and again when training stops."""
        self._behind |= moved
        resting = self._document.running and time.perf_counter() < self._rest_until
        if self._behind and not resting and not (self._ticket and self._ticket.active):
            self.restart()

    def _finished(self, outcome: tuple[T, float]) -> None:
        result, seconds = outcome
        self._rest_until = time.perf_counter() + REST_PER_WORK * seconds
        self._done(result)
        if not self._document.running:
            self.follow(moved=False)


def _timed(job: Job[T]) -> Job[tuple[T, float]]:
    seconds = 0.0
    while True:
        began = time.perf_counter()
        try:
            share = next(job)
        except StopIteration as end:
            return end.value, seconds + time.perf_counter() - began
        seconds += time.perf_counter() - began
        yield share
