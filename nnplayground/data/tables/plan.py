"""What to do with each column of a table. A plan is a value: changing it gives a new one."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from nnplayground.base.i18n import N_, Text, lazy_ngettext, lazy_tr
from nnplayground.data.images.pixel_names import PIXEL_COUNTS
from nnplayground.data.specs import DRAWING, Picture, Task

Role: TypeAlias = Literal["number", "category", "sequence", "ignored", "target"]

_ROLE_WORDS = {
    "number": N_("number"),
    "category": N_("category"),
    "sequence": N_("sequence"),
    "ignored": N_("ignored"),
    "target": N_("target"),
}
_TASK_WORDS = {"regression": N_("regression"), "binary": N_("binary"), "multiclass": N_("multiclass")}
_LISTED_COLUMNS = 40
_BESIDE_SEQUENCE = lazy_tr("the network reads the sequence alone")


@dataclass(frozen=True)
class ColumnPlan:
    name: str
    role: Role
    reason: Text
    missing: int  # cells that are empty, and stray words among numbers
    distinct: int  # different values: the inputs that it makes as a category
    usual_role: Role  # what it is when it is not the target
    usual_reason: Text
    task: Task  # what it asks for when it is the target
    is_time: bool = False  # it holds dates or times of day, whatever its role


@dataclass(frozen=True)
class Plan:
    """Each column's role, and the task. Several targets are numbers to predict, or one label, one-hot."""

    columns: tuple[ColumnPlan, ...]
    task: Task
    images: bool = False

    def places(self, *roles: Role) -> list[int]:
        return [at for at, column in enumerate(self.columns) if column.role in roles]

    @property
    def input_count(self) -> int:
        if self.images:
            return DRAWING.size
        return len(self.places("number")) + sum(self.columns[at].distinct for at in self.places("category"))

    @property
    def can_be_images(self) -> bool:
        return len(self.places("number")) in PIXEL_COUNTS and not self.places("category")

    def with_role(self, index: int, role: Role, reason: Text = "") -> "Plan":
        """Give a column (from 0) another role. A new target replaces the old one and sets the task."""
        columns, task = list(self.columns), self.task
        if role == "target":
            task = columns[index].task
            for at in self.places("target"):
                columns[at] = replace(
                    columns[at], role=columns[at].usual_role, reason=columns[at].usual_reason
                )
        elif role != "ignored":  # should it become the target after all
            classes: Task = "binary" if columns[index].distinct == 2 else "multiclass"
            columns[index] = replace(columns[index], task="regression" if role == "number" else classes)
        columns[index] = replace(columns[index], role=role, reason=reason or lazy_tr("chosen by you"))
        return Plan(_with_one_kind_of_input(columns, index), task).with_images(self.images)

    def with_further_target(self, index: int) -> "Plan":
        """One more number to predict, beside the present targets."""
        chosen = self.with_role(index, "target").columns[index]
        return Plan((*self.columns[:index], chosen, *self.columns[index + 1 :]), "regression").with_images(
            self.images
        )

    def with_task(self, task: Task) -> "Plan":
        """Predict a number or a class. Whether classes are binary follows from how many there are."""
        targets = self.places("target")
        if task != "regression" and targets:
            classes = len(targets) if len(targets) > 1 else self.columns[targets[0]].distinct
            task = "binary" if classes == 2 else "multiclass"
        return replace(self, task=task)

    def as_series(self, on: bool) -> "Plan":
        """The plan with every input left out, or back in its usual role."""
        plan, why = self, lazy_tr("a series is forecast from itself")
        for at in self.places("number", "category", "sequence") if on else self.places("ignored"):
            column = self.columns[at]
            plan = plan.with_role(
                at, "ignored" if on else column.usual_role, why if on else column.usual_reason
            )
        return plan.with_task("regression") if on else plan

    def with_images(self, images: bool) -> "Plan":
        return replace(self, images=images and self.can_be_images)


def _with_one_kind_of_input(columns: list[ColumnPlan], chosen: int) -> tuple[ColumnPlan, ...]:
    """The columns with one sequence as the only input, or with no sequence, as the chosen one demands."""
    sequences = [at for at, column in enumerate(columns) if column.role == "sequence"]
    stays = [] if columns[chosen].role in ("number", "category") else sequences
    stays = [chosen] if chosen in stays else stays
    for at, column in enumerate(columns):
        if stays and at not in stays and column.role not in ("ignored", "target"):
            columns[at] = replace(column, role="ignored", reason=_BESIDE_SEQUENCE)
        elif not stays and (at in sequences or column.reason is _BESIDE_SEQUENCE):
            columns[at] = replace(column, role=column.usual_role, reason=column.usual_reason)
    return tuple(columns)


def describe(plan: Plan) -> list[str]:
    """The plan in words, a line for each column and one for the whole."""
    return list(map(str, notes_on(plan)))


def notes_on(plan: Plan, picture: Picture = DRAWING) -> list[Text]:
    """The lines of `describe`, not yet translated, so that a data set can both show and save them."""
    lines: list[Text] = []
    numbers, targets = plan.places("number"), plan.places("target")
    summed_up = numbers if len(numbers) > _LISTED_COLUMNS else []
    if summed_up:
        if plan.images:
            message = lazy_tr("{count:,} columns: pixels, read as {side}×{side} images")
        else:
            message = lazy_tr("{count:,} columns: numbers")
        lines.append(message.format(count=len(numbers), side=picture.width))
    if len(targets) > 1 and plan.task != "regression":
        first, last = (plan.columns[at].name for at in (targets[0], targets[-1]))
        lines.append(
            lazy_tr("{first} to {last}: target (one column for each class)").format(first=first, last=last)
        )
        summed_up = summed_up + targets
    for at in sorted(set(range(len(plan.columns))).difference(summed_up)):
        column = plan.columns[at]
        if column.missing and column.role != "ignored":
            message = lazy_tr("{name}: {role} ({reason}), {missing:,} missing")
        else:
            message = lazy_tr("{name}: {role} ({reason})")
        lines.append(message.format_map(vars(column) | {"role": lazy_tr(_ROLE_WORDS[column.role])}))
    if plan.places("sequence"):
        return [
            *lines,
            lazy_tr("Task: {task}, from a sequence.").format(task=lazy_tr(_TASK_WORDS[plan.task])),
        ]
    count = picture.size if plan.images else plan.input_count
    message = lazy_ngettext(
        "Task: {task}, from {count:,} input.", "Task: {task}, from {count:,} inputs.", count
    )
    return [*lines, message.format(task=lazy_tr(_TASK_WORDS[plan.task]), count=count)]
