"""Widening a residual stream so that its normalisations give what they gave before.

Each new channel starts as the mean of the n old ones. That leaves μ as it was, and shrinks σ by √(n / m),
which the gains make up for. The new channels' x̂ is then 0, so the weights that read them may be random, and
through those they learn.
"""

import numpy as np

from nnplayground.engine.architecture import Architecture, ParameterBlock
from nnplayground.engine.arrays import Array
from nnplayground.engine.network import Network

READING = 0.5  # the spread of the weights that read a new channel, as a share of the old ones'


def widen_exactly(old: Architecture, new: Network, seed: int) -> None:
    """Rewrites the parameters of a network that is still being built, wherever a normalised stream grew."""
    plan, random = new.architecture, np.random.default_rng(seed)
    if not plan.letters or [layer.id for layer in old.layers] != [layer.id for layer in plan.layers]:
        return
    for norm in (index for index, layer in enumerate(plan.layers) if layer.kind == "layer-norm"):
        had, has = old.channel_ids(norm), plan.channel_ids(norm)
        owners, count = plan.tied_to(plan.channel_owner(norm)), len(had)
        if len(has) <= count or has[:count] != had:
            continue
        for block in plan.blocks:
            reads = block.connection is not None and block.connection.source == norm
            if reads and (columns := _along(new, block, "source")) is not None:
                columns[count:] = random.normal(0, READING * columns[:count].std(), columns[count:].shape)
            writes = (
                plan.channel_owner(block.layer) in owners and plan.layers[block.layer].kind != "layer-norm"
            )
            if writes and (rows := _along(new, block, "target")) is not None:
                rows[count:] = rows[:count].mean(axis=0)
        gains = new.weights(plan.incoming[norm][0])
        gains[:count] *= np.sqrt(count / len(has))
        gains[count:] = gains[:count].mean()
    if new.cut is not None:
        new.parameters[new.cut] = 0


def _along(network: Network, block: ParameterBlock, axis: str) -> Array | None:
    """A view of the parameter whose first axis runs over its source's or its target's channels."""
    values, own = network.values(block), block.connection
    if own is None:
        return values.reshape(-1, network.architecture.shapes[block.layer].channels).T
    if block.is_on_links:
        grid = values.reshape(own.weight_grid)
        return np.moveaxis(grid, 3 if axis == "source" else 1, 0) if own.fan_in > 1 else None
    axes = block.parameter.axes
    return np.moveaxis(values, axes.index(axis), 0) if axis in axes else None
