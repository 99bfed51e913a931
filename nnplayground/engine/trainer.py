"""The training loop. It runs in short bursts, and pausing anywhere leads to exactly the same weights."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.engine.arrays import Array, Indices, Op
from nnplayground.engine.batches import Augment, Batches
from nnplayground.engine.gradients import Lane, LargeBatch
from nnplayground.engine.learning_rate import RateState
from nnplayground.engine.losses import LOSSES, Targets, is_numbered
from nnplayground.engine.network import Network
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.passes import micro_batch_rows, micro_batch_steps
from nnplayground.engine.settings import Settings
from nnplayground.engine.stacks import per_run
from nnplayground.engine.threads import thread_pool

BURST_STEPS = 64  # about two milliseconds of a small network
BURSTS_BETWEEN_COPIES = 8
RUNAWAY = 1e7  # a parameter vector this long has diverged
# Values that fade forever become subnormal floats, which are many times slower. They are cleared in time.
FLUSH_EVERY = 256
NEGLIGIBLE = 1e-20


class DivergedError(PlaygroundError):
    """Raised when the weights run away. The trainer is left at the last step before they did."""

    runs: Sequence[int] = (0,)  # which ones, in a stack


@dataclass(frozen=True, eq=False)
class TrainerState:
    """Everything besides the weights that a run needs in order to go on."""

    step: int = 0  # updates so far
    epoch: int = 0  # whole epochs so far
    position: int = 0  # rows of the present epoch that have been used
    moments: Array | None = None  # the optimizer's running sums, (moments, parameters)
    updates: int = 0  # how many went into the moments
    rate: RateState = field(default_factory=RateState)
    # The input and targets of the latest batch's first row, jitter included. For display; it is not saved.
    sample: tuple[Array, Array] | None = None


class Trainer:
    """Trains a network, or a stack.

    A stack takes settings for each run, which may differ in the seed, learning rate and weight decay.
    """

    step: int
    epoch: int
    position: int
    _updates: int
    _rate_state: RateState
    _rows_in_batch: int  # how much of a large batch has gone into the gradient
    _sound: tuple[Network, TrainerState]  # a recent state that had not diverged
    _bursts: int  # since then
    _sample: tuple[Array, Array] | None

    def __init__(
        self,
        network: Network,
        settings: Settings | Sequence[Settings],
        inputs: Array,
        targets: Targets,
        progress: TrainerState | None = None,
        augment: Augment | None = None,
        rows: Indices | None = None,
        class_weights: tuple[float, ...] = (),
        row_weights: Array | None = None,
    ) -> None:
        """Prepares training; with `rows`, on only those of the inputs and targets, in that order.

        `row_weights` multiply each row's loss.
        """
        self._outputs = targets.shape[-1]
        if row_weights is not None:
            targets = np.column_stack([targets, row_weights.astype(targets.dtype)])
        self._runs = runs = [settings] if isinstance(settings, Settings) else settings
        self.settings = settings = runs[0]
        self.rows = len(inputs if rows is None else rows)
        self._live = network.with_parameters(network.parameters.copy())
        seeds = [run.seed for run in runs]
        self._batches = Batches(inputs, targets, settings, augment, seeds, rows, network.parameters.dtype)
        self._batch = batch = settings.batch_rows(self.rows)
        architecture = network.architecture
        self._block = batch * min(BURST_STEPS, micro_batch_steps(architecture, batch))
        self._burst_steps = micro_batch_steps(architecture, batch * len(runs))
        loss = replace(
            LOSSES[settings.loss], class_weights=class_weights, weighs_rows=row_weights is not None
        )
        self._gradients = (LargeBatch if batch > micro_batch_rows(architecture) else Lane)(
            self._live, runs, loss, is_numbered(targets)
        )
        self._gradient = self._gradients.gradient
        self._optimizer = OPTIMIZERS[settings.optimizer]
        self._moments = np.zeros((self._optimizer.moments, *self._gradient.shape), self._gradient.dtype)
        self._restore(network, progress or TrainerState())
        self._update_steps = self._plan_update()

    @property
    def epochs(self) -> float:
        return self.epoch + self.position / self.rows

    def network(self) -> Network:
        return self._live.with_parameters(self._live.parameters.copy())

    def progress(self) -> TrainerState:
        moments = self._moments.copy() if len(self._moments) else None
        return TrainerState(
            self.step, self.epoch, self.position, moments, self._updates, self._rate_state, self._sample
        )

    def advance(self, max_steps: int = BURST_STEPS) -> None:
        """Trains for a few milliseconds: some small batches, or part of a large one.

        It never runs past the end of an epoch.
        """
        if self._bursts >= BURSTS_BETWEEN_COPIES and not self._rows_in_batch:
            self._sound, self._bursts = (self.network(), self.progress()), 0
        self._bursts += 1
        with np.errstate(all="ignore"), thread_pool(self._batch * self._live.architecture.products):
            self._burst(min(max_steps, self._burst_steps))
            if self._runaways():
                runaways = self._roll_back_divergence()
                error = DivergedError(tr("Training diverged in epoch {epoch}.").format(epoch=self.epoch + 1))
                error.runs = runaways
                raise error

    def _burst(self, max_steps: int) -> None:
        if isinstance(self._gradients, LargeBatch):
            self._train_on_large_batch(self._gradients)
            return
        start = self.position - self.position % self._block
        inputs, targets, order = self._batches.block(self.epoch, start, start + self._block)
        order = order[self.position - start :][: max_steps * self._batch]
        whole = len(order) - len(order) % self._batch
        # The last batch of an epoch may be short.
        for batches in (order[:whole].reshape(-1, self._batch, *order.shape[1:]), order[None, whole:]):
            if batches.size:
                rows = batches.shape[1]
                find_gradient = self._gradients.passes(rows, rows).run
                for batch in batches:
                    find_gradient(inputs, targets, batch, self.step)
                    self._update(rows)
                self._note_sample(inputs, targets, batches[-1])

    def _note_sample(self, inputs: Array, targets: Array, batch: Indices) -> None:
        if len(self._runs) == 1:
            self._sample = inputs[batch[0]].copy(), targets[batch[0], : self._outputs].copy()

    def _train_on_large_batch(self, batch: LargeBatch) -> None:
        batch_rows = min(self._batch, self.rows - self.position)
        done = self._rows_in_batch
        first = done - done % batch.block  # jitter is drawn block by block, whatever the cores
        last = min(first + batch.block, batch_rows)
        rows = self._batches.block(self.epoch, self.position + first, self.position + last)
        if not done:
            self._note_sample(*rows)
        done += batch.add(rows._replace(order=rows.order[done - first :]), self.step, done, batch_rows)
        self._rows_in_batch = done % batch_rows
        if done == batch_rows:
            self._update(batch_rows)

    def _plan_update(self) -> list[Op]:
        """Steps that turn the gradient into a change, and subtract it from the parameters."""
        settings, optimizer = self.settings, self._optimizer
        parameters, gradient = self._live.parameters, self._gradient
        count = self._live.architecture.weight_count
        weights, weight_gradient = parameters[..., :count], gradient[..., :count]  # only these decay
        first_rate = per_run([run.learning_rate for run in self._runs], gradient)
        rate = first_rate.copy()
        decay = per_run([run.weight_decay for run in self._runs], gradient)
        me = weakref.proxy(self)  # a cycle would keep all buffers in memory until the next full collection

        def follow_schedule() -> None:
            rate[()] = first_rate[()] * me._rate_state.factor(settings, me.epochs, me.step)

        def add(penalty: Array) -> None:
            np.add(weight_gradient, penalty, weight_gradient)

        steps: list[Op] = []
        if settings.schedule != "constant" or self._rate_state.warm_up_end:
            steps.append(follow_schedule)
        if settings.l1:
            steps.append(lambda: add(settings.l1 * np.sign(weights)))
        if settings.weight_decay and not optimizer.decays_directly:
            steps.append(lambda: add(decay * weights))
        steps += optimizer.plan(gradient, self._moments, rate, lambda: me._updates)
        if settings.weight_decay and optimizer.decays_directly:
            steps.append(lambda: add(rate * decay * weights))
        if (trainable := self._live.trainable()) is not None:
            steps.append(partial(np.multiply, gradient, trainable.astype(gradient.dtype), gradient))
        return [*steps, partial(np.subtract, parameters, gradient, parameters)]

    def _update(self, rows: int) -> None:
        self._updates += 1
        for op in self._update_steps:
            op()
        self.step += 1
        self.position += rows
        if self.position == self.rows:
            self.epoch, self.position = self.epoch + 1, 0
        if self.step % FLUSH_EVERY == 0:
            for values in (self._live.parameters, self._moments):
                values *= np.abs(values) > NEGLIGIBLE

    def _runaways(self) -> list[int]:
        parameters = self._live.parameters
        if np.vdot(parameters, parameters) < RUNAWAY**2:  # false for NaN too
            return []
        each = parameters.reshape(len(self._runs), -1)
        return [run for run, own in enumerate(each) if not np.vdot(own, own) < RUNAWAY**2]

    def _roll_back_divergence(self) -> list[int]:
        """Goes back to the last step before divergence, and returns the runs that diverge in the next.

        Runs repeat exactly, so an occasional copy and a replay find the step, at no cost until needed.
        """
        failed_at, runaways = self.step, self._runaways()
        self._restore(*self._sound)
        while self.step < failed_at:
            self._burst(1)
            if first := self._runaways():
                runaways = first
                break
            if not self._rows_in_batch:
                self._sound = self.network(), self.progress()
        self._restore(*self._sound)
        return runaways

    def _restore(self, network: Network, progress: TrainerState) -> None:
        self._live.parameters[...] = network.parameters
        self.step, self.epoch, self.position = progress.step, progress.epoch, progress.position
        self._rate_state, self._sample = progress.rate, progress.sample
        if self.position >= self.rows:  # the data has shrunk since
            self.epoch, self.position = self.epoch + 1, 0
        if progress.moments is not None and progress.moments.shape == self._moments.shape:
            self._moments[...], self._updates = progress.moments, progress.updates
        else:
            self._moments[...], self._updates = 0, 0
        self._rows_in_batch = 0
        self._sound, self._bursts = (network, progress), 0
