"""Shows the live network, with zoom, pan and folding. `Diagram` adds the editing."""

from dataclasses import replace

from PySide6.QtCore import QEasingCurve, QPointF, QSize, QSizeF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap, QResizeEvent, QTransform

from nnplayground.document.budget import Throttle
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.engine.arrays import Indices
from nnplayground.explain.selection import Spot
from nnplayground.ui import theme
from nnplayground.ui.charts.painting import painted
from nnplayground.ui.diagram import nodes, overlay
from nnplayground.ui.diagram.decorations import paint_decorations
from nnplayground.ui.diagram.layout import Layout, Options
from nnplayground.ui.diagram.placement import EASY_PITCH, lay_out, least_size
from nnplayground.ui.diagram.scene import FOLLOW_THE_INPUT, DiagramScene
from nnplayground.ui.panel import Panel

EDIT_MILLISECONDS, PULSE_MILLISECONDS = 180, 900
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
        self._firsts: dict[int, int] = {}
        self._decorations: QPixmap | None = None
        self._network_picture: QPixmap | None = None
        self._last_shown: object = None
        # The small pictures and the choice of links cost as much as all the rest, and change slowly.
        self._pictures = Throttle(document.budget, self._renew_pictures)
        self._moving_from: Layout | None = None
        self._movement = self._animation(EDIT_MILLISECONDS, QEasingCurve.Type.OutCubic)
        self._movement.valueChanged.connect(self._arrange)
        self._pulse = self._animation(PULSE_MILLISECONDS, QEasingCurve.Type.InOutQuad)
        self._pulse.valueChanged.connect(lambda: self.update())
        self.new_nodes: dict[int, tuple[int, ...]] = {}  # by layer id; marked until others are added
        self._new_places: dict[int, Indices] = {}
        self._marked_in = document.network.architecture  # not the scene's, which a resize may renew first
        self.scene: DiagramScene
        self._arrange()

    @property
    def transform(self) -> QTransform:
        """From the diagram's coordinates to the widget's."""
        scale = self._fitting_scale * self.zoom
        return QTransform(scale, 0, 0, scale, self._pan.x(), self._pan.y())

    @property
    def is_moving(self) -> bool:
        return self._movement.state() == QVariantAnimation.State.Running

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
        """The network never leaves the widget, so it cannot get lost."""
        pan = self._pan + shift * self.transform.m11()
        slack = QSizeF(self.size()) * (1 - self.zoom)
        self._pan = QPointF(min(max(pan.x(), slack.width()), 0), min(max(pan.y(), slack.height()), 0))
        self._decorations = None
        self.update()

    def fit(self) -> None:
        self.zoom_by(0.0)

    def scroll_layer(self, layer: int, by: int) -> None:
        column = self.scene.layout.columns[layer]
        first = min(max(column.first + by, 0), column.channels - len(column.ys))
        self._firsts[self.scene.layout.architecture.layers[layer].id] = first
        self._arrange()

    def refresh(self, changes: Change) -> None:
        view = self.document.view
        if changes & Change.OPENED:
            self.forget_additions()
            self._movement.stop()
            self.fit()
        if changes & Change.DISPLAY and view.display.emphasis not in (None, self.scene.emphasis):
            self._pulse.stop()
            self._pulse.start()
        if changes & Change.ARCHITECTURE and not changes & Change.OPENED:
            self._moving_from = self.scene.layout
            self._mark_new_nodes(recalled=Change.RECALLED in changes)
            self._movement.stop()
            self._movement.start()
        if (
            changes & (Change.ARCHITECTURE | Change.DATA | Change.THEME)
            or self._options != self.scene.layout.options
        ):
            self._arrange()
        elif changes != Change.HOVER:
            self._compose(changes)
        if changes & Change.SELECTION and not changes & Change.ARCHITECTURE and view.selection is not None:
            self._reveal(view.selection)
        self.update()

    def paint_overlay(self, painter: QPainter) -> None:
        """In the diagram's coordinates."""
        view, colours = self.document.view, theme.colours()
        if self.scene.gradient is not None:
            overlay.paint_gradient_sizes(painter, self.scene)
        if self.document.running and self.document.pace <= BLINKING_PACE:
            overlay.paint_dropout(painter, self.scene)
        pulsing = self._pulse.state() == QVariantAnimation.State.Running
        overlay.paint_pulses(painter, self.scene, self._pulse.currentValue() if pulsing else 1.0)
        if self.scene.layout.options.editing:
            overlay.paint_new_marks(painter, self.scene, self._new_places)
        for spot, colour in ((view.hovered, colours.muted), (view.selection, colours.text)):
            if spot is not None:
                overlay.paint_spot(painter, self.scene, spot, colour)
        self.scene.paint_numbers(painter)

    def paintEvent(self, event: QPaintEvent) -> None:
        """While only the overlay moves, as in a drag, the network under it is kept as a pixmap."""
        shows = self.scene, self.transform, self.devicePixelRatioF()
        if shows != self._last_shown:
            self._last_shown, self._network_picture = shows, None
        elif self._network_picture is None:
            self._network_picture = painted(self.size(), self.devicePixelRatioF(), self._paint_network)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._network_picture is None:
                self._paint_network(painter)
            else:
                painter.drawPixmap(0, 0, self._network_picture)
            painter.setTransform(self.transform)
            self.paint_overlay(painter)

    def _paint_network(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), QColor(theme.colours().card))
        painter.setTransform(self.transform)
        self.scene.paint_links(painter)
        nodes.paint_nodes(painter, self.scene)
        painter.resetTransform()
        painter.drawPixmap(0, 0, self._slow_picture())
        painter.setTransform(self.transform)
        nodes.paint_lamps_and_outputs(painter, self.scene)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
        self.pan_by(QPointF())

    def _animation(self, milliseconds: int, easing: QEasingCurve.Type) -> QVariantAnimation:
        return QVariantAnimation(
            self, startValue=0.0, endValue=1.0, duration=milliseconds, easingCurve=QEasingCurve(easing)
        )

    @property
    def _options(self) -> Options:
        display, data = self.document.view.display, self.document.checkpoint.data
        has_bars = data is not None and data.schema.kind == "image" and bool(data.schema.classes)
        return Options(display.bias_nodes, display.editing_aids, not has_bars or display.emphasis is not None)

    def forget_additions(self) -> None:
        """For a network that was replaced: none of its nodes is new."""
        self._firsts.clear()
        self.new_nodes, self._new_places, self._marked_in = {}, {}, self.document.network.architecture

    def _mark_new_nodes(self, recalled: bool) -> None:
        architecture = self.document.network.architecture
        before, self._marked_in = self._marked_in, architecture
        added = {} if recalled else overlay.new_nodes(before, architecture)
        self.new_nodes = added or self.new_nodes
        self._new_places = overlay.places_of(architecture, self.new_nodes)
        for layer_id in added.keys() & {layer.id for layer in before.layers}:
            size = architecture.layers[architecture.index_of(layer_id)].size
            self._firsts[layer_id] = size  # new nodes come last, and are magnified

    def _arrange(self) -> None:
        now, size = self.document.checkpoint, QSizeF(self.size())

        def times(room: QSizeF) -> float:
            return min(size.width() / room.width(), size.height() / room.height())

        wanted = min(max(theme.px(100) / 100, times(ROOMY)), times(least_size(now, EASY_PITCH)))
        self._fitting_scale = max(wanted, min(times(least_size(now)), 1.0))
        layout = lay_out(now, size / self._fitting_scale, self._firsts, self._options)
        if self._moving_from is not None and self.is_moving:
            layout = layout.moving_from(self._moving_from, self._movement.currentValue())
        self.scene = DiagramScene(now, layout)
        self._decorations = None
        self._compose()
        self.update()

    def _compose(self, changes: Change = Change.ALL) -> None:
        view, live = self.document.view, self.document.running and changes in LIVE
        kept = self.scene.kept if live else {}
        if changes == Change.PROBE and view.plane is self.scene.plane:
            kept = {key: each for key, each in self.scene.kept.items() if key not in FOLLOW_THE_INPUT}
        else:
            self._pictures.request() if live else self._pictures.cancel()
        self.scene = replace(
            self.scene,
            now=self.document.checkpoint,
            kept=kept,
            signals=view.display.signals,
            trace=view.trace,
            decoded=view.snapshot.activations if view.snapshot.code else (),
            plane=view.plane,
            selection=view.selection,
            emphasis=view.display.emphasis,
            gradient=view.snapshot.gradient if view.display.gradients else None,
        )
        self.composed.emit(self.scene)

    def _reveal(self, spot: Spot) -> None:
        for layer, unit in ((spot.layer, spot.unit), spot.source or (0, None)):
            column = self.scene.layout.columns[layer]
            if unit is not None and unit >= 0 and (channel := unit % column.channels) not in column.shown:
                self.scroll_layer(layer, channel - channel % len(column.ys) - column.first)

    def _renew_pictures(self) -> None:
        self.scene = replace(self.scene, kept={})
        self.update()

    def _slow_picture(self) -> QPixmap:
        """The small pictures under the decorations. Frames share it for as long as they share those."""
        ratio = self.devicePixelRatioF()

        if self._decorations is None or self._decorations.devicePixelRatio() != ratio:
            self._decorations = painted(self.size(), ratio, self._paint_decorations)
            self.scene.kept.pop("slow_picture", None)
        return self.scene.keep("slow_picture", lambda: painted(self.size(), ratio, self._paint_slow_parts))

    def _paint_decorations(self, painter: QPainter) -> None:
        painter.setTransform(self.transform)
        paint_decorations(painter, self.scene)

    def _paint_slow_parts(self, painter: QPainter) -> None:
        assert self._decorations is not None
        painter.setTransform(self.transform)
        nodes.paint_tiles(painter, self.scene)
        painter.resetTransform()
        painter.drawPixmap(0, 0, self._decorations)
