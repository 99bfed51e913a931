"""The frames that pictures are drawn in: a box in 3-D, and a sheet in 2-D.

Places are 0…1 along each axis, and pixels count from the corner of the picture's room.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPolygonF, QStaticText

from nnplayground.data.dataset import Floats
from nnplayground.explain.notation.numbers import show
from nnplayground.explain.surfaces.raster import Camera
from nnplayground.ui.charts.axes import ticks
from nnplayground.ui.charts.painting import polygon
from nnplayground.ui.style import theme

FLOOR = np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
UP = np.array([0.0, 0, 1])
NAMED_FROM, NUMBERED_FROM = 125, 190  # widths in pixels; smaller pictures have no room for them
LARGE_FROM = 320


def write_at(
    painter: QPainter,
    text: str,
    x: float,
    y: float,
    size: int,
    align: float = 0.5,
    room: float = 120,
    strong: bool = False,
) -> None:
    """Writes one line around the height y. `align` 0 starts it at x, and 1 ends it there."""
    font, line, width, height = _typeset(text, size, strong, int(room) // 4 * 4, theme.px(100))
    painter.setFont(font)
    painter.drawStaticText(QPointF(x - align * width, y - height / 2), line)


@lru_cache(maxsize=256)
def _typeset(text: str, size: int, strong: bool, room: int, zoom: int) -> tuple[QFont, QStaticText, int, int]:
    """A shaped line of text, cached for each zoom because shaping takes longer than drawing a surface."""
    font = theme.font(size, strong)
    metrics = QFontMetrics(font)
    line = QStaticText(metrics.elidedText(" ".join(text.splitlines()), Qt.TextElideMode.ElideRight, room))
    line.setTextFormat(Qt.TextFormat.PlainText)
    return font, line, metrics.horizontalAdvance(line.text()), metrics.height()


def text_size(width: float) -> int:
    """The text size for the labels of a picture that wide."""
    return 13 if width >= theme.px(LARGE_FROM) else 11


class BoxAxis(NamedTuple):
    name: str
    span: tuple[float, float]
    symbol: str = ""  # stands in for a name that does not fit

    @property
    def ends(self) -> list[str]:
        """The two ends as text, with more digits where they are close together."""
        low, high = self.span
        return [show(end, 2 if high - low > max(-low, high) / 2 else 4) for end in self.span]

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Two to five round numbers, and their places."""
        low, high = self.span
        return [((value - low) / (high - low), text) for value, text in ticks(self.span, 4).items()]


class Box:
    """The 3-D box around a surface. Get one from `box_of`: pictures of one size share its geometry."""

    def __init__(self, camera: Camera, width: float, height: float, zoom: float) -> None:
        self.camera, self._width, self._zoom = camera, width, zoom
        margin = zoom * (
            0 if min(width, 1.18 * height) < zoom * NUMBERED_FROM else max(12, height / zoom / 20)
        )
        wide, tall = camera.extent
        scale = max(min((width - 3 * margin) / wide, (height - margin) / tall), 8)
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

    def draw_labels(self, painter: QPainter, axes: Sequence[BoxAxis]) -> None:
        """Labels the two front edges of the floor and, given a third axis, the left edge."""
        colours, width, zoom = theme.colours(), self.area.width(), self._zoom
        numbered = width >= zoom * NUMBERED_FROM
        size = text_size(width)
        painter.setPen(colours.muted)
        for axis, edge in zip(axes, self._front_edges if width >= zoom * NAMED_FROM else (), strict=False):
            self._label_edge(painter, axis, *edge, numbered)
        if len(axes) == 3 and self.camera.pitch < 1.3:
            x, bottom, top = self._post.x1(), self._post.y1(), self._post.y2()
            low, high = axes[2].ends
            for text, y, beyond in ((high, top, -9), (low, bottom, 10)):
                if numbered:  # beside the post, clear of the floor's numbers
                    write_at(
                        painter, text, max(x - 4, 8 * zoom * len(text)), y + min(beyond, -2) * zoom, size, 1
                    )
                else:
                    write_at(painter, text, max(x, 3 * zoom * len(text)), y + beyond * zoom, size)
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
        self, painter: QPainter, axis: BoxAxis, start: Floats, run: Floats, outward: Floats, numbered: bool
    ) -> None:
        size = text_size(self.area.width())
        for place, text in axis.ticks if numbered else ():
            at = start + run * place
            painter.drawLine(QLineF(*at, *(at + 3 * outward)))
            if 0.12 < place < 0.88:  # corners are shared with the other axes
                x, y = at + (size + 2) * outward + (0, 2)
                write_at(painter, text, x, y, size)
        x, y = (start + run / 2 + outward * (2.4 * size if numbered else 7) + (0, 4 * self._zoom)).tolist()
        align = 0.5 - 0.5 * min(max(1.5 * float(outward[0]) / self._zoom, -1), 1)
        room = min(x / max(align, 0.01), (self._width - x) / max(1 - align, 0.01)) + theme.GRID
        size, room = size + numbered, max(room, 16)
        fits = _typeset(axis.name, size, False, int(room) // 4 * 4, theme.px(100))[1].text() == axis.name
        write_at(painter, axis.name if fits else axis.symbol or axis.name, x, y, size, align, room)


box_of = lru_cache(maxsize=8)(Box)


class FlatBox:
    def __init__(self, room: QRectF, widest: float) -> None:
        """Fits the frame into the room, at most `widest` times as wide as it is high."""
        inner = room.adjusted(theme.px(28), theme.px(3), -theme.px(4), -theme.px(18))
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

    def draw_labels(self, painter: QPainter, axes: Sequence[BoxAxis]) -> None:
        area, (across, up) = self.area, axes
        size = text_size(area.width())
        painter.setPen(theme.colours().muted)
        y, room = area.bottom() + theme.px(10), area.width() + theme.px(16)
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
