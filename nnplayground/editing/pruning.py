"""Edits to single parameters: typing a value, cutting and restoring links, pruning."""

from collections.abc import Sequence

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.engine.arrays import Array, Flags, Indices
from nnplayground.engine.network import Network

LARGEST_WEIGHT = 100_000


def set_parameter(network: Network, index: int, value: float) -> Network:
    """The network with one parameter set. Giving a cut link a weight restores it."""
    _check_size(value)
    network = restore_links(network, [index])
    parameters = network.parameters.copy()
    parameters[index] = value
    return network.with_parameters(parameters)


def set_parameters(network: Network, span: slice, values: Array) -> Network:
    """The network with a stretch of the vector set. A cut link stays cut only if it is given 0."""
    _check_size(float(np.abs(values).max()))
    network = restore_links(network, span.start + np.flatnonzero(values))
    parameters = network.parameters.copy()
    parameters[span] = values
    return network.with_parameters(parameters)


def _check_size(value: float) -> None:
    if not abs(value) <= LARGEST_WEIGHT:
        raise PlaygroundError(
            tr("A weight must lie between −{limit:,} and {limit:,}.").format(limit=LARGEST_WEIGHT)
        )


def cut_links(network: Network, indices: Sequence[int] | Indices) -> Network:
    cut = _cut_flags(network)
    cut[indices] = True
    plan = network.architecture
    if (others := cut[plan.weight_count :]).any():
        if plan.block_at(plan.weight_count + int(others.argmax())).is_bias:
            raise PlaygroundError(
                tr("A single bias cannot be cut. Set it to 0, or switch off the layer's biases.")
            )
        raise PlaygroundError(tr("Only weights can be cut. Set this parameter to 0 instead."))
    return _with_cut(network, cut)


def restore_links(network: Network, indices: Sequence[int] | Indices | slice = slice(None)) -> Network:
    """Brings cut links back with weight 0, so no output changes until they learn."""
    cut = _cut_flags(network)
    cut[indices] = False
    return _with_cut(network, cut)


def prune(network: Network, share: float) -> Network:
    """Cut that share of the remaining links, the weakest first.

    A weight is measured against the others of its connection, because wide layers have small weights
    throughout and would otherwise be cut off whole.
    """
    architecture = network.architecture
    strength = np.abs(network.parameters[: architecture.weight_count])
    for span in (block.span for block in architecture.blocks if block.parameter.decays):
        if strength[span].any():
            strength[span] /= np.sqrt(np.square(strength[span]).mean())
    remaining = np.flatnonzero(~_cut_flags(network)[: architecture.weight_count])
    count = round(share * len(remaining))
    if count == 0:
        return network
    return cut_links(network, remaining[np.argpartition(strength[remaining], count - 1)[:count]])


def _cut_flags(network: Network) -> Flags:
    return np.zeros(len(network.parameters), bool) if network.cut is None else network.cut.copy()


def _with_cut(network: Network, cut: Flags) -> Network:
    if not cut.any():
        return Network(network.architecture, network.parameters)
    return Network(network.architecture, np.where(cut, 0, network.parameters), cut)
