"""File ▸ Recover: the work on the shelf, and the offer of what a crash left there."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QDateTime, QLocale, QTimer
from PySide6.QtWidgets import QMenu

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import ngettext, tr
from nnplayground.ui.files import shelf
from nnplayground.ui.files.asking import confirm
from nnplayground.ui.files.owners import may_show, present_learner
from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.files.shelf import KeptWork, Slot, kept_work
from nnplayground.ui.style.text import plain_menu_text
from nnplayground.ui.tasks.background import wait_in_background
from nnplayground.ui.widgets.table_editor import edit_table

MENU_LENGTH = 15


class Recovery:
    def __init__(self, file: ProjectFile, ask_who: Callable[[], object]) -> None:
        self._file, self._ask_who = file, ask_who
        self._offered: set[Path] = set()

    def offer(self, at_start: bool = True) -> None:
        """Offer what a window that was cut off has left behind."""
        document, found = self._file.document, kept_work()
        lost = [work for work in found if work.origin.state == "open"]
        mine = [work for work in lost if may_show(work.origin.learner)]
        if work := next((each for each in mine if each.folder not in self._offered), None):
            self._offered.update(each.folder for each in mine)
            text = tr("Unsaved work was left behind: {work}. It waits under File ▸ Recover.")
            document.notify(text.format(work=_title(work)), tr("Recover"), partial(self.recover, work))
        elif lost and at_start and present_learner() is None:
            text = tr("Unsaved work was left behind, and waits for its learner.")
            document.notify(text, tr("Say who you are"), self._ask_who)
        elif surplus := self._surplus(found):
            self._file.autosaver.warn_of_surplus(surplus)
        if at_start and len(shelf.slots()) > len(
            found
        ):  # locked, perhaps by a computer that has just crashed
            QTimer.singleShot(1100 * shelf.STALE_SECONDS, self._file.window, partial(self.offer, False))

    def fill_menu(self, menu: QMenu) -> None:
        found = kept_work()
        mine, place = [work for work in found if may_show(work.origin.learner)], menu
        for count, work in enumerate(mine, 1):
            place.addAction(plain_menu_text(_title(work)), partial(self.recover, work))
            if count % MENU_LENGTH == 0 and count < len(mine):
                older = QMenu(tr("Older"), place)
                place.addMenu(older)
                place = older
        if len(mine) < len(found) and present_learner() is None:
            menu.addAction(tr("Say Who You Are, to See Your Own Work"), self._ask_who)
        elif not mine:
            menu.addAction(tr("Unsaved work that you leave is kept here")).setEnabled(False)
        if mine:
            menu.addSeparator()
            menu.addAction(tr("Discard All…"), partial(self._discard, mine))

    def recover(self, kept: KeptWork) -> None:
        file, document = self._file, self._file.document
        if file.previous is not None and file.previous.folder == kept.folder:
            return file.go_back()
        try:
            if not (may_show(kept.origin.learner) and os.access(kept.folder, os.F_OK)):
                raise PlaygroundError(tr("That work has already been recovered or discarded."))
            title = tr("Recovering {name}").format(name=kept.name)
            work = wait_in_background(file.window, title, lambda report: kept.read())
        except PlaygroundError as error:
            return document.refuse(error)
        if not file.replace(work, kept.folder):
            return None
        file.returned.emit(None)
        if kept.origin.path and work.path is None:
            text = tr("{name} has been saved since, so Save will ask for a name for the recovered work.")
            document.notify(text.format(name=kept.name))
        if work.draft is not None:
            edit_table(file.window, document)
        return None

    @staticmethod
    def _surplus(found: list[KeptWork]) -> list[KeptWork]:
        mine = (work.origin for work in found if may_show(work.origin.learner))
        kinds = {shelf.quota_group(origin): origin for origin in mine if origin.state != "example"}
        return [work for origin in kinds.values() for work in shelf.surplus(origin, found)]

    def _discard(self, found: list[KeptWork]) -> None:
        titles = [*map(_title, found[:MENU_LENGTH]), *["…"] * (len(found) > MENU_LENGTH)]
        if confirm(self._file.window, tr("Discard this work for good?"), "\n".join(titles)):
            for work in found:
                Slot(work.folder).discard()
            self._file.forget_previous()


def _title(work: KeptWork) -> str:
    origin = work.origin
    time = QLocale().toString(QDateTime.fromSecsSinceEpoch(int(work.written)), tr("d MMM, HH:mm"))
    name = tr("“{name}”, {time}").format(name=work.name[:60], time=time)
    rows = ngettext("{count:,} sample of your own", "{count:,} samples of your own", origin.made_rows)
    about = rows.format(count=origin.made_rows) if origin.made_rows else origin.outline[:40]
    about = tr("typed cells") if origin.draft else about
    return f"{name} ({about})" if about else name
