"""The tabs under the stage. Related panels share a tab, with a switch between them."""

from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QTabBar, QWidget

from nnplayground.base.i18n import tr
from nnplayground.ui.panels.registry import TAB_GROUPS
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip
from nnplayground.ui.widgets.controls import STRETCH, IconButton, Segments, column, row
from nnplayground.ui.workspace.slot import PanelSlot


class Tabs(QWidget):
    front_changed = Signal()
    pressed = Signal(bool)  # whether that tab was in front already

    def __init__(self, slots: Sequence[PanelSlot]) -> None:
        super().__init__()
        self.setObjectName("lowerPanel")
        self._slots = {slot.spec.name: slot for slot in slots}
        self._groups: list[list[PanelSlot]] = []  # one for each tab
        self._last_of_group: dict[str, PanelSlot] = {}
        self.front: PanelSlot | None = None
        self.bar = QTabBar(drawBase=False, expanding=False, elideMode=Qt.TextElideMode.ElideNone)
        self.bar.setObjectName("lowerTabs")
        self.bar.setAccessibleName(tr("Views of the network"))
        self.bar.tabBarClicked.connect(lambda index: self.pressed.emit(index == self.bar.currentIndex()))
        self.bar.currentChanged.connect(self._turn_to_tab)
        grouped = {name: slot.spec for name, slot in self._slots.items() if slot.spec.group}
        self.switch = Segments(
            {name: (tr(spec.title), tr(spec.tip)) for name, spec in grouped.items()}, self.bring_to_front
        )
        self.switch.setObjectName("tabSwitch")
        self.menu_button = IconButton("chevron-down", tr("More"), tr("Views of the network"), self._pop_up)
        self.menu_button.setObjectName("tabMenu")
        self.pages = QStackedWidget()
        self.pages.setMinimumSize(1, 90)  # not that of the largest page, which may be out of sight
        self.pages.addWidget(QWidget())
        for slot in slots:
            self.pages.addWidget(slot)
        self._head = row(
            self.bar, STRETCH, self.menu_button, column(STRETCH, self.switch, STRETCH, spacing=0), spacing=0
        )
        self.setLayout(column(self._head, self.pages, spacing=0, stretch={1: 1}))

    def offer(self, names: Collection[str], to_first: bool) -> None:
        groups: dict[str, list[PanelSlot]] = {}
        for name, slot in self._slots.items():
            if name in names:
                groups.setdefault(slot.spec.group or name, []).append(slot)
        if to_first:
            self._last_of_group.clear()
        if list(groups.values()) != self._groups:
            self._groups = list(groups.values())
            self._make_tabs()
        self._head.setContentsMargins(theme.GRID // 2, 2, theme.px(32), 0)
        if not groups:
            self.front = None
            self.pages.setCurrentIndex(0)
        else:
            kept = self.front if self.front and self.front.spec.name in names and not to_first else None
            self.bring_to_front((kept or self._groups[0][0]).spec.name)

    def fold(self, on: bool) -> None:
        """Leave only the tab bar."""
        self.pages.setVisible(not on)
        self._show_switch()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_switch()

    def offers(self, name: str) -> bool:
        return any(self._slots[name] in group for group in self._groups)

    def bring_to_front(self, name: str) -> None:
        slot, before = self._slots[name], self.front
        tab = next((index for index, group in enumerate(self._groups) if slot in group), None)
        if tab is None:
            return
        self.front = self._last_of_group[slot.spec.group] = slot
        with QSignalBlocker(self.bar):
            self.bar.setCurrentIndex(tab)
        for key, segment in self.switch.buttons.items():
            segment.setVisible(self._slots[key] in self._groups[tab])
        self._show_switch()
        if slot.spec.group:
            self.switch.show_value(name)
        slot.fill()
        self.pages.setCurrentWidget(slot)
        if slot is not before:
            self.front_changed.emit()

    def _show_switch(self) -> None:
        """Shows the switch between a tab's panels, or a menu where it would push tabs out of sight."""
        wanted = (
            bool(self.front) and not self.pages.isHidden() and len(self._groups[self.bar.currentIndex()]) > 1
        )
        room = self.rect().marginsRemoved(self._head.contentsMargins()).width()
        fits = self.bar.sizeHint().width() + self.switch.sizeHint().width() <= room
        self.switch.setVisible(wanted and fits)
        self.menu_button.setVisible(wanted and not fits)
        if self.front and wanted and not fits:
            self.menu_button.setText(f"{tr(self.front.spec.title)} ▾")
            self.menu_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
            if self.bar.sizeHint().width() + self.menu_button.sizeHint().width() > room:
                self.menu_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)

    def _pop_up(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for slot in self._groups[self.bar.currentIndex()]:
            action = menu.addAction(tr(slot.spec.title), partial(self.bring_to_front, slot.spec.name))
            action.setCheckable(True)
            action.setChecked(slot is self.front)
        menu.popup(self.menu_button.mapToGlobal(self.menu_button.rect().bottomLeft()))

    def _make_tabs(self) -> None:
        with QSignalBlocker(self.bar):  # passing over a tab must not build it
            while self.bar.count():
                self.bar.removeTab(0)
            for first, *others in self._groups:
                title = TAB_GROUPS[first.spec.group] if others else first.spec.title
                tips = (tr(slot.spec.tip) for slot in (first, *others))
                self.bar.setTabToolTip(self.bar.addTab(tr(title)), plain_tip("\n".join(tips)))
        self.bar.updateGeometry()  # a hidden bar does not, and would keep the height of an empty one

    def _turn_to_tab(self, index: int) -> None:
        group = self._groups[index]
        last = self._last_of_group.get(group[0].spec.group)
        self.bring_to_front((last if last in group else group[0]).spec.name)
