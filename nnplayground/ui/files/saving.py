"""The open project's file: saving it, and the one place where the project is replaced by another."""

from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.document.changes import Change, Notice
from nnplayground.document.document import Document
from nnplayground.document.events import Event
from nnplayground.document.work import Work
from nnplayground.project import recipes
from nnplayground.project.examples import START_UP_EXAMPLE, shown_title
from nnplayground.project.loan import Loan
from nnplayground.project.made_data import drops_made_data
from nnplayground.project.nnp.archive import fingerprint
from nnplayground.project.nnp.writer import save_project
from nnplayground.state.checkpoint import Project
from nnplayground.ui.files.asking import Answer, ask, ask_file_to_write, confirm
from nnplayground.ui.files.autosave import Autosaver
from nnplayground.ui.files.borrowing import Borrowed
from nnplayground.ui.files.owners import owner_of
from nnplayground.ui.files.recent import remember_file
from nnplayground.ui.files.shelf import KeptWork
from nnplayground.ui.tasks.background import run_in_background


@dataclass(frozen=True)
class Previous:
    """The project that was replaced last, with its undo steps."""

    work: Work
    folder: Path | None  # its place on the shelf


class ProjectFile:
    def __init__(self, document: Document, window: QWidget) -> None:
        self.document = document
        self.window = window  # the parent of dialogs and progress bars
        self.autosaver = Autosaver(document, window)
        self.previous: Previous | None = None
        self.leaving: Event[None] = Event()  # the open project is about to be replaced or closed
        self.returned: Event[None] = Event()  # earlier work has been opened again
        document.replaced.connect(self._keep_copy)
        self._note(document.path)

    @property
    def name(self) -> str:
        return self.document.path.stem if self.document.path else self.document.title

    def borrow(self, loan: Loan) -> None:
        """Makes the open project Python's: it goes back there when it is closed or replaced."""
        self.autosaver.borrowed = Borrowed(loan, self.document)
        self.document.notify(
            tr("This model is from Python. Close the window to take your changes back there.")
        )

    def give_back(self) -> bool:
        """Hands the open project to Python if it came from there, and returns whether Python has it."""
        borrowed = self.autosaver.borrowed
        return borrowed is not None and borrowed.give_back(self.document)

    def save(self) -> bool:
        path = self.document.path
        if path is None:
            return self.save_as()
        question = (
            tr("Replace {name}?").format(name=path.name),
            tr("Another window or program has changed it since it was opened here. Save As keeps both."),
        )
        if fingerprint(path) not in (None, self.document.known_content) and not confirm(
            self.window, *question
        ):
            return False
        return self._write(path)

    def save_as(self) -> bool:
        path = ask_file_to_write(self.window, tr("Save"), self.name, {".nnp": N_("nnplayground project")})
        return path is not None and self._write(path)

    def replace(self, new: Project | Work, folder: Path | None = None) -> bool:
        """Open a project, or work that may lie on the shelf in `folder`, and keep what was open.

        It asks only if that cannot be kept. Returns False if the user then stays with it.
        """
        document, work = self.document, new if isinstance(new, Work) else Work(new, new)
        was_running, old = document.running, self._stop()
        kept, surplus = None, list[KeptWork]()
        self.give_back()
        try:
            if old.needs_keeping:
                kept, surplus = self.autosaver.put_away(old)
        except PlaygroundError as error:
            if not (old.is_example or self._may_drop(was_running, str(error))):
                return False
        self.autosaver.adopt(folder)
        probe = document.view.probe
        is_drawn = (
            probe is not None and probe.stored_row is None and document.network.architecture.reads_images
        )
        if old.modified or is_drawn or not old.is_example:
            self.previous = Previous(replace(document.work(), learner=owner_of(old.learner)), kept)
        document.resume(work)
        if work.path:
            remember_file(work.path)
        if kept and not old.is_example:
            name = shown_title(old.project.title)
            text = tr("Your work on “{name}” is kept under File ▸ Recover.").format(name=name)
            document.noticed.emit(Notice(text, False, tr("Go back"), self.go_back, passing=True))
        self.autosaver.warn_of_surplus(surplus)
        return True

    def go_back(self) -> None:
        """Return to the previous project. Going back again returns to this one."""
        previous, self.previous = self.previous, None
        if previous is None:
            return
        if self.replace(previous.work, previous.folder):
            self.returned.emit(None)
        else:
            self.previous = previous

    def hide_work(self, keep: bool = True) -> bool:
        """Close the open project, so that neither the screen nor Undo nor going back shows it to another."""
        if not keep:
            self.document.open(recipes.open_model(START_UP_EXAMPLE))
        elif not self.replace(recipes.open_model(START_UP_EXAMPLE)):
            return False
        self.forget_previous()
        return True

    def forget_previous(self) -> None:
        self.previous = None
        self.document.announce(Change.PROJECT)

    def may_close(self) -> bool:
        """Settles any unsaved work, and returns whether the window may close.

        Work on a lesson is kept without a question, and so are typed cells whatever the answer is.
        """
        was_running, work, fault = self.document.running, self._stop(), ""
        if self.give_back():
            self.autosaver.close(keep_work=work.draft is not None)
            return True
        if work.lesson and work.needs_keeping and (work.path is None or not work.modified):
            try:
                self.autosaver.put_away(work)
            except PlaygroundError as error:
                fault = str(error)
            else:
                return True
        if not self._may_drop(was_running, fault):
            return False
        if work.draft is not None and work.saved is not None and self.document.modified:  # and discarded
            self.document.resume(replace(work, project=work.saved, sitting=None))
        self.autosaver.close(keep_work=work.draft is not None)
        return True

    def _stop(self) -> Work:
        self.document.train(False)
        self.leaving.emit(None)
        return self.document.work()

    def _may_drop(self, was_running: bool, fault: str) -> bool:
        """Asks whether to save any unsaved work, and returns whether it may now be dropped.

        Training waits for the answer, so that what is saved is what is dropped.
        """
        if not (self.document.modified or fault):
            return True
        answer = ask(
            self.window,
            tr("Save “{name}” first?").format(name=self.name),
            f"{fault} {tr('Otherwise your unsaved edits and training are lost.')}".strip(),
            Answer.Save | Answer.Discard,
            Answer.Save,
        )
        if answer == Answer.Discard or (answer == Answer.Save and self.save()):
            return True
        self.document.train(was_running)
        return False

    def _keep_copy(self, work: Work) -> None:
        """Puts a copy of replaced work on the shelf. Undo has it too, but not after a restart or for ever."""
        self.autosaver.put_copy(replace(work, path=None, draft=None))
        if drops_made_data(work.project.current, self.document.checkpoint):
            text = tr("The data that you made is kept under File ▸ Recover.")
            self.document.noticed.emit(Notice(text, False, tr("Undo"), self.document.undo, passing=True))

    def _note(self, path: Path | None) -> None:
        if path:
            self.document.known_content = fingerprint(path)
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
