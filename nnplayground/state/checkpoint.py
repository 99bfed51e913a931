"""A checkpoint: network, settings, data, trainer state and curves, immutable.

Undo, rewind, pins and files all hold checkpoints.
"""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.base.immutable import FrozenDict, freeze
from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.encoding import Encoder, stated_encoder
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import Feature, Numbers, Schema, Values
from nnplayground.data.splitting import Part
from nnplayground.engine.inference import Score
from nnplayground.engine.learning_rate import rate_in_force
from nnplayground.engine.losses import LOSSES, Loss
from nnplayground.engine.network import Network
from nnplayground.engine.settings import Settings
from nnplayground.engine.trainer import TrainerState
from nnplayground.state.marks import Mark

Scores = dict[Part, Score]  # only parts that have rows; RMSE is in the user's units
NO_DRAWINGS = N_("There are no drawings yet. Add a few to each class, or a folder of them.")


@dataclass(frozen=True, eq=False)
class Point:
    """One measurement on the learning curves."""

    epochs: float
    step: int
    scores: Scores

    def __post_init__(self) -> None:
        object.__setattr__(self, "scores", FrozenDict(self.scores))


@dataclass(frozen=True, eq=False)
class Curve:
    points: tuple[Point, ...] = ()
    marks: tuple[Mark, ...] = ()

    @property
    def awaits_point(self) -> bool:
        """Whether nothing has been measured since the start, or since the last change."""
        return not self.points or (bool(self.marks) and self.marks[-1].points_before == len(self.points))


@dataclass(frozen=True, eq=False)
class Best:
    """The weights with the lowest validation loss so far."""

    parameters: Floats
    epoch: int
    loss: float

    def __post_init__(self) -> None:
        freeze(self.parameters)


@dataclass(frozen=True, eq=False)
class Checkpoint:
    network: Network
    settings: Settings = field(default_factory=Settings)
    data: PreparedData | None = None
    progress: TrainerState = field(default_factory=TrainerState)
    curve: Curve = field(default_factory=Curve)
    best: Best | None = None
    epochs: float = 0.0  # whole and begun ones
    # What the edit that made this would have given, had it not adjusted the weights. It is not saved.
    unadjusted: "Checkpoint | None" = None
    described: Schema | None = None  # what goes in and comes out while there is no data to say so
    # The text that the weights learned from, while they have not trained on another. It is not saved.
    earlier_text: PreparedData | None = None

    def __post_init__(self) -> None:
        freeze(self.network.parameters, self.network.cut, self.progress.moments)
        freeze(*self.progress.sample or ())

    def require_data(self) -> PreparedData:
        if self.data is None:
            raise PlaygroundError(tr("This network has no data to learn from. Choose a data set first."))
        if not len(self.data.rows["train"]) and self.data.schema.drawings:
            raise PlaygroundError(why_no_drawings(self.data))
        if not len(self.data.rows["train"]):
            raise PlaygroundError(tr("There are no training rows yet. Paint some points first."))
        return self.data

    @property
    def training_rows(self) -> Indices:
        """The training rows' numbers in the data set, in the order in which to look at them."""
        rows = np.empty(0, np.intp) if self.data is None else self.data.rows["train"]
        return rows if self.settings.shuffles else np.sort(rows)

    def sample(self, count: int) -> Floats:
        """Typical inputs: training rows, or random ones where there are none."""
        if self.data is not None and len(self.data.rows["train"]):
            return self.data.sample(count)
        return np.random.default_rng(0).standard_normal((count, self.network.input_count), np.float32)

    @cached_property
    def schema(self) -> Schema:
        """What goes in and what comes out. Where nothing says so, it is plain numbers."""
        if self.data is not None:
            return self.data.schema
        names = (f"x{subscript(unit + 1)}" for unit in range(self.network.input_count))
        return self.described or Schema(Numbers(tuple(map(Feature, names))), Values(("y",)))

    @cached_property
    def encoder(self) -> Encoder:
        """The encoder from the user's units to the network's. Without data, only an import scales."""
        return stated_encoder(self.schema) if self.data is None else self.data.encoder

    @property
    def is_described(self) -> bool:
        """Whether more is known of the inputs and outputs than their number."""
        return self.data is not None or self.described is not None

    @property
    def shown_schema(self) -> Schema:
        return self.schema if self.data is None else self.data.shown_schema

    @property
    def input_names(self) -> tuple[str, ...]:
        return *self.shown_schema.column_names, *(each.title for each in self.encoder.extras)

    @property
    def output_names(self) -> tuple[str, ...]:
        """The outputs' names on screen. The output for a target called y is ŷ, as in every formula."""
        names = self.target_names
        return names if self.schema.classes else tuple(re.sub("^y(?=[₀-₉]*$)", "ŷ", each) for each in names)

    @property
    def target_names(self) -> tuple[str, ...]:
        """What each output stands for."""
        count = self.network.output_count
        if not self.is_described:
            return tuple(f"ŷ{subscript(unit + 1)}" for unit in range(count))
        schema = self.shown_schema
        if schema.classes and count > 1:
            return schema.classes
        if schema.input.is_exhaustive or not schema.classes:
            return schema.targets
        yes = schema.classes[1]
        speaks_for_itself = not yes.isdigit() and yes.lower() not in ("yes", "true", "y", "t")
        return (yes if speaks_for_itself else f"{schema.target} = {yes}",)

    @property
    def answer_names(self) -> tuple[str, ...]:
        """The classes to predict. Plain numbers have none, but of several outputs the largest wins."""
        if self.is_described:
            return self.schema.classes
        return self.target_names if self.network.output_count > 1 else ()

    @property
    def is_untrained(self) -> bool:
        """Whether the weights are fresh. Other data restarts the steps, but leaves biases that are not 0."""
        biases = self.network.biases(self.network.architecture.output)
        is_imported = self.schema.scaling is not None or (self.data is None and self.described is not None)
        cannot_tell = is_imported and not biases.size  # so it counts as trained
        return not (self.progress.step or self.earlier_text or biases.any() or cannot_tell)

    @property
    def trained_on(self) -> PreparedData | None:
        """The data that the weights last learned from, where that is known."""
        return self.data if self.progress.step else self.earlier_text

    @property
    def loss(self) -> Loss:
        """The loss that training lowers, with the classes' weights if they are balanced."""
        loss = LOSSES[self.settings.loss]
        return loss.weighted(self.data.class_weights) if self.settings.balance and self.data else loss

    @property
    def rate(self) -> float:
        """The learning rate of the next update."""
        return rate_in_force(self.settings, self.progress.rate, self.epochs, self.progress.step)

    def marked(self, kind: str, value: float | str | None = None) -> "Checkpoint":
        """The checkpoint with a mark on its curves, replacing one of the same kind at the same moment."""
        if not self.progress.step:
            return replace(self, curve=Curve())
        mark = Mark(self.epochs, kind, value, len(self.curve.points))
        earlier = (each for each in self.curve.marks if (each.epochs, each.kind) != (mark.epochs, kind))
        return replace(self, curve=Curve(self.curve.points, (*earlier, mark)))


@dataclass(frozen=True, eq=False)
class Pin:
    name: str
    checkpoint: Checkpoint
    scores: Scores

    def __post_init__(self) -> None:
        object.__setattr__(self, "scores", FrozenDict(self.scores))


@dataclass(frozen=True, eq=False)
class Project:
    """What a .nnp file holds."""

    title: str
    current: Checkpoint
    pins: tuple[Pin, ...] = ()


def why_no_drawings(data: PreparedData) -> str:
    """The message for a collection without training drawings."""
    if len(data.dataset):
        return tr("All drawings are kept for testing. Add a few more to train on.")
    return tr(NO_DRAWINGS)


def subscript(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
