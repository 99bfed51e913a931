"""Whether a change of data puts rows that were trained on where they would flatter the score."""

import numpy as np

from nnplayground.data.dataset import Floats
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import Part


def trained_rows_in(part: Part, before: PreparedData, after: PreparedData) -> int:
    """How many rows of that part were training rows before."""
    if after.dataset is before.dataset:
        return int(np.isin(after.rows[part], before.rows["train"]).sum())
    if not before.schema.kind == after.schema.kind == "points":
        return 0
    # Painting renumbers the rows, so points are known by where they lie.
    held = _places(after, part)
    return int((np.isin(held, _places(before, "train")) & ~np.isin(held, _places(before, part))).sum())


def _places(data: PreparedData, part: Part) -> Floats:
    points = data.dataset.inputs[data.rows[part]]
    places: Floats = points[:, 0] + np.pi * points[:, -1]
    return places
