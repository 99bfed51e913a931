"""Turning a surface into pixels with NumPy alone, by the floating horizon.

Without perspective, a column of pixels looks along one straight line across the floor. Walking that line
from front to back, the surface shows wherever it passes the highest or lowest point so far. That is two
running extremes and one `repeat` for the whole picture, with hidden parts and cliffs right by construction.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from nnplayground.data.dataset import Floats, Indices
from nnplayground.explain.surfaces.neurons import Surface

PITCH_RANGE = (0.12, math.pi / 2)
MESH_CELLS = 8
SHADES = 64
SCALE_COLOURS = 255
MOST_CANDIDATES = 12


@dataclass(frozen=True)
class Camera:
    yaw: float = 0.55
    pitch: float = 0.55  # 0 looks from the side, π/2 from above
    box_height: float = 0.58  # the floor is 1 × 1

    def turned(self, yaw: float, pitch: float) -> "Camera":
        return Camera(
            (self.yaw + yaw) % math.tau, min(max(self.pitch + pitch, PITCH_RANGE[0]), PITCH_RANGE[1])
        )

    @cached_property
    def matrix(self) -> Floats:
        """The projection matrix: row k is what a step along axis k does to right, up, and away."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        tilt, rise = math.sin(self.pitch), self.box_height * math.cos(self.pitch)
        return np.array([[cos, sin * tilt, sin], [-sin, cos * tilt, cos], [0, rise, 0]])

    def project(self, places: Floats) -> Floats:
        """Projects places in the unit box to right, up and away, counted from the box's centre."""
        return (places - 0.5) @ self.matrix

    @property
    def extent(self) -> tuple[float, float]:
        """Room for the box at any yaw, so that turning it does not zoom."""
        return math.sqrt(2), math.sqrt(2) * math.sin(self.pitch) + self.box_height * math.cos(self.pitch)


@dataclass(frozen=True, eq=False)
class Raster:
    pixels: NDArray[np.uint32]  # 0xAARRGGBB, top row first; it covers `Camera.extent`
    lowest: Indices  # the two horizons, (columns, samples)
    highest: Indices


class Sightlines:
    """The places where each column of pixels crosses the floor, shared by all surfaces of one size."""

    def __init__(
        self, camera: Camera, width: int, height: int, samples: int, side: int, line_width: float = 1.0
    ) -> None:
        self.camera, self.width, self.height, self.side = camera, width, height, side
        wide, tall = camera.extent
        cos, sin = (
            value if abs(value) > 1e-6 else 1e-6 for value in (math.cos(camera.yaw), math.sin(camera.yaw))
        )
        right = ((np.arange(width) + 0.5) / width - 0.5) * wide
        # The floor's point at (right, away) is x = right·cos + away·sin, y = away·cos − right·sin.
        self._near = np.maximum(-right * cos / sin - 0.5 / abs(sin), right * sin / cos - 0.5 / abs(cos))
        far = np.minimum(-right * cos / sin + 0.5 / abs(sin), right * sin / cos + 0.5 / abs(cos))
        self._misses = far <= self._near
        self._near[self._misses] = 0
        self._length = np.where(self._misses, 1e-9, far - self._near)
        self.samples, self.line_width = samples, line_width
        along = np.linspace(0, 1, self.samples, dtype=np.float32)
        away = self._near.astype(np.float32)[:, None] + self._length.astype(np.float32)[:, None] * along
        across = right.astype(np.float32)[:, None]
        x, y = (across * cos + away * sin + 0.5).clip(0, 1), (away * cos - across * sin + 0.5).clip(0, 1)
        self.rise = np.float32(camera.box_height * math.cos(camera.pitch) * height / tall)
        self.floor = away * np.float32(math.sin(camera.pitch) * height / tall) + (height - self.rise + 1) / 2
        reach = np.float32(side - 1.001)
        self._cells = np.floor(y * reach).astype(np.intp) * side + np.floor(x * reach).astype(np.intp)
        self._dx, self._dy = (place * reach - np.floor(place * reach) for place in (x, y))
        to_line = np.minimum(*(np.abs(p * MESH_CELLS - np.rint(p * MESH_CELLS)) for p in (x, y)))
        self.mesh = (1 - to_line * np.float32(width / wide / MESH_CELLS / line_width)).clip(0, 1)

    def read(self, values: Floats) -> Floats:
        """Bilinear interpolation between the nodes, at every sample."""
        nodes = np.zeros(self.side * (self.side + 1) + 1, np.float32)
        nodes[: values.size] = values.ravel()
        a, b, c, d = (nodes[start:].take(self._cells) for start in (0, 1, self.side, self.side + 1))
        a += (b - a) * self._dx
        c += (d - c) * self._dx
        return np.asarray(a + (c - a) * self._dy)

    def draw(self, heights: Floats, colours: NDArray[np.uint32]) -> Raster:
        """Rasterises a surface whose `heights` (0…1) and `colours` are given at the samples."""
        ups = (self.floor + heights * self.rise).clip(0, self.height).astype(np.intp)
        ups[self._misses] = 0
        lowest, highest = np.minimum.accumulate(ups, axis=1), np.maximum.accumulate(ups, axis=1)
        if (lowest[:, -1] == lowest[:, 0]).all():  # no underside shows, as is usual
            lowest_run, underside = lowest[:, :1], colours[:, :0]
        else:
            lowest_run, underside = lowest[:, ::-1], colours[:, :0:-1]
            underside = underside - (underside >> 3 & 0x1F1F1F)
        start, clear = np.zeros((self.width, 1), np.intp), np.zeros((self.width, 1), np.uint32)
        edges = np.concatenate([start, lowest_run, highest[:, 1:], start + self.height], axis=1)
        counts = edges[:, 1:] - edges[:, :-1]
        runs = np.concatenate([clear, underside, colours[:, 1:], clear], axis=1)
        columns = np.repeat(runs.ravel(), counts.ravel()).reshape(self.width, self.height)
        return Raster(columns.T[::-1], lowest, highest)

    def hidden(self, raster: Raster, places: Floats) -> NDArray[np.bool_]:
        """Which of these points in the unit box lie behind the surface."""
        right, up, away = self.camera.project(places).T
        wide, tall = self.camera.extent
        column = ((right / wide + 0.5) * self.width).astype(np.intp).clip(0, self.width - 1)
        along = (away - 0.04 - self._near[column]) / self._length[column]  # a point on the surface shows
        sample = (along.clip(0, 1) * (self.samples - 1)).astype(np.intp)
        pixel, slack = (up / tall + 0.5) * self.height, self.height / 80
        return np.asarray(
            (raster.lowest[column, sample] + slack < pixel) & (pixel < raster.highest[column, sample] - slack)
        )


def shaded_palette(colours: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """For each colour, `SHADES` shades from black through the colour itself to white."""
    channels = np.stack([colours >> shift & 255 for shift in (16, 8, 0)], axis=-1)[:, None].astype(float)
    light = np.linspace(-1, 1, SHADES)[:, None]
    mixed = np.rint(channels + np.abs(light) * (255 * (light > 0) - channels)).astype(np.uint32)
    return np.asarray(
        0xFF000000 | mixed[..., 0] << 16 | mixed[..., 1] << 8 | mixed[..., 2], np.uint32
    ).ravel()


def heights_of(surface: Surface, values: Floats) -> Floats:
    """The values as heights from 0 to 1 up the box."""
    low, high = surface.span
    return np.zeros_like(values) if surface.flat else (values - low) / (high - low)


def colour_places(surface: Surface, values: Floats) -> Floats:
    """The values as places in a palette of `SCALE_COLOURS`."""
    middle, reach = (0.5, 0.5) if surface.of_class is not None else surface.tint
    return np.asarray((((values - middle) / reach).clip(-1, 1) + 1) * (SCALE_COLOURS // 2))


def rasterise(surface: Surface, lines: Sightlines, palette: NDArray[np.uint32], dark: bool) -> Raster:
    """Renders a surface. `palette` is from `shaded_palette`: of a scale, or of the classes' colours."""
    ink = 1 if dark else -1  # which way lines stand out
    if surface.contest is None:
        nodes = heights_of(surface, surface.values)
        heights, light = lines.read(nodes), lines.read(_lighting(nodes, lines.camera, dark))
        colours = lines.read(colour_places(surface, surface.values) + 0.5).astype(np.intp)
    else:
        colours = _winners(surface.contest, lines)
        heights = heights_of(surface, colours.astype(np.float32))
        edges = np.zeros(colours.shape, bool)
        edges[:, 1:] = colours[:, 1:] != colours[:, :-1]
        if surface.flat:
            edges[1:] |= colours[1:] != colours[:-1]
        if surface.flat and lines.line_width >= 2:
            edges[:, :-1] |= edges[:, 1:]
            edges[:-1] |= edges[1:]
        light = edges * np.float32(0.75 * ink if surface.flat else -0.16) + np.float32(0.1 * dark)
        if surface.is_class:
            colours %= len(palette) // SHADES
        else:
            colours = colour_places(surface, colours.astype(np.float32)).astype(np.intp)
    mesh = lines.mesh * np.float32(0.13 * ink)
    if surface.contest is not None:
        mesh *= ~edges
    shades = ((light + mesh + 1) * (SHADES / 2)).astype(np.intp)
    return lines.draw(heights, palette.take(colours * SHADES + shades, mode="clip"))


def _winners(contest: Floats, lines: Sightlines) -> Indices:
    wins = np.bincount(contest.argmax(axis=0).ravel())
    first, *others = sorted(np.argsort(-wins)[: min(np.count_nonzero(wins), MOST_CANDIDATES)])
    best = lines.read(contest[first])
    winners = np.full(best.shape, first, np.intp)
    for candidate in others:
        scores = lines.read(contest[candidate])
        winners[scores > best] = candidate
        np.maximum(best, scores, out=best)
    return winners


@cache
def _derivatives(side: int) -> Floats:
    """Finite differences as a matrix, which is far quicker to apply than `np.gradient`."""
    return np.asarray(np.gradient(np.eye(side), 1 / (side - 1), axis=0))


def _lighting(heights: Floats, camera: Camera, dark: bool) -> Floats:
    """The shading at each node, by Lambert's law with a lamp above the viewer's left shoulder."""
    derivatives = _derivatives(len(heights)) * camera.box_height
    derivative_y, derivative_x = derivatives @ heights, heights @ derivatives.T
    lamp = camera.yaw + 0.9
    facing = 0.6 * (derivative_x * math.sin(lamp) + derivative_y * math.cos(lamp)) + 0.8
    lit = (facing / np.sqrt(1 + derivative_x**2 + derivative_y**2)).clip(-0.2, 1)
    return np.asarray(0.3 * (lit - 0.8) + (0.14 if dark else -0.03))
