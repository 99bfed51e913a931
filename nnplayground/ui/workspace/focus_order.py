"""Tab order that follows the layout. Qt's own follows the order of building, and panels are built late."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QSplitter, QWidget

DIRECT = Qt.FindChildOption.FindDirectChildrenOnly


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
    children = widget.findChildren(QWidget, options=DIRECT)
    if isinstance(widget, QSplitter):
        placed = [widget.widget(index) for index in range(widget.count())]
    else:
        placed = list(_laid_out(layout, children)) if (layout := widget.layout()) else []
    for child in dict.fromkeys([*placed, *children]):
        if child is not None and not (child.isHidden() or child.isWindow()):
            yield from _in_order(child)


def _laid_out(layout: QLayout, widgets: list[QWidget]) -> Iterator[QWidget]:
    """Yields a layout's widgets in its order.

    It avoids `itemAt`: PySide would keep its wrapper after Qt deletes the item, and corrupt the heap.
    """
    parts: list[QWidget | QLayout] = [*widgets, *layout.findChildren(QLayout, options=DIRECT)]
    places = {layout.indexOf(part): part for part in parts}
    for index in range(layout.count()):
        if isinstance(part := places.get(index), QLayout):
            yield from _laid_out(part, widgets)
        elif part is not None:
            yield part
