"""How the command line prints its results and its progress."""

import argparse
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import mean, stdev
from typing import Any

from nnplayground.base.i18n import N_, localize, tr
from nnplayground.explain.notation.numbers import percent, whole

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
    )
}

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


def runs_in_brief(runs: list[dict[str, Any]], part: str, metric: str) -> dict[str, str]:
    """Lines for plain output: each seed's score on that part, and their mean and standard deviation."""
    key = f"{part}_{metric}"
    label, scores = tr(LABELS[key]), [run[key] for run in runs if not run["diverged"]]
    lines = {
        tr("{score}, seed {seed}").format(score=label, seed=run["seed"]): (
            tr("diverged") if run["diverged"] else _plain(key, run[key])
        )
        for run in runs
    }
    if len(scores) > 1:
        spread = f"{_plain(key, mean(scores))} ± {_plain(key, stdev(scores))}"
        lines[tr("{score}, mean").format(score=label)] = spread
    return lines


def _plain(key: str, value: object) -> str:
    if key == "task":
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
    return "\n".join(f"{name:{width}}  {text}" for name, text in lines.items())
