"""Weight initializers: the seeded weights that a run starts from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnplayground.base.i18n import N_
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Flags
from nnplayground.engine.network import Network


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
    """The network at its seeded start, with each parameter as its layer describes it.

    Unless it names a spread, it is drawn with variance gain / inputs, which keeps z the same size.
    `start` changes only parameters that are drawn at random.
    """
    network = Network(architecture, np.zeros(architecture.size, np.float32), cut)
    rng = np.random.default_rng(seed)
    for block in architecture.blocks:
        parameter, spread = block.parameter, block.parameter.spread
        if spread is None:
            others = (each for each in architecture.incoming[block.layer] if each != block.connection)
            fan_in = parameter.shape[1] + sum(each.weight_shape[1] for each in others)
            spread = (network.activation(block.layer).gain / fan_in) ** 0.5
        values = network.values(block)
        if spread:
            values[...] = STARTS[start].weights(spread * rng.standard_normal(parameter.shape, np.float32))
        if parameter.start:
            values += parameter.start
    if cut is not None:
        network.parameters[cut] = 0
    return network
