"""The open project. Every gesture becomes an edit here, and every view reads from here."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import finish
from nnplayground.data.typed import Draft
from nnplayground.document.changes import Change, Notice
from nnplayground.document.edit_report import Report, dropped_skips_text, may_report, report
from nnplayground.document.events import Event
from nnplayground.document.live_network import LiveNetwork
from nnplayground.document.pace import suitable_pace
from nnplayground.document.waiting import Cancelled
from nnplayground.document.work import LessonPlace, Sitting, Work
from nnplayground.document.worker import Goal
from nnplayground.editing import edits
from nnplayground.editing.reverting import can_revert, reverted
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.cost import rows_within
from nnplayground.engine.network import Network
from nnplayground.engine.settings import SETTINGS, Settings
from nnplayground.engine.trainer import DivergedError
from nnplayground.explain.diagnosis.divergence import divergence_message, likely_cause
from nnplayground.explain.notation.numbers import show
from nnplayground.project.history import History, UndoStep
from nnplayground.project.made_data import drops_made_data, with_made_data
from nnplayground.state.checkpoint import Checkpoint, Pin, Project


class Document(LiveNetwork):
    def __init__(self, project: Project, path: Path | None = None) -> None:
        super().__init__(project.current)
        self.history = History()
        self._was_modified = False
        # Sees each edit's before and after, and may refuse it with a PlaygroundError.
        self.guard: Callable[[Checkpoint, Checkpoint], None] | None = None
        self.follows_lesson = False  # its lesson is being taken now
        self.replaced: Event[Work] = Event()  # what an edit has just taken the place of, as a whole
        self.open(project, path)

    # The project

    def open(self, project: Project, path: Path | None = None) -> None:
        self.resume(Work(project, project, path))

    def resume(self, work: Work) -> None:
        """Opens that work in place of the present project, which is lost. `ProjectFile.replace` keeps it."""
        project, sitting = work.project, work.sitting
        with self._worker.paused_between_steps():
            self._worker.goal = None
            self._worker.load(project.current)
        self._set_running(False)
        self.title, self.path, self.known_content = project.title, work.path, work.known_content
        self.learner, self.lesson, self.draft = work.learner, work.lesson, work.draft
        self._saved, self._edited = work.saved, work.edited
        self.rewound_from: Checkpoint | None = None  # the present, while an earlier snapshot is looked at
        self.history = History(self.history.budget) if sitting is None else sitting.history
        self.history.pins = project.pins
        if project.current.curve.points and sitting is None:  # so that rewinding reaches back to it
            self.history.keep(project.current)
        self._show(project.current, Change.ALL)
        if sitting is None:
            return self.reset_pace()
        self._use_pace(sitting.pace)
        self.view.set_display(**vars(sitting.display))
        self.view.set_probe(sitting.probe)
        self.view.select(sitting.selection)
        self.view.tried = sitting.tried
        return None

    def work(self, now: Checkpoint | None = None) -> Work:
        """All that `resume` needs, with the network as it is on screen or else as `now`."""
        view = self.view
        return Work(
            Project(self.title, now or self.present, self.history.pins),
            self._saved,
            self.path,
            self.known_content,
            self.learner,
            self.lesson,
            self.draft,
            self._edited,
            Sitting(self.history, self._pace, view.display, view.probe, view.selection, view.tried),
        )

    @property
    def present(self) -> Checkpoint:
        """The user's work. It is what is on screen, unless they have rewound to look."""
        return self.rewound_from or self.checkpoint

    def project(self) -> Project:
        """The exact present, ready to be saved."""
        with self._worker.paused_between_steps() as now:
            return Project(self.title, now, self.history.pins)

    def shown_project(self) -> Project:
        """What is on screen, ready to be exported."""
        return Project(self.title, self.checkpoint) if self.rewound_from else self.project()

    @property
    def modified(self) -> bool:
        return self._differs_from_saved(self.present)

    def mark_saved(self, project: Project, path: Path | None) -> None:
        self._saved, self.path, self.title = project, path, project.title
        self._show(self._to_show(), Change.PROJECT)

    def set_pins(self, pins: tuple[Pin, ...]) -> None:
        self.history.pins, self._edited = pins, True
        self._show(self.checkpoint, Change.PROJECT)

    def set_draft(self, draft: Draft | None) -> None:
        self.draft = draft
        self.announce(Change.ASIDE)

    def set_lesson(self, learner: str, place: LessonPlace) -> None:
        self.learner, self.lesson = learner, place
        self.announce(Change.ASIDE)

    # Edits. Each returns whether it was made; a refusal is shown as a notice.

    def edit(
        self,
        label: str,
        change: edits.Edit,
        gesture: object = None,
        settings_only: bool = False,
        afresh: bool = False,
    ) -> bool:
        """Applies `change` as an undoable edit, and returns whether it was made.

        Edits with the same `gesture` are undone together, until `end_gesture`. While rewound, the edit
        applies to the snapshot on screen, and undo returns to the later run. An edit that starts `afresh`, or
        drops data that the user made, reports what it has `replaced`. So does one that takes a closed
        lesson's project to other data, which makes it the user's own.

        `change` runs on another thread, so it must not touch any widget. A slow one can be cancelled.
        """
        if self.waiter.is_waiting:
            return False
        later, merged = self.rewound_from, self.history.merged_steps
        try:
            with self._worker.paused_between_steps() as now:
                shown = self.checkpoint if later else now
                result = self.waiter.call(partial(_apply_and_prepare, change, shown), label)
                if result is shown:
                    return False
                changed = _without_unadjusted(result)
                if self.guard is not None:
                    self.guard(shown, changed)
                settings_only = settings_only and changed.data is now.data and not later
                self._replace(UndoStep(label, now, gesture, settings_only, changed.epochs), changed)
        except Cancelled:
            self.announce(Change.ALL & ~Change.OPENED)  # controls go back to the values in force
            return False
        except (PlaygroundError, MemoryError) as error:
            self.refuse(error)
            return False
        drops = gesture is None and changed.data is not now.data and drops_made_data(now, changed)
        outgrows = self.lesson and not self.follows_lesson and _data_name(now) != _data_name(changed)
        before = self.work(now) if drops or outgrows or (afresh and self._edited) else None
        self._edited, self.lesson = not afresh, None if outgrows else self.lesson
        self._show(changed, Change.PROJECT)
        if before is not None:
            self.replaced.emit(before)
        if changed.data is not shown.data and (
            shown.data is None or suitable_pace(changed).full_speed != suitable_pace(shown).full_speed
        ):
            self.reset_pace()
        if later:
            self._notify_abandoned_run(later, shown)
        elif self.history.merged_steps and not merged:
            text = tr(
                "To stay within {size} MB, the oldest edits are now undone together as one step. "
                "Train ▸ Memory for Rewinding allows more."
            )
            self.notify(text.format(size=self.history.budget // 1_000_000))
        if gesture is None and may_report(shown, result):
            self._report_edit(label, shown, result, later)
        return True

    def end_gesture(self) -> None:
        self.history.end_gesture()

    def reshape(self, label: str, change: Callable[[Architecture], Architecture], **options: bool) -> bool:
        """Change the architecture, keeping what was learned. Options: see `edits.with_architecture`."""

        def reshaped(now: Checkpoint) -> Checkpoint:
            architecture = change(now.network.architecture)
            return (
                now
                if architecture == now.network.architecture
                else edits.with_architecture(now, architecture, **options)
            )

        before, done = self.network.architecture, self.edit(label, reshaped)
        if done and (text := dropped_skips_text(before, self.network.architecture)):
            self.notify(text, tr("Undo"), self.undo)
        return done

    def rewire(self, label: str, change: Callable[[Network], Network], gesture: object = None) -> bool:
        """Change weights or cut links."""
        return self.edit(label, lambda now: edits.with_weights(now, change(now.network)), gesture)

    def change_settings(self, gesture: object = None, **changes: Any) -> bool:
        if all(getattr(self.checkpoint.settings, name) == value for name, value in changes.items()):
            return False
        label = tr("Change {setting}").format(setting=tr(SETTINGS[next(iter(changes))][0]))
        return self.edit(label, lambda now: edits.with_settings(now, **changes), gesture, settings_only=True)

    def set_rate(self, rate: float) -> bool:
        """Sets the learning rate from now on, whatever the schedule or a warm-up would make of it."""
        label = tr("Change {setting}").format(setting=tr(SETTINGS["learning_rate"][0]))
        return self.edit(label, lambda now: edits.with_rate(now, rate), settings_only=True)

    def reset(self, seed: int | None = None) -> bool:
        was_edited, done = self._edited, self.edit(tr("Reset"), lambda now: edits.reset(now, seed))
        self._edited = was_edited  # forgetting is a part of training
        return done

    def restore(self, pin: Pin) -> None:
        """Go back to a pinned run. Data that the user has made since stays."""
        self.train(False)
        label, present = tr("Restore {run}").format(run=pin.name), self.present
        if self.edit(label, lambda now: with_made_data(pin.checkpoint, present, same_run=False)):
            text = tr("Back at “{run}”.")
            if self.checkpoint is not pin.checkpoint:
                text = tr("Back at the weights of “{run}”, with the data as you have it now.")
            self.notify(text.format(run=pin.name), tr("Undo"), self.undo)

    # Undo

    @property
    def undo_label(self) -> str | None:
        """What undo would take back, if anything."""
        if self.rewound_from:
            return tr("Rewind")
        return self.history.undo_steps[-1].label if self.history.undo_steps else None

    @property
    def redo_label(self) -> str | None:
        return self.history.redo_steps[-1].label if self.history.redo_steps else None

    def undo(self) -> None:
        if self.rewound_from:
            self.rewind(self.rewound_from)
        elif self.history.undo_steps:
            step = self.history.undo_steps[-1]
            trained = self._go_back(step, self.history.undo)
            if not step.settings_only and trained.epochs != step.epochs_after and trained.progress.step:
                self._notify_training_undone(step, trained)

    def redo(self) -> None:
        if self.history.redo_steps:
            step = self.history.redo_steps[-1]
            trained = self._go_back(step, self.history.redo)
            if not step.settings_only and trained.epochs > step.epochs_after:
                text = tr("The training from epoch {first} to {last} went. Undo brings it back.")
                self.notify(text.format(first=show(step.epochs_after), last=show(trained.epochs)))

    # Rewinding is only looking, until the user trains, edits or keeps the snapshot.

    def snapshots(self) -> list[Checkpoint]:
        """What can be rewound to, oldest first, and ending with the present."""
        tip = self.present
        kept = self.history.snapshots(tip.curve)
        if kept and kept[-1].curve is tip.curve and kept[-1].progress.step == tip.progress.step:
            kept.pop()  # the tip over again
        return [*kept, tip]

    def rewind(self, snapshot: Checkpoint) -> None:
        """Look at an earlier moment of the run. Data that the user has made since stays."""
        to_present = snapshot is self.present
        self.train(False)
        tip = self.present
        self.rewound_from = None if to_present else tip
        shown = tip if to_present else with_made_data(snapshot, tip, same_run=True)
        self._show(shown, Change.PROJECT | Change.RECALLED)

    def keep_rewound(self) -> None:
        """Make the snapshot on screen the present. Undo returns to the later run."""
        if later := self.rewound_from:
            with self._worker.paused_between_steps():
                self._replace(
                    UndoStep(tr("Rewind"), later, epochs_after=self.checkpoint.epochs), self.checkpoint
                )
            self._show(self.checkpoint, Change.PROJECT)
            if self._edited and _design(later) != _design(self.checkpoint):  # it goes back past an edit
                self.replaced.emit(self.work(later))
            self._notify_abandoned_run(later, self.checkpoint)

    def _differs_from_saved(self, work: Checkpoint) -> bool:
        return Work(Project(self.title, work, self.history.pins), self._saved).modified

    def _replace(self, step: UndoStep, changed: Checkpoint) -> None:
        self.history.record(step, changed.curve)
        self._worker.load(changed)
        self.rewound_from = None

    def _go_back(self, step: UndoStep, swap: Callable[[Checkpoint, Checkpoint], None]) -> Checkpoint:
        """Restores the state of an undo or redo step, and returns the checkpoint that was left."""
        with self._worker.paused_between_steps() as now:
            then = step.state
            if isinstance(then, Settings):
                then = edits.with_earlier_settings(now, then)
            elif step.settings_only and then.progress.step != now.progress.step:
                then = edits.with_settings_of(now, then)
            swap(now, then)
            self._worker.load(then)
        self.rewound_from = None
        self._show(then, Change.PROJECT | Change.RECALLED)
        return now

    def _report_edit(
        self, label: str, before: Checkpoint, after: Checkpoint, later: Checkpoint | None
    ) -> None:
        """Says how the edit changed the weights and the score, if it is still the last one by then."""
        step = self.history.undo_steps[-1]

        def is_last() -> bool:
            return bool(self.history.undo_steps) and self.history.undo_steps[-1].state is step.state

        def while_last(action: Callable[[], object]) -> None:
            if is_last():
                action()
            else:
                self.notify(tr("That is no longer the last edit. Edit ▸ Undo goes back one step at a time."))

        def say(found: Report | None) -> None:
            if found is None or not is_last():
                return
            dropped = dropped_skips_text(before.network.architecture, after.network.architecture)
            text, buttons = f"{dropped} {found.text}".lstrip(), []
            if later:
                text = _abandoned_run_text(later, before) + " " + text
            if found.costly or later or dropped:
                buttons.append((tr("Undo"), partial(while_last, self.undo)))
            if plain := after.unadjusted:
                buttons.append((tr("Don’t adjust"), partial(while_last, partial(self._unadjust, plain))))
            (fix_label, fix), (other_label, other), *_ = *buttons, ("", None)
            self.noticed.emit(
                Notice(text, fix_label=fix_label, fix=fix, other_label=other_label, other=other)
            )

        job = report(label, before, after)
        if len(before.require_data().dataset) <= min(
            rows_within(each.network.architecture, 1) for each in (before, after)
        ):
            say(finish(job))
        else:
            self.submit(job, say)

    def _unadjust(self, plain: Checkpoint) -> None:
        trained = self.present
        if self.edit(tr("Unadjusted weights"), lambda now: plain) and trained.epochs > plain.epochs:
            self._notify_abandoned_run(trained, plain)

    def _notify_training_undone(self, step: UndoStep, trained: Checkpoint) -> None:
        before = self.checkpoint
        if not trained.epochs > step.epochs_after:  # merged steps do not know when each edit was made
            return self.notify(tr("Several edits went, and the training between them. Redo brings all back."))
        text = tr("“{edit}” is undone, and with it the training from epoch {first} to {last}.").format(
            edit=step.label, first=show(step.epochs_after), last=show(trained.epochs)
        )
        if before.epochs == step.epochs_after and can_revert(before, trained):
            return self.notify(text, tr("Undo only the edit"), partial(self._revert, step.label, before))
        return self.notify(text, tr("Redo"), self.redo)

    def _revert(self, label: str, before: Checkpoint) -> None:
        if self.redo_label == label:
            self._go_back(self.history.redo_steps[-1], self.history.redo)
            self.edit(tr("Take back “{edit}”").format(edit=label), partial(reverted, before))

    def _notify_abandoned_run(self, later: Checkpoint, kept: Checkpoint) -> None:
        self.notify(_abandoned_run_text(later, kept), tr("Undo"), self.undo)

    def _to_show(self) -> Checkpoint:
        return self.checkpoint if self.rewound_from else super()._to_show()

    def _keep(self, snapshot: Checkpoint) -> None:
        self.history.keep(snapshot)

    def _set_training_goal(self, goal: Callable[[Checkpoint], Goal] | None) -> None:
        if goal is not None:
            self.keep_rewound()
            self.end_gesture()
        super()._set_training_goal(goal)

    def _training_failed(self, failure: Exception) -> None:
        if not isinstance(failure, DivergedError):
            return self.refuse(failure)
        text = divergence_message(failure, self.checkpoint) + " " + tr("Paused at the last finite weights.")
        mend = partial(self._fix_and_reset, likely_cause(self.checkpoint)[1])
        return self.noticed.emit(Notice(text, True, tr("Mend and reset"), mend))

    def _fix_and_reset(self, settings: dict[str, Any]) -> None:
        self.edit(tr("Mend and reset"), lambda now: edits.reset(edits.with_settings(now, **settings)))

    def _show(self, now: Checkpoint, changes: Change = Change.NONE) -> None:
        modified = self._differs_from_saved(self.rewound_from or now)
        if modified != self._was_modified:
            self._was_modified, changes = modified, changes | Change.PROJECT
        super()._show(now, changes)


def _abandoned_run_text(later: Checkpoint, kept: Checkpoint) -> str:
    text = tr("Going on from epoch {kept}. Undo returns to epoch {later}.")
    return text.format(kept=show(kept.epochs), later=show(later.epochs))


def _without_unadjusted(now: Checkpoint) -> Checkpoint:
    """The checkpoint without its unadjusted twin, which would double the memory of every undo step."""
    return now if now.unadjusted is None else replace(now, unadjusted=None)


def _design(now: Checkpoint) -> tuple[Architecture, Settings]:
    return now.network.architecture, now.settings


def _data_name(now: Checkpoint) -> str | None:
    return None if now.data is None else now.data.dataset.name


def _apply_and_prepare(change: edits.Edit, now: Checkpoint) -> Checkpoint:
    """Applies the change and prepares any new data, or the first view to ask would freeze the window."""
    changed = change(start := _without_unadjusted(now))
    if changed is start:
        return now
    if changed.data is not now.data:
        changed.sample(1)
    return changed
