"""What the Learn column shows besides a page: who is learning, the lessons, and a lesson's steps."""

import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from nnplayground.base.i18n import tr
from nnplayground.explain.notation.numbers import show
from nnplayground.lessons.hand_in import MAX_NAME_LENGTH, one_line
from nnplayground.lessons.marks import page_title
from nnplayground.lessons.reading import LessonFile
from nnplayground.ui.learn.attempt import Attempt
from nnplayground.ui.learn.learner import Learner
from nnplayground.ui.learn.page import WrappingButton
from nnplayground.ui.widgets.controls import (
    STRETCH,
    Role,
    button,
    column,
    holding,
    label,
    row,
    set_name_and_tooltip,
)

OUTLINE_LENGTH = 26  # characters of a step's title


def _entry(pressed: Callable[[], object], name: str, tip: str, *lines: tuple[str, Role]) -> WrappingButton:
    entry = WrappingButton(name, tip, *(label(text, role, wrap=True) for text, role in lines if text))
    entry.setProperty("quiet", True)
    entry.clicked.connect(lambda: pressed(), Qt.ConnectionType.QueuedConnection)
    return entry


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


def lesson_list(learner: Learner, start: Callable[[Path], object]) -> QWidget:
    def entry(file: LessonFile, number: str = "") -> WrappingButton:
        progress, pages = learner.progress(file.lesson), len(file.lesson.pages)
        title, summary = file.say(file.lesson.title), file.say(file.lesson.summary)
        state = "✓" if len(progress.done) >= pages else f"{len(progress.done)}/{pages}" * bool(progress.done)
        if progress.best is not None:
            state = tr("best: {best}").format(best=show(progress.best, 6))
        lines: list[tuple[str, Role]] = [(f"{number}{title}  {state}", "strong"), (summary, "caption")]
        lines.append((file.path.name * (not (file.shipped or file.is_earlier)), "caption"))
        return _entry(partial(start, file.path), title, summary, *lines)

    files = learner.lessons()
    own = [entry(file) for file in files if not (file.shipped or file.is_earlier)]
    earlier = [entry(file) for file in files if file.is_earlier]
    course = [file for file in files if file.shipped and not file.lesson.fewest]
    return holding(
        column(
            *(
                [label(tr("Your own lessons"), "heading"), *own, label(tr("The course"), "heading")]
                if own
                else []
            ),
            *(entry(file, f"{number}. ") for number, file in enumerate(course, 1)),
            label(tr("Challenges"), "heading"),
            *(entry(file) for file in files if file.shipped and file.lesson.fewest),
            *(
                [label(tr("Your work in the earlier course"), "heading", wrap=True), *earlier]
                if earlier
                else []
            ),
            STRETCH,
            spacing=4,
        )
    )


def outline(attempt: Attempt) -> QWidget:
    """The lesson's steps, to see where one is and to jump."""
    entries = []
    for index, page in enumerate(attempt.lesson.pages):
        title = page_title(attempt.file, page)
        short = textwrap.shorten(title, OUTLINE_LENGTH, placeholder="…")
        line = f"{index + 1}. {short}{'  ✓' * (index in attempt.progress.done)}"
        role: Role = "strong" if index == attempt.index else "muted"
        entries.append(_entry(partial(attempt.turn_to, index), title, title, (line, role)))
    heading = label(attempt.file.say(attempt.lesson.title), "heading", wrap=True)
    return holding(column(heading, *entries, spacing=0))
