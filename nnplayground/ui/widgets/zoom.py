"""Larger type for a panel that has much room."""

from PySide6.QtWidgets import QWidget

from nnplayground.ui.style import theme

MOST_ZOOM = 1.75


def zoom_for(widget: QWidget, width: float, height: float) -> float:
    """The zoom, from 1 up in quarters, for content that needs that much room at the usual size."""
    fitting = min(widget.width() / theme.px(width), widget.height() / theme.px(height), MOST_ZOOM)
    return max(1.0, int(4 * fitting) / 4)


def zoom_labels(parent: QWidget, zoom: float) -> None:
    sheet = f"QLabel, QLineEdit {{ font-size: {theme.px(theme.TEXT_SIZE * zoom)}px; }}" if zoom > 1 else ""
    if sheet != parent.styleSheet():
        parent.setStyleSheet(sheet)
