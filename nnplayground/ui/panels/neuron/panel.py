"""The selected neuron's sum for the input: as grids with a sliding kernel, or as a list of terms."""

from functools import partial
from itertools import zip_longest

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.engine.inference import Trace, trace
from nnplayground.engine.network import Network
from nnplayground.explain.inside.selection import Spot, subscripts
from nnplayground.explain.maths.arithmetic import (
    activation_equation,
    answer_equation,
    input_equation,
    letter_name,
    renamed,
    softmax_group,
)
from nnplayground.explain.maths.equation import Equation
from nnplayground.explain.maths.formulas import scales_inputs
from nnplayground.explain.maths.neuron_sum import neuron_sum
from nnplayground.explain.maths.patch import window_of
from nnplayground.explain.maths.stages import pixel_scale
from nnplayground.explain.maths.terms import is_off, terms_of
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.panels.neuron.grids import PatchPicture
from nnplayground.ui.panels.neuron.picture import Result
from nnplayground.ui.panels.neuron.player import KernelPlayer
from nnplayground.ui.panels.neuron.tables import ChanceTable, HeadTables
from nnplayground.ui.panels.neuron.widget import NeuronPicture
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import capitalised
from nnplayground.ui.widgets.controls import IconButton, Segments, button, column, label, row
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.readout import Readout

WIDE, NARROW, LOW, SIDE_WIDTH, TOOLS_WIDTH = 1150, 900, 240, 320, 660  # pixels


class NeuronPanel(Panel):
    watches = Change.ALL & ~(Change.SCORES | Change.CURVE | Change.PROJECT | Change.SETTINGS)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.picture = NeuronPicture(document)
        self.grids = PatchPicture(document)
        self.player = KernelPlayer(document, self.grids, lambda: self.refresh(Change.DISPLAY))
        self.step_lines: list[Readout] = []
        self._is_new_in_view = False
        self._stood_in: tuple[Checkpoint, Trace] | None = None
        forms = {
            "grids": (tr("Grids"), tr("The patch that this unit reads, times the kernel.")),
            "list": (tr("List"), tr("The sum term by term, with weights that can be changed.")),
        }
        self.form = Segments(forms, lambda _: self.refresh(Change.SELECTION))
        self.head_tables = HeadTables(document, lambda: self.refresh(Change.SELECTION))
        self.chances = ChanceTable(document, lambda: self.refresh(Change.SELECTION))
        tip = tr("Go to where the selected number comes from, or else the one that counts most.")
        self.back = button(tr("Follow back"), tip, self._follow_back)
        self.back.setObjectName("followBackButton")
        self._title, self.caption = label(role="strong"), Readout()
        self._title.setMaximumWidth(theme.px(300))
        self._title.setMinimumWidth(1)

        before = IconButton(
            "chevron-left",
            tr("Previous neuron"),
            tr("Select the neuron before this one."),
            lambda: self._move(-1),
        )
        after = IconButton(
            "chevron-right", tr("Next neuron"), tr("Select the next neuron."), lambda: self._move(1)
        )
        self._words = row(self._title, self.caption, stretch={1: 1})
        steps = row(self.head_tables.steps, self.chances.steps)
        buttons = row(
            self.player.button, self.form, self.head_tables.heads, self.back, row(before, after, spacing=0)
        )
        for each in steps, buttons:
            each.setAlignment(Qt.AlignmentFlag.AlignLeft)
        self._tools = row(steps, buttons, spacing=4)
        self._tools.setAlignment(Qt.AlignmentFlag.AlignLeft)
        self._heading = row(self._words, self._tools, spacing=4, stretch={0: 1})
        self._heading.setAlignment(Qt.AlignmentFlag.AlignTop)
        pictures = row(
            self.picture.browser, self.picture, self.grids, self.head_tables, self.chances, spacing=0
        )
        self.steps = column(spacing=0)
        self.steps.setContentsMargins(theme.GRID, 0, 0, 0)
        self._whole = column(
            self._heading, column(self.steps, pictures, spacing=0, stretch={1: 1}), spacing=0, stretch={1: 1}
        )
        self.setLayout(self._whole)

    def refresh(self, changes: Change) -> None:
        now, view = self.document.checkpoint, self.document.view
        neuron, network = view.focus, now.network
        has_window = window_of(network, neuron.layer) is not None
        as_grids = has_window and self.form.value == "grids"
        attends = "heads" in network.layers[neuron.layer].spec.settings
        if changes in Change.HOVER | Change.RUNNING | Change.DISPLAY and not (
            as_grids or changes & Change.DISPLAY
        ):
            self.picture.update()
            return
        self.form.setVisible(has_window)
        self.grids.setVisible(as_grids)
        table_note = self._show_tables(neuron, attends)
        self.picture.setVisible(not as_grids and not table_note)
        self.back.setVisible(now.schema.input.letters is not None and not as_grids)
        self.back.setEnabled(neuron.layer > 0)
        self.player.button.setVisible(as_grids and network.architecture.shapes[neuron.layer].is_map)
        if as_grids:
            self.picture.browser.hide()
            neuron = self.player.show(changes, self._signals_into, self._is_new_in_view)
        signals, notes = self._signals_into(neuron.layer), []
        steps: list[Equation] = []
        if view.snapshot.trace_into(neuron.layer) is None:
            notes.append(tr("Nothing is drawn, so this is a training sample."))
        if neuron.layer == 0:
            sample = _stand_in(now) if view.probe is None else view.probe.row
            equation = str(input_equation(now, sample, signals, neuron.unit or 0))
            if letters := now.schema.input.letters:
                equation = f"{letter_name(letters, sample, neuron.unit or 0)}: {equation}"
                notes.append(tr("Each letter goes in as its number in the alphabet."))
            self.picture.show_input(equation)
        elif table_note:
            self.picture.browser.hide()
            notes.append(table_note)
        elif as_grids:
            if not network.layers[neuron.layer].kernel_size:
                notes.append(pixel_scale(now.schema.input))
            notes += _notes(now, signals, neuron)
        else:
            terms, a = terms_of(network, signals, neuron), float(signals.a[neuron.layer][0, neuron.unit or 0])
            activation = network.activation(neuron.layer) if _is_plain(network, neuron) else None
            numbers = partial(neuron_sum, terms, activation=activation, a=a)
            self.picture.show_terms(terms, numbers, _result(network, signals, neuron), changes)
            notes += _notes(now, signals, neuron)
            if view.display.thresholds and network.bias_index(neuron.layer, neuron.unit or 0) is not None:
                notes.append(tr("The threshold θ is minus the bias."))
            steps = terms.steps
        self._show_steps(steps)
        # A title that changed with every cell of a slide would lay the window out again each time.
        title = _map_name(now, neuron) if self.player.is_playing else neuron.describe(now)
        self._title.setText(capitalised(" ".join(title.split())))
        self.caption.setText("   ".join(notes))

    def _show_tables(self, neuron: Spot, attends: bool) -> str:
        """Shows the tables that the unit has, if one of their steps is chosen, and returns what that does."""
        now, heads, chances = self.document.checkpoint, self.head_tables, self.chances
        predicts = bool(now.schema.input.text) and not now.network.activation(neuron.layer).elementwise
        predicts &= neuron.layer == now.network.architecture.output and not now.network.layers[-1].off
        heads.steps.setVisible(attends)
        heads.setVisible(shows_heads := attends and heads.steps.value != "sum")
        heads.heads.setVisible(shows_heads)
        chances.steps.setVisible(predicts)
        chances.setVisible(shows_chances := predicts and chances.steps.value != "sum")
        if attends:
            heads.show_unit(self._signals_into(neuron.layer), neuron)
        if shows_chances:
            chances.show_unit(self._signals_into(neuron.layer), neuron)
        if not (shows_heads or shows_chances):
            return ""
        return heads.note if shows_heads else chances.note

    def _follow_back(self) -> None:
        """Selects the source of the number that is selected, or that counts most."""
        view, heads, network = self.document.view, self.head_tables, self.document.network
        neuron, main = view.focus, network.architecture.incoming[view.focus.layer][0]
        if heads.isVisible() and heads.worked is not None:
            view.select(heads.worked.origin())
        elif self.chances.isVisible():
            self.chances.steps.buttons["sum"].click()
        elif main.reads_letters:
            view.select(Spot(0, int(main.sources(neuron.unit or 0)[0])))
        else:
            terms = terms_of(network, self._signals_into(neuron.layer), neuron)
            lowers = terms.z < 0 and neuron.layer < network.architecture.output
            link = terms.strongest(-1 if lowers else 1, view.selection)
            if link is not None and link.entry is not None:
                heads.show_mix(link.entry[1] % network.parameters_of(main)[link.entry[0]].shape[1])
            elif link is not None and link.source is not None:
                heads.steps.show_value("sum")  # attention is followed from its end
                view.select(Spot(*link.source))

    def _show_steps(self, steps: list[Equation]) -> None:
        """Shows what the layer works out before its sum, a line each."""
        while len(self.step_lines) < len(steps):
            self.step_lines.append(Readout(""))
            self.steps.addWidget(self.step_lines[-1])
        for line, step in zip_longest(self.step_lines, steps):
            line.setVisible(step is not None)
            line.setText(str(step or ""))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Moves the heading to the side in a low and wide tab, to leave the picture all the height."""
        across, down = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom
        at_side = self.width() >= theme.px(WIDE) and self.height() < theme.px(LOW)
        self._whole.setDirection(across if at_side else down)
        stacked = at_side or (self.width() < theme.px(NARROW) and self.height() >= theme.px(LOW))
        self._tools.setDirection(
            down if at_side or (stacked and self.width() < theme.px(TOOLS_WIDTH)) else across
        )
        for each, growing, is_down in ((self._heading, 0, stacked), (self._words, 1, at_side)):
            each.setDirection(down if is_down else across)
            each.setStretch(growing, 0 if is_down else 1)
        self.caption.setMinimumWidth(theme.px(SIDE_WIDTH) * at_side)
        self.head_tables.fit(self.height())

    def showEvent(self, event: QShowEvent) -> None:
        self._is_new_in_view = True
        self._note(Change.DISPLAY)  # hiding has ended any slide
        super().showEvent(event)
        self._is_new_in_view = False

    def _signals_into(self, layer: int) -> Trace:
        """The signals for the present input. While nothing is drawn, a training row stands in."""
        now, signals = self.document.checkpoint, self.document.view.snapshot.trace_into(layer)
        if signals is not None:
            return signals
        if self._stood_in is None or self._stood_in[0] is not now:
            self._stood_in = now, trace(now.network, now.encoder.encode(_stand_in(now)[None]))
        return self._stood_in[1]

    def _move(self, by: int) -> None:
        shapes, neuron = self.document.network.architecture.shapes, self.document.view.focus
        layer, unit = neuron.layer, (neuron.unit or 0) + by
        if not 0 <= unit < shapes[layer].units:
            layer = (layer + by) % len(shapes)
            unit = 0 if by > 0 else shapes[layer].units - 1
        self.document.view.select(Spot(layer, unit))


def _map_name(now: Checkpoint, neuron: Spot) -> str:
    architecture = now.network.architecture
    channel = (neuron.unit or 0) % architecture.shapes[neuron.layer].channels
    return tr("{layer}, map {map}").format(layer=architecture.layer_name(neuron.layer), map=channel + 1)


def _stand_in(now: Checkpoint) -> Floats:
    data = now.data
    if data is None or not len(data.rows["train"]):
        return np.zeros(len(now.encoder.centre))
    first: Floats = data.dataset.inputs[data.rows["train"][0]]
    return first


def _result(network: Network, signals: Trace, neuron: Spot) -> Result:
    """The neuron's node and curve: its answer to its own z, with the rest of the layer held still."""
    activation, unit = network.activation(neuron.layer), neuron.unit or 0
    layer_z = signals.z[neuron.layer][0].astype(np.float64)
    z, reach = layer_z[unit], max(4.0, 1.2 * abs(layer_z[unit]))
    along = np.append(np.linspace(-reach, reach, 49), z)
    if activation.elementwise:
        heights = activation(along)
    else:
        group = softmax_group(network, neuron)
        others = np.delete(layer_z[group], unit - group.start)
        heights = np.exp(along - np.logaddexp(along, np.logaddexp.reduce(others)))
    points = np.nan_to_num(
        np.column_stack([(along / reach + 1) / 2, (heights - heights.min()) / (np.ptp(heights) or 1)])
    )
    is_output = neuron.layer == network.architecture.output
    indices = network.architecture.shapes[neuron.layer].indices(unit)
    name = f"ŷ{subscripts(indices)}" if is_output else renamed(network, neuron)
    return Result(
        network.architecture.incoming[neuron.layer][0].function,
        renamed(network, neuron, "z"),
        tr(activation.title),
        points[:-1],
        tuple(points[-1]),
        name,
    )


def _is_plain(network: Network, neuron: Spot) -> bool:
    """Whether its output is g of its own z."""
    return network.activation(neuron.layer).elementwise and not is_off(network, neuron)


def _notes(now: Checkpoint, signals: Trace, neuron: Spot) -> list[str]:
    network, layer = now.network, now.network.layers[neuron.layer]
    output = activation_equation(network, signals, neuron)
    notes = [] if _is_plain(network, neuron) else [str(output)]
    if neuron.layer == network.architecture.output and (
        answer := answer_equation(now, output.value, neuron.unit or 0)
    ):
        notes.append(tr("In the data's units, {equation}").format(equation=answer))
    if neuron.layer == 1 and scales_inputs(now):
        notes.append(tr("The inputs are scaled. Select one to see how."))
    notes += [
        tr(each.forward_note) for each in network.architecture.incoming[neuron.layer] if each.forward_note
    ]
    if layer.frozen:
        notes.append(tr("Frozen: training leaves these weights alone."))
    elif layer.fixed_biases and layer.biases:
        notes.append(tr("The bias is held fixed."))
    return notes
