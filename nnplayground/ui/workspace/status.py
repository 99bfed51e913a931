"""The line at the foot of the window. It has room of its own, so that advice never covers a control."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFrame

from nnplayground.base.i18n import tr
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip
from nnplayground.ui.widgets.controls import column, label, row
from nnplayground.ui.widgets.notice_bar import NoticeBar
from nnplayground.ui.workspace.slot import PanelSlot

HEIGHT = 42  # the hint's two lines fit, so nothing moves as messages come and go


class StatusLine(QFrame):
    """The status line. It shows one thing at a time: a notice, or else the diagnosis, or else a hint."""

    def __init__(self, diagnosis: PanelSlot, first_steps: PanelSlot) -> None:
        super().__init__()
        self.setObjectName("statusLine")
        self.notices = NoticeBar()
        self._diagnosis, self._first_steps = diagnosis, first_steps
        self._offered = False, False
        self._lag = label(role="caption")
        self._lag.setObjectName("shownStep")
        self._lag.setToolTip(plain_tip(tr("This view takes a while to work out, so it lags behind.")))
        self._lag.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._lag.setIndent(12)
        self._lag.hide()
        messages = column(self.notices, diagnosis, first_steps, spacing=0)
        self.setLayout(row(messages, self._lag, spacing=0, stretch={0: 1}))
        self.notices.toggled.connect(self._choose)

    def offer(self, diagnosis: bool, first_steps: bool) -> None:
        keeps_room = (diagnosis or first_steps) and not theme.presenting()  # notices alone are rare
        self.setMinimumHeight(HEIGHT if keeps_room else 0)
        self._offered = diagnosis, first_steps
        self._choose()

    def show_lag(self, title: str, step: int | None) -> None:
        if step is not None:
            text = tr("{view} at step {step:,}").format(view=title, step=step)
            width = -(-(self._lag.fontMetrics().horizontalAdvance(text) + 16) // 40) * 40
            self._lag.setFixedSize(width, theme.px(20))  # in coarse steps, to spare a new layout every frame
            self._lag.setText(text)
        self._lag.setVisible(step is not None)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # as when the diagnosis finds something to say
            self._choose()
        return super().event(event)

    def _choose(self) -> None:
        free, (diagnosis, first_steps) = self.notices.isHidden(), self._offered
        self._diagnosis.use(free and diagnosis)
        diagnosed = diagnosis and self._diagnosis.sizeHint().height() > 0
        self._first_steps.use(free and first_steps and not diagnosed)
