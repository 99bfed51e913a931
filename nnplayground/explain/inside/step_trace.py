"""One step that training has really taken: a sample of its batch, and the links that it changed most."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from nnplayground.engine.arrays import largest
from nnplayground.engine.batches import Dropout, dropout_layers
from nnplayground.engine.cost import LONGEST_PASS, rows_within
from nnplayground.engine.inference import Backprop, backpropagate
from nnplayground.explain.inside.selection import Spot, spot_of_parameter
from nnplayground.state.checkpoint import Checkpoint

MOST_CHANGED = 24  # links, shared among the layers
LEAST_ROWS = 40  # in a frame's time; the backward pass and comparing all weights cost dozens


@dataclass(frozen=True, eq=False)
class StepTrace:
    before: Checkpoint
    after: Checkpoint
    backprop: Backprop  # of the batch's first sample, with the step's jitter and dropout

    @property
    def reach(self) -> float:
        """The largest |δ| of any neuron."""
        return max(float(np.abs(delta).max()) for delta in self.backprop.delta[1:])

    def most_changed(self) -> list[Spot]:
        """The weights and biases that moved furthest in each layer, leaving out any that stood still."""
        network, architecture = self.after.network, self.after.network.architecture
        sizes = np.abs(network.parameters - self.before.network.parameters)
        count, found = max(MOST_CHANGED // architecture.output, 2), []
        for _, blocks in groupby(architecture.blocks, lambda block: block.layer):
            spans = [block.span for block in blocks]
            best = np.concatenate([span.start + largest(sizes[span], count) for span in spans])
            found += [int(index) for index in best[largest(sizes[best], count)] if sizes[index]]
        return [spot for index in found if (spot := spot_of_parameter(network, index)).source is not None]


def trace_step(before: Checkpoint, after: Checkpoint) -> StepTrace | None:
    """Traces the training step from `before` to `after`.

    Returns None unless they are one step apart, or if the network is too large for a frame.
    """
    network, settings, step = before.network, before.settings, before.progress.step
    architecture, sample = network.architecture, after.progress.sample
    if sample is None or after.progress.step != step + 1 or after.network.architecture != architecture:
        return None
    if rows_within(architecture, LONGEST_PASS) < LEAST_ROWS:
        return None
    gates = {
        layer: Dropout(settings, layer, architecture.shapes[layer].units).kept(step) / (1 - settings.dropout)
        for layer in dropout_layers(architecture, settings)
    }
    backprop = backpropagate(network, sample[0][None], sample[1][None], before.loss, gates)
    return StepTrace(before, after, backprop)
