"""The picture of a neuron, with a slider and a field in the row of each term shown."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.engine.architecture import Architecture
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.maths.arithmetic import letter_name
from nnplayground.explain.maths.neuron_sum import NeuronSum
from nnplayground.explain.maths.terms import NO_PARAMETER, Terms
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.charts.painting import CENTRE, is_on_screen, write, write_placeholder
from nnplayground.ui.panels.neuron.picture import Columns, Result, TermRow, paint_result, paint_terms
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import set_name_and_tooltip
from nnplayground.ui.widgets.picture import ARROWS, Picture
from nnplayground.ui.widgets.weights import WeightControls, slider_reach
from nnplayground.ui.widgets.zoom import zoom_labels


class NeuronPicture(Picture):
    covers_card = True

    def __init__(self, document: Document) -> None:
        tip = tr("The neuron adds up input × weight. Click a row, or use the arrow keys, to select its link.")
        super().__init__(tr("neuron"), "neuronSum", tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._document = document
        self.lines: list[TermRow] = []
        self.result: Result | None = None
        self.controls: list[WeightControls] = []
        self._terms: Terms | None = None
        self._numbers: Callable[[list[int]], NeuronSum]  # for a choice of terms
        self._symbols: Result  # the result, before its numbers are added
        self._terms_of: Architecture | None = None
        self._shown: list[int] = []
        self._reach = 1.0
        self._input = ""
        self.browser = QScrollBar(Qt.Orientation.Vertical)
        self.browser.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        set_name_and_tooltip(self.browser, tr("Terms"), tr("Scroll from the largest terms to the smallest."))
        self.browser.valueChanged.connect(lambda: self._arrange())
        self.setAccessibleName(tr("The neuron's sum"))
        self.setMouseTracking(True)

    @property
    def columns(self) -> Columns:
        return Columns(self.width(), self.height(), len(self.lines))

    def show_input(self, equation: str) -> None:
        self._terms, self.result, self.lines, self._input = None, None, [], equation
        self.browser.hide()
        for each in self.controls:
            each.show_weight(None)
        self.setAccessibleDescription(equation)
        self.update()

    def show_terms(
        self, terms: Terms, numbers: Callable[[list[int]], NeuronSum], symbols: Result, changes: Change
    ) -> None:
        old, self._terms, self._numbers, self._symbols = self._terms, terms, numbers, symbols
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

    def keyPressEvent(self, event: QKeyEvent) -> None:
        view, links = self._document.view, [line.link for line in self.lines if line.link is not None]
        if event.key() in ARROWS and links and self.hasFocus():
            step = sum(ARROWS[event.key()])
            place = links.index(view.selection) + step if view.selection in links else 0
            view.select(links[place % len(links)])
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._document.view.hover(None)

    def paint(self, painter: QPainter, box: QRectF) -> None:
        if self.result is None:
            painter.setFont(theme.font(17))
            write(painter, box.adjusted(0, 0, 0, -theme.px(40)), self._input, theme.colours().text, CENTRE)
            text = tr("An input has no weights. Select a later neuron to see its sum.")
            write_placeholder(painter, box.adjusted(0, theme.px(24), 0, 0), text)
            return
        view, at = self._document.view, self.columns
        marked = (view.selection, view.hovered) if is_on_screen(painter) else (None, None)
        paint_terms(painter, at, self.lines, *marked)
        paint_result(painter, at, self.result)

    def _make_room(self) -> None:
        """Lengthens the sliders' scale when one is let go at its end."""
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
        numbers, symbols = self._numbers(self._shown), self._symbols
        probe = self._document.view.probe
        self.lines = _lines(
            self._document.checkpoint, None if probe is None else probe.row, terms, self._shown, numbers
        )
        self.result = replace(symbols, z=f"{symbols.z} = {numbers.z}", a=f"{symbols.a} = {numbers.a}")
        self.setAccessibleDescription(f"{self.result.z}, {self.result.a}")
        while len(self.controls) < len(self._shown):
            self.controls.append(WeightControls(self._document, self))
            self.controls[-1].field.setStyleSheet("padding: 0 2px; border-radius: 4px;")
            self.controls[-1].slider.sliderReleased.connect(self._make_room)
        at = self.columns
        zoom_labels(self, at.zoom)
        for place, controls in enumerate(self.controls):
            if place >= len(self._shown) or terms.parameters[self._shown[place]] == NO_PARAMETER:
                controls.show_weight(None)
                continue
            controls.slider.setGeometry(at.control(place, at.slider, at.field - theme.px(6)))
            controls.field.setGeometry(at.control(place, at.field, at.equals))
            index = int(terms.parameters[self._shown[place]])
            controls.show_weight(index, self.lines[place].link, self._reach, numbers.weight_digits[place])
        self.update()


def _letter_behind(now: Checkpoint, source: Spot, row: Floats | None) -> str:
    """The letter that a unit of the first layer stands for: its own if one-hot, or else the one it reads."""
    letters, plan = now.schema.input.letters, now.network.architecture
    if letters is None or row is None or source.layer != 1:
        return ""
    position, channel = divmod(source.unit or 0, plan.shapes[1].channels)
    if plan.incoming[1][0].parameters:
        return letter_name(letters, row, position)
    return tr("“{letter}”").format(letter=letters.names[channel])


def _lines(
    now: Checkpoint, row: Floats | None, terms: Terms, shown: list[int], numbers: NeuronSum
) -> list[TermRow]:
    rest = terms.rest(shown)
    scale = max(np.abs(terms.products[shown]).max(), abs(rest)) or 1.0
    lines = []
    for place, term in enumerate(shown):
        link, product = terms.link(term), float(terms.products[term])
        if term in terms.names:
            name = _letter_behind(now, terms.neuron, row) or terms.names[term]
        elif link is None or link.source is None:
            name = tr("padding")
        elif link.is_bias:
            name = tr("x₀ (bias)")
        else:
            source = Spot(*link.source)
            name = source.symbol_in(now.network.architecture)
            if letter := _letter_behind(now, source, row):
                name += f" {letter}"
            if not source.layer and not now.network.architecture.reads_images:
                given = now.input_names[link.source[1]]
                name += "" if given == name else f" {given}"
        fixed = numbers.weights[place] if terms.parameters[term] == NO_PARAMETER else ""
        symbol = (
            ""
            if fixed or link is None
            else "w₀ = b"
            if link.is_bias
            else link.symbol_in(now.network.architecture)
        )
        cells = numbers.inputs[place], symbol, fixed, numbers.products[place]
        lines.append(TermRow(name, *cells, product / scale, link))
    if others := len(terms) - len(shown):
        lines.append(
            TermRow(
                tr("the other {count:,} together").format(count=others),
                "",
                "",
                "",
                numbers.products[-1],
                rest / scale,
            )
        )
    return lines
