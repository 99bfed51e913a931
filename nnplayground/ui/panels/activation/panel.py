"""The activation panel: the selected neuron's activation, and where the input and the data land on it."""

from dataclasses import replace

from nnplayground.base.i18n import tr
from nnplayground.document.budget import Throttle
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.editing.architecture_edits import replace_layer
from nnplayground.engine.activations import ACTIVATIONS
from nnplayground.engine.inference import Trace
from nnplayground.engine.layers import Layer
from nnplayground.explain.inside.response import Response, response
from nnplayground.explain.maths.terms import is_off
from nnplayground.ui.panels.activation.chart import ActivationChart
from nnplayground.ui.panels.activation.picker import ActivationPicker
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import capitalised
from nnplayground.ui.widgets.controls import STRETCH, Fold, column, holding, label, row
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.readout import Readout

CORNER = 28  # left free for the button that enlarges the panel


class ActivationPanel(Panel):
    watches = Change.WEIGHTS | Change.PROBE | Change.SELECTION | Change.ARCHITECTURE | Change.DATA

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setObjectName("activationPanel")
        self.chart, self.picker = ActivationChart(), ActivationPicker()
        self.title, self.reading = Readout(), Readout("")
        self.reading.setObjectName("activationReading")
        self.picker.chosen.connect(self._choose)
        self.picker.previewed.connect(self._preview)
        self._described: object = None
        # The bars take a pass over hundreds of rows, so in training they follow as the budget allows.
        self._sample: Trace
        self._histogram = Throttle(document.budget, self._renew_histogram, least_rest=0.1)
        choices = holding(row(self.picker, STRETCH))
        self.fold = Fold("activationChoice", tr("Activation"), tr("Choose another activation."), choices)
        self._heading = row(
            label(tr("Activation"), "strong"), self.title, self.fold, spacing=4, stretch={1: 1}
        )
        self.setLayout(column(self._heading, choices, self.chart, self.reading, spacing=2, stretch={2: 1}))

    def show_details(self, on: bool) -> None:
        self.fold.unfold() if on and self.document.view.display.offers("diagram") else self.fold.restore()

    def refresh(self, changes: Change) -> None:
        network, view = self.document.checkpoint.network, self.document.view
        focus = view.focus
        if changes & Change.THEME:
            self.picker.draw_icons()
            self._heading.setContentsMargins(0, 0, theme.px(CORNER) - theme.GRID, 0)
            self.title.setMinimumHeight(theme.px(CORNER) - 6)
        if changes & (Change.THEME | Change.DATA | Change.ARCHITECTURE) or focus != self._described:
            self._describe()
        if self.document.running and changes in LIVE:
            self._histogram.request()
        elif changes & ~(Change.PROBE | Change.SELECTION):
            self._histogram.cancel()
            self._sample = view.snapshot.sample_trace
        signals = view.snapshot.trace_into(focus.layer)
        found = response(network, focus.layer, focus.unit or 0, signals, self._sample)
        self.chart.present(found)
        self.reading.setText(_reading(found, network.layers[focus.layer], is_off(network, focus)))

    def _renew_histogram(self) -> None:
        self._sample = self.document.view.snapshot.sample_trace
        self.refresh(Change.PROBE)

    def _describe(self) -> None:
        """Updates the title, the picker and all else that stays the same while the network trains."""
        now, focus = self.document.checkpoint, self.document.view.focus
        architecture, self._described = now.network.architecture, focus
        layer = architecture.layers[focus.layer]
        has_rows = now.data is not None and len(now.data.rows["train"])
        self.chart.bars_name = tr("z on training samples") if has_rows else tr("z on random inputs")
        name, where = focus.describe(now), architecture.layer_name(focus.layer)
        self.title.setText(capitalised(name))
        is_alone = architecture.shapes[focus.layer].units == 1
        self.title.set_short_text(capitalised(where if is_alone else name.removeprefix(f"{where}, ")))
        self.fold.setText(tr(ACTIVATIONS[layer.activation].title))
        self.fold.setVisible(layer.has("activation"))
        self.picker.setVisible(layer.has("activation"))
        self.picker.show_value(layer.activation, focus.layer == architecture.output and layer.size > 1)

    def _choose(self, name: str) -> None:
        index = self.document.view.focus.layer
        self.document.reshape(
            tr("Activation"),
            lambda old: replace_layer(old, index, replace(old.layers[index], activation=name)),
        )
        self._describe()  # a click on the one in use, or a refusal, has toggled its button
        self._preview("")

    def _preview(self, name: str) -> None:
        other, shown = ACTIVATIONS.get(name), self.chart.response
        differs = (
            other is not None and other.elementwise and shown is not None and other is not shown.activation
        )
        self.chart.compared = other if differs else None
        self.chart.replot()


def _reading(found: Response, layer: Layer, switched_off: bool) -> str:
    passing = ""  # what a layer without an activation does instead
    if not layer.has("activation"):
        own = layer.spec.connection
        passing = tr(own.forward_note or layer.spec.tip) if own else tr("Passes its value on unchanged.")
    if found.probe is None:
        return passing or tr("Draw, and a dot shows what this neuron passes on.")
    z, value, derivative = found.reading
    if switched_off:
        return tr("z = {z}, but it is switched off and sends 0").format(z=z)
    return f"z = {z}   {passing}" if passing else f"z = {z} → g(z) = {value}   g′ = {derivative}"
