"""The network as mathematics: layer by layer, as one function, as matrices, as one vector, and its cost."""

from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from nnplayground.base.i18n import N_, tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.explain.inside.selection import name_of_parameter
from nnplayground.explain.maths import formulas
from nnplayground.explain.maths.arithmetic import cost_equation
from nnplayground.explain.maths.formulas import Block, Formula
from nnplayground.explain.notation.numbers import show
from nnplayground.project.run import TRAINING_SAMPLE
from nnplayground.ui.charts.metrics import with_units
from nnplayground.ui.panels.formula.matrices import Matrices
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import STRETCH, IconButton, Segments, column, label, row, scrolling
from nnplayground.ui.widgets.maths import Maths
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.readout import Readout
from nnplayground.ui.widgets.side_bar import SideBar
from nnplayground.ui.widgets.zoom import zoom_for, zoom_labels

PAGES = {
    "layers": (
        N_("Layers"),
        N_("Each layer multiplies by its weights, adds its biases and applies its activation."),
    ),
    "whole": (N_("Whole"), N_("The layers put inside each other: the network is one function.")),
    "matrices": (N_("Matrices"), N_("The weights and biases with their numbers, which you can change.")),
    "vector": (N_("Vector"), N_("All parameters in one list. Training moves this one point downhill.")),
    "cost": (N_("Cost"), N_("The number that training makes smaller.")),
}
SHEETS = {
    "layers": formulas.layer_formulas,
    "whole": formulas.nested_formulas,
    "cost": formulas.cost_formulas,
}
POINTING = Change.HOVER | Change.SELECTION
NUMBERS = Change.WEIGHTS | Change.SCORES


class FormulaPanel(Panel):
    watches = POINTING | NUMBERS | Change.ARCHITECTURE | Change.DATA | Change.SETTINGS
    throttled = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.pages = Segments(
            {key: (tr(text), tr(tip)) for key, (text, tip) in PAGES.items()}, lambda key: self._turn()
        )
        self.pages.setObjectName("formulaPages")
        self.readout = Readout()
        copy = IconButton(
            "content-copy", tr("Copy as LaTeX"), tr("Copy this page's formulas as LaTeX."), self._copy
        )
        self.formulas: list[Formula] = []
        self._rows: list[tuple[QLabel, Maths]] = []
        self._zoom = 1.0
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(2 * theme.GRID)
        self._grid.setVerticalSpacing(theme.GRID // 2)
        self._grid.setColumnStretch(1, 1)
        self.cost = label(role="strong", wrap=True)
        self.cost.setObjectName("costValue")
        self.matrices = Matrices(document)
        self.matrices.pointed.connect(self._read_out)
        self.matrices.wants_seen.connect(self._scroll_to)
        sheet = QWidget()
        sheet.setLayout(column(STRETCH, self.cost, self._grid, self.matrices, STRETCH, spacing=4))
        self._area = scrolling(sheet)
        self._area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._area.setAccessibleName(tr("Formulas"))
        sheet.setProperty("picture", tr("formulas"))
        side = SideBar(self.pages, STRETCH, row(copy, STRETCH))
        body = column(self._area, self.readout, spacing=4)
        self.setLayout(row(side, body, spacing=2 * theme.GRID, stretch={1: 1}))

    def refresh(self, changes: Change) -> None:
        now, page = self.document.checkpoint, self.pages.value
        has_cells = page not in SHEETS
        # While training only numbers change, but an edit of weights can cut a link, which captions mention.
        if changes & ~(POINTING | NUMBERS) or (changes & Change.WEIGHTS and not self.document.running):
            vector = [formulas.vector_formula(now.network)] if page == "vector" else []
            self._show(vector if has_cells else SHEETS[page](now))
            self.matrices.setVisible(has_cells)
            self.cost.setVisible(page == "cost")
        if has_cells:
            if changes & ~POINTING:
                whole = Block("θ", r"\boldsymbol{\theta}", slice(0, now.network.architecture.size), 0)
                self.matrices.show_blocks([whole] if page == "vector" else formulas.blocks(now.network))
            self.matrices.follow(self.document.view.selection, self.document.view.hovered)
        elif page == "cost" and changes & ~POINTING:
            self._show_cost()
        self._read_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._zoom = zoom_for(self, 760, 260)
        self.matrices.set_zoom(self._zoom)
        self._grid.setVerticalSpacing(round(theme.GRID * (4 * self._zoom - 3.5)))
        zoom_labels(self._area, self._zoom)
        self._fit_captions()

    def _fit_captions(self) -> None:
        for caption, maths in self._rows:
            maths.set_size(18 * self._zoom)
            caption.setFixedWidth(min(round(0.25 * self.width()), theme.px(240 * self._zoom)))

    def _turn(self) -> None:
        self._area.verticalScrollBar().setValue(0)
        self.refresh(Change.ALL)

    def _show(self, shown: list[Formula]) -> None:
        self.formulas = shown
        while len(self._rows) < len(shown):
            caption, maths = label(role="caption", wrap=True), Maths(self.document, size=18)
            caption.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self._grid.addWidget(caption, len(self._rows), 0)
            self._grid.addWidget(maths, len(self._rows), 1)
            maths.changed.connect(partial(_align_caption, caption, maths))
            self._rows.append((caption, maths))
        for place, (caption, maths) in enumerate(self._rows):
            caption.setVisible(place < len(shown))
            maths.setVisible(place < len(shown))
            if place < len(shown):
                caption.setText(shown[place].caption)
                maths.set_latex(*shown[place].pieces)
        self._fit_captions()

    def _show_cost(self) -> None:
        now, score = self.document.checkpoint, self.document.scores.get("train")
        if now.data is None or score is None:
            self.cost.setText(tr("The cost has a value once training rows have been measured."))
            return
        count = len(now.data.rows["train"])
        if now.schema.input.text:
            text = tr("{equation}   over the predicted letters of {used:,} training rows")
        elif count <= TRAINING_SAMPLE:
            text = tr("{equation}   over N = {used:,} samples")
        else:
            text = tr("{equation}   over N = {used:,} of the {count:,} samples")
        equation = cost_equation(now, score.loss)
        text = text.format(equation=equation, used=min(count, TRAINING_SAMPLE), count=count)
        parts = [with_units(text, formulas.scales_target(now))]
        if not self.document.scores_are_current:
            parts.append(tr("loss as last measured"))
        self.cost.setText(" · ".join(parts))

    def _read_out(self) -> None:
        now, cells = self.document.checkpoint, self.matrices
        index = cells.chosen if cells.hovered is None else cells.hovered
        if self.pages.value in SHEETS:
            text = ""
        elif index is None:
            text = tr("Click a cell and type a number, or type or paste the whole matrix.")
        else:
            symbol, name = name_of_parameter(now, index)
            value = tr("0, cut") if now.network.is_cut(index) else show(now.network.parameters[index], 6)
            text = f"{symbol} = {value}    {name}"
        self._say(text)
        cells.setAccessibleDescription(text)
        cells.update()

    def _say(self, text: str) -> None:
        self.readout.setText(text)
        self.readout.setVisible(bool(text))

    def _scroll_to(self, point: QPointF) -> None:
        self._area.ensureVisible(0, self.matrices.y() + int(point.y()), 0, theme.px(32))

    def _copy(self) -> None:
        network, shown = self.document.network, list(self.formulas)
        if self.pages.value == "matrices":
            shown = [formulas.matrix_formula(network, block) for block in formulas.blocks(network)]
        elif self.pages.value == "vector":
            shown.append(formulas.vector_numbers(network))
        QGuiApplication.clipboard().setText(
            "\n".join(rf"\[ {each.latex} \]" for each in shown if each.pieces)
        )
        self._say(tr("Copied as LaTeX."))


def _align_caption(caption: QLabel, maths: Maths) -> None:
    """Aligns the caption with the formula's equals sign, which a fraction or a sum moves off centre."""
    caption.setContentsMargins(0, max(-maths.lean, 0), 0, max(maths.lean, 0))
