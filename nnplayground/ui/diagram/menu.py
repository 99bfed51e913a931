"""Every edit as a menu entry. The context menu and the Network menu are both filled from here."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.editing import pruning
from nnplayground.editing.architecture_edits import is_resizable, kinds_for, size_setting
from nnplayground.editing.transformer_blocks import block_gaps, blocks_in
from nnplayground.engine.activations import ACTIVATIONS
from nnplayground.engine.layers import SKIP_KINDS
from nnplayground.explain.inside.selection import Spot
from nnplayground.ui.diagram import drops
from nnplayground.ui.diagram.drops import Drop
from nnplayground.ui.diagram.editable import EditableDiagram
from nnplayground.ui.diagram.gestures import architecture_after
from nnplayground.ui.style.text import capitalised, plain_tip

WINDOW_CHOICES = {
    "kernel": (N_("Kernel"), range(1, 8)),
    "stride": (N_("Stride"), range(1, 5)),
    "padding": (N_("Padding"), range(4)),
}
ALONG_LETTERS = {"kernel": (9, 11, 15, 21), "stride": (5, 8), "padding": (5, 7, 10)}  # further choices
RESIZING = {
    "heads": (N_("Add a Head"), N_("Remove the Last Head"), N_("Type the Number of Heads…")),
    "window": (
        N_("Look One Letter Further Back"),
        N_("Look One Letter Less Far Back"),
        N_("Type the Window…"),
    ),
}
SWITCHES = {
    "on_at_zero": N_("The Step Gives 1 at 0"),
    "biases": N_("Use Biases"),
    "bias_per_unit": N_("A Bias for Each Unit"),
    "fixed_biases": N_("Hold the Biases Fixed"),
    "frozen": N_("Freeze"),
}


class EditMenu:
    """Fills a menu with edits. Text after a tab names the key that does the same in the diagram."""

    def __init__(self, diagram: EditableDiagram, menu: QMenu) -> None:
        self._diagram, self._menu = diagram, menu
        self._document = diagram.document
        self._plan = diagram.document.network.architecture
        menu.setToolTipsVisible(True)

    def add_all(self, spot: Spot) -> None:
        if spot.source is not None:
            self._add_link_entries(spot)
        elif spot.unit is not None:
            self._add_neuron_entries(spot)
        self._menu.addSeparator()
        self._add_size_entries(spot.layer)
        if self._plan.layers[spot.layer].has("activation"):
            self._submenu(tr("Activation")).add_activations(spot.layer)
        if spot.layer:
            self.add_layer_settings(spot.layer)
        self._menu.addSeparator()
        self._add_layer_entries(spot.layer)

    def add_activations(self, index: int) -> None:
        self._add_activation_choices(
            index, lambda name: drops.changing(tr("Activation"), index, activation=name)
        )
        self._menu.addSeparator()
        plain = self._submenu(tr("Swap Without Adjusting the Weights"))
        plain._add_activation_choices(index, lambda name: drops.swapping(index, name))

    def add_layer_settings(self, index: int) -> None:
        layer = self._plan.layers[index]
        for name in filter(layer.has, WINDOW_CHOICES):
            title, usual = WINDOW_CHOICES[name]
            values = sorted(
                {*usual, getattr(layer, name), *(ALONG_LETTERS[name] if self._plan.letters else ())}
            )
            submenu = self._submenu(tr(title))
            for value in values:
                text = f"{value}×{value}" if name == "kernel" and not self._plan.letters else str(value)
                drop = drops.changing(tr(title), index, **{name: value})
                submenu._drop(text, drop, checked=getattr(layer, name) == value)
        applies = {
            "on_at_zero": layer.activation == "step",
            "frozen": bool(self._plan.blocks_of(index)),
            "fixed_biases": layer.biases,
        }
        for name, text in SWITCHES.items():
            if applies.get(name, layer.has(name)):
                on = getattr(layer, name)
                self._drop(tr(text), drops.changing(tr(text), index, **{name: not on}), checked=on)

    def _add_activation_choices(self, index: int, drop: Callable[[str], Drop]) -> None:
        for name, activation in ACTIVATIONS.items():
            if activation.elementwise or index == self._plan.output:
                self._drop(
                    tr(activation.title), drop(name), checked=self._plan.layers[index].activation == name
                )

    def _add_link_entries(self, link: Spot) -> None:
        index = link.parameter(self._document.network)
        if index is None:
            return
        self._entry(
            tr("Type the Bias…") + "\tEnter" if link.is_bias else tr("Type the Weight…") + "\tEnter",
            lambda: self._diagram.type_value(link),
        )
        if index < self._plan.weight_count:
            text = (
                tr("Restore Link") + "\tDel"
                if self._document.network.is_cut(index)
                else tr("Cut Link") + "\tDel"
            )
            self._entry(text, lambda: self._diagram.remove(link))

    def _add_neuron_entries(self, neuron: Spot) -> None:
        index, layer = neuron.layer, self._plan.layers[neuron.layer]
        if layer.biases:
            self._entry(tr("Type the Bias…") + "\tEnter", lambda: self._diagram.type_value(neuron))
        is_map, identity = self._plan.shapes[index].is_map, self._diagram.neuron_id(neuron)
        if not layer.neurons or ((is_map or self._plan.letters) and not index):
            return
        self._drop(
            tr("Switch Off") + "\tSpace", drops.switching(index, identity), checked=identity in layer.off
        )
        self._drop(
            tr("Remove This Feature Map") + "\tDel"
            if is_map and not self._plan.letters
            else tr("Remove This Neuron") + "\tDel",
            drops.removing_neuron(index, identity),
        )
        self._to_layers(
            tr("Move to"),
            range(1, self._plan.output),
            index,
            lambda to: drops.moving_neuron(index, identity, to),
        )

    def _add_size_entries(self, index: int) -> None:
        setting = size_setting(self._plan, index)
        if setting in RESIZING:
            more, fewer, typed = map(tr, RESIZING[setting])
            self._drop(more + "\t+", drops.growing(self._plan, index, 1))
            self._drop(fewer + "\t−", drops.growing(self._plan, index, -1))
            self._entry(typed + "\t=", lambda: self._diagram.type_value(Spot(index)))
        elif is_resizable(self._plan, index):
            self._drop(
                tr("Add a Feature Map") + "\t+"
                if self._plan.shapes[index].is_map and not self._plan.letters
                else tr("Add a Neuron") + "\t+",
                drops.adding_neuron(index),
            )
            self._drop(tr("Remove the Least Useful") + "\t−", drops.removing_least_useful(index))
            self._entry(tr("Type the Size…") + "\t=", lambda: self._diagram.type_value(Spot(index)))

    def _add_layer_entries(self, index: int) -> None:
        plan, gap = self._plan, min(index + 1, self._plan.output)
        text = tr("Add a Layer After") if gap > index else tr("Add a Layer Before")
        kinds = self._submenu(text)
        for kind in kinds_for(plan):
            key = "\tL" * (kind.name == drops.usual_kind(plan))
            kinds._drop(capitalised(tr(kind.title)) + key, drops.inserting_near(plan, gap, kind.name))
        block = next((each for each in blocks_in(plan) if index in each), None)
        if block_gaps(plan):
            self._drop(
                tr("Add a Block"), drops.inserting_near(plan, block.stop if block else gap, drops.BLOCK)
            )
        if block:
            self._drop(tr("Remove This Block"), drops.removing_block(block))
        if 0 < index < plan.output:
            self._drop(tr("Move Layer Left") + "\tShift+←", drops.moving_layer(index, index - 1))
            self._drop(tr("Move Layer Right") + "\tShift+→", drops.moving_layer(index, index + 1))
            self._drop(tr("Remove Layer") + "\tShift+Del", drops.removing_layer(index))
        for kind in SKIP_KINDS.values():
            text = tr("{kind} to").format(kind=capitalised(tr(kind.title)))
            later = range(index + 2, plan.output + 1)
            self._to_layers(text, later, index, partial(drops.skipping, index, kind=kind.name))
        for skip in plan.connections:
            if skip.skips and skip.source <= index <= skip.target:
                ends = {"source": plan.layer_name(skip.source), "target": plan.layer_name(skip.target)}
                self._drop(
                    tr("Remove Skip {source} → {target}").format(**ends),
                    drops.unskipping(skip.source, skip.target),
                )
        if self._document.network.cut is not None:
            restore = tr("Restore links"), pruning.restore_links
            self._entry(tr("Restore All Cut Links"), lambda: self._document.rewire(*restore))

    def _to_layers(self, text: str, layers: Iterable[int], but: int, drop: Callable[[int], Drop]) -> None:
        if others := [layer for layer in layers if layer != but]:
            submenu = self._submenu(text)
            for layer in others:
                submenu._drop(capitalised(self._plan.layer_name(layer)), drop(layer))

    def _submenu(self, text: str) -> "EditMenu":
        submenu = QMenu(text, self._menu)
        self._menu.addMenu(submenu)
        return EditMenu(self._diagram, submenu)

    def _entry(self, text: str, run: Callable[[], object]) -> QAction:
        action = self._menu.addAction(text)
        action.triggered.connect(lambda: run())
        return action

    def _drop(self, text: str, drop: Drop, checked: bool | None = None) -> None:
        """Adds an entry for an edit. If it would be refused, it is greyed out, with the reason as a tip."""
        action = self._entry(text, lambda: self._diagram.apply(drop))
        action.setCheckable(checked is not None)
        action.setChecked(bool(checked))
        try:
            architecture_after(self._document.checkpoint, drop)
        except PlaygroundError as error:
            action.setEnabled(False)
            action.setToolTip(plain_tip(str(error)))
