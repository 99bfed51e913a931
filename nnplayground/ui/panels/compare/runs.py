"""Pinned runs: their curves overlaid, and a table of what differed."""

from dataclasses import replace

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QHeaderView, QTableWidget, QTableWidgetItem

from nnplayground.base.i18n import tr
from nnplayground.document.changes import LIVE, Change
from nnplayground.document.document import Document
from nnplayground.explain.evaluation.comparison import ABSENT, differences, same_problem
from nnplayground.explain.notation.numbers import show, whole
from nnplayground.state.checkpoint import Pin
from nnplayground.ui.charts.line_plot import LinePlot
from nnplayground.ui.charts.lines import Line, curve_metric, curve_table, pin_colour, pin_lines
from nnplayground.ui.charts.metrics import PART_TITLES, metric_text, part_metric_title, part_name
from nnplayground.ui.charts.painting import LEFT, RIGHT
from nnplayground.ui.charts.plot import LARGE
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.controls import label, row, set_name_and_tooltip
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.picture import ENTER

NAME, DIFFERED, PARAMETERS, EPOCHS, SCORE, RENAME, UNPIN = range(7)
WIDTHS = {NAME: 84, PARAMETERS: 74, EPOCHS: 54, SCORE: 64, RENAME: 24, UNPIN: 24}
KEYS: dict[int, int] = {
    **dict.fromkeys(ENTER, NAME),
    Qt.Key.Key_F2: RENAME,
    Qt.Key.Key_Delete: UNPIN,
    Qt.Key.Key_Backspace: UNPIN,
}
NARROWEST_WITH_CHART = 640


class PinnedCurves(LinePlot):
    def __init__(self) -> None:
        super().__init__(tr("Pinned runs"), "pinnedCurves")
        self.title, self.metric_name = "", "accuracy"
        self.lines: list[Line] = []
        self.empty_text = tr("The pinned runs were on other data.")

    def plot(self, box: QRectF) -> None:
        if self.lines:
            graph = self.add_curves_graph(self.add_heading(box, self.title), self.lines, self.metric_name)
            self.add_curves(graph, self.lines, self.metric_name)

    def paint_marks(self, painter: QPainter) -> None:
        self.paint_readout(painter, self.lines, [self.metric_name])


class RunTable(QTableWidget):
    """The table of runs. Row 0 is the present, and the pins follow."""

    pressed_on = Signal(int, int)  # a row and a column, by mouse or by the column's key

    def __init__(self) -> None:
        super().__init__(0, UNPIN + 1)
        self.setObjectName("pinnedRuns")
        tip = tr("Click a run, or press Enter, to go back to it. F2 renames it and Delete unpins it.")
        set_name_and_tooltip(self, tr("Pinned runs"), tip)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setMinimumSectionSize(1)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(DIFFERED, QHeaderView.ResizeMode.Stretch)
        for place, text in enumerate(
            (tr("Run"), tr("What differed"), tr("Parameters"), tr("Epochs"), "", "", "")
        ):
            item = QTableWidgetItem(text)
            item.setTextAlignment(LEFT if place <= DIFFERED else RIGHT)
            self.setHorizontalHeaderItem(place, item)
        self.cellClicked.connect(self.pressed_on)

    def fit_text(self) -> None:
        self.setStyleSheet(f"QTableWidget, QHeaderView {{ font-size: {px(11)}px; }}")
        self.verticalHeader().setDefaultSectionSize(px(32))
        for place, width in WIDTHS.items():
            self.setColumnWidth(place, px(width))

    def put(self, line: int, place: int, text: str, tip: str = "") -> QTableWidgetItem:
        item = self.item(line, place)
        if item is None:
            item = QTableWidgetItem()
            item.setTextAlignment(LEFT if place <= DIFFERED else RIGHT)
            self.setItem(line, place, item)
        item.setText(text)
        item.setToolTip(plain_tip(tip))
        return item

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in KEYS and self.state() != QTableWidget.State.EditingState:
            self.pressed_on.emit(self.currentRow(), KEYS[event.key()])
        else:
            super().keyPressEvent(event)


class RunsPage(Panel):
    watches = LIVE | Change.PROJECT | Change.RUNNING
    throttled = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.chart, self.table = PinnedCurves(), RunTable()
        self.table.pressed_on.connect(self._act)
        self.table.itemDelegate().closeEditor.connect(self._renamed)
        self._renaming: Pin | None = None
        self._empty = label(
            tr("Train, and pin the run. Then change one thing, reset, and train again to see what it did."),
            "muted",
            wrap=True,
        )
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._box = row(self.chart, self.table, self._empty, stretch={2: 1})
        self.setLayout(self._box)

    def refresh(self, changes: Change) -> None:
        document = self.document
        now, pins = document.checkpoint, document.history.pins
        if changes & Change.THEME:
            self.table.fit_text()
        self._show_what_fits()
        if now.data is None or not pins:
            return
        part, metric = now.data.held_out_part, curve_metric(now, pins)
        present = Pin(tr("Now"), now, document.scores)
        if changes & (Change.PROJECT | Change.THEME | Change.OPENED):
            self._list([present, *pins])
        self._put_scores(0, present)

        table = curve_table(now, part, document.scores if document.scores_are_current else None)
        self.chart.lines = pin_lines(document.history.pins, now)
        if len(table) and not any(pin.checkpoint is now for pin in pins):
            self.chart.lines.insert(0, Line(present.name, theme.colours().of_part("test"), table))
        self.chart.title, self.chart.metric_name = part_metric_title(part, metric), metric
        self.chart.epoch = now.epochs
        self.chart.replot()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_what_fits()

    def _show_what_fits(self) -> None:
        any_pins = bool(self.document.history.pins)
        is_tall = self.height() >= px(LARGE)  # then the table goes under the chart
        self._box.setDirection(
            QBoxLayout.Direction.TopToBottom if is_tall else QBoxLayout.Direction.LeftToRight
        )
        self._box.setStretch(0, 4 if is_tall else 1)
        self._box.setStretch(1, 2)
        self._empty.setVisible(not any_pins)
        self.table.setVisible(any_pins)
        self.chart.setVisible(any_pins and (is_tall or self.width() >= px(NARROWEST_WITH_CHART)))

    def _list(self, runs: list[Pin]) -> None:
        table, differed = self.table, differences([run.checkpoint for run in runs])
        table.setRowCount(len(runs))
        for line, run in enumerate(runs):
            colour: QColor = pin_colour(line - 1) if line else theme.colours().of_part("test")
            table.put(line, NAME, run.name, run.name).setIcon(theme.icon("circle-medium", colour.name()))
            facts = [f"{name} {values[line]}" for name, values in differed.items()]
            table.put(line, DIFFERED, " · ".join(facts) or ABSENT, "\n".join(facts))
            self._put_scores(line, run)
            for place, icon, name in (
                (RENAME, "pencil-outline", tr("Rename")),
                (UNPIN, "close", tr("Unpin")),
            ):
                if line:
                    item = table.put(line, place, "", name)
                    item.setIcon(theme.icon(icon))
                    item.setData(Qt.ItemDataRole.AccessibleTextRole, name)
        data, heading = runs[0].checkpoint.data, table.horizontalHeaderItem(SCORE)
        if data is not None and heading is not None:
            heading.setText(tr(PART_TITLES[data.held_out_part]))

    def _put_scores(self, line: int, run: Pin) -> None:
        table, data, shown = self.table, run.checkpoint.data, self.document.checkpoint.data
        table.put(line, PARAMETERS, whole(run.checkpoint.network.parameter_count))
        table.put(line, EPOCHS, show(run.checkpoint.epochs))
        if data is None or shown is None or data.held_out_part not in run.scores:
            table.put(line, SCORE, ABSENT)
            return
        metric, part = data.schema.metric, data.held_out_part
        if same_problem(run.checkpoint, self.document.checkpoint):
            metric = curve_metric(self.document.checkpoint, self.document.history.pins)
        texts = {each: metric_text(metric, score.of(metric)) for each, score in run.scores.items()}
        tip = "\n".join(f"{part_metric_title(each, metric)} {text}" for each, text in texts.items())
        other_rows = "" if part == shown.held_out_part else " " + part_name(part)
        table.put(line, SCORE, texts[part] + other_rows, tip)

    def _act(self, line: int, place: int) -> None:
        document, pins = self.document, self.document.history.pins
        if not 1 <= line <= len(pins):
            return
        pin = pins[line - 1]
        if place == RENAME and (item := self.table.item(line, NAME)):
            self._renaming = pin
            self.table.editItem(item)
        elif place == UNPIN:
            document.set_pins(tuple(each for each in pins if each is not pin))
            document.notify(
                tr("Unpinned “{run}”.").format(run=pin.name),
                tr("Pin it again"),
                lambda: document.set_pins((*document.history.pins, pin)),
            )
        else:
            document.restore(pin)

    def _renamed(self) -> None:
        pin, pins, self._renaming = self._renaming, self.document.history.pins, None
        if pin in pins and (item := self.table.item(pins.index(pin) + 1, NAME)):
            name = item.text().strip() or pin.name
            item.setText(name)
            if name != pin.name:
                self.document.set_pins(tuple(replace(p, name=name) if p is pin else p for p in pins))
