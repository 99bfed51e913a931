"""How much was luck: one recipe trained from many seeds, and which of the runs got stuck.

Everything is judged on the training rows, so that choosing a run leaves the test score honest.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats
from nnplayground.editing import edits
from nnplayground.explain.input_space.boundary import (
    Field,
    Lattice,
    Points,
    class_names,
    field_job,
    shown_points,
)
from nnplayground.explain.input_space.plane import Plane, plane_of
from nnplayground.project.experiments import MAX_RUNS_PARAMETERS
from nnplayground.project.many_runs import Outcome, train_many
from nnplayground.project.run import TRAINING_SAMPLE
from nnplayground.state.checkpoint import Checkpoint, Scores

SEEDS = 24
BEHIND = 0.1  # of the loss of guessing: a run that stays this far above the best one is behind
LIVE_SIDE, FINAL_SIDE = 40, 96  # nodes along each axis of a run's picture
LEAST_REST = 0.15  # seconds between reports

# "going" runs have not ended. A "slow" run is behind but catching up; a "stuck" one is not catching up.
Fate: TypeAlias = Literal["going", "fine", "slow", "stuck", "diverged"]


@dataclass(frozen=True, eq=False)
class SeedRun:
    checkpoint: Checkpoint
    curve: Floats  # a row per measurement: epochs, training loss
    scores: Scores  # never of the test rows; none if it diverged
    field: Field | None  # what it answers all over the plane
    fate: Fate

    @property
    def seed(self) -> int:
        return self.checkpoint.settings.seed


@dataclass(frozen=True, eq=False)
class Luck:
    """The runs as far as they have come."""

    runs: tuple[SeedRun, ...]  # those that have begun, in the order of their seeds
    guess: float  # the training loss of always answering the mean target
    band: Floats  # rows: epochs, then the lowest loss, the three quartiles and the highest
    plane: Plane | None
    points: Points | None

    def count(self, fate: Fate) -> int:
        return sum(run.fate == fate for run in self.runs)

    @property
    def ended(self) -> int:
        return len(self.runs) - self.count("going")

    @property
    def any_learned(self) -> bool:
        return any(run.scores and run.scores["train"].loss <= (1 - BEHIND) * self.guess for run in self.runs)


def classify_run(curve: Floats, best: float, guess: float) -> Fate:
    """Whether a run is fine, slow or stuck, judged by its loss curve against the best loss.

    It is stuck if it lags for all its last quarter, at a pace that would not close half the gap in as long
    again.
    """
    epochs, losses = curve.T
    first = min(np.searchsorted(epochs, 0.75 * epochs[-1]), np.searchsorted(epochs, epochs[-1]) - 1)
    lowest = losses[max(first, 0) :].min()  # a run that happens to end on a spike is not stuck
    gap = lowest - best
    if gap <= BEHIND * guess or np.isclose(lowest, best):
        return "fine"
    slope = np.polyfit(epochs[first:], losses[first:], 1)[0] if first >= 0 else 0.0
    return "slow" if -slope * epochs[-1] >= gap / 2 else "stuck"


def guessing_loss(now: Checkpoint) -> float:
    targets = now.require_data().sample_targets(TRAINING_SAMPLE, now.network.output_count)
    return now.loss.of_guessing(now.network.layers[-1].activation, targets)


def luck_job(now: Checkpoint, report: Callable[[Luck], object], count: int = SEEDS) -> Job[Luck]:
    """Trains from `count` consecutive seeds, beginning with its own. `report` hears how things stand."""
    if count * now.network.architecture.size > MAX_RUNS_PARAMETERS:
        text = tr("Trying many seeds needs a network of at most {most:,} parameters.")
        raise PlaygroundError(text.format(most=MAX_RUNS_PARAMETERS // count))
    starts = []
    for offset in range(count):
        starts.append(edits.reset(now, now.settings.seed + offset))
        yield 0.0
    watch, due = _RunTracker(now), 0.0
    training = train_many(
        starts, True, ("train", "validation"), watch.news.__setitem__, watch.news.__setitem__
    )
    for done in training:
        yield done
        if watch.news and (began := time.perf_counter()) >= due:
            for _ in watch.catch_up():
                yield done
            report(watch.luck())
            ended = time.perf_counter()
            due = ended + max(LEAST_REST, 3 * (ended - began))  # most of the time goes to training
    for _ in watch.catch_up():
        yield 1.0
    return watch.luck()


class _RunTracker:
    """Turns the checkpoints and outcomes that training hands over into what is shown."""

    def __init__(self, now: Checkpoint) -> None:
        self.news: dict[int, Checkpoint | Outcome] = {}
        self._runs: dict[int, SeedRun] = {}
        self._guess, self._plane = guessing_loss(now), _whole_plane(now)
        self._points = shown_points(now) if self._plane else None
        sides = (LIVE_SIDE, FINAL_SIDE)
        self._lattices = [Lattice(now, self._plane, side) for side in sides] if self._plane else []

    def catch_up(self) -> Job[None]:
        while self.news:
            index, news = self.news.popitem()
            fate: Fate = "going"
            if isinstance(news, Outcome):
                now, scores, fate = news.checkpoint, news.scores, "diverged" if news.diverged else "fine"
            else:
                now, scores = news, news.curve.points[-1].scores
            rows = [(point.epochs, point.scores["train"].loss) for point in now.curve.points]
            if fate == "fine":
                rows = [*(row for row in rows if row[0] < now.epochs), (now.epochs, scores["train"].loss)]
            curve, field = np.array(rows).reshape(-1, 2), None
            if not np.isfinite(curve).all():
                curve, scores = curve[np.isfinite(curve[:, 1])], {}
                fate = "going" if fate == "going" else "diverged"
            if self._points is not None and scores:
                field = yield from field_job(now, self._lattices[fate != "going"], self._points)
            scores = {part: score for part, score in scores.items() if part != "test"}
            self._runs[index] = SeedRun(now, curve, scores, field, fate)
            yield 0.0

    def luck(self) -> Luck:
        runs = [run for _, run in sorted(self._runs.items())]
        best = min((run.curve[-1, 1] for run in runs if run.fate == "fine"), default=0.0)
        runs = [
            replace(r, fate=classify_run(r.curve, best, self._guess)) if r.fate == "fine" else r for r in runs
        ]
        return Luck(tuple(runs), self._guess, band_of(runs), self._plane, self._points)


def band_of(runs: Sequence[SeedRun]) -> Floats:
    """The band that the runs' losses span, epoch by epoch.

    A run that stopped early keeps its last loss. One that diverged is left out.
    """
    runs = [run for run in runs if run.fate != "diverged" and len(run.curve)]
    if not runs:
        return np.empty((6, 0))
    epochs = max((run.curve[:, 0] for run in runs), key=lambda each: each[-1])
    losses = [
        np.interp(epochs, r.curve[:, 0], r.curve[:, 1], right=np.nan if r.fate == "going" else None)
        for r in runs
    ]
    return np.vstack([epochs, np.nanpercentile(losses, (0, 25, 50, 75, 100), axis=0)])


def _whole_plane(now: Checkpoint) -> Plane | None:
    """The plane to draw each run on, if it holds every input and a run's answer is a line in it."""
    plane = plane_of(now)
    if plane is None or len(plane.columns) < len(plane.through):
        return None
    return plane if len(plane.columns) == 1 or class_names(now) else None
