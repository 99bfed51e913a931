"""A part of the window that can be enlarged to fill it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLayout

from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.widgets.controls import IconButton, explain


class Area(QFrame):
    """A part of the window that can be enlarged. Panels leave its top right corner to the button."""

    def __init__(self, name: str, content: QLayout, toggle: "Callable[[Area], object] | None") -> None:
        super().__init__()
        self.setObjectName(f"{name}Area")
        self.setProperty("area", True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # a click anywhere in it makes it the one to enlarge
        self.setLayout(content)
        self.button: IconButton | None = None
        if toggle is not None:
            self.button = IconButton("arrow-expand", "", "", lambda: toggle(self))
            self.button.setObjectName(f"{name}EnlargeButton")
            self.button.setParent(self)
            self.show_enlarged(False)

    def show_enlarged(self, on: bool) -> None:
        if self.button is None:
            return
        if on:
            explain(self.button, tr("Restore"), tr("Bring the other panels back (Ctrl+E or Escape)."))
        else:
            explain(self.button, tr("Enlarge"), tr("Fill the window with this panel (Ctrl+E)."))
        self.button.show_icon("arrow-collapse" if on else "arrow-expand", 16)
        self._place_button()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_button()

    def _place_button(self) -> None:
        if self.button is not None:
            side = theme.px(24)
            self.button.setGeometry(self.width() - side - 3, 3, side, side)
            self.button.raise_()
