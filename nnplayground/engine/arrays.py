"""Type aliases for arrays and for the steps of a pass."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.floating[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]

# One NumPy call with its buffers already bound. A small network's speed is its number of calls,
# so a pass is planned once as a list of these and then replayed for every batch.
Op: TypeAlias = Callable[[], object]


def largest(values: Array, count: int) -> Indices:
    """The places of the largest values, largest first, and equal ones in order. NaN comes last."""
    blocks = len(values) // 1024
    if blocks < count or count < 1:
        return np.argsort(-values, kind="stable")[:count]
    # Sorting millions takes seconds, and so can partitioning them when many are equal. At least `count`
    # values reach the count-th highest peak of the blocks, so only those above it need sorting.
    peaks = np.fmax.reduce(values[: blocks * 1024].reshape(blocks, -1), axis=1, initial=-np.inf)
    least = np.sort(peaks)[-count]
    above = np.flatnonzero(values > least)
    above = above[np.argsort(-values[above], kind="stable")[:count]]
    rest = values == least if least > -np.inf else ~(values > least)
    return np.concatenate([above, np.flatnonzero(rest)[: count - len(above)]])
