"""Shows the live network, with zoom, pan and folding. `Diagram` adds the editing."""

from dataclasses import replace

from PySide6.QtCore import QEasingCurve, QPointF, QSize, QSizeF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap, QResizeEvent, QTransform

from nnplayground.document.budget import Throttle
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.explain.selection import Spot
from nnplayground.ui import theme
from nnplayground.ui.diagram import overlay
from nnplayground.ui.diagram.decorations import paint_decorations
from nnplayground.ui.diagram.layout import Layout, lay_out, least_size
from nnplayground.ui.diagram.links import bundles_of
from nnplayground.ui.diagram.scene import DiagramScene
from nnplayground.ui.panel import Panel

EDIT_MILLISECONDS, PULSE_MILLISECONDS = 180, 900
MOST_ZOOM = 6.0
BLINKING_PACE = 16  # steps a second; any faster, and dropout would be a flicker
ROOMY = QSizeF(1050, 450)  # a widget larger than this shows the diagram larger, not emptier


class DiagramViewer(Panel):
    watches = Change.ALL & ~(Change.SCORES | Change.CURVE | Change.PROJECT)
    scale_changed = Signal(object)  # the weight that has the strongest colour; None for gradient sizes

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(QSize(240, 120))
        self.zoom, self._pan = 1.0, QPointF()
        self._firsts: dict[int, int] = {}
        self._decorations: QPixmap | None = None
        # The small pictures cost as much as all the rest, and hardly differ from one frame to the next.
        self._pictures = Throttle(document.budget, self._renew_pictures)
        self._moving_from: Layout | None = None
        self._movement = self._animation(EDIT_MILLISECONDS, QEasingCurve.Type.OutCubic)
        self._movement.valueChanged.connect(self._arrange)
        self._pulse = self._animation(PULSE_MILLISECONDS, QEasingCurve.Type.InOutQuad)
        self._pulse.valueChanged.connect(lambda: self.update())
        self._bias_nodes = True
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
        self.zoom = zoom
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
            self._firsts.clear()
            self._movement.stop()
            self.fit()
        if changes & Change.DISPLAY and view.display.emphasis not in (None, self.scene.emphasis):
            self._pulse.stop()
            self._pulse.start()
        if changes & Change.ARCHITECTURE and not changes & Change.OPENED:
            self._moving_from = self.scene.layout
            self._movement.stop()
            self._movement.start()
        if (
            changes & (Change.ARCHITECTURE | Change.DATA | Change.THEME)
            or view.display.bias_nodes != self._bias_nodes
        ):
            self._arrange()
        elif changes != Change.HOVER:
            self._compose(changes)
        if changes & Change.SELECTION and view.selection is not None:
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
        for spot, colour in ((view.hovered, colours.input), (view.selection, colours.text)):
            if spot is not None:
                overlay.paint_spot(painter, self.scene, spot, colour)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours().card))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(self.transform)
            self.scene.paint_links(painter)
            self.scene.paint_nodes(painter)
            painter.resetTransform()
            painter.drawPixmap(0, 0, self._decorations_picture())
            painter.setTransform(self.transform)
            self.scene.paint_lamps_and_outputs(painter)
            self.paint_overlay(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
        self.pan_by(QPointF())

    def _animation(self, milliseconds: int, easing: QEasingCurve.Type) -> QVariantAnimation:
        return QVariantAnimation(
            self, startValue=0.0, endValue=1.0, duration=milliseconds, easingCurve=QEasingCurve(easing)
        )

    def _arrange(self) -> None:
        now, size = self.document.checkpoint, QSizeF(self.size())
        least = least_size(now)
        wanted = max(theme.px(100) / 100, min(size.width() / ROOMY.width(), size.height() / ROOMY.height()))
        self._fitting_scale = min(wanted, size.width() / least.width(), size.height() / least.height())
        self._bias_nodes = self.document.view.display.bias_nodes
        layout = lay_out(now, size / self._fitting_scale, self._firsts, self._bias_nodes)
        if self._moving_from is not None and self.is_moving:
            layout = layout.moving_from(self._moving_from, self._movement.currentValue())
        self.scene = DiagramScene(now, layout, bundles_of(now.network, layout))
        self._decorations = None
        self._compose()
        self.update()

    def _compose(self, changes: Change = Change.ALL) -> None:
        view, live = self.document.view, self.document.running and changes in LIVE
        self._pictures.request() if live else self._pictures.cancel()
        self.scene = replace(
            self.scene,
            now=self.document.checkpoint,
            strips=self.scene.strips if live else {},
            trace=view.trace,
            plane=view.plane,
            selection=view.selection,
            emphasis=view.display.emphasis,
            gradient=view.snapshot.gradient if view.display.gradients else None,
        )
        self.scale_changed.emit(self.scene.full_strength if self.scene.gradient is None else None)

    def _reveal(self, spot: Spot) -> None:
        for layer, unit in ((spot.layer, spot.unit), spot.source or (0, None)):
            column = self.scene.layout.columns[layer]
            if unit is not None and unit >= 0 and (channel := unit % column.channels) not in column.shown:
                self.scroll_layer(
                    layer, channel - (column.first if channel < column.first else column.shown[-1])
                )

    def _renew_pictures(self) -> None:
        self.scene = replace(self.scene, strips={})
        self.update()

    def _decorations_picture(self) -> QPixmap:
        ratio = self.devicePixelRatioF()
        if self._decorations is None or self._decorations.devicePixelRatio() != ratio:
            self._decorations = QPixmap(self.size() * ratio)
            self._decorations.setDevicePixelRatio(ratio)
            self._decorations.fill(Qt.GlobalColor.transparent)
            with QPainter(self._decorations) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setTransform(self.transform)
                paint_decorations(painter, self.scene)
        return self._decorations
