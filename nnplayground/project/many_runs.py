"""Training many checkpoints: in stacks where that is quicker, and otherwise one after another."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from nnplayground.base.jobs import Job, T, reporting
from nnplayground.data.splitting import PARTS, Part
from nnplayground.engine.stacks import stack_size
from nnplayground.engine.trainer import DivergedError
from nnplayground.project.run import Runs, measure
from nnplayground.state.checkpoint import Checkpoint, Scores


@dataclass(frozen=True, eq=False)
class Outcome:
    checkpoint: Checkpoint  # as the run ended; if it diverged, the last step before that
    scores: Scores  # on all rows; none if it diverged
    train_seconds: float  # its share of its stack's time
    diverged: DivergedError | None = None


def train_many(
    starts: Sequence[Checkpoint],
    curves: bool = True,
    parts: Sequence[Part] = PARTS,
    report: Callable[[int, Outcome], object] = lambda index, outcome: None,
    keep: Callable[[int, Checkpoint], object] | None = None,
) -> Job[list[Outcome]]:
    """Trains each up to epoch `settings.epochs`, as it would train alone, and scores it on those parts.

    `report` is handed each outcome, with its place in `starts`, as soon as it is known, and `keep`
    likewise the checkpoint behind each new point of the curves.
    """
    outcomes: dict[int, Outcome] = {}
    done = 0.0
    for members in _stacks(starts):
        going = {index: starts[index] for index in members}
        seconds = 0.0
        while going:  # a run that ends leaves the stack, and the others go on in a new one
            runs, error = _runs_of(going, keep, curves), None
            last_epoch = runs.trainer.settings.epochs
            try:
                for _ in runs.to_epoch(last_epoch):
                    passed = min(runs.trainer.epochs / max(last_epoch, 1), 1)
                    yield (done := max(done, (len(outcomes) + passed * len(going)) / len(starts)))
            except DivergedError as diverged:
                error = diverged
            seconds += runs.train_seconds / len(going)
            for run, (index, now) in enumerate(zip(list(going), runs.checkpoints(), strict=True)):
                going[index] = now
                if error and run in error.runs:
                    outcomes[index] = Outcome(now, {}, seconds, error)
                elif run in runs.stopped_early or now.progress.epoch >= last_epoch:
                    scoring = measure(now.network, now.require_data(), now.loss, parts, sample=None)
                    outcomes[index] = Outcome(now, (yield from _with_fixed_progress(done, scoring)), seconds)
                else:
                    continue
                del going[index]
                report(index, outcomes[index])
    return [outcomes[index] for index in range(len(starts))]


def _runs_of(
    starts: dict[int, Checkpoint], keep: Callable[[int, Checkpoint], object] | None, curves: bool
) -> Runs:
    places = list(starts)
    return Runs(list(starts.values()), (lambda run, now: keep(places[run], now)) if keep else None, curves)


def _with_fixed_progress(done: float, job: Job[T]) -> Job[T]:
    """Wraps a job so that it always reports the progress `done`."""
    return reporting(job, lambda _: done)


def _stacks(starts: Sequence[Checkpoint]) -> list[Sequence[int]]:
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for index, start in enumerate(starts):
        alike[_stack_key(start)].append(index)
    stacks: list[Sequence[int]] = []
    for members in alike.values():
        first = starts[members[0]]
        data = first.require_data()
        size = stack_size(first.network, first.settings.batch_rows(len(data.rows["train"])))
        count = -(-len(members) // size)
        stacks += [members[len(members) * n // count : len(members) * (n + 1) // count] for n in range(count)]
    return stacks


def _stack_key(start: Checkpoint) -> Hashable:
    """A key that is equal for runs that can share a stack.

    They may differ in their weights, rows, seed, learning rate and weight decay.
    """
    network, settings, progress, data = start.network, start.settings, start.progress, start.require_data()
    return (
        (network.architecture, network.parameters.dtype, network.cut is not None and network.cut.tobytes()),
        replace(settings, seed=0, learning_rate=1, weight_decay=float(settings.weight_decay > 0)),
        start.loss.class_weights,
        (progress.step, progress.epoch, progress.position, progress.updates, progress.rate),
        (progress.moments is not None and progress.moments.shape, start.curve.awaits_point),
        start.curve.points and start.curve.points[-1].step,
        (
            (picture := data.schema.input.picture) and (picture.kind, picture.shape),
            data.own and id(data.own),
            *(len(rows) for rows in data.rows.values()),
        ),
    )
