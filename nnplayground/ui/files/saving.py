"""Saving, and the question before unsaved work is dropped."""

from pathlib import Path
from typing import TYPE_CHECKING

from nnplayground.files import last_written
from nnplayground.i18n import tr
from nnplayground.project.checkpoint import Project
from nnplayground.project.nnp.writer import save_project
from nnplayground.ui.background import run_in_background
from nnplayground.ui.files.asking import Answer, ask, ask_file_to_write, confirm
from nnplayground.ui.files.recent import remember_file

if TYPE_CHECKING:
    from nnplayground.ui.window import MainWindow


def project_name(window: "MainWindow") -> str:
    document = window.document
    return document.path.stem if document.path else document.title


def note_file(window: "MainWindow", path: Path | None) -> None:
    """The window has just read or written its project's file."""
    window.file_written = last_written(path) if path else None
    if path:
        remember_file(path)


def save(window: "MainWindow") -> bool:
    path = window.document.path
    if path is None:
        return save_as(window)
    question = (
        tr("Replace {}?").format(path.name),
        tr("Another window or program has changed it since it was opened here. Save As keeps both."),
    )
    if last_written(path) not in (None, window.file_written) and not confirm(window, *question):
        return False
    return _write(window, path)


def save_as(window: "MainWindow") -> bool:
    path = ask_file_to_write(window, tr("Save"), project_name(window), {".nnp": "nnplayground project"})
    return path is not None and _write(window, path)


def may_drop_work(window: "MainWindow") -> bool:
    """Training waits for the answer, so that what is saved is what is dropped."""
    document = window.document
    was_running = document.running
    document.train(False)
    if not document.modified:
        return True
    answer = ask(
        window,
        tr("Save “{}” first?").format(project_name(window)),
        tr("Otherwise your unsaved edits and training are lost."),
        Answer.Save | Answer.Discard,
        Answer.Save,
    )
    if answer == Answer.Discard or (answer == Answer.Save and save(window)):
        return True
    document.train(was_running)
    return False


def replace_project(window: "MainWindow", project: Project, path: Path | None = None) -> bool:
    if not may_drop_work(window):
        return False
    window.document.open(project, path)
    note_file(window, path)
    return True


def _write(window: "MainWindow", path: Path) -> bool:
    document, saved = window.document, False
    project = document.project()

    def written(_: None) -> None:
        nonlocal saved
        saved = True
        document.mark_saved(project, path)
        note_file(window, path)
        document.notify(tr("Saved {}.").format(path.name))

    title = tr("Saving {}").format(path.name)
    run_in_background(window, title, lambda report: save_project(project, path), written).wait()
    return saved
