"""The diagram by keyboard."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from nnplayground.base.i18n import N_
from nnplayground.engine.layers import PADDING
from nnplayground.explain.inside.selection import Spot
from nnplayground.ui.diagram import drops
from nnplayground.ui.diagram.editable import EditableDiagram

Key = Qt.Key
PAGE = 10
DELETE_KEYS = Key.Key_Delete, Key.Key_Backspace  # a Mac's delete key is Backspace

# For the list of shortcuts.
DIAGRAM_KEYS = (
    ("← →", N_("Select the layer before or after")),
    (N_("↑ ↓, Page Up, Page Down"), N_("Select another neuron")),
    (N_("↑ ↓, Shift+↑ ↓"), N_("In text, select another letter, or another of its neurons")),
    ("H, G", N_("Show the next head's attention, or its grid of numbers")),
    (", .", N_("Select the previous or next link into the neuron")),
    ("+ −", N_("Add or remove a neuron")),
    ("=", N_("Type the layer's size")),
    ("L", N_("Add a layer")),
    ("B", N_("Add or remove the layer's biases")),
    (N_("Shift+← →"), N_("Move the layer")),
    (N_("Enter"), N_("Type the weight, the bias or the size")),
    (N_("Space"), N_("Switch the neuron off or on")),
    (N_("Del"), N_("Remove the neuron or layer; cut or restore the link")),
    (N_("Shift+Del"), N_("Remove the layer")),
    (N_("Menu key"), N_("All edits for the selection")),
    (N_("Esc"), N_("Give up a drag; select nothing")),
)


def handle_key(diagram: EditableDiagram, event: QKeyEvent) -> bool:
    view, plan = diagram.document.view, diagram.document.network.architecture
    spot = view.selection or Spot(1)
    layer = spot.layer
    actions: dict[int, Callable[[], object]] = {
        Key.Key_Left: lambda: _select(diagram, spot, layers=-1),
        Key.Key_Right: lambda: _select(diagram, spot, layers=1),
        Key.Key_Up: lambda: _select(diagram, spot, neurons=-1),
        Key.Key_Down: lambda: _select(diagram, spot, neurons=1),
        Key.Key_PageUp: lambda: _select(diagram, spot, neurons=-PAGE),
        Key.Key_PageDown: lambda: _select(diagram, spot, neurons=PAGE),
        Key.Key_Comma: lambda: _select_link(diagram, spot, -1),
        Key.Key_Period: lambda: _select_link(diagram, spot, 1),
        Key.Key_Plus: lambda: diagram.apply(drops.growing(plan, layer, 1)),
        Key.Key_Minus: lambda: diagram.apply(drops.growing(plan, layer, -1)),
        Key.Key_Equal: lambda: diagram.type_value(Spot(layer)),
        Key.Key_L: lambda: diagram.apply(
            drops.inserting(min(layer + 1, plan.output), drops.usual_kind(plan))
        ),
        Key.Key_B: lambda: diagram.apply(drops.using_biases(layer, not plan.layers[layer].biases)),
    }
    if (
        plan.letters
        and plan.shapes[layer].is_map
        and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
    ):
        actions[Key.Key_Up] = lambda: _select(diagram, spot, letters=-1)
        actions[Key.Key_Down] = lambda: _select(diagram, spot, letters=1)
    if attending := [index for index, each in enumerate(plan.layers) if each.has("heads")]:
        nearest = plan.layers[min(attending, key=lambda index: abs(index - layer))]
        actions[Key.Key_H] = lambda: diagram.show_attention(
            next_head(diagram.head, nearest.heads), diagram.grid
        )
        actions[Key.Key_G] = lambda: diagram.show_attention(
            diagram.head, None if diagram.grid == nearest.id else nearest.id
        )
    if view.selection is not None:
        actions[Key.Key_Escape] = lambda: view.select(None)
        actions |= dict.fromkeys((Key.Key_Return, Key.Key_Enter), lambda: diagram.type_value(spot))
        actions |= dict.fromkeys(DELETE_KEYS, lambda: diagram.remove(spot))
        if spot.is_neuron:
            actions[Key.Key_Space] = lambda: diagram.apply(drops.switching(layer, diagram.neuron_id(spot)))
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            actions[Key.Key_Left] = lambda: diagram.apply(drops.moving_layer(layer, layer - 1))
            actions[Key.Key_Right] = lambda: diagram.apply(drops.moving_layer(layer, layer + 1))
            actions |= dict.fromkeys(DELETE_KEYS, lambda: diagram.remove(Spot(layer)))
    if diagram.grid is not None:
        actions[Key.Key_Escape] = lambda: diagram.show_attention(diagram.head, None)
    action = actions.get(event.key())
    if action is None or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
        return False
    action()
    return True


def next_head(head: int | None, heads: int) -> int | None:
    """The head after that one. Before the first and after the last come all of them, as None."""
    return 0 if head is None else head + 1 if head + 1 < heads else None


def _select(
    diagram: EditableDiagram, spot: Spot, layers: int = 0, neurons: int = 0, letters: int = 0
) -> None:
    """Moves the selection by that many layers, neurons and letters.

    Above a layer's first neuron is the layer itself. In a map, the middle unit stands for the map.
    """
    view, plan = diagram.document.view, diagram.document.network.architecture
    layer = min(max(spot.layer + layers * (view.selection is not None), 0), plan.output)
    shape = plan.shapes[layer]
    channel = -1 if spot.unit is None else spot.unit % plan.shapes[spot.layer].channels
    channel = min(max(channel + neurons, -1), shape.channels - 1)
    first = shape.middle_unit
    if plan.letters:
        row = (
            diagram.scene.last_letter
            if spot.unit is None
            else spot.unit // plan.shapes[spot.layer].channels + letters
        )
        first = min(max(row, 0), shape.positions - 1) * shape.channels
        channel = max(channel, 0) if letters else channel
    view.select(Spot(layer, None if channel < 0 else first + channel))


def _select_link(diagram: EditableDiagram, spot: Spot, direction: int) -> None:
    network, unit = diagram.document.network, spot.unit or 0
    links = [
        Spot(spot.layer, unit, (connection.source, source))
        for connection in network.architecture.incoming[spot.layer]
        for source in connection.sources(unit).tolist()
        if connection.weight_count and source != PADDING
    ]
    ring = [spot.neuron, *links, *[Spot.bias_of(spot.layer, unit)] * network.layers[spot.layer].biases]
    diagram.document.view.select(ring[((ring.index(spot) if spot in ring else 0) + direction) % len(ring)])
