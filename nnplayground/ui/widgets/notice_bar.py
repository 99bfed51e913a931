"""Refusals and advice, floating over the foot of the diagram, with the fix as a button."""

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QAccessible, QAccessibleEvent
from PySide6.QtWidgets import QFrame, QWidget

from nnplayground.document.changes import Notice
from nnplayground.i18n import tr
from nnplayground.ui import theme
from nnplayground.ui.text import plain_menu_text
from nnplayground.ui.widgets.controls import IconButton, button, label, restyle, row

READING_MILLISECONDS = 4000
MILLISECONDS_PER_LETTER = 60


class NoticeBar(QFrame):
    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self.setObjectName("noticeBar")
        self.notice: Notice | None = None
        self._over = over
        self.text = label(wrap=True)
        self.fix_button = button(tr("Fix"), tr("Apply this suggestion."), self._fix, primary=True)
        close = IconButton("close", tr("Dismiss"), tr("Dismiss this message."), self.hide)
        layout = row(self.text, self.fix_button, close, margin=theme.GRID, stretch={0: 1})
        layout.setContentsMargins(12, 6, 6, 6)
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        over.installEventFilter(self)
        self.hide()

    def present(self, notice: Notice) -> None:
        self.notice = notice
        self.text.setText(notice.text)
        self.fix_button.setText(plain_menu_text(notice.fix_label))
        self.fix_button.setAccessibleName(notice.fix_label)
        self.fix_button.setVisible(notice.fix is not None)
        self.setAccessibleName(notice.text)
        restyle(self, "problem", notice.problem)
        self.show()
        self.raise_()
        self._place()
        QAccessible.updateAccessibility(QAccessibleEvent(self, QAccessible.Event.Alert))
        if notice.fix is None:
            self._timer.start(READING_MILLISECONDS + MILLISECONDS_PER_LETTER * len(notice.text))
        else:
            self._timer.stop()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and not self.isHidden():
            self._place()
        return False

    def _fix(self) -> None:
        self.hide()
        if self.notice and self.notice.fix:
            self.notice.fix()

    def _place(self) -> None:
        room = self._over.size()
        extras = theme.px(72) + (0 if self.fix_button.isHidden() else self.fix_button.sizeHint().width())
        wanted = self.text.fontMetrics().horizontalAdvance(self.text.text()) + extras
        width = min(wanted, theme.px(640), room.width() - 4 * theme.GRID)
        height = max(self.heightForWidth(width), self.minimumSizeHint().height())
        self.setGeometry((room.width() - width) // 2, room.height() - height - theme.GRID, width, height)
