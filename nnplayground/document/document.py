"""The open project. Every gesture becomes an edit here, and every view reads from here."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from nnplayground.document.changes import LIVE, Change, Notice, changes_between
from nnplayground.document.view_state import ViewState
from nnplayground.document.worker import Goal, Ticket, Worker
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.network import Network
from nnplayground.engine.settings import SETTINGS
from nnplayground.engine.threads import blas_threads_for
from nnplayground.engine.trainer import DivergedError
from nnplayground.errors import PlaygroundError
from nnplayground.explain.divergence import divergence_message, likely_cause
from nnplayground.i18n import tr
from nnplayground.jobs import Job, T, finish
from nnplayground.project import edits
from nnplayground.project.checkpoint import Checkpoint, Pin, Project, Scores
from nnplayground.project.history import History, Step
from nnplayground.project.run import measure
from nnplayground.ui.frames import FrameClock, GarbageCollector
from nnplayground.ui.text import sentence

INSTANT_PRODUCTS = 1_500_000  # scoring this much takes less than a millisecond, so it is done on the spot
SCORING_SECONDS = 0.09  # digits that change faster than this cannot be read anyway


class Document(QObject):
    changing = Signal(object)  # a Change, for taking note only
    changed = Signal(object)  # the same again, for acting on
    noticed = Signal(object)  # a Notice

    def __init__(self, project: Project, path: Path | None = None, parent: QObject | None = None) -> None:
        super().__init__(parent)
        GarbageCollector.install()
        self.checkpoint = project.current  # what is on screen
        self.view = ViewState(self.checkpoint, self.announce)
        self.history = History()
        self.scores: Scores = {}
        self.scores_are_current = False  # if not, they belong to the curves' last point
        self.running = False
        self._scoring: Ticket | None = None
        self._scored_at = 0.0
        self._worker = Worker(self.checkpoint, self._keep, self._training_ended)
        self._clock = FrameClock(self, self._frame, self._worker.may_work)
        self.destroyed.connect(self._worker.close)
        self.open(project, path)

    # The project

    def open(self, project: Project, path: Path | None = None) -> None:
        with self._worker.standing_still():
            self._worker.goal, self.running = None, False
            self._worker.load(project.current)
        self.title, self.path = project.title, path
        self.history = History(self.history.budget)
        self.history.pins = project.pins
        if project.current.curve.points:  # so that rewinding reaches back to what was opened
            self.history.keep(project.current)
        self.rewound_from: Checkpoint | None = None
        self._saved = project
        self._show(project.current, Change.ALL)

    def project(self) -> Project:
        """The exact present, ready to be saved."""
        with self._worker.standing_still() as now:
            return Project(self.title, now, self.history.pins)

    @property
    def modified(self) -> bool:
        return self.checkpoint is not self._saved.current or self.history.pins != self._saved.pins

    def mark_saved(self, project: Project, path: Path | None) -> None:
        self._saved, self.path, self.title = project, path, project.title
        self._show(self._worker.latest, Change.PROJECT)

    def mark_unsaved(self) -> None:
        """For a project that was opened, but is in no file of the user's."""
        self.mark_saved(Project(self.title, Checkpoint(self.network)), self.path)

    def set_pins(self, pins: tuple[Pin, ...]) -> None:
        self.history.pins = pins
        self.announce(Change.PROJECT)

    def close(self) -> None:
        self._clock.timer.stop()
        self._worker.close()

    @property
    def network(self) -> Network:
        return self.checkpoint.network

    # Edits. Each returns whether it was made; a refusal is shown as a notice.

    def edit(
        self, label: str, change: edits.Edit, gesture: object = None, settings_only: bool = False
    ) -> bool:
        """Edits with the same `gesture` are undone together, until `end_gesture`."""
        try:
            with self._worker.standing_still() as now:
                changed = change(now)
                if changed is now:
                    return False
                self.history.record(Step(label, now, gesture, settings_only and changed.data is now.data))
                self._worker.load(changed)
        except PlaygroundError as error:
            self.refuse(error)
            return False
        self.rewound_from = (self.rewound_from or now) if gesture == "rewind" else None
        if self.rewound_from is changed:  # all the way forward again, so there is nothing to undo
            self.rewound_from = None
            if self.history.undo_steps[-1].checkpoint is changed:
                self.history.undo_steps.pop()
        self._show(changed, Change.PROJECT)
        return True

    def end_gesture(self) -> None:
        self.history.end_gesture()

    def reshape(
        self, label: str, change: Callable[[Architecture], Architecture], gesture: object = None
    ) -> bool:
        """Change the architecture, keeping what was learned."""

        def reshaped(now: Checkpoint) -> Checkpoint:
            architecture = change(now.network.architecture)
            return (
                now
                if architecture == now.network.architecture
                else edits.with_architecture(now, architecture)
            )

        return self.edit(label, reshaped, gesture)

    def rewire(self, label: str, change: Callable[[Network], Network], gesture: object = None) -> bool:
        """Change weights or cut links."""
        return self.edit(
            label, lambda now: edits.with_weights(now, change(now.network), label.lower()), gesture
        )

    def change_settings(self, gesture: object = None, **changes: Any) -> bool:
        if all(getattr(self.checkpoint.settings, name) == value for name, value in changes.items()):
            return False
        label = sentence(tr(SETTINGS[next(iter(changes))][0]))
        return self.edit(label, lambda now: edits.with_settings(now, **changes), gesture, settings_only=True)

    def reset(self, seed: int | None = None) -> bool:
        return self.edit(tr("Reset"), lambda now: edits.reset(now, seed))

    def undo(self) -> None:
        if self.history.undo_steps:
            self._go_back(self.history.undo)

    def redo(self) -> None:
        if self.history.redo_steps:
            self._go_back(self.history.redo)

    def moments(self) -> list[Checkpoint]:
        """What can be rewound to, oldest first. After a rewind, later ones stay until an edit."""
        tip = self.rewound_from or self.checkpoint
        kept = self.history.moments(tip.curve)
        if kept and kept[-1].curve is tip.curve and kept[-1].progress.step == tip.progress.step:
            kept.pop()  # the tip over again
        return [*kept, tip]

    def rewind(self, moment: Checkpoint) -> None:
        self.train(False)
        self.edit(tr("Rewind"), lambda now: moment, gesture="rewind")

    # Training

    def train(self, on: bool = True) -> None:
        if on != self.running or (not on and self._worker.goal):  # pausing ends a single epoch too
            self._aim((lambda now: Goal()) if on else None)

    def step(self) -> None:
        self._aim(lambda now: Goal(step=now.progress.step + 1))

    def step_epoch(self) -> None:
        self._aim(lambda now: Goal(epoch=now.progress.epoch + 1))

    @property
    def pace(self) -> float:
        """Steps a second; infinite at full speed."""
        return self._worker.pace

    def set_pace(self, pace: float) -> None:
        with self._worker.standing_still():
            self._worker.pace = pace
        self.announce(Change.RUNNING)

    def is_recent(self, moment: float, seconds: float) -> bool:
        """Whether what was shown at that moment will do for now, while training.

        At full speed on a slow computer it does for longer, so that the views leave time for training.
        """
        strain = self._clock.strain if math.isinf(self.pace) else 1.0
        return self.running and time.perf_counter() - moment < seconds * strain

    @property
    def is_busy(self) -> bool:
        """Whether anything is still under way in the background."""
        return self._clock.timer.isActive()

    # Services for views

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
        self._clock.start()
        return ticket

    def announce(self, changes: Change) -> None:
        self._clock.hold_worker_until_painted()
        # Acting on one change can cause another. Whoever hears that one first must already know of this.
        self.changing.emit(changes)
        self.changed.emit(changes)

    def notify(self, text: str, fix_label: str = "", fix: Callable[[], object] | None = None) -> None:
        self.noticed.emit(Notice(text, False, fix_label, fix))

    def refuse(self, error: Exception) -> None:
        """Show a PlaygroundError. Anything else is a fault of ours, and goes to the exception hook."""
        if not isinstance(error, PlaygroundError):
            raise error
        self.noticed.emit(Notice(str(error), problem=True))

    def _go_back(self, swap: Callable[[Checkpoint], Step]) -> None:
        with self._worker.standing_still() as now:
            step = swap(now)
            then = step.checkpoint
            if step.settings_only and then.progress.step != now.progress.step:
                then = edits.with_settings(now, **vars(then.settings))
            self._worker.load(then)
        self.rewound_from = None
        self._show(then, Change.PROJECT)

    def _aim(self, goal: Callable[[Checkpoint], Goal] | None) -> None:
        try:
            with self._worker.standing_still() as now:
                if goal is not None:
                    now.require_data()
                    self.rewound_from = None
                    self.end_gesture()
                pending = self._worker.goal
                aimed = None if goal is None else goal(now)
                if aimed and pending and math.isfinite(aimed.step + pending.step):
                    aimed = Goal(step=pending.step + 1)  # a second press of Step, before the first is done
                self._worker.goal, self.running = aimed, aimed == Goal()
        except PlaygroundError as error:
            self.refuse(error)
        self._clock.start()
        self._show(now, Change.RUNNING)

    def _keep(self, moment: Checkpoint) -> None:
        self.history.keep(moment)

    def _frame(self) -> None:
        worker = self._worker
        idle = worker.is_idle
        if (newest := worker.newest()) is not self.checkpoint:
            self._show(newest)
        elif worker.goal == Goal() and math.isinf(self.pace):
            self._clock.try_again_soon()
        for ticket in worker.tickets.copy():
            if ticket.progress and ticket.active:
                ticket.progress(ticket.share_done)
        while worker.mail:
            worker.mail.popleft()()
        if idle and worker.is_idle:
            self._clock.timer.stop()

    def _training_ended(self, failure: Exception | None) -> None:
        with self._worker.standing_still() as now:  # it posts this call before it drops its goal
            was_running, self.running = self.running, self._worker.goal == Goal()
        self._show(now, Change.RUNNING)
        if isinstance(failure, DivergedError):
            text = (
                divergence_message(failure, self.checkpoint) + " " + tr("Paused at the last finite weights.")
            )
            mend = likely_cause(self.checkpoint)[1]
            self.noticed.emit(Notice(text, True, tr("Mend and reset"), lambda: self._mend_and_reset(mend)))
        elif failure is not None:
            self.refuse(failure)
        elif was_running and not self.running:
            self.notify(tr("Stopped early: the validation loss no longer fell. The best weights are back."))

    def _mend_and_reset(self, settings: dict[str, Any]) -> None:
        self.edit(tr("Mend and reset"), lambda now: edits.reset(edits.with_settings(now, **settings)))

    def _show(self, now: Checkpoint, changes: Change = Change.NONE) -> None:
        was_modified, old, self.checkpoint = self.modified, self.checkpoint, now
        changes |= changes_between(old, now)
        if self.modified != was_modified:
            changes |= Change.PROJECT
        if old.data is not None and old.data is not now.data:
            old.data.release()
        if changes & (Change.ARCHITECTURE | Change.SETTINGS):
            blas_threads_for(now.network.architecture, now.settings, spare_cores=1)
        changes |= self.view.follow(now, changes)
        resting = changes in LIVE and self.is_recent(self._scored_at, SCORING_SECONDS)
        if changes & (Change.WEIGHTS | Change.SETTINGS | Change.RUNNING) and not resting:
            self._scored_at = time.perf_counter()
            self._score(now)
            changes |= Change.SCORES
        self.announce(changes)

    def _score(self, now: Checkpoint) -> None:
        if self._scoring:
            self._scoring.cancel()
        self.scores = now.curve.points[-1].scores if now.curve.points else {}
        self.scores_are_current = False
        if now.data is None:
            return
        job = measure(now.network, now.data, now.settings.loss)
        if len(now.data.dataset) * now.network.architecture.products <= INSTANT_PRODUCTS:
            self.scores, self.scores_are_current = finish(job), True
        elif not self.running or self.pace <= 10:
            self._scoring = self.submit(job, self._scored)

    def _scored(self, scores: Scores) -> None:
        self.scores, self.scores_are_current = scores, True
        self.announce(Change.SCORES)
