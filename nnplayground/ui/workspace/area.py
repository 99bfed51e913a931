"""A part of the window that can be enlarged to fill it."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QEnterEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from nnplayground.base.i18n import tr
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import IconButton, column, set_name_and_tooltip


class Area(QFrame):
    """A part of the window that can be enlarged. Under the pointer, its button appears at the top right."""

    def __init__(self, name: str, content: QLayout, toggle: "Callable[[Area], object] | None") -> None:
        super().__init__()
        self.setObjectName(f"{name}Area")
        self.setProperty("area", True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # a click anywhere in it makes it the one to enlarge
        self.setLayout(content)
        self.button: IconButton | None = None
        self._is_enlarged = False
        if toggle is not None:
            self.button = IconButton("arrow-expand", "", "", lambda: toggle(self))
            self.button.setObjectName(f"{name}EnlargeButton")
            self.button.setParent(self)
            self.show_enlarged(False)

    def show_enlarged(self, on: bool) -> None:
        if self.button is None:
            return
        self._is_enlarged = on
        self._offer_button(self.underMouse())
        if on:
            set_name_and_tooltip(
                self.button, tr("Restore"), tr("Bring the other panels back (Ctrl+E or Escape).")
            )
        else:
            set_name_and_tooltip(self.button, tr("Enlarge"), tr("Fill the window with this panel (Ctrl+E)."))
        self.button.show_icon("arrow-collapse" if on else "arrow-expand", 16)
        self._place_button()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_button()

    def enterEvent(self, event: QEnterEvent) -> None:
        self._offer_button(True)

    def leaveEvent(self, event: QEvent) -> None:
        self._offer_button(False)

    def _offer_button(self, pointed_at: bool) -> None:
        if self.button is not None:
            self.button.setVisible(pointed_at or self._is_enlarged)

    def _place_button(self) -> None:
        if self.button is not None:
            side = theme.px(24)
            self.button.setGeometry(self.width() - side - 3, 3, side, side)
            self.button.raise_()


class Place(QWidget):
    """A fixed part of a divider, for areas that move. PySide crashes when a divider itself loses a part."""

    def __init__(self) -> None:
        super().__init__()
        self._content = column()
        self.setLayout(self._content)

    def take(self, area: Area) -> None:
        if area.parentWidget() is not self:
            area.setParent(self)
            self._content.addWidget(area)

    def follow_area(self) -> None:
        """Show the place only while it holds an area that is shown."""
        self.setVisible(not self._content.isEmpty())
