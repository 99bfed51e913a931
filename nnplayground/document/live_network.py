"""Training and background jobs on the worker, and the frames in which views hear of their progress."""

import math
from collections.abc import Callable
from dataclasses import replace

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job, T
from nnplayground.document.budget import SHARE_AT_A_PACE, SHARE_AT_A_SLOW_PACE, SHARE_AT_FULL_SPEED, Budget
from nnplayground.document.changes import LIVE, Change, Notice, changes_between
from nnplayground.document.events import Event
from nnplayground.document.pace import Pace, suitable_pace
from nnplayground.document.scoring import Scoring
from nnplayground.document.stop_rules import StopRule
from nnplayground.document.view_state import ViewState
from nnplayground.document.waiting import Waiter
from nnplayground.document.worker import Goal, Ticket, Worker
from nnplayground.engine.network import Network
from nnplayground.engine.threads import use_cores
from nnplayground.state.checkpoint import Checkpoint, Scores

SLOW_PACE = 10  # steps a second, at which even a large network can be scored after each


class LiveNetwork:
    """The checkpoint on screen, and the worker behind it. `Document` adds edits, undo and rewinding.

    Call `tick` once a frame for as long as `is_busy`. All events are emitted on the caller's thread.
    """

    def __init__(self, start: Checkpoint) -> None:
        self.changing: Event[Change] = Event()  # for taking note only
        self.changed: Event[Change] = Event()  # the same again, for acting on
        self.noticed: Event[Notice] = Event()
        self.woken: Event[None] = Event()  # `is_busy` has become true
        self.checkpoint = start  # what is on screen
        self.view = ViewState(start, self.announce)
        self.budget = Budget()
        self.running = False
        self.is_busy = False  # whether anything is under way in the background
        self._pace = suitable_pace(start)
        self._stop_rule: StopRule | None = None
        self._last_epoch = math.inf  # of the latest goal
        self._scoring = Scoring(self.budget, self.submit, lambda: self.announce(Change.SCORES))
        use_cores()  # the worker stands still for a frame, so painting needs no core of its own
        self.waiter = Waiter()
        self._worker = Worker(start, self._keep, self._training_ended, self.waiter)
        self.may_work = self._worker.may_work  # cleared, it holds the worker still while a frame is painted

    @property
    def network(self) -> Network:
        return self.checkpoint.network

    @property
    def scores(self) -> Scores:
        return self._scoring.scores

    @property
    def scores_are_current(self) -> bool:
        return self._scoring.are_current

    @property
    def scores_measured_at(self) -> float:
        """The epochs at which the scores were measured. For a large network in training, that lags."""
        return self._scoring.measured_at

    @property
    def scores_epoch(self) -> float | None:
        """The epoch of the scores if training is too fast for them to keep up, or else None."""
        point = self._scoring.borrowed_from
        return None if point is None else point.epochs

    def close(self) -> None:
        self._worker.close()
        self.waiter.close()
        self.is_busy = False
        self.budget.waiting.clear()
        for event in (self.changing, self.changed, self.noticed, self.woken, self.budget.served):
            event.clear()

    # Training

    def train(self, on: bool = True, until: StopRule | None = None) -> None:
        self._stop_rule = until
        if on and not (until or self.running) and self.checkpoint.schema.drawings:
            self.train_for(self.checkpoint.settings.epochs or 1)  # so that the next thing to do is to draw
        elif on and not (until or self.running) and (end := _end_of_schedule(self.checkpoint)):
            self._set_training_goal(lambda now: Goal(epoch=end, running=True))
        elif on != self.running or (not on and self._worker.goal):  # pausing ends a single epoch too
            self._set_training_goal((lambda now: Goal(running=True)) if on else None)

    def train_for(self, epochs: int) -> None:
        """Trains for that many epochs at the chosen pace. An epoch under way counts as the first."""
        self._stop_rule = None
        self._set_training_goal(lambda now: Goal(epoch=now.progress.epoch + epochs, running=True))

    def step(self) -> None:
        def one_more(now: Checkpoint) -> Goal:
            pending = self._worker.goal  # from an earlier press that is not done yet
            return Goal(step=1 + (pending.step if pending and pending.step < math.inf else now.progress.step))

        self._set_training_goal(one_more)

    def step_epoch(self) -> None:
        self._set_training_goal(lambda now: Goal(epoch=now.progress.epoch + 1))

    @property
    def pace(self) -> float:
        """Steps a second; infinite at full speed."""
        return self._pace.steps_per_second

    @property
    def is_racing(self) -> bool:
        """Whether it is training too fast for single steps to be followed."""
        return self.running and self.pace > SLOW_PACE

    @property
    def watched_pace(self) -> float:
        """The pace that holds when full speed is off."""
        return self._pace.watched

    def set_pace(self, pace: float) -> None:
        self._use_pace(replace(self._pace, full_speed=True) if math.isinf(pace) else Pace(pace))

    def toggle_full_speed(self) -> None:
        self._use_pace(replace(self._pace, full_speed=not self._pace.full_speed))

    def reset_pace(self) -> None:
        """Choose a pace for the present data and recipe."""
        self._use_pace(suitable_pace(self.checkpoint))

    # Services for views

    def tick(self) -> bool:
        """One frame: show the newest weights and deliver finished jobs. True if the weights moved."""
        if self.waiter.is_waiting:
            return False
        worker = self._worker
        idle, newest = worker.is_idle, self._to_show()
        if moved := newest is not self.checkpoint:
            self._show(newest)
        for ticket in worker.tickets.copy():
            if ticket.progress and ticket.active:
                ticket.progress(ticket.share_done)
        while worker.mail:
            worker.mail.popleft()()
        if moved and self._stop_rule and self.running and (text := self._stop_rule(newest)):
            self.train(False)
            self.notify(text)
        self.budget.serve()
        self.is_busy = not (idle and worker.is_idle)
        return moved

    def submit(
        self,
        job: Job[T],
        done: Callable[[T], object],
        progress: Callable[[float], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> Ticket:
        """Run a job on the worker, in turns with training. It must not touch any widget."""
        ticket = Ticket(job, done, failed or self.refuse, progress)
        self._worker.submit(ticket)
        self._wake()
        return ticket

    def announce(self, changes: Change) -> None:
        # Acting on one change can cause another. Whoever hears that one first must already know of this.
        self.changing.emit(changes)
        self.changed.emit(changes)

    def hold_worker(self) -> None:
        """Holds the worker still until the next paint, as any change does."""
        if self.is_busy:
            self.changing.emit(Change.NONE)

    def notify(self, text: str, fix_label: str = "", fix: Callable[[], object] | None = None) -> None:
        self.noticed.emit(Notice(text, False, fix_label, fix))

    def refuse(self, error: Exception) -> None:
        """Show a PlaygroundError. Anything else is a fault of ours, and goes to the exception hook."""
        if isinstance(error, MemoryError):
            error = PlaygroundError(tr("There is not enough memory for that. Try a smaller network."))
        if not isinstance(error, PlaygroundError):
            raise error
        self.noticed.emit(Notice(str(error), problem=True))

    def _to_show(self) -> Checkpoint:
        return self._worker.newest()

    def _keep(self, snapshot: Checkpoint) -> None:
        """Receives, on the worker, the checkpoint behind each new point of the curves."""

    def _wake(self) -> None:
        self.is_busy = True
        self.woken.emit(None)

    def _use_pace(self, pace: Pace) -> None:
        with self._worker.paused_between_steps():
            self._pace, self._worker.pace = pace, pace.steps_per_second
        self._set_running(self.running)
        self.announce(Change.RUNNING)

    def _set_running(self, running: bool) -> None:
        paced = SHARE_AT_A_PACE if self.pace > SLOW_PACE else SHARE_AT_A_SLOW_PACE
        share = SHARE_AT_FULL_SPEED if self._pace.full_speed else paced
        self.running = running
        self.budget.set_share(share if running else None)

    def _set_training_goal(self, goal: Callable[[Checkpoint], Goal] | None) -> None:
        try:
            with self._worker.paused_between_steps() as now:
                if goal is not None:
                    now.require_data()
                aimed = self._worker.goal = None if goal is None else goal(now)
                self._last_epoch = math.inf if aimed is None else aimed.epoch
                self._set_running(aimed is not None and aimed.running)
        except PlaygroundError as error:
            self.refuse(error)
        self._wake()
        self._show(self._to_show(), Change.RUNNING)

    def _training_ended(self, failure: Exception | None) -> None:
        was_running = self.running
        with self._worker.paused_between_steps():  # it posts this call before it drops its goal
            self._set_running(self._worker.goal is not None and self._worker.goal.running)
        self._show(self._to_show(), Change.RUNNING)
        if failure is not None:
            self._training_failed(failure)
        elif was_running and not self.running and self.checkpoint.progress.epoch < self._last_epoch:
            self.notify(tr("Stopped early: the validation loss no longer fell. The best weights are back."))

    def _training_failed(self, failure: Exception) -> None:
        self.refuse(failure)

    def _show(self, now: Checkpoint, changes: Change = Change.NONE) -> None:
        old, self.checkpoint = self.checkpoint, now
        changes |= changes_between(old, now)
        if old.data is not None and old.data is not now.data:
            old.data.release()
        changes |= self.view.follow(now, changes, self.running)
        if self.running and changes in LIVE:
            self._scoring.measure_soon(now, self.is_racing)
        elif changes & (Change.WEIGHTS | Change.SETTINGS | Change.RUNNING):
            self._scoring.measure(now, self.is_racing)
            changes |= Change.SCORES
        self.announce(changes)


def _end_of_schedule(now: Checkpoint) -> int | None:
    """The epoch, if it is still ahead, at which the rate has fallen and a table's or text's run is done."""
    rate, settings = now.progress.rate, now.settings
    falls = now.schema.input.kind in ("table", "text") and settings.schedule != "constant" and not rate.held
    end = math.ceil(rate.schedule_start + settings.schedule_epochs)
    return end if falls and now.epochs < end else None
