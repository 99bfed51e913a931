"""The Learn column: the list of lessons, or the one being taken. It stands beside the playground."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.errors import PlaygroundError
from nnplayground.i18n import tr
from nnplayground.lessons.lesson import Lesson
from nnplayground.lessons.reading import read_lesson, shipped_lessons
from nnplayground.ui import theme
from nnplayground.ui.learn.attempt import Attempt
from nnplayground.ui.learn.page import Page, WrappingButton
from nnplayground.ui.learn.pointer import CONTROLS, Pointer
from nnplayground.ui.learn.progress import progress_in
from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.widgets.controls import (
    STRETCH,
    IconButton,
    button,
    column,
    label,
    restyle,
    row,
    scrolling,
)
from nnplayground.ui.workspace.workspace import Workspace

WIDTH = 272
KNOWN_NAMES = {"panel": [place.name for place in PANELS], "control": CONTROLS}


class LearnPanel(QWidget):
    shown_changed = Signal(bool)

    def __init__(
        self,
        document: Document,
        workspace: Workspace,
        open_in_new_window: Callable[[Path], object],
    ) -> None:
        super().__init__()
        self.setObjectName("learnPanel")
        self._document, self._workspace = document, workspace
        self._open_in_new_window = open_in_new_window
        self.attempt: Attempt | None = None
        self.page: Page | None = None
        self.pointer = Pointer(workspace.window())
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
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setLayout(column(head, self._bar, self._body, self._steps, margin=12))
        self.hide()
        workspace.add_side_panel(self)
        document.changed.connect(self._on_change)
        self._on_change(Change.THEME)

    def show_list(self) -> None:
        self._end_attempt()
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

    def start(self, path: Path) -> None:
        """Unsaved work is never replaced: the lesson then gets a window of its own."""
        lesson, document = read_lesson(path, KNOWN_NAMES), self._document
        if document.modified and not (self._holds_lesson_work and document.path is None):
            self._open_in_new_window(path)
            return
        self._end_attempt()
        attempt = Attempt(document, self._workspace, lesson, path.parent)
        try:
            attempt.begin()
        except PlaygroundError:
            attempt.end()
            self.show_list()
            raise
        self.attempt, self._holds_lesson_work = attempt, True
        attempt.turned.connect(self._show_page)
        attempt.progressed.connect(self._show_progress)
        self._show_page()

    def dismiss(self) -> None:
        self._end_attempt()
        self._holds_lesson_work = False  # whatever is built from here on is the user's own
        self.hide()
        self.shown_changed.emit(False)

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
            state = "  " + tr("best: {best:,.6g}").format(best=progress.best)
        lines = label(title + state, "strong", wrap=True), label(lesson.summary, "caption", wrap=True)
        entry = WrappingButton(lesson.title, lesson.summary, *lines)
        entry.setProperty("quiet", True)
        entry.clicked.connect(lambda: self.start(path), Qt.ConnectionType.QueuedConnection)
        return entry

    def _present(self, heading: str, content: QWidget) -> None:
        self._heading.setText(heading)
        self._body.takeWidget().deleteLater()  # later, since one of its buttons may be what was pressed
        self._body.setWidget(content)
        for widget in (self._all, self._bar, self._steps):
            widget.setVisible(self.attempt is not None)
        self.show()
        # The list takes the settings' place, so that the diagram and its tabs keep their room.
        controls = [
            each for each in content.findChildren(QWidget) if each.focusPolicy() & Qt.FocusPolicy.TabFocus
        ]
        controls = [each for each in controls if each.isVisibleTo(content)]
        for before, after in pairwise([*controls, self.next, self.back]):
            QWidget.setTabOrder(before, after)
        (controls[0] if self.attempt is None or self.attempt.page.asks else self.next).setFocus()
        self.shown_changed.emit(True)

    def _show_page(self) -> None:
        assert self.attempt is not None
        self.page = Page(self.attempt)
        step, steps = self.attempt.index + 1, len(self.attempt.lesson.pages)
        self._present(
            tr("Challenge")
            if self.attempt.lesson.fewest
            else tr("Step {step} of {steps}").format(step=step, steps=steps),
            self.page,
        )
        self._show_progress()

    def _show_progress(self) -> None:
        attempt = self.attempt
        assert attempt is not None and self.page is not None
        pages = len(attempt.lesson.pages)
        self.page.show_progress()
        self._bar.setRange(0, pages)
        self._bar.setValue(len(attempt.progress.done))
        self.back.setEnabled(attempt.index > 0)
        self.next.setText(
            tr("Finish") if attempt.index + 1 == pages else tr("Next") if attempt.is_done else tr("Skip")
        )
        self.next.setAccessibleName(self.next.text())
        restyle(self.next, "primary", attempt.is_done)
        self.pointer.point_at(None if attempt.is_done else attempt.page.point_at)

    def _turn(self, direction: int) -> None:
        assert self.attempt is not None
        if self.attempt.index + direction == len(self.attempt.lesson.pages):
            self.show_list()
        else:
            self.attempt.turn_to(self.attempt.index + direction)

    def _restart(self) -> None:
        assert self.attempt is not None
        self.attempt.turn_to(self.attempt.index, afresh=True)

    def _end_attempt(self) -> None:
        if self.attempt is not None:
            self.attempt.end()
            self.attempt = self.page = None
            self.pointer.point_at(None)
            self._workspace.set_lesson(False)

    def _on_change(self, changes: Change) -> None:
        if changes & Change.OPENED:
            self._holds_lesson_work = False
            if self.attempt is not None:  # the learner has opened something else
                self.show_list()
        if changes & Change.THEME:
            self.setFixedWidth(theme.px(WIDTH))
            if self.attempt is not None:
                self._show_page()
