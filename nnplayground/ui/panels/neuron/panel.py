"""The selected neuron's sum for the probe, with weights that can be dragged and typed."""

import numpy as np
from PySide6.QtCore import QEvent, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar

from nnplayground.data.dataset import Floats
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.looking import Trace, trace
from nnplayground.engine.network import Network
from nnplayground.explain.maths.formulas import scales_inputs
from nnplayground.explain.maths.terms import NO_PARAMETER, Terms, is_off, terms_of
from nnplayground.explain.maths.working import (
    DIGITS,
    activation_equation,
    answer_equation,
    input_equation,
    renamed,
)
from nnplayground.explain.numbers import show
from nnplayground.explain.spots import Spot
from nnplayground.project.checkpoint import Checkpoint, subscript
from nnplayground.ui import theme
from nnplayground.ui.changes import Change
from nnplayground.ui.charts.painting import CENTRE, say, write
from nnplayground.ui.document import Document
from nnplayground.ui.panel import Panel
from nnplayground.ui.panels.neuron.picture import Columns, Line, Result, paint_result, paint_terms
from nnplayground.ui.text import sentence, tr
from nnplayground.ui.widgets.controls import IconButton, column, explain, label, row
from nnplayground.ui.widgets.picture import Picture
from nnplayground.ui.widgets.readout import Readout
from nnplayground.ui.widgets.weights import WeightControls, slider_reach


class NeuronPanel(Panel):
    watches = (
        Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.PROBE | Change.SELECTION | Change.HOVER
    )
    live_interval = 0.15

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.picture = NeuronPicture(document)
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
        heading = row(self._title, self.caption, row(before, after, spacing=0), stretch={1: 1})
        self.setLayout(
            column(heading, row(self.picture.browser, self.picture, spacing=0), spacing=0, stretch={1: 1})
        )

    def refresh(self, changes: Change) -> None:
        if changes == Change.HOVER:
            self.picture.update()
            return
        now, view = self.document.checkpoint, self.document.view
        neuron, network = view.focus, now.network
        self._title.setText(sentence(" ".join(neuron.describe(now).split())))
        notes = []
        if view.probe is not None and view.trace is not None:
            sample, signals = view.probe.row, view.trace
        else:
            sample = _stand_in(now)
            signals = trace(network, now.encoder.encode(sample[None]))
            notes.append(tr("Nothing is drawn, so this is a training row."))
        if neuron.layer == 0:
            self.picture.show_input(str(input_equation(now, sample, signals, neuron.unit or 0)))
        else:
            self.picture.show_terms(
                terms_of(network, signals, neuron), _result(network, signals, neuron), changes
            )
            notes += _notes(now, signals, neuron)
        self.caption.setText("   ".join(notes))

    def _move(self, by: int) -> None:
        shapes, neuron = self.document.network.architecture.shapes, self.document.view.focus
        layer, unit = neuron.layer, (neuron.unit or 0) + by
        if not 0 <= unit < shapes[layer].units:
            layer = (layer + by) % len(shapes)
            unit = 0 if by > 0 else shapes[layer].units - 1
        self.document.view.select(Spot(layer, unit))


class NeuronPicture(Picture):
    def __init__(self, document: Document) -> None:
        super().__init__(tr("neuron"), "neuronSum")
        self._document = document
        self.lines: list[Line] = []
        self.result: Result | None = None
        self.controls: list[WeightControls] = []
        self._terms: Terms | None = None
        self._terms_of: Architecture | None = None
        self._shown: list[int] = []
        self._reach = 1.0
        self._input = ""
        self.browser = QScrollBar(Qt.Orientation.Vertical)
        self.browser.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        explain(self.browser, tr("Terms"), tr("Scroll from the largest terms to the smallest."))
        self.browser.valueChanged.connect(lambda: self._arrange())
        self.setAccessibleName(tr("The neuron's sum"))
        self.setMouseTracking(True)

    @property
    def columns(self) -> Columns:
        return Columns(self.width(), self.height(), len(self.lines))

    def show_input(self, working: str) -> None:
        self._terms, self.result, self.lines, self._input = None, None, [], working
        self.browser.hide()
        for each in self.controls:
            each.show_weight(None)
        self.setAccessibleDescription(working)
        self.update()

    def show_terms(self, terms: Terms, result: Result, changes: Change) -> None:
        old, self._terms, self.result = self._terms, terms, result
        self._terms_of = self._document.network.architecture
        same = old is not None and old.neuron == terms.neuron and not changes & Change.ARCHITECTURE
        # Rows and scales must not move away from under the hand that is changing a weight.
        in_use = any(each.is_in_use for each in self.controls)
        sliding = any(each.slider.hasFocus() for each in self.controls) and changes == Change.WEIGHTS
        picked_here = (
            changes == Change.SELECTION and terms.term_of(self._document.view.selection) in self._shown
        )
        steady = same and (in_use or picked_here or (sliding and not self._document.running))
        largest = float(np.abs(terms.weights).max())
        if not steady and (not same or not self._reach / 20 < largest < self._reach):
            self._reach = slider_reach(largest)
        if not same:
            with QSignalBlocker(self.browser):
                self.browser.setValue(0)
        self.setAccessibleDescription(f"{result.z}, {result.a}")
        self._arrange(choose=not steady)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._terms_of is self._document.network.architecture:  # if not, a refresh is on its way
            self._arrange()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.browser.event(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._document.view.hover(self._link_at(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._terms is not None and event.button() == Qt.MouseButton.LeftButton:
            self._document.view.select(self._link_at(event) or self._terms.neuron)

    def leaveEvent(self, event: QEvent) -> None:
        self._document.view.hover(None)

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if self.result is None:
            painter.setFont(theme.font(17))
            write(painter, box.adjusted(0, 0, 0, -theme.px(40)), self._input, theme.colours().text, CENTRE)
            text = tr("An input has no weights. Select a later neuron to see its sum.")
            say(painter, box.adjusted(0, theme.px(24), 0, 0), text)
            return
        view, at = self._document.view, self.columns
        paint_terms(painter, at, self.lines, view.selection, view.hovered)
        paint_result(painter, at, self.result)

    def _make_room(self) -> None:
        """A slider let go at its end gets a longer scale."""
        if self._terms is not None and (largest := float(np.abs(self._terms.weights).max())) >= self._reach:
            self._reach = slider_reach(largest)
            self._arrange(choose=False)

    def _link_at(self, event: QMouseEvent) -> Spot | None:
        at, point = self.columns, event.position()
        place = int((point.y() - at.first) // at.pitch)
        return self.lines[place].link if 0 <= place < len(self.lines) and point.x() < at.end else None

    def _arrange(self, choose: bool = True) -> None:
        if (terms := self._terms) is None:
            return
        if choose:
            room = Columns.rows_that_fit(self.height())
            count = len(terms) if len(terms) <= room else room - 1
            with QSignalBlocker(self.browser):
                self.browser.setRange(0, len(terms) - count)
                self.browser.setPageStep(max(count - 2, 1))
            self.browser.setVisible(count < len(terms))
            self._shown = terms.largest(count, self.browser.value(), self._document.view.selection)
        self.lines = _lines(self._document.checkpoint, terms, self._shown)
        while len(self.controls) < len(self._shown):
            self.controls.append(WeightControls(self._document, self))
            self.controls[-1].field.setStyleSheet("padding: 0 2px; border-radius: 4px;")
            self.controls[-1].slider.sliderReleased.connect(self._make_room)
        at = self.columns
        for place, controls in enumerate(self.controls):
            if place >= len(self._shown) or terms.combines != "sum":
                controls.show_weight(None)
                continue
            controls.slider.setGeometry(at.control(place, at.slider, at.field - theme.px(6)))
            controls.field.setGeometry(at.control(place, at.field, at.equals))
            controls.show_weight(
                int(terms.parameters[self._shown[place]]), self.lines[place].link, self._reach
            )
        self.update()


def _stand_in(now: Checkpoint) -> Floats:
    data = now.data
    if data is None or not len(data.rows["train"]):
        return np.zeros(len(now.encoder.centre))
    first: Floats = data.dataset.inputs[data.rows["train"][0]]
    return first


def _lines(now: Checkpoint, terms: Terms, shown: list[int]) -> list[Line]:
    rest = terms.rest(shown)
    scale = max(np.abs(terms.products[shown]).max(), abs(rest)) or 1.0
    lines = []
    for term in shown:
        link, product = terms.link(term), float(terms.products[term])
        if link is None or link.source is None:
            name, colour = tr("padding"), ""
        elif link.is_bias:
            name, colour = tr("x₀ (bias)"), "bias"
        else:
            source = Spot(*link.source)
            name, colour = source.symbol, "hidden" if source.layer else "input"
            if not source.layer and now.network.layers[0].side == 1:
                given = now.input_names[link.source[1]]
                name += "" if given == name else f" {given}"
        fixed = show(terms.weights[term], DIGITS) if terms.parameters[term] == NO_PARAMETER else ""
        symbol = "" if fixed or link is None else "w₀ = b" if link.is_bias else link.symbol
        numbers = show(terms.inputs[term], DIGITS), symbol, fixed, show(product, DIGITS)
        lines.append(Line(name, colour, *numbers, product / scale, link))
    if others := len(terms) - len(shown):
        lines.append(
            Line(
                tr("the other {:,} together").format(others), "", "", "", "", show(rest, DIGITS), rest / scale
            )
        )
    return lines


def _result(network: Network, signals: Trace, neuron: Spot) -> Result:
    """The curve is this neuron's answer to its own z, with the rest of the layer held still."""
    activation, unit = network.activation(neuron.layer), neuron.unit or 0
    layer_z = signals.z[neuron.layer][0].astype(np.float64)
    z, reach = layer_z[unit], max(4.0, 1.2 * abs(layer_z[unit]))
    along = np.append(np.linspace(-reach, reach, 49), z)
    if activation.elementwise:
        heights = activation(along)
    else:
        heights = np.exp(along - np.logaddexp(along, np.logaddexp.reduce(np.delete(layer_z, unit))))
    points = np.nan_to_num(
        np.column_stack([(along / reach + 1) / 2, (heights - heights.min()) / (np.ptp(heights) or 1)])
    )
    is_output = neuron.layer == network.architecture.output
    name = f"ŷ{subscript(unit + 1)}" if is_output else neuron.symbol
    return Result(
        {"max-pool": "max", "average-pool": "mean"}.get(network.layers[neuron.layer].kind, "Σ"),
        f"{renamed(neuron, 'z')} = {show(z, DIGITS)}",
        activation.title,
        points[:-1],
        tuple(points[-1]),
        f"{name} = {show(signals.a[neuron.layer][0, unit], DIGITS)}",
        "output" if is_output else "hidden",
    )


def _notes(now: Checkpoint, signals: Trace, neuron: Spot) -> list[str]:
    network, layer = now.network, now.network.layers[neuron.layer]
    output = activation_equation(network, signals, neuron)
    is_plain = network.activation(neuron.layer).elementwise and not is_off(network, neuron)
    notes = [] if is_plain else [str(output)]
    if neuron.layer == network.architecture.output and (answer := answer_equation(now, output.value)):
        notes.append(tr("In the data's units, {}").format(answer))
    if neuron.layer == 1 and scales_inputs(now):
        notes.append(tr("The inputs are scaled. Select one to see how."))
    if layer.kind == "convolution":
        notes.append(tr("The whole map shares these weights."))
    if layer.frozen:
        notes.append(tr("Frozen: training leaves these weights alone."))
    return notes
