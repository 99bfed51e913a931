"""The training settings (hyperparameters), and the values that each may take."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.engine.initializers import STARTS
from nnplayground.engine.losses import LOSSES
from nnplayground.engine.optimizers import OPTIMIZERS, SCHEDULES

FULL_BATCH = 0


@dataclass(frozen=True)
class RowOrder:
    title: str


ROW_ORDERS = {"shuffled": RowOrder(N_("shuffled")), "as-given": RowOrder(N_("as given"))}

# Each setting's name for users, and the values it may take.
SETTINGS: dict[str, tuple[str, Collection[str] | tuple[float, float]]] = {
    "loss": (N_("loss"), LOSSES),
    "balance": (N_("class balancing"), (False, True)),
    "optimizer": (N_("optimizer"), OPTIMIZERS),
    "learning_rate": (N_("learning rate"), (1e-12, 1e6)),
    "batch_size": (N_("batch size"), (0, 1e9)),
    "row_order": (N_("row order"), ROW_ORDERS),
    "epochs": (N_("epochs"), (0, 1e9)),
    "weight_decay": (N_("weight decay"), (0, 1e6)),
    "l1": (N_("L1 penalty"), (0, 1e6)),
    "dropout": (N_("dropout"), (0, 0.95)),
    "jitter": (N_("jitter"), (0, 3)),
    "schedule": (N_("schedule"), SCHEDULES),
    "schedule_epochs": (N_("schedule length"), (1, 1e9)),
    "patience": (N_("patience"), (0, 1e9)),
    "start": (N_("starting weights"), STARTS),
    "seed": (N_("seed"), (0, 2**63)),
}


@dataclass(frozen=True)
class Settings:
    loss: str = "cross-entropy"
    optimizer: str = "adam"
    learning_rate: float = 0.003
    batch_size: int = 32
    epochs: int = 100  # of a run that has an end: the command line, cross-validation and sweeps
    weight_decay: float = 0.0  # λ in ½·λ·Σw²; biases are exempt
    l1: float = 0.0  # λ₁ in λ₁·Σ|w|
    dropout: float = 0.0  # in hidden layers that feed a fully connected layer
    jitter: float = 0.0  # for images; 1 is the usual amount
    schedule: str = "constant"
    schedule_epochs: int = 100  # apart from `epochs`, so that stopping and resuming changes nothing
    patience: int = 0  # epochs without a better validation loss before stopping; 0 never stops
    start: str = "default"
    seed: int = 0
    row_order: str = "shuffled"
    balance: bool = False  # whether each class counts the same in the loss, however few rows it has

    def __post_init__(self) -> None:
        for name, (title, allowed) in SETTINGS.items():
            value, whole = getattr(self, name), isinstance(getattr(Settings, name), int)
            if not isinstance(allowed, tuple):
                if isinstance(value, str) and value in allowed:
                    continue
                text = tr("There is no {setting} “{value}”. Choose from {choices}.")
                raise PlaygroundError(text.format(setting=tr(title), value=value, choices=", ".join(allowed)))
            low, high = allowed
            if isinstance(low, bool):
                if not isinstance(value, (int, np.integer, np.bool_)) or value not in allowed:
                    text = tr("“{argument}” must be True or False, not {value}.")
                    raise PlaygroundError(text.format(argument=name, value=repr(value)))
                object.__setattr__(self, name, bool(value))
                continue
            if whole and not isinstance(value, (int, np.integer)):
                text = tr("The {setting} must be a whole number, not {value!r}.")
            elif not isinstance(value, (int, float, np.number)):
                text = tr("The {setting} must be a number, not {value!r}.")
            elif not low <= value <= high:
                text = tr("The {setting} must lie between {low:g} and {high:g}, not {value}.")
            else:
                object.__setattr__(self, name, int(value) if whole else float(value))  # never a NumPy type
                continue
            raise PlaygroundError(text.format(setting=tr(title), value=value, low=low, high=high))

    @property
    def shuffles(self) -> bool:
        return self.row_order == "shuffled"

    def batch_rows(self, training_rows: int) -> int:
        return min(self.batch_size or training_rows, training_rows)


TEXTBOOK = Settings("squared-error", "sgd", 0.5, batch_size=1, row_order="as-given")
