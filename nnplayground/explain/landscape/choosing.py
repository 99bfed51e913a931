"""Which weights and biases the landscape offers, and which it starts with."""

import numpy as np

from nnplayground.engine.arrays import largest
from nnplayground.engine.inference import trace
from nnplayground.engine.network import Network
from nnplayground.explain.inside.selection import Spot, spot_of_parameter
from nnplayground.state.checkpoint import Checkpoint

ALL_UP_TO = 200  # parameters; a larger network offers the largest of each layer
SMALL = 500
WEIGHTS_EACH, BIASES_EACH = 12, 4
TRIED_ROWS = 8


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


def choose_two_parameters(chosen: list[Spot | None], now: Checkpoint) -> list[Spot]:
    """Two different parameters, if there are two: those chosen that still exist, then defaults.

    A small network starts with its first weight and its last bias, whose landscape has much shape. A large
    one starts with the largest weights of its last layer, which are the quickest to measure. Those from
    silent neurons come last, since their landscape is flat.
    """
    network = now.network
    kept: dict[int, Spot] = {}
    for spot in chosen:
        if spot is not None and (index := index_of(spot, network)) is not None:
            kept.setdefault(index, spot)
    if len(kept) < 2:
        offered, values = selectable_parameters(network), network.parameters
        signals = trace(network, now.sample(TRIED_ROWS)).a

        def rank(index: int) -> tuple[int, bool, bool, float]:
            spot = offered[index]
            is_silent = spot.source is not None and not signals[spot.source[0]][:, spot.source[1]].any()
            return -spot.layer, spot.is_bias, is_silent and not spot.is_bias, -abs(values[index])

        ends = [*offered][:1] + [*offered][::-1]
        for index in ends if network.architecture.size <= SMALL else sorted(offered, key=rank):
            kept.setdefault(index, offered[index])
    return list(kept.values())[:2]
