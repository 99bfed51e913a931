"""A row of controls that wraps onto further lines when the window is narrow."""

from PySide6.QtCore import QEvent, QPoint, QRect, QSize
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import label, row

GAP, TIGHTEST_GAP, LINE_GAP = 16, 6, 4


class Flow(QWidget):
    def __init__(self, padding: int = 0) -> None:
        super().__init__()
        self._padding = padding  # above and below
        self._last: QWidget | None = None
        self._items: list[QWidget] = []
        self._item_of: dict[QWidget, QWidget] = {}
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def add(self, control: QWidget, name: str | None = None) -> None:
        """Adds a control, with its name before it unless that is empty."""
        item = self._item_of[control] = QWidget(self)
        name = control.accessibleName() if name is None else name
        caption = [label(name, "muted")] if name else []
        if isinstance(control, QLineEdit):
            control.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        for each in caption:
            each.setToolTip(control.toolTip())
        item.setLayout(row(*caption, control, spacing=6))
        self._items.append(item)

    def add_last(self, widget: QWidget) -> None:
        """Adds a widget that gets whatever is left of the last line."""
        self._last = widget
        widget.setParent(self)

    def show_item(self, control: QWidget, on: bool) -> None:
        if self._item_of[control].isHidden() == on:
            self._item_of[control].setVisible(on)
            self._place()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize, QEvent.Type.Show):
            self._place()
        return super().event(event)

    def _place(self) -> None:
        items = [item for item in self._items if item.isVisibleTo(self)]
        line = max((item.sizeHint().height() for item in items), default=0)
        spare = (self.width() - sum(item.sizeHint().width() for item in items)) // max(len(items) - 1, 1)
        gap = spare if TIGHTEST_GAP <= spare < theme.px(GAP) else theme.px(GAP)  # tight beats a second line
        corner = QPoint(0, self._padding)
        for item in items:
            width = item.sizeHint().width()
            if corner.x() and corner.x() + width > self.width():
                corner = QPoint(0, corner.y() + line + LINE_GAP)
            item.setGeometry(QRect(corner, QSize(width, line)))
            corner += QPoint(width + gap, 0)
        if self._last is not None:
            self._last.setGeometry(QRect(corner, QSize(max(self.width() - corner.x(), 0), line)))
        self.setFixedHeight(corner.y() + line + self._padding)
