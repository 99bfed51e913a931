"""Arranges the window from left to right, as the signal flows, with only the panels that apply."""

from PIL import Image
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.errors import PlaygroundError
from nnplayground.i18n import tr
from nnplayground.project.examples import EXAMPLES
from nnplayground.ui import theme
from nnplayground.ui.diagram.editor import DiagramEditor
from nnplayground.ui.diagram.widget import Diagram
from nnplayground.ui.panel import Panel
from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.theme import GRID
from nnplayground.ui.widgets.controls import STRETCH, column, row
from nnplayground.ui.workspace.area import Area
from nnplayground.ui.workspace.divider import Divider, forget_dividers
from nnplayground.ui.workspace.slot import PanelSlot
from nnplayground.ui.workspace.status import StatusLine
from nnplayground.ui.workspace.tabs import Tabs

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
MARGINS = {"input": 12, "answer": GRID // 2, "activation": GRID, "tabs": GRID}
STAGE_SHARE = 0.64  # of the height
LOWEST_TABS = 176  # in less, their charts are mere strips
UNDER_CANVAS, BESIDE_BOUNDARY = 38, 108  # how much taller and wider than their squares those areas are


class Workspace(QWidget):
    rearranged = Signal()  # another tab, another enlarged panel, or the settings shown or hidden

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._slots = {spec.name: PanelSlot(spec, document, MARGINS.get(spec.area, 0)) for spec in PANELS}
        self._allowed: frozenset[str] | None = None
        self._in_lesson = self._presenting = self._folded = False
        self._enlarged: tuple[Area, ...] = ()
        self.settings_wanted = True
        document.changed.connect(self._on_change)  # first, so that no panel sees data it does not apply to

        settings, inputs = self._in("settings"), self._in("input")
        self.settings = QFrame()
        self.settings.setObjectName("settingsRow")
        first_row = row(*settings, STRETCH, spacing=2 * GRID, stretch={len(settings) - 1: 10_000})
        lines = column(first_row, *(slot.companion for slot in settings), spacing=0)
        lines.setContentsMargins(12, 0, 12, 1)
        self.settings.setLayout(lines)

        self.editor = DiagramEditor(document)
        self.diagram: Diagram = self.editor.diagram
        self.tabs = Tabs(self._in("tabs"))
        answers = *self._in("answer"), *(slot.companion for slot in inputs)
        self._input = Area("input", column(*inputs), None)  # it is enlarged together with the answer
        self._network = Area("diagram", column(self.editor), self._toggle)
        self._answer = Area("answer", column(*answers), self._toggle)
        self._tabs = Area("tabs", column(self.tabs), self._toggle)
        self._activation = Area("activation", column(*self._in("activation")), self._toggle)
        self._areas = self._input, self._network, self._answer, self._tabs, self._activation
        self._stage = Divider("stage", ACROSS, self._areas[:3], self._stage_widths)
        self._lower = Divider("lower", ACROSS, self._areas[3:], self._lower_widths)
        self._rows = Divider("rows", DOWN, (self._stage, self._lower), self._row_heights)
        self._columns = row(self._rows, spacing=0, stretch={0: 1})

        self.status = StatusLine(self._slots["diagnosis"], self._slots["first"])
        self.notices = self.status.notices
        self.setLayout(column(self.settings, self._columns, self.status, spacing=0, stretch={1: 1}))

        self._on_change(Change.ALL)
        self.tabs.front_changed.connect(self.rearranged)
        self.tabs.pressed.connect(self._fold_while_presenting)
        document.budget.served.connect(self._show_lag)
        document.changed.connect(self._show_lag)
        document.noticed.connect(self.notices.present)

    def shows(self, name: str) -> bool:
        allowed = self._allowed is None or name in self._allowed
        return allowed and bool(self._slots[name].spec.applies(self._document.checkpoint))

    def panel(self, name: str) -> Panel:
        """Bring that panel into view."""
        slot = self._slots[name]
        if slot.spec.area == "tabs":
            self.tabs.bring_to_front(name)
        if self.shows(name) and not slot.isVisibleTo(self) and slot.spec.area != "status":
            self._enlarged, self._folded = (), False
            self._arrange()
        return slot.fill()

    def show_picture(self, picture: QImage | Image.Image) -> None:
        """Put it on the canvas for the network to read."""
        if not self.shows("canvas"):
            raise PlaygroundError(
                tr("Only a network for images can read a picture. Try the example “Draw a digit”.")
            )
        self.panel("canvas").show_picture(picture)  # type: ignore[attr-defined]

    def add_side_panel(self, panel: QWidget) -> None:
        """At the far left, where the lessons stand."""
        self._columns.insertWidget(0, panel)

    @property
    def front_tab(self) -> str:
        return "" if self.tabs.front is None else self.tabs.front.spec.name

    def set_lesson(self, on: bool, panels: frozenset[str] | None = None) -> None:
        """A lesson can hide the panels it does not need. What it keeps stays in view while presenting."""
        self._in_lesson, self._allowed, self._enlarged = on, panels, ()
        self._suit_presenting()

    def want_settings(self, on: bool) -> None:
        self.settings_wanted = on
        self._arrange()

    @property
    def is_enlarged(self) -> bool:
        return bool(self._enlarged)

    def enlarge(self, on: bool) -> None:
        """The area with the focus fills the window; failing that, the diagram."""
        focus = self.window().focusWidget()
        holders = (area for area in self._areas if focus is area or (focus and area.isAncestorOf(focus)))
        if on != self.is_enlarged:
            self._toggle(next(holders, self._network))

    def reset_layout(self) -> None:
        forget_dividers()
        self._enlarged = ()
        self._suit_presenting()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._enlarged:
            self.enlarge(False)
        else:
            super().keyPressEvent(event)

    def _in(self, area: str) -> list[PanelSlot]:
        return [slot for slot in self._slots.values() if slot.spec.area == area]

    def _toggle(self, area: Area) -> None:
        ends = self._input, self._answer
        self._enlarged = () if self._enlarged else ends if area in ends else (area,)
        focus = QApplication.focusWidget()
        if focus is None or not area.isAncestorOf(focus):
            area.setFocus()
        self._arrange()

    def _fold_while_presenting(self, was_in_front: bool) -> None:
        if self._presenting and not self._enlarged:
            self._folded = was_in_front and not self._folded
            self._arrange()

    def _suit_presenting(self) -> None:
        self._presenting = theme.presenting()
        bare = self._presenting and not self._in_lesson
        self.settings_wanted, self._folded = not bare, bare
        if self._document.view.display.editing_aids == bare:
            self._document.view.set_display(editing_aids=not bare)
        self._arrange()

    def _on_change(self, changes: Change) -> None:
        if changes & (Change.PROJECT | Change.OPENED):
            self.notices.hide()  # its advice was about the network as it was
        if self._document.running:
            self.notices.expire()  # the diagnosis needs its place
        if changes & Change.OPENED:
            self._enlarged = ()
        if changes & (Change.DATA | Change.ARCHITECTURE | Change.THEME):
            first_data = self.shows("curves") and not self.tabs.offers("curves")
            self._arrange(to_first_tab=first_data or bool(changes & Change.OPENED))
        if theme.presenting() != self._presenting:
            self._suit_presenting()

    def _show_lag(self, _: object) -> None:
        front = self.tabs.front
        if front and front.panel and front.spec.names_step and front.isVisible():
            self.status.show_lag(tr(front.spec.title), front.panel.shown_step)
        else:
            self.status.show_lag("", None)

    def _arrange(self, to_first_tab: bool = False) -> None:
        shown = {name for name in self._slots if self.shows(name)}
        for slot in sorted(self._slots.values(), key=lambda slot: slot.spec.name in shown):
            if slot.spec.area not in ("tabs", "status"):
                slot.use(slot.spec.name in shown)
        self.tabs.offer(shown, to_first_tab)
        example = EXAMPLES.get(self._document.title)
        for name in shown if to_first_tab else ():
            if self._slots[name].spec.leads(self._document.checkpoint) or (example and example.tab == name):
                self.tabs.bring_to_front(name)
        self.status.offer("diagnosis" in shown, "first" in shown and not self._presenting)

        filled = {self._slots[name].spec.area for name in shown}
        has_answer = "answer" in filled or any(
            self._slots[name].has_companion for name in self._inputs(shown)
        )
        present = ("input" in filled, True, has_answer, "tabs" in filled, "activation" in filled)
        areas = [area for area, there in zip(self._areas, present, strict=True) if there]
        if not set(self._enlarged) & set(areas):
            self._enlarged = ()
        folded = self._folded and not self._enlarged
        for area in self._areas:
            wanted = area in self._enlarged if self._enlarged else not (folded and area is self._activation)
            area.setVisible(area in areas and wanted)
            area.show_enlarged(area in self._enlarged)
        self.tabs.fold(folded)
        self._tabs.updateGeometry()
        self._stage.setVisible(not all(area.isHidden() for area in self._areas[:3]))
        self._lower.setVisible(not all(area.isHidden() for area in self._areas[3:]))
        self.settings.setVisible(self.settings_wanted and "settings" in filled and not self._enlarged)
        situation = "-".join((*self._inputs(shown), *["large"] * self._presenting, *["folded"] * folded))
        for divider in (self._rows, self._stage, self._lower):
            divider.arrange(situation)
        self.rearranged.emit()

    def _inputs(self, shown: set[str]) -> list[str]:
        return [slot.spec.name for slot in self._in("input") if slot.spec.name in shown]

    def _row_heights(self, size: QSize) -> tuple[float | None, ...]:
        if self._folded:
            return None, 1  # which leaves it the height of the tab bar
        least = min(theme.px(LOWEST_TABS), 0.4 * size.height())
        return None, max((1 - STAGE_SHARE - 0.03 * self._presenting) * size.height(), least)

    def _stage_widths(self, size: QSize) -> tuple[float | None, ...]:
        """The canvas and the boundary are square, so they get as much width as their height can use."""
        width, height = size.width(), size.height()
        if self._network.isHidden():
            return min(height - theme.px(UNDER_CANVAS), 0.6 * width), 0, None
        if self.shows("boundary"):
            return (
                0,
                None,
                min(height + theme.px(BESIDE_BOUNDARY), (0.45 if self._presenting else 0.4) * width),
            )
        answer = max(theme.px(176), 0.14 * width)
        if self.shows("canvas"):
            return (
                min(height - theme.px(UNDER_CANVAS), (0.33 if self._folded else 0.28) * width),
                None,
                answer,
            )
        return max(theme.px(220), 0.19 * width), None, 1.15 * answer

    def _lower_widths(self, size: QSize) -> tuple[float | None, ...]:
        return None, max(min(theme.px(290), 0.4 * size.width()), 0.29 * size.width())
