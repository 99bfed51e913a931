"""A narrow column of controls beside a picture, which leaves the picture a low tab's whole height."""

from PySide6.QtWidgets import QAbstractButton, QBoxLayout, QSizePolicy, QWidget

from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import Item, Segments, column


class SideBar(QWidget):
    """A column of controls beside a view, as wide as its buttons and the stacked modes at its top."""

    def __init__(self, modes: Segments, *items: Item) -> None:
        super().__init__()
        layout = modes.layout()
        assert isinstance(layout, QBoxLayout)
        layout.setDirection(QBoxLayout.Direction.TopToBottom)
        policy = QSizePolicy.Policy
        for segment in modes.buttons.values():
            segment.setSizePolicy(policy.Preferred, policy.Fixed)
        for item in items:
            if isinstance(item, QWidget) and not isinstance(item, QAbstractButton):
                item.setSizePolicy(policy.Ignored, item.sizePolicy().verticalPolicy())
        self.setLayout(column(modes, *items, spacing=theme.GRID // 2))
