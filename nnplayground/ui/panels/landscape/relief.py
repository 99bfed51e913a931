"""The contour map's plane as a 3-D surface."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QResizeEvent

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.explain.landscape.survey import Landscape
from nnplayground.explain.surfaces import raster
from nnplayground.explain.surfaces.neurons import Surface, round_span
from nnplayground.ui.charts.box import BoxAxis, box_of, text_size
from nnplayground.ui.charts.painting import draw_curve, is_on_screen
from nnplayground.ui.charts.relief import RenderCache
from nnplayground.ui.charts.turning import TurnablePicture
from nnplayground.ui.panels.landscape.look import Trail, draw_ball, draw_trails, ground_pixels
from nnplayground.ui.style import theme


class LandscapeRelief(TurnablePicture):
    def __init__(self) -> None:
        tip = tr("The same map with the loss as height. Drag or use the arrow keys to turn; Home turns back.")
        super().__init__(tr("Loss surface"), "landscapeSurface", tip)
        self.camera = self.home = raster.Camera(pitch=0.7)
        self._land: Landscape | None = None
        self._names: list[str] = []
        self._cache = RenderCache()
        self._palettes: dict[str, np.ndarray] = {}
        self.trails: list[Trail] = []

    def present(self, land: Landscape | None, names: list[str]) -> None:
        new_ground = land is None or self._land is None or land.heights is not self._land.heights
        self._land, self._names = land, names
        self.moved() if new_ground else self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.moved()

    def paint(self, painter: QPainter, box: QRectF) -> None:
        land, colours = self._land, theme.colours()
        if land is None or land.heights.ndim != 2:
            return
        low, high = float(land.heights.min()), float(land.heights.max())
        span, half = round_span(land.heights, with_zero=False), (high - low) / 2 or 1.0
        surface = Surface("", land.heights, span, land.loss, tint=(low + half, half))
        frame = box_of(self.camera, box.width(), box.height(), theme.px(100) / 100)
        if colours.name not in self._palettes:
            shades = ground_pixels(np.sqrt(np.linspace(0, 1, raster.SCALE_COLOURS)))
            self._palettes[colours.name] = raster.shaded_palette(shades)
        self._cache.sharp = self.is_at_rest or not is_on_screen(painter)
        frame.draw_back(painter)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(
            frame.area, self._cache.image_of(surface, frame, self._palettes[colours.name]).image
        )
        frame.draw_labels(painter, [*map(BoxAxis, self._names, land.extent.spans), BoxAxis(tr("loss"), span)])

        def pixels(places: Floats) -> Floats:
            """The places' pixels on the surface. What has left the map runs along its rim."""
            up = raster.heights_of(surface, land.heights_at(places))
            return frame.pixels(np.column_stack([land.extent.shares(places).clip(0, 1), up]))

        radius = text_size(frame.area.width()) - 7
        if not land.request.racing:
            draw_curve(painter, pixels(land.path.places), colours.text, bold=not land.request.indices)
        draw_trails(painter, self.trails, pixels, radius)
        if land.extent.holds(land.ball):
            draw_ball(painter, QPointF(*pixels(land.ball[None])[0]), radius - bool(self.trails))
