"""The controls for watching training closely: single steps, and the pace."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.pace import FASTEST_WATCHED
from nnplayground.explain.notation.numbers import show
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import Slider, action_button, label, row, set_style_property


class PaceControls(QWidget):
    def __init__(self, document: Document, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document = document
        self._pace = Slider(
            tr("Pace"),
            tr("How many training steps a second. Slow it down to watch single updates."),
            0,
            math.log10(FASTEST_WATCHED),
            lambda power: document.set_pace(10**power),
            steps=40,
        )
        self._text = label(role="caption")
        step, epoch = action_button(actions["step"], named=True), action_button(actions["epoch"], named=True)
        self._buttons = step, epoch, action_button(actions["fullSpeed"])
        caption = label(tr("Pace"), "muted")
        caption.setToolTip(self._pace.toolTip())
        caption.setIndent(theme.GRID)
        self.setLayout(row(step, epoch, caption, self._pace, self._buttons[2], self._text, spacing=4))
        document.changed.connect(self._refresh)

    def _refresh(self, changes: Change) -> None:
        if changes & Change.THEME:
            self._pace.setFixedWidth(theme.px(96))
            self._text.setMinimumWidth(theme.px(72))
            for button in self._buttons:
                button.setIconSize(QSize(theme.px(18), theme.px(18)))
        if changes & (Change.RUNNING | Change.THEME):
            pace = self._document.pace
            self._pace.show_value(math.log10(self._document.watched_pace))
            set_style_property(self._pace, "quiet", math.isinf(pace))
            self._text.setText(
                tr("full speed") if math.isinf(pace) else tr("{pace} steps/s").format(pace=show(pace, 2))
            )
