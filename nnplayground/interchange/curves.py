"""The learning curves as CSV."""

from collections import defaultdict

from nnplayground.base.i18n import in_english
from nnplayground.data.splitting import PARTS
from nnplayground.interchange.spreadsheet import csv_text, text_cell
from nnplayground.state.checkpoint import Checkpoint


@in_english()
def curves_csv(checkpoint: Checkpoint) -> str:
    """The curves as CSV, a row per measurement. A change in mid-run stands beside the next one."""
    points = checkpoint.curve.points
    lead = [checkpoint.data.lead_metric] if checkpoint.data else []
    metrics = dict.fromkeys(("loss", checkpoint.schema.metric, *lead))
    parts = [part for part in PARTS if any(part in point.scores for point in points)]
    columns = [(part, metric) for part in parts for metric in metrics]
    changes = defaultdict(list)
    for mark in checkpoint.curve.marks:
        changes[mark.points_before].append(mark)

    def change(index: int) -> str:
        return text_cell("; ".join(mark.text for mark in changes[index]))

    rows: list[list[object]] = [["epoch", "step", *map("_".join, columns), "change"]]
    for index, point in enumerate(points):
        values = (getattr(point.scores.get(part), metric, None) for part, metric in columns)
        cells = ("" if value is None else f"{value:.7g}" for value in values)
        rows.append([f"{point.epochs:.10g}", point.step, *cells, change(index)])
    if unmeasured := changes[len(points)]:
        when = f"{unmeasured[-1].epochs:.10g}", checkpoint.progress.step
        rows.append([*when, *[""] * len(columns), change(len(points))])
    return csv_text(rows)
