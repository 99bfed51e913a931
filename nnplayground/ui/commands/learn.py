"""The Learn menu."""

from nnplayground.ui.commands.command import Command, Submenu

MENU = Submenu(
    "&Learn",
    (
        Command(
            "examples",
            "&Examples",
            "Open a ready-made example.",
            lambda window: None,
            "Ctrl+Shift+O",
            "view-grid-outline",
        ),
    ),
)
