"""What to do with each column of a table. A plan is a value: changing it gives a new one."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from nnplayground.data.dataset import IMAGE_SIDE, PIXELS, Task
from nnplayground.data.tables.images import PIXEL_COUNTS
from nnplayground.data.tables.source import counted

Role: TypeAlias = Literal["number", "category", "ignored", "target"]

_CHOSEN = "chosen by you"
_LISTED_COLUMNS = 40


@dataclass(frozen=True)
class ColumnPlan:
    name: str
    role: Role
    reason: str
    missing: int  # cells that are empty, and stray words among numbers
    distinct: int  # different values: the inputs that it makes as a category
    usual_role: Role  # what it is when it is not the target
    usual_reason: str
    task: Task  # what it asks for when it is the target


@dataclass(frozen=True)
class Plan:
    """Several columns have the role `target` only when they are one label, one-hot."""

    columns: tuple[ColumnPlan, ...]
    task: Task
    images: bool = False

    def places(self, *roles: Role) -> list[int]:
        return [at for at, column in enumerate(self.columns) if column.role in roles]

    @property
    def input_count(self) -> int:
        if self.images:
            return PIXELS
        return len(self.places("number")) + sum(self.columns[at].distinct for at in self.places("category"))

    @property
    def can_be_images(self) -> bool:
        return len(self.places("number")) in PIXEL_COUNTS and not self.places("category")

    def with_role(self, index: int, role: Role, reason: str = _CHOSEN) -> "Plan":
        """Give a column (from 0) another role. A new target replaces the old one and sets the task."""
        columns, task = list(self.columns), self.task
        if role == "target":
            task = columns[index].task
            for at in self.places("target"):
                columns[at] = replace(
                    columns[at], role=columns[at].usual_role, reason=columns[at].usual_reason
                )
        columns[index] = replace(columns[index], role=role, reason=reason)
        return Plan(tuple(columns), task).with_images(self.images)

    def with_task(self, task: Task) -> "Plan":
        """Predict a number or a class. Whether classes are binary follows from how many there are."""
        targets = self.places("target")
        if task != "regression" and targets:
            classes = len(targets) if len(targets) > 1 else self.columns[targets[0]].distinct
            task = "binary" if classes == 2 else "multiclass"
        return replace(self, task=task)

    def with_images(self, images: bool) -> "Plan":
        return replace(self, images=images and self.can_be_images)


def describe(plan: Plan) -> str:
    """The plan in words, a line for each column and one for the whole."""
    lines = []
    numbers, targets = plan.places("number"), plan.places("target")
    summed_up = numbers if len(numbers) > _LISTED_COLUMNS else []
    if summed_up:
        what = f"pixels, read as {IMAGE_SIDE}×{IMAGE_SIDE} images" if plan.images else "numbers"
        lines.append(f"{counted(len(numbers), 'column')}: {what}")
    if len(targets) > 1:
        first, last = (plan.columns[at].name for at in (targets[0], targets[-1]))
        lines.append(f"{first} to {last}: target (one column for each class)")
        summed_up = summed_up + targets
    for at in sorted(set(range(len(plan.columns))).difference(summed_up)):
        column = plan.columns[at]
        missing = f", {column.missing:,} missing" if column.missing and column.role != "ignored" else ""
        lines.append(f"{column.name}: {column.role} ({column.reason}){missing}")
    return "\n".join([*lines, f"Task: {plan.task}, from {counted(plan.input_count, 'input')}."])
