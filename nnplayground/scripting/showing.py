"""Opens a project in the window, which is a second process, and takes it back when that closes."""

import logging
import time
from collections.abc import Callable
from pathlib import Path
from subprocess import Popen
from tempfile import TemporaryDirectory, TemporaryFile

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.project.loan import Loan
from nnplayground.project.nnp.reader import open_project
from nnplayground.project.nnp.writer import save_project
from nnplayground.scripting import progress, qt_process
from nnplayground.state.checkpoint import Project
from nnplayground.system.signals import deferring_ctrl_c

POLL_SECONDS = 0.02


def show(project: Project, keep: Callable[[Project], object]) -> None:
    """Waits until the window has closed, and passes `keep` the project if it has changed.

    Ctrl+C closes the window, and is raised once the project is back. A second one leaves the window open.
    """
    with (
        TemporaryDirectory(prefix="nnplayground-", ignore_cleanup_errors=True) as folder,
        TemporaryFile() as log,
    ):
        loan = Loan(Path(folder))
        save_project(project, loan.given)
        with deferring_ctrl_c(lambda done: None) as check_ctrl_c:
            process = qt_process.start("show", folder, log=log)
            try:
                _wait(process, loan, check_ctrl_c)
            finally:
                if (newest := loan.newest()) is not None:
                    keep(open_project(newest))
            process.communicate()
            if not loan.opened.exists() and process.returncode:
                raise PlaygroundError(qt_process.last_words(process, log))
            if process.returncode:
                _warn(
                    tr(
                        "The window ended unexpectedly. The model has what was last autosaved, "
                        "and File ▸ Recover has any other work."
                    )
                )
            elif loan.left.exists():
                _warn(
                    tr("The window ended on another project. The model is as it was when you left it there.")
                )


def _wait(process: "Popen[bytes]", loan: Loan, check_ctrl_c: Callable[[float], object]) -> None:
    with progress.status_line() as say:
        is_open = False
        while process.poll() is None:
            loan.take()
            if not is_open and (is_open := loan.opened.exists()):
                say(tr("The window is open. Close it to go on here."))
            if not loan.recalled.exists():
                try:
                    check_ctrl_c(0)
                except KeyboardInterrupt:
                    loan.recalled.touch()
            time.sleep(POLL_SECONDS)


def _warn(text: str) -> None:
    logging.getLogger("nnplayground").warning(text)
