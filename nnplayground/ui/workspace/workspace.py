"""Arranges the window from left to right, as the signal flows, with only the panels that apply."""

from typing import TYPE_CHECKING, cast

from PIL import Image
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QImage, QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.project.examples import EXAMPLES
from nnplayground.ui.diagram.editor import DiagramEditor
from nnplayground.ui.diagram.widget import Diagram
from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.style import theme
from nnplayground.ui.style.theme import GRID
from nnplayground.ui.widgets.controls import column, holding, left_unfolded, remember_unfolded, row, scrolling
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.workspace.area import Area, Place
from nnplayground.ui.workspace.divider import Divider, forget_dividers
from nnplayground.ui.workspace.settings import SettingsRow
from nnplayground.ui.workspace.situation import Situation
from nnplayground.ui.workspace.slot import PanelSlot
from nnplayground.ui.workspace.status import StatusLine
from nnplayground.ui.workspace.tabs import Tabs

if TYPE_CHECKING:
    from nnplayground.ui.inputs.drawing.pad import Pad
    from nnplayground.ui.inputs.drawing.panel import CanvasPanel
    from nnplayground.ui.inputs.picture.panel import PicturePanel

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
MARGINS = {"input": 12, "answer": GRID // 2, "activation": GRID, "tabs": GRID}
LOWEST_ROWS = 424  # in less, the two rows scroll instead of being squeezed


class Workspace(QWidget):
    rearranged = Signal()  # another tab, another enlarged panel, or the settings shown or hidden
    strokes_changed = Signal()  # so Undo and Redo have something else to do

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)  # given one later, Qt would style every widget again
        self._document = document
        self._slots = {spec.name: PanelSlot(spec, document, MARGINS.get(spec.area, 0)) for spec in PANELS}
        self._allowed: frozenset[str] | None = None
        self._in_lesson = self._presenting = self._folded = False
        self._enlarged: tuple[Area, ...] = ()
        self._scene = ""  # the subject of the scene on show
        self._keeps_activation = left_unfolded("activation")
        self._pad: Pad | None = None
        self.settings_wanted = left_unfolded("settings")
        document.changed.connect(self._on_change)  # first, so that no panel sees data it does not apply to

        inputs = self._in("input")
        self.data_chooser = holding(row(self._slots["data"]))  # for the toolbar
        self.data_chooser.setContentsMargins(0, 0, GRID, 0)
        self.settings = SettingsRow(self._slots["data"], self._slots["training"])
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
        self._places = middle, below, beside = Place(), Place(), Place()
        self._stage = Divider("stage", ACROSS, (self._input, middle, self._answer), Situation.stage_widths)
        self._lower = Divider("lower", ACROSS, (below, self._activation), Situation.lower_widths)
        self._rows = Divider("rows", DOWN, (self._stage, self._lower), Situation.row_heights)
        self._halves = Divider("halves", ACROSS, (self._rows, beside), Situation.half_widths)
        self._scroller = scrolling(self._halves)
        self._scroller.setObjectName("playground")
        self._side_panels, self._headings = row(spacing=0), column()
        self._side = holding(self._side_panels)
        self._last_used: Area | None = None
        columns = row(self._side, self._scroller, spacing=0, stretch={1: 1})

        self.status = StatusLine(self._slots["diagnosis"], self._slots["first"])
        self.notices = self.status.notices
        self.setLayout(column(self.settings, self._headings, columns, self.status, spacing=0, stretch={2: 1}))

        self._on_change(Change.ALL)
        self.tabs.front_changed.connect(self.rearranged)
        self.tabs.pressed.connect(self._on_tab_pressed)
        self.tabs.pressed.connect(lambda: self.scroll_to(self._tabs))
        self.diagram.map_chosen.connect(lambda: self.shows("neuron") and self.panel("neuron"))
        document.budget.served.connect(self._show_lag)
        document.changed.connect(self._show_lag)
        document.noticed.connect(self.notices.present)
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._note_use)

    def shows(self, name: str) -> bool:
        allowed = self._allowed is None or name in self._allowed
        return allowed and bool(self._slots[name].spec.applies(self._document.checkpoint))

    @property
    def attraction(self) -> str:
        """The panel that the open example or lesson is about, or "diagram". Empty for the usual layout."""
        if self._in_lesson:  # a map needs height, while a tall worked step would give the answers away
            tall = () if self.shows("activation") else ("map", "pairs", "letters", "landscape")
            return next(filter(self.shows, tall), "")
        example = EXAMPLES.get(self._document.title)
        usual = "pairs" if self.shows("pairs") else "diagram" if self.shows("text") else ""
        name = example.attraction if example else usual
        return name if name not in self._slots or self.shows(name) else usual

    @property
    def shows_activation(self) -> bool:
        is_wanted = not self.attraction or self._keeps_activation or self._scene == "activation"
        return self.shows("activation") and is_wanted

    @property
    def pad(self) -> "Pad | None":
        """The canvas, while it can be seen."""
        return self._pad if self._pad is not None and self._pad.isVisibleTo(self) else None

    def panel(self, name: str) -> Panel:
        """Bring that panel into view."""
        slot = self._slots[name]
        if slot.spec.area == "tabs":
            self.tabs.bring_to_front(name)
        is_setting = slot.spec.area in ("toolbar", "settings")
        if self.shows(name) and slot.spec.area != "status" and (is_setting or not slot.isVisibleTo(self)):
            self._enlarged, self._folded = (), self._folded and is_setting
            self.settings_wanted |= is_setting
            self._keeps_activation |= name == "activation" and not self.shows_activation
            self._arrange()
        self.scroll_to(slot)
        return slot.fill()

    def scroll_to(self, widget: QWidget) -> None:
        """Scrolls a low window to that widget, once the layout has settled."""
        if self._halves.isAncestorOf(widget):
            QTimer.singleShot(0, widget, lambda: self._scroller.ensureWidgetVisible(widget, 0, GRID))

    def show_picture(self, picture: QImage | Image.Image) -> None:
        """Makes it the network's input, on the canvas or as a photo."""
        if (name := next(filter(self.shows, ("canvas", "picture")), None)) is None:
            raise PlaygroundError(
                tr("Only a network for images can read a picture. Try the example “Draw a digit”.")
            )
        cast("CanvasPanel | PicturePanel", self.panel(name)).show_picture(picture)

    def add_side_panel(self, panel: QWidget) -> None:
        """Adds a panel at the far left, where the lessons stand."""
        self._side_panels.addWidget(panel)

    def add_heading(self, heading: QWidget) -> None:
        self._headings.addWidget(heading)

    @property
    def subjects(self) -> dict[str, tuple[Area, ...]]:
        """The areas that fill the window, for each value of a lesson's `scene`."""
        return {
            "network": (self._input, self._network, self._answer),
            "diagram": (self._network,),
            "input": (self._input, self._answer),
            "tab": (self._tabs,),
            "activation": (self._activation,),
        }

    @property
    def subject(self) -> str:
        """What the user is looking at: what is enlarged, or else going by where they clicked last."""
        if self._enlarged:
            return next(name for name, areas in self.subjects.items() if areas == self._enlarged)
        if self._last_used is self._answer and self.shows("boundary"):
            return "input"
        used = self._last_used or (self._tabs if self._has_tall_tabs else None)
        return "tab" if used is self._tabs else "activation" if used is self._activation else "network"

    def show_scene(self, subject: str) -> None:
        """Fills the window with that subject, without the side panels. With none, it restores the layout."""
        self._scene, self._enlarged = subject, self.subjects.get(subject, ())
        self._side.setVisible(not subject)
        self._adapt_to_presenting()
        next((area for area in self._enlarged if area.isVisible()), self._network).setFocus()

    @property
    def front_tab(self) -> str:
        return "" if self.tabs.front is None else self.tabs.front.spec.name

    def set_lesson(self, on: bool, panels: frozenset[str] | None = None) -> None:
        """Enters or leaves a lesson's layout.

        A lesson can hide the panels it does not need. What it keeps stays in view while presenting.
        """
        self._in_lesson, self._allowed, self._enlarged = on, panels, ()
        self._adapt_to_presenting()
        if self._has_tall_tabs and not on:  # an example was opened from within the lesson
            self.tabs.bring_to_front(self.attraction)

    def unfold_settings(self) -> None:
        """Unfolds the settings without remembering it, as when a lesson points at one of them."""
        self._enlarged, self.settings_wanted = (), True
        self._arrange()

    def choose_settings(self, on: bool) -> None:
        remember_unfolded("settings", on)
        self._enlarged, self.settings_wanted = () if on else self._enlarged, on
        self._arrange()

    def keep_activation(self, on: bool) -> None:
        """Sets whether the activation panel stays beside an example's attraction."""
        remember_unfolded("activation", on)
        self._keeps_activation = on
        self._arrange()

    @property
    def is_enlarged(self) -> bool:
        return bool(self._enlarged)

    def enlarge(self, on: bool) -> None:
        """Fills the window with the area that has the focus, or else the diagram; or restores the layout."""
        focus = self.window().focusWidget()
        holders = (area for area in self._areas if focus is area or (focus and area.isAncestorOf(focus)))
        if on != self.is_enlarged:
            self._toggle(next(holders, self._network))

    def reset_layout(self) -> None:
        forget_dividers()
        self._enlarged = ()
        self._adapt_to_presenting()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._enlarged:
            self.enlarge(False)
        else:
            super().keyPressEvent(event)

    def _note_use(self, _: QWidget | None, focus: QWidget | None) -> None:
        if focus is not None and QApplication.mouseButtons():
            self._last_used = next(
                (area for area in self._areas if area.isAncestorOf(focus)), self._last_used
            )

    def _in(self, area: str) -> list[PanelSlot]:
        return [slot for slot in self._slots.values() if slot.spec.area == area]

    def _toggle(self, area: Area) -> None:
        ends = self._input, self._answer
        self._enlarged = () if self._enlarged else ends if area in ends else (area,)
        focus = QApplication.focusWidget()
        if focus is None or not area.isAncestorOf(focus):
            area.setFocus()
        self._arrange()

    def _on_tab_pressed(self, was_in_front: bool) -> None:
        self._last_used = self._tabs
        if self._presenting and not self._enlarged and not self._has_tall_tabs:
            self._folded = was_in_front and not self._folded
            self._arrange()

    def _adapt_to_presenting(self) -> None:
        self._presenting = theme.presenting()
        is_taken = self._in_lesson and not self._scene
        bare = self._presenting and not is_taken
        taught = is_taken and (self._allowed is None or bool(self._allowed & {"data", "training"}))
        self.settings_wanted = taught or (left_unfolded("settings") and not bare)
        self._folded = bare
        if self._document.view.display.editing_aids == bare:
            self._document.view.set_display(editing_aids=not bare)
        self._arrange()

    def _on_change(self, changes: Change) -> None:
        if changes & (Change.PROJECT | Change.OPENED):
            self.notices.hide()  # its advice was about the network as it was
        if self._document.running:
            self.notices.expire()  # the diagnosis needs its place
        if changes & Change.OPENED:
            self._enlarged, self._last_used = (), None
            self._scroller.verticalScrollBar().setValue(0)
        if changes & (Change.DATA | Change.ARCHITECTURE | Change.THEME):
            first_data = self.shows("curves") and not self.tabs.offers("curves")
            self._arrange(to_first_tab=first_data or bool(changes & Change.OPENED))
        if theme.presenting() != self._presenting:
            self._adapt_to_presenting()

    def _show_lag(self, _: object) -> None:
        front = self.tabs.front
        if front and front.panel and front.spec.names_step and front.isVisible():
            self.status.show_lag(tr(front.spec.title), front.panel.shown_step)
        else:
            self.status.show_lag("", None)

    def _arrange(self, to_first_tab: bool = False) -> None:
        shown = {name for name in self._slots if self.shows(name)}
        if not self.shows_activation:
            shown.discard("activation")
        self._slots["activation"].fill()  # so that scripts find it by name, also where it gives way
        self._fill(shown, to_first_tab)
        had_focus = self.diagram.hasFocus()
        self._place_tabs()
        filled = {self._slots[name].spec.area for name in shown}
        has_answer = "answer" in filled or any(
            self._slots[name].has_companion for name in self._inputs(shown)
        )
        present = ("input" in filled, True, has_answer, "tabs" in filled, "activation" in filled)
        areas = [area for area, there in zip(self._areas, present, strict=True) if there]
        if not set(self._enlarged) & set(areas):
            self._enlarged = ()
        folded = self._folded and not self._enlarged and not self._has_tall_tabs
        for area in self._areas:
            wanted = area in self._enlarged if self._enlarged else not (folded and area is self._activation)
            area.setVisible(area in areas and wanted)
            area.show_enlarged(area in self._enlarged and not self._scene)
        self.tabs.fold(folded)
        self._tabs.updateGeometry()
        self._show_details()
        for place in self._places:
            place.follow_area()
        for divider in (self._stage, self._lower, self._rows):
            divider.setVisible(not all(part.isHidden() for part in divider.parts))
        self._halves.setMinimumSize(1, 1 if self._enlarged or folded else LOWEST_ROWS)
        self.settings.setVisible(self.settings_wanted and not self._enlarged)
        situation = Situation(
            inputs=tuple(self._inputs(shown)),
            attraction=self.attraction,
            has_boundary="boundary" in shown,
            has_diagram=not self._network.isHidden(),
            tall_tabs=self._has_tall_tabs,
            presenting=self._presenting,
            folded=folded or bool(self._scene),
        )
        for divider in (self._halves, self._rows, self._stage, self._lower):
            divider.arrange(situation)
        if had_focus and self.diagram.isVisible():
            self.diagram.setFocus()
        self.rearranged.emit()

    def _fill(self, shown: set[str], to_first_tab: bool) -> None:
        for slot in sorted(self._slots.values(), key=lambda slot: slot.spec.name in shown):
            if slot.spec.area not in ("tabs", "status"):
                slot.use(slot.spec.name in shown)
        if self._pad is None and (canvas := self._slots["canvas"].panel):
            self._pad = cast("CanvasPanel", canvas).pad
            self._pad.history.changed.connect(self.strokes_changed)
        self.tabs.offer(shown, to_first_tab)
        if to_first_tab:
            leading = [name for name in shown if self._slots[name].spec.leads(self._document.checkpoint)]
            for name in (*leading, *[self.attraction] * (self._has_tall_tabs and not self._in_lesson)):
                self.tabs.bring_to_front(name)
        self.status.offer("diagnosis" in shown, "first" in shown and not self._presenting)

    @property
    def _has_tall_tabs(self) -> bool:
        return not self._scene and any(slot.spec.name == self.attraction for slot in self._in("tabs"))

    def _place_tabs(self) -> None:
        """Puts the tabs and the diagram in their places.

        Tabs that hold the attraction take the right half, and the diagram takes their place below.
        """
        middle, below, beside = self._places
        homes = (below, beside) if self._has_tall_tabs else (middle, below)
        for area, place in zip((self._network, self._tabs), homes, strict=True):
            place.take(area)

    def _show_details(self) -> None:
        is_large = self._tabs in self._enlarged or bool(self.attraction)  # then they are tall, or full width
        for slot in self._in("tabs"):
            slot.show_details(self._in_lesson or is_large)
        self._slots["activation"].show_details(self._in_lesson or self._activation in self._enlarged)

    def _inputs(self, shown: set[str]) -> list[str]:
        return [slot.spec.name for slot in self._in("input") if slot.spec.name in shown]
