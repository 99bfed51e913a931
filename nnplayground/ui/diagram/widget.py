"""The diagram as an editor: it turns the mouse into selections, gestures and edits."""

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.editing.architecture_edits import size_setting
from nnplayground.explain.inside.selection import Spot, spot_of_parameter
from nnplayground.ui.diagram import attention_lines, bubble, drops, lighting, overlay
from nnplayground.ui.diagram.attention_grid import AttentionGrid
from nnplayground.ui.diagram.captions import choose_captions, dismiss_rect
from nnplayground.ui.diagram.decorations import paint_grip
from nnplayground.ui.diagram.editable import EditableDiagram
from nnplayground.ui.diagram.gestures import CutAcross, Drag, Gesture, Pan
from nnplayground.ui.diagram.keys import handle_key, next_head
from nnplayground.ui.diagram.layout import Control
from nnplayground.ui.diagram.menu import EditMenu
from nnplayground.ui.diagram.strips import LetterLayout
from nnplayground.ui.diagram.tips import (
    CONTROLS,
    DISMISS,
    FIXED_LAYER,
    MAGNIFIED,
    NO_BIASES,
    RESIZING,
    Cursor,
)
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip

LINK_REACH = 4  # pixels
WHEEL_NOTCH = 120
CAPTION_WIDTH = 66  # of "8 of 128"


class Diagram(EditableDiagram):
    previewed = Signal(object)  # the parameter count that a drop would give, or None
    map_chosen = Signal()  # a click has selected a unit of a map

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setObjectName("networkDiagram")
        self.setAccessibleName(tr("Network diagram"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.slicing = False  # the scissors are chosen; holding Shift does the same
        self.gesture: Gesture | None = None
        self._pressed_at: QPointF | None = None
        self._pointer: QPointF | None = None  # in the widget
        self._tip = ""  # for what is under the pointer
        self._near_layer: int | None = None  # to the pointer
        self._fed_layer: int | None = None  # by the bias node under the pointer
        self._wheel = 0

    def refresh(self, changes: Change) -> None:
        if changes & (Change.ARCHITECTURE | Change.DATA):
            self.cancel_gesture()  # its layer numbers may no longer hold
            self.value_editor.dismiss()
        super().refresh(changes)
        if changes & (Change.SELECTION | Change.ARCHITECTURE):
            spot, outline = self.document.view.selection, self.document.network.architecture.outline()
            self.setAccessibleDescription(
                outline if spot is None else f"{outline}. {bubble.values_at(self.scene, spot)}"
            )

    # Gestures. The palette drives these too.

    def continue_gesture(self, position: QPointF) -> None:
        if self.gesture is not None:
            self._pointer = position
            self.gesture.move(self.to_diagram(position))
            self.previewed.emit(self.gesture.parameters)
            self.setCursor(self.gesture.cursor)
            self.update()

    def finish_gesture(self) -> None:
        gesture = self.gesture
        self.cancel_gesture()
        if gesture is not None:
            gesture.release()

    def cancel_gesture(self) -> None:
        self.gesture, self._pressed_at = None, None
        self._near_layer = self._fed_layer = None
        self.previewed.emit(None)
        self.unsetCursor()
        self.update()

    def spot_at(self, point: QPointF) -> Spot | None:
        layout = self.scene.layout
        if (grid := AttentionGrid.of(self.scene)) and grid.card.contains(point):
            return None
        column = layout.columns[layout.nearest_layer(point)]
        if (unit := column.unit_at(point)) is not None:
            return Spot(column.layer, unit)
        if (weight := self._kernel_weight_at(point)) is not None:
            return weight
        for links in (self.scene.selected_links, self.scene.links):
            if (
                links is not None
                and (found := links.nearest(point, LINK_REACH / self.transform.m11())) is not None
            ):
                return links.spot(found)
        return None

    def _control_at(self, point: QPointF) -> tuple[int, Control | None]:
        grid = AttentionGrid.of(self.scene)
        return (None if grid and grid.card.contains(point) else self.scene.layout.control_at(point)) or (
            0,
            None,
        )

    def _attention_at(self, point: QPointF) -> tuple[int, int, int, int] | None:
        """The layer, head, row and source row of the line or the grid's cell there."""
        if grid := AttentionGrid.of(self.scene):
            return (cell := grid.cell_at(point)) and (grid.layer, *cell)
        layout = self.scene.layout
        return (
            attention_lines.line_at(self.scene, layout, point) if isinstance(layout, LetterLayout) else None
        )

    def _click_heads(self, layer: int, point: QPointF) -> None:
        layout = self.scene.layout
        assert isinstance(layout, LetterLayout)
        chips = layout.chips(layer)
        head = min(chips, key=lambda chip: abs(chip[1].center().x() - point.x()) - chip[1].width() / 2)[0]
        if len(chips) == 1:
            head = next_head(self.head, layout.architecture.layers[layer].heads)
        self.show_attention(None if head == self.head else head, self.grid)

    def _kernel_weight_at(self, point: QPointF) -> Spot | None:
        layout, network = self.scene.layout, self.scene.now.network
        column = layout.columns[layout.gap_at(point)]
        connection = network.architecture.incoming[column.layer][0]
        sources, side = connection.source_shape.channels, network.layers[column.layer].kernel
        if (found := column.kernel_at(point, sources)) is None:
            return None
        rect = column.kernel_rect(*found)
        offset = (point - rect.topLeft()) * (side / rect.width())
        x, y = (min(int(each), side - 1) for each in (offset.x(), offset.y()))
        place = ((found[0] * side + y) * side + x) * sources + found[1]
        return spot_of_parameter(network, network.architecture.weight_spans[connection].start + place)

    def _gesture_from(self, start: QPointF, event: QMouseEvent) -> Gesture:
        layout, spot = self.scene.layout, self.spot_at(start)
        layer, control = self._control_at(start)
        if event.buttons() & Qt.MouseButton.MiddleButton:
            return Pan(self, start)
        if self.slicing or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            return CutAcross(self, start)
        moving = tr("Drop in another gap, or outside to remove it.")
        if isinstance(layout, LetterLayout):
            if control == "block" and (block := layout.block_of(layer)):
                return Drag(self, start, drops.aim_block(block), "layer", moving)
            if spot is not None and 0 < spot.layer < len(layout.strips) and self.zoom == 1:
                layer, control = spot.layer, "title"  # its cells are too small to be dragged one by one
            elif spot is not None and spot.layer < len(layout.strips):
                spot = None
        if control == "handle":
            return Drag(self, start, drops.aim_handle(layer, start), "handle")
        if control == "bias" and layout.architecture.layers[layer].biases:
            hint = tr("Drop it outside the diagram to remove these biases.")
            return Drag(self, start, drops.aim_bias(layer), "bias", hint)
        if control == "port" or (control == "title" and layer == 0):
            return Drag(self, start, drops.aim_skip(layer), "line", tr("Drop on a later layer."))
        if control in ("title", "size"):
            return Drag(self, start, drops.aim_layer(layer), "layer", moving)
        if spot is not None and spot.is_neuron:
            hint = tr("Drop on another layer, or outside to remove it.")
            return Drag(self, start, drops.aim_neuron(spot.layer, self.neuron_id(spot)), "neuron", hint)
        return Pan(self, start)

    def _click(self, point: QPointF) -> None:
        layout, view = self.scene.layout, self.document.view
        layer, control = self._control_at(point)
        plan, grid = layout.architecture, AttentionGrid.of(self.scene)
        if dismiss_rect(layout).contains(point):
            choose_captions(False)
            self.document.announce(Change.DISPLAY)
        elif control is None and (found := self._attention_at(point)):
            view.select(Spot(found[0], found[2] * plan.shapes[found[0]].channels))
            view.set_display(attended=found)
            if grid:
                self.show_attention(found[1], self.grid)
        elif grid and grid.card.contains(point):
            if grid.close_button.contains(point):
                self.show_attention(self.head, None)
        elif control == "heads":
            self._click_heads(layer, point)
        elif control == "grid":
            self.show_attention(
                self.head, None if self.grid == plan.layers[layer].id else plan.layers[layer].id
            )
        elif control is None:
            view.select(spot := self.spot_at(point))
            if spot is not None and self._is_in_a_map(spot):
                self.map_chosen.emit()
        elif control in ("plus", "minus"):
            self.apply(drops.growing(plan, layer, 1 if control == "plus" else -1))
        elif control == "bias":
            self._click_bias_node(layer)
        elif control == "size":
            self.type_value(Spot(layer))
        elif control in ("earlier", "later"):
            self.scroll_layer(layer, len(layout.columns[layer].ys) * (1 if control == "later" else -1))
        else:
            view.select(Spot(layer))
        if control == "settings":
            corner = self.transform.map(layout.controls(layer)["settings"].bottomLeft())
            menu = self._popup_menu()
            if layout.architecture.layers[layer].has("activation"):
                EditMenu(self, menu).add_activations(layer)
                menu.addSeparator()
            EditMenu(self, menu).add_layer_settings(layer)
            if menu.isEmpty():
                EditMenu(self, menu).add_all(Spot(layer))
            menu.popup(self.mapToGlobal(corner.toPoint()))

    def _slides(self, spot: Spot) -> bool:
        """Whether it lies in a layer whose window slides over maps."""
        plan = self.scene.layout.architecture
        return bool(plan.layers[spot.layer].kernel_size) and not plan.letters

    def _is_in_a_map(self, spot: Spot) -> bool:
        return spot.is_neuron and self._slides(spot)

    def _click_bias_node(self, layer: int) -> None:
        """Selects the selected neuron's bias, and with each further click the next one's."""
        architecture, view = self.scene.layout.architecture, self.document.view
        if not architecture.layers[layer].biases:
            self.apply(drops.using_biases(layer, True))
            return
        spot = view.selection
        unit = (spot.unit or 0) + spot.is_bias if spot is not None and spot.layer == layer else 0
        view.select(Spot.bias_of(layer, unit % architecture.shapes[layer].units))

    def _hover(self, position: QPointF) -> None:
        point, layout = self.to_diagram(position), self.scene.layout
        layer, control = self._control_at(point)
        spot = None if control else self.spot_at(point)
        idle = (
            Cursor.CrossCursor
            if self.slicing
            else Cursor.OpenHandCursor
            if spot and spot.is_neuron
            else Cursor.ArrowCursor
        )
        tip, cursor = CONTROLS[control] if control else ("", idle)
        tip = RESIZING.get((size_setting(layout.architecture, layer), control or ""), tip)
        nearest = layout.columns[layout.nearest_layer(point)]
        if control == "bias" and not layout.architecture.layers[layer].biases:
            tip = NO_BIASES
        elif control == "title" and layer in (0, layout.architecture.output):
            tip, cursor = FIXED_LAYER, idle
        elif not control and nearest.folded and nearest.caption_rect(CAPTION_WIDTH).contains(point):
            tip, spot = MAGNIFIED, None
        elif dismiss_rect(layout).contains(point):
            tip, cursor = DISMISS, Cursor.PointingHandCursor
        if self._tip not in ("", tip):
            QToolTip.hideText()
        pointed = nearest.layer, layer if control == "bias" else None
        if (
            spot
            or self.document.network.architecture.letters
            or pointed != (self._near_layer, self._fed_layer)
        ):
            self.update()
        self._near_layer, self._fed_layer = pointed
        self._pointer, self._tip = position, tip
        self.setCursor(cursor)
        self.document.view.hover(spot)

    def _popup_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.aboutToHide.connect(menu.deleteLater)
        return menu

    # Events

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self._tip:
            QToolTip.showText(event.globalPos(), plain_tip(tr(self._tip)), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            self._pressed_at = event.position()
            self.animator.stop()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            self._hover(event.position())
            return
        moved = (event.position() - self._pressed_at).manhattanLength()
        if self.gesture is None and moved >= QApplication.startDragDistance():
            self.gesture = self._gesture_from(self.to_diagram(self._pressed_at), event)
            self.document.view.hover(None)
        self.continue_gesture(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked = self._pressed_at is not None and self.gesture is None
        self.finish_gesture()
        if clicked and event.button() == Qt.MouseButton.LeftButton:
            self._click(self.to_diagram(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.to_diagram(event.position())
        if self._control_at(point)[1] is None and (spot := self.spot_at(point)) is not None:
            self.type_value(spot)
        else:
            self.mousePressEvent(event)  # a quick second click on + is a second neuron

    def wheelEvent(self, event: QWheelEvent) -> None:
        layer, turn = self.scene.layout.layer_at(self.to_diagram(event.position())), event.angleDelta().y()
        zooming = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if zooming or layer is None or not self.scene.layout.columns[layer].folded:
            self.zoom_by(1.15 ** (turn / WHEEL_NOTCH), event.position())
            return
        notches, self._wheel = divmod(self._wheel + 2 * turn, WHEEL_NOTCH)  # a touchpad sends small turns
        self.scroll_layer(layer, -notches * len(set(self.scene.layout.columns[layer].offsets)))
        self._hover(event.position())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        view, point = self.document.view, self.to_diagram(QPointF(event.pos()))
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            view.select(self.spot_at(point) or Spot(self.scene.layout.nearest_layer(point)))
        menu = self._popup_menu()
        EditMenu(self, menu).add_all(view.selection or Spot(1))
        menu.popup(event.globalPos() + QPoint(2, 2))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.gesture is not None:
            self.cancel_gesture()
        elif not handle_key(self, event):
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer, self._tip = None, ""
        self._near_layer = self._fed_layer = None
        self.document.view.hover(None)
        self.update()

    def paint_overlay(self, painter: QPainter) -> None:
        super().paint_overlay(painter)
        if self._fed_layer is not None:
            overlay.paint_lane(painter, self.scene, self._fed_layer, theme.colours().text, 0.06)
        if self._near_layer is not None and (
            port := self.scene.layout.controls(self._near_layer).get("port")
        ):
            paint_grip(painter, "port", port.center())
        if self.gesture is not None:
            self.gesture.paint(painter)
        painter.resetTransform()
        within, hovered = QRectF(self.rect()), self.document.view.hovered
        if self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
            painter.setPen(QPen(QColor(theme.colours().accent), 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(within.adjusted(1.5, 0.5, -1.5, -1.5), 6, 6)
        if self._pointer is None or self.value_editor.isVisible():
            return
        if self.gesture is not None and self.gesture.words:
            at = QPointF(min(max(self._pointer.x(), 0), within.width()), max(self._pointer.y(), 0))
            bubble.paint_bubble(painter, at, within, self.gesture.words, problem=self.gesture.refused)
        elif self.gesture is None and hovered is not None and self._slides(hovered):
            first, *numbers = bubble.values_at(self.scene, hovered).split("\n")
            lines = [first, "    ".join(numbers)]
            if hovered.is_neuron:
                lines = ["    ".join(lines), tr("Click to see how this map is worked out.")]
            words = "\n".join(lines)
            bubble.paint_bubble(painter, self._pointer, within, words, on_top=True)
        elif self.gesture is None and hovered is not None:
            words = bubble.values_at(self.scene, hovered)
            picture = bubble.enlarged_picture(self.scene, hovered)
            if picture is not None and lighting.shows_weight_pictures(self.scene.now, hovered.layer):
                words += "\n" + tr(
                    "Its weights, one for each pixel.\nInk on blue raises its sum,\nink on red lowers it."
                )
            bubble.paint_bubble(painter, self._pointer, within, words, picture)
        elif self.gesture is None and (found := self._attention_at(self.to_diagram(self._pointer))):
            bubble.paint_bubble(painter, self._pointer, within, attention_lines.describe(self.scene, *found))
