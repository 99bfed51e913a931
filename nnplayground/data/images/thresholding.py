"""Telling ink from paper in a photo or scan, whatever the lighting."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nnplayground.data.dataset import Floats, Indices

_WORKING_SIDE = 512
_OVERVIEW_SIDE = 256
_WIDEST_STROKE = 0.3  # of the picture's longer side: anything broader is a shadow
_LEAST_CONTRAST = 0.06  # of the picture's brightest value
_SPECK_SHARE = 0.08  # of the largest blot's area


def find_ink(grey: NDArray[np.generic]) -> Floats | None:
    """The picture, shrunk if large, as 0 for paper and specks and 1 for ink. None if it is blank."""
    if grey.size < 4:
        return None
    picture = _shrink(grey, _WORKING_SIDE)
    overview = _shrink(picture, _OVERVIEW_SIDE)
    contrast = _local_contrast(overview)
    if np.abs(contrast).max() <= max(_LEAST_CONTRAST * np.abs(overview).max(), 7 * _grain(overview)):
        return None
    if _ink_is_light(overview, contrast):
        picture = -picture
    # Whatever runs off the picture is a shadow, unless the picture was cropped to the digit.
    reach = max(2, round(_WIDEST_STROKE * max(picture.shape) / 2))
    inside = (slice(2 * reach, -2 * reach),) * 2
    ink = _ink(picture, _paper(np.pad(picture, 2 * reach, mode="edge"), reach)[inside])
    margin = 1 + min(picture.shape) // 16
    if ink is None or np.count_nonzero(ink[margin:-margin, margin:-margin]) < np.count_nonzero(ink):
        return _ink(picture, _paper(picture, reach + reach // 2))
    return ink


def _shrink(picture: NDArray[np.generic], side: int) -> Floats:
    """Average blocks of pixels until neither side is longer than `side`."""
    factor = -(-max(picture.shape) // side)
    down, across = (min(factor, length) for length in picture.shape)
    rows, columns = picture.shape[0] // down, picture.shape[1] // across
    blocks = picture[: rows * down, : columns * across].reshape(rows, down, columns, across)
    shrunk: Floats = np.add.reduce(blocks, axis=1, dtype=np.float32).mean(axis=2) / down
    return shrunk


def _grain(picture: Floats) -> float:
    """The noise's standard deviation, from the quietest quarter of the steps between neighbours."""
    return float(np.quantile(np.abs(np.diff(picture.ravel())), 0.25)) / 0.45


def _local_contrast(picture: Floats) -> Floats:
    """Each pixel less the median around it, which follows slopes and the edges of shadows but not lines."""
    step = max(1, max(picture.shape) // 24)
    around = sliding_window_view(np.pad(picture, 3 * step, mode="edge"), (6 * step + 1, 6 * step + 1))
    contrast: Floats = picture - np.median(around[..., ::step, ::step], axis=(2, 3))
    return contrast


def _ink_is_light(picture: Floats, contrast: Floats) -> bool:
    """Ink is what stands out from its surroundings or, where it fills the picture, from the border."""
    cubes = (contrast / np.abs(contrast).max()) ** 3
    lightness = cubes.sum() / np.abs(cubes).sum()
    if abs(lightness) > 0.7:
        return bool(lightness > 0)
    border = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    return bool(np.median(border) < (picture.min() + picture.max()) / 2)


def _paper(picture: Floats, reach: int) -> Floats:
    """Spreading the light and then the dark wipes out strokes and keeps shadows, edges included."""
    return -_spread(-_spread(picture, reach), reach)


def _ink(picture: Floats, paper: Floats) -> Floats | None:
    darkness, grain = paper - picture, _grain(picture)
    darkness -= np.quantile(darkness, 0.35)  # the paper was traced along the peaks of its grain
    if darkness.max() <= 4 * grain:
        return None
    writing = _without_specks(darkness > max(0.3 * darkness.max(), 4 * grain))
    full = np.quantile(darkness[writing], 0.7)
    with_fringe = _spread(writing.astype(np.float32), 1)
    ink: Floats = np.clip(darkness / full, 0, 1) * with_fringe * (darkness > 2 * grain)
    return ink


def _spread(picture: Floats, reach: int) -> Floats:
    """The largest value within `reach` pixels, across and down."""
    for _axis in range(2):
        picture = np.pad(picture, ((reach, reach), (0, 0)), mode="edge")
        covered = 1
        while covered <= 2 * reach:
            step = min(covered, 2 * reach + 1 - covered)
            picture = np.maximum(picture[step:], picture[:-step])
            covered += step
        picture = picture.T
    return picture


def _without_specks(inked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    # Blots are joined across small gaps first, so that a pen that skipped still counts as one line.
    blots = _number_blots(_spread(inked.astype(np.float32), max(inked.shape) // 200) > 0)
    areas = np.bincount(blots[inked], minlength=blots.max() + 1)
    writing: NDArray[np.bool_] = inked & (areas >= _SPECK_SHARE * areas.max())[blots]
    return writing


def _number_blots(inked: NDArray[np.bool_]) -> Indices:
    """Give each group of touching pixels its own number, and the paper 0."""
    numbers = np.zeros(inked.shape, np.intp)
    waiting = {(row, column) for row, column in np.argwhere(inked).tolist()}
    number = 0
    while waiting:
        number += 1
        blot = [waiting.pop()]
        for row, column in blot:
            touching = waiting & {
                (row + down, column + across) for down in (-1, 0, 1) for across in (-1, 0, 1)
            }
            waiting -= touching
            blot += touching
        numbers[tuple(np.transpose(blot))] = number
    return numbers
