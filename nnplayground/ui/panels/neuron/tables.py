"""The Neuron tab's tables: an attention head's three steps, and the softmax over the next letter."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from nnplayground.base.i18n import N_, tr
from nnplayground.document.document import Document
from nnplayground.engine.inference import Trace
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.maths.arithmetic import softmax_group
from nnplayground.explain.maths.tables import Cell, WorkedHead, softmax_table
from nnplayground.ui.panels.neuron.table import TablePicture
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import Choice, Segments, column

STEPS = {
    "keys": (N_("Keys"), N_("The letter's query meets the key of each letter so far.")),
    "softmax": (N_("Softmax"), N_("The better a key fits the query, the larger its share.")),
    "mix": (N_("Mix"), N_("The head adds up the letters' values, each by its share.")),
    "sum": (N_("Sum"), N_("The sum term by term, with weights that can be changed.")),
}
ALL_STEPS_HEIGHT = 400  # pixels


class HeadTables(QWidget):
    """One head at the selected unit's letter. The diagram and these tables choose its head and source."""

    def __init__(self, document: Document, changed: Callable[[], object]) -> None:
        super().__init__()
        self._document, self._changed = document, changed
        self.steps = Segments(
            {key: (tr(text), tr(tip)) for key, (text, tip) in STEPS.items()}, lambda _: changed()
        )
        self.steps.setObjectName("attentionSteps")
        self.steps.show_value("softmax")
        self.heads = Choice(
            tr("Head"), tr("The head to work out. The diagram then shows it alone."), {}, self._choose_head
        )
        self.heads.setMinimumContentsLength(6)
        self.pictures = {
            key: TablePicture(tr(STEPS[key][0]), f"{key}Table", partial(self._choose, key))
            for key in ("keys", "softmax", "mix")
        }
        self.worked: WorkedHead | None = None
        self._place: object = None  # the network's layout and the unit, for which the choices below hold
        self._part: int | None = None
        self._cells: dict[str, Cell] = {}
        self._height = 0
        self.setLayout(column(*self.pictures.values(), spacing=2 * theme.GRID))

    def fit(self, height: int) -> None:
        """Shows all three steps in a tab that is high enough, and else the chosen one."""
        for key, picture in self.pictures.items():
            picture.setVisible(height >= theme.px(ALL_STEPS_HEIGHT) or key == self.steps.value)
        self._height = height

    @property
    def note(self) -> str:
        return tr(STEPS[self.steps.value][1])

    def show_unit(self, signals: Trace, neuron: Spot) -> None:
        now, display = self._document.checkpoint, self._document.view.display
        plan = now.network.architecture
        count, position = (
            plan.layers[neuron.layer].heads,
            (neuron.unit or 0) // plan.shapes[neuron.layer].channels,
        )
        head, source = display.head if (display.head or 0) < count else None, None
        if (
            (line := display.attended)
            and (line[0], line[2]) == (neuron.layer, position)
            and head in (None, line[1])
        ):
            head, source = line[1], line[3]
        if (place := (plan, neuron)) != self._place:
            self._place, self._part, self._cells = place, None, {}
        worked = self.worked = WorkedHead(now, signals, neuron, head, source, self._part)
        if self.heads.count() != count:
            self.heads.set_options(
                {str(each): tr("head {number}").format(number=each + 1) for each in range(count)}
            )
        self.heads.show_value(str(worked.head))
        self.fit(self._height)
        for key, table in ("keys", worked.keys()), ("softmax", worked.softmax()), ("mix", worked.mix()):
            row, at = self._cells.get(key, table.start)
            kept = worked.part if key == "keys" else worked.source
            row = 1 + worked.source if key == "keys" and row else row
            cell = row, at if at == len(table.ranks) else kept
            self.pictures[key].show_table(table, cell, kept, theme.colours().of_class(worked.head))

    def show_mix(self, result: int) -> None:
        """Turns to the weighted sum that gives that one of all the heads' results."""
        assert self.worked is not None
        worked = self.worked
        head, self._part = divmod(result, self._document.network.layers[worked.layer].head_size)
        self._cells.pop("mix", None)
        self.steps.show_value("mix")
        self._choose_head(str(head))

    def _choose_head(self, key: str) -> None:
        self._document.view.set_display(head=int(key), attended=None)
        self._changed()

    def _choose(self, key: str, cell: Cell) -> None:
        worked, table = self.worked, self.pictures[key].table
        assert worked is not None and table is not None
        self._cells[key], (row, at), source = cell, cell, worked.source
        self._part = at if key == "keys" and at < len(table.ranks) else worked.part
        if key == "keys" and row:
            source = row - 1
        elif key != "keys" and at < len(table.ranks):
            source = at
        self._document.view.set_display(attended=(worked.layer, worked.head, worked.position, source))
        self._changed()


class ChanceTable(TablePicture):
    """The softmax over the next letter. Choosing a letter's column selects its output."""

    def __init__(self, document: Document, changed: Callable[[], object]) -> None:
        super().__init__(tr("Softmax"), "chanceTable", self._select)
        self._document, self._changed = document, changed
        self.note = tr("The larger a letter's sum, the larger its chance.")
        steps = {
            "sum": (tr(STEPS["sum"][0]), tr(STEPS["sum"][1])),
            "softmax": (tr("Softmax"), self.note),
        }
        self.steps = Segments(steps, lambda _: changed())
        self.steps.setObjectName("outputSteps")
        self._row, self._on_total = 2, False

    def show_unit(self, signals: Trace, neuron: Spot) -> None:
        table = softmax_table(self._document.checkpoint, signals, neuron)
        cell = self._row, len(table.ranks) if self._on_total else table.start[1]
        self.show_table(table, cell, table.start[1], QColor(theme.colours().positive))

    def _select(self, cell: Cell) -> None:
        view = self._document.view
        group = softmax_group(self._document.network, view.focus)
        self._row, self._on_total = cell[0], group.start + cell[1] == group.stop
        if not self._on_total:
            view.select(Spot(view.focus.layer, group.start + cell[1]))
        self._changed()
