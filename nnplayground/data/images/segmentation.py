"""Grouping the strokes or connected components of a row of digits, such as a postcode, by digit.

Each stroke joins at most one taller stroke, the likeliest. So a long bar that reaches over the next digit
cannot tie two digits together. Distances are shares of the two strokes' joint height.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from nnplayground.data.dataset import Floats, Indices

Stroke = TypeVar("Stroke", bound=ArrayLike)

_SAMPLES = 64  # along each stroke, for measuring gaps
_BAR_HEIGHT = 0.35  # lower than this, a stroke is a bar or a dot and cannot be a digit
_FULL_HEIGHT = 0.8
_TOUCHING = 0.06
_NEAR = 0.18
_FARTHEST = 0.45


@dataclass(frozen=True)
class _Mark:
    number: int  # in the order of writing
    points: Floats
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top


def split_digits(strokes: Sequence[Stroke]) -> list[list[Stroke]]:
    """The digits from left to right, each a list of the given strokes in the order of writing."""
    marks = [_measure(number, stroke) for number, stroke in enumerate(strokes) if np.size(stroke)]
    return [[strokes[number] for number in group] for group in _group(marks)]


def split_components(components: Sequence[Indices]) -> list[list[Indices]]:
    """Groups a picture's connected components, each (pixels, 2) of x and y, into digits."""
    ordered = sorted(components, key=lambda each: each[:, 0].mean())  # the likeliest order of writing
    marks = [
        _Mark(
            number,
            component[:: 1 + len(component) // 300] * 1.0,
            *component.min(axis=0),
            *component.max(axis=0),
        )
        for number, component in enumerate(ordered)
    ]
    return [[ordered[number] for number in group] for group in _group(marks)]


def _group(marks: list[_Mark]) -> list[list[int]]:
    tallest_first = sorted(marks, key=lambda mark: -mark.height)
    leaders: dict[int, _Mark] = {}
    for rank, mark in enumerate(tallest_first):
        costs = {host.number: _joining_cost(mark, host) for host in tallest_first[:rank]}
        host = min(costs, key=costs.__getitem__, default=None)
        leaders[mark.number] = mark if host is None or costs[host] == np.inf else leaders[host]
    digits: dict[int, list[int]] = {}
    for mark in sorted(marks, key=lambda mark: leaders[mark.number].left + leaders[mark.number].right):
        digits.setdefault(leaders[mark.number].number, []).append(mark.number)
    return list(digits.values())


def _measure(number: int, stroke: ArrayLike) -> _Mark:
    path = np.asarray(stroke, float).reshape(-1, 2)
    travelled = np.cumsum(np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1))
    places = np.linspace(0, travelled[-1], _SAMPLES)
    points = np.column_stack([np.interp(places, travelled, axis) for axis in path.T])
    return _Mark(number, points, *path.min(axis=0).tolist(), *path.max(axis=0).tolist())


def _joining_cost(part: _Mark, host: _Mark) -> float:
    """How unlikely it is that a stroke belongs to a taller one; infinite if it cannot."""
    height = max(part.bottom, host.bottom) - min(part.top, host.top) or 1e-9
    shared = (min(part.right, host.right) - max(part.left, host.left)) / height  # negative when apart
    if shared < -_FARTHEST:
        return np.inf
    width = (max(part.right, host.right) - min(part.left, host.left)) / height
    narrower = min(part.right - part.left, host.right - host.left) / height
    # The margin lets an upright line, which has no width, overlap something.
    overlap = max(shared + 0.1, 0) / (narrower + 0.1)
    gap = float(np.linalg.norm(part.points[:, None] - host.points, axis=2).min()) / height
    on_the_left = part.left + part.right < host.left + host.right

    is_bar = part.height < _BAR_HEIGHT * height
    if is_bar:
        fits = gap < _FARTHEST
    elif part.height < _FULL_HEIGHT * height:
        # The arm of a 4, the loop of a 9 and the flag of a 1 hang left of their stem; a small digit stands.
        drop = (host.bottom - part.bottom) / height
        hangs = (drop if on_the_left else -drop) > 0.25
        fits = width < 1.2 and gap < (_NEAR if hangs or overlap > 0.7 else _TOUCHING)
    else:
        fits = gap < _TOUCHING and width < (1.3 if overlap > 0.6 else 0.7)
    if not fits:
        return np.inf
    # A loose bar is a 5's, to the right of its body; other loose parts are to the left of theirs.
    on_unusual_side = on_the_left == is_bar
    written_apart = abs(part.number - host.number) > 1
    return gap - 0.15 * overlap + 0.1 * on_unusual_side + 0.15 * written_apart
