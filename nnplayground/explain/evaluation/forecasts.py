"""Forecasts of a series: one step ahead of true values, or on into the future from the network's own."""

from dataclasses import dataclass

import numpy as np

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job, part
from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import Series
from nnplayground.engine.inference import predict, predict_job
from nnplayground.state.checkpoint import Checkpoint


@dataclass(frozen=True, eq=False)
class Forecasts:
    """What one network says of its own series."""

    data: PreparedData
    places: Indices  # of the held-out values in the series, oldest first
    held_out: Floats  # their forecasts, each from the true values before it
    future: Floats


def series_of(now: Checkpoint) -> Series:
    if now.schema.input.series is None:
        raise PlaygroundError(tr("Only a series can be continued, and this network reads none."))
    return now.schema.input.series


def next_values(now: Checkpoint, windows: Floats) -> Floats:
    """For each row of consecutive values, the forecast of the one that follows."""
    outputs = predict(now.network, now.encoder.encode(series_of(now).from_source(windows)))
    return np.asarray(windows[:, -1] + now.encoder.decode(outputs)[:, 0])


def run_on(now: Checkpoint, values: Floats, steps: int | None = None) -> Job[Floats]:
    """Continues the values, by default for one window. Each forecast is fed back as the newest value."""
    window = series_of(now).window
    steps = window if steps is None else steps
    if not 1 <= steps <= limits.MAX_ROWS:
        message = tr("The number of steps must lie between 1 and {limit:,}.")
        raise PlaygroundError(message.format(limit=limits.MAX_ROWS))
    if len(values) < window:
        message = tr(
            "The series is too short to continue: the window is {window:,} long, and it is {count:,}."
        )
        raise PlaygroundError(message.format(window=window, count=len(values)))
    known = np.r_[values[-window:], np.empty(steps)]
    for step in range(steps):
        known[window + step] = next_values(now, known[None, step : step + window])[0]
        yield step / steps
    return np.asarray(known[window:])


def forecasts(now: Checkpoint, steps: int) -> Job[Forecasts]:
    data = now.require_data()
    assert data.dataset.timeline is not None and data.dataset.timeline.values is not None
    values, held_out = data.dataset.timeline.values, data.held_out_part
    outputs = yield from part(predict_job(now.network, data.inputs(held_out)), 0, 2)
    order = np.argsort(data.rows[held_out])
    places = data.rows[held_out][order] + series_of(now).window
    future = yield from part(run_on(now, values, steps), 1, 2)
    return Forecasts(data, places, values[places - 1] + data.encoder.decode(outputs[order])[:, 0], future)
