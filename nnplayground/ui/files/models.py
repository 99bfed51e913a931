"""Imported models in the window: what the import says, and the choice of greys."""

from functools import partial

from PySide6.QtGui import QActionGroup, QCursor
from PySide6.QtWidgets import QMenu

from nnplayground.base.i18n import tr
from nnplayground.document.document import Document
from nnplayground.project import imported
from nnplayground.ui.files.saving import ProjectFile


def show_import_notes(file: ProjectFile, notes: tuple[str, ...]) -> None:
    def offer_greys() -> None:
        if imported.has_unstated_greys(file.document.checkpoint):
            menu = greys_menu(file.document, QMenu(file.window))
            menu.aboutToHide.connect(menu.deleteLater)
            menu.popup(QCursor.pos())

    if notes and imported.has_unstated_greys(file.document.checkpoint):
        file.document.notify(" ".join(notes), tr("Other greys…"), offer_greys)
    elif notes:
        file.document.notify(" ".join(notes))


def greys_menu(document: Document, menu: QMenu) -> QMenu:
    """Fills the menu with the scales of greys that an imported network can be given."""

    def choose(name: str) -> None:
        document.edit(tr("Change the greys"), lambda now: imported.with_greys(now, name))

    menu.setObjectName("greysMenu")
    group = QActionGroup(menu)
    for name, greys in imported.GREYS.items():
        action = group.addAction(menu.addAction(tr(greys.title), partial(choose, name)))
        action.setCheckable(True)
        action.setChecked(greys.ends == document.checkpoint.schema.picture.pixel_range)
    return menu
