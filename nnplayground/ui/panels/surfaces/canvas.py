"""The stages side by side, sharing one rotation."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPixmap, QResizeEvent

from nnplayground.base.i18n import tr
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.surfaces.neurons import Surface
from nnplayground.explain.surfaces.walk import WalkStage
from nnplayground.explain.surfaces.warp import Cloud
from nnplayground.ui.charts.box import write_at
from nnplayground.ui.charts.painting import is_on_screen, render_pixmap, write_placeholder
from nnplayground.ui.charts.relief import MOVING_SAMPLES, RenderCache
from nnplayground.ui.charts.turning import TurnablePicture
from nnplayground.ui.panels.surfaces.layout import GAP, Arrangement, Tile
from nnplayground.ui.panels.surfaces.pictures import (
    SurfaceScene,
    draw_cloud,
    draw_profile,
    draw_surface,
)
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import capitalised
from nnplayground.ui.widgets.picture import ENTER

FRAME_SECONDS = 0.005  # no further picture is begun after this much of a frame
BLEED = 10  # pixels around a tile, for labels that overhang it


@dataclass(eq=False)
class Painted:
    """A tile as it was last painted."""

    cache: RenderCache = field(default_factory=RenderCache)
    pixmap: QPixmap = field(default_factory=QPixmap)
    room: QRectF = field(default_factory=QRectF)
    shows: object = None
    when: float = 0.0


class SurfacesCanvas(TurnablePicture):
    picked = Signal(object)  # a Spot
    opened = Signal(object)

    def __init__(self) -> None:
        tip = tr(
            "Height is the neuron's value at each input, and the ring marks the current input. "
            "Drag or use the arrow keys to turn; Home turns back. Click a surface, or press N, to select "
            "its neuron; double-click or press Enter to see it alone."
        )
        super().__init__(tr("Surfaces"), "surfacesCanvas", tip)
        self.stages: Sequence[WalkStage[Surface | Cloud]] = ()
        self.arrangement = Arrangement((), self.size())
        self.selected: Spot | None = None
        self._scene: SurfaceScene | None = None
        self._painted: list[Painted] = []

    def present(
        self, scene: SurfaceScene | None, stages: Sequence[WalkStage[Surface | Cloud]], moving: bool
    ) -> None:
        self._scene, self.stages = scene, stages
        self.arrangement = Arrangement(self.stages, self.size())
        self.moved() if moving else self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.present(self._scene, self.stages, moving=True)

    def paint(self, painter: QPainter, box: QRectF) -> None:
        tiles = self.arrangement.tiles
        if self._scene is None or not self.stages:
            write_placeholder(painter, box, self.empty_text)
            return
        self._painted = self._painted[: len(tiles)] + [Painted() for _ in tiles[len(self._painted) :]]
        if is_on_screen(painter):
            self._repaint_oldest(self._scene)
        for tile, kept in zip(tiles, self._painted, strict=True):
            corner = tile.room.topLeft().toPoint() - QPointF(BLEED, BLEED).toPoint()
            painter.translate(corner)
            if is_on_screen(painter):
                painter.drawPixmap(0, 0, kept.pixmap)
            else:
                kept.cache.sharp = True
                self._draw_tile(self._scene, tile, kept.cache, painter)
            painter.translate(-corner)
        self._draw_words(painter)

    def _repaint_oldest(self, scene: SurfaceScene) -> None:
        """Repaints as many outdated tiles as fit in a frame. Others wait, unless their room has changed."""
        tiles, ratio, sharp = self.arrangement.tiles, self.devicePixelRatioF(), self.is_at_rest
        deadline = None
        for tile, kept in sorted(zip(tiles, self._painted, strict=True), key=lambda pair: pair[1].when):
            shows = tile, self.camera, sharp, ratio, theme.colours().name
            if shows == kept.shows:
                continue
            if deadline and time.perf_counter() > deadline and kept.room == tile.room:
                QTimer.singleShot(0, self, self.update)
                continue
            kept.when = time.perf_counter()
            deadline = deadline or kept.when + FRAME_SECONDS
            kept.cache.sharp, kept.cache.moving_samples = (
                sharp,
                min(MOVING_SAMPLES, 3 * MOVING_SAMPLES // len(tiles)),
            )
            size = tile.room.adjusted(-BLEED, -BLEED, BLEED, BLEED).size().toSize()
            kept.pixmap = render_pixmap(size, ratio, partial(self._draw_tile, scene, tile, kept.cache))
            kept.room, kept.shows = tile.room, shows

    def clicked(self, point: QPointF) -> None:
        if spot := self._spot_at(point):
            self.picked.emit(spot)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if spot := self._spot_at(event.position()):
            self.opened.emit(spot)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        spots = list(dict.fromkeys(tile.picture.spot for tile in self.arrangement.tiles if tile.picture.spot))
        if key == Qt.Key.Key_N and spots:
            self.picked.emit(
                spots[(spots.index(self.selected) + 1) % len(spots) if self.selected in spots else 0]
            )
        elif key in ENTER and self.selected:
            self.opened.emit(self.selected)
        else:
            super().keyPressEvent(event)

    def _spot_at(self, point: QPointF) -> Spot | None:
        return next((tile.picture.spot for tile in self.arrangement.tiles if tile.room.contains(point)), None)

    def _is_chosen(self, picture: Surface | Cloud, painter: QPainter) -> bool:
        return picture.spot is not None and picture.spot == self.selected and is_on_screen(painter)

    def _draw_tile(self, scene: SurfaceScene, tile: Tile, cache: RenderCache, painter: QPainter) -> None:
        plan = self.arrangement
        colours, picture, top = theme.colours(), tile.picture, plan.line * plan.label_lines * tile.labelled
        room = QRectF(0, 0, int(tile.room.width()), int(tile.room.height()) - top)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.translate(BLEED, BLEED + top)
        if isinstance(picture, Cloud):
            draw_cloud(painter, room, scene, picture, self.camera)
        elif picture.values.ndim == 1:
            draw_profile(painter, room, scene, picture)
        else:
            draw_surface(painter, room, scene, picture, self.camera, cache)
        if isinstance(picture, Surface) and tile.labelled:
            painter.setPen(colours.accent if self._is_chosen(picture, painter) else colours.text)
            for number, text in enumerate(picture.label.split(" ", plan.label_lines - 1)):
                y = (number + 0.5) * plan.line - top
                write_at(painter, text, room.center().x(), y, plan.text_size, room=room.width() + 4)
        painter.restore()

    def _draw_words(self, painter: QPainter) -> None:
        colours, arrow, plan, gap = theme.colours(), theme.px(3.5), self.arrangement, theme.px(GAP)
        size = plan.text_size + (min(room.width() for room in plan.rooms) >= theme.px(90))
        for index, (stage, room, caption) in enumerate(
            zip(self.stages, plan.rooms, plan.captions, strict=True)
        ):
            middle, title, chosen = room.top() + plan.line / 2, capitalised(stage.title), False
            if len(stage.pictures) == 1:
                picture = stage.pictures[0]
                chosen = self._is_chosen(picture, painter)
                if (
                    isinstance(picture, Surface)
                    and picture.spot
                    and not picture.flat
                    and room.width() > theme.px(140)
                ):
                    title += f" · {picture.label}"
            painter.setPen(colours.accent if chosen else colours.text)
            breaks = plan.label_lines == 2 and len(stage.pictures) == 1
            for number, text in enumerate(title.split(" ", breaks)):
                y = middle + number * plan.line
                write_at(painter, text, room.center().x(), y, size, room=room.width() + gap, strong=True)
            painter.setPen(colours.muted)
            painter.setFont(theme.font(plan.text_size))
            painter.drawStaticText(
                QPointF(room.left() - gap / 4, room.bottom() - plan.caption_height), caption
            )
            if index and room.top() == plan.rooms[index - 1].top():
                painter.setPen(QPen(QColor(colours.faint), 1.5, c=Qt.PenCapStyle.RoundCap))
                tip = QPointF(room.left() - (gap - arrow) / 2, room.center().y())
                painter.drawPolyline([tip - QPointF(arrow, arrow), tip, tip - QPointF(arrow, -arrow)])
