"""Whether a stroke that comes after a rest finishes the old drawing, or starts a new one."""

from collections.abc import Callable

import numpy as np

from nnplayground.data.dataset import Floats
from nnplayground.data.images.rasterize import ink_strokes
from nnplayground.data.specs import DRAWING, Picture
from nnplayground.ui.inputs.drawing.strokes import Strokes, size_of, subdivided, without_stray_dots

REACH = 0.3  # of the drawing's size
STRAIGHT = 0.2  # how far a straight stroke may stray from its chord, as a share of that
SMALL = 0.3  # of the drawing's size: no one writes the next digit that much smaller, on top of the last
LENIENT = 1.3  # a flat stroke is no digit by itself, so the whole may be a little unfamiliar


def completes(
    old: Strokes, new: Floats, strangeness: Callable[[Floats], float | None], spec: Picture = DRAWING
) -> bool:
    """Whether a stroke completes the digit. `strangeness` measures how unfamiliar an image is."""
    old = without_stray_dots(old)
    size = size_of(*old, new)
    ink, points = (np.concatenate([subdivided(each, size / 20) for each in part]) for part in (old, (new,)))
    gap = min(np.linalg.norm(ink - point, axis=1).min() for point in points[:: 1 + len(points) // 50])
    if gap > REACH * size:
        return False
    if size_of(new) < SMALL * size:
        return True
    is_stem = len(old) == 1 and _is_straight(old[0])
    if is_stem and size_of(*old) < 0.6 * size:  # the neck of a 5
        return True
    across, down = np.ptp(new, axis=0)
    is_bar = across > 1.5 * down and _is_straight(new)  # a crossbar, a hat or a foot
    images = (ink_strokes(part, spec=spec) for part in (old, (new,), (*old, new)))
    first, second, both = (None if image is None else strangeness(image) for image in images)
    if first is None or second is None or both is None:
        return is_bar or (_is_straight(new) and len(old) == 1)
    if both < first:  # as after the stem of a 4
        return both < 1 or second > 1
    if is_bar:
        return both < LENIENT
    return both < min(second if is_stem else second / 4, 1)


def _is_straight(stroke: Floats) -> bool:
    chord, offsets = stroke[-1] - stroke[0], stroke - stroke[0]
    areas = offsets[:, 0] * chord[1] - offsets[:, 1] * chord[0]
    return bool(np.abs(areas).max() < STRAIGHT * (chord @ chord))
