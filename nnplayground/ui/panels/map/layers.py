"""Every layer's map, small, so that the classes are seen to draw apart from one to the next."""

import math

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from nnplayground.base.i18n import tr
from nnplayground.explain.inside.layer_map import Maps
from nnplayground.ui.charts.frame import Frame
from nnplayground.ui.charts.painting import CENTRE, is_on_screen, thin_pen, write
from nnplayground.ui.panels.map import cloud
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.picture import ARROWS, Picture

GAP, CAPTION, SMALLEST_NAMED = 6, 17, 44


class LayerStrip(Picture):
    picked = Signal(int)

    def __init__(self) -> None:
        tip = tr("The same samples in every layer, from the input to the output. Click one to see it large.")
        super().__init__(tr("Maps of all layers"), "layerMaps", tip)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.maps: Maps | None = None
        self.layer = 0

    def present(self, maps: Maps | None, layer: int) -> None:
        self.maps, self.layer = maps, layer
        self.update()

    def tiles(self, box: QRectF) -> list[QRectF]:
        """The tiles' boxes, in reading order and as large as they can be, with room for a name below each."""
        count, gap = len(self.maps.layers) if self.maps else 0, px(GAP)

        def size(across: int) -> tuple[float, float]:
            width = (box.width() + gap) / across - gap
            height = box.height() / math.ceil(count / across) - px(CAPTION) - 1
            return max(min(width, 1.6 * height), 2), max(min(height, 1.5 * width), 2)

        if not count:
            return []
        across = max(range(1, count + 1), key=lambda each: math.prod(size(each)))
        width, height = size(across)
        steps = width + gap, height + px(CAPTION) + 1
        top = box.top() + (box.height() - steps[1] * math.ceil(count / across)) / 2
        return [
            QRectF(box.left() + n % across * steps[0], top + n // across * steps[1], width, height).adjusted(
                1, 1, -1, 0
            )
            for n in range(count)
        ]

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if (maps := self.maps) is None:
            return
        colours = theme.colours()
        for chart, tile in zip(maps.layers, self.tiles(box), strict=True):
            chosen = chart.layer == self.layer and is_on_screen(painter)
            painter.setPen(QPen(QColor(colours.accent), 1.5) if chosen else thin_pen(colours.line))
            painter.setBrush(QColor(colours.field))
            painter.drawRoundedRect(tile, 4, 4)
            inside, area = tile.adjusted(2, 2, -2, -2), tile.width() * tile.height()
            places = chart.places[: int(area / 14)]
            painter.save()
            painter.setClipRect(inside)
            if not inside.isEmpty():
                dot = min(max(0.4 * math.sqrt(area / max(len(places), 1)), 2), 5)
                cloud.draw_dots(painter, Frame(inside, *chart.ranges).pixels(*places.T), maps, dot, 0.8)
            painter.restore()
            named = tile.width() >= px(SMALLEST_NAMED)
            name = maps.now.network.architecture.layer_name(chart.layer) if named else str(chart.layer)
            painter.setFont(theme.font(11, strong=chosen))
            under = QRectF(tile.left() - 3, tile.bottom(), tile.width() + 6, px(CAPTION))
            write(painter, under, name, colours.text if chosen else colours.muted, CENTRE)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS and self.maps is not None:
            self.picked.emit(min(max(self.layer + sum(ARROWS[event.key()]), 0), len(self.maps.layers) - 1))
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for layer, tile in enumerate(self.tiles(QRectF(self.rect()))):
            if tile.adjusted(0, 0, 0, px(CAPTION)).contains(event.position()):
                self.picked.emit(layer)
