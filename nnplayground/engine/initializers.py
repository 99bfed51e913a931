"""Weight initializers: the seeded weights that a run starts from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Flags
from nnplayground.engine.network import Network
from nnplayground.i18n import N_


@dataclass(frozen=True)
class Start:
    name: str
    title: str
    weights: Callable[[Array], Array | float]  # from weights drawn at the sensible size


STARTS = {
    start.name: start
    for start in (
        Start("default", N_("sensible"), lambda drawn: drawn),
        Start("zero", N_("all zero"), lambda drawn: 0.0),
        Start("equal", N_("all equal"), lambda drawn: 0.1),
        Start("tiny", N_("tiny"), lambda drawn: drawn / 1000),
        Start("huge", N_("huge"), lambda drawn: drawn * 20),
    )
}


def initial_network(
    architecture: Architecture, seed: int = 0, start: str = "default", cut: Flags | None = None
) -> Network:
    """Biases are 0. Weights have variance gain / inputs, which keeps z the same size from layer to layer."""
    network = Network(architecture, np.zeros(architecture.size, np.float32), cut)
    rng = np.random.default_rng(seed)
    for connection in architecture.connections:
        fan_in = sum(each.fan_in for each in architecture.incoming[connection.target])
        spread = (network.activation(connection.target).gain / fan_in) ** 0.5
        drawn = spread * rng.standard_normal(connection.weight_shape, np.float32)
        network.weights(connection)[...] = STARTS[start].weights(drawn)
    if cut is not None:
        network.parameters[cut] = 0
    return network
