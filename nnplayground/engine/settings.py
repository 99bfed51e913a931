"""How a network is trained."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from nnplayground.engine.initializers import STARTS
from nnplayground.engine.losses import LOSSES
from nnplayground.engine.optimizers import OPTIMIZERS, SCHEDULES
from nnplayground.errors import PlaygroundError

FULL_BATCH = 0

# Each setting's name for users, and the values it may take.
SETTINGS: dict[str, tuple[str, Collection[str] | tuple[float, float]]] = {
    "loss": ("loss", LOSSES),
    "optimizer": ("optimizer", OPTIMIZERS),
    "learning_rate": ("learning rate", (1e-12, 1e6)),
    "batch_size": ("batch size", (0, 1e9)),
    "epochs": ("epochs", (0, 1e9)),
    "weight_decay": ("weight decay", (0, 1e6)),
    "l1": ("L1 penalty", (0, 1e6)),
    "dropout": ("dropout", (0, 0.95)),
    "jitter": ("jitter", (0, 3)),
    "schedule": ("schedule", SCHEDULES),
    "schedule_epochs": ("schedule length", (1, 1e9)),
    "patience": ("patience", (0, 1e9)),
    "start": ("starting weights", STARTS),
    "seed": ("seed", (0, 2**63)),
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

    def __post_init__(self) -> None:
        for name, (title, allowed) in SETTINGS.items():
            value = getattr(self, name)
            if isinstance(allowed, tuple):
                low, high = allowed
                whole = isinstance(getattr(Settings, name), int)
                if not isinstance(value, (int, np.integer) if whole else (int, float, np.number)):
                    kind = "a whole number" if whole else "a number"
                    raise PlaygroundError(f"The {title} must be {kind}, not {value!r}.")
                if not low <= value <= high:
                    raise PlaygroundError(f"The {title} must lie between {low:g} and {high:g}, not {value}.")
                object.__setattr__(self, name, int(value) if whole else float(value))  # never a NumPy type
            elif value not in allowed:
                raise PlaygroundError(f"There is no {title} “{value}”. Choose from {', '.join(allowed)}.")

    def rate_at(self, epochs: float) -> float:
        return self.learning_rate * SCHEDULES[self.schedule].factor(min(epochs / self.schedule_epochs, 1.0))

    def batch_rows(self, training_rows: int) -> int:
        return min(self.batch_size or training_rows, training_rows)
