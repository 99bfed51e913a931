"""The stages side by side, sharing one rotation."""

import math
from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QResizeEvent,
    QStaticText,
    QTextOption,
    QTransform,
)
from PySide6.QtWidgets import QApplication

from nnplayground.explain.selection import Spot
from nnplayground.explain.surfaces.neurons import Surface
from nnplayground.explain.surfaces.raster import Camera
from nnplayground.explain.surfaces.walk import WalkStage
from nnplayground.explain.surfaces.warp import Cloud
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.charts.painting import say
from nnplayground.ui.panels.surfaces.layout import GAP, LABEL, PICTURE_SHAPE, TITLE, Arrangement, Tile
from nnplayground.ui.panels.surfaces.marks import write_at
from nnplayground.ui.panels.surfaces.pictures import (
    RenderCache,
    SurfaceScene,
    draw_cloud,
    draw_profile,
    draw_surface,
)
from nnplayground.ui.text import sentence
from nnplayground.ui.widgets.picture import ARROWS, ENTER, Picture

RADIANS_PER_PIXEL, RADIANS_PER_KEY = 0.01, 0.1
# Samples across all surfaces together: few while anything moves, and plenty once it has come to rest.
MOVING_SAMPLES, RESTING_SAMPLES = 80_000, 450_000
REST_MILLISECONDS = 350  # longer than the wait between two pictures of training


class SurfacesCanvas(Picture):
    picked = Signal(object)  # a Spot
    opened = Signal(object)

    def __init__(self) -> None:
        tip = tr(
            "Height is the neuron's value at each input, and the ring is the probe. "
            "Drag or use the arrow keys to turn; Home turns back. Click a surface, or press N, to select "
            "its neuron; double-click or press Enter to see it alone."
        )
        super().__init__(tr("Surfaces"), "surfacesCanvas", tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.camera = Camera()
        self.stages: Sequence[WalkStage[Surface | Cloud]] = ()
        self.arrangement = Arrangement((), self.size())
        self.selected: Spot | None = None
        self._render_cache = RenderCache()
        self._scene: SurfaceScene | None = None
        self._pressed_at: QPointF | None = None
        self._dragging = False
        self._resting = QTimer(self, singleShot=True, interval=REST_MILLISECONDS)
        self._resting.timeout.connect(self.update)

    def present(
        self, scene: SurfaceScene | None, stages: Sequence[WalkStage[Surface | Cloud]], moving: bool
    ) -> None:
        self._scene, self.stages = scene, stages
        self.arrangement = Arrangement(self.stages, self.size())
        if moving:
            self._resting.start()
        self.update()

    def look_from(self, camera: Camera) -> None:
        self.camera = camera
        self._resting.start()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrangement = Arrangement(self.stages, self.size())
        self._resting.start()

    def paint(self, painter: QPainter, box: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if self._scene is None or not self.stages:
            say(painter, box, self.empty_text)
            return
        area = sum(
            min(tile.room.width(), tile.room.height() * PICTURE_SHAPE) ** 2 for tile in self.arrangement.tiles
        )
        quick, sharp = (math.sqrt(samples / max(area, 1)) for samples in (MOVING_SAMPLES, RESTING_SAMPLES))
        self._render_cache.begin(min(quick, 1) if self._resting.isActive() else min(sharp, 2), min(quick, 1))
        for tile in self.arrangement.tiles:
            self._draw_tile(painter, self._scene, tile)
        self._draw_words(painter)
        if not self._resting.isActive() and self._render_cache.unfinished:
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at, self._dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            return
        moved = event.position() - self._pressed_at
        if self._dragging or moved.manhattanLength() >= QApplication.startDragDistance() / 2:
            self._pressed_at, self._dragging = event.position(), True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.look_from(self.camera.turned(moved.x() * RADIANS_PER_PIXEL, moved.y() * RADIANS_PER_PIXEL))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked, self._pressed_at = self._pressed_at is not None and not self._dragging, None
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        if clicked and (spot := self._spot_at(event.position())):
            self.picked.emit(spot)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if spot := self._spot_at(event.position()):
            self.opened.emit(spot)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        spots = list(dict.fromkeys(tile.picture.spot for tile in self.arrangement.tiles if tile.picture.spot))
        if key in ARROWS:
            self.look_from(self.camera.turned(*(RADIANS_PER_KEY * step for step in ARROWS[key])))
        elif key == Qt.Key.Key_Home:
            self.look_from(Camera())
        elif key == Qt.Key.Key_N and spots:
            self.picked.emit(
                spots[(spots.index(self.selected) + 1) % len(spots) if self.selected in spots else 0]
            )
        elif key in ENTER and self.selected:
            self.opened.emit(self.selected)
        else:
            super().keyPressEvent(event)

    def _spot_at(self, point: QPointF) -> Spot | None:
        return next((tile.picture.spot for tile in self.arrangement.tiles if tile.room.contains(point)), None)

    def _is_chosen(self, picture: Surface | Cloud) -> bool:
        return picture.spot is not None and picture.spot == self.selected

    def _draw_tile(self, painter: QPainter, scene: SurfaceScene, tile: Tile) -> None:
        colours, picture, top = theme.colours(), tile.picture, theme.px(LABEL) * tile.labelled
        room = QRectF(0, 0, int(tile.room.width()), int(tile.room.height()) - top)
        painter.save()
        painter.translate(round(tile.room.left()), round(tile.room.top()) + top)
        if isinstance(picture, Cloud):
            draw_cloud(painter, room, scene, picture, self.camera)
        elif picture.values.ndim == 1:
            draw_profile(painter, room, scene, picture)
        else:
            draw_surface(painter, room, scene, picture, self.camera, self._render_cache)
        if isinstance(picture, Surface) and tile.labelled:
            chosen, is_bias = self._is_chosen(picture), picture.spot and picture.spot.is_bias
            painter.setPen(colours.accent if chosen else colours.bias if is_bias else colours.text)
            size = 10 if room.width() >= theme.px(76) else 9
            write_at(
                painter,
                picture.label,
                room.center().x(),
                -top / 2,
                size,
                room=room.width() + 6,
                strong=chosen,
            )
        painter.restore()

    def _draw_words(self, painter: QPainter) -> None:
        colours, arrow = theme.colours(), theme.px(3.5)
        rooms, below = self.arrangement.rooms, self.arrangement.caption_height
        size = 11 if min(room.width() for room in rooms) >= theme.px(170) else 10
        for index, (stage, room) in enumerate(zip(self.stages, rooms, strict=True)):
            middle, title, chosen = room.top() + theme.px(TITLE / 2 - 1), stage.title, False
            if len(stage.pictures) == 1:
                picture = stage.pictures[0]
                chosen = self._is_chosen(picture)
                if (
                    isinstance(picture, Surface)
                    and picture.spot
                    and not picture.flat
                    and room.width() > theme.px(124)
                ):
                    title += f" · {picture.label}"
            painter.setPen(colours.accent if chosen else colours.text)
            write_at(
                painter, sentence(title), room.center().x(), middle, size + 1, room=room.width(), strong=True
            )
            painter.setPen(colours.muted)
            font, caption = _caption(stage.caption, size, round(room.width()), below)
            painter.setFont(font)
            painter.drawStaticText(QPointF(room.left(), room.bottom() - below), caption)
            if index:
                painter.setPen(QPen(QColor(colours.faint), 1.5, c=Qt.PenCapStyle.RoundCap))
                tip = QPointF(room.left() - (theme.px(GAP) - arrow) / 2, middle)
                painter.drawPolyline([tip - QPointF(arrow, arrow), tip, tip - QPointF(arrow, -arrow)])


@lru_cache(maxsize=32)
def _caption(text: str, largest: int, width: int, height: int) -> tuple[QFont, QStaticText]:
    """Wrapped, in the largest size that fits."""
    caption = QStaticText(text)
    caption.setTextFormat(Qt.TextFormat.PlainText)
    caption.setTextOption(QTextOption(Qt.AlignmentFlag.AlignHCenter))
    caption.setTextWidth(width)
    for size in range(largest, 7, -1):
        font = theme.font(size)
        caption.prepare(QTransform(), font)
        if caption.size().height() <= height + 2:
            break
    return font, caption
