"""Whether things may move, and the animation that moves them."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QVariantAnimation
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from nnplayground.ui.desktop.preferences import preferences


def motion_wanted() -> bool:
    """Whether to animate: the user's choice in the View menu or, until there is one, the system's."""
    return bool(preferences().value("motion", not _system_reduces_motion(), bool))


def choose_motion(wanted: bool) -> None:
    preferences().setValue("motion", wanted)


def _system_reduces_motion() -> bool:
    if not hasattr(Qt, "MotionPreference"):  # older versions of Qt do not tell
        return False
    hints = QGuiApplication.styleHints()  # PySide invalidates its children once it is dropped
    return hints.accessibility().motionPreference() == Qt.MotionPreference.ReducedMotion


class Animation(QVariantAnimation):
    """Calls `on_frame` 60 times a second while `progress` goes from 0 to 1, and once more when it stops.

    It stops when its widget is hidden. All animations share one timer of Qt's, which ends with the last.
    """

    def __init__(self, widget: QWidget, on_frame: Callable[[], object]) -> None:
        super().__init__(widget)
        self.setStartValue(0.0)
        self.setEndValue(1.0)
        self.valueChanged.connect(lambda _: on_frame())
        self.stateChanged.connect(lambda *_: on_frame())
        self._widget = widget
        widget.installEventFilter(self)

    @property
    def playing(self) -> bool:
        return self.state() == self.State.Running

    @property
    def progress(self) -> float:
        """The share played so far, from 0 to 1; 1 while it is not playing."""
        return float(self.currentValue()) if self.playing else 1.0

    def play(self, seconds: float, asked_for: bool = False) -> bool:
        """Starts anew, and returns whether it did: with motion off, only what is `asked_for` plays."""
        self.stop()
        if self._widget.isVisible() and (asked_for or motion_wanted()):
            self.setDuration(round(1000 * seconds))
            self.start()
        return self.playing

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide:
            self.stop()
        return False
