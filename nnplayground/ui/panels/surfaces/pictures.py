"""Painting one picture: a surface, a curve, or a cloud of warped points."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen

from nnplayground.data.dataset import Floats
from nnplayground.explain.input_space.plane import Plane
from nnplayground.explain.surfaces import raster
from nnplayground.explain.surfaces.neurons import PlottedRows, Surface
from nnplayground.explain.surfaces.warp import Cloud
from nnplayground.state.checkpoint import subscript
from nnplayground.ui.charts.box import NUMBERED_FROM, BoxAxis, FlatBox, box_of
from nnplayground.ui.charts.painting import polygon
from nnplayground.ui.charts.relief import RenderCache
from nnplayground.ui.panels.surfaces.marks import draw_input, draw_lines, draw_rows
from nnplayground.ui.style import theme

BEHIND = 0.3  # the opacity of a point that the surface hides
MAP_PITCH = 1.0
POINTS_FROM = 64  # pixels of width
WASH_STOPS = 32
CLASS_WASH, CHANCE_WASH, SCALE_WASH = 0.45, 0.6, 0.8  # short of the full colour, so that points stand out


@dataclass(frozen=True, eq=False)
class SurfaceScene:
    """What the pictures on screen have in common."""

    plane: Plane
    rows: PlottedRows
    probe: Floats | None  # its place on the plane

    @property
    def axes(self) -> list[BoxAxis]:
        symbols = (f"x{subscript(column + 1)}" for column in self.plane.columns)
        return [BoxAxis(*each) for each in zip(self.plane.names, self.plane.ranges, symbols, strict=True)]


def draw_surface(
    painter: QPainter,
    room: QRectF,
    scene: SurfaceScene,
    surface: Surface,
    camera: raster.Camera,
    cache: RenderCache,
) -> None:
    if surface.flat:  # a map is easier to read from higher up
        camera = raster.Camera(camera.yaw, max(camera.pitch, MAP_PITCH), 0)
    box, colours = box_of(camera, room.width(), room.height(), theme.px(100) / 100), theme.colours()
    box.draw_back(painter, walls=not surface.flat)
    drawn = cache.image_of(surface, box, _palette(colours, surface.of_class, surface.is_class))
    painter.drawImage(box.area, drawn.image)
    box.draw_labels(painter, scene.axes if surface.flat else [*scene.axes, BoxAxis("", surface.span)])
    if (heights := _row_heights(scene, surface, box.area)) is not None:
        places = np.column_stack([scene.rows.places, heights])
        if scene.rows.are_corners:
            stems = np.stack([places * (1, 1, 0), places], axis=1)
            draw_lines(painter, box.pixels(stems), theme.translucent(colours.muted, 0.6))
        behind = drawn.lines.hidden(drawn.pixels, places) & (not scene.rows.are_corners)
        draw_rows(painter, scene.rows, box.pixels(places), _point_size(box.area), np.where(behind, BEHIND, 1))
    if scene.probe is not None:
        up = float(raster.heights_of(surface, np.array(surface.at_probe)).clip(0, 1))
        at, foot = box.pixels(np.array([[*scene.probe, up], [*scene.probe, 0]]))
        _mark_input(painter, box.area, scene.rows, surface, at, foot)


def draw_profile(painter: QPainter, room: QRectF, scene: SurfaceScene, surface: Surface) -> None:
    sheet, colours = FlatBox(room, 2.2), theme.colours()
    sheet.draw_back(painter)
    values, (low, high) = surface.values, surface.span
    across = np.linspace(0, 1, len(values))
    palette = _palette(colours, surface.of_class, surface.is_class)
    places = values if surface.is_class else raster.colour_places(surface, values)
    tints = palette.reshape(-1, raster.SHADES)[:, raster.SHADES // 2].take(
        places.astype(np.intp), mode="wrap"
    )
    wash = QLinearGradient(sheet.area.topLeft(), sheet.area.topRight())
    every = 1 if surface.is_class else max(len(values) // WASH_STOPS, 1)
    stops = zip(across[::every].tolist(), tints[::every].tolist(), strict=True)
    wash.setStops([(x, QColor.fromRgb(tint)) for x, tint in stops])
    if surface.flat:
        painter.fillRect(sheet.area, wash)
    else:
        curve = np.column_stack([across, raster.heights_of(surface, values)])
        base = float(np.clip(-low / (high - low), 0, 1))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(wash)
        painter.setOpacity(0.55)
        outline = polygon(sheet.pixels(np.vstack([curve, [1, base], [0, base]])))
        painter.drawPolygon(outline)
        painter.setOpacity(1)
        painter.setPen(colours.text)
        painter.drawPolyline(outline.first(len(curve)))
    sheet.draw_labels(painter, [*scene.axes, BoxAxis("", (0, 0) if surface.flat else surface.span)])
    if (heights := _row_heights(scene, surface, sheet.area)) is not None:
        points = np.column_stack([scene.rows.places, heights + surface.flat / 2])
        draw_rows(painter, scene.rows, sheet.pixels(points), _point_size(sheet.area))
    if scene.probe is not None:
        up = float(raster.heights_of(surface, np.array(surface.at_probe)).clip(0, 1)) + surface.flat / 2
        at, foot = sheet.pixels(np.array([[*scene.probe, up], [*scene.probe, 0]]))
        _mark_input(painter, sheet.area, scene.rows, surface, at, foot)


def draw_cloud(
    painter: QPainter, room: QRectF, scene: SurfaceScene, cloud: Cloud, camera: raster.Camera
) -> None:
    colours = theme.colours()
    in_3d, zoom = len(cloud.axes) == 3, theme.px(100) / 100
    frame = box_of(camera, room.width(), room.height(), zoom) if in_3d else FlatBox(room, 1)
    frame.draw_back(painter)
    draw_lines(painter, frame.pixels(cloud.lines), theme.translucent(colours.faint, 0.6))
    size = 1.15 * _point_size(frame.area)
    draw_rows(painter, scene.rows, frame.pixels(cloud.points), size)
    if cloud.divider is not None and len(cloud.divider):
        painter.setPen(QPen(QColor(colours.text), 1 if in_3d else 1.5))
        painter.setBrush(theme.translucent(colours.text, 0.08))
        painter.drawPolygon(polygon(frame.pixels(cloud.divider)))
    axes = [
        BoxAxis(name, span if name else (0, 0)) for name, span in zip(cloud.axes, cloud.spans, strict=True)
    ]
    frame.draw_labels(painter, axes)
    if scene.probe is not None:
        draw_input(painter, frame.pixels(cloud.probe.clip(0, 1)), None, size, scene.rows, None)


def _row_heights(scene: SurfaceScene, surface: Surface, area: QRectF) -> Floats | None:
    crowded = area.width() < theme.px(POINTS_FROM) and not (scene.rows.are_corners or surface.flat)
    if surface.at_rows is None or crowded or not len(scene.rows.answers):
        return None
    return raster.heights_of(surface, surface.at_rows).clip(0, 1)


def _mark_input(
    painter: QPainter, area: QRectF, rows: PlottedRows, surface: Surface, at: Floats, foot: Floats
) -> None:
    worth_a_number = area.width() >= theme.px(NUMBERED_FROM) * 0.8 and not surface.is_class
    draw_input(painter, at, foot, _point_size(area), rows, surface.at_probe if worth_a_number else None)


def _point_size(area: QRectF) -> float:
    return min(max(0.33 * math.sqrt(area.width()), 2.6), theme.px(7))


@lru_cache(maxsize=32)
def _palette(colours: theme.Theme, of_class: int | None, by_class: bool) -> NDArray[np.uint32]:
    def faded(colour: QColor, share: float) -> int:
        start, end = (np.array(each.getRgb()) for each in (QColor(colours.zero), colour))
        return QColor(*np.rint(start + share * (end - start)).astype(int).tolist()).rgb()

    if by_class:
        shades = [faded(QColor(each), CLASS_WASH) for each in colours.classes]
    elif of_class is not None:
        shades = [
            faded(colours.of_class(of_class), share)
            for share in np.linspace(0, CHANCE_WASH, raster.SCALE_COLOURS)
        ]
    else:
        shades = [
            colours.signed(value).rgb()
            for value in np.linspace(-SCALE_WASH, SCALE_WASH, raster.SCALE_COLOURS)
        ]
    return raster.shaded_palette(np.array(shades, np.uint32))
