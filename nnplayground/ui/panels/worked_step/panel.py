"""One sample through backpropagation, a stage at a time."""

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QMenu, QWidget

from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.data.typed import can_be_typed
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.document.view_state import Emphasis
from nnplayground.explain.inside.selection import spot_of_parameter
from nnplayground.explain.maths.stages import EXERCISE_DIGITS, Page, StepStage, page_of, stages_of
from nnplayground.explain.maths.worked_step import WorkedStep, work_step
from nnplayground.state.checkpoint import why_no_drawings
from nnplayground.ui.charts.painting import RIGHT
from nnplayground.ui.panels.worked_step.sample import AnswerField, WorkedSample, sample_to_work
from nnplayground.ui.panels.worked_step.stage import StageView
from nnplayground.ui.panels.worked_step.track import Track
from nnplayground.ui.style import theme
from nnplayground.ui.style.motion import Animation, motion_wanted
from nnplayground.ui.widgets.controls import STRETCH, IconButton, button, column, label, row, scrolling
from nnplayground.ui.widgets.host import host_of
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.play_button import PlayButton
from nnplayground.ui.widgets.readout import Readout
from nnplayground.ui.widgets.zoom import zoom_for, zoom_labels

NEW_NUMBERS = Change.WEIGHTS | Change.CURVE | Change.SETTINGS | Change.PROBE | Change.RUNNING
LIVE_PARAMETERS = 500_000  # with more, working a step beside training would slow it down
NEIGHBOURS = (-2, -1, 1, 2, 3)  # the stages that a tall panel shows around the current one
TALL = 420
ONE_ROW_WIDTH, TWO_ROWS_HEIGHT = 820, 260  # narrower and as high, the controls take two rows
STAGE_SECONDS = 2.0  # that Play stays on each stage


class WorkedStepPanel(Panel):
    watches = NEW_NUMBERS | Change.ARCHITECTURE | Change.DATA | Change.SELECTION
    throttled = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.step: WorkedStep | None = None
        self.page: Page | None = None
        self._stages: list[StepStage] = []
        self._job = self.background(self._start, self._worked)
        self._sample: WorkedSample | None = None  # of the step shown
        self._probe: Probe | None = None
        self._answer = AnswerField(self._answered)
        self.track = Track(self._moved)
        self.playback = Animation(self, self._show_playback)
        self.playback.finished.connect(self._play_on)
        self._waits_for_answer = False  # and then plays on
        tip = tr("Go through the stages one after another. No weight changes until you press Apply.")
        self._play = PlayButton("playStagesButton", tip, self._toggle_play)
        self._back = IconButton(
            "chevron-left", tr("Back"), tr("The stage before."), lambda: self.track.move_by(-1)
        )
        self._next = IconButton(
            "chevron-right", tr("Next"), tr("The next stage."), lambda: self.track.move_by(1)
        )
        self._next.setObjectName("nextStageButton")
        self._another = IconButton(
            "dice-multiple-outline",
            tr("Another sample"),
            tr("Work through the next training sample instead. Every view follows it."),
            self._take_another,
        )
        self._apply = button(
            tr("Apply"),
            tr("Really take this step: update every parameter. Undo takes it back."),
            self._take_step,
            True,
        )
        self._apply.setObjectName("applyStepButton")
        self._sheet = IconButton(
            "file-export-outline",
            tr("Worked sheet"),
            tr("Write this whole step as a sheet, in PDF or LaTeX."),
        )
        menu = QMenu(self._sheet)
        menu.addAction(tr("Sheet with the Answers…"), lambda: self._export(blanks=False))
        menu.addAction(tr("Sheet with Blanks…"), lambda: self._export(blanks=True))
        self._sheet.clicked.connect(
            lambda: menu.popup(self._sheet.mapToGlobal(self._sheet.rect().bottomLeft()))
        )
        self._sample_name = Readout(align=RIGHT)
        self._sample_name.setMinimumWidth(theme.px(84))

        self._views = {offset: StageView(document, not offset) for offset in sorted((0, *NEIGHBOURS))}
        self.sums = self._views[0].sums
        self._column = column(*self._views.values())
        sheet = self._page = QWidget()
        self._held_out_label = label(role="strong", wrap=True)
        self._held_out_label.setObjectName("heldOutNote")
        sheet.setLayout(column(self._held_out_label, self._column, STRETCH, spacing=4))
        sheet.setProperty("picture", tr("worked step"))
        self._area = scrolling(sheet)
        self._area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._area.setAccessibleName(tr("The numbers of this stage"))
        self._follows_stage = True  # until the user scrolls
        # A long page takes several rounds of layout, and only the last says where the stage stands.
        self._area.verticalScrollBar().rangeChanged.connect(self._scroll_to_stage)
        self._area.verticalScrollBar().actionTriggered.connect(self._stop_following)
        for each in (self._back, self._next, self._another, self._sheet):
            each.setProperty("framed", True)
        stages = row(self._play, self._back, self.track, self._next, spacing=4, stretch={2: 1})
        sample = row(
            self._sample_name,
            self._answer,
            self._another,
            self._sheet,
            self._apply,
            spacing=4,
            stretch={0: 1},
        )
        self._controls = row(stages, sample, stretch={0: 1})
        self.setLayout(column(self._controls, self._area, stretch={1: 1}))

    def refresh(self, changes: Change) -> None:
        probe, before = self.document.view.probe, self._probe
        self._probe, is_new_sample = probe, probe is not before or changes & (Change.DATA | Change.OPENED)
        if is_new_sample or changes & Change.ARCHITECTURE or self.document.running:
            self._stop_playing()
        if changes & (Change.ARCHITECTURE | Change.DATA | Change.OPENED):
            self.step = None
            stages = stages_of(self.document.network)
            was = self._stages[self.track.place] if self._stages and not changes & Change.OPENED else None
            self._stages = stages
            self.track.show_stages(stages, stages.index(was) if was in stages else 0)
        if is_new_sample:
            self._answer.ask_about(self.document.checkpoint.shown_schema, probe)
        if changes & NEW_NUMBERS:
            self._job.restart()
        if self.step is None or not changes & NEW_NUMBERS or changes & Change.THEME:
            self._show_stage()

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_narrow = self.width() < theme.px(ONE_ROW_WIDTH) and self.height() >= theme.px(TWO_ROWS_HEIGHT)
        direction = QBoxLayout.Direction
        self._controls.setDirection(direction.TopToBottom if is_narrow else direction.LeftToRight)
        zoom = zoom_for(self, 800, 260)
        zoom = min(zoom, zoom_for(self, 1000, 260)) if self._is_tall else zoom
        for view in self._views.values():
            view.set_zoom(zoom, self._is_tall)
        self._column.setSpacing(theme.px(14 * zoom))
        zoom_labels(self._page, zoom)
        self._show_neighbours()
        self._follow_stage()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._emphasise()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._stop_playing()
        self._emphasise(hidden=True)

    @property
    def _is_tall(self) -> bool:
        return self.height() >= TALL

    @property
    def _lacks_answer(self) -> bool:
        """Whether this stage depends on a right answer that nobody has given."""
        is_forward = self._stages[self.track.place].kind in ("input", "forward")
        return self._sample is not None and not self._sample.is_labelled and not is_forward

    @property
    def _can_apply(self) -> bool:
        has_step = self.step is not None and self.step.after is not None and not self.document.running
        return has_step and self._sample is not None and self._sample.may_train

    def _toggle_play(self) -> None:
        if self.playback.playing:
            self.playback.stop()
            return
        self.document.train(False)  # the numbers must stand still
        if self.track.place == self.track.maximum():
            self.track.setValue(0)
        self._play_stage()

    def _play_on(self) -> None:
        self.track.move_by(1)
        self._play_stage()

    def _play_stage(self) -> None:
        """Plays the present stage, unless it is the last, or waits for the right answer."""
        self._waits_for_answer = self._lacks_answer
        if self._waits_for_answer:
            self._answer.take_focus()
        elif self.track.place < self.track.maximum():
            self.playback.play(STAGE_SECONDS, asked_for=True)

    def _stop_playing(self) -> None:
        self._waits_for_answer = False
        self.playback.stop()

    def _show_playback(self) -> None:
        playing, is_over = self.playback.playing, self.track.place == self.track.maximum()
        self._play.offer("pause" if playing else "replay" if is_over else "play")
        self.track.show_lead(self.playback.progress if playing and motion_wanted() else 0.0)

    def _moved(self) -> None:
        self._stop_playing()
        self._show_stage()

    def _answered(self) -> None:
        self._job.restart()

    def _start(self) -> Job[tuple[WorkedSample, WorkedStep]] | None:
        document, now = self.document, self.document.checkpoint
        too_slow = document.running and now.network.architecture.size > LIVE_PARAMETERS
        if now.data is None or not len(now.data.rows["train"]) or too_slow:
            self.step = self._sample = None
            self._sample_name.setText("")
            return None
        if document.running:
            self._apply.setEnabled(False)
            self._emphasise()
        data, probe, given = now.data, document.view.probe, self._answer.given

        def job() -> Job[tuple[WorkedSample, WorkedStep]]:
            sample = sample_to_work(data, probe, given)
            return sample, (yield from work_step(now, sample.row, sample.answers))

        return job()

    def _worked(self, done: tuple[WorkedSample, WorkedStep]) -> None:
        if self._fits(done[1]):
            self._sample, self.step = done
            self._sample_name.setText(self._sample.name)
            self._sample_name.setVisible(self._answer.isHidden())
            self._show_stage()
            if self._waits_for_answer and self._sample.is_labelled:
                self._play_stage()

    def _fits(self, step: WorkedStep) -> bool:
        """Whether the step is for the present architecture. A job can end after the network has changed."""
        return step.before.network.architecture == self.document.network.architecture

    def _show_stage(self) -> None:
        document, step, place = self.document, self.step, self.track.place
        self._back.setEnabled(place > 0)
        self._next.setEnabled(place < len(self._stages) - 1)
        self._play.setEnabled(step is not None or document.running)
        self._show_playback()
        for each in (
            self._another,
            self._sheet,
        ):  # a text's sample is typed, and its step too long for a sheet
            each.setVisible(document.checkpoint.schema.input.text is None)
        self._another.setEnabled(step is not None)
        self._apply.setEnabled(self._can_apply)
        self._sheet.setEnabled(step is not None and self._sample is not None and self._sample.is_labelled)
        if step is not None and self._lacks_answer:
            page = Page(
                "", "", [], tr("The loss needs the target: the right answer. Give it above to go on.")
            )
        elif step is not None:
            page = self._page_at(step, place)
        elif (data := document.checkpoint.data) is None or not len(data.rows["train"]):
            no_points = tr("There is no sample to learn from yet. Paint some points first.")
            page = Page("", "", [], why_no_drawings(data) if data and data.schema.drawings else no_points)
        else:
            page = Page("", "", [], tr("Pause training to work through a step.") * document.running)
        if self.page is not None and page.title != self.page.title:
            self._follow_stage()
        self.page = page
        self._views[0].show_page(page, step.largest_error if step else 0.0)
        self._show_neighbours()
        warning = self._sample.warning if self._sample is not None else ""
        self._held_out_label.setText(warning)
        self._held_out_label.setVisible(bool(warning))
        self._emphasise()

    def _page_at(self, step: WorkedStep, place: int) -> Page:
        page, data = page_of(step, self._stages[place], self.document.view.selection), step.before.data
        return page.with_digits(EXERCISE_DIGITS) if data is not None and can_be_typed(data.dataset) else page

    def _show_neighbours(self) -> None:
        step, sample = self.step, self._sample
        if not self._is_tall or sample is None or not sample.is_labelled or not (step and self._fits(step)):
            step = None
        if self.document.is_racing:  # they could not be read, and would cost two frames each time
            step = None
        for offset in NEIGHBOURS:
            place = self.track.place + offset
            if shown := step is not None and 0 <= place < len(self._stages):
                assert step is not None
                self._views[offset].show_page(self._page_at(step, place), step.largest_error)
            self._views[offset].setVisible(shown)

    def _follow_stage(self) -> None:
        self._follows_stage = True
        QTimer.singleShot(0, self, self._scroll_to_stage)  # once it is laid out

    def _stop_following(self) -> None:
        self._follows_stage = False

    def _scroll_to_stage(self) -> None:
        """Scrolls as little as shows the stage whole, or else to its beginning."""
        if not self._follows_stage:
            return
        view, room = self._views[0].geometry(), self._area.viewport().height()
        top = min(view.top(), view.bottom() + theme.GRID - room) if self._is_tall else 0
        self._area.verticalScrollBar().setValue(top)

    def _emphasise(self, hidden: bool = False) -> None:
        view, step = self.document.view, self.step
        if (
            hidden
            or not self.isVisible()
            or self.document.running
            or step is None
            or not self._fits(step)
            or self._lacks_answer
        ):
            if view.display.emphasis is not None:
                view.set_display(emphasis=None)
            return
        kind, layer = self._stages[self.track.place]
        signals, errors = (
            [each[0] for each in side] for side in (step.backprop.trace.a, step.backprop.delta)
        )
        output = len(signals) - 1
        if kind == "input" or kind == "forward":
            emphasis = Emphasis(layer, "forward", (*signals[: layer + 1], *[None] * (output - layer)))
        elif kind == "loss":
            emphasis = Emphasis(output, "loss", tuple(signals))
        else:
            if kind != "backward":
                layer = spot_of_parameter(step.before.network, step.parameter_for(view.selection)).layer
            emphasis = Emphasis(layer, kind, (*[None] * layer, *errors[layer:]), step.largest_error)
        view.set_display(emphasis=emphasis)

    def _take_another(self) -> None:
        data, view = self.document.checkpoint.data, self.document.view
        if data is not None and len(rows := self.document.checkpoint.training_rows):
            stored = view.probe.stored_row if view.probe is not None else None
            place = int(np.argmax(rows == stored))  # the first, if the probe is no training row
            view.set_probe(view.stored_probe(int(rows[(place + 1) % len(rows)])))

    def _export(self, blanks: bool) -> None:
        if self.step is not None:
            host_of(self).export_sheet(self.step, blanks)

    def _take_step(self) -> None:
        step = self.step
        if self._can_apply and step is not None and (after := step.after) is not None:
            # Only the step on screen is taken, never one whose numbers have not been shown yet.
            self.document.edit(tr("Worked step"), lambda now: after if now is step.before else now)
