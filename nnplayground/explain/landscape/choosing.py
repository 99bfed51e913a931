"""Which weights and biases the landscape offers, and which it starts with."""

import numpy as np

from nnplayground.engine.arrays import largest
from nnplayground.engine.network import Network
from nnplayground.explain.inside.selection import Spot, spot_of_parameter

ALL_UP_TO = 200  # parameters; a larger network offers the largest of each layer
SMALL = 500
WEIGHTS_EACH, BIASES_EACH = 12, 4


def index_of(spot: Spot | None, network: Network) -> int | None:
    """The spot's index in the parameter vector, if it is a weight or a bias that has not been cut."""
    index = None if spot is None else spot.parameter(network)
    return None if index is None or network.is_cut(index) else index


def selectable_parameters(network: Network) -> dict[int, Spot]:
    """The weights and biases that can be chosen, by their index in the vector, layer by layer."""
    plan, indices = network.architecture, []
    for block in plan.blocks:
        sizes, most = np.abs(network.parameters[block.span]), BIASES_EACH if block.is_bias else WEIGHTS_EACH
        few = plan.size <= ALL_UP_TO or len(sizes) <= most
        kept = np.arange(len(sizes)) if few else np.sort(largest(sizes, most))
        indices += (block.span.start + kept).tolist()
    spots = {index: spot_of_parameter(network, index) for index in indices}
    return {index: spot for index, spot in spots.items() if index_of(spot, network) == index}


def choose_two_parameters(chosen: list[Spot | None], network: Network) -> list[Spot]:
    """Two different parameters, if there are two: those chosen that still exist, then defaults.

    A small network starts with its first weight and its last bias, whose landscape has much shape. A large
    one starts with the largest weights of its last layer, which are the quickest to measure.
    """
    kept: dict[int, Spot] = {}
    for spot in chosen:
        if spot is not None and (index := index_of(spot, network)) is not None:
            kept.setdefault(index, spot)
    if len(kept) < 2:
        offered, values = selectable_parameters(network), network.parameters
        ranked = sorted(offered, key=lambda n: (-offered[n].layer, offered[n].is_bias, -abs(values[n])))
        ends = [*offered][:1] + [*offered][::-1]
        for index in ends if network.architecture.size <= SMALL else ranked:
            kept.setdefault(index, offered[index])
    return list(kept.values())[:2]
