"""What the Learn column shows besides a page: who is learning, a lesson's steps, and parts of lists."""

import textwrap
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from nnplayground.base.i18n import tr
from nnplayground.document.document import Document
from nnplayground.explain.notation.numbers import show
from nnplayground.lessons.hand_in import MAX_NAME_LENGTH, one_line
from nnplayground.lessons.lesson import Lesson
from nnplayground.lessons.marks import page_title
from nnplayground.lessons.progress import Progress
from nnplayground.lessons.reading import LessonFile
from nnplayground.ui.learn.attempt import Attempt
from nnplayground.ui.learn.learner import Learner
from nnplayground.ui.learn.page import WrappingButton
from nnplayground.ui.learn.prose import Prose
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import (
    STRETCH,
    Role,
    button,
    card,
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


def chain_tabs(content: QWidget, *then: QWidget) -> list[QWidget]:
    """Makes the Tab key go through the content's controls in order, and returns them."""
    controls = [
        each for each in content.findChildren(QWidget) if each.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    for before, after in pairwise([*controls, *then]):
        QWidget.setTabOrder(before, after)
    return controls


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
