"""The Train menu."""

import math
import secrets

from nnplayground.i18n import tr
from nnplayground.ui.commands.command import SEPARATOR, Command, Submenu


def _budget(megabytes: int) -> Command:
    return Command(
        f"keep{megabytes}",
        f"{megabytes} MB",
        "With more memory, more moments of a run are kept to go back to.",
        lambda window: setattr(window.document.history, "budget", megabytes * 1_000_000),
        checked=lambda window: window.document.history.budget == megabytes * 1_000_000,
    )


MENU = Submenu(
    "&Train",
    (
        Command(
            "train",
            "&Train",
            "Start or pause training. You can keep editing while it runs.",
            lambda window: window.document.train(not window.document.running),
            "Ctrl+T; F5",
            checked=lambda window: window.document.running,
            retitle=lambda window: tr("&Pause") if window.document.running else tr("&Train"),
        ),
        Command(
            "step",
            "&Step",
            "One update of the weights, from one batch of rows.",
            lambda window: window.document.step(),
            "F6",
            "skip-next",
        ),
        Command(
            "epoch",
            "&Epoch",
            "Train to the end of this epoch: one pass through all training rows.",
            lambda window: window.document.step_epoch(),
            "F7",
            "skip-forward",
        ),
        Command(
            "fullSpeed",
            "&Full Speed",
            "Train as fast as this computer can, instead of at a pace to watch.",
            lambda window: window.document.toggle_full_speed(),
            "F8",
            "lightning-bolt",
            checked=lambda window: math.isinf(window.document.pace),
        ),
        SEPARATOR,
        Command(
            "reset",
            "&Reset",
            "Forget what was learned and go back to the same starting weights. Undo brings it back.",
            lambda window: window.document.reset(),
            "Ctrl+R",
            "restart",
        ),
        Command(
            "newSeed",
            "Reset with a &New Seed",
            "Start again from different random weights.",
            lambda window: window.document.reset(secrets.randbelow(1_000_000)),
            "Ctrl+Shift+R",
            "dice-5-outline",
        ),
        SEPARATOR,
        Submenu("&Memory for Rewinding", tuple(map(_budget, (16, 64, 256, 1000)))),
    ),
)
