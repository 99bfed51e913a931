"""A learner's work on lessons that have changed since, shown as it was asked."""

import re
import textwrap
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from nnplayground.base.i18n import quoted, tr
from nnplayground.document.work import Work
from nnplayground.explain.notation.numbers import show
from nnplayground.lessons.checks import MEASURES
from nnplayground.lessons.editions import Edition
from nnplayground.lessons.marks import page_title
from nnplayground.lessons.reading import LessonFile
from nnplayground.state.checkpoint import Project
from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.learn.learner import Learner
from nnplayground.ui.learn.lists import entry, state_text
from nnplayground.ui.learn.prose import Prose
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import STRETCH, Role, button, column, holding, label, row

PICTURE = re.compile(r"!\[([^\]]*)\]\([^)]*\)")  # an edition holds no files


def earlier_list(learner: Learner, editions: list[Edition], chosen: Callable[[Edition], object]) -> QWidget:
    entries = []
    for edition in editions:
        file, progress = LessonFile.of_past(edition), learner.progress(edition)
        title, state = file.say(edition.lesson.title), state_text(edition.lesson, progress)
        steps = (page for at, page in enumerate(edition.lesson.pages) if at in progress.worked_on)
        about = textwrap.shorten(", ".join(page_title(file, page) for page in steps), 70, placeholder="…")
        lines: list[tuple[str, Role]] = [(f"{title}  {state}", "strong"), (about, "caption")]
        entries.append(entry(partial(chosen, edition), title, about, *lines))
    text = tr(
        "These lessons have changed or moved since. Steps that still ask the same have kept their ticks."
    )
    return holding(column(label(text, "muted", wrap=True), *entries, STRETCH, spacing=4))


def earlier_work(project: ProjectFile, learner: Learner, edition: Edition) -> QWidget:
    """Each step that was worked on, with its question, the answers and a button that opens its network."""
    file, lesson, progress = LessonFile.of_past(edition), edition.lesson, learner.progress(edition)
    title = file.say(lesson.title)

    def open_network(index: int) -> None:
        kept = Project(title, learner.network(edition, index))
        project.replace(Work(kept, kept, learner=learner.name))

    work = holding(layout := column(label(title, "title", wrap=True)))
    if progress.best is not None and lesson.fewest:
        best = f"{tr('Personal best')}, {tr(MEASURES[lesson.fewest].title)}: {show(progress.best, 6)}"
        layout.addWidget(label(best, "strong", wrap=True))
    for index, page in enumerate(lesson.pages):
        if index not in progress.worked_on:
            continue
        heading = file.say(page.title) or tr("Step {step} of {steps}").format(
            step=index + 1, steps=len(lesson.pages)
        )
        layout.addSpacing(theme.GRID)
        layout.addWidget(
            label(f"{heading}  {lesson.tick(index) * (index in progress.done)}", "strong", wrap=True)
        )
        choices = "\n".join(f"- {file.say(each)}" for each in page.choices)
        layout.addWidget(text := Prose(project.document, file))
        text.show_markdown(
            PICTURE.sub(r"\1", "\n\n".join((file.say(page.text), choices, file.say(page.task))))
        )
        tries = progress.answers.get(index, [])
        tries = [*tries, *filter(None, {progress.drafts.get(index)} - {*tries})]
        if tries:
            given = ", ".join(quoted(file.say_answer(page, each)) for each in tries)
            layout.addWidget(label(tr("You answered: {answers}").format(answers=given), "muted", wrap=True))
        if index in progress.revealed:
            layout.addWidget(label(tr("The solution was shown."), "muted", wrap=True))
        if index in progress.windows:
            tip = tr("The network that you had at this step.")
            layout.addLayout(row(button(tr("Open the network"), tip, partial(open_network, index)), STRETCH))
    layout.addStretch()
    return work
