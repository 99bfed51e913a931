"""What differed between runs."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.engine.layers import SKIP_KINDS
from nnplayground.engine.settings import SETTINGS, Settings
from nnplayground.explain.notation.numbers import listed, percent, show, whole
from nnplayground.project.experiments import CrossValidation, Spread, cross_validate, fold_data
from nnplayground.state.checkpoint import Checkpoint

ABSENT = "–"


def same_problem(one: Checkpoint, other: Checkpoint) -> bool:
    """Whether their scores mean the same, so that they can share a chart."""
    if one.data is None or other.data is None:
        return False
    a, b = one.data.dataset, other.data.dataset
    return (a.name, a.schema.target, a.schema.classes) == (b.name, b.schema.target, b.schema.classes)


def same_recipe(one: Checkpoint, other: Checkpoint) -> bool:
    """Whether training them from fresh weights would give the same run."""
    return (
        one.data is other.data
        and one.settings == other.settings
        and one.network.architecture == other.network.architecture
        and (one.network.cut is other.network.cut or np.array_equal(one.network.cut, other.network.cut))  # type: ignore[arg-type]
    )


def differences(runs: Sequence[Checkpoint]) -> dict[str, list[str]]:
    """Each fact on which the runs do not all agree, by name, with every run's value."""
    facts = [_facts(run) for run in runs]
    names = dict.fromkeys(name for each in facts for name in each)
    table = {name: [each.get(name, ABSENT) for each in facts] for name in names}
    return {name: values for name, values in table.items() if len(set(values)) > 1}


def best_value(results: dict[object, Spread], metric: str) -> object | None:
    """The first value with the best mean. One that ever diverged wins only if all did."""
    sign = 1 if metric in ("rmse", "perplexity") else -1
    scored = (value for value, spread in results.items() if spread.scores)
    return min(scored, key=lambda v: (results[v].diverged > 0, sign * results[v].mean), default=None)


def folds_with_baseline(now: Checkpoint, folds: int) -> Job[tuple[CrossValidation, float]]:
    """Cross-validates, and also returns what guessing scores on the same folds, in the lead metric."""
    spread = yield from cross_validate(now, folds)
    metric, guesses = now.require_data().lead_metric, []
    for fold in range(folds):
        guesses.append(fold_data(now, fold, folds).lead_baseline("test", metric))
        yield 1.0
    return spread, float(np.mean(guesses))


def _counted(names: list[str]) -> str:
    return ", ".join(f"{name} × {count}" for name, count in Counter(names).items()) or "0"


def _facts(run: Checkpoint) -> dict[str, str]:
    network, settings = run.network, run.settings
    layers = network.layers[1:]
    hidden = [network.layers[index] for index in network.architecture.neuron_layers]
    facts = {
        tr("layers"): network.architecture.outline(),
        tr("activation"): _one_or_each([layer.activation for layer in hidden]),
        tr("output"): layers[-1].activation,
        tr("biases"): _one_or_each(
            [tr("yes") if layer.biases else tr("no") for layer in (*hidden, layers[-1])]
        ),
        tr("windows"): _one_or_each(
            [f"{w.kind} {w.kernel_size}/{w.stride}" for w in layers if w.kernel_size]
        ),
        tr("skip connections"): _counted(
            [tr(SKIP_KINDS[skip.kind].title) for skip in network.architecture.skips]
        ),
        tr("cut links"): str(sum(count.cut for count in network.counts)),
        tr("frozen layers"): str(sum(layer.frozen for layer in layers)),
        tr("layers with fixed biases"): str(sum(layer.fixed_biases for layer in layers)),
        tr("steps that give 1 at 0"): str(sum(layer.on_at_zero for layer in layers)),
        tr("neurons off"): str(sum(len(layer.off) for layer in network.layers)),
    }
    for name, (title, _) in SETTINGS.items():
        if name != "epochs":  # the length of a recipe, which need not be how long this run was
            facts[tr(title)] = setting_text(settings, name)
    if data := run.data:
        series = data.schema.input.series  # whose rows are counted as in its file, whatever the window
        facts |= {
            tr("data"): data.dataset.title,
            tr("target"): data.shown_schema.target,
            tr("window"): str(series.window) if series else ABSENT,
            tr("rows"): whole(len(data.dataset) + (series.window if series else 0)),
            tr("test share"): percent(data.split.test, 0),
            tr("validation share"): percent(data.split.validation, 0),
            tr("in order of time"): tr("yes") if data.split.ordered else tr("no"),
            tr("split seed"): str(data.split.seed),
            tr("extra inputs"): ", ".join(extra.title for extra in data.encoder.extras) or ABSENT,
            tr("own samples"): str(len(data.own or ())),
        }
        if data.can_be_scaled:
            facts[tr("scaled input")] = tr("yes") if data.scaled else tr("no")
        if made := data.dataset.generated:
            facts |= {tr("noise"): show(made.noise), tr("data seed"): str(made.seed)}
    return facts


def _one_or_each(values: list[str]) -> str:
    """The layers' values as text: one word if all agree, or else one for each."""
    return values[0] if len(set(values)) == 1 else listed(values) or ABSENT


def setting_text(settings: Settings, name: str) -> str:
    """That setting's value as users read it."""
    value, allowed = getattr(settings, name), SETTINGS[name][1]
    if isinstance(allowed, dict):
        return tr(allowed[value].title)
    if isinstance(value, bool):
        return tr("yes") if value else tr("no")
    if name == "batch_size" and not value:
        return tr("all")
    return show(value, 6) if isinstance(value, float) else str(value)
