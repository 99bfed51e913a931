"""A project that Python has lent to the window, and that goes back there in place of being saved."""

from contextlib import suppress

from PySide6.QtCore import QCoreApplication, QTimer

from nnplayground.base.errors import PlaygroundError
from nnplayground.document.document import Document
from nnplayground.document.work import Work
from nnplayground.project.loan import Loan
from nnplayground.state.checkpoint import Project

RECALL_MILLISECONDS = 100


class Borrowed:
    def __init__(self, loan: Loan, document: Document) -> None:
        self.loan = loan
        self._history = document.history  # it follows the work through edits, Go Back and a new language
        self._given: Project | None = document.project()  # None once Python has had another state
        self._timer = QTimer(QCoreApplication.instance(), interval=RECALL_MILLISECONDS)
        self._timer.timeout.connect(self._end_if_recalled)
        self._timer.start()
        loan.opened.touch()

    def is_open_in(self, document: Document) -> bool:
        return document.history is self._history

    def give_back(self, document: Document) -> bool:
        """Hands Python the project if it is the open one, and returns whether Python has it."""
        if not self.is_open_in(document):
            with suppress(OSError):
                self.loan.left.touch()
            return False
        try:
            self.loan.left.unlink(missing_ok=True)
            if Work(project := document.project(), self._given).modified:
                self.loan.give_back(project)
                self._given = None
        except PlaygroundError as error:
            document.refuse(error)
            return False
        return True

    def _end_if_recalled(self) -> None:
        if self.loan.recalled.exists():
            QCoreApplication.exit(0)
