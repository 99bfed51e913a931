"""The sample of a worked step, and the field that asks for its right answer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import Schema
from nnplayground.data.splitting import Part
from nnplayground.document.snapshot import Probe
from nnplayground.explain.evaluation.leaks import held_out_part
from nnplayground.ui.widgets.controls import STRETCH, Choice, label, row
from nnplayground.ui.widgets.number_field import NumberField


@dataclass(frozen=True, eq=False)
class WorkedSample:
    row: Floats
    answers: Floats  # zeros while it has no label; the forward pass does not need them
    name: str
    is_labelled: bool = True
    held_out: Part | None = None

    @property
    def may_train(self) -> bool:
        return self.is_labelled and self.held_out is None

    @property
    def warning(self) -> str:
        if self.held_out == "test":
            return tr("This is a test sample, so the step cannot be applied. The dice pick a training one.")
        if self.held_out == "validation":
            return tr(
                "This is a validation sample, so the step cannot be applied. The dice pick a training one."
            )
        return ""


def sample_to_work(data: PreparedData, probe: Probe | None, given: Floats | None) -> WorkedSample:
    """The probe, or the first training row while there is none. `given` is the answer that the user gave."""
    dataset = data.dataset
    if data.schema.input.text and probe is not None:
        return WorkedSample(
            probe.row, np.zeros(1) if given is None else given, tr("Your input"), given is not None
        )
    if probe is None or probe.stored_row is not None:
        stored = int(data.rows["train"][0]) if probe is None or probe.stored_row is None else probe.stored_row
        name, inputs = tr("Sample {number:,}").format(number=stored + 1), dataset.inputs[stored]
        return WorkedSample(
            inputs, dataset.targets[stored], name, held_out=held_out_part(data, inputs, stored)
        )
    answers = given if probe.answers is None else probe.answers
    answers = probe.row if data.schema.reconstructs else answers
    return WorkedSample(
        probe.row,
        np.zeros(len(data.schema.targets)) if answers is None else answers,
        tr("Your drawing") if data.schema.input.can_be_drawn else tr("Your input"),
        answers is not None,
        held_out_part(data, probe.row, None),
    )


class AnswerField(QWidget):
    """A choice of class, or a number for each target. It shows only for a probe whose answer is unknown."""

    def __init__(self, answered: Callable[[], object]) -> None:
        super().__init__()
        self._answered = answered
        self._schema: Schema | None = None
        self._answers = np.full(1, np.nan)
        self._fields: list[NumberField] = []
        self._tip = tr("What the network should say for this input. The loss is measured against it.")
        self._choice = Choice(tr("Target"), self._tip, {}, lambda key: self._set(0, float(key)))
        self._choice.setPlaceholderText("?")
        self._choice.setMinimumContentsLength(3)
        self._row = row(STRETCH, label(tr("Target"), "muted"), self._choice, spacing=4)
        self.setLayout(self._row)
        self.hide()

    @property
    def given(self) -> Floats | None:
        return None if np.isnan(self._answers).any() else self._answers.copy()

    def take_focus(self) -> None:
        (self._fields[0] if self._fields else self._choice).setFocus()

    def ask_about(self, schema: Schema, probe: Probe | None) -> None:
        """Sets the field up for that probe, and forgets the answer given for the last one."""
        if schema != self._schema:
            self._arrange(schema)
        self._answers = np.full(1 if schema.classes else len(schema.targets), np.nan)
        self._choice.setCurrentIndex(-1)
        for field in self._fields:
            field.show_value(None)
        self.setVisible(probe is not None and probe.answers is None and not schema.reconstructs)

    def _arrange(self, schema: Schema) -> None:
        self._schema = schema
        self._choice.set_options({str(index): name for index, name in enumerate(schema.classes)})
        self._choice.setVisible(bool(schema.classes))
        for field in self._fields:
            field.hide()
            field.deleteLater()
        targets = () if schema.classes or schema.reconstructs else schema.targets
        self._fields = [
            NumberField(name, self._tip, partial(self._set, index)) for index, name in enumerate(targets)
        ]
        for field in self._fields:
            self._row.addWidget(field)

    def _set(self, target: int, value: float) -> None:
        self._answers[target] = value
        self._answered()
