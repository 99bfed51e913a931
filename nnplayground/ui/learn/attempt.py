"""One lesson being taken: which page it is on, setting the playground up for it, and checking."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import finish
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.work import LessonPlace
from nnplayground.document.worker import Ticket
from nnplayground.engine.cost import rows_within
from nnplayground.lessons.checks import MEASURES, Situation, same_data
from nnplayground.lessons.conditions import Condition, conditions, is_answered, measured
from nnplayground.lessons.editions import lesson_key
from nnplayground.lessons.lesson import Step
from nnplayground.lessons.progress import Progress, WindowState
from nnplayground.lessons.reading import LessonFile
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.learn.learner import Learner, write_networks_soon
from nnplayground.ui.learn.pointer import panel_of, tools_of
from nnplayground.ui.learn.view_setup import apply_view_setup, clear_view
from nnplayground.ui.workspace.workspace import Workspace


class Attempt(QObject):
    turned = Signal()  # to another page
    progressed = Signal()
    checked = Signal()  # `conditions` is new
    unstored = Signal()  # the progress could not be written to the disk

    def __init__(self, document: Document, workspace: Workspace, file: LessonFile, learner: Learner) -> None:
        super().__init__(workspace)
        self.document, self._workspace, self.file, self.learner = document, workspace, file, learner
        self.lesson, self.progress = file.lesson, learner.progress(file.lesson)
        self.index, self.seed = 0, self.progress.seed or learner.seed
        self._edition_is_kept = False
        self.conditions: list[Condition] = []
        self._checking = False
        self._found = document.checkpoint, document.view.probe  # as the page found them
        self._scoring: Ticket | None = None
        self._judged: tuple[Checkpoint, WindowState] | None = None
        document.changed.connect(self.check)
        workspace.rearranged.connect(self.check)

    @property
    def page(self) -> Step:
        return self.lesson.pages[self.index]

    @property
    def is_done(self) -> bool:
        return self.index in self.progress.done

    @property
    def tries(self) -> list[str]:
        return self.progress.answers.get(self.index, [])

    @property
    def is_answered(self) -> bool:
        return is_answered(self.page, self.tries, self.index in self.progress.revealed)

    @property
    def needs_passing_network(self) -> bool:
        """Whether the page still needs a network that passes its checks, or could take a better one.

        That includes a ticked page whose network was not kept, since a tick alone earns no mark.
        """
        return bool(self.page.check) and (self.index not in self.progress.checked or bool(self.lesson.fewest))

    def go_on(self, index: int, keep_view: bool = False) -> None:
        """Go to that page, with the network as it is. The view is set up as the pages up to it did."""
        lesson, self.document.follows_lesson = self.lesson, True
        pointed = {panel_of(page.point_at) or "" for page in lesson.pages}
        self.document.view.set_display(tools=tools_of(lesson))
        self._workspace.set_lesson(True, None if lesson.show is None else frozenset({*lesson.show, *pointed}))
        if not keep_view:
            clear_view(self.document, self._workspace)
            for page in lesson.pages[lesson.last_fresh_start(index) : index]:
                with suppress(PlaygroundError):  # the learner may have removed that neuron since
                    apply_view_setup(self.document, self._workspace, self.file, page.setup)
        self._enter_page(min(index, len(lesson.pages) - 1), range(0))

    def end(self) -> None:
        self._leave_page()
        self.document.follows_lesson = False
        self.document.view.set_display(tools=None, data_locked=False, thresholds=False, gradients=False)
        self.document.changed.disconnect(self.check)
        self.deleteLater()

    def turn_to(self, index: int, afresh: bool = False) -> None:
        """Go to that page, on the learner's own network unless `afresh`. Undo takes the set-up back."""
        document, start = self.document, self.lesson.last_fresh_start(index)
        self.keep_unfinished()
        self._leave_page()
        if afresh or start != self.lesson.last_fresh_start(self.index):
            passed = range(start, index + 1)
        else:  # within one stretch, going back only shows the text again
            passed = range(self.index + 1, index + 1)
        if any(
            setup.starts_afresh or setup.reset for setup in (self.lesson.pages[at].setup for at in passed)
        ):
            document.train(False)
        replaces = any(self.lesson.pages[at].setup.starts_afresh for at in passed)

        def set_up(now: Checkpoint) -> Checkpoint:
            own = self.learner.latest_network(self.file, index) if replaces and not afresh else None
            return own or self.file.set_up(now, passed)

        document.edit(tr("Lesson step"), set_up, afresh=replaces)
        if start in passed:
            document.reset_pace()
        self._enter_page(index, passed)

    def answer(self, given: str) -> None:
        """Records an answer and checks the page. Raises PlaygroundError if that is no answer at all."""
        self.page.check_form(given)
        with self._editing_progress() as progress:
            if [given] != self.tries[-1:]:
                progress.add_try(self.index, given)
        if self.page.graded and not self.is_answered and len(self.tries) > 1:
            self.show_hint()
        self.check()

    def draft(self, text: str) -> None:
        with self._editing_progress(is_news=False) as progress:
            progress.drafts[self.index] = text

    def show_hint(self) -> None:
        with self._editing_progress() as progress:
            progress.hints[self.index] = min(progress.hints.get(self.index, 0) + 1, len(self.page.hints))

    @property
    def offers_solution(self) -> bool:
        """Whether the solution is on offer: after the hints, and for a question after two wrong answers."""
        page, progress = self.page, self.progress
        if (
            self.is_done
            or self.index in progress.revealed
            or progress.hints.get(self.index, 0) < len(page.hints)
        ):
            return False
        return bool(page.solution) if self.is_answered else page.graded and len(self.tries) > 1

    def reveal(self) -> None:
        with self._editing_progress() as progress:
            progress.revealed.add(self.index)
        self.check()

    def keep_unfinished(self) -> None:
        """Keeps the network of an unfinished page, since one that misses its checks is handed in too."""
        changed = self._checking and self.document.checkpoint is not self._found[0]
        if changed and self.page.check:
            with self._editing_progress(is_news=False) as progress:
                if self.index not in progress.checked:
                    self._keep(self.document.checkpoint, self._window())

    def check(self, changes: Change = Change.NONE) -> None:
        if changes & Change.OPENED:  # what was opened is no work on this lesson
            self._leave_page()
        if not self._checking or not self.is_answered:
            return
        if not self.needs_passing_network:
            if not self.is_done:
                with self._editing_progress() as progress:
                    progress.done.add(self.index)
            return
        document, now = self.document, self.document.checkpoint
        # In a slow run the last point of the curves gives the cue, unless the network was edited since.
        fresh = document.scores_are_current or (document.running and not now.curve.awaits_point)
        situation = Situation(now, self._start, document.scores if fresh else {}, self._window())
        self.conditions = conditions(self.lesson.checks(self.page), situation)
        if fresh or not any(MEASURES[name].scored for name in self.page.check):
            self.checked.emit()  # while scores are being measured, the last ones stay on show
        if not all(each.holds for each in self.conditions) or not self._would_count(situation):
            return
        if self._scoring is not None or self._judged == (now, situation.window):
            return
        self._judged = now, situation.window
        if now.data is None or not any(MEASURES[each.name].scored for each in self.conditions):
            self._tick_if_passing(situation)
        elif len(now.data.dataset) <= rows_within(now.network.architecture, 1):
            self._tick_if_passing(finish(measured(situation)))
        else:
            self._scoring = document.submit(measured(situation), partial(self._tick_if_passing, later=True))

    def _fewest_value(self, situation: Situation) -> float | None:
        value = MEASURES[self.lesson.fewest].read(situation) if self.lesson.fewest else None
        return None if value is None else float(value)

    def _would_count(self, situation: Situation) -> bool:
        value, best = self._fewest_value(situation), self.progress.best
        return self.index not in self.progress.checked or (
            value is not None and (best is None or value < best)
        )

    def _tick_if_passing(self, situation: Situation, later: bool = False) -> None:
        """Ticks the step if its checks hold, and only for a network that will pass again when marked."""
        self._scoring = None
        if all(each.holds for each in conditions(self.lesson.checks(self.page), situation)):
            with self._editing_progress() as progress:
                if self._would_count(situation):
                    progress.done.add(self.index)
                    progress.checked.add(self.index)
                    values = (self._fewest_value(situation), progress.best)
                    progress.best = min((each for each in values if each is not None), default=None)
                    self._keep(situation.now, situation.window)
        if later:
            self.check()

    def _keep(self, now: Checkpoint, window: WindowState) -> None:
        self.progress.windows[self.index] = window
        self.learner.keep_network(self.lesson, self.index, now)
        write_networks_soon(self._workspace)

    @contextmanager
    def _editing_progress(self, is_news: bool = True) -> Iterator[Progress]:
        """Yields the progress as it is stored now, and then stores the block's changes to it.

        It is read anew, since another window may be on this lesson too.
        """
        self.progress = self.learner.progress(self.lesson)
        self.progress.seed = self.seed
        yield self.progress
        if not self._edition_is_kept:
            self.learner.keep_edition(self.file.edition())
            self._edition_is_kept = True
        if not self.learner.remember(self.lesson, self.progress):
            self.unstored.emit()
        if is_news:
            self.progressed.emit()

    def _refuse_other_data(self, before: Checkpoint, after: Checkpoint) -> None:
        if not (same_data(after.data, before.data) or same_data(after.data, self._start.data)):
            raise PlaygroundError(tr("This lesson keeps its data as it is. Close the lesson to change it."))

    def _leave_page(self) -> None:
        if self._checking:
            self._checking, self.document.guard = False, None
        if self._scoring is not None:
            self._scoring.cancel()
        self._scoring = self._judged = None

    def _enter_page(self, index: int, passed: range) -> None:
        """Makes that page the present one. `passed` are the pages whose set-ups were just applied."""
        document = self.document
        self.index, self.conditions, self._start = index, [], document.checkpoint
        document.set_lesson(self.learner.name, LessonPlace(lesson_key(self.lesson), index))
        if index != (self.progress.page or 0):
            with self._editing_progress(is_news=False) as progress:
                progress.page = index
        try:
            self._start = self.file.start(index)
        except PlaygroundError as error:
            document.refuse(error)
        if any(self.lesson.pages[at].setup.starts_afresh for at in passed):
            clear_view(self.document, self._workspace)
        try:
            apply_view_setup(self.document, self._workspace, self.file, self.page.setup)
        except PlaygroundError as error:
            document.refuse(self.file.placed(index, error))
        document.guard = self._refuse_other_data if self.lesson.locks_data(self.page) else None
        setups = (page.setup for page in self.lesson.pages[self.lesson.last_fresh_start(index) : index + 1])
        document.view.set_display(
            data_locked=document.guard is not None, thresholds=any(each.thresholds for each in setups)
        )
        self._checking, self._found = True, (document.checkpoint, document.view.probe)
        self.turned.emit()
        self.check()

    def _window(self) -> WindowState:
        view = self.document.view
        probe, found = view.probe, self._found[1]
        moved = probe is not None and (found is None or not np.array_equal(probe.row, found.row, True))
        return WindowState(
            probe=None
            if probe is None
            else [None if np.isnan(each) else each for each in probe.row.tolist()],
            typed=(probe and probe.text) or "",
            drawn=probe is not None and probe.stored_row is None,
            hovering=view.hovering,
            clicked=moved and not view.hovering,
            selection=view.selection,
            tab=self._workspace.front_tab,
            pins=len(self.document.history.pins),
            tried=view.tried,
        )
