"""Offering the work that a crash left behind."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QDateTime
from PySide6.QtWidgets import QMenu

from nnplayground.errors import PlaygroundError
from nnplayground.files import last_written
from nnplayground.i18n import tr
from nnplayground.project.checkpoint import Project
from nnplayground.project.nnp.reader import open_project
from nnplayground.ui.background import run_in_background
from nnplayground.ui.files.asking import confirm
from nnplayground.ui.files.autosave import LostWork, Slot, lost_work
from nnplayground.ui.files.saving import replace_project
from nnplayground.ui.text import plain_menu_text

if TYPE_CHECKING:
    from nnplayground.ui.window import MainWindow


def offer_recovery(window: "MainWindow") -> None:
    if found := lost_work():
        text = tr("Unsaved work was left behind: {}. It waits under File ▸ Recover.")
        window.document.notify(
            text.format(_title(found[0])), tr("Recover"), partial(recover, window, found[0])
        )


def fill_recover_menu(window: "MainWindow", menu: QMenu) -> None:
    found = lost_work()
    for work in found:
        menu.addAction(plain_menu_text(_title(work)), partial(recover, window, work))
    if found:
        menu.addSeparator()
        menu.addAction(tr("Discard All…"), partial(_discard, window, found))
    else:
        menu.addAction(tr("No unsaved work was left behind")).setEnabled(False)


def recover(window: "MainWindow", work: LostWork) -> None:
    slot = Slot(work.folder)
    if not (slot.claim() and slot.project_file.is_file()):
        slot.release()
        window.document.refuse(PlaygroundError(tr("That work has already been recovered or discarded.")))
        return

    def show(project: Project) -> None:
        # Save must not put this over a file that has been saved since.
        outdated = work.path and (last_written(work.path) or 0) > work.written
        if replace_project(window, project, None if outdated else work.path):
            window.document.mark_unsaved()
            window.autosaver.adopt(slot)
        else:
            slot.release()

    def failed(error: Exception) -> None:
        slot.release()
        window.document.refuse(error)

    title = tr("Recovering {}").format(work.name)
    run_in_background(window, title, lambda report: open_project(slot.project_file), show, failed).wait()


def _discard(window: "MainWindow", found: list[LostWork]) -> None:
    if confirm(window, tr("Discard this work for good?"), "\n".join(map(_title, found))):
        for work in found:
            Slot(work.folder).discard()


def _title(work: LostWork) -> str:
    return f"“{work.name}”, {QDateTime.fromSecsSinceEpoch(int(work.written)).toString('d MMM, HH:mm')}"
