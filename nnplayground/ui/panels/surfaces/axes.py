"""The frames that pictures are drawn in: a box in 3-D, and a sheet in 2-D.

Places are 0…1 along each axis, and pixels count from the corner of the picture's room.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter, QPolygonF

from nnplayground.data.dataset import Floats
from nnplayground.explain.numbers import show
from nnplayground.explain.surfaces.raster import Camera
from nnplayground.ui import theme
from nnplayground.ui.charts.axes import ticks
from nnplayground.ui.charts.painting import polygon
from nnplayground.ui.panels.surfaces.marks import write_at

FLOOR = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
UP = np.array([0.0, 0, 1])
NAMED_FROM, NUMBERED_FROM = 80, 190  # widths in pixels; smaller pictures have no room for them


class Axis(NamedTuple):
    name: str
    span: tuple[float, float]

    @property
    def ends(self) -> list[str]:
        """With more digits where the two are close together."""
        low, high = self.span
        return [show(end, 2 if high - low > max(-low, high) / 2 else 4) for end in self.span]

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Two to five round numbers, and their places."""
        low, high = self.span
        return [((value - low) / (high - low), text) for value, text in ticks(self.span, 4).items()]


class Box:
    """Get one from `box_of`: pictures of one size share its geometry."""

    def __init__(self, camera: Camera, width: float, height: float, zoom: float) -> None:
        self.camera, self._width, self._zoom = camera, width, zoom
        margin = zoom * (2 if height < zoom * NUMBERED_FROM * 0.85 else 12)
        wide, tall = camera.extent
        scale = max(min((width - 4 * margin) / wide, (height - margin) / tall), 8)
        across, up = round(wide * scale), round(tall * scale)
        self.area = QRectF((width - across) // 2, (height - margin - up) // 2, across, up)
        self._middle = np.array(self.area.center().toTuple())
        self._to_pixels = camera.matrix[:, :2] * (across / wide, -up / tall)
        self._floor_seen = camera.project(FLOOR)

    def pixels(self, places: Floats) -> Floats:
        return np.asarray((places - 0.5) @ self._to_pixels + self._middle)

    def draw_back(self, painter: QPainter, walls: bool = True) -> None:
        colours = theme.colours()
        painter.setPen(colours.border)
        painter.setBrush(QColor(colours.field))
        painter.drawPolygon(self._floor)
        if walls:
            painter.setPen(colours.line)
            painter.drawLines(self._walls)

    def draw_labels(self, painter: QPainter, axes: Sequence[Axis]) -> None:
        """Along the two front edges of the floor and, given a third axis, up the left edge."""
        colours, width, zoom = theme.colours(), self.area.width(), self._zoom
        numbered = width >= zoom * NUMBERED_FROM
        size = 10 if numbered else 9
        painter.setPen(colours.muted)
        for axis, edge in zip(axes, self._front_edges if width >= zoom * NAMED_FROM else (), strict=False):
            self._label_edge(painter, axis, *edge, numbered)
        if len(axes) == 3 and self.camera.pitch < 1.3:
            x, bottom, top = self._post.x1(), self._post.y1(), self._post.y2()
            low, high = axes[2].ends
            for text, y, beyond in ((high, top, -7), (low, bottom, 8)):
                if width >= zoom * NAMED_FROM:
                    write_at(painter, text, max(x, 3 * zoom * len(text)), y + beyond * zoom, size)
                else:
                    write_at(painter, text, max(x - 2, 5.5 * zoom * len(text)), y, size, 1)
            if axes[2].name:
                write_at(painter, axes[2].name, x - 2, (top + bottom) / 2, size, 1)
            painter.setPen(colours.faint)
            painter.drawLine(self._post)

    @cached_property
    def _floor(self) -> QPolygonF:
        return polygon(self.pixels(FLOOR))

    @cached_property
    def _walls(self) -> list[QLineF]:
        far = FLOOR[(self._floor_seen[:, 2].argmax() + np.array([-1, 0, 1])) % 4]
        edges = np.array([*((corner, corner + UP) for corner in far), far[:2] + UP, far[1:] + UP])
        return [QLineF(*ends) for ends in self.pixels(edges).reshape(-1, 4).tolist()]

    @cached_property
    def _post(self) -> QLineF:
        corner = FLOOR[self._floor_seen[:, 0].argmin()]
        return QLineF(*self.pixels(np.array([corner, corner + UP])).ravel().tolist())

    @cached_property
    def _front_edges(self) -> list[tuple[Floats, Floats, Floats]]:
        """For each of the floor's axes: the pixels of its low end, its run, and a step outwards."""
        edges = []
        for along, across in ((0, 1), (1, 0)):
            at_high_end = self.camera.matrix[across, 2] < 0
            outward = self._to_pixels[across] * (1 if at_high_end else -1)
            start = self.pixels(np.eye(3)[across] * at_high_end)
            edges.append((start, self._to_pixels[along], outward / np.hypot(*outward) * self._zoom))
        return edges

    def _label_edge(
        self, painter: QPainter, axis: Axis, start: Floats, run: Floats, outward: Floats, numbered: bool
    ) -> None:
        for place, text in axis.ticks if numbered else ():
            at = start + run * place
            painter.drawLine(QLineF(*at, *(at + 3 * outward)))
            if 0.06 < place < 0.94:  # corners are shared with the other axes
                x, y = at + 12 * outward + (0, 2)
                write_at(painter, text, x, y, 9)
        x, y = (start + run / 2 + outward * (26 if numbered else 6) + (0, 4 * self._zoom)).tolist()
        align = 0.5 - 0.5 * min(max(1.5 * float(outward[0]) / self._zoom, -1), 1)
        room = min(x / max(align, 0.01), (self._width - x) / max(1 - align, 0.01)) + theme.GRID
        write_at(painter, axis.name, x, y, 11 if numbered else 9, align, max(room, 16))


box_of = lru_cache(maxsize=8)(Box)


class Sheet:
    def __init__(self, room: QRectF, widest: float) -> None:
        """At most `widest` times as wide as it is high."""
        inner = room.adjusted(theme.px(25), theme.px(3), -theme.px(4), -theme.px(15))
        width = round(max(min(inner.width(), inner.height() * widest), 8))
        height = round(max(min(inner.height(), width * widest), 8))
        left = max(inner.left(), (room.width() - width) // 2)
        self.area = QRectF(left, round(inner.center().y() - height / 2), width, height)

    def pixels(self, places: Floats) -> Floats:
        area = self.area
        return places * (area.width(), -area.height()) + (area.left(), area.bottom())

    def draw_back(self, painter: QPainter) -> None:
        painter.setPen(theme.colours().line)
        painter.setBrush(QColor(theme.colours().field))
        painter.drawRect(self.area.adjusted(-0.5, -0.5, 0.5, 0.5))

    def draw_labels(self, painter: QPainter, axes: Sequence[Axis]) -> None:
        area, (across, up) = self.area, axes
        size = 10 if area.width() >= theme.px(NUMBERED_FROM) else 9
        painter.setPen(theme.colours().muted)
        y, room = area.bottom() + theme.px(8), area.width() + theme.px(16)
        if area.width() >= theme.px(NAMED_FROM):
            room -= theme.px(64)
            for side, text in enumerate(across.ends):
                write_at(painter, text, area.left() + side * area.width(), y, size, side)
        write_at(painter, across.name, area.center().x(), y, size, room=room)
        if up.span[0] < up.span[1]:
            for side, text in enumerate(up.ends):
                write_at(
                    painter, text, area.left() - 3, area.bottom() - 3 - side * (area.height() - 6), size, 1
                )
        if up.name:
            painter.save()
            painter.translate(area.left() - theme.px(9), area.center().y())
            painter.rotate(-90)
            write_at(painter, up.name, 0, 0, size, room=area.height() - theme.px(20))
            painter.restore()
