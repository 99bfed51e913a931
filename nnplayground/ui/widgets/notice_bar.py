"""Refusals and advice, with the fix as a button."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QAccessible, QAccessibleEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from nnplayground.base.i18n import tr
from nnplayground.document.changes import Notice
from nnplayground.ui.style.text import plain_menu_text
from nnplayground.ui.widgets.controls import IconButton, button, label, row, set_style_property

READING_MILLISECONDS = 4000
MILLISECONDS_PER_LETTER = 60


class NoticeBar(QFrame):
    toggled = Signal()  # it has come or gone

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("noticeBar")
        self.notice: Notice | None = None
        self.text = label(wrap=True)
        policy = self.text.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)  # a long word must not widen the window
        self.text.setSizePolicy(policy)
        self.fix_button = button(tr("Fix"), tr("Apply this suggestion."), self._fix, primary=True)
        self.other_button = button(tr("Fix"), tr("Apply this suggestion."), self._other)
        close = IconButton("close", tr("Dismiss"), tr("Dismiss this message."), self.hide)
        layout = row(self.text, self.other_button, self.fix_button, close, stretch={0: 1})
        layout.setContentsMargins(12, 1, 6, 1)
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def present(self, notice: Notice) -> None:
        self.notice = notice
        self.text.setText(notice.text)
        for each, name, action in (
            (self.fix_button, notice.fix_label, notice.fix),
            (self.other_button, notice.other_label, notice.other),
        ):
            each.setText(plain_menu_text(name))
            each.setAccessibleName(name)
            each.setVisible(action is not None)
        self.setAccessibleName(notice.text)
        # A way back is not the next thing to do.
        set_style_property(self.fix_button, "primary", not notice.passing)
        set_style_property(self, "problem", notice.problem)
        self.show()
        QAccessible.updateAccessibility(QAccessibleEvent(self, QAccessible.Event.Alert))
        self._timer.stop()
        if notice.fix is None or notice.passing:
            self.expire()

    def expire(self) -> None:
        """Hides the notice once there has been time to read it. One with a button waits for this call."""
        if self.notice and not self.isHidden() and not self._timer.isActive():
            self._timer.start(READING_MILLISECONDS + MILLISECONDS_PER_LETTER * len(self.notice.text))

    def setVisible(self, visible: bool) -> None:
        changed = visible == self.isHidden()
        super().setVisible(visible)
        if changed:
            self.toggled.emit()

    def _fix(self) -> None:
        self.hide()
        if self.notice and self.notice.fix:
            self.notice.fix()

    def _other(self) -> None:
        self.hide()
        if self.notice and self.notice.other:
            self.notice.other()
