"""Type aliases for arrays and for the steps of a pass."""

from collections.abc import Callable, Iterable
from functools import partial
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[np.floating[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]

# One NumPy call with its buffers already bound. A small network's speed is its number of calls,
# so a pass is planned once as a list of these and then replayed for every batch.
Op: TypeAlias = Callable[[], object]

SMALL_SIGNAL = 16_384  # values
CACHE_LINE = 64  # bytes


def aligned(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """An empty array. A large one starts on a cache line, which makes arithmetic on it a third quicker."""
    if prod(shape) < 4096:
        return np.empty(shape, dtype)
    memory = np.empty(prod(shape) * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % CACHE_LINE)


def run_all(steps: Iterable[Op]) -> None:
    for step in steps:
        step()


class Scratch:
    """Memory for values that the next few steps use up. Sharing it keeps more of a pass in the cache."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = dtype
        self._slots: dict[int, Array] = {}

    def view(self, slot: int, shape: tuple[int, ...]) -> Array:
        """An array of that shape in that slot's memory. Views of different slots never overlap."""
        size = prod(shape)
        if slot not in self._slots or len(self._slots[slot]) < size:
            self._slots[slot] = aligned((size,), self._dtype)
        return self._slots[slot][:size].reshape(shape)


def one_hot_steps(numbers: NDArray[Any], out: Array) -> list[Op]:
    """Steps that give each row of `out` a 1 in the column of its number, or in the nearest there is."""
    count = out.shape[1]
    columns, places = np.arange(count), np.empty(len(out), np.intp)
    return [
        partial(out.fill, 0),
        partial(columns.take, numbers, 0, places, "clip"),
        partial(np.add, places, np.arange(0, out.size, count), places),
        partial(out.put, places, 1),
    ]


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
