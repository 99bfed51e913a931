"""The hint bar: the steps of the first minute, or what an example is and what to try with it."""

from functools import partial

from PySide6.QtGui import QAccessible, QAccessibleEvent, QAction
from PySide6.QtWidgets import QSizePolicy

from nnplayground.base.i18n import N_, tr
from nnplayground.base.jobs import Job
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.first_minute import Action, FirstMinute, Hint
from nnplayground.explain.drawings.familiarity import TrainingImages
from nnplayground.project.examples import EXAMPLES, START_UP_EXAMPLE
from nnplayground.ui.desktop.preferences import preferences
from nnplayground.ui.diagram import drops
from nnplayground.ui.widgets.controls import IconButton, button, column, holding, row, set_name_and_tooltip
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.readout import Readout

DISMISSED = "firstStepsDismissed"
BUTTONS: dict[Action, tuple[str, str]] = {
    "pick": (N_("Pick one for me"), N_("Show it a digit that somebody else wrote.")),
    "forget": (N_("Forget"), N_("Make all weights random, as Reset does. Undo brings them back.")),
    "train": (N_("Train"), N_("Show it every training digit once: slowly at first, then faster.")),
    "pause": (N_("Pause"), N_("Stop for a closer look.")),
    "more": (N_("Train more"), N_("Five more epochs.")),
    "neuron": (N_("Add a neuron"), N_("The same as dragging one onto the last hidden layer.")),
    "layer": (N_("Add a layer"), N_("The same as dragging one into the gap before the output.")),
    "restore": (N_("Bring it back"), N_("Return to the fully trained network. Undo brings yours back.")),
    "examples": (N_("Examples"), N_("Open a ready-made example.")),
    "lessons": (N_("Lessons"), N_("A short course, and challenges, beside the playground.")),
}
MOST_BUTTONS = 3
MORE_EPOCHS = 5


class FirstStepsPanel(Panel):
    watches = Change.PROBE | Change.WEIGHTS | Change.SCORES | Change.RUNNING | Change.PROJECT

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.hint: Hint | None = None
        self._minute: FirstMinute | None = None
        self._dismissed = False
        self._training_images: TrainingImages | None = None
        self._unfamiliar = False
        self._judging = self.background(self._judge_drawing, self._note_verdict)
        self.fact, self.invitation = Readout("muted"), Readout("strong")
        self.buttons = [
            button("", "", partial(self._press, place), primary=not place) for place in range(MOST_BUTTONS)
        ]
        tip = tr("Hide the hints. Help ▸ Show Hints brings them back.")
        close = IconButton("close", tr("Hide the hints"), tip, self._dismiss)
        words = column(self.fact, self.invitation, spacing=0)
        self._bar = holding(row(words, *self.buttons, close, stretch={0: 1}))
        self._bar.setContentsMargins(12, 4, 6, 4)
        self.setLayout(row(self._bar))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def refresh(self, changes: Change) -> None:
        document = self.document
        if Change.OPENED in changes:
            starts_up = document.title == START_UP_EXAMPLE
            self._dismissed = starts_up and preferences().contains(DISMISSED)
            self._minute, self._training_images = FirstMinute(document) if starts_up else None, None
        if self._minute and self._minute.applies and not self._dismissed:
            if Change.PROBE in changes:
                self._judging.ask(urgent=True)
            self._minute.slow_down()
        self._show(None if self._dismissed else self._current_hint())

    def bring_back(self) -> bool:
        """Shows the dismissed hints again, and returns whether there is one for what is open."""
        preferences().remove(DISMISSED)
        self._dismissed = False
        self.refresh(Change.PROBE)
        return self.hint is not None

    def _current_hint(self) -> Hint | None:
        document = self.document
        if self._minute and self._minute.applies:
            return self._minute.hint(self._unfamiliar)
        now = document.checkpoint
        if now.data is None and document.learner is None and (now.is_untrained or not now.schema.input.text):
            return Hint(
                tr("This network has no data to learn from."),
                tr("Drag neurons and layers into the diagram, or choose data at the top."),
            )
        example = EXAMPLES.get(document.title) if document.path is None and not self._minute else None
        if (example is None or now.data is None) and now.schema.input.text and document.learner is None:
            fact = tr("This network learns one thing: which letter comes next in your text.")
            fact = tr("This network has no data to learn from.") if now.data is None else fact
            if now.is_untrained or document.running:
                return Hint(
                    fact, tr("Train it, and watch what it writes on the left turn from noise into words.")
                )
            return Hint(fact, tr("Type a beginning, and press Write. “Why?” shows the sum behind a letter."))
        if example is None or not example.describes(document.checkpoint):
            return None
        return Hint(tr(example.description), tr(example.invitation))

    def _show(self, hint: Hint | None) -> None:
        earlier, self.hint = self.hint, hint
        self._bar.setVisible(hint is not None)
        if hint is None:
            return
        self.fact.setText(hint.fact)
        if earlier and (earlier.invitation, earlier.actions) == (hint.invitation, hint.actions):
            return
        self.invitation.setText(hint.invitation)
        QAccessible.updateAccessibility(QAccessibleEvent(self.invitation, QAccessible.Event.Alert))
        for place, each in enumerate(self.buttons):
            each.setVisible(place < len(hint.actions))
        for each, action in zip(self.buttons, hint.actions, strict=False):
            text, tip = map(tr, BUTTONS[action])
            each.setText(text)
            set_name_and_tooltip(each, text, tip)

    def _dismiss(self) -> None:
        self._dismissed = True
        if self._minute and self._minute.applies:
            preferences().setValue(DISMISSED, True)
            self._minute.stop_pacing()
        self._show(None)

    def _press(self, place: int) -> None:
        document, minute = self.document, self._minute
        assert self.hint is not None and minute is not None
        output = document.network.architecture.output
        match action := self.hint.actions[place]:
            case "pick":
                minute.pick_digit()
            case "forget":
                minute.forget()
            case "train" | "more":
                document.train_for(1 if action == "train" else MORE_EPOCHS)
            case "pause":
                document.train(False)
            case "neuron" | "layer":
                drop = drops.adding_neuron(output - 1) if action == "neuron" else drops.inserting(output)
                document.reshape(drop.label, drop.change)
            case "restore":
                minute.restore()
            case "examples" | "lessons":
                command = self.window().findChild(QAction, f"{action}Action")
                if command is not None and not command.isChecked():
                    command.trigger()

    def _judge_drawing(self) -> Job[bool] | None:
        """Whether it is unlike the training images, as the note beside the answer says."""
        data, probe = self.document.checkpoint.data, self.document.view.probe
        is_drawing = probe is not None and probe.stored_row is None
        if not (data and probe and is_drawing and self._minute and self._minute.applies):
            self._unfamiliar = False
            return None
        images = self._training_images = self._training_images or TrainingImages(data)

        def job() -> Job[bool]:
            yield from images.prepare_job()
            return images.judge(probe.row, data).is_unfamiliar

        return job()

    def _note_verdict(self, unfamiliar: bool) -> None:
        self._unfamiliar = unfamiliar
        self.refresh(Change.NONE)
