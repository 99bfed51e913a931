"""A lesson as a talk: in Presentation Mode, each scene's subject fills the window under its title."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QMainWindow, QSizePolicy, QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change
from nnplayground.lessons.reading import LessonFile
from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.learn.attempt import Attempt
from nnplayground.ui.learn.prose import Prose
from nnplayground.ui.style import theme
from nnplayground.ui.style.look import Look
from nnplayground.ui.widgets.controls import IconButton, column, label, row, scrolling
from nnplayground.ui.workspace.workspace import Workspace

TITLE_SIZE, TITLE_SHARE = 22, 0.04  # the least size, and its share of the window's height
TEXT_SHARE = 0.25  # of the window's height; a longer text scrolls


@dataclass(frozen=True)
class Place:
    """The page that a lesson is on, and how to turn it."""

    file: LessonFile
    index: int
    turn_to: Callable[[int], object]


class Scenes(QFrame):
    """The heading over a scene, and the keys that turn it."""

    began = Signal()  # Presentation Mode was entered

    def __init__(self, file: ProjectFile, workspace: Workspace, look: Look) -> None:
        super().__init__()
        self.setObjectName("sceneHeading")
        self.setProperty("area", True)
        self._document, self._workspace, self._look = file.document, workspace, look
        self._menu_bar = cast(QMainWindow, file.window).menuBar()
        self.place: Place | None = None
        self._was_presenting = look.presenting
        self._earlier_state: Qt.WindowState | None = None  # the window's, if it was made to fill the screen
        self.title, self._count = label(role="title", wrap=True), label(role="muted")
        self.title.setObjectName("sceneTitle")
        policy = self.title.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)  # a long word must not widen the window
        self.title.setSizePolicy(policy)
        self._text = scrolling(QWidget())
        back, forward = partial(self._turn, -1), partial(self._turn, 1)
        self._back = IconButton("chevron-left", tr("Back"), tr("The scene before (Page Up)."), back)
        self._next = IconButton("chevron-right", tr("Next"), tr("The next scene (Page Down)."), forward)
        close = IconButton("close", tr("Close"), tr("Leave Presentation Mode (Escape)."), self.leave)
        head = row(self.title, self._back, self._count, self._next, close, spacing=4, stretch={0: 1})
        self.setLayout(layout := column(head, self._text, spacing=0))
        layout.setContentsMargins(14, 12, 12, 12)
        self.hide()
        workspace.add_heading(self)
        # Shortcuts, since charts and the diagram have their own use for these keys.
        self._keys = [
            QShortcut(QKeySequence(key), workspace, pressed)
            for key, pressed in (("PgUp", back), ("PgDown", forward), ("Esc", self.leave))
        ]
        look.applied.connect(self._on_look)
        self._document.changed.connect(self._on_change)
        self._update()

    def follow(self, attempt: Attempt | None) -> None:
        self.go_to(Place(attempt.file, attempt.index, attempt.turn_to) if attempt else None)

    def go_to(self, place: Place | None) -> None:
        self.place = place
        self._update()

    def take_over(self, other: "Scenes", turn_to: Callable[[int], object]) -> None:
        """Goes on where the talk in another window is, also on a detour."""
        self._earlier_state = other._earlier_state
        self.go_to(other.place and replace(other.place, turn_to=turn_to))
        if other.isHidden():
            self._hide_scene()

    def present(self) -> None:
        """Enters Presentation Mode, and fills the screen until it is left."""
        window = self.window()
        if not window.isFullScreen():
            self._earlier_state = window.windowState()
            window.setWindowState(self._earlier_state | Qt.WindowState.WindowFullScreen)
        self._look.choose(self._look.theme, True)

    def leave(self) -> None:
        self._look.choose(self._look.theme, False)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest) and self.isVisible():
            self._fit_text()
        return super().event(event)

    def _turn(self, direction: int) -> None:
        if (place := self.place) and 0 <= place.index + direction < len(place.file.lesson.pages):
            try:
                place.turn_to(place.index + direction)
            except PlaygroundError as error:
                self._document.refuse(error)

    def _on_look(self) -> None:
        presenting = self._look.presenting
        begins, self._was_presenting = presenting and not self._was_presenting, presenting
        if not presenting and self._earlier_state is not None:
            self.window().setWindowState(self._earlier_state)
            self._earlier_state = None
        if begins:
            self.began.emit()
        self._update()

    def _on_change(self, changes: Change) -> None:
        if changes & Change.OPENED:  # a detour, from which the keys lead back
            self._hide_scene()

    def _update(self) -> None:
        place = self.place
        is_talk = self._look.presenting and place and any(page.is_scene for page in place.file.lesson.pages)
        for key in self._keys:
            key.setEnabled(bool(is_talk))
        if not (is_talk and place and (page := place.file.lesson.pages[place.index]).is_scene):
            return self._hide_scene()
        pages = len(place.file.lesson.pages)
        self.title.setText(place.file.say(page.title))
        self._count.setText(f"{place.index + 1} / {pages}")
        self._back.setEnabled(place.index > 0)
        self._next.setEnabled(place.index + 1 < pages)
        self._text.setWidget(text := Prose(self._document, place.file))
        text.setAlignment(Qt.AlignmentFlag.AlignTop)
        text.say(page.text)
        self._text.setVisible(bool(page.text))
        self.show()
        self._menu_bar.hide()
        self._workspace.show_scene(page.setup.scene or "")
        return self._fit_text()

    def _hide_scene(self) -> None:
        if not self.isHidden():
            self.hide()
            self._menu_bar.show()
            self._workspace.show_scene("")

    def _fit_text(self) -> None:
        style = f"font-size: {max(theme.px(TITLE_SIZE), round(TITLE_SHARE * self.window().height()))}px"
        if style != self.title.styleSheet():
            self.title.setStyleSheet(style)
        if text := self._text.widget():
            wanted = max(text.heightForWidth(self._text.width()), 0)
            self._text.setFixedHeight(min(wanted, int(TEXT_SHARE * self.window().height())))
