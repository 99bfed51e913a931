"""What the Learn column shows besides a page: who is learning, the lessons, and a lesson's steps."""

import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel, QLineEdit, QWidget

from nnplayground.base.i18n import tr
from nnplayground.document.document import Document
from nnplayground.explain.notation.numbers import show
from nnplayground.lessons.course import by_part
from nnplayground.lessons.hand_in import MAX_NAME_LENGTH, one_line
from nnplayground.lessons.lesson import Lesson
from nnplayground.lessons.marks import page_title
from nnplayground.lessons.progress import Progress
from nnplayground.lessons.reading import LessonFile
from nnplayground.ui.desktop.preferences import preferences
from nnplayground.ui.learn.attempt import Attempt
from nnplayground.ui.learn.learner import Learner
from nnplayground.ui.learn.page import WrappingButton
from nnplayground.ui.learn.prose import Prose
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import (
    STRETCH,
    Role,
    Segments,
    button,
    card,
    check_box,
    column,
    holding,
    label,
    row,
    set_name_and_tooltip,
)

OUTLINE_LENGTH = 26  # characters of a step's title


def entry(
    pressed: Callable[[], object], name: str, tip: str, *lines: tuple[str, Role], after: QWidget | None = None
) -> WrappingButton:
    made = WrappingButton(
        name, tip, *(label(text, role, wrap=True) for text, role in lines if text), after=after
    )
    made.setProperty("quiet", True)
    made.clicked.connect(lambda: pressed(), Qt.ConnectionType.QueuedConnection)
    return made


def name_field(name: str = "") -> QLineEdit:
    field = QLineEdit(name, placeholderText=tr("your name"), maxLength=MAX_NAME_LENGTH)
    field.setObjectName("learnerName")
    set_name_and_tooltip(
        field, tr("Your name"), tr("It stays on this computer and in the files that you hand in.")
    )
    return field


def welcome(chosen: Callable[[Learner], object]) -> QWidget:
    """The page that asks who is there, before anybody's answers are shown."""
    last, field = Learner.last(), name_field()

    def start() -> None:
        if name := one_line(field.text()):
            chosen(Learner(name))
        else:
            field.setFocus()

    field.returnPressed.connect(start)
    begin = button(tr("Start"), tr("A new name starts afresh. A known one goes on."), start, primary=True)
    earlier = [(last, tr("I am {name}").format(name=last.name))] if last.name else []
    earlier += [(Learner(), tr("The work without a name is mine"))] if Learner().has_work else []
    ways = [WrappingButton(text, tr("Go on with that work."), label(text, wrap=True)) for _, text in earlier]
    for way, (learner, _) in zip(ways, earlier, strict=True):
        way.clicked.connect(lambda _, learner=learner: chosen(learner))
    return holding(
        column(
            label(tr("Who is learning?"), "title", wrap=True),
            label(tr("Your name keeps your answers apart from those of others at this computer."), wrap=True),
            row(field, begin),
            *ways,
            STRETCH,
        )
    )


def on_short_path() -> bool:
    return bool(preferences().value("short_path", False, bool))


def state_text(lesson: Lesson, progress: Progress) -> str:
    """How far the learner has come. A student copy gets no ✓, since its answers may be wrong."""
    if progress.best is not None:
        return tr("best: {best}").format(best=show(progress.best, 6))
    if len(progress.done) >= len(lesson.pages) and not lesson.student_copy:
        return "✓"
    return f"{len(progress.done)}/{len(lesson.pages)}" * bool(progress.done)


def teachers_notes(document: Document, file: LessonFile, *notes: str) -> list[QWidget]:
    """A card with those notes, unless there are none."""
    if not any(notes):
        return []
    text = Prose(document, file)
    made = card(column(label(tr("Notes for the teacher"), "caption"), text, spacing=0, margin=theme.GRID))
    text.say(*notes)
    return [made]


class LessonList(QWidget):
    """The learner's own lessons, and the course: in parts of which one is open, or its short path."""

    chosen = Signal(Path)
    earlier_chosen = Signal()
    notes_toggled = Signal(bool)

    def __init__(self, document: Document, learner: Learner, last: Path | None, with_notes: bool) -> None:
        """`last` is the lesson that was just left."""
        super().__init__()
        self._document, self._learner, self._with_notes = document, learner, with_notes
        files = learner.lessons()
        self._course = course = [file for file in files if file.shipped]
        self._numbers = {
            file: at for at, file in enumerate((each for each in course if not each.lesson.fewest), 1)
        }
        self._states = {file: state_text(file.lesson, learner.progress(file.lesson)) for file in files}
        self._own = [file for file in files if not file.shipped]
        ahead = course[next((at for at, file in enumerate(course) if file.path == last), 0) :]
        due = next((file for file in ahead if self._states[file] != "✓"), course[0])
        self._open_part = due.say(due.lesson.part)

        paths = {
            "all": (tr("Whole course"), tr("Every lesson, part by part.")),
            "short": (tr("Short path"), tr("The main ideas in a few lessons, for schools.")),
        }
        switch = Segments(paths, self._choose_path)
        switch.setObjectName("coursePath")
        switch.show_value("short" if on_short_path() else "all")
        self._own_box, self._course_box = QWidget(), QWidget()
        foot: list[QWidget] = []
        if learner.earlier(files):
            title, tip = (
                tr("Your earlier work"),
                tr("Your answers and networks in lessons that have changed since."),
            )
            foot.append(
                entry(self.earlier_chosen.emit, title, tip, (title, "muted"), after=_chevron("right"))
            )
        if any(file.lesson.notes or any(page.notes for page in file.lesson.pages) for file in files):
            tip = tr("Show them here, and beside each lesson. They may give answers away.")
            foot.append(check_box(tr("Notes for the teacher"), tip, self._show_notes, with_notes))
        self._layout = column(self._own_box, switch, self._course_box, STRETCH, *foot)
        self.setLayout(self._layout)
        self._fill()

    def _choose_path(self, name: str) -> None:
        preferences().setValue("short_path", name == "short")
        self._fill()

    def _show_notes(self, on: bool) -> None:
        self._with_notes = on
        self.notes_toggled.emit(on)
        self._fill()

    def _fill(self) -> None:
        own: list[QWidget] = []
        for part, files in by_part(self._own).items():
            own += [label(part or tr("Your own lessons"), "heading", wrap=True), self._entries(files)]
        own += [label(tr("The course"), "heading")] * bool(own)
        self._parts: dict[str, tuple[QLabel, QWidget]] = {}
        if on_short_path():
            files = [file for file in self._course if file.lesson.short_path]
            course = [self._entries(files)]
        else:
            course = [each for part in by_part(self._course).items() for each in self._part(*part)]
        self._own_box = self._replace(self._own_box, own)
        self._course_box = self._replace(self._course_box, course)
        self._show_open_part()

    def _replace(self, box: QWidget, widgets: list[QWidget]) -> QWidget:
        new = holding(column(*widgets, spacing=2))
        self._layout.replaceWidget(box, new)
        new.setVisible(bool(widgets))
        box.hide()
        box.deleteLater()
        return new

    def _part(self, name: str, files: list[LessonFile]) -> list[QWidget]:
        done = sum(
            self._states[file] == "✓" or self._learner.progress(file.lesson).best is not None
            for file in files
        )
        title = f"{name}  {'✓' if done == len(files) else f'{done}/{len(files)}' * bool(done)}"
        tip = ", ".join(file.say(file.lesson.title) for file in files)
        chevron, body = _chevron("down"), self._entries(files)
        self._parts[name] = chevron, body
        return [entry(partial(self._toggle, name), name, tip, (title, "heading"), after=chevron), body]

    def _toggle(self, name: str) -> None:
        self._open_part = "" if name == self._open_part else name
        self._show_open_part()

    def _show_open_part(self) -> None:
        for name, (chevron, body) in self._parts.items():
            body.setVisible(name == self._open_part)
            chevron.setPixmap(_chevron_picture("up" if name == self._open_part else "down"))

    def _entries(self, files: list[LessonFile]) -> QWidget:
        widgets: list[QWidget] = []
        for file in files:
            lesson, number = file.lesson, f"{self._numbers[file]}. " if file in self._numbers else ""
            title, summary = file.say(lesson.title), file.say(lesson.summary)
            lines: list[tuple[str, Role]] = [(f"{number}{title}  {self._states[file]}", "strong")]
            lines += [(summary, "caption"), ("" if file.shipped else file.path.name, "caption")]
            length = label(
                tr("{minutes} min").format(minutes=lesson.minutes) if lesson.minutes else "", "caption"
            )
            widgets.append(entry(partial(self.chosen.emit, file.path), title, summary, *lines, after=length))
            widgets += teachers_notes(self._document, file, lesson.notes * self._with_notes)
        return holding(column(*widgets, spacing=0))


def _chevron_picture(direction: str) -> QPixmap:
    return theme.icon(f"chevron-{direction}").pixmap(theme.px(16))


def _chevron(direction: str) -> QLabel:
    made = QLabel()
    made.setPixmap(_chevron_picture(direction))
    return made


def outline(attempt: Attempt) -> QWidget:
    """The lesson's steps, to see where one is and to jump."""
    entries = []
    for index, page in enumerate(attempt.lesson.pages):
        title = page_title(attempt.file, page)
        short = textwrap.shorten(title, OUTLINE_LENGTH, placeholder="…")
        line = (
            f"{index + 1}. {short}  {attempt.lesson.tick(index) * (index in attempt.progress.done)}".rstrip()
        )
        role: Role = "strong" if index == attempt.index else "muted"
        entries.append(entry(partial(attempt.turn_to, index), title, title, (line, role)))
    heading = label(attempt.file.say(attempt.lesson.title), "heading", wrap=True)
    return holding(column(heading, *entries, spacing=0))
