"""The View menu."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from nnplayground.ui.commands.command import SEPARATOR, Command, Submenu

if TYPE_CHECKING:
    from nnplayground.ui.window import MainWindow


def _display_switch(name: str, option: str, text: str, tip: str, shortcut: str) -> Command:
    def is_on(window: "MainWindow") -> bool:
        return bool(getattr(window.document.view.display, option))

    def switch(window: "MainWindow") -> None:
        window.document.view.set_display(**{option: not is_on(window)})

    return Command(name, text, tip, switch, shortcut, checked=is_on)


def _theme(choice: str, text: str, tip: str) -> Command:
    return Command(
        f"{choice}Theme",
        text,
        tip,
        lambda window: window.set_look(choice, window.presenting),
        checked=lambda window: window.theme_choice == choice,
    )


MENU = Submenu(
    "&View",
    (
        _display_switch(
            "biasNodes",
            "bias_nodes",
            "&Bias Nodes",
            "Draw each layer's biases as links from a node that is always 1. This only changes the picture.",
            "Ctrl+B",
        ),
        _display_switch(
            "gradients",
            "gradients",
            "&Gradient Sizes",
            "Colour the links by how strongly training is pulling at them, instead of by weight.",
            "Ctrl+G",
        ),
        SEPARATOR,
        Command(
            "zoomIn",
            "Zoom &In",
            "Enlarge the diagram.",
            lambda window: window.workspace.diagram.zoom_by(1.25),
            "Ctrl++; Ctrl+=",
            "magnify-plus-outline",
        ),
        Command(
            "zoomOut",
            "Zoom &Out",
            "Shrink the diagram.",
            lambda window: window.workspace.diagram.zoom_by(0.8),
            "Ctrl+-",
            "magnify-minus-outline",
        ),
        Command(
            "fit",
            "&Fit",
            "Show the whole network.",
            lambda window: window.workspace.diagram.fit(),
            "Ctrl+0",
            "fit-to-screen-outline",
        ),
        Command(
            "largeTabs",
            "&Enlarge the Lower Panel",
            "Give the panel under the diagram most of the room.",
            lambda window: window.workspace.enlarge_tabs(not window.workspace.tabs_are_large),
            "Ctrl+E",
            "arrow-expand-vertical",
            checked=lambda window: window.workspace.tabs_are_large,
        ),
        SEPARATOR,
        Submenu(
            "&Theme",
            (
                _theme("system", "Follow the &System", "Light or dark, as the rest of the desktop is."),
                _theme("light", "&Light", "Dark text on a light page. Best for projectors."),
                _theme("dark", "&Dark", "Light text on a dark page."),
            ),
        ),
        Command(
            "presentation",
            "&Presentation Mode",
            "Large text and thick lines for a projector.",
            lambda window: window.set_look(window.theme_choice, not window.presenting),
            "F9",
            checked=lambda window: window.presenting,
        ),
        Command(
            "settingsColumn",
            "Data and Training &Column",
            "Show or hide the column on the left.",
            lambda window: window.workspace.want_settings(not window.workspace.settings_wanted),
            "F10",
            checked=lambda window: window.workspace.settings_wanted,
        ),
        Command(
            "fullScreen",
            "F&ull Screen",
            "Fill the screen.",
            lambda window: window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen),
            "F11",
            checked=lambda window: window.isFullScreen(),
        ),
    ),
)
