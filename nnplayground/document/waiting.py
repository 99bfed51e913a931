"""Work that cannot be cut into slices, on a thread of its own, and waiting for it without a freeze."""

import threading
import time
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import cast

from nnplayground.base.jobs import T, interruption

Report = Callable[[float], object]  # takes the share done, 0…1

PATIENCE = 0.04  # seconds for which a caller simply blocks
YIELD_SECONDS = 0.0002  # at every report, so that the window gets its turn


class Cancelled(BaseException):
    """Raised when the user cancels. No `except Exception` inside the work can swallow it."""


class TaskThread(threading.Thread):
    """A thread that runs one piece of work. It holds no Qt object, so that none is destroyed on it."""

    def __init__(self, work: Callable[[Report], object]) -> None:
        super().__init__(name="nnplayground task", daemon=True)
        self.work = work
        self.share_done = 0.0
        self.cancelled = False
        self.result: object = None
        self.error: Exception | None = None
        self._caller_context = copy_context()  # it carries NumPy's error state
        self._caller_context.run(interruption.set, lambda: self._report(self.share_done))

    def run(self) -> None:
        try:
            self.result = self._caller_context.run(self.work, self._report)
        except Cancelled:
            pass
        except Exception as error:
            self.error = error
        finally:
            del self._caller_context  # it refers back to this, and a cycle would keep the result in memory

    def stop(self) -> None:
        self.cancelled = True
        self.join()

    def _report(self, share_done: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.share_done = share_done
        time.sleep(YIELD_SECONDS)


class Waiter:
    """Makes calls that may take long. The caller waits for each, but its window stays alive meanwhile."""

    def __init__(self) -> None:
        # A window puts its own in place. It returns once the thread has ended or has been cancelled.
        # Its second argument is the title of work that can be cancelled, or else None.
        self.wait: Callable[[TaskThread, str | None], object] = _block
        self.is_waiting = False
        self._abandoned: list[TaskThread] = []

    def call(self, work: Callable[[], T], title: str | None = None) -> T:
        """Runs `work` on a thread and returns its result.

        With a `title` it may raise Cancelled, so then `work` must change nothing.
        """
        thread = TaskThread(partial(_without_reports, work))
        thread.start()
        thread.join(PATIENCE)
        if thread.is_alive():
            self.is_waiting = True
            try:
                self.wait(thread, title)
            finally:
                self.is_waiting = False
        if thread.cancelled:  # it ends at its next `allow_cancel`
            self._abandoned = [*filter(TaskThread.is_alive, self._abandoned), thread]
            raise Cancelled
        if thread.error is not None:
            raise thread.error
        return cast(T, thread.result)

    def close(self) -> None:
        self.wait = _block
        while self._abandoned:
            self._abandoned.pop().join()


def _block(thread: TaskThread, title: str | None) -> None:
    thread.join()


def _without_reports(work: Callable[[], T], report: Report) -> T:
    return work()
