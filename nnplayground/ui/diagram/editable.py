"""The edits that the diagram's gestures, keys and menus have in common."""

from nnplayground.base.i18n import tr
from nnplayground.document.document import Document
from nnplayground.editing import pruning
from nnplayground.explain.inside.selection import Spot
from nnplayground.ui.diagram import drops
from nnplayground.ui.diagram.drops import Drop
from nnplayground.ui.diagram.typing_in import ValueEditor
from nnplayground.ui.diagram.viewer import DiagramViewer


class EditableDiagram(DiagramViewer):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.value_editor = ValueEditor(self, self.apply)

    def apply(self, drop: Drop) -> None:
        self.document.reshape(drop.label, drop.change, **drop.options)

    def neuron_id(self, spot: Spot) -> int:
        ids = self.document.network.architecture.channel_ids(spot.layer)
        return ids[(spot.unit or 0) % len(ids)]

    def remove(self, spot: Spot) -> None:
        """Removes a layer or a neuron, or cuts a link, or restores one that was cut."""
        index = spot.parameter(self.document.network)
        if index is not None and self.document.network.is_cut(index):
            self.document.rewire(tr("Restore link"), lambda network: pruning.restore_links(network, [index]))
        elif index is not None:
            self.document.rewire(tr("Cut link"), lambda network: pruning.cut_links(network, [index]))
        elif spot.unit is None:
            self.apply(drops.removing_layer(spot.layer))
        else:
            self.apply(drops.removing_neuron(spot.layer, self.neuron_id(spot)))

    def type_value(self, spot: Spot) -> None:
        self.value_editor.open_on(spot)
