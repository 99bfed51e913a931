"""A training run: the trainer, the learning curves and early stopping, for window and command line alike."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from nnplayground.base.jobs import Job, part
from nnplayground.data.encoding import Encoder
from nnplayground.data.images.jitter import jitter
from nnplayground.data.images.photos import jitter_photos
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import PARTS, Part
from nnplayground.engine.arrays import Array, Indices
from nnplayground.engine.batches import Augment
from nnplayground.engine.inference import stack_scores_job
from nnplayground.engine.losses import Loss, as_loss
from nnplayground.engine.network import Network
from nnplayground.engine.stacks import of_run, stack, stack_rows
from nnplayground.engine.trainer import BURST_STEPS, Trainer
from nnplayground.state.checkpoint import Best, Checkpoint, Curve, Point, Scores

# The training curve is measured on this many rows at most. Validation and test use all of theirs.
TRAINING_SAMPLE = 2000
TEXT_SAMPLE = 16_000  # the places in the rows on which a text's curves are measured
MOST_TRAINING_TEXT = 100_000  # and its final training score
POINTS_PER_DOUBLING = 32
SLOW_EPOCH_STEPS = 100  # a first epoch this long is measured on the way too


def measure(
    network: Network,
    data: PreparedData,
    loss: Loss | str,
    parts: Iterable[Part] = PARTS,
    sample: int | None = TRAINING_SAMPLE,
) -> Job[Scores]:
    (scores,) = yield from Scorer([data], as_loss(loss), sample).measure(network, parts)
    return scores


class Scorer:
    """Scores a network, or each run of a stack on its own data. It keeps the rows ready for next time."""

    def __init__(
        self, data: Sequence[PreparedData], loss: Loss, sample: int | None, by_class: bool = True
    ) -> None:
        self._data, self._loss, self._sample = data, loss, sample
        self._classes = len(data[0].schema.classes) if by_class and data[0].class_counts else 0
        self._units = stack([np.atleast_1d(each.encoder.target_spread) for each in data])
        self._rows: dict[Part, tuple[Array, Array]] = {}

    def measure(self, network: Network, parts: Iterable[Part]) -> Job[list[Scores]]:
        scores: list[Scores] = [{} for _ in self._data]
        filled = [name for name in parts if len(self._data[0].rows[name])]
        for index, name in enumerate(filled):
            if name not in self._rows:
                self._rows[name] = _stacked(self._data, partial(self._encoded, name, network.output_count))
            job = stack_scores_job(network, *self._rows[name], self._loss, self._units, self._classes)
            for own, score in zip(scores, (yield from part(job, index, len(filled))), strict=True):
                own[name] = score
        return scores

    def _encoded(self, name: Part, outputs: int, data: PreparedData) -> tuple[Array, Array]:
        if text := data.schema.input.text:
            places = TEXT_SAMPLE if self._sample else MOST_TRAINING_TEXT if name == "train" else None
            inputs, targets = data.inputs(name), data.targets(name, outputs)
            first = slice(places and places // text.predictions)
            return (inputs[first], targets[first]) if places else (inputs, targets)
        count = self._sample if name == "train" else None
        inputs = data.inputs(name) if count is None or count >= len(data.rows[name]) else data.sample(count)
        return inputs, data.encoder.encode_targets(data.answers(name, count), outputs)


def _stacked(
    data: Sequence[PreparedData], rows: Callable[[PreparedData], tuple[Array, Array]]
) -> tuple[Array, Array]:
    """The inputs and targets of all runs. Data that they share is read once."""
    inputs, targets = zip(*map(cache(rows), data), strict=True)
    stacked = stack_rows(inputs)
    return stacked, stacked if targets[0] is inputs[0] else stack_rows(targets)


def _training_tables(first: Checkpoint, data: Sequence[PreparedData]) -> tuple[Array, Array, Indices | None]:
    """The trainer's inputs, targets and rows. A lone run reads pictures and text where they lie."""
    outputs, only = first.network.output_count, data[0]
    if only.schema.input.text:
        return only.dataset.inputs, only.dataset.targets, first.training_rows
    if len(data) > 1 or not only.schema.input.picture or only.own is not None:
        return *_stacked(data, lambda each: each.training_set(outputs, first.settings.shuffles)), None
    inputs = only.encoder.encode(only.dataset.inputs)
    targets = (
        inputs if only.schema.reconstructs else only.encoder.encode_targets(only.dataset.targets, outputs)
    )
    return inputs, targets, first.training_rows


def _jitter_for(encoder: Encoder) -> Augment | None:
    if (picture := encoder.schema.input.picture) is None:
        return None
    distort: Augment = (
        partial(jitter, spec=picture) if picture.can_be_drawn else partial(jitter_photos, picture)
    )
    return lambda inputs, strength, rng: encoder.encode(distort(encoder.pixels(inputs), strength, rng))


def _is_curve_epoch(epoch: int) -> bool:
    """Whether the curves get a point at that epoch.

    Every epoch does at first, then ever fewer: a million epochs make some 500 points.
    """
    return epoch % (1 << max((epoch // POINTS_PER_DOUBLING).bit_length() - 1, 0)) == 0


class Runs:
    """A stack of runs, in step. Call `advance` again and again; each call takes a few milliseconds.

    What is measured, and when, depends on the step alone, so pace and pauses change nothing.
    """

    def __init__(
        self,
        starts: Sequence[Checkpoint],
        keep: Callable[[int, Checkpoint], object] | None = None,
        curves: bool = True,
        least_steps: int = 1,
        row_weights: Array | None = None,
    ) -> None:
        """Points of the curves lie `least_steps` apart. `row_weights` go with a table's shuffled rows."""
        first, data = starts[0], [start.require_data() for start in starts]
        self._settings, self._data = [start.settings for start in starts], data
        self._keep = keep  # is handed the run and the checkpoint behind each new point of the curves
        self._records, self._least_steps = curves, least_steps
        self._curves, self._bests = [start.curve for start in starts], [start.best for start in starts]
        by_class = any(each.rare_classes for each in data)  # other curves never show it, so save the time
        self._scorer = Scorer(data, first.loss, TRAINING_SAMPLE, by_class)
        inputs, targets, rows = _training_tables(first, data)
        network = first.network.with_parameters(stack([start.network.parameters for start in starts]))
        moments = [start.progress.moments for start in starts if start.progress.moments is not None]
        progress = replace(first.progress, moments=stack(moments, 1) if moments else None)
        augment = _jitter_for(data[0].encoder)
        self.trainer = Trainer(
            network,
            self._settings,
            inputs,
            targets,
            progress,
            augment,
            rows,
            first.loss.class_weights,
            row_weights,
        )
        self._slow_epochs = self.trainer.rows >= SLOW_EPOCH_STEPS * first.settings.batch_rows(
            self.trainer.rows
        )
        self._patience = first.settings.patience if len(data[0].rows["validation"]) else 0
        self._measuring: Job[None] | None = self._measure_if_due()
        self.stopped_early: dict[int, Checkpoint] = {}  # by run
        self.train_seconds = 0.0

    @property
    def is_measuring(self) -> bool:
        return self._measuring is not None

    def abandon(self) -> None:
        """Drops a measurement under way, to free its memory at once."""
        self._measuring = None

    def checkpoints(self) -> list[Checkpoint]:
        network, progress, count = self.trainer.network(), self.trainer.progress(), len(self._data)
        moments = progress.moments
        return [
            self.stopped_early.get(run)
            or Checkpoint(
                network.with_parameters(of_run(network.parameters, run, count)),
                self._settings[run],
                self._data[run],
                replace(progress, moments=None if moments is None else of_run(moments, run, count)),
                self._curves[run],
                self._bests[run],
                self.trainer.epochs,
            )
            for run in range(count)
        ]

    def advance(self, max_steps: int = BURST_STEPS) -> None:
        if self._measuring is not None:
            if next(self._measuring, None) is None:
                self._measuring = None
            return
        trainer, step = self.trainer, self.trainer.step
        if self._slow_epochs and trainer.epoch == 0:
            max_steps = min(max_steps, (1 << step.bit_length()) - step)
        began = time.perf_counter()
        try:
            trainer.advance(max_steps)
        finally:
            self.train_seconds += time.perf_counter() - began
        if trainer.step > step:
            self._measuring = self._measure_if_due()

    def to_epoch(self, epoch: int) -> Job[None]:
        """Train to the end of that epoch, or until a run stops early."""
        first = self.trainer.epochs
        while not self.stopped_early and (self.trainer.epoch < epoch or self.is_measuring):
            self.advance()
            yield (self.trainer.epochs - first) / max(epoch - first, 1e-9)

    def _measure_if_due(self) -> Job[None] | None:
        trainer, curve = self.trainer, self._curves[0]
        step, epoch_ended = trainer.step, trainer.position == 0
        on_the_way = self._slow_epochs and trainer.epoch == 0 and step >= 16 and step.bit_count() == 1
        due = on_the_way or (epoch_ended and _is_curve_epoch(trainer.epoch))
        record = self._records and (
            curve.awaits_point or (due and step - curve.points[-1].step >= self._least_steps)
        )
        watch = epoch_ended and self._patience > 0
        return self._measure(record, watch) if record or watch else None

    def _measure(self, record: bool, watch: bool) -> Job[None]:
        trainer, network = self.trainer, self.trainer.network()
        measured = yield from self._scorer.measure(network, PARTS if record else ("validation",))
        for run, scores in enumerate(measured):
            best, curve = self._bests[run], self._curves[run]
            if watch and (best is None or scores["validation"].loss < best.loss):
                parameters = of_run(network.parameters, run, len(measured))
                self._bests[run] = Best(parameters, trainer.epoch, scores["validation"].loss)
            if record:
                point = Point(trainer.epochs, trainer.step, scores)
                self._curves[run] = Curve((*curve.points, point), curve.marks)
        if record and self._keep:
            for run, checkpoint in enumerate(self.checkpoints()):
                self._keep(run, checkpoint)
        for run, best in enumerate(self._bests):
            if watch and best is not None and trainer.epoch - best.epoch >= self._patience:
                self.stopped_early[run] = _back_at(self.checkpoints()[run], best)


def _back_at(now: Checkpoint, best: Best) -> Checkpoint:
    restored = replace(
        now,
        network=now.network.with_parameters(best.parameters),
        progress=replace(now.progress, moments=None, updates=0),
        best=None,
    )
    return restored.marked("stopped-early", best.epoch)


class Run(Runs):
    """A single training run."""

    def __init__(
        self,
        start: Checkpoint,
        keep: Callable[[Checkpoint], object] | None = None,
        curves: bool = True,
        least_steps: int = 1,
        row_weights: Array | None = None,
    ) -> None:
        super().__init__(
            [start], (lambda run, now: keep(now)) if keep else None, curves, least_steps, row_weights
        )

    @property
    def curve(self) -> Curve:
        return self._curves[0]

    @property
    def stopped(self) -> Checkpoint | None:
        """The final checkpoint once early stopping has ended the run, or else None."""
        return self.stopped_early.get(0)

    def checkpoint(self) -> Checkpoint:
        return self.checkpoints()[0]

    def until(self, epoch: int) -> Job[Checkpoint]:
        yield from self.to_epoch(epoch)
        return self.checkpoint()
