"""A network's signals on a sample of training rows, which edits are fitted to."""

import numpy as np

from nnplayground.base.jobs import allow_cancel
from nnplayground.editing.pruning import LARGEST_WEIGHT
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Op
from nnplayground.engine.network import Network
from nnplayground.engine.passes import Forward

# Rows are few enough to keep an edit quick, and enough to pin the weights down.
FITTING_PRODUCTS = 400_000_000
FITTING_ROWS = (200, 2000)
FITTING_VALUES = 20_000_000  # in one signal, so that a very wide layer does not fill the memory


def fitting_rows(*architectures: Architecture) -> int:
    """How many rows an edit between these architectures can afford."""
    widest = max(
        max(each.target_shape.units, each.target_shape.positions * each.fan_in)
        for architecture in architectures
        for each in architecture.connections
    )
    rows = int(np.clip(FITTING_PRODUCTS // max(each.products for each in architectures), *FITTING_ROWS))
    return max(2, min(rows, FITTING_VALUES // widest))


class LazyForward(Forward):
    """The forward pass, run one layer at a time and no further than asked.

    So a network can be built from the input on: each layer is fitted to what the finished ones send it.
    """

    def __init__(
        self, network: Network, rows: Array, twin: "LazyForward | None" = None, shared: int = 0
    ) -> None:
        """Starts the pass. The first `shared` layers are the twin's, and are not worked out twice."""
        super().__init__(network, len(rows), last=0)
        self._twin, self._shared = twin, shared
        self._sum_steps: list[Op] = []
        self.z[0][...] = rows
        self.run()

    def sums(self, layer: int) -> Array:
        """z, as (rows, positions, channels)."""
        self._reach(layer)
        return self.z[layer].reshape(self.rows, -1, self.network.architecture.shapes[layer].channels)

    def outputs(self, layer: int) -> Array:
        """What the layer sends on, as (rows, units)."""
        self._reach(layer)
        return self.a[layer]

    def recompute(self) -> None:
        """Works out the last layer that was reached again, after its weights have changed."""
        allow_cancel()
        with np.errstate(all="ignore"):
            for step in self._sum_steps:
                step()
            self.z[-1][...] = clipped(self.z[-1])
            self.run()

    def _reach(self, layer: int) -> None:
        for index in range(len(self.z), layer + 1):
            if self._twin is not None and index < self._shared:
                self.a.append(self._twin.outputs(index))
                self.z.append(self._twin.z[index])
                continue
            self.steps, self.buffers = [], {}
            self._plan_sum(index)
            self._sum_steps, self.steps = self.steps, []
            self._plan_activation(index)
            self.recompute()


def clipped(values: Array) -> Array:
    """The values clipped to the largest weight, with NaN replaced, as a diverged network's need to be."""
    if values.min() >= -LARGEST_WEIGHT and values.max() <= LARGEST_WEIGHT:  # false for NaN
        return values
    return np.fmax(np.fmin(values, LARGEST_WEIGHT), -LARGEST_WEIGHT)
