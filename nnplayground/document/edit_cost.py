"""What an edit cost in score, for the notice that offers to undo it."""

from nnplayground.data.splitting import Part
from nnplayground.engine.editing.weight_transfer import only_grows
from nnplayground.explain.numbers import percent, show
from nnplayground.i18n import N_, tr
from nnplayground.jobs import Job, part
from nnplayground.project.checkpoint import Checkpoint
from nnplayground.project.run import measure

# In accuracy, or for regression as shares of the RMSE of guessing.
NOTABLE_COST = 0.02
LEAST_LEAD = 0.05  # over guessing; a network without it has nothing to lose

TEXTS: dict[tuple[Part, bool], str] = {
    ("test", True): N_("The test accuracy fell from {before} to {after} with “{edit}”."),
    ("validation", True): N_("The validation accuracy fell from {before} to {after} with “{edit}”."),
    ("train", True): N_("The training accuracy fell from {before} to {after} with “{edit}”."),
    ("test", False): N_("The test RMSE rose from {before} to {after} with “{edit}”."),
    ("validation", False): N_("The validation RMSE rose from {before} to {after} with “{edit}”."),
    ("train", False): N_("The training RMSE rose from {before} to {after} with “{edit}”."),
}


def may_cost(before: Checkpoint, after: Checkpoint) -> bool:
    """Whether the network was reshaped or lost links, in the same run and on the same rows."""
    old, new = before.network, after.network
    if before.data is None or after.data is not before.data or after.progress.step != before.progress.step:
        return False
    if not len(before.data.rows["train"]):
        return False
    if _fitted_anew(before, after):
        return True
    return new.parameter_count < old.parameter_count or not only_grows(old.architecture, new.architecture)


def _fitted_anew(before: Checkpoint, after: Checkpoint) -> bool:
    earlier = {id(mark) for mark in before.curve.marks}
    return any(mark.kind == "fitted-anew" and id(mark) not in earlier for mark in after.curve.marks)


def cost_text(label: str, before: Checkpoint, after: Checkpoint) -> Job[str | None]:
    """Both scores if the edit cost more than two points, or that all weights are new. Otherwise None."""
    if _fitted_anew(before, after):
        return tr("The middle is wider now, so all weights were fitted anew to the pictures.")
    data = before.require_data()
    rows, classes = data.held_out_part, bool(data.schema.classes)
    scores = []
    for index, each in enumerate((before, after)):
        measured = yield from part(measure(each.network, data, each.settings.loss, [rows]), index, 2)
        scores.append(measured[rows].accuracy if classes else measured[rows].rmse)
    guessing = data.baseline(rows)
    point = 1.0 if classes else -1 / max(guessing, 1e-30)
    lead, cost = (scores[0] - guessing) * point, (scores[0] - scores[1]) * point
    if lead < LEAST_LEAD or round(cost, 9) <= NOTABLE_COST:
        return None
    old, new = (percent(score) if classes else show(score) for score in scores)
    return tr(TEXTS[rows, classes]).format(edit=label, before=old, after=new)
