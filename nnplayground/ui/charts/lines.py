"""Learning curves as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QColor

from nnplayground.data.dataset import Floats
from nnplayground.data.splitting import Part
from nnplayground.explain.evaluation.comparison import same_problem
from nnplayground.state.checkpoint import Checkpoint, Curve, Pin, Scores
from nnplayground.ui.charts.metrics import shown_metric
from nnplayground.ui.style import theme

METRICS = ("loss", "accuracy", "rmse", "balanced_accuracy", "perplexity", "rows_right")
PIN_COLOURS = (3, 6, 5, 2, 9)  # of the theme's class colours, those unlike the parts' and the first two


@dataclass(frozen=True, eq=False)
class Line:
    name: str
    colour: QColor
    table: Floats  # a row per measurement: epochs, then METRICS

    @property
    def epochs(self) -> Floats:
        return self.table[:, 0]

    def of(self, metric: str) -> Floats:
        return self.table[:, 1 + METRICS.index(metric)]


def curve_table(
    now: Checkpoint, part: Part, present: Scores | None = None, at: float | None = None
) -> Floats:
    """One part's learning curve, as rows of epochs and METRICS.

    With the present's scores, the line runs on from its last point to the present, or to epoch `at`.
    """
    table = _measured(now.curve, part)
    if present and (score := present.get(part)):
        return np.vstack([table, (now.epochs if at is None else at, *map(score.of, METRICS))])
    return table


@lru_cache(maxsize=32)
def _measured(curve: Curve, part: Part) -> Floats:
    scores = ((point.epochs, point.scores.get(part)) for point in curve.points)
    return np.array([(epochs, *map(s.of, METRICS)) for epochs, s in scores if s]).reshape(
        -1, 1 + len(METRICS)
    )


def curve_metric(now: Checkpoint, pins: Sequence[Pin]) -> str:
    """The score to draw: the data's lead metric, unless a curve began without it."""
    data = now.data
    assert data is not None
    runs = now, *(pin.checkpoint for pin in pins if same_problem(pin.checkpoint, now))
    first = (score for run in runs for point in run.curve.points[:1] for score in point.scores.values())
    metric = shown_metric(data)
    return data.schema.metric if any(np.isnan(each.of(metric)) for each in first) else metric


def pin_colour(index: int) -> QColor:
    return theme.colours().of_class(PIN_COLOURS[index % len(PIN_COLOURS)])


def pin_lines(pins: Sequence[Pin], now: Checkpoint) -> list[Line]:
    """For each run that was pinned on the same problem, its curve on its most telling rows."""
    lines = []
    for index, pin in enumerate(pins):
        if pin.checkpoint.data is not None and same_problem(pin.checkpoint, now):
            table = curve_table(pin.checkpoint, pin.checkpoint.data.held_out_part, pin.scores)
            if len(table):
                lines.append(Line(pin.name, pin_colour(index), table))
    return lines
