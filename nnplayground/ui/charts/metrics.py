"""How the parts of the data and their scores are named, written and scaled."""

from dataclasses import replace

import numpy as np

from nnplayground.base.i18n import N_, ngettext, tr
from nnplayground.data.dataset import Floats
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import Part
from nnplayground.engine.inference import Score
from nnplayground.explain.notation.numbers import fixed, percent, show
from nnplayground.ui.charts.axes import Scale, linear_scale, logarithmic_scale

SHARES = ("accuracy", "balanced_accuracy", "rows_right")
PART_NAMES = {"train": N_("training"), "validation": N_("validation"), "test": N_("test")}
PART_TITLES = {"train": N_("Training"), "validation": N_("Validation"), "test": N_("Test")}
METRIC_TITLES = {
    "loss": N_("Loss"),
    "accuracy": N_("Accuracy"),
    "balanced_accuracy": N_("Balanced accuracy"),
    "rmse": N_("RMSE"),
    "perplexity": N_("Perplexity"),
    "rows_right": N_("Accuracy"),
}
PART_METRIC_TITLES = {
    "train": {
        "loss": N_("Training loss"),
        "accuracy": N_("Training accuracy"),
        "balanced_accuracy": N_("Training balanced accuracy"),
        "rmse": N_("Training RMSE"),
        "perplexity": N_("Training perplexity"),
        "rows_right": N_("Training accuracy"),
    },
    "validation": {
        "loss": N_("Validation loss"),
        "accuracy": N_("Validation accuracy"),
        "balanced_accuracy": N_("Validation balanced accuracy"),
        "rmse": N_("Validation RMSE"),
        "perplexity": N_("Validation perplexity"),
        "rows_right": N_("Validation accuracy"),
    },
    "test": {
        "loss": N_("Test loss"),
        "accuracy": N_("Test accuracy"),
        "balanced_accuracy": N_("Test balanced accuracy"),
        "rmse": N_("Test RMSE"),
        "perplexity": N_("Test perplexity"),
        "rows_right": N_("Test accuracy"),
    },
}


def shown_metric(data: PreparedData) -> str:
    """The data's lead metric; but where each row of a text is one whole answer, the share that is right."""
    text = data.schema.input.text
    asks = (
        text and text.answer_after and len(data.dataset) == len(data.dataset.require_windows().letter_counts)
    )
    return "rows_right" if asks else data.lead_metric


def guessing_score(data: PreparedData, metric: str) -> float:
    """What guessing scores on the held-out part."""
    part = data.held_out_part
    if metric == "rows_right":
        return float(data.baseline(part) ** -(data.letter_count(part) / len(data.rows[part])))
    return data.lead_baseline(part, metric)


def part_name(part: str) -> str:
    return tr(PART_NAMES[part])


def metric_text(metric: str, value: float) -> str:
    if metric == "perplexity" and 2 <= value < 100:
        return fixed(value, 1)
    return percent(value) if metric in SHARES and not np.isnan(value) else show(value)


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
    if metric not in SHARES:
        return logarithmic_scale(low, high) if logarithmic else linear_scale(low if close_up else 0, high)
    if logarithmic:
        return Scale(0, 0.999, "nines")
    ends = (max(min(low, high - 0.01), 0), max(high, 0.01)) if close_up else (min(low, 0.96), 1)
    return replace(linear_scale(*ends), kind="percent")


def on_rows_text(part: str, count: int) -> str:
    return {
        "train": ngettext("On {rows:,} training row.", "On {rows:,} training rows.", count),
        "validation": ngettext("On {rows:,} validation row.", "On {rows:,} validation rows.", count),
        "test": ngettext("On {rows:,} test row.", "On {rows:,} test rows.", count),
    }[part].format(rows=count)
