"""How the command line prints its results and its progress."""

import argparse
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from statistics import mean, stdev
from typing import Any

from nnplayground.base.i18n import N_, localize, tr
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import PARTS
from nnplayground.engine.inference import mean_recall
from nnplayground.explain.evaluation.recall import recall_texts
from nnplayground.explain.notation.numbers import percent, whole
from nnplayground.explain.text import unsure_text
from nnplayground.state.checkpoint import Checkpoint

# What the plain output calls the keys of the JSON.
LABELS = {
    label.replace(" ", "_"): label
    for label in (
        *(N_("name"), N_("layers"), N_("parameters"), N_("links"), N_("inputs"), N_("outputs")),
        *(N_("data"), N_("task"), N_("classes"), N_("epochs"), N_("train seconds")),
        *(N_("rows"), N_("train rows"), N_("validation rows"), N_("test rows")),
        *(N_("train loss"), N_("validation loss"), N_("test loss")),
        *(N_("train scaled loss"), N_("validation scaled loss"), N_("test scaled loss")),
        *(N_("baseline accuracy"), N_("train accuracy"), N_("validation accuracy"), N_("test accuracy")),
        *(N_("baseline rmse"), N_("train rmse"), N_("validation rmse"), N_("test rmse")),
        *(N_("cv accuracy"), N_("cv accuracy deviation"), N_("cv rmse"), N_("cv rmse deviation")),
        *(N_("baseline balanced accuracy"), N_("train balanced accuracy")),
        *(N_("validation balanced accuracy"), N_("test balanced accuracy")),
        *(N_("cv balanced accuracy"), N_("cv balanced accuracy deviation")),
        *(N_("train recall"), N_("validation recall"), N_("test recall"), N_("cv recall")),
        *(N_("train perplexity"), N_("validation perplexity"), N_("test perplexity")),
        *(N_("cv perplexity"), N_("cv perplexity deviation"), N_("window"), N_("form")),
    )
}

FORMS = N_("lines"), N_("prose")

# What argparse says by itself.
ARGPARSE_MESSAGES = (
    *(N_("usage: "), N_("options"), N_("positional arguments"), N_("show this help message and exit")),
    N_("%(prog)s: error: %(message)s\n"),
    *(N_("the following arguments are required: %s"), N_("unrecognized arguments: %s")),
    *(N_("argument %(argument_name)s: %(message)s"), N_("expected one argument")),
    N_("ambiguous option: %(option)s could match %(matches)s"),
    N_("ignored explicit argument %r"),
    N_("invalid %(type)s value: %(value)r"),
    N_("invalid choice: %(value)r (choose from %(choices)s)"),
)


def translate_argparse() -> None:
    """Points argparse at our catalogues. gettext's global domain takes only compiled ones."""
    vars(argparse)["_"] = tr


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], object]]:
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% {bar} " + tr("{elapsed}, {remaining} left")
    with tqdm(total=1.0, desc=title, bar_format=layout, leave=False, disable=None) as bar:
        yield lambda done: bar.update(min(done, 1.0) - bar.n)


def print_facts(facts: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(facts, indent=2))
    else:
        shown = {key: value for key, value in facts.items() if value not in (None, [])}
        print(
            two_columns(
                {
                    tr(LABELS.get(key, key.replace("_", " "))): _plain(key, value)
                    for key, value in shown.items()
                }
            )
        )


def rare_class_note(now: Checkpoint) -> str:
    """Says why accuracy misleads on data with a rare class, and what may help."""
    data = now.require_data()
    label, counts = data.rare_classes[0], data.class_counts
    text = tr("Only {share} of the training rows are “{name}”, so go by the balanced accuracy.")
    text = text.format(share=percent(counts[label] / sum(counts)), name=data.shown_schema.classes[label])
    return text if now.settings.balance else f"{text} {tr('--balance makes every class count the same.')}"


def with_recall_lines(facts: dict[str, Any], data: PreparedData) -> dict[str, Any]:
    """The facts for plain output: of the recalls only the held-out ones, with the classes' names."""
    return {
        key: _recalls(value, data) if key.endswith("_recall") else value
        for key, value in facts.items()
        if not key.endswith("_recall") or key in (f"{data.final_part}_recall", "cv_recall")
    }


def with_loss_in_words(facts: dict[str, Any], data: PreparedData) -> dict[str, Any]:
    """The facts for plain output: each perplexity is said in words, beside its loss."""
    said = {
        key: value
        for key, value in facts.items()
        if key.removesuffix("_perplexity") not in (*PARTS, "baseline")
    }
    for part in PARTS:
        if (loss := facts.get(f"{part}_loss")) is not None:
            words = unsure_text(facts[f"{part}_perplexity"], data.baseline(part))
            said[f"{part}_loss"] = f"{_plain('loss', loss)} ({words})"
    return said


def _recalls(recall: Sequence[float | None], data: PreparedData) -> str:
    return "\n".join(f"{name}: {text}" for name, text in recall_texts(data, recall))


def runs_in_brief(runs: list[dict[str, Any]], data: PreparedData) -> dict[str, str]:
    """Lines for plain output: each seed's held-out score, then the means over the seeds."""
    part, sound = data.final_part, [run for run in runs if not run["diverged"]]
    key = f"{part}_{data.lead_metric}"
    lines = {
        tr("{score}, seed {seed}").format(score=tr(LABELS[key]), seed=run["seed"]): (
            tr("diverged") if run["diverged"] else _plain(key, run[key])
        )
        for run in runs
    }
    if len(sound) < 2:
        return lines
    keys = [key, f"{part}_accuracy", f"{part}_balanced_accuracy"] if data.class_counts else [key]
    means = {}
    for each in keys:
        scores = [run[each] for run in sound]
        means[each] = f"{_plain(each, mean(scores))} ± {_plain(each, stdev(scores))}"
    if data.class_counts:
        by_class = zip(*(run[f"{part}_recall"] for run in sound), strict=True)
        means[f"{part}_recall"] = _recalls([*map(mean_recall, by_class)], data)
    return lines | {tr("{score}, mean").format(score=tr(LABELS[each])): text for each, text in means.items()}


def _plain(key: str, value: object) -> str:
    if key in ("task", "form"):
        return tr(str(value))
    if isinstance(value, float):
        return percent(value, 2) if "accuracy" in key else localize(f"{value:.5g}")
    return (
        ", ".join(value)
        if isinstance(value, list)
        else whole(value)
        if isinstance(value, int)
        else str(value)
    )


def two_columns(lines: dict[str, str]) -> str:
    width = max(map(len, lines))
    below = "\n" + " " * (width + 2)
    return "\n".join(f"{name:{width}}  " + text.replace("\n", below) for name, text in lines.items())
