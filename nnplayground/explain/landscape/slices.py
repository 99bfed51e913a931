"""A slice through the space of parameters, and the loss and its gradient at any place on it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats, Indices
from nnplayground.engine.arrays import Op
from nnplayground.engine.cost import COST_PER_MILLISECOND, rows_within
from nnplayground.engine.losses import Loss, is_numbered
from nnplayground.engine.network import Network
from nnplayground.engine.passes import Backward, Forward
from nnplayground.engine.stacks import stack, stack_size
from nnplayground.explain.inside.selection import spot_of_parameter
from nnplayground.state.checkpoint import Checkpoint

PASS_MILLISECONDS = 4  # decides how many rows the loss is measured on
FEWEST_ROWS, MOST_ROWS = 32, 1000
HIGHEST = 1e30  # stands for a loss that overflows
CALL_MILLISECONDS = 0.04  # what a pass costs however small it is


@dataclass(frozen=True, eq=False)
class Sample:
    """The first training rows, which are in random order."""

    inputs: Floats
    targets: Floats
    loss: Loss

    @staticmethod
    def of(now: Checkpoint) -> "Sample":
        data, network = now.require_data(), now.network
        count = int(np.clip(rows_within(network.architecture, PASS_MILLISECONDS), FEWEST_ROWS, MOST_ROWS))
        return Sample(data.sample(count), data.sample_targets(count, network.output_count), now.loss)


@dataclass(frozen=True, eq=False)
class Slice:
    """A line or plane through the space of parameters.

    At the place p, the parameters at `indices` are the origin's plus p·directions. The others stay.
    """

    origin: Network
    indices: Indices | slice
    directions: Floats  # (axes, indices), orthonormal
    sample: Sample

    @staticmethod
    def along(network: Network, indices: tuple[int, ...], sample: Sample) -> "Slice":
        """The slice along those parameters, on which a place is simply their values."""
        chosen, parameters = np.array(indices), network.parameters.copy()
        parameters[chosen] = 0
        return Slice(network.with_parameters(parameters), chosen, np.eye(len(indices)), sample)

    def has_heights_of(self, other: "Slice") -> bool:
        return self is other or (
            self.sample is other.sample
            and np.array_equal(self.directions, other.directions)
            and np.array_equal(np.asarray(self.indices), np.asarray(other.indices))
            and np.array_equal(self.origin.parameters, other.origin.parameters)
        )

    def place_of(self, network: Network) -> Floats:
        """The place on the slice that is nearest to that network."""
        offset = network.parameters[self.indices] - self.origin.parameters[self.indices]
        return np.asarray(self.directions @ offset, float)

    @cached_property
    def first_layer(self) -> int:
        """The first layer whose signals vary over the slice."""
        if isinstance(self.indices, slice):
            return 1
        return min(spot_of_parameter(self.origin, index).layer for index in self.indices.tolist())

    @property
    def milliseconds(self) -> float:
        """The estimated time to compute one height."""
        plan, first = self.origin.architecture, self.first_layer
        links = sum(each.products for each in plan.connections if each.target >= first)
        units = sum(shape.units for shape in plan.shapes[first:]) + 4 * self.origin.output_count
        work = len(self.sample.inputs) * (links + 25 * units) + 4 * self.directions.size
        return work / COST_PER_MILLISECOND + CALL_MILLISECONDS / self._runs

    def heights(self, places: Floats) -> Job[Floats]:
        """The loss at each of (places, axes). Small networks take many places in one pass."""
        runs = self._runs
        forward = self._plan(runs)
        changing = self._changing_steps(forward)
        padded = np.resize(places, (-(-len(places) // runs) * runs, places.shape[1]))
        heights = np.empty(len(padded))
        for start in range(0, len(padded), runs):
            with np.errstate(all="ignore"):
                self._move(forward, padded[start : start + runs])
                for step in changing:
                    step()
                heights[start : start + runs] = self._loss(forward)
            yield start / len(padded)
        return heights[: len(places)]

    def loss_and_gradient(self, place: Floats) -> tuple[float, Floats]:
        """The loss, and its gradient along the axes by backpropagation."""
        forward, changing, backward = self._passes
        with np.errstate(all="ignore"):
            self._move(forward, place)
            for step in changing:
                step()
            backward.run()
            gradient = self.directions @ backward.gradient.parameters[self.indices]
            # For a perceptron the backward pass gives its learning rule. The loss itself is a staircase.
            return float(self._loss(forward)), np.nan_to_num(gradient) * (not self.origin.is_perceptron)

    @cached_property
    def _runs(self) -> int:
        return stack_size(self.origin, len(self.sample.inputs))

    @cached_property
    def _passes(self) -> tuple[Forward, list[Op], Backward]:
        forward, gradient = self._plan(1), np.zeros_like(self.origin.parameters)
        loss, numbered = self.sample.loss, is_numbered(self.sample.targets)
        backward = Backward(forward, loss, gradient, forward.rows, first=self.first_layer, numbered=numbered)
        backward.targets[...] = self.sample.targets
        return forward, self._changing_steps(forward), backward

    def _changing_steps(self, forward: Forward) -> list[Op]:
        """The forward steps from `first_layer` on. The earlier ones are run here, once."""
        before = len(Forward(forward.network, forward.rows, last=self.first_layer - 1).steps)
        with np.errstate(all="ignore"):
            for step in forward.steps[:before]:
                step()
        return forward.steps[before:]

    def _plan(self, runs: int) -> Forward:
        inputs = self.sample.inputs
        forward = Forward(
            self.origin.with_parameters(stack([self.origin.parameters.copy()] * runs)), len(inputs)
        )
        forward.z[0][...] = inputs if runs == 1 else inputs[:, None]
        return forward

    def _move(self, forward: Forward, places: Floats) -> None:
        moved = self.origin.parameters[self.indices] + places @ self.directions
        forward.network.parameters[..., self.indices] = moved

    def _loss(self, forward: Forward) -> Floats:
        z, outputs = (np.asfortranarray(each, float) for each in (forward.z[-1], forward.a[-1]))
        targets = self.sample.targets if z.ndim == 2 else self.sample.targets[:, None]
        losses = self.sample.loss.of_rows(self.origin.layers[-1].activation, z, outputs, targets)
        return np.asarray(np.fmin(losses.mean(axis=0), HIGHEST))
