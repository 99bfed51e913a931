"""A series as a data set: each row is a window on it, and its target is the step to the next value."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, tr
from nnplayground.data.dataset import Dataset
from nnplayground.data.specs import Schema, Series, Values
from nnplayground.data.timeline import Timeline

LEAST_VALUES = 20
USUAL_WINDOW = 24  # a day of hours, three weeks of days, or two years of months


def series_dataset(
    name: str,
    spec: Series,
    timeline: Timeline,
    notes: tuple[Text, ...] = (),
    missing: tuple[str, ...] | None = None,
) -> Dataset:
    """The windows on the timeline's values. Row r forecasts value r + window."""
    values, window = timeline.values, spec.window
    assert values is not None
    check_window(window, len(values))
    inputs = spec.from_source(sliding_window_view(values[:-1], window))
    schema = Schema(spec, Values((f"Δ {spec.name}",)), missing=missing)
    return Dataset(name, schema, inputs, np.diff(values[window - 1 :]), notes=notes, timeline=timeline)


def usual_window(count: int) -> int:
    return max(min(USUAL_WINDOW, count // 4), 1)


def longest_window(count: int) -> int:
    """The longest window that leaves half of that many values to forecast, within the limits."""
    return min(count // 2, limits.MAX_INPUTS, limits.MAX_CELLS // count)


def check_window(window: int, count: int) -> None:
    if count < LEAST_VALUES:
        message = tr("The series is too short to learn from: it needs {least} values, and has {count}.")
        raise PlaygroundError(message.format(least=LEAST_VALUES, count=count))
    if not 1 <= window <= longest_window(count):
        message = tr("For a series of length {count:,}, the window must lie between 1 and {most:,}.")
        raise PlaygroundError(message.format(count=count, most=longest_window(count)))


def with_window(dataset: Dataset, window: int) -> Dataset:
    """The same series, seen through a window of that length."""
    spec, timeline = dataset.schema.input.series, dataset.timeline
    if spec is None or timeline is None:
        raise PlaygroundError(tr("Only a series has a window. To read a file as one, give --as series."))
    if window == spec.window:
        return dataset
    check_window(window, len(timeline.times))
    spec = replace(spec, window=window, features=())
    recut = series_dataset(dataset.name, spec, timeline, dataset.notes, dataset.schema.missing)
    return replace(recut, builtin=dataset.builtin)
