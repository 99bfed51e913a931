"""Data that the user made in the window, and that so exists nowhere else: drawn, painted, typed or pasted."""

from dataclasses import replace

import numpy as np

from nnplayground.data.dataset import Dataset
from nnplayground.data.prepared import PreparedData
from nnplayground.data.typed import can_be_typed
from nnplayground.editing import edits
from nnplayground.state.checkpoint import Checkpoint


def made_sets(data: PreparedData | None) -> list[Dataset]:
    """The data set, if the user may have made its rows, and their own samples."""
    if data is None:
        return []
    rows, schema = data.dataset, data.schema
    by_hand = schema.drawings or schema.input.can_be_painted or schema.input.text or can_be_typed(rows)
    is_made = rows.builtin is None and by_hand
    return [each for each in (rows if is_made else None, data.own) if each is not None and len(each)]


def drops_made_data(before: Checkpoint, after: Checkpoint) -> bool:
    """Whether an edit takes such data away as a whole, and does not just change some rows."""
    return not set(map(_identity, made_sets(before.data))) <= set(map(_identity, made_sets(after.data)))


def with_made_data(earlier: Checkpoint, now: Checkpoint, same_run: bool) -> Checkpoint:
    """The earlier weights, on the data of `now` if going back would take away some that the user made.

    Outside the `same_run`, weights that were learned on quite other data come back with that data.
    """
    old, new = earlier.data, now.data
    if old is None or new is None or (old.dataset, old.own) == (new.dataset, new.own):
        return earlier
    if old.schema.input.text or new.schema.input.text:  # a text is never added to, only replaced
        return earlier
    if not (made := made_sets(new)) or not (same_run or _is_grown_from(old.dataset, new.dataset)):
        return earlier
    had = {
        row for each in (old.dataset, old.own) if each is not None and not each.builtin for row in _rows(each)
    }
    if old.schema == new.schema and all(_rows(each) <= had for each in made):
        return earlier
    output, wanted = earlier.network.layers[-1], now.network.layers[-1]
    if new.schema.drawings and output.neurons != wanted.neurons:  # each class keeps its own neuron
        plan = earlier.network.architecture
        plan = replace(plan, layers=(*plan.layers[:-1], output.with_neurons(wanted.neurons)))
        reshaped = edits.with_architecture(replace(earlier, data=None), plan, these_neurons=True)
        earlier = replace(reshaped, data=old)
    data = replace(old, dataset=new.dataset, own=new.own, split=new.split)
    return edits.with_data(earlier, data, keep_run=True)


def _identity(dataset: Dataset) -> tuple[object, bool]:
    """What stays the same while a user adds to a data set, or renames its columns and classes."""
    return dataset.windows.corpus.own_text if dataset.windows else dataset.name, bool(dataset.schema.classes)


def _is_grown_from(old: Dataset, new: Dataset) -> bool:
    if _identity(old) == _identity(new):
        return old.schema.reconstructs == new.schema.reconstructs
    is_alike = old.schema.features == new.schema.features and _identity(old)[1] == _identity(new)[1]
    return is_alike and new.builtin is None and not _rows(old).isdisjoint(_rows(new))


def _rows(dataset: Dataset) -> set[bytes]:
    return {row.tobytes() for row in np.hstack([dataset.inputs, dataset.targets], dtype=np.float32)}
