"""A gate's truth table, live, with the weights to set by hand where there are few."""

from dataclasses import dataclass
from itertools import count

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.engine.activations import ACTIVATIONS, Activation
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import classes_of, trace
from nnplayground.explain.notation.numbers import fixed, show
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.charts.painting import CENTRE, LEFT, RIGHT, is_on_screen, write
from nnplayground.ui.inputs.points.truth.weights import GateWeights
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import STRETCH, column, label, row, scrolling
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.picture import ARROWS, Picture
from nnplayground.ui.widgets.zoom import zoom_for, zoom_labels

COLUMNS = ((0.08, CENTRE), (0.08, CENTRE), (0.21, RIGHT), (0.22, RIGHT), (0.21, CENTRE), (0.2, LEFT))
WIDEST, TALLEST_LINE, ROOM_FOR_SLIDERS = 520, 56, 520
Z_DECIMALS, MOST_DECIMALS, OUTPUT_DECIMALS = 3, 12, 5


@dataclass(frozen=True)
class Case:
    numbers: tuple[str, ...]  # x₁, x₂, z, output, target
    right: bool
    tied: bool  # the output reads 0.5, so its verdict gets a footnote

    @property
    def cells(self) -> tuple[str, ...]:
        verdict = "✓ " + tr("right") if self.right else "✗ " + tr("wrong")
        return (*self.numbers, verdict + " *" * self.tied)

    @property
    def short_cells(self) -> tuple[str, ...]:
        return (*self.numbers, ("✓" if self.right else "✗") + " *" * self.tied)


class TruthTable(Picture):
    chosen = Signal(int)

    def __init__(self) -> None:
        tip = tr(
            "z is the output neuron's weighted sum. An output above 0.5 counts as 1. Click a row to try it."
        )
        super().__init__(tr("Truth table"), "truthTable", tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMinimumSize(theme.px(270), theme.px(90))
        self.headings: tuple[str, ...] = ()
        self.zoom = 1.0
        self.cases: list[Case] = []
        self.current: int | None = None

    def line(self, index: int) -> QRectF:
        """The rectangle of that line of the table. The headings are line −1."""
        height = min(self.height() / 5, theme.px(TALLEST_LINE * self.zoom))
        return QRectF(0, (index + 1) * height, self.width(), height)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for index in range(len(self.cases)):
            if self.line(index).contains(event.position()):
                self.chosen.emit(index)
                return

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS and self.cases:
            step = sum(ARROWS[event.key()])
            self.chosen.emit(0 if self.current is None else (self.current + step) % len(self.cases))
        else:
            super().keyPressEvent(event)

    def paint(self, painter: QPainter, box: QRectF) -> None:
        colours = theme.colours()
        painter.setFont(theme.font(12 * self.zoom))
        self._write_line(painter, -1, self.headings, [colours.muted] * len(COLUMNS))
        painter.setFont(theme.font(theme.TEXT_SIZE * self.zoom))
        room, metrics = COLUMNS[-1][0] * self.width(), painter.fontMetrics()
        in_words = all(metrics.horizontalAdvance(case.cells[-1]) <= room for case in self.cases)
        for index, case in enumerate(self.cases):
            line = self.line(index)
            painter.fillRect(QRectF(0, round(line.top()), line.width(), 1), QColor(colours.line))
            if index == self.current and is_on_screen(painter):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.accent_soft))
                painter.drawRoundedRect(line.adjusted(0, 3, 0, -2), 6, 6)
            verdict = colours.good if case.right else colours.bad
            cells = case.cells if in_words else case.short_cells
            self._write_line(painter, index, cells, [*[colours.text] * len(case.numbers), verdict])

    def _write_line(self, painter: QPainter, index: int, cells: tuple[str, ...], colours: list[str]) -> None:
        line, left = self.line(index), 0.0
        for text, colour, (share, align) in zip(cells, colours, COLUMNS, strict=False):
            write(painter, QRectF(left, line.top(), share * line.width(), line.height()), text, colour, align)
            left += share * line.width()


class TruthTablePanel(Panel):
    watches = Change.WEIGHTS | Change.ARCHITECTURE | Change.DATA | Change.PROBE | Change.SETTINGS
    watches |= Change.DISPLAY

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.table = TruthTable()
        self.table.chosen.connect(lambda index: document.view.set_probe(document.view.stored_probe(index)))
        self.weights: GateWeights | None = None
        self.note = label(role="caption", wrap=True)
        self.footnote = label(
            tr("* Undecided: the output reads 0.5. Only an output above 0.5 counts as 1."),
            "caption",
            wrap=True,
        )
        self._side = column(self.footnote, self.note, STRETCH, margin=theme.GRID)
        holder = QWidget()
        holder.setLayout(self._side)
        beside = scrolling(holder)
        self.setLayout(row(self.table, beside, spacing=2 * theme.GRID, stretch={0: 3, 1: 2}))

    def refresh(self, changes: Change) -> None:
        now, probe = self.document.checkpoint, self.document.view.probe
        if now.data is None:
            return
        renewed = changes & (Change.ARCHITECTURE | Change.DATA | Change.OPENED | Change.THEME)
        thresholds = self.document.view.display.thresholds
        if renewed or (self.weights is not None and self.weights.as_threshold != thresholds):
            self._make_controls(now)
            self._fit()
        if renewed or changes & (Change.SETTINGS | Change.DISPLAY):
            self.note.setText(_note(now, thresholds))
        if self.weights is not None:
            self.weights.show_values()
        dataset, signals = now.data.dataset, trace(now.network, now.data.inputs("train"))
        z, single = signals.z[-1], now.network.output_count == 1
        sums = z[:, 0] if single else z[:, 1] - z[:, 0]
        leads = signals.outputs[:, -1] - (0.5 if single else signals.outputs[:, 0])
        right = classes_of(signals.outputs) == dataset.labels
        names = ("z", tr("output")) if single else ("z₂ − z₁", tr("output 2"))
        activation = now.network.activation(-1)
        if single or not activation.elementwise:  # a softmax of two is the logistic of their difference
            z_cells, output_cells = _columns(sums, activation if single else ACTIVATIONS["logistic"])
        else:
            z_cells = [fixed(each, Z_DECIMALS) for each in sums]
            output_cells = [fixed(each, OUTPUT_DECIMALS) for each in signals.outputs[:, -1]]
        if activation.jumps and single:
            z_cells, output_cells = (
                [show(each, 4) for each in sums],
                [show(each) for each in signals.outputs[:, 0]],
            )
        if thresholds and single:
            bias = now.network.bias_index(now.network.architecture.output, 0)
            sums = sums - (0 if bias is None else now.network.parameters[bias])
            names, z_cells = (tr("sum"), names[1]), [show(round(float(each), 5), 4) for each in sums]
        self.table.headings = (*now.input_names[:2], *names, tr("target"))
        self.table.cases = [
            Case(
                (
                    *map(show, inputs),
                    z_cells[n],
                    output_cells[n],
                    show(dataset.targets[n, 0]),
                ),
                bool(right[n]),
                bool(abs(leads[n]) < 0.5 * 10**-OUTPUT_DECIMALS),
            )
            for n, inputs in enumerate(dataset.inputs)
        ]
        self.footnote.setVisible(any(case.tied for case in self.table.cases))
        self.table.current = None if probe is None else probe.stored_row
        self.table.setAccessibleDescription("; ".join(", ".join(case.cells) for case in self.table.cases))
        self.table.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        zoom = self.table.zoom = zoom_for(self, 720, 220)
        self.table.setMaximumWidth(theme.px(WIDEST * zoom))
        zoom_labels(self, zoom)
        if self.weights is not None:
            self.weights.fit(zoom, sliders=self.width() >= theme.px(ROOM_FOR_SLIDERS))

    def _make_controls(self, now: Checkpoint) -> None:
        if self.weights is not None:
            self.weights.hide()
            self.weights.deleteLater()
        self.weights = GateWeights(self.document) if len(now.network.layers) == 2 else None
        if self.weights is not None:
            self._side.insertWidget(0, self.weights)


def _columns(sums: Array, activation: Activation) -> tuple[list[str], list[str]]:
    """z and the output, with as many decimals of z as it takes to get each output from it by hand."""

    def outputs(z: Array) -> list[str]:
        return [fixed(each, OUTPUT_DECIMALS) for each in activation(z)]

    sums = sums.astype(float)
    decimals = next(
        n for n in count(Z_DECIMALS) if n == MOST_DECIMALS or outputs(sums.round(n)) == outputs(sums)
    )
    return [fixed(each, decimals) for each in sums.round(decimals)], outputs(sums.round(decimals))


def _note(now: Checkpoint, thresholds: bool) -> str:
    network = now.network
    if len(network.layers) > 2:
        return tr(
            "The output neuron combines the hidden ones: z is its weighted sum of them. "
            "Click a row to follow it through the network.\n\n"
            "Without hidden layers, the weights can be set by hand here."
        )
    if thresholds and network.output_count == 1:
        if network.is_perceptron:
            relation = "≥" if network.layers[-1].on_at_zero else ">"
            return tr("The output is 1 if sum {relation} θ, and otherwise 0.").format(relation=relation)
        return tr("The activation function gets z = sum − θ.")
    if not network.is_perceptron:
        return tr("One neuron draws one straight line, where z = 0.")
    rule = tr(
        "A lone step neuron learns by the perceptron rule: w ← w + η·(target − output)·x, averaged over the "
        "batch. Rows that are right change nothing."
    )
    plain = now.settings.optimizer == "sgd"
    return rule if plain else rule + " " + tr("Choose gradient descent as the optimizer to see exactly that.")
