"""What comes out of a network: a class, numbers, the input again, or the next letter.

Targets and answers are (rows, targets), and a network's outputs are (rows, units).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nnplayground.base.i18n import tr
from nnplayground.data.specs.alphabet import UNSCORED
from nnplayground.data.specs.inputs import Floats

Indices: TypeAlias = NDArray[np.intp]
Task: TypeAlias = Literal["regression", "binary", "multiclass"]
OutputKind: TypeAlias = Literal["classes", "values", "input", "letters"]
LabelType: TypeAlias = Literal["text", "integer", "float", "boolean", "bytes"]
Label: TypeAlias = str | int | float | bool | bytes

# From a class's name to its label. The table editor writes a real minus sign.
_LABEL_PARSERS: dict[LabelType, Callable[[str], Label]] = {
    "text": str,
    "integer": lambda name: int(name.replace("−", "-")),
    "float": lambda name: float(name.replace("−", "-")),
    "boolean": lambda name: bool(("False", "True").index(name)),
    "bytes": lambda name: name.encode("latin-1"),
}


@dataclass(frozen=True)
class Output:
    """What a network is to say about one sample."""

    names: tuple[str, ...]  # one for each column of the targets
    classes: tuple[str, ...] = ()  # none where numbers are predicted
    label_type: LabelType = "text"  # of the answers that came from Python; `classes` holds them as text

    kind: ClassVar[OutputKind]  # its name in saved files
    metric: ClassVar[str]  # the score that says how well it is learned

    @property
    def title(self) -> str:
        """The targets' names as one text."""
        return ", ".join(self.names)

    @property
    def task(self) -> Task:
        return "regression"

    @property
    def typed_classes(self) -> tuple[Label, ...]:
        """The classes in the type that they came in, or as text once an edit has added one that is not."""
        try:
            return tuple(map(_LABEL_PARSERS[self.label_type], self.classes))
        except ValueError:
            return self.classes

    def encode(self, targets: Floats, units: int) -> Floats:
        """The outputs that a network with that many units should give for these targets."""
        return targets

    def decode(self, outputs: Floats) -> Floats:
        """One probability for each class, or one value for each target."""
        return outputs

    def winners(self, outputs: Floats) -> Indices:
        """For each row, the unit with the largest output; or, with one unit, whether it is above ½."""
        found = outputs > 0.5 if outputs.shape[1] == 1 else outputs.argmax(axis=1, keepdims=True)
        return np.asarray(found, np.intp)

    def winner(self, outputs: Floats) -> int:
        """The one class to show for one sample's outputs."""
        return int(self.winners(outputs.reshape(1, -1))[0, -1])

    def confidence(self, outputs: Floats, targets: Floats) -> Floats:
        """The probability that the outputs give to each target's class."""
        return np.take_along_axis(self.decode(outputs), targets.astype(np.intp), axis=1)

    def baseline(self, known: Floats, asked: Floats) -> float:
        """The score on `asked` of always giving the best single answer for the `known` targets."""
        raise NotImplementedError


class Classes(Output):
    """An output that is one of several classes. Targets are their indices."""

    kind = "classes"
    metric = "accuracy"

    @property
    def task(self) -> Task:
        return "binary" if len(self.classes) == 2 else "multiclass"

    def encode(self, targets: Floats, units: int) -> Floats:
        return np.asarray(targets == np.arange(units), np.float32) if units > 1 else targets

    def decode(self, outputs: Floats) -> Floats:
        return np.hstack([1 - outputs, outputs]) if outputs.shape[1] == 1 else outputs

    def baseline(self, known: Floats, asked: Floats) -> float:
        return float(np.mean(asked == np.bincount(known.ravel().astype(np.intp)).argmax()))


class Values(Output):
    """An output of one or more numbers."""

    kind: ClassVar[OutputKind] = "values"
    metric = "rmse"

    def baseline(self, known: Floats, asked: Floats) -> float:
        return float(np.sqrt(np.mean(np.square(asked - known.mean(axis=0)))))


class Reconstruction(Values):
    """The input again, as from an autoencoder."""

    kind = "input"

    @property
    def title(self) -> str:
        return "image"


class NextLetter(Output):
    """The letter that follows. Targets are letters' numbers, or UNSCORED; the classes are their names."""

    kind: ClassVar[OutputKind] = "letters"
    metric = "perplexity"

    @property
    def title(self) -> str:
        return tr("next letter")

    @property
    def task(self) -> Task:
        return "multiclass"

    def winners(self, outputs: Floats) -> Indices:
        return np.asarray(outputs.reshape(len(outputs), len(self.names), -1).argmax(axis=2))

    def confidence(self, outputs: Floats, targets: Floats) -> Floats:
        by_position = outputs.reshape(*targets.shape, -1)
        found = np.take_along_axis(by_position, targets.astype(np.intp)[..., None], axis=2)[..., 0]
        return np.where(targets == UNSCORED, np.nan, found)


def classes_or_values(names: tuple[str, ...], classes: tuple[str, ...]) -> Output:
    return Classes(names, classes) if classes else Values(names)
