"""Taking back an edit while keeping the training that followed it."""

from dataclasses import replace

import numpy as np

from nnplayground.data.images import drawings
from nnplayground.editing import edits
from nnplayground.editing.pruning import cut_links, restore_links
from nnplayground.state.checkpoint import Checkpoint


def can_revert(before: Checkpoint, trained: Checkpoint) -> bool:
    """Whether the edit can be taken back alone. A typed weight cannot, since training has moved it."""
    return (
        before.network.architecture != trained.network.architecture
        or before.network.cut is not trained.network.cut
        or before.data is not trained.data
    )


def reverted(before: Checkpoint, trained: Checkpoint) -> Checkpoint:
    """The trained weights, carried back to the layers, links, data and settings from before the edit."""
    now = trained
    if before.data is not None and before.data is not now.data:
        now = edits.with_data(
            now, drawings.without_test_leaks(now.data or before.data, before.data), keep_run=True
        )
    if before.network.architecture != now.network.architecture:
        now = edits.with_architecture(now, before.network.architecture, these_neurons=True)
    plain = now.unadjusted and _with_links_and_settings(before, now.unadjusted)
    return replace(_with_links_and_settings(before, now), unadjusted=plain)


def _with_links_and_settings(before: Checkpoint, now: Checkpoint) -> Checkpoint:
    if before.network.cut is not now.network.cut:
        network = restore_links(now.network)
        if before.network.cut is not None:
            network = cut_links(network, np.flatnonzero(before.network.cut))
        now = edits.with_weights(now, network)
    return edits.with_earlier_settings(now, before.settings)
