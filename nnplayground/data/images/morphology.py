"""Dilation, quantiles, runs and connected components of an image."""

from collections.abc import Iterable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from nnplayground.data.dataset import Indices

Mask: TypeAlias = NDArray[np.bool_]
Value = TypeVar("Value", bound=np.generic)


def extended(image: NDArray[Value], reach: int) -> NDArray[Value]:
    """The image with its first and last row repeated, several times as fast as by np.pad."""
    return image.take(np.arange(-reach, len(image) + reach), axis=0, mode="clip")


def quantile(values: NDArray[Any], share: float) -> float:
    """The same as np.quantile, which takes twenty times as long over a few values."""
    ordered = np.sort(values, axis=None)
    at, rest = divmod(share * (len(ordered) - 1), 1)
    low, high = float(ordered[int(at)]), float(ordered[int(at) + (rest > 0)])
    return low + rest * (high - low)


def dilate(image: NDArray[Value], reach: int) -> NDArray[Value]:
    """The largest value within `reach` pixels, across and down."""
    for _axis in range(2 if reach else 0):
        image = extended(image, reach)
        covered = 1
        while covered <= 2 * reach:
            step = min(covered, 2 * reach + 1 - covered)
            image = np.maximum(image[step:], image[:-step])
            covered += step
        image = image.T
    return image


def runs(mask: Mask) -> tuple[Indices, Indices, Indices]:
    """The row, first column and stop column of each unbroken run of set pixels, in reading order."""
    padded = np.zeros((len(mask), mask.shape[1] + 2), bool)
    padded[:, 1:-1] = mask
    rows, columns = np.divmod(np.flatnonzero(padded[:, 1:] != padded[:, :-1]), mask.shape[1] + 1)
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
    # Most runs touch one at most. These chains are followed all at once, and only the forks one by one.
    tops = np.where(lasts > firsts, firsts, np.arange(len(rows)))
    for _ in range(len(mask).bit_length()):
        tops = tops[tops]
    parents = {top: top for top in tops.tolist()}

    def root(top: int) -> int:
        while parents[top] != top:
            parents[top] = parents[parents[top]]
            top = parents[top]
        return top

    for run in np.flatnonzero(lasts > firsts + 1).tolist():
        own, *others = tops[firsts[run] : lasts[run]].tolist()
        for other in others:
            parents[root(other)] = root(own)
    roots = np.empty_like(tops)
    roots[list(parents)] = list(map(root, parents))
    labels = np.repeat(roots[tops], stops - starts)[mask[joined]]
    order = np.argsort(labels, kind="stable")
    # All x lie together in memory, and all y, which makes their extremes many times quicker to find.
    points = np.array(np.divmod(np.flatnonzero(mask)[order], mask.shape[1])[::-1]).T
    return np.split(points, np.flatnonzero(np.diff(labels[order])) + 1)
