"""The geometry of a drawing: rubbing out, and telling a stray tap from a part of the digit."""

from typing import TypeAlias

import numpy as np

from nnplayground.data.dataset import Floats

# Each stroke is (points, 2), y down, in shares of the canvas's height.
Strokes: TypeAlias = tuple[Floats, ...]

DOT = 0.025  # a mark no larger than this is a tap, however the hand shook
SPECK_SHARE = 0.12  # of the largest stroke
STRAY_DISTANCE = 0.2  # of the digit's size, from the box around it


def size_of(*strokes: Floats) -> float:
    """The longer side of the box around them."""
    return float(np.ptp(np.concatenate(strokes), axis=0).max())


def is_dot(strokes: Strokes) -> bool:
    return bool(strokes) and size_of(*strokes) <= DOT


def without_stray_dots(strokes: Strokes) -> Strokes:
    """The strokes without far specks, which would widen the crop and shrink the digit."""
    sizes = [size_of(stroke) for stroke in strokes]
    speck = max(min(SPECK_SHARE * max(sizes, default=0), 2 * DOT), DOT)
    lines = [stroke for stroke, size in zip(strokes, sizes, strict=True) if size > speck]
    if not lines:
        return strokes
    points, margin = np.concatenate(lines), STRAY_DISTANCE * size_of(*lines)
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    return tuple(stroke for stroke in strokes if ((stroke >= low) & (stroke <= high)).all(axis=1).any())


def erase_along(strokes: Strokes, start: Floats, end: Floats, radius: float) -> Strokes:
    """What is left after a round eraser has moved from start to end. Untouched strokes stay themselves."""
    left: list[Floats] = []
    step = end - start
    for stroke in strokes:
        points = subdivided(stroke, radius / 4)
        along = np.clip((points - start) @ step / (step @ step + 1e-12), 0, 1)
        kept = np.linalg.norm(points - start - along[:, None] * step, axis=1) > radius
        if kept.all():
            left.append(stroke)
            continue
        runs = np.flatnonzero(np.diff(kept, prepend=False, append=False)).reshape(-1, 2)
        left += [points[first:stop] for first, stop in runs if size_of(points[first:stop]) > DOT]
    return tuple(left)


def subdivided(stroke: Floats, longest: float) -> Floats:
    """The same line with no step longer than that, since a quick stroke has few points."""
    pieces = np.ceil(np.linalg.norm(np.diff(stroke, axis=0), axis=1) / longest).clip(1)
    corners = np.concatenate([[0], np.cumsum(pieces)])
    return np.column_stack([np.interp(np.arange(corners[-1] + 1), corners, axis) for axis in stroke.T])
