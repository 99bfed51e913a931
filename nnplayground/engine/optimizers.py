"""Optimizers turn the gradient g into the change that is subtracted from the parameters."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from nnplayground.engine.arrays import Array
from nnplayground.i18n import N_

# The PyTorch export and the worked step match on these names, so mypy reports one that they lack.
OptimizerName: TypeAlias = Literal["sgd", "momentum", "rmsprop", "adam", "adamw"]
Rate: TypeAlias = Array | float  # in a stack, each run may have its own
# (learning rate, number of this update from 1): overwrites g with the change
Change: TypeAlias = Callable[[Rate, int], object]

MOMENTUM = 0.9
RMS_MEMORY = 0.9
ADAM_MEMORY = 0.999
EPSILON = 1e-8


@dataclass(frozen=True)
class Optimizer:
    name: OptimizerName
    title: str
    plan: Callable[[Array, Array], Change]  # for these buffers: (g, moments)
    formula: str  # LaTeX for the update of one weight
    usual_rate: float
    powers: tuple[int, ...] = ()  # it keeps a running sum of each of these powers of g, per parameter
    decays_directly: bool = False  # weight decay shrinks the weights instead of joining the gradient
    # What the sum of squares comes to after that many updates, if g² is always 1.
    square_weight: Callable[[int], float] = lambda updates: 1.0

    @property
    def moments(self) -> int:
        return len(self.powers)


def _numbers(g: Array, *values: float) -> list[Array]:
    """NumPy converts a Python number anew on every call, which costs more than the call itself."""
    return [np.array(value, g.dtype) for value in values]


def _descent(g: Array, moments: Array) -> Change:
    return lambda rate, update: np.multiply(g, rate, g)


def _momentum(g: Array, moments: Array) -> Change:
    (velocity,), (memory,) = moments, _numbers(g, MOMENTUM)

    def change(rate: Rate, update: int) -> None:
        np.multiply(velocity, memory, velocity)
        np.add(velocity, g, velocity)
        np.multiply(velocity, rate, g)

    return change


def _rmsprop(g: Array, moments: Array) -> Change:
    (mean_square,), scratch = moments, np.empty_like(g)
    memory, news, epsilon = _numbers(g, RMS_MEMORY, 1 - RMS_MEMORY, EPSILON)

    def change(rate: Rate, update: int) -> None:
        np.multiply(mean_square, memory, mean_square)
        np.add(mean_square, np.multiply(np.square(g, scratch), news, scratch), mean_square)
        np.divide(g, np.add(np.sqrt(mean_square, scratch), epsilon, scratch), g)
        np.multiply(g, rate, g)

    return change


def _adam_square_weight(updates: int) -> float:
    return (1 - ADAM_MEMORY**updates) / (1 - ADAM_MEMORY)


def _adam(g: Array, moments: Array) -> Change:
    # These are fading sums. The textbook's averages m̂ and v̂ are the sums divided by their total
    # weights, and dividing the two scalars instead of the vectors saves four passes over memory.
    total, total_square = moments
    memory, square_memory, epsilon = _numbers(g, MOMENTUM, ADAM_MEMORY, EPSILON)

    def change(rate: Rate, update: int) -> None:
        weight = (1 - MOMENTUM**update) / (1 - MOMENTUM)
        root_weight = math.sqrt(_adam_square_weight(update))
        epsilon[()] = EPSILON * root_weight
        np.add(np.multiply(total, memory, total), g, total)
        np.add(np.multiply(total_square, square_memory, total_square), np.square(g, g), total_square)
        np.divide(total, np.add(np.sqrt(total_square, g), epsilon, g), g)
        np.multiply(g, rate * root_weight / weight, g)

    return change


_ADAM_FORMULA = r"w - \eta\,\frac{\hat{m}}{\sqrt{\hat{v}} + \epsilon}"

OPTIMIZERS: dict[str, Optimizer] = {
    optimizer.name: optimizer
    for optimizer in (
        Optimizer("sgd", N_("gradient descent"), _descent, r"w - \eta\,\nabla", 0.1),
        Optimizer("momentum", N_("momentum"), _momentum, rf"w - \eta\,({MOMENTUM}\,v + \nabla)", 0.02, (1,)),
        Optimizer(
            "rmsprop", "RMSProp", _rmsprop, r"w - \eta\,\frac{\nabla}{\sqrt{v} + \epsilon}", 0.003, (2,)
        ),
        Optimizer("adam", "Adam", _adam, _ADAM_FORMULA, 0.003, (1, 2), square_weight=_adam_square_weight),
        Optimizer(
            "adamw",
            "AdamW",
            _adam,
            _ADAM_FORMULA + r" - \eta\,\lambda\,w",
            0.003,
            (1, 2),
            decays_directly=True,
            square_weight=_adam_square_weight,
        ),
    )
}


@dataclass(frozen=True)
class Schedule:
    name: str
    title: str
    factor: Callable[[float], float]  # of the learning rate, from the share of the schedule that has passed


SCHEDULES = {
    schedule.name: schedule
    for schedule in (
        Schedule("constant", N_("constant"), lambda passed: 1.0),
        Schedule("steps", N_("halving steps"), lambda passed: 0.5 ** int(5 * passed)),
        Schedule("exponential", N_("exponential"), lambda passed: 0.01**passed),
        Schedule("cosine", N_("cosine"), lambda passed: 0.01 + 0.99 * math.cos(passed * math.pi / 2) ** 2),
    )
}
