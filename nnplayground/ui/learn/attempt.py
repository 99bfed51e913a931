"""One lesson being taken: which page it is on, setting the playground up for it, and checking."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.errors import PlaygroundError
from nnplayground.explain.selection import Spot
from nnplayground.i18n import ngettext, tr
from nnplayground.lessons.checks import MEASURES, Situation
from nnplayground.lessons.lesson import Lesson, Setup, Step
from nnplayground.project.checkpoint import Checkpoint, Project
from nnplayground.ui.learn.progress import progress_in, remember
from nnplayground.ui.workspace.workspace import Workspace


class Attempt(QObject):
    turned = Signal()  # to another page
    progressed = Signal()
    measured = Signal(object)  # the scores that the page is waiting for, by name

    def __init__(self, document: Document, workspace: Workspace, lesson: Lesson, folder: Path) -> None:
        super().__init__(workspace)
        self._document, self._workspace, self._folder = document, workspace, folder
        self.lesson, self.progress = lesson, progress_in(lesson)
        self.index = 0
        self._checking = False
        document.changed.connect(self.check)
        workspace.rearranged.connect(self.check)

    @property
    def page(self) -> Step:
        return self.lesson.pages[self.index]

    @property
    def is_done(self) -> bool:
        return self.index in self.progress.done

    def begin(self) -> None:
        """Goes on where the learner left off, at a step that starts afresh. Undo keeps any unsaved work."""
        unfinished = (index for index in range(len(self.lesson.pages)) if index not in self.progress.done)
        start, document = self._last_fresh_start(next(unfinished, 0)), self._document
        first = self._set_up(document.checkpoint, range(start, start + 1))
        if document.modified:
            document.train(False)
            document.title = self.lesson.title
            document.edit(tr("Start lesson"), lambda now: first)
            self._document.suit_pace()
        else:
            document.open(Project(self.lesson.title, first))
        self._workspace.set_lesson(True, None if self.lesson.show is None else frozenset(self.lesson.show))
        self._arrive(start)

    def end(self) -> None:
        self._checking = False
        self._document.changed.disconnect(self.check)
        self.deleteLater()

    def turn_to(self, index: int, afresh: bool = False) -> None:
        """Setting up is an edit like any other, so undo brings back what the learner had built."""
        document, self._checking = self._document, False
        start = self._last_fresh_start(index)
        if afresh or start != self._last_fresh_start(self.index):
            passed = range(start, index + 1)
        else:  # within one stretch, going back only shows the text again
            passed = range(self.index + 1, index + 1)
        if any(
            self.lesson.pages[each].setup.starts_afresh or self.lesson.pages[each].setup.reset
            for each in passed
        ):
            document.train(False)
        document.edit(tr("Lesson step"), lambda now: self._set_up(now, passed))
        if start in passed:
            self._document.suit_pace()
        self._arrive(index)

    def answer(self, given: str) -> bool:
        """Raises PlaygroundError if a number was asked for and this is none."""
        right = self.page.accepts(given)
        self.progress.answers.setdefault(self.index, []).append(given)
        remember(self.lesson, self.progress)
        self.check()
        return right

    def check(self, _: object = None) -> None:
        if not self._checking or (self.is_done and self.lesson.fewest is None):
            return
        page, situation = self.page, self._situation()
        loss = "_scaled_loss" if situation.now.encoder.scales_targets else "_loss"
        self.measured.emit(
            {name.replace("_loss", loss): value for name, value in page.readings(situation).items()}
        )
        answered = not page.asks or any(map(page.accepts, self.progress.answers.get(self.index, [])))
        if not (answered and page.checks_hold(situation)):
            return
        before = self.progress.model_copy(deep=True)
        self.progress.done.add(self.index)
        if (
            self.lesson.fewest
            and page.check
            and (figure := MEASURES[self.lesson.fewest].read(situation)) is not None
        ):
            self.progress.best = min(float(figure), np.inf if before.best is None else before.best)
        if self.progress != before:
            remember(self.lesson, self.progress)
            self.progressed.emit()

    def _last_fresh_start(self, index: int) -> int:
        return max(each for each in range(index + 1) if self.lesson.pages[each].setup.starts_afresh)

    def _set_up(self, now: Checkpoint, pages: range) -> Checkpoint:
        for index in pages:
            try:
                now = self.lesson.pages[index].setup.apply(now, self._folder)
            except PlaygroundError as error:
                raise self._placed(index, error) from error
        return now

    def _placed(self, index: int, error: PlaygroundError) -> PlaygroundError:
        return PlaygroundError(
            tr("“{title}”, step {step}, setup: {fault}").format(
                title=self.lesson.title, step=index + 1, fault=error
            )
        )

    def _arrive(self, index: int) -> None:
        self.index = index
        try:
            self._direct_attention(self.page.setup)
        except PlaygroundError as error:
            self._document.refuse(self._placed(index, error))
        self._checking = True
        self.turned.emit()
        self.check()

    def _direct_attention(self, setup: Setup) -> None:
        document, workspace = self._document, self._workspace
        view, now = document.view, document.checkpoint
        if setup.starts_afresh:
            view.select(None)
            if workspace.shows("canvas"):
                view.set_probe(None)
        if setup.tab is not None and workspace.shows(setup.tab):
            workspace.panel(setup.tab)
        if setup.probe is not None:
            columns = now.network.input_count if now.data is None else len(now.data.schema.column_names)
            if len(setup.probe) != columns:
                message = ngettext(
                    "the probe needs {count} number.", "the probe needs {count} numbers.", columns
                )
                raise PlaygroundError(message.format(count=columns))
            view.set_probe(Probe(np.array(setup.probe)))
        if setup.select is not None:
            (layer, neuron), shapes = setup.select, now.network.architecture.shapes
            if layer >= len(shapes) or neuron > shapes[layer].units:
                message = tr("there is no neuron {neuron} in layer {layer}.")
                raise PlaygroundError(message.format(neuron=neuron, layer=layer))
            view.select(Spot(layer, neuron - 1))

    def _situation(self) -> Situation:
        document, view = self._document, self._document.view
        # In a slow run the last point of the curves will do, unless the network was edited since.
        fresh = document.scores_are_current or (
            document.running and not document.checkpoint.curve.awaits_point
        )
        return Situation(
            document.checkpoint,
            document.scores if fresh else {},
            view.trace,
            view.probe is not None and view.probe.stored_row is None,
            view.selection,
            self._workspace.front_tab,
            len(document.history.pins),
            view.tried,
        )
