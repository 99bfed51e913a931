"""A kind of layer that offers only its mathematics, so that everything else must fall back."""

import numpy as np

from nnplayground.engine.layers import Connection, Kind, Parameter, Shape


class Bottleneck(Connection):
    """z = U·tanh(V·a), through three values."""

    @classmethod
    def output_shape(cls, source, layer):
        return Shape(1, 1, layer.size)

    @property
    def parameters(self):
        return (
            Parameter("down", "V", "V", (3, self.source_shape.units), axes=(None, "source")),
            Parameter("up", "U", "U", (self.target_shape.units, 3), axes=("target", None)),
        )

    def forward(self, buffers):
        def step():
            buffers.kept["inner"] = inner = np.tanh(buffers.a @ buffers.parameters["down"].T)
            buffers.z[...] = inner @ buffers.parameters["up"].T

        return [step]

    def parameter_gradients(self, buffers, delta, out):
        def step():
            inner = buffers.kept["inner"]
            buffers.kept["error"] = error = delta @ buffers.parameters["up"] * (1 - inner**2)
            out["up"][...], out["down"][...] = delta.T @ inner, error.T @ buffers.a

        return [step]

    def source_gradient(self, buffers, delta, out):
        return [lambda: np.matmul(buffers.kept["error"], buffers.parameters["down"], out)]


BARE = Kind(
    "bare", "bottleneck", Bottleneck, "bottleneck {number}", settings=("neurons", "activation", "biases")
)
