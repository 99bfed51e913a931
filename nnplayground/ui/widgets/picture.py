"""The base of the painted views, and the keys that they share."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import ClassVar

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPaintEngine, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip
from nnplayground.ui.style.theme import px
from nnplayground.ui.widgets.controls import set_name_and_tooltip

ARROWS: dict[int, tuple[int, int]] = {  # across and down
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_exporting = ContextVar("exporting", default=False)


@contextmanager
def exporting(on: bool = True) -> Iterator[None]:
    """Marks all that is painted meanwhile as an export."""
    token = _exporting.set(on)
    try:
        yield
    finally:
        _exporting.reset(token)


def is_on_screen(painter: QPainter) -> bool:
    """Whether cached pixels and hover or selection marks may be painted: not in an export, nor if scaled."""
    if _exporting.get() or painter.paintEngine().type() != QPaintEngine.Type.Raster:
        return False
    return abs(painter.deviceTransform().m11() - painter.device().devicePixelRatioF()) < 0.01


class Picture(QWidget):
    """A painted view, whose subclasses write `paint`. It can be exported, and shows keyboard focus."""

    # For those that repaint in every frame: it fills its own background, so nothing behind it is painted.
    covers_card: ClassVar[bool] = False

    def __init__(self, name: str, object_name: str, tip: str = "") -> None:
        super().__init__()
        self.setObjectName(object_name)
        self.setProperty("picture", name)
        set_name_and_tooltip(self, name, tip)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent, self.covers_card)
        self.empty_text = ""

    def paint(self, painter: QPainter, box: QRectF) -> None:
        raise NotImplementedError

    def tip_at(self, at: QPointF) -> str:
        """A tooltip for that place, instead of the general one."""
        return ""

    def minimumSizeHint(self) -> QSize:
        return QSize(px(80), px(48))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.covers_card:
                painter.fillRect(event.rect(), QColor(theme.colours().card))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint(painter, QRectF(self.rect()))
            self.paint_focus(painter)

    def paint_focus(self, painter: QPainter) -> None:
        by_keyboard = self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        if self.hasFocus() and by_keyboard and is_on_screen(painter):
            painter.setPen(theme.colours().accent)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (tip := self.tip_at(QPointF(event.pos()))):
            QToolTip.showText(event.globalPos(), plain_tip(tip), self)
            return True
        if isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.RightButton:
            event.ignore()  # it opens the picture's menu, and chooses nothing
            return False
        if event.type() == QEvent.Type.MouseMove and not self.isVisible():
            return True  # hidden in mid-drag, it keeps the pointer, but may still show another project
        return super().event(event)
