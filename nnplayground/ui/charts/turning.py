"""The base of the 3-D views: the mouse and the arrow keys turn them."""

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication

from nnplayground.explain.surfaces.raster import Camera
from nnplayground.ui.widgets.picture import ARROWS, Picture

RADIANS_PER_PIXEL, RADIANS_PER_KEY = 0.01, 0.1
REST_MILLISECONDS = 250  # without a change, before pictures are sharpened


class TurnablePicture(Picture):
    def __init__(self, name: str, object_name: str, tip: str) -> None:
        super().__init__(name, object_name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.camera = Camera()
        self.training = False
        self._pressed_at: QPointF | None = None
        self._dragging = False
        self._resting = QTimer(self, singleShot=True, interval=REST_MILLISECONDS)
        self._resting.timeout.connect(self.update)

    @property
    def is_at_rest(self) -> bool:
        return not (self.training or self._dragging or self._resting.isActive())

    def moved(self) -> None:
        """Repaint quickly now, and sharply once nothing has moved for a while."""
        self._resting.start()
        self.update()

    def look_from(self, camera: Camera) -> None:
        self.camera = camera
        self.moved()

    def clicked(self, point: QPointF) -> None:
        """Handles a press that turned nothing."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at, self._dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            return
        moved = event.position() - self._pressed_at
        if self._dragging or moved.manhattanLength() >= QApplication.startDragDistance() / 2:
            self._pressed_at, self._dragging = event.position(), True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.look_from(self.camera.turned(moved.x() * RADIANS_PER_PIXEL, moved.y() * RADIANS_PER_PIXEL))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked = self._pressed_at is not None and not self._dragging
        self._pressed_at, self._dragging = None, False
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.update()
        if clicked:
            self.clicked(event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            self.look_from(self.camera.turned(*(RADIANS_PER_KEY * step for step in ARROWS[event.key()])))
        elif event.key() == Qt.Key.Key_Home:
            self.look_from(Camera())
        else:
            super().keyPressEvent(event)
