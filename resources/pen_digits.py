"""Handwriting rebuilt from the UCI pen digits, which keep only eight points of each digit.

The points are equally far apart along the pen's path, lifts included, after each axis was stretched to the
same length. So where two lie closer together than the others, the path between them bent or turned back,
and the missing length says by how much.
"""

from collections.abc import Callable

import numpy as np

from nnplayground.data.dataset import Floats

_STEPS = 12  # drawn between two recorded points
_T = np.linspace(0, 1, _STEPS + 1)[:, None]
_BULGES = np.linspace(0.3, 3.2, 30)[:, None, None, None]  # tangent lengths to try, in spacings

# Width over height, which the source does not keep.
_USUAL_WIDTH = (0.48, 0.85)
_WIDTHS = {0: (0.45, 0.9), 2: (0.55, 0.95), 3: (0.45, 0.8), 4: (0.55, 0.9), 8: (0.45, 0.75), 9: (0.45, 0.75)}
_SLANT = (-0.08, 0.16)  # leftwards, mostly: narrowing alone leaves the writers' lean to the right


def rebuild_strokes(recorded: Floats, digit: int, rng: np.random.Generator) -> list[Floats]:
    """Strokes with y down, from (8, 2) points in 0…100 with y up."""
    points = recorded * [0.01, -0.01] + [0, 1]
    path = _path_through(points)
    strokes = _PEN_LIFTS[digit](path, rng) if digit in _PEN_LIFTS else [path]
    width = rng.uniform(*(_width_of_one(points) if digit == 1 else _WIDTHS.get(digit, _USUAL_WIDTH)))
    shape = np.array([[width, 0], [rng.uniform(*_SLANT), 1]])
    return [stroke @ shape for stroke in strokes]


def _path_through(points: Floats) -> Floats:
    """Cubic pieces, each bulging just enough to be as long as the spacing of the points."""
    chords = np.diff(points, axis=0)
    lengths = np.maximum(np.linalg.norm(chords, axis=1, keepdims=True), 1e-6)
    spacing = 1.015 * lengths.max()
    # The straighter a piece, the better its chord tells the pen's direction at its ends.
    votes = chords / lengths / np.sqrt(1.01 - lengths / spacing)
    inner = _unit(votes[:-1] + votes[1:])
    first, last = (_unit(1.5 * chords[end] / lengths[end] - 0.5 * inner[end]) for end in (0, -1))
    tangents = spacing * np.vstack([first, inner, last])[:, None]

    line = points[:-1, None] + (3 * _T**2 - 2 * _T**3) * chords[:, None]  # (pieces, steps, 2)
    bulge = _T * (1 - _T) ** 2 * tangents[:-1] - _T**2 * (1 - _T) * tangents[1:]
    tried = line + _BULGES * bulge
    misfit = np.abs(np.linalg.norm(np.diff(tried, axis=2), axis=3).sum(axis=2) - spacing)
    pieces = tried[misfit.argmin(axis=0), np.arange(len(chords))]
    return np.vstack([*pieces[:, :-1], points[-1]])


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return unit


def _width_of_one(points: Floats) -> tuple[float, float]:
    has_flag = points[0, 1] > 0.15
    has_base = points[-2, 1] > 0.88 and abs(points[-1, 0] - points[-2, 0]) > 0.3
    if has_base:
        return 0.35, 0.7
    # Without either, the recorded width is only the stem's wobble.
    return (0.25, 0.4 + 0.4 * float(points[0, 1])) if has_flag else (0.04, 0.22)


def _four(path: Floats, rng: np.random.Generator) -> list[Floats]:
    """The pen leaves the end of the arm and comes down again at the top of the stem."""
    rising = np.flatnonzero(np.diff(path[: -_STEPS // 2, 1]) < 0)
    if not len(rising) or rising[-1] < 3 * _STEPS:
        return [path]
    top = rising[-1] + 1
    middle = top // 2
    arm_end = middle + int((path[middle:top] @ [1, 0.6]).argmax())
    stem = path[top:]
    # Eight points often miss the stem's tip, so it is drawn out towards the digit's top.
    tip = stem[0] + (stem[0] - stem[-1]) * rng.uniform(0, 0.9) * max(stem[0, 1], 0) / max(
        np.ptp(stem[:, 1]), 0.4
    )
    return [path[: arm_end + 1], np.vstack([tip, stem[len(stem) // 3 :]])]


def _five(path: Floats, rng: np.random.Generator) -> list[Floats]:
    """A path that ends at the top went back there to add the bar."""
    if path[-1, 1] > 0.4:
        return [path]
    bottom = int(path[:, 1].argmax())
    steps = _unit(np.diff(path[bottom:], axis=0))
    body_end = bottom + int((steps[:, 1] < -0.7).argmax())
    corner = path[body_end + int((path[body_end:] @ [1, 2]).argmin())]
    # The bar starts at or near the top of the body.
    bar_start = path[0] + rng.uniform(0, 0.6) * (corner - path[0])
    return [path[: body_end + 1], np.array([bar_start, path[-1]])]


def _seven(path: Floats, rng: np.random.Generator) -> list[Floats]:
    """A path that ends well above its lowest point went back up to cross the stem."""
    bottom = int(path[:, 1].argmax())
    if path[bottom, 1] - path[-1, 1] < 0.15:
        return [path]
    bar_start = bottom + int((path[bottom:] @ [1, 1.2]).argmin())
    return [path[: bottom + 1], path[[bar_start, -1]]]


_PEN_LIFTS: dict[int, Callable[[Floats, np.random.Generator], list[Floats]]] = {4: _four, 5: _five, 7: _seven}
