"""The open project's file: saving it, and asking before unsaved work is dropped."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from nnplayground.document.document import Document
from nnplayground.i18n import N_, tr
from nnplayground.project.checkpoint import Project
from nnplayground.project.nnp.archive import fingerprint
from nnplayground.project.nnp.writer import save_project
from nnplayground.ui.background import run_in_background
from nnplayground.ui.files.asking import Answer, ask, ask_file_to_write, confirm
from nnplayground.ui.files.recent import remember_file


class ProjectFile:
    def __init__(self, document: Document, window: QWidget) -> None:
        self.document = document
        self.window = window  # the parent of dialogs and progress bars
        self.known_content: str | None = None  # the file's fingerprint when it was last read or written here
        self._note(document.path)

    @property
    def name(self) -> str:
        return self.document.path.stem if self.document.path else self.document.title

    def save(self) -> bool:
        path = self.document.path
        if path is None:
            return self.save_as()
        question = (
            tr("Replace {name}?").format(name=path.name),
            tr("Another window or program has changed it since it was opened here. Save As keeps both."),
        )
        if fingerprint(path) not in (None, self.known_content) and not confirm(self.window, *question):
            return False
        return self._write(path)

    def save_as(self) -> bool:
        path = ask_file_to_write(self.window, tr("Save"), self.name, {".nnp": N_("nnplayground project")})
        return path is not None and self._write(path)

    def may_drop_work(self) -> bool:
        """Training waits for the answer, so that what is saved is what is dropped."""
        was_running = self.document.running
        self.document.train(False)
        if not self.document.modified:
            return True
        answer = ask(
            self.window,
            tr("Save “{name}” first?").format(name=self.name),
            tr("Otherwise your unsaved edits and training are lost."),
            Answer.Save | Answer.Discard,
            Answer.Save,
        )
        if answer == Answer.Discard or (answer == Answer.Save and self.save()):
            return True
        self.document.train(was_running)
        return False

    def replace(self, project: Project) -> bool:
        """Open a project that is in no file, unless the user would rather keep the present one."""
        if allowed := self.may_drop_work():
            self.open(project, None, None)
        return allowed

    def open(self, project: Project, path: Path | None, known_content: str | None) -> None:
        """Replaces the open project without asking about unsaved work."""
        self.known_content = known_content
        self.document.open(project, path)
        if path:
            remember_file(path)

    def _note(self, path: Path | None) -> None:
        if path:
            self.known_content = fingerprint(path)
            remember_file(path)

    def _write(self, path: Path) -> bool:
        project, saved = self.document.project(), False

        def written(_: None) -> None:
            nonlocal saved
            saved = True
            self._note(path)
            self.document.mark_saved(project, path)
            self.document.notify(tr("Saved {name}.").format(name=path.name))

        title = tr("Saving {name}").format(name=path.name)
        run_in_background(self.window, title, lambda report: save_project(project, path), written).wait()
        return saved
