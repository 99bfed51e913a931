"""The digits, or the one drawing, in a photo, scan or screenshot."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.images.morphology import connected_components, dilate, mask_of
from nnplayground.data.images.rasterize import fit_ink
from nnplayground.data.images.segmentation import split_components
from nnplayground.data.images.sizes import resized
from nnplayground.data.images.thresholding import find_ink
from nnplayground.data.specs import Schema
from nnplayground.data.specs.drawing import IMAGE_SIDE

_LEAST_HEIGHT = 0.45  # of the tallest digit: anything lower is a dash, a comma or dirt
_PIECE = 0.68  # of their joint height: the lower of two neighbouring digits is taller
_GAP = 0.22  # of a digit's height: the widest break in its ink
_MOST_PIECES = 30
_MOST_COMPONENTS = 200  # more is no row of digits, and the rest are the smallest
_CELL, _BORDER = 8, 2  # of an exported drawing: pixels to a cell, and cells of paper around it
_PLAIN_SHARE = 0.3  # where so many pixels have one grey, the paper was made by a program
_DETAIL_SHARE = 0.004  # of the largest component: an eye is no speck


@dataclass(frozen=True, eq=False)
class Digit:
    pixels: Floats  # 256 values in −1…1
    box: tuple[float, float, float, float]  # left, top, right, bottom, as shares of the picture's sides


def read_digits(picture: ArrayLike) -> list[Digit]:
    """The digits in a grey or RGB picture, from left to right and line by line."""
    ink = find_ink(_grey(picture))
    if ink is None:
        return []
    size = np.array(ink.shape[::-1])
    components = sorted(connected_components(ink > 0.3), key=len)[-_MOST_COMPONENTS:]
    groups = [np.concatenate(group) for group in split_components(_without_edge_marks(components, size))]
    groups = _join_broken_digits(groups)
    tallest = max(_extent(group)[1] for group in groups)
    groups = [group for group in groups if _extent(group)[1] >= _LEAST_HEIGHT * tallest]
    digits = []
    for points in _in_reading_order(
        [part for group in groups for part in _split_touching_digits(group, groups)]
    ):
        (left, top), (right, bottom) = points.min(axis=0) / size, (points.max(axis=0) + 1) / size
        digits.append(
            Digit(fit_ink(ink * dilate(mask_of([points], ink.shape), 1)), (left, top, right, bottom))
        )
    return digits


def read_drawing(picture: ArrayLike) -> Floats | None:
    """All of a picture's ink as one image of 256 values, or None if there is none."""
    grey = _grey(picture)
    if grey.shape == (_CELL * (IMAGE_SIDE + 2 * _BORDER),) * 2:
        pixels = 1 - grey[::_CELL, ::_CELL][_BORDER:-_BORDER, _BORDER:-_BORDER].ravel() / np.float32(127.5)
        if np.array_equal(drawing_picture(pixels), grey) and pixels.max() > -1:
            return pixels
    shades = np.bincount(np.rint(grey).astype(np.intp).ravel())
    contrast = np.abs(grey - shades.argmax())
    # A photo that is overexposed has plain paper too, but its shadows give it away.
    faint = np.count_nonzero((contrast > 4) & (contrast < 0.25 * contrast.max()))
    is_plain = shades.max() >= _PLAIN_SHARE * grey.size and faint <= np.count_nonzero(contrast > 4) / 2
    if not is_plain:
        ink = find_ink(grey, _DETAIL_SHARE)
        return None if ink is None else fit_ink(ink)
    if contrast.max() < 16:
        return None
    full = np.quantile(contrast[contrast > 0.25 * contrast.max()], 0.7)
    return fit_ink(np.clip(contrast / full, 0, 1) * (contrast > 0.12 * full))


def drawing_picture(pixels: Floats) -> NDArray[np.uint8]:
    """A drawing as an enlarged picture, dark on white, from which `read_drawing` gets it back."""
    cells = np.rint((1 - pixels.clip(-1, 1)) * 127.5).astype(np.uint8).reshape(IMAGE_SIDE, IMAGE_SIDE)
    return np.pad(cells, _BORDER, constant_values=255).repeat(_CELL, 0).repeat(_CELL, 1)


def read_for(schema: Schema, picture: ArrayLike) -> list[Digit]:
    """The picture as that data's network takes it: one drawing, or a row of digits."""
    if schema.drawings:
        pixels = read_drawing(picture)
        found = [] if pixels is None else [Digit(pixels, (0, 0, 1, 1))]
    else:
        found = read_digits(picture)
    return [replace(each, pixels=resized(each.pixels, schema.picture).ravel()) for each in found]


def _grey(picture: ArrayLike) -> Floats:
    values = np.asarray(picture)
    if values.ndim == 3:  # a product is ten times as quick as a mean along so short an axis
        values = values.astype(np.float32) @ np.ones(values.shape[2], np.float32) / values.shape[2]
    return np.asarray(values)


def _extent(points: Indices) -> Indices:
    """The width and height of the points' bounding box."""
    return np.asarray(np.ptp(points, axis=0) + 1)


def _without_edge_marks(components: list[Indices], size: Indices) -> list[Indices]:
    """Leaves out what keeps to the picture's edge: a piece of a box, or of the digit next door."""

    def margins(component: Indices) -> Indices:
        return np.asarray(np.minimum(component, size - 1 - component).min(axis=1))

    inner = [component for component in components if margins(component).max() > 0.14 * size.min()]
    if not inner:
        return components
    writing = np.concatenate(inner)
    is_cropped = margins(writing).min() <= 1 and _extent(writing)[1] > 0.7 * size[1]

    def belongs(component: Indices) -> bool:
        width, height = _extent(component)
        if margins(component).max() > 0.14 * size.min():
            return True
        if margins(component).min() > 1:
            return bool(max(width, height) < 1.2 * _extent(writing)[1])
        return bool(is_cropped and len(component) > 0.06 * max(width, height) ** 2)

    return [component for component in components if belongs(component)]


def _join_broken_digits(groups: list[Indices]) -> list[Indices]:
    """Joins the pieces of a digit whose ink is broken: they lie close, and one is too low to be a digit."""
    if len(groups) > _MOST_PIECES:
        return groups
    width, height = _extent(np.concatenate(groups))
    is_single = len(groups) <= 4 and width < 1.3 * height
    highest = height if is_single else 1.35 * max(_extent(group)[1] for group in groups)  # not two lines

    def cost(pair: tuple[int, int]) -> float:
        one, other = (groups[at][:: 1 + len(groups[at]) // 200] for at in pair)
        width, height = _extent(np.concatenate([one, other]))
        lower = min(_extent(one)[1], _extent(other)[1]) / height
        if lower > _PIECE or width > 1.3 * height or height > highest:
            return np.inf
        return float(np.linalg.norm(one[:, None] - other, axis=2).min() / height)

    while (pair := min(combinations(range(len(groups)), 2), key=cost, default=None)) and cost(pair) < _GAP:
        joined = np.concatenate([groups[at] for at in pair])
        groups = [joined, *(group for at, group in enumerate(groups) if at not in pair)]
    return groups


def _split_touching_digits(group: Indices, row: list[Indices]) -> list[Indices]:
    """Splits touching digits, which make a group far wider than the rest, at the group's waist."""
    width, height = _extent(group)
    others = [_extent(other)[0] for other in row if other is not group]
    if not others or width < 1.1 * height or width < 1.6 * max(np.median(others), 0.6 * height):
        return [group]
    x = group[:, 0] - group[:, 0].min()
    columns = range(int(0.35 * width), int(0.65 * width) + 1)
    cut = min(columns, key=lambda column: np.ptp(group[x == column, 1]) if column in x else 0)
    halves = [group[x < cut], group[x >= cut]]
    # A single wide digit has no waist, or its halves are too low to be digits.
    has_waist = cut and (cut not in x or np.ptp(group[x == cut, 1]) < 0.6 * height)
    return halves if has_waist and min(_extent(half)[1] for half in halves) > _PIECE * height else [group]


def _in_reading_order(groups: list[Indices]) -> list[Indices]:
    lines: list[list[Indices]] = []
    for group in sorted(groups, key=lambda group: group[:, 1].mean()):
        if not lines or group[:, 1].min() > lines[-1][-1][:, 1].max():
            lines.append([])
        lines[-1].append(group)
    return [group for line in lines for group in sorted(line, key=lambda group: group[:, 0].mean())]
