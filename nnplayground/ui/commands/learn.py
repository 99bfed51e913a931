"""The Learn menu. What it opens is imported only when asked for, to keep the start quick."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from nnplayground.i18n import tr
from nnplayground.ui.commands.command import SEPARATOR, Command, Submenu
from nnplayground.ui.files.asking import ask_file_to_read, ask_file_to_write

if TYPE_CHECKING:
    from pathlib import Path

    from nnplayground.ui.window import MainWindow


def _show_gallery(window: "MainWindow") -> None:
    from nnplayground.ui.learn.gallery import Gallery

    Gallery(window).show()


def _shows_lessons(window: "MainWindow") -> bool:
    panel = window.workspace.findChild(QWidget, "learnPanel")
    return panel is not None and not panel.isHidden()


def _toggle_lessons(window: "MainWindow") -> None:
    from nnplayground.ui.learn.panel import LearnPanel

    if _shows_lessons(window):
        LearnPanel.of(window).dismiss()
    else:
        LearnPanel.of(window).show_list()


def open_lesson(window: "MainWindow", path: "Path") -> None:
    from nnplayground.lessons.reading import read_lesson
    from nnplayground.ui.learn.panel import KNOWN_NAMES, LearnPanel

    lesson = read_lesson(path, KNOWN_NAMES)
    LearnPanel.of(window).start(lesson, path)


def _choose_lesson(window: "MainWindow") -> None:
    if path := ask_file_to_read(window, tr("Open a Lesson"), tr("Lessons"), "*.toml"):
        open_lesson(window, path)


def _save_report(window: "MainWindow") -> None:
    from nnplayground.ui.learn.panel import LearnPanel
    from nnplayground.ui.learn.report import save_report

    if path := ask_file_to_write(
        window, tr("Save a Report"), window.document.title, {".pdf": "PDF document"}
    ):
        panel = window.findChild(LearnPanel)
        save_report(window, path, panel.attempt.lesson if panel and panel.attempt else None)
        window.document.notify(tr("Saved {}.").format(path.name))


MENU = Submenu(
    "&Learn",
    (
        Command(
            "examples",
            "&Examples",
            "Open a ready-made example.",
            _show_gallery,
            "Ctrl+Shift+O",
            "view-grid-outline",
        ),
        Command(
            "lessons",
            "&Lessons",
            "A short course, and challenges, beside the playground.",
            _toggle_lessons,
            "F1",
            "school-outline",
            checked=_shows_lessons,
        ),
        SEPARATOR,
        Command(
            "openLesson",
            "&Open a Lesson…",
            "Take a lesson from a file that a teacher gave you.",
            _choose_lesson,
        ),
        Command(
            "report", "Save a &Report…", "A PDF of your network, its curves and your answers.", _save_report
        ),
    ),
)
