"""Finding leaks between the training rows and the held-out ones, which would flatter the score."""

import numpy as np

from nnplayground.base.i18n import N_, tr
from nnplayground.data.dataset import Floats
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import PARTS, Part
from nnplayground.data.text.corpus import occur_in
from nnplayground.state.checkpoint import Checkpoint

LEAKS: dict[Part, str] = {
    "test": N_(
        "The network has already trained on {count:,} of the test rows, so the test score flatters it."
    ),
    "validation": N_(
        "The network has already trained on {count:,} of the validation rows, so that score flatters it."
    ),
}


def held_out_part(data: PreparedData, row: Floats, stored_row: int | None) -> Part | None:
    """The held-out part that a row belongs to. A copy of a stored row, typed in say, counts as that row."""
    inputs = data.dataset.inputs
    if stored_row is None:
        with np.errstate(over="ignore"):
            row = row.astype(inputs.dtype)
        same = np.flatnonzero(((inputs == row) | (np.isnan(inputs) & np.isnan(row))).all(axis=1))
    else:
        same = np.array([stored_row])
    part = next((part for part in PARTS if np.isin(same, data.rows[part]).any()), None)
    return None if part == "train" else part


def leak_warning(before: Checkpoint, after: Checkpoint) -> str:
    """What to say if a change of data holds out rows that the weights were trained on. Otherwise empty."""
    if before.trained_on is not None and after.data is not None:
        for part, text in LEAKS.items():
            if count := trained_rows_in(part, before.trained_on, after.data):
                return tr(text).format(count=count)
    return ""


def trained_rows_in(part: Part, before: PreparedData, after: PreparedData) -> int:
    """How many rows of that part were training rows before."""
    if after.dataset is before.dataset:
        return int(np.isin(after.rows[part], before.rows["train"]).sum())
    if (windows := after.dataset.windows) and before.dataset.windows:
        if before.dataset.windows.corpus is windows.corpus:
            trained = np.isin(after.pieces[part], before.pieces["train"])
        else:  # such as the same list with a line more, which splits quite differently
            trained = np.array(occur_in(after.texts(part), before.texts("train"), windows.spec.form), bool)
        return int(np.diff(windows.first_rows)[after.pieces[part][trained]].sum())
    if after.schema.input.series and after.dataset.timeline is before.dataset.timeline:
        shift = after.schema.input.size - before.schema.input.size  # another window renumbers the rows
        return int(np.isin(after.rows[part] + shift, before.rows["train"]).sum())
    if not (before.schema.input.can_be_painted and after.schema.input.can_be_painted):
        return 0
    # Painting renumbers the rows, so points are known by where they lie.
    held = _places(after, part)
    return int((np.isin(held, _places(before, "train")) & ~np.isin(held, _places(before, part))).sum())


def _places(data: PreparedData, part: Part) -> Floats:
    points = data.dataset.inputs[data.rows[part]]
    places: Floats = points[:, 0] + np.pi * points[:, -1]
    return places
