"""What the diagnosis measures and finds. It reads training rows and the curves, never the test set."""

from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from nnplayground.base.jobs import Job, reporting
from nnplayground.data.dataset import Floats
from nnplayground.data.prepared import PreparedData
from nnplayground.editing.edits import Edit
from nnplayground.engine.cost import rows_within
from nnplayground.engine.inference import backpropagate
from nnplayground.engine.losses import UNSCORED
from nnplayground.engine.network import Network
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.passes import micro_batch_rows
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.inside.writing_samples import Originals, samples_job
from nnplayground.explain.text import pair_counts
from nnplayground.project.run import TRAINING_SAMPLE, measure
from nnplayground.project.writing import text_spec
from nnplayground.state.checkpoint import Checkpoint, Point, Scores

SAMPLE_MILLISECONDS = 6  # of the forward pass
SAMPLE_VALUES = 400_000
SAMPLE_ROWS = (32, 300)
RARE_ROWS = 50  # of the rarest class, to judge its recall by
NEIGHBOURS = 5
TINY = 1e-12
WRITTEN_LINES, EPOCHS_TO_COPY = 20, 5  # after fewer passes through a text, no network knows it by heart
LEAST_GAIN = 0.1  # in nats; where counting pairs gains less, a text may be mere noise

_pair_shares: WeakKeyDictionary[PreparedData, Floats] = WeakKeyDictionary()


@dataclass(frozen=True)
class Finding:
    text: str  # one short sentence, with the measured value
    fix_label: str
    fix: Edit
    spot: Spot | None = None  # where in the diagram
    epoch: float | None = None  # or where on the curves


@dataclass(frozen=True, eq=False)
class Signals:
    """One forward and backward pass over a sample of training rows.

    For text, `targets` and `outputs` have a row for each predicted letter.
    """

    now: Checkpoint
    targets: Floats
    z: list[Floats]  # per layer, (rows, units)
    outputs: Floats
    loss: float
    error_sizes: Floats  # per layer, the root mean square of δ = ∂E/∂z for one row
    scores: Scores  # on the training and validation rows; measured only where a class is rare
    counting_loss: float | None = None  # of text: what counting pairs of letters scores, or 0 for answers
    copied: float = 0.0  # of a list of lines: the share of written samples that it was trained on

    @property
    def network(self) -> Network:
        return self.now.network

    @property
    def hidden(self) -> list[int]:
        """The hidden layers that have neurons of their own."""
        return list(self.network.architecture.neuron_layers)

    @property
    def learning(self) -> list[int]:
        """The hidden layers that are not frozen. The others are as the user wants them."""
        return [index for index in self.hidden if not self.network.layers[index].frozen]

    @property
    def rate(self) -> float:
        return self.now.rate

    @property
    def usual_rate(self) -> float:
        return OPTIMIZERS[self.now.settings.optimizer].usual_rate

    def switched_on(self, layer: int) -> tuple[list[int], Floats]:
        """The neurons or maps that are not switched off, and their z as (rows × positions, neurons)."""
        plan = self.network.layers[layer]
        on = [place for place, neuron in enumerate(plan.neurons) if neuron not in plan.off]
        return on, self.z[layer].reshape(-1, plan.size)[:, on]

    @cached_property
    def points(self) -> tuple[Point, ...]:
        """The curves since the last change: what came before says nothing about the present set-up."""
        curve = self.now.curve
        return curve.points[curve.marks[-1].points_before if curve.marks else 0 :]

    @cached_property
    def losses(self) -> Floats:
        return np.array([point.scores["train"].loss for point in self.points])

    @property
    def steps(self) -> int:
        """The number of steps since the last change."""
        return self.now.progress.step - self.points[0].step if self.points else 0

    @cached_property
    def halfway(self) -> int:
        """The index of the last point in the first half of the steps since the last change."""
        steps = [point.step for point in self.points]
        return int(np.searchsorted(steps, (steps[0] + steps[-1]) / 2, "right")) - 1

    @cached_property
    def recent_fall(self) -> float:
        """By what share the second half of those steps lowered the best loss; 1 if it is too soon."""
        if len(self.points) < 6:
            return 1.0
        return float(1 - self.losses.min() / max(self.losses[: self.halfway + 1].min(), TINY))

    @cached_property
    def guessing_loss(self) -> float:
        """The loss of always answering with the mean target: the yardstick for rises and jumps."""
        loss = self.now.loss
        return max(loss.of_guessing(self.network.layers[-1].activation, self.targets), TINY)

    @cached_property
    def unexplained(self) -> float:
        """The squared error as a share of the targets' variance: 0 is perfect, 1 no better than guessing.

        No network is perfect at text, so there 0 is as good as the `counting_loss`.
        """
        if self.counting_loss is not None:
            gain = self.guessing_loss - self.counting_loss
            return max(self.loss - self.counting_loss, 0) / gain if gain > LEAST_GAIN else 0.0
        return self._unexplained_by(self.outputs)

    @cached_property
    def attainable(self) -> float:
        """The unexplained share when each row is predicted by its nearest neighbours.

        Noise defeats that too.
        """
        if self.now.schema.input.is_exhaustive or self.counting_loss is not None:
            return 0.0  # a truth table has no noise, and anyone can count
        inputs = self.z[0].astype(np.float64)
        if len(inputs) <= 4 * NEIGHBOURS:
            return 1.0
        distances = np.square(inputs).sum(axis=1) - 2 * inputs @ inputs.T  # but for a constant in each row
        np.fill_diagonal(distances, np.inf)
        nearest = np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
        return self._unexplained_by(self.targets[nearest].mean(axis=1))

    def _unexplained_by(self, answers: Floats) -> float:
        weights = self.now.loss.row_weights(self.targets)  # or balancing would look worse than guessing
        variance, error = (
            float(np.average(np.square(said - self.targets).sum(axis=1), weights=weights))
            for said in (np.average(self.targets, 0, weights), answers)
        )
        return error / variance if variance > TINY else 0.0


def measure_signals(now: Checkpoint) -> Job[Signals]:
    data, network = now.require_data(), now.network
    architecture = network.architecture
    units = sum(shape.units for shape in architecture.shapes)
    affordable = min(rows_within(architecture, SAMPLE_MILLISECONDS), SAMPLE_VALUES // units)
    count = int(np.clip(affordable, *SAMPLE_ROWS))
    inputs = data.sample(count)
    targets = data.sample_targets(count, network.output_count)
    micro_batch = max(1, micro_batch_rows(architecture) // 4)
    traces, loss, squares = [], 0.0, np.zeros(len(network.layers))
    for start in range(0, len(inputs), micro_batch):
        rows = inputs[start : start + micro_batch]
        done = backpropagate(network, rows, targets[start : start + micro_batch], now.loss)
        traces.append(done.trace)
        loss += done.loss * len(rows) / len(inputs)
        with np.errstate(all="ignore"):  # the pass has divided δ by its number of rows
            squares += [np.square(delta, dtype=np.float64).mean() * len(rows) ** 3 for delta in done.delta]
        yield start / len(inputs)
    z = [np.vstack(micro_batches) for micro_batches in zip(*(each.z for each in traces), strict=True)]
    outputs = np.vstack([each.outputs for each in traces]).astype(np.float64)
    scores: Scores = {}
    if data.rare_classes:
        enough = RARE_ROWS * sum(data.class_counts) // data.class_counts[data.rare_classes[0]]
        scoring = measure(network, data, now.loss, ("train", "validation"), max(enough, TRAINING_SAMPLE))
        scores = yield from reporting(scoring, lambda _: 1.0)
    found = Signals(now, targets.astype(np.float64), z, outputs, loss, np.sqrt(squares / len(inputs)), scores)
    return (yield from _for_text(found)) if data.schema.input.text else found


def _for_text(signals: Signals) -> Job[Signals]:
    now, scored = signals.now, signals.targets != UNSCORED
    data, spec, letters = now.require_data(), text_spec(now), signals.targets[scored].astype(np.intp)
    counting_loss = copied = 0.0
    if not spec.answer_after:
        if data not in _pair_shares:
            counts = pair_counts(data)
            _pair_shares[data] = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        before = signals.z[0][:, -spec.predictions :][scored].astype(np.intp)
        counting_loss = -float(np.log(_pair_shares[data][before, letters].clip(TINY)).mean())
        if spec.form == "lines" and now.epochs >= EPOCHS_TO_COPY:
            samples = yield from reporting(samples_job(now, Originals(data), WRITTEN_LINES, 1), lambda _: 1.0)
            copied = float(np.mean([sample.verdict == "copied" for sample in samples]))
    targets = (letters[:, None] == np.arange(len(spec.alphabet))).astype(np.float64)
    outputs = signals.outputs.reshape(*scored.shape, -1)[scored]
    z = signals.z[-1].reshape(*scored.shape, -1)[scored]
    loss = float(now.loss.of_rows(now.network.layers[-1].activation, z, outputs, targets).mean())
    return replace(
        signals, targets=targets, outputs=outputs, loss=loss, counting_loss=counting_loss, copied=copied
    )
