"""The Learn column: the list of lessons, or the one being taken. It stands beside the playground."""

from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from nnplayground.errors import PlaygroundError
from nnplayground.explain.lessons.lesson import Lesson
from nnplayground.explain.lessons.reading import read_lesson, shipped_lessons
from nnplayground.project import recipes
from nnplayground.project.checkpoint import Project
from nnplayground.ui import theme
from nnplayground.ui.changes import Change
from nnplayground.ui.learn.page import Page, WrappingButton
from nnplayground.ui.learn.pointer import CONTROLS, Pointer
from nnplayground.ui.learn.progress import progress_in
from nnplayground.ui.learn.session import Session
from nnplayground.ui.panels.registry import PLACES
from nnplayground.ui.text import tr
from nnplayground.ui.widgets.controls import (
    STRETCH,
    IconButton,
    button,
    card,
    column,
    label,
    restyle,
    row,
    scrolling,
)

if TYPE_CHECKING:
    from nnplayground.ui.window import MainWindow

WIDTH = 272
KNOWN_NAMES = {"panel": [place.name for place in PLACES], "control": CONTROLS}


class LearnPanel(QWidget):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self.setObjectName("learnPanel")
        self._window = window
        self.session: Session | None = None
        self.page: Page | None = None
        self.pointer = Pointer(window)
        self._holds_lesson_work = False  # the open project came from a lesson, and was never saved as a file

        self._heading = label(role="heading")
        self._all = IconButton(
            "format-list-bulleted", tr("All lessons"), tr("Back to the list."), self.show_list
        )
        close = IconButton(
            "close", tr("Close"), tr("Close the lessons. Your progress is kept."), self.dismiss
        )
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(tr("Progress in this lesson"))
        self._body = scrolling(QWidget())
        self.back = button(tr("Back"), tr("The step before."), lambda: self._turn(-1))
        self.next = button(tr("Next"), tr("The next step."), lambda: self._turn(1))
        self._steps = QWidget()
        again = IconButton(
            "restart", tr("Set up again"), tr("Put the playground back as this step found it."), self._restart
        )
        self._steps.setLayout(row(self.back, again, STRETCH, self.next))
        head = row(self._heading, STRETCH, self._all, close, spacing=0)
        self.setLayout(column(card(column(head, self._bar, self._body, self._steps, margin=12))))
        window.workspace.columns.insertWidget(0, self)
        window.document.changed.connect(self._on_change)
        self._on_change(Change.THEME)

    @staticmethod
    def of(window: "MainWindow") -> "LearnPanel":
        return window.findChild(LearnPanel) or LearnPanel(window)

    def show_list(self) -> None:
        self._end_session()
        lessons = [(read_lesson(path, KNOWN_NAMES), path) for path in shipped_lessons()]
        course = [
            self._entry(f"{n}. {each.title}", each, path)
            for n, (each, path) in enumerate(lessons, 1)
            if not each.fewest
        ]
        challenges = [self._entry(each.title, each, path) for each, path in lessons if each.fewest]
        content = QWidget()
        content.setLayout(
            column(*course, label(tr("Challenges"), "heading"), *challenges, STRETCH, spacing=4)
        )
        self._present(tr("Lessons"), content)

    def start(self, lesson: Lesson, path: Path) -> None:
        """Unsaved work is never replaced: the lesson then gets a window of its own."""
        window = self._window
        if window.document.modified and not (self._holds_lesson_work and window.document.path is None):
            other = type(window)(Project(lesson.title, recipes.blank()))
            other.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            _other_windows.append(other)
            other.destroyed.connect(partial(_other_windows.remove, other))
            other.show_on_screen()
            LearnPanel.of(other).start(lesson, path)
            other.document.notify(
                tr("The lesson has its own window. Your unsaved work is still open in the other.")
            )
            return
        self._end_session()
        session = Session(window, lesson, path.parent)
        try:
            session.begin()
        except PlaygroundError:
            session.end()
            self.show_list()
            raise
        self.session, self._holds_lesson_work = session, True
        session.turned.connect(self._show_page)
        session.progressed.connect(self._show_progress)
        self._show_page()

    def dismiss(self) -> None:
        self._end_session()
        self._holds_lesson_work = False  # whatever is built from here on is the user's own
        self._window.workspace.want_settings(not self._window.presenting)
        self.hide()
        self._window.menus.refresh()

    def _entry(self, title: str, lesson: Lesson, path: Path) -> WrappingButton:
        progress, pages = progress_in(lesson), len(lesson.pages)
        state = (
            "  ✓"
            if len(progress.done) >= pages
            else f"  {len(progress.done)}/{pages}"
            if progress.done
            else ""
        )
        if progress.best is not None:
            state = "  " + tr("best: {:,.6g}").format(progress.best)
        lines = label(title + state, "strong", wrap=True), label(lesson.summary, "caption", wrap=True)
        entry = WrappingButton(lesson.title, lesson.summary, *lines)
        entry.setProperty("quiet", True)
        entry.clicked.connect(lambda: self.start(lesson, path), Qt.ConnectionType.QueuedConnection)
        return entry

    def _present(self, heading: str, content: QWidget) -> None:
        self._heading.setText(heading.upper())
        self._body.takeWidget().deleteLater()  # later, since one of its buttons may be what was pressed
        self._body.setWidget(content)
        for widget in (self._all, self._bar, self._steps):
            widget.setVisible(self.session is not None)
        self.show()
        # The list takes the settings' place, so that the diagram and its tabs keep their room.
        self._window.workspace.want_settings(self.session is not None and not self._window.presenting)
        controls = [
            each for each in content.findChildren(QWidget) if each.focusPolicy() & Qt.FocusPolicy.TabFocus
        ]
        controls = [each for each in controls if each.isVisibleTo(content)]
        for before, after in pairwise([*controls, self.next, self.back]):
            QWidget.setTabOrder(before, after)
        (controls[0] if self.session is None or self.session.page.asks else self.next).setFocus()
        self._window.menus.refresh()

    def _show_page(self) -> None:
        assert self.session is not None
        self.page = Page(self.session)
        position = self.session.index + 1, len(self.session.lesson.pages)
        self._present(
            tr("Challenge") if self.session.lesson.fewest else tr("Step {} of {}").format(*position),
            self.page,
        )
        self._show_progress()

    def _show_progress(self) -> None:
        session = self.session
        assert session is not None and self.page is not None
        pages = len(session.lesson.pages)
        self.page.show_progress()
        self._bar.setRange(0, pages)
        self._bar.setValue(len(session.progress.done))
        self.back.setEnabled(session.index > 0)
        self.next.setText(
            tr("Finish") if session.index + 1 == pages else tr("Next") if session.is_done else tr("Skip")
        )
        self.next.setAccessibleName(self.next.text())
        restyle(self.next, "primary", session.is_done)
        self.pointer.point_at(None if session.is_done else session.page.point_at)

    def _turn(self, direction: int) -> None:
        assert self.session is not None
        if self.session.index + direction == len(self.session.lesson.pages):
            self.show_list()
        else:
            self.session.turn_to(self.session.index + direction)

    def _restart(self) -> None:
        assert self.session is not None
        self.session.turn_to(self.session.index, afresh=True)

    def _end_session(self) -> None:
        if self.session is not None:
            self.session.end()
            self.session = self.page = None
            self.pointer.point_at(None)
            self._window.workspace.show_only(None)

    def _on_change(self, changes: Change) -> None:
        if changes & Change.OPENED:
            self._holds_lesson_work = False
            if self.session is not None:  # the learner has opened something else
                self.show_list()
        if changes & Change.THEME:
            self.setFixedWidth(theme.px(WIDTH))
            if self.session is not None:
                self._show_page()


_other_windows: list["MainWindow"] = []  # a window without a parent lives only as long as it is referred to
