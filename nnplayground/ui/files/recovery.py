"""Offering the work that a crash left behind."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QDateTime, QLocale
from PySide6.QtWidgets import QMenu, QWidget

from nnplayground.errors import PlaygroundError
from nnplayground.i18n import N_, tr
from nnplayground.project.checkpoint import Project
from nnplayground.project.nnp.archive import fingerprint
from nnplayground.project.nnp.reader import open_project
from nnplayground.ui.background import run_in_background
from nnplayground.ui.files.asking import confirm
from nnplayground.ui.files.autosave import Autosaver, LostWork, Slot, lost_work
from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.text import plain_menu_text

_WITHHELD = N_("Unsaved work from a lesson waits for its learner, who can claim it under Lessons.")


def _on_offer(allowed: Callable[[LostWork], bool]) -> tuple[list[LostWork], bool]:
    """The lost work that may be recovered, and whether any other is withheld."""
    found = lost_work()
    offered = list(filter(allowed, found))
    return offered, len(offered) < len(found)


def offer_recovery(
    file: ProjectFile, autosaver: Autosaver, allowed: Callable[[LostWork], bool], at_start: bool = True
) -> None:
    found, withheld = _on_offer(allowed)
    if found:
        text = tr("Unsaved work was left behind: {work}. It waits under File ▸ Recover.")
        file.document.notify(
            text.format(work=_title(found[0])), tr("Recover"), partial(recover, file, autosaver, found[0])
        )
    elif withheld and at_start:
        file.document.notify(tr(_WITHHELD))


def fill_recover_menu(
    file: ProjectFile, autosaver: Autosaver, allowed: Callable[[LostWork], bool], menu: QMenu
) -> None:
    found, withheld = _on_offer(allowed)
    for work in found:
        menu.addAction(plain_menu_text(_title(work)), partial(recover, file, autosaver, work))
    if found:
        menu.addSeparator()
        menu.addAction(tr("Discard All…"), partial(_discard, file.window, found))
    else:
        menu.addAction(tr(_WITHHELD) if withheld else tr("No unsaved work was left behind")).setEnabled(False)


def recover(file: ProjectFile, autosaver: Autosaver, work: LostWork) -> None:
    slot = Slot(work.folder)
    if not (slot.claim() and slot.project_file.is_file()):
        slot.release()
        file.document.refuse(PlaygroundError(tr("That work has already been recovered or discarded.")))
        return

    def show(project: Project) -> None:
        if not file.may_drop_work():
            slot.release()
            return
        # Save must not put this over a file that has been saved since this work last saw it.
        outdated = (
            work.path and work.known_content and fingerprint(work.path) not in (None, work.known_content)
        )
        file.open(project, None if outdated else work.path, work.known_content)
        file.document.learner = work.learner
        file.document.mark_unsaved()
        autosaver.adopt(slot)
        if outdated:
            text = tr("{name} has been saved since, so Save will ask for a name for the recovered work.")
            file.document.notify(text.format(name=work.name))

    def failed(error: Exception) -> None:
        slot.release()
        file.document.refuse(error)

    title = tr("Recovering {name}").format(name=work.name)
    run_in_background(file.window, title, lambda report: open_project(slot.project_file), show, failed).wait()


def _discard(window: QWidget, found: list[LostWork]) -> None:
    if confirm(window, tr("Discard this work for good?"), "\n".join(map(_title, found))):
        for work in found:
            Slot(work.folder).discard()


def _title(work: LostWork) -> str:
    time = QLocale().toString(QDateTime.fromSecsSinceEpoch(int(work.written)), tr("d MMM, HH:mm"))
    return tr("“{name}”, {time}").format(name=work.name, time=time)
