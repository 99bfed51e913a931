"""The options that change how a run's data is cut up: its split, and the window on a series or on letters."""

from dataclasses import replace

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.sequences import shortened
from nnplayground.data.series import with_window
from nnplayground.data.splitting import SPLITS
from nnplayground.data.text.datasets import recut
from nnplayground.editing import edits
from nnplayground.state.checkpoint import Checkpoint

DATA_OPTIONS = ("split", "window")


def with_data_options(now: Checkpoint, split: str | None = None, window: int | None = None) -> Checkpoint:
    """The run with that split and window, keeping what was learned. None leaves a thing as it is."""
    if split is None and window is None:
        return now
    old = data = now.require_data()
    if split is not None:
        if split not in SPLITS:
            message = tr("“{value}” is not one of {allowed}.")
            raise PlaygroundError(message.format(value=split, allowed=", ".join(SPLITS)))
        data = replace(data, split=replace(data.split, ordered=split == "ordered"))
    if window is not None and data.schema.input.text:
        data = replace(data, dataset=recut(data.dataset, window=int(window)))
    elif window is not None and data.schema.input.sequence:
        data = replace(data, dataset=shortened(data.dataset, int(window)))
    elif window is not None:
        data = replace(data, dataset=with_window(data.dataset, int(window)))
    if (data.split, data.dataset) == (old.split, old.dataset):
        return now
    return edits.with_data(now, data, keep_run=True)
