"""The gradient of a batch during training: all at once, or added up over micro-batches on several cores."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from nnplayground.engine.arrays import Array, Indices
from nnplayground.engine.batches import BatchRows, Dropout, dropout_layers
from nnplayground.engine.losses import Loss, scored_count
from nnplayground.engine.network import Network
from nnplayground.engine.passes import Backward, Forward, micro_batch_rows, micro_batches_at_once
from nnplayground.engine.settings import Settings
from nnplayground.engine.stacks import by_run
from nnplayground.engine.threads import cores, run_parallel


def _first_to_learn(network: Network) -> int:
    """The first layer with parameters that are not frozen. No gradient is needed before it."""
    learning = (
        block.layer for block in network.architecture.blocks if not network.layers[block.layer].frozen
    )
    return next(learning, network.architecture.output)


class Passes:
    """Both passes for one number of rows, which are some or all of a batch of `batch_rows`."""

    def __init__(
        self,
        network: Network,
        runs: Sequence[Settings],
        loss: Loss,
        numbered: bool,
        gradient: Array,
        rows: int,
        batch_rows: int,
    ) -> None:
        forward = Forward(network, rows, dropout_layers(network.architecture, runs[0]), training=True)
        backward = Backward(
            forward, loss, gradient, batch_rows, first=_first_to_learn(network), numbered=numbered
        )
        self._inputs, self._targets = forward.z[0], backward.targets
        self._steps = forward.steps + backward.steps
        # Inverted dropout: the kept units are scaled up, so that predicting needs no correction.
        self._scale = np.array(1 / (1 - runs[0].dropout), gradient.dtype)
        self._gates = [
            (Dropout(settings, layer, own.shape[1]), own)
            for layer, gate in forward.dropout.items()
            for settings, own in zip(runs, by_run(gate), strict=True)
        ]

    def run(self, inputs: Array, targets: Array, order: Indices, step: int, place_in_batch: int = 0) -> None:
        """Fills the gradient, for those rows of the inputs and targets."""
        inputs.take(order, 0, self._inputs, "clip")  # it never clips, but that mode makes no extra copy
        targets.take(order, 0, self._targets, "clip")
        for dropout, gate in self._gates:
            np.multiply(dropout.kept(step, len(gate), place_in_batch), self._scale, gate)
        for op in self._steps:
            op()


class Lane:
    """The buffers of one thread."""

    def __init__(self, network: Network, runs: Sequence[Settings], loss: Loss, numbered: bool) -> None:
        self.gradient = np.zeros_like(network.parameters)
        self.passes = cache(
            partial(Passes, network, runs, loss, numbered, self.gradient)
        )  # by (rows, batch rows)


class LargeBatch:
    """Adds up the gradients of micro-batches, always in their order, whichever thread found them."""

    def __init__(self, network: Network, runs: Sequence[Settings], loss: Loss, numbered: bool) -> None:
        self._numbered, self._scored = numbered, 0
        self._micro_batch = micro_batch_rows(network.architecture)
        at_once = micro_batches_at_once(network.architecture)
        self.block = at_once * self._micro_batch
        self.gradient = np.zeros_like(network.parameters)
        self._lanes = [Lane(network, runs, loss, numbered) for _ in range(at_once)]
        self._waiting = [np.zeros_like(network.parameters) for _ in range(at_once - 1)]

    def add(self, rows: BatchRows, step: int, place_in_batch: int, batch_rows: int) -> int:
        """Adds up to a `block` of rows, and returns how many. The first of a batch begin a new sum."""
        count = len(rows.order) if cores() > 1 else min(len(rows.order), self._micro_batch)
        firsts = range(0, count, self._micro_batch)
        lanes = self._lanes[: min(cores(), len(firsts))]
        shares: dict[int, Array] = {}

        def work(number: int, lane: Lane) -> None:
            for index in range(number, len(firsts), len(lanes)):
                first = firsts[index]
                order = rows.order[first : first + self._micro_batch]
                passes = lane.passes(len(order), batch_rows)
                passes.run(rows.inputs, rows.targets, order, step, place_in_batch + first)
                shares[index] = lane.gradient
                if index + len(lanes) < len(firsts):  # the lane's next micro-batch would overwrite it
                    shares[index] = self._waiting[index]
                    shares[index][...] = lane.gradient

        run_parallel([partial(work, number, lane) for number, lane in enumerate(lanes)])
        for index in range(len(firsts)):
            if place_in_batch or index:
                self.gradient += shares[index]
            else:
                self.gradient[...] = shares[index]
        if self._numbered:
            scored = scored_count(rows.targets[rows.order[:count]])
            self._scored = scored + (self._scored if place_in_batch else 0)
            if place_in_batch + count == batch_rows > self._micro_batch:  # the passes gave sums
                self.gradient /= max(self._scored, 1)
        return count
