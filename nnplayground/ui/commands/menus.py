"""Turns the tables of commands into menus and actions, and keeps those up to date."""

import sys

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu, QMenuBar

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.document.changes import LIVE, Change
from nnplayground.ui.commands import edit, file, help, learn, network, train, view
from nnplayground.ui.commands.command import Command, Context, Submenu
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_tip

MENUS = tuple(module.MENU for module in (file, edit, network, train, view, learn, help))
# What macOS moves to the application's menu. Left to itself, Qt guesses from the first word.
MACOS_ROLES = {"about": QAction.MenuRole.AboutRole, "quit": QAction.MenuRole.QuitRole}


def _disable_macos_rewriting(menu: QMenu) -> None:
    """Keeps macOS from moving menu entries or turning their key hints into shortcuts.

    macOS would make a hint after a tab a real shortcut, and take Space and Del from every text field.
    """
    for each in (menu, *menu.findChildren(QMenu)) if sys.platform == "darwin" else ():
        for action in each.actions():
            action.setMenuRole(QAction.MenuRole.NoRole)
            text, _, key = action.text().partition("\t")
            action.setText(f"{text}  ({key})" if key else text)


class Menus(QObject):
    def __init__(self, menu_bar: QMenuBar, context: Context) -> None:
        super().__init__(menu_bar)
        self._context = context
        self._commands: list[Command] = []
        self.actions: dict[str, QAction] = {}
        for submenu in MENUS:
            self._add_menu(menu_bar, submenu)
        context.document.changed.connect(self.refresh)
        context.lessons.toggled.connect(self.refresh)

    def refresh(self, changes: Change = Change.PROJECT) -> None:
        if changes in LIVE | Change.PROBE | Change.HOVER:
            return
        for command in self._commands:
            action = self.actions[command.name]
            if command.enabled:
                action.setEnabled(bool(command.enabled(self._context)))
            if command.checked:
                action.blockSignals(True)
                action.setChecked(command.checked(self._context))
                action.blockSignals(False)
            if command.retitle:
                action.setText(command.retitle(self._context))
            if command.icon and changes & Change.THEME:
                action.setIcon(theme.icon(command.icon))

    def _add_menu(self, parent: QMenuBar | QMenu, submenu: Submenu) -> None:
        menu = QMenu(tr(submenu.text), parent)  # PySide6 6.9 can lose track of one that `addMenu` made
        parent.addMenu(menu)
        menu.setToolTipsVisible(True)
        if (fill := submenu.fill) is not None:
            menu.addAction("…").setEnabled(False)  # macOS hides an empty menu, which could then never fill
            menu.aboutToShow.connect(lambda: menu.clear())
            menu.aboutToShow.connect(lambda: fill(self._context, menu))
            menu.aboutToShow.connect(lambda: _disable_macos_rewriting(menu))
        for entry in submenu.entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, Submenu):
                self._add_menu(menu, entry)
            else:
                menu.addAction(self._action(entry))

    def _action(self, command: Command) -> QAction:
        action = self.actions[command.name] = QAction(tr(command.text), self._context.window)
        action.setObjectName(f"{command.name}Action")
        action.setMenuRole(MACOS_ROLES.get(command.name, QAction.MenuRole.NoRole))
        if isinstance(command.shortcut, str):
            action.setShortcuts(QKeySequence.listFromString(command.shortcut) if command.shortcut else [])
        else:
            action.setShortcuts(command.shortcut)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(plain_tip(f"{tr(command.tip)} ({keys})" if keys else tr(command.tip)))
        action.setCheckable(command.checked is not None)
        # `toggled` also hears a script's setChecked.
        (action.toggled if command.checked else action.triggered).connect(lambda: self._run(command))
        self._context.window.addAction(action)  # so that its shortcut works while the menu bar is hidden
        self._commands.append(command)
        return action

    def _run(self, command: Command) -> None:
        typing = self._context.window.focusWidget()
        if isinstance(typing, QLineEdit) and typing.isModified():
            typing.editingFinished.emit()  # Train must use the rate that was just typed
        try:
            command.run(self._context)
        except PlaygroundError as error:
            self._context.document.refuse(error)
        self.refresh()
