"""Shows the live network, with zoom, pan and folding. `Diagram` adds the editing."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEasingCurve, QPointF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap, QResizeEvent, QShowEvent, QTransform

from nnplayground.document.budget import Throttle
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.engine.arrays import Indices
from nnplayground.explain.inside.selection import Spot
from nnplayground.ui.charts.painting import is_on_screen, render_pixmap
from nnplayground.ui.diagram import nodes, overlay
from nnplayground.ui.diagram.animator import Animator
from nnplayground.ui.diagram.attention_grid import AttentionGrid
from nnplayground.ui.diagram.captions import (
    Caption,
    band_height,
    captions_wanted,
    paint_captions,
    paint_link_threads,
    place_captions,
)
from nnplayground.ui.diagram.decorations import paint_decorations
from nnplayground.ui.diagram.layout import Layout, Options
from nnplayground.ui.diagram.magnifier import Magnifier
from nnplayground.ui.diagram.picture import paint_moving_parts, paint_scene
from nnplayground.ui.diagram.placement import EASY_PITCH, lay_out, least_size
from nnplayground.ui.diagram.scene import FOLLOW_THE_INPUT, DiagramScene
from nnplayground.ui.diagram.strip_placement import rows_for
from nnplayground.ui.style import theme
from nnplayground.ui.style.motion import Animation
from nnplayground.ui.widgets.panel import Panel

EDIT_SECONDS = 0.18
MOST_ZOOM = 6.0
BLINKING_PACE = 16  # steps a second; any faster, and dropout would be a flicker
ROOMY = QSizeF(1150, 580)  # a widget larger than this shows the diagram larger, not emptier


class DiagramViewer(Panel):
    watches = Change.ALL & ~(Change.SCORES | Change.CURVE | Change.PROJECT)
    composed = Signal(object)  # the new scene
    zoomed = Signal()  # in, or out to the whole network

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(QSize(240, 120))
        self.zoom, self._pan = 1.0, QPointF()
        self._magnifier = Magnifier()
        self._revealed: list[tuple[int, int]] = []  # (layer, unit): magnified although not the most active
        self._captions = captions_wanted()
        self.animator = Animator(self, document, self._magnifier, self._picture_of)
        self._decorations: QPixmap | None = None
        self._placed_captions: list[Caption] = []  # those in the decorations
        self._threads_move = False  # with the input, so that they are left out of the slow picture
        self._network_picture: QPixmap | None = None
        self._last_shown: object = None
        # The small pictures and the choice of links cost as much as all the rest, and change slowly.
        self._pictures = Throttle(document.budget, self._renew_pictures)
        self._moving_from: Layout | None = None
        self._movement = Animation(self, self._arrange)
        self._movement.setEasingCurve(QEasingCurve.Type.OutCubic)
        self.new_nodes: dict[int, tuple[int, ...]] = {}  # by layer id; marked until others are added
        self._new_places: dict[int, Indices] = {}
        self._marked_in = document.network.architecture  # not the scene's, which a resize may renew first
        self.scene: DiagramScene
        self._arrange()

    @property
    def transform(self) -> QTransform:
        """The transform from the diagram's coordinates to the widget's."""
        scale = self._fitting_scale * self.zoom
        return QTransform(scale, 0, 0, scale, self._pan.x(), self._pan.y())

    @property
    def is_moving(self) -> bool:
        return self._movement.playing

    def to_diagram(self, point: QPointF) -> QPointF:
        return self.transform.inverted()[0].map(point)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        about = QPointF(self.rect().center()) if about is None else about
        zoom = min(max(self.zoom * factor, 1.0), MOST_ZOOM / min(self._fitting_scale, 1.0))
        self._pan = about - (about - self._pan) * (zoom / self.zoom)
        was_whole, self.zoom = self.zoom == 1, zoom
        if was_whole != (zoom == 1):
            self.zoomed.emit()
        self.pan_by(QPointF())

    def pan_by(self, shift: QPointF) -> None:
        """Pans the view, but never so far that the network leaves the widget and gets lost."""
        pan = self._pan + shift * self.transform.m11()
        slack = QSizeF(self.size()) * (1 - self.zoom)
        self._pan = QPointF(min(max(pan.x(), slack.width()), 0), min(max(pan.y(), slack.height()), 0))
        self._decorations = None
        self.animator.stop()
        self.update()

    def fit(self) -> None:
        self.zoom_by(0.0)

    def scroll_layer(self, layer: int, by: int) -> None:
        self._magnifier.scroll(self.scene.layout, layer, by)
        self._revealed = [each for each in self._revealed if each[0] != layer]
        self.document.view.hover(None)
        self._compose()
        self.update()

    @property
    def head(self) -> int | None:
        return self.document.view.display.head

    @property
    def grid(self) -> int | None:
        return self.document.view.display.grid

    def show_attention(self, head: int | None, grid: int | None) -> None:
        """Shows one head or all, and opens the grid of the layer with that id, or closes it."""
        self.document.view.set_display(head=head, grid=grid)
        self.animator.stop()

    def refresh(self, changes: Change) -> None:
        if changes & Change.OPENED:
            self.forget_additions()
            self._movement.stop()
            self.fit()
        if changes & Change.DISPLAY:
            self._captions = captions_wanted()
            if (self.head, self.grid) != (self.scene.head, self.scene.grid):
                self._decorations = None
        if changes & Change.ARCHITECTURE and not changes & Change.OPENED:
            self._moving_from = self.scene.layout
            self._mark_new_nodes(recalled=Change.RECALLED in changes)
            self._movement.play(EDIT_SECONDS)
        if changes & (Change.SELECTION | Change.ARCHITECTURE):
            self._revealed = self._to_reveal()
        if (
            changes & (Change.ARCHITECTURE | Change.DATA | Change.THEME)
            or self._options != self.scene.layout.options
        ):
            self._arrange()
        elif (
            changes != Change.HOVER
            or self._magnified() is not self.scene.layout
            or self._pointed != self.scene.pointed
        ):
            self._compose(changes)
        self.animator.follow(self.scene, changes)
        self.update()

    def paint_overlay(self, painter: QPainter) -> None:
        """Paints the selection and all else that lies over the network, in the diagram's coordinates."""
        view, colours = self.document.view, theme.colours()
        if self.scene.gradient is not None:
            overlay.paint_gradient_sizes(painter, self.scene)
        if self.document.running and self.document.pace <= BLINKING_PACE:
            overlay.paint_dropout(painter, self.scene, overlay.dropped_units(self.scene.now))
        if self.scene.emphasis is not None:
            overlay.paint_lane(painter, self.scene, self.scene.emphasis.layer, colours.text, 0.05)
        self.animator.paint_under_numbers(painter, self.scene)
        if self.scene.layout.options.editing:
            overlay.paint_new_marks(painter, self.scene, self._new_places)
        for spot, colour in ((view.hovered, colours.muted), (view.selection, colours.text)):
            if spot is not None:
                overlay.paint_spot(painter, self.scene, spot, colour)
        self.scene.paint_numbers(painter)
        self.animator.paint_over_all(painter)
        if grid := AttentionGrid.of(self.scene):
            grid.paint(painter)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paints the diagram. While only the overlay moves, as in a drag, the network is a kept pixmap."""
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not is_on_screen(painter):  # the glossary is looking for words, which a pixmap would hide
                self._paint_plainly(self.scene, painter)
                captions = place_captions(self.scene)
                paint_captions(painter, self.scene.layout, captions)
                paint_link_threads(painter, self.scene, captions)
                return
            shows = self.scene, self.transform, self.devicePixelRatioF()
            if is_new := shows != self._last_shown or self._decorations is None:
                self._last_shown, self._network_picture = shows, None
            if is_new and self.animator.sweep is None:  # a sweep's next frame would paint it all again
                self._paint_network(painter)
            else:
                if self._network_picture is None:
                    self._network_picture = render_pixmap(
                        self.size(), self.devicePixelRatioF(), self._paint_network
                    )
                painter.drawPixmap(0, 0, self._network_picture)
            painter.setTransform(self.transform)
            self.paint_overlay(painter)

    def _paint_network(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), QColor(theme.colours().card))
        painter.setTransform(self.transform)
        paint_moving_parts(painter, self.scene)
        slow = self._slow_picture()
        if self._threads_move:
            paint_link_threads(painter, self.scene, self._placed_captions)
        painter.resetTransform()
        painter.drawPixmap(0, 0, slow)
        painter.setTransform(self.transform)
        nodes.paint_lamps_and_outputs(painter, self.scene)

    def _picture_of(self, scene: DiagramScene) -> QPixmap:
        """Another scene of the same network, as it would look here."""
        return render_pixmap(self.size(), self.devicePixelRatioF(), partial(self._paint_plainly, scene))

    def _paint_plainly(self, scene: DiagramScene, painter: QPainter) -> None:
        painter.fillRect(self.rect(), QColor(theme.colours().card))
        painter.setTransform(self.transform)
        paint_scene(painter, scene)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.animator.update_flow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
        self.pan_by(QPointF())

    @property
    def _options(self) -> Options:
        display, schema = self.document.view.display, self.document.checkpoint.schema
        has_bars = schema.input.picture is not None and bool(schema.classes)
        values = not has_bars or display.emphasis is not None
        band = band_height(self.size()) if self._captions and display.editing_aids else 0
        rows = rows_for(self.document.checkpoint, self.document.view.trace, self.document.view.selection)
        editing = display.editing_aids and display.offers("diagram")
        return Options(
            display.bias_nodes and not display.thresholds, editing, values, band, rows, display.thresholds
        )

    @property
    def _pointed(self) -> Spot | None:
        """The first unit in the row of letters that is under the pointer, or else selected."""
        view, plan = self.document.view, self.document.network.architecture
        for spot in (view.hovered, view.selection) if plan.letters else ():
            if spot is not None and spot.unit is not None:
                return Spot(spot.layer, spot.unit - spot.unit % plan.shapes[spot.layer].channels)
        return None

    def forget_additions(self) -> None:
        """Marks no node as new any more, for a network that was replaced."""
        self._magnifier.forget()
        self.new_nodes, self._new_places, self._marked_in = {}, {}, self.document.network.architecture

    def _mark_new_nodes(self, recalled: bool) -> None:
        architecture = self.document.network.architecture
        before, self._marked_in = self._marked_in, architecture
        added = {} if recalled else overlay.new_nodes(before, architecture)
        self.new_nodes = added or self.new_nodes
        self._new_places = overlay.places_of(architecture, self.new_nodes)

    def _to_reveal(self) -> list[tuple[int, int]]:
        """The selection's ends, and the newest node of each layer that has grown."""
        architecture, spot = self.document.network.architecture, self.document.view.selection
        ends = [] if spot is None else [(spot.layer, spot.unit), spot.source or (0, None)]
        for index, layer in enumerate(architecture.layers):
            places = self._new_places.get(layer.id)
            if places is not None and 0 < len(places) < layer.size:
                ends.append((index, int(places[-1])))
        return [(layer, unit) for layer, unit in ends if unit is not None and unit >= 0]

    def _magnified(self) -> Layout:
        """The layout with its magnified nodes.

        A map under the pointer is magnified in its layer's own place, where it covers no other.
        """
        view, layout = self.document.view, self.scene.layout
        spot, wanted = view.hovered, self._revealed
        if spot is not None and spot.is_neuron and layout.columns[spot.layer].is_map:
            wanted = [(spot.layer, spot.unit or 0), *wanted]
        return self._magnifier.applied(layout, view.settled, wanted, stale=self.document.running)

    def _arrange(self) -> None:
        now, size = self.document.checkpoint, QSizeF(self.size())

        options = self._options
        band = QSizeF(0, options.band)

        def times(room: QSizeF) -> float:
            return min(size.width() / room.width(), size.height() / (room + band).height())

        wanted = min(max(theme.px(100) / 100, times(ROOMY)), times(least_size(now, EASY_PITCH)))
        self._fitting_scale = max(wanted, min(times(least_size(now)), 1.0))
        layout = lay_out(now, size / self._fitting_scale - band, options, self._fitting_scale)
        # Rows of letters have no way to become neurons.
        if self._moving_from is not None and self.is_moving and type(self._moving_from) is type(layout):
            layout = layout.moving_from(self._moving_from, self._movement.progress)
        self.scene = DiagramScene(now, layout)
        self._decorations = None
        self.animator.stop()
        self._compose()
        self.update()

    def _compose(self, changes: Change = Change.ALL) -> None:
        view, live = self.document.view, self.document.running and changes in LIVE
        kept = self.scene.kept if live else {}
        if changes == Change.PROBE and view.plane is self.scene.plane:
            kept = {key: each for key, each in self.scene.kept.items() if key not in FOLLOW_THE_INPUT}
            if self._placed_captions and not self._threads_move:
                self._threads_move = True
                kept.pop("slow_picture", None)
        else:
            self._pictures.request() if live else self._pictures.cancel()
        layout = self.scene.layout if live else self._magnified()
        if layout is not self.scene.layout:
            kept, self._decorations = {}, None
        self.scene = replace(
            self.scene,
            now=self.document.checkpoint,
            layout=layout,
            kept=kept,
            signals=view.display.signals,
            trace=view.trace,
            decoded=view.snapshot.activations if view.snapshot.code else (),
            plane=view.plane,
            selection=view.selection,
            head=self.head,
            grid=self.grid,
            pointed=self._pointed,
            emphasis=view.display.emphasis,
            gradient=view.snapshot.gradient if view.display.gradients and layout.node_columns else None,
        )
        self.composed.emit(self.scene)

    def _renew_pictures(self) -> None:
        self.scene, self._threads_move = replace(self.scene, kept={}), False
        self.update()

    def _slow_picture(self) -> QPixmap:
        """The small pictures under the decorations. Frames share it for as long as they share those."""
        ratio = self.devicePixelRatioF()

        if self._decorations is None or self._decorations.devicePixelRatio() != ratio:
            self._decorations = render_pixmap(self.size(), ratio, self._paint_decorations)
            self.scene.kept.pop("slow_picture", None)
        return self.scene.keep(
            "slow_picture", lambda: render_pixmap(self.size(), ratio, self._paint_slow_parts)
        )

    def _paint_decorations(self, painter: QPainter) -> None:
        painter.setTransform(self.transform)
        self._placed_captions = place_captions(self.scene)
        paint_captions(painter, self.scene.layout, self._placed_captions)
        paint_decorations(painter, self.scene)

    def _paint_slow_parts(self, painter: QPainter) -> None:
        assert self._decorations is not None
        painter.setTransform(self.transform)
        nodes.paint_tiles(painter, self.scene)
        if not self._threads_move:
            paint_link_threads(painter, self.scene, self._placed_captions)
        painter.resetTransform()
        painter.drawPixmap(0, 0, self._decorations)
