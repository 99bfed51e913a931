"""The background thread. It alone holds the live weights, and it also runs the views' long jobs.

Tiny NumPy calls drop and retake the GIL so fast that a plain thread starves the window. So this one works
in short slices, naps between them, and stands still while a frame is being painted.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from nnplayground.base.jobs import Job
from nnplayground.document.waiting import PATIENCE, Waiter
from nnplayground.engine.threads import shared_thread_pool
from nnplayground.engine.trainer import BURST_STEPS
from nnplayground.project.run import Run
from nnplayground.state.checkpoint import Checkpoint

SLICE = 0.005
NAP = 0.00005
LONGEST_HOLD = 0.05  # in case the window never gets round to painting
LARGE = 1_000_000  # parameters; more are never copied on the GUI thread
PUBLISHED_A_SECOND = 20_000_000  # parameters; copying them and showing them must leave time for training
JOB_TURN = 4  # while training, jobs get one slice in this many, once the next frame has its weights


@dataclass(eq=False)
class Ticket:
    """A submitted job. Its callbacks run on the GUI thread, and never after `cancel`."""

    job: Job[Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]
    progress: Callable[[float], object] | None = None
    share_done: float = 0.0
    seconds: float = 0.0  # of the worker's time so far
    active: bool = True

    def cancel(self) -> None:
        self.active = False

    def deliver(self, callback: Callable[[Any], object], outcome: object) -> None:
        if self.active:
            self.active = False
            callback(outcome)


@dataclass(frozen=True)
class Goal:
    """The step or epoch at which training stops, whichever comes first."""

    step: float = math.inf
    epoch: float = math.inf
    running: bool = False  # as after Train: at the chosen pace, and on through edits


class Worker:
    def __init__(
        self,
        start: Checkpoint,
        keep: Callable[[Checkpoint], object],
        ended: Callable[[Exception | None], object],
        waiter: Waiter,
    ) -> None:
        self.latest = start  # the newest published checkpoint
        self.goal: Goal | None = None  # None while paused
        self.pace = math.inf  # steps a second
        self.tickets: deque[Ticket] = deque()
        self.mail: deque[Callable[[], object]] = deque()  # to be called on the GUI thread
        self._publish_wanted = True
        self.may_work = threading.Event()
        self.may_work.set()
        self._keep, self._ended, self._waiter = keep, ended, waiter
        self._publish_at = 0.0
        self._run: Run | None = None
        self._unpublished = False
        self._next_step_at = 0.0
        self._step_seconds = SLICE  # as last measured, so that a burst can be cut to fit a slice
        self._lock = threading.Lock()
        self._wake = threading.Event()
        self._closed = self._standing = False
        self._thread = threading.Thread(target=self._loop, name="nnplayground worker", daemon=True)
        self._thread.start()

    @property
    def is_idle(self) -> bool:
        return self.goal is None and not self.tickets and not self.mail

    @property
    def _pace_now(self) -> float:
        """The steps a second that hold now: unlimited for a single step or epoch."""
        return self.pace if self.goal and self.goal.running else math.inf

    @property
    def _is_large(self) -> bool:
        return self.latest.network.architecture.size > LARGE

    @contextmanager
    def paused_between_steps(self) -> Iterator[Checkpoint]:
        """Holds the worker between two steps, and yields the exact present checkpoint.

        `load`, `goal` and `pace` are changed inside this block.
        """
        if self._standing:  # from an event that the window handles while it waits
            yield self.latest
            return
        held, self._standing = not self.may_work.is_set(), True
        self.may_work.clear()
        try:
            if not self._is_large and self._lock.acquire(timeout=PATIENCE):
                self._publish()
            else:
                self._waiter.call(self._stop_and_publish)
            try:
                yield self.latest
            finally:
                self._lock.release()
        finally:
            self._standing = False
            self._next_step_at = min(self._next_step_at, time.perf_counter() + 1 / self._pace_now)
            if not held:
                self.may_work.set()
            self._wake.set()

    def newest(self) -> Checkpoint:
        """The newest checkpoint for a frame. It never waits: in mid-slice, it is the last one published."""
        if self._publish_wanted and not self._is_large and self._lock.acquire(blocking=False):
            try:
                self._publish()
            finally:
                self._lock.release()
        self._publish_wanted = True
        return self.latest

    def load(self, checkpoint: Checkpoint) -> None:
        if self._run is not None:
            self._run.abandon()
        self.latest, self._run, self._step_seconds, self._unpublished = checkpoint, None, SLICE, False
        if self.goal and not self.goal.running:  # it was counted from the checkpoint that is now gone
            self.goal = None

    def submit(self, ticket: Ticket) -> None:
        self.tickets.append(ticket)
        self._wake.set()

    def close(self) -> None:
        self._closed = True
        self.may_work.set()
        self._wake.set()
        self._thread.join()
        self.goal = self._run = None
        self.tickets.clear()
        self.mail.clear()

    @shared_thread_pool()
    def _loop(self) -> None:
        turn = 0
        while True:
            self._wake.clear()
            self.may_work.wait(LONGEST_HOLD)
            if self._closed:
                return
            turn += 1
            rest = math.inf if self.goal is None else self._next_step_at - time.perf_counter()
            frame_is_fed = self._is_large or not self._publish_wanted
            if self.tickets and (rest > 0 or (turn >= JOB_TURN and frame_is_fed)):
                turn = 0
                self._work_on_job()
            elif self._standing:
                self._wake.wait(LONGEST_HOLD)
            elif rest <= 0:
                with self._lock:
                    self._train()
            else:
                self._wake.wait(None if math.isinf(rest) else rest)
            time.sleep(NAP)

    def _work_on_job(self) -> None:
        ticket, began = self.tickets[0], time.perf_counter()
        try:
            while ticket.active:
                ticket.share_done = next(ticket.job)
                if time.perf_counter() >= began + SLICE or not self.may_work.is_set():
                    self.tickets.rotate(-1)
                    return
        except StopIteration as finished:
            self.mail.append(partial(ticket.deliver, ticket.done, finished.value))
        except Exception as error:
            self.mail.append(partial(ticket.deliver, ticket.failed, error))
        finally:
            ticket.seconds += time.perf_counter() - began
        self.tickets.popleft()

    def _train(self) -> None:
        if self.goal is None:
            return
        try:
            self._run = self._run or Run(self.latest, self._keep)
            self._unpublished = True
            if self._train_slice(self._run, self.goal):
                self._end(None)
            elif self._publish_wanted and self._may_publish():
                self._publish_wanted = False
                self._publish()
        except Exception as error:
            self._end(error)

    def _stop_and_publish(self) -> None:
        self._lock.acquire()
        self._publish()

    def _may_publish(self) -> bool:
        """Whether to publish now. A large network does so only now and then, or when the pace leaves time."""
        return not self._is_large or max(time.perf_counter(), self._next_step_at) >= self._publish_at

    def _end(self, failure: Exception | None) -> None:
        self._publish()
        if failure or (self._run and self._run.stopped):
            self._run = None
        self.mail.append(partial(self._ended, failure))
        self.goal = None

    def _train_slice(self, run: Run, goal: Goal) -> bool:
        """Trains for one time slice, and returns whether training has come to an end."""
        trainer, now = run.trainer, time.perf_counter()
        end = now + SLICE
        pace = self._pace_now
        self._next_step_at = max(self._next_step_at, now - 0.1)  # lost time is not made up in a rush
        while not run.stopped and (
            run.is_measuring or (trainer.step < goal.step and trainer.epoch < goal.epoch)
        ):
            if now >= end or (now < self._next_step_at and not run.is_measuring):
                return False
            due = 1 + pace * max(now - self._next_step_at, 1e-9)
            fitting = 1 + SLICE / self._step_seconds
            before, began = trainer.step, now
            run.advance(int(min(BURST_STEPS, goal.step - trainer.step, due, fitting)))
            now = time.perf_counter()
            if not self.may_work.is_set():  # going on would only fight the window for the GIL
                end = now
            if steps := trainer.step - before:
                self._next_step_at += steps / pace
                self._step_seconds = max(now - began, 1e-6) / steps
        return True

    def _publish(self) -> None:
        """Copies the run's present state to `latest`.

        Without the memory for a copy, the run is given up, and the last published checkpoint stands.
        """
        if self._run is not None and self._unpublished:
            try:
                self.latest, self._unpublished = self._run.checkpoint(), False
                rest = self.latest.network.architecture.size / PUBLISHED_A_SECOND
                self._publish_at = time.perf_counter() + rest
            except Exception as error:
                self._run = None
                self._end(error)
