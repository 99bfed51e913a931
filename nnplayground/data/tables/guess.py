"""The first plan for a table: each column's role, the target and the task."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import cast

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, lazy_ngettext, lazy_tr, tr
from nnplayground.base.limits import MAX_CLASSES
from nnplayground.data.dataset import Floats
from nnplayground.data.read_options import GUESS, ReadOptions
from nnplayground.data.sequences import look_like_sequences
from nnplayground.data.series import LEAST_VALUES
from nnplayground.data.specs import Task
from nnplayground.data.tables.cells import fold, is_date, is_missing, name_key
from nnplayground.data.tables.column import TableColumn
from nnplayground.data.tables.images import MOST_LABELS, ImageColumns, find_image_columns, look_like_images
from nnplayground.data.tables.names import (
    TARGET_NAMES,
    default_name,
    holds_date_numbers,
    holds_years,
    is_class_name,
    is_counter_name,
    is_duration_name,
    is_id_name,
    is_text_name,
)
from nnplayground.data.tables.plan import ColumnPlan, Plan, Role
from nnplayground.data.tables.source import listed, quoted
from nnplayground.data.tables.symbols import LONGEST_TICK
from nnplayground.data.tables.table import Table
from nnplayground.data.tables.units import SECONDS

_FEW_CLASSES = 12  # whole numbers with more different values are amounts
_FEW_CATEGORIES = 20
_MOST_CATEGORIES = 1_000
_SAMPLE_ROWS = 1_000
UNUSED_SEQUENCE = lazy_tr("letters, as in DNA or a protein: the role “sequence” would learn from them")


def target_names(target: str | Sequence[str] | None) -> list[str]:
    return [target] if isinstance(target, str) else list(target or ())


def guess_plan(table: Table, target: str | Sequence[str] | None = None, options: ReadOptions = GUESS) -> Plan:
    """Guesses each column's role. `target` is a name in any case, or a number from 1, or several."""
    named = list(dict.fromkeys(table.find(name) for name in target_names(target)))
    plan = Plan(tuple(_column_plan(table, column) for column in table.columns), "regression")
    found = find_image_columns(table, named[0] if named else table.declared_target)
    if options.pictures and (not found or len(named) > 1):
        raise PlaygroundError(
            tr("Pictures are rows of 256 or 784 pixels with one label. This table is not that.")
        )
    may_be_images = options.read_as is None and not options.roles and len(named) < 2
    if found and (options.pictures or (may_be_images and look_like_images(table, found.pixels))):
        return _image_plan(plan, found)
    stated = {table.find(name): cast(Role, role) for name, role in options.roles.items()}
    sequences = [at for at in stated if stated[at] == "sequence"]
    if sequences and sum(role != "ignored" for at, role in stated.items() if at not in named) > 1:
        raise PlaygroundError(tr("A network reads either one sequence, or numbers and categories."))
    for at, role in stated.items():  # a sequence waits, since it would rule out every column as the target
        plan = plan.with_role(at, "ignored" if role == "sequence" else role)
    if len(named) > 1:
        chosen = {at: plan.with_role(at, "target").columns[at] for at in named}
        plan = replace(plan, columns=tuple(chosen.get(at, old) for at, old in enumerate(plan.columns)))
    else:
        at, reason = (
            (named[0], "")
            if named
            else _target(table, plan, [at for at in stated if plan.columns[at].role == "ignored"])
        )
        plan = plan.with_role(at, "target", reason)
    if sequences and plan.columns[sequences[0]].role != "target":
        return plan.with_role(sequences[0], "sequence")
    guessed = [at for at in plan.places("ignored") if plan.columns[at].reason is UNUSED_SEQUENCE]
    if guessed and options.read_as != "series" and (not plan.input_count or table.is_fasta):
        return plan.with_role(guessed[0], "sequence", lazy_tr("letters, as in DNA or a protein"))
    if options.read_as == "series" or (options.read_as is None and not stated and _is_yearly(table, plan)):
        return plan.as_series(True)
    if options.read_as is None and any(column.is_time for column in plan.columns):
        return plan  # without inputs it is a series, and needs no counter to stand in
    first = table.columns[0]
    spare = plan.columns[0].role == "ignored" and not (is_id_name(first.name) or is_counter_name(first.name))
    if not plan.input_count and spare and 0 not in stated and _counts_rows(table, first):  # x = 1, 2, 3, …
        return plan.with_role(0, "number", lazy_tr("the only input"))
    return plan


def _is_yearly(table: Table, plan: Plan) -> bool:
    """Whether the table is one amount for each of many years, and nothing else."""
    inputs, targets = plan.places("number", "category"), plan.places("target")
    if len(inputs) != 1 or len(targets) != 1 or plan.task != "regression":
        return False
    years, values = plan.columns[inputs[0]], table.columns[targets[0]]
    return years.is_time and years.distinct == len(table) - years.missing and values.present >= LEAST_VALUES


def updated_plan(table: Table, plan: Plan, places: Iterable[int]) -> Plan:
    """The plan once these columns are read differently. The target and roles that were chosen stay."""
    columns, task = list(plan.columns), plan.task
    for at in places:
        old, columns[at] = columns[at], _column_plan(table, table.columns[at])
        if (old.role, old.reason) != (old.usual_role, old.usual_reason):
            columns[at] = replace(columns[at], role=old.role, reason=old.reason)
        if plan.places("target") == [at] and task == old.task:
            task = columns[at].task
    return replace(plan, columns=tuple(columns)).with_task(task)


def _target(table: Table, plan: Plan, ruled_out: Collection[int]) -> tuple[int, Text]:
    if table.declared_target is not None:
        return table.declared_target, lazy_tr("declared by the file")
    usable = [at for at in plan.places("number", "category") if len(table.columns[at].tick) <= LONGEST_TICK]
    usable = usable or [len(plan.columns) - 1]
    repeating = (at for at, column in enumerate(table.columns) if column.distinct < 0.9 * column.present)
    keys = {name_key(table.names[at]): at for at in (*repeating, *usable) if at not in ruled_out}
    if "x" in keys and len(usable) > 2:
        keys.pop("y", None)  # a coordinate
    for name in TARGET_NAMES:
        if name in keys:
            return keys[name], lazy_tr("going by its name")
    # A file can also be named after the groups that it compares, which then come first.
    if (at := keys.get(name_key(table.name), -1)) in usable and fold(table.names[at]) == fold(table.name):
        column = table.columns[at]
        if at != usable[0] or column.is_numeric or column.distinct <= 2:
            return at, lazy_tr("named like the file")
    if not table.has_header and _label_is_first([table.columns[at] for at in usable]):
        return usable[0], lazy_tr("a class label, before the measurements")
    if len(usable) == 2 and _is_yearly(table, plan.with_role(usable[0], "target")):  # the year comes last
        usable.pop()
    is_last = usable[-1] == len(plan.columns) - 1
    return usable[-1], lazy_tr("the last column") if is_last else lazy_tr("the last usable column")


def _label_is_first(columns: list[TableColumn]) -> bool:
    """Whether the first column holds classes that the middle ones predict at least as well as the last."""
    first, last = columns[0], columns[-1]
    only_words = len(first.written) >= 50 and not any(column.is_numeric for column in columns)
    middle = [column for column in columns[1:-1] if only_words or column.is_numeric][:50]
    words_then_numbers = not first.is_numeric and all(column.is_numeric for column in columns[1:])
    if len(middle) < 2 or _task(first) == "regression" or first.distinct > MOST_LABELS:
        return False
    if _task(last) != "regression" and not (only_words or (words_then_numbers and last.distinct > 2)):
        return False
    rows = np.random.default_rng(0).permutation(len(first.written))[:_SAMPLE_ROWS]
    if only_words:
        codes = (column.categories[1][rows] for column in middle)
        distances = np.asarray(sum(each[:, None] != each for each in codes), np.float32)
    else:
        points = np.array([_standardised(column.numbers)[rows] for column in middle], np.float32).T
        distances = np.square(points).sum(axis=1) - 2 * points @ points.T
    np.fill_diagonal(distances, np.inf)
    nearest = rows[distances.argmin(axis=1)]

    def skill(column: TableColumn) -> float:
        """How much more a row is like its nearest neighbour than like any other: 0 to 1."""
        amounts = _task(column) == "regression"
        values = _standardised(column.numbers) if amounts else column.categories[1]
        near, far = (np.abs(values[rows] - values[others]) for others in (nearest, np.roll(rows, 1)))
        near, far = (near, far) if amounts else (near > 0, far > 0)
        return float(1 - near.sum() / max(far.sum(), 1e-9))

    if only_words:  # either end could be the class, so the first must be clearly the better
        return skill(first) > max(skill(last) + 0.2, 0.7)
    sorted_by_class = np.count_nonzero(np.diff(first.categories[1])) < first.distinct
    lead = 0.3 if sorted_by_class else 0.05 if _task(last) == "regression" else -0.1
    return max(skill(first), 0) + lead > max(skill(last), 0)


def _standardised(numbers: Floats) -> Floats:
    return np.asarray(np.nan_to_num((numbers - np.nanmean(numbers)) / (np.nanstd(numbers) or 1)))


def _image_plan(plan: Plan, found: ImageColumns) -> Plan:
    roles: dict[int, tuple[Role, Text]] = dict.fromkeys(found.pixels, ("number", lazy_tr("a pixel")))
    roles |= dict.fromkeys(found.labels, ("target", lazy_tr("the label of the image")))
    columns = []
    for at, column in enumerate(plan.columns):
        role, reason = roles.get(at, ("ignored", lazy_tr("an id")))
        columns.append(replace(column, role=role, reason=reason))
    labels = [plan.columns[at] for at in found.labels]
    amounts = len(labels) == 1 and labels[0].task == "regression" and labels[0].distinct > MOST_LABELS
    return Plan(tuple(columns), "regression", images=True).with_task(
        "regression" if amounts else "multiclass"
    )


def _column_plan(table: Table, column: TableColumn) -> ColumnPlan:
    is_time = False
    if column.type == "sequence":
        role: Role = "ignored"
        reason: Text = UNUSED_SEQUENCE
    elif not column.present:
        role, reason = "ignored", lazy_tr("empty")
    elif column.distinct == 1:
        role, reason = "ignored", lazy_tr("the same in every row")
    elif is_time := _holds_times(column):
        role, reason = "ignored", lazy_tr("dates or times")
    elif column.tick:
        role, reason = "number", lazy_tr("1 for {tick}, 0 for an empty cell").format(tick=quoted(column.tick))
    elif column.is_numeric and column.type != "nominal":
        role, reason = _number_role(table, column)
        is_time = holds_years(column.name, column.values[0], column.values[-1])  # and still a fine input
    else:
        role, reason = _text_role(column, len(table))
        if role == "ignored" and look_like_sequences(column.cells(_SAMPLE_ROWS)):
            reason = UNUSED_SEQUENCE
    missing = len(table) - column.present
    return ColumnPlan(
        column.name, role, reason, missing, column.distinct, role, reason, _task(column), is_time
    )


def _number_role(table: Table, column: TableColumn) -> tuple[Role, Text]:
    values, rows = column.values, len(table)
    if column.is_whole:
        if is_id_name(column.name) or (is_counter_name(column.name) and _could_number_rows(column)):
            if column.distinct <= min(_FEW_CATEGORIES, rows / 5):
                message = lazy_ngettext("{count:,} code", "{count:,} codes", column.distinct)
                return "category", message.format(count=column.distinct)
            return "ignored", lazy_tr("an id")
        if _counts_rows(table, column):
            return "ignored", lazy_tr("counts the rows")
        long_codes = rows >= 50 and np.median(values) >= 100_000 and column.distinct >= 0.9 * rows
        if column.name == default_name(0) and (column.distinct == rows if table.has_header else long_codes):
            return "ignored", lazy_tr("an id")
    message = lazy_tr("{low:g} to {high:g} {unit}") if column.unit else lazy_tr("{low:g} to {high:g}")
    return "number", message.format(low=values[0], high=values[-1], unit=column.unit)


def _counts_rows(table: Table, column: TableColumn) -> bool:
    if column is not table.columns[0] or len(table) < 10:
        return False
    return column.numbers[0] in (0, 1) and bool((np.diff(column.numbers) == 1).all())


def _could_number_rows(column: TableColumn) -> bool:
    """Whether the numbers rise, or are all different and could have been shuffled. NO is a gas."""
    rising = np.mean(np.diff(column.numbers) >= 0) > 0.9
    return bool(rising) or (column.distinct == column.present and column.name != "NO")


def _holds_times(column: TableColumn) -> bool:
    """Whether the cells are dates, or times of day: two digits for the hour, and some in the daytime."""
    if column.type in ("date", "nominal"):
        return column.type == "date"
    if column.is_numeric and column.unit != SECONDS:
        return holds_date_numbers(column.name, column.values[0], column.values[-1])
    filled = (cell.strip() for cell in column.cells(_SAMPLE_ROWS) if not is_missing(cell, among_numbers=True))
    cells = list(islice(filled, 300)) or column.categories[0][:100]
    if not column.is_numeric:
        return sum(map(is_date, cells)) >= 0.8 * len(cells)
    clocks = all(re.fullmatch(r"(?:[01]\d|2[0-3]):\d\d(?::\d\d)?|24:00(?::00)?", cell) for cell in cells)
    return clocks and max(cells) >= "08" and not is_duration_name(column.name)


def _text_role(column: TableColumn, rows: int) -> tuple[Role, Text]:
    names, present = column.categories[0], column.present
    unique = len(names) > _MOST_CATEGORIES or (present >= 5 and len(names) >= 0.9 * present)
    remarks = is_text_name(column.name) and (present < 0.75 * rows or len(names) > present / 2)
    long = len(names) > _FEW_CATEGORIES and np.mean([*map(len, names[:100])]) > 50
    if (remarks or long) and column.type != "nominal":
        return "ignored", lazy_tr("free text")
    if unique or (len(names) > _FEW_CATEGORIES and (len(names) > present / 3 or is_id_name(column.name))):
        message = lazy_tr("names, ids or free text: {count:,} different values in {rows:,} rows")
        return "ignored", message.format(count=len(names), rows=present)
    if column.number_count and len(column.words):
        message = lazy_ngettext(
            "{count:,} value: numbers, and words such as {examples}",
            "{count:,} values: numbers, and words such as {examples}",
            len(names),
        )
        return "category", message.format(count=len(names), examples=quoted(column.cell(column.words[0])))
    message = lazy_ngettext("{count:,} value: {examples}", "{count:,} values: {examples}", len(names))
    return "category", message.format(count=len(names), examples=listed(names, 3))


def _task(column: TableColumn) -> Task:
    if column.distinct == 2:
        return "binary"
    if not column.is_numeric or column.type == "nominal":
        return "multiclass"
    if not column.is_whole or column.unit == SECONDS:
        return "regression"
    if column.type == "numeric":  # LIBSVM has no other type, so its classes are few or evenly filled
        counts = np.bincount(column.categories[1] + 1)[1:]
        even = len(counts) <= MAX_CLASSES and counts.min() >= max(3, counts.mean() / 10)
        classes = is_class_name(column.name) and (even or len(counts) <= _FEW_CLASSES)
    else:
        classes = column.distinct <= (
            MAX_CLASSES if is_class_name(column.name) else min(_FEW_CLASSES, column.present / 2)
        )
    return "multiclass" if classes else "regression"
