"""The description of one named matrix of parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from nnplayground.engine.arrays import Array

Axis: TypeAlias = Literal["target", "source"] | None
Values: TypeAlias = Mapping[str, Array]  # by the parameters' names


@dataclass(frozen=True)
class Parameter:
    name: str  # an identifier, such as "weights"
    symbol: str  # such as W; a single entry is written in lower case
    latex: str
    shape: tuple[int, int]  # a vector is one column
    start: float = 0.0  # the mean of its starting values
    spread: float | None = None  # their standard deviation; None keeps z the same size from layer to layer
    decays: bool = True  # weight decay, the L1 penalty and pruning act on it
    # Whose channels, or units, its rows and its columns stand for. They then follow those through edits.
    axes: tuple[Axis, Axis] = (None, None)

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]


def biases(count: int) -> Parameter:
    return Parameter("biases", "b", r"\mathbf{b}", (count, 1), spread=0.0, decays=False)
