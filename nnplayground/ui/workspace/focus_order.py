"""Tab order that follows the layout. Qt's own follows the order of building, and panels are built late."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QSplitter, QWidget


def follow_layout(*parts: QWidget) -> None:
    stops = [
        widget
        for part in parts
        for widget in _in_order(part)
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.focusProxy() is None
    ]
    for first, second in pairwise(stops):
        QWidget.setTabOrder(first, second)


def _in_order(widget: QWidget) -> Iterator[QWidget]:
    yield widget
    if isinstance(widget, QSplitter):
        placed = [widget.widget(index) for index in range(widget.count())]
    else:
        placed = list(_laid_out(widget.layout()))
    others = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    for child in dict.fromkeys([*placed, *others]):
        if child is not None and not (child.isHidden() or child.isWindow()):
            yield from _in_order(child)


def _laid_out(layout: QLayout | None) -> Iterator[QWidget | None]:
    for index in range(layout.count() if layout else 0):
        if layout and (item := layout.itemAt(index)):
            yield item.widget()
            yield from _laid_out(item.layout())
