"""Long work written as a generator, so that the window can run it in slices and drop it at any point."""

from collections.abc import Callable, Generator
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

T = TypeVar("T")

# Yields the share done so far (0…1) every few milliseconds, and returns the result.
Job: TypeAlias = Generator[float, None, T]

# Set on a thread whose work can be cancelled. It raises once that has happened.
interruption: ContextVar[Callable[[], object]] = ContextVar("interruption", default=lambda: None)


def allow_cancel() -> None:
    """Marks a point at which long work that is no generator, such as an edit, can be cancelled."""
    interruption.get()()


def finish(job: Job[T], report: Callable[[float], object] = lambda done: None) -> T:
    """Run a job to its end here and now."""
    while True:
        try:
            done = next(job)
        except StopIteration as end:
            result: T = end.value
            return result
        report(done)


def part(job: Job[T], index: int, count: int) -> Job[T]:
    """Run a job as one of `count` equal parts of a larger one."""
    return reporting(job, lambda done: (index + done) / count)


def reporting(job: Job[T], share: Callable[[float], float]) -> Job[T]:
    """Wraps a job so that it yields `share(done)` in place of its progress `done`."""
    while True:
        try:
            done = next(job)
        except StopIteration as end:
            result: T = end.value
            return result
        yield share(done)
