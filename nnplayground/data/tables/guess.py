"""The first plan for a table: each column's role, the target and the task."""

from dataclasses import replace

import numpy as np

from nnplayground.data.dataset import Task
from nnplayground.data.tables.cells import fold, is_date, is_missing, name_key
from nnplayground.data.tables.column import Column
from nnplayground.data.tables.images import MOST_LABELS, ImageColumns, find_image_columns, look_like_images
from nnplayground.data.tables.names import (
    TARGET_NAMES,
    holds_date_numbers,
    is_class_name,
    is_id_name,
    is_text_name,
)
from nnplayground.data.tables.plan import ColumnPlan, Plan, Role
from nnplayground.data.tables.source import counted, quoted
from nnplayground.data.tables.table import Table
from nnplayground.errors import PlaygroundError
from nnplayground.limits import MAX_CLASSES

_FEW_CLASSES = 12  # whole numbers with more different values are amounts
_FEW_CATEGORIES = 20
_MOST_CATEGORIES = 1_000
_COUNTS_ROWS = "counts the rows"


def guess_plan(table: Table, target: str | None = None) -> Plan:
    """`target` is a column's name in any letter case, or its number from 1."""
    named = None if target is None else _find_column(table, target)
    plan = Plan(tuple(_column_plan(table, column) for column in table.columns), "regression")
    found = find_image_columns(table, named)
    if found and look_like_images(table, found.pixels):
        return _image_plan(plan, found)
    plan = plan.with_role(*_target(table, plan, named))
    if not plan.input_count:  # x = 1, 2, 3, … is the input when there is no other
        for at, column in enumerate(plan.columns):
            if column.reason == _COUNTS_ROWS:
                return plan.with_role(at, "number", "the only input")
    return plan


def _find_column(table: Table, target: str) -> int:
    for key in (fold, name_key):
        keys = [key(name) for name in table.names]
        if key(target) in keys:
            return keys.index(key(target))
    if target.strip() in (numbers := [str(at + 1) for at in range(len(table.columns))]):
        return numbers.index(target.strip())
    names = ", ".join(map(quoted, table.names[:20])) + (", …" if len(table.names) > 20 else "")
    raise PlaygroundError(
        f"There is no column {quoted(target)}. Give a number from 1 to {len(numbers)}, or one of {names}."
    )


def _target(table: Table, plan: Plan, named: int | None) -> tuple[int, Role, str]:
    if named is not None:
        return named, "target", "chosen by you"
    usable = plan.places("number", "category") or [len(plan.columns) - 1]
    keys = {name_key(column.name): at for at, column in enumerate(table.columns) if column.present}
    if "x" in keys and len(usable) > 2:
        keys.pop("y", None)  # a coordinate
    for name in TARGET_NAMES:
        if name in keys:
            return keys[name], "target", "going by its name"
    if keys.get(name_key(table.name)) in usable:
        return keys[name_key(table.name)], "target", "named like the file"
    last = len(plan.columns) - 1
    return usable[-1], "target", "the last column" if usable[-1] == last else "the last usable column"


def _image_plan(plan: Plan, found: ImageColumns) -> Plan:
    roles: dict[int, tuple[Role, str]] = dict.fromkeys(found.pixels, ("number", "a pixel"))
    roles |= dict.fromkeys(found.labels, ("target", "the label of the image"))
    columns = []
    for at, column in enumerate(plan.columns):
        role, reason = roles.get(at, ("ignored", "an id"))
        columns.append(replace(column, role=role, reason=reason))
    labels = [plan.columns[at] for at in found.labels]
    amounts = len(labels) == 1 and labels[0].task == "regression" and labels[0].distinct > MOST_LABELS
    return Plan(tuple(columns), "regression", images=True).with_task(
        "regression" if amounts else "multiclass"
    )


def _column_plan(table: Table, column: Column) -> ColumnPlan:
    if not column.present:
        role: Role = "ignored"
        reason = "empty"
    elif column.distinct == 1:
        role, reason = "ignored", "the same in every row"
    else:
        role, reason = _number_role(table, column) if column.is_numeric else _text_role(column)
    missing = len(table) - column.present
    return ColumnPlan(column.name, role, reason, missing, column.distinct, role, reason, _task(column))


def _number_role(table: Table, column: Column) -> tuple[Role, str]:
    values, rows = column.values, len(table)
    if holds_date_numbers(column.name, values[0], values[-1]):
        return "ignored", "dates or times"
    if column.is_whole:
        if is_id_name(column.name):
            if column.distinct <= min(_FEW_CATEGORIES, rows / 5):
                return "category", f"{counted(column.distinct, 'code')}"
            return "ignored", "an id"
        first = column is table.columns[0]
        if first and rows >= 10 and values[0] in (0, 1) and (np.diff(column.numbers) == 1).all():
            return "ignored", _COUNTS_ROWS
        long_codes = rows >= 50 and np.median(values) >= 100_000 and column.distinct >= 0.9 * rows
        if column.name == "column 1" and (column.distinct == rows if table.has_header else long_codes):
            return "ignored", "an id"
    return "number", f"{values[0]:g} to {values[-1]:g}"


def _text_role(column: Column) -> tuple[Role, str]:
    names, present = column.categories[0], column.present
    sample = [cell for cell in column.cells(1_000) if not is_missing(cell)][:100] or names[:100]
    if sum(map(is_date, sample)) >= 0.8 * len(sample):
        return "ignored", "dates or times"
    if is_text_name(column.name) or (len(names) > _FEW_CATEGORIES and np.mean([*map(len, sample)]) > 50):
        return "ignored", "free text"
    many = len(names) > _FEW_CATEGORIES and (len(names) > present / 3 or is_id_name(column.name))
    if many or len(names) > _MOST_CATEGORIES or (present >= 5 and len(names) >= 0.9 * present):
        return "ignored", f"names, ids or free text: {len(names):,} different values in {present:,} rows"
    examples = ", ".join(map(quoted, names[:3])) + (", …" if len(names) > 3 else "")
    if column.number_count and len(column.words):
        word = column.cells(int(column.words[0]) + 1)[-1]
        examples = f"numbers, and words such as {quoted(word)}"
    return "category", f"{len(names):,} values: {examples}"


def _task(column: Column) -> Task:
    if column.distinct == 2:
        return "binary"
    if not column.is_numeric:
        return "multiclass"
    most = MAX_CLASSES if is_class_name(column.name) else min(_FEW_CLASSES, column.present / 2)
    return "multiclass" if column.is_whole and column.distinct <= most else "regression"
