"""The Learn menu. What it opens is imported only when asked for, to keep the start quick."""

from functools import partial
from pathlib import Path

from nnplayground.base.i18n import N_, tr
from nnplayground.ui.commands.command import SEPARATOR, Command, Context, Submenu
from nnplayground.ui.files.asking import ask_file_to_read, ask_file_to_write, ask_folder
from nnplayground.ui.files.opening import LESSON_ENDINGS
from nnplayground.ui.tasks.background import run_in_background


def _show_gallery(context: Context) -> None:
    from nnplayground.ui.learn.gallery import Gallery

    Gallery(context.workspace, context.opener.open_example).show()


def _choose_lesson(context: Context) -> None:
    patterns = " ".join(f"*{ending}" for ending in LESSON_ENDINGS)
    if path := ask_file_to_read(context.window, tr("Open a Lesson"), tr("Lessons"), patterns):
        context.lessons.open(path)


def _save_student_copy(context: Context) -> None:
    from nnplayground.lessons.reading import STUDENT_COPY, open_lesson
    from nnplayground.lessons.student_copy import save_student_copy
    from nnplayground.ui.learn.panel import KNOWN_NAMES

    window, attempt = context.window, context.lessons.panel.attempt
    if attempt is not None and not attempt.lesson.student_copy:
        source: Path | None = attempt.file.path
    else:
        source = ask_file_to_read(window, tr("The Teacher's Copy"), tr("Lessons"), "*.toml")
    if source is None:
        return
    file, title = open_lesson(source, KNOWN_NAMES), tr("Save a Student Copy")
    if path := ask_file_to_write(window, title, source.stem, {STUDENT_COPY: N_("Student copy")}):
        text = tr("Saved {name}, without the solutions. Keep {source} for marking.")
        saved = partial(context.document.notify, text.format(name=path.name, source=source.name))
        run_in_background(window, title, lambda report: save_student_copy(file, path), lambda _: saved())


def _mark(context: Context) -> None:
    from nnplayground.ui.learn.marks import mark

    if folder := ask_folder(context.window, tr("The Folder of Handed-In Work")):
        mark(context.window, folder)


def _save_report(context: Context) -> None:
    from nnplayground.ui.learn.learner import Learner
    from nnplayground.ui.learn.report import save_report

    document = context.document
    if path := ask_file_to_write(
        context.window, tr("Save a Report"), document.title, {".pdf": N_("PDF document")}
    ):
        save_report(document, path, Learner.present())
        document.notify(tr("Saved {name}.").format(name=path.name))


MENU = Submenu(
    N_("&Learn"),
    (
        Command(
            "examples",
            N_("&Examples"),
            N_("Open a ready-made example."),
            _show_gallery,
            "Ctrl+Shift+O",
            "view-grid-outline",
        ),
        Command(
            "lessons",
            N_("&Lessons"),
            N_("A short course, and challenges, beside the playground."),
            lambda context: context.lessons.toggle(),
            "F1",
            "school-outline",
            checked=lambda context: context.lessons.shown,
        ),
        SEPARATOR,
        Command(
            "openLesson",
            N_("&Open a Lesson…"),
            N_("Take a lesson from a teacher's file, or go on with work that you handed in."),
            _choose_lesson,
        ),
        Command(
            "report",
            N_("Save a &Report…"),
            N_("A PDF of your network, its curves and your answers."),
            _save_report,
        ),
        Command(
            "handIn",
            N_("&Hand In…"),
            N_("Save your answers and networks in one file for your teacher."),
            lambda context: context.lessons.panel.hand_in(),
            enabled=lambda context: context.lessons.under_way,
        ),
        SEPARATOR,
        Command(
            "changeLearner",
            N_("Change Lear&ner"),
            N_("Let someone else learn here, with answers of their own."),
            lambda context: context.lessons.panel.change_learner(),
        ),
        Command(
            "clearLesson",
            N_("&Clear This Lesson's Progress…"),
            N_("Start this lesson again, without its answers and ticks."),
            lambda context: context.lessons.panel.clear_progress(everything=False),
            enabled=lambda context: context.lessons.under_way,
        ),
        Command(
            "clearProgress",
            N_("Clear &All Progress…"),
            N_("Delete your answers and ticks in every lesson."),
            lambda context: context.lessons.panel.clear_progress(everything=True),
        ),
        SEPARATOR,
        Command(
            "addStep",
            N_("A&dd This as a Step"),
            N_("Keep the network, its data and what you are looking at as a step of your own lesson."),
            lambda context: context.lessons.composer.add_step(),
            "Ctrl+Shift+A",
        ),
        Command(
            "myLesson",
            N_("&My Lesson"),
            N_("Arrange the steps that you have added, present them, or hand them on."),
            lambda context: context.lessons.composer.toggle(),
            checked=lambda context: context.lessons.composing,
        ),
        Submenu(
            N_("For &Teachers"),
            (
                Command(
                    "studentCopy",
                    N_("Save a &Student Copy…"),
                    N_("A lesson in one file, with its data and pictures and without its solutions."),
                    _save_student_copy,
                ),
                Command(
                    "marks",
                    N_("&Mark Handed-In Work…"),
                    N_("A table of learners by questions, from a folder of their files."),
                    _mark,
                ),
            ),
        ),
    ),
)
