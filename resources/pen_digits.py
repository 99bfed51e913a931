"""Handwriting rebuilt from the UCI pen digits, which keep only eight points of each digit.

The points were taken equally far apart along the pen's path, lifts included, and then each axis was
stretched to the same length. That spacing gives back much of what was lost. The true width is the one that
makes it even again. Where two points still lie closer together than the others, the path between them bent
or turned back, and the missing length says by how much.
"""

from collections.abc import Callable

import numpy as np

from nnplayground.data.dataset import Floats

_STEPS = 12  # drawn between two recorded points
_T = np.linspace(0, 1, _STEPS + 1)[:, None]
_BULGES = np.linspace(0, 1, 16)[:, None, None, None]  # from a plain curve to the most that is plausible
_WIDTHS = np.linspace(0.05, 1.1, 43)  # over height


def rebuild_strokes(recorded: Floats, digit: int, rng: np.random.Generator) -> list[Floats]:
    """Strokes with y down and a height of about 1, from (8, 2) points in 0…100 with y up."""
    stretched = recorded * [0.01, -0.01] + [0, 1]
    path = _path_through(stretched * [_true_width(stretched, digit), 1])
    strokes = _RETOUCHES[digit](path, rng) if digit in _RETOUCHES else [path]
    # A few dozen people wrote all these digits, so each gets a width and slant a little its own.
    shape = np.array([[rng.uniform(0.8, 1.15), 0], [rng.uniform(-0.1, 0.15), 1]])
    return [stroke @ shape for stroke in strokes]


def _true_width(stretched: Floats, digit: int) -> float:
    across, down = np.diff(stretched, axis=0).T
    lengths = np.hypot(_WIDTHS[:, None] * across, down)
    evenness = lengths.mean(axis=1) / lengths.max(axis=1)
    usual = 0.35 if digit == 1 else 0.62  # settles the cases that evenness leaves open
    return float(_WIDTHS[(evenness - 0.4 * (_WIDTHS - usual) ** 2).argmax()])


def _path_through(points: Floats) -> Floats:
    """Cubic pieces, each bulging until it is as long as the spacing of the points."""
    chords = np.diff(points, axis=0)
    lengths = np.linalg.norm(chords, axis=1)[:, None]
    directions = _unit(chords)
    spacing = np.sort(lengths, axis=0)[-2:].mean()
    # The straighter a piece, the better its chord tells the pen's direction at its ends.
    votes = directions / np.sqrt(1.06 - np.minimum(lengths / spacing, 1))
    inner = _unit(votes[:-1] + votes[1:])
    first, last = (_unit(1.5 * directions[end] - 0.5 * inner[end]) for end in (0, -1))
    tangents = np.vstack([first, inner, last])[:, None]
    leaving, arriving = tangents[:-1], tangents[1:]

    # Only a piece that turns may bulge: a straight one would grow a knot instead.
    turn = 1 - (leaving * arriving).sum(axis=2, keepdims=True)
    speed = lengths[:, None] + _BULGES * turn * spacing
    line = points[:-1, None] + (3 * _T**2 - 2 * _T**3) * chords[:, None]  # (pieces, steps, 2)
    tried = line + speed * (_T * (1 - _T) ** 2 * leaving - _T**2 * (1 - _T) * arriving)
    misfit = np.abs(np.linalg.norm(np.diff(tried, axis=2), axis=3).sum(axis=2) - 1.02 * spacing)
    pieces = tried[misfit.argmin(axis=0), np.arange(len(chords))]
    return np.vstack([*pieces[:, :-1], points[-1]])


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return unit


def _sharpened(path: Floats, towards: tuple[float, float], rng: np.random.Generator) -> Floats:
    """Give back some of a corner that the curve rounded off: the farthest point in a direction."""
    corner = (path @ towards).argmax()
    nearness = np.maximum(1 - np.abs(np.arange(len(path)) - corner) / _STEPS, 0)
    sharpened: Floats = path + rng.uniform(0, 0.06) * np.outer(nearness**2, towards)
    return sharpened


def _one(path: Floats, rng: np.random.Generator) -> list[Floats]:
    """These writers kept the upstroke short; in much of Europe it starts far lower."""
    top = int(path[:, 1].argmin())
    flag = path[0] - path[top]
    has_base = path[-_STEPS, 1] > 0.88
    if flag[1] < 0.2 or has_base or rng.random() < 0.55:
        return [path]
    upstroke = path[top] + (path[:top] - path[top]) * max(rng.uniform(0.45, 0.85) / flag[1], 1)
    upstroke[:, 0] = path[top, 0] + (upstroke[:, 0] - path[top, 0]) * min(
        0.7 / (np.ptp(upstroke[:, 0]) + 0.01), 1
    )
    return [np.vstack([upstroke, path[top:]])]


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
    arm = _sharpened(path[: arm_end + 1], (-1, 0.7), rng)
    return [
        np.vstack([arm, arm[-1] + [max(rng.uniform(-0.1, 0.18), 0), 0]]),
        np.vstack([tip, stem[len(stem) // 3 :]]),
    ]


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
    body = _sharpened(path[: bottom + 1], (1, -0.7), rng)
    if path[bottom, 1] - path[-1, 1] < 0.15:
        return [body]
    bar_start = bottom + int((path[bottom:] @ [1, 1.2]).argmin())
    if path[-1, 0] - path[bar_start, 0] < 0.1:  # the bar was drawn from right to left
        bar_start = bottom + int((path[bottom:] @ [-1, 1.2]).argmin())
    return [body, path[[bar_start, -1]]]


# What a digit needs beyond a smooth path: above all, its pen lifts taken out.
_RETOUCHES: dict[int, Callable[[Floats, np.random.Generator], list[Floats]]] = {
    1: _one,
    4: _four,
    5: _five,
    7: _seven,
}
