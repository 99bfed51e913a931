"""The path that training took, and the plane through its end that lies closest to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnplayground.data.dataset import Floats
from nnplayground.explain.landscape.slices import Sample, Slice
from nnplayground.state.checkpoint import Checkpoint

MOST_SNAPSHOTS, MOST_VALUES = 150, 3_000_000


@dataclass(frozen=True, eq=False)
class Path:
    snapshots: Sequence[Checkpoint]  # oldest first
    places: Floats  # of each on the slice
    share: float = 0.0  # of the path's variance that its own plane holds


def up_to_next_edit(snapshots: Sequence[Checkpoint], now: Checkpoint) -> list[Checkpoint]:
    """The snapshots up to the last one with the architecture of `now`.

    Rewound to before an edit, the later weights belong to another architecture.
    """
    plan, kept = now.network.architecture, list(snapshots)
    while kept and kept[-1].network.architecture != plan:
        kept.pop()
    return kept or [now]


def path_snapshots(snapshots: Sequence[Checkpoint]) -> list[Checkpoint]:
    """The snapshots since the architecture last changed, evenly thinned."""
    plan, first = snapshots[-1].network.architecture, len(snapshots) - 1
    while first and ((earlier := snapshots[first - 1].network.architecture) is plan or earlier == plan):
        first -= 1
    count = min(len(snapshots) - first, MOST_SNAPSHOTS, max(MOST_VALUES // max(plan.size, 1), 3))
    return [snapshots[round(index)] for index in np.linspace(first, len(snapshots) - 1, count)]


def project_path(ground: Slice, snapshots: Sequence[Checkpoint]) -> Path:
    return Path(snapshots, np.array([ground.place_of(each.network) for each in snapshots]))


def best_plane(snapshots: Sequence[Checkpoint], sample: Sample) -> tuple[Slice, Path] | None:
    """The plane closest to the training path, and the path in it. None if it has not gone anywhere yet."""
    end = snapshots[-1].network
    offsets = np.array([each.network.parameters for each in snapshots], float) - end.parameters
    if len(snapshots) < 3 or offsets.shape[1] < 2 or not offsets.any():
        return None
    # There are far fewer snapshots than parameters, so the singular vectors come from this small matrix.
    products = offsets @ offsets.T
    leading = np.linalg.eigh(products)[1][:, :-3:-1]
    directions = np.linalg.qr(offsets.T @ leading)[0].T
    places = offsets @ directions.T
    # The start lies to the lower left, so that the picture does not flip as the path grows.
    signs = np.where(places[0] > 0, -1, 1)
    off_plane = products.trace() - np.square(places).sum()
    variance = products.trace() - products.sum() / len(snapshots)
    share = float(np.clip(1 - off_plane / variance, 0, 1))
    return Slice(end, slice(None), directions * signs[:, None], sample), Path(
        snapshots, places * signs, share
    )
