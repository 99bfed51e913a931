"""Telling ink from paper in a photo or scan, whatever the lighting."""

from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nnplayground.data.dataset import Floats
from nnplayground.data.images.lines import without_lines
from nnplayground.data.images.morphology import (
    Mask,
    connected_components,
    dilate,
    extended,
    mask_of,
    quantile,
)

_WORKING_SIDE = 512
_OVERVIEW_SIDE = 256
_WIDEST_STROKE = 0.3  # of the picture's longer side: anything broader is a shadow
_LEAST_CONTRAST = 0.06  # of the picture's brightest value
_SPECK_SHARE = 0.08  # of the largest component's area


def find_ink(grey: NDArray[np.generic], speck_share: float = _SPECK_SHARE) -> Floats | None:
    """The picture, shrunk if large, as 1 for ink and 0 for paper, lines and specks. None if it is blank."""
    if grey.size < 4:
        return None
    is_strip = max(grey.shape) > 2 * min(grey.shape)
    picture = _shrink(grey, _WORKING_SIDE * (1 + is_strip))
    overview = _shrink(picture, _OVERVIEW_SIDE)
    contrast = _local_contrast(overview, "edge")
    if np.abs(contrast).max() <= max(_LEAST_CONTRAST * np.abs(overview).max(), 7 * _noise_level(overview)):
        return None
    if _ink_is_light(overview):
        picture = -picture
    reach = max(2, round(_WIDEST_STROKE * max(picture.shape) / 2))
    grain = _noise_level(picture)
    lined = _darkness(picture, _background(picture, reach + reach // 2))
    darkness = without_lines(lined, grain)
    picture = picture + lined - darkness
    faintest = max(4 * grain, 0.12 * float(lined.max()))  # erased lines leave traces
    # Whatever runs off the picture is a shadow, unless the picture was cropped to the digit.
    inside = (slice(2 * reach, -2 * reach),) * 2
    paper = _background(extended(extended(picture.T, 2 * reach).T, 2 * reach), reach)[inside]
    ink = _ink(_darkness(picture, paper), grain, faintest, speck_share)
    margin = 1 + min(picture.shape) // 16
    if ink is None or np.count_nonzero(ink[margin:-margin, margin:-margin]) < np.count_nonzero(ink):
        return _ink(darkness, grain, faintest, speck_share)
    return ink


def _shrink(picture: NDArray[np.generic], side: int) -> Floats:
    """Average blocks of pixels until neither side is longer than `side`."""
    factor = -(-max(picture.shape) // side)
    if factor == 1:
        return picture.astype(np.float32, copy=False)
    down, across = (min(factor, length) for length in picture.shape)
    rows, columns = picture.shape[0] // down, picture.shape[1] // across
    blocks = picture[: rows * down, : columns * across].reshape(rows, down, columns, across)
    shrunk: Floats = np.add.reduce(blocks, axis=1, dtype=np.float32).mean(axis=2) / down
    return shrunk


def _noise_level(picture: Floats) -> float:
    """The noise's standard deviation, from the quietest quarter of the steps between neighbours."""
    return quantile(np.abs(np.diff(picture.ravel())), 0.25) / 0.45


def _local_contrast(picture: Floats, padding: Literal["edge", "reflect"]) -> Floats:
    """Each pixel less the median around it, which follows slopes and the edges of shadows but not lines."""
    step = max(1, max(picture.shape) // 24)
    height, width = picture.shape
    # The median changes slowly, so one is enough for each square of step × step pixels.
    grid = np.pad(picture[min(step, height) // 2 :: step, min(step, width) // 2 :: step], 3, mode=padding)
    around = sliding_window_view(grid, (7, 7))
    medians = np.sort(around.reshape(*around.shape[:2], 49))[:, :, 24]
    rows, columns = np.arange(height) // step, np.arange(width) // step
    contrast: Floats = picture - medians.take(rows, 0, mode="clip").take(columns, 1, mode="clip")
    return contrast


def _ink_is_light(picture: Floats) -> bool:
    """Whether what stands out from its surroundings, or else from most of the picture, is light."""
    contrast = _local_contrast(picture, "reflect")  # so that a box along the edge does not pass for paper
    contrast /= np.abs(contrast).max() or 1
    cubes = contrast * contrast * contrast
    lightness = cubes.sum() / (np.abs(cubes).sum() or 1)
    if abs(lightness) > 0.7:
        return bool(lightness > 0)
    border = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    paper = border if min(picture.shape) < 32 else picture  # a larger picture's border may be a box
    return bool(np.median(paper) < (picture.min() + picture.max()) / 2)


def _background(picture: Floats, reach: int) -> Floats:
    """The bare paper, by morphological closing, which wipes out strokes and keeps shadows."""
    return -dilate(-dilate(picture, reach), reach)


def _darkness(picture: Floats, paper: Floats) -> Floats:
    darkness = paper - picture
    darkness -= quantile(darkness, 0.35)  # the paper was traced along the peaks of its grain
    return darkness


def _ink(darkness: Floats, grain: float, faintest: float, speck_share: float) -> Floats | None:
    if darkness.max() <= 1.25 * faintest:
        return None
    writing = _without_specks(darkness > max(0.3 * darkness.max(), faintest), speck_share)
    full = quantile(darkness[writing], 0.7)
    with_fringe = dilate(writing, 1)
    ink: Floats = np.clip(darkness / full, 0, 1) * with_fringe * (darkness > 2 * grain)
    return ink


def _without_specks(inked: Mask, speck_share: float) -> Mask:
    # Ink is joined across small gaps first, so that a pen that skipped still counts as one line.
    components = connected_components(inked, min(inked.shape) // 200)
    least = speck_share * max(map(len, components))
    return mask_of((component for component in components if len(component) >= least), inked.shape)
