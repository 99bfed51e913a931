"""What fully connected, local and convolutional layers share: each unit is a weighted sum over its links."""

from abc import abstractmethod

from nnplayground.engine.arrays import Array, Indices, Op
from nnplayground.engine.layers.connection import Buffers, Connection
from nnplayground.engine.layers.parameter import Parameter, Values

NEW = -1  # in place of an old parameter's index


class WeightedSum(Connection):
    """A connection with z = Σ weight·input. It is linear in its weights, so least squares can refit it."""

    backward_formula = r"\sum_i w_{ij}\,\delta_i"
    grows_exactly = True

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (Parameter("weights", "W", "W", self.weight_shape),)

    @property
    def products(self) -> int:
        return self.links

    def parameter_gradients(self, buffers: Buffers, delta: Array, out: Values) -> list[Op]:
        return self.weight_gradient(buffers, delta, out["weights"])

    @abstractmethod
    def weight_gradient(self, buffers: Buffers, delta: Array, out: Array) -> list[Op]:
        """Steps that write ∂E/∂w into `out`, given δ = ∂E/∂z."""

    def fixed_weights(self, unit: int, parameters: Values) -> Array:
        row: Array = parameters["weights"][unit % self.weight_shape[0]]
        return row

    @abstractmethod
    def patches(self, a: Array) -> Array:
        """What each target position reads: (rows, positions, source values)."""

    @abstractmethod
    def copy_inputs(self, weights: Array) -> int:
        """Makes the first neurons or maps copy one input each, and returns how many do."""

    @abstractmethod
    def regridded(self, old: Connection, indices: Indices, positions: Indices) -> Indices | None:
        """An old connection's grid of parameter indices, laid out with this one's positions.

        `positions` holds the nearest old target position for each new one. None if nothing fits.
        """
