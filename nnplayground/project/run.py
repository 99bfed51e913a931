"""A training run: the trainer, the learning curves and early stopping, for window and command line alike."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace

from nnplayground.data.images.jitter import jitter
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import PARTS, Part
from nnplayground.engine.inference import score_job
from nnplayground.engine.network import Network
from nnplayground.engine.trainer import BURST_STEPS, Trainer
from nnplayground.jobs import Job, part
from nnplayground.project.checkpoint import Best, Checkpoint, Curve, Point, Scores

# The training curve is measured on this many rows at most. Validation and test use all of theirs.
TRAINING_SAMPLE = 2000
POINTS_PER_DOUBLING = 32
SLOW_EPOCH_STEPS = 100  # a first epoch this long is measured on the way too


def measure(
    network: Network,
    data: PreparedData,
    loss: str,
    parts: Iterable[Part] = PARTS,
    sample: int | None = TRAINING_SAMPLE,
) -> Job[Scores]:
    scores: Scores = {}
    filled = [name for name in parts if len(data.rows[name])]
    for index, name in enumerate(filled):
        count = sample if name == "train" else None
        inputs = data.inputs(name) if count is None or count >= len(data.rows[name]) else data.sample(count)
        targets = data.encoder.encode_targets(data.answers(name)[:count], network.output_count)
        job = score_job(network, inputs, targets, loss, data.encoder.target_spread)
        scores[name] = yield from part(job, index, len(filled))
    return scores


def _is_curve_epoch(epoch: int) -> bool:
    """Every epoch at first, then ever more rarely: a million epochs make some 500 points."""
    return epoch % (1 << max((epoch // POINTS_PER_DOUBLING).bit_length() - 1, 0)) == 0


class Run:
    """Call `advance` again and again; each call takes a few milliseconds.

    What is measured, and when, depends on the step alone, so pace and pauses change nothing.
    """

    def __init__(
        self, start: Checkpoint, keep: Callable[[Checkpoint], object] | None = None, curves: bool = True
    ) -> None:
        self._data = start.require_data()
        self._keep = keep  # is handed the checkpoint behind each new point of the curves
        self._records = curves
        self._curve, self._best = start.curve, start.best
        inputs, targets = self._data.training_set(start.network.output_count)
        augment = jitter if self._data.schema.kind == "image" else None
        self.trainer = Trainer(start.network, start.settings, inputs, targets, start.progress, augment)
        self._slow_epochs = len(inputs) >= SLOW_EPOCH_STEPS * start.settings.batch_rows(len(inputs))
        self._patience = start.settings.patience if len(self._data.rows["validation"]) else 0
        self._measuring: Job[None] | None = self._measure_if_due()
        self.stopped: Checkpoint | None = None  # set once early stopping has ended the run
        self.train_seconds = 0.0

    @property
    def is_measuring(self) -> bool:
        return self._measuring is not None

    @property
    def curve(self) -> Curve:
        return self._curve

    def checkpoint(self) -> Checkpoint:
        trainer = self.trainer
        return self.stopped or Checkpoint(
            trainer.network(),
            trainer.settings,
            self._data,
            trainer.progress(),
            self._curve,
            self._best,
            trainer.epochs,
        )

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

    def until(self, epoch: int) -> Job[Checkpoint]:
        """Train to the end of that epoch, or until stopped early."""
        first = self.trainer.epochs
        while not self.stopped and (self.trainer.epoch < epoch or self.is_measuring):
            self.advance()
            yield (self.trainer.epochs - first) / max(epoch - first, 1e-9)
        return self.checkpoint()

    def _measure_if_due(self) -> Job[None] | None:
        trainer, curve = self.trainer, self._curve
        step, epoch_ended = trainer.step, trainer.position == 0
        on_the_way = self._slow_epochs and trainer.epoch == 0 and step >= 16 and step.bit_count() == 1
        due = on_the_way or (epoch_ended and _is_curve_epoch(trainer.epoch))
        record = self._records and (curve.awaits_point or (due and curve.points[-1].step != step))
        watch = epoch_ended and self._patience > 0
        return self._measure(record, watch) if record or watch else None

    def _measure(self, record: bool, watch: bool) -> Job[None]:
        network = self.trainer.network()
        parts: Iterable[Part] = PARTS if record else ("validation",)
        scores = yield from measure(network, self._data, self.trainer.settings.loss, parts)
        if watch and (self._best is None or scores["validation"].loss < self._best.loss):
            self._best = Best(network.parameters, self.trainer.epoch, scores["validation"].loss)
        if record:
            point = Point(self.trainer.epochs, self.trainer.step, scores)
            self._curve = Curve((*self._curve.points, point), self._curve.marks)
            if self._keep:
                self._keep(self.checkpoint())
        if watch and self._best is not None and self.trainer.epoch - self._best.epoch >= self._patience:
            self._stop_at(self._best)

    def _stop_at(self, best: Best) -> None:
        now = self.checkpoint()
        restored = replace(
            now,
            network=now.network.with_parameters(best.parameters),
            progress=replace(now.progress, moments=None, updates=0),
            best=None,
        )
        self.stopped = restored.marked("stopped-early", best.epoch)
