"""Finding and erasing printed lines: rules, grids, margins and the edges of boxes.

A pen can be as straight as a printer, so a line is judged by where it ends. A printed one runs off the
picture or into another printed line, or dwarfs the writing.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.images.morphology import Mask, connected_components, dilate, mask_of, quantile, runs

_SMALLEST_PICTURE = 32  # pixels; anything smaller is a digit and nothing else
_STEEPEST = 0.22  # slope, about 12°
_SHORTEST = 0.15  # of the picture's shorter side
_SHORTEST_PIXELS = 12
_THICKEST = 0.07  # of the line's length
_MOST_LINES = 100  # in each direction
_UNDERLINE = 1.45  # times the writing's height


@dataclass(frozen=True, eq=False)
class _Line:
    """A ruled line. An upright one is described in the transposed picture, so all run from left to right."""

    upright: bool
    x: Indices
    y: Floats  # of its middle, at each x
    width: float
    darkness: float
    weight: float  # the darkness summed across it

    @property
    def slope(self) -> float:
        return float((self.y[-1] - self.y[0]) / len(self.x))

    def resembles(self, other: "_Line") -> bool:
        """Whether both could be sides of one printed box."""
        return 0.5 < self.weight / other.weight < 2 and abs(self.slope + other.slope) < 0.12


def without_lines(darkness: Floats, grain: float) -> Floats:
    """The picture with its printed lines erased.

    `darkness` is 0 for paper, with noise of deviation `grain`. Strokes that cross a line stay whole.
    """
    if max(darkness.shape) < _SMALLEST_PICTURE or min(darkness.shape) < 8:
        return darkness
    faintest = max(0.1 * float(darkness.max()), 3 * grain)
    if _is_lone_digit(darkness > faintest):
        return darkness
    lines = [*_straight_lines(darkness, faintest, False), *_straight_lines(darkness.T, faintest, True)]
    printed = _anchored(lines, darkness.shape)
    if printed and _is_cropped_to_digit(darkness, printed, faintest):
        return darkness

    @cache
    def without(*lines: _Line) -> tuple[Floats, list[Indices]]:
        """The picture without these lines, and the components of its ink."""
        erased = _erase(darkness, lines)
        return erased, _ink_components(erased, faintest)

    if printed and not without(*printed)[1]:
        # Nothing else is there, so an upright line that is not like the others is a 1.
        printed = [line for line in printed if not _could_be_one(line, printed, darkness.shape)]
    if len(printed) < len(lines) and len(components := without(*printed)[1]) > 1:
        curved = without(*lines)[0] > faintest
        if frames := [each for each in components if _is_frame(each, components, curved)]:
            darkness = np.where(dilate(mask_of(frames, darkness.shape), 2), 0, darkness)
            without.cache_clear()
    level = [line for line in lines if not line.upright and line not in printed]
    if level and (writing := without(*printed, *level)[1]):
        height = np.ptp(np.concatenate(writing)[:, 1]) + 1
        printed += [line for line in level if len(line.x) > _UNDERLINE * height and height > 5 * line.width]
    erased, writing = without(*printed)
    return erased if writing or not printed else np.zeros_like(darkness)


def _is_lone_digit(inked: Mask) -> bool:
    """Whether all ink is one mark that can hold no printed line, so that the slow search can be spared.

    Rules run to the picture's edge, an underline is wide, and a box encloses most of its bounds.
    """
    marks = [component for component in connected_components(inked) if len(component) >= _SHORTEST_PIXELS]
    if len(marks) != 1:
        return False
    (left, top), (right, bottom) = marks[0].min(axis=0), marks[0].max(axis=0) + 1
    mark = inked[top:bottom, left:right]
    enclosed = (right - left - mark.argmax(axis=1) - mark[:, ::-1].argmax(axis=1)).sum()
    margin = min(left, top, inked.shape[1] - right, len(inked) - bottom)
    is_box = enclosed > 0.7 * mark.size and right - left > 0.6 * len(mark)
    return bool(margin > _touching_distance(inked.shape) and right - left < 1.3 * len(mark) and not is_box)


def _fitted_curve(x: Indices, y: Floats, degree: int, length: int) -> Floats:
    """The least-squares polynomial's value in every column, several times as fast as by np.polyfit."""
    powers = np.vander(np.arange(length) / length, degree + 1)
    known = powers[x]
    return np.asarray(powers @ np.linalg.solve(known.T @ known, y @ known))


def _straight_lines(darkness: Floats, faintest: float, upright: bool) -> Iterator[_Line]:
    """A Hough transform of the middles of thin runs of ink, the strongest line first."""
    height, length = darkness.shape
    inked = darkness > faintest
    x, top, bottom = runs(inked.T)
    thin = bottom - top <= 3 + _THICKEST * length
    x, top, bottom = x[thin], top[thin], bottom[thin]
    sums = np.concatenate([np.zeros_like(darkness[:1]), darkness.cumsum(axis=0)])
    y, widths, weights = (top + bottom - 1) / 2, bottom - top, sums[bottom, x] - sums[top, x]
    shortest = max(_SHORTEST_PIXELS, _SHORTEST * min(height, length))
    slopes = np.linspace(-_STEEPEST, _STEEPEST, 2 * min(length // 8, 60) + 1)
    lift = _STEEPEST * length / 2 + 1
    bins = int(height + 2 * lift) // 2 + 2

    def votes_of(points: NDArray[np.generic]) -> Indices:
        places = (y[points] - slopes[:, None] * (x[points] - length / 2) + lift).astype(np.intp) // 2
        places += bins * np.arange(len(slopes))[:, None]
        return np.bincount(places.ravel(), minlength=bins * len(slopes))

    free = np.ones(len(x), bool)
    votes = votes_of(free)
    for _ in range(_MOST_LINES):
        pairs = votes[:-1] + votes[1:]
        slope, place = divmod(int(pairs.argmax()), bins)
        if pairs.max() < shortest:
            return
        middle = 2 * place + 2 - lift + slopes[slope] * (np.arange(length) - length / 2)
        voters = near = free & (np.abs(y - middle[x]) <= 2.01)
        fitted = None
        for tolerance in (2.0, 2.0, 2.0, 1.5, 1.2):
            if fitted is None or (near != fitted).any():
                if (span := _span(x[near])) < 8:
                    break
                bends = span > min(0.7 * length, 130)  # as a page or a lens bends a long line
                bare = near & (weights <= 1.4 * quantile(weights[near], 0.3))  # with no stroke alongside
                bare = bare if _span(x[bare]) > span / 2 else near
                middle, fitted = _fitted_curve(x[bare], y[bare], 1 + bends, length), near
            near = free & (np.abs(y - middle[x]) <= tolerance)
        if near.any():  # a stroke alongside widens a run and shifts its middle
            slack = np.clip(widths - quantile(widths[near], 0.3), 0, 8) / 2
            near = free & (np.abs(y - middle[x]) <= 1.2 + slack)
        rows = np.rint(middle).astype(np.intp)
        inside = (rows >= -1) & (rows <= height)
        around = (rows + np.array([[-1], [0], [1]])).clip(0, height - 1)
        along = darkness[around, np.arange(length)].max(axis=0) * inside
        gap = 1 + min(height, length) // 80  # dotted and worn lines count too
        _, starts, stops = runs(~dilate(~dilate(along[None] > faintest, gap), gap))
        for start, stop in zip(starts, stops, strict=True):
            own = near & (x >= start) & (x < stop)
            if stop - start >= shortest and own.sum() >= 0.35 * (stop - start):
                # Below the median, since a stroke may lie along much of the line.
                width, dark, weight = (quantile(each[own], 0.3) for each in (widths, along[x], weights))
                line = _Line(upright, np.arange(start, stop), middle[start:stop], width, dark, weight)
                if width <= 2 + _THICKEST * (stop - start) and abs(line.slope) <= 1.1 * _STEEPEST:
                    yield line
        votes -= votes_of(voters | near)
        free &= ~(voters | near)


def _span(columns: Indices) -> int:
    """From the first of these ascending columns to the last, or 0 if they are too few to fit a line to."""
    return int(columns[-1] - columns[0]) if len(columns) >= 8 else 0


def _touching_distance(shape: tuple[int, ...]) -> int:
    """The distance in pixels that counts as touching."""
    return 3 + min(shape) // 70


def _anchored(lines: list[_Line], shape: tuple[int, ...]) -> list[_Line]:
    """The lines whose two ends each run off the picture or into another such line."""
    reach = _touching_distance(shape)

    def is_held(line: _Line, end: int) -> bool:
        height, length = shape[::-1] if line.upright else shape
        x, y = line.x[end], line.y[end]
        if min(x, length - 1 - x) <= reach or min(y, height - 1 - y) <= line.width:
            return True
        return any(
            other.upright != line.upright
            and other.x[0] - reach <= y <= other.x[-1] + reach
            and abs(np.interp(y, other.x, other.y) - x) <= reach + other.width
            and line.resembles(other)
            for other in lines
        )

    while len(held := [line for line in lines if is_held(line, 0) and is_held(line, -1)]) < len(lines):
        lines = held

    def share(line: _Line) -> float:
        return len(line.x) / (shape[0] if line.upright else shape[1])

    # On squared paper every printed line goes right across, so what only joins two of them is a stroke.
    is_grid = all(sum(share(line) > 0.95 for line in lines if line.upright == way) > 1 for way in (0, 1))
    return [line for line in lines if not is_grid or share(line) > 0.5 or _is_at_edge(line, shape)]


def _is_at_edge(line: _Line, shape: tuple[int, ...]) -> bool:
    """Whether the picture's edge cuts it lengthwise somewhere."""
    height = shape[1] if line.upright else shape[0]
    return bool(min(line.y.min(), height - 1 - line.y.max()) <= line.width)


def _is_cropped_to_digit(darkness: Floats, lines: list[_Line], faintest: float) -> bool:
    """Whether lines from edge to edge belong to a digit that was cropped to its ink, as a 7's bar."""
    inked, edge = darkness > faintest, _touching_distance(darkness.shape) + 1
    largest = max(connected_components(inked), key=len)
    fills_width, fills_height = np.ptp(largest, axis=0) >= np.array(inked.T.shape) - 2 * edge - 1
    fills = fills_height and (fills_width or all(line.upright for line in lines))
    if len(lines) > 3 or len(largest) < 0.9 * inked.sum() or not fills:
        return False
    rest = mask_of(_ink_components(_erase(darkness, lines), faintest), inked.shape)
    if rest.sum() < 0.15 * inked.sum():
        return all(line.width > 0.025 * len(line.x) for line in lines)
    if rest[2 * edge : -2 * edge, 2 * edge : -2 * edge].sum() == rest.sum():
        return False
    pen = 2 * rest.sum() / np.hypot(*np.gradient(np.pad(rest, 2).astype(float))).sum()
    dark = quantile(darkness[rest], 0.8)
    return all(
        0.7 < line.weight / line.darkness / pen < 1.5 and 0.8 < line.darkness / dark < 1.25 for line in lines
    )


def _is_frame(component: Indices, components: list[Indices], curved: Mask) -> bool:
    """Whether it is an open or rounded box: made of straight lines, and dwarfing the writing."""
    low, high, size = component.min(axis=0), component.max(axis=0), np.ptp(component, axis=0)
    others = [other for other in components if other is not component and np.ptp(other[:, 1]) > 0.3 * size[1]]
    if not others or curved[component[:, 1], component[:, 0]].mean() > 0.35:
        return False
    if size[0] > 0.3 * size[1]:
        return any(
            size.max() > 1.15 * np.ptp(other[:, 1]) > 0.3 * size.min()
            and ((other > low) & (other < high)).all(axis=1).mean() > 0.1
            for other in others
        )
    writing = np.concatenate(others)
    gap = max(writing[:, 0].min() - high[0], low[0] - writing[:, 0].max())
    return bool(size[1] > max(1.4 * np.ptp(writing[:, 1]), 0.7 * len(curved)) and gap > 0.08 * size[1])


def _could_be_one(line: _Line, printed: list[_Line], shape: tuple[int, ...]) -> bool:
    def off_centre(line: _Line) -> float:
        return float(abs(line.y.mean() / shape[1] - 0.5))

    upright = [other for other in printed if other.upright]
    is_grid = len(upright) > 1 and len(line.x) > 0.95 * shape[0]
    return not is_grid and line is min(upright, key=off_centre, default=None) and off_centre(line) < 0.25


def _ink_components(darkness: Floats, faintest: float) -> list[Indices]:
    """The components of ink, without specks and slivers at the edge."""
    components = connected_components(darkness > max(1.5 * faintest, 0.3 * darkness.max()))
    least = max(12, 0.1 * max(map(len, components), default=0))
    shortest, far = min(14, min(darkness.shape) / 4), np.array(darkness.T.shape) - 1
    return [
        component
        for component in components
        if len(component) >= least
        and np.ptp(component, axis=0).max() >= shortest
        and np.minimum(component, far - component).min(axis=1).max() > _touching_distance(darkness.shape)
    ]


def _erase(darkness: Floats, lines: Iterable[_Line]) -> Floats:
    """Makes a line's pixels as dark as what lies beside it, except where ink darkens or widens it."""
    erased = darkness.copy()
    heavier = np.zeros_like(darkness)  # how many times darker or wider than usual the line is
    for line in lines:
        sheet, marks = (erased.T, heavier.T) if line.upright else (erased, heavier)
        half, last = line.width / 2 + 1.2, len(sheet) - 1
        x = np.arange(max(line.x[0] - int(half) - 1, 0), min(line.x[-1] + int(half) + 2, sheet.shape[1]))
        y = np.interp(x, line.x, line.y)
        above, below = np.floor(y - half).astype(np.intp), np.ceil(y + half).astype(np.intp)
        inside = (edges := np.array([above, below])).clip(0, last)
        beside = (sheet[inside, x] * (inside == edges)).max(axis=0)
        rows = np.minimum(above + 1 + np.arange(int(2 * half) + 1)[:, None], below - 1).clip(0, last)
        band = sheet[rows, x]
        weight = band[0] + (band[1:] * (rows[1:] > rows[:-1])).sum(axis=0)
        usual = max(quantile(weight, 0.3), 0) + 0.15 * line.darkness
        times = np.maximum(band / line.darkness, weight / usual)
        # Crossing lines are darker too, and one that the edge cuts lengthwise has no usual weight.
        is_plain = (marks[rows, x] > 0) | _is_at_edge(line, darkness.shape)
        marks[rows, x] = np.where(is_plain, 1, times.clip(1))
        sheet[rows, x] = np.minimum(band, beside)
    # Print is uneven, so a somewhat heavier stretch is a stroke only if other ink leads to it.
    is_sure = (heavier > 2.3) | dilate(erased > 0.25 * darkness.max(), 2)
    stretches = [
        component
        for component in connected_components(heavier > 1.45)
        if is_sure[component[:, 1], component[:, 0]].any()
    ]
    return np.where(mask_of(stretches, darkness.shape), darkness, erased)
