"""The View menu."""

import sys
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from nnplayground.base import i18n
from nnplayground.base.i18n import N_, tr
from nnplayground.document.changes import Change
from nnplayground.document.view_state import shows_signals
from nnplayground.ui.commands.command import SEPARATOR, Command, Context, Submenu
from nnplayground.ui.desktop.language import own_name
from nnplayground.ui.diagram.captions import captions_wanted, choose_captions
from nnplayground.ui.style.motion import choose_motion, motion_wanted
from nnplayground.ui.widgets.host import host_of


def _display_switch(name: str, option: str, text: str, tip: str, shortcut: str) -> Command:
    def is_on(context: Context) -> bool:
        return bool(getattr(context.document.view.display, option))

    def switch(context: Context) -> None:
        context.document.view.set_display(**{option: not is_on(context)})

    return Command(name, text, tip, switch, shortcut, checked=is_on)


def _shows_signals(context: Context) -> bool:
    display = context.document.view.display
    return shows_signals(context.document.checkpoint, display.signals) and not display.gradients


def _preference(
    name: str, text: str, tip: str, wanted: Callable[[], bool], choose: Callable[[bool], None]
) -> Command:
    def switch(context: Context) -> None:
        choose(not wanted())
        context.document.announce(Change.DISPLAY)

    return Command(name, text, tip, switch, checked=lambda context: wanted())


def _theme(choice: str, text: str, tip: str) -> Command:
    return Command(
        f"{choice}Theme",
        text,
        tip,
        lambda context: context.look.choose(choice, context.look.presenting),
        checked=lambda context: context.look.theme == choice,
    )


def _fill_languages(context: Context, menu: QMenu) -> None:
    names = {i18n.SYSTEM: tr("Follow the &System")} | {code: own_name(code) for code in i18n.available()}
    chosen = i18n.language().code if i18n.forced() else i18n.chosen()
    for code, name in names.items():
        action = menu.addAction(name, partial(host_of(context.window).choose_language, code))
        action.setCheckable(True)
        action.setChecked(code == chosen)


MENU = Submenu(
    N_("&View"),
    (
        _display_switch(
            "biasNodes",
            "bias_nodes",
            N_("&Bias Nodes"),
            N_("Draw biases as links from a node that is always 1. This only changes the picture."),
            "Ctrl+B",
        ),
        _display_switch(
            "thresholds",
            "thresholds",
            N_("T&hresholds"),
            N_("Show each bias b as a threshold θ = −b for the sum. This only changes the picture."),
            "",
        ),
        Command(
            "signals",
            N_("Sig&nals on the Links"),
            N_("Colour the links by what they carry for this input: weight × activation."),
            lambda context: context.document.view.set_display(
                signals=not _shows_signals(context), gradients=False
            ),
            "Ctrl+Shift+G",
            checked=_shows_signals,
        ),
        _display_switch(
            "gradients",
            "gradients",
            N_("&Gradient Sizes"),
            N_("Colour the links by how strongly training is pulling at them, instead of by weight."),
            "Ctrl+G",
        ),
        _preference(
            "motion",
            N_("&Motion"),
            N_("Show the signal and the error travelling through the network."),
            motion_wanted,
            choose_motion,
        ),
        _preference(
            "captions",
            N_("&Captions"),
            N_("Say what the diagram's circles, lines and colours are."),
            captions_wanted,
            choose_captions,
        ),
        SEPARATOR,
        Command(
            "zoomIn",
            N_("Zoom &In"),
            N_("Enlarge the diagram."),
            lambda context: context.workspace.diagram.zoom_by(1.25),
            "Ctrl++; Ctrl+=",
            "magnify-plus-outline",
        ),
        Command(
            "zoomOut",
            N_("Zoom &Out"),
            N_("Shrink the diagram."),
            lambda context: context.workspace.diagram.zoom_by(0.8),
            "Ctrl+-",
            "magnify-minus-outline",
        ),
        Command(
            "fit",
            N_("&Fit"),
            N_("Show the whole network."),
            lambda context: context.workspace.diagram.fit(),
            "Ctrl+0",
            "fit-to-screen-outline",
        ),
        SEPARATOR,
        Command(
            "enlarge",
            N_("&Enlarge Panel"),
            N_("Fill the window with the panel that you last clicked in."),
            lambda context: context.workspace.enlarge(not context.workspace.is_enlarged),
            "Ctrl+E",
            "arrow-expand",
            checked=lambda context: context.workspace.is_enlarged,
        ),
        Command(
            "settingsRow",
            N_("&Settings"),
            N_(
                "Show or hide the settings: single steps, the pace, how it trains, and how the data is split."
            ),
            lambda context: context.workspace.choose_settings(not context.workspace.settings_wanted),
            "F10",
            "tune-variant",
            checked=lambda context: context.workspace.settings_wanted,
        ),
        Command(
            "activationCurve",
            N_("&Activation Curve"),
            N_("Show the activation curve also in examples that are about something else."),
            lambda context: context.workspace.keep_activation(not context.workspace.shows_activation),
            enabled=lambda context: context.workspace.attraction,
            checked=lambda context: context.workspace.shows_activation,
        ),
        Command(
            "resetLayout",
            N_("&Reset Layout"),
            N_("Put the dividers back where they began."),
            lambda context: context.workspace.reset_layout(),
        ),
        SEPARATOR,
        Submenu(
            N_("&Theme"),
            (
                _theme(
                    "system", N_("Follow the &System"), N_("Light or dark, as the rest of the desktop is.")
                ),
                _theme("light", N_("&Light"), N_("Dark text on a light page. Best for projectors.")),
                _theme("dark", N_("&Dark"), N_("Light text on a dark page.")),
            ),
        ),
        Submenu(N_("&Language"), fill=_fill_languages),
        Command(
            "presentation",
            N_("&Presentation Mode"),
            N_("Large pictures and text for a projector, without the editing aids."),
            lambda context: context.look.choose(context.look.theme, not context.look.presenting),
            "F9",
            checked=lambda context: context.look.presenting,
        ),
        Command(
            "fullScreen",
            N_("F&ull Screen"),
            N_("Fill the screen."),
            lambda context: context.window.setWindowState(
                context.window.windowState() ^ Qt.WindowState.WindowFullScreen
            ),
            "Ctrl+Meta+F" if sys.platform == "darwin" else "F11",  # there F11 shows the desktop
            checked=lambda context: context.window.isFullScreen(),
        ),
    ),
)
