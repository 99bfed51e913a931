"""Dilation, runs and connected components of an image."""

from collections.abc import Iterable
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from nnplayground.data.dataset import Indices

Mask: TypeAlias = NDArray[np.bool_]
Value = TypeVar("Value", bound=np.generic)


def dilate(image: NDArray[Value], reach: int) -> NDArray[Value]:
    """The largest value within `reach` pixels, across and down."""
    for _axis in range(2):
        image = np.pad(image, ((reach, reach), (0, 0)), mode="edge")
        covered = 1
        while covered <= 2 * reach:
            step = min(covered, 2 * reach + 1 - covered)
            image = np.maximum(image[step:], image[:-step])
            covered += step
        image = image.T
    return image


def runs(mask: Mask) -> tuple[Indices, Indices, Indices]:
    """The row, first column and stop column of each unbroken run of set pixels, in reading order."""
    rows, columns = np.nonzero(np.diff(mask, prepend=False, append=False))
    return rows[::2], columns[::2], columns[1::2]


def mask_of(components: Iterable[Indices], shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape, bool)
    for component in components:
        mask[component[:, 1], component[:, 0]] = True
    return mask


def connected_components(mask: Mask, reach: int = 0) -> list[Indices]:
    """Each group of touching pixels, as (pixels, 2) of x and y. Gaps of twice `reach` are bridged."""
    if not mask.any():
        return []
    joined = dilate(mask, reach)
    rows, starts, stops = runs(joined)
    stride = mask.shape[1] + 2
    # Each run touches a range of the runs in the row above.
    firsts = np.searchsorted(rows * stride + stops, (rows - 1) * stride + starts)
    lasts = np.searchsorted(rows * stride + starts, (rows - 1) * stride + stops, "right")
    parents = list(range(len(rows)))

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    for run, (first, last) in enumerate(zip(firsts.tolist(), lasts.tolist(), strict=True)):
        for above in range(first, last):
            parents[root(run)] = root(above)
    labels = np.repeat([root(run) for run in range(len(rows))], stops - starts)[mask[joined]]
    order = np.argsort(labels, kind="stable")
    return np.split(np.argwhere(mask)[order, ::-1], np.flatnonzero(np.diff(labels[order])) + 1)
