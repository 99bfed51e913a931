"""Telling ink from paper in a photo or scan, whatever the lighting."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from nnplayground.data.dataset import Floats, Indices

_WORKING_SIDE = 512
_THUMBNAIL_SIDE = 48
_WIDEST_STROKE = 0.4  # of the picture's longer side: anything broader is a shadow
_LEAST_CONTRAST = 0.06  # of the picture's brightest value
_SPECK_SHARE = 0.08  # of the largest blot's area


def find_ink(grey: NDArray[np.generic]) -> Floats | None:
    """The picture, shrunk if large, as 0 for paper and specks and 1 for ink. None if it is blank."""
    if grey.size < 4:
        return None
    picture = _shrink(grey, _WORKING_SIDE)
    brightest = np.abs(picture).max()
    if _ink_is_light(_shrink(picture, _THUMBNAIL_SIDE)):
        picture = -picture
    # Spreading the light and then the dark wipes out strokes and keeps shadows, edges included.
    reach = max(1, round(_WIDEST_STROKE * max(picture.shape) / 2))
    darkness = -_spread(-_spread(picture, reach), reach) - picture
    low, level = np.quantile(darkness, [0.1, 0.35])
    darkness -= level
    peak = darkness.max()
    grain = 6 * (level - low)
    if peak <= max(_LEAST_CONTRAST * brightest, 1.5 * grain):
        return None
    writing = _without_specks(darkness > max(0.25 * peak, grain))
    full = np.quantile(darkness[writing], 0.7)
    fringe = _spread(writing.astype(np.float32), 1)
    ink: Floats = np.clip(darkness / full, 0, 1) * fringe * (darkness > grain / 2)
    return ink.astype(np.float32)


def _shrink(picture: NDArray[np.generic], side: int) -> Floats:
    """Average blocks of pixels until neither side is longer than `side`."""
    factor = -(-max(picture.shape) // side)
    down, across = (min(factor, length) for length in picture.shape)
    rows, columns = picture.shape[0] // down, picture.shape[1] // across
    blocks = picture[: rows * down, : columns * across].reshape(rows, down, columns, across)
    shrunk: Floats = np.add.reduce(blocks, axis=1, dtype=np.float32).mean(axis=2) / down
    return shrunk


def _ink_is_light(thumbnail: Floats) -> bool:
    """Ink is what stands out from its surroundings or, where it fills the picture, from the border."""
    reach = max(thumbnail.shape) // 4
    around = sliding_window_view(np.pad(thumbnail, reach, mode="edge"), (2 * reach + 1, 2 * reach + 1))
    difference = (thumbnail - np.median(around, axis=(2, 3))).astype(np.float64)
    skew = np.mean(difference**3) / (np.mean(difference**2) ** 1.5 or 1.0)
    if abs(skew) > 2:
        return bool(skew > 0)
    border = np.concatenate([thumbnail[0], thumbnail[-1], thumbnail[:, 0], thumbnail[:, -1]])
    return bool(np.median(border) < (thumbnail.min() + thumbnail.max()) / 2)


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
