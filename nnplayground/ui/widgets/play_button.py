"""The button that plays an explanation, pauses it and plays it again."""

from collections.abc import Callable
from typing import Literal, TypeAlias

from PySide6.QtCore import QSize

from nnplayground.base.i18n import N_, tr
from nnplayground.ui.widgets.controls import IconButton

Offer: TypeAlias = Literal["play", "pause", "replay"]
LOOKS: dict[Offer, tuple[str, str]] = {
    "play": ("play", N_("Play")),
    "pause": ("pause", N_("Pause")),
    "replay": ("restart", N_("Replay")),
}


class PlayButton(IconButton):
    def __init__(self, object_name: str, tip: str, pressed: Callable[[], object]) -> None:
        super().__init__("play", tr("Play"), tip, pressed, named=True)
        self.setObjectName(object_name)
        self.setProperty("framed", True)
        self._offer: Offer = "play"

    def offer(self, action: Offer) -> None:
        if action != self._offer:
            self._offer, (icon, text) = action, LOOKS[action]
            self.show_icon(icon)
            self.setText(tr(text))
            self.setAccessibleName(tr(text))

    def sizeHint(self) -> QSize:
        """A size wide enough for each of its words, so that it stays under the pointer."""
        width_of = self.fontMetrics().horizontalAdvance
        widest = max(width_of(tr(text)) for _, text in LOOKS.values())
        return super().sizeHint() + QSize(widest - width_of(self.text()), 0)
