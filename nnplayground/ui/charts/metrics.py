"""How the parts of the data and their scores are named, written and scaled."""

import numpy as np

from nnplayground.data.dataset import Floats
from nnplayground.data.splitting import Part
from nnplayground.engine.inference import Score
from nnplayground.explain.numbers import percent, show
from nnplayground.i18n import tr
from nnplayground.ui.charts.axes import Scale, linear_scale, logarithmic_scale
from nnplayground.ui.text import sentence

PART_NAMES = {"train": "training", "validation": "validation", "test": "test"}
METRIC_TITLES = {"loss": "Loss", "accuracy": "Accuracy", "rmse": "RMSE"}
NINES = ((0.0, "0%"), (0.9, "90%"), (0.99, "99%"), (0.999, "≥99.9%"))


def part_name(part: str) -> str:
    return tr(PART_NAMES[part])


def metric_text(figure: str, value: float) -> str:
    return percent(value) if figure == "accuracy" else show(value)


def metric_title(figure: str) -> str:
    return tr(METRIC_TITLES[figure])


def part_metric_title(part: Part, figure: str) -> str:
    """Such as "Test accuracy"."""
    title = metric_title(figure)
    return sentence(f"{part_name(part)} {title if title.isupper() else title.lower()}")


def score_text(part: Part, figure: str, score: Score) -> str:
    """Such as "Test accuracy 96.4%"."""
    return f"{part_metric_title(part, figure)} {metric_text(figure, getattr(score, figure))}"


def metric_scale(figure: str, values: Floats, steps: int, logarithmic: bool = False) -> Scale:
    """Accuracy runs up to 100%, and errors down to 0."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    if figure == "accuracy" and logarithmic:  # of the share that is wrong
        return Scale(0, NINES[-1][0], NINES, lambda shares: -np.log1p(-shares))
    if figure == "accuracy":
        return linear_scale(min(low, 0.96), 1, steps, lambda share: f"{100 * share:.4g}%")
    return logarithmic_scale(low, high, steps) if logarithmic else linear_scale(0, high, steps)
