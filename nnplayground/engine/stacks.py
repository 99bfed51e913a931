"""Stacks: several runs of one architecture that go through the passes together.

A small network's time is its number of NumPy calls, and a stack shares each call between its runs.
It is a `Network` whose parameters are (runs, size), and its signals are (rows, runs, units).
A stack of one is just that network, without the extra axis.
"""

from collections.abc import Sequence

import numpy as np

from nnplayground.engine.arrays import Array
from nnplayground.engine.network import Network

MOST_RUNS = 64
STACK_VALUES = 200_000  # what one step touches should stay in the processor's cache


def stack_size(network: Network, batch_rows: int) -> int:
    """How many runs it pays to stack. With step units, or a layer that cannot stack, it is 1."""
    architecture = network.architecture
    if any(not each.stacks or network.activation(each.target).jumps for each in architecture.connections):
        return 1
    first, *others = (shape.units for shape in architecture.shapes)
    values = batch_rows * (first + 3 * sum(others)) + 4 * architecture.size
    return max(1, min(MOST_RUNS, STACK_VALUES // values))


def stack(arrays: Sequence[Array], axis: int = 0) -> Array:
    return arrays[0] if len(arrays) == 1 else np.stack(arrays, axis)


def stack_rows(tables: Sequence[Array]) -> Array:
    """Each run's (rows, columns) as (rows, runs, columns); or as (rows, 1, columns) if all have the same."""
    if len(tables) > 1 and all(table is tables[0] for table in tables):
        return tables[0][:, None]
    return stack(tables, 1)


def by_run(signal: Array) -> Array:
    """A view as (runs, rows, units), of a lone run's signal too."""
    return signal.reshape(len(signal), -1, signal.shape[-1]).swapaxes(0, 1)


def of_run(stacked: Array, run: int, runs: int) -> Array:
    """That run's own copy from (…, runs, size)."""
    return stacked if runs == 1 else stacked[..., run, :].copy()


def per_run(values: Sequence[float], like: Array) -> Array:
    """Each run's value as a factor for parameters: a column, or one number if they are all the same."""
    return np.array(values[0] if len(set(values)) == 1 else np.c_[values], like.dtype)
