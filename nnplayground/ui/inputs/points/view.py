"""The boundary plot. It paints a scene and a field, and passes pointer and keys on as signals."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from nnplayground.base.i18n import tr
from nnplayground.explain.input_space.boundary import Field, winners
from nnplayground.ui.charts import marks
from nnplayground.ui.charts.frame import Frame
from nnplayground.ui.charts.painting import (
    CENTRE,
    draw_curve,
    draw_thick,
    is_on_screen,
    polygon,
    write,
)
from nnplayground.ui.charts.plot import Plot
from nnplayground.ui.inputs.points.scene import BoundaryScene
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.picture import ARROWS, ENTER

KEY_STEPS = 40  # across the plot
MOST_CURVES = 20


class BoundaryView(Plot):
    pressed = Signal(QPointF)
    dragged = Signal(QPointF)
    released = Signal()
    hovered = Signal(QPointF)
    left = Signal()  # the pointer is no longer over the plot
    stepped = Signal(QPointF, bool)  # by an arrow key, and whether Shift was held

    def __init__(self, name: str, object_name: str = "") -> None:
        super().__init__(name, object_name)
        self.square = QWidget(self)  # lies over the plotted area, and passes every event on
        self.square.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

        self.is_cached = True
        self.scene: BoundaryScene | None = None
        self.field: Field | None = None
        self.probe: tuple[float, float] | None = None  # its place on the plot, in the user's units
        self.highlighted: int | None = None  # a unit of the last hidden layer
        self.eraser_radius = 0
        self._rounded = self._dragging = False
        self._heat: QImage | None = None

    def sizeHint(self) -> QSize:
        return QSize(theme.px(260), theme.px(290))

    def minimumSizeHint(self) -> QSize:
        return QSize(theme.px(160), theme.px(110))

    def show_scene(self, scene: BoundaryScene) -> None:
        self.scene, self._heat = scene, None
        scene.lay_out(self.size())
        self.square.setGeometry(scene.frame.box.toRect())
        self.replot()

    def show_field(self, field: Field | None, rounded: bool) -> None:
        self.field, self._rounded, self._heat = field, rounded, None
        if self.scene is None:
            return
        if field is not None and field.contributions:
            largest = max(float(np.abs(each).max()) for each in field.contributions.values())
            if self.scene.fit_contributions(largest):
                self.show_scene(self.scene)
        self.update(self.scene.frame.box.united(self.scene.strip.box).toAlignedRect())

    def probe_pixel(self) -> QPointF:
        """The probe's pixel, or without a probe the centre: where the keys act."""
        assert self.scene is not None
        frame = self.scene.frame
        return frame.box.center() if self.probe is None else frame.point(*self.probe)

    # Events

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.scene is not None:
            self.show_scene(self.scene)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._is_on_plot(event.position()):
            self._dragging = True
            self.pressed.emit(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        was_over, over = self.pointer is not None, self._is_on_plot(event.position())
        self.pointer = event.position() if over else None
        if self._dragging:
            self.dragged.emit(event.position())
        elif over:
            self.hovered.emit(event.position())
        elif was_over:
            self.left.emit()
        if self.eraser_radius:
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragging and event.button() == Qt.MouseButton.LeftButton:
            self._dragging = False
            self.released.emit()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.left.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.scene is not None and event.key() in ARROWS:
            box, (across, down) = self.scene.frame.box, ARROWS[event.key()]
            step = QPointF(across * box.width(), down * box.height()) / KEY_STEPS
            self.stepped.emit(step, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif self.scene is not None and event.key() in (*ENTER, Qt.Key.Key_Space):
            self.pressed.emit(self.probe_pixel())
            self.released.emit()
        else:
            super().keyPressEvent(event)

    def _is_on_plot(self, pixel: QPointF) -> bool:
        return self.scene is not None and self.scene.frame.box.contains(pixel)

    # Painting

    @property
    def text_size(self) -> int:
        return 11

    def plot(self, box: QRectF) -> None:
        if self.scene is not None:
            self.scene.add_axes(self)
            self.scene.add_legend(self)

    def paint_underlay(self, painter: QPainter) -> None:
        if self.scene is not None and self.field is not None and not self.scene.flat:
            self._draw_map(painter, self.scene, self.field)

    def paint_labels(self, painter: QPainter) -> None:
        assert self.scene is not None
        self.scene.paint_labels(painter)
        ratio = self.devicePixelRatioF() if is_on_screen(painter) else None
        for marker, pixels in self.scene.markers():
            marks.stamp(painter, marker, pixels, self.scene.marker_size, ratio)

    def paint_marks(self, painter: QPainter) -> None:
        assert self.scene is not None
        scene, field = self.scene, self.field
        ratio = self.devicePixelRatioF() if is_on_screen(painter) else None
        if field is not None and scene.flat:
            self._draw_curves(painter, scene, field)
        painter.setClipRect(scene.frame.box.toRect())
        if field is not None and field.wrong is not None:
            wrong = scene.pixels[field.wrong]
            cross = partial(marks.draw_mistake, size=scene.marker_size, count=len(wrong))
            marks.stamp(painter, cross, wrong, scene.marker_size, ratio)
        if ratio:
            self._draw_overlay(painter, scene)
        painter.setClipping(False)

    def _draw_map(self, painter: QPainter, scene: BoundaryScene, field: Field) -> None:
        box = scene.frame.box
        if self._heat is None and field.scores is not None:
            self._heat = marks.class_image(field, self._rounded)
        elif self._heat is None:
            self._heat = theme.colours().heat_image(scene.shade(field.values[::-1, :, scene.output]))
        self._heat.reinterpretAsFormat(QImage.Format.Format_RGB32)  # opaque, so nothing needs blending
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        # The outer nodes lie on the frame, so half of each outer pixel is left out.
        painter.drawImage(box, self._heat, QRectF(self._heat.rect()).adjusted(0.5, 0.5, -0.5, -0.5))
        if field.boundary is not None and len(field.boundary):
            ends = Frame(box, (0, 1), (0, 1)).pixels(*field.boundary.reshape(-1, 2).T)
            lines = [QLineF(*each) for each in ends.reshape(-1, 4).tolist()]
            painter.setClipRect(box.toRect())  # all that a new field repaints: ends beyond it would stay
            draw_thick(painter, lambda: painter.drawLines(lines), QColor(theme.colours().text))

    def _draw_curves(self, painter: QPainter, scene: BoundaryScene, field: Field) -> None:
        colours, values = theme.colours(), field.values
        painter.setBrush(Qt.BrushStyle.NoBrush)
        x = np.linspace(*scene.frame.x, len(values))
        if self._rounded and field.scores is not None:
            values = (winners(field.scores)[:, None] == np.arange(values.shape[1])).astype(float)
        count = len(scene.classes)
        painter.setClipRect(scene.frame.box.toRect())
        for index in range(min(count, MOST_CURVES)) if count > 2 else [1 if count else scene.output]:
            colour = colours.of_class(index) if count else QColor(colours.output)
            draw_curve(painter, scene.frame.pixels(x, values[:, index]), colour)
        if not scene.has_contributions:
            return
        strip = scene.strip
        painter.setClipRect(strip.box.toRect())
        painter.setPen(colours.line)
        painter.drawLine(strip.point(x[0], 0), strip.point(x[-1], 0))
        contributions = field.contributions or {}
        highlighted = self.highlighted if is_on_screen(painter) else None
        painter.setPen(theme.translucent(colours.hidden, 0.4 if highlighted in contributions else 0.9))
        every = 1 + len(contributions) // 8  # many curves make do with fewer nodes each
        for terms in contributions.values():
            painter.drawPolyline(polygon(strip.pixels(x[::every], terms[::every])))
        if highlighted in contributions:
            draw_curve(painter, strip.pixels(x, contributions[highlighted]), QColor(colours.hidden))

    def _draw_overlay(self, painter: QPainter, scene: BoundaryScene) -> None:
        colours, box = theme.colours(), scene.frame.box
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if scene.input.can_be_painted and not scene.total:
            painter.setFont(theme.font(12))
            plate = QRectF(box.left(), box.top(), box.width(), theme.px(28))
            painter.fillRect(plate, theme.translucent(colours.card, 0.85))
            write(painter, plate, tr("Click or drag to paint points"), colours.text, CENTRE)
        if self.eraser_radius and self.pointer is not None:
            painter.setPen(QPen(QColor(colours.text), 1, Qt.PenStyle.DashLine))
            painter.drawEllipse(self.pointer, self.eraser_radius, self.eraser_radius)
        elif self.probe is not None:
            at, radius = self.probe_pixel(), max(scene.marker_size * 0.75, theme.px(6))
            painter.setPen(theme.translucent(colours.text, 0.22))
            painter.drawLine(QPointF(at.x(), box.top()), QPointF(at.x(), box.bottom()))
            painter.drawLine(QPointF(box.left(), at.y()), QPointF(box.right(), at.y()))
            for colour, width in ((colours.card, 4), (colours.text, 2)):
                painter.setPen(QPen(QColor(colour), width))
                painter.drawEllipse(at, radius, radius)
