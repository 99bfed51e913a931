"""Learning curves as arrays and as words, for the Curves and Compare panels."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QColor

from nnplayground.data.dataset import Floats
from nnplayground.data.splitting import Part
from nnplayground.explain.numbers import percent, show
from nnplayground.project.checkpoint import Checkpoint, Curve, Scores
from nnplayground.ui import theme
from nnplayground.ui.charts.axes import Scale, linear_scale, logarithmic_scale
from nnplayground.ui.text import sentence, tr
from nnplayground.ui.toolbar import PART_NAMES

FIGURES = ("loss", "accuracy", "rmse")
FIGURE_TITLES = {"loss": "Loss", "accuracy": "Accuracy", "rmse": "RMSE"}
NINES = ((0.0, "0%"), (0.9, "90%"), (0.99, "99%"), (0.999, "≥99.9%"))
PIN_COLOURS = (4, 3, 0, 6, 7, 5, 8)  # of the theme's class colours, those unlike the three parts'


@dataclass(frozen=True, eq=False)
class Line:
    name: str
    colour: QColor
    table: Floats  # a row per measurement: epochs, then FIGURES

    @property
    def epochs(self) -> Floats:
        return self.table[:, 0]

    def of(self, figure: str) -> Floats:
        return self.table[:, 1 + FIGURES.index(figure)]


def curve_table(now: Checkpoint, part: Part, present: Scores | None = None) -> Floats:
    """With the present's scores, the line runs on from its last point to the present."""
    table = _measured(now.curve, part)
    if present and (score := present.get(part)):
        return np.vstack([table, (now.epochs, score.loss, score.accuracy, score.rmse)])
    return table


@lru_cache(maxsize=32)
def _measured(curve: Curve, part: Part) -> Floats:
    scores = ((point.epochs, point.scores.get(part)) for point in curve.points)
    return np.array([(epochs, s.loss, s.accuracy, s.rmse) for epochs, s in scores if s]).reshape(-1, 4)


def pin_colour(index: int) -> QColor:
    return theme.colours().of_class(PIN_COLOURS[index % len(PIN_COLOURS)])


def figure_text(figure: str, value: float) -> str:
    return percent(value) if figure == "accuracy" else show(value)


def figure_title(figure: str) -> str:
    return tr(FIGURE_TITLES[figure])


def part_figure_title(part: Part, figure: str) -> str:
    """Such as "Test accuracy"."""
    title = figure_title(figure)
    return sentence(f"{tr(PART_NAMES[part])} {title if title.isupper() else title.lower()}")


def figure_scale(figure: str, values: Floats, steps: int, logarithmic: bool = False) -> Scale:
    """Accuracy runs up to 100%, and errors down to 0."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    if figure == "accuracy" and logarithmic:  # of the share that is wrong
        return Scale(0, NINES[-1][0], NINES, lambda shares: -np.log1p(-shares))
    if figure == "accuracy":
        return linear_scale(min(low, 0.96), 1, steps, lambda share: f"{100 * share:.4g}%")
    return logarithmic_scale(low, high, steps) if logarithmic else linear_scale(0, high, steps)


def epoch_scale(last: float, steps: int) -> Scale:
    """Ends at the last epoch, so that the curves fill the width and glide instead of jumping."""
    last = last or 1.0
    ticks = linear_scale(0, last, steps).ticks
    return Scale(0, last, tuple(tick for tick in ticks if tick[0] <= last))
