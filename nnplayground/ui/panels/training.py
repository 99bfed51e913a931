"""The row of training settings. Every setting can change in mid-run, and none resets anything."""

from collections.abc import Mapping
from typing import Any, Protocol

from PySide6.QtWidgets import QWidget

from nnplayground.base.i18n import N_, tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.engine.initializers import STARTS
from nnplayground.engine.losses import LOSSES
from nnplayground.engine.optimizers import OPTIMIZERS, SCHEDULES
from nnplayground.engine.settings import FULL_BATCH
from nnplayground.explain.notation.numbers import percent, show
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.widgets.controls import Choice, Fold, check_box, column, holding
from nnplayground.ui.widgets.flow import Flow
from nnplayground.ui.widgets.number_field import NumberField
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.readout import Readout


class Titled(Protocol):
    @property
    def title(self) -> str: ...


# setting → (object name, caption, tooltip), in the order shown
MAIN = {
    "learning_rate": (
        "learningRate",
        N_("Rate"),
        N_("The learning rate η in force. A typed rate holds from now on."),
    ),
    "batch_size": (
        "batchSize",
        N_("Batch"),
        N_("Rows for one step: 1 is quick and noisy; more is slower and steadier."),
    ),
    "optimizer": (
        "optimizer",
        N_("Optimizer"),
        N_("When you choose another, the learning rate moves to its usual one."),
    ),
    "weight_decay": (
        "weightDecay",
        N_("Weight decay"),
        N_("λ in the extra cost ½·λ·Σw². It keeps weights small, and so the function smooth. Try 0.001."),
    ),
}
FOLDED = {
    "loss": (
        "loss",
        N_("Loss", "the function to choose"),
        N_("Cross-entropy suits classes, and squared error suits numbers."),
    ),
    "l1": (
        "l1",
        N_("L1 penalty", "a caption"),
        N_("λ₁ in the extra cost λ₁·Σ|w|. It drives unneeded weights to 0. Try 0.001."),
    ),
    "dropout": (
        "dropout",
        N_("Dropout"),
        N_("The share of hidden neurons left out of each update, from 0 to 0.95. Predictions use them all."),
    ),
    "jitter": (
        "jitter",
        N_("Jitter"),
        N_("0 is off, 1 is usual, 3 is the most."),
    ),
    "schedule": (
        "schedule",
        N_("Schedule"),
        N_("The shape in which the learning rate falls."),
    ),
    "schedule_epochs": (
        "scheduleLength",
        N_("over epochs"),
        N_("The epochs that the schedule takes to reach its lowest rate, where it then stays."),
    ),
    "patience": (
        "patience",
        N_("Patience"),
        N_(
            "Early stopping: after this many epochs without a lower validation loss, training stops and "
            "the best weights come back. 0 is off."
        ),
    ),
    "start": ("startingWeights", N_("Start weights"), N_("The weights that Reset begins from.")),
    "seed": (
        "seed",
        N_("Seed"),
        N_("Fixes the starting weights and the order of the rows."),
    ),
    "epochs": (
        "epochs",
        N_("Run length"),
        N_(
            "The epochs of a sweep, of cross-validation and of the command line. "
            "Train runs until you pause; the Train menu can stop after a number of epochs."
        ),
    ),
}
OPTIONS: dict[str, Mapping[str, Titled]] = {
    "optimizer": OPTIMIZERS,
    "loss": LOSSES,
    "schedule": SCHEDULES,
    "start": STARTS,
}


def rate_note(now: Checkpoint) -> str:
    """Why the rate in force is not simply the setting. Empty if it is."""
    state, setting = now.progress.rate, now.settings.learning_rate
    if now.progress.step < state.warm_up_end:
        goal = setting * state.schedule_factor(now.settings, now.epochs) * state.warm_up_to
        return tr("Rate easing in after the edit, up to {rate}").format(rate=show(goal, 3))
    if state.warm_up_to < 1:
        return tr("Rate lowered from {rate} since the edit").format(rate=show(setting, 6))
    if show(now.rate) != show(setting):  # or the note would name the rate that the field shows
        return tr("Rate lowered from {rate} by the schedule").format(rate=show(setting, 6))
    return tr("Rate held; the schedule returns on Reset") if state.held else ""


class TrainingPanel(Panel):
    watches = Change.SETTINGS | Change.DATA | Change.WEIGHTS | Change.DISPLAY
    throttled = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._fields: dict[str, NumberField] = {}
        self._choices: dict[str, Choice] = {}
        self._full_batch = check_box(
            tr("Full batch"), tr("The full batch: every update uses all training rows."), self._use_full_batch
        )
        self._full_batch.setObjectName("fullBatch")
        self._balance = check_box(
            tr("Balance classes"),
            tr("Makes every class count the same in the loss, however few rows it has."),
            lambda on: self._set("balance", on),
        )
        self._balance.setObjectName("balance")
        self._rate_note = Readout()
        self._rate_note.setObjectName("rateNote")

        main, self._folded = Flow(padding=4), Flow(padding=4)
        for name, words in MAIN.items():
            main.add(self._control(name, *words))
        for name, words in FOLDED.items():
            self._folded.add(self._control(name, *words))
        self._folded.add(self._full_batch, "")
        self._folded.add(self._balance, "")
        self._fields["learning_rate"].setAccessibleName(tr("Learning rate"))
        self._fields["learning_rate"].usual_width = 80  # for an eased rate such as 0.000375
        self._fields["batch_size"].setAccessibleName(tr("Batch size"))
        tip = tr("The loss, remedies for overfitting, schedules and starting weights.")
        self.more = Fold("moreSettings", tr("More"), tip, self._folded)
        main.add(self.more, "")
        main.add_last(self._rate_note)
        self._main = main
        self.setLayout(column(main))
        self.companion = self._below = holding(column(self._folded))

    def refresh(self, changes: Change) -> None:
        self._show_rate()
        if changes & (Change.SETTINGS | Change.DATA):
            self._show_settings()
        if changes & (Change.SETTINGS | Change.DATA | Change.DISPLAY):
            self._show_controls()

    def _show_controls(self) -> None:
        """Shows the controls that apply. In a lesson, only those that it uses."""
        now, offers = self.document.checkpoint, self.document.view.display.offers
        controls = {**self._fields, **self._choices, "balance": self._balance, "full": self._full_batch}
        applies = {
            "jitter": now.schema.input.picture is not None,
            "balance": bool(now.schema.classes and not now.schema.input.text),
            "loss": not now.schema.input.text,
            "schedule_epochs": now.settings.schedule != "constant",
        }
        for name in MAIN:
            self._main.show_item(controls.pop(name), offers(name.replace("_", "-")))
        used = {name for name in controls if offers(name) or offers("more-settings")}
        for name, control in controls.items():
            self._folded.show_item(control, name in used and applies.get(name, True))
        self._main.show_item(self.more, bool(used))
        self._below.setVisible(bool(used))

    def _control(self, name: str, object_name: str, caption: str, tip: str) -> QWidget:
        control: Choice | NumberField
        if name in OPTIONS:
            options = {key: tr(option.title) for key, option in OPTIONS[name].items()}
            control = self._choices[name] = Choice(
                tr(caption), tr(tip), options, lambda key: self._set(name, key)
            )
            control.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        else:
            whole = isinstance(getattr(self.document.checkpoint.settings, name), int)
            control = self._fields[name] = NumberField(
                tr(caption), tr(tip), lambda value: self._set(name, value), whole
            )
        control.setObjectName(object_name)
        return control

    def _show_settings(self) -> None:
        settings = self.document.checkpoint.settings
        full = settings.batch_size == FULL_BATCH
        for name, field in self._fields.items():
            rows = self._training_rows() if full and name == "batch_size" else None
            if name != "learning_rate":
                field.show_value(getattr(settings, name) if rows is None else rows)
        self._show_rate()
        for name, choice in self._choices.items():
            choice.show_value(getattr(settings, name))
        self._full_batch.setChecked(full)
        self._balance.setChecked(settings.balance)

    def _show_rate(self) -> None:
        now, field = self.document.checkpoint, self._fields["learning_rate"]
        if not (self.document.running and field.hasSelectedText()):  # about to be typed over
            field.show_value(now.rate, 6 if now.rate == now.settings.learning_rate else 3)
        self._rate_note.setText(rate_note(now))

    def _training_rows(self) -> int:
        data = self.document.checkpoint.data
        return 0 if data is None else len(data.rows["train"])

    def _use_full_batch(self, on: bool) -> None:
        self._set("batch_size", FULL_BATCH if on else max(1, min(32, self._training_rows() // 4)))

    def _set(self, name: str, value: Any) -> None:
        document, before = self.document, self.document.checkpoint
        changes = {name: value}
        if name == "optimizer":
            usual = OPTIMIZERS[value].usual_rate
            if usual != OPTIMIZERS[before.settings.optimizer].usual_rate:
                changes["learning_rate"] = usual
        changed = document.set_rate(value) if name == "learning_rate" else document.change_settings(**changes)
        self._show_settings()  # a refused value goes back
        if not changed:
            return
        data = document.checkpoint.data
        if name in ("start", "seed"):
            document.notify(
                tr("The new starting weights come with the next Reset."), tr("Reset"), document.reset
            )
        elif name == "patience" and value and data is not None and not len(data.rows["validation"]):
            document.notify(tr("Early stopping watches validation rows, and this data has none to spare."))
        elif data is not None and data is not before.data:
            text = tr("Early stopping watches validation rows, so {share} of the rows are now set aside.")
            text = text.format(share=percent(data.split.validation, 0))
            if before.progress.step:
                text += " " + tr("The network has already trained on them.")
                document.notify(text, tr("Reset"), document.reset)
            else:
                document.notify(text)
