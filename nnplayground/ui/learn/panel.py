"""The Learn column: the list of lessons, or the one being taken. It stands beside the playground."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.home import home
from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change, Notice
from nnplayground.lessons.course import course_lesson, next_on_short_path
from nnplayground.lessons.editions import Edition, lesson_key
from nnplayground.lessons.hand_in import HAND_IN
from nnplayground.lessons.reading import LessonFile, open_lesson
from nnplayground.lessons.reopening import Reopened
from nnplayground.ui.files.asking import confirm
from nnplayground.ui.files.owners import may_show, owner_of, same_learner, set_present_learner
from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.learn.attempt import Attempt
from nnplayground.ui.learn.earlier import earlier_list, earlier_work
from nnplayground.ui.learn.handing_in import hand_in
from nnplayground.ui.learn.learner import Learner, store_progress, write_networks
from nnplayground.ui.learn.lesson_list import LessonList, on_short_path
from nnplayground.ui.learn.lists import chain_tabs, outline, teachers_notes, welcome
from nnplayground.ui.learn.page import LessonPage
from nnplayground.ui.learn.pointer import CONTROLS, TABS, Pointer
from nnplayground.ui.learn.resuming import (
    merge_hand_in,
    open_work,
    read_hand_in_and_lesson,
    shelve_projects,
    store_hand_in,
)
from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.style import theme
from nnplayground.ui.tasks.background import tasks_of
from nnplayground.ui.widgets.controls import (
    STRETCH,
    IconButton,
    button,
    column,
    holding,
    label,
    row,
    scrolling,
    set_style_property,
)
from nnplayground.ui.workspace.workspace import Workspace

WIDTHS, WIDTH_SHARE = (272, 400), 0.225  # of the window
KNOWN_NAMES = {"panel": [place.name for place in PANELS], "control": CONTROLS}


class LearnPanel(QWidget):
    shown_changed = Signal(bool)
    admitted = Signal()  # a learner has said who they are

    def __init__(self, file: ProjectFile, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("learnPanel")
        self._file, self._document, self._workspace = file, file.document, workspace
        self.attempt: Attempt | None = None
        self.page: LessonPage | None = None
        self.pointer = Pointer(workspace)
        self._pointed: tuple[int, str | None] | None = None
        self._last: Path | None = None  # the lesson that was taken last
        self._then: LessonFile | None = None  # the one that follows on the short path
        self._with_notes = False  # not remembered, since the next to start the program may be a learner

        self._heading = label(role="heading", wrap=True)
        tip = tr("Let someone else learn here, with answers of their own.")
        self._change = IconButton("account-switch-outline", tr("Change learner"), tip, self.change_learner)
        tip = tr("Save your answers and networks in one file for your teacher.")
        self._hand_in = IconButton("tray-arrow-up", tr("Hand in"), tip, self.hand_in)
        self._all = IconButton(
            "format-list-bulleted", tr("All lessons"), tr("Back to the list."), self.show_list
        )
        close = IconButton(
            "close", tr("Close"), tr("Close the lessons. Your progress is kept."), self.dismiss
        )
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName(tr("Progress in this lesson"))
        self._body = scrolling(QWidget())
        self._outline = QWidget(self, visible=False)
        self.back = button(tr("Back"), tr("The step before."), lambda: self._turn(-1))
        self.next = button(tr("Next"), tr("The next step."), lambda: self._turn(1))
        tip = tr("Put the playground back as this step found it.")
        again = IconButton("restart", tr("Set up again"), tip, self._restart)
        self._steps = holding(row(self.back, again, STRETCH, self.next))
        head = row(self._heading, self._change, self._hand_in, self._all, close, spacing=0, stretch={0: 1})
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setLayout(column(head, self._bar, self._body, self._steps, margin=12))
        self.hide()
        workspace.add_side_panel(self)
        workspace.installEventFilter(self)
        file.document.changed.connect(self._on_change)
        file.leaving.connect(self._keep_unfinished)
        file.returned.connect(self._return_to_lesson)
        self._on_change(Change.THEME)

    def show_list(self) -> None:
        self._end_attempt()
        if (learner := Learner.present()) is None:
            return self.ask_who()
        heading = tr("Lessons of {name}").format(name=learner.name) if learner.name else tr("Lessons")
        lessons = LessonList(self._document, learner, self._last, self._with_notes)
        lessons.chosen.connect(self.start)
        lessons.earlier_chosen.connect(partial(self._show_earlier, learner))
        lessons.notes_toggled.connect(self._keep_notes_choice)
        self._present(heading, lessons)
        return self._change.show()

    def ask_who(self, then: Path | None = None) -> None:
        """Asks who is learning. `then` is the lesson to start afterwards."""
        self._end_attempt()
        self._with_notes = False  # which give answers away
        self._present(tr("Lessons"), welcome(partial(self._sign_in, then)))

    def change_learner(self) -> None:
        if self._close_learners_work():
            self.ask_who()

    def open(self, path: Path) -> None:
        """Start a lesson, or go on from a hand-in."""
        if path.suffix.lower() != HAND_IN:
            self.start(path)
        elif found := read_hand_in_and_lesson(self._file, path, KNOWN_NAMES):
            learner, file, reopened = found
            if may_show(learner.name) or self._close_learners_work():
                self._end_attempt()
                learner.arrive()
                if file.past:
                    self._go_on_from_past(file, learner, reopened)
                else:
                    self._begin(file, learner, partial(merge_hand_in, self._file, file, learner, reopened))

    def start(self, path: Path) -> None:
        """Go on with that lesson where the learner was, and with their own work."""
        file = open_lesson(path.absolute(), KNOWN_NAMES)
        if (learner := Learner.present()) is None:
            self.ask_who(path)
        else:
            self._begin(file, learner, partial(open_work, self._file, file, learner))

    def take_over(self, other: "LearnPanel") -> None:
        """Go on at the page that another window's column is on."""
        before = other.attempt
        other._end_attempt()
        if before is None:
            return None if other.isHidden() else self.show_list()
        return self._follow(before.file, before.learner, before.index, keep_view=True)

    def hand_in(self) -> None:
        if (attempt := self.attempt) is None or (handed_in := hand_in(self._file, attempt)) is None:
            return
        said = self._workspace.notices.notice
        self._end_attempt()
        self._file.hide_work(keep=False)
        attempt.learner.forget(attempt.lesson, handed_in)
        Learner.leave()
        self.ask_who()
        if said is not None:
            self._document.noticed.emit(said)

    def may_close(self) -> bool:
        detail = tr("They could not be stored on this computer. Learn ▸ Hand In saves them in a file.")
        return store_progress() or confirm(self.window(), tr("Close, and lose your answers?"), detail)

    def shut_down(self) -> None:
        self._end_attempt()
        for task in tasks_of(self.window()):
            task.stop()
        with suppress(PlaygroundError):  # the learner has been told that the folder cannot be written
            write_networks()

    def clear_progress(self, everything: bool) -> None:
        attempt, learner = self.attempt, Learner.present() or Learner.last()
        lesson = None if everything or attempt is None else attempt.lesson
        if lesson is not None:
            question = tr("Clear your progress in this lesson?")
        elif learner.name:
            question = tr("Clear the progress of {name} in all lessons?").format(name=learner.name)
        else:
            question = tr("Clear the progress in all lessons?")
        if confirm(
            self.window(), question, tr("Its answers, ticks and networks are deleted. This cannot be undone.")
        ):
            self._end_attempt()
            document = self._document
            if document.lesson and document.path is None and same_learner(document.learner, learner.name):
                self._file.hide_work(keep=False)
            self._file.forget_previous()
            self._file.autosaver.wait()
            learner.clear(lesson)
            if attempt is not None and not everything:
                self.start(attempt.file.path)
            else:
                self.show_list()

    def dismiss(self) -> None:
        self._end_attempt()
        self.hide()
        self.shown_changed.emit(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit_width()
        return False

    def _keep_notes_choice(self, on: bool) -> None:
        self._with_notes = on

    def _show_earlier(self, learner: Learner, edition: Edition | None = None) -> None:
        if edition is None:
            content = earlier_list(
                learner, learner.earlier(learner.lessons()), partial(self._show_earlier, learner)
            )
        else:
            content = earlier_work(self._file, learner, edition)
        self._present(tr("Your earlier work"), content)
        self._all.show()

    def _go_on_from_past(self, file: LessonFile, learner: Learner, reopened: Reopened) -> None:
        """Takes in work on an earlier edition, and shows it unless the present lesson has all of it."""
        store_hand_in(self._file, file, learner, reopened)
        shelve_projects(self._file, file, learner, reopened.kept)
        self._file.autosaver.wait()
        present = course_lesson(file.lesson.id)
        learner.carry_over(*filter(None, [present]))
        if present and learner.progress(file.edition()).carried_whole:
            self.start(present.path)
        else:
            self._show_earlier(learner, file.edition())

    def _begin(self, file: LessonFile, learner: Learner, open_project: Callable[[], bool]) -> None:
        """Starts the lesson on the learner's own work.

        `open_project` puts the learner's work on that lesson in place, and returns whether it did.
        """
        self._end_attempt()
        learner.carry_over(file)
        try:
            is_open = open_project()
        except PlaygroundError:
            self.show_list()
            raise
        if not is_open or (place := self._document.lesson) is None:
            return self.show_list()
        if not file.shipped:
            learner.list_lesson(file.path)
        return self._follow(file, learner, place.page)

    def _follow(self, file: LessonFile, learner: Learner, index: int, keep_view: bool = False) -> None:
        attempt = Attempt(self._document, self._workspace, file, learner)
        attempt.unstored.connect(self._warn_unstored)
        attempt.go_on(index, keep_view)
        self.attempt, self._last = attempt, file.path
        self._then = next_on_short_path(file) if on_short_path() else None
        attempt.turned.connect(self._show_page)
        attempt.progressed.connect(self._show_progress)
        self._show_page()

    def _return_to_lesson(self, _: None) -> None:
        place, learner = self._document.lesson, Learner.present()
        if place is not None and learner is not None and not self.isHidden():
            for file in (each for each in learner.lessons() if lesson_key(each.lesson) == place.key):
                return self._follow(file, learner, place.page, keep_view=True)
        return None

    def _keep_unfinished(self, _: None) -> None:
        if self.attempt is not None:
            self.attempt.keep_unfinished()

    def _warn_unstored(self) -> None:
        text = tr("Your answers cannot be stored in {folder}. Hand them in before you close the window.")
        self._document.noticed.emit(Notice(text.format(folder=home()), True, tr("Hand in…"), self.hand_in))

    def _sign_in(self, then: Path | None, learner: Learner) -> None:
        learner.arrive()
        self.show_list()
        if then is not None:
            self.start(then)
        self.admitted.emit()

    def _close_learners_work(self) -> bool:
        """Keep and close the present learner's work, so that the next one does not see it."""
        if owner_of(self._document.learner) is not None:
            had_work = self._document.work().needs_keeping
            if not self._file.hide_work():
                return False
            if had_work:
                self._document.notify(tr("The work that was open is kept for its learner."))
        if self._file.previous is not None and self._file.previous.work.learner is not None:
            self._file.forget_previous()
        set_present_learner(None)
        return True

    def _present(self, heading: str, content: QWidget) -> None:
        self._heading.setText(heading)
        self._body.takeWidget().deleteLater()  # later, since one of its buttons may be what was pressed
        self._body.setWidget(content)
        for widget in (self._all, self._hand_in, self._bar, self._steps):
            widget.setVisible(self.attempt is not None)
        self._change.hide()
        self.show()
        controls = [
            each
            for each in chain_tabs(content, self.next, self.back)
            if each.isVisibleTo(content) and each.isEnabled()
        ]
        first = next(iter(controls), self._all)
        (first if self.attempt is None or not self.attempt.is_answered else self.next).setFocus()
        self.shown_changed.emit(True)

    def _show_page(self) -> None:
        attempt = self.attempt
        assert attempt is not None
        self.page, self._outline, self._pointed = LessonPage(attempt), QWidget(), None
        heading = tr("Step {step} of {steps}").format(step=attempt.index + 1, steps=len(attempt.lesson.pages))
        notes = (attempt.lesson.notes * (attempt.index == 0), attempt.page.notes) * self._with_notes
        cards = teachers_notes(self._document, attempt.file, *notes)
        content = holding(column(self.page, *cards, STRETCH, self._outline, spacing=2 * theme.GRID))
        self._present(tr("Challenge") if attempt.lesson.fewest else heading, content)
        self._show_progress()

    def _show_progress(self) -> None:
        attempt = self.attempt
        assert attempt is not None and self.page is not None
        pages, page = len(attempt.lesson.pages), attempt.page
        self.page.show_progress()
        if pages > 1 and (layout := self._outline.parentWidget().layout()):  # type: ignore[union-attr]
            before, self._outline = self._outline, outline(attempt)
            layout.replaceWidget(before, self._outline)
            before.hide()
            before.deleteLater()
        self._bar.setRange(0, pages)
        self._bar.setValue(len(attempt.progress.done))
        self.back.setEnabled(attempt.index > 0)
        last = (
            tr("Hand in…")
            if attempt.lesson.student_copy
            else tr("Next lesson")
            if self._then
            else tr("Finish")
        )
        self.next.setText(
            last if attempt.index + 1 == pages else tr("Next") if attempt.is_done else tr("Skip")
        )
        self.next.setAccessibleName(self.next.text())
        set_style_property(self.next, "primary", attempt.is_done)
        waits = page.predict and not attempt.is_answered
        control = None if attempt.is_done or waits else page.point_at
        if self._pointed is not None:  # what has just appeared may lie below the edge
            QTimer.singleShot(0, self.page, partial(self._scroll_to_end, self.page))
        if self._pointed != (attempt.index, control):
            self._pointed = attempt.index, control
            self.pointer.point_at(
                control, reveal=not (control in TABS and (page.setup.tab or "tab" in page.check))
            )

    def _scroll_to_end(self, page: LessonPage) -> None:
        """Scrolls towards the page's end, as far as the verdict stays in view."""
        bar = self._body.verticalScrollBar()
        news = next((each for each in (page.outcome, page.solution, page.verdict) if each.isVisible()), None)
        wanted = page.heightForWidth(page.width()) - self._body.viewport().height()
        bar.setValue(max(bar.value(), wanted if news is None else min(wanted, news.y())))

    def _turn(self, direction: int) -> None:
        assert self.attempt is not None
        if self.attempt.index + direction < len(self.attempt.lesson.pages):
            self.attempt.turn_to(self.attempt.index + direction)
        elif self.attempt.lesson.student_copy:
            self.hand_in()
        elif self._then:
            self.start(self._then.path)
        else:
            self.show_list()

    def _restart(self) -> None:
        assert self.attempt is not None
        self.attempt.turn_to(self.attempt.index, afresh=True)

    def _end_attempt(self, keep: bool = True) -> None:
        if self.attempt is not None:
            if keep:
                self.attempt.keep_unfinished()
            self.attempt.end()
            self.attempt = self.page = None
            self.pointer.point_at(None)
            self._workspace.set_lesson(False)

    def _fit_width(self) -> None:
        least, most = map(theme.px, WIDTHS)
        room = self._workspace.width()
        least = max(WIDTHS[0], min(least, room // 4))  # large type must leave the playground its room
        self.setFixedWidth(max(least, min(most, int(WIDTH_SHARE * room))))

    def _on_change(self, changes: Change) -> None:
        if changes & Change.OPENED and self.attempt is not None:  # the learner has opened something else
            self._end_attempt(keep=False)
            self.show_list()
        if changes & Change.THEME:
            self._fit_width()
            if self.attempt is not None:
                self._show_page()
