"""Guessing whether pictures are drawings or photos."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
from PIL import Image, ImageFilter

from nnplayground.data.dataset import Floats
from nnplayground.data.images.morphology import Mask, dilate

T = TypeVar("T")

_SAMPLE = 21  # pictures that are enough to judge all by

_SIDE = 128
_PLAIN_SHARE = 0.15  # where so many pixels have one grey, the background was made by a program
_THICKEST_LINE = 0.25  # of the drawing's size; a disc comes to 0.5
_LEAST_INK = 32  # of 255
_BARE_SHARE = 0.6  # of the paper
_LEFT_EDGES = 0.02  # a shadow's edge is soft beside a pen's
_LEAST_TINT = 24  # of 255
_DEEP_TINT = 0.4  # saturation
_LEAST_SHADING = 0.08  # of the darkest ink
_ONE_SIDED = 0.8  # photographed writing comes to 0.95 or more


def evenly(items: Sequence[T]) -> list[T]:
    """Enough of them to guess by, from first to last."""
    return [items[at] for at in np.linspace(0, len(items) - 1, min(len(items), _SAMPLE), dtype=int)]


def are_photos(pictures: Iterable[Image.Image]) -> bool:
    """Whether most of these RGB pictures hold more than ink on paper."""
    votes = [_is_photo(picture) for picture in pictures]
    return 2 * sum(votes) > len(votes)


def _is_photo(picture: Image.Image) -> bool:
    small = picture.copy()
    small.thumbnail((_SIDE, _SIDE), Image.Resampling.BOX)
    grey = np.asarray(small.convert("L"))
    if _is_lines_on_paper(grey.astype(np.float32)) or _is_lines_on_paper(-grey.astype(np.float32)):
        return False
    if _has_coloured_area(small):
        return True
    shades = np.bincount(grey.ravel())
    if shades.max() >= _PLAIN_SHARE * grey.size:
        return _has_shaded_area(np.abs(grey - np.float32(shades.argmax())))
    return not _is_one_sided(small.convert("L"))


def _is_lines_on_paper(grey: Floats) -> bool:
    """Whether wiping out dark lines leaves bare paper, of whatever colour and in whatever light."""
    reach, (down, across) = max(grey.shape) // 16, np.array(grey.shape) // 6
    middle = np.s_[down : len(grey) - down, across : grey.shape[1] - across]  # the desk may show around it
    paper = -dilate(-dilate(grey, reach), reach)[middle]
    ink = paper - grey[middle]
    if ink.max() < _LEAST_INK or np.mean(ink < 0.15 * ink.max()) < _BARE_SHARE:
        return False
    return _edges(paper) < _LEFT_EDGES * _edges(ink) and not _is_area(ink > ink.max() / 2)


def _edges(grey: Floats) -> float:
    return float(sum(np.square(np.diff(grey, axis=axis)).sum() for axis in (0, 1)))


def _has_coloured_area(picture: Image.Image) -> bool:
    """Whether colour fills an area, or the whole frame, where a pen would leave only lines."""
    rgb = np.asarray(picture.filter(ImageFilter.BoxBlur(1)), np.float32)
    tints = rgb - rgb.mean(axis=2, keepdims=True)
    unusual = np.abs(tints - np.median(tints, axis=(0, 1))).max(axis=2)
    paper = np.median(rgb, axis=(0, 1))
    # Paper may be pale yellow or blue, but is all of one colour.
    if np.ptp(paper) > max(_DEEP_TINT * paper.max(), _LEAST_TINT) or np.median(unusual) > _LEAST_TINT / 4:
        return True
    return bool(unusual.max() > _LEAST_TINT) and _is_area(unusual > unusual.max() / 2)


def _has_shaded_area(ink: Floats) -> bool:
    """Whether what lies on a plain background is broad and of many greys, unlike a line or a silhouette."""
    marked = ink > 0.1 * ink.max()
    inside = ink[~dilate(~marked, 1)]
    return bool(_is_area(marked) and inside.size and inside.std() > _LEAST_SHADING * ink.max())


def _is_area(mask: Mask) -> bool:
    """Whether it is broad for its size. A line's area is its width times half its outline."""
    outline = np.hypot(*np.gradient(np.pad(mask, 2).astype(np.float32))).sum()
    size = max(mask.any(axis=0).sum(), mask.any(axis=1).sum())
    return bool(2 * mask.sum() > _THICKEST_LINE * size * outline)


def _is_one_sided(grey: Image.Image) -> bool:
    """Whether all that stands out from its surroundings is darker, or all lighter, as ink is."""
    around = grey.resize((24, 24), Image.Resampling.BOX).filter(ImageFilter.MedianFilter(7))
    paper = np.asarray(around.resize(grey.size, Image.Resampling.BILINEAR), np.float32)
    cubes = (np.asarray(grey) - paper) ** 3
    return bool(abs(cubes.sum()) > _ONE_SIDED * np.abs(cubes).sum())
