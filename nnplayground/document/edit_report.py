"""What is said after an edit: that it adjusted the weights, or what it cost in score."""

from collections import Counter
from typing import NamedTuple

from nnplayground.base.i18n import N_, tr
from nnplayground.base.jobs import Job, part
from nnplayground.data.splitting import Part
from nnplayground.editing.weight_transfer import only_grows
from nnplayground.engine.architecture import Architecture
from nnplayground.explain.notation.numbers import percent, show
from nnplayground.project.run import measure
from nnplayground.state.checkpoint import Checkpoint

# In accuracy, or else as shares of the RMSE or perplexity of guessing.
NOTABLE_COST = 0.02
LEAST_LEAD = 0.05  # over guessing; a network without it has nothing to lose

SCORE_NAMES: dict[tuple[Part, bool], str] = {
    ("test", True): N_("Test accuracy"),
    ("validation", True): N_("Validation accuracy"),
    ("train", True): N_("Training accuracy"),
    ("test", False): N_("Test RMSE"),
    ("validation", False): N_("Validation RMSE"),
    ("train", False): N_("Training RMSE"),
}
BALANCED_NAMES: dict[Part, str] = {
    "test": N_("Test balanced accuracy"),
    "validation": N_("Validation balanced accuracy"),
    "train": N_("Training balanced accuracy"),
}
PERPLEXITY_NAMES: dict[Part, str] = {
    "test": N_("Test perplexity"),
    "validation": N_("Validation perplexity"),
    "train": N_("Training perplexity"),
}
OTHER_NAMES = {"balanced_accuracy": BALANCED_NAMES, "perplexity": PERPLEXITY_NAMES}
COST_TEXTS: dict[tuple[Part, bool], str] = {
    ("test", True): N_("The test accuracy fell from {before} to {after} with “{edit}”."),
    ("validation", True): N_("The validation accuracy fell from {before} to {after} with “{edit}”."),
    ("train", True): N_("The training accuracy fell from {before} to {after} with “{edit}”."),
    ("test", False): N_("The test RMSE rose from {before} to {after} with “{edit}”."),
    ("validation", False): N_("The validation RMSE rose from {before} to {after} with “{edit}”."),
    ("train", False): N_("The training RMSE rose from {before} to {after} with “{edit}”."),
}


class Report(NamedTuple):
    text: str
    costly: bool  # enough to offer Undo


def dropped_skips_text(old: Architecture, new: Architecture) -> str:
    """Says which skip connections went because a layer was removed or moved. Empty if none did."""
    if [layer.id for layer in old.layers] == [layer.id for layer in new.layers]:
        return ""
    # One whose target is gone went with it in plain sight, and one that has another source was only moved.
    lost = Counter(skip.target for skip in old.skips) - Counter(skip.target for skip in new.skips)
    text = tr("The skip {source} → {target} was removed too, since it no longer skips a layer.")
    return " ".join(
        text.format(
            source=old.layer_name(old.index_of(skip.source)), target=old.layer_name(old.index_of(skip.target))
        )
        for skip in old.skips
        if skip not in new.skips and lost[skip.target] and None not in map(new.find, skip[:2])
    )


def may_report(before: Checkpoint, after: Checkpoint) -> bool:
    """Whether weights were adjusted, layers reshaped or links lost, in the same run and on the same rows."""
    old, new = before.network, after.network
    if before.data is None or after.data is not before.data or after.progress.step != before.progress.step:
        return False
    if not len(before.data.rows["train"]):
        return False
    if after.unadjusted is not None:
        return True
    return new.parameter_count < old.parameter_count or not only_grows(old.architecture, new.architecture)


def report(label: str, before: Checkpoint, after: Checkpoint) -> Job[Report | None]:
    """Measures an edit's effect, and returns the report on it or None.

    That has three scores if the edit adjusted weights, or else two if it cost more than two points.
    """
    data = before.require_data()
    rows, classes = data.held_out_part, data.lead_metric.endswith("accuracy")
    compared = [before, after] if after.unadjusted is None else [before, after, after.unadjusted]
    scores, metric = [], data.lead_metric
    for index, each in enumerate(compared):
        measured = yield from part(measure(each.network, data, each.loss, [rows]), index, len(compared))
        scores.append(measured[rows].of(metric))
    guessing = data.lead_baseline(rows)
    point = 1.0 if classes else -1 / max(guessing, 1e-30)
    lead, cost = (scores[0] - guessing) * point, (scores[0] - scores[1]) * point
    costly = lead >= LEAST_LEAD and round(cost, 9) > NOTABLE_COST
    old, new, *plain = (percent(score) if classes else show(score) for score in scores)
    name = tr(OTHER_NAMES[metric][rows] if metric in OTHER_NAMES else SCORE_NAMES[rows, classes])
    if plain:
        text = tr(
            "The weights were adjusted to keep what was learned. "
            "{score}: {before} before, {after} after, {unadjusted} without adjusting."
        )
        return Report(text.format(score=name, before=old, after=new, unadjusted=plain[0]), costly)
    if costly and metric in OTHER_NAMES:
        text = tr("{score}: {before} before “{edit}”, {after} after.")
        return Report(text.format(score=name, edit=label, before=old, after=new), costly)
    if costly:
        return Report(tr(COST_TEXTS[rows, classes]).format(edit=label, before=old, after=new), costly)
    return None
