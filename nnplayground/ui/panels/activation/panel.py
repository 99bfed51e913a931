"""“Selected neuron”: its activation curve, and where the probe and the data land on it."""

from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.engine.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS
from nnplayground.engine.layers import Layer
from nnplayground.explain.maths.terms import is_off
from nnplayground.explain.numbers import brief
from nnplayground.explain.response import Response, response
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.panel import Panel
from nnplayground.ui.panels.activation.chart import ActivationChart
from nnplayground.ui.text import sentence
from nnplayground.ui.widgets.controls import Choice, column, row
from nnplayground.ui.widgets.readout import Readout


def _passing_note(layer: Layer) -> str:
    """What a layer without an activation does instead."""
    if layer.spec.pooling:
        return tr(layer.spec.pooling.forward_note)
    return "" if layer.spec.connection else tr("Passes its value on unchanged.")


class ActivationPanel(Panel):
    watches = Change.WEIGHTS | Change.PROBE | Change.SELECTION

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setObjectName("activationPanel")
        self.chart = ActivationChart()
        self.title, self.note, self.reading = Readout("strong"), Readout(), Readout("")
        self.reading.setObjectName("activationReading")
        others = {name: tr(ACTIVATIONS[name].title) for name in HIDDEN_ACTIVATIONS}
        compare = Choice(
            tr("Compare with"),
            tr("Draw another activation beside this one. The network stays as it is."),
            {"": tr("compare…"), **others},
            self._compare,
        )
        compare.setObjectName("compareActivation")
        compare.setMinimumContentsLength(6)
        about = row(column(self.title, self.note, spacing=0), compare, stretch={0: 1})
        self.setLayout(column(about, self.chart, self.reading, spacing=theme.GRID // 2))

    def refresh(self, changes: Change) -> None:
        now, view = self.document.checkpoint, self.document.view
        network, focus = now.network, view.focus
        unit, layer = focus.unit or 0, network.layers[focus.layer]
        side, channels = network.architecture.shapes[focus.layer]
        found = self.chart.response = response(
            network, focus.layer, unit, view.trace, view.snapshot.sample_trace
        )
        self.chart.colour = theme.colours().of_layer(focus.layer, network.architecture.output)
        if now.data is None or not len(now.data.rows["train"]):
            self.chart.bars_name = tr("z on random inputs")
        else:
            text = tr("z of the map, {} rows") if side > 1 else tr("z on {} training rows")
            self.chart.bars_name = text.format(len(view.snapshot.sample_trace.outputs))
        self.chart.update()

        name, detail = focus.describe(now), tr(found.activation.title)
        if side > 1:
            name = network.architecture.layer_name(focus.layer)
            name = tr("{}, map {}").format(name, unit % channels + 1) if focus.layer else tr("input pixel")
            y, x = divmod(unit // channels, side)
            detail = tr("row {}, column {}").format(y + 1, x + 1)
        elif not found.activation.elementwise:
            detail = tr("{}, the other z held").format(detail)
        self.title.setText(sentence(name))
        self.note.setText(f"{focus.symbol} · {detail}")
        self.reading.setText(self._reading(found, _passing_note(layer), is_off(network, focus)))

    def _reading(self, found: Response, passing: str, switched_off: bool) -> str:
        if found.probe is None:
            return passing or tr("Draw a digit to see where it lands.")
        z, value, slope = map(brief, found.probe)
        if switched_off:
            return tr("z = {}, but it is switched off and sends 0").format(z)
        if passing:
            return passing.removesuffix(".") + f": {z}"
        return f"z = {z} → g(z) = {value}   g′ = {slope}"

    def _compare(self, name: str) -> None:
        self.chart.compared = ACTIVATIONS.get(name)
        self.chart.update()
