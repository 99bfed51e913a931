"""The Train menu."""

import math
import secrets

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from nnplayground.base.i18n import N_, tr
from nnplayground.ui.commands.command import SEPARATOR, Command, Context, Submenu

MOST_EPOCHS = 10**9


def _budget(megabytes: int) -> Command:
    return Command(
        f"keep{megabytes}",
        f"{megabytes} MB",
        N_("With more memory, more moments of a run are kept to go back to."),
        lambda context: setattr(context.document.history, "budget", megabytes * 1_000_000),
        checked=lambda context: context.document.history.budget == megabytes * 1_000_000,
        retitle=lambda context: tr("{size} MB").format(size=megabytes),
    )


def _ask_epochs(context: Context) -> None:
    now = context.document.checkpoint
    now.require_data()
    dialog = QInputDialog(context.window)
    dialog.setObjectName("epochsDialog")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(tr("Train"))
    dialog.setLabelText(tr("Train for this many more epochs, and stop:"))
    dialog.setOkButtonText(tr("Train"))
    dialog.setIntRange(1, MOST_EPOCHS)
    dialog.setIntValue(min(now.settings.epochs, MOST_EPOCHS))
    dialog.intValueSelected.connect(lambda epochs: context.document.train_for(epochs))
    dialog.open()


MENU = Submenu(
    N_("&Train", "the menu"),
    (
        Command(
            "train",
            N_("&Train"),
            N_("Start or pause training. You can keep editing while it runs."),
            lambda context: context.document.train(not context.document.running),
            "Ctrl+T; F5",
            checked=lambda context: context.document.running,
            retitle=lambda context: tr("&Pause") if context.document.running else tr("&Train"),
        ),
        Command(
            "step",
            N_("&Step"),
            N_("One update of the weights, from one batch of rows."),
            lambda context: context.document.step(),
            "F6",
            "skip-next",
        ),
        Command(
            "epoch",
            N_("&Epoch"),
            N_("Train to the end of this epoch: one pass through all training rows."),
            lambda context: context.document.step_epoch(),
            "F7",
            "skip-forward",
        ),
        Command(
            "trainFor",
            N_("Train for a Number of E&pochs…"),
            N_("Train for exactly as many epochs as you say, at the chosen pace, and stop."),
            _ask_epochs,
            "Shift+F7",
        ),
        Command(
            "fullSpeed",
            N_("&Full Speed"),
            N_("Train as fast as this computer can, instead of at a pace to watch."),
            lambda context: context.document.toggle_full_speed(),
            "F8",
            "lightning-bolt",
            checked=lambda context: math.isinf(context.document.pace),
        ),
        SEPARATOR,
        Command(
            "reset",
            N_("&Reset"),
            N_("Forget what was learned and go back to the same starting weights. Undo brings it back."),
            lambda context: context.document.reset(),
            "Ctrl+R",
            "restart",
        ),
        Command(
            "newSeed",
            N_("Reset with a &New Seed"),
            N_("Start again from different random weights."),
            lambda context: context.document.reset(secrets.randbelow(1_000_000)),
            "Ctrl+Shift+R",
            "dice-5-outline",
        ),
        SEPARATOR,
        Submenu(N_("&Memory for Rewinding"), tuple(map(_budget, (16, 64, 256, 1000)))),
    ),
)
