"""Where in a series the current input lies."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnplayground.data.dataset import Dataset, Floats
from nnplayground.data.timeline import Timeline
from nnplayground.document.snapshot import Probe
from nnplayground.document.view_state import ViewState


class Window(NamedTuple):
    place: int  # of the value to forecast, from 0; at or past the series' length for the future
    values: Floats  # those before it, in the series' units
    truth: float | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class FutureProbe(Probe):
    """A window past the stored rows, which holds the network's own forecasts where the series has ended."""

    window: Window


def series_in(dataset: Dataset) -> tuple[Timeline, Floats]:
    assert dataset.timeline is not None and dataset.timeline.values is not None
    return dataset.timeline, dataset.timeline.values


def window_of(dataset: Dataset, probe: Probe) -> Window:
    values, length = series_in(dataset)[1], len(probe.row)
    if isinstance(probe, FutureProbe):
        return probe.window
    if (row := probe.stored_row) is None:  # a row that was kept from other data has no level of its own
        return Window(len(values), probe.row + values[-1])
    return Window(row + length, values[row : row + length], float(values[row + length]))


def probe_at(view: ViewState, dataset: Dataset, place: int, future: Floats | None = None) -> Probe:
    """The window before that place, or the nearest one. `future` are the forecasts past the series' end."""
    values, spec = series_in(dataset)[1], dataset.schema.input
    future = np.zeros(1) if future is None else future
    place = min(max(place, spec.size), len(values) + len(future) - 1)
    if place < len(values):
        return view.stored_probe(place - spec.size)
    seen = np.r_[values[-spec.size :], future[: place - len(values)]][-spec.size :]
    return FutureProbe(spec.from_source(seen), window=Window(place, seen))


def times_at(timeline: Timeline, start: int, stop: int) -> Floats:
    """The times of those places, which may lie past the end."""
    count = len(timeline.times)
    future = timeline.future(stop - count)[max(start - count, 0) :] if stop > count else np.empty(0)
    return np.asarray(np.r_[timeline.times[start:stop], future])
