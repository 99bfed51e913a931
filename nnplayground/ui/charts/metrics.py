"""How the parts of the data and their scores are named, written and scaled."""

from dataclasses import replace

import numpy as np

from nnplayground.base.i18n import N_, tr
from nnplayground.data.dataset import Floats
from nnplayground.data.splitting import Part
from nnplayground.engine.inference import Score
from nnplayground.explain.notation.numbers import percent, show
from nnplayground.ui.charts.axes import Scale, linear_scale, logarithmic_scale

PART_NAMES = {"train": N_("training"), "validation": N_("validation"), "test": N_("test")}
PART_TITLES = {"train": N_("Training"), "validation": N_("Validation"), "test": N_("Test")}
METRIC_TITLES = {
    "loss": N_("Loss"),
    "accuracy": N_("Accuracy"),
    "balanced_accuracy": N_("Balanced accuracy"),
    "rmse": N_("RMSE"),
}
PART_METRIC_TITLES = {
    "train": {
        "loss": N_("Training loss"),
        "accuracy": N_("Training accuracy"),
        "balanced_accuracy": N_("Training balanced accuracy"),
        "rmse": N_("Training RMSE"),
    },
    "validation": {
        "loss": N_("Validation loss"),
        "accuracy": N_("Validation accuracy"),
        "balanced_accuracy": N_("Validation balanced accuracy"),
        "rmse": N_("Validation RMSE"),
    },
    "test": {
        "loss": N_("Test loss"),
        "accuracy": N_("Test accuracy"),
        "balanced_accuracy": N_("Test balanced accuracy"),
        "rmse": N_("Test RMSE"),
    },
}


def part_name(part: str) -> str:
    return tr(PART_NAMES[part])


def metric_text(metric: str, value: float) -> str:
    return percent(value) if metric.endswith("accuracy") and not np.isnan(value) else show(value)


def metric_title(metric: str, scaled: bool = False) -> str:
    """A metric's title. `scaled` says that the loss is measured on standardised targets."""
    return tr("Scaled loss") if scaled and metric == "loss" else tr(METRIC_TITLES[metric])


def with_units(caption: str, scaled: bool) -> str:
    """A caption of losses that says if they are scaled, or they would seem to contradict the RMSE."""
    return f"{caption} · {tr('in scaled units')}" if scaled else caption


def part_metric_title(part: Part, metric: str) -> str:
    return tr(PART_METRIC_TITLES[part][metric])


def score_text(part: Part, metric: str, score: Score) -> str:
    """A score with its name, such as "Test accuracy 96.4%"."""
    return f"{part_metric_title(part, metric)} {metric_text(metric, score.of(metric))}"


def metric_scale(metric: str, values: Floats, logarithmic: bool = False, close_up: bool = False) -> Scale:
    """The axis for a metric: accuracy runs up to 100%, and errors down to 0, except in a close-up."""
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    if not metric.endswith("accuracy"):
        return logarithmic_scale(low, high) if logarithmic else linear_scale(low if close_up else 0, high)
    if logarithmic:
        return Scale(0, 0.999, "nines")
    ends = (max(min(low, high - 0.01), 0), max(high, 0.01)) if close_up else (min(low, 0.96), 1)
    return replace(linear_scale(*ends), kind="percent")
