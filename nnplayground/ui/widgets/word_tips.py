"""Tooltips that explain the technical word under the pointer, in any widget of a window."""

import html

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QHelpEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget
from shiboken6 import isValid

from nnplayground.base.i18n import tr
from nnplayground.document.document import Document
from nnplayground.explain.notation.glossary import Term, mentions
from nnplayground.ui.style.text import capitalised, plain_tip
from nnplayground.ui.widgets.painted_text import PaintedText
from nnplayground.ui.widgets.picture import Picture

REACH = 4  # pixels around a word
POPUP_MILLISECONDS = 300  # after which a menu, list or dialog that the input opened is there
INPUT = {
    QEvent.Type.MouseMove,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseButtonRelease,
    QEvent.Type.ShortcutOverride,
}


def entry_html(term: Term) -> str:
    name, meaning = html.escape(capitalised(term.name)), html.escape(tr(term.meaning))
    return f'<p><span style="font-weight: 600">{name}</span><br>{meaning}</p>'


def terms_in(widget: QWidget, document: Document) -> list[tuple[Term, QRectF]]:
    """Each term that the widget shows, and its place. A column that is named "weight" is no term."""
    painted, data = PaintedText(widget), document.checkpoint.data
    names = set()
    if data is not None and data.dataset.builtin is None:
        schema = data.schema
        names = {name.casefold() for name in (*schema.column_names, *schema.targets, *schema.classes)}
    return [
        (each.term, box.adjusted(-REACH, -REACH, REACH, REACH))
        for each in mentions(painted.text)
        if painted.text[each.start : each.end].casefold() not in names
        for box in painted.boxes(each.start, each.end)
    ]


def _move_tooltip_above(bottom: int) -> None:
    for each in QApplication.topLevelWidgets():
        if each.windowType() == Qt.WindowType.ToolTip and each.isVisible():
            each.move(each.x(), max(bottom - each.height(), each.screen().geometry().top()))


class WordTips(QObject):
    """Adds the glossary's sentence to whatever tooltip a widget has of its own.

    A filter on the whole application would run for every event of every frame. So this one watches only
    the windows' input, and the one widget under the pointer.
    """

    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self._hovered: QWidget | None = None
        self._shown = "", QRectF()  # the last tooltip, and the word that it is for
        self._popup_timer = QTimer(self, singleShot=True, interval=POPUP_MILLISECONDS)
        self._popup_timer.timeout.connect(self._watch_windows)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.ToolTip and isinstance(event, QHelpEvent) and watched is self._hovered:
            return self._explain(self._hovered, event)
        if kind == QEvent.Type.Show:
            self._watch_windows()
        elif kind in INPUT and watched.isWindowType():
            if not self._popup_timer.isActive():
                self._popup_timer.start()
            if isinstance(event, QMouseEvent) and event.buttons() == Qt.MouseButton.NoButton:
                self._follow(QApplication.widgetAt(event.globalPosition().toPoint()))
        return False

    def _watch_windows(self) -> None:
        for each in (self._window, QApplication.activeWindow(), QApplication.activePopupWidget()):
            if each is not None and self._owns(each) and each.windowHandle():
                each.windowHandle().installEventFilter(self)

    def _owns(self, widget: QWidget | None) -> bool:
        while widget is not None and widget is not self._window:
            widget = widget.parentWidget()
        return widget is not None

    def _follow(self, widget: QWidget | None) -> None:
        if widget is not self._hovered:
            if self._hovered is not None and self._hovered is not self._window and isValid(self._hovered):
                self._hovered.removeEventFilter(self)
            self._hovered, self._shown = widget, (self._shown[0], QRectF())
            if widget is not None and self._owns(widget):
                widget.installEventFilter(self)

    def _explain(self, widget: QWidget, event: QHelpEvent) -> bool:
        at, (last_tip, last_box) = QPointF(event.pos()), self._shown
        if QToolTip.isVisible() and QToolTip.text() == last_tip and last_box.contains(at):
            return True
        under = [(term, box) for term, box in terms_in(widget, self._document) if box.contains(at)]
        if not under:
            return False
        term, box = min(under, key=lambda each: abs(each[1].center().y() - at.y()))
        tip, own = entry_html(term), self._own_tip(widget, event)
        about_the_whole = widget.toolTip() if isinstance(widget, Picture) else ""
        if has_own := own not in ("", last_tip, about_the_whole):
            tip += f"<p>{own if own.startswith('<qt>') else plain_tip(own)}</p>"
        self._shown = tip, box
        QToolTip.showText(event.globalPos(), tip, widget, box.toAlignedRect())
        if widget.hasMouseTracking() and not has_own:  # it may paint a note of its own below the pointer
            _move_tooltip_above(widget.mapToGlobal(box.topLeft()).toPoint().y())
        return True

    def _own_tip(self, widget: QWidget, event: QHelpEvent) -> str:
        """The widget's own tooltip at that place. Tabs, lists and charts vary theirs, so it is asked."""
        self._hovered = None
        asked = QHelpEvent(QEvent.Type.ToolTip, event.pos(), event.globalPos())
        QApplication.sendEvent(widget, asked)
        self._hovered = widget
        return QToolTip.text() if asked.isAccepted() else ""
