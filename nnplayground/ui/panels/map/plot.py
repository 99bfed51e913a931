"""The map of one layer, and what an autoencoder draws all over it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.explain.inside.layer_map import Maps
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.notation.numbers import show_apart
from nnplayground.ui.charts.axes import Scale
from nnplayground.ui.charts.marks import draw_scale
from nnplayground.ui.charts.painting import is_on_screen, thin_pen, write
from nnplayground.ui.charts.pictures import fitted, picture_image, whole_pixels
from nnplayground.ui.charts.plot import Plot
from nnplayground.ui.panels.map import cloud
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.picture import ARROWS

ROOM_FOR_GLYPHS, GLYPH_SIDE, PLATE_SIDE = 340, 18, 112
KEY_STEP = 0.04  # of the map's width or height


class MapView(Plot):
    """A picture with the map's ranges. It is cached, so that a drag only moves the marker."""

    pointed = Signal(object, bool)  # a place on the map, and whether the pointer has moved there pressed
    released = Signal()  # the button, or an arrow key

    def __init__(self, name: str, object_name: str, tip: str) -> None:
        super().__init__(name, object_name, tip)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.maps: Maps | None = None
        self.layer = 0
        self.here: Floats | None = None  # the current input's place
        self.is_cached = True
        self._name_places: dict[int, QPointF] = {}
        self._plate = QRectF()  # of the upright axis's name, which the cross hairs pass behind
        self._last: QPointF | None = None  # arrows go on from here, as the nearest row can lie behind it

    def present(self, maps: Maps | None, layer: int) -> None:
        self.maps, self.layer = maps, layer
        self.replot()

    def paint_marks(self, painter: QPainter) -> None:
        assert self.maps is not None
        maps, graph = self.maps, self.graphs[0]
        large, marker = self.height() > px(ROOM_FOR_GLYPHS), QRectF()
        if self.here is not None and is_on_screen(painter):
            radius, at = 11 if large else 7, graph.point(*self.here)
            cloud.draw_probe_marker(painter, at, graph.area, radius, self._plate)
            marker = QRectF(at, at).adjusted(-px(radius), -px(radius), px(radius), px(radius))
        if self._name_places:  # they make way for the marker
            cloud.draw_names(painter, self._name_places, maps, graph.area, self.text_size + 2 * large, marker)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point(event, False)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point(event, True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ARROWS or not self.graphs:
            super().keyPressEvent(event)
            return
        (across, down), area = ARROWS[event.key()], self.graphs[0].area
        start = self._last if self._last is not None and self.here is not None else area.center()
        self._go(start + QPointF(across * area.width(), down * area.height()) * KEY_STEP, True)
        self.released.emit()

    def _point(self, event: QMouseEvent, moved: bool) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._go(event.position(), moved)

    def _go(self, pixel: QPointF, moved: bool) -> None:
        if self.graphs:
            place = self.graphs[0].value_at(pixel)
            self._last = self.graphs[0].point(*place)
            self.pointed.emit(np.array(place), moved)


class MapPlot(MapView):
    def __init__(self) -> None:
        tip = tr(
            "Each dot is a training sample, placed by what this layer makes of it. The cross hairs mark the "
            "current input. Drag, or use the arrow keys, to try the nearest sample or, in an autoencoder, to "
            "have that place drawn."
        )
        super().__init__(tr("Data map"), "layerMap", tip)
        self.empty_text = tr("Placing the samples…")
        self._y_name = ""

    def plot(self, box: QRectF) -> None:
        if self.maps is None:
            return
        chart = self.maps.layers[self.layer]
        names = ["u₁", "u₂"]
        if chart.units <= 2:
            names = [*(Spot(chart.layer, unit).symbol for unit in range(chart.units)), ""]
        x, y = (Scale(*ends) for ends in chart.ranges)
        if chart.units == 1:
            y = Scale(y.low, y.high, names=("",))
        self.add_graph().lay_out(box, x, y, names[0], self.text_size)
        self._y_name = names[1]

    def paint_labels(self, painter: QPainter) -> None:
        """Paints the samples, the colour bar and the upright axis's name."""
        assert self.maps is not None
        maps, colours, size, line = self.maps, theme.colours(), self.text_size, self.line_height
        area, pixels = self.graphs[0].area, self.graphs[0].pixels(*maps.layers[self.layer].places.T)
        large, schema = area.height() > px(ROOM_FOR_GLYPHS), maps.dataset.schema
        glyphs = large and schema.input.picture is not None
        painter.save()
        painter.setClipRect(area)
        dot = np.clip(0.5 * np.sqrt(area.width() * area.height() / len(pixels)), 2.6, 4 if glyphs else 8)
        cloud.draw_dots(painter, pixels, maps, px(10 * dot) / 10, 0.3 if glyphs else 0.75)
        if glyphs:
            cloud.draw_glyphs(painter, pixels, maps, area, px(GLYPH_SIDE))
        self._name_places = cloud.name_places(pixels, maps, size) if schema.classes else {}
        if not schema.classes:
            low, high = cloud.value_range(maps)
            key = QRectF(area.right() - px(150), area.top(), px(150), line)
            painter.fillRect(key.adjusted(-4, 0, 0, 0), theme.translucent(colours.card, 0.85))
            draw_scale(painter, key, show_apart(low, high))
        painter.restore()
        painter.setFont(theme.font(size))
        self._plate = QRectF()
        if self._y_name:
            plate = self._plate = QRectF(
                area.left(), area.top(), painter.fontMetrics().horizontalAdvance(self._y_name) + 8, line
            )
            painter.fillRect(plate, theme.translucent(colours.card, 0.85))
            write(painter, plate.adjusted(3, 0, 0, 0), self._y_name, colours.muted)


class DecodedGrid(MapView):
    def __init__(self) -> None:
        tip = tr("The same map, with what the network draws for each place. Drag across it.")
        super().__init__(tr("What it draws for each place"), "decodedMap", tip)
        self.images: Floats | None = None  # (rows, columns, pixels)
        self.drawn: Floats | None = None  # for the marked place

    def paint_marks(self, painter: QPainter) -> None:
        """Adds the marked place's image if enlarged, since it then hides the diagram and the answer."""
        super().paint_marks(painter)
        box = self.rect()
        if (
            self.maps is None
            or self.here is None
            or self.drawn is None
            or not is_on_screen(painter)
            or box.height() <= px(ROOM_FOR_GLYPHS)
        ):
            return
        picture = self.maps.dataset.schema.picture
        at, side, away = self.graphs[0].point(*self.here), whole_pixels(picture, px(PLATE_SIDE)), px(16)
        left = at.x() + away if at.x() + away + side < box.right() else at.x() - away - side
        top = at.y() - away - side if at.y() - away - side > box.top() else at.y() + away
        plate = fitted(picture, QRectF(round(left), round(top), side, side))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        painter.drawImage(plate, picture_image(picture, self.drawn))
        painter.setPen(QPen(QColor(theme.colours().accent), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(plate)

    @property
    def cells(self) -> tuple[int, int]:
        """How many images fit across and down."""
        side = px(40 if self.height() > px(ROOM_FOR_GLYPHS) else 21)
        return min(max(self.width() // side, 2), 32), min(max(self.height() // side, 2), 32)

    def plot(self, box: QRectF) -> None:
        if self.maps is not None:
            x, y = (Scale(*ends) for ends in self.maps.layers[self.layer].ranges)
            self.add_graph().lay_out(box, x, y, outside=())

    def paint_labels(self, painter: QPainter) -> None:
        """Paints the grid of images."""
        assert self.maps is not None
        maps, colours, area = self.maps, theme.colours(), self.graphs[0].area.adjusted(0.5, 0.5, -0.5, -0.5)
        painter.setPen(thin_pen(colours.line))
        painter.setBrush(QColor(colours.field))
        painter.drawRoundedRect(area, 4, 4)
        if self.images is not None:
            rows, columns, _ = self.images.shape
            width, height = area.width() / columns, area.height() / rows
            side, ink = 0.84 * min(width, height), QColor(colours.text)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for row, column in np.ndindex(rows, columns):
                place = QRectF(0, 0, side, side)
                place.moveCenter(area.topLeft() + QPointF((column + 0.5) * width, (row + 0.5) * height))
                cloud.draw_glyph(painter, place, maps.dataset.schema.picture, self.images[row, column], ink)
