"""Arranges the diagram and the panels, and keeps only those that apply to the data."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSplitter, QTabWidget, QWidget

from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.errors import PlaygroundError
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.diagram.editor import DiagramEditor
from nnplayground.ui.diagram.widget import Diagram
from nnplayground.ui.panel import Panel
from nnplayground.ui.panels.registry import PANELS, PanelSpec
from nnplayground.ui.text import plain_tip
from nnplayground.ui.theme import GRID
from nnplayground.ui.widgets.controls import STRETCH, IconButton, card, column, label, row, scrolling
from nnplayground.ui.widgets.notice_bar import NoticeBar

LEFT_WIDTH, RIGHT_WIDTH = 232, 320
USUAL_SHARES, LARGE_TAB_SHARES = (620, 380), (300, 700)


class _Slot(QWidget):
    """Holds one panel, which is built when it is first needed."""

    def __init__(self, place: PanelSpec, document: Document) -> None:
        super().__init__()
        self.place, self._document = place, document
        self.panel: Panel | None = None
        self._content = column(margin=GRID if place.area == "tabs" else 0)
        if place.area in ("left", "right"):
            framed = column(label(tr(place.title), "heading"), self._content, margin=12)
            framed.setStretch(1, 1)
            self.setLayout(column(card(framed)))
        else:
            self.setLayout(self._content)

    def fill(self) -> Panel:
        if self.panel is None:
            self.panel = self.place.build(self._document)
            self._content.addWidget(self.panel)
        return self.panel


class Workspace(QWidget):
    front_tab_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._slots = {place.name: _Slot(place, document) for place in PANELS}
        self._allowed: frozenset[str] | None = None
        self.settings_wanted: bool = True
        document.changed.connect(self._on_change)  # first, so that no panel sees data it does not apply to

        self.editor = DiagramEditor(document)
        self.diagram: Diagram = self.editor.diagram
        self.notices = NoticeBar(self.editor)
        self.tabs = QTabWidget(documentMode=False)
        self.tabs.setObjectName("lowerPanel")
        self.tabs.tabBar().setObjectName("lowerTabs")
        self.tabs.tabBar().setAccessibleName(tr("Views of the network"))
        self._enlarge = IconButton(
            "arrow-expand-vertical",
            tr("Enlarge"),
            tr("Give this panel most of the room, or give it back to the diagram."),
            lambda: self.enlarge_tabs(not self.tabs_are_large),
        )
        self._lag = label(role="caption")
        self._lag.setObjectName("shownStep")
        self._lag.setToolTip(
            plain_tip(tr("This view takes a while to work out, so it lags behind the training."))
        )
        self._lag.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.tabs.setCornerWidget(_holding(row(self._lag, self._enlarge)))
        for slot in self._in("tabs"):
            self.tabs.setTabToolTip(
                self.tabs.addTab(slot, tr(slot.place.title)), plain_tip(tr(slot.place.tip))
            )

        self.splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=GRID, childrenCollapsible=False)
        self._upper = card(column(self.editor, *self._in("notes"), spacing=0, margin=1))
        self._lower = card(column(self.tabs, margin=1))
        self._lower.setMinimumSize(1, 120)
        self.splitter.addWidget(self._upper)
        self.splitter.addWidget(self._lower)
        self.splitter.setSizes(USUAL_SHARES)
        self.left: QWidget = scrolling(_holding(column(*self._in("left"), STRETCH)))
        right = column()
        for slot in self._in("right"):
            right.addWidget(slot, 2 if slot.place.name == "activation" else 3)
        self.right = scrolling(_holding(right))
        self._columns = row(self.left, self.splitter, self.right, margin=GRID)
        self.setLayout(self._columns)

        self._on_change(Change.ALL)
        self.tabs.currentChanged.connect(self._fill_front_tab)
        document.changed.connect(self._show_lag)
        document.budget.served.connect(self._show_lag)
        self.tabs.currentChanged.connect(self.front_tab_changed)
        document.noticed.connect(self.notices.present)

    def shows(self, name: str) -> bool:
        place = self._slots[name].place
        return bool(place.applies(self._document.checkpoint)) and (
            self._allowed is None or name in self._allowed
        )

    def panel(self, name: str) -> Panel:
        """Bring that panel to the front."""
        slot = self._slots[name]
        if slot.place.area == "tabs":
            self.tabs.setCurrentWidget(slot)
        return slot.fill()

    def show_picture(self, picture: QImage) -> None:
        """Put it on the canvas for the network to read."""
        if not self.shows("canvas"):
            raise PlaygroundError(
                tr("Only a network for images can read a picture. Try the example “Draw a digit”.")
            )
        self.panel("canvas").show_picture(picture)  # type: ignore[attr-defined]

    def add_side_panel(self, panel: QWidget) -> None:
        """At the far left, where the lessons stand."""
        self._columns.insertWidget(0, panel)

    def show_only(self, names: frozenset[str] | None) -> None:
        """A lesson can hide the panels it does not need. None shows all again."""
        self._allowed = names
        self._arrange()

    def want_settings(self, on: bool) -> None:
        """Show or hide the column on the left."""
        self.settings_wanted = on
        self._arrange()

    @property
    def front_tab(self) -> str:
        return self._in("tabs")[self.tabs.currentIndex()].place.name

    @property
    def tabs_are_large(self) -> bool:
        upper, lower = self.splitter.sizes()
        return lower > upper

    def enlarge_tabs(self, on: bool) -> None:
        self.splitter.setSizes(LARGE_TAB_SHARES if on else USUAL_SHARES)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_right_column()

    def _size_right_column(self) -> None:
        """The canvas and the boundary are square, so they can use more height only with more width."""
        self.right.setFixedWidth(
            max(theme.px(RIGHT_WIDTH), round(min(0.23 * self.width(), 0.46 * self.height())))
        )

    def _in(self, area: str) -> list[_Slot]:
        return [slot for slot in self._slots.values() if slot.place.area == area]

    def _on_change(self, changes: Change) -> None:
        if changes & Change.THEME:
            self.left.setFixedWidth(theme.px(LEFT_WIDTH))
            self._size_right_column()
        if changes & (Change.PROJECT | Change.OPENED) and self.notices.isVisible():
            self.notices.hide()  # its advice was about the network as it was
        if changes & (Change.DATA | Change.ARCHITECTURE):
            self._arrange(to_first_tab=bool(changes & Change.OPENED))

    def _show_lag(self, _: object) -> None:
        slot = self.tabs.currentWidget()
        panel = slot.panel if isinstance(slot, _Slot) and slot.place.names_step else None
        step = None if panel is None else panel.shown_step
        if step is not None:
            self._lag.setFixedSize(theme.px(112), theme.px(20))  # spares a new layout every frame
            self._lag.setText(tr("at step {step:,}").format(step=step))
        self._lag.setVisible(step is not None)

    def _arrange(self, to_first_tab: bool = False) -> None:
        shown = [slot for name, slot in self._slots.items() if self.shows(name)]
        tabs = [slot for slot in self._in("tabs") if slot in shown]
        front = tabs[0] if tabs and (to_first_tab or self.tabs.currentWidget() not in tabs) else None
        self.tabs.blockSignals(True)  # passing over a tab must not build it
        for slot in self._slots.values():
            if slot.panel is not None and slot not in shown:
                slot.panel.hide()
            if slot.place.area == "tabs":
                self.tabs.setTabVisible(self.tabs.indexOf(slot), slot in shown)
            else:
                slot.setVisible(slot in shown)
        if front is not None:
            self.tabs.setCurrentWidget(front)
        self.tabs.blockSignals(False)
        self._lower.setVisible(bool(tabs))
        self.right.setVisible(any(slot in shown for slot in self._in("right")))
        self.left.setVisible(self.settings_wanted and any(slot in shown for slot in self._in("left")))
        for slot in shown:
            if slot.place.area != "tabs" or slot is self.tabs.currentWidget():
                slot.fill().setVisible(True)

    def _fill_front_tab(self) -> None:
        slot = self.tabs.currentWidget()
        if isinstance(slot, _Slot) and self.shows(slot.place.name):
            slot.fill().setVisible(True)


def _holding(content: QBoxLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(content)
    return widget
