"""A surface's image inside a `Box`: coarse while it moves, and with smooth edges at rest."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QImage

from nnplayground.explain.surfaces import raster
from nnplayground.explain.surfaces.neurons import Surface
from nnplayground.ui.charts.box import Box
from nnplayground.ui.style import theme

MOVING_SAMPLES, RESTING_SAMPLES = 30_000, 900_000  # for one picture

sightlines = lru_cache(maxsize=4)(raster.Sightlines)


@dataclass(frozen=True, eq=False)
class Drawn:
    detail: float  # samples across one pixel
    lines: raster.Sightlines
    pixels: raster.Raster
    image: QImage


class RenderCache:
    """Makes one picture's image and keeps it, so that marks can move over it and leave it sharp."""

    def __init__(self) -> None:
        self.sharp = False
        self.moving_samples = MOVING_SAMPLES
        self._last: tuple[object, Drawn] | None = None

    def image_of(self, surface: Surface, box: Box, palette: NDArray[np.uint32]) -> Drawn:
        colours, shape = theme.colours(), surface.values if surface.contest is None else surface.contest
        look = surface.span, surface.tint, surface.of_class, surface.is_class, colours.name
        key = shape.tobytes(), look, box.camera, box.area.width()
        samples, most = (RESTING_SAMPLES, 2) if self.sharp else (self.moving_samples, 1)
        detail = min(math.sqrt(samples) / box.area.width(), most)
        if self._last is None or self._last[0] != key or self._last[1].detail < detail:
            lines = _sightlines_for(surface, box, detail)
            pixels = raster.rasterise(surface, lines, palette, colours is theme.DARK)
            self._last = key, Drawn(detail, lines, pixels, theme.image_of(pixels.pixels))
        return self._last[1]


def _sightlines_for(surface: Surface, box: Box, detail: float) -> raster.Sightlines:
    camera = box.camera
    across = 2 if detail > 1 else detail  # only a whole factor scales down without ripples
    width, height = (
        round(box.area.width() * across),
        round(box.area.height() * max(across, min(1, 2 * across))),
    )
    samples = round(box.area.width() * detail**2 / across * (0.45 + 0.45 * math.sin(camera.pitch)))
    return sightlines(camera, width, height, max(samples, 8), len(surface.values), max(across, 1) * 1.1)
