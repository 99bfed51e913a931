"""A table's times, and a dated column of numbers as a series."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, lazy_tr, tr
from nnplayground.data.dataset import Dataset
from nnplayground.data.read_options import ReadOptions
from nnplayground.data.series import series_dataset, usual_window
from nnplayground.data.specs import Schema, Series
from nnplayground.data.tables.cells import name_key
from nnplayground.data.tables.column import TableColumn
from nnplayground.data.tables.dates import Dates, read_dates
from nnplayground.data.tables.encode import stray_note, value_notes
from nnplayground.data.tables.formats import number_format, read_as_trained
from nnplayground.data.tables.guess import guess_plan
from nnplayground.data.tables.plan import Plan
from nnplayground.data.tables.source import Report, listed, quoted, read_bytes
from nnplayground.data.tables.table import Table, parse_table
from nnplayground.data.timeline import DAY, Timeline, is_monotonic

LEAST_DATED = 0.8  # of a column's cells
MOST_REPEATED = 0.1  # of a series' times. A few repeat when the clocks go back


def timeline_of(table: Table, plan: Plan, keep: NDArray[np.bool_], notes: list[Text]) -> Timeline | None:
    """The times of the rows that are kept, if the table has any."""
    if (found := _time_column(table, plan)) is None:
        return None
    name, dates = found
    times = dates.times[keep]
    if not (known := np.flatnonzero(~np.isnan(times))).size:
        return None
    if is_monotonic(times[known]):  # a row without a date belongs with the one above it
        times = times[known[(np.searchsorted(known, np.arange(len(times)), "right") - 1).clip(0)]]
    timeline = Timeline(name, np.nan_to_num(times, nan=float(np.nanmin(times))), dates.are_dates)
    if timeline.orders_rows:
        note = lazy_tr(
            "The rows are in the order of {column}, so the latest are kept for testing, "
            "unless you choose a random split."
        )
        notes += [note.format(column=quoted(name)), *dates.notes]
    return timeline


def is_series(table: Table, plan: Plan) -> bool:
    """Whether the user says so, or the table is one column of numbers with only dates to predict it from."""
    if table.options.read_as is not None:
        return table.options.read_as == "series"
    targets = plan.places("target")
    if plan.input_count or len(targets) != 1 or not table.columns[targets[0]].is_numeric:
        return False
    return any(each.is_time for each in plan.columns if each.role != "target") or bool(
        _time_column(table, plan, or_first=True)
    )


def build_series(table: Table, plan: Plan) -> Dataset:
    """The target column as a series."""
    if len(targets := plan.places("target")) != 1:
        raise PlaygroundError(tr("A series is one column of numbers. Choose exactly one target."))
    column, notes = table.columns[targets[0]], list(table.notes)
    timeline = _series_of(table, plan, column, notes)
    spec = Series(name=column.name, window=usual_window(len(timeline.times)), format=number_format(column))
    intro = lazy_tr("Read {column} as a series: its last values forecast the next.").format(
        column=quoted(column.name)
    )
    used = {
        column.name,
        timeline.name,
        *(each.name for each in plan.columns if each.is_time and timeline.name),
    }
    others = [name for name in table.names if name not in used]
    notes += [lazy_tr("Left out {columns}.").format(columns=listed(others, 20))] if others else []
    return series_dataset(table.name, spec, timeline, (intro, *notes), table.options.missing)


def read_series(
    path: Path, schema: Schema, report: Report, sheet: str | None = None
) -> tuple[Timeline, list[Text]]:
    """The series in a new file, in the units of training, and notes on it."""
    spec, options = schema.input.series, ReadOptions("series", missing=schema.missing)
    assert spec is not None
    table = parse_table(path, read_bytes(path), report, sheet=sheet, wanted=[spec.name], options=options)
    named = [name for name in table.names if name_key(name) == name_key(spec.name)]
    plan, notes = guess_plan(table, named[:1], options), list(table.notes)
    column = table.columns[plan.places("target")[0]]
    if table.has_header and not named:
        message = tr("The file has no column {columns}, which the network needs.")
        raise PlaygroundError(message.format(columns=quoted(spec.name)))
    codes = spec.format.missing_codes if spec.format else ()
    return _series_of(table, plan, read_as_trained(table, column, spec.format, codes, notes), notes), notes


def _series_of(table: Table, plan: Plan, column: TableColumn, notes: list[Text]) -> Timeline:
    """The column's numbers from oldest to newest. Nothing is filled in, since that would use the future."""
    if not column.is_numeric:
        raise PlaygroundError(tr("Column {column} holds no numbers.").format(column=quoted(column.name)))
    counted = "", Dates(np.arange(1.0, len(table) + 1), False)
    name, dates = _time_column(table, plan, or_first=True) or counted
    notes += [*value_notes(table, column), *stray_note(table, column), *dates.notes]
    keep = ~np.isnan(column.numbers + dates.times)
    if not keep.all():
        note = lazy_tr("Rows without a value or a date were left out ({count:,}): {rows}.")
        rows = [str(each) for each in table.row_numbers[~keep][:11]]
        notes.append(note.format(count=int((~keep).sum()), rows=listed(rows, quote=False)))
    times, values = dates.times[keep], column.numbers[keep]
    if (np.diff(times) <= 0).all():
        times, values = times[::-1], values[::-1]
    elif not is_monotonic(times):
        notes.append(lazy_tr("The rows were sorted by {column}.").format(column=quoted(name)))
    order = np.argsort(times, kind="stable")
    timeline = Timeline(name, times[order], dates.are_dates, values[order])
    if len(times) > 1:
        notes += _check_steps(timeline)
    return timeline


def _check_steps(timeline: Timeline) -> list[Text]:
    """Notes gaps and uneven steps, and refuses what has several values for each time."""
    steps, times = timeline.steps, timeline.times
    if np.mean(steps == 0) > MOST_REPEATED:
        message = tr(
            "A series has one value for each time, but {column} repeats times such as {time}. "
            "Keep the rows of one series, or add them up for each time."
        )
        time = timeline.texts(times[np.argmax(steps == 0)])[0]
        raise PlaygroundError(message.format(column=quoted(timeline.name), time=time))
    if not (uneven := np.count_nonzero(~np.isclose(steps, timeline.usual_step, rtol=0.02, atol=0))):
        return []
    note = lazy_tr(
        "The series has gaps or uneven steps ({count:,}), most of all from {start} to {end}. "
        "The network takes the values one after another, as if the steps were even."
    )
    worst = int(np.abs(steps - timeline.usual_step).argmax())
    start, end = timeline.texts(times[worst : worst + 2])
    return [note.format(count=int(uneven), start=start, end=end)]


def _time_column(table: Table, plan: Plan, or_first: bool = False) -> tuple[str, Dates] | None:
    """The column of dates, by preference one that orders the rows. A column of clock times is added to it.

    With `or_first`, the first column will do if it rises or falls steadily, as years do.
    """
    places = [at for at, each in enumerate(plan.columns) if each.is_time and each.role != "target"]
    stands_in = or_first and not places and plan.columns[0].role != "target"
    found = [(table.names[at], read_dates(table.columns[at])) for at in ([0] if stands_in else places)]
    found = [each for each in found if np.mean(~np.isnan(each[1].times)) >= LEAST_DATED]
    found.sort(key=lambda each: not each[1].are_dates)  # dates are finer than years
    dated = [each for each in found if each[1].are_dates]
    clocks = [each for _, each in dated if np.nanmax(np.abs(each.times)) <= DAY]
    if len(clocks) == 1 and len(dated) == 2:
        name, days = next(each for each in dated if each[1] is not clocks[0])
        found = [(name, days._replace(times=days.times + clocks[0].times)), (name, days)]
    ordering = [each for each in found if _orders_rows(each[1], strictly=stands_in)]
    return next(iter(ordering if stands_in else ordering or found), None)


def _orders_rows(dates: Dates, strictly: bool) -> bool:
    times = dates.times[~np.isnan(dates.times)]
    return is_monotonic(times) and (not strictly or bool(np.diff(times).all()))
